package io.afterimage.daemon.cli;

import com.google.common.base.Stopwatch;
import io.afterimage.core.Problem;
import io.afterimage.daemon.api.ImportLines;
import io.afterimage.daemon.api.ImportRoutes;
import io.afterimage.daemon.api.ImportRoutes.ImportBatch;
import io.afterimage.daemon.api.ImportRoutes.ImportReceipt;
import io.afterimage.detector.past.PastErasure;
import io.afterimage.detector.past.PastErasureFile;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** Sends a file's people to the daemon in batches, and reports progress and bad lines. */
final class ImportUploader implements PastErasureFile.LineHandler {
  /** Keeps a batch within the route's limit, even if JSON escapes every character. */
  private static final int MOST_CHARACTERS = 500_000;

  private static final Duration BETWEEN_REPORTS = Duration.ofSeconds(2);

  private final ApiClient api;
  private final String subject;
  private final boolean dryRun;
  private final Terminal notes;
  private final ImportLines lines = new ImportLines();
  private final Stopwatch sinceReport = Stopwatch.createStarted();
  private long characters;

  ImportUploader(ApiClient api, String subject, boolean dryRun, Terminal notes) {
    this.api = api;
    this.subject = subject;
    this.dryRun = dryRun;
    this.notes = notes;
  }

  @Override
  public void person(long line, PastErasure person) {
    lines.addGood(line, person);
    characters += person.characters();
    sendIfFull(line);
  }

  @Override
  public void badLine(long line, String reason) {
    lines.addBad(line, reason);
    sendIfFull(line);
  }

  @Override
  public void ignoredColumn(String name) {
    notes.line("Column " + name + " is not an identifier of " + subject + ", so it is ignored.");
  }

  ImportLines.Summary finish() {
    send();
    return lines.summary();
  }

  private void sendIfFull(long line) {
    if (lines.unsent() < ImportRoutes.MOST_PEOPLE && characters < MOST_CHARACTERS) {
      return;
    }
    send();
    if (sinceReport.elapsed().compareTo(BETWEEN_REPORTS) >= 0) {
      notes.line(
          String.format(
              Locale.ROOT, "%,d lines so far, %,d of them bad.", line, lines.summary().badLines()));
      sinceReport.reset().start();
    }
  }

  private void send() {
    lines.send(this::post).forEach(notes::line);
    characters = 0;
  }

  private ImportReceipt post(List<PastErasure> batch) {
    try {
      ImportBatch body = new ImportBatch(subject, batch, dryRun);
      return api.post(ApiPath.of("erasures", "import"), body, ImportReceipt.class);
    } catch (Problem e) {
      if (lines.summary().people() > 0 && !dryRun) {
        notes.line(
            "The good lines before line "
                + lines.firstUnsentGoodLine()
                + " are imported. Repeat the command to import the rest.");
      }
      throw e;
    }
  }
}
