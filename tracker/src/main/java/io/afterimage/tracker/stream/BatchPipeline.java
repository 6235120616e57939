package io.afterimage.tracker.stream;

import static java.util.Objects.requireNonNullElse;

import io.afterimage.core.state.StateDatabase;
import io.afterimage.tracker.change.BatchListener;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.ChangeBatch;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.change.UnplacedWrite;
import io.afterimage.tracker.change.WriteGroup;
import io.afterimage.tracker.gap.Gaps;
import io.afterimage.tracker.login.Accounts;
import io.afterimage.tracker.ownership.InheritedTables;
import io.afterimage.tracker.ownership.OwnershipCheck;
import io.afterimage.tracker.ownership.Rulebook;
import io.afterimage.tracker.registry.Registry;
import io.afterimage.tracker.source.Checkpoint;
import io.afterimage.tracker.source.GapCause;
import io.afterimage.tracker.source.ReadResult;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Commits a batch in one transaction: counts, findings, the listeners' work and the checkpoint.
 *
 * @param onTaken has all parts drop what they hold in memory of a source, and go by the state
 */
public record BatchPipeline(
    StateDatabase state,
    Rulebook rulebook,
    Accounts accounts,
    InheritedTables inherited,
    Registry registry,
    OwnershipCheck check,
    Gaps gaps,
    List<BatchListener> listeners,
    Consumer<String> onTaken) {

  /** Adds what is known of the logins. It may ask the source, so a failure is the source's. */
  ReadResult withAccounts(String source, ReadResult result) throws SQLException {
    List<Change> changes = accounts.addTo(source, result.changes(), rulebook.ownership());
    List<UnplacedWrite> unplaced = new ArrayList<>();
    for (UnplacedWrite write : result.unplaced()) {
      List<Change> some =
          write.changes().stream().limit(1).map(each -> each.withOrigin(write.origin())).toList();
      for (Change change : accounts.addTo(source, some, rulebook.ownership())) {
        unplaced.add(new UnplacedWrite(change.origin(), write.connections()));
      }
    }
    return new ReadResult(
        changes, unplaced, result.missed(), result.transactionOpen(), result.checkpoint());
  }

  /** Returns once all of it is durable, with the number of writes that have a writer. */
  long commit(
      FencingToken fence,
      ReadResult result,
      Checkpoint checkpoint,
      @Nullable Position from,
      @Nullable Instant missedSince) {
    String source = fence.source();
    List<Change> changes = result.changes();
    Position reached = checkpoint.reached();
    Collection<WriteGroup> groups = WriteGroup.of(changes);
    inherited.learn(groups.stream().map(group -> group.last().table()).toList());
    List<BatchListener> prepared =
        listeners.stream()
            .map(listener -> listener.prepare(changes, rulebook.ownership()))
            .toList();
    return state.writeBatch(
        transaction -> {
          fence.check(transaction);
          transaction.afterRollback(() -> onTaken.accept(source));
          var since = new Gaps.LogPoint(requireNonNullElse(missedSince, transaction.now()), from);
          for (GapCause missed : result.missed()) {
            if (missed.mattersUnder(rulebook.ownership())) {
              gaps.recordMissed(transaction, source, missed, since, reached);
            }
          }
          long named = 0;
          if (!groups.isEmpty()) {
            registry.record(transaction, groups);
            named = check.judge(transaction, groups);
          }
          result.unplaced().forEach(write -> check.judge(transaction, write));
          ChangeBatch batch =
              new ChangeBatch(
                  source, changes, reached, result.transactionOpen(), rulebook.ownership());
          prepared.forEach(listener -> listener.onBatch(batch, transaction));
          CheckpointTable.save(transaction, source, checkpoint);
          return named;
        });
  }
}
