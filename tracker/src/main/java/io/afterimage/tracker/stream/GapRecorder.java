package io.afterimage.tracker.stream;

import static java.util.Objects.requireNonNullElse;

import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.finding.FindingKind;
import io.afterimage.tracker.finding.Findings;
import io.afterimage.tracker.finding.Severity;
import io.afterimage.tracker.finding.Sighting;
import io.afterimage.tracker.gap.Gaps;
import io.afterimage.tracker.source.GapCause;
import io.afterimage.tracker.source.LogInspection;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one source's gaps and outages, and its finding of being down, in step with what its stream
 * sees.
 */
final class GapRecorder {
  /** A database's restart should page nobody. */
  private static final Duration DOWN_TOLERATED = Duration.ofSeconds(30);

  private final String source;
  private final FencingToken fence;
  private final Findings findings;
  private final Gaps gaps;
  private @Nullable List<GapCause> recorded;
  private Gaps.@Nullable LogPoint inspected;
  private @Nullable List<GapCause> warned;
  private Instant warnedAt = Instant.EPOCH;
  private @Nullable Instant downSince;
  private @Nullable String loggedProblem;
  private @Nullable String reportedProblem;
  private boolean downMayBeRecorded = true;

  GapRecorder(FencingToken fence, Findings findings, Gaps gaps) {
    this.source = fence.source();
    this.fence = fence;
    this.findings = findings;
    this.gaps = gaps;
  }

  FencingToken fence() {
    return fence;
  }

  void resumedFrom(CheckpointTable.Saved saved, Optional<GapCause> lost, @Nullable Position head) {
    Gaps.LogPoint point = new Gaps.LogPoint(saved.readUntil(), saved.checkpoint().reached());
    inspected = requireNonNullElse(inspected, point);
    if (lost.isPresent()) {
      fence.update(transaction -> gaps.recordMissed(transaction, source, lost.get(), point, head));
    }
  }

  void inspected(LogInspection inspection, Instant now) {
    Gaps.LogPoint point = new Gaps.LogPoint(now, inspection.head());
    if (!inspection.gaps().equals(recorded)) {
      Gaps.LogPoint since = requireNonNullElse(inspected, point);
      fence.update(
          transaction ->
              gaps.recordOngoing(transaction, source, inspection.gaps(), since, inspection.head()));
      recorded = inspection.gaps();
    }
    inspected = point;
    warn(inspection.warnings(), now);
  }

  /** Reports them again each hour, so that their findings do not close for being quiet. */
  private void warn(List<GapCause> warnings, Instant now) {
    if (warnings.equals(warned)
        && (warnings.isEmpty() || now.isBefore(warnedAt.plus(Duration.ofHours(1))))) {
      return;
    }
    fence.update(
        transaction -> {
          Set<String> holding =
              warnings.stream().map(each -> warning(each).id()).collect(Collectors.toSet());
          // From the state, since an earlier run may have reported them.
          findings.activePlaces(transaction.sql(), Set.of(FindingKind.COVERAGE_GAP)).stream()
              .filter(place -> place.startsWith(source + "."))
              .flatMap(
                  place ->
                      GapCause.WARNINGS.stream()
                          .map(cause -> Sighting.idOf(FindingKind.COVERAGE_GAP, place, cause)))
              .filter(id -> !holding.contains(id))
              .forEach(id -> findings.resolve(transaction, id, "It no longer holds."));
          warnings.forEach(each -> findings.report(transaction, warning(each)));
        });
    warned = warnings;
    warnedAt = now;
  }

  private static Sighting warning(GapCause cause) {
    return new Sighting(FindingKind.COVERAGE_GAP, String.valueOf(cause.table()), cause.cause())
        .severity(Severity.WARNING)
        .complete()
        .says(cause.detail(), cause.fix());
  }

  void down(String problem, Instant now) {
    downSince = requireNonNullElse(downSince, now);
    if (!problem.equals(loggedProblem)) {
      fence.update(transaction -> OutageLog.down(transaction, source, problem, now));
      loggedProblem = problem;
      downMayBeRecorded = true;
    }
    if (!now.isBefore(downSince.plus(DOWN_TOLERATED)) && !problem.equals(reportedProblem)) {
      Sighting sighting = downSighting(source, problem, downSince);
      fence.update(transaction -> findings.report(transaction, sighting));
      reportedProblem = problem;
    }
  }

  void streaming() {
    downSince = null;
    loggedProblem = null;
    reportedProblem = null;
    if (downMayBeRecorded) {
      String id = downFinding(source);
      fence.update(
          transaction -> {
            findings.resolve(transaction, id, "The stream is running again.");
            OutageLog.end(transaction, source);
          });
      downMayBeRecorded = false;
    }
  }

  static Sighting downSighting(String source, String problem, Instant since) {
    String summary =
        "The stream of source " + source + " is down, so its writes are not being checked.";
    return sighting(source).severity(Severity.CRITICAL).at(since).complete().says(summary, problem);
  }

  static String downFinding(String source) {
    return sighting(source).id();
  }

  private static Sighting sighting(String source) {
    return new Sighting(FindingKind.COVERAGE_GAP, source, "stream_down");
  }
}
