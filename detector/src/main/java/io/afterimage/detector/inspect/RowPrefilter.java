package io.afterimage.detector.inspect;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.detector.erasure.ErasureIndex;
import io.afterimage.detector.match.CandidateFingerprints;
import io.afterimage.detector.match.ValueFingerprinter;
import io.afterimage.detector.match.ValueMatcher;
import io.afterimage.detector.subject.ScannedField;
import io.afterimage.detector.subject.SubjectLink;
import io.afterimage.detector.subject.SubjectRowReader;
import io.afterimage.detector.subject.TableLayout;
import io.afterimage.detector.subject.UndecidedColumn;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.LargeValue;
import io.afterimage.tracker.change.Row;
import java.util.BitSet;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Sets aside the rows that can hold nobody, so that {@link RowInspector} need see only the rest.
 * Add rows, call {@link #close}, then ask, perhaps on another thread. The answers hold for everyone
 * who is indexed at the time of asking. It keeps only keyed fingerprints.
 */
public final class RowPrefilter {
  private final CandidateFingerprints identifiers;
  private final CandidateFingerprints links;
  private final ValueMatcher matcher;
  private final CrowdedColumns crowded;
  private final BitSet unopened = new BitSet();
  private final LongConsumer addLink;
  private int rows;
  private @Nullable TableLayout lastLayout;
  private List<UndecidedColumn> lastUndecided = List.of();

  RowPrefilter(ErasureIndex index, ValueFingerprinter fingerprints, CrowdedColumns crowded) {
    this.crowded = crowded;
    identifiers = new CandidateFingerprints(index.identifiers());
    links = new CandidateFingerprints(index.links());
    addLink = links::add;
    matcher = new ValueMatcher(fingerprints, identifiers);
  }

  /**
   * Adds a row, and returns its number.
   *
   * @param update if given, only what this update may have changed in the row counts
   */
  @CanIgnoreReturnValue
  public int add(TableLayout layout, Row row, @Nullable Change update) {
    Change partial =
        update == null || layout.table().key().isEmpty() || layout.changesDecidingColumn(update)
            ? null
            : update;
    for (ScannedField scanned : layout.scannedFields()) {
      if ((partial == null || scanned.writtenBy(partial))
          && !scanned.scan(
              matcher,
              scanned.value(row),
              hit -> {},
              field ->
                  UndecidedKeys.keysIn(
                      crowded, layout, scanned, field, (use, key) -> links.add(key)))) {
        unopened.set(rows);
      }
    }
    for (SubjectRowReader own : layout.subjects()) {
      if (own.hasKey(row)) {
        links.add(own.keyFingerprint(row));
      }
      own.links(row).forEach(link -> links.add(link.canonical()));
    }
    addKeys(layout.links(), row);
    for (UndecidedColumn undecided : undecidedIn(layout)) {
      if (partial == null || partial.wrote(undecided.column())) {
        undecided.keysIn(row, addLink);
      }
    }
    identifiers.endRow();
    links.endRow();
    return rows++;
  }

  @SuppressWarnings("ReferenceEquality") // Other rules make another layout.
  private List<UndecidedColumn> undecidedIn(TableLayout layout) {
    if (layout != lastLayout) {
      lastLayout = layout;
      lastUndecided = UndecidedKeys.searchedIn(crowded, layout);
    }
    return lastUndecided;
  }

  private void addKeys(List<SubjectLink> columns, Row row) {
    for (SubjectLink link : columns) {
      if (row.get(link.column()) instanceof LargeValue) {
        unopened.set(rows);
      }
      for (Object key : link.keys(row)) {
        links.add(link.fingerprinter().fingerprint(key));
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
