package io.afterimage.tracker.mysql;

import io.afterimage.tracker.mysql.catalog.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Counts the greetings of the {@code mysql} tool, which asks for the server's version as soon as it
 * has logged in. That count is the only trace of a program that outlasts its connection.
 *
 * <p>Whatever cannot be read is left out, so the count may be too low but never too high.
 */
final class GreetingCounter {
  private static final String DIGEST =
      "SELECT STATEMENT_DIGEST('select @@version_comment limit 1')";

  /** A search without the database takes the server a hundred times as long as one with it. */
  private static final String IN_DATABASE =
      """
      SELECT %1$s, COALESCE(SUM(COUNT_STAR), 0)
      FROM performance_schema.events_statements_summary_by_digest
      WHERE SCHEMA_NAME <=> %1$s AND DIGEST = %2$s
      """;

  private static final String NO_DATABASE = "NULL";

  /** Each adds to the time of every poll. */
  private static final String DATABASES =
      """
      SELECT SCHEMA_NAME FROM information_schema.SCHEMATA
      WHERE SCHEMA_NAME NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema', 'afterimage_stamp')
      ORDER BY 1 LIMIT 10
      """;

  /** In this order, so that a connection which logs in meanwhile is not missed. */
  private static final String YET_TO_GREET =
      """
      SELECT COUNT(*) FROM performance_schema.threads
      WHERE PROCESSLIST_ID IS NOT NULL AND PROCESSLIST_USER IS NULL AND PROCESSLIST_COMMAND <> 'Daemon'
      UNION ALL
      SELECT COUNT(*) FROM performance_schema.session_connect_attrs a
      STRAIGHT_JOIN performance_schema.threads t ON t.PROCESSLIST_ID = a.PROCESSLIST_ID
      STRAIGHT_JOIN performance_schema.events_statements_summary_by_thread_by_event_name s
        ON s.THREAD_ID = t.THREAD_ID AND EVENT_NAME = 'statement/sql/select'
      WHERE ATTR_NAME = 'program_name' AND ATTR_VALUE = 'mysql' AND COUNT_STAR = 0
      """;

  private final Connection server;
  private final Map<String, Long> byDatabase = new HashMap<>();

  /** Empty while the login lacks a grant. */
  private String query = "";

  private long total;

  GreetingCounter(Connection server) {
    this.server = server;
  }

  /** Takes in new databases and grants. */
  void refresh() throws SQLException {
    String digest = Sql.literal(Sql.one(server, DIGEST, Sql.text(1)));
    List<String> databases = new ArrayList<>(List.of(NO_DATABASE));
    databases.addAll(Sql.list(server, DATABASES, row -> Sql.literal(row.getString(1))));
    String all =
        databases.stream()
            .map(database -> IN_DATABASE.formatted(database, digest))
            .collect(Collectors.joining("UNION ALL "));
    query = Sql.isAllowed(server, all) && Sql.isAllowed(server, YET_TO_GREET) ? all : "";
    byDatabase.keySet().retainAll(read().keySet());
  }

  /** The greetings since this counter was made. */
  long soFar() throws SQLException {
    read()
        .forEach(
            (database, now) -> {
              total += Math.max(0, now - byDatabase.getOrDefault(database, now));
              byDatabase.put(database, now);
            });
    return total;
  }

  /** The same, with those that open connections may still make. */
  long atMost() throws SQLException {
    List<Long> waiting =
        query.isEmpty() ? List.of() : Sql.list(server, YET_TO_GREET, row -> row.getLong(1));
    return waiting.stream().mapToLong(Long::longValue).sum() + soFar();
  }

  private Map<String, Long> read() throws SQLException {
    return query.isEmpty() ? Map.of() : Sql.numbers(server, query);
  }
}
