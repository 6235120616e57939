package io.afterimage.tracker.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.afterimage.testservers.DatabaseServer;
import io.afterimage.testservers.Login;
import io.afterimage.testservers.Ports;
import io.afterimage.testservers.Programs;
import io.afterimage.tracker.change.Change;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writers that come and go, or that share the server's connections, are all named. */
class ShortLivedWritersTest extends OnPostgres {
  @TempDir private Path folder;

  @Test
  @Tag("long")
  void aThousandConnectionsThatWriteOnceAreNamedAlsoAfterDowntime() throws SQLException {
    try (DatabaseServer server = startServer();
        WatchedPostgres watched =
            new WatchedPostgres(server, folder, InsertLoad.TABLE).watching()) {
      List<Login> scripts =
          Stream.of("cron", "backfill", "report", "cleanup")
              .map(watched.database::createWriter)
              .toList();
      String forged = watched.app.name();
      Runnable fiveHundred =
          () ->
              scripts.parallelStream()
                  .forEach(
                      login -> {
                        for (int i = 0; i < 125; i++) {
                          watched.database.execute(
                              login,
                              "SET application_name = " + forged,
                              "INSERT INTO writes DEFAULT VALUES /*application:" + forged + "*/");
                        }
                      });
      try (InsertLoad pool = new InsertLoad(watched.database, watched.app, 1, 1, 1, 10)) {
        fiveHundred.run();
        watched.stop();
        fiveHundred.run();
      }
      watched.start();

      assertThat(
              watched.database.number(
                  "SELECT count(*) FROM writes WHERE login <> '" + forged + "'"))
          .isEqualTo(1000);
      InsertLoad.assertDeliveredExactly(watched);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void clientsThatShareAConnectionThroughPgBouncerKeepTheirOwnTags(boolean addsHost)
      throws Exception {
    try (WatchedPostgres watched =
        new WatchedPostgres(server(), folder, InsertLoad.TABLE).watching()) {
      int port = Ports.free();
      Process bouncer = startPgBouncer(watched, port, addsHost);
      String url =
          "jdbc:postgresql://127.0.0.1:"
              + port
              + "/pool?prepareThreshold=0&assumeMinServerVersion=14&ApplicationName=";
      try {
        await()
            .ignoreExceptions()
            .untilAsserted(() -> DriverManager.getConnection(url, "any", "").close());
        try (Connection editor = DriverManager.getConnection(url + "editor", "any", "");
            Connection support = DriverManager.getConnection(url + "support", "any", "")) {
          Set<Long> backends = new HashSet<>();
          backends.add(write(editor, "/*application:moderation*/"));
          for (Connection client : List.of(support, editor, editor, support)) {
            backends.add(write(client, ""));
          }
          assertThat(backends).hasSize(1);
        }
        try (Connection nameless = DriverManager.getConnection(url, "any", "")) {
          write(nameless, "");
        }
      } finally {
        bouncer.destroyForcibly();
      }

      List<Change> changes = watched.take();
      assertThat(changes)
          .map(change -> String.join(",", change.origin().tags()))
          .startsWith("moderation,editor", "support", "editor", "editor", "support");
      if (addsHost) {
        assertThat(changes)
            .map(change -> change.origin().client().name())
            .containsExactly("editor", "support", "editor", "editor", "support", "");
      }
      assertThat(changes)
          .allMatch(change -> change.origin().logins().equals(List.of(watched.app.name())));
    }
  }

  /** Returns the server process that did it. */
  private static long write(Connection client, String comment) throws SQLException {
    try (Statement statement = client.createStatement();
        ResultSet row =
            statement.executeQuery(
                "INSERT INTO writes DEFAULT VALUES RETURNING pg_backend_pid() " + comment)) {
      row.next();
      return row.getLong(1);
    }
  }

  private Process startPgBouncer(WatchedPostgres watched, int port, boolean addsHost)
      throws IOException {
    Path settings =
        Files.writeString(
            folder.resolve("pgbouncer.ini"),
            """
        [databases]
        pool = host=127.0.0.1 port=%d dbname=%s user=%s password=%s
        [pgbouncer]
        listen_addr = 127.0.0.1
        listen_port = %d
        unix_socket_dir =
        auth_type = any
        pool_mode = transaction
        default_pool_size = 1
        ignore_startup_parameters = extra_float_digits
        application_name_add_host = %d
        %s
        """
                .formatted(
                    server().port(),
                    watched.database.name(),
                    watched.app.name(),
                    watched.app.password(),
                    port,
                    addsHost ? 1 : 0,
                    System.getProperty("user.name").equals("root") ? "user = nobody" : ""));
    return new ProcessBuilder(
            Programs.find("pgbouncer", "/usr/sbin/pgbouncer").toString(), settings.toString())
        .redirectErrorStream(true)
        .redirectOutput(folder.resolve("pgbouncer.log").toFile())
        .start();
  }
}
