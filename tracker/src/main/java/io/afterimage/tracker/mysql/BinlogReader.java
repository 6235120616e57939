package io.afterimage.tracker.mysql;

import io.afterimage.core.Json;
import io.afterimage.core.state.Keyring;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.Evidence;
import io.afterimage.tracker.change.Origin;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.change.UnplacedWrite;
import io.afterimage.tracker.jdbc.SharedSession;
import io.afterimage.tracker.mysql.binlog.BinlogConnector;
import io.afterimage.tracker.mysql.binlog.BinlogEvent;
import io.afterimage.tracker.mysql.binlog.BinlogEvent.Commit;
import io.afterimage.tracker.mysql.binlog.BinlogGap;
import io.afterimage.tracker.mysql.binlog.DecoderStart;
import io.afterimage.tracker.mysql.binlog.GtidPlace;
import io.afterimage.tracker.mysql.binlog.MySqlConnectorSettings;
import io.afterimage.tracker.source.Checkpoint;
import io.afterimage.tracker.source.GapCause;
import io.afterimage.tracker.source.LogEvent;
import io.afterimage.tracker.source.LogReader;
import io.afterimage.tracker.source.LostWrites;
import io.afterimage.tracker.source.ReadResult;
import io.afterimage.tracker.source.SourceConfig;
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
  /**
   * What is kept beside a checkpoint's position, which always lies between transactions.
   *
   * @param fileCreated see {@code BinlogEvent.Boundary}
   * @param boot likewise
   * @param delivered the last ordinal that is committed of the transaction after the position
   * @param origin of that transaction, without tags, if any of it is committed
   * @param handovers see {@link ConnectionLogins#handoversAt}
   */
  record BinlogProgress(
      String serverUuid,
      long fileCreated,
      long boot,
      int delivered,
      Origin origin,
      long handovers) {
    BinlogProgress inAnotherFile() {
      return new BinlogProgress(serverUuid, 0, boot, 0, Origin.UNKNOWN, handovers);
    }
  }

  private final Map<String, String> settings;
  private final Optional<GapCause> lost;
  private final StoredDefinitions definitions;
  private final ConnectionLogins connections;
  private final SharedSession shared;
  private final OversizedEventSkipper skipper;
  private final String serverUuid;

  private BinlogEvent.@Nullable Boundary boundary;
  private int delivered;
  private Origin origin = Origin.UNKNOWN;
  private @Nullable Commit current;
  private Origin tagged = Origin.UNKNOWN;
  private @Nullable List<String> taggedWith;

  private BinlogReader(
      String serverUuid,
      Optional<GapCause> lost,
      Map<String, String> settings,
      StoredDefinitions definitions,
      ConnectionLogins connections,
      SharedSession shared,
      OversizedEventSkipper skipper) {
    this.serverUuid = serverUuid;
    this.lost = lost;
    this.settings = settings;
    this.definitions = definitions;
    this.connections = connections;
    this.shared = shared;
    this.skipper = skipper;
  }

  /** Takes the session over, unless it throws. */
  static BinlogReader open(
      SourceConfig config,
      MySqlEndpoint endpoint,
      Connection session,
      SharedSession shared,
      OversizedEventSkipper skipper,
      @Nullable Checkpoint checkpoint,
      StateDatabase state,
      Keyring keyring,
      Clock clock)
      throws SQLException {
    ServerBoot run = ServerBoot.of(session);
    boolean inKafka = config.kafka() != null;
    Optional<GapCause> lost =
        checkpoint == null ? Optional.empty() : lostAt(session, run, checkpoint, inKafka);
    Position start = null;
    BinlogProgress progress = new BinlogProgress(run.uuid(), 0, run.boot(), 0, Origin.UNKNOWN, 0);
    // A topic is read on whatever became of the server. The embedded engine starts afresh if the
    // log is lost, and after a switch from Kafka, which stores no table definitions.
    if (checkpoint != null && (inKafka || (lost.isEmpty() && checkpoint.topic() == null))) {
      start = checkpoint.reached();
      progress = Json.read(checkpoint.readerState(), BinlogProgress.class);
      Optional<Position> beyond = skipper.beyond(session, start);
      if (beyond.isPresent()) {
        lost = Optional.of(BinlogGap.oversized(start));
        start = beyond.get();
        progress = progress.inAnotherFile();
      }
    }
    StoredDefinitions definitions = new StoredDefinitions(state, keyring, config.name());
    LogSettings logged = LogSettings.of(session);
    DecoderStart decoder =
        new DecoderStart(
            run.scopeOf(config),
            run.serverId(),
            logged.logsCascades(),
            logged.hosting().logsHiddenColumns(),
            progress.fileCreated(),
            progress.boot(),
            definitions.rewindTo(start),
            start == null ? null : GtidPlace.of(checkpoint));
    long readerId = BinlogQueries.freeReaderId(session, run.serverId());
    Map<String, String> settings =
        MySqlConnectorSettings.embedded(endpoint.debeziumSettings(), decoder, readerId);
    Long handovers = start == null && !inKafka ? null : progress.handovers();
    ConnectionLogins connections =
        new ConnectionLogins(config, session, run, logged.logsCascades(), handovers, state, clock);
    connections.start(state.jobs(), config.name());
    BinlogReader reader =
        new BinlogReader(run.uuid(), lost, settings, definitions, connections, shared, skipper);
    if (start != null) {
      reader.boundary = new BinlogEvent.Boundary(start, progress.fileCreated(), progress.boot());
      reader.delivered = progress.delivered();
      reader.origin = progress.origin();
    }
    return reader;
  }

  private static Optional<GapCause> lostAt(
      Connection session, ServerBoot run, Checkpoint checkpoint, boolean inKafka)
      throws SQLException {
    String uuid =
        checkpoint.reached().file().isEmpty()
            ? ""
            : Json.read(checkpoint.readerState(), BinlogProgress.class).serverUuid();
    if (!uuid.equals(run.uuid())) {
      return Optional.of(
          BinlogGap.SERVER_CHANGED.because(
              "Another server answered at this address, as after a failover or restore, and its log was not the one that had been read."));
    }
    return inKafka ? Optional.empty() : BinlogQueries.lostAt(session, checkpoint.reached());
  }

  @Override
  public Map<String, String> connectorSettings() {
    return settings;
  }

  @Override
  public @Nullable String startOffset() {
    return boundary == null ? null : offsetOf(boundary.position());
  }

  @Override
  public Optional<GapCause> lostBeforeStart() {
    return lost;
  }

  @Override
  public ReadResult read(List<LogEvent> chunks) throws SQLException {
    Position committed = boundary == null ? null : boundary.position();
    List<LogEvent> arrived = new ArrayList<>();
    for (LogEvent event : chunks) {
      arrived.addAll(event instanceof BinlogEvent.Chunk chunk ? chunk.events() : List.of(event));
    }
    List<LogEvent> events = connections.release(arrived, committed);
    // A stamp also speaks for the rows that its transaction wrote before it.
    Map<Commit, BinlogEvent.Stamp> stamps = new HashMap<>();
    List<BinlogEvent.Defined> defined = new ArrayList<>();
    for (LogEvent event : events) {
      if (event instanceof BinlogEvent.Stamp stamp) {
        stamps.put(stamp.commit(), stamp);
      } else if (event instanceof BinlogEvent.Defined tables) {
        defined.add(tables);
      }
    }
    if (!defined.isEmpty()) {
      definitions.add(defined, current == null && delivered == 0 ? committed : null);
    }

    List<Change> changes = new ArrayList<>();
    Set<GapCause> missed = new LinkedHashSet<>();
    for (LogEvent event : events) {
      if (event instanceof BinlogEvent.Rows rows && rows.ordinal() > delivered) {
        attribute(rows, stamps.get(rows.commit()));
        add(rows, changes);
      } else if (event instanceof BinlogEvent.Stamp stamp) {
        stamped(stamp);
      } else if (event instanceof BinlogEvent.Boundary place) {
        pass(place);
      } else if (event instanceof LostWrites loss) {
        missed.add(loss.gap());
        if (loss.endsTransaction()) {
          current = null;
          delivered = 0;
        }
      }
    }
    List<UnplacedWrite> unplaced =
        boundary == null ? List.of() : connections.passed(boundary.position());
    return new ReadResult(changes, unplaced, List.copyOf(missed), delivered > 0, checkpoint());
  }

  private void attribute(BinlogEvent.Rows rows, BinlogEvent.@Nullable Stamp stamp)
      throws SQLException {
    Commit commit = rows.commit();
    if (stamp != null) {
      stamped(stamp);
    } else if (!commit.equals(current)) {
      // After a restart the rest of a transaction keeps the name that its start was given.
      enter(commit, delivered > 0 ? origin : connections.originOf(commit));
    }
    if (!rows.tags().services().equals(taggedWith)) {
      taggedWith = rows.tags().services();
      List<String> tags = Stream.concat(taggedWith.stream(), origin.tags().stream()).toList();
      tagged = taggedWith.isEmpty() ? origin : origin.withTags(tags);
    }
  }

  private void stamped(BinlogEvent.Stamp stamp) throws SQLException {
    if (!stamp.commit().equals(current) || origin.evidence() != Evidence.STAMP) {
      enter(stamp.commit(), connections.originOf(stamp));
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
    for (BinlogEvent.RowImages row : rows.rows()) {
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
              transaction,
              commit.gtid(),
              rows.tags().code()));
    }
    if (origin.logins().size() != 1) {
      int end = changes.size();
      connections.leftUnnamed(commit, changes.subList(end - rows.rows().size(), end));
    }
    delivered = rows.ordinal();
  }

  private void pass(BinlogEvent.Boundary place) {
    if (!place.equals(boundary)) {
      boundary = place;
      current = null;
      delivered = 0;
    }
  }

  private @Nullable Checkpoint checkpoint() {
    if (boundary == null) {
      return null;
    }
    Origin open =
        delivered == 0 ? Origin.UNKNOWN : new Origin(origin.evidence(), origin.logins(), List.of());
    BinlogProgress progress =
        new BinlogProgress(
            serverUuid,
            boundary.fileCreated(),
            boundary.boot(),
            delivered,
            open,
            connections.handoversAt(boundary.position()));
    return new Checkpoint(boundary.position(), offsetOf(boundary.position()), Json.write(progress));
  }

  private static String offsetOf(Position position) {
    return Json.write(BinlogConnector.offsetOf(position));
  }

  @Override
  public void failed(Throwable failure) {
    if (boundary != null) {
      skipper.failed(boundary.position(), failure);
    }
  }

  @Override
  public void close() {
    connections.close();
    shared.close();
  }
}
