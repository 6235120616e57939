package io.afterimage.detector.erasure;

import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import io.afterimage.detector.subject.KnownValue;
import io.afterimage.tracker.store.Transaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The erasures that one edit has loaded, made or changed, until the store and the roster have them.
 */
final class Worksheet {
  private record Move(Erasure erasure, @Nullable Stage from) {}

  private final Lifecycle lifecycle;
  private final Roster roster;
  private final Transaction transaction;
  private final Map<Integer, Erasure> loaded = new HashMap<>();
  private final Set<Erasure> created = new LinkedHashSet<>();
  private final Set<Erasure> changed = new LinkedHashSet<>();
  private final Map<Erasure, Move> moves = new LinkedHashMap<>();
  private final RosterNews rosterNews = new RosterNews();

  Worksheet(Lifecycle lifecycle, Transaction transaction) {
    this.lifecycle = lifecycle;
    this.roster = lifecycle.roster;
    this.transaction = transaction;
  }

  Optional<Erasure> get(int number) {
    return Optional.ofNullable(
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

  /** Numbers a draft. */
  void register(Erasure erasure) {
    if (erasure.number == 0) {
      erasure.number = lifecycle.nextNumber();
      index(erasure, erasure.values);
      loaded.put(erasure.number, erasure);
      created.add(erasure);
    }
  }

  void touch(Erasure erasure) {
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

  /** A rollback undoes it, since another daemon may then give the number to somebody else. */
  void index(Erasure erasure, List<KnownValue> values) {
    int number = erasure.number;
    List<KnownValue> added = List.copyOf(values);
    roster.index(number, added);
    transaction.afterRollback(() -> roster.unindex(number, added));
  }

  void forget(Erasure erasure, Predicate<KnownValue> which) {
    int number = erasure.number;
    List<KnownValue> forgotten = remove(erasure, which);
    transaction.afterCommit(() -> roster.unindex(number, forgotten));
  }

  /** For values that no verdict depends on. */
  void forgetAtOnce(Erasure erasure, Predicate<KnownValue> which) {
    roster.unindex(erasure.number, remove(erasure, which));
  }

  void delete(Erasure erasure) {
    int number = erasure.number;
    ErasureTable.delete(transaction.sql(), number);
    loaded.remove(number);
    changed.remove(erasure);
    forget(erasure, value -> true);
    transaction.afterCommit(() -> roster.deleted(number));
  }

  /** Ends the edit. Its erasures must not be used any more. */
  void save() {
    changed.removeAll(created);
    ErasureTable.insert(transaction.sql(), List.copyOf(created));
    ErasureTable.update(transaction.sql(), List.copyOf(changed));
    List<Roster.Entry> entries = new ArrayList<>();
    ListMultimap<Erasure, Event> news = LinkedListMultimap.create();
    for (Erasure erasure : Iterables.concat(created, changed)) {
      entries.add(
          new Roster.Entry(
              erasure.number,
              erasure.subject(),
              erasure.stage,
              erasure.sweep,
              erasure.gathered,
              erasure.due));
      rosterNews.numbers().add(erasure.number);
      if (erasure.stage != Stage.LEAVING) {
        news.putAll(erasure, erasure.news);
      }
    }
    transaction.afterCommit(() -> entries.forEach(roster::committed));
    if (!rosterNews.numbers().isEmpty()) {
      transaction.tell(RosterNews.CHANNEL, () -> rosterNews);
    }
    lifecycle.chroniclers.forEach(chronicler -> chronicler.onEvents(transaction, news));
    for (Move move : moves.values()) {
      lifecycle.listeners.forEach(
          listener -> listener.onStage(transaction, move.erasure(), move.from()));
    }
  }

  private List<KnownValue> remove(Erasure erasure, Predicate<KnownValue> which) {
    List<KnownValue> removed = erasure.values.stream().filter(which).toList();
    erasure.values.removeAll(removed);
    rosterNews.forgot(erasure.number, removed);
    return removed;
  }
}
