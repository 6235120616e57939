package io.afterimage.tracker.postgres;

import static io.afterimage.tracker.TrackedDatabase.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.testservers.DatabaseServer;
import io.afterimage.testservers.Login;
import io.afterimage.testservers.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Migrations side by side, drops in bulk, and retiring a role. */
@Tag("long")
class DbaMigrationsTest extends DbaCases {
  private static final int MANY = 400;

  private static final String[] FEW_LOCKS = {
    "max_connections=20", "max_wal_senders=4", "max_prepared_transactions=0", "autovacuum=off"
  };

  private static final String COUNT_LOCKS =
      "SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid()"
          + " AND classid IN ('pg_trigger'::regclass, 'pg_publication_rel'::regclass)";

  private static final String LEFT_BEHIND =
      """
      SELECT objid FROM pg_depend WHERE classid = 'pg_trigger'::regclass AND objid NOT IN (SELECT oid FROM pg_trigger)
        OR classid = 'pg_publication_rel'::regclass AND objid NOT IN (SELECT oid FROM pg_publication_rel)
      UNION ALL SELECT objoid FROM pg_description
        WHERE classoid = 'pg_trigger'::regclass AND objoid NOT IN (SELECT oid FROM pg_trigger)
      UNION ALL SELECT oid FROM pg_trigger WHERE tgrelid NOT IN (SELECT oid FROM pg_class)
      UNION ALL SELECT oid FROM pg_publication_rel WHERE prrelid NOT IN (SELECT oid FROM pg_class)""";

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void twoOpenTransactionsEachMakeATable(boolean setUp) throws Exception {
    try (WatchedPostgres watched = application(server(), setUp, SHOP);
        Connection connection = watched.database.connect(watched.app);
        Statement first = connection.createStatement()) {
      connection.setAutoCommit(false);
      first.execute("CREATE TABLE one (id int PRIMARY KEY)");
      watched.write("CREATE TABLE other (id int PRIMARY KEY)");
      watched.write(
          "SET lock_timeout = '10s'",
          "ALTER TABLE codes SET UNLOGGED",
          "ALTER TABLE users REPLICA IDENTITY NOTHING",
          UPDATES[0],
          "ALTER TABLE users REPLICA IDENTITY FULL");
      connection.commit();

      if (setUp) {
        eventually(() -> assertThat(watched.complaints()).allMatch(it -> it.contains("unlogged")));
      }
      assertWritable(watched, setUp, "INSERT INTO one VALUES (1)", "INSERT INTO other VALUES (1)");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRoleIsRetired(boolean setUp) throws SQLException {
    try (WatchedPostgres watched = application(server(), false)) {
      TestDatabase database = watched.database;
      database.execute("GRANT CREATE ON SCHEMA public TO PUBLIC");
      if (setUp) {
        watched.watching().awaitStreaming();
      }
      String heir = watched.app.name();
      List<String> ways =
          List.of(
              "REASSIGN OWNED BY %1$s TO %2$s; DROP OWNED BY %1$s",
              "ALTER TABLE notes OWNER TO %2$s",
              "ALTER TABLE notes OWNER TO %2$s; DROP OWNED BY %1$s",
              "DROP OWNED BY %1$s",
              "DROP TABLE notes");
      for (String way : ways) {
        Login old = server().createLogin("old");
        database.execute(old, "CREATE TABLE notes (id int)");
        database.execute(way.formatted(old.name(), heir), "DROP ROLE " + old.name());
        watched.write("CREATE TABLE IF NOT EXISTS notes (id int)");
        assertWritable(watched, setUp, "INSERT INTO notes VALUES (1)");
        watched.write("DROP TABLE notes");
      }
      if (setUp) {
        assertThat(watched.gaps()).allMatch(gap -> gap.startsWith("table_replaced"));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLargeDropTakesNoMoreLocksForEachTable(boolean setUp) throws SQLException {
    try (DatabaseServer server = startServer(FEW_LOCKS);
        WatchedPostgres watched = application(server, setUp, SHOP)) {
      watched.write(
          "CREATE SCHEMA bulk",
          forEachTable("EXECUTE format('CREATE TABLE bulk.t%s (id int PRIMARY KEY)', i); COMMIT"));
      List<String> ways =
          List.of(
              "DROP SCHEMA bulk CASCADE",
              "DROP OWNED BY CURRENT_USER",
              "DROP TABLE IF EXISTS " + joined("bulk.\"t%d\"", ", "),
              joined("DROP TABLE t%d", "; "),
              forEachTable("EXECUTE format('DROP TABLE t%s', i)"),
              "DO $$ BEGIN EXECUTE '" + joined("DROP TABLE t%d", "; ") + "'; END $$");
      for (String way : ways) {
        String script = "BEGIN; SET search_path = bulk; " + way + "; " + COUNT_LOCKS;
        String locks =
            server
                .run(watched.app, "psql", "-qAtc", script, watched.database.name())
                .orThrow()
                .out();
        // Only the first few tables take more locks.
        assertThat(Integer.parseInt(locks.strip())).as(way).isLessThan(MANY / 2);
      }
      assertWritable(watched, setUp, "INSERT INTO bulk.t" + MANY + " VALUES (1)");

      watched.write("DROP SCHEMA bulk CASCADE");
      assertWritable(watched, setUp, UPDATES);
      assertThat(watched.database.strings(LEFT_BEHIND)).isEmpty();
    }
  }

  @Test
  void aTableThatALargeDropOnlySeemsToNameStaysEnrolled() throws SQLException {
    try (DatabaseServer server = startServer(FEW_LOCKS);
        WatchedPostgres watched = application(server, true, SHOP)) {
      String triggers = "SELECT oid FROM pg_trigger ORDER BY 1";
      String notes =
          "SELECT obj_description(oid, 'pg_trigger') FROM pg_trigger ORDER BY tgrelid, 1";
      List<String> triggersBefore = watched.database.strings(triggers);
      List<String> notesBefore = watched.database.strings(notes);
      String large = "BEGIN; SET LOCAL afterimage.dropped = 1000; ";
      watched.write(
          "CREATE SCHEMA a; CREATE SCHEMA b; CREATE SCHEMA c",
          large + "/* drop schema sales cascade; */ DROP SCHEMA a CASCADE -- DROP TABLE users",
          "DROP SCHEMA b CASCADE; COMMENT ON SCHEMA sales IS 'never DROP SCHEMA sales CASCADE'",
          "DO $$ BEGIN DROP SCHEMA c CASCADE; IF false THEN DROP SCHEMA sales CASCADE; END IF; END $$",
          "COMMIT");
      assertThat(watched.database.strings(triggers)).isEqualTo(triggersBefore);

      watched.write(
          large,
          "DO $$ BEGIN EXECUTE 'SELECT 1 AS \"DROP TABLE codes, sales.events \"; DROP TABLE IF EXISTS absent'; END $$",
          "COMMIT");
      assertThat(watched.database.strings(triggers)).isNotEqualTo(triggersBefore);
      assertThat(watched.database.strings(notes)).isEqualTo(notesBefore);
      assertThat(watched.database.strings(LEFT_BEHIND)).isEmpty();
      assertThat(watched.complaints()).isEmpty();
      assertWritable(watched, true, UPDATES);
    }
  }

  @Test
  void aLargeDropFromAnOlderSnapshotLeavesNothingBehind() throws SQLException {
    try (DatabaseServer server = startServer(FEW_LOCKS);
        WatchedPostgres watched = application(server, true, SHOP);
        Connection connection = watched.database.connect(watched.app);
        Statement old = connection.createStatement()) {
      List<String> meanwhile =
          List.of(
              "CREATE TABLE bulk.later (id int)",
              "DROP TABLE bulk.one",
              "COMMENT ON TRIGGER afterimage_stamp ON bulk.one IS 'stamps a table'",
              "COMMENT ON TRIGGER afterimage_stamp ON bulk.bare IS 'stamps a table'",
              "ALTER TABLE bulk.one DISABLE TRIGGER afterimage_stamp",
              "ALTER TABLE bulk.one SET SCHEMA public");
      for (String change : meanwhile) {
        watched.write(
            "CREATE SCHEMA bulk CREATE TABLE one (id int) CREATE TABLE bare (id int)",
            "COMMENT ON TRIGGER afterimage_stamp ON bulk.bare IS NULL");
        old.execute(
            "BEGIN ISOLATION LEVEL REPEATABLE READ; SET LOCAL afterimage.dropped = 1000; SELECT 1");
        watched.write(change);
        old.execute("DROP SCHEMA bulk CASCADE; COMMIT");
        eventually(() -> assertThat(watched.database.strings(LEFT_BEHIND)).as(change).isEmpty());
      }
      assertThat(watched.complaints()).isEmpty();
      assertWritable(watched, true, "INSERT INTO one VALUES (1)");
    }
  }

  private static String forEachTable(String statements) {
    return "DO $$ BEGIN FOR i IN 1.." + MANY + " LOOP " + statements + "; END LOOP; END $$";
  }

  private static String joined(String each, String separator) {
    return IntStream.rangeClosed(1, MANY)
        .mapToObj(each::formatted)
        .collect(Collectors.joining(separator));
  }
}
