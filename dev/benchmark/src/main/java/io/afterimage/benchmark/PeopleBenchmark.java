package io.afterimage.benchmark;

import io.afterimage.testservers.Unchecked;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** {@code find --people} over large logs, against ripgrep with the same e-mails and phones. */
final class PeopleBenchmark {
  private PeopleBenchmark() {}

  static ResultTable measure(BenchmarkOptions options, Path scratch)
      throws IOException, InterruptedException {
    int people = Collections.max(options.people);
    Stream<String> lines =
        IntStream.range(0, people)
            .mapToObj(one -> GeneratedUsers.email(one) + "," + GeneratedUsers.phone(one));
    Path list =
        Files.write(
            scratch.resolve("people.csv"), Stream.concat(Stream.of("email,phone"), lines).toList());
    Ripgrep ripgrep = new Ripgrep(scratch, 0, people);
    ResultTable results =
        new ResultTable(
            String.format(Locale.ROOT, "One search for %,d people, from start to exit.", people));
    for (GeneratedLogs logs : GeneratedLogs.values()) {
      String folder = logs.write(scratch, options.megabytes, 0, people).toString();
      String row = String.format(Locale.ROOT, "%,d MB of %s", options.megabytes, logs.title);
      for (int round = 0; round < options.rounds; round++) {
        TimedFind find =
            TimedFind.run(scratch, List.of(folder, "--people", list.toString()), Map.of());
        double theirs =
            Testbed.secondsOf(
                () -> Unchecked.run(() -> Ripgrep.await(ripgrep.start("-z", folder))));
        results.add(row, "Seconds", find.seconds());
        results.add(row, "Seconds of CPU", find.cpuSeconds());
        results.add(row, "Seconds with ripgrep", theirs);
        results.add(row, "Times faster", theirs / find.seconds());
      }
    }
    return results;
  }
}
