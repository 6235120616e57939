package io.afterimage.detector.erasure;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Preconditions;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.core.IdTag;
import io.afterimage.core.Rejection;
import io.afterimage.core.state.Keyring;
import io.afterimage.core.state.Transaction;
import io.afterimage.tracker.change.Position;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds erasures and moves them through their stages. Valid within one {@link
 * ErasureLifecycle#edit}.
 */
public final class ErasureEditor {
  /** How soon a gate is asked again, unless {@link #recheckGates} is called. */
  private static final Duration GATE_RETRY = Duration.ofHours(1);

  private final ErasureLifecycle lifecycle;
  private final ErasureIndex index;
  private final Periods periods;
  private final Keyring keyring;
  private final IdentifierHistory identifiers;

  private final Transaction transaction;
  private final ErasureUnitOfWork unit;

  ErasureEditor(
      ErasureLifecycle lifecycle,
      ErasureIndex index,
      Periods periods,
      Keyring keyring,
      IdentifierHistory identifiers,
      Transaction transaction,
      ErasureUnitOfWork unit) {
    this.unit = unit;
    this.lifecycle = lifecycle;
    this.index = index;
    this.periods = periods;
    this.keyring = keyring;
    this.identifiers = identifiers;

    this.transaction = transaction;
  }

  public Transaction transaction() {
    return transaction;
  }

  public KeyEditor keys() {
    return new KeyEditor(this, periods, keyring, lifecycle::keyTaken, unit);
  }

  public ValueEditor values() {
    return new ValueEditor(this, identifiers, unit);
  }

  public Optional<Erasure> get(int number) {
    return unit.get(number);
  }

  /**
   * The erasure, unless the transaction that deleted its row is still being read. One that only
   * waits for its turn to be opened is opened now.
   */
  public Optional<Erasure> getOpened(int number) {
    Optional<Erasure> found = get(number);
    found
        .filter(erasure -> lifecycle.finalCount(erasure).isPresent())
        .ifPresent(this::openIfLeaving);
    return found.filter(erasure -> erasure.stage != Stage.LEAVING);
  }

  /** The number of the sweep that began last. */
  public int lastSweep() {
    return lifecycle.nextSweep() - 1;
  }

  /** The erasure with this id, or a {@link Rejection}. */
  public Erasure existing(String id) {
    return withId(id).orElseThrow(Erasure::notFound);
  }

  public Optional<Erasure> withId(String id) {
    return get(Erasure.numberOf(id)).filter(erasure -> erasure.isNamed(transaction.sql(), id));
  }

  /** The erasures with these numbers that exist, in one query if they lie close together. */
  List<Erasure> getAll(List<Integer> numbers) {
    unit.prefetch(numbers);
    return numbers.stream().map(this::get).flatMap(Optional::stream).toList();
  }

  /** The erasure, not cancelled or retired, that a key's or other link's fingerprint leads to. */
  public Optional<Erasure> find(long link) {
    if (!index.links().contains(link)) {
      return Optional.empty();
    }
    return Arrays.stream(index.links().ids(link))
        .mapToObj(this::get)
        .flatMap(Optional::stream)
        .filter(erasure -> !erasure.stage.isOver())
        .findFirst();
  }

  /** Opens a draft, or one at {@link Stage#LEAVING}, and starts its grace. */
  public void open(Erasure erasure, @Nullable String by) {
    openPending(erasure, by);
    startUnlessInGrace(erasure);
  }

  void openPending(Erasure erasure, @Nullable String by) {
    unit.register(erasure);
    erasure.details.tag = IdTag.draw();
    erasure.details.deletion = null;
    // At once, or it would hide a later deletion of the same person in this transaction.
    unit.forgetAtOnce(erasure, value -> value.identifier().equals(SamePersonCheck.NAME));
    erasure.note(transaction.now(), "opened", by);
    unit.opened(erasure);
    erasure.stage = Stage.PENDING;
    dueIn(erasure, periods.grace(erasure));
  }

  void startUnlessInGrace(Erasure erasure) {
    if (erasure.stage == Stage.PENDING && periods.grace(erasure).isZero()) {
      stepIfAllowed(erasure, Map.of(), null);
    }
  }

  /** Closes the undo window of a pending erasure, which starts as soon as the gates allow. */
  public void endGrace(Erasure erasure, @Nullable String by) {
    erasure.details.graceEnded = true;
    stepIfAllowed(erasure, Map.of(), by);
  }

  /** Notes that somebody has asked for one that a delete or a mark had opened. */
  public void markRequested(Erasure erasure) {
    erasure.details.requested = true;
    unit.markChanged(erasure);
  }

  /** Records who asked and why, both of which may name a person. */
  public void explain(Erasure erasure, @Nullable String requestedBy, @Nullable String reason) {
    if (requestedBy != null && erasure.details.requestedBy == null) {
      erasure.details.requestedBy = keyring.encrypt(requestedBy);
    }
    if (reason != null && erasure.details.reason == null) {
      erasure.details.reason = keyring.encrypt(reason);
    }
    unit.markChanged(erasure);
  }

  /** Adds to the timeline. */
  public void note(Erasure erasure, Instant time, String what, @Nullable String by) {
    erasure.note(time, what, by);
    unit.markChanged(erasure);
  }

  /**
   * Takes the step that is due: out of grace, into verification, or out of the watch.
   *
   * @param heads where each source's log ends, for one that enters verification
   */
  void advance(
      Erasure erasure, Map<String, Position> heads, BiPredicate<Transaction, Erasure> mayRetire) {
    if (erasure.stage.isOver() || erasure.due > transaction.now().toEpochMilli()) {
      return;
    }
    if (erasure.stage == Stage.CLEAN
        && (erasure.trigger() == Trigger.DRILL || mayRetire.test(transaction, erasure))) {
      end(erasure, Stage.RETIRED, null);
    } else if (erasure.stage.isWatched()) {
      // Whoever is not clean is watched until they are.
      dueIn(erasure, Duration.ofDays(1));
    } else {
      stepIfAllowed(erasure, heads, null);
    }
  }

  /** Has the gates asked again at once, for one that they may be keeping back. */
  public void recheckGates(Erasure erasure) {
    if (erasure.stage == Stage.PENDING || erasure.stage == Stage.PROCESSING) {
      erasure.due = periods.endOfStage(erasure);
      unit.markChanged(erasure);
    }
  }

  /** Everyone who was asked has reported, so there is nothing to settle. */
  public void markSettled(Erasure erasure) {
    if (erasure.stage == Stage.PROCESSING) {
      erasure.details.settled = true;
      recheckGates(erasure);
    }
  }

  /** Skips what is left of settling, unless the grace or a gate objects; returns the objections. */
  @CanIgnoreReturnValue
  public List<String> complete(Erasure erasure, Map<String, Position> heads, @Nullable String by) {
    List<String> objections = List.of();
    while (objections.isEmpty()
        && (erasure.stage == Stage.PENDING || erasure.stage == Stage.PROCESSING)) {
      objections = lifecycle.objectionsToComplete(transaction.sql(), erasure);
      if (objections.isEmpty()) {
        step(erasure, heads, by);
      }
    }
    return objections;
  }

  /** Has a watched erasure wait for a sweep that has yet to begin. */
  public void sweepAgain(Erasure erasure) {
    if (erasure.stage.isWatched()) {
      erasure.sweep = lifecycle.nextSweep();
      unit.markChanged(erasure);
      move(erasure, erasure.stage == Stage.FAILED ? Stage.FAILED : Stage.SWEEPING, null);
    }
  }

  /** Moves a watched erasure to the stage that its evidence calls for. */
  public void setVerdict(Erasure erasure, Stage stage) {
    Preconditions.checkArgument(erasure.stage.isWatched() && stage.isWatched());
    move(erasure, stage, null);
    if (stage == Stage.CLEAN && erasure.trigger() == Trigger.DRILL) {
      // The test account will be made again, which is no reappearance.
      dueIn(erasure, Duration.ZERO);
    }
  }

  public void cancel(Erasure erasure, @Nullable String by) {
    end(erasure, Stage.CANCELLED, by);
  }

  /** Notes that the subject's row is deleted. The clean-up's time runs from here. */
  void rowDeleted(Erasure erasure, @Nullable String by) {
    erasure.details.rowDeleted = true;
    rowLeft(erasure);
    note(erasure, transaction.now(), "row_deleted", by);
    if (erasure.stage == Stage.PROCESSING) {
      dueIn(erasure, periods.settle(erasure));
    }
  }

  /** Notes that the subject's row is marked as erased. */
  public void rowMarked(Erasure erasure) {
    erasure.details.rowMarked = true;
    erasure.details.rowOverwritten = false;
    rowLeft(erasure);
    unit.markChanged(erasure);
  }

  /** Notes that a row has its key again, or is no longer marked, and that this cancels nothing. */
  void rowReturned(Erasure erasure, boolean blank) {
    erasure.details.rowBack = true;
    erasure.details.rowBlank = blank;
    erasure.details.blankRowAccepted = false;
    unit.markChanged(erasure);
  }

  /** Notes whether the row of a closed account now has identifiers that are not the person's. */
  void rowRewritten(Erasure erasure, boolean withOthers) {
    erasure.details.rowOverwritten = withOthers;
    unit.markChanged(erasure);
  }

  /** Takes somebody's word that a row with its key and no identifiers is no living person's. */
  public void acceptBlankRow(Erasure erasure) {
    erasure.details.blankRowAccepted = true;
    unit.markChanged(erasure);
  }

  /** Notes that the row is deleted or marked, perhaps not for the first time. */
  void rowLeft(Erasure erasure) {
    if (erasure.details.rowBack) {
      erasure.details.rowBack = false;
      erasure.details.rowBlank = false;
      erasure.details.leftAgain = transaction.millis();
      unit.markChanged(erasure);
    }
  }

  void openIfLeaving(Erasure erasure) {
    if (erasure.stage == Stage.LEAVING) {
      // The count at the end of an earlier batch may include rows that have since been put back.
      erasure.details.leftWith = lifecycle.finalCount(erasure).orElse(erasure.leftWith());
      open(erasure, requireNonNull(erasure.details.deletion).writer());
    }
  }

  /** Stores a draft as {@link Stage#LEAVING}. */
  void storeLeaving(Erasure erasure) {
    unit.registerLeaving(erasure);
  }

  /** Deletes one at {@link Stage#LEAVING}, since its row only moved. */
  void discard(Erasure erasure) {
    unit.delete(erasure);
  }

  private void stepIfAllowed(Erasure erasure, Map<String, Position> heads, @Nullable String by) {
    if (lifecycle.objections(transaction.sql(), erasure).isEmpty()) {
      step(erasure, heads, by);
    } else {
      dueIn(erasure, GATE_RETRY);
    }
  }

  private void step(Erasure erasure, Map<String, Position> heads, @Nullable String by) {
    if (erasure.stage == Stage.PENDING) {
      dueIn(erasure, periods.settle(erasure));
      move(erasure, Stage.PROCESSING, by);
      return;
    }
    erasure.details.fence = heads;
    erasure.sweep = lifecycle.nextSweep();
    erasure.due = periods.endOfWatch(erasure, transaction.now());
    move(erasure, Stage.SWEEPING, by);
  }

  private void end(Erasure erasure, Stage stage, @Nullable String by) {
    erasure.lastValues = List.copyOf(erasure.values);
    unit.forget(erasure, value -> !value.isLink() || !value.isKey());
    keys().forgetIfPersonal(erasure);
    erasure.gathered = true;
    erasure.due = Long.MAX_VALUE;
    move(erasure, stage, by);
  }

  private void move(Erasure erasure, Stage to, @Nullable String by) {
    if (erasure.stage != to) {
      if (!erasure.stage.event().equals(to.event())) {
        erasure.note(transaction.now(), to.event(), by);
      }
      unit.moving(erasure);
      erasure.stage = to;
      unit.markChanged(erasure);
    }
  }

  private void dueIn(Erasure erasure, Duration wait) {
    erasure.due = transaction.now().plus(wait).toEpochMilli();
    unit.markChanged(erasure);
  }
}
