package io.afterimage.tracker.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import com.google.common.collect.Range;
import io.afterimage.rules.Operation;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.mysql.binlog.BinlogEvent.Commit;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

/**
 * Random histories of connections, statements, changes of user and polls, counted as MySQL counts
 * them. {@link SeededWritersTest} checks on a real server that it does count so.
 */
class ConnectionAccountingTest {
  private static final List<String> LOGINS = List.of("a", "b", "c", "d");

  private static final class Session {
    long id;
    String login;
    boolean open = true;
    boolean tool;
    boolean greeted;
    final Map<Counter, Long> counts = new EnumMap<>(Map.of(Counter.CONNECTIONS, 1L));
    final List<String> seenAs = new ArrayList<>();
    UnseenConnection logged;

    void count(Map<Counter, Long> more) {
      more.forEach((counter, count) -> counts.merge(counter, count, Long::sum));
    }
  }

  private record Write(Commit commit, Session session, String login) {}

  private Random random;
  private List<Session> sessions;
  private List<Write> writes;
  private long now;
  private long handovers;
  private int changesInAHundred;
  private int namedSeen;
  private int namedUnseen;
  private int visitsFound;
  private int toolsFound;

  @Test
  void theTrueLoginIsNeverRuledOutAndEveryVisitorDidWrite() {
    for (int seed = 0; seed < 500; seed++) {
      play(seed);
    }
    assertThat(List.of(namedSeen, namedUnseen, visitsFound, toolsFound))
        .allMatch(count -> count > 100);
  }

  private void play(int seed) {
    random = new Random(seed);
    sessions = new ArrayList<>();
    writes = new ArrayList<>();
    handovers = 0;
    changesInAHundred = seed % 3 * 3;
    ConnectionAccounting accounting = new ConnectionAccounting(poll(), 0);
    List<Span> visits = new ArrayList<>();
    for (int step = 0; step < 200; step++) {
      List<Session> open = sessions.stream().filter(session -> session.open).toList();
      int dice = random.nextInt(100);
      if (dice < 8) {
        visits.addAll(accounting.add(poll()));
      } else if (dice < 25 || open.isEmpty()) {
        Session session = new Session();
        session.id = sessions.size() + 1L;
        session.login = pick(LOGINS);
        session.tool = random.nextInt(4) > 0;
        session.greeted = session.tool && random.nextInt(4) > 0;
        sessions.add(session);
      } else if (dice < 25 + changesInAHundred) {
        changeUser(pick(open));
      } else if (dice < 60) {
        pick(open).open = false;
      } else {
        execute(pick(open));
      }
    }
    visits.addAll(accounting.add(poll()));
    writes.forEach(write -> check(seed, accounting, write));
    visits.forEach(visit -> check(seed, visit));
  }

  private void check(int seed, ConnectionAccounting accounting, Write write) {
    List<String> logins = write.session().seenAs;
    if (logins.isEmpty()) {
      Span life = accounting.lifeOf(write.commit());
      logins = WriterInference.candidates(life, write.session().logged, TableAccess.UNKNOWN);
      namedUnseen += logins.size() == 1 ? 1 : 0;
      if (life.client().interactive()) {
        toolsFound++;
        assertThat(write.session().tool).as("seed %d, %s", seed, write.commit()).isTrue();
      }
    } else if (accounting.wasSeenAs(logins, write.commit())) {
      namedSeen++;
    } else {
      return;
    }
    if (!logins.isEmpty()) {
      assertThat(logins).as("seed %d, %s", seed, write.commit()).contains(write.login());
    }
  }

  private void check(int seed, Span visit) {
    visitsFound++;
    List<Write> unseen =
        writes.stream()
            .filter(write -> visit.contains(write.commit().position()))
            .filter(write -> write.session().seenAs.isEmpty())
            .toList();
    List<UnseenConnection> possible =
        WriterInference.connectionsOf(
            visit,
            unseen.stream().map(write -> write.session().logged).toList(),
            TableAccess.UNKNOWN,
            true);
    assertThat(unseen)
        .as("seed %d, %s", seed, visit)
        .anyMatch(
            write ->
                write.login().equals(WriterInference.visitor(visit))
                    && possible.contains(write.session().logged));
  }

  private void changeUser(Session session) {
    session.login = pick(LOGINS);
    session.count(LoginCounters.ofStatements("statement/com/Change user", 1, 0, 0));
    handovers++;
  }

  private void execute(Session session) {
    session.greeted = session.tool;
    Operation operation = pick(List.of(Operation.INSERT, Operation.UPDATE, Operation.DELETE));
    String kind = pick(List.of("com/Execute", "sql/" + operation.name().toLowerCase(Locale.ROOT)));
    long rows = 1L + random.nextInt(2);
    int fate = random.nextInt(8);
    boolean failsHalfway = fate == 0;
    boolean changesNothing = fate == 1;
    boolean rolledBack = fate == 2;
    session.count(
        LoginCounters.ofStatements(
            "statement/" + kind, 1, failsHalfway ? 0 : rows, failsHalfway ? 1 : 0));
    session.count(
        Map.of(
            Counter.LOG_EVENTS, changesNothing ? 0L : 4L,
            Counter.ROLLBACKS, rolledBack || failsHalfway ? 1L : 0L));
    if (!changesNothing && !rolledBack) {
      now++;
      Commit commit = new Commit(head(), Instant.ofEpochSecond(now), session.id, 0, now, null);
      writes.add(new Write(commit, session, session.login));
      if (session.logged == null) {
        session.logged = new UnseenConnection(session.id, head());
      }
      session.logged.rows.merge(new UnseenConnection.Write(null, operation), rows, Long::sum);
    }
  }

  private ConnectionSnapshot poll() {
    now++;
    Map<Long, String> open = new HashMap<>();
    for (Session session : sessions) {
      if (session.open) {
        // A connection that has done nothing yet may still be logging in.
        boolean loggingIn =
            session.counts.size() == 1 && session.seenAs.isEmpty() && random.nextInt(4) == 0;
        open.put(session.id, loggingIn ? "" : session.login);
        if (!loggingIn) {
          session.seenAs.add(session.login);
        }
      }
    }
    // A poll takes time, in which connections go on changing their user.
    long handoversBefore = handovers;
    Set<Long> neverChanged = new HashSet<>();
    for (Session session : sessions) {
      if (session.open && random.nextInt(100) < changesInAHundred) {
        changeUser(session);
      } else if (session.open && !session.counts.containsKey(Counter.USER_CHANGES)) {
        neverChanged.add(session.id);
      }
    }
    Map<String, LoginCounters> logins =
        Maps.toMap(LOGINS, login -> LoginCounters.of(read(login, true), read(login, false)));
    return new ConnectionSnapshot(
        now,
        now,
        open,
        neverChanged,
        logins,
        head(),
        Range.closed(handoversBefore, handovers),
        Range.closed(
            sessions.stream().filter(each -> each.greeted).count(),
            sessions.stream().filter(each -> each.greeted || (each.tool && each.open)).count()),
        true,
        new ConnectionSnapshot.Status(sessions.size(), 0, 0, 0, 0));
  }

  /** A torn reading misses an ended connection, or has it twice. */
  private Map<Counter, Long> read(String login, boolean mayTear) {
    Map<Counter, Long> sum = new EnumMap<>(Counter.class);
    for (Session session : sessions) {
      if (session.login.equals(login)) {
        long times = mayTear && !session.open && random.nextInt(100) == 0 ? pick(List.of(0, 2)) : 1;
        session.counts.forEach((counter, count) -> sum.merge(counter, count * times, Long::sum));
        sum.merge(Counter.OPEN_CONNECTIONS, session.open ? 1L : 0L, Long::sum);
      }
    }
    return sum;
  }

  private Position head() {
    return new Position("binlog.1", now);
  }

  private <T> T pick(List<T> list) {
    return list.get(random.nextInt(list.size()));
  }
}
