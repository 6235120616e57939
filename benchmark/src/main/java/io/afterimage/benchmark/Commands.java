package io.afterimage.benchmark;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import io.afterimage.scenarios.Api;
import io.afterimage.testservers.Output;
import io.afterimage.testservers.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** What a person waits for: an import, the start, and commands and console pages under load. */
final class Commands {
  private static final String SECONDS = "Seconds";

  private static final List<String> COMMANDS =
      List.of(
          "check",
          "check --live",
          "draft",
          "grants",
          "findings",
          "writers",
          "erasures",
          "erasures report er-1");

  /** The requests with which each page of the console opens, here made one after another. */
  private static final ImmutableMap<String, String> PAGES =
      ImmutableMap.of(
          "overview",
              "summary/findings summary/erasures sources ownership findings?state=open&severity=critical&limit=5 summary/registry tables?order=busiest&limit=8",
          "findings",
              "findings?state=open&severity=critical&limit=50 findings?state=open&severity=warning&limit=50",
          "finding", "findings/FINDING findings/FINDING/remedy writers?table=TABLE&limit=1",
          "registry", "summary/registry tables?limit=50",
          "table", "writers?table=TABLE findings?table=TABLE&severity=critical&limit=3",
          "erasures", "erasures?limit=50 summary/erasures sweep tasks/overview",
          "erasure", "erasures/er-1 findings?erasure=er-1&limit=10 sweep",
          "lineage", "lineage/graph lineage?limit=50 subjects",
          "sources", "sources",
          "alerts", "receivers silences");

  private final Watcher watcher;
  private final Figures figures;

  private Commands(Watcher watcher, Figures figures) {
    this.watcher = watcher;
    this.figures = figures;
  }

  static Figures measure(Bench bench) {
    Options options = bench.options();
    int erased = Math.max(1, Collections.max(options.erased));
    Figures figures =
        new Figures(
            String.format(
                Locale.ROOT,
                "%,d erased; %d commits a second of %s.",
                erased,
                options.rate,
                options.describe()));
    try (Load load = new Load(bench)) {
      Watcher watcher = bench.watcher(0);
      Commands commands = new Commands(watcher, figures);
      watcher.start();
      Queries.openFindings(bench);
      watcher.catchUp();
      commands.importPeople(erased);
      for (int round = 0; round < options.rounds; round++) {
        commands.restart();
        load.during(commands::ask);
      }
      watcher.stop();
    }
    return figures;
  }

  private void importPeople(int count) {
    Path file = watcher.estate().folder().resolve("erased.csv");
    Unchecked.run(() -> Files.write(file, People.csv(People.LIVING + 1, count)));
    double cpu = watcher.cpuSeconds();
    time(
        "afterimage erasures import",
        () ->
            watcher
                .estate()
                .cli("erasures", "import", file.toString(), "--subject=user")
                .orThrow());
    time("From there to the last verdict", () -> People.awaitVerdicts(watcher.api()));
    figures.add("afterimage erasures import", "Daemon's CPU seconds", watcher.cpuSeconds() - cpu);
  }

  private void restart() {
    watcher.estate().stop();
    time(
        "Start until ready",
        () -> {
          watcher.start();
          Bench.patiently().until(watcher.api()::ready);
        });
    watcher.catchUp();
  }

  private void ask() {
    Api api = watcher.api();
    time("First count of the registry", () -> Queries.get(api, "/api/v1/summary/registry"));
    String finding = api.get("/api/v1/findings?limit=1").json().at("/items/0/id").asText();
    PAGES.forEach(
        (page, requests) ->
            time(
                "Console: " + page,
                () ->
                    Splitter.on(' ')
                        .split(
                            requests
                                .replace("FINDING", finding)
                                .replace("TABLE", watcher.table(Bench.LOAD + 0)))
                        .forEach(path -> Queries.get(api, "/api/v1/" + path))));
    for (String command : COMMANDS) {
      time("afterimage " + command, () -> run(command));
    }
  }

  /** Status 1 only says that there are findings, as there are meant to be. */
  private void run(String command) {
    Output output =
        watcher.estate().cli(Iterables.toArray(Splitter.on(' ').split(command), String.class));
    if (output.exitCode() > 1) {
      output.orThrow();
    }
  }

  private void time(String row, Runnable work) {
    figures.add(row, SECONDS, Bench.secondsOf(work));
  }
}
