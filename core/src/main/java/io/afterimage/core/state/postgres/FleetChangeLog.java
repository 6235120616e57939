package io.afterimage.core.state.postgres;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.core.Json;
import io.afterimage.core.Problem;
import io.afterimage.core.state.Channel;
import io.afterimage.core.state.Transaction;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;

/**
 * Keeps what a daemon holds in memory in step with the other daemons' transactions. Each
 * transaction takes the fleet's write lock and applies all that the others have published before it
 * does its own work, so it sees what a lone daemon would. Except for {@link #subscribe} and {@link
 * #anyUnapplied}, only the writing thread calls.
 */
final class FleetChangeLog {
  private record Published(long seq, String channel, String content) {}

  private final Map<String, BiConsumer<Handle, String>> subscribers = new ConcurrentHashMap<>();
  private volatile long applied;

  FleetChangeLog(Handle writing) {
    applied = latest(writing);
  }

  <T> void subscribe(Channel<T> channel, BiConsumer<Handle, T> subscriber) {
    subscribers.put(
        channel.name(), (sql, json) -> subscriber.accept(sql, Json.read(json, channel.type())));
  }

  boolean anyUnapplied(Handle sql) {
    return latest(sql) > applied;
  }

  /** Waits for the other daemons' transactions, and keeps them waiting until this one ends. */
  void takeWriteLock(Handle writing) {
    writing.execute("SELECT FROM fleet_turn FOR UPDATE");
  }

  /** Returns whether there was anything to apply. */
  @CanIgnoreReturnValue
  boolean apply(Handle writing) {
    String query = "SELECT seq, channel, content FROM fleet_bulletin WHERE seq > ? ORDER BY seq";
    List<Published> changes = writing.select(query, applied).mapTo(Published.class).list();
    for (Published published : changes) {
      if (published.seq() != applied + 1) {
        throw new Problem(
            "This daemon stood still for so long that it has missed what the others did. Start it again.");
      }
      subscribers
          .getOrDefault(published.channel(), (sql, json) -> {})
          .accept(writing, published.content());
      applied = published.seq();
    }
    return !changes.isEmpty();
  }

  void publish(Transaction transaction) {
    List<Transaction.Publication> changes = transaction.published();
    if (changes.isEmpty()) {
      return;
    }
    Set<List<String>> distinct = new LinkedHashSet<>();
    changes.forEach(
        change -> distinct.add(List.of(change.channel(), Json.write(change.content().get()))));
    String insert = "INSERT INTO fleet_bulletin (seq, channel, content) VALUES (?, ?, ?)";
    try (PreparedBatch batch = transaction.sql().prepareBatch(insert)) {
      long seq = applied;
      for (List<String> change : distinct) {
        batch.add(++seq, change.get(0), change.get(1));
      }
      batch.execute();
    }
    long last = applied + distinct.size();
    transaction.afterCommit(() -> applied = last);
  }

  /** Drops the changes that all have applied, and adds an empty one to keep the numbering. */
  static void prune(Transaction transaction) {
    transaction.execute(
        "DELETE FROM fleet_bulletin WHERE posted_at < now() - interval '10 minutes'");
    transaction.publish(new Channel<>("nothing", String.class), () -> "");
  }

  private static long latest(Handle sql) {
    return sql.select("SELECT coalesce(max(seq), 0) FROM fleet_bulletin").mapTo(Long.class).one();
  }
}
