package io.afterimage.tracker.mysql;

import com.google.common.base.Strings;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.mysql.catalog.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** How far a replica has followed its source. */
final class ReplicaQueries {
  private static final int WAIT_SECONDS = 5;
  private static final List<String> FILTERS =
      List.of(
          "Do_DB",
          "Ignore_DB",
          "Do_Table",
          "Ignore_Table",
          "Wild_Do_Table",
          "Wild_Ignore_Table",
          "Rewrite_DB");

  /**
   * @param filtered whether it leaves out or renames any of the source's tables
   */
  record ReplicationChannel(String name, String sourceUuid, boolean filtered) {}

  private ReplicaQueries() {}

  /** None for a server that is no replica. */
  static List<ReplicationChannel> channels(Connection server) throws SQLException {
    boolean modern = BinlogQueries.hasReplicaSyntax(server);
    String uuid = modern ? "Source_UUID" : "Master_UUID";
    return Sql.list(
        server,
        modern ? "SHOW REPLICA STATUS" : "SHOW SLAVE STATUS",
        row ->
            new ReplicationChannel(
                row.getString("Channel_Name"), row.getString(uuid), isFiltered(row)));
  }

  /** The channel on which the server copies all of this source, directly. */
  static Optional<ReplicationChannel> following(Connection server, String sourceUuid)
      throws SQLException {
    return channels(server).stream()
        .filter(channel -> !channel.filtered() && channel.sourceUuid().equals(sourceUuid))
        .findFirst();
  }

  /** Waits a few seconds at most. */
  static boolean hasPassed(Connection server, String sourceUuid, Position fence)
      throws SQLException {
    Optional<ReplicationChannel> channel = following(server, sourceUuid);
    if (channel.isEmpty()) {
      return false;
    }
    String word = BinlogQueries.hasReplicaSyntax(server) ? "SOURCE" : "MASTER";
    String name = Sql.literal(channel.get().name());
    String wait =
        "SELECT %s_POS_WAIT(%s, %s, %s, %s) >= 0"
            .formatted(word, Sql.literal(fence.file()), fence.offset(), WAIT_SECONDS, name);
    return Sql.one(server, wait, row -> row.getBoolean(1));
  }

  private static boolean isFiltered(ResultSet status) throws SQLException {
    for (String filter : FILTERS) {
      if (!Strings.isNullOrEmpty(status.getString("Replicate_" + filter))) {
        return true;
      }
    }
    return false;
  }
}
