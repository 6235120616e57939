package io.afterimage.tracker.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import com.google.common.hash.Hashing;
import io.afterimage.core.Problem;
import io.afterimage.tracker.jdbc.SqlFiles;
import io.afterimage.tracker.mysql.catalog.MySqlCatalog;
import io.afterimage.tracker.mysql.catalog.Sql;
import io.afterimage.tracker.source.SourceConfig;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Fills in the SQL that a DBA pipes into {@code mysql}. */
final class MySqlScripts {
  static final List<String> EVENTS = List.of("INSERT", "UPDATE", "DELETE");
  private static final String TRIGGER = "afterimage_";
  private static final String STAND_IN = "afterimage_stand_in_";

  private final SourceConfig config;
  private final List<MySqlCatalog.Name> stamped;

  MySqlScripts(SourceConfig config) {
    this.config = config;
    this.stamped = config.get(MySqlDatabase.STAMP).stream().map(this::parse).distinct().toList();
  }

  private MySqlCatalog.Name parse(String entry) {
    String database = config.url().database();
    String name =
        entry.chars().filter(c -> c == '.').count() > 1 && entry.startsWith(config.name() + ".")
            ? entry.substring(config.name().length() + 1)
            : entry;
    int dot = name.indexOf('.');
    MySqlCatalog.Name table =
        dot < 0
            ? new MySqlCatalog.Name(database, name)
            : new MySqlCatalog.Name(name.substring(0, dot), name.substring(dot + 1));
    if (table.database().isEmpty() || table.table().isEmpty() || name.contains("*")) {
      throw new Problem(
          "stamp lists \"" + entry + "\", but each entry must be one table, as DATABASE.TABLE");
    }
    if (!database.isEmpty() && !database.equalsIgnoreCase(table.database())) {
      throw new Problem(
          "stamp lists " + entry + ", but the URL watches only the database " + database);
    }
    return table;
  }

  List<MySqlCatalog.Name> stamped() {
    return stamped;
  }

  String install() {
    StringBuilder sql = new StringBuilder(start()).append(grantTables());
    if (config.sweepOnly().all()) {
      return sql.toString();
    }
    sql.append(fill("grant", Map.of())).append(heartbeat("heartbeat"));
    if (stamped.isEmpty()) {
      return sql.toString();
    }
    sql.append(fill("stamp", Map.of()));
    for (MySqlCatalog.Name table : stamped) {
      sql.append(fill("stamp-table", Map.of("id", idOf(table), "obstacles", obstaclesTo(table))));
      for (String event : EVENTS) {
        sql.append("\n-- A stand-in stamps while the trigger is replaced.")
            .append(fill("stamp-trigger", blanks(table, event, STAND_IN)))
            .append(fill("stamp-trigger", blanks(table, event, TRIGGER)))
            .append(fill("remove-trigger", blanks(table, event, STAND_IN)));
      }
    }
    return sql.append(fill("remove-stamp-account", Map.of())).toString();
  }

  String remove() {
    StringBuilder sql = new StringBuilder(start());
    for (MySqlCatalog.Name table : stamped) {
      for (String event : EVENTS) {
        sql.append(fill("remove-trigger", blanks(table, event, STAND_IN)))
            .append(fill("remove-trigger", blanks(table, event, TRIGGER)));
      }
    }
    // Before 8.0.30 a REVOKE fails unless there is something to revoke.
    sql.append(heartbeat("heartbeat")).append(heartbeat("remove-heartbeat"));
    sql.append(grantTables()).append(fill("grant", Map.of())).append(fill("remove", Map.of()));
    if (config.url().database().isEmpty()) {
      sql.append(fill("remove-all-tables", Map.of()));
    }
    return sql.append(fill("remove-stamp-account", Map.of())).toString();
  }

  /** A query for the statements that must run before a stamp on this table is harmless. */
  static String obstaclesTo(MySqlCatalog.Name table) {
    Map<String, String> blanks =
        Map.of("database", table.database(), "name", table.table(), "quoted", table.quoted());
    return fill("stamp-obstacles", Maps.transformValues(blanks, Sql::literal)).strip();
  }

  private String grantTables() {
    String template = config.url().database().isEmpty() ? "grant-all-tables" : "grant-tables";
    return fill(template, Map.of("login", Sql.literal(config.url().user())));
  }

  private String heartbeat(String template) {
    return config.kafka() == null
        ? ""
        : fill(template, Map.of("table", HeartbeatTable.tableOf(config)));
  }

  private String start() {
    String database = config.url().database();
    String name = database.isEmpty() ? "*" : Sql.name(database);
    String pattern =
        database.isEmpty() ? "`%`" : Sql.name(database.replaceAll("[_%\\\\]", "\\\\$0"));
    Map<String, String> blanks =
        Map.of("login", config.url().user(), "database", name, "pattern", pattern);
    return fill("start", Maps.transformValues(blanks, Sql::literal));
  }

  /** Short enough for a trigger's name, whatever the table is called. */
  static String idOf(MySqlCatalog.Name table) {
    return Hashing.sha256().hashString(table.quoted(), UTF_8).toString().substring(0, 12);
  }

  private static Map<String, String> blanks(MySqlCatalog.Name table, String event, String prefix) {
    String id = idOf(table);
    String trigger = Sql.name(table.database(), prefix + event.toLowerCase(Locale.ROOT) + "_" + id);
    return Map.of("id", id, "table", table.quoted(), "event", event, "trigger", trigger);
  }

  private static String fill(String template, Map<String, String> blanks) {
    return SqlFiles.fill(SqlFiles.read(MySqlScripts.class, template), blanks);
  }
}
