package io.afterimage.detector.reference;

import com.google.common.base.Stopwatch;
import io.afterimage.core.job.Job;
import io.afterimage.core.job.JobContext;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.core.state.Transaction;
import io.afterimage.detector.position.StreamPositions;
import io.afterimage.detector.residue.ResidueTable;
import io.afterimage.detector.subject.ColumnRulings;
import io.afterimage.detector.subject.TableLayouts;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.finding.Finding;
import io.afterimage.tracker.finding.FindingKind;
import io.afterimage.tracker.ownership.Rulebook;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Keeps the {@link ColumnRulings} fresh: at the start, daily, when the subjects change, when a
 * possible copy opens, and before each sweep.
 */
public final class KeySurveyJob implements Job {
  private static final Duration RESURVEY = Duration.ofDays(1);

  /** Unless the rules change, surveys take no more than one part in this many of the time. */
  private static final int REST = 20;

  /** A survey this quick runs before every sweep. */
  private static final Duration QUICK = Duration.ofSeconds(10);

  private final StateDatabase state;
  private final Rulebook rulebook;
  private final StreamPositions streams;
  private final KeySurvey survey;
  private final TableLayouts layouts;
  private final ResidueTable residue;
  private final Consumer<Transaction> sweepAgain;
  private final int rowsPerSecond;

  private volatile boolean wanted;
  private List<?> surveyedFor = List.of();
  private Stopwatch rested = Stopwatch.createStarted();
  private Duration took = Duration.ZERO;

  /** {@code sweepAgain} is called when more is searched than earlier sweeps did. */
  public KeySurveyJob(
      StateDatabase state,
      Rulebook rulebook,
      StreamPositions streams,
      KeySurvey survey,
      TableLayouts layouts,
      ResidueTable residue,
      Consumer<Transaction> sweepAgain,
      int rowsPerSecond) {
    this.state = state;
    this.rulebook = rulebook;
    this.streams = streams;
    this.survey = survey;
    this.layouts = layouts;
    this.residue = residue;
    this.sweepAgain = sweepAgain;
    this.rowsPerSecond = rowsPerSecond;
  }

  /** The column may have filled since it was last sampled, and be explained now. */
  public void onFinding(Transaction transaction, Finding finding) {
    if (finding.kind() == FindingKind.POSSIBLE_COPY && finding.state().isActive()) {
      transaction.afterCommit(() -> wanted = true);
    }
  }

  @Override
  public synchronized boolean run(JobContext context) {
    if (!inputs().equals(surveyedFor)
        || (wanted && hasRested())
        || rested.elapsed().compareTo(RESURVEY) > 0) {
      refresh(context);
    }
    return false;
  }

  /** So that the sweep neither trusts an old explanation, nor reports what the data explains. */
  public synchronized void beforeSweep(JobContext context) {
    if (took.compareTo(QUICK) < 0 || hasRested() || !inputs().equals(surveyedFor)) {
      refresh(context);
    }
  }

  private boolean hasRested() {
    return rested.elapsed().compareTo(took.multipliedBy(REST)) > 0;
  }

  private List<?> inputs() {
    return List.of(rulebook.ownership().subjects(), Set.copyOf(streams.reachable().keySet()));
  }

  private void refresh(JobContext context) {
    Stopwatch watch = Stopwatch.createStarted();
    List<?> inputs = inputs();
    wanted = false;
    Map<String, Subject> subjects = rulebook.ownership().subjects();
    ColumnRulings before = layouts.rulings();
    ColumnRulings after =
        survey.rulings(
            subjects.values(),
            streams.reachable().keySet(),
            before,
            rows -> context.pause(Duration.ofSeconds(rows).dividedBy(rowsPerSecond)));
    if (!after.equals(before)) {
      state.update(transaction -> adopt(transaction, subjects, before, after));
    }
    surveyedFor = inputs;
    took = watch.elapsed();
    rested = Stopwatch.createStarted();
  }

  private void adopt(
      Transaction transaction,
      Map<String, Subject> subjects,
      ColumnRulings before,
      ColumnRulings after) {
    layouts.saveRulings(transaction, after);
    if (subjects.values().stream().anyMatch(subject -> after.searchesMore(before, subject))) {
      sweepAgain.accept(transaction);
    }
    for (Subject subject : subjects.values()) {
      after.tablesChangedSince(before, subject).stream()
          .filter(residue::mayHave)
          .forEach(table -> residue.rereadSoon(transaction, table));
    }
  }
}
