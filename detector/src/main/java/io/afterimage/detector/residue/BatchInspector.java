package io.afterimage.detector.residue;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import io.afterimage.detector.erasure.Erasure;
import io.afterimage.detector.erasure.ErasureEditor;
import io.afterimage.detector.erasure.ErasureIndex;
import io.afterimage.detector.erasure.Stage;
import io.afterimage.detector.inspect.Grade;
import io.afterimage.detector.inspect.Inspectors;
import io.afterimage.detector.inspect.Match;
import io.afterimage.detector.inspect.RowContents;
import io.afterimage.detector.inspect.RowInspector;
import io.afterimage.detector.inspect.SharedValues;
import io.afterimage.detector.subject.SubjectDeclarations;
import io.afterimage.detector.subject.TableLayout;
import io.afterimage.rules.Operation;
import io.afterimage.rules.Subject;
import io.afterimage.rules.TableName;
import io.afterimage.rules.WriterIdentity;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.ChangeBatch;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.gap.Gaps;
import io.afterimage.tracker.privacy.RowKeys;
import io.afterimage.tracker.source.GapCause;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Looks at one batch of the stream for erased people who come back, or are taken out. */
public final class BatchInspector {
  private final Inspectors inspectors;
  private final ErasureIndex index;
  private final SharedValues shared;
  private final ResidueTable table;
  private final ResidueRecorder residue;
  private final LaterAccounts laterAccounts;
  private final Gaps gaps;
  private final RowKeys rowKeys;

  public BatchInspector(
      Inspectors inspectors,
      ErasureIndex index,
      SharedValues shared,
      ResidueTable table,
      ResidueRecorder residue,
      ResidueReporter reporter,
      Gaps gaps,
      RowKeys rowKeys) {
    this.inspectors = inspectors;
    this.index = index;
    this.shared = shared;
    this.table = table;
    this.residue = residue;
    laterAccounts = new LaterAccounts(index, shared, reporter);
    this.gaps = gaps;
    this.rowKeys = rowKeys;
  }

  /** An empty prefilter for these changes. For any thread. */
  public BatchPrefilter prefilter(List<Change> changes) {
    return new BatchPrefilter(inspectors, table, changes);
  }

  /** The inspection of one batch, within its transaction. */
  public final class Run {
    private final ChangeBatch batch;
    private final BatchPrefilter prefilter;
    private final RowInspector inspector;
    private final ErasureEditor editor;
    private final int sweep;
    private final int streamPassed;
    private final Instant now;
    private final Map<ResidueLocation.Key, ResidueLocation> touched = new LinkedHashMap<>();
    private final Set<String> touchedPlaces = new HashSet<>();

    /** Where a write may have taken residue away, and the log does not say. */
    private final Set<String> unclearPlaces = new HashSet<>();

    private final List<RowContents.LivingValue> livingValues = new ArrayList<>();
    private final SetMultimap<TableName, String> unopened = LinkedHashMultimap.create();

    /**
     * Starts on a batch.
     *
     * @param sweep the sweep that began last
     * @param streamPassed the last sweep whose end this source's stream has passed
     */
    public Run(
        ChangeBatch batch,
        BatchPrefilter prefilter,
        ErasureEditor editor,
        int sweep,
        int streamPassed) {

      this.batch = batch;
      this.prefilter = prefilter;
      inspector = prefilter.inspector();
      this.editor = editor;
      this.sweep = sweep;
      this.streamPassed = streamPassed;
      now = editor.transaction().now();
    }

    /** Looks at the batch's change with this index. */
    public void inspect(int at, TableLayout layout) {
      Change change = batch.changes().get(at);
      if (change.operation() == Operation.TRUNCATE) {
        table.rereadSoon(editor.transaction(), layout.place());
        return;
      }
      Row before = change.before();
      Row after = change.after();
      boolean hasResidue =
          before != null
              && (table.mayHave(layout.place()) || touchedPlaces.contains(layout.place()));
      if (hasResidue && change.lacksOldRow()) {
        unclearPlaces.add(layout.place());
      }
      if (!prefilter.mayMatter(at, layout, false)
          && !(hasResidue && prefilter.mayMatter(at, layout, true))) {
        return;
      }

      RowContents is =
          after == null ? RowContents.NOTHING : inspector.inspectWritten(layout, after, now);
      if (after != null
          && !is.livingValues().isEmpty()
          && laterAccounts.onWrite(
              editor, change, layout, is.livingValues(), erasure -> isPastFence(erasure, change))) {
        is = inspector.inspect(layout, after, now);
      }
      RowContents was = RowContents.NOTHING;
      boolean moved = layout.changesDecidingColumn(change) && !layout.table().key().isEmpty();
      if (before != null && (hasResidue || !is.matches().isEmpty())) {
        was = inspector.inspect(layout, before, now);
        noteRemoved(layout, before, was, is, moved);
      }
      if (after != null) {
        noteWritten(change, layout, is, was, moved);
      }
    }

    /** Stores what was seen, and reports what needs no second look. */
    public void end() {
      shared.add(editor.transaction(), livingValues, sweep);
      unopened.asMap().forEach(this::recordGap);
      Set<String> crowded = residue.recordCrowding(editor);
      touched
          .values()
          .removeIf(one -> crowded.contains(one.place().name()) && one.best() == Grade.POSSIBLE);
      for (ResidueLocation location : touched.values()) {
        location.counts.changing(streamPassed, sweep);
        ResidueRecorder.watched(editor, location.erasure())
            .ifPresent(
                erasure ->
                    residue.changedByStream(
                        editor, erasure, location, hasSeenLivingSubjects(erasure)));
      }
      unclearPlaces.forEach(place -> table.rereadSoon(editor.transaction(), place));
    }

    private void recordGap(TableName name, Collection<String> columns) {
      GapCause cause =
          new GapCause(
              "unopened_value",
              name,
              "A value written to %s (%s) is too large or too deeply encoded to be searched, or is a document that does not open."
                  .formatted(name, String.join(", ", columns)),
              "The table is searched again by itself. If afterimage erasures sweep then shows no problem with it, resolve this finding. If the column holds no personal data, list it under the subject's ignore.");
      Gaps.LogPoint from = new Gaps.LogPoint(now, null);
      gaps.recordMissed(editor.transaction(), batch.source(), cause, from, batch.reached());
    }

    /** A new subject may have taken the value in another source, or later in this transaction. */
    private boolean hasSeenLivingSubjects(Erasure erasure) {
      Subject subject = batch.ownership().subjects().get(erasure.subject());
      return subject != null
          && !batch.transactionOpen()
          && SubjectDeclarations.mayBeIn(subject.table(), batch.source());
    }

    private void noteRemoved(
        TableLayout layout, Row before, RowContents was, RowContents is, boolean moved) {
      for (Match old : was.matches()) {
        if (moved || old.shrinksTo(is.of(old.erasure()))) {
          ResidueLocation location = locationOf(old.erasure(), layout);
          location.removed(ResidueRow.addressOf(layout.table(), before), old);
          location.due = 0;
        }
      }
    }

    private void noteWritten(
        Change change, TableLayout layout, RowContents is, RowContents was, boolean moved) {
      Row row = requireNonNull(change.after());
      if (!is.unopened().isEmpty() && index.watchesAnyone()) {
        unopened.putAll(layout.table().name(), is.unopened());
      }
      livingValues.addAll(is.livingValues());
      for (Match match : is.matches()) {
        Match old = was.of(match.erasure());
        Erasure erasure = ResidueRecorder.watched(editor, match.erasure()).orElse(null);
        if (erasure == null) {
          continue;
        }
        boolean mayBeOld = mayHaveBeenThere(change, erasure, layout, match.grade());
        boolean returned =
            match.grade() == Grade.SURE
                && match.exceeds(old)
                && isPastFence(erasure, change)
                && !mayBeOld;
        // Even an old match is kept: a row that moves may slip behind the sweep.
        if (!match.equals(old)
            || layout.changesDecidingColumn(change)
            || (layout.table().key().isEmpty() && erasure.stage() != Stage.FAILED)) {
          ResidueLocation location = locationOf(match.erasure(), layout);
          ResidueRow residueRow = ResidueRow.of(layout, row, match, rowKeys);
          boolean removed = old == null || moved || old.shrinksTo(match);
          location.written(residueRow, mayBeOld ? match : removed ? null : old, returned, now);
          if (returned) {
            WriterIdentity writer = change.origin().writerUnder(batch.ownership());
            PendingReappearance.of(writer, location.reappearances)
                .add(residueRow, is.groundsOf(match), change, writer);
          }
        }
      }
    }

    /** Without its old row, an update brings somebody back only to a row known to be rid of her. */
    private boolean mayHaveBeenThere(
        Change change, Erasure erasure, TableLayout layout, Grade grade) {
      if (!change.lacksOldRow()) {
        return false;
      }
      List<String> address = ResidueRow.addressOf(layout.table(), requireNonNull(change.before()));
      return erasure.sweep() > streamPassed
          || locationOf(erasure.number(), layout).mayHaveHad(address, grade, streamPassed);
    }

    /**
     * Whether the write came after verification began. Positions start again after a restore or
     * failover, so they are compared only until a sweep has seen the stream pass that point.
     */
    private boolean isPastFence(Erasure erasure, Change change) {
      Position fence = erasure.logEndsAtVerification().get(batch.source());
      return erasure.sweep() <= streamPassed || (fence != null && change.position().isAfter(fence));
    }

    private ResidueLocation locationOf(int erasure, TableLayout layout) {
      touchedPlaces.add(layout.place());
      return touched.computeIfAbsent(
          new ResidueLocation.Key(erasure, layout.place()),
          unused -> residue.open(editor, erasure, Place.of(layout.table())));
    }
  }
}
