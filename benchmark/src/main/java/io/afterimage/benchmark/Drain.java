package io.afterimage.benchmark;

import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** Each round writes a backlog while all readers are stopped, and each then reads it alone. */
final class Drain {
  private static final String RATE = "Rows a second";
  private static final int TELLING_ROWS = 200_000;
  static final String CPU = "CPU µs a row";

  /** How far a reader had come at some moment. */
  private record Sample(long rows, long nanoTime, double cpuSeconds) {
    static Sample of(Contender contender) {
      contender.jvm().requireAlive();
      return new Sample(contender.rows(), System.nanoTime(), contender.cpuSeconds());
    }
  }

  private Drain() {}

  static Figures measure(Bench bench) {
    Options options = bench.options();
    Figures figures =
        new Figures(
            String.format(
                Locale.ROOT,
                "A backlog of %,d %s, %,d to a transaction.",
                options.rows,
                options.describe(),
                options.transaction));
    if (options.rows < TELLING_ROWS) {
      System.err.printf(
          "Below %,d rows the rates show batch sizes and warm-up, not speed.%n", TELLING_ROWS);
    }
    try (Load load = new Load(bench)) {
      List<Contender> contenders = bench.contenders(BareEngine.Kind.values());
      for (int round = 1; round <= options.rounds; round++) {
        System.err.println("Round " + round + ": writing the backlog");
        long before = load.rows();
        load.write(options.rows, options.transaction);
        for (Contender contender : contenders) {
          drain(contender, load.rows() - before, figures);
          contender.catchUp();
          contender.requireSeen(load.rows());
          contender.stop();
        }
        // Whoever goes first finds the server still flushing.
        Collections.rotate(contenders, -1);
      }
    }
    figures.compare(RATE, BareEngine.Kind.STOCK.title(), "Times stock");
    return figures;
  }

  /** Rates count from the first rows seen, unless those were already all of them. */
  static void drain(Contender contender, long backlog, Figures figures) {
    long launched = System.nanoTime();
    contender.start();
    Sample first = Bench.patiently().until(() -> Sample.of(contender), sample -> sample.rows() > 0);
    Sample last =
        Bench.patiently().until(() -> Sample.of(contender), sample -> sample.rows() >= backlog);
    Sample from = first.rows() < backlog ? first : new Sample(0, launched, 0);
    long rows = last.rows() - from.rows();
    figures.add(contender.name(), RATE, rows * 1e9 / (last.nanoTime() - from.nanoTime()));
    figures.add(contender.name(), CPU, (last.cpuSeconds() - from.cpuSeconds()) * 1e6 / rows);
    figures.add(contender.name(), "Seconds from launch", (last.nanoTime() - launched) / 1e9);
    figures.add(contender.name(), "CPU seconds from launch", last.cpuSeconds());
  }
}
