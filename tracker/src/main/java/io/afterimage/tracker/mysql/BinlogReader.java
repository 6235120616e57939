package io.afterimage.tracker.mysql;

import io.afterimage.rules.Operation;
import io.afterimage.tracker.Json;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.Evidence;
import io.afterimage.tracker.change.Origin;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.mysql.BinlogEvent.Commit;
import io.afterimage.tracker.source.Blindness;
import io.afterimage.tracker.source.Checkpoint;
import io.afterimage.tracker.source.LogContext;
import io.afterimage.tracker.source.LogEvent;
import io.afterimage.tracker.source.LogReader;
import io.afterimage.tracker.source.Lost;
import io.afterimage.tracker.source.Reading;
import io.afterimage.tracker.source.SourceConfig;
import io.afterimage.tracker.store.Store;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Names the writer of each row in the binlog. A restart reads the open transaction again from its
 * start and leaves out what was committed, so its stamp, tags and table maps are never missed.
 */
final class BinlogReader implements LogReader {
  private final Map<String, String> settings;
  private final Optional<Blindness> lost;
  private final @Nullable Position start;
  private final StoredDefinitions definitions;
  private final Connections connections;
  private final MySqlDatabase database;
  private final BinlogContext context;
  private final String serverUuid;

  private BinlogEvent.@Nullable Passed passed;
  private int delivered;
  private Origin origin = Origin.UNKNOWN;
  private @Nullable Commit current;
  private Origin tagged = Origin.UNKNOWN;
  private @Nullable List<String> taggedWith;

  /** Takes the session over, unless it throws. */
  BinlogReader(
      Server server,
      Connection session,
      MySqlDatabase database,
      @Nullable Checkpoint checkpoint,
      Store store,
      Clock clock)
      throws SQLException {
    ServerRun run = ServerRun.of(session);
    this.serverUuid = run.uuid();
    SourceConfig config = database.config();
    boolean inKafka = config.kafka() != null;
    this.database = database;
    this.definitions = new StoredDefinitions(store, config.name());
    this.lost = checkpoint == null ? Optional.empty() : lostAt(session, run, checkpoint, inKafka);
    boolean logsCascades = LogSettings.of(session).logsCascades();
    this.context = new BinlogContext(run.scopeOf(config), run.serverId(), logsCascades, database);
    DecoderStart decoder;
    // A topic goes on whatever became of the server, but leaves the engine no tables' definitions.
    if (checkpoint == null || (!inKafka && (lost.isPresent() || checkpoint.topic() != null))) {
      definitions.clear();
      this.start = null;
      decoder =
          new DecoderStart(
              run.scopeOf(config), run.serverId(), logsCascades, 0, run.boot(), List.of());
    } else {
      Bookmark bookmark = Json.read(checkpoint.readerState(), Bookmark.class);
      this.start = checkpoint.reached();
      this.passed = new BinlogEvent.Passed(start, bookmark.fileCreated(), bookmark.boot());
      this.delivered = bookmark.delivered();
      this.origin = bookmark.origin();
      decoder =
          new DecoderStart(
              run.scopeOf(config),
              run.serverId(),
              logsCascades,
              bookmark.fileCreated(),
              bookmark.boot(),
              definitions.rewindTo(start));
    }
    this.settings =
        ConnectorSettings.of(server, decoder, Binlogs.freeReaderId(session, run.serverId()));
    Set<String> harmless =
        inKafka && Heartbeat.isAllThatIsWritten(session) ? Set.of(config.url().user()) : Set.of();
    this.connections = new Connections(session, run, config.name(), harmless, store, clock);
  }

  private static Optional<Blindness> lostAt(
      Connection session, ServerRun run, Checkpoint checkpoint, boolean inKafka)
      throws SQLException {
    String uuid =
        checkpoint.reached().file().isEmpty()
            ? ""
            : Json.read(checkpoint.readerState(), Bookmark.class).serverUuid();
    if (!uuid.equals(run.uuid())) {
      return Optional.of(
          BinlogGap.SERVER_CHANGED.because(
              "Another server answers at this address, as after a failover or restore, and its log is not the one that was being read."));
    }
    return inKafka ? Optional.empty() : Binlogs.lostAt(session, checkpoint.reached());
  }

  @Override
  public Map<String, String> connectorSettings() {
    return settings;
  }

  @Override
  public @Nullable String startOffset() {
    return start == null ? null : offsetOf(start);
  }

  @Override
  public LogContext context() {
    return context;
  }

  @Override
  public Optional<Blindness> lostBeforeStart() {
    return lost;
  }

  @Override
  public Reading read(List<LogEvent> chunks) throws SQLException {
    Position committed = passed == null ? null : passed.position();
    connections.committed(committed);
    List<BinlogEvent> events = new ArrayList<>();
    for (LogEvent chunk : chunks) {
      if (chunk instanceof BinlogEvent.Chunk decoded) {
        events.addAll(decoded.events());
      } else if (chunk instanceof Lost loss) {
        events.add(new BinlogEvent.Missed(loss.blindness()));
        if (loss.endsTransaction()) {
          events.add(new BinlogEvent.Cut());
        }
      }
    }
    // A stamp also speaks for the rows that its transaction wrote before it.
    Map<Commit, String> stamps = new HashMap<>();
    List<BinlogEvent.Defined> defined = new ArrayList<>();
    for (BinlogEvent event : events) {
      if (event instanceof BinlogEvent.Stamp stamp) {
        stamps.put(stamp.commit(), stamp.login());
      } else if (event instanceof BinlogEvent.Defined tables) {
        defined.add(tables);
      }
    }
    if (!defined.isEmpty()) {
      definitions.add(defined, current == null && delivered == 0 ? committed : null);
    }

    if (events.stream().anyMatch(BinlogEvent.Rows.class::isInstance)) {
      connections.refresh();
    }
    List<Change> changes = new ArrayList<>();
    Set<Blindness> missed = new LinkedHashSet<>();
    for (BinlogEvent event : events) {
      if (event instanceof BinlogEvent.Rows rows && rows.ordinal() > delivered) {
        attribute(rows, stamps.get(rows.commit()));
        add(rows, changes);
      } else if (event instanceof BinlogEvent.Stamp stamp) {
        stamped(stamp.commit(), stamp.login());
      } else if (event instanceof BinlogEvent.Passed place) {
        pass(place);
      } else if (event instanceof BinlogEvent.Missed gap) {
        missed.add(gap.blindness());
      } else if (event instanceof BinlogEvent.Cut) {
        current = null;
        delivered = 0;
      }
    }
    return new Reading(changes, List.copyOf(missed), delivered > 0, checkpoint());
  }

  private void attribute(BinlogEvent.Rows rows, @Nullable String stamp) throws SQLException {
    Commit commit = rows.commit();
    if (stamp != null) {
      stamped(commit, stamp);
    } else if (!commit.equals(current)) {
      // After a restart the rest of a transaction keeps the name that its start was given.
      enter(
          commit,
          delivered > 0
              ? origin
              : connections.originOf(commit, rows.operation() != Operation.TRUNCATE));
    }
    if (!rows.tags().equals(taggedWith)) {
      taggedWith = rows.tags();
      tagged =
          taggedWith.isEmpty()
              ? origin
              : new Origin(
                  origin.evidence(),
                  origin.logins(),
                  Stream.concat(taggedWith.stream(), origin.tags().stream()).toList());
    }
  }

  private void stamped(Commit commit, String login) {
    if (!commit.equals(current) || origin.evidence() != Evidence.STAMP) {
      enter(commit, new Origin(Evidence.STAMP, List.of(login), connections.programOf(commit)));
    }
  }

  private void enter(Commit commit, Origin writer) {
    current = commit;
    if (!writer.equals(origin)) {
      origin = writer;
      taggedWith = null;
    }
  }

  private void add(BinlogEvent.Rows rows, List<Change> changes) {
    Commit commit = rows.commit();
    long transaction =
        ((long) commit.position().file().hashCode() << 40) ^ commit.position().offset();
    for (BinlogEvent.Images row : rows.rows()) {
      changes.add(
          new Change(
              rows.table(),
              rows.operation(),
              row.before(),
              row.after(),
              tagged,
              rows.cause(),
              commit.position(),
              commit.time(),
              transaction));
    }
    delivered = rows.ordinal();
  }

  private void pass(BinlogEvent.Passed place) {
    if (passed == null || !passed.equals(place)) {
      passed = place;
      current = null;
      delivered = 0;
    }
  }

  private @Nullable Checkpoint checkpoint() {
    if (passed == null) {
      return null;
    }
    Origin open =
        delivered == 0 ? Origin.UNKNOWN : new Origin(origin.evidence(), origin.logins(), List.of());
    Bookmark bookmark =
        new Bookmark(serverUuid, passed.fileCreated(), passed.boot(), delivered, open);
    return new Checkpoint(passed.position(), offsetOf(passed.position()), Json.write(bookmark));
  }

  private static String offsetOf(Position position) {
    return Json.write(new Offset(position.file(), position.offset()));
  }

  @Override
  public void close() {
    connections.close();
    database.hangUp();
  }

  record Offset(String file, long pos) {}
}
