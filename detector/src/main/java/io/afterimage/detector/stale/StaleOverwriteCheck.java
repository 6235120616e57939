package io.afterimage.detector.stale;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.afterimage.core.state.Fleet;
import io.afterimage.core.state.Keyring;
import io.afterimage.core.state.Transaction;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.WriterIdentity;
import io.afterimage.tracker.change.BatchListener;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.ChangeBatch;
import io.afterimage.tracker.change.Origin;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.finding.FindingKind;
import io.afterimage.tracker.finding.Findings;
import io.afterimage.tracker.finding.Sighting;
import io.afterimage.tracker.ownership.Rulebook;
import io.afterimage.tracker.privacy.RowKeys;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Notices a writer that puts a column back to an earlier value, over another writer's newer one. It
 * remembers in 8 MB which values left which cells, and forgets them all at a restart.
 */
public final class StaleOverwriteCheck implements BatchListener {
  /** Of one writer's updates to a table in one batch, no more are looked at. */
  private static final int ROWS_PER_BATCH = 256;

  private final Rulebook rulebook;
  private final Findings findings;
  private final RowKeys rowKeys;
  private final Fleet fleet;
  private final CellHistory history;
  private final Cache<TableShape, WatchedTable> tables =
      Caffeine.newBuilder().weakKeys().maximumSize(10_000).executor(Runnable::run).build();
  private Ownership ownership = Ownership.EMPTY;
  private long batches;

  private static final class WatchedTable {
    final int[] key;
    final List<WatchedColumn> columns;
    long batch;
    int writer;
    int rows;

    WatchedTable(TableShape table, Ownership ownership) {
      key = table.key().stream().mapToInt(table::indexOf).toArray();
      columns = WatchedColumn.in(table, ownership);
    }

    boolean admits(long thisBatch, int thisWriter) {
      if (batch != thisBatch || writer != thisWriter) {
        batch = thisBatch;
        writer = thisWriter;
        rows = 0;
      }
      return ++rows <= ROWS_PER_BATCH;
    }
  }

  public StaleOverwriteCheck(
      Rulebook rulebook, Findings findings, RowKeys rowKeys, Fleet fleet, Keyring keyring) {
    this.rulebook = rulebook;
    this.findings = findings;
    this.rowKeys = rowKeys;
    this.fleet = fleet;
    history = new CellHistory(keyring);
  }

  /** What another daemon read meanwhile is missing here, and could get the wrong writer blamed. */
  public void onTaken(String source) {
    if (fleet.isShared()) {
      history.forget();
    }
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // Rules, shapes and origins are reused until they change.
  public void onBatch(ChangeBatch batch, Transaction transaction) {
    if (rulebook.isLearningOnly()) {
      return;
    }
    if (ownership != batch.ownership()) {
      ownership = batch.ownership();
      tables.invalidateAll();
    }
    batches++;
    // The same changes come again, and would look like old values written back.
    transaction.afterRollback(history::forget);
    Map<String, Sighting> sightings = new LinkedHashMap<>(0);
    Map<Origin, Integer> writers = new HashMap<>();
    TableShape table = null;
    WatchedTable watched = null;
    Origin origin = null;
    int writer = CellHistory.NOBODY;
    for (Change change : batch.changes()) {
      if (change.before() == null
          || change.lacksOldRow()
          || change.after() == null
          || change.cause() != Change.Cause.STATEMENT) {
        continue;
      }
      if (watched == null || table != change.table()) {
        table = change.table();
        watched = tables.get(table, shape -> new WatchedTable(shape, ownership));
      }
      if (watched.columns.isEmpty()) {
        continue;
      }
      if (origin != change.origin()) {
        origin = change.origin();
        writer =
            writers.computeIfAbsent(
                origin, each -> history.numberOf(each.writerUnder(ownership).name()));
      }
      if (writer != CellHistory.NOBODY && watched.admits(batches, writer)) {
        check(change, watched, writer, sightings);
      }
    }
    sightings.values().forEach(sighting -> findings.report(transaction, sighting));
  }

  private void check(
      Change change, WatchedTable watched, int writer, Map<String, Sighting> sightings) {
    Row before = requireNonNull(change.before());
    Row after = requireNonNull(change.after());
    long row = 0;
    for (WatchedColumn column : watched.columns) {
      if (column.isStatus() || !change.wrote(column.index())) {
        continue;
      }
      row = row == 0 ? history.row(after, watched.key) : row;
      long old = history.value(column.text(before));
      long value = history.value(column.text(after));
      column.note(row, value);
      long cell = row ^ column.salt();
      int overwritten = history.write(cell, old, value, writer);
      if (overwritten != CellHistory.NOBODY && column.isFreeText()) {
        report(change, column, history.nameOf(writer), history.nameOf(overwritten), sightings);
      }
    }
  }

  private void report(
      Change change,
      WatchedColumn column,
      String writer,
      String other,
      Map<String, Sighting> sightings) {
    String table = change.table().toString();
    String name = change.table().columns().get(column.index()).name();
    boolean wins =
        rulebook.datasetOf(table).stream()
            .flatMap(dataset -> Stream.of(writer, other).map(dataset::registration))
            .flatMap(Optional::stream)
            .anyMatch(entry -> entry.covers(name) && writer.equals(entry.onConflict()));
    if (wins) {
      return;
    }
    Sighting first = new Sighting(FindingKind.STALE_OVERWRITE, table, writer + "\0" + other);
    Sighting sighting = sightings.computeIfAbsent(first.id(), id -> first);
    sighting
        .says(
            "%s put an earlier value back in %s, over a newer one from %s."
                .formatted(writer, table, other),
            "Have %s write only the columns that it changes, not a whole row that it read earlier. If its value should win, say so with on_conflict."
                .formatted(writer))
        .by(change, WriterIdentity.named(writer))
        .columns(List.of(name))
        .detail("The value of " + name + " that was lost had been written by " + other + ".")
        .count(1);
    if (sighting.wantsRows()) {
      Row row = requireNonNull(change.after());
      rowKeys.of(change.table(), row, ownership).ifPresent(sighting::row);
    }
  }
}
