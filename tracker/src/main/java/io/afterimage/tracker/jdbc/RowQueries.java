package io.afterimage.tracker.jdbc;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Verify;
import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.core.Json;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.source.TableReader;
import io.afterimage.tracker.wire.LargeRows;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The queries behind every {@link TableReader}. Each is a transaction of its own, so no snapshot or
 * lock outlives a call.
 *
 * <p>Searching a large value can take seconds. So where {@link SqlTable#resumeBy} allows it, a
 * query ends after a few megabytes, its large rows are handed over only then, and another query
 * goes on after the last.
 */
public final class RowQueries {
  /** Binds what {@link SqlColumn#parameter} returned. */
  public interface Binder {
    void bind(PreparedStatement statement, int index, Object parameter) throws SQLException;
  }

  private static final int TUPLES_PER_QUERY = 500;
  private static final long MOST_BYTES_A_QUERY = 4 << 20;
  private static final long LARGE_ROW_BYTES = 16 << 10;
  private static final int MOST_ROWS_KEPT_BACK = 10_000;
  private static final long NO_LIMIT = Long.MAX_VALUE;

  private enum Order {
    ASCENDING,
    DESCENDING,
    /** With no ORDER BY, for which the server might sort the whole table. */
    AS_STORED
  }

  /** The rows that meet a condition, in an order of the columns {@code by}. */
  private record Query(
      SqlTable table, String condition, List<Object> parameters, List<SqlColumn> by, Order order) {
    Query(SqlTable table, List<SqlColumn> by, Order order) {
      this(table, "TRUE", List.of(), by, order);
    }

    String orderBy() {
      String direction = order == Order.DESCENDING ? " DESC" : "";
      return order == Order.AS_STORED || by.isEmpty()
          ? ""
          : by.stream()
              .map(column -> column.compared() + direction)
              .collect(Collectors.joining(", ", " ORDER BY ", ""));
    }
  }

  /** What one query gave. {@code last} is where to go on, or null if the rows ran out. */
  private record Part(long rows, @Nullable List<String> last) {}

  private final Connection connection;
  private final boolean indexesRowComparison;
  private final Binder binder;
  private final LargeRows largeRows;

  /**
   * Makes the queries of one connection.
   *
   * @param indexesRowComparison if false, {@code (a, b) > (?, ?)} is spelled out
   */
  public RowQueries(
      Connection connection, boolean indexesRowComparison, Binder binder, LargeRows largeRows) {
    this.connection = connection;
    this.indexesRowComparison = indexesRowComparison;
    this.binder = binder;
    this.largeRows = largeRows;
  }

  /** {@link TableReader#scan} in key order, for a table whose key's columns are never null. */
  public @Nullable String scan(
      SqlTable table, @Nullable String cursor, int rows, Consumer<Row> each) throws SQLException {
    List<Object> after = cursor == null ? null : resume(Json.read(cursor, Cursor.class), table);
    Part part = select(new Query(table, table.key(), Order.ASCENDING), after, rows, each);
    return part.last == null ? null : Json.write(new Cursor(table.shape().key(), part.last));
  }

  /** Streams all rows of a table with no key, or those within a range of its pages. */
  public void readStored(
      SqlTable table, String condition, List<Object> parameters, Consumer<Row> each)
      throws SQLException {
    readUpTo(
        new Query(table, condition, parameters, table.resumeBy(), Order.AS_STORED), NO_LIMIT, each);
  }

  /** See {@link TableReader#sample}. {@code ordered} says that an index serves the key's order. */
  public boolean sample(SqlTable table, boolean ordered, int rows, Consumer<Row> each)
      throws SQLException {
    if (!ordered) {
      return readUpTo(new Query(table, table.resumeBy(), Order.AS_STORED), rows, each);
    }
    boolean all = readUpTo(new Query(table, table.key(), Order.ASCENDING), rows, each);
    if (!all) {
      readUpTo(new Query(table, table.key(), Order.DESCENDING), rows, each);
    }
    return all;
  }

  /** See {@link TableReader#find}. */
  public void find(
      SqlTable table, List<String> names, List<List<String>> tuples, Consumer<Row> each)
      throws SQLException {
    List<SqlColumn> columns = names.stream().map(table::column).toList();
    List<List<Object>> possible = new ArrayList<>();
    for (List<String> tuple : new LinkedHashSet<>(tuples)) {
      List<Object> parameters = parameters(columns, tuple);
      if (parameters != null) {
        possible.add(parameters);
      }
    }
    for (List<List<Object>> group : Lists.partition(possible, TUPLES_PER_QUERY)) {
      String listed = String.join(", ", Collections.nCopies(group.size(), marks(columns.size())));
      List<Object> parameters = group.stream().flatMap(List::stream).toList();
      String condition = "(" + compared(columns) + ") IN (" + listed + ")";
      readUpTo(
          new Query(table, condition, parameters, table.resumeBy(), Order.ASCENDING),
          NO_LIMIT,
          each);
    }
  }

  /** Runs as many queries as it takes, and returns whether the rows ran out before the limit. */
  @CanIgnoreReturnValue
  private boolean readUpTo(Query query, long limit, Consumer<Row> each) throws SQLException {
    Part part = select(query, null, limit, each);
    for (long rows = part.rows; part.last != null && rows < limit; rows += part.rows) {
      List<Object> after = requireNonNull(parameters(query.by, part.last));
      part = select(query, after, limit == NO_LIMIT ? limit : limit - rows, each);
    }
    return part.last == null;
  }

  /**
   * Streams the rows of one transaction. If they prove too large to be fetched many at a time, the
   * query is run again, and the rest come one by one.
   */
  private Part select(Query query, @Nullable List<Object> after, long limit, Consumer<Row> each)
      throws SQLException {
    SqlTable table = query.table;
    boolean endsEarly = !table.resumeBy().isEmpty();
    List<Row> keptBack = new ArrayList<>();
    long count = 0;
    long bytes = 0;
    List<String> last = null;
    try (PreparedStatement statement = prepare(query, after, limit)) {
      for (boolean done = false; !done; statement.setFetchSize(1)) {
        largeRows.begin();
        try (ResultSet rows = statement.executeQuery()) {
          for (long place = 0; last == null && rows.next() && !largeRows.overflowed(); place++) {
            Row row = read(rows, table.columns());
            if (place < count) {
              continue;
            }
            long size = row.bytes();
            bytes += size;
            boolean full = bytes > MOST_BYTES_A_QUERY || keptBack.size() == MOST_ROWS_KEPT_BACK;
            if (++count == limit || (endsEarly && full)) {
              last = placeOf(row, rows, query);
            }
            if (endsEarly && (size > LARGE_ROW_BYTES || !keptBack.isEmpty())) {
              keptBack.add(row);
            } else {
              each.accept(row);
            }
          }
          done = !largeRows.overflowed();
          Verify.verify(done || statement.getFetchSize() > 1, "The driver ignores the fetch size");
        }
      }
    } finally {
      largeRows.end();
      if (!connection.isClosed() && !connection.getAutoCommit()) {
        connection.rollback();
      }
    }
    keptBack.forEach(each);
    return new Part(count, last);
  }

  private PreparedStatement prepare(Query query, @Nullable List<Object> after, long limit)
      throws SQLException {
    List<Object> parameters = new ArrayList<>(query.parameters);
    String beyond = query.order == Order.DESCENDING ? " < " : " > ";
    PreparedStatement statement =
        connection.prepareStatement(
            "SELECT %s FROM %s WHERE %s%s%s%s"
                .formatted(
                    selected(query).stream()
                        .map(SqlColumn::selected)
                        .collect(Collectors.joining(", ")),
                    query.table.from(),
                    query.condition,
                    after == null ? "" : " AND " + after(query.by, beyond, after, parameters),
                    query.orderBy(),
                    limit == NO_LIMIT ? "" : " LIMIT " + limit));
    statement.setFetchSize(query.table.fetchSize());
    for (int i = 0; i < parameters.size(); i++) {
      binder.bind(statement, i + 1, parameters.get(i));
    }
    return statement;
  }

  /** The table's columns, and then any by which the query is ordered that is not among them. */
  private static List<SqlColumn> selected(Query query) {
    return Stream.concat(query.table.columns().stream(), query.by.stream()).distinct().toList();
  }

  private static List<String> placeOf(Row row, ResultSet current, Query query) throws SQLException {
    List<String> place = new ArrayList<>();
    for (SqlColumn column : query.by) {
      int index = selected(query).indexOf(column);
      place.add(
          requireNonNull(index < row.size() ? row.text(index) : current.getString(index + 1)));
    }
    return place;
  }

  private Row read(ResultSet row, List<SqlColumn> columns) throws SQLException {
    boolean large = largeRows.holdsValues();
    @Nullable Object[] values = new Object[columns.size()];
    for (int i = 0; i < values.length; i++) {
      Object setAside = large ? largeRows.claim(row, i + 1) : null;
      values[i] = setAside == null ? columns.get(i).read(row, i + 1) : setAside;
    }
    return new Row(values);
  }

  /** Null, which starts the table again, if its key was altered since the cursor was made. */
  private static @Nullable List<Object> resume(Cursor cursor, SqlTable table) {
    return cursor.key().equals(table.shape().key()) ? parameters(table.key(), cursor.last()) : null;
  }

  private String after(
      List<SqlColumn> key, String beyond, List<Object> last, List<Object> parameters) {
    if (key.size() == 1 || indexesRowComparison) {
      parameters.addAll(last);
      return "(" + compared(key) + ")" + beyond + marks(key.size());
    }
    String first = key.get(0).compared();
    Collections.addAll(parameters, last.get(0), last.get(0));
    String rest =
        after(key.subList(1, key.size()), beyond, last.subList(1, last.size()), parameters);
    return "(" + first + beyond + "? OR " + first + " = ? AND " + rest + ")";
  }

  private static @Nullable List<Object> parameters(List<SqlColumn> columns, List<String> texts) {
    List<Object> parameters = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      Object parameter = columns.get(i).parameter(texts.get(i));
      if (parameter == null) {
        return null;
      }
      parameters.add(parameter);
    }
    return parameters;
  }

  private static String compared(List<SqlColumn> columns) {
    return columns.stream().map(SqlColumn::compared).collect(Collectors.joining(", "));
  }

  private static String marks(int count) {
    return "(" + String.join(", ", Collections.nCopies(count, "?")) + ")";
  }

  record Cursor(List<String> key, List<String> last) {}
}
