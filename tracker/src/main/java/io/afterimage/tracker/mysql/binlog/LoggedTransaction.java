package io.afterimage.tracker.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.github.shyiko.mysql.binlog.event.DeleteRowsEventData;
import com.github.shyiko.mysql.binlog.event.QueryEventData;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.UpdateRowsEventData;
import com.github.shyiko.mysql.binlog.event.WriteRowsEventData;
import io.afterimage.rules.Operation;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.mysql.binlog.BinlogEvent.Commit;
import io.afterimage.tracker.mysql.binlog.BinlogEvent.RowImages;
import io.afterimage.tracker.mysql.binlog.BinlogEvent.Rows;
import io.afterimage.tracker.mysql.catalog.DatabaseScope;
import io.afterimage.tracker.source.StatementTags;
import io.debezium.relational.TableId;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One transaction or piece of DDL, from its GTID event to its end. */
final class LoggedTransaction {
  private static final int BYTES_PER_VALUE = 48;

  private final Position position;
  private final Instant time;
  private final @Nullable String gtid;
  private final boolean local;
  private final long boot;
  private final LoggedTables tables;
  private final ChunkSender out;

  private final List<LoggedTables.Mapped> statementTables = new ArrayList<>();
  private StatementTags tags = StatementTags.NONE;
  private boolean afterRows;
  private @Nullable Commit commit;
  private int ordinal;
  private boolean wroteWatched;
  private boolean wroteUnwatched;

  /**
   * @param local whether its connection id is one of this run of this server
   */
  LoggedTransaction(
      Position position,
      Instant time,
      @Nullable String gtid,
      boolean local,
      long boot,
      LoggedTables tables,
      ChunkSender out) {
    this.position = position;
    this.time = time;
    this.gtid = gtid;
    this.local = local;
    this.boot = boot;
    this.tables = tables;
    this.out = out;
  }

  void begin(long connection) {
    if (commit == null) {
      commit =
          new Commit(
              position, time, local ? connection : Commit.FOREIGN, boot, System.nanoTime(), gtid);
    }
  }

  boolean hasBegun() {
    return commit != null;
  }

  boolean wroteWatched() {
    return wroteWatched;
  }

  /** A statement logs its text, its tables and then its rows; the text is optional. */
  void statement(String sql) {
    tags = MySqlCommentTags.INSTANCE.find(sql);
    statementTables.clear();
    afterRows = false;
  }

  void map(TableMapEventData map) throws SQLException {
    if (afterRows) {
      statement("");
    }
    statementTables.add(tables.map(map));
  }

  void inserted(WriteRowsEventData event, long bytes) throws SQLException {
    stamp(event);
    BitSet logged = event.getIncludedColumns();
    rows(event.getTableId(), Operation.INSERT, logged, bytes, decoder -> decoder.inserted(event));
  }

  void updated(UpdateRowsEventData event, long bytes) throws SQLException {
    BitSet logged = event.getIncludedColumnsBeforeUpdate();
    rows(event.getTableId(), Operation.UPDATE, logged, bytes, decoder -> decoder.updated(event));
  }

  void deleted(DeleteRowsEventData event, long bytes) throws SQLException {
    BitSet logged = event.getIncludedColumns();
    rows(event.getTableId(), Operation.DELETE, logged, bytes, decoder -> decoder.deleted(event));
  }

  void updatedPartOfJson() {
    afterRows = true;
    String detail = "An update was logged as a partial change to JSON, and cannot be read.";
    statementTables.forEach(table -> missed(table, BinlogGap.PARTIAL_JSON, detail));
  }

  void truncated(TableId table, QueryEventData query) {
    // After a restart the server logs this under the id of whoever first opens a MEMORY table.
    boolean implicit = query.getSql().endsWith("implicitly emptying in-memory table */");
    begin(implicit ? Commit.FOREIGN : query.getThreadId());
    statement(query.getSql());
    List<RowImages> noImages = List.of(new RowImages(null, null));
    add(tables.shapeOf(table), Operation.TRUNCATE, tables.causeOf(table), noImages);
  }

  private void stamp(WriteRowsEventData event) {
    if (tables.get(event.getTableId()).name().schema().equals(DatabaseScope.STAMP_DATABASE)) {
      Serializable[] row = event.getRows().get(0);
      if (row.length == 3 && row[2] instanceof byte[] user) {
        BinlogEvent.Stamp.of(requireNonNull(commit), new String(user, UTF_8)).ifPresent(out::add);
      }
    }
  }

  private void rows(
      long tableId,
      Operation operation,
      BitSet logged,
      long bytes,
      Function<RowDecoder, List<RowImages>> read)
      throws SQLException {
    // Before these rows and not after them, so that a row and the stamp that follows stay together.
    out.sendIfFull();
    // Also for tables that are not watched, so that a long transaction there shows signs of life.
    out.addBytes(bytes);
    afterRows = true;
    LoggedTables.Mapped table = tables.get(tableId);
    if (!table.watched() && !wroteUnwatched && commit != null) {
      wroteUnwatched = true;
      out.add(new BinlogEvent.Unwatched(commit));
    }
    RowDecoder decoder = table.rows();
    if (decoder == null) {
      unreadable(table, "Rows were logged that fit no known definition of the table.");
      return;
    }
    wroteWatched = true;
    if (!decoder.isWhole(logged)) {
      missed(table, BinlogGap.PARTIAL_ROW_IMAGE, "Rows were logged without some of their columns.");
    }
    boolean cascade = operation != Operation.INSERT && tables.cascadesInto(table, statementTables);
    try {
      List<RowImages> rows = read.apply(decoder);
      add(decoder.shape(), operation, cascade ? Change.Cause.CASCADE : decoder.cause(), rows);
      out.addBytes((long) rows.size() * (logged.length() + 2) * BYTES_PER_VALUE);
      out.sendIfHuge();
    } catch (UncheckedIOException | IndexOutOfBoundsException e) {
      unreadable(table, "Rows were logged with a JSON, ENUM or SET value that cannot be read.");
    }
  }

  private void add(
      TableShape shape, Operation operation, Change.Cause cause, List<RowImages> rows) {
    out.add(new Rows(requireNonNull(commit), ++ordinal, tags, shape, operation, cause, rows));
  }

  /** It still takes its ordinal, since a later reading may be able to decode it. */
  private void unreadable(LoggedTables.Mapped table, String detail) {
    ordinal++;
    missed(table, BinlogGap.UNREADABLE_ROWS, detail);
  }

  private void missed(LoggedTables.Mapped table, BinlogGap gap, String detail) {
    if (table.watched()) {
      out.missed(gap.in(table.name(), detail));
    }
  }
}
