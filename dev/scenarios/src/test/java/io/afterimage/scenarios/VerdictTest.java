package io.afterimage.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.afterimage.testservers.Engine;
import io.afterimage.testservers.MovableClock;
import io.afterimage.testservers.ProcessOutput;
import io.afterimage.testservers.RedisServer;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * One daemon, with a clock that the tests move; each test has users of its own and leaves every
 * source and store readable.
 */
class VerdictTest {

  private static final String RETAIN =
      """
      datasets:
        invoices: {owner: billing, tables: [$db.invoices], retain: {reason: tax law, from: issued_at, for: 3d}}
      services: {billing: {logins: [billing]}}""";
  private static MovableClock clock;
  private static ShopDeployment shop;
  private static RedisServer redis;

  @BeforeAll
  static void start() {
    clock = new MovableClock(Instant.now());
    redis = new RedisServer();
    shop = new ShopDeployment(Engine.POSTGRESQL, 20);
    shop.database.execute(
        "CREATE TABLE invoices (id int PRIMARY KEY, email text, issued_at timestamptz)",
        "CREATE TABLE vault (id int PRIMARY KEY, body text)");
    shop.declare("settle: 0s, store_keys: {cache: ['user:{key}']}", RETAIN);
    shop.deployment.configure("stores: {cache: {url: '" + redis.url() + "'}}");
    shop.deployment.setup();
    launch();
  }

  private static void launch() {
    shop.deployment.launch(clock);
    shop.deployment.awaitReady();
  }

  @AfterAll
  static void stop() {
    shop.close();
    redis.close();
  }

  @Test
  void anUnreadableTableIsNamedUntilItCanBeRead() {
    shop.database.execute(
        "ALTER TABLE vault ENABLE ROW LEVEL SECURITY", "DELETE FROM users WHERE id = 1");

    JsonNode erasure = shop.await(1, "verdict", "inconclusive");
    assertThat(erasure.path("not_checked").findValuesAsText("place"))
        .containsExactly(shop.source.table("vault"));
    assertThat(erasure.path("checked").toString())
        .contains(shop.source.table("notes"), "cache")
        .doesNotContain("vault");

    shop.database.execute("ALTER TABLE vault DISABLE ROW LEVEL SECURITY");
    clock.advance(Duration.ofMinutes(10));
    shop.await(1, "verdict", "clean");
  }

  @Test
  void aStoreThatIsDownIsNeverClean() {
    redis.run("SET user:2 x\nSET user:22 y");
    redis.stop();
    shop.database.execute("DELETE FROM users WHERE id = 2");
    assertThat(
            shop.await(2, "verdict", "inconclusive").path("not_checked").findValuesAsText("place"))
        .containsExactly("cache");

    redis.start();
    clock.advance(Duration.ofMinutes(10));
    assertThat(shop.await(2, "verdict", "residue").path("timeline").findValuesAsText("event"))
        .doesNotContain("done");

    redis.run("DEL user:2");
    clock.advance(Duration.ofMinutes(10));
    shop.await(2, "verdict", "clean");
  }

  @Test
  void aStoreIsSweptAgainAfterADay() {
    shop.database.execute("DELETE FROM users WHERE id = 3");
    shop.await(3, "verdict", "clean");

    redis.run("SET greeting 'hello " + ShopDeployment.email(3) + "'");
    clock.advance(Duration.ofDays(1));
    shop.await(3, "verdict", "residue");
  }

  @Test
  void aWriteDuringAGapIsFoundByTheSweepThatFollows() {
    shop.database.execute("DELETE FROM users WHERE id IN (4, 5)");
    shop.await(4, "verdict", "clean");
    shop.await(5, "verdict", "clean");

    shop.database.execute(
        "CREATE TABLE copied AS SELECT 'cc " + ShopDeployment.email(4) + "' AS body");

    shop.await(4, "verdict", "residue");
    shop.await(5, "verdict", "clean");
  }

  @Test
  @Tag("long")
  void aRestartKeepsWatchingAndALostSlotSweepsEveryoneAgain() {
    shop.database.execute("DELETE FROM users WHERE id IN (6, 7)");
    shop.await(6, "verdict", "clean");
    shop.await(7, "verdict", "clean");

    shop.deployment.stop();
    shop.database.execute("INSERT INTO notes VALUES (6, '" + ShopDeployment.email(6) + "')");
    launch();
    shop.await(6, "verdict", "residue");
    shop.deployment.catchUp();
    assertThat(shop.api().findings("erasure=" + shop.erasureOf(6).path("id").asText()))
        .singleElement()
        .matches(finding -> finding.kind().equals("reappearance") && finding.count() == 1);
    assertThat(shop.await(6, "verdict", "residue").path("timeline"))
        .filteredOn(moment -> moment.path("event").asText().equals("written_back"))
        .extracting(moment -> moment.path("by").asText())
        .containsExactly(shop.database.server().admin().name());
    shop.database.execute("DELETE FROM notes WHERE id = 6");
    assertThat(shop.await(6, "verdict", "clean").path("timeline"))
        .filteredOn(moment -> moment.path("event").asText().equals("written_back"))
        .extracting(moment -> moment.path("by").asText())
        .containsExactly(shop.database.server().admin().name());

    shop.deployment.stop();
    Eventually.eventually()
        .ignoreExceptions()
        .untilAsserted(
            () ->
                shop.database.execute(
                    "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = current_database()"));
    shop.database.execute("INSERT INTO notes VALUES (7, '" + ShopDeployment.email(7) + "')");
    launch();
    shop.await(7, "verdict", "residue");
  }

  @Test
  void retainedRowsBecomeResidueWhenTheirTimeIsUp() {
    Instant issued = clock.instant();
    shop.database.execute(
        "INSERT INTO invoices VALUES (8, '" + ShopDeployment.email(8) + "', '" + issued + "')",
        "DELETE FROM users WHERE id = 8");
    assertThat(shop.await(8, "verdict", "clean").path("retained").findValuesAsText("reason"))
        .containsExactly("tax law");
    assertThat(shop.await(8, "verdict", "clean").at("/retained/0/until").asText())
        .isEqualTo(issued.truncatedTo(ChronoUnit.DAYS).plus(Duration.ofDays(4)).toString());

    clock.advance(Duration.ofDays(4));
    assertThat(shop.await(8, "verdict", "residue").path("retained")).isEmpty();
  }

  @Test
  void aDismissedCopyNoLongerStandsInTheWay() {
    shop.database.execute(
        "UPDATE users SET name = 'Wren Alder' WHERE id = 9",
        "INSERT INTO notes VALUES (9, 'Wren Alder')",
        "DELETE FROM users WHERE id = 9");
    String erasure = shop.await(9, "verdict", "inconclusive").path("id").asText();
    String finding =
        Eventually.eventually()
            .until(() -> shop.api().findings("erasure=" + erasure), found -> !found.isEmpty())
            .get(0)
            .id();

    shop.api()
        .post("/api/v1/findings/" + finding + "/dismiss", "{\"reason\": \"a street\"}")
        .json();

    shop.await(9, "verdict", "clean");
  }

  @Test
  void renamingATableDoesNotCleanIt() {
    shop.database.execute(
        "CREATE TABLE letters (id int PRIMARY KEY, body text)",
        "INSERT INTO letters VALUES (1, '" + ShopDeployment.email(12) + "')",
        "DELETE FROM users WHERE id = 12");
    shop.await(12, "verdict", "residue");

    shop.database.execute("ALTER TABLE letters RENAME TO letters_old");
    clock.advance(Duration.ofMinutes(10));

    JsonNode erasure =
        Eventually.eventually()
            .until(
                () -> shop.erasureOf(12),
                found ->
                    found
                        .path("found")
                        .findValuesAsText("place")
                        .equals(List.of(shop.source.table("letters_old"))));
    assertThat(erasure.path("timeline").findValuesAsText("event")).doesNotContain("done");
  }

  @Test
  @Tag("long")
  void aTransactionOfManyBatchesOpensOnlyThoseWhoStayDeleted() {
    shop.database.execute(
        "INSERT INTO users SELECT n, 'bulk' || n || '@example.org' FROM generate_series(1001, 13000) n",
        "BEGIN",
        "DELETE FROM users WHERE id > 1000",
        "INSERT INTO users SELECT n, 'bulk' || n || '@example.org' FROM generate_series(1004, 13000) n",
        "COMMIT");

    shop.await(1001, "verdict", "clean");
    shop.await(1003, "verdict", "clean");
    assertThat(shop.api().erasures())
        .extracting(erasure -> Integer.valueOf(erasure.key()))
        .filteredOn(key -> key > 1000)
        .containsExactlyInAnyOrder(1001, 1002, 1003);
  }

  @Test
  @Tag("long")
  void aFormerValueIsForgottenAfterNinetyDays() {
    shop.database.execute(
        "INSERT INTO notes VALUES (13, '"
            + ShopDeployment.email(13)
            + "'), (14, '"
            + ShopDeployment.email(14)
            + "')",
        "UPDATE users SET email = 'new' || email WHERE id IN (13, 14)");
    shop.deployment.catchUp();

    clock.advance(Duration.ofDays(89));
    shop.database.execute("DELETE FROM users WHERE id = 13");
    shop.await(13, "verdict", "residue");

    clock.advance(Duration.ofDays(2));
    shop.database.execute("DELETE FROM users WHERE id = 14");
    shop.await(14, "verdict", "clean");
  }

  @Test
  void theCommandOpensAnErasureAndWaitsForItsVerdict() {
    ProcessOutput output =
        shop.deployment.cli(
            "erasures", "open", "--subject", "user", "--key", "10", "--completed", "--wait");

    assertThat(output.exitCode()).isOne();
    assertThat(output.out())
        .contains("residue", shop.source.table("users"))
        .doesNotContain(ShopDeployment.email(10));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {"subject": "usr", "key": "11"}                                  | it has user
      {"subject": "user"}                                              | at least one of the identifiers
      {"subject": "user", "key": " "}                                  | key must be
      {"subject": "user", "key": 1.5}                                  | key must be
      {"subject": "user", "key": ["11"]}                               | key must be
      {"subject": "user", "identifiers": {"secret@x.org": ["a"]}}      | it has email, phone, name
      {"subject": "user", "key": 11, "identifiers": {"phone": ["secret"]}} | cannot be a person's phone
      {"subject": "user", "key": 11, "identifiers": {"email": [null]}} | identifiers.email
      """)
  void aBadRequestIsExplainedAndOpensNothing(String body, String explanation) {
    TestApiClient.Reply reply = shop.api().post("/api/v1/erasures", body);

    assertThat(reply.status()).isEqualTo(400);
    assertThat(reply.body()).contains(explanation).doesNotContain("secret");
    assertThat(shop.api().erasures("key=11")).isEmpty();
  }
}
