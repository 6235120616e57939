package io.afterimage.detector.position;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.core.job.JobContext;
import io.afterimage.tracker.stream.StreamStatus;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BacklogWaitTest implements JobContext {
  private Duration paused = Duration.ZERO;

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "a stream that keeps up,         shop,  STREAMING, 1,   0,   999, 0",
    "a backlog that is worked off,   shop,  STREAMING, 600, 8,   999, 8",
    "a backlog that never ends,      shop,  STREAMING, 600, 999, 999, 30",
    "a stream that is frozen,        shop,  STREAMING, 600, 999, 0,   2",
    "a stream that freezes,          shop,  STREAMING, 600, 999, 5,   7",
    "a stream that is down,          shop,  DOWN,      600, 999, 0,   0",
    "a store beside a backlog,       cache, STREAMING, 600, 999, 999, 0"
  })
  void aSweepWaitsOnlyForABacklogThatShrinks(
      String example,
      String site,
      StreamStatus.State state,
      double lagSeconds,
      long caughtUpAfterSeconds,
      long writingForSeconds,
      long waitSeconds) {
    var wait =
        new BacklogWait(
            () -> {
              boolean caughtUp =
                  caughtUpAfterSeconds > 0 && paused.toSeconds() >= caughtUpAfterSeconds;
              double lag = caughtUp ? 0 : lagSeconds;
              long writes = Math.min(paused.toMillis(), 1000 * writingForSeconds);
              return List.of(
                  new StreamStatus(
                      "shop", "mysql", state, null, null, null, lag, 0, writes, 0, List.of()));
            },
            this);

    for (int chunk = 0; chunk < 100; chunk++) {
      wait.await(site::equals);
    }

    assertThat(paused).as(example).hasSeconds(waitSeconds);
  }

  @Override
  public void pause(Duration time) {
    paused = paused.plus(time);
  }

  @Override
  public boolean wasWoken() {
    return false;
  }
}
