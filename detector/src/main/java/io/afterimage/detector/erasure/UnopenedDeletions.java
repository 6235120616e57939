package io.afterimage.detector.erasure;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import io.afterimage.core.state.Transaction;
import io.afterimage.detector.erasure.ErasureLifecycle.DeletedPage;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One source's erasures that are stored as {@link Stage#LEAVING}, until their transaction is known
 * to have ended. Only after a restart are they of more than one. For the writing thread.
 */
final class UnopenedDeletions {
  private static final int PAGE = 5000;

  private final String source;
  private final ErasureLifecycle lifecycle;
  private final Map<Long, TemporaryErasureNumbers> byTransaction = new LinkedHashMap<>();

  /** By transaction, the count from before a restart, which no later count may go below. */
  private final Map<Long, Integer> countedEarlier = new HashMap<>();

  UnopenedDeletions(
      String source, ErasureLifecycle lifecycle, ErasureIndex index, Transaction batch) {
    this.source = source;
    this.lifecycle = lifecycle;
    for (List<Integer> page : Lists.partition(index.leaving(), PAGE)) {
      ErasureTable.leaving(batch.sql(), page.get(page.size() - 1), page.get(0), source)
          .forEach(
              erasure -> {
                add(erasure);
                countedEarlier.merge(
                    deletionOf(erasure).transaction(), erasure.leftWith(), Math::max);
              });
    }
  }

  boolean isEmpty() {
    return byTransaction.isEmpty();
  }

  void add(Erasure erasure) {
    byTransaction
        .computeIfAbsent(deletionOf(erasure).transaction(), unused -> new TemporaryErasureNumbers())
        .add(erasure.number, erasure.subject());
  }

  void remove(Erasure erasure) {
    byTransaction.values().forEach(numbers -> numbers.remove(erasure.number));
  }

  /** Whether a transaction of this source deleted the person's row, and has ended. */
  boolean hasReleased(Erasure erasure) {
    Erasure.Deletion deletion = deletionOf(erasure);
    return deletion.source().equals(source) && !byTransaction.containsKey(deletion.transaction());
  }

  /**
   * Leaves them to {@link ErasureLifecycle#openDeleted}.
   *
   * @param open the transaction that is being read, if any
   * @param others how many are known to have left with each of them
   */
  void releaseAllBut(@Nullable Long open, int others, Transaction batch) {
    for (Long ended : List.copyOf(byTransaction.keySet())) {
      if (!ended.equals(open)) {
        TemporaryErasureNumbers numbers = requireNonNull(byTransaction.remove(ended));
        lifecycle.transactionEnded(
            source,
            ended,
            Ints.max(
                others, numbers.size() - 1, requireNonNullElse(countedEarlier.remove(ended), 0)));
        for (List<Integer> page :
            Lists.partition(Ints.asList(numbers.toArray()), ErasureLifecycle.PAGE)) {
          batch.afterCommit(() -> lifecycle.unopened.add(new DeletedPage(source, ended, page)));
        }
      }
    }
  }

  private static Erasure.Deletion deletionOf(Erasure erasure) {
    return requireNonNull(erasure.details.deletion);
  }
}
