package io.afterimage.tracker.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import io.afterimage.core.UnusableDatabase;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.mysql.binlog.BinlogGap;
import io.afterimage.tracker.mysql.binlog.Gtids;
import io.afterimage.tracker.mysql.catalog.Sql;
import io.afterimage.tracker.source.GapCause;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/** Questions about a server's binary logs, in the syntax of its version. */
final class BinlogQueries {
  /** Hand-picked ids are small, and those made from private addresses lie outside this range. */
  private static final long FIRST_READER_ID = 4_100_000_000L;

  private static final long LAST_READER_ID = 4_294_967_295L;
  private static final long FIRST_EVENT = 4;
  private static final int NO_EVENT_THERE = 1220;

  /**
   * @param only the databases of {@code binlog-do-db}
   * @param ignored those of {@code binlog-ignore-db}
   * @param executed the GTIDs that have committed, none of which lies beyond the head
   */
  record Status(Position head, List<String> only, List<String> ignored, String executed) {}

  private BinlogQueries() {}

  static Status status(Connection server) throws SQLException {
    Splitter names = Splitter.on(',').omitEmptyStrings();
    List<Status> status =
        Sql.list(
            server,
            isAtLeast(server, 8, 2) ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS",
            row ->
                new Status(
                    new Position(row.getString(1), row.getLong(2)),
                    names.splitToList(row.getString(3)),
                    names.splitToList(row.getString(4)),
                    Sql.text(5).map(row)));
    if (status.isEmpty()) {
      throw new UnusableDatabase("The binary log is off. " + MySqlHosting.of(server).logFix());
    }
    return status.get(0);
  }

  /** Why the log cannot be read from this position, if it cannot. */
  static Optional<GapCause> lostAt(Connection server, Position position) throws SQLException {
    List<Position> ends =
        Sql.list(server, "SHOW BINARY LOGS", row -> new Position(row.getString(1), row.getLong(2)));
    Optional<Position> end =
        ends.stream().filter(file -> file.file().equals(position.file())).findFirst();
    if (end.isEmpty() && ends.get(0).isAfter(position)) {
      String detail = "The server removed %s before Afterimage had read all of it.";
      return Optional.of(BinlogGap.BINLOG_PURGED.because(detail.formatted(position.file())));
    }
    if (end.isEmpty() || position.isAfter(end.get()) || !startsEvent(server, position)) {
      String detail =
          "The server's log no longer has %s: it was reset, or the server was restored.";
      return Optional.of(BinlogGap.BINLOG_RESET.because(detail.formatted(position)));
    }
    return Optional.empty();
  }

  /** The start of the file after this position's. */
  static Optional<Position> nextFile(Connection server, Position position) throws SQLException {
    return Sql.list(server, "SHOW BINARY LOGS", row -> new Position(row.getString(1), FIRST_EVENT))
        .stream()
        .filter(start -> start.isAfter(position))
        .findFirst();
  }

  static boolean usesGtids(Connection server) throws SQLException {
    return Sql.one(server, "SELECT @@global.gtid_mode = 'ON'", row -> row.getBoolean(1));
  }

  /** The start of the latest file before which the log has none but these transactions. */
  static Optional<Position> lastFileAfter(Connection server, Gtids read) throws SQLException {
    for (String file : Lists.reverse(Sql.list(server, "SHOW BINARY LOGS", Sql.text(1)))) {
      String query = "SHOW BINLOG EVENTS IN " + Sql.literal(file) + " LIMIT 2";
      String earlier =
          Sql.map(server, query, row -> row.getString("Event_type"), row -> row.getString("Info"))
              .get("Previous_gtids");
      if (earlier != null && read.containsAll(Gtids.parse(earlier))) {
        return Optional.of(new Position(file, FIRST_EVENT));
      }
    }
    return Optional.empty();
  }

  private static boolean startsEvent(Connection server, Position position) throws SQLException {
    try {
      String query =
          "SHOW BINLOG EVENTS IN %s FROM %s LIMIT 1"
              .formatted(Sql.literal(position.file()), position.offset());
      return Sql.list(server, query, row -> row.getLong("Pos")).stream()
          .allMatch(start -> start == position.offset());
    } catch (SQLException e) {
      if (e.getErrorCode() == NO_EVENT_THERE) {
        return false;
      }
      throw e;
    }
  }

  /** A {@code server_id} to read under. Of two readers with the same, the server ends the older. */
  static long freeReaderId(Connection server, long ownId) throws SQLException {
    String query = hasReplicaSyntax(server) ? "SHOW REPLICAS" : "SHOW SLAVE HOSTS";
    Set<Long> taken = new HashSet<>(Sql.list(server, query, row -> row.getLong(1)));
    taken.add(ownId);
    return ThreadLocalRandom.current()
        .longs(FIRST_READER_ID, LAST_READER_ID)
        .filter(id -> !taken.contains(id))
        .findFirst()
        .orElseThrow();
  }

  /** The same for a connector that is configured once, and so cannot ask which are free. */
  static long readerIdFor(String name) {
    return FIRST_READER_ID
        + Math.floorMod(
            Hashing.sha256().hashString(name, UTF_8).asLong(), LAST_READER_ID - FIRST_READER_ID);
  }

  /** REPLICA and SOURCE replaced SLAVE and MASTER during 8.0, and 8.4 dropped the old words. */
  static boolean hasReplicaSyntax(Connection server) throws SQLException {
    return isAtLeast(server, 8, 1);
  }

  static boolean isAtLeast(Connection server, int major, int minor) throws SQLException {
    DatabaseMetaData version = server.getMetaData();
    int found = version.getDatabaseMajorVersion();
    return found > major || (found == major && version.getDatabaseMinorVersion() >= minor);
  }
}
