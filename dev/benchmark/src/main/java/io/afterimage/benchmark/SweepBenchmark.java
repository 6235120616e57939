package io.afterimage.benchmark;

import static java.util.stream.Collectors.joining;

import io.afterimage.testservers.Engine;
import io.afterimage.testservers.TestDatabase;
import io.afterimage.testservers.Unchecked;
import java.io.IOException;
import java.io.OutputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.postgresql.PGConnection;

/**
 * Verifying many erasures at once, against {@code LIKE} for each, and {@code COPY} into ripgrep.
 */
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
        if (testbed.server().engine() == Engine.POSTGRESQL) {
          Ripgrep ripgrep = new Ripgrep(daemon.deployment().folder(), first, people);
          double piped = Testbed.secondsOf(() -> Unchecked.run(() -> pipe(testbed, ripgrep)));
          results.add(row, "Seconds with COPY and ripgrep", piped);
          results.add(
              row, "Times faster than that, without the import", piped / (swept - imported));
          results.add(
              row,
              "Seconds of COPY alone",
              Testbed.secondsOf(
                  () -> Unchecked.run(() -> copy(testbed, OutputStream.nullOutputStream()))));
        }
      }
    }
    daemon.stop();
    return results;
  }

  private static void pipe(Testbed testbed, Ripgrep ripgrep)
      throws IOException, InterruptedException, SQLException {
    Process search = ripgrep.start("-");
    try (OutputStream input = search.getOutputStream()) {
      copy(testbed, input);
    }
    Ripgrep.await(search);
  }

  private static void copy(Testbed testbed, OutputStream target) throws IOException, SQLException {
    for (TestDatabase database : testbed.databases()) {
      try (Connection connection = database.connect()) {
        for (int table = 0; table < testbed.options().tables; table++) {
          connection
              .unwrap(PGConnection.class)
              .getCopyAPI()
              .copyOut("COPY " + Testbed.LOAD + table + " TO STDOUT", target);
        }
      }
    }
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
