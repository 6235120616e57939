package io.afterimage.tracker.mysql.binlog;

import java.util.List;
import java.util.function.UnaryOperator;

/**
 * As much of a table's definition as it takes to read its rows in the binlog.
 *
 * @param columns none if the table was dropped
 */
public record TableDefinition(
    String database, String table, List<DefinedColumn> columns, List<String> key) {
  /**
   * One column.
   *
   * @param members of an ENUM or SET, quoted
   */
  public record DefinedColumn(String name, String type, boolean nullable, List<String> members) {}

  /** With the members of each ENUM and SET replaced. */
  public TableDefinition withMembers(UnaryOperator<List<String>> change) {
    List<DefinedColumn> changed =
        columns.stream()
            .map(
                one ->
                    one.members.isEmpty()
                        ? one
                        : new DefinedColumn(
                            one.name, one.type, one.nullable, change.apply(one.members)))
            .toList();
    return new TableDefinition(database, table, changed, key);
  }
}
