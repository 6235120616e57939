package io.afterimage.benchmark;

import io.afterimage.testservers.Engine;
import java.util.Locale;

/** One kind of measurement. */
enum Part {
  DRAIN,
  LATENCY,
  SWEEP,
  QUERIES,
  COMMANDS,
  IDLE,
  SOAK,
  FLEET,
  PGBENCH;

  boolean appliesTo(Engine engine) {
    return this != PGBENCH || engine == Engine.POSTGRESQL;
  }

  Figures measure(Bench bench) {
    return switch (this) {
      case DRAIN -> Drain.measure(bench);
      case LATENCY -> Latency.measure(bench);
      case SWEEP -> Sweep.measure(bench);
      case QUERIES -> Queries.measure(bench);
      case COMMANDS -> Commands.measure(bench);
      case IDLE -> Idle.measure(bench);
      case SOAK -> Soak.measure(bench);
      case FLEET -> Fleet.measure(bench);
      case PGBENCH -> Pgbench.measure(bench);
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
