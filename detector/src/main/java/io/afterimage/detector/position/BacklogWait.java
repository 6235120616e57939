package io.afterimage.detector.position;

import io.afterimage.core.job.JobContext;
import io.afterimage.tracker.stream.StreamStatus;
import java.time.Duration;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Holds one sweep or sample back while a stream works off a backlog. A page that lies in the
 * backlog is urgent, and no verdict can come before the stream has caught up anyway.
 */
public final class BacklogWait {
  private static final double BACKLOG_SECONDS = 5;
  private static final long PAUSE_MILLIS = 250;

  /** It waits no longer in all, so that a stream which never catches up starves nothing. */
  private static final long MOST_MILLIS = 30_000;

  /** A stream that stores no write for this long is held up by something other than us. */
  private static final long STALLED_MILLIS = 2_000;

  private final Supplier<List<StreamStatus>> statuses;
  private final JobContext context;
  private long waited;
  private long lastWrites;
  private long waitedAtLastWrite;

  public BacklogWait(Supplier<List<StreamStatus>> statuses, JobContext context) {
    this.statuses = statuses;
    this.context = context;
  }

  /** Returns when the next chunk of these sources or stores may be read. */
  public void await(Predicate<String> sites) {
    while (waited < MOST_MILLIS && isDraining(sites)) {
      context.pause(Duration.ofMillis(PAUSE_MILLIS));
      waited += PAUSE_MILLIS;
    }
  }

  private boolean isDraining(Predicate<String> sites) {
    LongSummaryStatistics writes =
        statuses.get().stream()
            .filter(source -> sites.test(source.name()))
            .filter(source -> source.isStreaming() && source.lagSeconds() >= BACKLOG_SECONDS)
            .mapToLong(StreamStatus::writes)
            .summaryStatistics();
    if (writes.getCount() == 0) {
      return false;
    }
    if (writes.getSum() != lastWrites) {
      lastWrites = writes.getSum();
      waitedAtLastWrite = waited;
    }
    return waited - waitedAtLastWrite < STALLED_MILLIS;
  }
}
