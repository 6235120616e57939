package io.afterimage.scenarios;

import static io.afterimage.scenarios.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.testservers.DatabaseServer;
import io.afterimage.testservers.Engine;
import io.afterimage.testservers.Login;
import io.afterimage.testservers.ProcessOutput;
import io.afterimage.testservers.TestDatabase;
import io.afterimage.tracker.change.Position;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rogues behind an application's own login, and logins that are leased by the hour. */
@Tag("long")
class ClientsAndLeasesTest {
  private static final int LEASES = 25;

  private final Random random = new Random();
  private final List<Connection> open = new ArrayList<>();
  private Deployment deployment;
  private WatchedDatabase source;
  private TestDatabase database;
  private Login app;
  private boolean mysql;

  @ParameterizedTest
  @CsvSource({"POSTGRESQL, false", "MYSQL, false", "POSTGRESQL, true", "MYSQL, true"})
  void onlyStrangersPage(Engine engine, boolean throughKafka) throws Exception {
    mysql = engine == Engine.MYSQL;
    try (DatabaseServer withGtids =
            mysql ? engine.start("gtid_mode=ON", "enforce_gtid_consistency=ON") : null;
        Deployment started = throughKafka ? new KafkaDeployment(1) : new Deployment()) {
      deployment = started;
      source = deployment.watch("main", withGtids == null ? engine.shared() : withGtids);
      database = source.database();
      for (String table : List.of("users", "orders", "notes")) {
        database.execute("CREATE TABLE " + table + " (id serial PRIMARY KEY, n int)");
      }
      app = database.createWriter("shop");
      deployment.setup();
      deployment.start();
      try {
        theDraftLetsADeployThroughAndNoTool();
        aToolIsAWarningWithoutAList();
        anAddressOutsideTheRangePages();
        leasesAreTheirServiceByPatternOrRole();
        aFindingSpansItsTransactions();
        unknownLeasesPageTogether();
      } finally {
        disconnect();
      }
      // On MySQL such a write has no login at all.
      if (mysql) {
        aClientThatWasNotSeenIsListedAsSuch();
      } else {
        aLeaseThatEndedUnseenIsNotGuessed();
      }
      assertThat(deployment.leaks(List.of("x2x9q", "ann.lee"))).isEmpty();
    }
  }

  private void theDraftLetsADeployThroughAndNoTool() throws Exception {
    write(app, "shop-7d9f8b6c5-x2x9q", "users");
    write(lease("billing"), "", "orders");
    deployment.catchUp();
    String draft = InProcessCli.runIn(deployment, "draft");
    assertThat(draft).contains("clients: [\"shop*\"]", "logins: [\"v-billing-*\"]");
    reload(draft);

    write(app, "shop-worker 2.1 ann.lee@example.com", "users");
    write(lease("billing"), "", "orders");
    assertThat(violations()).isEmpty();

    String tool = mysql ? "mysql" : "psql";
    JsonNode finding = writeWithTheRealTool();
    assertThat(finding.path("severity").asText()).isEqualTo("critical");
    assertThat(finding.path("summary").asText()).startsWith(tool + " at 127.0.0.1 wrote");
    eventually()
        .untilAsserted(
            () ->
                assertThat(deployment.webhook().calls().toString())
                    .contains("Client: " + tool, "claimed, not proven", "Log position: "));
    assertThat(InProcessCli.runIn(deployment, "findings", "show", finding.path("id").asText()))
        .contains(tool + " at 127.0.0.1");
    assertThat(InProcessCli.runIn(deployment, "writers", "--unregistered"))
        .contains(tool + " (not listed)", "shop-*", "shop-worker*");

    reload(rules("clients: ['shop*', " + tool + "]"));
    assertThat(violations()).isEmpty();
  }

  /** MySQL shows a client only while it is connected, so the tool then waits for a lock. */
  private JsonNode writeWithTheRealTool() throws Exception {
    String lock = mysql ? "SELECT GET_LOCK('" + app.name() + "', 600);" : "SELECT 1;";
    CompletableFuture<ProcessOutput> tool;
    try (Connection holder = database.connect();
        Statement statement = holder.createStatement()) {
      statement.execute(lock);
      tool =
          CompletableFuture.supplyAsync(() -> database.pipe(app, "UPDATE users SET n = 2;" + lock));
      eventually().until(() -> !violations().isEmpty());
    }
    tool.get().orThrow();
    return Iterables.getOnlyElement(violations());
  }

  private void aToolIsAWarningWithoutAList() throws SQLException {
    Login person = database.createWriter("dba");
    reload(rules("logins: [%s, %s]".formatted(app.name(), person.name())));
    write(person, "DBeaver 24.1", "notes");
    write(app, "backfill", "notes");
    assertThat(violations()).isEmpty();

    write(app, "DBeaver 24.1 - ann.lee", "notes");
    expectOnly("{severity: warning, writer: shop, count: 1, clients: [{name: DBeaver*}]}");
  }

  private void anAddressOutsideTheRangePages() throws SQLException {
    reload(rules("clients: [127.0.0.0/8]"));
    write(app, "backfill", "notes");
    assertThat(violations()).isEmpty();

    reload(rules("clients: [10.2.0.0/16]"));
    write(app, "backfill", "notes");
    expectOnly(
        "{severity: critical, unexpected_client: true, clients: [{name: backfill, address: 127.0.0.1}]}");
  }

  private void leasesAreTheirServiceByPatternOrRole() throws SQLException {
    String role = app.name() + "_rw";
    String inner = app.name() + "_inner";
    database.execute(
        "CREATE ROLE " + role, "CREATE ROLE " + inner, "GRANT " + role + " TO " + inner);
    reload(rules("logins: ['v-shop-*']"));
    Login first = member(inner);
    write(first, "", "notes");
    assertThat(violations()).hasSize(1);
    reload(rules("logins: ['v-shop-*'], roles: [" + role + "]"));
    assertThat(violations()).isEmpty();

    for (int n = 0; n < LEASES; n++) {
      write(lease("shop"), "", "notes");
      write(member(inner), "", "notes");
    }
    assertThat(violations()).isEmpty();
    assertThat(deployment.api().writers("table=" + source.table("notes"), "writer=shop"))
        .singleElement()
        .satisfies(
            writer -> {
              assertThat(writer.logins()).contains("v-shop-*", "v-role-*");
              assertThat(writer.logins()).filteredOn(login -> login.startsWith("v-")).hasSize(42);
            });
    disconnect();

    database.execute("REVOKE " + inner + " FROM " + database.server().quote(first.name()));
    eventually()
        .until(
            () -> {
              write(first, "", "notes");
              return !violations().isEmpty();
            });
    expectOnly("{writer: '" + first.name() + "'}");
  }

  private void aFindingSpansItsTransactions() throws SQLException {
    Login rogue = database.createWriter("rogue");
    String latest =
        mysql ? "SELECT @@gtid_executed" : "SELECT xmin FROM notes ORDER BY id DESC LIMIT 1";
    write(rogue, "", "notes");
    String first = database.strings(latest).get(0);
    deployment.catchUp();
    write(rogue, "", "notes");
    String last = database.strings(latest).get(0);

    JsonNode finding = expectOnly("{count: 2, writer: " + rogue.name() + "}");
    assertThat(InProcessCli.runIn(deployment, "draft")).contains("may write all of these tables");
    assertThat(Position.parse(finding.path("position").asText()))
        .isGreaterThan(Position.parse(finding.path("first_position").asText()));
    String firstShown = finding.path("first_transaction").asText();
    String lastShown = finding.path("last_transaction").asText();
    if (mysql) {
      // A heartbeat may have taken the next GTID before the server was asked.
      assertThat(firstShown).isNotEqualTo(lastShown);
      String subset = "SELECT GTID_SUBSET('%s', '%s')";
      assertThat(database.number(subset.formatted(firstShown, first))).isOne();
      assertThat(database.number(subset.formatted(lastShown, first))).isZero();
      assertThat(database.number(subset.formatted(lastShown, last))).isOne();
    } else {
      assertThat(List.of(firstShown, lastShown)).containsExactly(first, last);
    }
  }

  private void unknownLeasesPageTogether() throws SQLException {
    for (int n = 0; n < LEASES; n++) {
      write(lease("rogue"), "", "users");
      deployment.catchUp();
    }
    assertThat(violations()).hasSize(21);
    assertThat(deployment.api().findings("writer=v-rogue-*", "kind=unregistered_writer"))
        .singleElement()
        .satisfies(finding -> assertThat(finding.count()).isEqualTo(LEASES - 20));
    eventually().until(() -> pagesAbout("v-rogue-") > 0);
    assertThat(pagesAbout("v-rogue-")).isLessThanOrEqualTo(10);
  }

  private void aClientThatWasNotSeenIsListedAsSuch() {
    deployment.stop();
    database.execute(app, "INSERT INTO notes (n) VALUES (1)");
    deployment.start();
    deployment.catchUp();
    assertThat(InProcessCli.runIn(deployment, "writers")).contains("(unseen)");

    reload(rules("clients: ['shop*']"));
    eventually()
        .until(
            () -> {
              database.execute(app, "INSERT INTO users (n) VALUES (1)");
              deployment.catchUp();
              return InProcessCli.runIn(deployment, "writers").contains("(unseen) (not checked)");
            });
  }

  private void aLeaseThatEndedUnseenIsNotGuessed() {
    deployment.stop();
    Login byPattern = lease("shop");
    Login byRole = member(app.name() + "_rw");
    for (Login login : List.of(byPattern, byRole)) {
      database.execute(login, "INSERT INTO notes (n) VALUES (1)");
      String name = database.server().quote(login.name());
      database.execute("DROP OWNED BY " + name, "DROP USER " + name);
    }
    deployment.start();
    deployment.catchUp();
    assertThat(deployment.api().findings("state=open", "table=" + source.table("notes")))
        .filteredOn(finding -> !TestApiClient.isIncidental(finding.kind()))
        .singleElement()
        .satisfies(
            finding -> {
              assertThat(finding.kind()).isEqualTo("unattributed_write");
              assertThat(finding.candidates()).containsExactly("shop", "v-role-*");
              assertThat(finding.count()).isOne();
            });
  }

  private long pagesAbout(String writer) {
    return deployment.webhook().alerts().stream()
        .filter(alert -> alert.body().toString().contains(writer))
        .count();
  }

  private String rules(String shop) {
    String logins = shop.startsWith("logins") ? "" : "logins: [" + app.name() + "], ";
    return """
        services: {shop: {%s}}
        datasets: {all: {owner: shop, tables: [%s, %s]}}
        """
        .formatted(logins + shop, source.table("users"), source.table("notes"));
  }

  private void reload(String rules) {
    String before = deployment.api().get("/api/v1/ownership").json().toString();
    deployment.ownership(rules);
    eventually()
        .until(() -> !deployment.api().get("/api/v1/ownership").json().toString().equals(before));
  }

  private Login lease(String role) {
    String drawn = "x8Fk2LqP" + Long.toHexString(random.nextLong() >>> 16);
    Login login =
        database
            .server()
            .createLogin(new Login("v-" + role + "-" + drawn, "pw-" + UUID.randomUUID()));
    database.grantWrites(login);
    return login;
  }

  private Login member(String role) {
    Login login = lease("role");
    database.execute("GRANT " + role + " TO " + database.server().quote(login.name()));
    return login;
  }

  /** The connection stays open, so that MySQL shows who has it. */
  private void write(Login login, String client, String table) throws SQLException {
    Properties settings = new Properties();
    settings.putAll(Map.of("user", login.name(), "password", login.password()));
    if (!mysql) {
      settings.put("ApplicationName", client);
    } else if (!client.isEmpty()) {
      settings.put("connectionAttributes", "program_name:" + client);
    }
    Connection connection = DriverManager.getConnection(database.jdbcUrl(), settings);
    open.add(connection);
    try (Statement statement = connection.createStatement()) {
      statement.execute("INSERT INTO " + table + " (n) VALUES (1)");
    }
  }

  private void disconnect() throws SQLException {
    for (Connection connection : open) {
      connection.close();
    }
    open.clear();
  }

  /** The open findings about writers, once all is read. */
  private List<JsonNode> violations() {
    deployment.catchUp();
    return TestApiClient.withoutMarker(deployment.api().items("findings", "state=open")).stream()
        .filter(
            finding ->
                finding.path("kind").asText().matches("unregistered_writer|unattributed_write"))
        .toList();
  }

  /** Then resolves it, so that the next part starts with none. */
  @CanIgnoreReturnValue
  private JsonNode expectOnly(String expected) {
    List<JsonNode> found = violations();
    assertThat(JsonMatcher.matchesInAnyOrder(List.of(JsonTrees.yaml(expected)), found))
        .as("%s in %s", expected, found)
        .isTrue();
    deployment
        .api()
        .post(
            "/api/v1/findings/" + found.get(0).path("id").asText() + "/resolve",
            "{\"reason\": \"a test\"}")
        .json();
    return found.get(0);
  }
}
