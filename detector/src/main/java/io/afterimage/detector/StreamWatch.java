package io.afterimage.detector;

import io.afterimage.detector.erasure.Departures;
import io.afterimage.detector.erasure.FormerValues;
import io.afterimage.detector.erasure.Lifecycle;
import io.afterimage.detector.subject.Layout;
import io.afterimage.detector.subject.Layouts;
import io.afterimage.detector.sweep.Ledger;
import io.afterimage.detector.trace.BatchScreen;
import io.afterimage.detector.trace.BatchWatch;
import io.afterimage.rules.Ownership;
import io.afterimage.tracker.change.Batch;
import io.afterimage.tracker.change.BatchListener;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.store.Transaction;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;

/** The detector's part of each batch's transaction. */
final class StreamWatch implements BatchListener {
  private final Lifecycle lifecycle;
  private final Layouts layouts;
  private final Ledger ledger;
  private final BatchWatch.Tools tools;
  private final FormerValues former;
  private final Map<String, Departures> departures = new HashMap<>();

  StreamWatch(
      Lifecycle lifecycle,
      Layouts layouts,
      FormerValues former,
      Ledger ledger,
      BatchWatch.Tools tools) {
    this.lifecycle = lifecycle;
    this.layouts = layouts;
    this.ledger = ledger;
    this.tools = tools;
    this.former = former;
  }

  /** Another daemon may have read on, into the middle of a transaction that deletes people. */
  @Override
  public void onTaken(String source) {
    departures.remove(source);
  }

  @Override
  public BatchListener prepare(List<Change> changes, Ownership ownership) {
    if (!lifecycle.roster().holdsAnyone()) {
      return this;
    }
    BatchScreen screen = new BatchScreen(tools.knowledge(), changes);
    forEach(
        changes,
        ownership,
        (layout, at) ->
            screen.add(
                at,
                layout,
                changes.get(at).before() != null
                    && tools.traces().table().mayHave(layout.place())));
    screen.close();
    return (batch, transaction) -> watch(batch, screen, transaction);
  }

  @Override
  public void onBatch(Batch batch, Transaction transaction) {
    watch(batch, new BatchScreen(tools.knowledge(), batch.changes()), transaction);
  }

  @SuppressWarnings(
      "ReferenceEquality") // A shape stays the same instance until its table is altered.
  private void forEach(List<Change> changes, Ownership ownership, ObjIntConsumer<Layout> each) {
    Layout layout = null;
    TableShape table = null;
    for (int at = 0; at < changes.size() && !ownership.subjects().isEmpty(); at++) {
      Change change = changes.get(at);
      if (change.cause() != Change.Cause.SHADOW_COPY) {
        if (layout == null || table != change.table()) {
          table = change.table();
          layout = layouts.of(table, ownership);
        }
        each.accept(layout, at);
      }
    }
  }

  private void watch(Batch batch, BatchScreen screen, Transaction transaction) {
    Departures leaving =
        departures.computeIfAbsent(
            batch.source(), source -> new Departures(source, lifecycle, former, transaction.sql()));
    boolean anyone = lifecycle.roster().holdsAnyone();
    lifecycle.edit(
        transaction,
        edits -> {
          BatchWatch watch =
              new BatchWatch(
                  tools,
                  batch,
                  screen,
                  edits,
                  lifecycle.nextSweep() - 1,
                  ledger.site(batch.source()).read());
          forEach(
              batch.changes(),
              batch.ownership(),
              (layout, at) -> {
                leaving.follow(batch.changes().get(at), layout, edits);
                // This very batch may bring the first.
                if (anyone || !lifecycle.roster().identifiers().isEmpty()) {
                  watch.look(at, layout);
                }
              });
          leaving.endBatch(batch.transactionOpen(), edits);
          watch.end();
        });
  }
}
