package io.afterimage.tracker.mysql;

import com.google.common.collect.Iterables;
import io.afterimage.core.Json;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.jdbc.SharedSession;
import io.afterimage.tracker.mysql.binlog.BinlogEvent;
import io.afterimage.tracker.mysql.binlog.GtidPlace;
import io.afterimage.tracker.mysql.binlog.Gtids;
import io.afterimage.tracker.source.Checkpoint;
import io.afterimage.tracker.source.GapCause;
import io.afterimage.tracker.source.LogEvent;
import io.afterimage.tracker.source.LogReader;
import io.afterimage.tracker.source.ReadResult;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Adds to each checkpoint the GTIDs of all transactions before it, for a {@link Failover}. */
final class GtidKeepingReader implements LogReader {
  private final LogReader reader;
  private final SharedSession session;
  private final Deque<BinlogEvent.Identified> ahead = new ArrayDeque<>();
  private Gtids read = new Gtids();
  private @Nullable Position repeatsUntil;

  /** Whether {@link #read} also has the transactions from before the stream began. */
  private boolean complete;

  /** The server's word on those, which holds once the stream has passed its head. */
  private BinlogQueries.@Nullable Status earlier;

  private boolean mayHaveGtids = true;

  GtidKeepingReader(LogReader reader, SharedSession session, @Nullable Checkpoint stored) {
    this.reader = reader;
    this.session = session;
    boolean unbroken = reader.startOffset() != null && reader.lostBeforeStart().isEmpty();
    GtidPlace place = unbroken ? GtidPlace.of(stored) : null;
    if (place != null) {
      read = Gtids.parse(place.read());
      repeatsUntil = place.repeatsUntil();
      complete = true;
    }
  }

  @Override
  public ReadResult read(List<LogEvent> chunks) throws SQLException {
    for (LogEvent each : chunks) {
      if (each instanceof BinlogEvent.Chunk chunk) {
        Iterables.filter(chunk.events(), BinlogEvent.Identified.class).forEach(ahead::add);
      }
    }
    ReadResult result = reader.read(chunks);
    Checkpoint checkpoint = result.checkpoint();
    if (checkpoint == null) {
      return result;
    }
    pass(checkpoint.reached());
    return complete
        ? result.at(
            checkpoint.withPortable(Json.write(new GtidPlace(read.toString(), repeatsUntil))))
        : result;
  }

  private void pass(Position reached) throws SQLException {
    while (!ahead.isEmpty() && !ahead.getFirst().position().isAfter(reached)) {
      BinlogEvent.Gtid gtid = ahead.removeFirst().gtid();
      mayHaveGtids = gtid != null;
      if (gtid != null) {
        read.add(gtid);
      } else {
        read = new Gtids();
        complete = false;
        earlier = null;
      }
    }
    if (!complete && earlier == null && mayHaveGtids) {
      mayHaveGtids = session.ask(BinlogQueries::usesGtids);
      earlier = mayHaveGtids ? session.ask(BinlogQueries::status) : null;
    }
    if (earlier != null && !earlier.head().isAfter(reached)) {
      read.addAll(Gtids.parse(earlier.executed()));
      complete = true;
      earlier = null;
    }
    if (repeatsUntil != null && !repeatsUntil.isAfter(reached)) {
      repeatsUntil = null;
    }
  }

  @Override
  public Map<String, String> connectorSettings() {
    return reader.connectorSettings();
  }

  @Override
  public @Nullable String startOffset() {
    return reader.startOffset();
  }

  @Override
  public Optional<GapCause> lostBeforeStart() {
    return reader.lostBeforeStart();
  }

  @Override
  public void failed(Throwable failure) {
    reader.failed(failure);
  }

  @Override
  public void close() {
    reader.close();
  }
}
