package io.afterimage.scenarios;

import static io.afterimage.scenarios.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.afterimage.testservers.Engine;
import io.afterimage.testservers.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Identifiers that have no column of their own beside the person's key. */
@Tag("long")
class CodesAndLoginsTest {
  private static final String SUBJECT =
      "subjects: {user: {table: main.public.users, key: id, identifiers: {email: email, login: name}, settle: 0s}}";

  private static final String SITE =
      """
      CREATE TABLE passes (id serial PRIMARY KEY, number text);
      INSERT INTO passes (number) SELECT 'PX' || 7100000 + n * 37 FROM generate_series(1, 12) n;
      CREATE TABLE users (id serial PRIMARY KEY, email text, login text, extra jsonb, pass_id int REFERENCES passes);
      INSERT INTO users (email, login, extra, pass_id)
        SELECT 'person' || n || '@example.org', 'obracken' || chr(96 + n),
          jsonb_build_object('plan', 'PL-20240', 'thornbury', '219-09-99' || 10 + n), n FROM generate_series(1, 12) n;
      CREATE TABLE wallets (id serial PRIMARY KEY, user_id int REFERENCES users ON DELETE CASCADE);
      INSERT INTO wallets (user_id) SELECT id FROM users;
      CREATE TABLE cards (id serial PRIMARY KEY, wallet_id int REFERENCES wallets ON DELETE CASCADE, number text);
      INSERT INTO cards (wallet_id, number) SELECT id, 'CRG-' || 480000 + id FROM wallets;
      CREATE TABLE notes (id serial PRIMARY KEY, tax text, card text, pass text, login text);
      INSERT INTO notes (tax, card, pass, login) VALUES ('Filed under 219-09-9917 today',
        'Found CRG-480007 at the desk', 'Renewed PX7100259 today', 'Asked obrackeng and obrackenh today');
      """;

  @Test
  void codesAreAskedAboutAndThenFound() {
    try (Deployment deployment = new Deployment()) {
      TestDatabase database = deployment.watch("main", Engine.POSTGRESQL.shared()).database();
      database.execute(SITE);
      deployment.ownership(SUBJECT);
      deployment.setup();
      deployment.start();
      TestApiClient api = deployment.api();

      ObjectNode file = JsonTrees.yaml(SUBJECT);
      JsonNode review = api.get("/api/v1/review").json();
      assertThat(review.toString()).doesNotContain("thornbury");
      assertThat(uncovered(review))
          .allMatch(question -> question.path("bears_on_verdict").asBoolean())
          .map(question -> question.path("table").asText() + "." + question.path("column").asText())
          .containsExactlyInAnyOrder(
              "main.public.users.extra", "main.public.cards.number", "main.public.passes.number");
      uncovered(review).forEach(question -> JsonTrees.merge(file, question.at("/answers/0/patch")));
      JsonTrees.merge(file, JsonTrees.yaml("subjects: {wallet: {settle: 0s}}"));
      deployment.ownership(file.toString());
      eventually().until(() -> uncovered(api.get("/api/v1/review").json()), List::isEmpty);

      database.execute("DELETE FROM users WHERE id = 7");
      eventually()
          .untilAsserted(
              () ->
                  assertThat(api.findings("state=open", "kind=residue,possible_copy"))
                      .filteredOn(finding -> finding.table().equals("main.public.notes"))
                      .flatMap(TestApiClient.FindingItem::columns)
                      .containsOnly("tax", "card", "pass", "login"));
      assertThat(deployment.leaks(List.of("219-09-9917", "CRG-480007", "obrackeng"))).isEmpty();
    }
  }

  private static List<JsonNode> uncovered(JsonNode review) {
    return review
        .path("questions")
        .valueStream()
        .filter(question -> question.path("kind").asText().equals("uncovered_column"))
        .toList();
  }
}
