package io.afterimage.detector.inspect;

import io.afterimage.detector.subject.CellValues;
import io.afterimage.detector.subject.TableLayout;
import io.afterimage.rules.NamePattern;
import io.afterimage.rules.Retention;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.change.TableShape;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns a row's clues about one person into a match, setting aside what is lawfully retained. */
final class MatchGrader {
  private MatchGrader() {}

  static Match of(int erasure, Collection<Clue> clues, boolean byKey, long retainedUntil) {
    List<Clue> sure = clues.stream().filter(Clue::sure).toList();
    List<String> sureColumns = columnsOf(sure);
    List<Clue> others =
        clues.stream().filter(clue -> !sureColumns.containsAll(clue.columns())).toList();
    Match possible =
        others.isEmpty()
            ? null
            : match(erasure, Grade.POSSIBLE, others, byKey, retainedUntil, null);
    return sure.isEmpty() && possible != null
        ? possible
        : match(erasure, Grade.SURE, sure, byKey, retainedUntil, possible);
  }

  static Match of(
      int erasure,
      Collection<Clue> clues,
      boolean byKey,
      TableLayout layout,
      Row row,
      Instant now) {
    Retention retention = layout.retentionOf(row);
    long until = retention == null ? 0 : until(retention, layout.table(), row);
    if (retention == null || until <= now.toEpochMilli()) {
      return of(erasure, clues, byKey, Match.NEVER);
    }
    Predicate<String> kept =
        column ->
            retention.columns().isEmpty() || NamePattern.anyMatches(retention.columns(), column);
    // A row that is kept for some columns keeps its reference too.
    boolean rowKept =
        IntStream.range(0, row.size())
            .anyMatch(
                column -> kept.test(layout.nameOf(column)) && !CellValues.isEmpty(row.get(column)));
    List<Clue> beyond =
        clues.stream()
            .filter(
                clue -> !(clue.isReference() && rowKept) && !clue.columns().stream().allMatch(kept))
            .toList();
    return beyond.isEmpty()
        ? match(erasure, Grade.RETAINED, clues, byKey, until, null)
        : of(erasure, beyond, byKey, until);
  }

  /** A soft-deleted row may stay as it is until it is due to be purged. */
  static Match retained(int erasure, Collection<Clue> clues, long until) {
    return match(erasure, Grade.RETAINED, clues, true, until, null);
  }

  private static Match match(
      int erasure,
      Grade grade,
      Collection<Clue> clues,
      boolean byKey,
      long until,
      @Nullable Match possible) {
    return new Match(
        erasure,
        grade,
        columnsOf(clues),
        clues.stream().map(Clue::detail).distinct().toList(),
        clues.stream().map(Clue::sign).collect(Collectors.toSet()),
        byKey,
        until,
        possible);
  }

  private static List<String> columnsOf(Collection<Clue> clues) {
    return clues.stream().flatMap(clue -> clue.columns().stream()).distinct().toList();
  }

  private static long until(Retention retention, TableShape table, Row row) {
    Duration period = retention.period();
    int from = retention.from() == null ? -1 : table.indexOf(retention.from());
    if (period == null) {
      return Match.NEVER;
    }
    if (from < 0) {
      return 0;
    }
    return RetentionEnd.of(row.get(from), period);
  }
}
