package io.afterimage.tracker.mysql.binlog;

import io.afterimage.rules.Operation;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.source.LogEvent;
import io.afterimage.tracker.source.StatementTags;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the binlog says, as the connector decodes it for {@code BinlogReader}. */
public sealed interface BinlogEvent extends LogEvent {
  /** Consecutive events, up to the end of a transaction at most. */
  record Chunk(List<LogEvent> events) implements LogEvent {}

  /**
   * One instance serves all events of a transaction.
   *
   * @param connection {@link #FOREIGN} if it was replicated or replayed, since the id in the log
   *     then belongs to another server or another time
   * @param boot see {@link Boundary#boot}
   * @param arrivedNanos when it reached us, by {@link System#nanoTime}
   */
  record Commit(
      Position position,
      Instant time,
      long connection,
      long boot,
      long arrivedNanos,
      @Nullable String gtid) {
    public static final long FOREIGN = -1;
  }

  /**
   * Rows that one statement wrote to one table. A truncation has one row, with neither image.
   *
   * @param ordinal its place in the transaction, from 1; the same whenever the log is read again
   */
  record Rows(
      Commit commit,
      int ordinal,
      StatementTags tags,
      TableShape table,
      Operation operation,
      Change.Cause cause,
      List<RowImages> rows)
      implements BinlogEvent {}

  /** A row before and after a write. */
  record RowImages(@Nullable Row before, @Nullable Row after) {}

  /** The transaction wrote to a table that is not watched. Only the embedded engine can tell. */
  record Unwatched(Commit commit) implements BinlogEvent {}

  /** False for what the server shows in place of a login, as for every event, whoever made it. */
  static boolean isLogin(String user) {
    return !user.isEmpty() && !user.equals("event_scheduler") && !user.equals("system user");
  }

  /** The login and host that the stamp trigger found on the transaction's connection. */
  record Stamp(Commit commit, String login, String host) implements BinlogEvent {
    /** The account is a login, @ and a host. The rows that setup inserts have none. */
    public static Optional<Stamp> of(Commit commit, String account) {
      int at = account.lastIndexOf('@');
      return at > 0 && isLogin(account.substring(0, at))
          ? Optional.of(new Stamp(commit, account.substring(0, at), account.substring(at + 1)))
          : Optional.empty();
    }
  }

  /** A transaction's global id. The origin is a server's UUID, with a colon and the tag if any. */
  record Gtid(String origin, long number) {}

  /**
   * A transaction begins just before this position.
   *
   * @param gtid null if it has none, or if the log was reset here and its GTIDs start again
   */
  record Identified(Position position, @Nullable Gtid gtid) implements BinlogEvent {}

  /** Tables that were created, altered or dropped just before this position. */
  record Defined(Position position, List<TableDefinition> definitions) implements BinlogEvent {}

  /**
   * A place between transactions, from which the log can be read again.
   *
   * @param fileCreated when the file was begun, which tells it from a later file of the same name
   * @param boot a second at which the server run that wrote here was alive, by the server's clock
   */
  record Boundary(Position position, long fileCreated, long boot) implements BinlogEvent {}
}
