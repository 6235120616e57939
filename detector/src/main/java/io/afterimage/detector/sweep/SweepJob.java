package io.afterimage.detector.sweep;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import com.google.common.collect.Maps;
import io.afterimage.core.job.Job;
import io.afterimage.core.job.JobContext;
import io.afterimage.core.state.Channel;
import io.afterimage.core.state.Fleet;
import io.afterimage.detector.erasure.ErasureIndex;
import io.afterimage.detector.erasure.Stage;
import io.afterimage.tracker.ownership.Rulebook;
import io.afterimage.tracker.stream.Outage;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Begins a sweep when one is due, or resumes the one that was cut short. */
public final class SweepJob implements Job {
  private static final Logger LOG = LoggerFactory.getLogger(SweepJob.class);
  private static final Duration BURST_PAUSE = Duration.ofMillis(300);
  private static final int MAX_BURST_PAUSES = 50;

  /** So many new erasures within one pause are a burst. */
  private static final int BURST = 500;

  private static final Channel<SweepProgress> PROGRESS =
      new Channel<>("sweep", SweepProgress.class);

  private final Fleet fleet;
  private final Clock clock;
  private final Rulebook rulebook;
  private final ErasureIndex index;
  private final SweepCoverage sweeps;
  private final Function<String, Duration> resweep;
  private final Duration resweepUnlogged;
  private final Map<String, Instant> unloggedReadAt = new ConcurrentHashMap<>();
  private final SweepRecorder recorder;
  private final Sweeper sweeper;
  private final SweepPace pace;
  private final Supplier<Map<String, Outage>> endedOutages;
  private final Consumer<JobContext> beforeSweep;

  /** By source, the last outage after whose end a pass has begun. */
  private final Map<String, Outage> triedAfter = new HashMap<>();

  private boolean mayResume = true;

  /** {@code resweep} says how often each site is read again for no other reason. */
  public SweepJob(
      Fleet fleet,
      Clock clock,
      Rulebook rulebook,
      ErasureIndex index,
      SweepCoverage sweeps,
      Function<String, Duration> resweep,
      Duration resweepUnlogged,
      SweepRecorder recorder,
      Sweeper sweeper,
      SweepPace pace,
      Supplier<Map<String, Outage>> endedOutages,
      Consumer<JobContext> beforeSweep) {
    this.endedOutages = endedOutages;
    this.beforeSweep = beforeSweep;
    this.fleet = fleet;
    this.clock = clock;
    this.rulebook = rulebook;
    this.index = index;
    this.sweeps = sweeps;
    this.resweep = resweep;
    this.resweepUnlogged = resweepUnlogged;
    this.recorder = recorder;
    this.sweeper = sweeper;
    this.pace = pace;
    fleet.showStatus(PROGRESS, sweeper::progress);
  }

  public SweepStatus status() {
    Optional<SweepProgress> running =
        sweeper.progress().or(() -> fleet.othersStatus(PROGRESS).stream().findAny());
    CoverageSnapshot coverage = sweeps.current();
    int begun = running.map(SweepProgress::number).orElse(coverage.tried());
    boolean anotherDue =
        index.watchesAnyone() && Math.max(index.latestSweep(), coverage.marks().wanted()) > begun;
    return SweepStatus.of(
        running.orElse(null),
        index.count(Stage.SWEEPING),
        pace.forecast(running.orElse(null), anotherDue),
        coverage,
        recorder.awaited().sources());
  }

  @Override
  public boolean run(JobContext context) {
    Optional<SweepPass> unfinished = mayResume ? recorder.unfinished() : Optional.empty();
    Map<String, Outage> back = unfinished.isEmpty() ? backFromOutage() : Map.of();
    if (unfinished.isEmpty()) {
      mayResume = mayBegin(back.keySet());
      if (!mayResume) {
        return false;
      }
      awaitEndOfBurst(context);
      beforeSweep.accept(context);
    }
    SweepPass pass = unfinished.orElseGet(() -> recorder.begin(() -> due(back.keySet())));
    triedAfter.putAll(back);
    Stopwatch watch = Stopwatch.createStarted();
    sweeper.sweep(pass, sweeps.current().marks().prepared(), context);
    pass.scope.keySet().stream()
        .filter(site -> pass.covers(site, UnreadPart.UNLOGGED))
        .forEach(site -> unloggedReadAt.put(site, pass.begun));
    LOG.info(
        "Sweep {} read {} rows of {}{}",
        pass.number,
        pass.rows,
        pass.scope.keySet(),
        pass.unread.isEmpty() ? "" : ", but not all of " + pass.unread.keySet());
    pace.afterSweep(pass, watch.elapsed());
    return true;
  }

  /** The sources with something unread, that have not been tried since an outage ended. */
  private Map<String, Outage> backFromOutage() {
    CoverageSnapshot coverage = sweeps.current();
    Predicate<String> hasUnread = site -> !coverage.site(site).unread().isEmpty();
    return coverage.sites().keySet().stream().noneMatch(hasUnread)
        ? Map.of()
        : Map.copyOf(
            Maps.filterEntries(
                endedOutages.get(),
                last ->
                    hasUnread.test(last.getKey())
                        && !last.getValue().equals(triedAfter.get(last.getKey()))));
  }

  /** Making up for an outage cuts the rest short, unless everything must be read for it. */
  private boolean mayBegin(Set<String> back) {
    if (pace.isPausing() && back.isEmpty()) {
      return false;
    }
    SweepPass due = due(back);
    return !due.scope.isEmpty() && !(due.full && pace.isResting());
  }

  /** People who arrive by the thousand, as in an import, would else need a second sweep. */
  private void awaitEndOfBurst(JobContext context) {
    int waiting = 0;
    for (int i = 0; i < MAX_BURST_PAUSES && index.count(Stage.SWEEPING) >= waiting + BURST; i++) {
      waiting = index.count(Stage.SWEEPING);
      context.pause(BURST_PAUSE);
    }
  }

  private SweepPass due(Set<String> back) {
    Instant now = clock.instant();
    CoverageSnapshot coverage = recorder.awaited().addTo(sweeps.current(), now).retrying(back);
    return index.watchesAnyone() && !rulebook.ownership().subjects().isEmpty()
        ? withUnlogged(coverage.duePass(index.latestSweep(), now, resweep), coverage)
        : new SweepPass();
  }

  /** Adds what no stream shows, where that is due. A pass answers for all that is unread, too. */
  private SweepPass withUnlogged(SweepPass pass, CoverageSnapshot coverage) {
    for (var entry : coverage.sites().entrySet()) {
      String site = entry.getKey();
      Instant read =
          Comparators.max(
              entry.getValue().readAt(), unloggedReadAt.getOrDefault(site, Instant.EPOCH));
      if (!pass.covers(site, UnreadPart.WHOLE)
          && !clock.instant().isBefore(read.plus(resweepUnlogged))) {
        Set<String> parts = new HashSet<>(Set.of(UnreadPart.UNLOGGED));
        entry.getValue().unread().forEach(unread -> parts.add(unread.part()));
        pass.scope.put(site, parts);
      }
    }
    return pass;
  }
}
