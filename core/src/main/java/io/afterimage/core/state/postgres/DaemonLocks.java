package io.afterimage.core.state.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Stopwatch;
import com.google.common.hash.Hashing;
import com.google.common.util.concurrent.Uninterruptibles;
import io.afterimage.core.DatabaseUrl;
import io.afterimage.core.Problem;
import java.time.Duration;
import java.util.List;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/**
 * Lets a daemon onto a state in PostgreSQL if it is alone there, or configured like the others. Its
 * writing session holds an advisory lock whose number is a hash of its configuration.
 */
final class DaemonLocks {

  private static final long MIGRATION = 0x4166746572696d67L;
  private static final int ALONE = 0;

  /** Covers a daemon that was just killed, and whose session the server has yet to end. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private DaemonLocks() {}

  /**
   * Keeps other daemons waiting until {@link #endMigration}, so that one migrates at a time.
   *
   * @param fleet what all daemons of the fleet must agree on; null for a daemon that must be alone
   */
  static void acquire(Handle writing, DatabaseUrl url, @Nullable String fleet) {
    int configHash =
        fleet == null ? ALONE : Hashing.sha256().hashString(fleet, UTF_8).asInt() >>> 1 | 1;
    writing.execute("SELECT pg_advisory_lock(?)", MIGRATION);
    Stopwatch waited = Stopwatch.createStarted();
    for (List<Integer> there = present(writing);
        there.stream().anyMatch(other -> other == ALONE || other != configHash);
        there = present(writing)) {
      if (waited.elapsed().compareTo(PATIENCE) > 0) {
        throw new Problem(
            "The state in "
                + url
                + (configHash == ALONE || there.contains(ALONE)
                    ? " is locked by another Afterimage. Stop that one, or give this one its own database."
                        + " Daemons can share a state only if they read every source from Kafka."
                    : " is in use by daemons of another release, or with other sources, stores, receivers or kafka settings."
                        + " Give this one the same afterimage.yml. To change that file, stop them all first."));
      }
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(100));
    }
    writing.execute(
        "SELECT pg_advisory_lock_shared(?, ?)", FleetLeaseTable.DAEMON_LOCK, configHash);
  }

  static void endMigration(Handle writing) {
    writing.execute("SELECT pg_advisory_unlock(?)", MIGRATION);
  }

  private static List<Integer> present(Handle sql) {
    String query = "SELECT objid::int FROM " + FleetLeaseTable.DAEMONS;
    return sql.select(query).mapTo(Integer.class).list();
  }
}
