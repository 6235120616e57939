package io.afterimage.detector.sweep;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SweepRestTest {
  private static final Duration DAY = Duration.ofDays(1);

  @ParameterizedTest
  @CsvSource({
    "2, 20, 2, 2",
    "20, 20, 20, 20",
    "60, 20, 60, 180",
    "3600, 20, 300, 14340",
    "3600, 50, 300, 3540",
    "3600, 100, 300, 300"
  })
  void aSweepAfterAQuietDayIsFollowedByAPauseAndARest(int took, int percent, int pause, int rest) {
    SweepRest after = SweepRest.NONE.after(DAY, Duration.ofSeconds(took), percent);
    assertThat(after.pauseEnd().minus(DAY)).hasSeconds(pause);
    assertThat(after.end().minus(DAY)).hasSeconds(rest);
  }

  @ParameterizedTest
  @CsvSource({"1", "30", "7200"})
  void steadyErasuresKeepTheDatabasesBusyForAFifthOfTheTime(int longestSeconds) {
    Random random = new Random(longestSeconds);
    SweepRest rest = SweepRest.NONE;
    Duration busy = Duration.ZERO;
    for (int i = 0; i < 10_000; i++) {
      Duration took = Duration.ofMillis(1 + random.nextInt(longestSeconds * 1000));
      rest = rest.after(rest.end().plus(took), took, 20);
      busy = busy.plus(took);
    }
    assertThat((double) busy.toMillis() / rest.end().toMillis()).isBetween(0.199, 0.201);
  }

  @Test
  void restsThatWereCutShortDoNotAddUp() {
    Duration hour = Duration.ofHours(1);
    SweepRest rest = SweepRest.NONE;
    for (int hours = 1; hours <= 24; hours++) {
      rest = rest.after(Duration.ofHours(hours), hour, 20);
    }
    assertThat(rest.end().minus(DAY)).hasHours(4);
  }

  @Test
  void aShortRetryDoesNotEndTheRestAfterALongSweep() {
    SweepRest rest = SweepRest.NONE.after(DAY, Duration.ofHours(1), 20);
    assertThat(rest.after(DAY.plusMinutes(6), Duration.ofSeconds(1), 20).end())
        .isEqualTo(rest.end());
  }
}
