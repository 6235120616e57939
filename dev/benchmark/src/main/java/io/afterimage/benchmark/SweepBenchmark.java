package io.afterimage.benchmark;

import static java.util.stream.Collectors.joining;

import io.afterimage.testservers.Engine;
import io.afterimage.testservers.TestDatabase;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Verifying many erasures at once, against searching the same rows with {@code LIKE} for each. */
final class SweepBenchmark {
  /** One search takes as long as the next, so a few stand for all. */
  private static final int SEARCHES = 3;

  private SweepBenchmark() {}

  static ResultTable measure(Testbed testbed) {
    BenchmarkOptions options = testbed.options();
    try (WriteLoad load = new WriteLoad(testbed)) {
      load.write(options.rows, Math.min(1000, options.rows));
    }
    DaemonReader daemon = testbed.daemon(0);
    daemon.deployment().configure("sweep: {rows_per_second: 100000000}");
    daemon.start();
    daemon.catchUp();
    ResultTable results =
        new ResultTable(
            String.format(
                Locale.ROOT,
                "From import to the last verdict, unthrottled, over %,d %s. LIKE is timed for %d people and scaled.",
                options.rows,
                options.describe(),
                SEARCHES));
    int next = GeneratedUsers.LIVING + 1;
    for (int round = 0; round < options.rounds; round++) {
      for (int people : options.people) {
        int first = next;
        next += people;
        String row = String.format(Locale.ROOT, "%,d people", people);
        double like =
            Testbed.secondsOf(
                    () ->
                        IntStream.range(first, first + SEARCHES)
                            .forEach(person -> search(testbed, person)))
                / SEARCHES
                * people;
        // The rest after the last sweep must not count towards this one.
        daemon.api().post("/api/v1/sweep/now", "").json();
        double imported =
            Testbed.secondsOf(() -> GeneratedUsers.erase(daemon.api(), first, people));
        double swept =
            imported + Testbed.secondsOf(() -> GeneratedUsers.awaitVerdicts(daemon.api()));
        results.add(row, "Seconds", swept);
        results.add(row, "Of them, import", imported);
        results.add(row, "Seconds with LIKE", like);
        results.add(row, "Times faster", like / swept);
      }
    }
    daemon.stop();
    return results;
  }

  /** One pass over every table for one person's e-mail and phone, spelled only as stored. */
  private static void search(Testbed testbed, int person) {
    boolean postgres = testbed.server().engine() == Engine.POSTGRESQL;
    String condition =
        testbed.options().shape.textColumns().stream()
            .map(column -> postgres ? column + "::text ILIKE" : column + " LIKE")
            .flatMap(
                test ->
                    Stream.of(GeneratedUsers.email(person), GeneratedUsers.phone(person))
                        .map(value -> test + " '%" + value + "%'"))
            .collect(joining(" OR "));
    for (TestDatabase database : testbed.databases()) {
      database.execute(
          IntStream.range(0, testbed.options().tables)
              .mapToObj(
                  table -> "SELECT count(*) FROM " + Testbed.LOAD + table + " WHERE " + condition)
              .toArray(String[]::new));
    }
  }
}
