package io.afterimage.scenarios;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.afterimage.testservers.Engine;
import io.afterimage.testservers.Login;
import io.afterimage.testservers.Ports;
import io.afterimage.testservers.ProcessOutput;
import io.afterimage.testservers.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code afterimage find}, with no daemon and a login that can only select. */
class FindTest {
  private static final String ANN = "ann.thornbury@example.org";

  @TempDir Path folder;

  private TestDatabase database;
  private Login reader;
  private String url;

  @AfterEach
  void drop() {
    if (database != null) {
      database.close();
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void findsHerByValueAndThenByKey(Engine engine) {
    makeShop(engine);

    JsonNode byValue = find(1, "shop=" + url, "--email", "Ann.Thornbury@Example.org");
    assertThat(found(byValue)).containsExactly("customer [email] 1", "mail_log [body] 1");
    assertThat(byValue.at("/found/1/details").toString()).contains("base64");
    assertThat(byValue.path("not_checked")).isEmpty();

    JsonNode byKey = find(1, url, "--email", ANN, "--token", "LOYAL-7731-XQ", "--follow-keys");
    assertThat(found(byKey))
        .containsExactly(
            "customer [email, id, phone] 1",
            "invoice [customer_id] 3",
            "line [invoice] 2",
            "mail_log [body] 2");

    ProcessOutput nobody = InProcessCli.run("find", url, "--email", "nobody@example.org");
    assertThat(nobody.orThrow().out()).contains("Not found, and everything was read.");
  }

  @Test
  void whatCannotBeReadIsNamedAndIsNoSuccess() {
    makeShop(Engine.POSTGRESQL);
    database.execute("REVOKE SELECT ON mail_log FROM " + reader.name());
    String closed = "down=postgresql://ro:hunter2@127.0.0.1:" + Ports.free() + "/shop";

    JsonNode result = find(1, "shop=" + url, closed, "--email", "nobody@example.org");

    assertThat(result.path("found")).isEmpty();
    assertThat(result.path("not_checked").findValuesAsText("place"))
        .containsExactlyInAnyOrder("down", "shop.public.mail_log");
    assertThat(result.toString()).contains("GRANT SELECT").doesNotContain("hunter2");
  }

  @Test
  void aFileOfPeopleIsAnsweredByLine() throws IOException {
    makeShop(Engine.POSTGRESQL);
    Path people =
        Files.writeString(
            folder.resolve("people.csv"),
            "Erased in 2025\r\nE-Mail;Phone\r\ngone@example.org;\r\nnot an address;;x\r\n;+1 415 555 0137\r\n");

    ProcessOutput output = InProcessCli.run("find", url, "--people", people.toString());

    assertThat(output.exitCode()).isOne();
    assertThat(output.out().lines().filter(line -> line.startsWith("line")))
        .hasSize(2)
        .allMatch(line -> line.startsWith("line 5  sure"));
    assertThat(output.err()).contains("Line 4: ", "1 bad line");
    assertThat(output.out() + output.err()).doesNotContain("555", "gone@", "not an address");
  }

  @Test
  @Tag("long")
  void aPhoneThatSeveralAccountsHaveLeadsToNoneOfThem() {
    makeShop(Engine.POSTGRESQL);
    database.execute("UPDATE customer SET phone = '+14155550137' WHERE id = 8");

    JsonNode result = find(1, url, "--phone", "+1 415 555 0137", "--follow-keys");

    assertThat(found(result)).noneMatch(one -> one.startsWith("invoice"));
    assertThat(result.path("not_checked").toString())
        .contains("2 accounts could be of this person");
  }

  @Test
  @Tag("long")
  void rowsSharedWithOthersArePossibleAndKeysAreFollowedOnlySoFar() {
    makeShop(Engine.POSTGRESQL);
    database.execute(
        "ALTER TABLE customer ADD invited_by int REFERENCES customer, ADD UNIQUE (email)",
        "UPDATE customer SET invited_by = 7 WHERE id = 8",
        "CREATE TABLE remark (id int PRIMARY KEY, line int REFERENCES line, customer_id int REFERENCES customer)",
        "INSERT INTO remark VALUES (201, 101, NULL), (202, 101, 8), (203, 101, 7), (204, 102, NULL)",
        "CREATE TABLE picture (remark int REFERENCES remark)",
        "INSERT INTO picture VALUES (201), (202), (203), (204)",
        "CREATE TABLE letter (id int PRIMARY KEY, sent_to varchar(80) REFERENCES customer (email), earlier int REFERENCES letter)",
        "INSERT INTO letter VALUES (301, '"
            + ANN
            + "', NULL), (302, NULL, 301), (303, 'person8@example.org', 301)");
    grantReading(Engine.POSTGRESQL);

    JsonNode result = find(1, url, "--email", ANN, "--follow-keys");

    assertThat(found(result))
        .filteredOn(one -> one.matches("(possibly )?(invoice|line|remark|picture|letter) .*"))
        .containsExactly(
            "invoice [customer_id] 3",
            "letter [sent_to] 1",
            "letter [earlier] 1",
            "line [invoice] 2",
            "picture [remark] 2",
            "remark [customer_id] 1",
            "remark [line] 1",
            "possibly letter [earlier] 1",
            "possibly picture [remark] 1",
            "possibly remark [line] 1");
    assertThat(result.path("not_checked").toString()).doesNotContain("followed");

    database.execute(
        "INSERT INTO letter SELECT n, NULL, CASE n WHEN 450 THEN 301 ELSE n + 1 END FROM generate_series(400, 450) n");
    assertThat(find(1, url, "--email", ANN, "--follow-keys").path("not_checked").toString())
        .contains("not followed any further");
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  @Tag("long")
  void keysOfSeveralColumnsAreFollowed(Engine engine) {
    makeShop(engine);
    database.execute(
        "CREATE TABLE parcel (invoice varchar(9), part int, PRIMARY KEY (invoice, part), FOREIGN KEY (invoice) REFERENCES invoice (number))",
        "INSERT INTO parcel VALUES ('A-1', 501), ('A-2', 501), ('A-3', 502)",
        "CREATE TABLE scan (piece int, bill varchar(9), FOREIGN KEY (bill, piece) REFERENCES parcel (invoice, part))",
        "INSERT INTO scan VALUES (501, 'A-1'), (501, 'A-1'), (501, 'A-2'), (502, 'A-3'), (NULL, 'A-1')");
    grantReading(engine);

    assertThat(found(find(1, url, "--email", ANN, "--follow-keys")))
        .contains("parcel [invoice] 2", "scan [bill, piece] 3");
  }

  @Test
  void aSubjectAndKeyGoByTheOwnershipFile() throws IOException {
    makeShop(Engine.POSTGRESQL);
    Path config =
        Files.writeString(
            folder.resolve("afterimage.yml"), "sources: {shop: {url: '" + url + "'}}");
    Files.writeString(
        folder.resolve("ownership.yml"),
        """
        services: {billing: {}}
        datasets: {books: {owner: billing, tables: [shop.public.invoice], retain: {reason: tax}}}
        subjects: {customer: {table: shop.public.customer, key: id, identifiers: {email: email, phone: phone}, grace: 30d}}
        """);

    JsonNode result = find(1, "--config", config.toString(), "--subject", "customer", "--key", "7");

    assertThat(found(result))
        .containsExactly(
            "customer [email, id, phone] 1",
            "invoice [customer_id] 3",
            "line [invoice] 2",
            "mail_log [body] 2");
    try (Stream<Path> files = Files.list(folder)) {
      assertThat(files).hasSize(2);
    }
    assertThat(
            database.strings(
                "SELECT slot_name FROM pg_replication_slots WHERE database = current_database()"))
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          postgresql://ro@127.0.0.1:1/shop                         | Say whom to look for
          postgresql://ro@127.0.0.1:1/shop --email kestrel         | has no @
          postgresql://ro@127.0.0.1:1/shop --key 7                 | --key needs --subject
          postgresql://ro:kestrel@127.0.0.1:1 --email a@example.org | Place 1: the URL names no database
          gopher://ro:kestrel@127.0.0.1:1 --email a@example.org    | is not the address of a store
          /no/such/folder --email a@example.org                    | no file or folder
          """)
  void badUsageNamesTheCauseAndNoValue(String arguments, String cause) {
    ProcessOutput output = InProcessCli.run(("find " + arguments).split(" ", -1));

    assertThat(output.exitCode()).isEqualTo(2);
    assertThat(output.err()).contains(cause).doesNotContain("kestrel");
  }

  private void makeShop(Engine engine) {
    database = engine.shared().createDatabase();

    database.execute(
        "CREATE TABLE customer (id int PRIMARY KEY, email varchar(80), phone varchar(30))",
        "CREATE TABLE invoice (number varchar(9) PRIMARY KEY, customer_id int, FOREIGN KEY (customer_id) REFERENCES customer (id))",
        "CREATE TABLE line (id int PRIMARY KEY, invoice varchar(9), FOREIGN KEY (invoice) REFERENCES invoice (number))",
        "CREATE TABLE mail_log (body varchar(200))",
        IntStream.rangeClosed(1, 20)
            .mapToObj(
                id ->
                    id == 7
                        ? "(7, '" + ANN + "', '+14155550137')"
                        : "(%d, 'person%d@example.org', '+141555502%02d')".formatted(id, id, id))
            .collect(joining(",", "INSERT INTO customer VALUES ", "")),
        "INSERT INTO invoice VALUES ('A-1', 7), ('A-2', 8), ('A-3', 7), ('A-4', 7)",
        "INSERT INTO line VALUES (101, 'A-1'), (102, 'A-2'), (103, 'A-4')",
        "INSERT INTO mail_log VALUES ('YW5uLnRob3JuYnVyeUBleGFtcGxlLm9yZw=='), ('Call +1 (415) 555-0137'), ('Sent')");
    reader = database.server().createLogin("reader");
    grantReading(engine);
    url = database.url(reader).replaceFirst("@", ":" + reader.password() + "@");
  }

  private void grantReading(Engine engine) {
    database.execute(
        engine == Engine.MYSQL
            ? "GRANT SELECT ON " + database.name() + ".* TO " + reader.name()
            : "GRANT SELECT ON ALL TABLES IN SCHEMA public TO " + reader.name());
  }

  private static JsonNode find(int status, String... arguments) {
    ProcessOutput output =
        InProcessCli.run(
            Stream.concat(Stream.of("find", "--json"), Stream.of(arguments))
                .toArray(String[]::new));
    assertThat(output.exitCode()).as(output.err()).isEqualTo(status);
    assertThat(output.out() + output.err())
        .doesNotContainIgnoringCase("thornbury")
        .doesNotContain("5550137");
    return JsonTrees.json(output.out());
  }

  private static List<String> found(JsonNode result) {
    return result
        .path("found")
        .valueStream()
        .map(
            one ->
                "%s%s %s %s"
                    .formatted(
                        one.path("possible").asBoolean() ? "possibly " : "",
                        one.path("place").asText().replaceFirst(".*\\.", ""),
                        one.path("columns").valueStream().map(JsonNode::asText).sorted().toList(),
                        one.path("count")))
        .toList();
  }
}
