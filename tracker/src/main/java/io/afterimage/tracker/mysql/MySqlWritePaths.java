package io.afterimage.tracker.mysql;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ListMultimap;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.jdbc.SqlFiles;
import io.afterimage.tracker.mysql.catalog.DatabaseScope;
import io.afterimage.tracker.mysql.catalog.Sql;
import io.afterimage.tracker.source.Privilege;
import io.afterimage.tracker.source.StoredCode;
import io.afterimage.tracker.source.WritePaths;
import io.afterimage.tracker.source.WritePaths.Link;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Reads how one write leads to another. The server shows a trigger only to a login that may also
 * drop it, which setup does not allow, so an administrator is given a check for them and for
 * routines.
 */
final class MySqlWritePaths {
  private static final String FLAGS =
      Stream.of("Insert", "Update", "Delete", "Execute")
          .map("IF(%1$s_priv = 'Y', '%1$s', '')"::formatted)
          .collect(joining(", ", "CONCAT(", ")"));

  private record TriggerRow(String table, Privilege event, String name, String body) {}

  private MySqlWritePaths() {}

  static WritePaths read(Connection server, DatabaseScope scope) throws SQLException {
    List<Link> links = new ArrayList<>();
    Set<String> opaque = new HashSet<>();
    String views =
        "SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.VIEWS WHERE IS_UPDATABLE = 'YES' AND ";
    String uses =
        "SELECT VIEW_SCHEMA, VIEW_NAME, TABLE_SCHEMA, TABLE_NAME FROM information_schema.VIEW_TABLE_USAGE WHERE ";
    ListMultimap<String, String> shown =
        Sql.groups(server, uses + scope.condition("VIEW_SCHEMA"), nameAt(1), nameAt(3));
    for (String view : Sql.list(server, views + scope.condition("TABLE_SCHEMA"), nameAt(1))) {
      if (!shown.containsKey(view)) {
        opaque.add(view);
      }
      for (String table : shown.get(view)) {
        Link.each(Privilege.ROW_WRITES, view, table, "the view " + view, false).forEach(links::add);
      }
    }
    links.addAll(visibleTriggers(server, scope));
    MySqlAccounts accounts = new MySqlAccounts(server);
    return new WritePaths(
        MySqlGrants.read(server, scope),
        accounts.everybody(),
        accounts.memberships(),
        links,
        opaque,
        MySqlWritePaths::hiddenWays);
  }

  /**
   * It works back from the table, through each trigger, routine or view whose text may write it.
   */
  private static String hiddenWays(
      TableName table, Set<Privilege> writes, Collection<String> grantees) {
    return SqlFiles.fill(
            SqlFiles.read(MySqlWritePaths.class, "hidden-ways"),
            Map.of(
                "accounts", grantees.stream().map(Sql::literal).collect(joining(", ")),
                "flags", FLAGS,
                "database", Sql.literal(table.schema()),
                "table", Sql.literal(table.table()),
                "privileges",
                    writes.stream()
                        .map("SELECT '%s' AS word"::formatted)
                        .collect(joining(" UNION "))))
        .strip();
  }

  private static List<Link> visibleTriggers(Connection server, DatabaseScope scope)
      throws SQLException {
    List<Link> links = new ArrayList<>();
    List<StoredCode> code = new ArrayList<>();
    String triggers =
        "SELECT EVENT_OBJECT_SCHEMA, EVENT_OBJECT_TABLE, EVENT_MANIPULATION, TRIGGER_NAME, ACTION_STATEMENT FROM information_schema.TRIGGERS WHERE ";
    Sql.RowMapper<TriggerRow> read =
        row ->
            new TriggerRow(
                nameAt(1).map(row),
                Privilege.valueOf(row.getString(3)),
                row.getString(4),
                row.getString(5));
    for (TriggerRow trigger :
        Sql.list(server, triggers + scope.condition("TRIGGER_SCHEMA"), read)) {
      String via = "the trigger " + trigger.name() + " on " + trigger.table();
      code.add(new StoredCode(via, "", via, trigger.body()));
      links.add(StoredCode.firing(trigger.table(), trigger.event(), via, via));
    }
    String tables = "SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES WHERE ";
    List<StoredCode.Relation> relations =
        Sql.list(
            server,
            tables + scope.condition("TABLE_SCHEMA"),
            row -> new StoredCode.Relation(row.getString(1), row.getString(2), nameAt(1).map(row)));
    links.addAll(StoredCode.links(code, relations));
    return links;
  }

  private static Sql.RowMapper<String> nameAt(int column) {
    return row -> Sql.name(row.getString(column), row.getString(column + 1));
  }
}
