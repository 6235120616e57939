package io.afterimage.tracker.mysql;

import com.google.common.collect.Multimaps;
import io.afterimage.core.Json;
import io.afterimage.core.Problem;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.change.Column;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.jdbc.RowQueries;
import io.afterimage.tracker.jdbc.SharedSession;
import io.afterimage.tracker.jdbc.SqlTable;
import io.afterimage.tracker.mysql.catalog.DatabaseScope;
import io.afterimage.tracker.mysql.catalog.MySqlCatalog;
import io.afterimage.tracker.mysql.catalog.MySqlCatalog.ForeignKeyColumn;
import io.afterimage.tracker.mysql.catalog.MySqlColumn;
import io.afterimage.tracker.mysql.catalog.ShadowTables;
import io.afterimage.tracker.mysql.catalog.Sql;
import io.afterimage.tracker.source.TableReader;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads MySQL's tables for sweeps. */
final class MySqlTables implements TableReader {
  /** Tells the driver to hold one row at a time. */
  private static final int STREAMING = Integer.MIN_VALUE;

  /** Other engines than InnoDB keep writers out while a query runs, so it must be a short one. */
  private static final int MOST_ROWS_UNDER_LOCK = 100_000;

  private static final Pattern NEXT_NUMBER =
      Pattern.compile("(?m)^\\) .*?AUTO_INCREMENT=(\\d{1,18})");

  private record Prepared(Relation relation, SqlTable table, MySqlCatalog.Table described) {
    boolean ordered() {
      return described.ordered();
    }
  }

  private final Connection server;
  private final DatabaseScope scope;
  private final String grantFix;
  private final MySqlCatalog catalog;
  private final RowQueries queries;
  private final ReadWatchdog watchdog;
  private final Map<String, Prepared> prepared = new HashMap<>();

  /** Takes both sessions over. They must be of one login on one server. */
  MySqlTables(Connection server, SharedSession second, DatabaseScope scope, String grantFix) {
    this.watchdog = new ReadWatchdog(server, second);
    this.server = server;
    this.scope = scope;
    this.grantFix = grantFix;
    this.catalog = new MySqlCatalog(server, scope);
    this.queries =
        new RowQueries(
            server,
            /* indexesRowComparison= */ false,
            PreparedStatement::setObject,
            ResultRowFilter.on(server));
  }

  @Override
  public List<Relation> relations() throws SQLException {
    List<MySqlCatalog.Table> tables = catalog.tables();
    Set<MySqlCatalog.Name> names =
        tables.stream().map(MySqlCatalog.Table::name).collect(Collectors.toSet());
    List<Relation> relations = new ArrayList<>();
    for (MySqlCatalog.Table table : tables) {
      String database = table.name().database();
      String own = table.name().table();
      Predicate<String> exists = base -> names.contains(new MySqlCatalog.Name(database, base));
      TableName name = scope.table(database, ShadowTables.baseOf(own, exists).orElse(own));
      TableShape shape = new TableShape(name, columnsOf(table), table.key());
      Relation relation =
          new Relation(
              Json.write(table.name()),
              shape,
              table.estimatedRows(),
              unreadable(table),
              table.created() + shape.columns().stream().map(Column::name).toList(),
              /* unlogged= */ false);
      prepared.put(relation.id(), prepare(relation, table));
      relations.add(relation);
    }
    for (String database : catalog.hiddenDatabases()) {
      relations.add(absent(database, "The login cannot see all tables there. " + grantFix));
    }
    if (relations.isEmpty() && !catalog.hasDatabase()) {
      relations.add(absent(scope.database(), "The server has no such database. Check the URL."));
    }
    return relations;
  }

  private Relation absent(String database, String reason) {
    return new Relation(
        database,
        new TableShape(scope.table(database, "*"), List.of(), List.of()),
        0,
        reason,
        "",
        /* unlogged= */ false);
  }

  private static @Nullable String unreadable(MySqlCatalog.Table table) {
    return table.ordered()
            || table.engine().equals("InnoDB")
            || table.estimatedRows() <= MOST_ROWS_UNDER_LOCK
        ? null
        : "It is a large %s table with no key to page by, and reading it at once would hold up its writers. Give it a primary key."
            .formatted(table.engine());
  }

  @Override
  public List<KeyConstraint> keyConstraints() throws SQLException {
    var byConstraint =
        Multimaps.index(catalog.foreignKeys(), key -> List.of(key.table(), key.constraint()));
    return Multimaps.asMap(byConstraint).values().stream()
        .map(
            parts ->
                new KeyConstraint(
                    nameOf(parts.get(0).table()),
                    parts.stream().map(ForeignKeyColumn::column).toList(),
                    nameOf(parts.get(0).target()),
                    parts.stream().map(ForeignKeyColumn::targetColumn).toList()))
        .toList();
  }

  @Override
  public Numbering numbering(Relation relation, String column) throws SQLException {
    // information_schema may be a day behind.
    String definition =
        Sql.list(
                server,
                "SHOW CREATE TABLE " + Json.read(relation.id(), MySqlCatalog.Name.class).quoted(),
                row -> row.getString(2))
            .get(0);
    String start = "  `" + column.replace("`", "``") + "` ";
    if (definition
        .lines()
        .noneMatch(line -> line.startsWith(start) && line.contains(" AUTO_INCREMENT"))) {
      return Numbering.UNKNOWN;
    }
    Matcher next = NEXT_NUMBER.matcher(definition);
    return new Numbering(
        true, OptionalLong.of(next.find() ? Long.parseLong(next.group(1)) - 1 : 0));
  }

  @Override
  public Map<String, List<String>> labels(Relation relation) throws SQLException {
    return catalog.labels(Json.read(relation.id(), MySqlCatalog.Name.class));
  }

  private TableName nameOf(MySqlCatalog.Name name) {
    return scope.table(name.database(), name.table());
  }

  /** MySQL gives a row no address, so a table with no key to page by is one chunk. */
  @Override
  public boolean scansInChunks(Relation relation) throws SQLException {
    return prepared(relation).ordered();
  }

  @Override
  public @Nullable String scan(
      Relation relation, @Nullable String cursor, int rows, Consumer<Row> each)
      throws SQLException {
    Prepared table = prepared(relation);
    if (table.ordered()) {
      return watchdog
          .during(
              table.described(),
              () -> Optional.ofNullable(queries.scan(table.table(), cursor, rows, each)))
          .orElse(null);
    }
    Consumer<Row> orAbandon =
        row -> {
          try {
            each.accept(row);
          } catch (RuntimeException e) {
            watchdog.abandon();
            throw e;
          }
        };
    var unused =
        watchdog.during(
            table.described(),
            () -> {
              queries.readStored(table.table(), "TRUE", List.of(), orAbandon);
              return true;
            });
    return null;
  }

  @Override
  public boolean sample(Relation relation, int rows, Consumer<Row> each) throws SQLException {
    Prepared table = prepared(relation);
    return watchdog.during(
        table.described(), () -> queries.sample(table.table(), table.ordered(), rows, each));
  }

  @Override
  public void find(
      Relation relation, List<String> columns, List<List<String>> tuples, Consumer<Row> each)
      throws SQLException {
    Prepared table = prepared(relation);
    var unused =
        watchdog.during(
            table.described(),
            () -> {
              queries.find(table.table(), columns, tuples, each);
              return true;
            });
  }

  @Override
  public String selectSql(Relation relation, List<List<String>> keys) throws SQLException {
    return prepared(relation).table().selectSql(keys);
  }

  /** The relation may come from another session. */
  private Prepared prepared(Relation relation) throws SQLException {
    Prepared known = prepared.get(relation.id());
    if (known == null || !known.relation().equals(relation)) {
      MySqlCatalog.Name name = Json.read(relation.id(), MySqlCatalog.Name.class);
      known = prepare(relation, catalog.table(name).orElseThrow(() -> altered(relation)));
      prepared.put(relation.id(), known);
    }
    return known;
  }

  private static Prepared prepare(Relation relation, MySqlCatalog.Table table) {
    TableShape shape = relation.shape();
    if (!shape.columns().equals(columnsOf(table)) || !shape.key().equals(table.key())) {
      throw altered(relation);
    }
    SqlTable sql =
        new SqlTable(
            table.name().quoted() + (table.versioned() ? " FOR SYSTEM_TIME ALL" : ""),
            shape,
            List.copyOf(table.columns()),
            STREAMING,
            // The driver reads a result to its end anyway, so the watchdog gives way instead.
            /* resumeBy= */ List.of());
    return new Prepared(relation, sql, table);
  }

  private static List<Column> columnsOf(MySqlCatalog.Table table) {
    return table.columns().stream().map(MySqlColumn::column).toList();
  }

  private static Problem altered(Relation relation) {
    return new Problem(
        "Table " + relation.shape() + " was altered or dropped while it was being read.");
  }

  @Override
  public void close() throws SQLException {
    watchdog.close();
    server.close();
  }
}
