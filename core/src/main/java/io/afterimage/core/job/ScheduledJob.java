package io.afterimage.core.job;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.Uninterruptibles;
import io.afterimage.core.Problem;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One job of a {@link JobRunner}, on a thread of its own. */
public final class ScheduledJob implements JobContext, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ScheduledJob.class);
  private static final Backoff RETRY = new Backoff(Duration.ofMillis(250), Duration.ofSeconds(5));
  private static final int FAILURES_TO_REPORT = 5;
  private static final Duration LONGEST_STOP = Duration.ofSeconds(3);

  /** How often a resting job's schedule is asked whether to run it. */
  private static final Duration POLL = Duration.ofMillis(250);

  private final String name;
  private final Schedule schedule;
  private final Consumer<ScheduledJob> onClose;
  private final Thread thread;
  private final CountDownLatch stopped = new CountDownLatch(1);
  private final Semaphore wakeUps = new Semaphore(0);
  private boolean woken = true;
  private volatile int failures;

  ScheduledJob(
      String name,
      Schedule schedule,
      Job job,
      Consumer<Problem> onDeath,
      Consumer<ScheduledJob> onClose) {
    this.name = name;
    this.schedule = schedule;
    this.onClose = onClose;
    thread = new Thread(() -> keepRunning(job), name);
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler(
        (dead, error) -> {
          failures = FAILURES_TO_REPORT;
          onDeath.accept(
              new Problem("The job \"" + name + "\" has died: " + Problem.describe(error), error));
        });
  }

  public void start() {
    thread.start();
  }

  /** Has the job run soon. A run that begins after this call sees {@link #wasWoken}. */
  public void wake() {
    wakeUps.release();
  }

  @Override
  public boolean wasWoken() {
    return woken;
  }

  @Override
  public void pause(Duration time) {
    if (Uninterruptibles.awaitUninterruptibly(stopped, time)) {
      throw new CancellationException();
    }
  }

  String name() {
    return name;
  }

  boolean isFailing() {
    return failures >= FAILURES_TO_REPORT;
  }

  void requestStop() {
    stopped.countDown();
    wake();
    if (schedule.interruptible()) {
      thread.interrupt();
    }
  }

  /** Does not wait long for a server that hangs: the state refuses whatever comes late. */
  @Override
  public void close() {
    requestStop();
    Uninterruptibles.joinUninterruptibly(thread, LONGEST_STOP);
    onClose.accept(this);
  }

  private void keepRunning(Job job) {
    try (job) {
      while (true) {
        if (schedule.allowed().test(name)) {
          runOnce(job);
        } else {
          pause(POLL);
        }
      }
    } catch (CancellationException | InterruptedException e) {
      LOG.debug("The job \"{}\" has stopped", name);
    }
  }

  private void runOnce(Job job) throws InterruptedException {
    woken |= wakeUps.drainPermits() > 0;
    checkStopped();
    long changes = schedule.changes().getAsLong();
    try {
      boolean more = job.run(this);
      failures = 0;
      woken = !more && rest(changes);
    } catch (RuntimeException | StackOverflowError e) {
      checkStopped();
      int inARow = failures + 1;
      failures = inARow;
      // The 1st, 2nd, 4th, 8th and so on, so that a lasting fault does not flood the log.
      if (Integer.bitCount(inARow) == 1) {
        LOG.error("The job \"{}\" failed ({} in a row), and will try again", name, inARow, e);
      }
      pause(RETRY.after(inARow));
      woken = true;
    }
  }

  /** Waits until the next run is due, and returns whether a wake-up ended the wait. */
  private boolean rest(long changesBefore) {
    Stopwatch rested = Stopwatch.createStarted();
    Duration left = schedule.interval();
    do {
      if (Uninterruptibles.tryAcquireUninterruptibly(wakeUps, Comparators.min(left, POLL))) {
        return true;
      }
      left = schedule.interval().minus(rested.elapsed());
    } while (!left.isNegative() && schedule.changes().getAsLong() == changesBefore);
    return false;
  }
}
