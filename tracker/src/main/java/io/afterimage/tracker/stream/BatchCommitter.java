package io.afterimage.tracker.stream;

import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.source.Checkpoint;
import io.afterimage.tracker.source.LogEvent;
import io.afterimage.tracker.source.LogReader;
import io.afterimage.tracker.source.ReadResult;
import io.afterimage.tracker.source.SweepOnly;
import io.afterimage.tracker.source.TopicPosition;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Commits one source's events on its feed's thread. Any thread may ask how that is going. */
final class BatchCommitter {
  private final BatchPipeline pipeline;
  private final SweepOnly sweepOnly;
  private final StreamLag lag;
  private final Consumer<Throwable> onFailure;
  private final Clock clock;
  private final LongAdder writes = new LongAdder();
  private final LongAdder namedWrites = new LongAdder();

  private volatile long lastEventNanos;
  private volatile boolean committing;

  /** {@code onFailure} hears of a batch that the state could not take. */
  BatchCommitter(
      BatchPipeline pipeline,
      SweepOnly sweepOnly,
      StreamLag lag,
      Consumer<Throwable> onFailure,
      Clock clock) {
    this.pipeline = pipeline;
    this.sweepOnly = sweepOnly;
    this.lag = lag;
    this.onFailure = onFailure;
    this.clock = clock;
  }

  void resumeFrom(CheckpointTable.Saved saved) {
    lag.readUpTo(saved.checkpoint().withReadUntil(saved.readUntil()), null);
  }

  /** Silence counts from here. */
  void beginRun() {
    lastEventNanos = System.nanoTime();
  }

  /** Returns false if the events reach no place that could be stored. */
  boolean commit(FencingToken fence, LogReader reader, List<LogEvent> events) throws SQLException {
    lastEventNanos = System.nanoTime();
    ReadResult result =
        pipeline.withAccounts(fence.source(), sweepOnly.leaveOut(reader.read(events)));
    Checkpoint checkpoint = result.checkpoint();
    if (checkpoint == null) {
      return false;
    }
    if (Iterables.getLast(events, null) instanceof TopicPosition place) {
      checkpoint = checkpoint.withTopic(place);
    }
    List<Change> changes = result.changes();
    // The database's clock may be ahead of ours.
    Instant written =
        changes.isEmpty()
            ? null
            : Comparators.min(changes.get(changes.size() - 1).time(), clock.instant());
    checkpoint = checkpoint.withReadUntil(lag.readUntilAfter(checkpoint.reached(), written));
    committing = true;
    try {
      namedWrites.add(store(fence, result, checkpoint, lag.readUntil()));
    } catch (FencingToken.Superseded e) {
      throw e;
    } catch (RuntimeException | Error e) {
      onFailure.accept(e);
      throw e;
    } finally {
      lastEventNanos = System.nanoTime();
      committing = false;
    }
    writes.add(changes.size());
    lag.readUpTo(checkpoint, written);
    return true;
  }

  private long store(
      FencingToken fence, ReadResult batch, Checkpoint checkpoint, @Nullable Instant missedSince) {
    return FaultyBatch.commitWhatWorks(
        batch, part -> pipeline.commit(fence, part, checkpoint, lag.reached(), missedSince));
  }

  /** Time spent waiting for the state does not count as the source's silence. */
  Duration silence() {
    return Duration.ofNanos(committing ? 0 : System.nanoTime() - lastEventNanos);
  }

  long writes() {
    return writes.sum();
  }

  long namedWrites() {
    return namedWrites.sum();
  }
}
