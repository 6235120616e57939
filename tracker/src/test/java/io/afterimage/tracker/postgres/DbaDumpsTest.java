package io.afterimage.tracker.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.testservers.DatabaseServer;
import io.afterimage.testservers.LocalPostgres;
import io.afterimage.testservers.Login;
import io.afterimage.testservers.TestDatabase;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Dumps, restores and upgrades. */
@Tag("long")
class DbaDumpsTest extends DbaCases {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void wholeAndPartialDumpsLoadElsewhere(boolean setUp) {
    try (WatchedPostgres watched = application(server(), setUp, SHOP)) {
      Login admin = server().admin();
      assertLoads(watched, admin, List.of(), UPDATES);
      assertLoads(watched, admin, List.of("-T", "codes"), UPDATES[0]);
      assertLoads(watched, admin, List.of("-t", "users"), UPDATES[0]);
      assertLoads(watched, watched.app, List.of("-t", "codes", "-O", "-x"), UPDATES[1]);
      assertLoads(watched, watched.app, List.of("-n", "sales", "-O", "-x"), UPDATES[2], UPDATES[3]);
      // As Rails makes structure.sql.
      assertLoads(watched, watched.app, List.of("--schema-only", "-O", "-x"), UPDATES);
    }
  }

  private void assertLoads(
      WatchedPostgres watched, Login login, List<String> options, String... writes) {
    try (TestDatabase copy = giveTo(watched.app, server().createDatabase())) {
      copy.pipe(login, dump(watched.database, login, options)).orThrow();
      copy.execute(watched.app, writes);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theApplicationRestoresItsOwnDump(boolean setUp) throws SQLException {
    try (WatchedPostgres watched = application(server(), setUp, SHOP);
        TestDatabase copy = giveTo(watched.app, server().createDatabase())) {
      String name = watched.database.name();
      server().run(watched.app, "pg_dump", "-Fc", "-f", name, name).orThrow();
      server().run(watched.app, "pg_restore", "-1", "-O", "-x", "-d", copy.name(), name).orThrow();
      copy.execute(watched.app, UPDATES);

      server()
          .run(watched.app, "pg_restore", "-1", "-O", "-x", "--clean", "-d", name, name)
          .orThrow();
      assertRecovers(watched, setUp);

      watched.write("DROP TABLE users, codes", "DROP SCHEMA sales CASCADE");
      server().run(watched.app, "pg_restore", "-e", "-O", "-x", "-d", name, name).orThrow();
      assertRecovers(watched, setUp);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDumpIsSentAsOneString(boolean setUp) throws SQLException {
    try (WatchedPostgres watched = application(server(), setUp, SHOP)) {
      watched.write(
          "CREATE TRIGGER own BEFORE UPDATE ON users FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()");
      String drop = "DROP TABLE users, codes; DROP SCHEMA sales CASCADE; ";
      for (String option : List.of("--quote-all-identifiers", "--no-comments")) {
        String dump = dump(watched.database, watched.app, List.of("--inserts", "-x", option));
        String sql = drop + dump.replaceAll("(?m)^\\\\.*$", "");
        server().run(watched.app, "psql", "-c", sql, watched.database.name()).orThrow();
        assertRecovers(watched, setUp);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anApplicationThatDroppedAllItOwnedRestoresItsDump(boolean setUp) throws SQLException {
    try (WatchedPostgres watched = application(server(), setUp, SHOP)) {
      String name = watched.database.name();
      server().run(watched.app, "pg_dump", "-Fc", "-f", name, name).orThrow();
      watched.write("DROP OWNED BY CURRENT_USER");
      server()
          .run(watched.app, "pg_restore", "-1", "-x", "--clean", "--if-exists", "-d", name, name)
          .orThrow();
      assertRecovers(watched, setUp);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCopyTakesAnyMigration(boolean setUp) {
    try (WatchedPostgres watched = application(server(), setUp, SHOP)) {
      assertLoads(
          watched,
          watched.app,
          List.of("-x"),
          "ALTER TABLE users SET UNLOGGED",
          "ALTER TABLE sales.lines DROP CONSTRAINT lines_pkey",
          UPDATES[2]);
    }
  }

  /** Such a dump comes from a setup without a superuser, or from an earlier one. */
  @Test
  void aDumpThatHoldsThePublicationIsRestoredInPlace() throws SQLException {
    try (WatchedPostgres watched = application(server(), false, SHOP)) {
      String name = watched.database.name();
      watched.database.pipe(watched.app, watched.source.setupSql()).orThrow();
      server().run(watched.app, "pg_dump", "-Fc", "-f", name, name).orThrow();
      watched.watching().awaitStreaming();
      assertThat(dump(watched.database, watched.app, List.of()))
          .doesNotContain("Type: PUBLICATION");

      server()
          .run(watched.app, "pg_restore", "-1", "-x", "--clean", "--if-exists", "-d", name, name)
          .orThrow();

      assertRecovers(watched, true);
      assertThat(watched.gaps()).contains("publication_replaced");
      assertThat(dump(watched.database, watched.app, List.of()))
          .doesNotContain("Type: PUBLICATION");
    }
  }

  /** The comment on its trigger, which has its former identity, does not come back. */
  @ParameterizedTest
  @CsvSource({
    "true, --table=users, false",
    "true, --no-comments, false",
    "false, --table=users, false",
    "false, --table=users, true",
    "false, --no-comments, true"
  })
  void removalRestoresTheIdentityOfATableThatWasRestoredInPart(
      boolean superuser, String part, boolean setUpAgain) {
    try (WatchedPostgres watched = application(server(), false, SHOP)) {
      String name = watched.database.name();
      Login login = superuser ? server().admin() : watched.app;
      watched.write("ALTER TABLE sales.lines REPLICA IDENTITY FULL");
      String identities =
          "SELECT relreplident FROM pg_class WHERE relname IN ('codes', 'lines', 'users') ORDER BY relname";
      watched.database.pipe(login, watched.source.setupSql()).orThrow();
      server().run(watched.app, "pg_dump", "-Fc", "-n", "public", "-f", name, name).orThrow();
      server()
          .run(watched.app, "pg_restore", "-1", "-c", "-n", "public", part, "-d", name, name)
          .orThrow();
      if (setUpAgain) {
        watched.database.pipe(login, watched.source.setupSql()).orThrow();
      }
      watched.database.pipe(server().admin(), watched.source.removalSql()).orThrow();
      assertThat(watched.database.strings(identities)).containsExactly("i", "f", "d");
    }
  }

  /** With no new setup. Restarting the stream spares the wait for it to notice the publication. */
  private static void assertRecovers(WatchedPostgres watched, boolean setUp) throws SQLException {
    if (setUp) {
      watched.stop();
      watched.start();
      watched.awaitStreaming();
      assertThat(watched.complaints()).isEmpty();
      watched.take();
      assertThat(watched.gaps())
          .containsAnyOf("table_replaced db.public.users", "publication_replaced");
    }
    assertWritable(watched, setUp, UPDATES);
  }

  @ParameterizedTest
  @CsvSource({"14, false", "14, true", "17, false", "17, true"})
  void anOlderServerIsDumpedAndUpgradedInto18(String version, boolean setUp) throws SQLException {
    try (DatabaseServer old = LocalPostgres.create(version);
        DatabaseServer loaded = LocalPostgres.create("18");
        DatabaseServer next = LocalPostgres.create("18")) {
      LocalPostgres.prepareForUpgrade(old);
      LocalPostgres.prepareForUpgrade(next);
      // A commit after the pause, as of an automatic ANALYZE, would have pg_upgrade refuse the
      // slot.
      old.start("autovacuum=off");
      WatchedPostgres watched = application(old, false, SHOP);
      // With no key, it needs FULL as a subject's table does.
      watched.write("CREATE TABLE sums (n int, twice int GENERATED ALWAYS AS (n * 2) STORED)");
      if (setUp) {
        watched.watching().awaitStreaming();
      }
      try {
        loaded.start();
        loaded.createLogin(watched.app);
        loaded.createLogin(watched.reader);
        TestDatabase copy = loaded.createDatabase();
        copy.pipe(loaded.admin(), dump(watched.database, old.admin(), List.of())).orThrow();
        copy.execute(watched.app, UPDATES);
        copy.execute(
            watched.app,
            "UPDATE sums SET n = 1",
            "ALTER TABLE users ADD twice int GENERATED ALWAYS AS (id * 2)",
            UPDATES[0]);

        if (setUp) {
          watched.take();
          watched.tracker().pauses().pause("db");
          watched.stop();
        }
        old.stop();
        LocalPostgres.upgrade(old, version, next);
        next.start();
        TestDatabase upgraded = new TestDatabase(next, watched.database.name());
        upgraded.execute(watched.app, UPDATES);
        upgraded.execute(watched.app, "UPDATE sums SET n = 1");
        if (setUp) {
          resumeOn(upgraded, watched);
        }
      } finally {
        watched.stop();
      }
    }
  }

  private static void resumeOn(TestDatabase upgraded, WatchedPostgres watched) throws SQLException {
    PostgresDatabase source = new PostgresDatabase(watched.at(upgraded.server().port(), null));
    assertThat(WatchedPostgres.complaintsOf(source))
        .anyMatch(said -> said.contains("afterimage setup"));
    upgraded.pipe(upgraded.server().admin(), source.setupSql()).orThrow();
    assertThat(WatchedPostgres.complaintsOf(source)).isEmpty();
    upgraded.execute(watched.app, UPDATES);
    watched.source = source;
    watched.start();
    watched.tracker().pauses().resume("db");
    watched.awaitStreaming();
    assertNamed(watched, watched.take(), UPDATES.length);
    assertThat(watched.gaps()).containsExactly("upgraded");
  }

  private static String dump(TestDatabase database, Login login, List<String> options) {
    String[] arguments =
        Stream.concat(options.stream(), Stream.of(database.name())).toArray(String[]::new);
    return database.server().run(login, "pg_dump", arguments).orThrow().out();
  }
}
