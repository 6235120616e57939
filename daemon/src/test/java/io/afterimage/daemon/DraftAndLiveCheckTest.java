package io.afterimage.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import io.afterimage.core.Json;
import io.afterimage.rules.Dataset;
import io.afterimage.rules.ErasedWhen;
import io.afterimage.rules.Identifier;
import io.afterimage.rules.Operation;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.OwnershipFile;
import io.afterimage.rules.Registration;
import io.afterimage.rules.Subject;
import io.afterimage.testservers.Login;
import io.afterimage.testservers.ProcessOutput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** One team's first days, in order: learn, draft, adopt the draft, and gate releases with it. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class DraftAndLiveCheckTest {
  private static final String ODD_TABLE = "\"no: #1, [x]\n用户\"";

  private static TestInstallation site;
  private static Login content;
  private static Login migrator;
  private static Login newcomer;
  private static int nextId = 10;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    site = new TestInstallation(folder);
    Files.delete(folder.resolve("ownership.yml"));
    site.database.execute(
        "ALTER TABLE users ADD \"EmailAddress\" text, ADD email_count int, ADD first_name text, ADD last_name text, ADD deleted_at timestamptz",
        "CREATE TABLE posts (id int PRIMARY KEY, author_id int, author_name text)",
        "CREATE TABLE likes (id int PRIMARY KEY, post_id int REFERENCES posts ON DELETE CASCADE)",
        "CREATE TABLE newsletters (id int PRIMARY KEY, email text)",
        "CREATE TABLE \"star*\" (id int PRIMARY KEY)",
        "CREATE TABLE " + ODD_TABLE + " (id int PRIMARY KEY, \"a, b \" text)");
    content = site.database.createWriter("content");
    migrator = site.database.createWriter("flyway");
    newcomer = site.database.createWriter("newcomer");
    site.start();
  }

  @AfterAll
  static void stop() {
    site.close();
  }

  private static void traffic() {
    int id = nextId++;
    site.database.execute(
        site.owner,
        "INSERT INTO users (id, nickname) VALUES (" + id + ", 'planted')",
        "INSERT INTO \"star*\" VALUES (" + id + ")",
        "INSERT INTO " + ODD_TABLE + " VALUES (" + id + ")");
    site.database.execute(
        content,
        "UPDATE users SET nickname = 'a" + id + "'",
        "UPDATE " + ODD_TABLE + " SET \"a, b \" = '" + id + "'",
        "INSERT INTO posts VALUES (" + id + ", 1, 'planted')");
    site.database.execute(site.owner, "INSERT INTO likes VALUES (" + id + ", " + id + ")");
    site.database.execute(content, "DELETE FROM posts");
    site.database.execute(
        migrator,
        "INSERT INTO users (id) SELECT " + id + " * 100 + n FROM generate_series(1, 5) n");
  }

  /** The gate first waits for the stream to catch up. */
  private static JsonNode gate(String... more) {
    String[] arguments =
        Stream.concat(Stream.of("check", "--live", "--json"), Stream.of(more))
            .toArray(String[]::new);
    Map<String, String> reader =
        Map.of(
            "AFTERIMAGE_CONFIG",
            site.config().toString(),
            "AFTERIMAGE_TOKEN",
            TestInstallation.READER);
    return Json.read(TestInstallation.cli(reader, arguments).out(), JsonNode.class);
  }

  private static Ownership parse(String yaml) {
    OwnershipFile file = OwnershipFile.read(Path.of("draft"), yaml.getBytes(UTF_8), null);
    assertThat(file.warnings()).isEmpty();
    return file.ownership();
  }

  private static String proposed(String text) {
    site.write("proposed.yml", text);
    return site.folder.resolve("proposed.yml").toString();
  }

  @Test
  @Order(1)
  void draftsOwnersSecondWritersAndSubjects() {
    traffic();
    assertThat(gate().at("/problems/0/message").asText()).contains("no ownership file");

    String yaml = site.cli("draft").orThrow().out();
    Ownership draft = parse(yaml);
    Dataset users = draft.datasetOf(TestInstallation.TABLE).orElseThrow();
    assertThat(users.owner()).isEqualTo(site.owner.name());
    assertThat(users.writers())
        .extracting(
            Registration::service, Registration::operations, writer -> writer.columns().toString())
        .containsExactly(
            tuple(site.owner.name(), Set.of(Operation.values()), "[]"),
            tuple(content.name(), Set.of(Operation.UPDATE), "[nickname]"));
    assertThat(draft.datasetOf("accounts.public.likes").orElseThrow().registration(content.name()))
        .as("a cascade")
        .isEmpty();
    assertThat(draft.isMigrator(migrator.name())).isTrue();
    assertThat(draft.subjects()).containsOnlyKeys("user");
    Subject user = draft.subjects().get("user");
    assertThat(user.identifiers())
        .extracting(Identifier::name)
        .containsExactly("EmailAddress", "nickname", "first_name+last_name");
    assertThat(user.erasedWhen()).isEqualTo(new ErasedWhen.IsSet("deleted_at"));
    assertThat(List.of("newsletters", "star*", "future"))
        .extracting(table -> draft.datasetOf("accounts.public." + table).orElseThrow().owner())
        .containsOnly(site.owner.name());
    assertThat(yaml).doesNotContain("planted");
    assertThat(yaml.lines().filter(line -> line.contains("owner: ")))
        .isNotEmpty()
        .allMatch(line -> line.contains("# GUESS"));

    site.write("ownership.yml", yaml);
    site.cli("check", "--strict").orThrow();
    TestInstallation.eventually()
        .until(
            () -> site.cli("draft").out().startsWith("# The ownership file covers every writer"));
  }

  @Test
  @Order(2)
  void theSameTrafficIsQuietAndOneNewWriterIsNot() throws IOException {
    traffic();
    assertThat(gate("--strict").toString()).contains("\"passed\":true");

    site.database.execute(newcomer, "UPDATE users SET first_name = 'x' WHERE id = 1");
    JsonNode verdict = gate();
    assertThat(verdict.get("passed").asBoolean()).isFalse();
    assertThat(verdict.get("violations").findValuesAsText("writer"))
        .containsExactly(newcomer.name());

    Ownership missing = parse(site.cli("draft").out());
    assertThat(missing.services()).containsOnlyKeys(newcomer.name(), site.owner.name());
    assertThat(missing.subjects()).isEmpty();
    assertThat(missing.datasets()).containsOnlyKeys("users");
    assertThat(missing.datasets().get("users").writers())
        .extracting(Registration::service)
        .containsExactly(site.owner.name(), newcomer.name());

    String inForce = Files.readString(site.folder.resolve("ownership.yml"));
    JsonNode mended =
        gate(
            proposed(
                inForce.replace(
                    "\nservices:\n",
                    "\nservices:\n  fixer: {migrator: true, logins: ["
                        + newcomer.name()
                        + "]}\n")));
    assertThat(mended.get("passed").asBoolean()).isTrue();
    assertThat(mended.get("settled")).hasSize(1);
    assertThat(gate(proposed("{}")).get("passed").asBoolean()).as("disowning the table").isFalse();
  }

  @Test
  @Order(3)
  void theLiveCheckWarnsOfIdleRegistrationsAndMissingNames() {
    String file =
        proposed(
            """
            services: {identity: {}, temp: {}, idle: {}, late: {logins: [%s]}}
            datasets:
              users:
                owner: identity
                tables:
                  - accounts.public.USERS
                  - accounts.public.postz
                writers:
                  - identity
                  - {service: temp, until: 2020-01-01}
                  - {service: late, columns: [first_*, niickname]}
                  - idle
            subjects:
              user:
                table: accounts.public.users
                key: id
                identifiers: {email: email}
                references:
                  - {column: accounts.public.posts.author_id, clear: [author_name]}
                  - accounts.public.likes.user_id
                copies: {email: ["accounts.gone.*.50%%"]}
            """
                .formatted(newcomer.name()));
    JsonNode verdict = gate(file);
    assertThat(verdict.get("passed").asBoolean()).isTrue();
    assertThat(verdict.get("warnings"))
        .extracting(note -> note.get("line") + " " + note.get("kind").asText())
        .containsExactlyInAnyOrder(
            "7 missing_table",
            "10 expired",
            "11 missing_column",
            "12 never_used",
            "17 missing_column",
            "20 missing_column",
            "21 missing_table");

    ProcessOutput log = site.cli("check", "--live", "--strict", file);
    assertThat(log.exitCode()).isEqualTo(1);
    assertThat(log.err())
        .contains(
            file
                + ":7: warning: There is no table accounts.public.postz; did you mean accounts.public.posts?",
            "7 warnings");
    assertThat(site.cli("check", "--live", "--github", file).orThrow().out())
        .contains("::warning title=expired,file=" + file + ",line=10::The registration of temp");
  }

  @Test
  @Order(3)
  void aReferenceThroughTheSubjectsOwnColumnPassesTheCheck() {
    String file =
        proposed(
            """
            subjects:
              user:
                table: accounts.public.users
                key: id
                identifiers: {email: email}
                references:
                  - {column: accounts.public.newsletters.id, via: accounts.public.users.email_count}
            """);

    assertThat(site.cli("check", "--strict", file).orThrow().out()).contains("1 subject");
    assertThat(gate(file).get("warnings").toString()).doesNotContain("newsletters", "email_count");
  }

  @Test
  @Order(4)
  void widensARegistrationThatWasOutgrown() {
    site.database.execute(content, "UPDATE users SET last_name = 'x' WHERE id = 1");
    assertThat(gate().get("violations").findValuesAsText("writer")).contains(content.name());
    Dataset users = parse(site.cli("draft").out()).datasets().get("users");
    assertThat(users.registration(content.name()).orElseThrow().columns())
        .hasToString("[last_name, nickname]");
  }

  @Test
  @Order(5)
  void addsLinksThatASubjectLacks() {
    site.database.execute(
        site.owner,
        "INSERT INTO users (id, nickname) SELECT 9000 + n, 'heron' || n FROM generate_series(1, 3) n",
        "INSERT INTO posts SELECT id + 50, id, nickname FROM users WHERE id > 9000");
    String draft =
        TestInstallation.eventually()
            .until(() -> site.cli("draft").out(), text -> text.contains("copies:"));
    Subject user = parse(draft).subjects().get("user");
    assertThat(user.references())
        .extracting(reference -> reference.column().toString())
        .containsExactly("accounts.public.posts.author_id");
    assertThat(user.copies()).hasToString("{nickname=[accounts.public.posts.author_name]}");

    site.daemon.tracker().rulebookUpdater().reload(parse(draft), transaction -> {});
    assertThat(parse(site.cli("draft").out()).subjects()).isEmpty();
  }
}
