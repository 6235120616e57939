package io.afterimage.tracker.postgres;

import com.google.common.util.concurrent.Uninterruptibles;
import io.afterimage.core.DatabaseUrl;
import io.afterimage.core.Diagnosis;
import io.afterimage.core.UnusableDatabase;
import io.afterimage.core.state.Keyring;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.core.state.postgres.PostgresEndpoint;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.yaml.YamlValue;
import io.afterimage.tracker.capture.kafka.KafkaReadableDatabase;
import io.afterimage.tracker.capture.kafka.MemoryBudget;
import io.afterimage.tracker.capture.kafka.TopicDecoder;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.jdbc.SharedSession;
import io.afterimage.tracker.postgres.kafka.PostgresTopicDecoder;
import io.afterimage.tracker.postgres.kafka.TypesByName;
import io.afterimage.tracker.postgres.wal.PostgresConnectorSettings;
import io.afterimage.tracker.postgres.wal.SynchronousStandbys;
import io.afterimage.tracker.source.Checkpoint;
import io.afterimage.tracker.source.Diagnoses;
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
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One database of PostgreSQL 14 or later. */
public final class PostgresDatabase implements KafkaReadableDatabase {
  /** Whether to watch a server that sets no limit on the log that a slot may hold back. */
  public static final KindSetting<Boolean> ALLOW_UNBOUNDED_WAL =
      new KindSetting<>("allow_unbounded_wal", YamlValue::bool, false, false);

  private static final Logger LOG = LoggerFactory.getLogger(PostgresDatabase.class);

  /** Reading the catalog may take one part in this many of the time, however many tables it has. */
  private static final int COVERAGE_SHARE = 50;

  private static final String HAS_REPLAYED =
      """
      SELECT coalesce(pg_is_in_recovery() AND system_identifier::text = ?
        AND pg_last_wal_replay_lsn() >= CAST(? AS pg_lsn), false) FROM pg_control_system()""";

  private final SourceConfig config;
  private final PostgresEndpoint primary;
  private final SharedSession session;
  private final BadWriteSkipper skipper = new BadWriteSkipper();

  /** Null until the log is opened. */
  private volatile @Nullable KnownTables known;

  // Guarded by the session, which runs one question at a time.
  private @Nullable PublicationCoverage coverage;
  private long coverageDueNanos;

  public PostgresDatabase(SourceConfig config) {
    this.config = config;
    this.primary = new PostgresEndpoint(config.url(), config.password());
    this.session = sessionOn(primary);
  }

  public static List<String> adminClient(DatabaseUrl url) {
    return List.of(
        "psql", "-h", url.host(), "-p", "" + url.port(), "-U", "postgres", "-d", url.database());
  }

  private static SharedSession sessionOn(PostgresEndpoint endpoint) {
    return new SharedSession(() -> connectForQuestions(endpoint), Duration.ofSeconds(10));
  }

  static Connection connectForQuestions(PostgresEndpoint endpoint) throws SQLException {
    Connection connection = endpoint.connect();
    connection.setNetworkTimeout(Runnable::run, 60_000);
    try (Statement statement = connection.createStatement()) {
      // After a large migration the catalog's statistics are far behind, and a scan for each table
      // would follow.
      statement.execute("SET jit = off; SET enable_seqscan = off");
    } catch (SQLException e) {
      SharedSession.closeQuietly(connection);
      throw e;
    }
    return connection;
  }

  @Override
  public SourceConfig config() {
    return config;
  }

  @Override
  public String setupSql() {
    return setupSql(Ownership.EMPTY);
  }

  @Override
  public String setupSql(Ownership ownership) {
    return config.sweepOnly().all()
        ? "-- The source is only swept, so nothing is installed.\nGRANT pg_read_all_data TO \"%s\";\n"
            .formatted(config.url().user().replace("\"", "\"\""))
        : PostgresScripts.setup(config, ownership);
  }

  @Override
  public String removalSql() {
    return PostgresScripts.removal(config);
  }

  @Override
  public Map<String, String> stockSettings(KafkaConfig kafka) {
    return PostgresConnectorSettings.stock(
        primary, ReplicationSlot.nameFor(config), "SELECT " + message(true));
  }

  @Override
  public TopicDecoder<?> topicDecoder(TopicPosition start, MemoryBudget budget) {
    return new PostgresTopicDecoder(config, TypesByName.in(session), start, budget);
  }

  @Override
  public String lineageNamespace() {
    return "postgres://" + config.url().address();
  }

  @Override
  public String lineageName(String table) {
    return config.url().database() + "." + table;
  }

  @Override
  public List<Diagnosis> diagnose() {
    return diagnose(Ownership.EMPTY);
  }

  @Override
  public List<Diagnosis> diagnose(Ownership ownership) {
    return new PostgresDoctor(config, ownership, primary, replica()).run();
  }

  @Override
  public LogReader openLog(
      @Nullable Checkpoint checkpoint, StateDatabase state, Keyring keyring, Clock clock)
      throws SQLException {
    // Not the shared session, since making a slot waits for the application's open transactions.
    try (Connection connection = primary.connect()) {
      WalStart start = SharedSession.query(connection, sql -> start(sql, checkpoint));
      KnownTables tables = KnownTables.load(config.name(), state, clock);
      known = tables;
      return new WalReader(config, primary, session, start, skipper, tables);
    } catch (UnusableDatabase e) {
      throw new UnusableDatabase("Source " + config.name() + ": " + e.getMessage());
    }
  }

  private WalStart start(Handle sql, @Nullable Checkpoint checkpoint) {
    PostgresServerInfo server = PostgresServerInfo.read(sql);
    Diagnoses.refuseIfAny(server.problems(config));
    SynchronousStandbys.refuse(server.synchronousStandbys());
    WalHistory history = WalHistory.read(sql);
    return config.kafka() != null
        ? WalStart.inTopic(server, history, checkpoint)
        : skipper.adjust(WalStart.find(sql, config, primary, server, history, checkpoint), history);
  }

  /** The mark that this leaves is also what moves the slot on while the database is idle. */
  @Override
  public LogInspection inspect() throws SQLException {
    return session.query(
        sql -> {
          PublicationCoverage current = coverage(sql);
          KnownTables tables = known;
          if (tables != null) {
            tables.compare(sql, current.tables());
          }
          long retained =
              ReplicationSlot.find(sql, ReplicationSlot.nameFor(config))
                  .map(ReplicationSlot::retainedBytes)
                  .orElse(0L);
          return new LogInspection(
              mark(sql), retained, current.gaps(), current.blindSpots(), current.warnings());
        });
  }

  private PublicationCoverage coverage(Handle sql) {
    long began = System.nanoTime();
    if (coverage == null || began - coverageDueNanos > 0) {
      PostgresServerInfo server = PostgresServerInfo.read(sql);
      SynchronousStandbys.refuse(server.synchronousStandbys());
      coverage = PublicationCoverage.catchUpAndRead(sql, config, server);
      long took = System.nanoTime() - began;
      coverageDueNanos = began + (took < 100_000_000 ? 0 : COVERAGE_SHARE * took);
    }
    return coverage;
  }

  @Override
  public Position head() throws SQLException {
    return session.query(this::mark);
  }

  /**
   * The position that logging a message returns is not a place in Aurora's stream. So the first
   * message flushes all that has committed, the log's end is read, and the second gives the stream
   * a boundary just past that.
   */
  private Position mark(Handle sql) {
    // From 17 a message can flush itself. Then no commit follows it, which pg_upgrade would take
    // for unread.
    boolean flushes =
        config.kafka() == null
            && sql.queryMetadata(DatabaseMetaData::getDatabaseMajorVersion) >= 17;
    String message =
        flushes
            ? "pg_logical_emit_message(false, 'afterimage.head', '', true)"
            : message(config.kafka() != null);
    sql.execute("SELECT " + message);
    String end = "SELECT (pg_current_wal_lsn() + 1)::text, " + message;
    return Position.parse(sql.createQuery(end).mapTo(String.class).one());
  }

  /**
   * Logs a message, whose end or whose commit becomes a boundary of the stream. Taking a
   * transaction id makes the commit flush it, without waiting for any standby.
   *
   * @param transactional for the stock connector, which only then names the commit before it
   */
  private static String message(boolean transactional) {
    return "pg_logical_emit_message(%s, 'afterimage.head', ''), pg_current_xact_id(), set_config('synchronous_commit', 'local', true)"
        .formatted(transactional);
  }

  @Override
  public TableReader openTables(@Nullable Position fence) throws SQLException {
    PostgresEndpoint replica = replica();
    if (fence != null && replica != null) {
      try {
        if (hasReplayed(replica, fence)) {
          return new PostgresTables(config, replica.connect());
        }
        LOG.info("Source {}: the replica is behind, so the sweep reads the primary", config.name());
      } catch (SQLException e) {
        String why = PostgresFailures.explain(e, config, replica);
        LOG.warn("Source {}: the sweep reads the primary. {}", config.name(), why);
      }
    }
    return new PostgresTables(config, primary.connect());
  }

  /** A position means nothing on a server that is not a standby of this one. */
  private boolean hasReplayed(PostgresEndpoint replica, Position fence) throws SQLException {
    String system = session.query(WalHistory::read).system();
    try (SharedSession standby = sessionOn(replica)) {
      // A fence is usually brand new, so the replica gets two seconds to reach it.
      for (int attempt = 0; attempt < 20; attempt++) {
        if (standby.query(
            sql -> sql.select(HAS_REPLAYED, system, fence.toString()).mapTo(Boolean.class).one())) {
          return true;
        }
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(100));
      }
      return false;
    }
  }

  private @Nullable PostgresEndpoint replica() {
    DatabaseUrl url = config.replica();
    return url == null ? null : new PostgresEndpoint(url, config.passwordFor(url));
  }

  /** Not on the shared session, which a large catalog would keep from the stream. */
  @Override
  public Privileges privileges() throws SQLException {
    try (SharedSession own = sessionOn(primary)) {
      return own.query(sql -> new PostgresGrants(sql, config.name()).privileges());
    }
  }

  @Override
  public WritePaths writePaths() throws SQLException {
    try (SharedSession own = sessionOn(primary)) {
      return own.query(sql -> PostgresWritePaths.read(sql, config.name()));
    }
  }

  @Override
  public void confirm(Checkpoint stored) throws SQLException {
    if (config.kafka() == null) {
      var unused =
          session.query(
              sql ->
                  ReplicationSlot.advance(sql, ReplicationSlot.nameFor(config), stored.reached()));
    }
  }

  @Override
  public RoleGrants roleGrants() throws SQLException {
    // From version 16, whoever creates a role may administer it, without having its rights.
    String query =
        """
        SELECT r.rolname, pg_get_userbyid(m.roleid) FROM pg_roles r
        LEFT JOIN pg_auth_members m ON m.member = r.oid
          AND NOT (m.admin_option AND to_jsonb(m) @> '{"inherit_option": false, "set_option": false}')
        """;
    return session.ask(own -> RoleGrants.read(own, query));
  }

  @Override
  public void disconnect() {
    session.close();
  }

  @Override
  public String explain(Throwable failure) {
    return PostgresFailures.explain(failure, config, primary);
  }
}
