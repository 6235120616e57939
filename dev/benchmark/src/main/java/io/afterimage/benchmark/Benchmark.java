package io.afterimage.benchmark;

import io.afterimage.testservers.Engine;
import io.afterimage.testservers.Folders;
import io.afterimage.testservers.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** One kind of measurement. */
enum Benchmark {
  DRAIN,
  LATENCY,
  SWEEP,
  QUERIES,
  COMMANDS,
  IDLE,
  SOAK,
  FLEET,
  FILES,
  PEOPLE,
  PGBENCH;

  boolean needsDatabase() {
    return this != FILES && this != PEOPLE;
  }

  boolean appliesTo(Engine engine) {
    return needsDatabase() && (this != PGBENCH || engine == Engine.POSTGRESQL);
  }

  ResultTable measure(Testbed testbed) {
    return switch (this) {
      case DRAIN -> DrainBenchmark.measure(testbed);
      case LATENCY -> LatencyBenchmark.measure(testbed);
      case SWEEP -> SweepBenchmark.measure(testbed);
      case QUERIES -> QueriesBenchmark.measure(testbed);
      case COMMANDS -> CommandsBenchmark.measure(testbed);
      case IDLE -> IdleBenchmark.measure(testbed);
      case SOAK -> SoakBenchmark.measure(testbed);
      case FLEET -> FleetBenchmark.measure(testbed);
      case FILES, PEOPLE -> measure(testbed.options());
      case PGBENCH -> PgbenchBenchmark.measure(testbed);
    };
  }

  /** For those that need no database. */
  ResultTable measure(BenchmarkOptions options) {
    Path scratch = Unchecked.get(() -> Files.createTempDirectory("afterimage-files-"));
    try {
      return Unchecked.get(
          () ->
              this == FILES
                  ? FilesBenchmark.measure(options, scratch)
                  : PeopleBenchmark.measure(options, scratch));
    } finally {
      Folders.delete(scratch);
    }
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
