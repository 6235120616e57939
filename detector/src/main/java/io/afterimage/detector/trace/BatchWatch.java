package io.afterimage.detector.trace;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import io.afterimage.detector.erasure.Edits;
import io.afterimage.detector.erasure.Erasure;
import io.afterimage.detector.erasure.Stage;
import io.afterimage.detector.inspect.Contents;
import io.afterimage.detector.inspect.Grade;
import io.afterimage.detector.inspect.Knowledge;
import io.afterimage.detector.inspect.Match;
import io.afterimage.detector.inspect.RowInspector;
import io.afterimage.detector.subject.Declarations;
import io.afterimage.detector.subject.KnownValue;
import io.afterimage.detector.subject.Layout;
import io.afterimage.rules.Operation;
import io.afterimage.rules.Subject;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.change.Batch;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.gap.Gaps;
import io.afterimage.tracker.privacy.RowKeys;
import io.afterimage.tracker.source.Blindness;
import io.afterimage.tracker.store.Transaction;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Looks at one batch of the stream for erased people who come back, or are taken out. */
public final class BatchWatch {
  /** What a batch is looked at with. Only the store's thread uses the inspector. */
  public record Tools(
      Knowledge knowledge,
      RowInspector inspector,
      Traces traces,
      Reports reports,
      Gaps gaps,
      RowKeys rowKeys) {}

  private record Key(int erasure, String place) {}

  private final Tools tools;
  private final Batch batch;
  private final BatchScreen screen;
  private final Edits edits;
  private final int sweep;
  private final int streamPassed;
  private final Instant now;
  private final Map<Key, Trace> touched = new LinkedHashMap<>();
  private final Set<String> touchedPlaces = new HashSet<>();
  private final List<Contents.Holding> holdings = new ArrayList<>();
  private final Set<Long> taken = new HashSet<>();
  private final SetMultimap<TableName, String> unopened = LinkedHashMultimap.create();

  /**
   * Starts on a batch.
   *
   * @param sweep the sweep that began last
   * @param streamPassed the last sweep whose end this source's stream has passed
   */
  public BatchWatch(
      Tools tools, Batch batch, BatchScreen screen, Edits edits, int sweep, int streamPassed) {
    this.tools = tools;
    this.batch = batch;
    this.screen = screen;
    this.edits = edits;
    this.sweep = sweep;
    this.streamPassed = streamPassed;
    now = edits.transaction().now();
  }

  /** Looks at the batch's change with this index. */
  public void look(int at, Layout layout) {
    Change change = batch.changes().get(at);
    if (change.operation() == Operation.TRUNCATE) {
      tools.traces().table().hasten(edits.transaction(), layout.place());
      return;
    }
    Row before = change.before();
    Row after = change.after();
    boolean traced =
        before != null
            && (tools.traces().table().mayHave(layout.place())
                || touchedPlaces.contains(layout.place()));
    if (!screen.mayMatter(at, layout, false) && !(traced && screen.mayMatter(at, layout, true))) {
      return;
    }
    RowInspector inspector = tools.inspector();
    Contents is = after == null ? Contents.NOTHING : inspector.inspect(layout, after, now);
    Contents was = Contents.NOTHING;
    if (before != null && (traced || !is.matches().isEmpty())) {
      was = inspector.inspect(layout, before, now);
      took(layout, before, was, is, layout.isRecast(change) && !layout.table().key().isEmpty());
    }
    if (after != null) {
      brought(change, layout, after, is, was);
    }
  }

  /** Stores what was seen, and reports what needs no second look. */
  public void end() {
    Transaction transaction = edits.transaction();
    tools.knowledge().shared().add(transaction, holdings, sweep);
    for (Trace trace : touched.values()) {
      Traces.watched(edits, trace.erasure())
          .ifPresent(
              erasure -> {
                if (trace.arrival != null
                    && (trace.arrival.refersToKey() || hasHeardOfTheLiving(erasure))) {
                  tools.traces().release(edits, erasure, trace);
                }
                tools.traces().schedule(edits, trace);
                tools.traces().judge(edits, erasure);
              });
    }
    unopened
        .asMap()
        .forEach(
            (table, columns) ->
                tools
                    .gaps()
                    .missed(
                        transaction,
                        batch.source(),
                        new Blindness(
                            "unopened_value",
                            table,
                            "A value written to "
                                + table
                                + " ("
                                + String.join(", ", columns)
                                + ") is too large or too deeply encoded to be searched.",
                            "If the column holds no personal data, list it under the subject's ignore."),
                        new Gaps.Mark(now, null),
                        batch.reached()));
  }

  /** A new subject may have taken the value in another source, or later in this transaction. */
  private boolean hasHeardOfTheLiving(Erasure erasure) {
    Subject subject = batch.ownership().subjects().get(erasure.subject());
    return subject != null
        && !batch.transactionOpen()
        && Declarations.mayLieIn(subject.table(), batch.source());
  }

  private void took(Layout layout, Row before, Contents was, Contents is, boolean moved) {
    for (Match old : was.matches()) {
      Match match = is.of(old.erasure());
      if (moved
          || match == null
          || match.grade() != old.grade()
          || !match.columns().containsAll(old.columns())) {
        Trace trace = traceOf(old.erasure(), layout);
        trace.removed(Spot.addressOf(layout.table(), layout.table().key(), before));
        trace.due = 0;
      }
    }
  }

  private void brought(Change change, Layout layout, Row row, Contents is, Contents was) {
    if (!is.unopened().isEmpty() && tools.knowledge().roster().watchesAnyone()) {
      unopened.putAll(layout.table().name(), is.unopened());
    }
    for (Contents.Holding holding : is.holdings()) {
      holdings.add(holding);
      if (holding.columns().stream().anyMatch(change::wrote)) {
        noteReuse(change, layout, holding);
      }
    }
    for (Match match : is.matches()) {
      Match old = was.of(match.erasure());
      Erasure erasure = Traces.watched(edits, match.erasure()).orElse(null);
      if (erasure == null) {
        continue;
      }
      boolean returned =
          match.grade() == Grade.SURE && match.exceeds(old) && isPastFence(erasure, change);
      // Even an old match is kept: a row that moves may slip behind the sweep.
      if (!match.equals(old)
          || layout.isRecast(change)
          || (layout.table().key().isEmpty() && erasure.stage() != Stage.FAILED)) {
        Trace trace = traceOf(match.erasure(), layout);
        Spot spot = Spot.of(layout, row, match, tools.rowKeys());
        trace.written(spot, returned, now);
        if (returned) {
          trace.arrival = requireNonNullElseGet(trace.arrival, Arrival::new);
          trace.arrival.add(spot, change, change.origin().writerUnder(batch.ownership()));
        }
      }
    }
  }

  private void noteReuse(Change change, Layout layout, Contents.Holding holding) {
    Knowledge knowledge = tools.knowledge();
    long fingerprint = holding.fingerprints().get(0);
    if (!layout.mayBeTaken(holding.columns())
        || knowledge.shared().contains(holding.subject(), fingerprint)
        || !taken.add(fingerprint)) {
      return;
    }
    Row row = requireNonNull(change.after());
    for (int number : knowledge.roster().identifiers().ids(fingerprint, Knowledge.CROWD)) {
      Erasure erasure = edits.get(number).orElse(null);
      KnownValue value = erasure == null ? null : erasure.valueWith(fingerprint);
      if (erasure != null
          && value != null
          && value.tense() == KnownValue.Tense.CURRENT
          && erasure.subject().equals(holding.subject())
          && (erasure.stage().isWatched()
              ? isPastFence(erasure, change)
              : erasure.stage() == Stage.PROCESSING)
          && layout.subjects().stream()
              .noneMatch(
                  rows ->
                      rows.hasKey(row) && erasure.valueWith(rows.keyFingerprint(row)) != null)) {
        edits.cede(erasure, value);
        tools
            .reports()
            .reused(edits.transaction(), erasure, value, layout, change, holding.columns());
      }
    }
  }

  /**
   * After a restore or failover positions start again, so a fence counts only until it is passed.
   */
  private boolean isPastFence(Erasure erasure, Change change) {
    Position fence = erasure.fence().get(batch.source());
    return erasure.sweep() <= streamPassed || (fence != null && change.position().isAfter(fence));
  }

  private Trace traceOf(int erasure, Layout layout) {
    touchedPlaces.add(layout.place());
    return touched.computeIfAbsent(
        new Key(erasure, layout.place()),
        unused -> tools.traces().open(edits, erasure, Place.of(layout.table())));
  }
}
