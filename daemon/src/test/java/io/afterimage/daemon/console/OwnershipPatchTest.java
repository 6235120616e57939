package io.afterimage.daemon.console;

import static io.afterimage.daemon.console.SampleFinding.read;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.afterimage.core.Json;
import io.afterimage.rules.Dataset;
import io.afterimage.rules.Operation;
import io.afterimage.rules.Ownership;
import io.afterimage.testservers.ProcessOutput;
import io.afterimage.tracker.finding.Finding;
import io.afterimage.tracker.finding.FindingKind;
import io.afterimage.tracker.ownership.Rulebook;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each patch is applied by the real tools, to files in every style. */
class OwnershipPatchTest {
  private static final Instant NOW = Instant.parse("2026-03-02T09:00:00Z");
  private static final String POSTS = "shop.content.posts";
  private static final String BLOCK =
      """
      # Reviewed 😀 by the platform team
      services:
        content:
          logins:
            - content_app # first
        editor: {logins: [editor_app]}

      datasets:
        posts:
          owner: content
          tables: [shop.content.posts]
          writers:
            - content
            # until the move
            - service: editor
              operations:
                - update # only
              columns: [title]
              until: 2025-01-01
              reason: |
                two
                lines

        # the rest
        other:
          owner: content
          tables: [shop.content.other]
      """;
  private static final List<String> FILES =
      List.of(
          BLOCK,
          "\uFEFF" + BLOCK.replace("\n", "\r\n").strip(),
          """
          ---
          datasets:
              posts:
                  writers: &usual
                  - content
                  -   {service: editor, operations: [delete]}
                  owner: content
                  tables:
                  - shop.content.posts
              other: {owner: content, tables: [shop.content.other], writers: *usual}
          services: {content: {logins: [content_app]}, editor: {logins: [editor_app]}}
          ...
          """,
          """
          services: {
            content: {logins: [content_app]},  # first
            editor: {logins: [editor_app]}  # last
          }
          datasets:
            other: {owner: content, tables: [shop.content.other], writers: [
              content,
              &editor {service: editor, columns: [title]},
            ]}
            posts: {owner: content, tables: [shop.content.posts], writers: [content, *editor]}
          """,
          """
          services: {content: {logins: [content_app]}, editor: {logins: [editor_app]}}
          datasets:
            other: {owner: content, tables: [shop.content.other]}
            posts:
              owner: content
              writers:  # none yet
              tables: [shop.content.posts]
          """,
          """
          {
          \t"services": {"content": {"logins": ["content_app"]}, "editor": {"logins": ["editor_app"]}},
          \t"datasets": {
          \t\t"all": {"owner": "content", "tables": ["shop.content.*"], "writers": [], "mode": "observe",
          \t\t\t"retain": {"reason": "tax: 7", "where": {"kept": true}}}
          \t}
          }""");
  private static final List<String> LOGINS =
      List.of("editor_app", "content", "null", "12", "#x, [y]: it's \"so\"\\ ${HOME} 用户");

  @TempDir Path folder;

  static Stream<Arguments> filesAndLogins() {
    return FILES.stream().flatMap(file -> LOGINS.stream().map(login -> Arguments.of(file, login)));
  }

  @ParameterizedTest
  @MethodSource("filesAndLogins")
  void thePatchAllowsJustWhatWasWrittenAndLeavesTheRest(String file, String login)
      throws IOException {
    Ownership before = read(file);
    String text =
        patched(
            file,
            SampleFinding.of(
                FindingKind.UNREGISTERED_WRITER, before, POSTS, login, Operation.UPDATE, login));
    Ownership after = read(text);

    String service = after.writerOf(login, List.of()).name();
    Dataset posts = after.datasetOf(POSTS).orElseThrow();
    Dataset earlier = before.datasetOf(POSTS).orElseThrow();
    assertThat(after.permits(posts, service, Operation.UPDATE, login, NOW)).isTrue();
    assertThat(after.permits(posts, service, Operation.UPDATE, "other", NOW)).isFalse();
    assertThat(posts.writers())
        .containsAll(
            earlier.writers().stream().filter(each -> !each.service().equals(service)).toList());
    assertThat(posts)
        .usingRecursiveComparison()
        .ignoringFields("name", "tables", "writers")
        .isEqualTo(earlier);
    assertThat(after.datasetOf("shop.content.other"))
        .isEqualTo(before.datasetOf("shop.content.other"));
    assertThat(after.services()).containsAllEntriesOf(before.services());
    file.lines()
        .filter(line -> line.contains("# "))
        .forEach(line -> assertThat(text).contains(line.substring(line.indexOf("# "))));
    assertThat(text).doesNotContainPattern(file.contains("\r") ? "[^\r]\n" : "\r");
    if (file.startsWith("{")) {
      assertThat(Json.MAPPER.readTree(text).has("datasets")).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"{}", "services:\ndatasets: ~\n", "ignore_columns: [at] # only", BLOCK})
  void thePatchAdoptsATable(String file) throws IOException {
    String table = "shop.a.b: c";
    Finding finding =
        SampleFinding.of(FindingKind.UNOWNED_TABLE, read(file), table, "cron", Operation.DELETE);

    assertThat(read(patched(file, finding)).datasetOf(table).map(Dataset::owner)).contains("cron");
  }

  @Test
  void thePatchListsAClientOnlyWhereThereIsAList() throws IOException {
    String file = BLOCK.replace("{logins: [editor_app]}", "{logins: [editor_app], clients: [web]}");
    ObjectNode fields =
        Json.MAPPER.valueToTree(
            SampleFinding.of(
                FindingKind.UNREGISTERED_WRITER,
                read(file),
                POSTS,
                "editor_app",
                Operation.DELETE));
    fields
        .put("unexpected_client", true)
        .put("severity", "warning")
        .putArray("clients")
        .addObject()
        .put("name", "psql");
    Finding finding = Json.MAPPER.convertValue(fields, Finding.class);

    assertThat(patched(file, finding)).isEqualTo(file.replace("[web]", "[web, psql]"));
    assertThat(step(BLOCK, finding).text()).isNull();

    fields.putArray("clients").addObject().put("name", "(withheld)");
    Remedy.Step forAnyPerson = step(file, Json.MAPPER.convertValue(fields, Finding.class));
    assertThat(forAnyPerson.text()).isNull();
    assertThat(forAnyPerson.notes()).singleElement().asString().contains("name was not kept");
  }

  @Test
  void anyTwoTextsDifferByAPatchThatApplies() throws IOException {
    Random random = new Random(7);
    for (int round = 0; round < 40; round++) {
      StringBuilder before = new StringBuilder("first\n");
      StringBuilder after = new StringBuilder(round % 2 == 0 ? "" : "first\nsecond\n");
      for (int line = random.nextInt(40); line > 0; line--) {
        String text = random.nextInt(4) + "\n";
        before.append(random.nextInt(12) == 0 ? "" : text);
        after.append(random.nextInt(12) == 0 ? "" : text);
      }
      before.append(random.nextBoolean() ? "last" : "last\n");
      after.append(random.nextBoolean() ? "last" : "last\n");
      String diff = UnifiedDiff.of("ownership.yml", before.toString(), after.toString());

      assertThat(applied(before.toString(), diff, "git", "apply")).isEqualTo(after.toString());
    }
  }

  private static Remedy.Step step(String file, Finding finding) {
    return OwnershipPatch.of(
        finding, new Rulebook(read(file)), Path.of("ownership.yml"), file.getBytes(UTF_8), NOW);
  }

  private String patched(String file, Finding finding) throws IOException {
    Remedy.Step step = step(file, finding);
    assertThat(step.text()).as("%s", step.notes()).isNotNull();
    String text = applied(file, step.text(), "patch", "-p1", "--fuzz=0");
    assertThat(applied(file, step.text(), "git", "apply")).isEqualTo(text);
    return text;
  }

  private String applied(String file, String diff, String... tool) throws IOException {
    Path path = Files.writeString(folder.resolve("ownership.yml"), file);
    ProcessOutput.of(new ProcessBuilder(tool).directory(folder.toFile()), diff).orThrow();
    return Files.readString(path);
  }
}
