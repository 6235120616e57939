package io.afterimage.tracker.mysql.kafka;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import io.afterimage.rules.Operation;
import io.afterimage.tracker.capture.kafka.Envelope;
import io.afterimage.tracker.capture.kafka.Envelope.Kind;
import io.afterimage.tracker.capture.kafka.EnvelopeParser;
import io.afterimage.tracker.capture.kafka.MemoryBudget;
import io.afterimage.tracker.capture.kafka.RepeatFilter;
import io.afterimage.tracker.capture.kafka.TopicDecoder;
import io.afterimage.tracker.capture.kafka.UnexpectedRecord;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.jdbc.SharedSession;
import io.afterimage.tracker.mysql.binlog.BinlogEvent;
import io.afterimage.tracker.mysql.binlog.BinlogEvent.Commit;
import io.afterimage.tracker.mysql.binlog.BinlogGap;
import io.afterimage.tracker.mysql.binlog.LoggedStatement;
import io.afterimage.tracker.mysql.binlog.MySqlCommentTags;
import io.afterimage.tracker.mysql.catalog.DatabaseScope;
import io.afterimage.tracker.source.GapCause;
import io.afterimage.tracker.source.LogEvent;
import io.afterimage.tracker.source.StatementTags;
import io.afterimage.tracker.source.TopicGap;
import io.afterimage.tracker.source.TopicPosition;
import io.debezium.relational.TableId;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decodes MySQL's records, whose positions only rise, so one at or before the last transaction's is
 * a repeat. The link is the count in Afterimage's heartbeat row, which skips if the topic lacks
 * something.
 */
public final class MySqlTopicDecoder extends TopicDecoder<MySqlEnvelope> {
  private final DatabaseScope scope;
  private final long serverId;
  private final MySqlTopicTables tables;
  private @Nullable Commit commit;
  private String transaction = "";
  private Position furthest = new Position("", 0);
  private RepeatFilter repeats = new RepeatFilter();
  private int ordinal;
  private String sql = "";
  private StatementTags tags = StatementTags.NONE;
  private List<LogEvent> pending = new ArrayList<>();

  public MySqlTopicDecoder(
      DatabaseScope scope,
      long serverId,
      boolean logsCascades,
      SharedSession session,
      TopicPosition start,
      MemoryBudget budget) {
    super("mysql", new EnvelopeParser(MySqlValueReaders::of, budget), start);
    this.scope = scope;
    this.serverId = serverId;
    this.tables = new MySqlTopicTables(scope, logsCascades, session);
  }

  @Override
  protected MySqlEnvelope newEnvelope() {
    return new MySqlEnvelope();
  }

  @Override
  protected boolean isOpen() {
    return commit != null;
  }

  @Override
  protected void read(MySqlEnvelope record) throws SQLException, UnexpectedRecord {
    if (record.kind == Kind.END && commit != null && record.transaction.equals(transaction)) {
      end(record);
    } else if (record.kind == Kind.DEFINITION && record.snapshot) {
      startedAfresh(record);
    } else if (record.kind == Kind.DEFINITION && enter(record)) {
      define(record);
      end(record);
    } else if (record.kind == Kind.WRITE && enter(record)) {
      write(record);
      if (record.operation == Operation.TRUNCATE) {
        end(record);
      }
    }
  }

  /** A connector with no offset reads the tables' definitions, and goes on from the log's end. */
  private void startedAfresh(MySqlEnvelope record) {
    end(record);
    if (last != null && link != TopicPosition.NO_LINK) {
      jumped(record, "The connector started afresh, so writes before that may be missing.");
    }
  }

  /** Returns false for a repeat. */
  private boolean enter(MySqlEnvelope record) {
    Position position = new Position(record.file, record.position);
    if (last != null && !position.isAfter(last)) {
      if (record.micros <= latestMicros || position.equals(last)) {
        return false;
      }
      end(record);
      jumped(record, "The connector went on in another log, so writes before that may be missing.");
    }
    // The connector does not mark where an XA transaction begins or ends, so each event is one.
    String id = record.transaction.isEmpty() ? position.toString() : record.transaction;
    if (commit == null || !id.equals(transaction)) {
      end(record);
      if (last == null) {
        last = new Position(record.file, record.position - 1);
        send(new BinlogEvent.Boundary(last, 0, 0));
      }
      resumeAt(record.offset);
      begin(record, id, position);
    }
    latestMicros = Math.max(latestMicros, record.micros);
    furthest = Comparators.max(furthest, position);
    return repeats.isNew(
        record.position, record.order == Envelope.ABSENT ? record.row + 1 : record.order);
  }

  private void begin(MySqlEnvelope record, String id, Position position) {
    Instant time = timeOf(record);
    // Outside a marked transaction, the connection's id is left over from another.
    boolean local =
        record.serverId == serverId && !record.transaction.isEmpty() && record.thread > 0;
    long connection = local ? record.thread : Commit.FOREIGN;
    commit =
        new Commit(
            position, time, connection, time.getEpochSecond(), System.nanoTime(), record.gtid);
    transaction = id;
    furthest = position;
    repeats = new RepeatFilter();
    ordinal = 0;
  }

  private void write(MySqlEnvelope record) throws SQLException, UnexpectedRecord {
    if (record.database.equals(DatabaseScope.STAMP_DATABASE)) {
      readOwnRow(record);
      return;
    }
    MySqlTopicTables.Table table = tables.of(record);
    if (table == null) {
      return;
    }
    if (!record.sql.equals(sql)) {
      sql = record.sql;
      tags = MySqlCommentTags.INSTANCE.find(sql);
    }
    // The row before is sent only now, so that it shares its batch with a stamp that follows it.
    flush();
    pending.add(
        new BinlogEvent.Rows(
            requireNonNull(commit),
            ++ordinal,
            tags,
            table.shape(),
            record.operation,
            tables.causeOf(table, record),
            List.of(new BinlogEvent.RowImages(record.before, record.after))));
    wrote(record);
  }

  /** Reads a stamp (slot, connection, account) or a heartbeat (source, count, head). */
  private void readOwnRow(MySqlEnvelope record) throws UnexpectedRecord {
    Row row = record.after;
    if (row == null || row.size() != 3 || !(row.get(2) instanceof String text)) {
      return;
    }
    if (record.table.startsWith("stamp_")) {
      BinlogEvent.Stamp.of(requireNonNull(commit), text).ifPresent(pending::add);
    } else if (scope.source().equals(row.get(0)) && row.get(1) instanceof Long count) {
      Position head = headIn(text);
      if (link != TopicPosition.NO_LINK && count > link + 1) {
        addGap(TopicGap.CONNECTOR_JUMPED.because("The topic lacks a stretch of the log."), false);
      }
      link = count;
      // In a replica's log it may lie before the head, which the topic then never passes.
      String detail = "The connector reads another server's log, such as a replica's.";
      otherLog = furthest.isAfter(head) ? null : TopicGap.OTHER_LOG.because(detail);
    }
  }

  private static Position headIn(String heartbeat) throws UnexpectedRecord {
    try {
      return Position.parse(heartbeat);
    } catch (NumberFormatException | IndexOutOfBoundsException e) {
      throw new UnexpectedRecord("is a heartbeat that names no place in the log");
    }
  }

  private void define(MySqlEnvelope record) throws SQLException, UnexpectedRecord {
    LoggedStatement statement = new LoggedStatement(record.sql);
    if (!scope.watches(record.database)) {
      return;
    }
    if (statement.emptiesPartition()) {
      record.operation = Operation.TRUNCATE;
      write(record);
    }
    for (TableId removed : statement.removedTables(record.database)) {
      addGap(GapCause.removed(scope.table(removed.catalog(), removed.table())), false);
    }
    if (statement.swapsRowsIn()) {
      addGap(BinlogGap.swappedIn(), false);
    }
    if (statement.fillsNewTable()) {
      String detail = "A new table was filled by a statement, logged without its rows.";
      addGap(BinlogGap.STATEMENT_FORMAT.because(detail), false);
    }
  }

  private void end(MySqlEnvelope record) {
    if (commit == null) {
      return;
    }
    if (ordinal > 0) {
      wrote(record);
    }
    commit = null;
    last = furthest;
    send(new BinlogEvent.Boundary(furthest, 0, 0));
  }

  private void send(BinlogEvent event) {
    pending.add(event);
    flush();
  }

  private void flush() {
    if (!pending.isEmpty()) {
      add(new BinlogEvent.Chunk(pending));
      pending = new ArrayList<>(2);
    }
  }
}
