package io.afterimage.detector.sweep;

import com.google.common.util.concurrent.Uninterruptibles;
import io.afterimage.tracker.Problem;
import io.afterimage.tracker.store.Store;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A thread that takes one turn after another, and rests when a turn finds nothing to do. */
public final class Loop implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Loop.class);
  private static final Duration REST = Duration.ofMillis(250);
  private static final int MOST_RESTS = 6;
  private static final Duration AFTER_FAILURE = Duration.ofSeconds(5);
  private static final Duration LONGEST_STOP = Duration.ofSeconds(3);

  /** The work of one loop. */
  public interface Chore extends AutoCloseable {
    /** Returns whether there may be more to do at once. */
    boolean turn(Loop loop);

    @Override
    default void close() {}
  }

  private final CountDownLatch stopped = new CountDownLatch(1);
  private final Thread thread;
  private final Store store;

  /** An error, such as a lack of memory, completes the store's failure. */
  public Loop(String name, Chore chore, Store store) {
    this.store = store;
    thread = new Thread(() -> run(name, chore), name);
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler(
        (dead, error) ->
            store
                .failure()
                .complete(
                    new Problem("The " + name + " stopped: " + Problem.describe(error), error)));
  }

  /** A loop that, in a fleet, only one daemon runs at a time. */
  public static Loop claimed(String name, Chore chore, Store store) {
    return new Loop(
        name,
        new Chore() {
          @Override
          public boolean turn(Loop loop) {
            return store.fleet().has(name) && chore.turn(loop);
          }

          @Override
          public void close() {
            chore.close();
          }
        },
        store);
  }

  public void start() {
    thread.start();
  }

  /** Waits, and ends the turn by an exception if the daemon is stopping. */
  public void pause(Duration time) {
    if (Uninterruptibles.awaitUninterruptibly(stopped, time)) {
      throw new CancellationException();
    }
  }

  public void stop() {
    stopped.countDown();
  }

  /** Does not wait long for a server that hangs: the store refuses whatever comes late. */
  @Override
  public void close() {
    stop();
    Uninterruptibles.joinUninterruptibly(thread, LONGEST_STOP);
  }

  private void run(String name, Chore chore) {
    try (chore) {
      long seen = -1;
      int rests = 0;
      for (Duration rest = Duration.ZERO; !Uninterruptibles.awaitUninterruptibly(stopped, rest); ) {
        // While nothing is stored, only the clock can bring work, and a glance costs a query.
        if (!rest.isZero() && store.commits() == seen && ++rests < MOST_RESTS) {
          rest = REST;
          continue;
        }
        seen = store.commits();
        rests = 0;
        try {
          rest = chore.turn(this) ? Duration.ZERO : REST;
        } catch (RuntimeException e) {
          if (stopped.getCount() > 0) {
            LOG.error("The {} failed, and will try again", name, e);
          }
          rest = AFTER_FAILURE;
        }
      }
    }
  }
}
