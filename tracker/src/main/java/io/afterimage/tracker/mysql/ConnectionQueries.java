package io.afterimage.tracker.mysql;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Range;
import io.afterimage.rules.Client;
import io.afterimage.tracker.mysql.catalog.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks {@code performance_schema} who is connected, and what each login has done. */
final class ConnectionQueries {
  /** Reads all that the first release's setup did not grant. */
  private static final String LATER_GRANTS =
      """
      SELECT t.THREAD_ID, t.PROCESSLIST_HOST, t.PROCESSLIST_COMMAND
      FROM performance_schema.threads t, performance_schema.status_by_user,
        performance_schema.memory_summary_by_user_by_event_name,
        performance_schema.events_statements_summary_by_thread_by_event_name,
        performance_schema.events_statements_summary_global_by_event_name, mysql.proxies_priv
      LIMIT 0
      """;

  private static final String THREADS =
      "SELECT PROCESSLIST_ID, PROCESSLIST_USER, %s FROM performance_schema.threads WHERE PROCESSLIST_ID IS NOT NULL";
  private static final String NEVER_CHANGED =
      """
      SELECT PROCESSLIST_ID FROM performance_schema.threads t
      STRAIGHT_JOIN performance_schema.events_statements_summary_by_thread_by_event_name s
        ON s.THREAD_ID = t.THREAD_ID AND EVENT_NAME = 'statement/com/Change user'
      WHERE PROCESSLIST_ID IS NOT NULL AND COUNT_STAR = 0
      """;
  private static final String REPLAYING =
      """
      SELECT COUNT(*) FROM performance_schema.threads t
      STRAIGHT_JOIN performance_schema.events_statements_summary_by_thread_by_event_name s
        ON s.THREAD_ID = t.THREAD_ID AND EVENT_NAME = 'statement/sql/binlog'
      WHERE COUNT_STAR > 0
      """;
  private static final String PROGRAMS =
      "SELECT PROCESSLIST_ID, ATTR_VALUE FROM performance_schema.session_connect_attrs WHERE ATTR_NAME = 'program_name'";
  private static final String UNCOUNTED =
      """
      SELECT EXISTS (SELECT 1 FROM performance_schema.setup_instruments
                     WHERE ENABLED = 'NO' AND NAME LIKE 'statement/%'
                       AND NAME RLIKE '^statement/(sql/|com/|abstract/|sp/stmt)')
        OR EXISTS (SELECT 1 FROM performance_schema.setup_consumers
                   WHERE NAME LIKE '%\\_instrumentation' AND ENABLED = 'NO')
        OR EXISTS (SELECT 1 FROM performance_schema.setup_actors WHERE ENABLED = 'NO')
        OR NOT EXISTS (SELECT 1 FROM performance_schema.setup_actors WHERE HOST = '%' AND USER = '%')
      """;

  private static final String UPTIME = "Uptime";
  private static final String SINCE_FLUSH = "Uptime_since_flush_status";
  private static final List<String> LOST =
      List.of(
          "Performance_schema_thread_instances_lost",
          "Performance_schema_users_lost",
          "Performance_schema_accounts_lost");
  private static final List<String> ADDING_ACCESS =
      List.of("Com_grant", "Com_grant_roles", "Com_create_user", "Com_create_view");
  private static final List<String> REMOVING_ACCESS =
      List.of(
          "Com_revoke",
          "Com_revoke_all",
          "Com_revoke_roles",
          "Com_alter_user",
          "Com_rename_user",
          "Com_drop_user",
          "Com_drop_role",
          "Com_drop_view",
          "Com_rename_table",
          "Com_flush");
  private static final String STATUS =
      Stream.of(List.of("Connections", UPTIME, SINCE_FLUSH), LOST, ADDING_ACCESS, REMOVING_ACCESS)
          .flatMap(List::stream)
          .map(Sql::literal)
          .collect(Collectors.joining(", ", "SHOW GLOBAL STATUS WHERE Variable_name IN (", ")"));

  private record OpenConnection(String login, @Nullable String host, boolean changesUser) {}

  private final Connection server;
  private final CounterReader counters;
  private final GreetingCounter greetings;
  private final boolean replaysLookLocal;
  private boolean hasAllGrants;

  /**
   * @param replaysLookLocal whether the log, as it is read, shows a write that {@code mysqlbinlog}
   *     replayed under the id of the connection that first made it
   */
  ConnectionQueries(Connection server, boolean replaysLookLocal) throws SQLException {
    this.server = server;
    this.counters = new CounterReader(server);
    this.greetings = new GreetingCounter(server);
    this.replaysLookLocal = replaysLookLocal;
    checkGrants();
  }

  void checkGrants() throws SQLException {
    hasAllGrants = Sql.isAllowed(server, LATER_GRANTS);
    greetings.refresh();
  }

  /** False until {@code setup} is run again after an upgrade. Fewer writers are named meanwhile. */
  boolean hasAllGrants() {
    return hasAllGrants;
  }

  /** The order of the queries is what makes {@link ConnectionAccounting} sound. */
  ConnectionSnapshot take() throws SQLException {
    long began = System.nanoTime();
    long second = Sql.one(server, "SELECT UNIX_TIMESTAMP()", row -> row.getLong(1));
    Range<Long> before = handovers();
    // A replay is counted before its transaction commits, so it is over only with its connection.
    long replaying =
        replaysLookLocal && hasAllGrants && before.upperEndpoint() > 0
            ? Sql.one(server, REPLAYING, row -> row.getLong(1))
            : 0;
    Map<Long, OpenConnection> open = openConnections();
    CounterReader.Reading counted = counters.read(hasAllGrants);
    // A change of user takes effect a moment before it is counted.
    long underWay = open.values().stream().filter(OpenConnection::changesUser).count();
    Range<Long> during = before.span(handovers());
    Set<Long> neverChanged = new HashSet<>();
    if (hasAllGrants && during.upperEndpoint() + underWay > 0) {
      neverChanged.addAll(Sql.list(server, NEVER_CHANGED, row -> row.getLong(1)));
      neverChanged.retainAll(Maps.filterValues(open, each -> !each.changesUser()).keySet());
    }
    boolean allCounted = !Sql.one(server, UNCOUNTED, row -> row.getBoolean(1));
    long greeted = greetings.soFar();
    ConnectionSnapshot.Status status = status();
    return new ConnectionSnapshot(
        began,
        second,
        Map.copyOf(Maps.transformValues(open, each -> each.changesUser() ? "" : each.login())),
        neverChanged,
        counted.logins(),
        counted.head(),
        Range.closed(during.lowerEndpoint() - replaying, during.upperEndpoint() + underWay),
        Range.closed(greeted, greetings.atMost()),
        allCounted,
        status);
  }

  /** Two readings of {@link ConnectionSnapshot#handovers}. Far cheaper than a poll. */
  Range<Long> handovers() throws SQLException {
    String summary =
        hasAllGrants
            ? "performance_schema.events_statements_summary_global_by_event_name"
            : CounterReader.FOR_EACH_LOGIN.formatted(
                "events_statements_summary_by_user_by_event_name");
    String count = "(SELECT COALESCE(SUM(COUNT_STAR), 0) FROM %s WHERE EVENT_NAME = '%s')";
    String total =
        count.formatted(summary, "statement/com/Change user")
            + (replaysLookLocal ? " + " + count.formatted(summary, "statement/sql/binlog") : "");
    String twice = "SELECT " + total + " UNION ALL SELECT " + total;
    return Range.encloseAll(Sql.list(server, twice, row -> row.getLong(1)));
  }

  /** Far cheaper than a poll, and tells whether anybody has connected since the last. */
  ConnectionSnapshot.Status status() throws SQLException {
    Map<String, Long> status = Sql.numbers(server, STATUS);
    return new ConnectionSnapshot.Status(
        Objects.requireNonNull(status.get("Connections")),
        sum(status, LOST),
        status.getOrDefault(UPTIME, 0L) - status.getOrDefault(SINCE_FLUSH, 0L),
        sum(status, Iterables.concat(ADDING_ACCESS, REMOVING_ACCESS)),
        sum(status, REMOVING_ACCESS));
  }

  /** The login of each open connection. */
  Map<Long, String> logins() throws SQLException {
    return Maps.transformValues(openConnections(), OpenConnection::login);
  }

  /** The clients of those connections of a poll that are still open. */
  Map<Long, Client> clientsOf(ConnectionSnapshot poll) throws SQLException {
    // First, so that a connection which is open afterwards and is not listed here gave no name.
    Map<Long, String> programs = Sql.map(server, PROGRAMS, row -> row.getLong(1), Sql.text(2));
    Map<Long, Client> clients = new HashMap<>();
    openConnections()
        .forEach(
            (id, open) -> {
              if (!open.login().isEmpty() && open.login().equals(poll.open().get(id))) {
                clients.put(id, Client.of(programs.getOrDefault(id, ""), open.host()));
              }
            });
    return clients;
  }

  private Map<Long, OpenConnection> openConnections() throws SQLException {
    String more =
        hasAllGrants ? "PROCESSLIST_HOST, PROCESSLIST_COMMAND = 'Change user'" : "NULL, FALSE";
    return Sql.map(
        server,
        THREADS.formatted(more),
        row -> row.getLong(1),
        row -> new OpenConnection(Sql.text(2).map(row), row.getString(3), row.getBoolean(4)));
  }

  private static long sum(Map<String, Long> status, Iterable<String> names) {
    long sum = 0;
    for (String name : names) {
      sum += status.getOrDefault(name, 0L);
    }
    return sum;
  }
}
