package io.afterimage.scenarios;

import static io.afterimage.scenarios.FoundPlaces.awaitFound;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.testservers.Engine;
import io.afterimage.testservers.TestDatabase;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tables whose own key is a person's too, though it has a sequence or AUTO_INCREMENT. */
@Tag("long")
class SharedKeysTest {
  /** People have every third number up to 70, and teams the rest. */
  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MYSQL"})
  void asksAboutATableThatHandsTheKeysOut(Engine engine) {
    assertAsked(
        engine,
        List.of(
            "CREATE TABLE principals (id serial PRIMARY KEY, sort varchar(9))",
            "INSERT INTO principals (sort) SELECT CASE WHEN n % 3 = 1 AND n <= 70 THEN 'a' ELSE 'b' END FROM numbers WHERE n <= 110 ORDER BY n",
            "INSERT INTO users (id) SELECT id FROM principals WHERE sort = 'a'",
            "CREATE TABLE nodes (id serial PRIMARY KEY, note text)",
            "INSERT INTO nodes (note) SELECT 'x' FROM numbers WHERE n <= 110",
            "CREATE TABLE teams (id serial PRIMARY KEY)",
            "INSERT INTO teams SELECT id FROM principals WHERE sort = 'b'",
            "CREATE TABLE rights (principal_id int, event_id int)",
            "INSERT INTO rights SELECT n, n FROM numbers WHERE n <= 20"),
        "principals.id",
        "nodes.id",
        "rights.principal_id");
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MYSQL"})
  void asksAboutATableThatRunsInStepWithThePeople(Engine engine) {
    assertAsked(
        engine,
        List.of(
            "INSERT INTO users (email) SELECT NULL FROM numbers WHERE n <= 60",
            "CREATE TABLE wallets (id serial PRIMARY KEY, note text)",
            "INSERT INTO wallets (note) SELECT 'x' FROM users",
            "DELETE FROM users WHERE id % 10 = 3",
            "CREATE TABLE avatars (id serial PRIMARY KEY)",
            "INSERT INTO avatars SELECT id FROM users WHERE id % 2 = 1"),
        "wallets.id",
        "avatars.id");
  }

  @Test
  void asksAboutATableThatHasEveryKeyIfThePeoplesOwnSequenceLags() {
    assertAsked(
        Engine.POSTGRESQL,
        List.of(
            "CREATE TABLE parties (party_no serial PRIMARY KEY, note text)",
            "INSERT INTO parties (note) SELECT 'x' FROM numbers WHERE n <= 26",
            "INSERT INTO users (id) SELECT n FROM numbers WHERE n <= 24",
            "CREATE TABLE actors (id serial PRIMARY KEY, note text)",
            "INSERT INTO actors (note) SELECT 'x' FROM numbers WHERE n <= 90",
            "ALTER TABLE users ADD FOREIGN KEY (id) REFERENCES actors",
            "CREATE SEQUENCE letters_seq",
            "CREATE TABLE letters (id int PRIMARY KEY DEFAULT nextval('letters_seq'::text), note text)",
            "INSERT INTO letters (note) SELECT 'x' FROM numbers WHERE n <= 12"),
        "parties.party_no",
        "actors.id");
  }

  /** Beside these there are always 200 events, whose id has every key and means nobody. */
  private static void assertAsked(Engine engine, List<String> site, String... columns) {
    try (Deployment deployment = new Deployment()) {
      WatchedDatabase main = deployment.watch("main", engine.shared());
      TestDatabase database = main.database();
      database.execute(
          "CREATE TABLE numbers (n int)",
          "INSERT INTO numbers VALUES "
              + IntStream.rangeClosed(1, 200).mapToObj(n -> "(" + n + ")").collect(joining(",")),
          "CREATE TABLE users (id serial PRIMARY KEY, email varchar(40))",
          "CREATE TABLE events (id serial PRIMARY KEY, sort varchar(9))",
          "INSERT INTO events (sort) SELECT CASE WHEN n % 7 < 5 THEN 'a' ELSE 'b' END FROM numbers");
      database.execute(site.toArray(String[]::new));
      database.execute(
          "UPDATE users SET email = concat('person', id, '@example.org')", "DROP TABLE numbers");
      deployment.ownership(
          "subjects: {user: {table: %s, key: id, identifiers: {email: email}, settle: 0s}}"
              .formatted(main.table("users")));
      deployment.setup();
      deployment.start();

      database.execute("DELETE FROM users WHERE id = 7");
      List<String> names = Stream.of(columns).map(main::table).toList();
      awaitFound(
          deployment.api(),
          "7",
          names.stream()
              .map(name -> "possible_copy " + name.replace("main.public.", ""))
              .toArray(String[]::new));
      assertThat(deployment.api().get("/api/v1/review").json().path("questions"))
          .map(question -> question.path("table").asText() + "." + question.path("column").asText())
          .containsExactlyInAnyOrderElementsOf(names);
    }
  }
}
