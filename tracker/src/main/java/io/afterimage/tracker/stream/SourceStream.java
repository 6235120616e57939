package io.afterimage.tracker.stream;

import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.tracker.Problem;
import io.afterimage.tracker.capture.Engine;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.finding.Findings;
import io.afterimage.tracker.source.Blindness;
import io.afterimage.tracker.source.Checkpoint;
import io.afterimage.tracker.source.Database;
import io.afterimage.tracker.source.Inspection;
import io.afterimage.tracker.source.LogEvent;
import io.afterimage.tracker.source.LogReader;
import io.afterimage.tracker.source.Reading;
import io.afterimage.tracker.source.Refusal;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one source streaming, on a thread of its own. Whatever goes wrong with the database, it
 * starts a new engine from the stored checkpoint. Only a failure to commit stops the daemon.
 */
public final class SourceStream {
  private static final Logger LOG = LoggerFactory.getLogger(SourceStream.class);
  private static final Duration INSPECTION_INTERVAL = Duration.ofSeconds(3);
  private static final Duration FIRST_PAUSE = Duration.ofMillis(250);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(10);
  private static final Duration SILENCE_TOLERATED = Duration.ofMinutes(1);
  private static final int GAPS_SHOWN = 100;

  private final String name;
  private final Database database;
  private final Pipeline pipeline;
  private final Coverage coverage;
  private final Clock clock;
  private final CompletableFuture<Problem> fatal;
  private final Lag lag = new Lag();
  private final LongAdder writes = new LongAdder();
  private final LongAdder namedWrites = new LongAdder();
  private final Semaphore wake = new Semaphore(0);
  private final Thread thread;

  private volatile boolean stopping;
  private volatile SourceStatus.State state = SourceStatus.State.STARTING;
  private volatile @Nullable String problem;
  private volatile @Nullable Inspection inspection;
  private volatile boolean delivered;
  private volatile long heardNanos;
  private Duration patience = SILENCE_TOLERATED;

  public SourceStream(
      Database database,
      Pipeline pipeline,
      Findings findings,
      Clock clock,
      CompletableFuture<Problem> fatal) {
    this.name = database.config().name();
    this.database = database;
    this.pipeline = pipeline;
    this.coverage = new Coverage(name, pipeline.store(), findings, pipeline.gaps());
    this.clock = clock;
    this.fatal = fatal;
    this.thread = new Thread(this::keepStreaming, "source-" + name);
  }

  public void start() {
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
  public boolean isHere() {
    return true;
  }

  public SourceStatus.State state() {
    return state;
  }

  public Duration lag() {
    return lag.at(clock.instant());
  }

  /** Unlike {@link #status}, it does not read the store. */
  public Optional<Position> position() {
    return Optional.ofNullable(lag.reached());
  }

  public SourceStatus status() {
    Inspection latest = inspection;
    return new SourceStatus(
        name,
        database.config().url().kind(),
        state,
        problem,
        lag.reached(),
        lag().toMillis() / 1000.0,
        latest == null ? 0 : latest.retainedBytes(),
        writes.sum(),
        namedWrites.sum(),
        latest == null ? List.of() : latest.blindSpots(),
        pipeline.store().read(sql -> pipeline.gaps().latest(sql, name, GAPS_SHOWN)));
  }

  private void keepStreaming() {
    Duration pause = FIRST_PAUSE;
    for (boolean first = true; running(); first = false) {
      Throwable failure;
      delivered = false;
      try {
        failure = stream();
      } catch (SQLException | RuntimeException e) {
        failure = e;
      }
      if (first && failure instanceof Refusal refusal) {
        fatal.complete(refusal);
      }
      if (failure != null && running()) {
        down(failure);
        pause = delivered ? FIRST_PAUSE : Comparators.min(pause.multipliedBy(2), LONGEST_PAUSE);
        pause(pause);
      }
    }
  }

  /** Runs one engine, and returns what ended it, or null if it was told to stop. */
  private @Nullable Throwable stream() throws SQLException {
    Checkpoints.Saved saved =
        pipeline.store().read(sql -> Checkpoints.load(sql, name)).orElse(null);
    if (saved != null) {
      lag.readUpTo(saved.checkpoint().reached(), null);
    }
    try (LogReader reader =
        database.openLog(saved == null ? null : saved.checkpoint(), pipeline.store(), clock)) {
      Optional<Blindness> lost = reader.lostBeforeStart();
      if (lost.isPresent()) {
        LOG.warn("Source {}: {} {}", name, lost.get().detail(), lost.get().fix());
        lag.forget();
      }
      if (saved != null) {
        coverage.resumedFrom(saved, lost, lost.isPresent() ? database.head() : null);
      }
      // Before any write is judged, so that no verdict is reached in ignorance of a gap.
      inspect();
      heardNanos = System.nanoTime();
      Throwable failure;
      try (Engine engine = Engine.start(name, reader, events -> commit(reader, events))) {
        failure = watch(engine);
      }
      if (failure != null) {
        reader.failed(failure);
      }
      return failure;
    }
  }

  private @Nullable Throwable watch(Engine engine) throws SQLException {
    var unused = engine.end().thenRun(wake::release);
    while (true) {
      boolean woken = pause(INSPECTION_INTERVAL);
      if (!running() || engine.end().isDone()) {
        return engine.end().getNow(null);
      }
      if (delivered && state != SourceStatus.State.STREAMING) {
        coverage.streaming();
        problem = null;
        state = SourceStatus.State.STREAMING;
        LOG.info("Source {} is streaming from {}", name, lag.reached());
      } else if (problem != null) {
        coverage.down(problem, clock.instant());
      }
      if (System.nanoTime() - heardNanos > patience.toNanos()) {
        // The server is silent while it decodes a huge transaction, so wait longer each time.
        patience = patience.multipliedBy(2);
        return new Problem(
            "The server has sent nothing, not even a heartbeat, for minutes. Check its load and the network.");
      }
      if (!woken) {
        inspect();
      }
    }
  }

  private void inspect() throws SQLException {
    Inspection latest = database.inspect();
    lag.logEndsAt(latest.head(), clock.instant());
    coverage.inspected(latest, clock.instant());
    inspection = latest;
  }

  /** Runs on the engine's thread. */
  private void commit(LogReader reader, List<LogEvent> events) throws SQLException {
    heardNanos = System.nanoTime();
    Reading reading = reader.read(events);
    Checkpoint checkpoint = reading.checkpoint();
    if (checkpoint == null) {
      return;
    }
    try {
      namedWrites.add(pipeline.commit(name, reading, checkpoint, lag.reached()));
    } catch (RuntimeException | Error e) {
      fail(e);
      throw e;
    }
    List<Change> changes = reading.changes();
    writes.add(changes.size());
    lag.readUpTo(
        checkpoint.reached(), changes.isEmpty() ? null : changes.get(changes.size() - 1).time());
    heardNanos = System.nanoTime();
    if (!delivered) {
      delivered = true;
      wake.release();
    }
  }

  private void down(Throwable failure) {
    String explanation =
        failure instanceof Problem ? Problem.describe(failure) : database.explain(failure);
    if (!explanation.equals(problem)) {
      LOG.warn("Source {} is down, and will be tried again. {}", name, explanation);
      LOG.debug("Source {} failed", name, failure);
    }
    problem = explanation;
    state = SourceStatus.State.DOWN;
    coverage.down(explanation, clock.instant());
  }

  private void fail(Throwable failure) {
    if (!stopping) {
      fatal.complete(
          failure instanceof Problem known
              ? known
              : new Problem(
                  "Source "
                      + name
                      + ": a batch could not be stored: "
                      + Problem.describe(failure)
                      + ". The log position has not moved. Start Afterimage again, and report this if it recurs.",
                  failure));
    }
  }

  private boolean running() {
    return !stopping && !fatal.isDone();
  }

  /** Returns whether it was cut short. */
  @CanIgnoreReturnValue
  private boolean pause(Duration length) {
    return Uninterruptibles.tryAcquireUninterruptibly(wake, length);
  }
}
