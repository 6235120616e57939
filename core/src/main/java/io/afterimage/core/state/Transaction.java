package io.afterimage.core.state;

import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** The open state transaction. Valid only on the writing thread, until the work returns. */
public final class Transaction {
  /** A change that the other daemons are to hear of. */
  public record Publication(String channel, Supplier<?> content) {}

  private final Handle handle;
  private final Instant now;
  private final List<Runnable> afterCommit = new ArrayList<>();
  private final List<Runnable> afterRollback = new ArrayList<>();
  private final List<Publication> published = new ArrayList<>();

  private long wipeDue = Long.MAX_VALUE;

  Transaction(Handle handle, Instant now) {
    this.handle = handle;
    this.now = now;
  }

  public Handle sql() {
    return handle;
  }

  /** One time for the whole transaction, from the injected clock. */
  public Instant now() {
    return now;
  }

  /** {@link #now} in epoch milliseconds. */
  public long millis() {
    return now.toEpochMilli();
  }

  /** Returns how many rows it changed. */
  @CanIgnoreReturnValue
  public int execute(String statement, @Nullable Object... values) {
    return handle.execute(statement, values);
  }

  /** Runs once the transaction is on disk, before the next begins; never after a rollback. */
  public void afterCommit(Runnable action) {
    afterCommit.add(action);
  }

  /** Undoes a change that memory got ahead of the commit. The latest is undone first. */
  public void afterRollback(Runnable action) {
    afterRollback.add(action);
  }

  /**
   * Tells the other daemons, if there can be any, of a change to what they hold in memory. The
   * content is asked for when the work is done. See {@link Fleet#subscribe}.
   */
  public <T> void publish(Channel<T> channel, Supplier<T> content) {
    published.add(new Publication(channel.name(), content));
  }

  /**
   * Says that what this transaction overwrites or deletes is personal, and must be gone from the
   * free space of the state's file by then. See {@link StateDatabase#wipeIfDue}.
   */
  public void wipeWithin(Duration time) {
    wipeDue = Math.min(wipeDue, now.plus(time).toEpochMilli());
  }

  /** In epoch milliseconds; the largest long if nothing is to be wiped. */
  public long wipeDue() {
    return wipeDue;
  }

  public List<Publication> published() {
    return published;
  }

  void rolledBack() {
    Lists.reverse(afterRollback).forEach(Runnable::run);
  }

  void committed() {
    afterCommit.forEach(Runnable::run);
  }
}
