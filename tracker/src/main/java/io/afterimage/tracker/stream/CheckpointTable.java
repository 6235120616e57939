package io.afterimage.tracker.stream;

import io.afterimage.core.Json;
import io.afterimage.core.state.Transaction;
import io.afterimage.tracker.source.Checkpoint;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/** Where each source's stream has got to. */
public final class CheckpointTable {
  /** A checkpoint, and when the stream was last known to be there. */
  record Saved(Checkpoint checkpoint, Instant savedAt) {
    /**
     * When the unread log begins. During a backlog, that is long before the checkpoint was saved.
     */
    Instant readUntil() {
      return Objects.requireNonNullElse(checkpoint.readUntil(), savedAt);
    }
  }

  private CheckpointTable() {}

  /** Every source that has ever been read into this state. */
  public static List<String> sources(Handle sql) {
    return sql.select("SELECT source FROM checkpoint").mapTo(String.class).list();
  }

  static Optional<Saved> load(Handle sql, String source) {
    String query = "SELECT content AS checkpoint, saved_at FROM checkpoint WHERE source = ?";
    return sql.select(query, source).mapTo(Saved.class).findOne();
  }

  static void save(Transaction transaction, String source, Checkpoint checkpoint) {
    Object[] values = {Json.write(checkpoint), transaction.now(), source};
    Handle sql = transaction.sql();
    String update = "UPDATE checkpoint SET content = ?, saved_at = ? WHERE source = ?";
    if (sql.execute(update, values) == 0) {
      sql.execute("INSERT INTO checkpoint (content, saved_at, source) VALUES (?, ?, ?)", values);
    }
  }
}
