package io.afterimage.detector.erasure;

import com.google.common.collect.Iterables;
import io.afterimage.core.state.Transaction;
import io.afterimage.detector.subject.IdentifierColumns;
import io.afterimage.detector.subject.KnownValue;
import io.afterimage.detector.subject.SubjectFingerprinter;
import io.afterimage.detector.subject.SubjectLink;
import io.afterimage.detector.subject.SubjectRowReader;
import io.afterimage.detector.subject.TableLayout;
import io.afterimage.rules.ErasedWhen;
import io.afterimage.rules.Ownership;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.Row;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Opens erasures from one source's stream, and remembers the values that people lose. A deleted row
 * opens one only when its transaction has ended without inserting the person again. Runs on the
 * writing thread; a failure there stops the daemon, so its fields may run ahead of the commit.
 */
public final class SubjectDeletions {

  private final String source;
  private final ErasureLifecycle lifecycle;
  private final SubjectFingerprinter fingerprinter;
  private final FormerValues former;

  /** The people whom the current transaction deleted in this batch, by key and by likeness. */
  private final Map<Long, Erasure> leaving = new LinkedHashMap<>();

  /**
   * Those whom it deleted in earlier batches. After a restart, also those of other transactions.
   */
  private final UnopenedDeletions stored;

  /** The people whom it marked as erased in this batch. They wait for the count of all who left. */
  private final List<Erasure> marked = new ArrayList<>();

  private final DeletionCount deletionCount = new DeletionCount();
  private final ReinsertedKeyCheck returns;

  /** Null until the first change. */
  private @Nullable Long transaction;

  /** Takes up where the source's last stored batch left off. */
  public SubjectDeletions(
      String source,
      ErasureLifecycle lifecycle,
      ErasureIndex index,
      SubjectFingerprinter fingerprinter,
      FormerValues former,
      Transaction batch) {
    this.source = source;
    this.lifecycle = lifecycle;
    this.fingerprinter = fingerprinter;
    this.former = former;
    returns = new ReinsertedKeyCheck(former);
    stored = new UnopenedDeletions(source, lifecycle, index, batch);
  }

  /** Takes the next change of the stream. */
  public void onChange(Change change, TableLayout layout, ErasureEditor editor) {
    if (transaction == null || change.transaction() != transaction) {
      endTransaction(editor, change.transaction());
      transaction = change.transaction();
    }
    Row before = change.before();
    Row after = change.after();
    for (SubjectRowReader rows : layout.subjects()) {
      if ((before != null && !rows.hasKey(before)) || (after != null && !rows.hasKey(after))) {
        continue;
      }
      if (!concernsPerson(rows, before, editor) && !concernsPerson(rows, after, editor)) {
        continue;
      }
      Write write = new Write(change, layout.ownership(), editor);
      if (before != null && after != null) {
        updated(write, rows, before, after);
      } else if (before != null) {
        deleted(write, rows, before);
      } else if (after != null) {
        inserted(write, rows, after);
      }
    }
    for (SubjectLink link : layout.tombstones()) {
      tombstone(new Write(change, layout.ownership(), editor), link);
    }
    if (before != null) {
      for (SubjectLink link : layout.links()) {
        if (!link.identifiers().isEmpty()) {
          referrerChanged(change, link, before, editor);
        }
      }
    }
  }

  public void endBatch(boolean transactionOpen, ErasureEditor editor) {
    if (!transactionOpen) {
      endTransaction(editor, null);
    }
    countAndStartMarked(editor);
    for (Erasure erasure : new LinkedHashSet<>(leaving.values())) {
      editor.storeLeaving(erasure);
      stored.add(erasure);
    }
    leaving.clear();
    former.save(editor.transaction());
  }

  private record Write(Change change, Ownership ownership, ErasureEditor edits) {
    @Nullable String writer() {
      return named().writer().name();
    }

    KeyEditor.Write named() {
      return new KeyEditor.Write(change, change.origin().writerUnder(ownership));
    }
  }

  /** A row outside the subject's {@code where} matters only if its erasure is open already. */
  private static boolean concernsPerson(
      SubjectRowReader rows, @Nullable Row row, ErasureEditor editor) {
    return row != null && (rows.isPerson(row) || editor.find(rows.keyFingerprint(row)).isPresent());
  }

  private void endTransaction(ErasureEditor editor, @Nullable Long next) {
    if (!stored.isEmpty() || !leaving.isEmpty() || !marked.isEmpty()) {
      countAndStartMarked(editor);
      stored.releaseAllBut(next, deletionCount.others(), editor.transaction());
      new LinkedHashSet<>(leaving.values()).forEach(editor::openIfLeaving);
      leaving.clear();
    }
    deletionCount.endTransaction();
    returns.endTransaction();
  }

  private void countAndStartMarked(ErasureEditor editor) {
    int others = deletionCount.others();
    Iterables.concat(leaving.values(), marked).forEach(one -> one.details.leftWith = others);
    marked.forEach(editor::startUnlessInGrace);
    marked.clear();
  }

  /** Someone whom an earlier transaction deleted is opened first, if that is still to be done. */
  private Optional<Erasure> find(long link, ErasureEditor editor) {
    Optional<Erasure> found = editor.find(link);
    found
        .filter(erasure -> erasure.stage == Stage.LEAVING && stored.hasReleased(erasure))
        .ifPresent(editor::openIfLeaving);
    return found;
  }

  private void deleted(Write write, SubjectRowReader rows, Row row) {
    long key = rows.keyFingerprint(row);
    Erasure known = find(key, write.edits()).orElse(leaving.get(key));
    if (known != null) {
      // What a marked row holds by now is the clean-up's doing.
      if (!rows.isMarked(row) || !known.gathered) {
        write.edits().values().learnRow(known, rows.known(row));
      }
      write.edits().rowDeleted(known, write.writer());
      known.details.deletedAt = write.change().time().toEpochMilli();
      returns.deleted(key);
      return;
    }
    Erasure erasure = lifecycle.draft(rows.subject(), rows.key(row), Trigger.DELETE);
    List<KnownValue> own = rows.known(row);
    write.edits().values().learnRow(erasure, own);
    erasure.details.rowDeleted = true;
    erasure.details.deletedAt = write.change().time().toEpochMilli();
    erasure.details.deletion =
        new Erasure.Deletion(source, write.change().transaction(), write.writer());
    deletionCount.add(write.change().time());
    leaving.put(key, erasure);
    SamePersonCheck.link(rows.subject(), own, fingerprinter)
        .ifPresent(
            link -> {
              erasure.add(List.of(link));
              leaving.put(link.canonical(), erasure);
            });
  }

  private void inserted(Write write, SubjectRowReader rows, Row row) {
    long key = rows.keyFingerprint(row);
    if (!leaving.isEmpty() || !stored.isEmpty()) {
      List<KnownValue> values = rows.known(row);
      Optional<Erasure> moved =
          findLeaving(key, write.edits())
              .or(
                  () ->
                      SamePersonCheck.link(rows.subject(), values, fingerprinter)
                          .flatMap(link -> findLeaving(link.canonical(), write.edits())));
      if (moved.isPresent()) {
        keepMoved(moved.get(), key, values, write.edits());
        if (rows.isMarked(row)) {
          marked(write, rows, row, row);
        }
        return;
      }
    }
    returned(write, rows, row);
  }

  private void returned(Write write, SubjectRowReader rows, Row row) {
    if (!rows.isMarked(row)) {
      find(rows.keyFingerprint(row), write.edits())
          .ifPresent(
              one -> returns.onRow(write.edits(), one, write.change(), rows, write.ownership()));
    }
  }

  private Optional<Erasure> findLeaving(long link, ErasureEditor editor) {
    return Optional.ofNullable(leaving.get(link))
        .or(() -> find(link, editor).filter(erasure -> erasure.stage == Stage.LEAVING));
  }

  /** The row only moved. What it lost on the way is remembered, as after an update. */
  private void keepMoved(Erasure erasure, long key, List<KnownValue> kept, ErasureEditor editor) {
    for (KnownValue value : erasure.values) {
      leaving.remove(value.canonical(), erasure);
      if (value.isKey()) {
        if (value.isLink() && value.canonical() != key) {
          former.moved(value.canonical(), key);
        }
      } else if (!value.identifier().equals(SamePersonCheck.NAME) && !kept.contains(value)) {
        former.add(key, value);
      }
    }
    deletionCount.takeBack();
    if (erasure.number > 0) {
      stored.remove(erasure);
      editor.discard(erasure);
    }
  }

  private void updated(Write write, SubjectRowReader rows, Row before, Row after) {
    boolean wasMarked = rows.isMarked(before);
    boolean isMarked = rows.isMarked(after);
    boolean rewritten = rows.identifiers().stream().anyMatch(one -> one.writtenBy(write.change()));
    if (!wasMarked && (rewritten || write.change().wrote(rows.keyColumn()))) {
      returned(write, rows, after);
    }
    if (write.change().wrote(rows.keyColumn())) {
      former.moved(rows.keyFingerprint(before), rows.keyFingerprint(after));
    }
    List<KnownValue> lost = rows.removedBy(write.change());
    if (!lost.isEmpty()) {
      long key = rows.keyFingerprint(after);
      Optional<Erasure> known = find(key, write.edits());
      if (known.isEmpty() || !wasMarked) {
        remember(key, lost, known, write.edits());
      }
    }
    if (rewritten && rows.subject().erasedWhen() instanceof ErasedWhen.InsertedInto) {
      find(rows.keyFingerprint(after), write.edits())
          .ifPresent(
              one ->
                  write
                      .edits()
                      .rowRewritten(one, SamePersonCheck.areOthers(one.values, rows.known(after))));
    }
    if (isMarked && !wasMarked) {
      marked(write, rows, before, after);
    } else if (wasMarked && !isMarked) {
      // Only now, or what the row has lost would be remembered as a new person's.
      returned(write, rows, after);
    }
  }

  private void marked(Write write, SubjectRowReader rows, Row before, Row after) {
    ErasureEditor editor = write.edits();
    Optional<Erasure> known = find(rows.keyFingerprint(after), editor);
    Erasure erasure =
        known.orElseGet(() -> lifecycle.draft(rows.subject(), rows.key(after), Trigger.MARK));
    editor.values().learnRow(erasure, rows.known(before));
    if (known.isEmpty()) {
      openMarked(write, erasure);
    } else {
      editor.rowMarked(erasure);
    }
  }

  private void openMarked(Write write, Erasure erasure) {
    write.edits().openPending(erasure, write.writer());
    deletionCount.add(write.change().time());
    marked.add(erasure);
  }

  private void tombstone(Write write, SubjectLink link) {
    Row before = write.change().before();
    Row after = write.change().after();
    String key = after == null ? null : after.text(link.column());
    if (key != null && write.change().wrote(link.column())) {
      long fingerprint = link.fingerprinter().fingerprint(key);
      Optional<Erasure> known = find(fingerprint, write.edits());
      known.ifPresent(write.edits()::rowMarked);
      if (!leaving.containsKey(fingerprint) && known.isEmpty()) {
        openMarked(write, lifecycle.draft(link.subject(), key, Trigger.MARK));
      }
    } else if (after == null && before != null) {
      for (Object old : link.keys(before)) {
        long fingerprint = link.fingerprinter().fingerprint(old);
        // The tombstone may go with the row that it marks, which is no change of mind.
        find(fingerprint, write.edits())
            .filter(one -> !one.rowDeleted() && one.stage != Stage.LEAVING)
            .ifPresent(
                one -> returns.onEntryRemoved(write.edits(), one, fingerprint, write.named()));
      }
    }
  }

  private void referrerChanged(Change change, SubjectLink link, Row before, ErasureEditor editor) {
    boolean detached = change.after() == null || change.wrote(link.column());
    for (IdentifierColumns columns : link.identifiers()) {
      if (detached || columns.writtenBy(change)) {
        for (Object key : link.keys(before)) {
          long holder = link.fingerprinter().fingerprint(key);
          remember(
              holder, link.known(before, columns, fingerprinter), find(holder, editor), editor);
        }
      }
    }
  }

  /** Kept even if an erasure is open, since that may yet be cancelled. */
  private void remember(
      long holder, List<KnownValue> values, Optional<Erasure> open, ErasureEditor editor) {
    values.forEach(value -> former.add(holder, value));
    open.ifPresent(erasure -> editor.values().learn(erasure, values));
  }
}
