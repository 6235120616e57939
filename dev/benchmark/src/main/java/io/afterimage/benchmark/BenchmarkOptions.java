package io.afterimage.benchmark;

import io.afterimage.scenarios.ChildJvm;
import io.afterimage.testservers.Engine;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** What the command line may vary. */
final class BenchmarkOptions {
  @Option(
      names = "--database",
      split = ",",
      paramLabel = "NAME",
      defaultValue = "postgresql,mysql",
      description = "The servers to run on.")
  List<Engine> databases = List.of();

  @Option(
      names = "--rounds",
      paramLabel = "N",
      description = "How often each measurement is repeated.")
  int rounds = 5;

  @Option(
      names = "--rows",
      paramLabel = "N",
      description = "Rows in a backlog or in the swept tables, or small files.")
  int rows = 1_000_000;

  @Option(
      names = "--megabytes",
      paramLabel = "N",
      description = "The size of the logs that are searched.")
  int megabytes = 10_000;

  @Option(names = "--shape", description = "The rows: ${COMPLETION-CANDIDATES}.")
  RowShape shape = RowShape.TYPICAL;

  @Option(
      names = "--changes",
      description = "Equal shares of inserts, updates and deletes, in place of inserts only.")
  boolean changes;

  @Option(names = "--transaction", paramLabel = "ROWS", description = "Rows in a transaction.")
  int transaction = 10;

  @Option(names = "--tables", paramLabel = "N", description = "Written tables in each source.")
  int tables = 1;

  @Option(names = "--sources", paramLabel = "N", description = "Databases that share the rows.")
  int sources = 1;

  @Option(
      names = "--erased",
      split = ",",
      paramLabel = "N",
      defaultValue = "0",
      description = "Erased people to import first. Each number gets a daemon of its own.")
  List<Integer> erased = List.of();

  @Option(
      names = "--baselines",
      negatable = true,
      defaultValue = "true",
      fallbackValue = "true",
      description = "Also run Debezium by itself, stock and tuned.")
  boolean baselines;

  @Option(
      names = "--people",
      split = ",",
      paramLabel = "N",
      defaultValue = "100,10000",
      description = "People that a sweep looks for. The part people takes the largest number.")
  List<Integer> people = List.of();

  @Option(
      names = "--rate",
      paramLabel = "N",
      description = "Commits a second during latency, queries, commands and soak.")
  int rate = 1000;

  @Option(
      names = "--seconds",
      paramLabel = "N",
      description = "Length of a round of latency, idle, soak and pgbench.")
  int seconds = 20;

  @Option(
      names = "--set",
      paramLabel = "YAML",
      description = "Settings to merge into the daemon's afterimage.yml.")
  String settings = "{}";

  @Option(
      names = "--jvm",
      paramLabel = "OPTION",
      description = "One more JVM option for the daemon and the baselines.")
  List<String> jvm = new ArrayList<>();

  @Option(
      names = "--jfr",
      paramLabel = "FOLDER",
      description = "Keep a flight recording of each daemon's last run here.")
  @Nullable Path recordings;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  void validate(CommandLine command) {
    new TreeMap<>(
            Map.of(
                "rounds",
                rounds,
                "rows",
                rows,
                "transaction",
                transaction,
                "tables",
                tables,
                "sources",
                sources,
                "rate",
                rate,
                "seconds",
                seconds,
                "people",
                Collections.min(people)))
        .forEach(
            (name, value) -> {
              if (value < 1) {
                throw new CommandLine.ParameterException(
                    command, "--" + name + " is " + value + ", but must be at least 1.");
              }
            });
  }

  List<String> jvmOptions() {
    return Stream.concat(ChildJvm.runOptions().stream(), jvm.stream()).toList();
  }

  /** The data, in words. */
  String describe() {
    return "%s rows, %s, in %,d table(s) of %d source(s)"
        .formatted(shape, changes ? "inserted, updated and deleted" : "inserted", tables, sources);
  }
}
