package io.afterimage.detector.request;

import com.google.common.base.Ticker;
import java.time.Duration;

/** Keeps the reading of whole tables to a fifth of the time. */
final class RestAfterReads {
  /** A read that takes less is no burden, and needs no rest. */
  private static final Duration QUICK = Duration.ofSeconds(5);

  private final Ticker ticker;
  private long restUntil;

  RestAfterReads(Ticker ticker) {
    this.ticker = ticker;
    restUntil = ticker.read();
  }

  boolean isOver() {
    return ticker.read() - restUntil >= 0;
  }

  /** Runs the read. One that fails has burdened the server too. */
  void after(Runnable read) {
    long start = ticker.read();
    try {
      read.run();
    } finally {
      long took = ticker.read() - start;
      if (took >= QUICK.toNanos()) {
        restUntil = start + Math.max(0, restUntil - start) + 5 * took;
      }
    }
  }
}
