package io.afterimage.detector.request;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import com.google.common.base.Ticker;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RestAfterReadsTest {
  /** It overflows during each test, as {@link System#nanoTime} may. */
  private long nanos = Long.MAX_VALUE - 1;

  private final RestAfterReads rest =
      new RestAfterReads(
          new Ticker() {
            @Override
            public long read() {
              return nanos;
            }
          });

  @ParameterizedTest
  @CsvSource({"0, 0, 0", "4, 4, 0", "5, 0, 20", "60, 0, 240", "60, 1, 239", "60, 10, 280"})
  void slowReadsOfTwoTablesEarnFourTimesTheirLength(int first, int second, int rested) {
    rest.after(() -> pass(first));
    rest.after(() -> pass(second));

    assertThat(secondsOfRest()).isEqualTo(rested);
  }

  @Test
  void soDoesOneThatFails() {
    assertThatIllegalStateException()
        .isThrownBy(
            () ->
                rest.after(
                    () -> {
                      pass(30);
                      throw new IllegalStateException();
                    }));

    assertThat(secondsOfRest()).isEqualTo(120);
  }

  private int secondsOfRest() {
    int seconds = 0;
    for (; !rest.isOver(); seconds++) {
      pass(1);
    }
    return seconds;
  }

  private void pass(int seconds) {
    nanos += SECONDS.toNanos(seconds);
  }
}
