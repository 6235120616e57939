package io.afterimage.tracker.mysql;

import io.afterimage.tracker.Problem;
import io.afterimage.tracker.Secret;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.grant.Privileges;
import io.afterimage.tracker.source.Blindness;
import io.afterimage.tracker.source.Checkpoint;
import io.afterimage.tracker.source.Database;
import io.afterimage.tracker.source.DatabaseUrl;
import io.afterimage.tracker.source.Diagnosis;
import io.afterimage.tracker.source.Inspection;
import io.afterimage.tracker.source.KafkaConfig;
import io.afterimage.tracker.source.LogReader;
import io.afterimage.tracker.source.Refusal;
import io.afterimage.tracker.source.SourceConfig;
import io.afterimage.tracker.source.TableReader;
import io.afterimage.tracker.store.Store;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A MySQL server, 8.0 or later, or one database of it. */
public final class MySqlDatabase implements Database {
  /** How long the server may take over a question about itself. */
  static final Duration PATIENCE = Duration.ofSeconds(30);

  private static final Duration SWEEP_PATIENCE = Duration.ofMinutes(10);

  /** Finding blind spots reads the whole catalog, so most inspections repeat the last answer. */
  private static final int INSPECTIONS_PER_SURVEY = 20;

  private static final Logger LOG = LoggerFactory.getLogger(MySqlDatabase.class);

  interface Question<T> {
    T ask(Connection session) throws SQLException;
  }

  private final SourceConfig config;
  private final Server server;
  private final @Nullable Server replica;
  private final SetupScript setup;

  // Guarded by this. The session is kept, since each new connection would cost a poll.
  private @Nullable Connection session;
  private List<String> blindSpots = List.of();
  private long inspections;

  /** Throws a {@link Problem} if the URL's options or the list of stamped tables make no sense. */
  public MySqlDatabase(SourceConfig config) {
    this.config = config;
    Secret password = config.password() == null ? config.url().password() : config.password();
    this.server = new Server(config.url(), password);
    DatabaseUrl copy = config.replica();
    this.replica =
        copy == null
            ? null
            : new Server(copy, copy.password() == null ? password : copy.password());
    this.setup = new SetupScript(config);
  }

  @Override
  public SourceConfig config() {
    return config;
  }

  @Override
  public String setupSql() {
    return setup.install();
  }

  @Override
  public String removalSql() {
    return setup.remove();
  }

  @Override
  public Map<String, String> stockSettings(KafkaConfig kafka) {
    return ConnectorSettings.stock(config, server, kafka);
  }

  @Override
  public List<Diagnosis> diagnose() {
    try (Connection own = server.connect(PATIENCE)) {
      return new Doctor(config, own)
          .examine(server.verifiesCertificate(), setup.stamped(), replica);
    } catch (SQLException | Problem e) {
      return List.of(Doctor.problem(config, "", e));
    }
  }

  @Override
  public LogReader openLog(@Nullable Checkpoint checkpoint, Store store, Clock clock)
      throws SQLException {
    Connection own = null;
    try {
      own = server.connect(PATIENCE);
      if (checkpoint == null) {
        refuseIfUnfit(own);
      }
      return new BinlogReader(server, own, this, checkpoint, store, clock);
    } catch (SQLException | RuntimeException e) {
      if (own != null) {
        Server.hangUp(own);
      }
      if (e instanceof Refusal) {
        throw new Refusal("Source " + config.name() + ": " + e.getMessage());
      }
      throw e;
    }
  }

  /** Once a source has been read, the same faults are gaps, and what can be read still is. */
  private void refuseIfUnfit(Connection own) throws SQLException {
    Scope scope = ServerRun.of(own).scopeOf(config);
    List<Blindness> gaps = LogSettings.of(own).gaps(scope);
    if (!gaps.isEmpty()) {
      throw new Refusal(
          gaps.stream()
              .map(gap -> gap.detail() + " " + gap.fix())
              .collect(Collectors.joining(" ")));
    }
  }

  @Override
  public Inspection inspect() throws SQLException {
    return ask(
        own -> {
          Scope scope = ServerRun.of(own).scopeOf(config);
          LogSettings settings = LogSettings.of(own);
          Catalog catalog = new Catalog(own, scope);
          if (inspections % INSPECTIONS_PER_SURVEY == 0) {
            blindSpots = BlindSpots.all(settings, catalog, scope, config.kafka() != null);
          }
          inspections++;
          List<Blindness> gaps = new ArrayList<>(settings.gaps(scope));
          if (!catalog.hasDatabase()) {
            gaps.add(
                BinlogGap.UNKNOWN_DATABASE.because(
                    "The login sees no database " + scope.database() + "."));
          }
          // MySQL keeps logs for a set time, whoever reads them.
          return new Inspection(mark(own, settings.status()), 0, gaps, blindSpots);
        });
  }

  @Override
  public Position head() throws SQLException {
    return ask(own -> mark(own, Binlogs.status(own)));
  }

  private Position mark(Connection own, Binlogs.Status status) throws SQLException {
    if (config.kafka() != null) {
      Heartbeat.beat(own, config, status);
    }
    return status.head();
  }

  @Override
  public TableReader openTables(@Nullable Position fence) throws SQLException {
    ServerRun run = ask(ServerRun::of);
    Connection own = fence == null ? null : replicaPast(run, fence);
    return new MySqlTables(
        own == null ? server.connect(SWEEP_PATIENCE) : own,
        run.scopeOf(config),
        Failures.setupFix(config));
  }

  private @Nullable Connection replicaPast(ServerRun source, Position fence) {
    if (replica == null) {
      return null;
    }
    Connection own = null;
    try {
      own = replica.connect(SWEEP_PATIENCE);
      if (Replica.hasPassed(own, source.uuid(), fence)) {
        return own;
      }
      LOG.info(
          "Source {}: the replica has not passed {}, so the sweep reads the source",
          config.name(),
          fence);
    } catch (SQLException | Problem e) {
      LOG.warn(
          "Source {}: the replica failed with {}, so the sweep reads the source",
          config.name(),
          Problem.describe(e));
    }
    if (own != null) {
      Server.hangUp(own);
    }
    return null;
  }

  @Override
  public Privileges privileges() throws SQLException {
    return ask(own -> MySqlGrants.read(own, ServerRun.of(own).scopeOf(config)));
  }

  @Override
  public String explain(Throwable failure) {
    Failures.Explanation why = Failures.explain(config, failure);
    return (why.found() + " " + why.fix()).strip();
  }

  synchronized <T> T ask(Question<T> question) throws SQLException {
    if (session == null || !session.isValid((int) PATIENCE.toSeconds())) {
      hangUp();
      session = server.connect(PATIENCE);
    }
    return question.ask(session);
  }

  synchronized void hangUp() {
    if (session != null) {
      Server.hangUp(session);
      session = null;
    }
  }
}
