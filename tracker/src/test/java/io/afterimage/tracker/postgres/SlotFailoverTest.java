package io.afterimage.tracker.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.afterimage.core.Problem;
import io.afterimage.testservers.DatabaseServer;
import io.afterimage.testservers.TestDatabase;
import io.afterimage.tracker.TcpRelay;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real standby with a synchronised slot is promoted, and the source's URL then leads to it. */
@Tag("long")
class SlotFailoverTest extends OnPostgres {
  private static final String WRITE = "INSERT INTO writes DEFAULT VALUES";

  @TempDir private Path state;

  @AutoClose private final DatabaseServer primary = startServer();
  @AutoClose private final DatabaseServer standby = startServer();
  @AutoClose private TcpRelay address;
  private WatchedPostgres watched;
  private TestDatabase copy;

  @BeforeEach
  void synchroniseTheSlot() throws Exception {
    assumeTrue(primary.system().number("SHOW server_version_num") >= 170000);
    address = new TcpRelay(primary.port());
    watched = new WatchedPostgres(primary, state, InsertLoad.TABLE);
    watched.source = new PostgresDatabase(watched.at(address.port(), null));
    watched.watching();
    copy = new TestDatabase(standby, watched.database.name());
    primary.system().execute("SELECT pg_create_physical_replication_slot('standby', true)");
    standby.becomeStandbyOf(primary);
    String source = copy.strings("SHOW primary_conninfo").get(0).replace("'", "''");
    copy.execute("ALTER SYSTEM SET primary_conninfo = '" + source + " dbname=postgres'");
    standby.stop();
    standby.start(
        "primary_slot_name=standby", "hot_standby_feedback=on", "sync_replication_slots=on");
    // The copy of the slot lasts only once the original has passed the standby's start.
    WatchedPostgres.eventually(
        () -> {
          watched.write(WRITE);
          watched.database.execute("SELECT pg_log_standby_snapshot()");
          watched.take();
          assertThat(
                  copy.number(
                      "SELECT count(*) FROM pg_replication_slots WHERE synced AND NOT temporary"))
              .isOne();
        });
    watched.write("TRUNCATE writes");
    watched.take();
  }

  @AfterEach
  void stop() {
    if (watched != null) {
      watched.stop();
    }
  }

  @Test
  void aCrashUnderLoadLosesAndDoublesNothing() throws Exception {
    primary
        .system()
        .execute(
            "ALTER SYSTEM SET synchronized_standby_slots = 'standby'", "SELECT pg_reload_conf()");
    WatchedPostgres.eventually(
        () ->
            assertThat(primary.system().strings("SHOW synchronized_standby_slots"))
                .contains("standby"));
    try (InsertLoad load = new InsertLoad(watched.database, watched.app, 1, 10, 3000)) {
      WatchedPostgres.eventually(() -> assertThat(watched.status().writes()).isGreaterThan(10_000));
      primary.kill();
    }
    promote();

    InsertLoad.assertDeliveredExactly(watched, copy);
    assertThat(watched.failovers).hasPositiveValue();
  }

  @Test
  void aTransactionThatWasHalfReadGoesOn() throws Exception {
    watched.stop();
    watched.write("INSERT INTO writes SELECT FROM generate_series(1, 100000)", WRITE);
    AtomicInteger batches = new AtomicInteger();
    watched.start(
        (batch, transaction) -> {
          if (!batch.changes().isEmpty() && batches.incrementAndGet() > 1) {
            throw new Problem("crash");
          }
        });
    watched.tracker().failure().get(90, TimeUnit.SECONDS);
    watched.stop();
    primary.stop();
    promote();
    watched.start();

    InsertLoad.assertDeliveredExactly(watched, copy);
    assertThat(watched.failovers).hasPositiveValue();
  }

  @Test
  void aStandbyThatLacksWhatWasReadIsAGap() throws Exception {
    standby.stop();
    watched.write(WRITE);
    assertThat(watched.take()).hasSize(1);
    watched.stop();
    primary.stop();
    standby.start();
    promote();
    // After a restart, and with a log that has grown, only the history shows where it branched.
    copy.execute("SELECT pg_switch_wal()");
    standby.stop();
    standby.start();
    watched.start();
    watched.awaitStreaming();
    copy.execute(watched.app, WRITE);

    assertThat(watched.take()).hasSize(1);
    assertThat(watched.gaps()).containsExactly("failover");
  }

  private void promote() throws IOException {
    copy.execute("SELECT pg_promote()");
    copy.execute(watched.app, WRITE);
    address.moveTo(standby.port());
  }
}
