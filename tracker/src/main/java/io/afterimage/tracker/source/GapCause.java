package io.afterimage.tracker.source;

import io.afterimage.core.Diagnosis;
import io.afterimage.rules.NamePattern;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.finding.Severity;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A reason why writes go, or went, unseen.
 *
 * @param cause a stable word for the API, such as {@code slot_lost} or {@code unenrolled_table}
 * @param table null if it may concern any table of the source
 * @param detail what happened, as a sentence with no row value or SQL text
 * @param severity {@code INFO} if it asks nothing of anybody, and {@code CRITICAL} if a stretch of
 *     the log is lost
 */
public record GapCause(
    String cause, @Nullable TableName table, String detail, String fix, Severity severity) {
  /** Not a gap but a warning: logging this table's old rows costs the server much. */
  public static final String LARGE_ROWS = "large_rows";

  /** A warning too: enrolment has made this table's schema too large to drop at once. */
  public static final String LARGE_SCHEMA = "large_schema";

  /** The causes that are only warnings. */
  public static final List<String> WARNINGS = List.of(LARGE_ROWS, LARGE_SCHEMA);

  private static final String TABLE_REMOVED = "table_removed";

  public GapCause(String cause, @Nullable TableName table, String detail, String fix) {
    this(cause, table, detail, fix, Severity.WARNING);
  }

  /** A table that was dropped or lost its name. */
  public static GapCause removed(TableName table) {
    return new GapCause(
        TABLE_REMOVED,
        table,
        "Table " + table + " was dropped or renamed, and the log does not list its rows.",
        "Nothing is needed if the same people are under that name again.",
        Severity.INFO);
  }

  /**
   * A table's removal is a gap only if it is the one that holds a subject's people. Missing old
   * rows are one only where a rule needs them, and there their cost cannot be helped.
   */
  public boolean mattersUnder(Ownership ownership) {
    if (cause.equals("old_rows_needed") || cause.equals(LARGE_ROWS)) {
      boolean needed = NamePattern.anyMatches(OldRows.neededIn(ownership), String.valueOf(table));
      return needed != cause.equals(LARGE_ROWS);
    }
    return !cause.equals(TABLE_REMOVED)
        || ownership.subjects().values().stream()
            .anyMatch(subject -> subject.table().matches(String.valueOf(table)));
  }

  public Diagnosis asProblem() {
    return Diagnosis.problem(detail, fix);
  }
}
