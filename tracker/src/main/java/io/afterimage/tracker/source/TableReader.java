package io.afterimage.tracker.source;

import io.afterimage.rules.TableName;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.change.TableShape;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A read-only session for sweeps. It holds no snapshot or lock between calls, and hides no row:
 * where row-level security would, reading fails. For one thread at a time.
 */
public interface TableReader extends AutoCloseable {
  /**
   * Something that holds rows: a table (one entry for each partition, named as its parent) or a
   * materialized view.
   *
   * @param id names it in a way that stays the same across restarts
   * @param unreadable why this login cannot read all of it, and the fix; null if it can
   * @param version changes with DDL that may set values, or put another table under this id
   * @param unlogged whether the stream shows none of its writes
   */
  record Relation(
      String id,
      TableShape shape,
      long estimatedRows,
      @Nullable String unreadable,
      String version,
      boolean unlogged) {}

  /** A foreign key of one column. */
  record ForeignKey(TableName table, String column, TableName target, String targetColumn) {}

  /** A foreign key of any number of columns, each in the same place as its target. */
  record KeyConstraint(
      TableName table, List<String> columns, TableName target, List<String> targetColumns) {}

  /**
   * What the server knows of the numbers that a column has had.
   *
   * @param generated the server gives them out, from a sequence or by auto-increment
   * @param last the highest that it has given out, or 0; empty if that cannot be read
   */
  record Numbering(boolean generated, OptionalLong last) {
    public static final Numbering UNKNOWN = new Numbering(false, OptionalLong.empty());
  }

  /** Every application relation, readable or not. */
  List<Relation> relations() throws SQLException;

  List<KeyConstraint> keyConstraints() throws SQLException;

  default List<ForeignKey> foreignKeys() throws SQLException {
    return keyConstraints().stream()
        .filter(key -> key.columns.size() == 1)
        .map(
            key ->
                new ForeignKey(key.table, key.columns.get(0), key.target, key.targetColumns.get(0)))
        .toList();
  }

  Numbering numbering(Relation relation, String column) throws SQLException;

  /** By column, all the values that an enumerated type allows. Other columns are left out. */
  Map<String, List<String>> labels(Relation relation) throws SQLException;

  /** The tables whose rows lie on another server, and that are not among the relations. */
  default List<TableName> foreignTables() throws SQLException {
    return List.of();
  }

  /**
   * Streams the next chunk of about {@code rows} rows. A row that nobody writes during a pass is in
   * at least one chunk.
   *
   * @param cursor what the previous call returned, or null to start; it may hold a row's key, so it
   *     is stored only encrypted
   * @return the cursor for the next chunk, or null at the end
   */
  @Nullable String scan(Relation relation, @Nullable String cursor, int rows, Consumer<Row> each)
      throws SQLException;

  /**
   * False if {@link #scan} can give the relation only all at once, however few rows it is asked
   * for.
   */
  default boolean scansInChunks(Relation relation) throws SQLException {
    return true;
  }

  /**
   * Streams up to {@code rows} rows from each end of the key's order, or any so many where there is
   * no key. A row may come twice.
   *
   * @return whether that was every row
   */
  boolean sample(Relation relation, int rows, Consumer<Row> each) throws SQLException;

  /**
   * Streams the rows whose columns equal one of the tuples, given as {@link Row#text} gives them. A
   * tuple that no value of those columns could equal finds nothing.
   */
  void find(Relation relation, List<String> columns, List<List<String>> tuples, Consumer<Row> each)
      throws SQLException;

  /** One line of SQL that selects the rows with these keys, given as for {@link #find}. */
  String selectSql(Relation relation, List<List<String>> keys) throws SQLException;

  @Override
  void close() throws SQLException;
}
