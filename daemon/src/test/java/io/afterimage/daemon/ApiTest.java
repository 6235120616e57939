package io.afterimage.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.io.Closer;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.afterimage.core.Json;
import io.afterimage.tracker.finding.Decision;
import io.afterimage.tracker.finding.Finding;
import io.afterimage.tracker.finding.FindingKind;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ApiTest {
  private static TestInstallation site;
  private static Finding finding;

  @BeforeAll
  static void start(@TempDir Path folder) {
    site = new TestInstallation(folder);
    site.start();
    finding = site.rogueWrite();
  }

  @AfterAll
  static void stop() {
    site.close();
  }

  private static HttpResponse<String> send(String method, String path, String token, String body) {
    return site.send(method, path, token, body);
  }

  private static JsonNode json(HttpResponse<String> reply) {
    return Json.read(reply.body(), JsonNode.class);
  }

  private static JsonNode get(String path) {
    HttpResponse<String> reply = send("GET", path, TestInstallation.READER, "");
    assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
    return json(reply);
  }

  private static String metrics() {
    return send("GET", "/metrics", "", "").body();
  }

  private static void assertProblem(HttpResponse<String> reply, int status, String detail) {
    assertThat(reply.statusCode()).as(reply.uri() + " " + reply.body()).isEqualTo(status);
    assertThat(reply.headers().firstValue("Content-Type").orElseThrow())
        .startsWith("application/problem+json");
    assertThat(json(reply).get("status").asInt()).isEqualTo(status);
    assertThat(json(reply).get("detail").asText()).contains(detail);
  }

  @Test
  void everyDocumentedRouteIsGuardedAndRepliesAsDocumented() {
    JsonNode document = strictDocument();
    String id = site.rogueWrite().id();
    Set<String> succeeded = new HashSet<>();
    for (Map.Entry<String, JsonNode> path : document.get("paths").properties()) {
      for (Map.Entry<String, JsonNode> entry : path.getValue().properties()) {
        String method = entry.getKey().toUpperCase(Locale.ROOT);
        String url = path.getKey().replaceAll("\\{\\w+}", id);
        if (url.startsWith("/api/")) {
          assertProblem(send(method, url, "", ""), 401, "Authorization: Bearer");
          assertProblem(
              send(method, url + "?nonsense=1", TestInstallation.ADMIN, ""),
              400,
              "Unknown query parameter");
        }
        boolean onlyReads = method.equals("GET") || url.matches("/api/v1/(check|erasures/search)");
        if (!onlyReads) {
          assertProblem(send(method, url, TestInstallation.READER, ""), 403, "admin");
        }
        HttpResponse<String> reply =
            send(method, url, TestInstallation.ADMIN, onlyReads ? "" : "{\"reason\": \"known\"}");
        assertThat(reply.statusCode()).as(url).isLessThan(500);
        assertThat(reply.body()).as(url).doesNotContain("No route has");
        assertDocumented(document, entry.getValue().get("responses"), reply);
        if (reply.statusCode() == 200) {
          succeeded.add(path.getKey());
        }
      }
    }
    assertThat(succeeded)
        .contains(
            "/healthz",
            "/readyz",
            "/metrics",
            "/api/v1/writers",
            "/api/v1/sources",
            "/api/v1/findings",
            "/api/v1/findings/{id}",
            "/api/v1/findings/{id}/acknowledge",
            "/api/v1/findings/{id}/resolve",
            "/api/v1/findings/{id}/dismiss",
            "/api/v1/check",
            "/api/v1/draft",
            "/api/v1/review",
            "/api/v1/backup");
  }

  @Test
  void silencingAndReopeningReplyAsDocumented() {
    JsonNode document = strictDocument();
    Finding rogue = site.rogueWrite();
    String silence =
        "{\"writer\": \"%s\", \"for\": \"2h\", \"reason\": \"x\"}".formatted(rogue.writer());
    String id = call(document, "POST", "silences", "silences", silence).get("id").asText();
    call(document, "POST", "silences/{id}", "silences/" + id, "{\"for\": \"1h\"}");
    JsonNode preview =
        call(document, "GET", "silences/preview", "silences/preview?writer=" + rogue.writer(), "");
    assertThat(preview.at("/existing/id").asText()).isEqualTo(id);
    assertThat(preview.get("findings").findValuesAsText("id")).contains(rogue.id());

    String own = "findings/" + rogue.id();
    String reason = "{\"reason\": \"x\"}";
    JsonNode dismissed = call(document, "POST", "findings/{id}/dismiss", own + "/dismiss", reason);
    assertThat(dismissed.get("silence").isNull()).isTrue();
    JsonNode reopened = call(document, "POST", "findings/{id}/reopen", own + "/reopen", reason);
    assertThat(reopened.at("/silence/id").asText()).isEqualTo(id);
    call(document, "DELETE", "silences/{id}", "silences/" + id, "");
  }

  /** A call that must succeed, and reply as its route is documented. */
  @CanIgnoreReturnValue
  private static JsonNode call(
      JsonNode document, String method, String route, String path, String body) {
    HttpResponse<String> reply = send(method, "/api/v1/" + path, TestInstallation.ADMIN, body);
    assertThat(reply.statusCode()).as(reply.body()).isLessThan(300);
    JsonNode methods = document.get("paths").get("/api/v1/" + route);
    assertDocumented(
        document, methods.get(method.toLowerCase(Locale.ROOT)).get("responses"), reply);
    return json(reply);
  }

  private static JsonNode strictDocument() {
    JsonNode document = get("/openapi.json");
    document
        .at("/components/schemas")
        .forEach(schema -> ((ObjectNode) schema).put("additionalProperties", false));
    return document;
  }

  private static void assertDocumented(
      JsonNode document, JsonNode responses, HttpResponse<String> reply) {
    String status = Integer.toString(reply.statusCode());
    Map.Entry<String, JsonNode> content =
        responses
            .get(responses.has(status) ? status : "default")
            .get("content")
            .properties()
            .iterator()
            .next();
    assertThat(reply.headers().firstValue("Content-Type").orElseThrow())
        .as(reply.uri().toString())
        .startsWith(content.getKey().replaceAll(";.*", ""));
    if (content.getKey().endsWith("json")) {
      ObjectNode schema = content.getValue().get("schema").deepCopy();
      schema.set("components", document.get("components"));
      assertThat(
              SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                  .getSchema(schema)
                  .validate(json(reply)))
          .as(reply.uri().toString())
          .isEmpty();
    }
  }

  @Test
  void pagesAndFilters() {
    site.rogueWrite();
    List<String> ids = new ArrayList<>();
    String after = "";
    do {
      JsonNode page = get("/api/v1/findings?kind=&state=&limit=1&after=" + after);
      page.get("items").forEach(item -> ids.add(item.get("id").asText()));
      after = page.get("next").asText("");
    } while (!after.isEmpty());
    assertThat(ids).hasSizeGreaterThan(1).doesNotHaveDuplicates().endsWith(finding.id());
    JsonNode writers =
        get(
            "/api/v1/writers?table="
                + TestInstallation.TABLE
                + "&column=nickname&writer="
                + finding.writer());
    assertThat(writers.get("items")).hasSize(1);
    assertThat(writers.at("/items/0/updates").asInt()).isEqualTo(1);
    assertThat(get("/api/v1/findings?kind=residue,reappearance&kind=delete_spike").get("items"))
        .isEmpty();
  }

  @Test
  void recordsWhoDecided() {
    String path = "/api/v1/findings/" + site.rogueWrite().id();
    send(
        "POST",
        path + "/dismiss",
        TestInstallation.ADMIN,
        "{\"reason\": \"补数据\", \"until\": \"2099-01-01T08:00:00+08:00\"}");
    assertThat(Json.read(get(path).get("decision").toString(), Decision.class))
        .extracting(Decision::by, Decision::reason, Decision::until)
        .containsExactly("platform", "补数据", Instant.parse("2099-01-01T00:00:00Z"));
    assertProblem(
        send("POST", path + "/acknowledge", TestInstallation.ADMIN, "{\"reason\": \"x\"}"),
        409,
        "dismissed");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          findings?stat=open | 400 | did you mean state?
          findings?state=opne | 400 | did you mean open?
          findings?limit=1001 | 400 | from 1 to 1000
          findings?limit=1&limit=2 | 400 | more than once
          findings?after=x | 400 | not a cursor
          writers?after=%25 | 400 | not a cursor
          sources?after=-1 | 400 | not a cursor
          findings?table=%00 | 400 | NUL
          silences/preview | 400 | Give a kind, table, writer or owner
          silences/preview?table=users | 400 | source.schema.table
          findings/none | 404 | no finding
          findings/%00 | 400 | malformed
          nothing | 404 | No route
          backup | 405 | No route
          """)
  void refusesBadQueries(String path, int status, String detail) {
    assertProblem(send("GET", "/api/v1/" + path, TestInstallation.READER, ""), status, detail);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          '' | reason is required
          null | must be an object
          [] | must be an object
          {"reason": ann@example.com} | not valid JSON
          {"reason": "a"} {} | not valid JSON
          {"reason": "a", "reason": "b"} | repeats a field
          {"reason": " "} | reason is empty
          {"reason": "a\\u0000"} | no NUL character
          {"reason": ["ann@example.com"]} | reason must be text
          {"reason": "a", "untill": null} | did you mean until?
          {"reason": "a", "until": "ann@example.com"} | until must be an RFC 3339 time
          {"reason": "a", "until": 9999999999} | until must be an RFC 3339 time
          {"reason": "a", "until": "2099-02-30T00:00:00Z"} | until must be an RFC 3339 time
          """)
  void refusesBadBodiesAndChangesNothing(String body, String detail) {
    HttpResponse<String> reply =
        send("POST", "/api/v1/findings/" + finding.id() + "/dismiss", TestInstallation.ADMIN, body);
    assertProblem(reply, 400, detail);
    assertThat(reply.body()).doesNotContain("ann@");
    assertThat(get("/api/v1/findings/" + finding.id()).get("state").asText()).isEqualTo("open");
  }

  @Test
  void refusesWhatIsPastItsLimits() {
    String path = "/api/v1/findings/" + finding.id() + "/dismiss";
    assertProblem(
        send("POST", path, TestInstallation.ADMIN, " ".repeat((1 << 20) + 1)), 413, "1024 KiB");
    assertProblem(
        send("POST", path, TestInstallation.ADMIN, "[" + "0,".repeat(300_000)), 413, "250,000");
    assertProblem(
        send("POST", path, TestInstallation.ADMIN, "[".repeat(100_000)), 400, "not valid JSON");
    assertProblem(
        send("GET", "/api/v1/findings?table=" + "x".repeat(9000), TestInstallation.ADMIN, ""),
        414,
        "8 KiB");
    assertProblem(
        send("GET", "/api/v1/findings", TestInstallation.ADMIN + "x", ""), 401, "not one of");
  }

  @Test
  void stalledUploadsKeepNobodyWaiting() throws IOException {
    URI api = site.daemon.uri();
    String path = "/api/v1/findings/" + finding.id() + "/dismiss";
    String head =
        "POST %s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: 9\r\nExpect: 100-continue\r\n\r\n"
            .formatted(path, api.getAuthority(), TestInstallation.ADMIN);
    try (Closer sockets = Closer.create()) {
      List<Socket> stalled = new ArrayList<>();
      for (int count = 0; count < 200; count++) {
        Socket upload = sockets.register(new Socket(api.getHost(), api.getPort()));
        stalled.add(upload);
        upload.getOutputStream().write(head.getBytes(UTF_8));
        // It comes once a thread has begun to wait for the body.
        assertThat(new String(upload.getInputStream().readNBytes(12), UTF_8))
            .isEqualTo("HTTP/1.1 100");
      }

      assertThat(get("/healthz").has("status")).isTrue();
      assertProblem(send("POST", path, TestInstallation.ADMIN, "{"), 400, "not valid JSON");
      // It was cut off to make room, where one that timed out would have had an answer.
      assertThat(new String(stalled.get(0).getInputStream().readAllBytes(), UTF_8))
          .doesNotContain("HTTP");
    }
  }

  @Test
  void aHugeOwnershipTextIsRefusedWithItsLimit() {
    String text = "ignore_columns: [" + "a,".repeat(3 << 20) + "]";

    HttpResponse<String> reply =
        send(
            "POST",
            "/api/v1/check",
            TestInstallation.READER,
            Json.write(Map.of("ownership", text)));

    assertThat(reply.body()).contains("300,000 keys and values");
    assertThat(get("/healthz").has("status")).isTrue();
  }

  @Test
  void metricsNameNoTableOrWriterAndCoverTheExampleRules() throws IOException {
    String metrics = metrics();
    assertThat(metrics)
        .contains("afterimage_source_up{source=\"accounts\"} 1.0")
        .containsPattern(
            "afterimage_findings\\{kind=\"unregistered_writer\",severity=\"critical\",state=\"open\"} [1-9]")
        .doesNotContain(finding.writer(), "users");
    String rules = Files.readString(Path.of("../docs/prometheus-rules.yml"));
    assertThat(
            Pattern.compile("afterimage_\\w+")
                .matcher(rules)
                .results()
                .map(name -> "# TYPE " + name.group() + " "))
        .isNotEmpty()
        .allSatisfy(type -> assertThat(metrics).contains(type));
  }

  @Test
  void reloadsOwnershipAndKeepsTheOldOneWhileTheFileIsBroken() {
    Finding open = site.rogueWrite();
    site.write("ownership.yml", site.ownership("fixer: {migratr: true}"));
    TestInstallation.eventually()
        .until(() -> get("/healthz").get("status").asText().equals("degraded"));
    assertThat(get("/api/v1/ownership").at("/problems/0").asText())
        .contains("ownership.yml:5", "did you mean migrator?");
    assertThat(metrics()).contains("afterimage_ownership_valid 0.0");
    assertThat(site.rogueWrite().kind()).isEqualTo(FindingKind.UNREGISTERED_WRITER);

    site.write(
        "ownership.yml",
        site.ownership("fixer: {migrator: true, logins: [" + open.writer() + "]}"));
    TestInstallation.eventually().until(() -> get("/healthz").get("status").asText().equals("ok"));
    assertThat(get("/api/v1/findings/" + open.id()).get("state").asText()).isEqualTo("resolved");
  }
}
