package io.afterimage.benchmark;

import io.afterimage.testservers.Engine;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine;

/**
 * {@code ./afterimage benchmark}: Markdown tables on standard output, progress on standard error.
 */
@CommandLine.Command(
    name = "afterimage benchmark",
    sortOptions = false,
    showDefaultValues = true,
    description =
        "Measures the real daemon, and baselines beside it, on servers that it starts itself.")
public final class Main implements Runnable {
  @CommandLine.Parameters(
      paramLabel = "PART",
      defaultValue = "drain",
      description = "Any of: ${COMPLETION-CANDIDATES}.")
  private List<Benchmark> parts = List.of();

  @CommandLine.Mixin private BenchmarkOptions options = new BenchmarkOptions();

  @CommandLine.Spec private CommandLine.Model.CommandSpec spec;

  public static void main(String[] arguments) {
    System.exit(commandLine().execute(arguments));
  }

  static CommandLine commandLine() {
    return new CommandLine(new Main()).setCaseInsensitiveEnumValuesAllowed(true);
  }

  @Override
  public void run() {
    options.validate(spec.commandLine());
    PrintWriter out = spec.commandLine().getOut();
    out.printf(
        "%d cores, %s %s, Java %s. Figures are medians of %d rounds, with the lowest and highest.%n",
        Runtime.getRuntime().availableProcessors(),
        System.getProperty("os.name"),
        System.getProperty("os.arch"),
        System.getProperty("java.version"),
        options.rounds);
    for (Benchmark benchmark : parts) {
      if (!benchmark.needsDatabase()) {
        out.printf("%n### %s%n%n%s", benchmark, benchmark.measure(options));
        out.flush();
      }
      for (Engine engine : options.databases) {
        if (benchmark.appliesTo(engine)) {
          try (Testbed testbed = new Testbed(engine, options, benchmark)) {
            out.printf(
                "%n### %s, %s %s%n%n%s",
                benchmark, engine.scheme(), engine.version(), benchmark.measure(testbed));
            out.flush();
          }
        }
      }
    }
  }
}
