package io.afterimage.detector.sweep;

import com.google.common.base.Stopwatch;
import com.google.common.base.Suppliers;
import io.afterimage.core.state.Channel;
import io.afterimage.core.state.SettingTable;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.core.state.Transaction;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps sweeps to their share of the time, unless a person or a deadline is waiting. */
public final class SweepPace {
  /** A verdict leaves this long to clean up before the deadline. */
  private static final Duration DEADLINE_MARGIN = Duration.ofDays(3);

  private static final Duration DEADLINE_CHECK = Duration.ofSeconds(10);
  private static final Channel<Integer> HURRIED = new Channel<>("sweep_hurried", Integer.class);
  private static final Channel<Plan> PLAN = new Channel<>("sweep plan", Plan.class);

  /** When the rest ends, and how long the last sweep of everything took. */
  record Plan(Instant restEnd, long sweepMillis) {}

  record Forecast(@Nullable Instant restingUntil, @Nullable Instant verdictsDue) {}

  private final StateDatabase state;
  private final Clock clock;
  private final int percentOfTime;
  private final IntSupplier nextSweep;
  private final Supplier<Optional<Instant>> firstDeadline;
  private final Stopwatch uptime = Stopwatch.createStarted();

  private SweepRest rest = SweepRest.NONE;
  private volatile Optional<Plan> plan = Optional.empty();

  /** The number of the last sweep that somebody has asked not to wait. */
  private volatile int hurried;

  /** {@code firstDeadline} is that of the erasures that wait for a sweep to begin. */
  public SweepPace(
      StateDatabase state,
      Clock clock,
      int percentOfTime,
      IntSupplier nextSweep,
      Supplier<Optional<Instant>> firstDeadline) {
    this.state = state;
    this.clock = clock;
    this.percentOfTime = percentOfTime;
    this.nextSweep = nextSweep;
    this.firstDeadline = Suppliers.memoizeWithExpiration(firstDeadline::get, DEADLINE_CHECK);
    hurried = state.read(sql -> SettingTable.get(sql, HURRIED)).orElse(0);
    state.fleet().subscribe(HURRIED, (sql, number) -> hurried = number);
    state.fleet().showStatus(PLAN, () -> plan);
  }

  /** Has the next sweep begin without a rest. */
  void hurry(Transaction transaction) {
    int number = nextSweep.getAsInt();
    SettingTable.publish(transaction, HURRIED, number);
    transaction.afterCommit(() -> hurried = number);
  }

  private boolean isHurried() {
    return hurried >= nextSweep.getAsInt();
  }

  /** Whether the short pause after the last sweep is still on. */
  boolean isPausing() {
    return !isHurried() && uptime.elapsed().compareTo(rest.pauseEnd()) < 0;
  }

  /** Whether a sweep of everything has to wait. */
  boolean isResting() {
    Duration left = rest.end().minus(uptime.elapsed());
    return isPausing() || (!isHurried() && !left.isNegative() && !wouldBeTooLate(left));
  }

  private boolean wouldBeTooLate(Duration restLeft) {
    Instant verdicts =
        clock.instant().plus(restLeft).plusMillis(plan.map(Plan::sweepMillis).orElse(0L));
    return firstDeadline.get().filter(verdicts.plus(DEADLINE_MARGIN)::isAfter).isPresent();
  }

  void afterSweep(SweepPass pass, Duration took) {
    Duration now = uptime.elapsed();
    rest = rest.after(now, took, percentOfTime);
    Instant restEnd = clock.instant().plus(rest.end().minus(now));
    plan =
        (pass.full ? Optional.of(took.toMillis()) : plan.map(Plan::sweepMillis))
            .map(millis -> new Plan(restEnd, millis));
  }

  /**
   * For any daemon of a fleet.
   *
   * @param anotherDue whether somebody waits for a sweep that has yet to begin
   */
  Forecast forecast(@Nullable SweepProgress running, boolean anotherDue) {
    Plan known = plan.or(() -> state.fleet().othersStatus(PLAN).stream().findAny()).orElse(null);
    if (known == null || (running == null && !anotherDue)) {
      return new Forecast(null, null);
    }
    Instant now = clock.instant();
    if (running != null) {
      Instant end = running.startedAt().plusMillis(known.sweepMillis);
      return new Forecast(null, end.isAfter(now) ? end : null);
    }
    return known.restEnd.isAfter(now) && !isHurried()
        ? new Forecast(known.restEnd, known.restEnd.plusMillis(known.sweepMillis))
        : new Forecast(null, now.plusMillis(known.sweepMillis));
  }
}
