package io.afterimage.tracker.capture.kafka;

import io.afterimage.rules.Operation;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.mysql.BinlogContext;
import io.afterimage.tracker.postgres.WalContext;
import io.afterimage.tracker.source.Blindness;
import io.afterimage.tracker.source.LogContext;
import io.afterimage.tracker.source.LogEvent;
import io.afterimage.tracker.source.Lost;
import io.afterimage.tracker.source.TopicGap;
import io.afterimage.tracker.source.TopicPlace;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Turns a topic's records into the events that the embedded engine would give, each once. A run
 * always starts between transactions, so the same records give the same events again.
 */
abstract sealed class Transactions permits WalTransactions, BinlogTransactions {
  private final String connector;
  private final Envelopes envelopes;
  private List<LogEvent> events = new ArrayList<>();
  private TopicPlace place;
  private long bytes;
  private boolean news;

  /** The connector writes a change of key as a delete and then an insert. This is the delete. */
  private @Nullable Envelope leaving;

  /** Set while the records are those of another server's log. For any thread. */
  volatile @Nullable Blindness astray;

  // See TopicPlace.
  @Nullable Position last;
  long link;
  long latestMicros;

  Transactions(String connector, Envelopes envelopes, TopicPlace start) {
    this.connector = connector;
    this.envelopes = envelopes;
    this.place = start;
    this.last = start.last();
    this.link = start.link();
    this.latestMicros = start.latestMicros();
  }

  static Transactions of(String source, LogContext context, TopicPlace start, Budget budget) {
    return context instanceof WalContext wal
        ? new WalTransactions(source, wal, start, budget)
        : new BinlogTransactions((BinlogContext) context, start, budget);
  }

  abstract void read(Envelope record) throws SQLException, StrangeRecord;

  /** Whether the place must stay where it is, since the next run must read some records again. */
  abstract boolean isOpen();

  final void accept(ConsumerRecord<byte[], byte[]> raw) throws StrangeRecord, SQLException {
    Envelope record = envelopes.read(raw);
    if (!record.connector.isEmpty() && !record.connector.equals(connector)) {
      throw new StrangeRecord("comes from another kind of database");
    }
    bytes += record.bytes;
    Envelope delete = leaving;
    leaving = null;
    if (delete != null && raw.headers().lastHeader("__debezium.oldkey") != null) {
      delete.operation = Operation.UPDATE;
      delete.after = record.after;
      delete.incomplete |= record.incomplete;
      record = delete;
    } else {
      if (delete != null) {
        lose(
            TopicGap.CONNECTOR_JUMPED.because(
                "The connector was restarted between the two halves of a change of key."),
            false);
      }
      if (raw.headers().lastHeader("__debezium.newkey") != null) {
        leaving = record;
        return;
      }
    }
    read(record);
    if (!isOpen()) {
      resumeAt(raw.offset() + 1);
    }
  }

  /** Notes that a run may start at this offset, with what is known now. */
  final void resumeAt(long offset) {
    place = new TopicPlace(place.topicId(), offset, last, link, latestMicros);
  }

  final void add(LogEvent event) {
    events.add(event);
  }

  /** Notes that the batch now holds a write, which should not wait. */
  final void wrote(Envelope record) {
    news = true;
    if (record.incomplete) {
      lose(
          TopicGap.UNREADABLE_VALUE.because(
              "A value written to "
                  + record.table
                  + " came from the connector in a form that cannot be read."),
          false);
    }
  }

  final void lose(Blindness blindness, boolean endsTransaction) {
    events.add(new Lost(blindness, endsTransaction));
    news = true;
  }

  /** Forgets all positions, since this record may belong to another log than those before it. */
  final void jumped(Envelope record, String detail) {
    lose(TopicGap.CONNECTOR_JUMPED.because(detail), true);
    last = null;
    link = TopicPlace.NO_LINK;
    resumeAt(record.offset);
  }

  final void forgetSchemas() {
    envelopes.forgetSchemas();
  }

  final TopicPlace place() {
    return place;
  }

  /** About the heap that the batch holds. */
  final long bytes() {
    return bytes;
  }

  /** Whether the batch holds more than progress. */
  final boolean hasNews() {
    return news;
  }

  /** The batch, which ends with its place. */
  final List<LogEvent> drain() {
    List<LogEvent> batch = events;
    batch.add(place);
    events = new ArrayList<>();
    bytes = 0;
    news = false;
    return batch;
  }

  static Instant timeOf(Envelope record) {
    return Instant.EPOCH.plus(record.micros, ChronoUnit.MICROS);
  }
}
