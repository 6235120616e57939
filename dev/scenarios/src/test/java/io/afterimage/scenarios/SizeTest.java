package io.afterimage.scenarios;

import static io.afterimage.scenarios.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.afterimage.testservers.DatabaseServer;
import io.afterimage.testservers.Engine;
import io.afterimage.testservers.Login;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What must pass through the daemon's default heap of 512 MB. */
@Tag("long")
class SizeTest {
  private static final int MEGABYTE = 1 << 20;

  /** The manual allows 1.5 GB for a million, and as much again for free space. */
  @Test
  void twoHundredThousandDeletedPeopleFitTheDiskThatTheManualGives() throws IOException {
    int people = 200_000;
    try (ShopDeployment shop = new ShopDeployment(Engine.POSTGRESQL, 0)) {
      shop.database.execute(
          "INSERT INTO users SELECT n, 'person' || n || '@example.org', '+1415' || 2000000 + n, 'Person ' || md5(n::text) FROM generate_series(1, %d) n"
              .formatted(people));
      shop.deployment.setup();
      shop.deployment.launchProcess(ChildJvm.runOptions());
      shop.deployment.awaitReady();

      shop.database.execute("DELETE FROM users");
      eventually()
          .atMost(Duration.ofMinutes(20))
          .pollInterval(Duration.ofSeconds(1))
          .until(
              () ->
                  shop.api().get("/api/v1/summary/erasures").json().findPath("done").asInt()
                      == people);

      try (Stream<Path> files = Files.list(shop.deployment.folder().resolve("data"))) {
        long bytes = files.mapToLong(file -> file.toFile().length()).sum();
        assertThat(bytes).isLessThan(people * 3000L);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void fiveMillionRowsInOneTransactionAndValuesOf64Megabytes(Engine engine) throws SQLException {
    String[] settings =
        engine == Engine.MYSQL
            ? new String[] {"max_allowed_packet=1073741824"}
            : new String[] {"max_slot_wal_keep_size=8GB"};
    try (DatabaseServer server = engine.start(settings);
        Deployment deployment = new Deployment()) {
      WatchedDatabase source = deployment.watch("main", server);
      source
          .database()
          .execute(
              BulkRows.create(engine, "notes"),
              "CREATE TABLE users (id int PRIMARY KEY, email varchar(80))",
              "INSERT INTO users VALUES (1, 'odile@example.org')");
      Login login = source.database().createWriter("loader");
      deployment.ownership(
          "subjects: {user: {table: %s, key: id, identifiers: {email: email}, settle: 0s}}"
              .formatted(source.table("users")));
      deployment.setup();
      deployment.launchProcess(ChildJvm.runOptions());
      deployment.awaitReady();

      try (Connection connection = source.database().connect(login);
          Statement sql = connection.createStatement()) {
        sql.execute("DELETE FROM users");
        eventually().until(() -> !deployment.api().erasures("state=done").isEmpty());

        String large = "repeat('some words here ', %d)".formatted(64 * MEGABYTE / 16);
        sql.execute("INSERT INTO notes (note) VALUES (" + large + "), (" + large + ")");
        sql.execute("UPDATE notes SET note = concat(note, ' odile@example.org')");
        sql.execute("DELETE FROM notes");
        sql.execute(BulkRows.insert(engine, "notes", 5_000_000));
        eventually()
            .atMost(Duration.ofMinutes(20))
            .until(() -> BulkRows.counted(deployment, source, "notes") >= 5_000_002);
        deployment.catchUp();
      }

      assertThat(deployment.api().writers("table=" + source.table("notes")))
          .extracting(
              TestApiClient.WriterItem::writer,
              TestApiClient.WriterItem::inserts,
              TestApiClient.WriterItem::updates,
              TestApiClient.WriterItem::deletes)
          .containsExactly(tuple(login.name(), 5_000_002L, 2L, 2L));
      eventually()
          .untilAsserted(
              () ->
                  assertThat(deployment.api().findings("kind=reappearance"))
                      .extracting(
                          TestApiClient.FindingItem::writer, TestApiClient.FindingItem::count)
                      .containsExactly(tuple(login.name(), 2L)));
    }
  }
}
