package io.afterimage.core.state.postgres;

import com.google.common.base.Throwables;
import com.google.common.collect.Streams;
import com.zaxxer.hikari.HikariDataSource;
import io.afterimage.core.DatabaseUrl;
import io.afterimage.core.Diagnosis;
import io.afterimage.core.Problem;
import io.afterimage.core.Rejection;
import io.afterimage.core.Secret;
import io.afterimage.core.state.Fleet;
import io.afterimage.core.state.StateBackend;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.core.state.StateIdentity;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;

/** Keeps the state in a schema of a PostgreSQL database. No source ever watches that schema. */
public final class PostgresBackend implements StateBackend {
  private static final String SCHEMA = "afterimage_state";

  /**
   * Lost connection, full disk, shutdown, I/O error, internal error; a standby; a session ended for
   * hanging.
   */
  private static final Pattern FATAL = Pattern.compile("(08|53|57|58|XX)...|25006|25P03");

  private final PostgresEndpoint endpoint;
  private final HikariDataSource pool = new HikariDataSource();

  private final @Nullable String fleet;

  /**
   * Connects to nothing yet.
   *
   * @param fleet what all daemons on this state must agree on; null if this one must be alone
   */
  public PostgresBackend(DatabaseUrl url, @Nullable Secret password, @Nullable String fleet) {
    this.fleet = fleet;
    endpoint = new PostgresEndpoint(url, password);
    pool.setPoolName("state");
    pool.setJdbcUrl(endpoint.jdbcUrl());
    pool.addDataSourceProperty("socketTimeout", "300");
    endpoint.driverSettings().forEach(pool::addDataSourceProperty);
    pool.addDataSourceProperty("currentSchema", SCHEMA);
    pool.setMaximumPoolSize(StateDatabase.CONNECTIONS);
    pool.setMinimumIdle(1);
    // Whatever the server's default, a transaction must see all that committed before its lock.
    pool.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
    // The keepalives free the writer's lock within a minute of its machine vanishing.
    pool.setConnectionInitSql(
        """
        SET tcp_keepalives_idle = 20; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3;
        SET tcp_user_timeout = '50s'; SET lock_timeout = 0; SET statement_timeout = 0; SET idle_session_timeout = 0;
        SELECT set_config('synchronous_commit', 'on', false)
        WHERE current_setting('synchronous_commit') = 'off'
        """
            // A daemon that hangs with the write lock would keep all others waiting.
            + (fleet == null ? "" : "; SET idle_in_transaction_session_timeout = '30s'"));
  }

  /** Changes nothing. */
  public Diagnosis diagnose() {
    String mayCreate =
        """
        SELECT coalesce(has_schema_privilege(to_regnamespace(?), 'CREATE'),
                        has_database_privilege(current_database(), 'CREATE'))
        """;
    try (Connection connection = endpoint.connect();
        Handle sql = Jdbi.open(connection)) {
      return sql.select(mayCreate, SCHEMA).mapTo(Boolean.class).one()
          ? Diagnosis.ok("The state can be kept in " + endpoint.url() + ".")
          : Diagnosis.problem("The state cannot be kept in " + endpoint.url() + ".", grant());
    } catch (SQLException | RuntimeException e) {
      return new Diagnosis(Diagnosis.Level.PROBLEM, explain(e), null);
    }
  }

  @Override
  public DataSource connections() {
    return pool;
  }

  @Override
  public FluentConfiguration prepare(FluentConfiguration migration) {
    return migration.schemas(SCHEMA).locations("db/migration", "db/postgresql");
  }

  @Override
  public Fleet join(StateDatabase state, Handle writing) {
    return fleet == null ? Fleet.ALONE : new SharedFleet(state, writing);
  }

  @Override
  public void beforeMigration(Handle writing) {
    DaemonLocks.acquire(writing, endpoint.url(), fleet);
  }

  @Override
  public void afterMigration(Handle writing) {
    DaemonLocks.endMigration(writing);
  }

  @Override
  public StateIdentity identity(Handle sql) {
    String tables = sql.select("SELECT 'setting'::regclass::oid").mapTo(String.class).one();
    try {
      String timeline = "SELECT left(pg_walfile_name(pg_current_wal_lsn()), 8)";
      return new StateIdentity(tables, sql.select(timeline).mapTo(String.class).one());
    } catch (JdbiException notOffered) {
      // Some managed services have no WAL files.
      return new StateIdentity(tables, "");
    }
  }

  @Override
  public boolean isFatal(Throwable failure) {
    return FATAL.matcher(stateOf(failure)).matches();
  }

  @Override
  public String explain(Throwable failure) {
    String state = stateOf(failure);
    String cause =
        switch (state) {
          case "28000", "28P01" ->
              "the login was refused. Check state's password, and pg_hba.conf.";
          case "3D000" -> "the database does not exist. Create it.";
          case "42501" -> "the login lacks a right. " + grant();
          case "25006" -> "the server is read-only. Point state.url at the primary.";
          case "25P03", "57P05" ->
              "this daemon stood still for 30 seconds, so the others took over its work. Start it again.";
          case "53100" -> "its disk is full. Free some space, then start Afterimage again.";
          default ->
              state.startsWith("08") || state.startsWith("57")
                  ? "the server cannot be reached. Start Afterimage again when it can."
                  : Problem.describe(failure) + ".";
        };
    return "The state in " + endpoint.url() + " cannot be used: " + cause;
  }

  @Override
  public void backUp(Handle writing, Path zip) {
    throw noBackup();
  }

  public static Rejection noBackup() {
    return Rejection.invalid(
        "The state is in PostgreSQL, so back it up there: pg_dump --schema=" + SCHEMA);
  }

  @Override
  public void close() {
    pool.close();
  }

  private static String grant() {
    return "As a superuser, run there: CREATE SCHEMA " + SCHEMA + " AUTHORIZATION <the login>;";
  }

  /** The SQLSTATE nearest to the root cause, or nothing. */
  private static String stateOf(Throwable failure) {
    return Streams.findLast(
            Throwables.getCausalChain(failure).stream()
                .filter(SQLException.class::isInstance)
                .map(link -> ((SQLException) link).getSQLState())
                .filter(Objects::nonNull))
        .orElse("");
  }
}
