package io.afterimage.tracker.stream;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.core.Problem;
import io.afterimage.core.UnusableDatabase;
import io.afterimage.core.job.Backoff;
import io.afterimage.core.state.Keyring;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.core.state.Transaction;
import io.afterimage.tracker.capture.EventFeed;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.finding.Findings;
import io.afterimage.tracker.gap.Gaps;
import io.afterimage.tracker.ownership.Rulebook;
import io.afterimage.tracker.source.Checkpoint;
import io.afterimage.tracker.source.Database;
import io.afterimage.tracker.source.GapCause;
import io.afterimage.tracker.source.LogEvent;
import io.afterimage.tracker.source.LogInspection;
import io.afterimage.tracker.source.LogReader;
import io.afterimage.tracker.source.SweepOnly;
import io.afterimage.tracker.source.TopicGap;
import io.afterimage.tracker.stream.StreamStatus.State;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one source streaming, on a thread of its own. Whatever goes wrong with the database, it
 * starts anew from the stored checkpoint. Only a failure to commit stops the daemon. While the
 * source is another daemon's, the thread waits.
 */
public final class SourceStream {
  private static final Logger LOG = LoggerFactory.getLogger(SourceStream.class);
  private static final Duration INSPECTION_INTERVAL = Duration.ofSeconds(3);
  private static final Backoff RETRY = new Backoff(Duration.ofMillis(250), Duration.ofSeconds(10));

  /** For how long a stream that is being paused may go on, to reach the end of the log. */
  private static final Duration LAST_READING = Duration.ofSeconds(10);

  private final String name;
  private final Database database;
  private final PausableDatabase guarded;
  private final SourcePauses pauses;
  private final SweepOnly sweepOnly;
  private final StateDatabase state;
  private final Keyring keyring;
  private final BatchCommitter committer;
  private final Rulebook rulebook;
  private final EventFeed feed;
  private final SourceLease lease;
  private final Findings findings;
  private final Gaps gaps;
  private final BiConsumer<Transaction, String> onFailover;
  private final Clock clock;

  private final StreamLag lag = new StreamLag();
  private final Semaphore wake = new Semaphore(0);
  private final Thread thread;

  private volatile boolean stopping;
  private volatile State streamState = State.STARTING;
  private volatile @Nullable String problem;
  private volatile @Nullable LogInspection inspection;
  private volatile boolean committedInRun;
  private boolean firstAttempt = true;

  public SourceStream(
      PausableDatabase guarded,
      SourcePauses pauses,
      EventFeed feed,
      StateDatabase state,
      Keyring keyring,
      BatchPipeline pipeline,
      Findings findings,
      Gaps gaps,
      BiConsumer<Transaction, String> onFailover,
      Clock clock) {
    this.name = guarded.config().name();
    this.database = guarded.unguarded();
    this.guarded = guarded;
    this.pauses = pauses;
    this.sweepOnly = guarded.config().sweepOnly();
    this.state = state;
    this.keyring = keyring;
    this.committer = new BatchCommitter(pipeline, sweepOnly, lag, this::fail, clock);
    this.rulebook = pipeline.rulebook();
    this.feed = feed;
    this.lease = new SourceLease(name, feed, state, pipeline.onTaken(), clock);
    this.findings = findings;
    this.gaps = gaps;
    this.onFailover = onFailover;
    this.clock = clock;

    this.thread = new Thread(this::keepStreaming, "source-" + name);
  }

  public void start() {
    feed.onChange(wake::release);
    pauses.onChange(wake::release);
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler((unused, failure) -> fail(failure));
    thread.start();
  }

  /** Returns at once; {@link #awaitStopped} waits. */
  public void stop() {
    stopping = true;
    wake.release();
  }

  public void awaitStopped() {
    Uninterruptibles.joinUninterruptibly(thread, Duration.ofSeconds(25));
  }

  /** Whether this daemon is the one that reads the source now. */
  boolean isReadHere() {
    return database.config().kafka() == null || lease.isHeld() || pauses.isPaused(name);
  }

  StreamStatus status() {
    LogInspection latest = inspection;
    boolean paused = pauses.hasLetGo(name);
    List<String> blindSpots = new ArrayList<>(sweepOnly.blindSpotsIn(name));
    blindSpots.addAll(latest == null ? List.of() : latest.blindSpots());
    return new StreamStatus(
        name,
        database.config().url().scheme(),
        paused ? State.PAUSED : sweepOnly.all() ? State.SWEEP_ONLY : streamState,
        problem,
        StreamStatus.THIS_DAEMON,
        lag.reached(),
        paused ? 0 : lag.at(clock.instant()).toMillis() / 1000.0,
        latest == null ? 0 : latest.retainedBytes(),
        committer.writes(),
        committer.namedWrites(),
        blindSpots);
  }

  private void keepStreaming() {
    while (running()) {
      streamState = State.STARTING;
      problem = null;
      boolean paused = pauses.isPaused(name);
      firstAttempt &= !paused;
      FencingToken fence = paused || sweepOnly.all() ? null : lease.take().orElse(null);
      if (fence == null) {
        pauses.letGo(name, guarded::disconnect);
        sleep(INSPECTION_INTERVAL);
        continue;
      }
      lag.reset();
      try {
        streamWhileLeased(new GapRecorder(fence, findings, gaps));
      } catch (FencingToken.Superseded e) {
        LOG.info("Source {} has been taken by another daemon", name);
        lease.superseded();
        Uninterruptibles.sleepUninterruptibly(RETRY.first());
      }
    }
  }

  private void streamWhileLeased(GapRecorder recorder) {
    for (int failures = 1; isLeased(); firstAttempt = false) {
      Throwable failure;
      committedInRun = false;
      try {
        recorder.fence().check();
        failure = stream(recorder);
      } catch (SQLException | RuntimeException e) {
        failure = e;
      }
      if (failure instanceof FencingToken.Superseded superseded) {
        throw superseded;
      }
      // A database that is unusable at the start stops a lone daemon, but not a whole fleet.
      if (firstAttempt
          && failure instanceof UnusableDatabase unusable
          && !state.fleet().isShared()) {
        state.failure().complete(unusable);
      }
      if (failure != null && isLeased()) {
        down(recorder, failure);
        failures = committedInRun ? 1 : failures + 1;
        sleep(RETRY.after(failures));
      }
    }
  }

  /** Reads for as long as it can, and returns what ended that, or null if nothing failed. */
  private @Nullable Throwable stream(GapRecorder recorder) throws SQLException {
    CheckpointTable.Saved saved = resumePoint(recorder.fence());
    Checkpoint from = saved == null ? null : saved.checkpoint();
    if (saved != null) {
      committer.resumeFrom(saved);
    }
    try (LogReader reader = database.openLog(from, state, keyring, clock)) {
      Optional<GapCause> lost =
          TopicGap.switched(database.config(), from).or(reader::lostBeforeStart);
      if (lost.isPresent()) {
        LOG.warn("Source {}: {} {}", name, lost.get().detail(), lost.get().fix());
        lag.reset();
      }
      if (saved != null && reader.followsFailover()) {
        recorder.fence().update(this::failedOver);
      }
      if (saved != null) {
        recorder.resumedFrom(saved, lost, lost.isPresent() ? database.head() : null);
      }
      // Before any write is judged, so that no verdict is reached in ignorance of a gap.
      inspect(recorder);
      committer.beginRun();
      Throwable failure;
      try (EventFeed.Run run =
          feed.start(reader, from, events -> commit(recorder.fence(), reader, events))) {
        failure = watch(recorder, reader, run);
      }
      if (failure != null) {
        reader.failed(failure);
      } else if (pauses.isPaused(name)) {
        saved = state.read(sql -> CheckpointTable.load(sql, name)).orElse(null);
        if (saved != null) {
          database.confirm(saved.checkpoint());
        }
      }
      return failure;
    }
  }

  /**
   * The stored checkpoint, which is first moved to the new server's log if there was a failover.
   */
  private CheckpointTable.@Nullable Saved resumePoint(FencingToken fence) throws SQLException {
    CheckpointTable.Saved saved = state.read(sql -> CheckpointTable.load(sql, name)).orElse(null);
    Checkpoint moved =
        saved == null ? null : database.carryOver(saved.checkpoint(), state, keyring).orElse(null);
    if (saved == null || moved == null) {
      return saved;
    }
    Checkpoint dated = moved.withReadUntil(saved.readUntil());
    fence.update(
        transaction -> {
          CheckpointTable.save(transaction, name, dated);
          failedOver(transaction);
        });
    lag.reset();
    return new CheckpointTable.Saved(dated, saved.savedAt());
  }

  private void failedOver(Transaction transaction) {
    onFailover.accept(transaction, name);
    LOG.info("Source {} has failed over, and goes on from the same transaction", name);
  }

  private @Nullable Throwable watch(GapRecorder recorder, LogReader reader, EventFeed.Run run)
      throws SQLException {
    var unused = run.end().thenRun(wake::release);
    Problem trouble = null;
    while (true) {
      boolean woken = sleep(INSPECTION_INTERVAL);
      if (!isLeased() || run.end().isDone() || reader.isSpent()) {
        if (pauses.isPaused(name)) {
          readToEnd(run);
        }
        return run.end().getNow(null);
      }
      if (!woken) {
        trouble = run.check(committer.silence()).orElse(null);
        if (trouble != null) {
          committedInRun = false;
          recorder.fence().check();
          down(recorder, trouble);
        }
      }
      if (trouble == null && committedInRun && streamState != State.STREAMING) {
        recorder.streaming();
        problem = null;
        streamState = State.STREAMING;
        LOG.info("Source {} is streaming from {}", name, lag.reached());
      } else if (problem != null) {
        recorder.down(problem, clock.instant());
      }
      if (!woken) {
        inspect(recorder);
      }
    }
  }

  /** So that what the maintenance does to the log, as an upgrade does, takes nothing unread. */
  private void readToEnd(EventFeed.Run run) throws SQLException {
    Position head = database.head();
    Stopwatch waited = Stopwatch.createStarted();
    while (!lag.hasReached(head)
        && running()
        && !run.end().isDone()
        && waited.elapsed().compareTo(LAST_READING) < 0) {
      sleep(Duration.ofMillis(20));
    }
  }

  private void inspect(GapRecorder recorder) throws SQLException {
    Position reached = lag.reached();
    LogInspection latest =
        TopicGap.addedTo(sweepOnly.leaveOut(database.inspect()), database.config(), reached)
            .keeping(gap -> gap.mattersUnder(rulebook.ownership()));
    lag.logEndsAt(latest.head(), clock.instant());
    recorder.inspected(latest, clock.instant());
    inspection = latest;
  }

  /** Runs on the feed's thread. */
  private void commit(FencingToken fence, LogReader reader, List<LogEvent> events)
      throws SQLException {
    if (committer.commit(fence, reader, events) && !committedInRun) {
      committedInRun = true;
      wake.release();
    }
  }

  private void down(GapRecorder recorder, Throwable failure) {
    String explanation =
        failure instanceof Problem ? Problem.describe(failure) : database.explain(failure);
    if (!explanation.equals(problem)) {
      LOG.warn("Source {} is down, and will be tried again. {}", name, explanation);
      LOG.debug("Source {} failed", name, failure);
    }
    problem = explanation;
    streamState = State.DOWN;
    recorder.down(explanation, clock.instant());
  }

  private boolean isLeased() {
    return running() && lease.isHeld() && !pauses.isPaused(name);
  }

  private void fail(Throwable failure) {
    if (!stopping) {
      String text =
          "Source %s: a batch could not be stored: %s. The log position has not moved. Start Afterimage again, and report this if it recurs."
              .formatted(name, Problem.describe(failure));
      state
          .failure()
          .complete(failure instanceof Problem known ? known : new Problem(text, failure));
    }
  }

  private boolean running() {
    return !stopping && !state.failure().isDone();
  }

  /** Returns whether it was cut short. */
  @CanIgnoreReturnValue
  private boolean sleep(Duration length) {
    return Uninterruptibles.tryAcquireUninterruptibly(wake, length);
  }
}
