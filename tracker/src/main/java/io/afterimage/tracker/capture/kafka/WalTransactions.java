package io.afterimage.tracker.capture.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Longs;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.postgres.WalContext;
import io.afterimage.tracker.postgres.WalEvent;
import io.afterimage.tracker.source.TopicPlace;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * PostgreSQL's records. Each names the commit before its own transaction. If that is earlier than
 * the last commit read, the record is a repeat; if it is later, the topic lacks something.
 */
final class WalTransactions extends Transactions {
  /** Afterimage and the connector both commit a mark more often than this. */
  private static final long LONGEST_QUIET_MICROS = TimeUnit.SECONDS.toMicros(10);

  private final String source;
  private final String database;
  private final ByTable<TableShape> shapes = new ByTable<>();
  private long open = Envelope.ABSENT;
  private Repeats repeats = new Repeats();
  private boolean wrote;

  /** Whether the link has moved by records that name no commit before them. */
  private boolean unchecked;

  WalTransactions(String source, WalContext context, TopicPlace start, Budget budget) {
    super("postgresql", new Envelopes(new WalValues(context), budget), start);
    this.source = source;
    this.database = context.database();
  }

  @Override
  boolean isOpen() {
    return open != Envelope.ABSENT || unchecked;
  }

  @Override
  void read(Envelope record) throws StrangeRecord {
    if (record.kind == Envelope.Kind.END) {
      end(record);
    } else if (record.kind == Envelope.Kind.MESSAGE && record.xid == Envelope.ABSENT) {
      skipTo(record.lsn);
    } else if (record.kind == Envelope.Kind.MESSAGE || record.kind == Envelope.Kind.WRITE) {
      if (!record.database.equals(database)) {
        throw new StrangeRecord("comes from another database");
      }
      if (record.kind == Envelope.Kind.WRITE && record.order == Envelope.ABSENT) {
        throw new StrangeRecord("does not name its transaction");
      }
      if ((record.xid == open || begin(record)) && repeats.isNew(record.lsn, record.order)) {
        emit(record);
      }
    }
  }

  /** Returns false for a transaction that was read before. */
  private boolean begin(Envelope record) {
    if (last != null) {
      boolean afresh = record.previousCommit == Envelope.ABSENT;
      boolean behind = afresh || record.previousCommit < last.offset();
      if (behind && record.micros <= latestMicros) {
        return false;
      }
      boolean linked = link != TopicPlace.NO_LINK;
      if (behind && (linked || !afresh)) {
        jumped(
            record,
            "The connector started afresh, or on another log, so writes before that may be missing.");
      } else if (linked
          && (record.previousCommit > link
              || open != Envelope.ABSENT
              || (unchecked && record.micros - latestMicros > LONGEST_QUIET_MICROS))) {
        jumped(record, "The topic does not show that the connector went on where it had stopped.");
      }
    }
    if (last == null && record.previousCommit != Envelope.ABSENT) {
      add(new WalEvent.Passed(record.previousCommit));
    }
    open = record.xid;
    repeats = new Repeats();
    wrote = false;
    latestMicros = Math.max(latestMicros, record.micros);
    add(new WalEvent.Begin(record.xid, timeOf(record)));
    return true;
  }

  private void emit(Envelope record) {
    if (record.kind == Envelope.Kind.WRITE) {
      Layout layout = requireNonNull(record.layout);
      TableShape shape =
          shapes
              .in(layout)
              .computeIfAbsent(
                  List.of(record.schema, record.table),
                  unused ->
                      new TableShape(
                          new TableName(source, record.schema, record.table),
                          layout.columns(),
                          List.of()));
      add(new WalEvent.Write(shape, record.operation, record.before, record.after, record.lsn));
      wrote = true;
      wrote(record);
    } else if (record.prefix.startsWith("afterimage.")) {
      add(new WalEvent.Message(record.prefix, new String(record.content, UTF_8)));
    }
  }

  /** The id is the transaction's, a colon, and where its commit ends. */
  private void end(Envelope record) throws StrangeRecord {
    int colon = record.transaction.indexOf(':');
    Long lsn = colon < 0 ? null : Longs.tryParse(record.transaction.substring(colon + 1));
    if (lsn == null) {
      throw new StrangeRecord("comes from another kind of database");
    }
    if (open == Envelope.ABSENT || !record.transaction.startsWith(open + ":")) {
      skipTo(lsn);
      return;
    }
    add(new WalEvent.Passed(lsn));
    if (wrote) {
      wrote(record);
    }
    open = Envelope.ABSENT;
    unchecked = false;
    last = new Position("", lsn);
    link = lsn;
  }

  /** An empty transaction, or another tool's message, which the next transaction will name. */
  private void skipTo(long lsn) {
    if (link != TopicPlace.NO_LINK && lsn > link) {
      link = lsn;
      unchecked = true;
    }
  }
}
