package io.afterimage.tracker.postgres;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.core.Json;
import io.afterimage.core.Problem;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.change.Column;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.jdbc.RowQueries;
import io.afterimage.tracker.jdbc.SharedSession;
import io.afterimage.tracker.jdbc.SqlColumn;
import io.afterimage.tracker.jdbc.SqlTable;
import io.afterimage.tracker.postgres.value.PostgresMessageFilter;
import io.afterimage.tracker.postgres.value.PostgresValueType;
import io.afterimage.tracker.source.SourceConfig;
import io.afterimage.tracker.source.TableReader;
import io.afterimage.tracker.wire.SetAsideValues;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.mapper.RowMapper;
import org.jdbi.v3.core.mapper.reflect.ConstructorMapper;
import org.jspecify.annotations.Nullable;

/** Reads tables for sweeps: in key order, or by ranges of pages where there is no key. */
final class PostgresTables implements TableReader {
  private static final String RELATIONS = PostgresScripts.read("relations");
  private static final String NUMBERING = PostgresScripts.read("numbering");

  /** More rows than this never fit a page. */
  private static final int MOST_ROWS_A_PAGE = 291;

  /**
   * A row of {@code relations.sql}.
   *
   * @param file changes when the table is rewritten, as by VACUUM FULL, which moves its rows
   * @param columns a JSON array of {@link Attribute}
   */
  record Described(
      String id,
      String schema,
      String name,
      String qualified,
      long estimatedRows,
      long file,
      int attributes,
      boolean hasChildren,
      boolean unlogged,
      String ancestors,
      long pages,
      int fetchSize,
      @Nullable String unreadable,
      List<String> key,
      String columns) {}

  record Attribute(String name, long type, boolean array, boolean comparable) {}

  /** A row of {@code foreign_tables.sql}. */
  record NameRow(String schema, String name) {}

  /** A row of {@code labels.sql}. */
  record LabelRow(String column, String label) {}

  /** A row of {@code foreign_keys.sql}. */
  record KeyRow(
      String schema,
      String name,
      List<String> columns,
      String targetSchema,
      String targetName,
      List<String> targetColumns) {}

  private final SourceConfig config;
  private final Connection connection;
  private final RowQueries queries;
  private Map<String, Described> listed = Map.of();

  /** Takes the connection over. */
  PostgresTables(SourceConfig config, Connection connection) throws SQLException {
    this.config = config;
    this.connection = connection;
    this.queries =
        new RowQueries(
            connection,
            /* indexesRowComparison= */ true,
            PostgresColumn.BINDER,
            PostgresMessageFilter.on(connection, new SetAsideValues()));
    try (Statement statement = connection.createStatement()) {
      statement.execute(
          "SET default_transaction_read_only = on; SET row_security = off; SET lock_timeout = '2s';"
              + " SET max_parallel_workers_per_gather = 0; SET jit = off;"
              // So that a query which is run again gives the same rows in the same order.
              + " SET default_transaction_isolation = 'repeatable read'; SET synchronize_seqscans = off");
    }
  }

  @Override
  public List<Relation> relations() throws SQLException {
    listed = Maps.uniqueIndex(describe(null), Described::id);
    Optional<Relation> largeObjects = ask(sql -> LargeObjects.relation(sql, config));
    return Stream.concat(listed.values().stream().map(this::relationOf), largeObjects.stream())
        .toList();
  }

  private Relation relationOf(Described row) {
    return new Relation(
        row.id(),
        tableOf(row).shape(),
        row.estimatedRows(),
        row.unreadable(),
        row.file() + ":" + row.attributes(),
        row.unlogged());
  }

  @Override
  public List<KeyConstraint> keyConstraints() throws SQLException {
    List<KeyConstraint> keys = new ArrayList<>();
    for (KeyRow row : ask(sql -> PostgresScripts.rows(sql, "foreign_keys", KeyRow.class))) {
      TableName table = new TableName(config.name(), row.schema(), row.name());
      TableName target = new TableName(config.name(), row.targetSchema(), row.targetName());
      keys.add(new KeyConstraint(table, row.columns(), target, row.targetColumns()));
    }
    return keys;
  }

  @Override
  public Numbering numbering(Relation relation, String column) throws SQLException {
    if (relation.id().equals(LargeObjects.ID)) {
      return new Numbering(true, OptionalLong.empty());
    }
    return ask(
        sql ->
            sql.createQuery(NUMBERING)
                .bind("relation", Long.valueOf(relation.id()))
                .bind("column", column)
                .map(ConstructorMapper.of(Numbering.class))
                .findFirst()
                .orElse(Numbering.UNKNOWN));
  }

  @Override
  public Map<String, List<String>> labels(Relation relation) throws SQLException {
    if (relation.id().equals(LargeObjects.ID)) {
      return Map.of();
    }
    return ask(
        sql ->
            sql.createQuery(PostgresScripts.read("labels"))
                .bind("relation", Long.valueOf(relation.id()))
                .map(ConstructorMapper.of(LabelRow.class))
                .collect(groupingBy(LabelRow::column, mapping(LabelRow::label, toList()))));
  }

  @Override
  public List<TableName> foreignTables() throws SQLException {
    return ask(sql -> PostgresScripts.rows(sql, "foreign_tables", NameRow.class)).stream()
        .map(row -> new TableName(config.name(), row.schema(), row.name()))
        .toList();
  }

  @Override
  public @Nullable String scan(
      Relation relation, @Nullable String cursor, int rows, Consumer<Row> each)
      throws SQLException {
    if (relation.id().equals(LargeObjects.ID)) {
      return ask(sql -> Optional.ofNullable(LargeObjects.scan(sql, cursor, rows, each)))
          .orElse(null);
    }
    Described now = current(relation);
    if (now == null) {
      return null;
    }
    SqlTable table = unaltered(relation, now);
    boolean byPages = cursor != null && cursor.matches("\\d+:\\d+");
    if (!relation.shape().key().isEmpty()) {
      return queries.scan(table, byPages ? null : cursor, rows, each);
    }
    if (now.pages() == 0) {
      // It is empty, or keeps its rows on other servers as Citus does, where pages order nothing.
      var whole =
          new SqlTable(table.from(), table.shape(), table.columns(), table.fetchSize(), List.of());
      queries.readStored(whole, "TRUE", List.of(), each);
      return null;
    }
    String file = now.file() + ":";
    long first =
        byPages && cursor != null && cursor.startsWith(file)
            ? Long.parseLong(cursor.substring(file.length()))
            : 0;
    long estimated = now.estimatedRows();
    long rowsAPage =
        estimated > 0 ? Math.max(1, estimated / Math.max(1, now.pages())) : MOST_ROWS_A_PAGE;
    long end = first + Math.max(1, rows / rowsAPage);
    List<Object> range = List.of("(" + first + ",0)", "(" + end + ",0)");
    queries.readStored(table, "ctid >= ? AND ctid < ?", range, each);
    return end >= now.pages() && !wasRewritten(now) ? null : file + end;
  }

  /**
   * A rewrite between two queries moves the rows, so one that goes on by their place skips some.
   */
  private boolean wasRewritten(Described table) throws SQLException {
    String query =
        "SELECT count(*) > 0 FROM pg_class WHERE oid = CAST(? AS oid) AND relfilenode::bigint <> ?";
    return ask(
        sql ->
            sql.select(query, Long.valueOf(table.id()), table.file()).mapTo(Boolean.class).one());
  }

  @Override
  public boolean sample(Relation relation, int rows, Consumer<Row> each) throws SQLException {
    // Asking the catalog again would take longer than the sample.
    Described now =
        listed.containsKey(relation.id()) ? listed.get(relation.id()) : current(relation);
    return now == null
        || queries.sample(unaltered(relation, now), !now.key().isEmpty(), rows, each);
  }

  @Override
  public void find(
      Relation relation, List<String> columns, List<List<String>> tuples, Consumer<Row> each)
      throws SQLException {
    if (relation.id().equals(LargeObjects.ID)) {
      ask(
          sql -> {
            LargeObjects.find(sql, tuples, each);
            return true;
          });
      return;
    }
    Described now = current(relation);
    if (now != null) {
      queries.find(unaltered(relation, now), columns, tuples, each);
      if (now.key().isEmpty() && wasRewritten(now)) {
        throw altered(relation);
      }
    }
  }

  @Override
  public String selectSql(Relation relation, List<List<String>> keys) throws SQLException {
    if (relation.id().equals(LargeObjects.ID)) {
      return LargeObjects.selectSql(keys);
    }
    Described now = current(relation);
    if (now == null) {
      throw new Problem("Table " + relation.shape() + " has been dropped.");
    }
    return unaltered(relation, now).selectSql(keys);
  }

  /** The relation under whatever name it has now, or null once it is dropped. */
  private @Nullable Described current(Relation relation) throws SQLException {
    return Iterables.getOnlyElement(describe(Long.valueOf(relation.id())), null);
  }

  /** Rows must fit the caller's shape, so it fails if a column was added, dropped or renamed. */
  private SqlTable unaltered(Relation relation, Described now) {
    SqlTable table = tableOf(now);
    TableShape shape = relation.shape();
    if (!table.shape().columns().equals(shape.columns()) || !now.key().equals(shape.key())) {
      throw altered(relation);
    }
    return table;
  }

  private static Problem altered(Relation relation) {
    return new Problem("Table " + relation.shape() + " was altered while it was being read.");
  }

  private List<Described> describe(@Nullable Long only) throws SQLException {
    RowMapper<Described> mapper = ConstructorMapper.of(Described.class);
    return ask(sql -> sql.createQuery(RELATIONS).bind("only", only).map(mapper).list());
  }

  private SqlTable tableOf(Described row) {
    List<SqlColumn> sqlColumns = new ArrayList<>();
    List<Column> columns = new ArrayList<>();
    for (Attribute attribute : Json.read(row.columns(), Attribute[].class)) {
      int oid = (int) attribute.type();
      PostgresValueType type = PostgresValueType.of(oid, attribute.array());
      sqlColumns.add(new PostgresColumn(attribute.name(), oid, type, attribute.comparable()));
      columns.add(new Column(attribute.name(), type.columnType()));
    }
    TableName name = new TableName(config.name(), row.schema(), row.name());
    TableShape shape =
        new TableShape(
            name, columns, row.key(), PostgresScripts.ancestors(config.name(), row.ancestors()));
    // ONLY would also skip the compressed rows of a TimescaleDB chunk.
    String only = row.hasChildren() ? "ONLY " : "";
    List<SqlColumn> resumeBy =
        row.key().isEmpty()
            ? List.of(PostgresColumn.PLACE)
            : row.key().stream().map(shape::indexOf).map(sqlColumns::get).toList();
    return new SqlTable(only + row.qualified(), shape, sqlColumns, row.fetchSize(), resumeBy);
  }

  /** The driver streams rows only in a transaction, which catalog queries must not leave open. */
  @CanIgnoreReturnValue
  private <T> T ask(Function<Handle, T> query) throws SQLException {
    connection.setAutoCommit(true);
    T answer = SharedSession.query(connection, query);
    connection.setAutoCommit(false);
    return answer;
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
