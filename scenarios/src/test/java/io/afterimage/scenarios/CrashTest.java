package io.afterimage.scenarios;

import com.google.common.util.concurrent.Uninterruptibles;
import io.afterimage.testservers.Engine;
import java.time.Duration;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** One daemon watches both databases, and is killed again and again while they are written. */
class CrashTest {
  private final Random random = new Random(50);

  @Test
  void aKillInsideALargeTransactionLosesAndDoublesNothing() {
    survive(2, Set.of());
  }

  @Test
  @Tag("long")
  void fiftyKillsLoseAndDoubleNothing() {
    survive(50, Set.of(20, 41));
  }

  /** In the long rounds the daemon writes for over a minute, so that its file reuses space. */
  private void survive(int kills, Set<Integer> longRounds) {
    try (Estate estate = new Estate();
        RogueTraffic traffic = new RogueTraffic(estate)) {
      estate.webhook().down();
      estate.startProcess();
      traffic.start();
      for (int kill = 0; kill < kills; kill++) {
        if (longRounds.contains(kill)) {
          estate.awaitReady();
          Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(62));
        } else if (kill % 8 < 2) {
          traffic.awaitTheMiddleOfATransaction(kill % 2 == 0 ? Engine.POSTGRESQL : Engine.MYSQL);
        } else if (kill % 8 < 5) {
          // The moment of the kill is the random input: first while starting, then while streaming.
          Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(random.nextInt(4000)));
        } else {
          estate.awaitReady();
          Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(random.nextInt(1000)));
        }
        estate.kill();
        estate.launchProcess(ChildJvm.QUICK);
      }
      traffic.stop();
      estate.webhook().up();
      traffic.requireExactOutcome();
    }
  }
}
