package io.afterimage.detector.lineage;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.afterimage.detector.subject.NameHeuristics;
import io.afterimage.rules.Subject;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.source.TableReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The names of the sources' tables and their foreign keys, which can rule a reference out. */
final class TableCatalog {
  private final Map<String, Set<TableName>> tablesBySource = new HashMap<>();
  private final Map<String, SetMultimap<String, TableName>> tablesByNoun = new HashMap<>();
  private final Map<String, Map<EdgeTarget, TableName>> foreignKeys = new HashMap<>();

  void replace(
      String source, List<TableReader.Relation> relations, List<TableReader.ForeignKey> keys) {
    SetMultimap<String, TableName> nouns = HashMultimap.create();
    for (TableReader.Relation relation : relations) {
      TableName table = relation.shape().name();
      String noun = NameHeuristics.singular(table.table());
      nouns.put(noun.substring(noun.lastIndexOf('_') + 1), table);
    }
    tablesByNoun.put(source, nouns);
    tablesBySource.put(source, Set.copyOf(nouns.values()));
    Map<EdgeTarget, TableName> targets = new HashMap<>();
    keys.forEach(key -> targets.put(EdgeTarget.of(key.table(), key.column()), key.target()));
    foreignKeys.put(source, targets);
  }

  /** Whether the column is of a table that its source did not have when it was last listed. */
  boolean lacks(EdgeTarget column) {
    TableName table = column.table();
    Set<TableName> tables = tablesBySource.get(column.site());
    return table != null && tables != null && !tables.contains(table);
  }

  boolean pointsElsewhere(EdgeTarget column, Subject subject) {
    TableName target = foreignKeys.getOrDefault(column.site(), Map.of()).get(column);
    return target != null && !subject.table().matches(target);
  }

  /** Whether the column's schema has a table of this name that it more likely refers to. */
  boolean hasNearer(EdgeTarget column, String noun, Subject subject) {
    TableName table = column.table();
    SetMultimap<String, TableName> nouns = tablesByNoun.get(column.site());
    if (table == null || nouns == null) {
      return false;
    }
    List<TableName> beside =
        nouns.get(noun.substring(noun.lastIndexOf('_') + 1)).stream()
            .filter(other -> other.schema().equals(table.schema()) && !other.equals(table))
            .toList();
    return !beside.isEmpty() && beside.stream().noneMatch(subject.table()::matches);
  }
}
