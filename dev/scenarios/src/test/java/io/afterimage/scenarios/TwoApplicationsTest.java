package io.afterimage.scenarios;

import static io.afterimage.scenarios.Eventually.eventually;
import static io.afterimage.scenarios.FoundPlaces.awaitFound;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.afterimage.testservers.Engine;
import io.afterimage.testservers.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A help desk and a mail program that have most people in common, each under keys of its own. */
@Tag("long")
class TwoApplicationsTest {
  private static final String SUBJECTS =
      """
      subjects:
        agent:
          table: main.public.agents
          key: id
          identifiers: {email: email, backup: email, full_name: name}
          settle: 0s
          copies: {full_name: [mail.public.identities.name]}
        user:
          table: mail.public.users
          key: user_id
          identifiers: {username: name}
          references: [{column: mail.public.identities.user_id, identifiers: {email: email, name: name}}]
      """;

  private static final String DESK =
      """
      CREATE TABLE agents (id serial PRIMARY KEY, email text, backup text, full_name text);
      INSERT INTO agents (email, full_name) SELECT 'person' || n || '@example.org', 'Marisol Thorn' || chr(96 + n)
        FROM generate_series(1, 20) n;
      UPDATE agents SET backup = email;
      """;

  /** The seventh is a namesake. Only {@code escalations.handler} holds the desk's keys. */
  private static final String MAIL =
      """
      CREATE SEQUENCE users_seq;
      CREATE TABLE users (user_id int PRIMARY KEY DEFAULT nextval('users_seq'::text), username text);
      INSERT INTO users (username) SELECT 'heron' || n FROM generate_series(1, 60) n;
      CREATE TABLE identities (user_id int REFERENCES users, email text, name text);
      INSERT INTO identities SELECT 61 - n, CASE n WHEN 7 THEN 'other' ELSE 'person' END || n || '@example.org',
        'Marisol Thorn' || chr(96 + n) FROM generate_series(1, 20) n;
      CREATE SEQUENCE folders_seq;
      CREATE TABLE folders (folder_no int PRIMARY KEY DEFAULT nextval('folders_seq'::text), creator int);
      INSERT INTO folders (creator) SELECT user_id FROM users;
      CREATE TABLE escalations AS SELECT generate_series(1, 20) AS handler;
      CREATE TABLE layouts AS SELECT n AS pane, n AS tab, n AS font FROM generate_series(1, 5) n;
      """;

  private static final String ONE_SUBJECT =
      """
      subjects:
        agent: {table: main.public.agents, key: id, identifiers: {email: email, full_name: name}, settle: 0s}
      no_subject: [main.public.members]
      """;

  private static final String OWNERS_ANSWER =
      """
      subjects:
        agent:
          copies:
            full_name: [main.public.articles.title, {column: main.public.signatures.name, sure: false}]
      """;

  /** Each table has the seventh agent's name. Only in the last two is it surely hers. */
  private static final String NAMESAKES =
      """
      CREATE TABLE members AS SELECT full_name AS name FROM agents;
      CREATE TABLE senders AS SELECT full_name AS name, replace(email, 'person7', 'other') AS email FROM agents;
      CREATE TABLE articles AS SELECT full_name AS title FROM agents
        UNION ALL SELECT 'Harbour Lane' || chr(96 + n) FROM generate_series(1, 10) n;
      CREATE TABLE signatures AS SELECT full_name AS name FROM agents;
      CREATE TABLE replies AS SELECT nullif(id, 7) AS agent_id, full_name AS name, 'desk@example.org' AS sent_from
        FROM agents;
      """;

  @Test
  void takesALearntNameForAPossibleCopyWhereNamesakesMayStand() {
    try (Deployment deployment = new Deployment()) {
      TestDatabase desk = deployment.watch("main", Engine.POSTGRESQL.shared()).database();
      desk.execute(DESK + NAMESAKES);
      deployment.ownership(ONE_SUBJECT);
      deployment.setup();
      deployment.start();
      TestApiClient api = deployment.api();
      eventually()
          .untilAsserted(
              () ->
                  assertThat(deployment.cli("lineage").out())
                      .contains("members.name", "senders.name", "articles.title", "replies.name"));
      String draft = deployment.cli("draft").orThrow().out();

      desk.execute("DELETE FROM agents WHERE id = 7");

      awaitFound(
          api,
          "7",
          "possible_copy members.name",
          "possible_copy senders.name",
          "possible_copy articles.title",
          "residue signatures.name",
          "residue replies.name");
      assertThat(draft)
          .contains(
              "- main.public.signatures.name",
              "- main.public.replies.name",
              "- {column: main.public.members.name, sure: false}",
              "- {column: main.public.senders.name, sure: false}",
              "- {column: main.public.articles.title, sure: false}");

      ObjectNode file = JsonTrees.yaml(ONE_SUBJECT);
      JsonTrees.merge(file, JsonTrees.yaml(OWNERS_ANSWER));
      deployment.ownership(file.toString());
      awaitFound(
          api,
          "7",
          "possible_copy members.name",
          "possible_copy senders.name",
          "residue articles.title",
          "possible_copy signatures.name",
          "residue replies.name");
    }
  }

  @Test
  void takesNeitherTheOthersPeopleNorItsKeysForTheSubjects() {
    try (Deployment deployment = new Deployment()) {
      TestDatabase desk = deployment.watch("main", Engine.POSTGRESQL.shared()).database();
      desk.execute(DESK);
      deployment.watch("mail", Engine.POSTGRESQL.shared()).database().execute(MAIL);
      deployment.removeOwnership();
      deployment.setup();
      deployment.start();
      assertThat(deployment.cli("draft").orThrow().out())
          .contains("table: main.public.agents", "table: mail.public.users")
          .doesNotContain("- mail.public.identities.name", "- main.public.agents.full_name");
      deployment.stop();
      deployment.ownership(SUBJECTS);
      deployment.start();
      TestApiClient api = deployment.api();

      desk.execute("DELETE FROM agents WHERE id = 7");
      awaitFound(
          api,
          "7",
          "possible_copy mail.public.identities.name",
          "possible_copy mail.public.escalations.handler");
      assertThat(deployment.cli("erasures", "show", api.erasures().get(0).id()).out())
          .containsPattern("Identifiers +email, backup, full_name");

      List<JsonNode> questions =
          api.get("/api/v1/review")
              .json()
              .path("questions")
              .valueStream()
              .filter(question -> question.path("subject").asText().equals("agent"))
              .toList();
      assertThat(questions)
          .map(question -> question.path("question").asText())
          .containsExactly(
              "Does any of 4 columns in source mail refer to people of subject agent?");

      ObjectNode file = JsonTrees.yaml(SUBJECTS);
      JsonTrees.merge(file, (ObjectNode) questions.get(0).path("answers").path(0).path("patch"));
      deployment.ownership(file.toString());
      awaitFound(
          api,
          "7",
          "possible_copy mail.public.identities.name",
          "residue mail.public.escalations.handler");
      assertThat(deployment.cli("review").out())
          .contains("Does mail.public.layouts.pane refer to people of subject agent?");
    }
  }
}
