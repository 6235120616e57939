package io.afterimage.tracker.postgres;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.afterimage.core.Json;
import io.afterimage.core.state.postgres.PostgresEndpoint;
import io.afterimage.rules.Operation;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.jdbc.SharedSession;
import io.afterimage.tracker.postgres.wal.PostgresConnectorSettings;
import io.afterimage.tracker.postgres.wal.WalConnector;
import io.afterimage.tracker.postgres.wal.WalEvent;
import io.afterimage.tracker.source.Checkpoint;
import io.afterimage.tracker.source.GapCause;
import io.afterimage.tracker.source.LogEvent;
import io.afterimage.tracker.source.LogReader;
import io.afterimage.tracker.source.LostWrites;
import io.afterimage.tracker.source.ReadResult;
import io.afterimage.tracker.source.SourceConfig;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Joins stamps to rows, and resumes exactly.
 *
 * <p>A row's own LSN orders nothing: rows of a COPY share one, and transactions arrive in commit
 * order. So everything goes by the <em>boundary</em>, the end of the latest commit. The server
 * replays whole transactions from there, Debezium confirms the slot no further, and the writes of
 * an open transaction that were already stored are counted off here.
 */
final class WalReader implements LogReader {
  private static final String GAP_PREFIX = "afterimage.gap";

  /** The log does not say when a table is dropped, so a run keeps the description of each. */
  private static final int MOST_NEW_TABLES = 1000;

  private final SourceConfig config;
  private final PostgresEndpoint endpoint;
  private final SharedSession session;
  private final WalStart start;
  private final BadWriteSkipper skipper;
  private final KnownTables known;
  private final StampInterpreter stamps = new StampInterpreter();
  private final Cache<TableShape, StreamedTable> tables =
      Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();

  private long newTables;
  private volatile boolean spent;
  private long boundary;
  private WalProgress stored;
  private @Nullable OpenTransaction open;

  /** The transaction after the boundary. */
  private static final class OpenTransaction {
    final long id;
    final String xid;
    final Position position;
    final Instant time;
    long writes;
    long writtenAt;

    /** A delete that the next write may show to be half of a move between partitions. */
    @Nullable Change leaving;

    /** Truncating a partitioned table logs a truncation of each partition, all at one LSN. */
    final Set<List<Long>> truncated = new HashSet<>();

    OpenTransaction(WalEvent.Begin begin, long boundary) {
      id = begin.transaction();
      xid = Long.toString(id);
      // Just past the boundary, which is where head() leaves its mark.
      position = new Position("", boundary + 1);
      time = begin.committed();
    }
  }

  WalReader(
      SourceConfig config,
      PostgresEndpoint endpoint,
      SharedSession session,
      WalStart start,
      BadWriteSkipper skipper,
      KnownTables known) {
    this.known = known;
    this.config = config;
    this.endpoint = endpoint;
    this.session = session;
    this.start = start;
    this.skipper = skipper;
    this.boundary = start.boundary().offset();
    this.stored = start.progress();
  }

  @Override
  public Map<String, String> connectorSettings() {
    return PostgresConnectorSettings.embedded(endpoint, ReplicationSlot.nameFor(config));
  }

  @Override
  public String startOffset() {
    return Json.write(WalConnector.offsetOf(boundary));
  }

  @Override
  public Optional<GapCause> lostBeforeStart() {
    return Optional.ofNullable(start.lost()).map(WalGap::cause);
  }

  @Override
  public boolean followsFailover() {
    return start.failedOver();
  }

  @Override
  public ReadResult read(List<LogEvent> events) throws SQLException {
    List<Change> changes = new ArrayList<>(events.size());
    List<GapCause> missed = new ArrayList<>();
    for (LogEvent event : events) {
      if (event instanceof WalEvent.Write write) {
        read(write, requireNonNull(open), changes);
      } else if (event instanceof WalEvent.Begin begin) {
        open = new OpenTransaction(begin, boundary);
      } else if (event instanceof WalEvent.Message message) {
        read(message, missed);
      } else if (event instanceof LostWrites lost) {
        missed.add(lost.gap());
        if (lost.endsTransaction()) {
          endTransaction(changes);
          stored = stored.betweenTransactions();
        }
      } else if (event instanceof WalEvent.Boundary end && isBoundary(end)) {
        endTransaction(changes);
        boundary = end.lsn();
        spent = newTables > MOST_NEW_TABLES && config.kafka() == null;
      }
    }
    known.storeAnnounced();
    if (open != null) {
      long done = open.writes - (open.leaving == null ? 0 : 1);
      stored =
          stored.within(
              open.id,
              Math.max(done, alreadyStored(open)),
              Math.max(open.writtenAt, stored.writtenAt()));
    }
    Checkpoint reached =
        new Checkpoint(new Position("", boundary), startOffset(), Json.write(stored));
    return new ReadResult(changes, List.of(), missed, open != null, reached);
  }

  /** From Kafka every boundary counts: repeats are filtered out, and LSNs fall after a restore. */
  private boolean isBoundary(WalEvent.Boundary end) {
    return end.lsn() > boundary || config.kafka() != null;
  }

  private void endTransaction(List<Change> changes) {
    stamps.forget();
    if (open != null) {
      if (open.leaving != null) {
        changes.add(open.leaving);
      }
      open = null;
      stored = stored.betweenTransactions();
    }
  }

  private void read(WalEvent.Message message, List<GapCause> missed) {
    if (message.prefix().equals(StampInterpreter.PREFIX)) {
      stamps.read(message.content());
    } else if (message.prefix().equals(GAP_PREFIX)) {
      TableGap.announced(config, message.content()).ifPresent(missed::add);
    } else if (message.prefix().equals(KnownTables.PREFIX)) {
      newTables++;
      known.announced(message.content()).ifPresent(missed::add);
    }
  }

  private void read(WalEvent.Write write, OpenTransaction transaction, List<Change> changes)
      throws SQLException {
    StreamedTable table = tableOf(write.table());
    Operation operation = write.operation();
    boolean repeated =
        operation == Operation.TRUNCATE
            && !transaction.truncated.add(List.of(table.root(), write.lsn()));
    transaction.writtenAt = write.lsn();
    if (++transaction.writes <= alreadyStored(transaction) || repeated) {
      return;
    }

    Row before = table.oldRowOf(write.before());
    Row after = table.rowOf(write.after());
    Change leaving = transaction.leaving;
    transaction.leaving = null;
    if (leaving != null
        && leaving.before() != null
        && operation == Operation.INSERT
        && leaving.table().name().equals(table.shape().name())) {
      operation = Operation.UPDATE;
      before = table.rowFrom(leaving.table(), leaving.before());
    } else if (leaving != null) {
      changes.add(leaving);
    }
    if (operation == Operation.UPDATE && before == null && after != null) {
      before = table.unknownBefore(after);
    }
    Change change =
        new Change(
            table.shape(),
            operation,
            before,
            after,
            stamps.origin(),
            stamps.causeOf(operation, table),
            transaction.position,
            transaction.time,
            boundary,
            transaction.xid,
            stamps.code());
    if (operation == Operation.DELETE && stamps.moving()) {
      transaction.leaving = change;
    } else {
      changes.add(change);
    }
  }

  private long alreadyStored(OpenTransaction transaction) {
    return transaction.id == stored.transaction() ? stored.writes() : 0;
  }

  /** The server describes a table anew whenever it is altered, attached or detached. */
  private StreamedTable tableOf(TableShape logged) throws SQLException {
    StreamedTable table = tables.getIfPresent(logged);
    if (table == null) {
      table =
          session.query(sql -> StreamedTable.lookUp(sql, logged, known.lastKnownAs(logged.name())));
      tables.put(logged, table);
    }
    return table;
  }

  @Override
  public boolean isSpent() {
    return spent;
  }

  @Override
  public void failed(Throwable failure) {
    skipper.failed(boundary, failure);
  }

  @Override
  public void close() {
    session.close();
  }
}
