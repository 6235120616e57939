package io.afterimage.detector.erasure;

import io.afterimage.core.state.Transaction;
import io.afterimage.detector.subject.SubjectDeclarations;
import io.afterimage.detector.subject.TableLayout;
import io.afterimage.rules.ColumnName;
import io.afterimage.rules.Operation;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.Subject;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.finding.FindingKind;
import io.afterimage.tracker.finding.Findings;
import io.afterimage.tracker.finding.Severity;
import io.afterimage.tracker.finding.Sighting;
import io.afterimage.tracker.gap.Gap;
import io.afterimage.tracker.ownership.Rulebook;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Pages when people may have left a subject's table and nothing says who they were. */
public final class MissedDeletionReporter {
  /** The gaps that take a table's deletes with them for good. */
  private static final Set<String> LOSSES =
      Set.of(
          "table_replaced",
          "table_removed",
          "statement_format",
          "unreadable_rows",
          "unchecked_write");

  private static final String FIX =
      "Open or import an erasure for each person who left, then resolve this finding.";

  private final Findings findings;
  private final Rulebook rulebook;
  private final CascadeValues cascades;

  public MissedDeletionReporter(Findings findings, Rulebook rulebook, CascadeValues cascades) {
    this.findings = findings;
    this.rulebook = rulebook;
    this.cascades = cascades;
  }

  /** Starts on a batch. */
  public Batch batch(Ownership ownership) {
    return new Batch(ownership);
  }

  /** What one batch's truncations and unlogged cascades did to subjects' tables. */
  public final class Batch {
    private final Ownership ownership;
    private final Map<List<String>, Sighting> sightings = new LinkedHashMap<>();

    private Batch(Ownership ownership) {
      this.ownership = ownership;
    }

    public void onChange(Change change, TableLayout layout) {
      if (change.operation() == Operation.TRUNCATE) {
        if (ownership.subjects().values().stream()
            .anyMatch(one -> change.table().is(one.table()))) {
          add(change, layout.place(), "Table " + layout.place() + " was truncated");
        }
      } else if (change.operation() == Operation.DELETE) {
        for (TableName emptied : cascades.deletedWith(change.table().name())) {
          if (ownership.subjects().values().stream()
              .anyMatch(one -> one.table().matches(emptied))) {
            add(
                change,
                emptied.toString(),
                "A delete from " + layout.place() + " cascades to " + emptied);
          }
        }
      }
    }

    private void add(Change change, String place, String what) {
      sightings
          .computeIfAbsent(
              List.of(place, what),
              unused -> page(place, what).says(what + ", and the log does not say who left.", FIX))
          .by(change, change.origin().writerUnder(ownership))
          .count(1);
    }

    public void end(Transaction transaction) {
      sightings.values().forEach(sighting -> findings.report(transaction, sighting));
    }
  }

  public void onGap(Transaction transaction, Gap gap) {
    String table = gap.table();
    boolean renamed = gap.cause().equals("source_renamed");
    // After a rename, the subject may still be declared under the old name.
    Predicate<Subject> touched =
        subject ->
            table == null
                ? renamed || SubjectDeclarations.mayBeIn(subject.table(), gap.source())
                : subject.table().matches(table);
    boolean lost =
        renamed
            || gap.severity() == Severity.CRITICAL
            || (table != null && LOSSES.contains(gap.cause()));
    if (lost && rulebook.ownership().subjects().values().stream().anyMatch(touched)) {
      // Other people leave in each lost stretch of the log, and its own finding tells it apart.
      String about = gap.severity() == Severity.CRITICAL ? gap.finding() : gap.cause();
      findings.report(
          transaction,
          page(table == null ? gap.source() : table, about)
              .at(gap.from())
              .at(transaction.now())
              .says(
                  gap.detail() + " Whoever left meanwhile has no erasure.",
                  renamed ? gap.fix() : FIX));
    }
  }

  /**
   * Reports a subject whose deletes or marks cannot be recognised. Mending that brings back none of
   * them, so the finding is left for somebody to resolve.
   */
  public void cannotNotice(Transaction transaction, Subject subject, ColumnName missing) {
    findings.report(
        transaction,
        page(missing.table().text(), subject.name())
            .complete()
            .says(
                "Subject %s names %s, which does not exist, so people leave unnoticed."
                    .formatted(subject.name(), missing),
                "If it was renamed, correct the ownership file. " + FIX));
  }

  /** Reports writes to a table that looked like the subject's, and is no longer there. */
  public void mayHaveBeenRenamed(Transaction transaction, Subject subject, TableName gone) {
    findings.report(
        transaction,
        page(subject.table().text(), "renamed back")
            .says(
                "Rows were deleted or changed in %s, which had the columns of %s and is gone. If it was that table under another name, people left unnoticed."
                    .formatted(gone, subject.table().text()),
                FIX));
  }

  private static Sighting page(String place, String cause) {
    return new Sighting(FindingKind.COVERAGE_GAP, place, "departures " + cause)
        .severity(Severity.CRITICAL);
  }
}
