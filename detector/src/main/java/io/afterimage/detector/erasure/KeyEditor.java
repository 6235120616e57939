package io.afterimage.detector.erasure;

import io.afterimage.core.state.Keyring;
import io.afterimage.detector.subject.KnownValue;
import io.afterimage.detector.subject.SubjectRowReader;
import io.afterimage.rules.TableName;
import io.afterimage.rules.WriterIdentity;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.privacy.RowKeys;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The part of an {@link ErasureEditor} by which an erasure loses its key. */
public final class KeyEditor {
  /**
   * How a new person was found to have the key.
   *
   * @param inDoubt whether rows with the key may be of either person
   * @param write null if the stream did not show it
   */
  public record Arrival(TableName table, boolean inDoubt, @Nullable Write write) {
    @Nullable String writer() {
      return write == null ? null : write.writer.name();
    }
  }

  /** The write that made the new person's row. */
  public record Write(Change change, WriterIdentity writer) {}

  private final ErasureEditor editor;
  private final Periods periods;
  private final Keyring keyring;
  private final ErasureLifecycle.KeyListener listener;
  private final ErasureUnitOfWork unit;

  KeyEditor(
      ErasureEditor editor,
      Periods periods,
      Keyring keyring,
      ErasureLifecycle.KeyListener listener,
      ErasureUnitOfWork unit) {
    this.editor = editor;
    this.periods = periods;
    this.keyring = keyring;
    this.listener = listener;
    this.unit = unit;
  }

  /** From now on the key is a new person's, and no longer leads to this erasure. */
  void giveUp(Erasure erasure, long key, FormerValues former, Arrival arrival) {
    former.moved(key, Erasure.takenLink(key));
    // At once, or the new person's row would be taken for a reappearance.
    unit.forgetAtOnce(erasure, KnownValue::isKey);
    editor
        .values()
        .gather(erasure, List.of(KnownValue.link(KnownValue.KEY, Erasure.takenLink(key))));
    erasure.details.keyTaken = true;
    erasure.details.keyInDoubt = arrival.inDoubt;
    erasure.gathered = true;
    editor.note(erasure, editor.transaction().now(), "key_reused", arrival.writer());
    listener.onKeyTaken(editor, erasure, arrival);
  }

  /**
   * Takes a write that has given the person's e-mail to another key. If it makes a new row soon
   * after the delete, the old key may be all that she has lost.
   */
  public void onEmailUnderNewKey(Erasure erasure, Change change, SubjectRowReader rows) {
    if (!erasure.details.backUnderNewKey
        && (change.before() == null || ReinsertedKeyCheck.makesNewRow(change, rows))
        && periods.mayEndReload(erasure, change.time())) {
      foundUnderNewKey(erasure);
    }
  }

  /** Notes that a living row under another key may be the person's. */
  public void foundUnderNewKey(Erasure erasure) {
    erasure.details.backUnderNewKey = true;
    unit.markChanged(erasure);
  }

  /** Takes somebody's word that the rows with the taken key are the new person's. */
  public void settle(Erasure erasure) {
    erasure.details.keyInDoubt = false;
    unit.markChanged(erasure);
  }

  /** Leaves only the mask of a key that is an identifier, for an erasure that is over. */
  public void forgetIfPersonal(Erasure erasure) {
    String key = erasure.key(keyring).orElse(null);
    if (key != null && (erasure.hasPersonalKey() || key.contains("@"))) {
      erasure.details.maskedKey = new RowKeys(keyring).mask(key);
      erasure.details.key = null;
      unit.forget(erasure, KnownValue::isKey);
      unit.markChanged(erasure);
    }
  }
}
