package io.afterimage.tracker.mysql;

import static io.afterimage.tracker.TrackedDatabase.eventually;
import static io.afterimage.tracker.mysql.WatchedMySql.run;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.io.Closer;
import com.google.common.util.concurrent.Uninterruptibles;
import io.afterimage.core.Json;
import io.afterimage.core.Problem;
import io.afterimage.testservers.DatabaseServer;
import io.afterimage.testservers.Login;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.Evidence;
import io.afterimage.tracker.change.Origin;
import io.afterimage.tracker.jdbc.SharedSession;
import io.afterimage.tracker.mysql.binlog.TableDefinition;
import io.afterimage.tracker.mysql.catalog.Sql;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Every write is delivered once, or a gap says why not. */
class ResumeTest extends OnMySql {
  private static final String NUMBERS = "CREATE TABLE numbers (id SERIAL, filler TEXT)";

  @Test
  void labelsAreNotStoredAsWrittenAndStillReadAfterAStop() throws SQLException {
    String table =
        "CREATE TABLE shifts (nurse ENUM('Ada Quill', 'Bo Tern'), days SET('odd', 'even'))";
    String stored = "SELECT content FROM mysql_definition";
    try (WatchedMySql db = watch(table).watching()) {
      db.take();
      assertThat(
              db.tracker()
                  .state()
                  .<String>read(sql -> sql.select(stored).mapTo(String.class).one()))
          .contains("nurse")
          .doesNotContain("Ada Quill", "'odd'");
      // As an earlier version stored it.
      String plain =
          Json.write(
              new TableDefinition(
                  db.database.name(),
                  "shifts",
                  List.of(
                      new TableDefinition.DefinedColumn(
                          "nurse", "ENUM", true, List.of("'Ada Quill'", "'Bo Tern'")),
                      new TableDefinition.DefinedColumn(
                          "days", "SET", true, List.of("'odd'", "'even'"))),
                  List.of()));
      db.tracker()
          .state()
          .update(state -> state.execute("UPDATE mysql_definition SET content = ?", plain));
      db.stop();
      db.write("INSERT INTO shifts VALUES ('Bo Tern', 'odd,even')");

      db.start();
      assertThat(db.takeRows()).containsExactly("insert shifts {nurse=Bo Tern, days=odd,even}");
      assertThat(
              db.tracker()
                  .state()
                  .<String>read(sql -> sql.select(stored).mapTo(String.class).one()))
          .doesNotContain("Ada Quill", "'odd'");
    }
  }

  @Test
  void aCrashInsideATransactionKeepsItsCountAndItsStamp() throws SQLException {
    int rows = 60_000;
    try (WatchedMySql db = watch(NUMBERS).stamping("numbers").watching()) {
      db.take();
      db.stop();
      db.write(
          "SET cte_max_recursion_depth = " + rows,
          "INSERT INTO numbers (filler) WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < "
              + rows
              + ") SELECT REPEAT('x', 300) FROM n /*application:bulk*/");
      AtomicInteger batches = new AtomicInteger();
      db.start(
          (batch, transaction) -> {
            if (!batch.changes().isEmpty() && batches.incrementAndGet() == 2) {
              throw new Problem("a crash");
            }
          });
      eventually(() -> assertThat(batches).hasValue(2));
      db.stop();
      db.start();

      List<Change> changes = db.take();
      assertThat(changes.stream().map(change -> change.after().text(0)).distinct().count())
          .isEqualTo(rows);
      assertThat(changes.size()).isEqualTo(rows);
      assertThat(changes.stream().map(Change::origin).distinct())
          .usingRecursiveFieldByFieldElementComparatorIgnoringFields("client")
          .containsOnly(new Origin(Evidence.STAMP, List.of(db.app.name()), List.of("bulk")));
    }
  }

  @Test
  void cutConnectionsUnderLoadLoseAndDoubleNothing() throws Exception {
    try (WatchedMySql db = watch(NUMBERS).watching()) {
      List<Change> changes = new ArrayList<>();
      try (Load load = new Load(db)) {
        for (String which : List.of("COMMAND LIKE 'Binlog Dump%'", "COMMAND = 'Sleep'", "TRUE")) {
          load.awaitMore();
          changes.addAll(db.take());
          for (String id :
              db.database.strings(
                  "SELECT ID FROM information_schema.PROCESSLIST WHERE USER = '"
                      + db.reader.name()
                      + "' AND "
                      + which)) {
            db.database.pipe(db.database.server().admin(), "KILL " + id);
          }
        }
        load.awaitMore();
      }
      changes.addAll(db.take());

      assertOnceEach(db, changes);
      assertThat(changes.stream().map(change -> change.origin().logins()).distinct())
          .isSubsetOf(List.of(List.of(db.app.name()), List.of()));
    }
  }

  @Test
  @Tag("long")
  void restartsOfTheServerUnderLoadLoseAndDoubleNothing() throws Exception {
    try (DatabaseServer server =
            startServer("gtid_mode=ON", "enforce_gtid_consistency=ON", "max_binlog_size=65536");
        WatchedMySql db = new WatchedMySql(server.createDatabase(), folder, NUMBERS).watching()) {
      try (Load load = new Load(db)) {
        for (Runnable end : List.<Runnable>of(server::stop, server::kill)) {
          load.awaitMore();
          end.run();
          server.start("gtid_mode=ON", "enforce_gtid_consistency=ON");
        }
        load.awaitMore();
      }

      assertOnceEach(db, db.take());
    }
  }

  @Test
  @Tag("long")
  void anIdFromBeforeARestartIsNotGivenToItsNewHolder() throws SQLException {
    try (DatabaseServer server = startServer();
        WatchedMySql db = new WatchedMySql(server.createDatabase(), folder, NUMBERS).watching()) {
      Login unseen = db.database.createWriter("unseen");
      try (Connection seen = db.database.connect(db.app)) {
        run(seen, "INSERT INTO numbers VALUES ()");
        db.take();
        db.stop();
        run(seen, "INSERT INTO numbers VALUES ()");
      }
      db.database.execute(unseen, "INSERT INTO numbers VALUES ()");
      long used = db.database.number("SELECT CONNECTION_ID()");
      server.stop();
      server.start();
      try (Closer holders = Closer.create()) {
        for (int i = 0; i < used; i++) {
          Connection holder = db.database.connect();
          holders.register(() -> SharedSession.closeQuietly(holder));
        }
        db.start();

        assertThat(db.takeOrigins())
            .containsExactly("connection [" + db.app.name() + "]", "none []");
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  @Test
  void aLogThatIsPurgedResetOrAnotherServersIsAGapAndTheStreamGoesOn() throws SQLException {
    // With GTIDs, as from 9.5 by default, the last step would be a failover that loses nothing.
    try (DatabaseServer server = startServer("gtid_mode=OFF");
        WatchedMySql db = new WatchedMySql(server.createDatabase(), folder, ITEMS).watching()) {
      resumeAfter(
          db,
          "binlog_purged",
          () -> {
            db.database.execute("FLUSH BINARY LOGS");
            eventually(
                () -> {
                  db.database.execute(
                      "PURGE BINARY LOGS TO "
                          + Sql.literal(
                              Iterables.getLast(db.database.strings("SHOW BINARY LOGS"))));
                  assertThat(db.database.strings("SHOW BINARY LOGS")).hasSize(1);
                });
          });
      boolean old = db.database.strings("SELECT VERSION()").get(0).startsWith("8.0");
      resumeAfter(
          db,
          "binlog_reset",
          () -> db.database.execute(old ? "RESET MASTER" : "RESET BINARY LOGS AND GTIDS"));
      resumeAfter(
          db,
          "server_changed",
          () -> {
            server.stop();
            server.host().run(List.of("rm", "data/auto.cnf"), "").orThrow();
            server.start();
          });
    }
  }

  private static void resumeAfter(WatchedMySql db, String gap, Runnable loss) throws SQLException {
    db.stop();
    String column = "after_" + gap;
    db.database.execute("DROP TABLE items", "CREATE TABLE items (" + column + " INT)");
    loss.run();
    db.start();
    db.write("INSERT INTO items VALUES (1)");

    assertThat(db.takeRows()).containsExactly("insert items {" + column + "=1}");
    assertThat(db.gaps()).contains(gap);
  }

  private static void assertOnceEach(WatchedMySql db, List<Change> changes) {
    assertThat(changes.stream().map(change -> change.after().text(0)).toList())
        .isEqualTo(db.database.strings("SELECT id FROM numbers ORDER BY id"));
    assertThat(db.gaps()).isSubsetOf("stream_down");
  }

  /** Writes until it is closed, and connects again whenever the server goes away. */
  private static final class Load implements AutoCloseable {
    private final AtomicInteger commits = new AtomicInteger();
    private final Thread thread;
    private volatile boolean closed;

    Load(WatchedMySql db) {
      thread = new Thread(() -> write(db));
      thread.start();
    }

    private void write(WatchedMySql db) {
      while (!closed) {
        try (Connection app =
            DriverManager.getConnection(db.database.jdbcUrl(), db.app.name(), db.app.password())) {
          while (!closed) {
            run(app, "INSERT INTO numbers (filler) VALUES ('a'), ('b'), ('c')");
            commits.incrementAndGet();
            LockSupport.parkNanos(1_000_000);
          }
        } catch (SQLException serverIsDown) {
          LockSupport.parkNanos(50_000_000);
        }
      }
    }

    void awaitMore() {
      int from = commits.get();
      eventually(() -> assertThat(commits).hasValueGreaterThan(from + 200));
    }

    @Override
    public void close() {
      closed = true;
      Uninterruptibles.joinUninterruptibly(thread);
    }
  }
}
