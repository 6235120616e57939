package io.afterimage.tracker.mysql;

import com.google.common.collect.Lists;
import io.afterimage.core.DatabaseUrl;
import io.afterimage.core.Diagnosis;
import io.afterimage.core.Problem;
import io.afterimage.core.UnusableDatabase;
import io.afterimage.core.state.Keyring;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.core.state.Transaction;
import io.afterimage.rules.yaml.YamlValue;
import io.afterimage.tracker.capture.kafka.KafkaReadableDatabase;
import io.afterimage.tracker.capture.kafka.MemoryBudget;
import io.afterimage.tracker.capture.kafka.TopicDecoder;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.jdbc.SharedSession;
import io.afterimage.tracker.mysql.binlog.BinlogGap;
import io.afterimage.tracker.mysql.binlog.GtidPlace;
import io.afterimage.tracker.mysql.binlog.MySqlConnectorSettings;
import io.afterimage.tracker.mysql.catalog.DatabaseScope;
import io.afterimage.tracker.mysql.catalog.MySqlCatalog;
import io.afterimage.tracker.mysql.kafka.MySqlTopicDecoder;
import io.afterimage.tracker.source.Checkpoint;
import io.afterimage.tracker.source.Database.Cascade;
import io.afterimage.tracker.source.Diagnoses;
import io.afterimage.tracker.source.GapCause;
import io.afterimage.tracker.source.KafkaConfig;
import io.afterimage.tracker.source.KindSetting;
import io.afterimage.tracker.source.LogInspection;
import io.afterimage.tracker.source.LogReader;
import io.afterimage.tracker.source.Privileges;
import io.afterimage.tracker.source.RoleGrants;
import io.afterimage.tracker.source.SourceConfig;
import io.afterimage.tracker.source.TableReader;
import io.afterimage.tracker.source.TopicPosition;
import io.afterimage.tracker.source.WritePaths;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A MySQL server, 8.0 or later, or one database of it. MariaDB will do for a source that is only
 * swept.
 */
public final class MySqlDatabase implements KafkaReadableDatabase {
  public static final DatabaseUrl.Form URL_FORM =
      new DatabaseUrl.Form(List.of("mysql", "mariadb"), 3306, false);

  /** The tables, as {@code database.table}, that get the stamp trigger. */
  public static final KindSetting<List<String>> STAMP =
      new KindSetting<>(
          "stamp", value -> Optional.of(value.list(YamlValue::text)), List.of(), true);

  /** How long the server may take over a question about itself. */
  static final Duration QUERY_TIMEOUT = Duration.ofSeconds(30);

  private static final Duration SWEEP_TIMEOUT = Duration.ofMinutes(10);

  /** Finding blind spots reads the whole catalog, so most inspections repeat the last answer. */
  private static final int INSPECTIONS_PER_SURVEY = 20;

  private static final Logger LOG = LoggerFactory.getLogger(MySqlDatabase.class);

  private final SourceConfig config;
  private final MySqlEndpoint endpoint;
  private final @Nullable MySqlEndpoint replica;
  private final MySqlScripts setup;
  private final OversizedEventSkipper skipper = new OversizedEventSkipper();

  /** Kept open, since each new connection would cost a poll. */
  private final SharedSession session;

  // Guarded by the session, which runs one question at a time.
  private List<String> blindSpots = List.of();
  private long inspections;

  /** Throws a {@link Problem} if the URL's options or the list of stamped tables make no sense. */
  public MySqlDatabase(SourceConfig config) {
    this.config = config;
    this.endpoint = new MySqlEndpoint(config, config.url());
    DatabaseUrl copy = config.replica();
    this.replica = copy == null ? null : new MySqlEndpoint(config, copy);
    this.setup = new MySqlScripts(config);
    this.session = sessionOn(endpoint);
  }

  private static SharedSession sessionOn(MySqlEndpoint server) {
    return new SharedSession(() -> server.connect(QUERY_TIMEOUT), QUERY_TIMEOUT);
  }

  public static List<String> adminClient(DatabaseUrl url) {
    return List.of("mysql", "-h", url.host(), "-P", "" + url.port(), "-u", "root", "-p");
  }

  /** Mends what an earlier version stored of any MySQL source. */
  public static void upgradeState(Transaction transaction, Keyring keyring) {
    StoredDefinitions.sealOldLabels(transaction, keyring);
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
    long readerId = BinlogQueries.readerIdFor(kafka.topicOf(config.name()));
    return MySqlConnectorSettings.stock(endpoint.addressSettings(), config, kafka, readerId);
  }

  @Override
  public TopicDecoder<?> topicDecoder(TopicPosition start, MemoryBudget budget)
      throws SQLException {
    ServerBoot run = session.ask(ServerBoot::of);
    boolean logsCascades = session.ask(LogSettings::of).logsCascades();
    return new MySqlTopicDecoder(
        run.scopeOf(config), run.serverId(), logsCascades, session, start, budget);
  }

  @Override
  public String lineageNamespace() {
    return "mysql://" + config.url().address();
  }

  @Override
  public String lineageName(String table) {
    return table;
  }

  @Override
  public List<Diagnosis> diagnose() {
    try (Connection own = endpoint.connect(QUERY_TIMEOUT)) {
      return new MySqlDoctor(this, own)
          .examine(endpoint.verifiesCertificate(), setup.stamped(), replica);
    } catch (SQLException | Problem e) {
      return List.of(MySqlDoctor.problem(config, "", e));
    }
  }

  @Override
  public LogReader openLog(
      @Nullable Checkpoint checkpoint, StateDatabase state, Keyring keyring, Clock clock)
      throws SQLException {
    Connection own = null;
    try {
      own = endpoint.connect(QUERY_TIMEOUT);
      if (checkpoint == null) {
        refuseIfUnfit(own);
      }
      LogReader reader =
          BinlogReader.open(
              config, endpoint, own, session, skipper, checkpoint, state, keyring, clock);
      return config.kafka() == null ? new GtidKeepingReader(reader, session, checkpoint) : reader;
    } catch (SQLException | RuntimeException e) {
      SharedSession.closeQuietly(own);
      if (e instanceof UnusableDatabase) {
        throw new UnusableDatabase("Source " + config.name() + ": " + e.getMessage());
      }
      throw e;
    }
  }

  @Override
  public Optional<Checkpoint> carryOver(Checkpoint stored, StateDatabase state, Keyring keyring)
      throws SQLException {
    GtidPlace place = GtidPlace.of(stored);
    if (place == null || config.kafka() != null) {
      return Optional.empty();
    }
    // A connection that is kept may still lead to the old server.
    session.close();
    StoredDefinitions definitions = new StoredDefinitions(state, keyring, config.name());
    return session.ask(own -> Failover.carryOver(own, stored, place, definitions));
  }

  /** Once a source has been read, the same faults are gaps, and what can be read still is. */
  private void refuseIfUnfit(Connection own) throws SQLException {
    DatabaseScope scope = ServerBoot.of(own).scopeOf(config);
    Diagnoses.refuseIfAny(Lists.transform(LogSettings.of(own).gaps(scope), GapCause::asProblem));
  }

  @Override
  public LogInspection inspect() throws SQLException {
    return session.ask(
        own -> {
          DatabaseScope scope = ServerBoot.of(own).scopeOf(config);
          LogSettings settings = LogSettings.of(own);
          MySqlCatalog catalog = new MySqlCatalog(own, scope);
          if (inspections % INSPECTIONS_PER_SURVEY == 0) {
            List<String> spots =
                new ArrayList<>(settings.blindSpots(catalog, scope, config.kafka() != null));
            spots.addAll(
                new StampDoctor(own, scope, MySqlFailures.setupFix(config))
                    .faults(setup.stamped()));
            blindSpots = spots;
          }
          inspections++;
          List<GapCause> gaps = new ArrayList<>(settings.gaps(scope));
          if (!catalog.hasDatabase()) {
            String detail = "The login sees no database " + scope.database() + ".";
            gaps.add(BinlogGap.UNKNOWN_DATABASE.because(detail));
          }
          // MySQL keeps logs for a set time, whoever reads them.
          return new LogInspection(mark(own, settings.status()), 0, gaps, blindSpots);
        });
  }

  @Override
  public Position head() throws SQLException {
    return session.ask(own -> mark(own, BinlogQueries.status(own)));
  }

  private Position mark(Connection own, BinlogQueries.Status status) throws SQLException {
    if (config.kafka() != null) {
      HeartbeatTable.beat(own, config, status);
    }
    return status.head();
  }

  @Override
  public TableReader openTables(@Nullable Position fence) throws SQLException {
    DatabaseScope scope = session.ask(own -> DatabaseScope.of(own, config));
    String fix = MySqlFailures.setupFix(config);
    if (fence != null && replica != null) {
      Connection copy = replicaPast(replica, session.ask(ServerBoot::of), fence);
      if (copy != null) {
        return new MySqlTables(copy, sessionOn(replica), scope, fix);
      }
    }
    return new MySqlTables(endpoint.connect(SWEEP_TIMEOUT), sessionOn(endpoint), scope, fix);
  }

  private @Nullable Connection replicaPast(
      MySqlEndpoint replica, ServerBoot source, Position fence) {
    String name = config.name();
    Connection own = null;
    try {
      own = replica.connect(SWEEP_TIMEOUT);
      if (ReplicaQueries.hasPassed(own, source.uuid(), fence)) {
        return own;
      }
      LOG.info(
          "Source {}: the replica has not passed {}, so the sweep reads the source", name, fence);
    } catch (SQLException | Problem e) {
      LOG.warn(
          "Source {}: the replica failed with {}, so the sweep reads the source",
          name,
          Problem.describe(e));
    }
    SharedSession.closeQuietly(own);
    return null;
  }

  @Override
  public List<Cascade> unloggedCascades() throws SQLException {
    if (config.sweepOnly().all()) {
      return List.of();
    }
    return session.ask(
        own -> {
          DatabaseScope scope = ServerBoot.of(own).scopeOf(config);
          return LogSettings.of(own).logsCascades()
              ? List.of()
              : new MySqlCatalog(own, scope).deleteCascades();
        });
  }

  @Override
  public Privileges privileges() throws SQLException {
    return session.ask(own -> MySqlGrants.read(own, ServerBoot.of(own).scopeOf(config)));
  }

  @Override
  public RoleGrants roleGrants() throws SQLException {
    String query =
        "SELECT User, FROM_USER FROM mysql.user LEFT JOIN mysql.role_edges ON TO_USER = User AND TO_HOST = Host";
    return session.ask(own -> RoleGrants.read(own, query));
  }

  @Override
  public WritePaths writePaths() throws SQLException {
    return session.ask(own -> MySqlWritePaths.read(own, ServerBoot.of(own).scopeOf(config)));
  }

  @Override
  public void disconnect() {
    session.close();
  }

  @Override
  public String explain(Throwable failure) {
    MySqlFailures.Explanation why = MySqlFailures.explain(config, failure);
    return (why.found() + " " + why.fix()).strip();
  }
}
