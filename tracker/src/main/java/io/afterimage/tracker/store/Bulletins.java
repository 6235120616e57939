package io.afterimage.tracker.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.tracker.Json;
import io.afterimage.tracker.Problem;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;

/**
 * Keeps what a daemon holds in memory in step with the other daemons' transactions. They take
 * turns, and each hears all that was told before it does its own work, so it sees what a lone
 * daemon would. Except for {@link #follow} and {@link #anyUnheard}, only the writing thread calls.
 */
final class Bulletins {
  /** A bulletin before it is numbered. */
  record Draft(String channel, Supplier<?> content) {}

  private record Posted(long seq, String channel, String content) {}

  private final Map<String, BiConsumer<Handle, String>> followers = new ConcurrentHashMap<>();
  private volatile long heard;

  Bulletins(Handle writing) {
    heard = latest(writing);
  }

  <T> void follow(Channel<T> channel, BiConsumer<Handle, T> follower) {
    followers.put(
        channel.name(), (sql, json) -> follower.accept(sql, Json.read(json, channel.type())));
  }

  boolean anyUnheard(Handle sql) {
    return latest(sql) > heard;
  }

  /** Waits for the other daemons' transactions, and keeps them waiting until this one ends. */
  void takeTurn(Handle writing) {
    writing.execute("SELECT FROM fleet_turn FOR UPDATE");
  }

  /** Returns whether there was anything to hear. */
  @CanIgnoreReturnValue
  boolean hear(Handle writing) {
    List<Posted> news =
        writing
            .select(
                "SELECT seq, channel, content FROM fleet_bulletin WHERE seq > ? ORDER BY seq",
                heard)
            .map((row, context) -> new Posted(row.getLong(1), row.getString(2), row.getString(3)))
            .list();
    for (Posted posted : news) {
      if (posted.seq() != heard + 1) {
        throw new Problem(
            "This daemon stood still for so long that it has missed what the others did. Start it again.");
      }
      followers.getOrDefault(posted.channel(), (sql, json) -> {}).accept(writing, posted.content());
      heard = posted.seq();
    }
    return !news.isEmpty();
  }

  void post(Transaction transaction, List<Draft> drafts) {
    if (drafts.isEmpty()) {
      return;
    }
    Set<List<String>> distinct = new LinkedHashSet<>();
    drafts.forEach(
        draft -> distinct.add(List.of(draft.channel(), Json.write(draft.content().get()))));
    try (PreparedBatch batch =
        transaction
            .sql()
            .prepareBatch("INSERT INTO fleet_bulletin (seq, channel, content) VALUES (?, ?, ?)")) {
      long seq = heard;
      for (List<String> bulletin : distinct) {
        batch.add(++seq, bulletin.get(0), bulletin.get(1));
      }
      batch.execute();
    }
    long last = heard + distinct.size();
    transaction.afterCommit(() -> heard = last);
  }

  /** Adds an empty bulletin, which keeps the numbering, and drops those that all have heard. */
  void prune(Transaction transaction) {
    transaction
        .sql()
        .execute("DELETE FROM fleet_bulletin WHERE posted_at < now() - interval '10 minutes'");
    transaction.tell(new Channel<>("nothing", String.class), () -> "");
  }

  private static long latest(Handle sql) {
    return sql.select("SELECT coalesce(max(seq), 0) FROM fleet_bulletin").mapTo(Long.class).one();
  }
}
