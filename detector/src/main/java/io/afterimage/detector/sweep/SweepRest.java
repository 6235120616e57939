package io.afterimage.detector.sweep;

import com.google.common.collect.Comparators;
import java.time.Duration;

/**
 * How long the databases are left alone after the sweeps so far. Times count from any fixed moment.
 *
 * @param pauseEnd no sweep begins before it
 * @param evenAt when the sweeps so far will have taken just their share of the time
 */
record SweepRest(Duration pauseEnd, Duration evenAt) {
  static final SweepRest NONE = new SweepRest(Duration.ZERO, Duration.ZERO);

  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);

  /** Sweeps may run so far ahead of their share, so that a few short ones never wait for it. */
  private static final Duration CREDIT = Duration.ofMinutes(1);

  /** After a sweep that has ended {@code now}. */
  SweepRest after(Duration now, Duration took, int percentOfTime) {
    Duration cycle = took.multipliedBy(100).dividedBy(percentOfTime);
    Duration began = now.minus(took);
    // A rest that was cut short is not made up for, or an urgent day would stall the next.
    Duration owedUntil = Comparators.min(Comparators.max(evenAt, began), began.plus(CREDIT));
    return new SweepRest(
        now.plus(Comparators.min(took, LONGEST_PAUSE)),
        Comparators.max(evenAt, owedUntil.plus(cycle)));
  }

  /** When a sweep of everything, for people who are new, may begin. */
  Duration end() {
    return Comparators.max(pauseEnd, evenAt.minus(CREDIT));
  }
}
