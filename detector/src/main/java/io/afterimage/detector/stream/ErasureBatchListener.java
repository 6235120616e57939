package io.afterimage.detector.stream;

import io.afterimage.core.state.Transaction;
import io.afterimage.detector.erasure.CascadeValues;
import io.afterimage.detector.erasure.ErasureIndex;
import io.afterimage.detector.erasure.ErasureLifecycle;
import io.afterimage.detector.erasure.FormerValues;
import io.afterimage.detector.erasure.MissedDeletionReporter;
import io.afterimage.detector.erasure.SubjectDeletions;
import io.afterimage.detector.residue.BatchInspector;
import io.afterimage.detector.residue.BatchPrefilter;
import io.afterimage.detector.subject.SubjectFingerprinter;
import io.afterimage.detector.subject.TableLayout;
import io.afterimage.detector.subject.TableLayouts;
import io.afterimage.detector.sweep.SubjectTableJob;
import io.afterimage.detector.sweep.SweepCoverage;
import io.afterimage.rules.Ownership;
import io.afterimage.tracker.change.BatchListener;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.ChangeBatch;
import io.afterimage.tracker.change.TableShape;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;

/** The detector's part of each batch's transaction. */
public final class ErasureBatchListener implements BatchListener {
  private final ErasureLifecycle lifecycle;
  private final ErasureIndex index;
  private final SubjectFingerprinter fingerprinter;
  private final TableLayouts layouts;
  private final SweepCoverage sweeps;
  private final BatchInspector inspector;
  private final FormerValues former;
  private final CascadeValues cascades;
  private final MissedDeletionReporter missedDeletions;
  private final SubjectTableJob subjectTables;
  private final Map<String, SubjectDeletions> deletions = new HashMap<>();

  public ErasureBatchListener(
      ErasureLifecycle lifecycle,
      ErasureIndex index,
      SubjectFingerprinter fingerprinter,
      TableLayouts layouts,
      FormerValues former,
      SweepCoverage sweeps,
      BatchInspector inspector,
      CascadeValues cascades,
      MissedDeletionReporter missedDeletions,
      SubjectTableJob subjectTables) {
    this.cascades = cascades;
    this.missedDeletions = missedDeletions;
    this.subjectTables = subjectTables;
    this.lifecycle = lifecycle;
    this.index = index;
    this.fingerprinter = fingerprinter;
    this.layouts = layouts;
    this.sweeps = sweeps;
    this.inspector = inspector;
    this.former = former;
  }

  /** Another daemon may have read on, into the middle of a transaction that deletes people. */
  public void onTaken(String source) {
    deletions.remove(source);
  }

  @Override
  public BatchListener prepare(List<Change> changes, Ownership ownership) {
    if (!index.holdsAnyone()) {
      return this;
    }
    BatchPrefilter prefilter = inspector.prefilter(changes);
    forEach(changes, ownership, (layout, at) -> prefilter.add(at, layout));
    prefilter.close();
    return (batch, transaction) -> watch(batch, prefilter, transaction);
  }

  @Override
  public void onBatch(ChangeBatch batch, Transaction transaction) {
    watch(batch, inspector.prefilter(batch.changes()), transaction);
  }

  @SuppressWarnings(
      "ReferenceEquality") // A shape stays the same instance until its table is altered.
  private void forEach(
      List<Change> changes, Ownership ownership, ObjIntConsumer<TableLayout> each) {
    TableLayout layout = null;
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

  private void watch(ChangeBatch batch, BatchPrefilter prefilter, Transaction transaction) {
    SubjectDeletions deleted =
        deletions.computeIfAbsent(
            batch.source(),
            source ->
                new SubjectDeletions(source, lifecycle, index, fingerprinter, former, transaction));
    MissedDeletionReporter.Batch unseen = missedDeletions.batch(batch.ownership());
    boolean marks =
        batch.ownership().subjects().values().stream().anyMatch(one -> one.erasedWhen() != null);
    boolean anyone = index.holdsAnyone();
    lifecycle.edit(
        transaction,
        editor -> {
          int passed = sweeps.current().site(batch.source()).read();
          BatchInspector.Run run =
              inspector.new Run(batch, prefilter, editor, lifecycle.nextSweep() - 1, passed);
          forEach(
              batch.changes(),
              batch.ownership(),
              (layout, at) -> {
                Change change = batch.changes().get(at);
                deleted.onChange(change, layout, editor);
                cascades.onChange(change, layout);
                if (change.after() == null) {
                  unseen.onChange(change, layout);
                }
                if (change.before() != null
                    && (marks || change.after() == null)
                    && layout.subjects().isEmpty()) {
                  subjectTables.onWrite(transaction, layout);
                }
                // This very batch may open the first erasure.
                if (anyone || !index.identifiers().isEmpty()) {
                  run.inspect(at, layout);
                }
              });
          deleted.endBatch(batch.transactionOpen(), editor);
          run.end();
          unseen.end(transaction);
        });
  }
}
