package io.afterimage.benchmark;

import io.afterimage.scenarios.Api;
import io.afterimage.testservers.TestDatabase;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The API's lists while the daemon streams. */
final class Queries {
  private static final int REQUESTS = 500;
  private static final String HEALTH = "/healthz";

  private Queries() {}

  static Figures measure(Bench bench) {
    Options options = bench.options();
    try (Load load = new Load(bench)) {
      Watcher watcher = bench.watcher();
      Figures figures =
          new Figures(
              "%s; %d commits a second of %s."
                  .formatted(watcher.name(), options.rate, options.describe()));
      watcher.start();
      openFindings(bench);
      watcher.catchUp();
      System.err.println("Warming up");
      load.during(
          () -> {
            Map<String, String> requests = requests(watcher);
            requests.values().forEach(path -> time(watcher.api(), path));
            for (int round = 0; round < options.rounds; round++) {
              requests.forEach(
                  (name, path) -> figures.addPercentiles(name, time(watcher.api(), path)));
            }
          });
      figures.add("Afterwards", "Live heap MB", Soak.liveBytes(watcher) / 1e6);
      watcher.stop();
      figures.compare("p99 ms", HEALTH, "p99 over " + HEALTH);
      return figures;
    }
  }

  /** A second login writes every table once, which gives each a registry entry and a finding. */
  static void openFindings(Bench bench) {
    for (TestDatabase database : bench.databases()) {
      database.execute(
          database.createWriter("rogue"),
          IntStream.range(0, bench.options().tables)
              .mapToObj(table -> "INSERT INTO " + Bench.LOAD + table + " (id) VALUES (-1)")
              .toArray(String[]::new));
    }
  }

  /** Paths by the name they are shown under. */
  private static Map<String, String> requests(Watcher watcher) {
    Map<String, String> requests = new LinkedHashMap<>(Map.of(HEALTH, HEALTH));
    List<String> queries =
        new ArrayList<>(
            List.of(
                "writers",
                "writers?table=TABLE",
                "writers?writer=shop",
                "writers?column=status",
                "findings",
                "findings?state=open",
                "findings?kind=residue",
                "erasures",
                "erasures?state=failed",
                "erasures?subject=user&key=KEY",
                "sources"));
    for (String query : queries) {
      requests.put(
          "/" + query,
          "/api/v1/"
              + query
                  .replace("TABLE", watcher.table(Bench.LOAD + 0))
                  .replace("KEY", String.valueOf(People.LIVING + watcher.erased())));
    }
    return requests;
  }

  private static List<Double> time(Api api, String path) {
    return Stream.generate(() -> 1e3 * Bench.secondsOf(() -> get(api, path)))
        .limit(REQUESTS)
        .toList();
  }

  static void get(Api api, String path) {
    Api.Reply reply = api.get(path);
    if (reply.status() != 200) {
      throw new IllegalStateException(path + " answered " + reply);
    }
  }
}
