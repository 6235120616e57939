package io.afterimage.detector.inspect;

import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ImmutableSetMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import io.afterimage.core.state.Channel;
import io.afterimage.core.state.SettingTable;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.core.state.Transaction;
import io.afterimage.detector.subject.TableLayout;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.gap.Gaps;
import io.afterimage.tracker.source.GapCause;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The undecided columns that hold the keys of so many erased people, or are written with them so
 * often, that a finding for each would bury the question and stall the stream. Such a column is not
 * searched for keys, and holds up every verdict until it is answered or explained.
 */
public final class CrowdedColumns {
  static final int MOST_PEOPLE = 1000;

  /** Each batch of the stream stores the findings of every person whom it touches. */
  private static final int MOST_PEOPLE_IF_BUSY = 50;

  private static final int BUSY_WRITES = 10_000;
  private static final String FIX =
      "List it under the subject's references if it refers to them, and under ignore with only: key if not.";
  private static final Channel<Stored> STORED = new Channel<>("crowded_columns", Stored.class);

  /** Tables may come and go without end. */
  private static final int MOST_COLUMNS = 10_000;

  /** A column, or with {@code field} a field of the documents in it. */
  record SubjectColumn(String subject, TableName table, String name, @Nullable String field) {
    String path() {
      return field == null ? name : name + "." + field;
    }

    private String problem() {
      return "%s.%s may refer to subject %s, and holds erased people's keys too often to report each."
          .formatted(table, path(), subject);
    }

    private boolean isUndecidedIn(TableLayout layout) {
      int index = layout.table().indexOf(name);
      return field == null
          ? layout.undecided().stream()
              .anyMatch(one -> one.column() == index && one.subject().name().equals(subject))
          : index >= 0
              && layout.keyFields().usesOf(index, field).stream()
                  .anyMatch(use -> !use.declared() && use.subject().name().equals(subject));
    }
  }

  private record Stored(Set<SubjectColumn> columns) {}

  private final Gaps gaps;

  /** The erasures seen in each column since the start. Too few only delay the limit. */
  private final Map<SubjectColumn, Set<Integer>> people =
      CacheBuilder.newBuilder()
          .maximumSize(MOST_COLUMNS)
          .<SubjectColumn, Set<Integer>>build()
          .asMap();

  /** How often each has been written with an erased key since the start. */
  private final Multiset<SubjectColumn> writes = ConcurrentHashMultiset.create();

  /** Past the limit, but searched until that is committed. */
  private final Set<SubjectColumn> unrecorded = ConcurrentHashMap.newKeySet();

  private volatile ImmutableSetMultimap<TableName, SubjectColumn> crowded =
      ImmutableSetMultimap.of();

  public CrowdedColumns(StateDatabase state, Gaps gaps) {
    this.gaps = gaps;
    state.read(sql -> SettingTable.get(sql, STORED)).ifPresent(this::adopt);
    state.fleet().subscribe(STORED, (sql, stored) -> adopt(stored));
  }

  /**
   * Notes that the column is a possible copy of this person. For any thread.
   *
   * @param written the log has just shown it, and not a read of the table
   */
  void count(SubjectColumn column, int erasure, boolean written) {
    Set<Integer> seen = people.computeIfAbsent(column, unused -> ConcurrentHashMap.newKeySet());
    if (seen.size() <= MOST_PEOPLE && seen.add(erasure) && seen.size() > MOST_PEOPLE) {
      unrecorded.add(column);
    }
    if (written && seen.size() > MOST_PEOPLE_IF_BUSY && writes.add(column, 1) >= BUSY_WRITES) {
      unrecorded.add(column);
    }
  }

  Set<SubjectColumn> in(TableLayout layout) {
    return crowded.get(layout.table().name());
  }

  /** A sentence with the cause and the fix for each of the table's that is still undecided. */
  public List<String> questions(TableLayout layout) {
    return in(layout).stream()
        .filter(column -> column.isUndecidedIn(layout))
        .map(column -> column.problem() + " " + FIX)
        .toList();
  }

  /**
   * Stops the search of the columns that have just passed the limit, and returns their tables. Each
   * gets a gap, so whatever is only possible in those tables may be dropped: a sweep must follow.
   */
  public Set<String> record(Transaction transaction) {
    if (unrecorded.isEmpty()) {
      return Set.of();
    }
    Set<SubjectColumn> added = Set.copyOf(unrecorded);
    Set<SubjectColumn> before =
        SettingTable.get(transaction.sql(), STORED).map(Stored::columns).orElse(Set.of());
    Stored stored = new Stored(ImmutableSet.copyOf(Sets.union(before, added)));
    SettingTable.publish(transaction, STORED, stored);
    for (SubjectColumn column : added) {
      GapCause cause = new GapCause("crowded_column", column.table(), column.problem(), FIX);
      Gaps.LogPoint from = new Gaps.LogPoint(transaction.now(), null);
      gaps.recordMissed(transaction, column.table().source(), cause, from, null);
    }
    transaction.afterCommit(
        () -> {
          adopt(stored);
          unrecorded.removeAll(added);
        });
    return added.stream().map(column -> column.table().toString()).collect(Collectors.toSet());
  }

  private void adopt(Stored stored) {
    crowded = ImmutableSetMultimap.copyOf(Multimaps.index(stored.columns(), SubjectColumn::table));
  }
}
