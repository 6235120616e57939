package io.afterimage.tracker.postgres;

import static com.google.common.collect.ObjectArrays.concat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assumptions.assumeThat;

import io.afterimage.testservers.DatabaseServer;
import io.afterimage.testservers.Login;
import io.afterimage.testservers.TestDatabase;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.source.TableReader;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Local servers that are made to behave as the services and extensions say they do. */
@Tag("long")
class ManagedServicesTest extends DbaCases {
  @Test
  void anOwnerSetsUpWhereFunctionsRaiseAndOtherRolesHaveTables() throws SQLException {
    try (WatchedPostgres watched = application(server(), false, SHOP)) {
      watched.database.execute(
          "CREATE SCHEMA auth CREATE TABLE users (id int PRIMARY KEY)",
          "GRANT USAGE ON SCHEMA auth TO " + watched.reader.name(),
          "GRANT SELECT ON auth.users TO " + watched.reader.name(),
          "ALTER ROLE " + watched.reader.name() + " REPLICATION",
          raising("pg_walfile_name(lsn pg_lsn) RETURNS text"),
          raising("pg_last_wal_replay_lsn() RETURNS pg_lsn"),
          "ALTER DATABASE " + watched.database.name() + " SET search_path = public, pg_catalog");
      assertThat(watched.database.pipe(watched.app, watched.source.setupSql()).orThrow().err())
          .contains("Left out auth.users", "sweep_only");
      watched.start();
      watched.awaitStreaming();
      assertWritable(watched, true, UPDATES);
      assertThat(watched.gaps()).containsExactly("unenrolled_table db.auth.users");
      watched.stop();

      watched.sweepOnly("auth.*", "public.codes");
      assertThat(watched.database.pipe(watched.app, watched.source.setupSql()).orThrow().err())
          .doesNotContain("auth.users");
      assertThat(
              watched.database.strings("SELECT relreplident FROM pg_class WHERE relname = 'codes'"))
          .containsExactly("i");
      assertThat(watched.complaints()).singleElement().asString().contains("event triggers");

      // With no event trigger, an inspection notices the swap.
      watched.write("DROP TABLE users", "CREATE TABLE users (id int)");
      watched.start();
      WatchedPostgres.eventually(
          () -> assertThat(watched.gaps()).contains("table_replaced db.public.users"));

      String name = watched.database.name();
      server().run(watched.app, "pg_dump", "-Fc", "-N", "auth", "-f", name, name).orThrow();
      server()
          .run(
              watched.app,
              "pg_restore",
              "-1",
              "-O",
              "-x",
              "--clean",
              "--no-publications",
              "-n",
              "sales",
              "-d",
              name,
              name)
          .orThrow();
      watched.write(UPDATES[2]);
    }
  }

  @Test
  void anOwnerMustAcceptWhatWouldFailOn18() throws SQLException {
    try (WatchedPostgres watched =
        application(
            server(),
            false,
            "CREATE TABLE sums (n int, twice int GENERATED ALWAYS AS (n * 2) STORED)")) {
      assumeThat(watched.database.number("SHOW server_version_num")).isLessThan(180000);
      String accept = "SET afterimage.generated_columns = on";
      String enrolled =
          "SELECT relreplident FROM pg_class JOIN pg_publication_rel ON prrelid = pg_class.oid";

      assertThat(setUpAsOwner(watched, "")).contains("Left out public.sums", accept);
      assertThat(watched.database.strings(enrolled)).isEmpty();
      assertThat(watched.complaints()).anyMatch(said -> said.contains(accept));

      setUpAsOwner(watched, accept + ";\n");
      assertThat(setUpAsOwner(watched, "")).contains("public.sums has a generated column");
      assertThat(watched.database.strings(enrolled)).containsExactly("f");
    }
  }

  @Test
  void withNoEventTriggerAfterimageMendsATableThatLostItsIdentity() throws SQLException {
    try (WatchedPostgres watched = application(server(), false, SHOP)) {
      setUpAsOwner(watched, "");
      watched.start();
      watched.awaitStreaming();

      watched.write(
          "ALTER TABLE sales.lines DROP CONSTRAINT lines_pkey",
          "ALTER TABLE users REPLICA IDENTITY NOTHING");

      WatchedPostgres.eventually(
          () -> assertThatCode(() -> watched.write(UPDATES)).doesNotThrowAnyException());
    }
  }

  @Test
  void anOwnersPartialDumpLoadsWithoutTheFunctions() {
    try (WatchedPostgres watched = application(server(), false, SHOP);
        TestDatabase copy = giveTo(watched.app, server().createDatabase())) {
      setUpAsOwner(watched, "");

      for (String part : List.of("--table=users", "--schema=sales")) {
        copy.pipe(
                watched.app,
                server().run(watched.app, "pg_dump", part, watched.database.name()).orThrow().out())
            .orThrow();
      }

      copy.execute(watched.app, UPDATES[0], UPDATES[2], UPDATES[3]);
    }
  }

  @Test
  void anApplicationThatRanSetupRestoresItsOwnDumpAsBefore() throws SQLException {
    try (WatchedPostgres watched = application(server(), false, SHOP);
        TestDatabase copy = giveTo(watched.app, server().createDatabase())) {
      setUpAsOwner(watched, "");
      dump(watched);
      restore(watched, copy, "-O", "-x");
      copy.execute(watched.app, UPDATES);
      restore(watched, watched.database, "--clean", "-x");
      watched.write(UPDATES);
      assertNamedAfter(watched, watched.app);
    }
  }

  @Test
  void whereAnotherRoleRanSetupTheApplicationLeavesAfterimageOutOfItsDump() throws SQLException {
    try (WatchedPostgres watched = application(server(), false, SHOP);
        TestDatabase copy = giveTo(watched.app, server().createDatabase())) {
      Login dba = server().createLogin("dba");
      watched.database.execute(
          "GRANT " + watched.app.name() + " TO " + dba.name(),
          "ALTER ROLE " + watched.reader.name() + " REPLICATION");
      watched.database.pipe(dba, watched.source.setupSql()).orThrow();
      dump(watched);
      assertThatThrownBy(() -> restore(watched, watched.database, "--clean", "-x"))
          .hasMessageContaining("must be owner");
      assertThatThrownBy(
              () -> watched.database.execute("ALTER EXTENSION plpgsql ADD PUBLICATION afterimage"))
          .hasStackTraceContaining("cannot add an object of this type");

      dump(watched, "--no-publications", "-N", "afterimage");
      restore(watched, copy, "-O", "-x");
      copy.execute(watched.app, UPDATES);
      copy.execute(watched.app, "ALTER TABLE users SET UNLOGGED");
      restore(watched, watched.database, "--clean", "-x");
      watched.write(UPDATES);
      assertNamedAfter(watched, dba);
    }
  }

  private void dump(WatchedPostgres watched, String... options) {
    String name = watched.database.name();
    server()
        .run(
            watched.app,
            "pg_dump",
            concat(options, new String[] {"-Fc", "-f", name, name}, String.class))
        .orThrow();
  }

  private void restore(WatchedPostgres watched, TestDatabase into, String... options) {
    String[] rest = {"-1", "-d", into.name(), watched.database.name()};
    server().run(watched.app, "pg_restore", concat(options, rest, String.class)).orThrow();
  }

  private static void assertNamedAfter(WatchedPostgres watched, Login runsSetup)
      throws SQLException {
    watched.database.pipe(runsSetup, watched.source.setupSql()).orThrow();
    watched.start();
    watched.awaitStreaming();
    assertWritable(watched, true, UPDATES);
  }

  @Test
  void aWriterWhoIsDeniedTheStampStillWritesAndThatIsAGap() {
    try (WatchedPostgres watched = application(server(), false, SHOP)) {
      Login other = server().createLogin("other");
      watched.write("GRANT ALL ON users TO " + other.name());
      for (String denial :
          List.of(
              "REVOKE EXECUTE ON ALL FUNCTIONS IN SCHEMA afterimage FROM PUBLIC",
              "REVOKE USAGE ON SCHEMA afterimage FROM PUBLIC",
              "DROP DOMAIN afterimage.stamp_0")) {
        setUpAsOwner(watched, "");
        assertThat(watched.complaints()).noneMatch(said -> said.contains("stamp trigger"));

        watched.write(denial);

        watched.database.execute(other, UPDATES[0]);
        assertThat(watched.complaints())
            .as(denial)
            .anyMatch(said -> said.contains("stamp trigger"));
      }
    }
  }

  /** On Aurora, the position that the function returns can be from another numbering. */
  @Test
  void theEndOfTheLogIsFoundWhereAMessageReturnsAnotherPosition() throws SQLException {
    try (WatchedPostgres watched = application(server(), false, SHOP)) {
      String misleading =
          "CREATE FUNCTION public.pg_logical_emit_message(boolean, text, text%s) RETURNS pg_lsn LANGUAGE sql"
              + " AS 'SELECT pg_catalog.pg_logical_emit_message($1, $2, $3%s) + 2 ^ 50::numeric'";
      boolean flushes = watched.database.number("SHOW server_version_num") >= 170000;
      watched.database.execute(
          flushes
              ? misleading.formatted(", boolean DEFAULT false", ", $4")
              : misleading.formatted("", ""),
          "ALTER DATABASE " + watched.database.name() + " SET search_path = public, pg_catalog");
      watched.watching().awaitStreaming();

      watched.write("SET synchronous_commit = off", UPDATES[0]);
      Position head = watched.source.head();
      watched.write(UPDATES[1]);
      assertThat(watched.take())
          .map(change -> change.position().isAfter(head))
          .containsExactly(false, true);
    }
  }

  private static String raising(String signature) {
    return "CREATE FUNCTION public."
        + signature
        + " LANGUAGE plpgsql AS 'BEGIN RAISE feature_not_supported; END'";
  }

  @Test
  void eachFixIsOneThatTheServiceAllows() {
    try (DatabaseServer server = startServer("wal_level=replica", "max_slot_wal_keep_size=-1");
        WatchedPostgres watched = application(server, false, SHOP)) {
      assertThat(watched.database.pipe(watched.app, watched.source.setupSql()).orThrow().err())
          .doesNotContain("ALTER SYSTEM");
      List<List<String>> services =
          List.of(
              List.of("rds_superuser", "rds.logical_replication", "GRANT rds_replication"),
              List.of("cloudsqlsuperuser", "cloudsql.logical_decoding", "allow_unbounded_wal"),
              List.of("azure_pg_admin", "server parameter", "allow_unbounded_wal"),
              List.of("neon_superuser", "project's settings", "Neon's console"));
      for (List<String> service : services) {
        Login role = server.createLogin(new Login(service.get(0), "unused"));
        assertThat(String.join("\n", watched.complaints()))
            .contains(service.subList(1, 3))
            .doesNotContain("ALTER SYSTEM", "as a superuser");
        server.system().execute("DROP ROLE " + role.name());
      }
    }
  }

  @Test
  void hypertablesAndDistributedTablesAreSweptAndLeftAlone() throws SQLException {
    try (WatchedPostgres watched = application(server(), false, SHOP)) {
      TestDatabase database = watched.database;
      database.execute(
          "CREATE EXTENSION tcn",
          "UPDATE pg_extension SET extname = 'timescaledb' WHERE extname = 'tcn'",
          "CREATE TABLE metrics (id int)",
          "CREATE SCHEMA _timescaledb_internal CREATE TABLE chunk () INHERITS (public.metrics)",
          "CREATE TABLE sharded (id int)",
          "CREATE FUNCTION citus_truncate_trigger() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'",
          "CREATE TRIGGER truncate_trigger AFTER TRUNCATE ON sharded EXECUTE FUNCTION citus_truncate_trigger()");
      watched.watching();
      database.execute("CREATE TABLE to_be_converted (id int)");
      assertThat(
              database.strings(
                  "SELECT tgrelid::regclass FROM pg_trigger WHERE tgname = 'afterimage_stamp'"
                      + " UNION SELECT prrelid FROM pg_publication_rel"))
          .containsExactlyInAnyOrder(
              "users", "codes", "sales.lines", "sales.events", "sales.other_events");
      try (TableReader tables = watched.source.openTables(null)) {
        assertThat(tables.relations())
            .filteredOn(TableReader.Relation::unlogged)
            .allMatch(relation -> relation.unreadable() == null)
            .map(relation -> relation.shape().name().table())
            .containsExactlyInAnyOrder("metrics", "chunk", "sharded");
      }
      assertWritable(watched, true, UPDATES);
    }
  }
}
