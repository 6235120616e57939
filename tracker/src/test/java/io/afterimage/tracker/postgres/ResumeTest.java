package io.afterimage.tracker.postgres;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.core.Problem;
import io.afterimage.testservers.TestDatabase;
import io.afterimage.tracker.change.Change;
import java.io.StringReader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.PGConnection;

/** Every write is delivered once, or a gap says why not. */
class ResumeTest extends OnPostgres {
  private static final String NOTES = "CREATE TABLE notes (id int PRIMARY KEY)";

  @TempDir private Path folder;

  @Test
  void aCrashInsideATransactionLosesAndDoublesNothing() throws Exception {
    try (WatchedPostgres watched = new WatchedPostgres(server(), folder, NOTES)) {
      watched.setUp();
      // More than three batches can hold.
      int rows = 200_000;
      // The copied rows share LSNs, and they come before those of a transaction that commits first.
      try (Connection slow = watched.database.connect(watched.app)) {
        slow.setAutoCommit(false);
        String copied =
            IntStream.rangeClosed(1, rows).mapToObj(id -> id + "\n").collect(Collectors.joining());
        slow.unwrap(PGConnection.class)
            .getCopyAPI()
            .copyIn("COPY notes FROM STDIN", new StringReader(copied));
        watched.write("INSERT INTO notes VALUES (0)");
        slow.commit();
      }

      for (int crash = 0; crash < 2; crash++) {
        AtomicInteger batches = new AtomicInteger();
        watched.start(
            watched.source.config(),
            (batch, transaction) -> {
              if (batch.changes().size() > 1 && batches.incrementAndGet() > 1) {
                throw new Problem("crash");
              }
            });
        watched.tracker().failure().get(90, TimeUnit.SECONDS);
        watched.stop();
      }
      watched.start();

      List<Change> changes = watched.take();
      assertThat(changes.stream().map(change -> requireNonNull(change.after()).text(0)).toList())
          .isEqualTo(IntStream.rangeClosed(0, rows).mapToObj(String::valueOf).toList());
      assertThat(changes)
          .allMatch(change -> change.origin().logins().equals(List.of(watched.app.name())));
      assertThat(changes.stream().map(Change::transaction).distinct()).hasSize(2);
      assertThat(watched.gaps()).isEmpty();
    }
  }

  @Test
  void aSlotThatIsLostOrMovedIsAGapAndTheStreamGoesOn() throws SQLException {
    try (WatchedPostgres watched = new WatchedPostgres(server(), folder, NOTES).watching()) {
      missWhile(
          watched,
          "SELECT pg_replication_slot_advance('" + watched.slot() + "', pg_current_wal_lsn())");
      assertThat(watched.gaps()).containsExactly("slot_moved");

      missWhile(watched, "SELECT pg_drop_replication_slot('" + watched.slot() + "')");
      assertThat(watched.gaps()).containsExactlyInAnyOrder("slot_moved", "slot_lost");
    }
  }

  @Test
  void aPublicationThatWasDroppedAndMadeAgainIsAGap() throws SQLException {
    try (WatchedPostgres watched = new WatchedPostgres(server(), folder, NOTES).watching()) {
      watched.take();
      watched.database.execute("DROP PUBLICATION afterimage", "INSERT INTO notes VALUES (1)");

      watched.setUp();
      watched.stop();
      watched.start();
      WatchedPostgres.eventually(() -> assertThat(watched.gaps()).contains("publication_replaced"));
      // The gap may be the stopped stream's, and the new one may have yet to make its slot.
      watched.awaitStreaming();
      watched.write("INSERT INTO notes VALUES (2)");
      assertThat(watched.takeWrites()).containsExactly("insert notes");
    }
  }

  @Test
  void rowsThatBypassTheLogAreGaps() throws SQLException {
    try (WatchedPostgres watched =
        new WatchedPostgres(
            server(),
            folder,
            NOTES,
            "CREATE TABLE parts (id int) PARTITION BY LIST (id)",
            "CREATE TABLE loaded AS SELECT 1 AS id",
            "CREATE TABLE users (id int)",
            "CREATE TABLE users_new (id int)",
            "CREATE TABLE muted (id int)",
            "CREATE TABLE dropped (id int)",
            "CREATE TABLE thin (id int PRIMARY KEY)",
            "CREATE TABLE retyped (id int, note text)",
            "INSERT INTO retyped VALUES (1)")) {
      watched.setUp();
      watched.database.execute(
          "CREATE TABLE backup AS SELECT * FROM loaded",
          "ALTER TABLE parts ATTACH PARTITION loaded DEFAULT",
          "ALTER TABLE users RENAME TO users_old",
          "ALTER TABLE users_new RENAME TO users",
          "DROP TABLE notes",
          NOTES,
          "ALTER TABLE muted DISABLE TRIGGER afterimage_stamp",
          "ALTER PUBLICATION afterimage DROP TABLE dropped",
          "ALTER TABLE thin REPLICA IDENTITY DEFAULT");
      watched.start();
      watched.take();

      assertThat(watched.gaps())
          .containsExactlyInAnyOrder(
              "enrolled_late db.public.backup",
              "partition_attached db.public.parts",
              "table_replaced db.public.users",
              "table_replaced db.public.notes",
              "stamp_disabled db.public.muted",
              "unenrolled_table db.public.dropped",
              "partial_rows db.public.thin");
      assertThat(watched.complaints())
          .hasSize(3)
          .allMatch(complaint -> complaint.endsWith("afterimage setup db | psql"));
      watched.setUp();
      assertThat(watched.complaints()).isEmpty();
    }
  }

  @Test
  void anIdleDatabaseHoldsNoLog() {
    try (WatchedPostgres watched = new WatchedPostgres(server(), folder, NOTES).watching()) {
      TestDatabase other = watched.database.server().system();
      other.execute("CREATE TEMP TABLE noise AS SELECT 1");
      String busy = other.strings("SELECT pg_current_wal_lsn()").get(0);

      WatchedPostgres.eventually(
          () -> {
            // The server records where decoding may restart at each checkpoint, and every 15
            // seconds.
            other.execute("CHECKPOINT");
            assertThat(
                    other.strings(
                        "SELECT slot_name FROM pg_replication_slots WHERE restart_lsn > '"
                            + busy
                            + "'"))
                .contains(watched.slot());
          });
    }
  }

  private static void missWhile(WatchedPostgres watched, String sabotage) throws SQLException {
    watched.take();
    watched.stop();
    watched.write("TRUNCATE notes");
    WatchedPostgres.eventually(
        () ->
            assertThat(
                    watched.database.strings(
                        "SELECT slot_name FROM pg_replication_slots WHERE active"))
                .doesNotContain(watched.slot()));
    watched.database.execute(sabotage);
    watched.start();
    WatchedPostgres.eventually(() -> assertThat(watched.status().isStreaming()).isTrue());
    watched.write("INSERT INTO notes VALUES (1)");
    assertThat(watched.takeWrites()).containsExactly("insert notes");
  }
}
