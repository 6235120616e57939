package io.afterimage.tracker.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.testservers.DatabaseServer;
import io.afterimage.testservers.Login;
import io.afterimage.testservers.TestDatabase;
import io.afterimage.tracker.change.Change;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;

/** A DBA's jobs on an application that owns its database. Each runs without setup, and with it. */
abstract class DbaCases extends OnPostgres {
  static final String[] SHOP = {
    "CREATE TABLE users (id int PRIMARY KEY, email text)",
    "CREATE TABLE codes (code int NOT NULL UNIQUE, n int)",
    "ALTER TABLE codes REPLICA IDENTITY USING INDEX codes_code_key",
    "CREATE SCHEMA sales",
    "CREATE TABLE sales.lines (id int PRIMARY KEY, n int, twice int GENERATED ALWAYS AS (n * 2) STORED)",
    "CREATE TABLE sales.events (id int) PARTITION BY LIST (id)",
    "CREATE TABLE sales.other_events PARTITION OF sales.events DEFAULT",
    "INSERT INTO users VALUES (1, 'a')",
    "INSERT INTO codes VALUES (1, 1)",
    "INSERT INTO sales.lines VALUES (1, 1)",
    "INSERT INTO sales.events VALUES (1)"
  };

  static final String[] UPDATES = {
    "UPDATE users SET email = email || 'x'",
    "UPDATE codes SET n = n + 1",
    "UPDATE sales.lines SET n = n + 1",
    "UPDATE sales.events SET id = id + 1"
  };

  @TempDir Path folder;

  /** The application's login owns the database and the tables. */
  final WatchedPostgres application(DatabaseServer server, boolean setUp, String... schema) {
    WatchedPostgres watched = new WatchedPostgres(server, folder);
    giveTo(watched.app, watched.database);
    watched.write(schema);
    if (setUp) {
      watched.watching().awaitStreaming();
    }
    return watched;
  }

  static TestDatabase giveTo(Login owner, TestDatabase database) {
    database.execute("ALTER DATABASE " + database.name() + " OWNER TO " + owner.name());
    return database;
  }

  /** Returns what the script says. */
  @CanIgnoreReturnValue
  static String setUpAsOwner(WatchedPostgres watched, String first) {
    watched.database.execute("ALTER ROLE " + watched.reader.name() + " REPLICATION");
    return watched.database.pipe(watched.app, first + watched.source.setupSql()).orThrow().err();
  }

  /** Runs writes of one row each, and checks that their writer is named if anything watches. */
  static void assertWritable(WatchedPostgres watched, boolean watching, String... writes)
      throws SQLException {
    if (watching) {
      watched.take();
    }
    watched.write(writes);
    if (watching) {
      assertNamed(watched, watched.take(), writes.length);
    }
  }

  static void assertNamed(WatchedPostgres watched, List<Change> changes, int count) {
    assertThat(changes)
        .hasSize(count)
        .allSatisfy(
            change -> assertThat(change.origin().logins()).containsExactly(watched.app.name()));
  }
}
