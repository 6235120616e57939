package io.afterimage.tracker.finding;

import static io.afterimage.tracker.finding.Outbox.Type.ACKNOWLEDGED;
import static io.afterimage.tracker.finding.Outbox.Type.OPENED;
import static io.afterimage.tracker.finding.Outbox.Type.RESOLVED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.core.Secret;
import io.afterimage.core.state.Page;
import io.afterimage.core.state.StateBackend;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.core.state.h2.H2Backend;
import io.afterimage.core.state.postgres.PostgresBackend;
import io.afterimage.rules.Ownership;
import io.afterimage.testservers.Engine;
import io.afterimage.testservers.Login;
import io.afterimage.testservers.MovableClock;
import io.afterimage.testservers.TestDatabase;
import io.afterimage.tracker.Databases;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.gap.Gaps;
import io.afterimage.tracker.ownership.Rulebook;
import io.afterimage.tracker.source.GapCause;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(strings = {"h2", "postgresql", "fleet"})
class FindingsTest {
  @AutoClose private final TestDatabase database = Engine.POSTGRESQL.shared().createDatabase();
  @Parameter private String home;
  private final MovableClock clock = new MovableClock(Instant.parse("2027-03-01T10:00:00Z"));
  private final Findings findings = new Findings(new Rulebook(Ownership.EMPTY));
  private StateDatabase store;

  @BeforeEach
  void open(@TempDir Path folder) {
    Login admin = database.server().admin();
    StateBackend backend =
        home.equals("h2")
            ? H2Backend.open(folder)
            : new PostgresBackend(
                Databases.parseUrl(database.url(admin)),
                new Secret(admin.password()),
                home.equals("fleet") ? home : null);
    store = StateDatabase.open(backend, clock);
  }

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void manySightingsAreOneFindingAndOneEvent() {
    report(rogue().count(400_000).columns(List.of("nickname")).row("id=1"));
    Finding finding =
        report(rogue().count(600_000).columns(List.of("avatar", "nickname")).row("id=2"));

    assertThat(finding.count()).isEqualTo(1_000_000);
    assertThat(finding.columns()).containsExactly("nickname", "avatar");
    assertThat(finding.rows()).containsExactly("id=1", "id=2");
    assertThat(events()).containsExactly(OPENED);
  }

  @Test
  void aRolledBackTransactionLeavesNeitherFindingNorEvent() {
    assertThatThrownBy(
            () ->
                store.update(
                    transaction -> {
                      findings.report(transaction, rogue());
                      throw new IllegalStateException("later work failed");
                    }))
        .hasMessage("later work failed");

    Optional<Finding> stored = store.read(sql -> findings.get(sql, rogue().id()));
    assertThat(stored).isEmpty();
    assertThat(events()).isEmpty();
  }

  @Test
  void aResolvedFindingOpensAgainWithOnlyWhatIsNew() {
    report(rogue().count(5).columns(List.of("nickname")));
    decide(FindingState.RESOLVED, null);
    clock.advance(Duration.ofHours(1));
    Finding again = report(rogue().columns(List.of("email")));

    assertThat(again.state()).isEqualTo(FindingState.OPEN);
    assertThat(again.columns()).containsExactly("email");
    assertThat(again.count()).isEqualTo(1);
    assertThat(again.firstSeen()).isEqualTo(clock.instant());
    assertThat(again.decision()).isNull();
    assertThat(events()).containsExactly(OPENED, RESOLVED, OPENED);
  }

  @Test
  void aDismissedFindingCountsInSilenceUntilTheDismissalRunsOut() {
    report(rogue());
    decide(FindingState.DISMISSED, clock.instant().plus(Duration.ofDays(1)));
    clock.advance(Duration.ofHours(1));
    assertThat(report(rogue()).state()).isEqualTo(FindingState.DISMISSED);
    assertThat(events()).containsExactly(OPENED, RESOLVED);

    clock.advance(Duration.ofDays(1));
    store.update(findings::reopenLapsed);

    assertThat(events()).containsExactly(OPENED);
  }

  @Test
  void aDismissalThatRunsOutPagesNobodyIfTheWritesHaveStopped() {
    report(rogue());
    clock.advance(Duration.ofHours(1));
    decide(FindingState.DISMISSED, clock.instant().plus(Duration.ofDays(1)));
    clock.advance(Duration.ofDays(2));
    store.update(findings::reopenLapsed);

    assertThat(events()).containsExactly(OPENED, RESOLVED);
  }

  @Test
  void undoingADismissalAlertsAgainUnlessTheCauseHasEnded() {
    report(rogue());
    decide(FindingState.DISMISSED, null);
    decide(FindingState.OPEN, null);
    assertThat(events()).containsExactly(OPENED, RESOLVED, OPENED);

    decide(FindingState.DISMISSED, clock.instant().plusSeconds(60));
    clock.advance(Duration.ofHours(1));
    report(rogue());
    findings.addEndedCause((sql, finding) -> true);
    store.update(findings::reopenLapsed);
    assertThat(events()).containsExactly(RESOLVED);
    assertThatThrownBy(() -> decide(FindingState.OPEN, null)).hasMessageContaining("is resolved");
  }

  @Test
  void whatEndedWhileItWasDismissedOpensOnlyIfItHappenedAgain() {
    report(rogue());
    decide(FindingState.DISMISSED, null);
    store.update(transaction -> findings.resolve(transaction, rogue().id(), "Over."));
    assertThat(report(rogue()).state()).isEqualTo(FindingState.DISMISSED);
    decide(FindingState.OPEN, null);
    assertThat(events()).containsExactly(OPENED, RESOLVED, OPENED);

    decide(FindingState.DISMISSED, null);
    store.update(transaction -> findings.resolve(transaction, rogue().id(), "Over."));
    decide(FindingState.OPEN, null);
    decide(FindingState.DISMISSED, null);
    decide(FindingState.OPEN, null);
    assertThat(events()).containsExactly(RESOLVED);
    assertThat(store.<List<Finding>>read(sql -> findings.all(sql, FindingQuery.active())))
        .isEmpty();
  }

  @Test
  void eachLostStretchOfTheLogPagesWithItsOwnSpan() {
    Gaps gaps = new Gaps(findings);
    GapCause lost = new GapCause("slot_lost", null, "Gone.", "Find out why.", Severity.CRITICAL);
    for (int minutes : List.of(0, 5, 60)) {
      Gaps.LogPoint from = new Gaps.LogPoint(clock.instant().plusSeconds(minutes * 60L), null);
      clock.advance(Duration.ofMinutes(minutes + 1));
      store.update(transaction -> gaps.recordMissed(transaction, "shop", lost, from, null));
    }

    assertThat(events()).containsExactly(OPENED, OPENED);
    assertThat(store.<List<Finding>>read(sql -> findings.all(sql, FindingQuery.active())))
        .map(Finding::summary)
        .containsExactly(
            "Writes to source shop were missed, from about 2027-03-01T11:07:00Z to 2027-03-01T11:08:00Z. Gone.",
            "Writes to source shop were missed, from about 2027-03-01T10:00:00Z to 2027-03-01T10:07:00Z. Gone.");
  }

  @Test
  void aGapThatLastsIsResolvedNeitherByHandNorByADismissalRunningOut() {
    Gaps gaps = new Gaps(findings);
    findings.addLastingCause(gaps::isOngoing);
    List<GapCause> causes =
        List.of(new GapCause("publication_changed", null, "Gone.", "Run setup."));
    Position head = new Position("", 1);
    store.update(
        transaction ->
            gaps.recordOngoing(
                transaction, "shop", causes, new Gaps.LogPoint(clock.instant(), head), head));
    String id = Sighting.idOf(FindingKind.COVERAGE_GAP, "shop", "publication_changed");
    clock.advance(Duration.ofHours(1));
    Instant until = clock.instant().plusSeconds(60);

    assertThatThrownBy(
            () ->
                store.write(
                    transaction ->
                        findings.decide(
                            transaction, id, FindingState.RESOLVED, "ops", "Done.", null)))
        .hasMessageContaining("still going unseen");
    var unused =
        store.write(
            transaction ->
                findings.decide(transaction, id, FindingState.DISMISSED, "ops", "Later.", until));
    clock.advance(Duration.ofHours(1));
    store.update(findings::reopenLapsed);

    assertThat(events()).containsExactly(OPENED, RESOLVED, OPENED);
  }

  @Test
  void onlyResolvedFindingsThatAreOfNoErasureArePruned() {
    Sighting info = new Sighting(FindingKind.UNOWNED_TABLE, "shop.public.scratch", "");
    Sighting open = new Sighting(FindingKind.UNOWNED_TABLE, "shop.public.notes", "");
    Sighting residue =
        new Sighting(FindingKind.RESIDUE, "shop.public.notes", "er-1").erasure("er-1");
    List.of(rogue(), info, open, residue).forEach(this::report);
    store.update(
        transaction ->
            List.of(rogue(), info, residue)
                .forEach(over -> findings.resolve(transaction, over.id(), "Over.")));

    assertThat(leftAfter(Duration.ofHours(1))).as("while events wait").hasSize(4);
    assertThat(events()).hasSize(7);
    assertThat(leftAfter(Duration.ZERO)).containsExactly(residue.id(), open.id(), rogue().id());
    assertThat(leftAfter(Duration.ofDays(90))).containsExactly(residue.id(), open.id());
  }

  private List<String> leftAfter(Duration time) {
    clock.advance(time);
    store.update(transaction -> findings.prune(transaction, List.of(FindingKind.values())));
    FindingQuery any = new FindingQuery(Set.of(), Set.of(), null, null, null, null);
    return store.read(sql -> findings.all(sql, any)).stream().map(Finding::id).toList();
  }

  @Test
  void gettingWorseUndoesAnAcknowledgement() {
    report(rogue().severity(Severity.WARNING));
    decide(FindingState.ACKNOWLEDGED, null);
    assertThat(report(rogue().severity(Severity.WARNING)).state())
        .isEqualTo(FindingState.ACKNOWLEDGED);

    assertThat(report(rogue()).state()).isEqualTo(FindingState.OPEN);
    assertThat(report(rogue().severity(Severity.WARNING)).severity()).isEqualTo(Severity.CRITICAL);
    assertThat(events()).containsExactly(OPENED, ACKNOWLEDGED, OPENED);
  }

  @Test
  void pagesListEachFindingOnceNewestFirst() {
    List<String> ids =
        IntStream.range(0, 7)
            .mapToObj(n -> report(new Sighting(FindingKind.RESIDUE, "a.b.c", "e" + n)).id())
            .toList();
    report(rogue());

    List<String> listed = new ArrayList<>();
    String next = null;
    do {
      String after = next;
      Page<Finding> page =
          store.read(sql -> findings.list(sql, FindingQuery.active(FindingKind.RESIDUE), 3, after));
      page.items().forEach(finding -> listed.add(finding.id()));
      next = page.next();
    } while (next != null);

    assertThat(listed).isEqualTo(Lists.reverse(ids));
  }

  private static Sighting rogue() {
    return new Sighting(FindingKind.UNREGISTERED_WRITER, "accounts.public.users", "content");
  }

  @CanIgnoreReturnValue
  private Finding report(Sighting sighting) {
    return store.write(transaction -> findings.report(transaction, sighting));
  }

  private void decide(FindingState state, Instant until) {
    Finding decided =
        store.write(
            transaction ->
                findings.decide(
                    transaction, rogue().id(), state, "platform", "looked at it", until));
    assertThat(decided.decision().by())
        .isEqualTo(decided.state() == state ? "platform" : Findings.AFTERIMAGE);
  }

  private List<Outbox.Type> events() {
    return store.write(transaction -> findings.outbox().take(transaction, 100)).stream()
        .map(Outbox.Event::type)
        .toList();
  }
}
