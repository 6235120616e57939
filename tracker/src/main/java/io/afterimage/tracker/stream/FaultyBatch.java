package io.afterimage.tracker.stream;

import com.google.common.base.Throwables;
import io.afterimage.core.Problem;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.source.GapCause;
import io.afterimage.tracker.source.ReadResult;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gets a stream past a row on which Afterimage's own code fails. Stopping would not help, since
 * every start would meet that row again.
 */
final class FaultyBatch {
  private static final Logger LOG = LoggerFactory.getLogger(FaultyBatch.class);

  private FaultyBatch() {}

  /**
   * Commits the whole batch, or else all but one table's changes, or else none. Each table that is
   * left out gets a gap. A failure that no row can have caused is thrown.
   */
  static long commitWhatWorks(ReadResult batch, ToLongFunction<ReadResult> commit) {
    try {
      return commit.applyAsLong(batch);
    } catch (RuntimeException | StackOverflowError fault) {
      throwUnlessCausedByRows(fault);
      for (Set<TableName> tables : choicesToLeaveOut(batch)) {
        try {
          long result = commit.applyAsLong(without(tables, batch, fault));
          LOG.error(
              "A batch failed, and was stored without the writes to these tables: {}",
              tables,
              fault);
          return result;
        } catch (RuntimeException | StackOverflowError again) {
          throwUnlessCausedByRows(again);
        }
      }
      throw fault;
    }
  }

  private static void throwUnlessCausedByRows(Throwable failure) {
    for (Throwable link : Throwables.getCausalChain(failure)) {
      // SQL's class 22 is a value that is refused, and 54 one that is too large.
      if (link instanceof Problem
          || link instanceof FencingToken.Superseded
          || (link instanceof SQLException sql
              && !String.valueOf(sql.getSQLState()).matches("(22|54)..."))) {
        Throwables.throwIfUnchecked(failure);
      }
    }
  }

  private static Set<Set<TableName>> choicesToLeaveOut(ReadResult batch) {
    Set<TableName> all = new LinkedHashSet<>();
    batch.changes().forEach(change -> all.add(change.table().name()));
    Set<Set<TableName>> choices = new LinkedHashSet<>();
    // The fault may have been a passing one.
    choices.add(Set.of());
    all.forEach(table -> choices.add(Set.of(table)));
    choices.add(all);
    return choices;
  }

  private static ReadResult without(Set<TableName> tables, ReadResult batch, Throwable fault) {
    List<Change> rest =
        batch.changes().stream().filter(one -> !tables.contains(one.table().name())).toList();
    List<GapCause> missed = new ArrayList<>(batch.missed());
    tables.forEach(table -> missed.add(gap(table, fault)));
    return new ReadResult(
        rest, batch.unplaced(), missed, batch.transactionOpen(), batch.checkpoint());
  }

  private static GapCause gap(TableName table, Throwable fault) {
    return new GapCause(
        "unchecked_write",
        table,
        "Some writes to %s were neither counted nor checked, since Afterimage failed with %s."
            .formatted(table, Problem.describe(fault)),
        "Report this as a bug, with the error in the daemon's log. The table is searched for erased people again.");
  }
}
