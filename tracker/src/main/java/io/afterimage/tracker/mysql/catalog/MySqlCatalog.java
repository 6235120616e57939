package io.afterimage.tracker.mysql.catalog;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import io.afterimage.tracker.source.Database.Cascade;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What {@code information_schema} says of the watched tables. It shows only what the login may
 * read.
 */
public final class MySqlCatalog {
  private static final int NO_SUCH_DATABASE = 1049;
  private static final int NO_SUCH_TABLE = 1146;
  private static final Pattern REVOKED =
      Pattern.compile("REVOKE [A-Z, ]*SELECT[A-Z, ]* ON `(.*)`\\.\\* FROM ");

  private static final String COLUMNS =
      """
      SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME, DATA_TYPE, CHARACTER_SET_NAME
      FROM information_schema.COLUMNS WHERE %s ORDER BY ORDINAL_POSITION""";
  private static final String ENUMS =
      "SELECT COLUMN_NAME, COLUMN_TYPE FROM information_schema.COLUMNS WHERE DATA_TYPE = 'enum' AND %s";
  private static final Pattern LABEL = Pattern.compile("'((?:[^']|'')*+)'");
  private static final String KEY_PARTS =
      """
      SELECT TABLE_SCHEMA, TABLE_NAME, INDEX_NAME, COALESCE(COLUMN_NAME, '') AS part,
        NULLABLE = 'YES' OR COLUMN_NAME IS NULL AS may_be_null, SUB_PART IS NOT NULL AS prefix
      FROM information_schema.STATISTICS WHERE NON_UNIQUE = 0 AND %s
      ORDER BY INDEX_NAME <> 'PRIMARY', INDEX_NAME, SEQ_IN_INDEX""";
  private static final String TABLES =
      """
      SELECT TABLE_SCHEMA, TABLE_NAME, COALESCE(ENGINE, '') AS engine_name, TABLE_ROWS,
        CONCAT_WS('', CREATE_TIME) AS created, TABLE_TYPE <> 'BASE TABLE' AS versioned
      FROM information_schema.TABLES
      WHERE TABLE_TYPE IN ('BASE TABLE', 'SYSTEM VERSIONED') AND %s ORDER BY 1, 2""";

  public record Name(String database, String table) {
    public String quoted() {
      return Sql.name(database, table);
    }
  }

  /**
   * A table as the catalog describes it.
   *
   * @param key the primary key, or a unique one that has no NULL; empty if there is neither
   * @param ordered whether an index gives the rows in the order in which their keys compare
   * @param versioned whether it keeps former rows too, as MariaDB can; those share their keys
   */
  public record Table(
      Name name,
      String engine,
      long estimatedRows,
      String created,
      List<MySqlColumn> columns,
      List<String> key,
      boolean ordered,
      boolean versioned) {}

  /** A foreign key's column, and what the server does to its rows by itself. */
  public record ForeignKeyColumn(
      Name table,
      String column,
      Name target,
      String targetColumn,
      String constraint,
      String onDelete,
      String onUpdate) {
    static boolean acts(String rule) {
      return rule.equals("CASCADE") || rule.equals("SET NULL");
    }

    public boolean cascades() {
      return acts(onDelete) || acts(onUpdate);
    }
  }

  private record KeyPart(String index, String column, boolean nullable, boolean prefix) {}

  private final Connection server;
  private final DatabaseScope scope;

  public MySqlCatalog(Connection server, DatabaseScope scope) {
    this.server = server;
    this.scope = scope;
  }

  public List<Table> tables() throws SQLException {
    return tables(scope.condition("TABLE_SCHEMA"));
  }

  public Optional<Table> table(Name name) throws SQLException {
    return tables(only(name)).stream().findFirst();
  }

  /** By column, the labels of the table's ENUMs. */
  public Map<String, List<String>> labels(Name name) throws SQLException {
    Sql.RowMapper<Map.Entry<String, List<String>>> labels =
        row ->
            Map.entry(
                row.getString(1),
                LABEL
                    .matcher(row.getString(2))
                    .results()
                    .map(label -> label.group(1).replace("''", "'").replace("\\\\", "\\"))
                    .toList());
    return ImmutableMap.copyOf(Sql.list(server, ENUMS.formatted(only(name)), labels));
  }

  private static String only(Name name) {
    return "TABLE_SCHEMA = %s AND TABLE_NAME = %s"
        .formatted(Sql.literal(name.database()), Sql.literal(name.table()));
  }

  /** The columns of the tables and views that meet a condition on {@code information_schema}. */
  public ListMultimap<Name, MySqlColumn> columns(String condition) throws SQLException {
    return Sql.groups(
        server,
        COLUMNS.formatted(condition),
        MySqlCatalog::name,
        row ->
            new MySqlColumn(
                row.getString("COLUMN_NAME"),
                row.getString("DATA_TYPE"),
                row.getString("CHARACTER_SET_NAME")));
  }

  private List<Table> tables(String condition) throws SQLException {
    ListMultimap<Name, MySqlColumn> columns = columns(condition);
    Sql.RowMapper<KeyPart> keyPart =
        row ->
            new KeyPart(
                row.getString("INDEX_NAME"),
                row.getString("part"),
                row.getBoolean("may_be_null"),
                row.getBoolean("prefix"));
    ListMultimap<Name, KeyPart> keyParts =
        Sql.groups(server, KEY_PARTS.formatted(condition), MySqlCatalog::name, keyPart);
    return Sql.list(
        server,
        TABLES.formatted(condition),
        row -> {
          Name name = name(row);
          List<MySqlColumn> own = columns.get(name);
          boolean versioned = row.getBoolean("versioned");
          List<KeyPart> parts = versioned ? List.of() : bestKey(keyParts.get(name));
          List<String> key = parts.stream().map(KeyPart::column).toList();
          boolean ordered = !parts.isEmpty() && parts.stream().allMatch(part -> orders(part, own));
          return new Table(
              name,
              row.getString("engine_name"),
              row.getLong("TABLE_ROWS"),
              row.getString("created"),
              own,
              key,
              ordered,
              versioned);
        });
  }

  private static boolean orders(KeyPart part, List<MySqlColumn> columns) {
    return !part.prefix()
        && columns.stream()
            .anyMatch(column -> column.name().equals(part.column()) && column.sortsAsItCompares());
  }

  private static List<KeyPart> bestKey(List<KeyPart> parts) {
    return Multimaps.asMap(Multimaps.index(parts, KeyPart::index)).values().stream()
        .filter(index -> index.stream().noneMatch(KeyPart::nullable))
        .findFirst()
        .orElse(List.of());
  }

  /** MariaDB shows their rules to no login that can only select. */
  public List<ForeignKeyColumn> foreignKeys() throws SQLException {
    return Sql.list(
        server,
        """
        SELECT k.TABLE_SCHEMA, k.TABLE_NAME, k.COLUMN_NAME, k.REFERENCED_TABLE_SCHEMA,
          k.REFERENCED_TABLE_NAME, k.REFERENCED_COLUMN_NAME, k.CONSTRAINT_NAME,
          COALESCE(r.DELETE_RULE, '') AS DELETE_RULE, COALESCE(r.UPDATE_RULE, '') AS UPDATE_RULE
        FROM information_schema.KEY_COLUMN_USAGE k
        LEFT JOIN information_schema.REFERENTIAL_CONSTRAINTS r
          ON r.CONSTRAINT_SCHEMA = k.CONSTRAINT_SCHEMA AND r.CONSTRAINT_NAME = k.CONSTRAINT_NAME
            AND r.TABLE_NAME = k.TABLE_NAME
        WHERE k.REFERENCED_TABLE_NAME IS NOT NULL AND
        """
            + scope.condition("k.TABLE_SCHEMA"),
        row ->
            new ForeignKeyColumn(
                name(row),
                row.getString("COLUMN_NAME"),
                new Name(
                    row.getString("REFERENCED_TABLE_SCHEMA"),
                    row.getString("REFERENCED_TABLE_NAME")),
                row.getString("REFERENCED_COLUMN_NAME"),
                row.getString("CONSTRAINT_NAME"),
                row.getString("DELETE_RULE"),
                row.getString("UPDATE_RULE")));
  }

  /**
   * The databases in which the login may be denied tables, and so not even see them; {@code *}
   * stands for all. Asking for a table that does not exist reveals this, however the grant was
   * made.
   */
  public List<String> hiddenDatabases() throws SQLException {
    boolean all = scope.database().isEmpty();
    String nothing = UUID.randomUUID().toString();
    try {
      Sql.list(
          server, "SELECT 1 FROM " + Sql.name(all ? nothing : scope.database(), nothing), row -> 1);
    } catch (SQLException e) {
      if (Sql.isDenied(e)) {
        return List.of(all ? "*" : scope.database());
      }
      if (e.getErrorCode() != NO_SUCH_TABLE && e.getErrorCode() != NO_SUCH_DATABASE) {
        throw e;
      }
    }
    return Sql.list(server, "SHOW GRANTS", row -> REVOKED.matcher(row.getString(1))).stream()
        .filter(Matcher::lookingAt)
        .map(revoked -> revoked.group(1).replace("``", "`"))
        .filter(scope::watches)
        .toList();
  }

  public List<Cascade> deleteCascades() throws SQLException {
    return foreignKeys().stream()
        .filter(key -> ForeignKeyColumn.acts(key.onDelete()))
        .map(
            key ->
                new Cascade(
                    scope.table(key.table().database(), key.table().table()),
                    scope.table(key.target().database(), key.target().table()),
                    key.onDelete().equals("CASCADE")))
        .distinct()
        .toList();
  }

  public boolean hasDatabase() throws SQLException {
    String query =
        "SELECT 1 FROM information_schema.SCHEMATA WHERE " + scope.condition("SCHEMA_NAME");
    return scope.database().isEmpty() || !Sql.list(server, query, row -> 1).isEmpty();
  }

  public static Name name(ResultSet row) throws SQLException {
    return new Name(row.getString("TABLE_SCHEMA"), row.getString("TABLE_NAME"));
  }
}
