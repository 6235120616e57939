package io.afterimage.scenarios;

import static io.afterimage.scenarios.FoundPlaces.awaitFound;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.afterimage.testservers.Engine;
import io.afterimage.testservers.TestDatabase;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Keys in maps, long documents and sentences, inside the survey's sample and outside it. */
@Tag("long")
class KeysInValuesTest {
  private static final String SUBJECT =
      """
      subjects:
        user:
          table: main.public.users
          key: id
          identifiers: {email: email}
          settle: 0s
      """;

  private static final String SITE =
      """
      CREATE TABLE users (id serial PRIMARY KEY, email text);
      INSERT INTO users (email) SELECT 'person' || n || '@example.org' FROM generate_series(1, 24) n;
      CREATE TABLE small (php text, json jsonb, presence jsonb, log text, list text, chat text);
      INSERT INTO small VALUES ('a:1:{i:7;s:2:"rw";}', '{"7": {"seen": true}}', '{"status": {"7": "away"}}',
        'Password reset for user 7.', (SELECT 'a:9:{' || string_agg('i:' || n || ';b:1;', '') || '}' FROM generate_series(0, 8) n),
        'We gave the user 7 points in room 7, and all users 7 days');
      CREATE TABLE large (n serial PRIMARY KEY, php text, json jsonb, presence jsonb, list jsonb,
        far text, huge text, log text, sizes jsonb);
      INSERT INTO large (log) SELECT 'started' FROM generate_series(1, 800);
      UPDATE large SET php = small.php, json = small.json, presence = small.presence, list = '{"users": [7]}',
        far = '{"user": {"bio": "' || repeat('word ', 500) || '", "id": 7}}',
        huge = '{"users": [' || repeat('{"id": 1, "bio": "word"}, ', 9000) || '{"id": 7}]}',
        log = small.log, sizes = '{"width": 7}' FROM small WHERE n = 400;
      """;

  @Test
  void findsEachAndAsksAboutIt() {
    try (Deployment deployment = new Deployment()) {
      TestDatabase database = deployment.watch("main", Engine.POSTGRESQL.shared()).database();
      database.execute(SITE);
      deployment.ownership(SUBJECT);
      deployment.setup();
      deployment.start();
      TestApiClient api = deployment.api();

      database.execute("DELETE FROM users WHERE id = 7");
      awaitFound(
          api,
          "7",
          Stream.concat(
                  Stream.of("php", "json", "presence", "log")
                      .flatMap(column -> Stream.of("small." + column, "large." + column)),
                  Stream.of("large.list", "large.far", "large.huge"))
              .map(column -> "possible_copy " + column)
              .toArray(String[]::new));

      ObjectNode file = JsonTrees.yaml(SUBJECT);
      for (JsonNode question : api.get("/api/v1/review").json().path("questions")) {
        boolean yes = question.path("field").asText().equals("user~");
        JsonNode answers = question.path("answers");
        JsonTrees.merge(file, (ObjectNode) answers.get(yes ? 0 : answers.size() - 1).path("patch"));
      }
      deployment.ownership(file.toString());
      awaitFound(api, "7", "residue small.log", "residue large.log");
    }
  }
}
