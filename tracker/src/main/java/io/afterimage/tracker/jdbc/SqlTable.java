package io.afterimage.tracker.jdbc;

import com.google.common.collect.Streams;
import io.afterimage.core.Problem;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.source.TableReader;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A relation as queries need it.
 *
 * @param from what follows {@code FROM}, quoted
 * @param columns in the order of the shape's
 * @param fetchSize the driver's fetch size, which must keep few large rows in memory at once
 * @param resumeBy unique columns by which a query that was ended early goes on after its last row;
 *     none if ending it early would not free the table
 */
public record SqlTable(
    String from,
    TableShape shape,
    List<SqlColumn> columns,
    int fetchSize,
    List<SqlColumn> resumeBy) {
  /** See {@link TableReader#selectSql}. */
  public String selectSql(List<List<String>> keys) {
    List<SqlColumn> key = key();
    return "SELECT * FROM %s WHERE %s IN (%s);"
        .formatted(
            from,
            tuple(key.stream().map(SqlColumn::compared).toList()),
            keys.stream()
                .map(
                    one ->
                        tuple(Streams.zip(key.stream(), one.stream(), SqlColumn::literal).toList()))
                .collect(Collectors.joining(", ")));
  }

  private static String tuple(List<String> parts) {
    return parts.size() == 1 ? parts.get(0) : "(" + String.join(", ", parts) + ")";
  }

  List<SqlColumn> key() {
    return shape.key().stream().map(this::column).toList();
  }

  SqlColumn column(String name) {
    int index = shape.indexOf(name);
    if (index < 0) {
      throw new Problem("table " + shape + " has no column " + name);
    }
    return columns.get(index);
  }
}
