package io.afterimage.detector.inspect;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * When a retained row becomes residue: at a midnight UTC, so that one look a day finds them all.
 */
final class RetentionEnd {
  /** In the year 5138. A larger number counts a finer unit. */
  private static final double LARGEST_EPOCH_SECOND = 1e11;

  private static final int DATE_LENGTH = "2000-01-01".length();

  private RetentionEnd() {}

  /** In epoch milliseconds; {@link Match#NEVER} if the value is no date. */
  static long of(@Nullable Object from, Duration period) {
    return timeOf(from)
        .map(time -> time.plus(period).truncatedTo(ChronoUnit.DAYS).plus(Duration.ofDays(1)))
        .map(Instant::toEpochMilli)
        .orElse(Match.NEVER);
  }

  private static Optional<Instant> timeOf(@Nullable Object value) {
    String text = String.valueOf(value);
    if (value instanceof Number number) {
      return date(text, DateTimeFormatter.BASIC_ISO_DATE).or(() -> unixTime(number.doubleValue()));
    }
    return date(
        text.substring(0, Math.min(text.length(), DATE_LENGTH)), DateTimeFormatter.ISO_LOCAL_DATE);
  }

  private static Optional<Instant> unixTime(double count) {
    for (double inASecond : new double[] {1, 1e3, 1e6, 1e9}) {
      if (Math.abs(count / inASecond) < LARGEST_EPOCH_SECOND) {
        return Optional.of(Instant.ofEpochSecond((long) (count / inASecond)));
      }
    }
    return Optional.empty();
  }

  private static Optional<Instant> date(String text, DateTimeFormatter format) {
    try {
      return Optional.of(LocalDate.parse(text, format).atStartOfDay(ZoneOffset.UTC).toInstant());
    } catch (DateTimeParseException noDate) {
      return Optional.empty();
    }
  }
}
