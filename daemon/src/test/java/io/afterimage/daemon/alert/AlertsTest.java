package io.afterimage.daemon.alert;

import static io.afterimage.daemon.alert.AlertFixture.USERS;
import static io.afterimage.daemon.alert.AlertFixture.residue;
import static io.afterimage.daemon.alert.AlertFixture.webhook;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.afterimage.core.state.StateBackend;
import io.afterimage.core.state.h2.H2Backend;
import io.afterimage.daemon.alert.LocalService.Answer;
import io.afterimage.daemon.alert.LocalService.Request;
import io.afterimage.tracker.finding.FindingKind;
import io.afterimage.tracker.finding.FindingState;
import io.afterimage.tracker.finding.Severity;
import io.afterimage.tracker.finding.Sighting;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AlertsTest {
  private static final String POSTS = "shop.content.posts";
  private static final String OPENED = "finding.opened";
  private static final String RESOLVED = "finding.resolved";

  @AutoClose private final LocalService hook = new LocalService(ServiceRules::webhook);
  @AutoClose private final LocalService other = new LocalService(ServiceRules::webhook);
  private AlertFixture fixture;

  @BeforeEach
  void start(@TempDir Path folder) {
    fixture = new AlertFixture(storage(folder));
    fixture.start(webhook("default", hook, ""));
  }

  StateBackend storage(Path folder) {
    return H2Backend.open(folder);
  }

  @AfterEach
  void stop() {
    fixture.close();
  }

  @Test
  void aMillionRogueWritesSendOneMessageThatSaysEverything() {
    for (int batch = 0; batch < 100; batch++) {
      fixture.report(fixture.rogueWrite(USERS, "content").count(10_000));
      fixture.settle();
    }
    fixture.pass(Duration.ofHours(3));

    String id = fixture.rogueWrite(USERS, "content").id();
    assertThat(hook.all("/type")).containsExactly(OPENED);
    assertThat(hook.all("/data/findings/0/writer")).containsExactly("content");
    assertThat(hook.all("/data/findings/0/link"))
        .containsExactly(AlertFixture.CONSOLE + "/#/findings/" + id);
    assertThat(hook.all("/data/text"))
        .containsExactly(
            """
        [CRITICAL] Afterimage: content writes accounts.public.users without being registered.
        Writer: content (login content_app; evidence: stamp)
        Where: accounts.public.users (update of nickname)
        Owner: identity
        Seen: first 2026-03-02 09:00:00 UTC, last 2026-03-02 09:00:00 UTC
        Count: 10,000
        Next: Stop it or register it.
        Log position: 0/1
        https://afterimage.example/#/findings/"""
                + id);
  }

  @Test
  void twoThousandFailedErasuresTricklingIntoFivePlacesSendThreeMessages() {
    List<Sighting> all = new ArrayList<>();
    for (int erasure = 0; erasure < 2000; erasure += 20) {
      int step = erasure / 20;
      Sighting[] some =
          IntStream.range(erasure, erasure + 20)
              .mapToObj(n -> residue("shop.content.t" + step % 5, n))
              .toArray(Sighting[]::new);
      all.addAll(List.of(some));
      fixture.report(some);
      fixture.pass(step < 20 ? Duration.ofSeconds(2) : Duration.ofMinutes(2));
    }
    assertThat(hook.all("/data/summary"))
        .containsExactly(
            "20 residue findings in shop.content.t0.",
            "40 residue findings in 2 places.",
            "320 residue findings in 5 places.");
    assertThat(
            hook.accepted.stream()
                .limit(3)
                .flatMap(request -> request.json().findValuesAsText("id").stream()))
        .hasSize(140)
        .doesNotHaveDuplicates();

    fixture.decide(FindingState.RESOLVED, all.toArray(Sighting[]::new));
    fixture.settle();
    assertThat(hook.all("/type")).containsExactly(OPENED, OPENED, OPENED, RESOLVED);
    assertThat(hook.accepted.get(3).at("/data/total")).isEqualTo("2000");
  }

  @Test
  void aNewFindingWaitsOnlyBrieflyOnceAllOthersAreAcknowledged() {
    for (int erasure = 0; erasure < 3; erasure++) {
      fixture.report(residue(POSTS, erasure));
      fixture.pass(Duration.ofMinutes(10));
    }
    fixture.decide(
        FindingState.ACKNOWLEDGED, residue(POSTS, 0), residue(POSTS, 1), residue(POSTS, 2));
    fixture.report(residue(POSTS, 3));
    fixture.settle();
    assertThat(hook.all("/data/findings/0/erasure")).containsExactly("e0", "e1", "e2", "e3");
  }

  @Test
  void aWriterThatSpreadsOverManyTablesEndsInADigest() {
    for (int table = 0; table < 30; table++) {
      fixture.report(fixture.rogueWrite("shop.content.t" + table, "script"));
      fixture.settle();
    }
    fixture.report(fixture.rogueWrite("shop.content.t0", "another"));
    fixture.pass(Duration.ofMinutes(10));
    assertThat(hook.all("/data/total")).hasSize(12).endsWith("1", "20");
    assertThat(hook.accepted.get(10).at("/data/findings/0/writer")).isEqualTo("another");
  }

  @Test
  void routesByOwnerAndSeverity() {
    fixture.start(
        webhook("default", hook, "min_severity: warning") + webhook("identity", other, ""));
    fixture.report(
        fixture.rogueWrite(USERS, "content"),
        new Sighting(FindingKind.UNATTRIBUTED_WRITE, USERS, ""),
        new Sighting(FindingKind.UNATTRIBUTED_WRITE, POSTS, ""),
        new Sighting(FindingKind.UNOWNED_TABLE, "shop.misc.notes", ""));
    fixture.settle();
    assertThat(other.all("/data/findings/0/kind")).containsExactly("unregistered_writer");
    assertThat(hook.all("/data/findings/0/table")).containsExactly(POSTS);

    fixture.report(
        new Sighting(FindingKind.UNATTRIBUTED_WRITE, POSTS, "").severity(Severity.CRITICAL));
    fixture.settle();
    assertThat(hook.all("/data/findings/0/severity")).containsExactly("warning", "critical");
  }

  @Test
  void remindsUntilAcknowledgedAndThenTellsTheEnd() {
    Sighting rogue = fixture.rogueWrite(USERS, "content");
    fixture.report(rogue);
    fixture.settle();
    fixture.report(fixture.rogueWrite(USERS, "content").count(6));
    fixture.pass(Duration.ofHours(4));
    assertThat(hook.all("/data/reminder")).containsExactly("false", "true");
    assertThat(hook.all("/data/findings/0/count")).containsExactly("1", "7");

    fixture.decide(FindingState.ACKNOWLEDGED, rogue);
    fixture.pass(Duration.ofHours(9));
    fixture.decide(FindingState.RESOLVED, rogue);
    fixture.pass(Duration.ofHours(9));
    assertThat(hook.all("/type")).containsExactly(OPENED, OPENED, RESOLVED);
    assertThat(hook.accepted.get(2).at("/data/text")).contains("Ended: resolved by ops: Handled.");
    assertThat(fixture.store.read(AlertTopicTable::all)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    ", content_app, , give content.",
    ", content_*, , give content.",
    ", Content, , give content.",
    ", CONTENT_APP, , give content.",
    ", , content_app, No service has that name",
    "users, , , source.schema.table",
    "shop.posts, , , source.schema.table",
    "public.users, , , source.schema.table",
    "public.user*, , , source.schema.table",
    "shpo.content.posts, , , source.schema.table",
    "shop2.content.*, , , source.schema.table",
    "shopping*, , , source.schema.table",
    "content, , , source.schema.table",
    "content.*, , , source.schema.table"
  })
  void aSilenceThatCouldMatchNothingIsRefused(
      @Nullable String table, @Nullable String writer, @Nullable String owner, String advice) {
    var request = new SilenceRequest(null, table, writer, owner, "Known", null, "7d");

    assertThatThrownBy(() -> fixture.alerts.silence(request, "ops")).hasMessageContaining(advice);
  }

  @ParameterizedTest
  @CsvSource({
    ", SHOP.content.not_made_yet",
    ", sh*",
    ", *.posts",
    ", shop",
    ", state",
    ", removed.public.users",
    "TASK_FAILED, content"
  })
  void aSilenceOnAPlaceThatFindingsCanHaveIsTaken(@Nullable FindingKind kind, String table) {
    fixture.report(fixture.rogueWrite("removed.public.users", "script"));
    var request = new SilenceRequest(kind, table, null, null, "Known", null, "7d");

    assertThat(fixture.alerts.silence(request, "ops").table()).isEqualTo(table);
  }

  @Test
  void aSilenceOnALoginThatGoesByItsRoleOrFamilyIsRefused() {
    fixture.report(fixture.rogueWrite("shop.content.posts", "billing"));

    assertThatThrownBy(
            () ->
                fixture.alerts.silence(
                    new SilenceRequest(null, null, "billing_app", null, "Known", null, "7d"),
                    "ops"))
        .hasMessageContaining("give billing.");
  }

  @Test
  void aSilenceHoldsWhatItMatchesUntilItExpiresOrIsEnded() {
    var unused =
        fixture.alerts.silence(
            new SilenceRequest(null, "shop.content.*", null, null, "Backfill", null, "2h"), "ops");
    Silence byWriter =
        fixture.alerts.silence(
            new SilenceRequest(null, null, "scr*", "identity", "Known", null, "7d"), "ops");
    Sighting passing = fixture.rogueWrite("shop.content.likes", "editor");
    fixture.report(
        fixture.rogueWrite(POSTS, "editor"),
        passing,
        fixture.rogueWrite(USERS, "script"),
        fixture.rogueWrite(USERS, "content"));
    fixture.settle();
    fixture.decide(FindingState.RESOLVED, passing);
    fixture.pass(Duration.ofHours(1));
    assertThat(hook.all("/data/findings/0/writer")).containsExactly("content");

    fixture.pass(Duration.ofHours(1));
    assertThat(fixture.alerts.silences()).containsExactly(byWriter);
    assertThat(fixture.alerts.endSilence(byWriter.id())).isEqualTo(byWriter);
    fixture.settle();
    assertThat(hook.all("/data/findings/0/writer")).containsExactly("content", "editor", "script");
    assertThat(hook.all("/data/total")).containsOnly("1");
  }

  @Test
  void theSameSilenceAgainCanOnlyProlongIt() {
    BiFunction<String, String, Silence> silence =
        (table, period) ->
            fixture.alerts.silence(
                new SilenceRequest(null, table, null, null, "For " + period, null, period), "ops");
    Silence first = silence.apply("shop.content.*", "2h");

    assertThat(silence.apply(" SHOP.content.*", "1h")).isEqualTo(first);
    Silence longer = silence.apply("shop.content.*", "3h");
    assertThat(longer)
        .extracting(Silence::id, Silence::reason, Silence::until)
        .containsExactly(first.id(), "For 3h", first.until().plus(Duration.ofHours(1)));
    assertThat(fixture.alerts.silences()).containsExactly(longer);
  }

  @Test
  void manyUnlistedLoginsArePacedTogetherAndDelayNoService() {
    Silence silence =
        fixture.alerts.silence(
            new SilenceRequest(null, null, "login_20", null, "Known", null, "7d"), "ops");
    for (int login = 0; login < 30; login++) {
      fixture.report(fixture.rogueWrite(USERS, "login_" + login));
      fixture.settle();
    }
    assertThat(hook.accepted).hasSize(10);

    fixture.report(fixture.rogueWrite(USERS, "content"));
    fixture.pass(Duration.ofMinutes(10));
    assertThat(hook.all("/data/findings/0/writer").get(10)).isEqualTo("content");
    assertThat(hook.all("/data/summary").get(11))
        .isEqualTo(
            "19 unregistered writer findings in "
                + USERS
                + ", written by several unlisted logins.");

    var unused = fixture.alerts.endSilence(silence.id());
    fixture.pass(Duration.ofMinutes(10));
    assertThat(hook.all("/data/findings/0/writer")).hasSize(13).endsWith("login_20");
  }

  @Test
  void aDeadReceiverDelaysNoOtherAndLosesNothing() {
    fixture.start(webhook("default", hook, "") + webhook("identity", other, ""));
    other.follow(request -> Answer.refuse(503, request.url().toString()));
    Sighting rogue = fixture.rogueWrite(USERS, "content");
    fixture.report(rogue);
    fixture.decide(FindingState.RESOLVED, rogue);
    fixture.report(fixture.rogueWrite(POSTS, "script"));

    await()
        .atMost(Duration.ofSeconds(30))
        .until(() -> hook.accepted.size() == 1 && fixture.status("identity").failures() > 1);
    assertThat(fixture.status("identity"))
        .extracting(ReceiverStatus::state, ReceiverStatus::queued, ReceiverStatus::problem)
        .containsExactly(ReceiverStatus.State.FAILING, 2L, "It answered HTTP 503.");

    fixture.stop();
    other.follow(ServiceRules::webhook);
    fixture.start(webhook("default", hook, "") + webhook("identity", other, ""));
    fixture.settle();
    assertThat(other.all("/type")).containsExactly(OPENED, RESOLVED);
    Request first = other.attempts.get(0);
    assertThat(other.accepted.get(0).header("webhook-id")).isEqualTo(first.header("webhook-id"));
    assertThat(other.accepted.get(0).body()).isEqualTo(first.body());
    assertThat(fixture.status("identity").state()).isEqualTo(ReceiverStatus.State.OK);
  }

  @Test
  void whatHappenedWhileDeliveryWasDownIsToldInOrder() {
    fixture.stop();
    Sighting rogue = fixture.rogueWrite(USERS, "content");
    fixture.report(rogue);
    fixture.decide(FindingState.RESOLVED, rogue);
    fixture.report(rogue);
    fixture.start(webhook("default", hook, ""));
    fixture.settle();
    assertThat(hook.all("/type")).containsExactly(OPENED, RESOLVED, OPENED);
  }

  @Test
  void aReceiverThatIsAddedOrTakesOverIsSentWhatIsStillOpen() {
    fixture.start("{}");
    fixture.report(fixture.rogueWrite(USERS, "content"));
    fixture.settle();
    fixture.start(webhook("identity", other, ""));
    await().atMost(Duration.ofSeconds(30)).until(() -> other.accepted.size() == 1);
    fixture.start(webhook("default", hook, ""));
    await().atMost(Duration.ofSeconds(30)).until(() -> hook.accepted.size() == 1);
  }
}
