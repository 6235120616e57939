package io.afterimage.core.state;

import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jdbi.v3.core.Handle;

/**
 * The other daemons on this state. A daemon that has its state to itself holds every duty and
 * receives no changes, so callers need not ask which it is.
 */
public interface Fleet {
  /** For a state that no other daemon can open. */
  Fleet ALONE = new Fleet() {};

  /** Begins to apply what the others publish. Every subscriber must have been added by then. */
  default void start() {}

  /**
   * Receives what other daemons {@link Transaction#publish}: on the writing thread, and before the
   * next transaction here. Call it right after loading, with no transaction in between. The
   * subscriber may be given a change that it has loaded already, and may read a later state than
   * the change left.
   */
  default <T> void subscribe(Channel<T> channel, BiConsumer<Handle, T> subscriber) {}

  /** Waits for the other daemons' transactions, and applies what they have published. */
  default void begin(Transaction transaction) {}

  /** Passes on what the transaction has published. */
  default void end(Transaction transaction) {}

  /** Grows whenever another daemon's changes have been applied. */
  default long changesApplied() {
    return 0;
  }

  /** Returns once memory holds all that other daemons have committed. */
  default void catchUp() {}

  /**
   * Whether this daemon is the one that does a duty. Asking applies for it. Once it is, it stays so
   * for as long as it can commit.
   */
  default boolean holdsDuty(String duty) {
    return true;
  }

  /** Shows the others a value, twice a second. It must be quick to get, and not read the state. */
  default <T> void showStatus(Channel<T> channel, Supplier<Optional<T>> value) {}

  /** What the others show. Memory holds all that they had committed by then. */
  default <T> List<T> othersStatus(Channel<T> channel) {
    return List.of();
  }

  /** Whether other daemons may use the state. */
  default boolean isShared() {
    return false;
  }
}
