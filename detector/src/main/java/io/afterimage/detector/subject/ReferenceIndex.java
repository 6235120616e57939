package io.afterimage.detector.subject;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import io.afterimage.rules.ColumnName;
import io.afterimage.rules.NamePattern;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.source.TableReader.ForeignKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The copies and foreign keys of all tables, indexed once, so that one table's layout does not take
 * longer the more tables there are.
 */
final class ReferenceIndex {
  /** A column that copies one of a subject's identifiers. */
  record Copy(String subject, String identifier, ColumnName column, boolean sure) {}

  private final ListMultimap<String, Copy> copies =
      MultimapBuilder.treeKeys(String.CASE_INSENSITIVE_ORDER).arrayListValues(1).build();
  private final List<Copy> wildCopies = new ArrayList<>();
  private final ListMultimap<String, ForeignKey> keys = ArrayListMultimap.create();

  ReferenceIndex(Ownership ownership, List<ForeignKey> foreignKeys) {

    for (Subject subject : ownership.subjects().values()) {
      keys.putAll(
          subject.name(),
          foreignKeys.stream().filter(key -> subject.table().matches(key.target())).toList());
      Set<ColumnName> unsure = Set.copyOf(subject.unsureCopies());
      subject
          .copies()
          .forEach(
              (identifier, columns) ->
                  columns.forEach(
                      column ->
                          add(
                              new Copy(
                                  subject.name(), identifier, column, !unsure.contains(column)))));
    }
  }

  private void add(Copy copy) {
    NamePattern table = copy.column().table();
    (table.hasWildcard() ? wildCopies : copies.get(table.text())).add(copy);
  }

  List<Copy> copiesIn(TableShape table) {
    return Stream.concat(
            wildCopies.stream().filter(copy -> table.is(copy.column().table())),
            table.names().flatMap(name -> copies.get(name.toString()).stream()))
        .toList();
  }

  List<ForeignKey> keysTo(Subject subject) {
    return keys.get(subject.name());
  }
}
