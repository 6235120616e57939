package io.afterimage.benchmark;

import io.afterimage.testservers.Conda;
import io.afterimage.testservers.Unchecked;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** ripgrep with the e-mails and phones of some {@link GeneratedUsers}, each in one spelling. */
final class Ripgrep {
  private static final int NOTHING_FOUND = 1;

  private final Path program = Conda.install("ripgrep-15", List.of("ripgrep=15")).resolve("bin/rg");
  private final Path patterns;

  Ripgrep(Path folder, int first, int people) {
    patterns = folder.resolve("patterns.txt");
    List<String> values =
        IntStream.range(first, first + people)
            .boxed()
            .flatMap(one -> Stream.of(GeneratedUsers.email(one), GeneratedUsers.phone(one)))
            .toList();
    Unchecked.run(() -> Files.write(patterns, values));
  }

  /** With its default limits, ripgrep refuses so many patterns, or crawls. */
  Process start(String... arguments) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                program.toString(),
                "-iFc",
                "--no-unicode",
                "--regex-size-limit=4G",
                "--dfa-size-limit=4G",
                "--file=" + patterns));
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command)
        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
        .redirectError(ProcessBuilder.Redirect.INHERIT)
        .start();
  }

  static void await(Process search) throws InterruptedException {
    if (search.waitFor() > NOTHING_FOUND) {
      throw new IllegalStateException("ripgrep ended with exit code " + search.exitValue());
    }
  }
}
