package io.afterimage.scenarios;

import static io.afterimage.scenarios.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.afterimage.testservers.Engine;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Where a table lists the closed accounts, a row that is used again is a new person's. */
@Tag("long")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ClosedAccountsTest {
  private final Deployment deployment = new Deployment();
  private final WatchedDatabase source = deployment.watch("main", Engine.POSTGRESQL.shared());
  private final TestApiClient api = deployment.api();
  private final Map<Integer, String> ids = new HashMap<>();

  @BeforeAll
  void start() {
    source
        .database()
        .execute(
            "CREATE TABLE users (id int PRIMARY KEY, email text)",
            "CREATE TABLE closed (id int PRIMARY KEY)",
            "CREATE TABLE orders (buyer int, email text)",
            "INSERT INTO users SELECT n, 'user' || n || '@example.org' FROM generate_series(1, 9) n");
    deployment.ownership(
        """
        services:
          identity: {logins: [%s], erase_via: poll}
        datasets:
          people: {owner: identity, mode: observe, tables: ['%s']}
        subjects:
          user:
            table: %s
            key: id
            erased_when: {inserted_into: %s.id}
            identifiers: {email: email}
            references:
              - {column: %s.buyer, identifiers: {email: email}}
        """
            .formatted(
                source.database().server().admin().name(),
                source.table("*"),
                source.table("users"),
                source.table("closed"),
                source.table("orders")));
    InProcessCli.setup(deployment, source);
    deployment.start();
  }

  @AfterAll
  void stop() {
    deployment.close();
  }

  @Test
  void theNewcomerMayBeWrittenBeforeTheEntryGoes() {
    request(1);
    write(
        "INSERT INTO closed VALUES (1)",
        "UPDATE users SET email = 'first@example.net' WHERE id = 1",
        "DELETE FROM closed WHERE id = 1",
        "INSERT INTO orders VALUES (1, 'first@example.net')",
        "DELETE FROM orders WHERE buyer = 1");

    assertKeyTaken(1);
  }

  @Test
  void orAfterIt() {
    request(2);
    write(
        "UPDATE users SET email = NULL WHERE id = 2",
        "INSERT INTO closed VALUES (2)",
        "DELETE FROM closed WHERE id = 2");
    assertThat(polled()).doesNotContain("2");

    write("UPDATE users SET email = 'second@example.net' WHERE id = 2");
    assertKeyTaken(2);
  }

  @Test
  void aPlaceholderInAClosedAccountIsNoNewcomer() {
    request(3);
    write(
        "INSERT INTO closed VALUES (3)",
        "UPDATE users SET email = 'gone@example.net' WHERE id = 3");

    assertThat(polled()).contains("3");
  }

  @Test
  void aRowThatIsStillHersWhenTheEntryGoesStaysHers() {
    request(4);
    write("INSERT INTO closed VALUES (4)", "DELETE FROM closed WHERE id = 4");
    assertThat(polled()).contains("4");

    write("UPDATE users SET email = 'fourth@example.net' WHERE id = 4");
    assertThat(erasure(4).get("timeline").toString()).doesNotContain("key_reused");
  }

  @Test
  void aNewcomerWhomTheStreamHasNotShownGetsNoTask() {
    request(5);
    write("INSERT INTO closed VALUES (5)");
    assertThat(polled()).contains("5");

    write("TRUNCATE closed", "UPDATE users SET email = 'fifth@example.net' WHERE id = 5");

    assertThat(polled()).doesNotContain("5");
  }

  private void assertKeyTaken(int key) {
    assertThat(polled()).doesNotContain(String.valueOf(key));
    assertThat(api.items("findings", "kind=identifier_reused"))
        .anyMatch(finding -> finding.path("erasure").asText().equals(ids.get(key)));
  }

  private void request(int key) {
    String body = "{\"subject\": \"user\", \"key\": " + key + "}";
    ids.put(key, api.post("/api/v1/erasures", body).json().get("id").asText());
    eventually().until(() -> polled().contains(String.valueOf(key)));
  }

  private void write(String... statements) {
    source.database().execute(statements);
    deployment.catchUp();
  }

  private JsonNode erasure(int key) {
    return api.get("/api/v1/erasures/" + ids.get(key)).json();
  }

  private List<String> polled() {
    return api.items("tasks", "service=identity").stream()
        .map(task -> task.get("key").asText())
        .toList();
  }
}
