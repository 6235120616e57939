package io.afterimage.daemon.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.afterimage.core.Problem;
import io.afterimage.core.Rejection;
import io.afterimage.daemon.api.ImportRoutes.ImportBatch;
import io.afterimage.daemon.api.ImportRoutes.ImportReceipt;
import io.afterimage.daemon.api.OwnershipRoutes.DeclaredSubject;
import io.afterimage.detector.past.PastErasure;
import io.afterimage.detector.past.PastErasureFile;
import io.afterimage.rules.yaml.DateParser;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Imports one whole file of people, as the console sends it. */
final class FileImport implements PastErasureFile.LineHandler {
  /** So that the reply comes before a browser or proxy gives up. */
  private static final int MOST_LINES = 20_000;

  private static final int MOST_PROBLEMS = 100;

  /**
   * It holds personal data, so it is never stored or printed.
   *
   * @param file its bytes, in base64
   * @param encoding UTF-8 by default, or as a byte order mark says
   * @param dryRun check the people, and open nothing
   */
  record Upload(
      String subject,
      String file,
      @Nullable String encoding,
      DateParser.@Nullable Order dateOrder,
      @Nullable Boolean dryRun) {}

  /**
   * What came of a file.
   *
   * @param people the good lines: those {@code opened} now, and those already {@code known}
   * @param problems the first hundred bad lines, each with its cause
   */
  record FileReceipt(
      int people,
      int opened,
      int known,
      int badLines,
      List<String> problems,
      List<String> ignoredColumns) {}

  private final ImportLines lines = new ImportLines();
  private final List<String> ignored = new ArrayList<>();

  private FileImport() {}

  /** Nobody is imported unless the file as a whole can be read. */
  static FileReceipt run(
      Upload upload,
      DeclaredSubject subject,
      Instant now,
      Function<ImportBatch, ImportReceipt> importer) {
    FileImport file = new FileImport();
    file.read(upload, subject, now);
    return file.send(upload, importer);
  }

  private void read(Upload upload, DeclaredSubject subject, Instant now) {
    byte[] bytes;
    Charset encoding;
    try {
      bytes = Base64.getDecoder().decode(upload.file());
      encoding = upload.encoding() == null ? UTF_8 : Charset.forName(upload.encoding());
    } catch (IllegalArgumentException e) {
      throw Rejection.invalid("file must be base64, and encoding a name such as windows-1252.");
    }
    try {
      new PastErasureFile(subject.key(), subject.identifiers(), upload.dateOrder(), now, this)
          .read(new ByteArrayInputStream(bytes), encoding);
    } catch (Problem | IOException e) {
      throw Rejection.invalid(String.valueOf(e.getMessage()));
    }
    if (lines.unsent() == 0) {
      throw Rejection.invalid("The file has a header, and nobody below it.");
    }
  }

  private FileReceipt send(Upload upload, Function<ImportBatch, ImportReceipt> importer) {
    List<String> problems =
        lines.send(
            people -> importer.apply(new ImportBatch(upload.subject(), people, upload.dryRun())));
    ImportLines.Summary all = lines.summary();
    return new FileReceipt(
        all.people(),
        all.opened(),
        all.known(),
        all.badLines(),
        problems.stream().limit(MOST_PROBLEMS).toList(),
        ignored);
  }

  @Override
  public void person(long line, PastErasure person) {
    requireRoom();
    lines.addGood(line, person);
  }

  @Override
  public void badLine(long line, String reason) {
    requireRoom();
    lines.addBad(line, reason);
  }

  @Override
  public void ignoredColumn(String name) {
    ignored.add(name);
  }

  private void requireRoom() {
    if (lines.unsent() == MOST_LINES) {
      throw new Problem(
          "The file has over 20,000 people, so nobody was imported. Split it, or use: afterimage erasures import");
    }
  }
}
