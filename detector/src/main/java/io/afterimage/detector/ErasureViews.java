package io.afterimage.detector;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ListMultimap;
import com.google.common.primitives.Longs;
import io.afterimage.detector.casework.Case;
import io.afterimage.detector.casework.CaseTable;
import io.afterimage.detector.casework.Casework;
import io.afterimage.detector.casework.Hold;
import io.afterimage.detector.erasure.Erasure;
import io.afterimage.detector.erasure.Roster;
import io.afterimage.detector.erasure.Stage;
import io.afterimage.detector.erasure.State;
import io.afterimage.detector.erasure.Trigger;
import io.afterimage.detector.inspect.Grade;
import io.afterimage.detector.subject.KnownValue;
import io.afterimage.detector.sweep.Ledger;
import io.afterimage.detector.sweep.Unread;
import io.afterimage.detector.sweep.Workshop;
import io.afterimage.detector.task.TaskStatus;
import io.afterimage.detector.trace.Trace;
import io.afterimage.detector.verdict.Judge;
import io.afterimage.detector.verdict.Verdict;
import io.afterimage.rules.Dataset;
import io.afterimage.rules.Retention;
import io.afterimage.tracker.Tracker;
import io.afterimage.tracker.privacy.Keyring;
import io.afterimage.tracker.store.Page;
import io.afterimage.tracker.store.Transaction;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Lists and shows erasures. Lists are cut from the roster in memory, and only a page is loaded. */
public final class ErasureViews {
  private final Workshop workshop;
  private final Tracker tracker;
  private final Roster roster;
  private final Ledger ledger;
  private final Judge judge;
  private final Casework casework;

  ErasureViews(Workshop workshop, Ledger ledger, Judge judge, Casework casework) {
    this.casework = casework;
    this.workshop = workshop;
    this.ledger = ledger;
    this.judge = judge;
    tracker = workshop.tracker();
    roster = workshop.knowledge().roster();
  }

  public ErasureView get(String id) {
    return views(List.of(Erasure.numberOf(id)), true).stream()
        .findFirst()
        .orElseThrow(Erasures::notFound);
  }

  /** What has been read for the person; once their watch has ended, what had been by then. */
  public Coverage coverage(String id) {
    Erasure erasure = roster.get(Erasure.numberOf(id)).orElseThrow(Erasures::notFound);
    return tracker.store().read(sql -> coverage(sql, erasure));
  }

  /** Must come before the traces of someone whose watch has ended are dropped. */
  void onStage(Transaction transaction, Erasure erasure, @Nullable Stage from) {
    if (erasure.stage() == Stage.RETIRED && erasure.trigger() != Trigger.IMPORT) {
      casework.cases().keep(transaction, erasure, readSoFar(transaction.sql(), erasure));
    }
  }

  /** Newest first. No states means all. */
  public Page<ErasureView> list(
      @Nullable String subject,
      @Nullable String key,
      Set<State> states,
      int limit,
      @Nullable String after) {
    int before =
        after == null
            ? Integer.MAX_VALUE
            : (int) Longs.constrainToRange(Page.sequence(after), 0, Integer.MAX_VALUE);
    boolean gap = hasGap();
    Set<Stage> stages = EnumSet.complementOf(EnumSet.of(Stage.LEAVING));
    stages.removeIf(stage -> !states.isEmpty() && !states.contains(stateOf(stage, gap)));
    Predicate<Roster.Entry> test =
        entry ->
            stages.contains(entry.stage())
                && entry.number() < before
                && (subject == null || subject.equals(entry.subject()));
    List<Integer> numbers =
        key == null
            ? roster.newest(before, stages, test, limit + 1)
            : roster.subjects().stream()
                .flatMap(
                    name ->
                        roster
                            .linkedTo(
                                workshop.knowledge().vocabulary().keys(name).fingerprint(key), test)
                            .stream())
                .sorted(Comparator.reverseOrder())
                .limit(limit + 1L)
                .toList();
    Page<Integer> page = Page.of(numbers, limit, String::valueOf);
    return new Page<>(views(page.items(), false), page.next());
  }

  /** How many there are in each state. */
  public Map<State, Integer> counts() {
    Map<State, Integer> counts = new EnumMap<>(State.class);
    boolean gap = hasGap();
    Arrays.stream(State.values()).forEach(state -> counts.put(state, 0));
    EnumSet.complementOf(EnumSet.of(Stage.LEAVING))
        .forEach(stage -> counts.merge(stateOf(stage, gap), roster.count(stage), Integer::sum));
    return counts;
  }

  private boolean hasGap() {
    return !ledger.openGaps().isEmpty();
  }

  /** Anyone may have come back during a gap, so nobody is clean until a sweep has covered it. */
  private static State stateOf(Stage stage, boolean gap) {
    return gap && stage == Stage.CLEAN ? State.VERIFYING : stage.state();
  }

  /** What is kept beside a page's erasures, by number. */
  private record Files(
      Map<Integer, Case> cases,
      ListMultimap<Integer, TaskStatus> tasks,
      ListMultimap<Integer, Hold> holds) {}

  private List<ErasureView> views(List<Integer> numbers, boolean inFull) {
    List<Erasure> erasures =
        numbers.stream()
            .flatMap(number -> roster.get(number).stream())
            .filter(erasure -> erasure.stage() != Stage.LEAVING)
            .toList();
    if (erasures.isEmpty()) {
      return List.of();
    }
    return tracker
        .store()
        .read(
            sql -> {
              Files files =
                  new Files(
                      CaseTable.getAll(sql, numbers),
                      casework.tasks().ofAll(sql, numbers),
                      casework.holds().onAll(sql, erasures));
              return erasures.stream().map(erasure -> view(sql, erasure, files, inFull)).toList();
            });
  }

  private ErasureView view(Handle sql, Erasure erasure, Files files, boolean inFull) {
    Stage stage = erasure.stage();
    Keyring keyring = tracker.keyring();
    List<Trace> traces =
        stage.isWatched() ? workshop.traces().table().of(sql, erasure.number()) : List.of();
    List<String> reasons =
        stage.isWatched()
            ? judge.reasons(sql, erasure, traces)
            : workshop.lifecycle().objections(sql, erasure);
    boolean gap = stage == Stage.CLEAN && !reasons.isEmpty();
    List<ErasureView.Moment> timeline =
        erasure.timeline().stream()
            .map(
                event ->
                    new ErasureView.Moment(
                        Instant.ofEpochMilli(event.at()), event.what(), event.by()))
            .toList();
    List<Unread> unread = unread(erasure);
    Optional<Case> its = Optional.ofNullable(files.cases().get(erasure.number()));
    Coverage coverage = inFull || stage == Stage.RETIRED ? coverage(sql, erasure) : null;
    return new ErasureView(
        erasure.id(),
        erasure.subject(),
        erasure.shownKey(keyring, tracker.rowKeys()).orElse(null),
        stateOf(stage, gap),
        verdictOf(stage, gap, traces),
        traces.stream().anyMatch(Trace::isDueAtOnce),
        erasure.identified() ? ErasureView.Basis.IDENTIFIERS : ErasureView.Basis.KEY_ONLY,
        reasons,
        erasure.trigger(),
        casework.history().discreetly(erasure.requestedBy(keyring).orElse(null), erasure),
        casework.history().discreetly(erasure.reason(keyring).orElse(null), erasure),
        Instant.ofEpochMilli(erasure.opening().at()),
        timeline.get(timeline.size() - 1).at(),
        stage.isWatched() ? null : erasure.due().filter(due -> reasons.isEmpty()).orElse(null),
        its.map(Case::deadline).orElse(null),
        its.filter(one -> one.late(tracker.clock().millis())).isPresent(),
        List.copyOf(files.tasks().get(erasure.number())),
        List.copyOf(files.holds().get(erasure.number())),
        its.map(Case::blockedBy).orElse(List.of()),
        its.filter(Case::awaitsApproval).isPresent(),
        inFull && stage != Stage.CANCELLED ? casework.backups().window(sql, erasure) : null,
        erasure.values().stream()
            .filter(value -> !value.isLink() && !value.isKey())
            .map(KnownValue::identifier)
            .distinct()
            .toList(),
        traces.stream().flatMap(trace -> found(trace).stream()).toList(),
        coverage == null ? retained(erasure, traces) : coverage.retained(),
        unread.stream()
            .map(part -> new ErasureView.NotChecked(part.place(), part.reason()))
            .toList(),
        inFull ? requireNonNull(coverage).checked() : null,
        erasure.fence(),
        inFull ? timeline : null);
  }

  private static @Nullable Verdict verdictOf(Stage stage, boolean gap, List<Trace> traces) {
    return switch (stage) {
      case CLEAN, RETIRED -> gap ? Verdict.INCONCLUSIVE : Verdict.CLEAN;
      case FAILED -> Verdict.RESIDUE;
      case UNPROVEN, DOUBTED -> Verdict.INCONCLUSIVE;
      case REREADING ->
          traces.stream().anyMatch(trace -> trace.problem().isPresent())
              ? Verdict.INCONCLUSIVE
              : null;
      default -> null;
    };
  }

  private static Optional<ErasureView.Found> found(Trace trace) {
    return trace
        .reported()
        .map(
            grade ->
                new ErasureView.Found(
                    trace.place().name(),
                    columns(trace, grade),
                    trace.count(grade),
                    grade == Grade.POSSIBLE));
  }

  private Coverage coverage(Handle sql, Erasure erasure) {
    return erasure.stage().isWatched()
        ? readSoFar(sql, erasure)
        : CaseTable.get(sql, erasure.number())
            .flatMap(Case::coverage)
            .orElse(new Coverage(List.of(), List.of(), List.of()));
  }

  private Coverage readSoFar(Handle sql, Erasure erasure) {

    return new Coverage(
        checked(erasure, unread(erasure)),
        retained(erasure, workshop.traces().table().of(sql, erasure.number())),
        ledger.sites().entrySet().stream()
            .map(
                site ->
                    new Coverage.Site(
                        site.getKey(),
                        site.getValue().read() >= erasure.sweep() ? site.getValue().readAt() : null,
                        erasure.fence().get(site.getKey()),
                        tracker.position(site.getKey()).orElse(null)))
            .toList());
  }

  private List<Unread> unread(Erasure erasure) {
    return erasure.stage().isWatched()
            && erasure.stage() != Stage.CLEAN
            && ledger.tried() >= erasure.sweep()
        ? ledger.unreadFor(erasure.sweep())
        : List.of();
  }

  private List<ErasureView.Retained> retained(Erasure erasure, List<Trace> traces) {
    return traces.stream()
        .filter(trace -> trace.count(Grade.RETAINED) > 0)
        .map(trace -> retained(erasure, trace))
        .toList();
  }

  private ErasureView.Retained retained(Erasure erasure, Trace trace) {
    String reason =
        tracker
            .rulebook()
            .datasetOf(trace.place().name())
            .map(Dataset::retain)
            .map(Retention::reason)
            .orElse(
                casework.desk().procedureOf(erasure).purgeWithin() == null
                    ? ""
                    : "soft-deleted, and not yet due to be purged");
    return new ErasureView.Retained(
        trace.place().name(),
        columns(trace, Grade.RETAINED),
        trace.count(Grade.RETAINED),
        reason,
        trace.retainedUntil().orElse(null));
  }

  private static List<String> columns(Trace trace, Grade grade) {
    return trace.spots(grade).stream()
        .flatMap(spot -> spot.match().columns().stream())
        .distinct()
        .toList();
  }

  private List<String> checked(Erasure erasure, List<Unread> unread) {
    Set<String> missed = unread.stream().map(Unread::place).collect(Collectors.toSet());
    return ledger.sites().entrySet().stream()
        .filter(
            site ->
                site.getValue().tried() >= erasure.sweep()
                    && site.getValue().unread().stream()
                        .noneMatch(
                            part -> unread.contains(part) && part.place().equals(site.getKey())))
        .flatMap(site -> site.getValue().places().stream())
        .filter(place -> !missed.contains(place))
        .toList();
  }
}
