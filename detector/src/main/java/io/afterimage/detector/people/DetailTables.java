package io.afterimage.detector.people;

import static java.util.stream.Collectors.toSet;

import io.afterimage.detector.subject.NameHeuristics;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.Subject;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.change.Column;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.source.TableReader.ForeignKey;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Tells, from the catalog alone, the tables in which a declared subject's people may have ways to
 * be reached: their own, those that refer to it, and those whose rows may belong to anything.
 */
final class DetailTables {
  static final Pattern VALUE_COLUMN = Pattern.compile("v|.*(val|identifier|data).*");
  private static final Pattern KIND_ENDING = Pattern.compile("_?(type|kind|class|model|table)");

  private final Collection<Subject> subjects;
  private final Set<TableName> referring;

  DetailTables(Ownership ownership, List<ForeignKey> foreignKeys) {
    subjects = ownership.subjects().values();
    referring =
        foreignKeys.stream()
            .filter(
                key -> subjects.stream().anyMatch(subject -> subject.table().matches(key.target())))
            .map(ForeignKey::table)
            .collect(toSet());
  }

  /**
   * The column that says which table a key is of, as {@code owner_type} does for {@code owner_id},
   * and {@code ownertype} for {@code ownerid}.
   */
  static Optional<String> kindColumnOf(TableShape table, String column) {
    if (!Words.isLikeKey(column)) {
      return Optional.empty();
    }
    String stem = NameHeuristics.stem(column);
    return table.columns().stream()
        .filter(other -> other.type() == Column.Type.TEXT)
        .map(Column::name)
        .filter(
            other ->
                Words.of(other).startsWith(stem)
                    && KIND_ENDING.matcher(Words.of(other).substring(stem.length())).matches())
        .findFirst();
  }

  boolean isSubjects(TableShape table) {
    return subjects.stream().anyMatch(subject -> subject.table().matches(table.toString()));
  }

  boolean includes(TableShape table) {
    return isSubjects(table)
        || referring.contains(table.name())
        || table.columns().stream()
            .anyMatch(column -> kindColumnOf(table, column.name()).isPresent())
        || subjects.stream().anyMatch(subject -> refersTo(subject, table));
  }

  private static boolean refersTo(Subject subject, TableShape table) {
    Set<String> nouns = NameHeuristics.nounsOf(subject);
    return table.columns().stream()
            .anyMatch(column -> nouns.contains(Words.pointsAt(column.name())))
        || subject.references().stream()
            .anyMatch(reference -> reference.column().table().matches(table.toString()));
  }
}
