package io.afterimage.detector.request.view;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ListMultimap;
import com.google.common.primitives.Ints;
import io.afterimage.core.state.Keyring;
import io.afterimage.core.state.Page;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.detector.erasure.Erasure;
import io.afterimage.detector.erasure.ErasureIndex;
import io.afterimage.detector.erasure.ErasureLifecycle;
import io.afterimage.detector.erasure.ErasureState;
import io.afterimage.detector.erasure.ErasureTable;
import io.afterimage.detector.erasure.Periods;
import io.afterimage.detector.erasure.Stage;
import io.afterimage.detector.history.History;
import io.afterimage.detector.inspect.Grade;
import io.afterimage.detector.request.CaseTable;
import io.afterimage.detector.request.CoverageReader;
import io.afterimage.detector.request.ErasureCase;
import io.afterimage.detector.request.ErasureCoverage;
import io.afterimage.detector.request.backup.BackupLog;
import io.afterimage.detector.request.hold.Hold;
import io.afterimage.detector.request.hold.HoldTable;
import io.afterimage.detector.request.task.TaskControls;
import io.afterimage.detector.request.task.TaskStatus;
import io.afterimage.detector.request.view.ErasureView.Found;
import io.afterimage.detector.request.view.ErasureView.Moment;
import io.afterimage.detector.residue.ResidueLocation;
import io.afterimage.detector.residue.ResidueTable;
import io.afterimage.detector.subject.SubjectFingerprinter;
import io.afterimage.detector.sweep.NotChecked;
import io.afterimage.detector.sweep.SweepCoverage;
import io.afterimage.detector.verdict.Omissions;
import io.afterimage.detector.verdict.Verdict;
import io.afterimage.detector.verdict.Verdicts;
import io.afterimage.tracker.privacy.RowKeys;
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
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Lists and shows erasures. A list is cut from the index in memory, and only a page is loaded. */
public final class ErasureViews {
  private static final int OMISSIONS_IN_LIST = 50;

  private final StateDatabase state;
  private final Keyring keyring;
  private final RowKeys rowKeys;
  private final ErasureLifecycle lifecycle;
  private final ErasureIndex index;
  private final Periods periods;
  private final SubjectFingerprinter fingerprinter;
  private final SweepCoverage sweeps;
  private final ResidueTable residueTable;
  private final Verdicts verdicts;
  private final Omissions omissions;
  private final CoverageReader coverage;
  private final TaskControls tasks;
  private final BackupLog backups;
  private final History history;

  public ErasureViews(
      StateDatabase state,
      Keyring keyring,
      RowKeys rowKeys,
      ErasureLifecycle lifecycle,
      ErasureIndex index,
      Periods periods,
      SubjectFingerprinter fingerprinter,
      SweepCoverage sweeps,
      ResidueTable residueTable,
      Verdicts verdicts,
      Omissions omissions,
      CoverageReader coverage,
      TaskControls tasks,
      BackupLog backups,
      History history) {
    this.state = state;
    this.keyring = keyring;
    this.rowKeys = rowKeys;
    this.lifecycle = lifecycle;
    this.index = index;
    this.periods = periods;
    this.fingerprinter = fingerprinter;
    this.sweeps = sweeps;
    this.residueTable = residueTable;
    this.verdicts = verdicts;
    this.omissions = omissions;
    this.coverage = coverage;
    this.tasks = tasks;
    this.backups = backups;
    this.history = history;
  }

  public ErasureView get(String id) {
    return get(named(id).number());
  }

  public ErasureView get(int number) {
    return views(List.of(number), true).stream().findFirst().orElseThrow(Erasure::notFound);
  }

  /** The whole id for a short one. Any other text is returned as it is. */
  public String wholeId(String id) {
    return find(id).map(Erasure::id).orElse(id);
  }

  /** As a list shows them. */
  public List<ErasureView> briefly(List<Integer> numbers) {
    return views(numbers, false);
  }

  private Erasure named(String id) {
    return find(id).orElseThrow(Erasure::notFound);
  }

  public Optional<Erasure> find(String id) {
    return index
        .get(Erasure.numberOf(id))
        .filter(erasure -> state.read(sql -> erasure.isNamed(sql, id)));
  }

  /** What has been read for the person; once their watch has ended, what had been by then. */
  public ErasureCoverage coverage(String id) {
    Erasure erasure = named(id);
    return state.read(sql -> coverage.of(sql, erasure));
  }

  /** Newest first. No states means all. */
  public Page<ErasureView> list(
      @Nullable String subject,
      @Nullable String key,
      Set<ErasureState> states,
      int limit,
      @Nullable String after) {
    int before =
        after == null ? Integer.MAX_VALUE : Math.max(0, Ints.saturatedCast(Page.sequence(after)));
    boolean gap = hasGap();
    Set<Stage> stages = EnumSet.complementOf(EnumSet.of(Stage.LEAVING));
    stages.removeIf(stage -> !states.isEmpty() && !states.contains(stage.shownState(gap)));
    Predicate<ErasureIndex.Entry> test =
        entry ->
            stages.contains(entry.stage())
                && entry.number() < before
                && (subject == null || subject.equals(entry.subject()));
    List<Integer> numbers =
        key == null
            ? index.newest(before, stages, test, limit + 1)
            : index.subjects().stream()
                .flatMap(name -> withKey(name, key, test).stream())
                .sorted(Comparator.reverseOrder())
                .limit(limit + 1L)
                .toList();
    Page<Integer> page = Page.of(numbers, limit, String::valueOf);
    return new Page<>(views(page.items(), false), page.next());
  }

  /** Also those whose key a new person has taken. */
  public List<Integer> withKey(String subject, String key, Predicate<ErasureIndex.Entry> test) {
    long link = fingerprinter.forKey(subject).fingerprint(key);
    return Stream.of(link, Erasure.takenLink(link))
        .flatMap(one -> index.linkedTo(one, test).stream())
        .toList();
  }

  /** How many there are in each state. */
  public Map<ErasureState, Integer> counts() {
    Map<ErasureState, Integer> counts = new EnumMap<>(ErasureState.class);
    boolean gap = hasGap();
    Arrays.stream(ErasureState.values()).forEach(each -> counts.put(each, 0));
    EnumSet.complementOf(EnumSet.of(Stage.LEAVING))
        .forEach(stage -> counts.merge(stage.shownState(gap), index.count(stage), Integer::sum));
    return counts;
  }

  private boolean hasGap() {
    return !sweeps.current().openGaps().isEmpty();
  }

  /** What is kept beside a page's erasures, by number. */
  private record Attachments(
      Map<Integer, ErasureCase> cases,
      ListMultimap<Integer, TaskStatus> tasks,
      ListMultimap<Integer, Hold> holds) {}

  private List<ErasureView> views(List<Integer> numbers, boolean inFull) {
    List<Erasure> erasures =
        state.read(sql -> ErasureTable.inOrder(sql, numbers)).stream()
            .filter(erasure -> erasure.stage() != Stage.LEAVING)
            .toList();
    if (erasures.isEmpty()) {
      return List.of();
    }
    return state.read(
        sql -> {
          Attachments attached =
              new Attachments(
                  CaseTable.getAll(sql, numbers),
                  tasks.statusOf(sql, numbers),
                  new HoldTable(keyring).onAll(sql, erasures));
          return erasures.stream().map(erasure -> view(sql, erasure, attached, inFull)).toList();
        });
  }

  private ErasureView view(Handle sql, Erasure erasure, Attachments attached, boolean inFull) {
    Stage stage = erasure.stage();
    // Asked first: all that a sweep found is stored by the time that it has ended.
    boolean awaitsSweep = verdicts.awaitsSweep(erasure);

    List<ResidueLocation> locations =
        stage.isWatched() ? residueTable.of(sql, erasure.number()) : List.of();
    List<String> reasons =
        stage.isWatched()
            ? verdicts.reasons(sql, erasure, locations)
            : lifecycle.objections(sql, erasure);
    boolean gap = stage == Stage.CLEAN && !reasons.isEmpty();
    // The stage follows its evidence by a moment, so the last reason can go before it changes.
    boolean turningClean = stage.isWatched() && stage != Stage.CLEAN && reasons.isEmpty();
    List<Moment> timeline =
        erasure.timeline().stream()
            .map(event -> new Moment(Instant.ofEpochMilli(event.at()), event.what(), event.by()))
            .toList();

    Optional<ErasureCase> itsCase = Optional.ofNullable(attached.cases().get(erasure.number()));
    ErasureCoverage read = inFull || stage == Stage.RETIRED ? coverage.of(sql, erasure) : null;
    List<Found> found = locations.stream().flatMap(ErasureViews::found).toList();
    return new ErasureView(
        erasure.id(),
        erasure.subject(),
        erasure.shownKey(keyring, rowKeys).orElse(null),
        stage.shownState(gap),
        Verdict.of(
            stage, gap, locations.stream().anyMatch(location -> location.problem().isPresent())),
        locations.stream().anyMatch(ResidueLocation::isDueAtOnce),
        awaitsSweep || turningClean || locations.stream().anyMatch(ResidueLocation::awaitsRead),
        erasure.identified() ? ErasureView.Basis.IDENTIFIERS : ErasureView.Basis.KEY_ONLY,
        reasons,
        erasure.trigger(),
        history.redacted(erasure.requestedBy(keyring).orElse(null), erasure),
        history.redacted(erasure.reason(keyring).orElse(null), erasure),
        Instant.ofEpochMilli(erasure.opening().at()),
        timeline.get(timeline.size() - 1).at(),
        stage.isWatched() ? null : erasure.due().filter(due -> reasons.isEmpty()).orElse(null),
        periods.graceEnd(erasure).orElse(null),
        itsCase.map(ErasureCase::deadline).orElse(null),
        itsCase.filter(one -> one.late(state.millis())).isPresent(),
        List.copyOf(attached.tasks().get(erasure.number())),
        List.copyOf(attached.holds().get(erasure.number())),
        itsCase.map(ErasureCase::blockedBy).orElse(List.of()),
        itsCase.filter(ErasureCase::awaitsApproval).isPresent(),
        inFull && (stage != Stage.CANCELLED || !requireNonNull(read).checked().isEmpty())
            ? backups.window(
                sql, erasure, store -> ReadBackups.in(store, requireNonNull(read), found))
            : null,
        omissions.identifiersUsed(erasure),
        found,
        read == null ? coverage.retained(erasure, locations) : read.retained(),
        coverage.owners(locations),
        read == null ? firstOmissions(sql, erasure, locations) : read.notChecked(),
        inFull ? requireNonNull(read).checked() : null,
        erasure.logEndsAtVerification(),
        inFull ? timeline : null);
  }

  private List<NotChecked> firstOmissions(
      Handle sql, Erasure erasure, List<ResidueLocation> locations) {
    return erasure.stage().isWatched()
        ? omissions.of(sql, erasure, locations).stream().limit(OMISSIONS_IN_LIST).toList()
        : List.of();
  }

  private static Stream<Found> found(ResidueLocation location) {
    return location.reported().stream()
        .flatMap(
            grade ->
                location.shares(grade).stream()
                    .map(
                        share ->
                            new Found(
                                share.place(),
                                share.columns(),
                                share.count(),
                                grade == Grade.POSSIBLE,
                                share.details(),
                                share.positions())));
  }
}
