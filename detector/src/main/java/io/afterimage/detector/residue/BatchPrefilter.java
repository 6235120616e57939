package io.afterimage.detector.residue;

import io.afterimage.detector.inspect.Inspectors;
import io.afterimage.detector.inspect.RowInspector;
import io.afterimage.detector.inspect.RowPrefilter;
import io.afterimage.detector.subject.TableLayout;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.Row;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link RowPrefilter} of one batch's old and new rows, made before the batch's transaction. */
public final class BatchPrefilter {
  private static final int NOT_ADDED = -1;

  private final Inspectors inspectors;
  private final ResidueTable table;
  private final RowPrefilter prefilter;
  private final RowInspector inspector;
  private final List<Change> changes;
  private final @Nullable TableLayout[] layouts;

  /** Each change's rows, by their numbers in the prefilter. */
  private final int[] befores;

  private final int[] afters;

  BatchPrefilter(Inspectors inspectors, ResidueTable table, List<Change> changes) {
    this.inspectors = inspectors;
    this.table = table;
    this.changes = changes;
    prefilter = inspectors.prefilter();
    inspector = inspectors.forRows();
    layouts = new TableLayout[changes.size()];
    befores = new int[changes.size()];
    afters = new int[changes.size()];
  }

  /** Old rows matter only where somebody has been found, so only there are they filtered. */
  public void add(int at, TableLayout layout) {
    Change change = changes.get(at);
    boolean hasResidue = change.before() != null && table.mayHave(layout.place());
    layouts[at] = layout;
    befores[at] = hasResidue ? add(prefilter, layout, change, change.before()) : NOT_ADDED;
    afters[at] = add(prefilter, layout, change, change.after());
  }

  /**
   * Also searches the long values of the rows that may hold somebody, since within the transaction
   * that would keep all other sources waiting. Whoever is indexed later is swept for after these
   * rows were written.
   */
  public void close() {
    prefilter.close();
    for (int at = 0; at < layouts.length; at++) {
      TableLayout layout = layouts[at];
      if (layout != null && (mayHold(afters[at]) || mayHold(befores[at]))) {
        Change change = changes.get(at);
        Stream.of(change.after(), change.before())
            .filter(Objects::nonNull)
            .forEach(row -> inspector.searchAhead(layout, row));
      }
    }
  }

  private boolean mayHold(int number) {
    return number != NOT_ADDED && prefilter.mayHold(number);
  }

  /** The inspector that knows what was searched ahead. */
  RowInspector inspector() {
    return inspector;
  }

  /**
   * Whether a change's old or new row needs inspecting. One that was not filtered, or under other
   * rules, is filtered now.
   */
  @SuppressWarnings("ReferenceEquality") // Other rules make another layout.
  boolean mayMatter(int at, TableLayout layout, boolean old) {
    Change change = changes.get(at);
    Row row = old ? change.before() : change.after();
    if (row == null) {
      return false;
    }
    int number = old ? befores[at] : afters[at];
    if (layouts[at] == layout && number != NOT_ADDED) {
      return prefilter.mayHold(number);
    }
    RowPrefilter late = inspectors.prefilter();
    number = add(late, layout, change, row);
    late.close();
    return late.mayHold(number);
  }

  private static int add(
      RowPrefilter prefilter, TableLayout layout, Change change, @Nullable Row row) {
    boolean update = change.before() != null && change.after() != null;
    return row == null ? NOT_ADDED : prefilter.add(layout, row, update ? change : null);
  }
}
