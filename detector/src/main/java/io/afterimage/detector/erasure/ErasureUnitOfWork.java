package io.afterimage.detector.erasure;

import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import io.afterimage.core.state.Transaction;
import io.afterimage.detector.subject.KnownValue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The erasures that one edit has loaded, made or changed, until they are saved. */
final class ErasureUnitOfWork {
  private record Move(Erasure erasure, @Nullable Stage from) {}

  private final ErasureLifecycle lifecycle;
  private final ErasureIndex index;

  private final Transaction transaction;
  private final Map<Integer, Erasure> loaded = new HashMap<>();
  private final Set<Erasure> created = new LinkedHashSet<>();
  private final Set<Erasure> changed = new LinkedHashSet<>();
  private final Map<Erasure, Move> moves = new LinkedHashMap<>();
  private final Set<Integer> deleted = new HashSet<>();
  private final ErasureIndexChange change = new ErasureIndexChange();
  private int lastLent = ErasureIndex.LIMIT + 1;

  ErasureUnitOfWork(ErasureLifecycle lifecycle, ErasureIndex index, Transaction transaction) {
    this.lifecycle = lifecycle;
    this.index = index;

    this.transaction = transaction;
  }

  Optional<Erasure> get(int number) {
    return deleted.contains(number)
        ? Optional.empty()
        : Optional.ofNullable(
            loaded.computeIfAbsent(
                number, unused -> ErasureTable.get(transaction.sql(), number).orElse(null)));
  }

  /** Loads them in one query, if they lie close together. */
  void prefetch(List<Integer> numbers) {
    IntSummaryStatistics span = numbers.stream().mapToInt(Integer::intValue).summaryStatistics();
    if (numbers.size() > 1 && span.getMax() - span.getMin() < 2 * numbers.size()) {
      ErasureTable.between(transaction.sql(), span.getMin(), span.getMax())
          .forEach(erasure -> loaded.putIfAbsent(erasure.number, erasure));
    }
  }

  /** Gives its own number to a draft, or to one that has a lent number. */
  void register(Erasure erasure) {
    if (erasure.number > 0) {
      // At once, or the rest of the transaction would count the person twice.
      List<KnownValue> values = List.copyOf(erasure.values);
      forgetAtOnce(erasure, value -> true);
      deleteRow(erasure);
      erasure.values.addAll(values);
      erasure.openedLate = true;
    }
    create(erasure, lifecycle.nextNumber(transaction));
  }

  /** Lends a draft a number. Only one edit of a transaction may do so. */
  void registerLeaving(Erasure erasure) {
    lastLent = lifecycle.lendNumberBelow(lastLent);
    create(erasure, lastLent);
  }

  private void create(Erasure erasure, int number) {
    erasure.number = number;
    addFingerprints(erasure, erasure.values);
    loaded.put(number, erasure);
    created.add(erasure);
  }

  void markChanged(Erasure erasure) {
    if (erasure.number > 0) {
      changed.add(erasure);
    }
  }

  void opened(Erasure erasure) {
    moves.put(erasure, new Move(erasure, null));
  }

  /** Call it before the stage changes. */
  void moving(Erasure erasure) {
    moves.putIfAbsent(erasure, new Move(erasure, erasure.stage));
  }

  /**
   * Indexes the erasure's newest values ahead of the commit, since the rest of the transaction must
   * find them. A rollback takes them out: another daemon may then give the number to somebody else.
   */
  void addFingerprints(Erasure erasure, List<KnownValue> values) {
    int number = erasure.number;
    List<KnownValue> added = List.copyOf(values);
    List<KnownValue> earlier =
        List.copyOf(erasure.values.subList(0, erasure.values.size() - added.size()));
    index.addFingerprints(number, added);
    transaction.afterRollback(() -> index.removeFingerprints(number, added, earlier));
  }

  void forget(Erasure erasure, Predicate<KnownValue> which) {
    int number = erasure.number;
    List<KnownValue> forgotten = remove(erasure, which);
    transaction.afterCommit(() -> index.removeFingerprints(number, forgotten, List.of()));
  }

  /** Ahead of the commit, so only for values that no verdict depends on. */
  void forgetAtOnce(Erasure erasure, Predicate<KnownValue> which) {
    int number = erasure.number;
    List<KnownValue> forgotten = remove(erasure, which);
    index.removeFingerprints(number, forgotten, List.of());
    if (!created.contains(erasure)) {
      transaction.afterRollback(() -> index.addFingerprints(number, forgotten));
    }
  }

  void delete(Erasure erasure) {
    forget(erasure, value -> true);
    deleteRow(erasure);
  }

  private void deleteRow(Erasure erasure) {
    int number = erasure.number;
    deleted.add(number);
    created.remove(erasure);
    changed.remove(erasure);
    transaction.afterCommit(() -> index.remove(number));
  }

  /** Ends the edit. Its erasures must not be used any more. */
  void save(ErasureLifecycle.Hooks hooks) {
    changed.removeAll(created);
    ErasureTable.delete(transaction.sql(), deleted);
    ErasureTable.insert(transaction.sql(), List.copyOf(created));
    ErasureTable.update(transaction.sql(), List.copyOf(changed));
    List<ErasureIndex.Entry> entries = new ArrayList<>();
    ListMultimap<Erasure, TimelineEvent> events = LinkedListMultimap.create();
    for (Erasure erasure : Iterables.concat(created, changed)) {
      entries.add(erasure.entry());
      change.numbers().add(erasure.number);
      if (erasure.stage != Stage.LEAVING) {
        events.putAll(erasure, erasure.newEvents);
      }
    }
    transaction.afterCommit(() -> entries.forEach(index::put));
    if (!change.numbers().isEmpty()) {
      transaction.publish(ErasureIndexChange.CHANNEL, () -> change);
    }
    hooks.historyWriter().onEvents(transaction, events);
    moves.values().forEach(move -> hooks.listener().onStage(transaction, move.erasure, move.from));
  }

  private List<KnownValue> remove(Erasure erasure, Predicate<KnownValue> which) {
    List<KnownValue> removed = erasure.values.stream().filter(which).toList();
    erasure.values.removeAll(removed);
    change.forgot(erasure.number, removed);
    return removed;
  }
}
