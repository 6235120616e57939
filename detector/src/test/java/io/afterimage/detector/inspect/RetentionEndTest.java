package io.afterimage.detector.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetentionEndTest {
  @ParameterizedTest
  @CsvSource({
    "'2030-01-01',            2030-01-12",
    "'2030-01-01T23:59:59Z',  2030-01-12",
    "20300101,                2030-01-12",
    "1893499200,              2030-01-12",
    "1893499200.5,            2030-01-12",
    "1893499200000,           2030-01-12",
    "1893499200000000,        2030-01-12",
    "1893499200000000000,     2030-01-12",
    "9223372036854775807,     2262-04-22",
    "-9223372036854775808,    1677-10-02",
    "1e400,",
    "infinity,",
    "'+294276-01-01T00:00:00Z',",
    "0000-00-00,"
  })
  void endsAtTheFirstMidnightAfterThePeriod(String from, @Nullable String day) {
    Object value = from.matches("-?[0-9.e]+") ? new BigDecimal(from) : from;

    assertThat(RetentionEnd.of(value, Duration.ofDays(10)))
        .isEqualTo(day == null ? Match.NEVER : Instant.parse(day + "T00:00:00Z").toEpochMilli());
  }
}
