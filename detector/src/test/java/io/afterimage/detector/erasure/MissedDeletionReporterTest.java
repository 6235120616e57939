package io.afterimage.detector.erasure;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.detector.DetectorFixture;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.finding.Finding;
import io.afterimage.tracker.finding.FindingQuery;
import io.afterimage.tracker.finding.Severity;
import io.afterimage.tracker.gap.Gaps;
import io.afterimage.tracker.source.GapCause;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MissedDeletionReporterTest {
  @ParameterizedTest
  @CsvSource({
    "slot_lost,         ,      CRITICAL, 2",
    "statement_format,  users, WARNING,  1",
    "unchecked_write,   users, WARNING,  1",
    "statement_format,  posts, WARNING,  0",
    "statement_format,  ,      WARNING,  0",
    "partial_row_image, users, WARNING,  0"
  })
  void aGapThatHappensTwicePagesIfPeopleMayHaveLeftInIt(
      String cause, @Nullable String table, Severity severity, int pages, @TempDir Path folder) {
    TableName name = table == null ? null : new TableName("shop", "public", table);
    GapCause gap = new GapCause(cause, name, "Lost.", "Mend it.", severity);
    try (DetectorFixture detector = new DetectorFixture(folder)) {
      detector.gaps.addListener(
          new MissedDeletionReporter(detector.findings, detector.rulebook, null)::onGap);
      for (int day = 0; day < 2; day++) {
        detector.clock.advance(Duration.ofDays(1));
        Gaps.LogPoint from = new Gaps.LogPoint(detector.clock.instant(), null);
        detector.state.update(
            transaction -> detector.gaps.recordMissed(transaction, "shop", gap, from, null));
      }

      List<Finding> open =
          detector.state.read(sql -> detector.findings.all(sql, FindingQuery.active()));
      assertThat(open).filteredOn(one -> one.summary().contains("has no erasure")).hasSize(pages);
    }
  }
}
