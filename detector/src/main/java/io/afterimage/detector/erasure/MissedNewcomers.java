package io.afterimage.detector.erasure;

import io.afterimage.detector.subject.KnownValue;
import io.afterimage.rules.Subject;
import io.afterimage.rules.TableName;
import java.util.List;

/**
 * Gives up the keys that a sweep finds with new people whom the stream did not see arrive, as after
 * a gap. {@link ReinsertedKeyCheck} does the same for those whom it did see.
 */
public final class MissedNewcomers {
  /** A row of a subject's table, not marked as erased, by the fingerprints of key and values. */
  public record OwnRow(Subject subject, long key, List<KnownValue> values) {}

  private final ErasureLifecycle lifecycle;
  private final ErasureIndex index;
  private final FormerValues former;

  public MissedNewcomers(ErasureLifecycle lifecycle, ErasureIndex index, FormerValues former) {
    this.lifecycle = lifecycle;
    this.index = index;
    this.former = former;
  }

  /** Those that are a new person's, for all that the stream has shown so far. */
  public List<OwnRow> among(List<OwnRow> rows) {
    return rows.stream()
        .filter(
            row ->
                index.linkedTo(row.key, entry -> !entry.stage().isOver()).stream()
                    .flatMap(number -> index.get(number).stream())
                    .anyMatch(erasure -> isNewcomer(row, erasure)))
        .toList();
  }

  /** Returns whether any of them still was a new person's. */
  public boolean giveUpKeys(TableName table, List<OwnRow> rows) {
    return lifecycle.editAndGet(
        editor -> {
          boolean any = false;
          for (OwnRow row : rows) {
            Erasure erasure = editor.find(row.key).filter(one -> isNewcomer(row, one)).orElse(null);
            if (erasure != null) {
              giveUp(editor, erasure, table, row);
              any = true;
            }
          }
          former.save(editor.transaction());
          return any;
        });
  }

  private void giveUp(ErasureEditor editor, Erasure erasure, TableName table, OwnRow row) {
    for (KnownValue value : List.copyOf(erasure.values)) {
      if (isReferenced(value)
          && row.values.stream().anyMatch(own -> own.canonical() == value.canonical())) {
        editor.values().markReassigned(erasure, value);
      }
    }
    if (erasure.stage == Stage.CLEAN) {
      // Her rows may have come back as unseen as his did.
      editor.sweepAgain(erasure);
    }
    editor.keys().giveUp(erasure, row.key, former, new KeyEditor.Arrival(table, true, null));
  }

  /** A row that the stream saw come back is hers, whatever has been changed in it since. */
  private static boolean isNewcomer(OwnRow row, Erasure erasure) {
    return erasure.stage != Stage.LEAVING
        && erasure.hasLeft(row.subject)
        && !erasure.isOwnRowBack()
        && SamePersonCheck.areOthers(
            erasure.values.stream().filter(value -> !isReferenced(value)).toList(), row.values);
  }

  /** Such a value was collected by the key, so it may come from one of the new person's rows. */
  private static boolean isReferenced(KnownValue value) {
    return value.source() == KnownValue.Source.REFERENCED_ROW;
  }
}
