package io.afterimage.daemon.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.afterimage.core.Secret;
import io.afterimage.rules.yaml.InvalidFile;
import io.afterimage.tracker.mysql.MySqlDatabase;
import io.afterimage.tracker.postgres.PostgresDatabase;
import io.afterimage.tracker.source.KafkaConfig;
import io.afterimage.tracker.source.SourceConfig;
import io.afterimage.tracker.source.SweepOnly;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigTest {
  private static final String SOURCE = "sources:\n  shop:\n    url: mysql://watch@db\n";

  @TempDir Path folder;

  private Config read(String text) throws IOException {
    Path file = Files.writeString(folder.resolve("afterimage.yml"), text);
    return Config.read(file, Map.of("TRICKY", "a: b # $1 \\ ${X}", "EMPTY", ""));
  }

  private String password(String line) throws IOException {
    return read(SOURCE + "    " + line).sources().get("shop").password().value();
  }

  @Test
  void onlySourcesAreRequired() throws IOException {
    Config config = read(SOURCE);
    assertThat(config.dataDir()).isEqualTo(folder.resolve("data"));
    assertThat(config.http().listen()).hasToString("127.0.0.1:8080");
    assertThat(config.ownership().load()).isEmpty();
    List<Token> generated = config.http().tokensInForce(config.file());
    assertThat(generated)
        .singleElement()
        .extracting(Token::rights)
        .isEqualTo(Rights.of(Role.ADMIN));
    assertThat(config.http().tokensInForce(config.file())).isEqualTo(generated);
    assertThat(ClientConfig.read(config.file(), Map.of(), null, null).token())
        .isEqualTo(generated.get(0).secret());
  }

  @Test
  void withKafkaSourcesAreReadFromItUnlessTheySayOtherwise() throws IOException {
    Files.writeString(folder.resolve("jaas"), "a login\n");
    String kafka =
        "state: {url: 'postgresql://keeper@db/state'}\nkafka: {bootstrap_servers: 'a:9092, [::1]:9093', properties: {sasl.jaas.config_file: jaas, retries: 3}}\n";
    Config config = read(kafka + SOURCE);
    assertThat(config.sources().get("shop").kafka())
        .isEqualTo(
            new KafkaConfig(
                List.of("a:9092", "[::1]:9093"),
                "afterimage",
                "afterimage",
                Map.of("sasl.jaas.config", new Secret("a login"), "retries", new Secret("3"))));
    assertThat(config.isFleet()).isTrue();
    assertThat(read(kafka + SOURCE + "    read_from: log").isFleet()).isFalse();
    assertThatThrownBy(() -> read(SOURCE + "    read_from: kafka"))
        .hasMessageContaining("needs a top-level kafka section");
    assertThatThrownBy(
            () ->
                read(
                    SOURCE
                        + "kafka: {bootstrap_servers: ['PLAINTEXT://a:1'], topic_prefix: a b, properties: {group.id: x}}"))
        .hasMessageContainingAll("HOST:PORT", "topic_prefix", "is set by Afterimage");
  }

  @Test
  void aKafkaReceiverHasItsOwnBrokersOrThoseOfTheKafkaSection() throws IOException {
    String receiver = "receivers: {tasks: {type: kafka, topic: t}}\n";
    Config config = read("kafka: {bootstrap_servers: 'a:9092'}\n" + receiver + SOURCE);
    assertThat(config.ownership().configuredNames().takingTasks()).containsExactly("tasks");
    assertThat(config.receivers().get("tasks").webhook()).isPresent();
    assertThatThrownBy(() -> read(receiver + SOURCE))
        .hasMessageContaining("needs bootstrap_servers, or a top-level kafka section");
  }

  @Test
  void aPasswordFileIsReadAgainEachTime() throws IOException {
    Path file = Files.writeString(folder.resolve("pw"), "first\n");
    Secret password = read(SOURCE + "    password_file: pw").sources().get("shop").password();
    Files.writeString(file, "second\n");
    assertThat(password.value()).isEqualTo("second");
    Files.writeString(file, "");
    assertThat(password.value()).isEqualTo("second");
    Files.delete(file);
    assertThat(password.value()).isEqualTo("second");
  }

  @Test
  void sweepOnlyIsTablesOrTheWholeSource() throws IOException {
    assertThat(sweepOnly("[auth.*, shop.public.blobs, shop.notes]").placesIn("shop"))
        .containsExactly("shop.auth.*", "shop.public.blobs", "shop.shop.notes");
    assertThat(sweepOnly("true").all()).isTrue();
    assertThat(sweepOnly("false")).isEqualTo(SweepOnly.NONE);
    assertThatThrownBy(() -> sweepOnly("[blobs]")).hasMessageContaining("SCHEMA.TABLE");
    assertThatThrownBy(() -> sweepOnly("true\n    stamp: [a.b]"))
        .hasMessageContaining("no stream; remove read_from, replica and stamp");
  }

  @Test
  void aSettingOfAnotherKindOfDatabaseIsRefused() {
    assertThatThrownBy(() -> read(SOURCE + "    allow_unbounded_wal: true"))
        .hasMessageContaining("allow_unbounded_wal: has no effect on a mysql source");
    assertThatThrownBy(
            () -> read("sources: {shop: {url: 'postgresql://watch@db/shop', stamp: [a.b]}}"))
        .hasMessageContaining("stamp: has no effect on a postgresql source");
  }

  @Test
  void aSettingOfItsOwnKindReachesTheDatabase() throws IOException {
    SourceConfig stamped = read(SOURCE + "    stamp: [a.b]").sources().get("shop");
    SourceConfig unbounded =
        read("sources: {shop: {url: 'postgresql://watch@db/shop', allow_unbounded_wal: true}}")
            .sources()
            .get("shop");

    assertThat(stamped.get(MySqlDatabase.STAMP)).containsExactly("a.b");
    assertThat(unbounded.get(PostgresDatabase.ALLOW_UNBOUNDED_WAL)).isTrue();
    assertThat(read(SOURCE).sources().get("shop").get(MySqlDatabase.STAMP)).isEmpty();
  }

  private SweepOnly sweepOnly(String value) throws IOException {
    return read(SOURCE + "    sweep_only: " + value).sources().get("shop").sweepOnly();
  }

  @Test
  void passwordsArriveExactly() throws IOException {
    assertThat(password("password: ${TRICKY}")).isEqualTo("a: b # $1 \\ ${X}");
    assertThat(password("password: ${UNSET:-fallback}")).isEqualTo("fallback");
    assertThat(password("password: pa$$${word}")).isEqualTo("pa$${word}");
    assertThat(password("password: 0123e4")).isEqualTo("0123e4");
    Files.writeString(folder.resolve("pw"), "\uFEFF spaced \r\n");
    assertThat(password("password_file: pw")).isEqualTo(" spaced ");
  }

  @Test
  void neverGeneratesTheSecretInsideDataDir() throws IOException {
    Config config = read(SOURCE + "data_dir: .");
    assertThatThrownBy(() -> GeneratedSecret.secretOf(config))
        .hasMessageContaining("inside data_dir");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          '    pasword: hunter2' | :4: sources.shop: unknown key "pasword"; did you mean password?
          '    password: ${UNSET}' | UNSET is not set
          '    password: *hunter2' | needs quotes
          '    password: !hunter2' | needs quotes
          '    password: &hunter2' | needs quotes
          '    password: #hunter2' | is empty
          '    password: "hunter2' | not valid YAML
          '    password_file: none' | none is missing
          '    replica: postgresql://a:hunter2@db/x' | same kind of database
          '  other: {url: "mysql://a:hunter2^@db"}' | percent-encoded
          '  other: {url: "mysql://a:hunter2@db", password: b}' | given twice
          '  SHOP: {url: "mysql://a@db"}' | only in letter case
          '  a.b: {url: "mysql://a@db"}' | letters, digits
          'secret: ${EMPTY}' | secret: is empty
          'http: {listen: 8080}' | such as 127.0.0.1:8080
          'http: {tokens: [{name: a, role: root, token: hunter2}]}' | choose from reader, admin
          'http: {tokens: [{name: a, role: admin, token: ${X}}]}' | needs quotes
          'http: {tokens: [{name: a, role: team, token: hunter2}]}' | services: [identity]
          'http: {tokens: [{name: a, role: admin, services: [b], token: hunter2}]}' | only with role: team
          'http: {oidc: {issuer: "http://sso.example.com", client_id: a}}' | must be an https URL
          'http: {oidc: {issuer: "https://sso.example.com", client_secret: hunter2}}' | client_id is required
          'http: {oidc: {issuer: "https://sso.example.com", client_id: a, groups: {b: {role: service}}}}' | is for tokens
          'http: {tokens: [{name: a, role: admin}]}' | token is required
          'http: {tokens: [{name: a, role: admin, token: hunter2}, {name: b, role: reader, token: hunter2}]}' | same token
          'http: {tls: {certificate: afterimage.yml, key: afterimage.yml}}' | PEM certificates
          """)
  void refusesWithoutQuotingASecret(String line, String message) {
    assertThatThrownBy(() -> read(SOURCE + line))
        .isInstanceOf(InvalidFile.class)
        .message()
        .hasLineCount(1)
        .contains(message)
        .doesNotContain("hunter2");
  }
}
