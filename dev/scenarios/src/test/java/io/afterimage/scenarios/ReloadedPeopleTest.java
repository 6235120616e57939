package io.afterimage.scenarios;

import static io.afterimage.scenarios.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.testservers.Engine;
import io.afterimage.testservers.MovableClock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/** Under default settings, no key is given out while its row may be on its way back, or unseen. */
@Tag("long")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ReloadedPeopleTest {
  private static final Duration WINDOW = Duration.ofMinutes(5);
  private static final List<String> TABLES =
      List.of(
          "quick", "marked", "stalled", "twice", "paused", "swept", "many", "offline", "nightly");

  private final Deployment deployment = new Deployment();
  private final MovableClock clock = new MovableClock(Instant.parse("2038-01-04T09:00:00Z"));
  private final WatchedDatabase source = deployment.watch("main", Engine.POSTGRESQL.shared());
  private final TestApiClient api = deployment.api();

  @BeforeAll
  void start() {
    for (String table : TABLES) {
      source
          .database()
          .execute(
              "CREATE TABLE %s (id int PRIMARY KEY, email text, gone boolean)".formatted(table),
              fill(table, 1, 3));
    }
    deployment.configure("sources: {main: {sweep_only: ['*.swept']}}");
    deployment.ownership(rules(", erase_via: poll"));
    InProcessCli.setup(deployment, source);
    deployment.launch(clock);
    deployment.awaitReady();
  }

  @AfterAll
  void stop() {
    deployment.close();
  }

  @Test
  void aSmallReloadGivesOutOnlyTheKeyThatStaysAway() {
    write("DELETE FROM quick");
    awaitOpened("quick", 3);
    assertThat(givenOut("quick")).isEmpty();

    write(fill("quick", 1, 2));
    clock.advance(WINDOW);

    await(() -> assertThat(givenOut("quick")).containsExactly("task 3", "export 3"));
    assertThat(api.erasures("subject=quick", "state=cancelled")).hasSize(2);
  }

  @Test
  void aReloadInOneTransactionUsesANumberOnlyForWhoeverStaysAway() {
    int people = 10_000;
    write(fill("nightly", 4, people));
    for (int night = 1; night <= 2; night++) {
      write(
          "BEGIN",
          "DELETE FROM nightly",
          fill("nightly", 1, people / 2 - night),
          fill("nightly", people / 2 + 1, people),
          "COMMIT");
      awaitOpened("nightly", night);
    }
    List<TestApiClient.ErasureItem> all = api.erasures();
    assertThat(all.get(0).key()).isEqualTo("4999");
    assertThat(all.get(0).id()).startsWith("er-" + all.size() + "-");
    assertThat(awaitingApproval("nightly")).isZero();
  }

  @Test
  void aMarkWaitsTooUnlessSomebodyAsks() {
    write("UPDATE marked SET gone = true WHERE id < 3");
    assertThat(givenOut("marked")).isEmpty();

    request("marked", 1, "");

    await(() -> assertThat(givenOut("marked")).containsExactly("task 1", "export 1"));
  }

  @Test
  void aTableThatStaysEmptyIsAMassDelete() {
    write("DELETE FROM stalled");
    awaitOpened("stalled", 3);
    clock.advance(WINDOW);
    await(() -> assertThat(awaitingApproval("stalled")).isEqualTo(3));
    assertThat(api.findings("kind=delete_spike", "table=" + source.table("stalled"), "state=open"))
        .hasSize(1);

    write(fill("stalled", 1, 2));
    clock.advance(Duration.ofHours(2));
    assertThat(api.erasures("subject=stalled", "state=cancelled")).hasSize(2);
    assertThat(givenOut("stalled")).isEmpty();

    cli("erasures", "approve", "--all-from", "mass-delete", "--reason", "one has left");
    await(() -> assertThat(givenOut("stalled")).containsExactly("task 3", "export 3"));
  }

  @Test
  void aRowThatCameBackLateIsSafeInTheNextReload() {
    write("DELETE FROM twice WHERE id = 1");
    awaitOpened("twice", 1);
    clock.advance(WINDOW);
    await(() -> assertThat(givenOut("twice")).contains("task 1"));

    write(fill("twice", 1, 1), "DELETE FROM twice WHERE id = 1");
    assertThat(givenOut("twice")).isEmpty();

    clock.advance(WINDOW);
    await(() -> assertThat(givenOut("twice")).contains("task 1"));
  }

  @Test
  void aRequestedTaskWaitsWhileANewcomerCouldTakeTheKeyUnseen() {
    request("paused", 1, "");
    request("paused", 2, "");
    write("DELETE FROM paused WHERE id < 3");
    cli("sources", "pause", "main");
    try {
      source.database().execute("INSERT INTO paused VALUES (1, 'newcomer@example.org')");
      assertThat(polled("paused")).isEmpty();
    } finally {
      cli("sources", "resume", "main");
      deployment.awaitReady();
    }
    await(() -> assertThat(givenOut("paused")).containsExactly("task 2", "export 2"));
  }

  @Test
  void aNewcomerInATableThatIsOnlySweptGetsNoTask() {
    request("swept", 1, "");
    assertThat(givenOut("swept")).containsExactly("task 1", "export 1");

    write("DELETE FROM swept WHERE id = 1", "INSERT INTO swept VALUES (1, 'next@example.org')");
    assertThat(givenOut("swept")).isEmpty();

    request("swept", 1, ", \"identifiers\": {\"email\": [\"next@example.org\"]}");
    await(() -> assertThat(givenOut("swept")).contains("task 1"));
  }

  /** Late, since every delete in the next minute of the database's clock would wait too. */
  @Test
  @Order(Integer.MAX_VALUE - 1)
  void theFirstOfManyWhoAreDeletedOneByOneWaitForApprovalToo() {
    write(fill("many", 4, 26));
    write(
        IntStream.rangeClosed(1, 25)
            .mapToObj(id -> "DELETE FROM many WHERE id = " + id)
            .toArray(String[]::new));

    eventually().untilAsserted(() -> assertThat(awaitingApproval("many")).isEqualTo(25));
    assertThat(givenOut("many")).isEmpty();
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void whereNoServiceTakesTasksOnlyTheExportWaits() {
    deployment.ownership(rules(""));
    await(() -> assertThat(api.get("/api/v1/tasks?service=identity").status()).isEqualTo(404));

    write(
        "INSERT INTO offline (id, email) SELECT 1003, email FROM offline WHERE id = 3",
        "DELETE FROM offline WHERE id <= 3");
    awaitOpened("offline", 3);
    assertThat(api.erasures("subject=offline", "state=processing")).hasSize(3);
    assertThat(exported("offline")).isEmpty();

    write(fill("offline", 1, 1));
    clock.advance(WINDOW);
    await(() -> assertThat(exported("offline")).containsExactly("export 2"));
  }

  private String rules(String eraseVia) {
    StringBuilder rules =
        new StringBuilder(
            """
            services:
              identity: {logins: [a]%s}
            datasets:
              people: {owner: identity, mode: observe, tables: ['%s']}
            subjects:
            """
                .formatted(eraseVia, source.table("*")));
    for (String table : TABLES) {
      rules.append(
          "  %s: {table: %s, key: id, identifiers: {email: email}, erased_when: {column: gone}}\n"
              .formatted(table, source.table(table)));
    }
    return rules.toString();
  }

  private static String fill(String table, int first, int last) {
    return "INSERT INTO %1$s SELECT n, '%1$s' || n || '@example.org' FROM generate_series(%2$d, %3$d) n"
        .formatted(table, first, last);
  }

  private void write(String... statements) {
    source.database().execute(statements);
    deployment.catchUp();
  }

  /** A delete whose transaction spans two batches opens a moment after it has been read. */
  private void awaitOpened(String subject, int count) {
    eventually().until(() -> api.erasures("subject=" + subject).size() == count);
  }

  private void request(String subject, int key, String more) {
    api.post(
            "/api/v1/erasures",
            "{\"subject\": \"%s\", \"key\": %d%s}".formatted(subject, key, more))
        .json();
  }

  private List<String> givenOut(String subject) {
    return ImmutableList.copyOf(Iterables.concat(polled(subject), exported(subject)));
  }

  private List<String> polled(String subject) {
    return api.items("tasks", "service=identity").stream()
        .filter(task -> task.get("subject").asText().equals(subject))
        .map(task -> "task " + task.get("key").asText())
        .toList();
  }

  private List<String> exported(String subject) {
    return cli("erasures", "export", "--subject", subject, "--json")
        .lines()
        .map(line -> "export " + JsonTrees.json(line).get("key").asText())
        .toList();
  }

  private long awaitingApproval(String subject) {
    return api.items("erasures", "subject=" + subject).stream()
        .map(erasure -> erasure.get("awaits_approval"))
        .filter(JsonNode::asBoolean)
        .count();
  }

  @CanIgnoreReturnValue
  private String cli(String... arguments) {
    return InProcessCli.runIn(deployment, arguments);
  }

  /** Waits while the clock runs. */
  private void await(ThrowingRunnable assertion) {
    eventually()
        .untilAsserted(
            () -> {
              clock.advance(Duration.ofMillis(500));
              assertion.run();
            });
  }
}
