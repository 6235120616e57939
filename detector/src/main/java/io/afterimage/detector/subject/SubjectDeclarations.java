package io.afterimage.detector.subject;

import static java.util.Objects.requireNonNullElse;

import io.afterimage.core.Json;
import io.afterimage.rules.ColumnName;
import io.afterimage.rules.ErasedWhen;
import io.afterimage.rules.Identifier;
import io.afterimage.rules.NamePattern;
import io.afterimage.rules.Reference;
import io.afterimage.rules.Subject;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.change.TableShape;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Checks that what a subject declares exists: a misspelt reference would hide its residue. */
public final class SubjectDeclarations {
  private SubjectDeclarations() {}

  /** Every column that the ownership file names for the subject. */
  static Set<ColumnName> of(Subject subject) {
    Set<ColumnName> columns = new LinkedHashSet<>();
    List<String> own = new ArrayList<>(identifyingColumns(subject).toList());
    SubjectRowReader.markColumnOf(subject).ifPresent(own::add);
    own.addAll(subject.where().values().keySet());
    Stream.ofNullable(subject.scope()).forEach(own::add);
    own.forEach(column -> columns.add(new ColumnName(subject.table(), column)));
    for (Reference reference : subject.references()) {
      List<String> beside = new ArrayList<>(List.of(reference.column().column()));
      beside.addAll(reference.where().keySet());
      beside.addAll(requireNonNullElse(reference.clear(), List.of()));
      reference.identifiers().forEach(identifier -> beside.addAll(identifier.columns()));
      beside.forEach(column -> columns.add(new ColumnName(reference.column().table(), column)));
      if (reference.via() != null) {
        columns.add(reference.via());
      }
    }
    subject.copies().values().forEach(columns::addAll);
    if (subject.erasedWhen() instanceof ErasedWhen.InsertedInto into) {
      columns.add(into.column());
    }
    return columns;
  }

  /** The key's and the identifiers' columns in the subject's own table. */
  public static Stream<String> identifyingColumns(Subject subject) {
    return Stream.concat(
        Stream.of(subject.key()),
        subject.identifiers().stream().flatMap(own -> own.columns().stream()));
  }

  private static boolean exists(ColumnName column, Collection<TableShape> tables) {
    NamePattern name = new NamePattern(column.column());
    return tables.stream()
        .anyMatch(
            table ->
                column.table().matches(table.name())
                    && table.columns().stream().anyMatch(found -> name.matches(found.name())));
  }

  /** Whether a source may hold tables of this name. */
  public static boolean mayBeIn(NamePattern table, String source) {
    String first = table.text().substring(0, Math.max(0, table.text().indexOf('.')));
    return first.isEmpty() || new NamePattern(first).matches(source);
  }

  /** The subject's own identifiers, then those of its references. */
  public static Stream<Identifier> identifiersOf(Subject subject) {
    return Stream.concat(
        subject.identifiers().stream(),
        subject.references().stream().flatMap(reference -> reference.identifiers().stream()));
  }

  /**
   * The identifiers that a request means by this name, surest kind first. In key-value rows, one
   * column may hold several kinds. A name that none has may be a kind, and means its first.
   */
  public static List<Identifier> identifiersCalled(Subject subject, String name) {
    List<Identifier> named =
        identifiersOf(subject)
            .filter(one -> one.name().equalsIgnoreCase(name))
            .sorted(Comparator.comparing(Identifier::kind))
            .toList();
    return named.isEmpty()
        ? identifiersOf(subject).filter(one -> Json.word(one.kind()).equals(name)).limit(1).toList()
        : named;
  }

  /**
   * Whether the column identifies the people of some other subject. What it holds is then that
   * person's own, and no copy, however many people the two subjects have in common.
   */
  public static boolean identifiesOthers(
      String subject, Collection<Subject> all, TableName table, String column) {
    return all.stream()
        .filter(other -> !other.name().equals(subject))
        .flatMap(other -> identifiersIn(table, other))
        .flatMap(identifier -> identifier.columns().stream())
        .anyMatch(column::equalsIgnoreCase);
  }

  private static Stream<Identifier> identifiersIn(TableName table, Subject subject) {
    return Stream.concat(
        subject.identifiers().stream().filter(own -> subject.table().matches(table)),
        subject.references().stream()
            .filter(reference -> reference.column().table().matches(table))
            .flatMap(reference -> reference.identifiers().stream()));
  }

  /** The columns that are declared to be in this source, and are in none of its tables. */
  public static List<ColumnName> missing(
      Subject subject, String source, Collection<TableShape> tables) {
    return of(subject).stream()
        .filter(
            column ->
                column.table().text().regionMatches(true, 0, source + ".", 0, source.length() + 1)
                    && !exists(column, tables))
        .toList();
  }

  /** Whether the source may hold rows that tell what identifies a person. */
  public static boolean mayHoldIdentifiers(Subject subject, String source) {
    return mayBeIn(subject.table(), source)
        || subject.references().stream()
            .anyMatch(
                reference ->
                    !reference.identifiers().isEmpty()
                        && mayBeIn(reference.column().table(), source));
  }

  /** Whether the source may hold the subject's table, or a listed reference. */
  public static boolean mayHoldKeys(Subject subject, String source) {
    return mayBeIn(subject.table(), source)
        || subject.references().stream()
            .anyMatch(reference -> mayBeIn(reference.column().table(), source));
  }

  /** Whether erasures open by this column: it is the key, or the one of {@code erased_when}. */
  public static boolean showsDeparture(Subject subject, ColumnName column) {
    return Stream.concat(Stream.of(subject.key()), SubjectRowReader.markColumnOf(subject).stream())
            .anyMatch(own -> column.equals(new ColumnName(subject.table(), own)))
        || new ErasedWhen.InsertedInto(column).equals(subject.erasedWhen());
  }
}
