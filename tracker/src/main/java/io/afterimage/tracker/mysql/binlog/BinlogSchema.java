package io.afterimage.tracker.mysql.binlog;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Sets;
import io.afterimage.tracker.mysql.catalog.DatabaseScope;
import io.afterimage.tracker.mysql.catalog.Sql;
import io.debezium.connector.binlog.BinlogConnectorConfig;
import io.debezium.connector.binlog.charset.BinlogCharsetRegistry;
import io.debezium.connector.binlog.jdbc.BinlogConnectorConnection;
import io.debezium.connector.mysql.MySqlDatabaseSchema;
import io.debezium.connector.mysql.MySqlOffsetContext;
import io.debezium.connector.mysql.MySqlPartition;
import io.debezium.connector.mysql.MySqlTaskContext;
import io.debezium.connector.mysql.antlr.MySqlAntlrDdlParser;
import io.debezium.connector.mysql.jdbc.MySqlValueConverters;
import io.debezium.ddl.parser.mysql.generated.MySqlLexer;
import io.debezium.jdbc.ConnectionFactory;
import io.debezium.jdbc.JdbcConnection;
import io.debezium.relational.Column;
import io.debezium.relational.CustomConverterRegistry;
import io.debezium.relational.Table;
import io.debezium.relational.TableEditor;
import io.debezium.relational.TableId;
import io.debezium.relational.ddl.DdlParser;
import io.debezium.relational.history.TableChanges;
import io.debezium.schema.SchemaChangeEvent;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.CharStream;
import org.jspecify.annotations.Nullable;

/**
 * The columns that each table had at the place being read. Debezium follows the logged DDL; where
 * that fails, the server is asked what the table is now. Changes are stored as {@link
 * TableDefinition}s and not in Debezium's schema history, so that no SQL text is kept.
 */
final class BinlogSchema extends MySqlDatabaseSchema {
  private static final String COLUMNS =
      """
      SELECT COLUMN_NAME, COLUMN_TYPE, COLUMN_KEY FROM information_schema.COLUMNS
      WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? ORDER BY ORDINAL_POSITION
      """;

  private static final String CASCADING_PARENTS =
      """
      SELECT UNIQUE_CONSTRAINT_SCHEMA, REFERENCED_TABLE_NAME
      FROM information_schema.REFERENTIAL_CONSTRAINTS WHERE CONSTRAINT_SCHEMA = ? AND TABLE_NAME = ?
        AND (DELETE_RULE IN ('CASCADE', 'SET NULL') OR UPDATE_RULE IN ('CASCADE', 'SET NULL'))
      """;

  /** How the log writes the first half of CREATE TABLE ... SELECT. */
  private static final Pattern START_TRANSACTION = Pattern.compile(" START TRANSACTION$");

  private record Following(MySqlPartition partition, MySqlOffsetContext offset) {}

  private final ConnectionFactory<BinlogConnectorConnection> connections;
  private final Map<TableId, Table> reported = new HashMap<>();
  private boolean touched = true;
  private volatile @Nullable Following following;

  BinlogSchema(
      BinlogSettings settings,
      MySqlTaskContext context,
      ConnectionFactory<BinlogConnectorConnection> connections) {
    super(
        settings,
        new MySqlValueConverters(
            settings.getDecimalMode(),
            settings.getTemporalPrecisionMode(),
            settings.getBigIntUnsignedHandlingMode().asBigIntUnsignedMode(),
            settings.binaryHandlingMode(),
            temporal -> temporal,
            settings.getEventConvertingFailureHandlingMode(),
            settings.getServiceRegistry(),
            settings.getUnavailableValuePlaceholder()),
        settings.topics(),
        settings.schemaNameAdjuster(),
        settings.start().scope().ignoresCase(),
        settings.getServiceRegistry().tryGetService(CustomConverterRegistry.class),
        context);
    this.connections = connections;
    for (TableDefinition stored : settings.start().definitions()) {
      Table table = tableOf(stored);
      tables().overwriteTable(table);
      reported.put(table.id(), tables().forTable(table.id()));
    }
  }

  /** Ends the first reading of all definitions; from now on they come from the log. */
  void follow(MySqlPartition partition, MySqlOffsetContext offset) {
    following = new Following(partition, offset);
  }

  /** A table left out at first is asked for when it is written, so nothing is lost then. */
  @Override
  public boolean skipUnparseableDdlStatements() {
    return following == null;
  }

  /** The usual parser, except that its lexer does not print SQL that it cannot read. */
  @Override
  protected DdlParser createDdlParser(BinlogConnectorConfig config, MySqlValueConverters values) {
    BinlogCharsetRegistry charsets =
        config.getServiceRegistry().getService(BinlogCharsetRegistry.class);
    return new MySqlAntlrDdlParser(true, false, false, getTableFilter(), charsets) {
      @Override
      protected MySqlLexer createNewLexerInstance(CharStream text) {
        MySqlLexer lexer = super.createNewLexerInstance(text);
        lexer.removeErrorListeners();
        return lexer;
      }
    };
  }

  /** A server with no tables yet is fine. */
  @Override
  public void assureNonEmptySchema() {}

  /** No record schemas are needed, and making them fails on some default values. */
  @Override
  protected void buildAndRegisterSchema(Table table) {}

  @Override
  protected void record(SchemaChangeEvent change, TableChanges tables) {}

  /** What has changed since the last call. */
  List<TableDefinition> changes() {
    List<TableDefinition> changes = new ArrayList<>();
    if (!touched) {
      return changes;
    }
    touched = false;
    Set<TableId> present = tableIds();
    for (TableId gone : List.copyOf(Sets.difference(reported.keySet(), present))) {
      reported.remove(gone);
      changes.add(new TableDefinition(gone.catalog(), gone.table(), List.of(), List.of()));
    }
    for (TableId id : present) {
      Table table = tables().forTable(id);
      if (reported.put(id, table) != table) {
        changes.add(definitionOf(id, table));
      }
    }
    return changes;
  }

  private static TableDefinition definitionOf(TableId id, Table table) {
    List<TableDefinition.DefinedColumn> columns = new ArrayList<>();
    for (Column column : table.columns()) {
      List<String> members = requireNonNullElse(column.enumValues(), List.of());
      columns.add(
          new TableDefinition.DefinedColumn(
              column.name(), column.typeName(), column.isOptional(), members));
    }
    return new TableDefinition(id.catalog(), id.table(), columns, table.primaryKeyColumnNames());
  }

  private static Table tableOf(TableDefinition definition) {
    TableEditor table =
        Table.editor().tableId(new TableId(definition.database(), null, definition.table()));
    for (TableDefinition.DefinedColumn column : definition.columns()) {
      table.addColumn(
          Column.editor()
              .name(column.name())
              .type(column.type())
              .optional(column.nullable())
              .enumValues(column.members())
              .create());
    }
    return table.setPrimaryKeyNames(definition.key()).create();
  }

  /** Returns false if the DDL cannot be read. */
  boolean apply(String database, String ddl) {

    Following log = requireNonNull(following);
    touched = true;
    try {
      String statement = START_TRANSACTION.matcher(ddl).replaceFirst("");
      parseStreamingDdl(log.partition(), statement, database, log.offset(), Instant.EPOCH);
      return true;
    } catch (RuntimeException | StackOverflowError unreadable) {
      return false;
    }
  }

  /** Forgets every table that the statement may have changed, and returns them. */
  List<TableId> forgetNamedIn(String ddl) {
    List<TableId> named =
        tableIds().stream().filter(id -> DatabaseScope.mentions(ddl, id.table())).toList();
    touched = true;
    named.forEach(tables()::removeTable);
    return named;
  }

  /** The tables whose changes cascade to this one now. Debezium does not follow foreign keys. */
  Set<TableId> askForCascadingParents(TableId id) throws SQLException {
    Set<TableId> parents = new HashSet<>();
    ask(
        CASCADING_PARENTS,
        id,
        row -> parents.add(new TableId(row.getString(1), null, row.getString(2))));
    return parents;
  }

  private void ask(String query, TableId table, JdbcConnection.ResultSetConsumer eachRow)
      throws SQLException {
    try (BinlogConnectorConnection connection = connections.newConnection()) {
      connection.prepareQuery(
          query,
          List.of(table.catalog(), table.table()),
          (parameters, rows) -> {
            while (rows.next()) {
              eachRow.accept(rows);
            }
          });
    }
  }

  /** Takes the table as the server has it now; null if it is gone or the login cannot see it. */
  @Nullable Table askServer(TableId id) throws SQLException {
    List<String> columns = new ArrayList<>();
    List<String> key = new ArrayList<>();
    ask(
        COLUMNS,
        id,
        row -> {
          columns.add(Sql.name(row.getString(1)) + " " + row.getString(2));
          if (row.getString(3).equals("PRI")) {
            key.add(Sql.name(row.getString(1)));
          }
        });
    if (columns.isEmpty()) {
      return null;
    }
    if (!key.isEmpty()) {
      columns.add("PRIMARY KEY (" + String.join(", ", key) + ")");
    }
    tables().removeTable(id);
    String ddl = "CREATE TABLE " + Sql.name(id.table()) + " (" + String.join(", ", columns) + ")";
    apply(id.catalog(), ddl);
    return tableFor(id);
  }
}
