package io.afterimage.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * {@code find} over large logs, many small files and many small objects, each holding one person.
 */
final class FilesBenchmark {
  private static final int SOUGHT = 0;
  private static final int IN_A_FOLDER = 1000;

  private final BenchmarkOptions options;
  private final Path scratch;
  private final ResultTable results =
      new ResultTable("One find for an e-mail, a phone and a name, from its start to its exit.");

  private FilesBenchmark(BenchmarkOptions options, Path scratch) {
    this.options = options;
    this.scratch = scratch;
  }

  static ResultTable measure(BenchmarkOptions options, Path scratch)
      throws IOException, InterruptedException {
    FilesBenchmark benchmark = new FilesBenchmark(options, scratch);
    benchmark.logs();
    benchmark.smallFiles();
    benchmark.smallObjects();
    return benchmark.results;
  }

  private void logs() throws IOException, InterruptedException {
    Path folder = GeneratedLogs.TEXT.write(scratch, options.megabytes, SOUGHT, SOUGHT + 1);
    find("%,d MB of logs", options.megabytes, folder.toString(), Map.of());
  }

  private void smallFiles() throws IOException, InterruptedException {
    Path folder = Files.createDirectory(scratch.resolve("small"));
    for (int file = 0; file < options.rows; file++) {
      Path path = folder.resolve(file / IN_A_FOLDER + "/" + file + ".log");
      if (file % IN_A_FOLDER == 0) {
        Files.createDirectory(path.getParent());
      }
      if (file % IN_A_FOLDER < 2) {
        Files.writeString(path, smallOf(file));
      } else {
        Files.createLink(path, path.resolveSibling(file - file % IN_A_FOLDER + 1 + ".log"));
      }
    }
    find("%,d small files", options.rows, folder.toString(), Map.of());
  }

  private void smallObjects() throws IOException, InterruptedException {
    try (GeneratedBucket bucket = new GeneratedBucket(options.rows, FilesBenchmark::smallOf)) {
      find(
          "%,d small objects",
          options.rows,
          "s3://lake",
          Map.of(
              "AWS_ENDPOINT_URL", bucket.endpoint(),
              "AWS_ACCESS_KEY_ID", "none",
              "AWS_SECRET_ACCESS_KEY", "none",
              "AWS_EC2_METADATA_DISABLED", "true"));
    }
  }

  private void find(String title, int amount, String place, Map<String, String> variables)
      throws IOException, InterruptedException {
    String row = String.format(Locale.ROOT, title, amount);
    List<String> arguments =
        List.of(
            place,
            "--email",
            GeneratedUsers.email(SOUGHT),
            "--phone",
            GeneratedUsers.phone(SOUGHT),
            "--name",
            "Wren Halloway");
    for (int round = 0; round < options.rounds; round++) {
      TimedFind find = TimedFind.run(scratch, arguments, variables);
      results.add(row, "Seconds", find.seconds());
      results.add(row, "A second", amount / find.seconds());
      results.add(row, "Seconds of CPU", find.cpuSeconds());
    }
  }

  private static String smallOf(int file) {
    GeneratedLogs logs = GeneratedLogs.TEXT;
    return logs.lineOf(3 * file) + logs.lineOf(3 * file + 1) + logs.lineOf(3 * file + 2);
  }
}
