package io.afterimage.scenarios;

import static io.afterimage.scenarios.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.afterimage.testservers.Engine;
import io.afterimage.testservers.Login;
import io.afterimage.testservers.MovableClock;
import io.afterimage.testservers.TestDatabase;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What on-call is told stays true when the owner, the slot or the source changes. */
class TrueFindingsTest {
  @AutoClose private final Deployment deployment = new Deployment();
  private final MovableClock clock = new MovableClock(Instant.now());
  private final WatchedDatabase source = deployment.watch("main", Engine.POSTGRESQL.shared());
  private final TestDatabase database = source.database();

  @BeforeEach
  void setUp() {
    database.execute("CREATE TABLE notes (id int PRIMARY KEY)");
    deployment.setup();
  }

  @Test
  void aFindingGoesToTheNewOwnerOfItsTable() {
    try (WebhookInbox billing = new WebhookInbox()) {
      deployment.configure(
          "receivers: {billing: {type: webhook, url: '%s', secret: '%s'}}"
              .formatted(billing.url(), billing.secret()));
      ownedBy("content");
      start();
      Login rogue = database.createWriter("rogue");
      database.execute(rogue, "INSERT INTO notes VALUES (1)");
      eventually().until(() -> deployment.webhook().alerts().size() == 1);

      ownedBy("billing");
      eventually().until(() -> billing.alerts().size() == 1);
      JsonNode finding = billing.alerts().get(0).body().at("/data/findings/0");
      assertThat(finding.path("owner").asText()).isEqualTo("billing");
      assertThat(finding.toString())
          .contains("which billing owns", "dataset of_billing")
          .doesNotContain("content");

      clock.advance(Duration.ofHours(5));
      eventually().until(() -> billing.alerts().size() == 2);
      resolve(finding.path("id").asText()).json();
      eventually()
          .untilAsserted(
              () ->
                  assertThat(types(deployment.webhook()))
                      .containsExactly("finding.opened", "finding.resolved"));
    }
  }

  @Test
  void aLostSlotPagesWithTheSpanThatWasMissed() {
    start();
    deployment.catchUp();
    deployment.stop();
    dropSlot();
    String from = seconds(clock.instant());
    clock.advance(Duration.ofHours(3));
    start();

    eventually().until(() -> !deployment.webhook().alerts().isEmpty());
    assertThat(deployment.webhook().alerts().get(0).summary())
        .contains(
            "Writes to source main were missed, from about "
                + from
                + " to "
                + seconds(clock.instant()));
  }

  @Test
  @Tag("long")
  void aSlotThatIsLostDuringABacklogMissesAllSinceTheLastWriteThatWasRead() {
    start();
    deployment.catchUp();
    deployment.stop();
    Instant before = Instant.now();
    database.execute("INSERT INTO notes VALUES (0)");
    database.execute("INSERT INTO notes SELECT generate_series(1, 1500000)");
    Instant after = Instant.now();
    clock.advance(Duration.ofHours(3));
    deployment.launch(clock);
    eventually()
        .pollInterval(Duration.ofMillis(20))
        .until(() -> !deployment.api().writers().isEmpty());
    deployment.stop();
    dropSlot();
    start();

    assertThat(startOfGap("slot_lost")).isBetween(before, after);
  }

  @Test
  @Tag("long")
  void aGapInABacklogBeginsWhenItWasWrittenAndNotWhenItWasRead() {
    start();
    deployment.catchUp();
    deployment.stop();
    Instant stopped = clock.instant();
    database.execute("CREATE TABLE made AS SELECT 1 AS id");
    Instant made = Instant.now();
    clock.advance(Duration.ofHours(3));
    start();
    deployment.catchUp();

    assertThat(startOfGap("enrolled_late")).isBetween(stopped.minusSeconds(1), made);
  }

  @Test
  @Tag("long")
  void aSourceThatIsStillDownCannotBeResolved() {
    start();
    String reader = source.reader().name();
    database.execute(
        "ALTER ROLE " + reader + " NOLOGIN",
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = '" + reader + "'");
    eventually()
        .until(
            () -> {
              clock.advance(Duration.ofSeconds(10));
              return !deployment.webhook().alerts().isEmpty();
            });

    TestApiClient.Reply refusal =
        resolve(deployment.webhook().alerts().get(0).findings().get(0).id());
    assertThat(refusal.status()).isEqualTo(409);
    assertThat(refusal.body()).contains("resolves by itself");

    database.execute("ALTER ROLE " + reader + " LOGIN");
    eventually()
        .until(() -> deployment.api().findings("kind=coverage_gap", "state=open").isEmpty());
  }

  @Test
  @Tag("long")
  void aSourceThatIsNoLongerConfiguredIsNoLongerDownOrUnswept() {
    deployment.configure(
        "sources: {old: {url: '%s', password: wrong}}".formatted(database.url(source.reader())));
    deployment.ownership(
        "subjects: {user: {table: %s, key: id, identifiers: {id: token}, settle: 0s}}"
            .formatted(source.table("notes")));
    deployment.launch(clock);
    eventually()
        .ignoreExceptions()
        .until(
            () -> {
              deployment
                  .api()
                  .post("/api/v1/erasures", "{\"subject\": \"user\", \"key\": 7}")
                  .json();
              clock.advance(Duration.ofSeconds(10));
              return deployment.api().findings("table=old", "state=open").size() == 2;
            });

    deployment.stop();
    deployment.config().withObjectProperty("sources").remove("old");
    deployment.configure("{}");
    start();
    eventually().until(() -> deployment.api().findings("table=old", "state=open").isEmpty());
  }

  private void start() {
    deployment.launch(clock);
    deployment.awaitReady();
  }

  private void dropSlot() {
    eventually()
        .ignoreExceptions()
        .untilAsserted(
            () ->
                database.execute(
                    "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = current_database()"));
  }

  private Instant startOfGap(String cause) {
    return deployment.api().get("/api/v1/sources").json().findParents("cause").stream()
        .filter(gap -> gap.path("cause").asText().equals(cause))
        .map(gap -> Instant.parse(gap.path("from").asText()))
        .findFirst()
        .orElseThrow();
  }

  private void ownedBy(String service) {
    deployment.ownership(
        """
        services: {content: {}, billing: {receiver: billing}}
        datasets: {of_%s: {owner: %s, tables: [%s]}}
        """
            .formatted(service, service, source.table("notes")));
  }

  private TestApiClient.Reply resolve(String finding) {
    return deployment
        .api()
        .post("/api/v1/findings/" + finding + "/resolve", "{\"reason\": \"Done.\"}");
  }

  private static List<String> types(WebhookInbox inbox) {
    return inbox.alerts().stream().map(WebhookInbox.Call::type).toList();
  }

  private static String seconds(Instant time) {
    return Instant.ofEpochSecond(time.getEpochSecond()).toString();
  }
}
