package io.afterimage.benchmark;

import io.afterimage.scenarios.ChildJvm;
import io.afterimage.scenarios.JsonTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** What one run of {@code find} took, from its start to its exit. */
record TimedFind(double seconds, double cpuSeconds) {
  /** Throws unless it reads everything, and finds somebody in exactly one place. */
  static TimedFind run(Path scratch, List<String> arguments, Map<String, String> variables)
      throws IOException, InterruptedException {
    Path output = scratch.resolve("result.json");
    List<String> all = Stream.concat(Stream.of("find", "--json"), arguments.stream()).toList();
    ProcessBuilder command =
        ChildJvm.command(ChildJvm.runOptions(), io.afterimage.daemon.cli.Main.class, all)
            .redirectOutput(output.toFile())
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    command.environment().keySet().removeIf(name -> name.startsWith("AWS_"));
    command.environment().putAll(variables);
    long start = System.nanoTime();
    Process process = command.start();
    Duration cpu = Duration.ZERO;
    while (!process.waitFor(100, TimeUnit.MILLISECONDS)) {
      cpu = process.info().totalCpuDuration().orElse(cpu);
    }
    double seconds = Testbed.secondsSince(start);
    var result = JsonTrees.json(Files.readString(output));
    if (result.path("found").size() != 1 || !result.path("not_checked").isEmpty()) {
      throw new IllegalStateException("The search of " + arguments.get(0) + " gave " + result);
    }
    return new TimedFind(seconds, cpu.toMillis() / 1000.0);
  }
}
