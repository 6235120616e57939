package io.afterimage.scenarios;

import static io.afterimage.scenarios.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.afterimage.scenarios.TestApiClient.FindingItem;
import io.afterimage.scenarios.TestApiClient.WriterItem;
import io.afterimage.testservers.DatabaseServer;
import io.afterimage.testservers.Engine;
import io.afterimage.testservers.Login;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HexFormat;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Values and tables that do not fit the default heap. They compress well, and so cost little. */
@Tag("long")
class LargeValuesTest {
  private static final int MEGABYTE = 1 << 20;
  private static final String EMAIL = "odile@example.org";

  @Test
  void postgresqlSearchesWhatFitsAndNamesTheRest() throws SQLException {
    whatFitsIsSearchedAndTheRestIsNamed(Engine.POSTGRESQL);
  }

  @Test
  void mysqlSearchesWhatFitsAndNamesTheRest() throws SQLException {
    whatFitsIsSearchedAndTheRestIsNamed(Engine.MYSQL);
  }

  private static void whatFitsIsSearchedAndTheRestIsNamed(Engine engine) throws SQLException {
    boolean mysql = engine == Engine.MYSQL;
    try (DatabaseServer server =
            engine.start(mysql ? "max_allowed_packet=1073741824" : "max_slot_wal_keep_size=8GB");
        Deployment deployment = new Deployment()) {
      WatchedDatabase source = deployment.watch("main", server);
      source
          .database()
          .execute(
              "CREATE TABLE users (id int PRIMARY KEY, email varchar(80))",
              "INSERT INTO users VALUES (1, '" + EMAIL + "')",
              "CREATE TABLE files (id int PRIMARY KEY, note varchar(80), data %s)"
                  .formatted(mysql ? "longblob" : "bytea"),
              BulkRows.create(engine, "notes"),
              BulkRows.insert(engine, "notes", 31_000),
              "UPDATE notes SET note = concat(repeat(' ', %d), '€ %s') WHERE id BETWEEN 101 AND 108"
                  .formatted(30 * MEGABYTE, EMAIL));

      Login login = source.database().createWriter("loader");
      source
          .database()
          .execute(mysql ? "GRANT SESSION_VARIABLES_ADMIN ON *.* TO " + login.name() : "ANALYZE");
      start(deployment, source);

      try (Connection connection = source.database().connect(login);
          Statement sql = connection.createStatement()) {
        sql.execute("DELETE FROM users");
        awaitFinding(deployment, "residue", source.table("notes"), 8);

        if (mysql) {
          sql.execute("SET SESSION binlog_transaction_compression = ON");
        }
        sql.execute(
            "INSERT INTO files VALUES (1, '%s', %s)"
                .formatted(
                    EMAIL,
                    mysql
                        ? "repeat(repeat(' ', 1048576), 200)"
                        : "convert_to(repeat(repeat(' ', 1048576), 150), 'UTF8')"));
        if (mysql) {
          sql.execute("SET SESSION binlog_transaction_compression = OFF");
        }
        sql.execute("UPDATE notes SET note = concat(note, ' ') WHERE id = 101");
        sql.execute(
            "INSERT INTO notes (note) VALUES (concat(repeat(' ', %d), '€ %s'))"
                .formatted(20 * MEGABYTE, EMAIL));
      }
      deployment.catchUp();

      assertThat(deployment.api().writers())
          .extracting(WriterItem::table, WriterItem::inserts, WriterItem::updates)
          .contains(tuple(source.table("files"), 1L, 0L), tuple(source.table("notes"), 1L, 1L));
      awaitFinding(deployment, "coverage_gap", source.table("files"), 1);
      awaitFinding(deployment, "reappearance", source.table("files"), 1);
      awaitFinding(deployment, "reappearance", source.table("notes"), 1);
      eventually()
          .untilAsserted(
              () ->
                  assertThat(deployment.api().erasures().get(0).reasons().toString())
                      .contains(source.table("files"), "too large"));
    }
  }

  @Test
  void aRowThatPostgresqlCannotSendIsPassedOver() {
    try (DatabaseServer server = Engine.POSTGRESQL.start("max_slot_wal_keep_size=8GB");
        Deployment deployment = new Deployment()) {
      WatchedDatabase source = deployment.watch("main", server);
      source
          .database()
          .execute(
              "CREATE TABLE users (id int PRIMARY KEY, email varchar(80))",
              "CREATE TABLE files (id int PRIMARY KEY, data bytea)");
      start(deployment, source);

      source
          .database()
          .execute(
              "INSERT INTO files VALUES (1, convert_to(repeat(repeat(' ', 1048576), 513), 'UTF8'))");

      awaitPage(deployment, "Writes to source main were missed");
      // A mark that falls within a stretch that is passed over would never be seen.
      eventually()
          .until(
              () -> {
                source.database().execute("INSERT INTO users SELECT count(*) FROM users");
                return BulkRows.counted(deployment, source, "users") > 0;
              });
    }
  }

  @Test
  void anUpdateThatMysqlCannotSendIsPassedOverAndNothingElseIs() {
    try (DatabaseServer server = Engine.MYSQL.start("max_allowed_packet=1073741824");
        Deployment deployment = new Deployment()) {
      WatchedDatabase source = deployment.watch("main", server);
      source
          .database()
          .execute(
              "CREATE TABLE users (id int PRIMARY KEY, email varchar(80))",
              "CREATE TABLE files (id int PRIMARY KEY, data longblob)",
              "SET sql_log_bin = 0",
              "INSERT INTO files VALUES (1, repeat(repeat(' ', 1048576), 513))");
      start(deployment, source);

      source
          .database()
          .execute(
              "INSERT INTO users (id) VALUES (1)",
              "UPDATE files SET id = 2",
              "INSERT INTO users (id) VALUES (2)");

      eventually().until(() -> BulkRows.counted(deployment, source, "users") == 2);
      assertThat(deployment.api().sources().get(0).gaps().toString()).contains("unreadable_write");
      awaitPage(deployment, "has no erasure");
    }
  }

  @Test
  void aSmallFileThatUnpacksToSixtyMegabytesIsSearched() throws IOException {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (Writer json = new OutputStreamWriter(new GZIPOutputStream(file), UTF_8)) {
      json.write("{\"a\": \"€\\\"" + "A".repeat(60 * MEGABYTE) + "\", \"to\": \"" + EMAIL + "\"}");
    }
    try (Deployment deployment = new Deployment()) {
      WatchedDatabase source = deployment.watch("main", Engine.POSTGRESQL.shared());
      source
          .database()
          .execute(
              "CREATE TABLE users (id int PRIMARY KEY, email varchar(80))",
              "INSERT INTO users VALUES (1, '" + EMAIL + "')",
              "CREATE TABLE files (id int PRIMARY KEY, data bytea)");
      start(deployment, source);
      source.database().execute("DELETE FROM users");
      eventually().until(() -> !deployment.api().erasures("state=done").isEmpty());

      source
          .database()
          .execute(
              "INSERT INTO files VALUES (1, '\\x%s')"
                  .formatted(HexFormat.of().formatHex(file.toByteArray())));

      awaitFinding(deployment, "reappearance", source.table("files"), 1);
    }
  }

  @Test
  void twoMillionMatchesInATableWithNoKeyAreCounted() {
    Engine engine = Engine.MYSQL;
    try (Deployment deployment = new Deployment()) {
      WatchedDatabase source = deployment.watch("main", engine.shared());
      source
          .database()
          .execute(
              "CREATE TABLE users (id int PRIMARY KEY, email varchar(80))",
              "INSERT INTO users VALUES (1, '" + EMAIL + "')",
              "CREATE TABLE visits (note varchar(40))",
              BulkRows.insert(engine, "visits", 2_000_000)
                  .replace("concat('row ', a.n)", "'" + EMAIL + "'"));
      start(deployment, source);

      source.database().execute("DELETE FROM users");

      awaitFinding(deployment, "residue", source.table("visits"), 2_000_000);
    }
  }

  private static void start(Deployment deployment, WatchedDatabase source) {
    deployment.ownership(
        "subjects: {user: {table: %s, key: id, identifiers: {email: email}, settle: 0s}}"
            .formatted(source.table("users")));
    deployment.configure("sweep: {rows_per_second: 100000000}");
    deployment.setup();
    deployment.launchProcess(ChildJvm.runOptions());
    deployment.awaitReady();
  }

  private static void awaitPage(Deployment deployment, String words) {
    eventually()
        .until(
            () ->
                deployment.api().items("findings", "severity=critical").toString().contains(words));
  }

  private static void awaitFinding(Deployment deployment, String kind, String table, long count) {
    eventually()
        .atMost(Duration.ofMinutes(5))
        .untilAsserted(
            () ->
                assertThat(deployment.api().findings("kind=" + kind))
                    .filteredOn(finding -> table.equals(finding.table()))
                    .extracting(FindingItem::count)
                    .contains(count));
  }
}
