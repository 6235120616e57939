package io.afterimage.tracker.mysql;

import com.google.common.base.Throwables;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.mysql.binlog.BinlogGap;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Gets the stream past an event of over 1 GB, which the server writes but cannot send. No file of
 * the log may grow that large, so the server began the next one right after that transaction.
 */
final class OversizedEventSkipper {
  private @Nullable Position stuckAt;
  private boolean confirmed;

  /** Notes that a run which had read up to the boundary ended with this failure. */
  synchronized void failed(Position boundary, Throwable failure) {
    if (Throwables.getCausalChain(failure).stream().anyMatch(BinlogGap::isOversized)) {
      // Only a second failure there shows that all before the event has been read.
      confirmed = boundary.equals(stuckAt);
      stuckAt = boundary;
    }
  }

  /** Where to go on, if the log cannot be read from this position. */
  synchronized Optional<Position> beyond(Connection server, Position stored) throws SQLException {
    return confirmed && stored.equals(stuckAt)
        ? BinlogQueries.nextFile(server, stored)
        : Optional.empty();
  }
}
