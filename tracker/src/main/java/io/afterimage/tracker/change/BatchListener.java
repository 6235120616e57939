package io.afterimage.tracker.change;

import io.afterimage.core.state.Transaction;
import io.afterimage.rules.Ownership;
import java.util.List;

/**
 * Gets every batch, within its transaction, so what it writes there happens exactly once. Listeners
 * must not depend on the order in which they run.
 */
public interface BatchListener {
  /**
   * Runs on the state's one writing thread, so it must not wait for anything else. Caches change in
   * {@link Transaction#afterCommit}. After an exception the transaction is undone, and the batch
   * comes again without the changes of some tables.
   */
  void onBatch(ChangeBatch batch, Transaction transaction);

  /**
   * Does what needs no transaction, on the source's own thread, and returns the listener that then
   * gets this one batch. The rules and the state may change in between.
   */
  default BatchListener prepare(List<Change> changes, Ownership ownership) {
    return this;
  }
}
