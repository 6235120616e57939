package io.afterimage.scenarios;

import static io.afterimage.scenarios.Eventually.eventually;
import static io.afterimage.scenarios.FoundPlaces.awaitFound;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.afterimage.testservers.Engine;
import io.afterimage.testservers.TestDatabase;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A site of 24 people, with no foreign key to them and no reference declared. */
class KeyColumnsTest {
  private static final String SUBJECT =
      """
      subjects:
        user:
          table: main.public.wp_users
          key: id
          identifiers: {email: email, login: name}
          settle: 0s
      """;

  private static final String SITE =
      """
      CREATE TABLE address (id int PRIMARY KEY, street text);
      INSERT INTO address SELECT 100 + n, n || ' Larkspur Lane' FROM generate_series(1, 23) n;
      CREATE TABLE country (id int PRIMARY KEY, name text);
      INSERT INTO country VALUES (1, 'Wales'), (2, 'Peru');
      CREATE TABLE wp_users (id int PRIMARY KEY, email text, login text,
        address_id int REFERENCES address, country_id int REFERENCES country);
      INSERT INTO wp_users SELECT n, 'person' || n || '@example.org', 'heron' || chr(96 + n),
        100 + least(n, 23), CASE WHEN n = 24 THEN 2 ELSE 1 END FROM generate_series(1, 24) n;
      CREATE TABLE wp_usermeta (umeta_id int PRIMARY KEY, user_id int, k text, v text);
      INSERT INTO wp_usermeta SELECT n, 1 + n % 24, 'street', 'Lane ' || n FROM generate_series(1, 48) n;
      CREATE TABLE issues (id int PRIMARY KEY, assignee_id int, status int, likes int, seen bigint);
      INSERT INTO issues SELECT n, n % 12, n % 9, n % 11, 1700000000 + n FROM generate_series(1, 20) n;
      CREATE TABLE issue_assignees (id int PRIMARY KEY, assignee_id int, issue_id int);
      INSERT INTO issue_assignees SELECT n, 1 + n % 5, 1 + n % 20 FROM generate_series(1, 30) n;
      CREATE TABLE invoices (id int PRIMARY KEY, batch int);
      INSERT INTO invoices SELECT n, 9000 + n FROM generate_series(1, 90) n;
      CREATE TABLE audit (kind text, object_id int, label text);
      INSERT INTO audit SELECT 'user', id, login FROM wp_users WHERE id NOT IN (7, 24);
      INSERT INTO audit SELECT 'invoice', n, 'Invoice ' || n FROM generate_series(1, 12) n;
      CREATE TABLE sessions (token text PRIMARY KEY, data text);
      INSERT INTO sessions SELECT 'session' || chr(96 + n),
        encode(convert_to('{"_auth_user_id":"' || n || '","theme":"dark"}', 'UTF8'), 'base64') FROM generate_series(5, 9) n;
      CREATE TABLE jobs (id int PRIMARY KEY, args jsonb);
      INSERT INTO jobs VALUES (7, '{"invoice_id": 7, "id": 7, "tries": 7}');
      CREATE TABLE approvals (id int PRIMARY KEY, checker int);
      INSERT INTO approvals VALUES (1, 7);
      CREATE TABLE parcels (id int PRIMARY KEY, invoice_id int);
      """;

  private static final String DISGUISES =
      """
      CREATE TABLE wp_users (id serial PRIMARY KEY, email text, login text);
      INSERT INTO wp_users (email, login) SELECT 'person' || n || '@example.org', 'heron' || chr(96 + n)
        FROM generate_series(1, 24) n;
      CREATE TABLE profiles (id int PRIMARY KEY, diet text);
      INSERT INTO profiles SELECT id, 'vegan' FROM wp_users;
      CREATE TABLE avatars (id serial PRIMARY KEY, colour text);
      INSERT INTO avatars SELECT id, 'teal' FROM wp_users;
      CREATE TABLE addresses (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, town text);
      INSERT INTO addresses (town) SELECT 'Leeds' FROM wp_users;
      CREATE TABLE custom_fields (id int PRIMARY KEY);
      CREATE TABLE custom_values (id int PRIMARY KEY);
      CREATE TABLE filters (rule text);
      INSERT INTO filters SELECT concat_ws(chr(10), '---', 'assignee:', '  :values:', '  - ' || id) FROM wp_users;
      CREATE TABLE lockers (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, amount numeric(8, 2));
      INSERT INTO lockers (amount) SELECT 7 FROM wp_users;
      CREATE TABLE audit (id bigserial, day date) PARTITION BY RANGE (day);
      CREATE TABLE audit_all PARTITION OF audit DEFAULT;
      INSERT INTO audit (day) SELECT current_date FROM wp_users;
      CREATE TABLE changelog (table_name text, row_id int);
      INSERT INTO changelog SELECT t, id FROM wp_users, unnest(ARRAY['wp_users', 'lockers']) t;
      CREATE TABLE events (kind text, actor text);
      INSERT INTO events SELECT k, id FROM wp_users, unnest(ARRAY['user', 'robot']) k;
      CREATE TABLE inbox (sender text);
      INSERT INTO inbox VALUES ('3'), ('4'), ('person7@example.org');
      CREATE TABLE requests (path text);
      INSERT INTO requests SELECT '/users/' || id || '/edit' FROM wp_users;
      CREATE TABLE searches (path text);
      INSERT INTO searches SELECT '/lockers/' || id || '?page=' || id FROM wp_users;
      CREATE TABLE locks (holder text);
      INSERT INTO locks SELECT 1798902487 + id || ':' || id FROM wp_users;
      CREATE TABLE notes (meta jsonb);
      INSERT INTO notes SELECT jsonb_build_object('author', id, 'width', 25 - id, 'editor_id', 0) FROM wp_users;
      CREATE TABLE parcels (id int PRIMARY KEY, keeper int);
      """;

  private static final String PREFIXES =
      """
      CREATE TABLE wp_users (id int PRIMARY KEY, email text, login text);
      INSERT INTO wp_users SELECT n, 'person' || n || '@example.org', 'heron' || chr(96 + n)
        FROM generate_series(1, 24) n;
      CREATE TABLE letters (recipients text);
      INSERT INTO letters VALUES ('u_3:u_7:g_2');
      CREATE TABLE rights (acl text);
      INSERT INTO rights VALUES ('G2,U7'), ('G7');
      CREATE TABLE channels (topic text);
      INSERT INTO channels SELECT 'member-' || id FROM wp_users;
      CREATE TABLE posts (body text, author_id int REFERENCES wp_users);
      INSERT INTO posts VALUES ('<a href="/list.php?mode=view&amp;u=7">Look</a>', 1);
      CREATE TABLE styles (html text);
      INSERT INTO styles SELECT '<td class="col-' || id || '" colspan="' || id || '">' FROM wp_users;
      CREATE TABLE tracks AS SELECT 'Symphony No.' || id AS title FROM wp_users;
      ALTER TABLE tracks ADD PRIMARY KEY (title);
      CREATE TABLE uploads (path text);
      INSERT INTO uploads SELECT 'marisol_' || n || '.jpg' FROM generate_series(5, 8) n;
      CREATE TABLE settings (senders text, scores jsonb);
      INSERT INTO settings VALUES
        ('a:2:{i:6;s:15:"ann@example.com";i:7;s:1:"x";}', '{"heronb": 3, "heronc": 4, "formerly": 5, "herond": {"id": 7}}');
      CREATE TABLE events (n serial PRIMARY KEY, data jsonb);
      INSERT INTO events (data) SELECT CASE n WHEN 400 THEN '{"author": 7}' ELSE '{}' END::jsonb
        FROM generate_series(1, 800) n;
      CREATE TABLE journal (n serial PRIMARY KEY, rare text, stray text, counts text, loose text);
      INSERT INTO journal (stray, counts)
        SELECT '{"witness": 25}', '{"step": ' || 9000 + n || '}' FROM generate_series(1, 800) n;
      UPDATE journal SET rare = '{"thornbury": 7}', stray = '{"witness": 7}', loose = 'see=7',
        counts = '{"step": 9400, "width": 7, "tries": 7, "track": 7, "a1b2": 7}' WHERE n = 400;
      """;

  private static final String FIELD_VALUES =
      """
      CREATE TABLE wp_users (id int PRIMARY KEY, email text, login text);
      INSERT INTO wp_users SELECT n, 'person' || n || '@example.org', 'heron' || chr(96 + n)
        FROM generate_series(1, 24) n;
      CREATE TABLE changes (property text, prop_key text, old_value text);
      INSERT INTO changes SELECT 'attr', 'assigned_to_id', id FROM wp_users;
      INSERT INTO changes SELECT 'attr', k, 2 + id % 5 FROM wp_users, unnest(ARRAY['status_id', 'sprint']) k;
      CREATE TABLE extras (custom_field_id int, value text);
      INSERT INTO extras SELECT 4, id FROM wp_users;
      INSERT INTO extras SELECT 5, 2 + id % 3 * 3 FROM wp_users;
      INSERT INTO extras SELECT 6, 'buyer' || id || '@example.com' FROM wp_users;
      CREATE TABLE scores (key text, value text);
      INSERT INTO scores SELECT k, id FROM wp_users, unnest(ARRAY['judge', 'heat']) k;
      INSERT INTO scores VALUES ('Thornbury', '7');
      """;

  /** The votes are those of some other nine users. */
  private static final String OTHER_SOURCE =
      """
      CREATE TABLE votes AS SELECT generate_series(1, 9) AS user_id;
      CREATE TABLE orders AS SELECT generate_series(1, 24) AS user_id;
      """;

  @Test
  void accountsForEveryColumnThatCouldHoldTheKey() {
    try (Deployment deployment = new Deployment()) {
      TestDatabase database = deployment.watch("main", Engine.POSTGRESQL.shared()).database();
      database.execute(SITE);
      deployment.ownership(SUBJECT);
      deployment.setup();
      deployment.start();
      TestApiClient api = deployment.api();

      assertThat(draftedReferences(api))
          .containsExactly(
              "main.public.wp_usermeta.user_id",
              "{column: main.public.wp_usermeta.user_id, where: {k: street}, identifiers: {v: name}}",
              "{column: main.public.address.id, via: main.public.wp_users.address_id, identifiers: {street: name}}",
              "{column: main.public.audit.object_id, where: {kind: user}}");

      // 24 shares an address with 23, who stays.
      database.execute("DELETE FROM wp_users WHERE id = 7", "DELETE FROM wp_users WHERE id = 24");
      awaitFound(
          api,
          "7",
          "possible_copy address.id",
          "possible_copy approvals.checker",
          "possible_copy issues.assignee_id",
          "possible_copy sessions.data",
          "possible_copy wp_usermeta.user_id");
      awaitFound(api, "24", "possible_copy wp_usermeta.user_id");

      deployment.ownership(
          SUBJECT
              + """
                  references: [main.public.wp_usermeta.user_id, main.public.sessions.data]
                  ignore: [main.public.approvals.checker, main.public.issues.assignee_id]
              """);
      awaitFound(
          api,
          "7",
          "possible_copy address.id",
          "residue sessions.data",
          "residue wp_usermeta.user_id");
      database.execute(
          "DELETE FROM address WHERE id = 107",
          "DELETE FROM sessions WHERE token = 'sessiong'",
          "DELETE FROM wp_usermeta WHERE user_id IN (7, 24)");
      awaitClean(api);

      // A column that was empty shows her, until its other values explain it.
      database.execute("INSERT INTO parcels VALUES (1, 7)");
      awaitFound(api, "7", "possible_copy parcels.invoice_id");
      database.execute("INSERT INTO parcels SELECT n, 1 + n % 5 FROM generate_series(2, 60) n");
      api.post("/api/v1/sweep", "{}").json();
      awaitFound(api, "7");
      awaitClean(api);

      // The explanation goes with the values that gave it.
      database.execute("DELETE FROM parcels WHERE id > 1");
      api.post("/api/v1/sweep", "{}").json();
      awaitFound(api, "7", "possible_copy parcels.invoice_id");
      assertThat(deployment.leaks(List.of("herong", "person7@example.org", "Larkspur"))).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource({"1050, 1050", "60, 12000"})
  @Tag("long")
  void aColumnFullOfErasedKeysIsOneQuestionThatHoldsUpEveryVerdict(int people, int rows) {
    try (Deployment deployment = new Deployment()) {
      TestDatabase database = deployment.watch("main", Engine.POSTGRESQL.shared()).database();
      database.execute(
          "CREATE TABLE wp_users (id int PRIMARY KEY, email text, login text)",
          "INSERT INTO wp_users SELECT n, 'person' || n || '@example.org', NULL FROM generate_series(1, 1200) n",
          "CREATE TABLE parcels (code text PRIMARY KEY, shelf int)",
          "CREATE TABLE letters (id int PRIMARY KEY, body text)");
      deployment.ownership(SUBJECT);
      deployment.setup();
      deployment.start();
      TestApiClient api = deployment.api();
      database.execute("DELETE FROM wp_users WHERE id <= 1100");
      awaitVerdict(api, "1100", "clean");

      database.execute(
          "INSERT INTO parcels SELECT 'p' || n, 1 + mod(n, %d) FROM generate_series(1, %d) n"
              .formatted(people, rows),
          "INSERT INTO letters VALUES (1, 'Write to person7@example.org')");
      awaitVerdict(api, "1100", "inconclusive");
      deployment.stop();
      deployment.start();
      eventually()
          .untilAsserted(
              () -> {
                assertThat(deployment.api().findings("state=open", "kind=possible_copy")).isEmpty();
                assertThat(deployment.api().findings("state=open", "kind=coverage_gap"))
                    .extracting(TestApiClient.FindingItem::table)
                    .contains("main.public.parcels");
                assertThat(deployment.api().erasures("key=1100").get(0).reasons())
                    .anyMatch(
                        reason -> reason.asText().contains("main.public.parcels.shelf may refer"));
              });
      awaitFound(deployment.api(), "7", "reappearance letters.body");
      awaitVerdict(deployment.api(), "1100", "inconclusive");

      deployment.ownership(
          SUBJECT + "    ignore: [{column: main.public.parcels.shelf, only: key}]\n");
      awaitVerdict(deployment.api(), "1100", "clean");
    }
  }

  @Test
  void findsKeysThatDoNotLookLikeReferencesAndAsksOnlyWhatMatters() {
    try (Deployment deployment = new Deployment()) {
      TestDatabase database = deployment.watch("main", Engine.POSTGRESQL.shared()).database();
      database.execute(DISGUISES);
      deployment.watch("other", Engine.POSTGRESQL.shared()).database().execute(OTHER_SOURCE);
      deployment.ownership(SUBJECT);
      deployment.setup();
      deployment.start();
      TestApiClient api = deployment.api();

      assertThat(draftedReferences(api))
          .containsExactly(
              "{column: main.public.changelog.row_id, where: {table_name: wp_users}}",
              "other.public.orders.user_id");
      database.execute("DELETE FROM wp_users WHERE id = 7");
      awaitFound(
          api,
          "7",
          "residue inbox.sender",
          "possible_copy avatars.id",
          "possible_copy addresses.id",
          "possible_copy filters.rule",
          "possible_copy changelog.row_id",
          "possible_copy events.actor",
          "possible_copy locks.holder",
          "possible_copy notes.meta",
          "possible_copy profiles.id",
          "possible_copy requests.path",
          "possible_copy other.public.orders.user_id",
          "possible_copy other.public.votes.user_id");

      JsonNode review = api.get("/api/v1/review").json();
      assertThat(review.path("empty_columns").findValuesAsText("column")).contains("keeper");
      assertThat(deployment.cli("review").out())
          .contains(
              "Yes.  references: [{column: main.public.events.actor, where: {kind: user}}]",
              "Yes.  references: [{column: main.public.notes.meta, field: author}]",
              "No.   ignore: [{column: main.public.inbox.sender, only: key}]")
          .doesNotContain("keeper", "editor_id", "audit.id", "amount", "lockers.id");
      ObjectNode file = JsonTrees.yaml(SUBJECT);
      for (JsonNode question : review.path("questions")) {
        boolean yes = List.of("author", "users/", "#2").contains(question.path("field").asText());
        JsonNode answers = question.path("answers");
        JsonTrees.merge(file, (ObjectNode) answers.get(yes ? 0 : answers.size() - 1).path("patch"));
      }
      deployment.ownership(file.toString());
      awaitFound(
          api,
          "7",
          "residue inbox.sender",
          "residue locks.holder",
          "residue notes.meta",
          "residue requests.path");
      assertThat(deployment.cli("review").orThrow().out()).contains("No question is open.");

      // A no about keys has hidden no address, and a yes to one field says nothing of the next.
      database.execute("DELETE FROM notes WHERE meta ->> 'author' = '7'");
      awaitFound(api, "7", "residue inbox.sender", "residue locks.holder", "residue requests.path");
    }
  }

  @Test
  void offersAnAnswerForSomeFieldsOfAColumnThatHoldsMany() {
    try (Deployment deployment = new Deployment()) {
      TestDatabase database = deployment.watch("main", Engine.POSTGRESQL.shared()).database();
      database.execute(FIELD_VALUES);
      deployment.ownership(SUBJECT);
      deployment.setup();
      deployment.start();

      assertThat(deployment.cli("review").out())
          .contains(
              "Yes.  references: [{column: main.public.changes.old_value, where: {prop_key: assigned_to_id}},"
                  + " {column: main.public.changes.old_value, where: {prop_key: sprint}}]",
              "Yes.  references: [{column: main.public.extras.value, where: {custom_field_id: \"4\"}},"
                  + " {column: main.public.extras.value, where: {custom_field_id: \"5\"}}]",
              "Yes.  references: [main.public.extras.value]",
              "- main.public.extras.value.6")
          .doesNotContain("status_id", "Thornbury");
    }
  }

  @Test
  void anAnswerForOneFieldSaysNothingOfTheOthers() {
    try (Deployment deployment = new Deployment()) {
      TestDatabase database = deployment.watch("main", Engine.POSTGRESQL.shared()).database();
      database.execute(FIELD_VALUES, "DROP TABLE changes, scores");
      String answered =
          SUBJECT
              + """
                  references: [{column: main.public.extras.value, where: {custom_field_id: "4"}}]
                  ignore:
                    - main.public.extras.custom_field_id
                    - {column: main.public.extras.value.5, only: key}
              """;
      deployment.ownership(answered);
      deployment.setup();
      deployment.start();
      TestApiClient api = deployment.api();

      database.execute(
          "INSERT INTO extras VALUES (9, '5')",
          "DELETE FROM extras WHERE custom_field_id = 4 AND value = '5'",
          "DELETE FROM wp_users WHERE id = 5");
      awaitFound(api, "5", "possible_copy extras.value");
      assertThat(deployment.cli("review").out())
          .contains(
              "Yes.  references: [{column: main.public.extras.value, where: {custom_field_id: \"9\"}}]",
              "No.   ignore: [{column: main.public.extras.value.9, only: key}]")
          .doesNotContain("value.4", "value.5");

      deployment.ownership(answered + "      - {column: main.public.extras.value.9, only: key}\n");
      awaitVerdict(api, "5", "clean");
    }
  }

  @Test
  void findsANameInATitleOfThreeWords() {
    try (Deployment deployment = new Deployment()) {
      TestDatabase database = deployment.watch("main", Engine.POSTGRESQL.shared()).database();
      database.execute(
          "CREATE TABLE wp_users (id int PRIMARY KEY, email text, login text)",
          "INSERT INTO wp_users VALUES (701, 'ann@example.org', 'Ann Lee')",
          "CREATE TABLE tickets (subject text)",
          "INSERT INTO tickets VALUES ('Onboard Ann Lee')",
          "CREATE TABLE parcels (recipient text)",
          "INSERT INTO parcels VALUES ('Mary Ann Lee')",
          "CREATE TABLE events (page_title text)");
      deployment.ownership(SUBJECT);
      deployment.setup();
      deployment.start();

      database.execute("DELETE FROM wp_users");
      awaitFound(deployment.api(), "701", "possible_copy tickets.subject");
      database.execute("INSERT INTO events VALUES ('Ann Lee Farewell')");
      awaitFound(
          deployment.api(),
          "701",
          "possible_copy events.page_title",
          "possible_copy tickets.subject");
    }
  }

  @Test
  @Tag("long")
  void findsKeysAfterOtherWordsAndShowsNoWordThatMayBeData() {
    try (Deployment deployment = new Deployment()) {
      TestDatabase database = deployment.watch("main", Engine.POSTGRESQL.shared()).database();
      database.execute(PREFIXES);
      deployment.ownership(SUBJECT);
      deployment.setup();
      deployment.start();
      TestApiClient api = deployment.api();

      database.execute("DELETE FROM wp_users WHERE id = 7");
      awaitFound(
          api,
          "7",
          "possible_copy channels.topic",
          "possible_copy events.data",
          "possible_copy journal.rare",
          "possible_copy journal.stray",
          "possible_copy letters.recipients",
          "possible_copy posts.body",
          "possible_copy rights.acl",
          "possible_copy settings.scores",
          "possible_copy settings.senders",
          "possible_copy uploads.path");
      JsonNode questions = api.get("/api/v1/review").json().path("questions");
      assertThat(questions.findValuesAsText("field"))
          .filteredOn(field -> !field.equals("null"))
          .containsOnly(
              "#",
              "member/",
              "u/",
              "u",
              "u#",
              "m______/",
              "h_____",
              "h_____.id",
              "f_______",
              "author",
              "t________",
              "w______");

      deployment.ownership(
          SUBJECT
              + """
                  references:
                    - {column: main.public.channels.topic, field: member/}
                    - {column: main.public.rights.acl, field: "u#"}
                    - {column: main.public.letters.recipients, field: u/}
                  ignore:
                    - main.public.uploads.path.m______/
                    - main.public.settings.scores.h_____.id
                    - "main.public.settings.senders.#"
                    - main.public.posts.body.u
                    - main.public.events.data.author
                    - main.public.journal.rare.t________
                    - main.public.journal.stray.witness
              """);
      awaitFound(
          api, "7", "residue channels.topic", "residue letters.recipients", "residue rights.acl");
      assertThat(
              deployment.leaks(
                  List.of("marisol", "heronb", "herond", "formerly", "thornbury", "example.com")))
          .isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MYSQL"})
  @Tag("long")
  void doesNotExplainAwayTheKeysOfPeopleWhoLeftBeforeTheCounterWasSetBack(Engine engine) {
    try (Deployment deployment = new Deployment()) {
      WatchedDatabase main = deployment.watch("main", engine.shared());
      TestDatabase database = main.database();
      String rows = IntStream.rangeClosed(1, 40).mapToObj(n -> "(" + n + ")").collect(joining(","));
      database.execute(
          "CREATE TABLE users (id serial PRIMARY KEY, badge int)",
          "CREATE TABLE posts (poster int)",
          "CREATE TABLE profiles (id int PRIMARY KEY)",
          "CREATE TABLE extras (id int PRIMARY KEY)",
          "CREATE TABLE founders (id int PRIMARY KEY)",
          "CREATE TABLE lockers (id serial PRIMARY KEY, bay text)",
          "INSERT INTO users (badge) VALUES " + rows,
          "INSERT INTO extras VALUES " + rows,
          "INSERT INTO founders VALUES (1), (2), (3), (4), (5), (6), (7)",
          "INSERT INTO lockers (bay) SELECT 'north' FROM extras",
          "INSERT INTO posts VALUES " + rows,
          "INSERT INTO profiles VALUES " + rows,
          "DELETE FROM users WHERE id > 12",
          engine == Engine.MYSQL
              ? "ALTER TABLE users AUTO_INCREMENT = 1"
              : "SELECT setval('users_id_seq', 12)");
      deployment.ownership(
          "subjects: {user: {table: %s, key: id, identifiers: {badge: token}, settle: 0s}}"
              .formatted(main.table("users")));
      deployment.setup();
      deployment.start();

      database.execute("DELETE FROM users WHERE id = 7");
      awaitFound(
          deployment.api(),
          "7",
          "possible_copy " + main.table("extras").replace("main.public.", "") + ".id",
          "possible_copy " + main.table("founders").replace("main.public.", "") + ".id",
          "possible_copy " + main.table("posts").replace("main.public.", "") + ".poster",
          "possible_copy " + main.table("profiles").replace("main.public.", "") + ".id");
    }
  }

  @Test
  @Tag("long")
  void asksAboutAColumnWhoseOnlyKeyIsOutsideTheSample() {
    try (Deployment deployment = new Deployment()) {
      TestDatabase database = deployment.watch("main", Engine.POSTGRESQL.shared()).database();
      database.execute(
          "CREATE TABLE wp_users (id serial PRIMARY KEY, email text, login text)",
          "INSERT INTO wp_users (email) SELECT 'person' || n || '@example.org' FROM generate_series(1, 12) n",
          "CREATE TABLE posts (id serial PRIMARY KEY, poster int, editor int, seen int)",
          """
          INSERT INTO posts (poster, editor, seen) SELECT CASE n WHEN 400 THEN 7 ELSE 13 + n % 20 END,
            CASE n WHEN 400 THEN 7 ELSE 9000 + n END, 1700000000 + n FROM generate_series(1, 800) n
          """);
      deployment.ownership(SUBJECT);
      deployment.setup();
      deployment.start();

      database.execute("DELETE FROM wp_users WHERE id = 7");
      awaitFound(deployment.api(), "7", "possible_copy posts.poster", "possible_copy posts.editor");
      JsonNode questions = deployment.api().get("/api/v1/review").json().path("questions");
      assertThat(questions)
          .map(question -> question.path("column").asText())
          .containsExactlyInAnyOrder("poster", "editor");
    }
  }

  @Test
  @Tag("long")
  void onlyAsksAboutAKindThatNamesANearerTableOfUsers() {
    try (Deployment deployment = new Deployment()) {
      TestDatabase database = deployment.watch("main", Engine.POSTGRESQL.shared()).database();
      database.execute(
          """
          CREATE TABLE wp_users (id serial PRIMARY KEY, email text, login text);
          INSERT INTO wp_users (email) SELECT 'person' || n || '@example.org' FROM generate_series(1, 24) n;
          """);
      TestDatabase other = deployment.watch("other", Engine.POSTGRESQL.shared()).database();
      other.execute(
          """
          CREATE TABLE users (id serial PRIMARY KEY, theme text);
          INSERT INTO users (theme) SELECT 'dark' FROM generate_series(1, 24);
          CREATE TABLE tickets (id serial PRIMARY KEY);
          CREATE TABLE bookmarks (object_type text, object_id int);
          INSERT INTO bookmarks SELECT kind, id FROM users, unnest(ARRAY['User', 'Ticket']) kind;
          """);
      deployment.ownership(SUBJECT);
      deployment.setup();
      deployment.start();
      TestApiClient api = deployment.api();

      assertThat(draftedReferences(api)).isEmpty();
      assertThat(deployment.cli("review").out())
          .contains("{column: other.public.bookmarks.object_id, where: {object_type: User}}");
      database.execute("DELETE FROM wp_users WHERE id = 7");
      awaitFound(api, "7", "possible_copy other.public.bookmarks.object_id");
    }
  }

  @Test
  void learnsFromWhatComesAndGoesWithAPerson() {
    try (Deployment deployment = new Deployment()) {
      WatchedDatabase main = deployment.watch("main", Engine.MYSQL.shared());
      TestDatabase database = main.database();
      database.execute(
          "CREATE TABLE customers (customers_id int PRIMARY KEY, email varchar(80))",
          "CREATE TABLE address_book (id int PRIMARY KEY, customers_id int, street varchar(80))",
          "CREATE TABLE wallets (id int PRIMARY KEY, holder int, floor int)");
      deployment.ownership(
          "subjects: {customer: {table: %s, key: customers_id, identifiers: {email: email}}}"
              .formatted(main.table("customers")));
      deployment.setup();
      deployment.start();
      for (int id = 1; id <= 12; id++) {
        database.execute(
            "BEGIN",
            "INSERT INTO customers VALUES (%d, 'person%1$d@example.org')".formatted(id),
            "INSERT INTO address_book VALUES (%d, %1$d, 'Larkspur Lane')".formatted(id),
            "INSERT INTO wallets VALUES (%d, %1$d, %d)".formatted(id, 13 - id),
            "COMMIT");
      }
      deployment.catchUp();

      assertThat(draftedReferences(deployment.api()))
          .containsExactly(
              main.table("address_book") + ".customers_id", main.table("wallets") + ".holder");
    }
  }

  private static List<String> draftedReferences(TestApiClient api) {
    return api.get("/api/v1/draft")
        .json()
        .path("yaml")
        .asText()
        .lines()
        .map(String::strip)
        .dropWhile(line -> !line.equals("references:"))
        .skip(1)
        .takeWhile(line -> line.startsWith("- "))
        .map(line -> line.substring(2).replaceFirst(" +#.*", ""))
        .toList();
  }

  private static void awaitVerdict(TestApiClient api, String key, String verdict) {
    eventually()
        .untilAsserted(
            () ->
                assertThat(api.erasures("key=" + key))
                    .extracting(TestApiClient.ErasureItem::verdict)
                    .containsExactly(verdict));
  }

  private static void awaitClean(TestApiClient api) {
    eventually()
        .untilAsserted(
            () ->
                assertThat(api.erasures())
                    .extracting(TestApiClient.ErasureItem::verdict)
                    .containsExactly("clean", "clean"));
  }
}
