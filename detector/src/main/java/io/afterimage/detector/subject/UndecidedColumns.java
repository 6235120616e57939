package io.afterimage.detector.subject;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.afterimage.detector.subject.CatalogRoles.Role;
import io.afterimage.detector.subject.ColumnRulings.Ruling;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.source.TableReader.ForeignKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out where keys are looked for besides the references, from the catalog and the rulings. */
final class UndecidedColumns {
  private final Collection<Subject> subjects;
  private final CatalogRoles roles;
  private final ColumnRulings rulings;
  private final SubjectFingerprinter fingerprinter;
  private final SetMultimap<String, ForeignKey> pointers = HashMultimap.create();

  UndecidedColumns(
      Collection<Subject> subjects,
      List<ForeignKey> foreignKeys,
      ColumnRulings rulings,
      SubjectFingerprinter fingerprinter) {
    this.subjects = subjects;
    this.rulings = rulings;
    this.fingerprinter = fingerprinter;
    roles = new CatalogRoles(subjects, foreignKeys);
    for (Subject subject : subjects) {
      ColumnRulings.OfSubject ruled = rulings.of(subject);
      pointers.putAll(subject.name(), ruled.pointers());
      foreignKeys.stream()
          .filter(key -> subject.table().matches(key.table()) && !roles.holdsPeople(key.target()))
          .filter(key -> !key.column().equalsIgnoreCase(subject.key()))
          .filter(key -> !ruled.sharedPointers().contains(key.column()))
          .forEach(key -> pointers.put(subject.name(), key));
    }
  }

  /** The columns of the subject's table that may lead to rows of the person's own. */
  Set<ForeignKey> pointersOf(Subject subject) {
    return pointers.get(subject.name());
  }

  List<UndecidedColumn> in(TableShape table, List<SubjectLink> links) {
    List<UndecidedColumn> columns = new ArrayList<>();
    for (Subject subject : subjects) {
      ColumnRulings.OfSubject ruled = rulings.of(subject);
      Map<String, Ruling> here = ruled.in(table.toString());
      boolean searched = rulings.needsSearch(subject);
      for (int i = 0; searched && i < table.columns().size(); i++) {
        Role role = roles.of(subject, table, table.columns().get(i));
        Ruling ruling =
            here.getOrDefault(
                table.columns().get(i).name(),
                role == Role.OPEN ? Ruling.SEARCHED : Ruling.SKIPPED);
        if (ruling.searched() && mayBeUndecided(role, ruling)) {
          KeyFingerprinter keys = fingerprinter.forKey(subject.name());
          Predicate<Row> others = aboutOthers(subject, table, ruling, links, i);
          columns.add(new UndecidedColumn(subject, i, false, keys, ruled.form(), others));
        }
      }
      for (ForeignKey pointer : pointersOf(subject)) {
        if (pointer.target().equals(table.name())) {
          targetOf(subject, table, pointer, links).ifPresent(columns::add);
        }
      }
    }
    return columns;
  }

  /** A column that is declared for some kinds of row may be undecided in the others. */
  private static boolean mayBeUndecided(Role role, Ruling ruling) {
    return role == Role.OPEN
        || role == Role.OWN_KEY
        || (role == Role.DECLARED && ruling.kindColumn() != null);
  }

  /** The columns on which it depends whether a row of this table is searched. */
  Stream<String> kindColumnsIn(TableShape table) {
    return subjects.stream()
        .flatMap(subject -> rulings.of(subject).in(table.toString()).values().stream())
        .map(Ruling::kindColumn)
        .filter(Objects::nonNull);
  }

  KeyFields fieldsIn(TableShape table) {
    return new KeyFields(table, subjects, rulings, fingerprinter);
  }

  private Optional<UndecidedColumn> targetOf(
      Subject subject, TableShape table, ForeignKey pointer, List<SubjectLink> links) {
    int column = table.indexOf(pointer.targetColumn());
    String name = pointer.column().toLowerCase(Locale.ROOT);
    if (column < 0
        || ScannedFields.ignoresKey(subject, table, pointer.targetColumn())
        || links.stream().anyMatch(link -> link.column() == column && link.name().equals(name))) {
      return Optional.empty();
    }
    KeyFingerprinter keys = fingerprinter.forLink(subject.name(), name);
    return Optional.of(new UndecidedColumn(subject, column, true, keys, KeyForm.ANY, null));
  }

  /**
   * Rows of another kind, and those that the {@code where} of another subject's reference takes.
   */
  private @Nullable Predicate<Row> aboutOthers(
      Subject subject, TableShape table, Ruling ruling, List<SubjectLink> links, int column) {
    int kindColumn = ruling.kindColumn() == null ? -1 : table.indexOf(ruling.kindColumn());
    List<SubjectLink> claims = links.stream().filter(link -> link.column() == column).toList();
    if (kindColumn < 0 && claims.isEmpty()) {
      return null;
    }
    KeyFingerprinter kinds = fingerprinter.forLink(subject.name(), Ruling.KIND);
    return row -> {
      String kind = kindColumn < 0 ? null : row.text(kindColumn);
      return (kind != null && ruling.otherKinds().contains(kinds.fingerprint(kind)))
          || claims.stream().anyMatch(link -> !link.keys(row).isEmpty());
    };
  }
}
