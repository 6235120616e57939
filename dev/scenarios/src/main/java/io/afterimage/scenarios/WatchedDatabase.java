package io.afterimage.scenarios;

import static io.afterimage.scenarios.Eventually.eventually;

import io.afterimage.testservers.Login;
import io.afterimage.testservers.TestDatabase;
import io.afterimage.testservers.Unchecked;
import java.sql.Connection;
import java.sql.Statement;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A database of a {@link Deployment}, under its source name. */
public final class WatchedDatabase {
  /** How the names of marker tables begin. */
  public static final String MARKER = "harness_marker_";

  /** Above every test's keys, so that a marker is never taken for a person's row. */
  private static final long FIRST_ID = 900_000_000_000_000_000L;

  private final String name;
  private final String markerTable;
  private final TestDatabase database;
  private final Login reader;
  private final Login markerLogin;
  private @Nullable Connection markerConnection;
  private long markers;

  WatchedDatabase(String name, TestDatabase database) {
    this.name = name;
    this.database = database;
    markerTable = MARKER + name.replaceAll("\\W", "_").toLowerCase(Locale.ROOT);
    reader = database.server().createLogin("afterimage");
    database.execute("CREATE TABLE " + markerTable + " (id bigint PRIMARY KEY)");
    markerLogin = database.createWriter("marker");
  }

  /** The source's name. */
  public String name() {
    return name;
  }

  public TestDatabase database() {
    return database;
  }

  /** Afterimage's own login, which has only what {@code setup} grants. */
  public Login reader() {
    return reader;
  }

  /** A table's full name, as the ownership file and the API spell it. */
  public String table(String table) {
    return name + "." + database.schema() + "." + table;
  }

  /** Writes a marker row and waits until the daemon has counted it, and so read all before it. */
  void catchUp(TestApiClient api, Runnable requireAlive) {
    long marker = writeMarker();
    eventually()
        .alias("source " + name + " to catch up")
        .until(
            () -> {
              requireAlive.run();
              return api.items("writers", "table=" + table(markerTable)).stream()
                      .mapToLong(writer -> writer.path("inserts").asLong())
                      .sum()
                  >= marker;
            });
  }

  /**
   * The connection stays open: on MySQL, one that came and went would make the short-lived writers
   * of a test harder to name.
   */
  private synchronized long writeMarker() {
    return Unchecked.get(
        () -> {
          if (markerConnection == null || !markerConnection.isValid(60)) {
            markerConnection = database.connect(markerLogin);
          }
          try (Statement statement = markerConnection.createStatement()) {
            statement.execute(
                "INSERT INTO " + markerTable + " VALUES (" + (FIRST_ID + markers) + ")");
          }
          return ++markers;
        });
  }

  synchronized void close() {
    if (markerConnection != null) {
      Unchecked.run(markerConnection::close);
    }
  }
}
