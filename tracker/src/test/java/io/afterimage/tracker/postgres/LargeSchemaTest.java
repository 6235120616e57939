package io.afterimage.tracker.postgres;

import static io.afterimage.tracker.TrackedDatabase.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.testservers.DatabaseServer;
import io.afterimage.testservers.ProcessOutput;
import io.afterimage.tracker.finding.Finding;
import io.afterimage.tracker.finding.FindingQuery;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A schema that the server has just enough locks to drop, and too few once it is enrolled. */
@Tag("long")
class LargeSchemaTest extends DbaCases {
  private static final int MANY = 590;
  private static final String ACCEPT = "SET afterimage.large_drops = on";
  private static final String ENROLLED =
      "SELECT count(*) FROM pg_publication_tables WHERE schemaname = 'bulk'";

  @ParameterizedTest
  @ValueSource(strings = {"READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"})
  void afterASuperusersSetupItIsEnrolledAndCanBeDropped(String isolation) {
    try (DatabaseServer server = startServerWith(48);
        WatchedPostgres watched = withBulk(server, MANY)) {
      tryDrop(watched, isolation).orThrow();

      assertThat(watched.setUp().err()).doesNotContain("bulk");

      assertThat(watched.database.number(ENROLLED)).isEqualTo(MANY);
      assertThat(watched.complaints()).isEmpty();
      assertThat(tryDrop(watched, isolation).orThrow().err()).doesNotContain("WARNING");
    }
  }

  @Test
  void anOwnersSetupLeavesItAloneUntilTheHarmIsAccepted() throws SQLException {
    try (DatabaseServer server = startServerWith(48);
        WatchedPostgres watched = withBulk(server, MANY)) {
      assertThat(setUpAsOwner(watched, ""))
          .contains("Left out the tables of schema bulk", "sweep_only", ACCEPT);

      tryDrop(watched).orThrow();
      assertThat(watched.database.number(ENROLLED)).isZero();
      assertThat(watched.complaints())
          .filteredOn(said -> said.contains("bulk"))
          .singleElement()
          .asString()
          .contains(
              "not enrolled", (MANY - 1) + " other tables", "max_locks_per_transaction", ACCEPT);
      watched.start();
      watched.awaitStreaming();
      assertWritable(watched, true, UPDATES);
      assertThat(watched.gaps())
          .isNotEmpty()
          .allMatch(gap -> gap.startsWith("unenrolled_table db.bulk."));

      setUpAsOwner(watched, ACCEPT + ";\n");
      assertThat(setUpAsOwner(watched, "")).doesNotContain("bulk");
      assertThat(watched.complaints()).noneMatch(said -> said.contains("bulk"));
      assertWritable(watched, true, "INSERT INTO bulk.t1 VALUES (1)");
      assertThat(tryDrop(watched).err()).contains("out of shared memory");
    }
  }

  @Test
  void theSettingThatSetupNamesIsEnough() {
    String advice;
    try (DatabaseServer server = startServerWith(48);
        WatchedPostgres watched = withBulk(server, MANY)) {
      advice = setUpAsOwner(watched, "");
    }
    String needed =
        Pattern.compile("max_locks_per_transaction to (\\d+)")
            .matcher(advice)
            .results()
            .findFirst()
            .orElseThrow()
            .group(1);
    try (DatabaseServer server = startServerWith(Integer.parseInt(needed));
        WatchedPostgres watched = withBulk(server, MANY)) {
      assertThat(setUpAsOwner(watched, "")).doesNotContain("bulk");
      assertThat(watched.database.number(ENROLLED)).isEqualTo(MANY);
      tryDrop(watched).orThrow();
    }
  }

  @Test
  void oneThatCannotBeDroppedAnywayIsEnrolled() {
    try (DatabaseServer server = startServerWith(16);
        WatchedPostgres watched = withBulk(server, MANY)) {
      assertThat(tryDrop(watched).err()).contains("out of shared memory");
      assertThat(setUpAsOwner(watched, "")).doesNotContain("bulk");
      assertThat(watched.database.number(ENROLLED)).isEqualTo(MANY);
    }
  }

  @Test
  void oneThatGrowsRaisesAWarningUntilItIsOnlySwept() {
    try (DatabaseServer server = startServerWith(48);
        WatchedPostgres watched = withBulk(server, 300)) {
      assertThat(setUpAsOwner(watched, "")).doesNotContain("bulk");
      assertThat(watched.database.number(ENROLLED)).isEqualTo(300);
      watched.start();
      watched.awaitStreaming();

      watched.write(tables(301, MANY));

      eventually(() -> assertThat(warnings(watched)).singleElement().asString().contains(ACCEPT));
      assertThat(watched.complaints()).anyMatch(said -> said.contains("db.bulk has grown large"));
      assertThat(setUpAsOwner(watched, "")).contains("Schema bulk has grown large");
      assertThat(watched.database.number(ENROLLED)).isEqualTo(300);

      watched.sweepOnly("bulk.*");
      assertThat(setUpAsOwner(watched, "")).doesNotContain("bulk");
      eventually(() -> assertThat(warnings(watched)).isEmpty());
      tryDrop(watched).orThrow();
    }
  }

  private static List<String> warnings(WatchedPostgres watched) {
    return watched
        .tracker()
        .state()
        .read(sql -> watched.tracker().findings().all(sql, FindingQuery.active()))
        .stream()
        .filter(finding -> finding.summary().contains("has grown large"))
        .map(Finding::fix)
        .toList();
  }

  private DatabaseServer startServerWith(int locks) {
    return startServer(
        "max_locks_per_transaction=" + locks,
        "max_connections=20",
        "max_wal_senders=4",
        "max_prepared_transactions=0",
        "autovacuum=off");
  }

  private WatchedPostgres withBulk(DatabaseServer server, int tables) {
    WatchedPostgres watched = application(server, false, SHOP);
    watched.write("CREATE SCHEMA bulk", tables(1, tables));
    return watched;
  }

  private static String tables(int first, int last) {
    return "DO $$ BEGIN FOR i IN %d..%d LOOP EXECUTE format('CREATE TABLE bulk.t%%s (id int PRIMARY KEY)', i); COMMIT; END LOOP; END $$"
        .formatted(first, last);
  }

  private static ProcessOutput tryDrop(WatchedPostgres watched) {
    return tryDrop(watched, "READ COMMITTED");
  }

  private static ProcessOutput tryDrop(WatchedPostgres watched, String isolation) {
    String script = "BEGIN ISOLATION LEVEL " + isolation + "; DROP SCHEMA bulk CASCADE; ROLLBACK";
    return watched
        .database
        .server()
        .run(watched.app, "psql", "-c", script, watched.database.name());
  }
}
