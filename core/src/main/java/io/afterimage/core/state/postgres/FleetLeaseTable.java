package io.afterimage.core.state.postgres;

import static com.google.common.collect.ImmutableListMultimap.toImmutableListMultimap;

import com.google.common.collect.ListMultimap;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;

/** Which daemon holds each duty, and the status that each shows. Both end with its session. */
final class FleetLeaseTable {
  /** The class of advisory lock that each running daemon's writing session holds. */
  static final int DAEMON_LOCK = 0x41667465;

  /** The SQL of those locks, to follow {@code FROM}. */
  static final String DAEMONS =
      "pg_locks WHERE locktype = 'advisory' AND classid = "
          + DAEMON_LOCK
          + " AND objsubid = 2 AND granted AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";

  private static final String LIVES = "session IN (SELECT pid FROM " + DAEMONS + ")";

  private record Status(String channel, String content) {}

  private final int session;
  private final Map<String, String> shown = new HashMap<>();

  private FleetLeaseTable(int session) {
    this.session = session;
  }

  /** Clears what an earlier session of the same number left. */
  static FleetLeaseTable join(Handle writing) {
    int session = writing.select("SELECT pg_backend_pid()").mapTo(Integer.class).one();
    for (String table : List.of("fleet_claim", "fleet_notice")) {
      writing.execute("DELETE FROM " + table + " WHERE session = ? OR NOT " + LIVES, session);
    }
    return new FleetLeaseTable(session);
  }

  /**
   * Takes the duties that nobody has, and returns them. The row's lock decides between rivals. It
   * is not held for the length of the duty, since an open transaction keeps the server from
   * vacuuming.
   */
  List<String> claim(Handle sql, Collection<String> duties) {
    String[] names = duties.stream().sorted().toArray(String[]::new);
    String add = "INSERT INTO fleet_claim SELECT unnest(?), 0 ON CONFLICT DO NOTHING";
    // Who lives is asked only under the lock, or a holder that has just begun would be missed.
    String lock =
        "SELECT duty FROM fleet_claim WHERE duty = ANY(?) AND NOT "
            + LIVES
            + " FOR UPDATE SKIP LOCKED";
    return sql.inTransaction(
        locking -> {
          locking.execute(add, (Object) names);
          List<String> free = locking.select(lock, (Object) names).mapTo(String.class).list();
          return free.stream().filter(duty -> take(locking, duty)).toList();
        });
  }

  private boolean take(Handle locking, String duty) {
    String update = "UPDATE fleet_claim SET session = ? WHERE duty = ? AND NOT " + LIVES;
    return locking.execute(update, session, duty) == 1;
  }

  private void showStatus(Handle sql, String channel, String content) {
    if (!content.equals(shown.get(channel))) {
      String upsert =
          "INSERT INTO fleet_notice VALUES (?, ?, ?) ON CONFLICT (session, channel) DO UPDATE SET content = excluded.content";
      sql.execute(upsert, session, channel, content);
      shown.put(channel, content);
    }
  }

  /** Shows this daemon's statuses, and returns the others'. Both are by channel. */
  ListMultimap<String, String> exchangeStatus(Handle sql, Map<String, String> mine) {
    mine.forEach((channel, content) -> showStatus(sql, channel, content));
    String query =
        "SELECT * FROM fleet_notice WHERE session <> ? AND " + LIVES + " ORDER BY session";
    return sql.select(query, session)
        .mapTo(Status.class)
        .collect(toImmutableListMultimap(Status::channel, Status::content));
  }
}
