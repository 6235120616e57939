package io.afterimage.detector.erasure;

import com.google.common.collect.Comparators;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.ownership.Rulebook;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;

/**
 * How long an erasure's grace, settling and watch last, under the rules in force.
 *
 * @param reloadWindow for how long a delete or a mark that nobody has confirmed may be the first
 *     half of a reload. No key is given out for deleting until then
 */
public record Periods(Rulebook rulebook, Duration reloadWindow, Clock clock) {
  /** The undo window. */
  public Duration grace(Erasure erasure) {
    if (erasure.details.graceEnded || erasure.trigger() == Trigger.DRILL) {
      return Duration.ZERO;
    }
    Duration grace = rule(erasure, Subject::grace).orElse(Duration.ZERO);
    return waitsForReload(erasure) ? Comparators.max(grace, reloadWindow) : grace;
  }

  /** When the undo window closes, if it is open now. */
  public Optional<Instant> graceEnd(Erasure erasure) {
    Duration grace = grace(erasure);
    return erasure.stage != Stage.PENDING || erasure.trigger() == Trigger.IMPORT || grace.isZero()
        ? Optional.empty()
        : Optional.of(Instant.ofEpochMilli(erasure.opening().at()).plus(grace))
            .filter(end -> end.toEpochMilli() > clock.millis());
  }

  /** Where no service takes tasks, starting deletes nothing, so only the export has to wait. */
  public boolean waitsForReload(Erasure erasure) {
    return mayBeReload(erasure) && rulebook.ownership().anyServiceTakesTasks();
  }

  /** When the key of one that has started may be exported, in epoch milliseconds. */
  public long release(Erasure erasure, long now) {
    return mayBeReload(erasure) ? Math.max(now, endOfReloadWindow(erasure)) : now;
  }

  /** Whether a row that had come back has left again, less than the window ago. */
  public boolean hasJustLeftAgain(Erasure erasure, long now) {
    return now < erasure.details.leftAgain + reloadWindow.toMillis();
  }

  /**
   * Whether a row that the source wrote at this time may be the second half of a reload. The
   * source's clock decides, since the stream may show either half late.
   */
  boolean mayEndReload(Erasure erasure, Instant written) {
    // An earlier release did not keep the time of the delete.
    long deleted =
        erasure.details.deletedAt == 0 ? erasure.opening().at() : erasure.details.deletedAt;
    return erasure.trigger() == Trigger.DELETE
        && !erasure.isRequested()
        && !reloadWindow.isZero()
        && written.toEpochMilli() < deleted + reloadWindow.toMillis();
  }

  /** When the window that began with the erasure's opening ends, in epoch milliseconds. */
  public long endOfReloadWindow(Erasure erasure) {
    return erasure.opening().at() + reloadWindow.toMillis();
  }

  /** Whether nobody has confirmed that the person is really leaving. */
  public boolean mayBeReload(Erasure erasure) {
    return !erasure.isRequested() && !erasure.details.graceEnded && !reloadWindow.isZero();
  }

  Duration settle(Erasure erasure) {
    return erasure.details.settled
        ? Duration.ZERO
        : rule(erasure, Subject::settle).orElse(Duration.ZERO);
  }

  /** When a pending or processing erasure may move on, in epoch milliseconds. */
  long endOfStage(Erasure erasure) {
    TimelineEvent since =
        erasure.details.timeline.stream()
            .filter(
                event ->
                    event.what().equals("opened") || event.what().equals(erasure.stage.event()))
            .reduce((first, second) -> second)
            .orElseThrow();
    return since.at()
        + (erasure.stage == Stage.PENDING ? grace(erasure) : settle(erasure)).toMillis();
  }

  long endOfWatch(Erasure erasure, Instant start) {
    return rule(erasure, Subject::watchFor)
        .map(watch -> start.plus(watch).toEpochMilli())
        .orElse(Long.MAX_VALUE);
  }

  private Optional<Duration> rule(Erasure erasure, Function<Subject, Duration> which) {
    return Optional.ofNullable(rulebook.ownership().subjects().get(erasure.subject())).map(which);
  }
}
