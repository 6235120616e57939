package io.afterimage.detector.subject;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.afterimage.rules.IdentifierKind;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.source.TableReader.ForeignKey;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the data has shown about where keys must be looked for. It holds only the exceptions: a
 * column without a ruling is searched if the catalog leaves it open.
 *
 * @param subjects by {@link #idOf}
 * @param tableNouns what the tables are called, which explains a field such as {@code order_id}
 */
public record ColumnRulings(Map<String, OfSubject> subjects, Set<String> tableNouns) {
  public static final ColumnRulings NONE = new ColumnRulings(Map.of(), Set.of());

  /**
   * The rulings for one subject.
   *
   * @param tables by table and then by column, or by {@code column.field}
   * @param pointers columns of the subject's table that may lead to rows of the person's own
   * @param sharedPointers columns of that table that were found not to
   * @param roles what its references call a person, such as {@code author} in {@code author_id}
   * @param partlySampled the tables with values outside the sample, each with keyed fingerprints of
   *     the {@code column.field}s that the sample explains. Any other field there is undecided
   */
  public record OfSubject(
      KeyForm form,
      Map<String, Map<String, Ruling>> tables,
      Set<ForeignKey> pointers,
      Set<String> sharedPointers,
      Set<String> roles,
      Map<String, Set<Long>> partlySampled) {
    public static final OfSubject NONE =
        new OfSubject(KeyForm.ANY, Map.of(), Set.of(), Set.of(), Set.of(), Map.of());

    public Map<String, Ruling> in(String table) {
      return tables.getOrDefault(table, Map.of());
    }

    /** Whether a field of this name is searched wherever no survey has ruled on it. */
    public boolean hasRole(String field) {
      return !field.endsWith("#")
          && !FieldNames.isProse(field)
          && roles.contains(FieldNames.roleOf(field));
    }
  }

  /**
   * Whether a column is searched for keys.
   *
   * @param kindColumn the column that says what each row is about, if there is one
   * @param otherKinds keyed fingerprints of its values in the rows that are left out
   */
  public record Ruling(boolean searched, @Nullable String kindColumn, Set<Long> otherKinds) {
    /** The link name under which the values of a kind column are fingerprinted. */
    public static final String KIND = "(kind)";

    public static final Ruling SEARCHED = new Ruling(true, null, Set.of());
    public static final Ruling SKIPPED = new Ruling(false, null, Set.of());

    /** With no earlier ruling, only that a table's own key is searched is new. */
    private boolean searchesMore(@Nullable Ruling earlier) {
      if (earlier == null) {
        return equals(SEARCHED);
      }
      return searched && !(earlier.searched && otherKinds.containsAll(earlier.otherKinds));
    }
  }

  /** Rulings do not carry over to another table or key of the same subject. */
  public static String idOf(Subject subject) {
    return subject.name() + " " + subject.table() + "." + subject.key();
  }

  public OfSubject of(Subject subject) {
    return subjects.getOrDefault(idOf(subject), OfSubject.NONE);
  }

  /** False for keys that are matched wherever they stand, as UUIDs and e-mails are. */
  boolean needsSearch(Subject subject) {
    return of(subject).form != KeyForm.UUID
        && subject.identifiers().stream()
            .noneMatch(
                own ->
                    own.name().equalsIgnoreCase(subject.key())
                        && own.kind() != IdentifierKind.NAME);
  }

  /** Whether these rulings may find the subject's key where the earlier ones did not look. */
  public boolean searchesMore(ColumnRulings earlier, Subject subject) {
    OfSubject was = earlier.subjects.get(idOf(subject));
    OfSubject is = of(subject);
    if (was == null
        || (was.form != is.form && was.form != KeyForm.ANY)
        || !was.pointers.containsAll(is.pointers)
        || !was.roles.containsAll(is.roles)
        || !tableNouns.containsAll(earlier.tableNouns)) {
      return true;
    }
    for (String table : tablesChangedSince(earlier, subject)) {
      for (String column : Sets.union(was.in(table).keySet(), is.in(table).keySet())) {
        Ruling before = was.in(table).get(column);
        Ruling after = is.in(table).get(column);
        if (after == null ? !Ruling.SEARCHED.equals(before) : after.searchesMore(before)) {
          return true;
        }
      }
    }
    return false;
  }

  /** The tables in which other columns or rows are searched than before. */
  public Set<String> tablesChangedSince(ColumnRulings earlier, Subject subject) {
    OfSubject was = earlier.of(subject);
    OfSubject is = of(subject);
    Set<String> changed = new HashSet<>(Sets.union(was.tables.keySet(), is.tables.keySet()));
    changed.removeIf(table -> was.in(table).equals(is.in(table)));
    Maps.filterEntries(
            was.partlySampled, one -> !one.getValue().equals(is.partlySampled.get(one.getKey())))
        .forEach((table, unused) -> changed.add(table));
    Sets.difference(was.pointers, is.pointers).forEach(key -> changed.add(key.target().toString()));
    return changed;
  }
}
