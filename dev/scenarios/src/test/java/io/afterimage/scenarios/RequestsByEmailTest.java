package io.afterimage.scenarios;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.afterimage.core.Json;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What somebody does who knows people by e-mail: requests, searches, lists and figures. */
@Tag("long")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RequestsByEmailTest {
  @RegisterExtension final RequestDeployment office = new RequestDeployment();
  private final TestApiClient api = office.api;

  @Test
  void anEmailFindsItsAccountAndLaterItsErasure() {
    office.database.execute("INSERT INTO likes VALUES (3), (3), (4)");
    JsonNode preview = post("erasures/preview", byEmail("user", " Users3@Example.org", "")).json();
    assertThat(preview.get("accounts")).hasSize(1);
    assertThat(preview.at("/accounts/0/rows/" + office.source.table("likes.user_id")).asInt())
        .isEqualTo(2);
    assertThat(preview.get("places").findValues("asked_of").toString())
        .isEqualTo("[[\"social\"], [\"identity\"]]");
    assertThat(search("user 3")).isEmpty();

    JsonNode erasure = post("erasures", byEmail("user", " Users3@Example.org", "")).json();
    String id = erasure.get("id").asText();
    assertThat(erasure.get("key").asText()).isEqualTo("3");
    assertThat(erasure.get("tasks").findValuesAsText("service")).contains("identity", "social");

    office.database.execute("DELETE FROM users WHERE id = 3");
    TestApiClient.Reply repeated = post("erasures", byEmail("user", "users3@example.org", ""));
    assertThat(repeated.status()).isEqualTo(200);
    assertThat(repeated.json().get("id").asText()).isEqualTo(id);

    String shortId = id.substring(0, id.lastIndexOf('-'));
    for (String text : List.of("USERS3@example.org ", "User 3", id, shortId)) {
      assertThat(search(text)).as(text).containsExactly(id);
    }
    assertThat(search("users4@example.org")).isEmpty();
    assertThat(office.cli("erasures", "search", "users3@example.org")).contains(id);
    assertThat(office.cli("erasures", "history", "--json"))
        .contains("\"searched\",\"about\":\"" + id, "previewed")
        .doesNotContainIgnoringCase("users3");
  }

  @Test
  void inAnyDoubtNothingIsOpened() {
    office.database.execute(
        "INSERT INTO members VALUES (21, 'twin@example.org'), (22, 'Twin@example.org'), (23, 'ann.lee@example.org')");
    Map.of("twin@example.org", "member 21, 22.", "annlee@example.org", "member 23.")
        .forEach(
            (email, keys) -> {
              TestApiClient.Reply reply = post("erasures", byEmail("member", email, ""));
              assertThat(reply.status()).isEqualTo(409);
              assertThat(reply.body()).contains(keys).doesNotContain("example.org");
              assertThat(search(email)).isEmpty();
            });

    for (String noAccount : List.of(", \"guest\": true", ", \"completed\": true")) {
      JsonNode guest = post("erasures", byEmail("member", "ann.lee@example.org", noAccount)).json();
      assertThat(guest.get("key").isNull()).isTrue();
      assertThat(search("ann.lee@example.org")).containsExactly(guest.get("id").asText());
    }
  }

  @Test
  void aLivingAccountIsNotErasedWithTheEmailOfAnother() {
    office.database.execute("INSERT INTO senders VALUES (31, 'senders1@example.org')");
    for (String route : List.of("erasures/preview", "erasures")) {
      for (String more : List.of("", ", \"completed\": true")) {
        TestApiClient.Reply reply = sender(route, 2, "Senders1@example.org", more);
        assertThat(reply.status()).isEqualTo(409);
        assertThat(reply.body())
            .contains("The e-mail fits sender 1, 31, but the key is 2.", "Correct one")
            .doesNotContain("example.org");
      }
    }
    assertThat(search("sender 2")).isEmpty();

    // The account's own, though shared; nobody's; with an account that is gone.
    Map.of(31, "senders1@example.org", 3, "former@example.org", 404, "senders4@example.org")
        .forEach(
            (key, email) -> assertThat(sender("erasures", key, email, "").status()).isEqualTo(201));
    // An erasure that is open already only learns it.
    assertThat(sender("erasures", 3, "senders5@example.org", "").status()).isEqualTo(200);
  }

  private TestApiClient.Reply sender(String route, int key, String email, String more) {
    return post(route, byEmail("sender", email, ", \"key\": " + key + more));
  }

  @Test
  void aPersonalKeyIsChosenAndHeldWithoutBeingShown() {
    office.database.execute("INSERT INTO subscribers VALUES ('odile.brandt@example.org')");
    TestApiClient.Reply preview =
        post("erasures/preview", byEmail("subscriber", "odile.brandt@example.org", ""));
    assertThat(preview.body()).doesNotContain("odile");
    String account = preview.json().at("/accounts/0/account").asText();
    String request = "{\"subject\": \"%s\", \"account\": \"%s\", \"reason\": \"audit\"}";

    post("holds", request.formatted("subscriber", account)).json();

    assertThat(post("erasures", request.formatted("vendor", account)).status()).isEqualTo(400);
    assertThat(post("erasures", request.formatted("subscriber", "x")).status()).isEqualTo(400);
    assertThat(post("erasures", request.formatted("subscriber", account)).json().get("holds"))
        .hasSize(1);
  }

  @Test
  void aLargeTableIsAskedForTheEmailAndStillSearchedForOtherSpellings() {
    office.database.execute(
        "INSERT INTO buyers SELECT n, 'b' || n || '@example.org' FROM generate_series(10, 110000) n",
        "UPDATE buyers SET email = 'Mixed.Case@example.org' WHERE id = 109000",
        "ANALYZE buyers");

    assertThat(
            post("erasures", byEmail("buyer", "B77777@example.org", ", \"key\": 77778")).status())
        .isEqualTo(409);
    Map.of("B77777@example.org", "77777", "mixed.case@example.org", "109000")
        .forEach(
            (email, key) ->
                assertThat(post("erasures", byEmail("buyer", email, "")).json().get("key").asText())
                    .isEqualTo(key));
  }

  @Test
  void listsAndFiguresFollowTheClockAndACancelledReportKeepsWhatWasChecked() {
    office.setClock("2041-03-04T09:00:00Z");
    String slow = office.open("member", 1);
    String urgent = office.open("clerk", 1);
    office.cli("holds", "place", "--erasure", slow, "--reason", "a lawsuit");
    office.clock.advance(Duration.ofHours(2));
    office.cli("erasures", "cancel", office.open("clerk", 2));
    String done = office.open("payer", 1);
    office.cli("erasures", "drill", "--subject", "tester");
    String waiting = office.open("member", 2);
    String unapproved = office.open("member", 3);
    office.database.execute("DELETE FROM payers WHERE id = 1");
    office.await(done, "/state", "done");
    office.clock.advance(Duration.ofDays(5));

    office.await(
        () -> {
          assertThat(worklist("open")).containsSubsequence(urgent, slow, waiting, unapproved);
          assertThat(worklist("overdue")).contains(urgent).doesNotContain(slow, done);
          assertThat(worklist("stuck")).contains(slow).doesNotContain(urgent, waiting);
          assertThat(worklist("needs_approval")).contains(unapproved).doesNotContain(slow);
        });
    office.await(done, "/state", "done");
    office.cli("erasures", "cancel", done, "--reason", "a test account");

    JsonNode report = api.get("/api/v1/erasures/" + done + "/report").json();
    assertThat(report.get("conclusion").asText()).contains("after it was done", "not found");
    assertThat(report.get("checked").toString()).contains("payers", "likes");
    assertThat(report.get("identifiers").toString()).contains("email");
    assertThat(report.at("/backups/provisional").asText()).isEqualTo("false");
    assertThat(report.get("done_at").asText()).startsWith("2041-03");
    office.await(
        () ->
            assertThat(api.get("/api/v1/erasure-figures.csv").body())
                .startsWith("month,received,in_time,late,open,cancelled\r\n")
                .contains("2041-03,6,1,1,3,1\r\n"));
    assertThat(office.cli("erasures", "figures")).containsPattern("2041-03 +6 +1 +1 +3 +1");
    assertThat(office.cli("erasures", "--worklist", "overdue")).contains(urgent);
    assertThat(api.get("/api/v1/erasures/" + slow + "/steps").body())
        .contains("Put under the legal hold", "a lawsuit");
  }

  @Test
  void aWholeFileIsCheckedAndImportedOrRefused() {
    String file = "Erased in 2030\r\nKey;E-mail;Note\r\n501;gone@example.org;x\r\nabc;;\r\n";
    assertThat(upload(file, true).json().toString())
        .contains("\"people\":1,\"opened\":0", "Line 4: key must be a whole number", "Note");
    assertThat(search("gone@example.org")).isEmpty();

    assertThat(upload(file, false).json().get("opened").asInt()).isOne();
    assertThat(search("gone@example.org")).hasSize(1);

    assertThat(upload("key\n" + "502\n".repeat(20_001), false).body()).contains("over 20,000");
    assertThat(upload("a,b\n1,2\n", false).status()).isEqualTo(400);
    assertThat(search("author 502")).isEmpty();
  }

  private TestApiClient.Reply upload(String text, boolean dryRun) {
    String file = Base64.getEncoder().encodeToString(text.getBytes(UTF_16));
    return post(
        "erasures/import-file",
        Json.write(Map.of("subject", "author", "file", file, "dry_run", dryRun)));
  }

  private static String byEmail(String subject, String email, String more) {
    return "{\"subject\": \"%s\", \"identifiers\": {\"email\": [\"%s\"]}%s}"
        .formatted(subject, email, more);
  }

  private TestApiClient.Reply post(String route, String body) {
    return api.post("/api/v1/" + route, body);
  }

  private List<String> search(String text) {
    JsonNode found = post("erasures/search", Json.write(Map.of("text", text))).json();
    return found.get("items").valueStream().map(one -> one.get("id").asText()).toList();
  }

  private List<String> worklist(String name) {
    return api.items("erasures", "worklist=" + name).stream()
        .map(one -> one.get("id").asText())
        .toList();
  }
}
