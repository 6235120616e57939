package io.afterimage.tracker.change;

import io.afterimage.rules.Operation;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A batch's changes that are alike in table, origin, operation, columns and hour. The registry and
 * the ownership check work on these, so they cost nothing for each further row.
 */
public final class WriteGroup {
  /** How many of its changes a group keeps, so that a finding can show their keys. */
  public static final int MAX_SAMPLES = 5;

  /** Stands for the columns of an update that lacks its old row. Its index is the table's width. */
  public static final String UNKNOWN_COLUMNS = "(unknown)";

  private static final int SECONDS_IN_HOUR = 3600;

  private record Key(
      TableShape table,
      Origin origin,
      Operation operation,
      Change.Cause cause,
      BitSet columns,
      long hour) {
    static Key of(Change change) {
      int width = change.table().columns().size();
      BitSet columns = new BitSet(width + 1);
      boolean unknown = change.lacksOldRow() && change.after() != null;
      columns.set(width, unknown);
      for (int column = 0; column < width && !unknown; column++) {
        if (change.wrote(column)) {
          columns.set(column);
        }
      }
      long hour = change.time().getEpochSecond() / SECONDS_IN_HOUR;
      return new Key(
          change.table(), change.origin(), change.operation(), change.cause(), columns, hour);
    }
  }

  private final Key key;
  private final List<Change> samples = new ArrayList<>(1);
  private Change last;
  private long count;

  private WriteGroup(Key key, Change first) {
    this.key = key;
    this.last = first;
  }

  /** In the order of each group's first change. */
  public static Collection<WriteGroup> of(List<Change> changes) {
    Map<Key, WriteGroup> groups = new LinkedHashMap<>();
    WriteGroup group = null;
    for (Change change : changes) {
      Key key = Key.of(change);
      // Neighbours are mostly alike, and share the instances that would take long to hash.
      if (group == null || !key.equals(group.key)) {
        group = groups.computeIfAbsent(key, alike -> new WriteGroup(key, change));
      }
      group.last = change;
      if (group.count++ < MAX_SAMPLES) {
        group.samples.add(change);
      }
    }
    return groups.values();
  }

  public long count() {
    return count;
  }

  public Change first() {
    return samples.get(0);
  }

  public Change last() {
    return last;
  }

  public List<Change> samples() {
    return samples;
  }

  /** Indexes into the table's shape. Not to be changed. */
  public BitSet columns() {
    return key.columns;
  }

  public List<String> names(BitSet some) {
    List<Column> all = last.table().columns();
    return some.stream()
        .mapToObj(column -> column < all.size() ? all.get(column).name() : UNKNOWN_COLUMNS)
        .toList();
  }
}
