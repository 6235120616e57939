package io.afterimage.scenarios;

import static io.afterimage.scenarios.Eventually.eventually;
import static io.afterimage.scenarios.ShopDeployment.email;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.afterimage.scenarios.TestApiClient.FindingItem;
import io.afterimage.testservers.Engine;
import io.afterimage.testservers.MovableClock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tables that come and go hold no verdict up, and leave nothing behind. */
class TableChurnTest {
  private final MovableClock clock = new MovableClock(Instant.now());

  @Test
  void aGapInOneTableHasOnlyThatTableRead() {
    try (ShopDeployment shop = new ShopDeployment(Engine.POSTGRESQL, 3)) {
      start(shop);
      shop.database.execute("DELETE FROM users WHERE id = 2");
      shop.await(2, "verdict", "clean");
      JsonNode sweptAt = sweptAt(shop);

      clock.advance(Duration.ofSeconds(1));
      for (int i = 0; i < 3; i++) {
        shop.database.execute("CREATE TABLE x AS SELECT 'a' AS v", "DROP TABLE x");
        shop.deployment.catchUp();
        shop.await(2, "verdict", "clean");
      }
      assertThat(shop.api().sources().get(0).gaps()).isNotEmpty();

      shop.database.execute(
          "BEGIN; CREATE TABLE made AS SELECT '%s' AS v; ALTER TABLE made RENAME TO kept; COMMIT"
              .formatted(email(2)));
      assertThat(shop.await(2, "verdict", "residue").path("found").toString())
          .contains(shop.source.table("kept"));
      shop.database.execute("DELETE FROM kept");
      shop.await(2, "verdict", "clean");
      assertThat(sweptAt(shop)).isEqualTo(sweptAt);

      shop.database.execute("ALTER TABLE users DISABLE TRIGGER USER");
      eventually().until(() -> !shop.erasureOf(2).path("verdict").asText().equals("clean"));
      shop.deployment.setup();
      shop.await(2, "verdict", "clean");
      assertThat(sweptAt(shop)).as("a gap in the people's own table").isNotEqualTo(sweptAt);
    }
  }

  @Test
  @Tag("long")
  void thoseWhoAreCleanDoNotWaitForALongSweep() {
    try (ShopDeployment shop = new ShopDeployment(Engine.POSTGRESQL, 3)) {
      shop.deployment.configure("sweep: {rows_per_second: 200}");
      start(shop);
      shop.database.execute("DELETE FROM users WHERE id = 2");
      shop.await(2, "verdict", "clean");
      shop.fill("notes", 100_000, id -> id + ", 'note'");
      shop.database.execute("DELETE FROM users WHERE id = 3");
      eventually().until(() -> shop.runningSweep().path("doing").asText().endsWith(".notes"));

      shop.database.execute("CREATE TABLE x AS SELECT 'a' AS v", "DROP TABLE x");
      shop.deployment.catchUp();

      shop.await(2, "verdict", "clean");
      assertThat(shop.runningSweep().path("doing").asText()).endsWith(".notes");
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  @Tag("long")
  void findingsAboutADroppedTableResolveAndTheTableIsForgotten(Engine engine) {
    try (ShopDeployment shop = new ShopDeployment(engine, 1)) {
      start(shop);
      shop.database.execute(
          "CREATE TABLE scratch AS SELECT 'a' AS v", "INSERT INTO scratch VALUES ('b')");
      shop.database.execute(
          "CREATE TABLE stays AS SELECT 'a' AS v", "INSERT INTO stays VALUES ('b')");
      shop.deployment.catchUp();
      String scratch = "table=" + shop.source.table("scratch");
      String stays = "table=" + shop.source.table("stays");
      assertThat(shop.api().findings(scratch, "state=open")).isNotEmpty();
      shop.database.execute("DROP TABLE scratch");

      whileTimePasses(
          Duration.ofSeconds(20),
          () -> {
            assertThat(shop.api().findings(scratch))
                .isNotEmpty()
                .allMatch(one -> one.state().equals("resolved"));
            assertThat(shop.api().findings("kind=coverage_gap", "state=open")).isEmpty();
          });
      whileTimePasses(
          Duration.ofMinutes(20),
          () -> {
            assertThat(shop.api().findings(scratch)).isEmpty();
            assertThat(shop.api().writers(scratch)).isEmpty();
            assertThat(shop.api().sources().get(0).gaps().toString()).doesNotContain("scratch");
          });
      assertThat(shop.api().findings(stays, "state=open"))
          .map(FindingItem::kind)
          .containsOnly("unowned_table");
      assertThat(shop.api().writers(stays)).isNotEmpty();

      shop.database.execute("CREATE TABLE scratch (v text)", "INSERT INTO scratch VALUES ('c')");
      shop.deployment.catchUp();
      assertThat(shop.api().writers(scratch))
          .map(TestApiClient.WriterItem::inserts)
          .isEqualTo(List.of(1L));
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  @Tag("long")
  void aRebuiltTableLeavesNoFindingOpen(Engine engine) {
    try (ShopDeployment shop = new ShopDeployment(engine, 1)) {
      shop.database.execute(
          "CREATE TABLE tags (id int PRIMARY KEY)", "INSERT INTO tags VALUES (901)");
      start(shop);
      shop.database.execute(
          "CREATE TABLE rebuilt (id int PRIMARY KEY, added text)",
          "INSERT INTO rebuilt (id) SELECT id FROM tags",
          "DROP TABLE tags",
          "ALTER TABLE rebuilt RENAME TO tags");
      shop.deployment.catchUp();
      String rebuilt = "table=" + shop.source.table("rebuilt");
      assertThat(shop.api().findings(rebuilt)).isNotEmpty();

      whileTimePasses(
          Duration.ofSeconds(20),
          () -> {
            assertThat(shop.api().findings(rebuilt, "state=open")).isEmpty();
            assertThat(shop.api().findings("kind=coverage_gap", "state=open")).isEmpty();
          });
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  @Tag("long")
  void aPersonIsFollowedWhenHerRowsMoveToAnotherTable(Engine engine) {
    try (ShopDeployment shop = new ShopDeployment(engine, 3)) {
      shop.database.execute(
          "CREATE TABLE report (n int PRIMARY KEY, v text) PARTITION BY RANGE (n)"
              + (engine == Engine.MYSQL
                  ? " (PARTITION early VALUES LESS THAN (999))"
                  : "; CREATE TABLE early PARTITION OF report FOR VALUES FROM (0) TO (999)"),
          "INSERT INTO report VALUES (900, '%s')".formatted(email(2)));
      start(shop);
      shop.database.execute("DELETE FROM users WHERE id = 2");
      awaitOnlyIn(shop, "report");

      if (engine == Engine.MYSQL) {
        shop.database.execute(
            "CREATE TABLE early (n int PRIMARY KEY, v text)",
            "ALTER TABLE report EXCHANGE PARTITION early WITH TABLE early");
      } else {
        shop.database.execute("ALTER TABLE report DETACH PARTITION early");
      }
      awaitOnlyIn(shop, "early");

      shop.database.execute(
          "CREATE TABLE fresh (n int PRIMARY KEY, v text, added text)",
          "ALTER TABLE early RENAME TO yesterday",
          "ALTER TABLE fresh RENAME TO early");
      awaitOnlyIn(shop, "yesterday");

      shop.database.execute("ALTER TABLE yesterday RENAME TO archive");
      awaitOnlyIn(shop, "archive");
      assertThat(shop.erasureOf(2).path("timeline").toString()).doesNotContain("done");

      shop.database.execute("DROP TABLE archive");
      readAgain(shop);
      shop.await(2, "verdict", "clean");
    }
  }

  @Test
  @Tag("long")
  void findingsAreDeletedThoughOthersResolveEveryMinute() {
    try (ShopDeployment shop = new ShopDeployment(Engine.POSTGRESQL, 1)) {
      start(shop);
      AtomicInteger tables = new AtomicInteger();
      eventually()
          .untilAsserted(
              () -> {
                String table = "made_" + tables.incrementAndGet();
                shop.database.execute("CREATE TABLE " + table + " AS SELECT 'a' AS v");
                shop.deployment.catchUp();
                assertThat(gapsOf(shop, table)).isNotEmpty();
                clock.advance(Duration.ofMinutes(20));
                eventually().until(() -> !gapsOf(shop, table).contains("open"));
                assertThat(gapsOf(shop, "made_1")).isEmpty();
              });
    }
  }

  @Test
  @Tag("long")
  void aGapInATableThatStaysIsKeptForAYear() {
    try (ShopDeployment shop = new ShopDeployment(Engine.POSTGRESQL, 1)) {
      start(shop);
      shop.database.execute(
          "CREATE TABLE stays AS SELECT 'a' AS v",
          "CREATE TABLE scratch AS SELECT 'a' AS v",
          "DROP TABLE scratch");
      shop.deployment.catchUp();

      whileTimePasses(
          Duration.ofDays(1),
          () ->
              assertThat(shop.api().sources().get(0).gaps().toString()).doesNotContain("scratch"));
      assertThat(shop.api().sources().get(0).gaps().toString()).contains("stays");

      whileTimePasses(
          Duration.ofDays(100),
          () -> assertThat(shop.api().sources().get(0).gaps().toString()).doesNotContain("stays"));
    }
  }

  /** The reader and the server's sender each keep a description of every table that they saw. */
  @Test
  @Tag("long")
  void aStreamThatHasSeenManyTablesComeStartsAfreshAndMissesNothing() {
    try (ShopDeployment shop = new ShopDeployment(Engine.POSTGRESQL, 1)) {
      start(shop);
      String sender =
          "SELECT coalesce(active_pid, 0) FROM pg_replication_slots WHERE database = current_database()";
      long first = shop.database.number(sender);
      // What the event trigger logs of a new table; making so many would take minutes.
      shop.database.execute(
          """
          SELECT count(pg_logical_emit_message(true, 'afterimage.table',
            '{"id": 7, "name": ["public", "x"], "root": ["public", "x"]}'))
          FROM generate_series(1, 1001)
          """);
      AtomicInteger notes = new AtomicInteger();
      eventually()
          .until(
              () -> {
                shop.database.execute("INSERT INTO notes VALUES (" + notes.incrementAndGet() + ")");
                long now = shop.database.number(sender);
                return now != first && now != 0;
              });
      shop.deployment.catchUp();

      assertThat(BulkRows.counted(shop.deployment, shop.source, "notes")).isEqualTo(notes.get());
      assertThat(shop.api().findings("kind=coverage_gap")).isEmpty();
    }
  }

  private static List<String> gapsOf(ShopDeployment shop, String table) {
    return shop.api().findings("kind=coverage_gap", "table=" + shop.source.table(table)).stream()
        .map(FindingItem::state)
        .toList();
  }

  private static void awaitOnlyIn(ShopDeployment shop, String table) {
    shop.await(2, "verdict", "residue");
    readAgain(shop);
    eventually()
        .untilAsserted(
            () -> {
              JsonNode erasure = shop.erasureOf(2);
              assertThat(erasure.path("found").findValuesAsText("place"))
                  .containsExactly(shop.source.table(table));
              assertThat(erasure.path("searching").asBoolean()).isFalse();
            });
  }

  private static void readAgain(ShopDeployment shop) {
    String id = shop.erasureOf(2).path("id").asText();
    shop.api().post("/api/v1/erasures/" + id + "/complete", "{}");
  }

  private void start(ShopDeployment shop) {
    shop.deployment.setup();
    shop.deployment.launch(clock);
    shop.deployment.awaitReady();
  }

  private void whileTimePasses(Duration step, Runnable check) {
    eventually()
        .pollInterval(Duration.ofMillis(500))
        .untilAsserted(
            () -> {
              clock.advance(step);
              check.run();
            });
  }

  private static JsonNode sweptAt(ShopDeployment shop) {
    return shop.api().get("/api/v1/sweep").json().at("/sites/0/swept_at");
  }
}
