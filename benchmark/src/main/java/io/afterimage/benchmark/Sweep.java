package io.afterimage.benchmark;

import static java.util.stream.Collectors.joining;

import com.google.common.util.concurrent.Uninterruptibles;
import io.afterimage.testservers.Engine;
import io.afterimage.testservers.TestDatabase;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Verifying many erasures at once, against searching the same rows with {@code LIKE} for each. */
final class Sweep {
  /** One search takes as long as the next, so a few stand for all. */
  private static final int SEARCHES = 3;

  private Sweep() {}

  static Figures measure(Bench bench) {
    Options options = bench.options();
    try (Load load = new Load(bench)) {
      load.write(options.rows, Math.min(1000, options.rows));
    }
    Watcher watcher = bench.watcher(0);
    watcher.estate().configure("sweep: {rows_per_second: 100000000}");
    watcher.start();
    watcher.catchUp();
    Figures figures =
        new Figures(
            String.format(
                Locale.ROOT,
                "From import to the last verdict, unthrottled, over %,d %s. LIKE is timed for %d people and scaled.",
                options.rows,
                options.describe(),
                SEARCHES));
    int next = People.LIVING + 1;
    long rested = System.nanoTime();
    for (int round = 0; round < options.rounds; round++) {
      for (int people : options.people) {
        int first = next;
        next += people;
        String row = String.format(Locale.ROOT, "%,d people", people);
        double like =
            Bench.secondsOf(
                    () ->
                        IntStream.range(first, first + SEARCHES)
                            .forEach(person -> search(bench, person)))
                / SEARCHES
                * people;
        // After a sweep the daemon rests for as long again, which is no part of the next one.
        Uninterruptibles.sleepUninterruptibly(rested - System.nanoTime(), TimeUnit.NANOSECONDS);
        double imported = Bench.secondsOf(() -> People.erase(watcher.api(), first, people));
        double swept = imported + Bench.secondsOf(() -> People.awaitVerdicts(watcher.api()));
        rested = System.nanoTime() + (long) (swept * 1e9);
        figures.add(row, "Seconds", swept);
        figures.add(row, "Of them, import", imported);
        figures.add(row, "Seconds with LIKE", like);
        figures.add(row, "Times faster", like / swept);
      }
    }
    watcher.stop();
    return figures;
  }

  /** One pass over every table for one person's e-mail and phone, spelled only as stored. */
  private static void search(Bench bench, int person) {
    boolean postgres = bench.server().engine() == Engine.POSTGRESQL;
    String condition =
        bench.options().shape.textColumns().stream()
            .map(column -> postgres ? column + "::text ILIKE" : column + " LIKE")
            .flatMap(
                test ->
                    Stream.of(People.email(person), People.phone(person))
                        .map(value -> test + " '%" + value + "%'"))
            .collect(joining(" OR "));
    for (TestDatabase database : bench.databases()) {
      database.execute(
          IntStream.range(0, bench.options().tables)
              .mapToObj(
                  table -> "SELECT count(*) FROM " + Bench.LOAD + table + " WHERE " + condition)
              .toArray(String[]::new));
    }
  }
}
