package io.afterimage.detector.sweep;

import io.afterimage.rules.yaml.YamlValue;
import java.time.Duration;

/**
 * The {@code sweep} section of the operator's file.
 *
 * @param rowsPerSecond the most that sweeps read, from all sources and stores together
 * @param percentOfTime the most of the time that sweeps take while nobody is in a hurry
 * @param resweep how often the databases are read again for everyone
 */
public record SweepConfig(
    int rowsPerSecond, int percentOfTime, Duration resweep, Duration resweepStores) {
  public static final SweepConfig DEFAULT =
      new SweepConfig(50_000, 20, Duration.ofDays(7), Duration.ofDays(1));

  public static SweepConfig read(YamlValue section) {
    return new SweepConfig(
        section.get("rows_per_second").integer(1, 100_000_000).orElse(DEFAULT.rowsPerSecond),
        section.get("percent_of_time").integer(1, 100).orElse(DEFAULT.percentOfTime),
        section.get("resweep").atLeastOneSecond().orElse(DEFAULT.resweep),
        section.get("resweep_stores").atLeastOneSecond().orElse(DEFAULT.resweepStores));
  }
}
