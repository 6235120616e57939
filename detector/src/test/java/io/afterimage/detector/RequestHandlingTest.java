package io.afterimage.detector;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.fail;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.core.Json;
import io.afterimage.core.Secret;
import io.afterimage.core.job.JobRunner;
import io.afterimage.core.job.ScheduledJob;
import io.afterimage.core.state.Page;
import io.afterimage.core.state.SettingTable;
import io.afterimage.core.state.Transaction;
import io.afterimage.core.state.h2.H2Backend;
import io.afterimage.detector.erasure.Erasure;
import io.afterimage.detector.erasure.ErasureState;
import io.afterimage.detector.erasure.ErasureTable;
import io.afterimage.detector.erasure.ErasureTimerJob;
import io.afterimage.detector.erasure.Stage;
import io.afterimage.detector.erasure.Trigger;
import io.afterimage.detector.history.HistoryEntry;
import io.afterimage.detector.position.StreamPositions;
import io.afterimage.detector.request.Approvals;
import io.afterimage.detector.request.ErasureRequest;
import io.afterimage.detector.request.RequestConfig;
import io.afterimage.detector.request.hold.Holds;
import io.afterimage.detector.request.task.TaskConfig;
import io.afterimage.detector.request.task.TaskPayload;
import io.afterimage.detector.request.task.TaskQueue;
import io.afterimage.detector.request.task.TaskState;
import io.afterimage.detector.request.view.ErasureView;
import io.afterimage.detector.sweep.SweepConfig;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.OwnershipFile;
import io.afterimage.testservers.MovableClock;
import io.afterimage.tracker.Tracker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Requests on a state in H2, with no source. Each job's runs are started by hand. */
class RequestHandlingTest {
  private static final String RULES =
      """
      services:
        identity: {logins: [identity_app], erase_via: poll}
      datasets:
        people: {owner: identity, tables: [app.public.*]}
      subjects:
        user: {table: app.public.users, key: id, identifiers: {email: email}, settle: 1h, deadline: {days: 5}}
        member: {table: app.public.members, key: id, identifiers: {email: email}, grace: 1d}
        reader: {table: app.public.readers, key: email, identifiers: {email: email}, watch_for: 1d}
        tester: {table: app.public.testers, key: id, identifiers: {email: email}, drill: {key: 1, every: 1d}}
        trainee: {table: app.public.trainees, key: id, identifiers: {email: email}, drill: {key: 1, every: 1d}}
      """;
  private static final RequestConfig CONFIG =
      new RequestConfig(
          new TaskConfig(Duration.ofSeconds(1), 3, Duration.ofDays(1)),
          new Approvals.Rate(3, Duration.ofHours(1)),
          20,
          Duration.ofMinutes(5),
          Map.of());

  private final MovableClock clock = new MovableClock(Instant.parse("2040-10-01T09:00:00Z"));
  @TempDir private Path folder;
  private Tracker tracker;
  private Detector detector;
  private RequestHandling handling;

  @BeforeEach
  void open() {
    tracker =
        Tracker.open(
            H2Backend.open(folder), new Secret("test secret"), parse(RULES), List.of(), clock);
    detector = Detector.open(tracker, Map.of(), SweepConfig.DEFAULT, CONFIG);
    handling = detector.requestHandling();
  }

  @AfterEach
  void close() {
    detector.close();
    tracker.close();
  }

  @Test
  void theSweepForNewRulesIsRequestedInTheTransactionThatReloadsThem() {
    Function<Transaction, Optional<String>> marks =
        transaction -> SettingTable.get(transaction.sql(), "sweep_marks");
    List<Optional<String>> seen = new ArrayList<>(List.of(tracker.state().write(marks)));

    tracker
        .rulebookUpdater()
        .reload(
            parse(RULES.replace("grace: 1d", "scope: realm")),
            transaction -> seen.add(marks.apply(transaction)));

    assertThat(seen).hasSize(2).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
      # The portal's earlier requests, minutes since, who asks now, how, whether it must be approved
      2, 0,  portal, API,    false
      3, 0,  portal, API,    true
      3, 59, portal, API,    true
      3, 60, portal, API,    false
      3, 0,  other,  API,    false
      3, 0,  portal, IMPORT, false
      3, 0,  portal, DRILL,  false
      """)
  void aTokenAboveItsRateNeedsApproval(
      int earlier, int minutes, String by, Trigger trigger, boolean awaits) {
    IntStream.rangeClosed(1, earlier).forEach(key -> request("user", key));
    clock.advance(Duration.ofMinutes(minutes));

    ErasureView view =
        handling
            .views()
            .get(handling.requests().open(requestFor("user", 99), trigger, by).number());

    assertThat(view.awaitsApproval()).isEqualTo(awaits);
    assertThat(view.state()).isEqualTo(awaits ? ErasureState.PENDING : ErasureState.PROCESSING);
  }

  @Test
  void theHistoryHasTheOpeningThenTheApprovalThenTheHold() {
    IntStream.rangeClosed(1, 3).forEach(key -> request("user", key));
    hold("user", 4, null);

    assertThat(handling.history().redactedEntries(Erasure.numberOf(request("user", 4))))
        .extracting(HistoryEntry::event)
        .containsExactly("opened", "approval_needed", "held");
  }

  @Test
  void anEntryOfTheHistoryIsStoredInLittleRoomAndReadAsItWasChained() {
    request("user", 1);
    List<HistoryEntry> entries = handling.history().after(0, null, 10);

    assertThat(entries.get(0).follows(HistoryEntry.ORIGIN)).isTrue();
    assertThat(entries.get(1).follows(entries.get(0))).isTrue();
    int longest =
        tracker
            .state()
            .read(
                sql ->
                    sql.select("SELECT max(length(content)) FROM history")
                        .mapTo(Integer.class)
                        .one());
    assertThat(longest).isLessThan(210);
  }

  @Test
  void aDigestFromAnotherReleaseChangesNoErasureAndNoTask() {
    request("member", 1);
    request("user", 1);
    handling.tasks().report(request("user", 2), "identity", true, "identity");
    clock.advance(Duration.ofDays(3));
    handling.cases().reviewDue(DetectorFixture.CONTEXT);
    request("user", 3);
    // So that its settling ends at another time than the rules give, as after a late deletion.
    tracker
        .rulebookUpdater()
        .reload(parse(RULES.replace("settle: 1h", "settle: 1m")), unused -> {});
    handling.cases().reviewDue(DetectorFixture.CONTEXT);
    Object before = everything();

    execute("UPDATE setting SET content = 'another' WHERE name = 'case_rules'");
    tracker.rulebookUpdater().reload(tracker.rulebook().ownership(), unused -> {});

    assertThat(handling.cases().reviewDue(DetectorFixture.CONTEXT)).isTrue();
    assertThat(handling.cases().reviewDue(DetectorFixture.CONTEXT)).isFalse();
    assertThat(everything()).isEqualTo(before);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      reason: law                                   | ''
      reason: law, columns: [total]                 | ''
      reason: law, where: {type: [a, b]}            | DELETE except {type=[a, b]}
      reason: law, where: {type: a}, columns: [sum] | DELETE except {type=[a]}
      """)
  void aTaskAsksForTheRowsThatAreNotRetained(String retain, String expected) {
    String rules =
        RULES
            .replace("settle: 1h,", "references: [app.law.tickets.user_id],")
            .replace(
                "datasets:",
                "datasets:\n  law: {owner: identity, tables: [app.law.*], retain: {"
                    + retain
                    + "}}");
    tracker.rulebookUpdater().reload(parse(rules), unused -> {});
    request("user", 1);
    assertThat(
            polled().get(0).tables().stream()
                .filter(target -> target.table().equals("app.law.tickets"))
                .map(target -> target.action() + " except " + target.except())
                .collect(Collectors.joining()))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"cancel", "watch", "earlier release"})
  void aKeyThatIsAnEmailDoesNotOutliveItsErasure(String end) throws IOException {
    String key = "ann@example.com";
    int number =
        handling
            .requests()
            .open(new ErasureRequest("reader", key, null, null, null, null), Trigger.API, "portal")
            .number();
    String id = idOf(number);
    String shown = view(id).key();
    String encrypted =
        tracker
            .state()
            .read(
                sql ->
                    Json.read(
                        sql.select("SELECT content FROM erasure").mapTo(String.class).one(),
                        JsonNode.class))
            .required("key")
            .asText();
    assertThat(polled()).hasSize(1);

    switch (end) {
      case "cancel" -> handling.requests().cancel(id, "admin", null);
      case "watch" -> {
        handling.requests().complete(id, "admin");
        detector
            .lifecycle()
            .editEach(List.of(number), (editor, one) -> editor.setVerdict(one, Stage.CLEAN));
        clock.advance(Duration.ofDays(1));
        new ErasureTimerJob(
                detector.lifecycle(),
                detector.index(),
                new StreamPositions(Map.of(), List::of),
                clock,
                (transaction, one) -> true)
            .run(DetectorFixture.CONTEXT);
      }
      default -> {
        execute("UPDATE erasure SET stage = 'RETIRED'");
        detector.lifecycle().editEach(List.of(number), (editor, one) -> editor.markRequested(one));
        handling.oldKeys().run(DetectorFixture.CONTEXT);
      }
    }

    Erasure stored = tracker.state().read(sql -> ErasureTable.get(sql, number)).orElseThrow();
    assertThat(stored.key(tracker.keyring())).isEmpty();
    assertThat(stored.link()).isEmpty();
    assertThat(view(id).key()).isEqualTo(shown).startsWith("#");
    assertThat(handling.views().list(null, key, Set.of(), 10, null).items()).isEmpty();
    assertThat(handling.tasks().countUnfinished()).isEmpty();
    handling.erasedKeys().forEach(Instant.EPOCH, null, exported -> fail("exported"));
    clock.advance(Duration.ofDays(1));
    tracker.state().wipeIfDue();
    assertThat(Files.readString(folder.resolve("afterimage.mv.db"), ISO_8859_1).contains(encrypted))
        .isFalse();
  }

  @Test
  void aChangedDeadlineReachesTheCaseAndItsTask() {
    String id = request("user", 1);

    tracker.rulebookUpdater().reload(parse(RULES.replace("days: 5", "days: 9")), unused -> {});
    handling.cases().reviewDue(DetectorFixture.CONTEXT);

    Instant deadline = Instant.parse("2040-10-10T23:59:59Z");
    assertThat(view(id).deadline()).isEqualTo(deadline);
    assertThat(polled()).extracting(TaskPayload::deadline).containsExactly(deadline);
  }

  @Test
  void aDamagedCaseHoldsUpNoOtherDeadline() {
    IntStream.rangeClosed(1, 3).forEach(key -> request("user", key));
    execute("UPDATE erasure_case SET content = '{' WHERE erasure = 2");
    clock.advance(Duration.ofDays(6));

    keepsFailing(() -> handling.cases().reviewDue(DetectorFixture.CONTEXT));
    assertThat(erasuresWith("erasure_overdue_opened")).containsExactly(idOf(1), idOf(3));
  }

  @Test
  void aDamagedTaskHoldsUpNoOther() {
    IntStream.rangeClosed(1, 3).forEach(key -> request("user", key));
    execute("UPDATE task SET content = '{' WHERE erasure = 2");
    clock.advance(Duration.ofDays(1));

    keepsFailing(handling.tasks()::stepDue);
    assertThat(erasuresWith("task_failed_opened")).containsExactly(idOf(1), idOf(3));
  }

  @Test
  void aDamagedErasureKeepsNoOtherTaskFromBeingRecordedOrSent() {
    List.of(1, 2).forEach(key -> request("user", key));
    List<TaskQueue.Attempt> answers = new ArrayList<>();
    handling
        .queue()
        .exchange(
            List.of(),
            Map.of("identity", 8),
            task -> answers.add(new TaskQueue.Attempt(task, TaskState.DONE, "", Duration.ZERO)));
    clock.advance(Duration.ofHours(1));
    List.of(3, 4).forEach(key -> request("user", key));
    execute("UPDATE erasure SET content = '{' WHERE seq IN (1, 3)");

    List<TaskPayload> sent = new ArrayList<>();
    assertThatThrownBy(() -> handling.queue().exchange(answers, Map.of("identity", 8), sent::add))
        .isInstanceOf(UncheckedIOException.class);

    assertThat(erasuresWith("task_done")).containsExactly(idOf(2));
    assertThat(sent).extracting(TaskPayload::erasure).containsExactly(idOf(4));
  }

  @ParameterizedTest
  @CsvSource({"task, erasure", "erasure, seq"})
  void damagedRowsAtTheHeadOfAQueueHoldUpNoPolling(String table, String number) {
    List.of(1, 2, 3).forEach(key -> request("user", key));
    clock.advance(Duration.ofHours(1));
    List.of(4, 5).forEach(key -> request("user", key));
    execute("UPDATE " + table + " SET content = '{' WHERE " + number + " IN (1, 2, 4)");

    Page<TaskPayload> first = handling.queue().list("identity", 1, null);
    Page<TaskPayload> second = handling.queue().list("identity", 1, first.next());

    assertThat(first.items()).extracting(TaskPayload::erasure).containsExactly(idOf(3));
    assertThat(second.items()).extracting(TaskPayload::erasure).containsExactly(idOf(5));
    assertThat(second.next()).isNull();
  }

  @Test
  void aDamagedTaskAtTheHeadOfAQueueHoldsUpNoWebhook() {
    IntStream.rangeClosed(1, 3).forEach(key -> request("user", key));
    execute("UPDATE task SET content = '{' WHERE erasure = 1");

    List<TaskPayload> sent = new ArrayList<>();
    handling.queue().exchange(List.of(), Map.of("identity", 1), sent::add);

    assertThat(sent).extracting(TaskPayload::erasure).containsExactly(idOf(2));
  }

  @ParameterizedTest
  @CsvSource({"task", "erasure"})
  void aTaskThatCannotBeHandedOutShowsAsAFailingJobUntilItIsMended(String table) {
    request("user", 1);
    execute("UPDATE " + table + " SET content = '{' || content");
    JobRunner jobs = tracker.state().jobs();
    handling.addJobs(tracker.state()).forEach(ScheduledJob::start);

    Throwable unused =
        catchThrowable(
            () -> handling.queue().exchange(List.of(), Map.of("identity", 8), task -> {}));
    await().atMost(Duration.ofSeconds(20)).until(() -> !jobs.failing().isEmpty());
    assertThat(jobs.failing()).containsExactly("damaged tasks");

    execute("UPDATE " + table + " SET content = substring(content, 2)");
    await().atMost(Duration.ofSeconds(20)).until(() -> jobs.failing().isEmpty());
  }

  @Test
  void aDamagedHoldKeepsNoOtherFromExpiring() {
    for (int key = 1; key <= 3; key++) {
      hold("user", key, clock.instant().plus(Duration.ofDays(1)));
      request("user", key);
    }
    execute("UPDATE legal_hold SET content = 'x' WHERE seq = 2");
    clock.advance(Duration.ofDays(1));

    keepsFailing(handling.holds()::endExpired);
    assertThat(erasuresWith("hold_released")).containsExactly(idOf(1), idOf(3));
  }

  @Test
  void aDrillIsNotRepeatedAfterACrashThatLostItsTime() {
    handling.drills().startDue();
    long scheduled = clock.millis();
    clock.advance(Duration.ofDays(1));
    handling.drills().startDue();

    execute("UPDATE setting SET content = '" + scheduled + "' WHERE name LIKE 'drill %'");
    handling.drills().startDue();

    assertThat(List.of(view(idOf(1)), view(idOf(2))))
        .extracting(ErasureView::state)
        .containsOnly(ErasureState.PROCESSING);
  }

  @Test
  void aDrillThatThrowsHoldsUpNoOtherAndStaysDue() {
    handling.drills().startDue();
    String earlier = idOf(handling.drills().start("tester", "admin"));
    execute("UPDATE erasure_case SET content = '{' || content");
    clock.advance(Duration.ofDays(1));

    keepsFailing(handling.drills()::startDue);
    assertThat(polled()).extracting(TaskPayload::subject).containsExactly("tester", "trainee");

    execute("UPDATE erasure_case SET content = substring(content, 2) WHERE erasure = 1");
    handling.drills().startDue();
    assertThat(view(earlier).state()).isEqualTo(ErasureState.CANCELLED);
    assertThat(polled()).extracting(TaskPayload::subject).containsExactly("trainee", "tester");
  }

  /** A job shows as failing only if run after run throws. */
  private static void keepsFailing(ThrowingCallable run) {
    assertThatThrownBy(run).isInstanceOf(RuntimeException.class);
    assertThatThrownBy(run).isInstanceOf(RuntimeException.class);
  }

  private List<?> everything() {
    return List.of(
        handling.views().list(null, null, Set.of(), 100, null),
        IntStream.rangeClosed(1, 4).mapToObj(detector.index()::entry).toList(),
        polled(),
        handling.history().head());
  }

  private List<String> erasuresWith(String event) {
    return handling.history().after(0, null, 1000).stream()
        .filter(entry -> entry.event().equals(event))
        .map(HistoryEntry::erasure)
        .sorted()
        .toList();
  }

  private List<TaskPayload> polled() {
    return handling.queue().list("identity", 100, null).items();
  }

  private String idOf(int number) {
    return detector.index().get(number).orElseThrow().id();
  }

  private ErasureView view(String id) {
    return handling.views().get(id);
  }

  @CanIgnoreReturnValue
  private String request(String subject, int key) {
    return idOf(handling.requests().open(requestFor(subject, key), Trigger.API, "portal").number());
  }

  private void hold(String subject, int key, @Nullable Instant until) {
    handling
        .holds()
        .place(new Holds.HoldRequest(subject, key, null, null, "an audit", until), "admin");
  }

  private void execute(String statement) {
    tracker.state().update(transaction -> transaction.sql().execute(statement));
  }

  private static ErasureRequest requestFor(String subject, int key) {
    return new ErasureRequest(subject, key, null, null, null, null);
  }

  private static Ownership parse(String rules) {
    return OwnershipFile.read(Path.of("ownership.yml"), rules.getBytes(UTF_8), null).ownership();
  }
}
