package io.afterimage.tracker.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.core.Secret;
import io.afterimage.testservers.DatabaseServer;
import io.afterimage.testservers.Login;
import io.afterimage.tracker.Databases;
import io.afterimage.tracker.source.SourceConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** TLS, and what doctor says of a connection or a server that will not do. */
class ConnectionTest extends OnPostgres {
  private static final String CERTIFICATES =
      """
      key='-newkey rsa:2048 -nodes'
      openssl req -x509 $key -subj /CN=stranger -keyout stranger.key -out stranger.crt
      openssl req -x509 $key -subj /CN=db -addext subjectAltName=IP:127.0.0.1 -keyout data/server.key -out data/server.crt
      openssl req -x509 $key -subj /CN=$1 -keyout client.key -out client.crt
      chmod 600 data/server.key
      echo "hostssl all $1 all cert
      hostnossl all $1 all reject
      $(cat data/pg_hba.conf)" >rules && mv rules data/pg_hba.conf
      """;

  @TempDir private Path folder;

  @Test
  void streamsOverVerifiedTlsWithAClientCertificate() throws Exception {
    try (DatabaseServer server = startServer();
        WatchedPostgres watched = new WatchedPostgres(server, folder, InsertLoad.TABLE)) {
      watched.setUp();
      assertThat(complaint(watched.config("?sslmode=require"))).contains("does not offer TLS");
      server.stop();
      server
          .host()
          .run(List.of("sh", "-ec", CERTIFICATES, "sh", watched.reader.name()), "")
          .orThrow();
      server.start("ssl=on", "ssl_ca_file=../client.crt");
      String client =
          "?sslcert=" + fetch(server, "client.crt") + "&sslkey=" + fetch(server, "client.key");
      String trusted = "&sslrootcert=" + fetch(server, "data/server.crt");
      SourceConfig verified = watched.config(client + trusted + "&sslmode=verify-full");

      assertThat(complaint(watched.config("?sslmode=disable"))).contains("pg_hba.conf");
      assertThat(
              complaint(
                  watched.config(
                      client + "&sslmode=require&sslrootcert=" + fetch(server, "stranger.crt"))))
          .contains("not signed by sslrootcert");
      assertThat(complaint(watched.config(client + "&sslrootcert=system")))
          .contains("not signed by sslrootcert");
      assertThat(
              complaint(
                  watched.config("?sslmode=verify-ca&sslrootcert=" + folder.resolve("missing"))))
          .contains("cannot be read");
      assertThat(
              complaint(
                  source(
                      watched.database.url(watched.reader).replace("127.0.0.1", "localhost")
                          + client
                          + trusted
                          + "&sslmode=verify-full",
                      "unused")))
          .contains("another host name");

      watched.start(verified);
      watched.write("INSERT INTO writes DEFAULT VALUES");
      WatchedPostgres.eventually(() -> assertThat(watched.status().namedWrites()).isOne());
    }
  }

  @Test
  void aBadUrlOrPasswordIsExplainedAndNotRepeated() {
    Login login = server().createLogin("reader");
    String url = server().url(login);

    assertThat(complaint(source(url + "/postgres", "hunter2")))
        .contains("refused the password")
        .doesNotContain("hunter2");
    assertThat(complaint(source(url + "/nowhere", login.password())))
        .contains("has no database nowhere");
    assertThat(complaint(source(url + "/postgres?ssl_mode=require", login.password())))
        .contains("ssl_mode is not known", "sslmode");
    assertThat(complaint(source(url + "/postgres?sslmode=on", login.password())))
        .contains("verify-full");
  }

  @Test
  void aServerThatCouldFillItsDiskGetsNoSlot() throws Exception {
    try (DatabaseServer server = startServer("max_slot_wal_keep_size=-1", "wal_level=replica");
        WatchedPostgres watched = new WatchedPostgres(server, folder, InsertLoad.TABLE)) {
      assertThat(watched.setUp().err()).contains("Left out the replication slot", "wal_level");
      assertThat(watched.complaints())
          .anyMatch(complaint -> complaint.contains("SET wal_level = logical"));
      server.stop();
      server.start("max_slot_wal_keep_size=-1");

      assertThat(watched.setUp().err()).contains("could fill the disk");
      watched.start();
      assertThat(watched.tracker().failure().get(90, TimeUnit.SECONDS))
          .hasMessageContaining("allow_unbounded_wal");
      assertThat(watched.database.number("SELECT count(*) FROM pg_replication_slots")).isZero();
    }
  }

  private Path fetch(DatabaseServer server, String file) throws IOException {
    Path copy =
        Files.writeString(
            folder.resolve(Path.of(file).getFileName()),
            server.host().run(List.of("cat", file), "").orThrow().out());
    return Files.setPosixFilePermissions(copy, PosixFilePermissions.fromString("rw-------"));
  }

  private static SourceConfig source(String url, String password) {
    return new SourceConfig(
        "db", Databases.parseUrl(url), new Secret(password), null, Map.of(), null);
  }

  private static String complaint(SourceConfig config) {
    return String.join(" ", WatchedPostgres.complaintsOf(new PostgresDatabase(config)));
  }
}
