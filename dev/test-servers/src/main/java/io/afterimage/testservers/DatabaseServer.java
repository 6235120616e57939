package io.afterimage.testservers;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;

/** A real PostgreSQL or MySQL on loopback, with password authentication, ready to be watched. */
public abstract sealed class DatabaseServer implements AutoCloseable
    permits PostgresServer, MysqlServer {
  static final String ADMIN_PASSWORD = "admin-Zq81x";
  private static final AtomicInteger NAMES = new AtomicInteger();

  private final Engine engine;
  private final ServerHost host;

  DatabaseServer(Engine engine, ServerHost host) {
    this.engine = engine;
    this.host = host;
  }

  public final Engine engine() {
    return engine;
  }

  /** Runs the server's programs, and has its log. */
  public final ServerHost host() {
    return host;
  }

  public final int port() {
    return host.port();
  }

  /** The superuser. */
  public abstract Login admin();

  /** The database that every such server has, for statements about the server itself. */
  public abstract TestDatabase system();

  /** Creates an empty database with a name of its own. */
  public final TestDatabase createDatabase() {
    return createDatabase("db_" + NAMES.incrementAndGet());
  }

  /** Creates an empty database with exactly this name. */
  public final TestDatabase createDatabase(String name) {
    system().execute("CREATE DATABASE " + quote(name));
    return new TestDatabase(this, name);
  }

  /** Creates a login without grants, named by the prefix and a number of its own. */
  public final Login createLogin(String prefix) {
    return createLogin(
        new Login(prefix + "_" + NAMES.incrementAndGet(), "pw-" + UUID.randomUUID()));
  }

  /** Creates exactly this login, without grants. */
  @CanIgnoreReturnValue
  public final Login createLogin(Login login) {
    system().execute(createLoginSql(login));
    return login;
  }

  /** The source URL for {@code afterimage.yml}, without password and database. */
  public final String url(Login login) {
    return engine.scheme() + "://" + login.name() + "@127.0.0.1:" + port();
  }

  /**
   * Runs a client program, such as {@code pg_dump}, {@code pgbench} or {@code mysqldump}, connected
   * to this server as the login.
   */
  public final ProcessOutput run(Login login, String program, String... arguments) {
    return host.run(client(login, program, List.of(arguments)), "");
  }

  /** Like {@link #run}, with the shell's {@code >> file} after it. */
  public final ProcessOutput runAppendingTo(
      String file, Login login, String program, String... arguments) {
    List<String> command = new ArrayList<>(List.of("sh", "-c", "\"$@\" >> \"$0\"", file));
    command.addAll(client(login, program, List.of(arguments)));
    return host.run(command, "");
  }

  /** Starts the stopped server on the same port and data, with these settings over the defaults. */
  public final void start(String... settings) {
    host.start(command(List.of(settings)), () -> system().number("SELECT 1") == 1);
  }

  /** Replaces this PostgreSQL's data with a copy of the primary's, and starts it as a standby. */
  public final void becomeStandbyOf(DatabaseServer primary) {
    kill();
    host().shell("rm -r data").orThrow();
    run(
            primary.admin(),
            "pg_basebackup",
            "--port=" + primary.port(),
            "--pgdata=data",
            "-RN",
            "--checkpoint=fast")
        .orThrow();
    start();
  }

  /** Shuts the server down cleanly. */
  public abstract void stop();

  /** Ends the server at once, so that it must recover when it next starts. */
  public abstract void kill();

  /** Quotes an identifier. */
  public abstract String quote(String identifier);

  @Override
  public final void close() {
    kill();
    host.close();
  }

  abstract List<String> command(List<String> settings);

  abstract List<String> client(Login login, String program, List<String> arguments);

  abstract ProcessOutput pipe(Login login, String database, String script);

  abstract String jdbcUrl(String database);

  abstract String schemaOf(String database);

  abstract String createLoginSql(Login login);

  abstract void grantWrites(TestDatabase database, Login login);

  abstract void drop(String database);
}
