package io.afterimage.detector.store.jdbc;

import io.afterimage.core.Problem;
import io.afterimage.core.Secret;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** One read-only connection, made when it is first needed and again after a failure. */
final class JdbcSession {
  private static final int SILENCE_MILLIS = 600_000;

  /** Where the database is, and how to log in. The URL may hold a password. */
  record Login(Secret url, Path driver, @Nullable String user, @Nullable Secret password) {}

  /** Something done on the connection. */
  interface Work<T> {
    T on(Connection connection) throws SQLException;
  }

  private interface OptionalCall {
    void run() throws SQLException;
  }

  /** Carries a driver's failure, whose message may quote the URL or a row. */
  static final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    Failure(SQLException cause) {
      super(null, cause);
    }
  }

  private final Login login;
  private final ReadOnlyDriverSettings habits;
  private @Nullable Connection connection;

  JdbcSession(Login login) {
    this.login = login;
    habits = ReadOnlyDriverSettings.of(login.url().value());
  }

  ReadOnlyDriverSettings habits() {
    return habits;
  }

  <T> T run(Work<T> work) {
    try {
      if (connection == null) {
        connection = connect();
      }
      return work.on(connection);
    } catch (SQLException e) {
      close();
      throw new Failure(e);
    } catch (LinkageError e) {
      close();
      throw DriverJars.doesNotLoad(login.driver(), e);
    }
  }

  /** A query whose rows are fetched a few at a time. */
  PreparedStatement prepare(Connection open, String sql, List<?> values) throws SQLException {
    PreparedStatement query = open.prepareStatement(sql);
    ifPossible(() -> query.setFetchSize(habits.fetchSize()));
    for (int at = 0; at < values.size(); at++) {
      query.setObject(at + 1, values.get(at));
    }
    return query;
  }

  /** Lets go of the query, and of the snapshot and locks that it had. */
  void end(PreparedStatement query) {
    ifPossible(query::close);
    if (connection != null) {
      endTransaction(connection);
    }
  }

  static void endTransaction(Connection open) {
    ifPossible(open::rollback);
  }

  void close() {
    Connection open = connection;
    connection = null;
    if (open != null) {
      endTransaction(open);
      ifPossible(open::close);
    }
  }

  private Connection connect() throws SQLException {
    Properties properties = new Properties();
    properties.putAll(habits.properties());
    if (login.user() != null) {
      properties.put("user", login.user());
    }
    if (login.password() != null) {
      properties.put("password", login.password().value());
    }
    String url = login.url().value();
    Connection open = DriverJars.find(login.driver(), url).connect(url, properties);
    if (open == null) {
      throw new Problem("the driver does not take this url. Check both.");
    }
    ifPossible(() -> open.setReadOnly(true));
    // Some drivers fetch a few rows at a time only inside a transaction.
    ifPossible(() -> open.setAutoCommit(false));
    ifPossible(() -> open.setNetworkTimeout(Runnable::run, SILENCE_MILLIS));
    return open;
  }

  private static void ifPossible(OptionalCall step) {
    try {
      step.run();
    } catch (SQLException | UnsupportedOperationException | AbstractMethodError e) {
      // Warehouses lack much of JDBC. A connection that is broken fails the next query.
    }
  }
}
