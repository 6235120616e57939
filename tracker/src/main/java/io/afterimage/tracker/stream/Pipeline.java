package io.afterimage.tracker.stream;

import static java.util.Objects.requireNonNullElse;

import io.afterimage.tracker.Rulebook;
import io.afterimage.tracker.change.Batch;
import io.afterimage.tracker.change.BatchListener;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.gap.Gaps;
import io.afterimage.tracker.registry.OwnershipCheck;
import io.afterimage.tracker.registry.Registry;
import io.afterimage.tracker.registry.Writes;
import io.afterimage.tracker.source.Blindness;
import io.afterimage.tracker.source.Checkpoint;
import io.afterimage.tracker.source.Reading;
import io.afterimage.tracker.store.Store;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The one transaction: counts, findings, outbox, the listeners' state and the log position. */
public record Pipeline(
    Store store,
    Rulebook rulebook,
    Registry registry,
    OwnershipCheck check,
    Gaps gaps,
    List<BatchListener> listeners) {

  /** Returns once all of it is durable, with the number of writes that have a writer. */
  long commit(
      Claim claim,
      Reading reading,
      Checkpoint checkpoint,
      @Nullable Position from,
      @Nullable Instant missedSince) {
    String source = claim.source();
    Collection<Writes> groups = Writes.in(reading.changes());
    List<BatchListener> prepared =
        listeners.stream()
            .map(listener -> listener.prepare(reading.changes(), rulebook.ownership()))
            .toList();
    return store.writeBatch(
        transaction -> {
          claim.check(transaction);
          for (Blindness missed : reading.missed()) {
            gaps.missed(
                transaction,
                source,
                missed,
                new Gaps.Mark(requireNonNullElse(missedSince, transaction.now()), from),
                checkpoint.reached());
          }
          long named = 0;
          if (!groups.isEmpty()) {
            registry.record(transaction, groups);
            named = check.judge(transaction, groups);
          }
          Batch batch =
              new Batch(
                  source,
                  reading.changes(),
                  checkpoint.reached(),
                  reading.transactionOpen(),
                  rulebook.ownership());
          prepared.forEach(listener -> listener.onBatch(batch, transaction));
          Checkpoints.save(transaction, source, checkpoint);
          return named;
        });
  }
}
