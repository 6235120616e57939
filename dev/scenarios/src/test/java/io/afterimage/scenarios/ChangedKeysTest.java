package io.afterimage.scenarios;

import static io.afterimage.scenarios.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.afterimage.testservers.Engine;
import io.afterimage.testservers.MovableClock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/** Under default settings, a living person is safe though she or her key has changed hands. */
@Tag("long")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ChangedKeysTest {
  private static final Duration WINDOW = Duration.ofMinutes(5);

  private final Deployment deployment = new Deployment();
  private final MovableClock clock = new MovableClock(Instant.parse("2038-01-04T09:00:00Z"));
  private final WatchedDatabase source = deployment.watch("main", Engine.POSTGRESQL.shared());
  private final TestApiClient api = deployment.api();

  @BeforeAll
  void start() {
    source
        .database()
        .execute(
            "CREATE TABLE users (id int PRIMARY KEY, shop int, email text, nick text, gone boolean)",
            "CREATE TABLE posts (id serial PRIMARY KEY, author int, email text, body text)",
            "INSERT INTO users SELECT n, 1, 'user' || n || '@example.org', 'nickname' || n FROM generate_series(1, 20) n");
    deployment.ownership(
        """
        services:
          identity: {logins: [%s], erase_via: poll}
        datasets:
          people: {owner: identity, mode: observe, tables: ['%s']}
        subjects:
          user:
            table: %s
            key: id
            scope: shop
            erased_when: {column: gone}
            identifiers: {email: email, nick: name}
            references:
              - {column: %s.author, identifiers: {email: email}}
        """
            .formatted(
                source.database().server().admin().name(),
                source.table("*"),
                source.table("users"),
                source.table("posts")));
    InProcessCli.setup(deployment, source);
    launch();
  }

  @AfterAll
  void stop() {
    deployment.close();
  }

  @Test
  void aReloadUnderANewKeyHoldsTheTaskUntilSomebodyAsks() {
    delete(2);
    write("INSERT INTO users VALUES (1002, 1, 'user2@example.org', 'nickname2')");
    deployment.stop();
    launch();
    clock.advance(WINDOW);
    awaitHeld(2);

    request(2);
    await(() -> assertThat(polled()).contains("2"));
    assertThat(exported()).contains("2");
  }

  @Test
  void aReloadThatIsReadOnlyAfterTheWindowHoldsTheTaskToo() {
    delete(3);
    deployment.stop();
    source
        .database()
        .execute(
            "INSERT INTO posts (author, body) SELECT 1, 'a backlog' FROM generate_series(1, 20000)",
            "DELETE FROM posts WHERE author = 1",
            "INSERT INTO users VALUES (1003, 1, 'user3@example.org', 'nickname3')");
    clock.advance(WINDOW.multipliedBy(2));
    deployment.launch(clock);
    awaitHeld(3);
  }

  @Test
  void aReloadThatInsertsFirstHoldsTheTaskToo() {
    write(
        "INSERT INTO users VALUES (1011, 1, 'User11@example.org'), (1012, 1, 'user12@example.org')",
        "UPDATE users SET gone = true WHERE id = 12");
    delete(11);
    clock.advance(WINDOW);

    awaitHeld(11);
    awaitHeld(12);
  }

  @Test
  void herAddressInAnotherTenantOrInAMarkedRowHoldsNothing() {
    write("INSERT INTO users VALUES (2004, 1, 'user4@example.org', NULL, true)");
    delete(4);
    write("INSERT INTO users VALUES (1004, 2, 'user4@example.org', 'nickname4')");
    clock.advance(WINDOW);

    await(() -> assertThat(polled()).contains("4"));
    assertThat(exported()).contains("4");
  }

  @Test
  void aNewcomerInHerMarkedRowGetsNoTask() {
    request(6);
    await(() -> assertThat(polled()).contains("6"));
    write(
        "UPDATE users SET gone = true, email = NULL, nick = NULL WHERE id = 6",
        "UPDATE users SET gone = NULL, email = 'sixth@example.net' WHERE id = 6");

    assertKeyTaken(6);
  }

  @Test
  void aRowWithNoIdentifiersIsNobodysUntilItIsFilledIn() {
    delete(7);
    delete(8);
    write(
        "UPDATE users SET gone = true, email = NULL, nick = NULL WHERE id = 10",
        "UPDATE users SET gone = NULL WHERE id = 10",
        "INSERT INTO users VALUES (7, 1), (8, 1)");
    assertThat(Stream.of(7, 8, 10).map(this::stateOf)).containsOnly("pending");

    write(
        "UPDATE users SET email = 'newcomer' || id || '@example.net' WHERE id IN (7, 10)",
        "UPDATE users SET email = 'user8@example.org' WHERE id = 8");

    assertKeyTaken(7);
    assertKeyTaken(10);
    assertThat(stateOf(8)).isEqualTo("cancelled");
  }

  @Test
  void aRowWithNoIdentifiersHoldsARequestedTaskUntilSomebodyAsksAgain() {
    request(9);
    await(() -> assertThat(polled()).contains("9"));
    write("DELETE FROM users WHERE id = 9", "INSERT INTO users VALUES (9, 1)");
    assertThat(polled()).doesNotContain("9");

    request(9);
    await(() -> assertThat(polled()).contains("9"));
  }

  /** Last, since every delete in the next minute of the database's clock would wait too. */
  @Test
  @Order(Integer.MAX_VALUE)
  void approvingAMassDeleteGivesOutNobodyWhoLivesUnderANewKey() {
    String fill =
        "INSERT INTO users SELECT n + %d, 1, 'many' || n || '@example.org' FROM generate_series(1, %d) n";
    write(fill.formatted(100, 25), fill.formatted(200, 24), "DELETE FROM users WHERE id / 100 = 1");
    eventually().until(() -> api.items("approvals").size() == 25);
    clock.advance(WINDOW);

    InProcessCli.runIn(
        deployment, "erasures", "approve", "--all-from", "mass-delete", "--reason", "a slip");

    awaitHeld(101);
    await(() -> assertThat(polled()).filteredOn(key -> key.length() == 3).containsExactly("125"));
  }

  /** Late, since the gap is everybody's. */
  @Test
  @Order(Integer.MAX_VALUE - 1)
  void aNewcomerWhomTheStreamMissedIsNoResidueButHerOwnRowIs() {
    delete(16);
    String cleanOne = "/api/v1/erasures/" + erasure(16).get("id").asText();
    api.post(cleanOne + "/end-grace", "{\"reason\": \"a test\"}").json();
    api.post(cleanOne + "/complete", "").json();
    await(() -> assertThat(erasure(16).get("verdict").asText()).isEqualTo("clean"));
    delete(14);
    delete(15);
    delete(13);
    request(17);
    write("UPDATE users SET gone = true WHERE id = 17");
    deployment.stop();
    eventually()
        .ignoreExceptions()
        .untilAsserted(
            () ->
                source
                    .database()
                    .execute(
                        "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = current_database()"));
    source
        .database()
        .execute(
            "INSERT INTO users VALUES (14, 1, 'stranger@example.org', 'nickname14')",
            "INSERT INTO posts (author, email, body) VALUES (14, 'stranger@example.org', 'his')",
            "INSERT INTO users VALUES (1013, 1, 'user13@example.org', 'nickname13')",
            "UPDATE users SET gone = NULL, email = 'next@example.org', nick = NULL WHERE id = 17",
            "INSERT INTO users VALUES (16, 1, 'another@example.org', 'somebody')",
            "INSERT INTO users VALUES (15, 1, 'user15@example.org', 'nickname15')");
    launch();
    clock.advance(WINDOW);

    await(
        () -> {
          assertThat(polled()).doesNotContain("13", "14", "15", "17");
          assertThat(erasure(17).get("reasons").toString()).contains("given the key");
          assertThat(erasure(14).get("reasons").toString())
              .as("%s", erasure(14))
              .contains("given the key");
          assertThat(erasure(16).get("reasons").toString()).contains("given the key");
          assertThat(erasure(15).get("verdict").asText()).isEqualTo("residue");
        });
    assertThat(exported()).doesNotContain("14", "15", "17");
    awaitHeld(13);
    List<TestApiClient.FindingItem> findings = findingsOf(14);
    assertThat(findings)
        .extracting(TestApiClient.FindingItem::kind)
        .containsExactly("identifier_reused");

    api.post("/api/v1/findings/" + findings.get(0).id() + "/resolve", "{\"reason\": \"his\"}")
        .json();
    await(() -> assertThat(erasure(14).get("verdict").asText()).isEqualTo("clean"));
    assertThat(findingsOf(14)).hasSize(1);
    assertThat(findingsOf(15))
        .extracting(TestApiClient.FindingItem::kind)
        .containsExactly("residue");
  }

  private List<TestApiClient.FindingItem> findingsOf(int key) {
    return api.findings("erasure=" + erasure(key).get("id").asText());
  }

  private void assertKeyTaken(int key) {
    assertThat(polled()).doesNotContain(String.valueOf(key));
    assertThat(exported()).doesNotContain(String.valueOf(key));
    assertThat(stateOf(key)).isNotEqualTo("cancelled");
    assertThat(findingsOf(key))
        .extracting(TestApiClient.FindingItem::kind)
        .containsExactly("identifier_reused");
  }

  private String stateOf(int key) {
    return erasure(key).get("state").asText();
  }

  private void request(int key) {
    api.post("/api/v1/erasures", "{\"subject\": \"user\", \"key\": %d}".formatted(key)).json();
  }

  private void awaitHeld(int key) {
    await(
        () -> {
          if (polled().contains(String.valueOf(key))) {
            throw new IllegalStateException("The key was given out");
          }
          assertThat(erasure(key).at("/tasks/0/state").asText()).isEqualTo("held");
        });
    assertThat(erasure(key).at("/tasks/0/problem").asText())
        .contains("under another key", "cancel", "erasures open");
    assertThat(exported()).doesNotContain(String.valueOf(key));
  }

  private void launch() {
    deployment.launch(clock);
    deployment.awaitReady();
  }

  private void delete(int key) {
    write("DELETE FROM users WHERE id = " + key);
    eventually().until(() -> !api.erasures("subject=user", "key=" + key).isEmpty());
  }

  private void write(String... statements) {
    source.database().execute(statements);
    deployment.catchUp();
  }

  private JsonNode erasure(int key) {
    String id = api.erasures("subject=user", "key=" + key).get(0).id();
    return api.get("/api/v1/erasures/" + id).json();
  }

  private List<String> polled() {
    return api.items("tasks", "service=identity").stream()
        .map(task -> task.get("key").asText())
        .toList();
  }

  private List<String> exported() {
    return InProcessCli.runIn(deployment, "erasures", "export", "--json")
        .lines()
        .map(line -> JsonTrees.json(line).get("key").asText())
        .toList();
  }

  /** Waits while the clock runs. */
  private void await(ThrowingRunnable assertion) {
    eventually()
        .untilAsserted(
            () -> {
              clock.advance(Duration.ofSeconds(20));
              assertion.run();
            });
  }
}
