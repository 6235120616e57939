package io.afterimage.scenarios;

import static io.afterimage.scenarios.Eventually.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.scenarios.ReleasedState.Origin;
import io.afterimage.scenarios.ReleasedState.Sources;
import io.afterimage.scenarios.TestApiClient.FindingItem;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Today's code opens the state that release 0.1.0 wrote. It uses none of the daemon's classes, and
 * a reply may have fields that the release's lacked.
 */
class UpgradeTest {
  private static final String FINDINGS = "findings?limit=1000";
  private static final String HISTORY = "history?limit=1000";

  private ReleasedState released;
  private TestApiClient api;

  @AfterEach
  void close() throws IOException {
    released.close();
  }

  @ParameterizedTest
  @EnumSource
  void everythingThatTheReleaseStoredIsShownWhole(Origin origin) throws Exception {
    prepare(origin);
    released.useUnreachableSources();
    released.install();
    released.deployment.launch(released.clock);
    if (origin == Origin.H2_BACKUP) {
      cli("tasks", "resume", "--reason", "nothing was lost");
    }
    // The sweep that the release left unfinished fails, and so do the reads of what it had found.
    eventually()
        .untilAsserted(
            () ->
                assertThat(api.findings("kind=coverage_gap", "table=cache", "state=open"))
                    .isNotEmpty());

    eventually().untilAsserted(() -> assertThat(changedReplies()).isEmpty());
    assertThat(api.get("/api/v1/erased-keys").body())
        .isEqualTo(released.expected.required("erased_keys").asText());
    assertThat(statusWithTheOldCookie()).isEqualTo(200);
    if (origin != Origin.POSTGRESQL) {
      Path file = released.deployment.folder().resolve("data/afterimage.mv.db");
      eventually()
          .alias("the file has lost the label of an ENUM")
          .until(() -> !Files.readString(file, ISO_8859_1).contains("'low'"));
    }
    requireTheQueuedAlerts();
    requireTheOldReportToVerify();
    requireTheHistoryToGoOn();
  }

  private List<String> changedReplies() {
    List<String> differences = new ArrayList<>();
    for (Map.Entry<String, JsonNode> reply : replies().properties()) {
      String path = reply.getKey();
      ObjectNode then = reply.getValue().deepCopy();
      ObjectNode now = (ObjectNode) get(path);
      leaveOutLaterChanges(path, then, now);
      leaveOutSetAside(then, now);
      differences.addAll(JsonMatcher.differences(path, then, onlyUnread(now)));
    }
    return differences;
  }

  @ParameterizedTest
  @EnumSource(names = {"H2_FILE", "POSTGRESQL"})
  void oldFingerprintsStillMatchAndOldErasuresGoOn(Origin origin) throws IOException {
    prepare(origin);
    Sources sources =
        released.useRealSources("INSERT INTO notes VALUES (101, 'ask gone101@example.org')");
    released.install();
    released.deployment.launch(released.clock);
    released.deployment.awaitReady();

    // The servers are not the ones that the release read, so everything is swept again.
    awaitFinding(erasureOf("user", 101), "residue", "accounts.public.notes");
    await(() -> assertThat(changedOutcomesBut(erasureOf("user", 101))).isEmpty());

    sources.accounts().execute("INSERT INTO notes VALUES (1, 'to User1@Example.org')");
    awaitFinding(erasureOf("user", 1), "reappearance", "accounts.public.notes");
    sources.support().execute("INSERT INTO tickets VALUES (7, 'low', '(202) 555-0107', NULL)");
    awaitFinding(erasureOf("user", 7), "reappearance", "support.upgrade_support.tickets");

    // Only the release saw this user's earlier address, which a note still has.
    sources.accounts().execute(ReleasedState.IDENTITY, "DELETE FROM users WHERE id = 13");
    await(() -> assertThat(api.erasures("subject=user", "key=13")).hasSize(1));
    String next = erasureOf("user", 13);
    assertThat(next).startsWith("er-28-");
    cli("erasures", "end-grace", next, "--reason", "it is no reload");
    awaitFinding(next, "residue", "accounts.public.notes");
    assertThat(api.writers("table=accounts.public.users", "writer=identity"))
        .as("the release counted eight deletes")
        .extracting(TestApiClient.WriterItem::deletes)
        .containsExactly(9L);

    String subscriber = open("subscriber", "dara.finch@example.org").required("id").asText();
    assertThat(replies().required("erasures/" + subscriber).get("state").asText())
        .isEqualTo("failed");
    sources.accounts().execute("DELETE FROM bounces");
    await(() -> assertThat(get("erasures/" + subscriber).get("state").asText()).isEqualTo("done"));

    assertThat(open("member", "8").required("holds").findValuesAsText("reason"))
        .containsExactly("case 15");

    String member = erasureOf("member", 2);
    assertThat(polledBy("shipping")).doesNotContain(member);
    api.post("/api/v1/erasures/" + member + "/tasks/events", "{\"state\": \"done\"}").json();
    await(() -> assertThat(polledBy("shipping")).contains(member));
  }

  /**
   * Only the server that the release read would make the daemon load its stored definitions. On
   * another one it stores the same tables anew, which shows that their form has not changed, but
   * for the labels of an ENUM.
   */
  @Test
  void mySqlTableDefinitionsAreStoredInTheSameForm() throws IOException {
    prepare(Origin.POSTGRESQL);
    released.useRealSources();
    released.install();
    JsonNode old = storedDefinitions();
    released.deployment.launch(released.clock);
    released.deployment.awaitReady();

    // The harness's marker table is the third.
    JsonNode now = eventually().until(this::storedDefinitions, tables -> tables.size() == 3);
    assertThat(old).hasSize(2);
    assertThat(old.toString()).contains("'low'");
    assertThat(now.toString()).doesNotContain("'low'");
    old.findParents("members").stream()
        .filter(column -> !column.get("members").isEmpty())
        .forEach(column -> ((ObjectNode) column).remove("members"));
    assertThat(JsonMatcher.differences("mysql_definition", old, now)).isEmpty();
  }

  private JsonNode storedDefinitions() {
    ObjectNode byTable = JsonTrees.MAPPER.createObjectNode();
    released
        .deployment
        .state()
        .strings("SELECT content FROM afterimage_state.mysql_definition")
        .stream()
        .map(JsonTrees::json)
        .forEach(definition -> byTable.set(definition.required("table").asText(), definition));
    return byTable;
  }

  private void prepare(Origin origin) {
    released = new ReleasedState(origin);
    api = released.api;
  }

  /**
   * Removes what rightly changes when no source can be read, such as an erasure's reasons. The test
   * on real sources compares those.
   */
  private static void leaveOutLaterChanges(String path, ObjectNode then, ObjectNode now) {
    if (path.equals(FINDINGS)) {
      // The release looked at the grants once more after it had replied.
      then.get("items")
          .valueStream()
          .filter(finding -> finding.get("kind").asText().equals("excess_privilege"))
          .forEach(finding -> ((ObjectNode) finding).remove("last_seen"));
      Set<String> old = Set.copyOf(then.findValuesAsText("id"));
      now.withArrayProperty("items")
          .removeIf(
              finding ->
                  finding.get("kind").asText().equals("coverage_gap")
                      && !old.contains(finding.get("id").asText()));
    } else if (path.startsWith("lineage")) {
      // The release listed no copy of an unknown identifier.
      now.withArrayProperty("items").removeIf(edge -> edge.get("from").asText().endsWith(".*"));
    } else if (path.equals(HISTORY)) {
      cutTo(then.get("items").size(), now.withArrayProperty("items"));
    } else if (Set.of("pending", "verifying", "failed").contains(then.path("state").asText())) {
      then.remove(List.of("reasons", "checked", "not_checked", "updated_at"));
      cutTo(then.get("timeline").size(), now.withArrayProperty("timeline"));
    }
  }

  private static void cutTo(int size, ArrayNode list) {
    while (list.size() > size) {
      list.remove(size);
    }
  }

  /** How the erasures' verdicts, and the grounds for them, differ from the release's. */
  private List<String> changedOutcomesBut(String id) {
    List<String> differences = new ArrayList<>();
    for (Map.Entry<String, JsonNode> reply : replies().properties()) {
      String path = reply.getKey();
      if (path.startsWith("erasures/") && !path.equals("erasures/" + id)) {
        // The release ended retention a day early.
        ObjectNode then =
            (ObjectNode)
                JsonTrees.json(reply.getValue().toString().replace("2047-05-30T", "2047-05-31T"));
        then.retain(
            "state", "verdict", "reasons", "found", "retained", "checked", "not_checked", "tasks");
        rewordApproval(then.withArrayProperty("reasons"));
        ObjectNode now = (ObjectNode) get(path);
        now.withArrayProperty("checked")
            .removeIf(place -> place.asText().contains(WatchedDatabase.MARKER));
        differences.addAll(JsonMatcher.differences(path, then, onlyUnread(now)));
      }
    }
    return differences;
  }

  /** Reasons are not stored but worded at each request, and the release had no privacy role. */
  private static void rewordApproval(ArrayNode reasons) {
    for (int i = 0; i < reasons.size(); i++) {
      if (reasons.get(i).asText().startsWith("The token portal made more requests")) {
        reasons.set(
            i,
            "portal made more requests in a short time than erasures.approval allows, so another"
                + " admin or privacy officer must approve this one.");
      }
    }
  }

  /** The release lists an identifier as looked for even if it is set aside. */
  private static void leaveOutSetAside(JsonNode then, JsonNode now) {
    for (JsonNode omission : now.path("not_checked")) {
      if (omission.path("kind").asText().equals("identifier")
          && then.path("identifiers") instanceof ArrayNode names) {
        names.removeIf(omission.path("place")::equals);
      }
    }
  }

  /** The release lists as not checked only what could not be read. */
  private static JsonNode onlyUnread(JsonNode erasure) {
    if (erasure.path("not_checked") instanceof ArrayNode list) {
      list.removeIf(one -> !one.path("kind").asText().equals("unread"));
    }
    return erasure;
  }

  private int statusWithTheOldCookie() throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(api.uri().resolve("/api/v1/holds"))
            .header("Cookie", released.expected.required("cookie").asText())
            .build();
    return HttpClient.newHttpClient()
        .send(request, HttpResponse.BodyHandlers.discarding())
        .statusCode();
  }

  /** They come first and under their old ids, and no old finding is announced a second time. */
  private void requireTheQueuedAlerts() {
    JsonNode queued = released.expected.required("alerts");
    List<WebhookInbox.Call> alerts =
        eventually()
            .until(released.deployment.webhook()::alerts, sent -> sent.size() > queued.size());
    ObjectNode first = JsonTrees.MAPPER.createObjectNode();
    alerts.subList(0, queued.size()).forEach(alert -> first.set(alert.id(), alert.body()));
    assertThat(JsonMatcher.differences("alerts", queued, first)).isEmpty();
    assertThat(alerts.subList(queued.size(), alerts.size()))
        .flatMap(WebhookInbox.Call::findings)
        .map(FindingItem::id)
        .doesNotContainAnyElementsOf(replies().required(FINDINGS).findValuesAsText("id"));
  }

  private void requireTheOldReportToVerify() throws IOException {
    assertThat(cli("erasures", "public-key"))
        .isEqualTo(Files.readString(ReleasedState.publicKey()));
    Path again = write("report.json", cli("erasures", "report", erasureOf("user", 1), "--json"));
    for (Path report : List.of(released.file("report.json"), again)) {
      InProcessCli.run(
              "erasures", "verify", report.toString(), "--key", "" + ReleasedState.publicKey())
          .orThrow();
    }
  }

  /** A new entry extends the old chain, and the history file gets no old entry again. */
  private void requireTheHistoryToGoOn() throws IOException {
    cli("holds", "release", "hold-2", "--reason", "after the upgrade");
    String history = cli("erasures", "history", "--json");
    assertThat(history).contains("after the upgrade");
    InProcessCli.run("erasures", "history", "--check", write("all.jsonl", history).toString())
        .orThrow();

    int old = replies().required(HISTORY).required("items").size();
    Path file = released.deployment.folder().resolve("history.jsonl");
    eventually()
        .ignoreExceptionsInstanceOf(IOException.class)
        .untilAsserted(
            () ->
                assertThat(Files.readAllLines(file))
                    .isEqualTo(cli("erasures", "history", "--json").lines().skip(old).toList()));
  }

  private void awaitFinding(String erasure, String kind, String table) {
    await(
        () ->
            assertThat(api.findings("erasure=" + erasure, "state=open"))
                .extracting(FindingItem::kind, FindingItem::table)
                .containsExactly(tuple(kind, table)));
  }

  /** Waits while the clock runs. */
  private void await(ThrowingRunnable assertion) {
    eventually()
        .untilAsserted(
            () -> {
              released.clock.advance(Duration.ofMillis(150));
              assertion.run();
            });
  }

  private JsonNode open(String subject, String key) {
    String request = "{\"subject\": \"%s\", \"key\": \"%s\"}".formatted(subject, key);
    return api.post("/api/v1/erasures", request).json();
  }

  private String erasureOf(String subject, int key) {
    return api.erasures("subject=" + subject, "key=" + key).get(0).id();
  }

  private List<String> polledBy(String service) {
    return get("tasks?service=" + service).findValuesAsText("erasure");
  }

  private JsonNode replies() {
    return released.expected.required("replies");
  }

  private JsonNode get(String path) {
    return api.get("/api/v1/" + path).json();
  }

  @CanIgnoreReturnValue
  private String cli(String... arguments) {
    return InProcessCli.runIn(released.deployment, arguments);
  }

  private Path write(String name, String text) throws IOException {
    return Files.writeString(released.deployment.folder().resolve(name), text);
  }
}
