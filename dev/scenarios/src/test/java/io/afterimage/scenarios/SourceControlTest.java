package io.afterimage.scenarios;

import static io.afterimage.scenarios.Eventually.eventually;
import static io.afterimage.scenarios.ShopDeployment.email;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.testservers.Engine;
import io.afterimage.testservers.Login;
import io.afterimage.testservers.MovableClock;
import io.afterimage.testservers.ProcessOutput;
import io.afterimage.testservers.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Pausing a source, sweeping without a stream, and rotating its password. */
class SourceControlTest {
  @Test
  void aPauseLetsGoOfPostgresqlAndLosesNothing() throws IOException {
    pauseRotateAndResume(Engine.POSTGRESQL);
  }

  @Test
  @Tag("long")
  void aPauseLetsGoOfMySqlAndLosesNothing() throws IOException {
    pauseRotateAndResume(Engine.MYSQL);
  }

  private static void pauseRotateAndResume(Engine engine) throws IOException {
    try (ShopDeployment shop = new ShopDeployment(engine, 3)) {
      Deployment deployment = shop.deployment;
      Path password = keepPasswordInFile(shop);
      shop.start();
      shop.database.execute("DELETE FROM users WHERE id = 1");
      shop.await(1, "verdict", "clean");

      assertThat(shop.api().post("/api/v1/sources/other/pause", "").status()).isEqualTo(404);
      assertThat(post(shop.api(), "pause").path("state").asText()).isEqualTo("paused");
      awaitNoConnection(shop.source);
      assertThat(shop.erasureOf(1).path("verdict").asText()).isNotEqualTo("clean");
      assertThat(shop.erasureOf(1).path("reasons").toString()).contains("sources resume main");
      shop.database.execute(
          "DELETE FROM users WHERE id = 2", "INSERT INTO notes VALUES (1, '" + email(2) + "')");

      deployment.stop();
      deployment.start();
      assertThat(post(shop.api(), "pause").path("state").asText()).isEqualTo("paused");
      String request =
          "{\"subject\": \"user\", \"key\": 9, \"identifiers\": {\"email\": [\"%s\"]}}";
      shop.api().post("/api/v1/erasures", request.formatted(email(9))).json();
      eventually().until(() -> shop.erasureOf(9).path("not_checked").toString().contains("paused"));
      assertThat(shop.erasureOf(9).path("verdict").asText()).isNotEqualTo("clean");
      assertThat(shop.api().erasures("key=2")).isEmpty();
      assertThat(shop.api().get("/metrics").body())
          .contains("source_up{source=\"main\"} 1", "source_paused{source=\"main\"} 1");
      awaitNoConnection(shop.source);

      changePassword(shop, "second-password");
      Files.writeString(password, "second-password\n");
      post(shop.api(), "resume");
      shop.await(2, "verdict", "residue");
      shop.await(1, "verdict", "clean");
      shop.await(9, "verdict", "clean");
      assertThat(shop.api().sources().get(0).gaps()).isEmpty();
      assertThat(shop.api().findings("kind=coverage_gap")).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MYSQL"})
  @Tag("long")
  void aPasswordThatChangesUnderARunningStreamIsUsedAtTheNextConnection(Engine engine)
      throws IOException {
    try (ShopDeployment shop = new ShopDeployment(engine, 3)) {
      Path password = keepPasswordInFile(shop);
      shop.start();
      String login = shop.source.reader().name();

      changePassword(shop, "second-password");
      String ends =
          engine == Engine.MYSQL
              ? "SELECT concat('KILL ', id) FROM information_schema.processlist WHERE user = '%s'"
              : "SELECT format('SELECT pg_terminate_backend(%%s)', pid) FROM pg_stat_activity WHERE usename = '%s'";
      // A connection may end by itself before it is killed.
      eventually()
          .ignoreExceptions()
          .untilAsserted(
              () -> shop.database.strings(ends.formatted(login)).forEach(shop.database::execute));
      shop.database.execute("DELETE FROM users WHERE id = 1");
      eventually()
          .until(
              () -> shop.api().items("sources").get(0).path("problem").asText(),
              said -> said.contains("password"));
      Files.writeString(password, "second-password\n");

      shop.await(1, "verdict", "clean");
      assertThat(shop.api().sources().get(0).gaps()).isEmpty();
    }
  }

  private static void changePassword(ShopDeployment shop, String password) {
    String change = shop.database.server().engine() == Engine.MYSQL ? "IDENTIFIED BY" : "PASSWORD";
    shop.database.execute(
        "ALTER USER %s %s '%s'".formatted(shop.source.reader().name(), change, password));
  }

  @Test
  @Tag("long")
  void anyDaemonOfAFleetPausesAndResumesForAll() {
    try (KafkaDeployment fleet = new KafkaDeployment(2)) {
      WatchedDatabase source = fleet.watch("main", Engine.POSTGRESQL.shared());
      source.database().execute("CREATE TABLE notes (id int PRIMARY KEY)");
      fleet.setup();
      fleet.start();
      PeerDaemon peer = fleet.peers().get(0);
      peer.start();

      assertThat(post(peer.api(), "pause").path("state").asText()).isEqualTo("paused");
      assertThat(fleet.api().sources().get(0).state()).isEqualTo("paused");
      source.database().execute("INSERT INTO notes VALUES (1)");
      assertThat(fleet.cli("sources", "resume", "main").orThrow().out()).contains("goes on");
      fleet.catchUp();
      assertThat(fleet.api().writers()).singleElement().matches(writer -> writer.inserts() == 1);
      assertThat(fleet.api().findings("kind=coverage_gap")).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  @Tag("long")
  void aTableThatIsOnlySweptIsANamedBlindSpotAndNoGap(Engine engine) {
    try (ShopDeployment shop = new ShopDeployment(engine, 1)) {
      shop.deployment.configure(
          "sources: {main: {sweep_only: ['" + shop.database.schema() + ".NOTE*', no.such]}}");
      shop.deployment.setup();
      ProcessOutput doctor = shop.deployment.cli("doctor", "main");
      assertThat(doctor.exitCode()).isOne();
      assertThat(doctor.out())
          .contains("NOTE* is only swept", "main.no.such, but there is no such table", "1 problem");
      MovableClock clock = launch(shop);
      shop.database.execute("INSERT INTO notes VALUES (1, 'hello')", "DELETE FROM users");
      isCleanUntilTheNextSweepFindsMore(shop, clock);
      assertThat(shop.api().writers("table=" + shop.source.table("notes"))).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  @Tag("long")
  void aSourceThatIsOnlySweptNeedsOnlyToBeRead(Engine engine) {
    try (ShopDeployment shop = new ShopDeployment(engine, 0)) {
      shop.deployment.configure("sources: {main: {sweep_only: true}}");
      shop.deployment.setup();
      assertThat(shop.deployment.cli("doctor", "main").orThrow().out()).contains("only swept");
      MovableClock clock = launch(shop);
      String request =
          "{\"subject\": \"user\", \"key\": 1, \"identifiers\": {\"email\": [\"%s\"]}}";
      shop.api().post("/api/v1/erasures", request.formatted(email(1))).json();
      isCleanUntilTheNextSweepFindsMore(shop, clock);
      assertThat(shop.api().sources().get(0).state()).isEqualTo("sweep_only");
      assertThat(
              shop.database.strings(
                  "SELECT trigger_name FROM information_schema.triggers WHERE trigger_schema = '"
                      + shop.database.schema()
                      + "'"))
          .isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  @Tag("long")
  void aSourceThatIsOnlySweptNeedsNoSetup(Engine engine) throws Exception {
    try (TestDatabase database = engine.shared().createDatabase();
        Deployment deployment = new Deployment()) {
      SweptOnlyShop.fill(database::execute);
      Login reader = database.server().createLogin("reader");
      database.execute(
          engine == Engine.MYSQL
              ? "GRANT SELECT ON " + database.name() + ".* TO " + reader.name()
              : "GRANT SELECT ON ALL TABLES IN SCHEMA public TO " + reader.name());
      deployment.configure(
          "sources: {main: {url: '%s', password: '%s', sweep_only: true}}"
              .formatted(database.url(reader), reader.password()));
      SweptOnlyShop.play(deployment, database::execute);
    }
  }

  private static void isCleanUntilTheNextSweepFindsMore(ShopDeployment shop, MovableClock clock) {
    assertThat(shop.await(1, "verdict", "clean").path("not_checked").toString())
        .contains("sweep_only")
        .doesNotContain("no.such");
    assertThat(shop.api().items("sources").get(0).path("blind_spots").toString())
        .contains("sweep_only");
    eventually().until(shop::runningSweep, running -> !running.isObject());
    shop.database.execute("INSERT INTO notes VALUES (2, '" + email(1) + "')");
    clock.advance(Duration.ofDays(1));
    shop.await(1, "verdict", "residue");
    assertThat(shop.api().findings("kind=coverage_gap")).isEmpty();
  }

  private static MovableClock launch(ShopDeployment shop) {
    MovableClock clock = new MovableClock(Instant.now());
    shop.deployment.launch(clock);
    shop.deployment.awaitReady();
    return clock;
  }

  private static Path keepPasswordInFile(ShopDeployment shop) throws IOException {
    ((ObjectNode) shop.deployment.config().at("/sources/main")).remove("password");
    shop.deployment.configure("sources: {main: {password_file: main.password}}");
    return Files.writeString(
        shop.deployment.folder().resolve("main.password"), shop.source.reader().password());
  }

  @CanIgnoreReturnValue
  private static JsonNode post(TestApiClient api, String action) {
    return api.post("/api/v1/sources/main/" + action, "").json();
  }

  /** MySQL notices that a reader of its log has gone only when it next sends something. */
  private static void awaitNoConnection(WatchedDatabase source) {
    TestDatabase database = source.database();
    String query =
        database.server().engine() == Engine.MYSQL
            ? "SELECT command FROM information_schema.processlist WHERE user = '%s'"
            : "SELECT backend_type FROM pg_stat_activity WHERE usename = '%s'";
    eventually()
        .until(() -> database.strings(query.formatted(source.reader().name())), List::isEmpty);
  }
}
