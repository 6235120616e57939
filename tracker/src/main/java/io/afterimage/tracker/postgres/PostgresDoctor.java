package io.afterimage.tracker.postgres;

import com.google.common.collect.Multimaps;
import io.afterimage.core.Diagnosis;
import io.afterimage.core.UnusableDatabase;
import io.afterimage.core.state.postgres.PostgresEndpoint;
import io.afterimage.rules.Ownership;
import io.afterimage.tracker.jdbc.SharedSession;
import io.afterimage.tracker.postgres.wal.SynchronousStandbys;
import io.afterimage.tracker.source.Diagnoses;
import io.afterimage.tracker.source.GapCause;
import io.afterimage.tracker.source.SourceConfig;
import io.afterimage.tracker.source.TableReader;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** One run of {@code doctor}. It only reads. */
final class PostgresDoctor {
  private static final int MOST_LISTED = 30;

  private final SourceConfig config;
  private final Ownership ownership;
  private final PostgresEndpoint primary;
  private final @Nullable PostgresEndpoint replica;
  private final Diagnoses found = new Diagnoses();

  PostgresDoctor(
      SourceConfig config,
      Ownership ownership,
      PostgresEndpoint primary,
      @Nullable PostgresEndpoint replica) {
    this.ownership = ownership;
    this.config = config;
    this.primary = primary;
    this.replica = replica;
  }

  List<Diagnosis> run() {
    try (Connection connection = primary.connect()) {
      PostgresServerInfo server = SharedSession.query(connection, this::checkServer);
      if (server.publication() != 0) {
        checkSweeps(connection);
      }
      if (replica != null) {
        checkReplica(replica, SharedSession.query(connection, WalHistory::read).system());
      }
    } catch (SQLException | UnusableDatabase e) {
      found.problem(
          "The database could not be checked.", PostgresFailures.explain(e, config, primary));
    }
    return found.toList();
  }

  private PostgresServerInfo checkServer(Handle sql) {
    PostgresServerInfo server = PostgresServerInfo.read(sql);
    found.ok(
        "Connected to PostgreSQL %s as %s.".formatted(server.versionText(), config.url().user()));
    server.problems(config).forEach(found::add);
    if (!server.walUnbounded()) {
      found.ok("A stopped Afterimage can hold at most " + server.walLimit() + " of WAL.");
    } else if (config.get(PostgresDatabase.ALLOW_UNBOUNDED_WAL)) {
      found.warning(
          "max_slot_wal_keep_size is unlimited, so a stopped Afterimage can fill the server's disk.",
          "Alert on the WAL that the slot " + ReplicationSlot.nameFor(config) + " holds.");
    }
    if (SynchronousStandbys.wouldCountReader(server.synchronousStandbys())) {
      found.problem(SynchronousStandbys.FOUND, SynchronousStandbys.FIX);
    }
    if (!server.idleSlotTimeout().equals("0")) {
      found.warning(
          "The server gives up a slot that is not read for " + server.idleSlotTimeout() + ".",
          "Keep Afterimage's downtime and pauses shorter, or raise idle_replication_slot_timeout.");
    }
    if (server.oldSetup()) {
      found.warning(
          "This is the setup of version 0.1, which can stop subscribers and keep dumps from loading.",
          PostgresServerInfo.setupFix(config));
    }
    if (server.publication() != 0) {
      // On Aurora, asking about the log is an error until it is logical.
      if (server.walLevel().equals("logical")) {
        checkSlot(sql, server);
      }
      checkTables(sql, server);
    }
    return server;
  }

  private void checkSlot(Handle sql, PostgresServerInfo server) {
    String name = ReplicationSlot.nameFor(config);
    ReplicationSlot slot = ReplicationSlot.find(sql, name).orElse(null);
    if (slot == null && server.freeSlots() == 0) {
      found.problem(
          "There is no replication slot, and no room for one.",
          "Raise max_replication_slots and restart PostgreSQL, or drop a slot that nothing reads.");
    } else if (slot == null || slot.invalid()) {
      String state = slot == null ? " is missing" : " was invalidated";
      String fix =
          config.kafka() == null
              ? "Start afterimage run, which makes a new one and records the gap."
              : "Drop the slot if it is there, reset the connector's offsets and start it. Afterimage records the gap.";
      found.problem(
          "The replication slot " + name + state + ", so writes are not being kept.",
          slot == null ? fix : fix + " Raise max_slot_wal_keep_size to outlast the next downtime.");
    } else if (config.kafka() != null && slot.reader() == 0) {
      found.problem(
          "Nothing reads the replication slot " + name + ".",
          "Start the connector, and point it at this server.");
    } else {
      long megabytes = slot.retainedBytes() >> 20;
      found.ok("The replication slot %s holds %s MB of WAL.".formatted(name, megabytes));
    }
    for (String other : ReplicationSlot.unreadOthers(sql, name)) {
      found.warning(
          "The replication slot " + other + " holds WAL, and nothing is reading it.",
          "If its source was renamed or retired, run SELECT pg_drop_replication_slot('%s');"
              .formatted(other));
    }
  }

  private void checkTables(Handle sql, PostgresServerInfo server) {
    PublicationCoverage coverage = PublicationCoverage.read(sql, config, server);
    found.problemsOrOk(
        condensed(coverage.gaps().stream().filter(gap -> gap.mattersUnder(ownership)).toList()),
        "Every table that the log can show is enrolled.");
    for (String spot : coverage.blindSpots()) {
      found.warning(spot, "Keep personal data out of it, or rely on the periodic sweep.");
    }
    coverage.warnings().stream()
        .filter(warning -> warning.mattersUnder(ownership))
        .forEach(warning -> found.warning(warning.detail(), warning.fix()));
    if (!server.enrolsNewTables()) {
      found.warning(
          "The event triggers are missing or disabled, so new tables do not enrol themselves.",
          server.hosting() == Hosting.OWN_SERVER
              ? "Run setup as a superuser, or run it again after each migration."
              : "Run setup again after each migration.");
    }
  }

  /** Many gaps with one cause and one fix make one problem. */
  private static List<Diagnosis> condensed(List<GapCause> gaps) {
    List<Diagnosis> problems = new ArrayList<>();
    for (List<GapCause> alike :
        Multimaps.asMap(Multimaps.index(gaps, gap -> List.of(gap.cause(), gap.fix()))).values()) {
      if (alike.size() <= MOST_LISTED) {
        alike.forEach(gap -> problems.add(gap.asProblem()));
      } else {
        String others = " The same holds for " + (alike.size() - 1) + " other tables.";
        problems.add(Diagnosis.problem(alike.get(0).detail() + others, alike.get(0).fix()));
      }
    }
    return problems;
  }

  private void checkSweeps(Connection connection) throws SQLException {
    List<Diagnosis> problems = new ArrayList<>();
    for (TableReader.Relation relation : new PostgresTables(config, connection).relations()) {
      if (relation.unreadable() != null) {
        String what = "Sweeps cannot read " + relation.shape() + ".";
        problems.add(Diagnosis.problem(what, relation.unreadable()));
      }
    }
    found.problemsOrOk(problems, "Sweeps can read every table.");
  }

  private void checkReplica(PostgresEndpoint endpoint, String system) {
    try (Connection connection = PostgresDatabase.connectForQuestions(endpoint)) {
      PostgresServerInfo server = SharedSession.query(connection, PostgresServerInfo::read);
      found.add(
          server.standby()
                  && SharedSession.query(connection, WalHistory::read).system().equals(system)
              ? Diagnosis.ok("The replica is a standby of this server.")
              : Diagnosis.warning(
                  "The replica is not a standby of this server, so sweeps read the primary.",
                  "Point replica at a physical standby."));
    } catch (SQLException | UnusableDatabase e) {
      found.warning(
          "The replica cannot be used, so sweeps read the primary.",
          PostgresFailures.explain(e, config, endpoint));
    }
  }
}
