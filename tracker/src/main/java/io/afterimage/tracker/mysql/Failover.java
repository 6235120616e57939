package io.afterimage.tracker.mysql;

import io.afterimage.core.Json;
import io.afterimage.tracker.change.Origin;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.mysql.BinlogReader.BinlogProgress;
import io.afterimage.tracker.mysql.binlog.BinlogConnector;
import io.afterimage.tracker.mysql.binlog.GtidPlace;
import io.afterimage.tracker.mysql.binlog.Gtids;
import io.afterimage.tracker.mysql.catalog.Sql;
import io.afterimage.tracker.source.Checkpoint;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/** Finds a checkpoint's place in the log of the server that has taken over. */
final class Failover {
  private Failover() {}

  /** Empty unless the server has all that was read, and its log all that was not. */
  static Optional<Checkpoint> carryOver(
      Connection server, Checkpoint stored, GtidPlace place, StoredDefinitions definitions)
      throws SQLException {
    BinlogProgress progress = Json.read(stored.readerState(), BinlogProgress.class);
    ServerBoot run = ServerBoot.of(server);
    // A replica may part a transaction's rows into other events, so one that is half read cannot be
    // counted off.
    if (run.uuid().equals(progress.serverUuid())
        || progress.delivered() > 0
        || !BinlogQueries.usesGtids(server)
        || ReplicaQueries.channels(server).stream()
            .anyMatch(ReplicaQueries.ReplicationChannel::filtered)) {
      return Optional.empty();
    }
    Gtids read = Gtids.parse(place.read());
    BinlogQueries.Status status = BinlogQueries.status(server);
    Gtids unlogged = Gtids.parse(Sql.one(server, "SELECT @@global.gtid_purged", Sql.text(1)));
    Position start = BinlogQueries.lastFileAfter(server, read).orElse(null);
    if (start == null
        || !Gtids.parse(status.executed()).containsAll(read)
        || !read.containsAll(unlogged)) {
      return Optional.empty();
    }
    definitions.keepForAnyLog(stored.reached());
    BinlogProgress there = new BinlogProgress(run.uuid(), 0, run.boot(), 0, Origin.UNKNOWN, 0);
    return Optional.of(
        new Checkpoint(start, Json.write(BinlogConnector.offsetOf(start)), Json.write(there))
            .withPortable(Json.write(new GtidPlace(place.read(), status.head()))));
  }
}
