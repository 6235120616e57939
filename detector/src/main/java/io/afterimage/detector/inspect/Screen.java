package io.afterimage.detector.inspect;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.detector.match.Candidates;
import io.afterimage.detector.match.ValueMatcher;
import io.afterimage.detector.subject.Layout;
import io.afterimage.detector.subject.Link;
import io.afterimage.detector.subject.Slot;
import io.afterimage.detector.subject.SubjectRows;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.Row;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sets aside the rows that can hold nobody, so that {@link RowInspector} need see only the rest.
 * Add rows, call {@link #close}, then ask, perhaps on another thread. The answers hold for everyone
 * who is indexed at the time of asking. It keeps only keyed fingerprints.
 */
public final class Screen {
  private final Candidates identifiers;
  private final Candidates links;
  private final ValueMatcher matcher;
  private final BitSet unopened = new BitSet();
  private int rows;

  public Screen(Knowledge knowledge) {
    identifiers = new Candidates(knowledge.roster().identifiers());
    links = new Candidates(knowledge.roster().links());
    matcher = new ValueMatcher(knowledge.vocabulary().fingerprints(), identifiers);
  }

  /**
   * Adds a row, and returns its number.
   *
   * @param update if given, only what this update may have changed in the row counts
   */
  @CanIgnoreReturnValue
  public int add(Layout layout, Row row, @Nullable Change update) {
    Change partial =
        update == null || layout.table().key().isEmpty() || layout.isRecast(update) ? null : update;
    for (Slot slot : layout.slots()) {
      if (slot.content() != Slot.Content.COUNTER
          && (partial == null || slot.writtenBy(partial))
          && !matcher.scan(slot.value(row), hit -> {})) {
        unopened.set(rows);
      }
    }
    for (SubjectRows own : layout.subjects()) {
      if (own.hasKey(row)) {
        links.add(own.keyFingerprint(row));
      }
      own.links(row).forEach(link -> links.add(link.canonical()));
    }
    addKeys(layout.links(), row);
    addKeys(layout.hints(), row);
    identifiers.endRow();
    links.endRow();
    return rows++;
  }

  private void addKeys(List<Link> columns, Row row) {
    for (Link link : columns) {
      for (Object key : link.keys(row)) {
        links.add(link.space().fingerprint(key));
      }
    }
  }

  /** Follows the last row. */
  public void close() {
    identifiers.lookUp();
    links.lookUp();
  }

  /** False only if inspecting the row would find nothing, or nothing that its update changed. */
  public boolean mayHold(int row) {
    return unopened.get(row)
        || identifiers.lacksShape()
        || identifiers.mayBeIndexed(row)
        || links.mayBeIndexed(row);
  }
}
