package io.afterimage.detector.erasure;

import com.google.common.collect.Lists;
import io.afterimage.core.job.Independently;
import io.afterimage.core.job.Job;
import io.afterimage.core.job.JobContext;
import io.afterimage.core.state.Transaction;
import io.afterimage.detector.position.StreamPositions;
import io.afterimage.tracker.change.Position;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;

/** Moves on the erasures whose grace, settling time or watch has run out. */
public final class ErasureTimerJob implements Job {
  private final ErasureLifecycle lifecycle;
  private final ErasureIndex index;
  private final StreamPositions streams;
  private final Clock clock;
  private final BiPredicate<Transaction, Erasure> mayRetire;

  /** {@code mayRetire} is asked of a clean erasure whose watch has run out. */
  public ErasureTimerJob(
      ErasureLifecycle lifecycle,
      ErasureIndex index,
      StreamPositions streams,
      Clock clock,
      BiPredicate<Transaction, Erasure> mayRetire) {
    this.lifecycle = lifecycle;
    this.index = index;
    this.streams = streams;
    this.clock = clock;
    this.mayRetire = mayRetire;
  }

  @Override
  public boolean run(JobContext context) {
    List<Integer> due = index.due(clock.instant());
    Independently.forEach(
        Lists.partition(due, ErasureLifecycle.PAGE),
        page -> {
          context.checkStopped();
          boolean fenced = page.stream().anyMatch(n -> index.isAt(n, Stage.PROCESSING));
          Map<String, Position> heads = fenced ? streams.heads() : Map.of();
          lifecycle.editEach(page, (editor, erasure) -> editor.advance(erasure, heads, mayRetire));
        });
    return !due.isEmpty();
  }
}
