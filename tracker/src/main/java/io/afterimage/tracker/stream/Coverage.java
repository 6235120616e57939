package io.afterimage.tracker.stream;

import static java.util.Objects.requireNonNullElse;

import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.finding.FindingKind;
import io.afterimage.tracker.finding.Findings;
import io.afterimage.tracker.finding.Severity;
import io.afterimage.tracker.finding.Sighting;
import io.afterimage.tracker.gap.Gaps;
import io.afterimage.tracker.source.Blindness;
import io.afterimage.tracker.source.Inspection;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps one source's gaps, and its finding of being down, in step with what its stream sees. */
final class Coverage {
  /** A database's restart should page nobody. */
  private static final Duration DOWN_TOLERATED = Duration.ofSeconds(30);

  private final String source;
  private final Claim claim;
  private final Findings findings;
  private final Gaps gaps;
  private @Nullable List<Blindness> recorded;
  private Gaps.@Nullable Mark inspected;
  private @Nullable Instant downSince;
  private @Nullable String reportedProblem;
  private boolean mayBeReported = true;

  Coverage(Claim claim, Findings findings, Gaps gaps) {
    this.source = claim.source();
    this.claim = claim;
    this.findings = findings;
    this.gaps = gaps;
  }

  Claim claim() {
    return claim;
  }

  void resumedFrom(Checkpoints.Saved saved, Optional<Blindness> lost, @Nullable Position head) {
    Gaps.Mark mark = new Gaps.Mark(saved.at(), saved.checkpoint().reached());
    inspected = requireNonNullElse(inspected, mark);
    lost.ifPresent(
        cause -> claim.update(transaction -> gaps.missed(transaction, source, cause, mark, head)));
  }

  void inspected(Inspection inspection, Instant now) {
    Gaps.Mark mark = new Gaps.Mark(now, inspection.head());
    if (!inspection.gaps().equals(recorded)) {
      Gaps.Mark since = requireNonNullElse(inspected, mark);
      claim.update(
          transaction ->
              gaps.standing(transaction, source, inspection.gaps(), since, inspection.head()));
      recorded = inspection.gaps();
    }
    inspected = mark;
  }

  void down(String problem, Instant now) {
    downSince = requireNonNullElse(downSince, now);
    if (!now.isBefore(downSince.plus(DOWN_TOLERATED)) && !problem.equals(reportedProblem)) {
      Sighting sighting = downSighting(source, problem, downSince);
      claim.update(transaction -> findings.report(transaction, sighting));
      reportedProblem = problem;
      mayBeReported = true;
    }
  }

  void streaming() {
    downSince = null;
    reportedProblem = null;
    if (mayBeReported) {
      claim.update(
          transaction ->
              findings.resolve(transaction, sighting(source).id(), "The stream is running again."));
      mayBeReported = false;
    }
  }

  static Sighting downSighting(String source, String problem, Instant since) {
    return sighting(source)
        .severity(Severity.CRITICAL)
        .at(since)
        .complete()
        .says(
            "The stream of source " + source + " is down, so its writes are not being checked.",
            problem);
  }

  private static Sighting sighting(String source) {
    return new Sighting(FindingKind.COVERAGE_GAP, source, "stream_down");
  }
}
