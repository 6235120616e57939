package io.afterimage.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPOutputStream;

/** Logs in which each line has the e-mail of one of the {@link GeneratedUsers}. */
enum GeneratedLogs {
  TEXT("logs", ".log") {
    @Override
    String lineOf(int person) {
      return "2027-01-04T09:14:07Z INFO 10.2.0."
          + person % 250
          + " GET /orders/"
          + person
          + " answered 200 in 12 ms for "
          + GeneratedUsers.email(person)
          + "\n";
    }
  },
  GZIPPED_JSON("gzipped JSON Lines", ".jsonl.gz") {
    @Override
    String lineOf(int person) {
      return "{\"time\": \"2027-01-04T09:14:07Z\", \"event\": \"order_viewed\", \"order\": "
          + person
          + ", \"user\": \""
          + GeneratedUsers.email(person)
          + "\"}\n";
    }

    @Override
    OutputStream open(Path file) throws IOException {
      return new GZIPOutputStream(super.open(file));
    }
  };

  private static final int FILE_BYTES = 100_000_000;

  final String title;
  private final String ending;

  GeneratedLogs(String title, String ending) {
    this.title = title;
    this.ending = ending;
  }

  abstract String lineOf(int person);

  OutputStream open(Path file) throws IOException {
    return Files.newOutputStream(file);
  }

  /**
   * A folder with so much text about the people from {@code others} up, and one line about the
   * sought person. Most files are hard links, which cost no disk and are each read like any file.
   */
  Path write(Path scratch, int megabytes, int sought, int others) throws IOException {
    Path folder = Files.createDirectory(scratch.resolve(name()));
    Path first = folder.resolve("app.0" + ending);
    try (var out = new BufferedOutputStream(open(first))) {
      for (int person = others, bytes = 0; bytes < FILE_BYTES; person++) {
        byte[] line = lineOf(person).getBytes(UTF_8);
        out.write(line);
        bytes += line.length;
      }
    }
    for (long copy = 1; copy * FILE_BYTES < megabytes * 1_000_000L; copy++) {
      Files.createLink(folder.resolve("app." + copy + ending), first);
    }
    try (var out = open(folder.resolve("app" + ending))) {
      out.write(lineOf(sought).getBytes(UTF_8));
    }
    return folder;
  }
}
