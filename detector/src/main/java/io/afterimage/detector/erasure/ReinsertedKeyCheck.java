package io.afterimage.detector.erasure;

import static java.util.Objects.requireNonNull;

import io.afterimage.detector.subject.KnownValue;
import io.afterimage.detector.subject.SubjectRowReader;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.WriterIdentity;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.Row;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Decides what it means when a subject's table gets a row with the key of somebody who left, or
 * theirs is unmarked: they are back, or the key has been given to a new person. One for each
 * source, on the writing thread.
 */
final class ReinsertedKeyCheck {
  private final FormerValues former;

  /** The keys of open erasures whose rows the current transaction has deleted. */
  private final Set<Long> deleted = new HashSet<>();

  ReinsertedKeyCheck(FormerValues former) {
    this.former = former;
  }

  void deleted(long key) {
    deleted.add(key);
  }

  void endTransaction() {
    deleted.clear();
  }

  /**
   * Whether an update is like an insert: it gives the row another key, or its first identifiers.
   */
  static boolean makesNewRow(Change update, SubjectRowReader rows) {
    Row before = requireNonNull(update.before());
    return update.wrote(rows.keyColumn())
        || (rows.identifiers().stream().anyMatch(columns -> columns.writtenBy(update))
            && rows.identifiers().stream().allMatch(columns -> columns.values(before).isEmpty()));
  }

  /** Takes a write that leaves a row, not marked as erased, with this erasure's key. */
  void onRow(
      ErasureEditor editor,
      Erasure erasure,
      Change change,
      SubjectRowReader rows,
      Ownership ownership) {
    if (erasure.stage == Stage.LEAVING || !isArrival(erasure, change, rows)) {
      return;
    }
    Row row = requireNonNull(change.after());
    long key = rows.keyFingerprint(row);
    WriterIdentity writer = change.origin().writerUnder(ownership);
    // A row that is replaced in one transaction has only been updated, perhaps by the clean-up.
    boolean replaced = deleted.contains(key) || wasOwnRow(erasure, change, rows);
    List<KnownValue> values = rows.known(row);
    if (!replaced && SamePersonCheck.areOthers(erasure.values, values)) {
      giveUp(editor, erasure, key, new KeyEditor.Write(change, writer));
    } else if (!replaced && SamePersonCheck.isBlank(erasure.values, values)) {
      editor.rowReturned(erasure, /* blank= */ true);
    } else if (erasure.stage == Stage.PENDING && isUndo(erasure, change, rows)) {
      editor.cancel(erasure, writer.name());
    } else {
      editor.rowReturned(erasure, /* blank= */ false);
    }
  }

  /**
   * Takes the delete of the key's entry in a table of closed accounts, which unmarks the row
   * without showing it. Unless it was seen to get other identifiers, its next change tells whose it
   * is.
   */
  void onEntryRemoved(ErasureEditor editor, Erasure erasure, long key, KeyEditor.Write write) {
    if (erasure.details.rowOverwritten) {
      giveUp(editor, erasure, key, write);
    } else if (erasure.stage == Stage.PENDING) {
      editor.cancel(erasure, write.writer().name());
    } else {
      editor.rowReturned(erasure, /* blank= */ true);
    }
  }

  private void giveUp(ErasureEditor editor, Erasure erasure, long key, KeyEditor.Write write) {
    var arrival =
        new KeyEditor.Arrival(write.change().table().name(), erasure.stage != Stage.CLEAN, write);
    editor.keys().giveUp(erasure, key, former, arrival);
  }

  /**
   * Whether the write changes a row that was not marked, and still had the person's identifiers.
   */
  private static boolean wasOwnRow(Erasure erasure, Change change, SubjectRowReader rows) {
    Row before = change.before();
    if (before == null || rows.isMarked(before) || makesNewRow(change, rows)) {
      return false;
    }
    List<KnownValue> values = rows.known(before);
    return !SamePersonCheck.areOthers(erasure.values, values)
        && !SamePersonCheck.isBlank(erasure.values, values);
  }

  /** Whether the write brings the row, or may be the first to tell whose it is. */
  private static boolean isArrival(Erasure erasure, Change change, SubjectRowReader rows) {
    Row before = change.before();
    return before == null
        || rows.isMarked(before)
        || erasure.details.rowBlank
        || (erasure.rowDeleted() && makesNewRow(change, rows));
  }

  /** Unmarking takes back even a request, and putting a deleted row back does not. */
  private static boolean isUndo(Erasure erasure, Change change, SubjectRowReader rows) {
    Row before = change.before();
    return erasure.trigger() != Trigger.API
        || (before != null && (rows.isMarked(before) || !erasure.rowDeleted()));
  }
}
