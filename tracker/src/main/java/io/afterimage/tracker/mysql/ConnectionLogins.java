package io.afterimage.tracker.mysql;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Comparators;
import com.google.common.collect.Maps;
import io.afterimage.core.job.JobRunner;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.rules.Client;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.Evidence;
import io.afterimage.tracker.change.Origin;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.change.UnplacedWrite;
import io.afterimage.tracker.change.WriteGroup;
import io.afterimage.tracker.mysql.binlog.BinlogEvent;
import io.afterimage.tracker.mysql.binlog.BinlogEvent.Commit;
import io.afterimage.tracker.source.LogEvent;
import io.afterimage.tracker.source.SourceConfig;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Joins the connection ids in the log to logins. The stream's thread calls it. */
final class ConnectionLogins implements AutoCloseable {
  /** An ending connection shows no login for a moment, and then goes. */
  private static final int POLLS_PER_WRITE = 3;

  /** How many batches may wait in memory for the log that follows them. */
  private static final int MOST_HELD = 3;

  /** A connection with more unnamed writes than this is described by its first ones. */
  private static final int MOST_POSSIBILITIES = 20;

  private final ConnectionPoller poller;
  private final ConnectionAccounting accounting;
  private final KnownConnections known;
  private final TableAccessReader access;
  private final UnseenConnections unseen;
  private final boolean inKafka;

  /** Logins that write only a heartbeat, and so are never candidates. */
  private final Set<String> harmless;

  private List<LogEvent> held = new ArrayList<>();
  private int batchesHeld;

  /**
   * Takes the session over.
   *
   * @param handovers what {@link #handoversAt} said of the place where the log will be read from;
   *     null if that is its end
   */
  ConnectionLogins(
      SourceConfig config,
      Connection session,
      ServerBoot run,
      boolean logsCascades,
      @Nullable Long handovers,
      StateDatabase state,
      Clock clock)
      throws SQLException {
    inKafka = config.kafka() != null;
    ConnectionQueries queries = new ConnectionQueries(session, inKafka);
    known = new KnownConnections(state, config.name(), run);
    poller = new ConnectionPoller(session, queries, run, known, handovers, clock);
    accounting = poller.accounting();
    access = new TableAccessReader(session, queries, run.scopeOf(config));
    unseen = new UnseenConnections(accounting.latest().head(), known::has, inKafka && logsCascades);
    harmless =
        inKafka && HeartbeatTable.isOnlyWritableTable(session)
            ? Set.of(config.url().user())
            : Set.of();
  }

  void start(JobRunner jobs, String source) {
    poller.start(jobs, source);
  }

  /**
   * Takes the events that have arrived, and returns those that can be named now. They wait while
   * the log that the server has already written may yet tell a write's candidates apart. A topic's
   * never do, since its position is stored with each batch.
   */
  List<LogEvent> release(List<LogEvent> events, @Nullable Position committed) throws SQLException {
    synchronized (poller) {
      poller.committed(committed);
      if (events.stream().anyMatch(BinlogEvent.Rows.class::isInstance)) {
        poller.refresh();
      }
      events.forEach(unseen::note);
      held.addAll(events);
      if (!inKafka && batchesHeld < MOST_HELD && needsMoreLog()) {
        batchesHeld++;
        return List.of();
      }
      List<LogEvent> released = held;
      held = new ArrayList<>();
      batchesHeld = 0;
      return released;
    }
  }

  private boolean needsMoreLog() throws SQLException {
    Set<Long> asked = new HashSet<>();
    for (LogEvent event : held) {
      if (event instanceof BinlogEvent.Rows rows) {
        UnseenConnection connection = unseen.get(rows.commit().connection());
        if (connection != null && connection.login == null && asked.add(connection.id)) {
          Span life = lifeOf(rows.commit());
          if (life != null
              && !unseen.hasRead(life.to())
              && candidates(life, connection).size() > 1) {
            return true;
          }
        }
      }
    }
    return false;
  }

  /** To be stored with a position in the log, so that later writes are named after a restart. */
  long handoversAt(Position position) {
    synchronized (poller) {
      return accounting.handoversAt(position);
    }
  }

  /** Who had the connection, with its program's name as the only tag. */
  Origin originOf(Commit commit) throws SQLException {
    synchronized (poller) {
      KnownConnections.Key key = known.keyOf(commit.boot(), commit.connection());
      if (commit.connection() == Commit.FOREIGN || key == null) {
        return Origin.UNKNOWN;
      }
      boolean thisBoot = known.isOfThisBoot(key);
      UnseenConnection connection = thisBoot ? unseen.get(key.id()) : null;
      Span life = connection == null ? null : lifeOf(commit);
      if (connection != null && life != null) {
        List<String> candidates = placed(candidates(life, connection), connection);
        Origin origin = origin(Evidence.ACCOUNTING, candidates, life.client());
        if (origin.logins().size() == 1) {
          connection.login = candidates.get(0);
        }
        return origin;
      }
      List<String> logins = known.loginsOf(key);
      // The counts of an earlier boot are gone, so it is trusted only if it had shown no handover.
      // In a topic a replayed write bears its first time, and so seems to be of an earlier boot.
      boolean sure =
          thisBoot
              ? !logins.isEmpty() && accounting.wasSeenAs(logins, commit)
              : !inKafka && accounting.handoversAtStart() == 0;
      return sure ? origin(Evidence.CONNECTION, logins, poller.clientOf(commit)) : Origin.UNKNOWN;
    }
  }

  /** Who the stamp names, with what is known of the client. */
  Origin originOf(BinlogEvent.Stamp stamp) throws SQLException {
    synchronized (poller) {
      Commit commit = stamp.commit();
      Span life = unseen.get(commit.connection()) == null ? null : lifeOf(commit);
      Client client = life == null ? poller.clientOf(commit) : life.client();
      return origin(
          Evidence.STAMP,
          List.of(stamp.login()),
          client.address() == null ? Client.of(client.name(), stamp.host()) : client);
    }
  }

  private static Origin origin(Evidence evidence, List<String> logins, Client client) {
    if (logins.isEmpty() || !logins.stream().allMatch(BinlogEvent::isLogin)) {
      return Origin.UNKNOWN;
    }
    String program = requireNonNullElse(client.name(), "");
    return new Origin(evidence, logins, program.isEmpty() ? List.of() : List.of(program), client);
  }

  /** Null if a poll has seen the connection, or it will not end. */
  private @Nullable Span lifeOf(Commit commit) throws SQLException {
    for (int polls = 0; !known.has(commit.connection()); polls++) {
      Span life = accounting.lifeOf(commit);
      if (life != null) {
        // Every failed login counts under the empty one, so only statements make that a candidate.
        return life.withLogins(
            Maps.filterKeys(
                life.logins(),
                login -> !harmless.contains(login) && (life.counted() || !login.isEmpty())));
      } else if (polls == POLLS_PER_WRITE) {
        break;
      }
      poller.poll();
    }
    return null;
  }

  private List<String> candidates(Span life, UnseenConnection connection) throws SQLException {
    List<String> counted = WriterInference.candidates(life, connection, TableAccess.UNKNOWN);
    return counted.size() < 2
        ? counted
        : WriterInference.candidates(life, connection, access.during(life));
  }

  /** The candidate that certainly wrote, if no other connection can be its own; else all. */
  private List<String> placed(List<String> candidates, UnseenConnection connection)
      throws SQLException {
    if (candidates.size() < 2 || inKafka) {
      return candidates;
    }
    List<String> placed = new ArrayList<>();
    for (Span visit : poller.visits()) {
      if (visit.contains(connection.first)
          && candidates.contains(WriterInference.visitor(visit))
          && connectionsOf(visit).equals(List.of(connection))) {
        placed.add(WriterInference.visitor(visit));
      }
    }
    return placed.size() == 1 ? placed : candidates;
  }

  private List<UnseenConnection> connectionsOf(Span visit) throws SQLException {
    List<UnseenConnection> writing = unseen.writingIn(visit);
    return writing.stream().allMatch(each -> each.login != null)
        ? List.of()
        : WriterInference.connectionsOf(visit, writing, access.during(visit), !inKafka);
  }

  /** Takes a transaction's changes for which no one login was named. */
  void leftUnnamed(Commit commit, List<Change> changes) {
    UnseenConnection connection = unseen.get(commit.connection());
    if (connection != null) {
      WriteGroup.of(changes).stream()
          .limit(MOST_POSSIBILITIES - connection.unnamed.size())
          .forEach(group -> connection.unnamed.add(UnplacedWrite.Possibility.of(group)));
    }
  }

  /** Closes the visits whose writes have all been delivered, and returns those left unnamed. */
  List<UnplacedWrite> passed(Position position) throws SQLException {
    synchronized (poller) {
      List<UnplacedWrite> unplaced = new ArrayList<>();
      Deque<Span> visits = poller.visits();
      while (!visits.isEmpty() && !visits.element().to().isAfter(position)) {
        Span visit = visits.remove();
        String login = WriterInference.visitor(visit);
        List<UnseenConnection> possible =
            harmless.contains(login) || !BinlogEvent.isLogin(login)
                ? List.of()
                : connectionsOf(visit);
        if (!possible.isEmpty() && possible.stream().allMatch(each -> each.login == null)) {
          unplaced.add(
              new UnplacedWrite(
                  origin(Evidence.ACCOUNTING, List.of(login), Client.UNKNOWN),
                  possible.stream().map(each -> List.copyOf(each.unnamed)).toList()));
        }
      }
      unseen.forgetUpTo(
          visits.stream()
              .map(Span::from)
              .reduce(Comparators.min(position, accounting.earliestVisit()), Comparators::min));
      return unplaced;
    }
  }

  @Override
  public void close() {
    poller.close();
  }
}
