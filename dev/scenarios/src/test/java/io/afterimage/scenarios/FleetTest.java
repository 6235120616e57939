package io.afterimage.scenarios;

import static io.afterimage.scenarios.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.testservers.Engine;
import io.afterimage.testservers.Login;
import io.afterimage.testservers.ProcessOutput;
import java.io.IOException;
import java.net.CookieManager;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Two daemons on one state. The peer starts first, so at first it has every duty. */
@Tag("long")
class FleetTest {
  /** The writing session of each running daemon holds an advisory lock of this class. */
  private static final String DAEMONS =
      """
      SELECT count(*) FROM pg_locks JOIN pg_database ON database = pg_database.oid
      WHERE locktype = 'advisory' AND classid = 1097233509 AND objsubid = 2 AND granted
        AND datname = current_database()
      """;

  private final KafkaDeployment deployment = new KafkaDeployment(2);
  private final PeerDaemon peer = deployment.peers().get(0);

  @Test
  void daemonsThatDieOrHangUnderLoadLoseAndDoubleNothing() {
    try (UnregisteredWrites traffic = new UnregisteredWrites(deployment)) {
      deployment.webhook().down();
      deployment.startProcess();
      traffic.start();

      for (Engine engine : Engine.values()) {
        boolean peers = awaitOneSourceEach().equals(engine.scheme());
        traffic.awaitTheMiddleOfATransaction(engine);
        if (peers) {
          peer.kill();
        } else {
          deployment.kill();
        }
        TestApiClient survivor = peers ? deployment.api() : peer.api();
        eventually()
            .until(
                survivor::sources,
                all ->
                    all.stream()
                        .allMatch(source -> isStreaming(source) && isPeers(source) != peers));
        if (peers) {
          peer.start();
        } else {
          deployment.startProcess();
        }
      }

      traffic.awaitTheMiddleOfATransaction(
          Engine.valueOf(awaitOneSourceEach().toUpperCase(Locale.ROOT)));
      signal("STOP");
      try {
        eventually().until(() -> deployment.state().number(DAEMONS) == 1);
        deployment.catchUp();
        traffic.stop();
        deployment.webhook().up();
        traffic.requireExactOutcome();
      } finally {
        signal("CONT");
      }
      eventually().until(() -> !peer.isRunning());
      assertThat(peer.log()).contains("the others took over its work");
      traffic.requireExactOutcome();
    }
  }

  @Test
  void aPersonErasedThroughOneDaemonIsCaughtByTheOther() throws Exception {
    WatchedDatabase accounts = deployment.watch("accounts", Engine.POSTGRESQL.shared());
    WatchedDatabase shop = deployment.watch("shop", Engine.MYSQL.shared());
    accounts
        .database()
        .execute(
            "CREATE TABLE users (id int PRIMARY KEY, email text)",
            "INSERT INTO users VALUES (1, 'wren.old@example.org'), (2, 'finch@example.org'), (3, 'heron@example.org')");
    shop.database()
        .execute(
            "CREATE TABLE notes (id int PRIMARY KEY, body text)",
            "CREATE TABLE orders (buyer int)");
    Login identity = accounts.database().createWriter("identity");
    Login content = shop.database().createWriter("content");
    deployment.configure(
        "receivers: {erase: {type: webhook, url: '%s', secret: '%s'}}"
            .formatted(deployment.webhook().url(), deployment.webhook().secret()));
    deployment.configure("erasures: {reload_window: 0s}");
    String rules =
        """
        services:
          identity: {logins: [%s]}
          content: {logins: [%s], erase_via: erase}
        datasets:
          shop: {owner: %%s, tables: [%s, %s]}
        subjects:
          user: {table: %s, key: id, identifiers: {email: email}, settle: 0s, references: [%s]}
        """
            .formatted(
                identity.name(),
                content.name(),
                shop.table("notes"),
                shop.table("orders"),
                accounts.table("users"),
                shop.table("orders.buyer"));
    deployment.ownership(rules.formatted("content"));
    peer.ownership(rules.formatted("content"));
    deployment.setup();
    deployment.startProcess();
    awaitOneSourceEach();
    List<TestApiClient> both = List.of(deployment.api(), peer.api());

    accounts
        .database()
        .execute(
            identity,
            "UPDATE users SET email = 'wren@example.org' WHERE id = 1",
            "DELETE FROM users WHERE id = 1");
    both.forEach(api -> awaitVerdict(api, "1", "clean"));
    assertThat(deployment.webhook().calls())
        .filteredOn(call -> call.type().equals("erasure.task"))
        .hasSize(1);

    try (Connection connection = shop.database().connect(content);
        Statement asContent = connection.createStatement()) {
      String second =
          deployment
              .api()
              .post("/api/v1/erasures", "{\"subject\": \"user\", \"key\": 2}")
              .json()
              .path("id")
              .asText();
      peer.api().post("/api/v1/erasures/" + second + "/cancel", "{}").json();
      assertThat(deployment.api().erasures("key=2"))
          .extracting(TestApiClient.ErasureItem::state)
          .containsExactly("cancelled");
      asContent.execute(
          "INSERT INTO notes VALUES (1, 'Ask Wren.Old@example.org'), (2, 'Ask finch@example.org')");
      both.forEach(api -> awaitVerdict(api, "1", "residue"));
      assertThat(deployment.api().findings("kind=reappearance"))
          .extracting(
              TestApiClient.FindingItem::table,
              TestApiClient.FindingItem::writer,
              TestApiClient.FindingItem::count)
          .containsExactly(tuple(shop.table("notes"), "content", 1L));
      asContent.execute("DELETE FROM notes");
      both.forEach(api -> awaitVerdict(api, "1", "clean"));

      assertThat(
              signedInAtThePeer()
                  .send(
                      request(deployment.api(), "findings").build(),
                      HttpResponse.BodyHandlers.discarding())
                  .statusCode())
          .isEqualTo(200);

      // The file that only the peer has is in force at both, and stays so without the peer.
      peer.ownership(rules.formatted("identity"));
      eventually()
          .untilAsserted(
              () ->
                  assertThat(deployment.api().get("/healthz").body())
                      .contains("is not the one in force"));
      peer.kill();
      asContent.execute("INSERT INTO notes VALUES (3, 'heron@example.org')");
      deployment.catchUp();
      assertThat(deployment.api().findings("kind=unregistered_writer"))
          .extracting(TestApiClient.FindingItem::owner)
          .containsExactly("identity");
    }
    deployment
        .api()
        .post("/api/v1/erasures", "{\"subject\": \"user\", \"key\": 3, \"completed\": true}")
        .json();
    awaitVerdict(deployment.api(), "3", "residue");
    assertThat(deployment.leaks(List.of("wren", "finch", "heron"))).isEmpty();
  }

  @Test
  void aMoveInsideATransactionThatReloadsThePeopleErasesOnlyThoseWhoAreGone() {
    WatchedDatabase accounts = deployment.watch("accounts", Engine.POSTGRESQL.shared());
    String fill =
        "INSERT INTO users SELECT n, 'person' || n || '@example.org' FROM generate_series(%d, 20000) n";
    accounts
        .database()
        .execute("CREATE TABLE users (id int PRIMARY KEY, email text)", fill.formatted(1));
    deployment.ownership(
        "subjects: {user: {table: %s, key: id, identifiers: {email: email}}}"
            .formatted(accounts.table("users")));
    deployment.setup();
    deployment.startProcess();
    awaitOneSourceEach();

    accounts.database().execute("BEGIN; DELETE FROM users; " + fill.formatted(4) + "; COMMIT");
    String stored = "SELECT count(*) FROM afterimage_state.erasure";
    eventually()
        .pollInterval(Duration.ofMillis(5))
        .until(() -> deployment.state().number(stored) > 0);
    peer.kill();
    deployment.catchUp();
    eventually()
        .untilAsserted(
            () ->
                assertThat(deployment.api().erasures())
                    .extracting(TestApiClient.ErasureItem::key)
                    .containsExactlyInAnyOrder("1", "2", "3"));
    assertThat(deployment.state().number(stored)).isEqualTo(3);
  }

  /** The daemons' logs go to the build's, where they explain a failure. */
  @AfterEach
  void close() {
    try (deployment) {
      System.err.print(deployment.log());
    }
  }

  /** Returns the name of the source that the peer reads. */
  @CanIgnoreReturnValue
  private String awaitOneSourceEach() {
    return eventually()
        .until(
            deployment.api()::sources,
            all ->
                all.stream().allMatch(FleetTest::isStreaming)
                    && all.stream().filter(this::isPeers).count() == 1)
        .stream()
        .filter(this::isPeers)
        .findAny()
        .orElseThrow()
        .name();
  }

  private static boolean isStreaming(TestApiClient.SourceItem source) {
    return source.state().equals("streaming");
  }

  private boolean isPeers(TestApiClient.SourceItem source) {
    return String.valueOf(source.readBy()).startsWith(peer.pid() + "@");
  }

  private static void awaitVerdict(TestApiClient api, String key, String verdict) {
    eventually()
        .untilAsserted(
            () ->
                assertThat(api.erasures("key=" + key))
                    .extracting(TestApiClient.ErasureItem::verdict)
                    .containsExactly(verdict));
  }

  private HttpClient signedInAtThePeer() throws IOException, InterruptedException {
    HttpClient browser = HttpClient.newBuilder().cookieHandler(new CookieManager()).build();
    HttpRequest signIn =
        request(peer.api(), "session")
            .header("Authorization", "Bearer " + peer.api().token())
            .POST(HttpRequest.BodyPublishers.noBody())
            .build();
    assertThat(browser.send(signIn, HttpResponse.BodyHandlers.discarding()).statusCode())
        .isEqualTo(200);
    return browser;
  }

  private static HttpRequest.Builder request(TestApiClient api, String path) {
    return HttpRequest.newBuilder(api.uri().resolve("/api/v1/" + path));
  }

  private void signal(String name) {
    ProcessOutput.of(new ProcessBuilder("sh", "-c", "kill -" + name + " " + peer.pid()), "")
        .orThrow();
  }
}
