package io.afterimage.rules;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.afterimage.rules.yaml.InvalidFile;
import io.afterimage.rules.yaml.Remark;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OwnershipFileTest {
  private static final ConfiguredNames AROUND =
      new ConfiguredNames(
          Set.of("accounts", "shop"),
          Set.of("cache"),
          Set.of("identity-pager", "hook"),
          Set.of("hook"));

  private static final String FULL =
      """
      services:
        identity: {logins: [identity_app], receiver: identity-pager}
        content:  {logins: [content_app]}
        editor:   {logins: [backoffice], tags: [editor]}
        no:       {logins: [backoffice], tags: [on]}
        schema:   {logins: [gh_ost, 007], migrator: true}
      ignore_columns: [updated_at]
      datasets:
        users:
          owner: identity
          tables: [accounts.public.users, accounts.public.session_*]
          readers: [content, no]
        posts:
          owner: content
          tables: [shop.content.*]
          mode: Observe
          writers:
            - content
            - {service: editor, operations: [update], columns: [title, body],
               reason: moderation, on_conflict: content, until: 2027-12-31}
          retain: {reason: tax law, columns: [billing_*], from: issued_at, for: 3650d}
      subjects:
        user:
          table: accounts.public.users
          key: id
          identifiers: {email: email, nickname: name, first_name+last_name: name}
          phone_region: cn
          erased_when: {column: status, equals: 0}
          placeholders: ["[deleted]", "已注销用户"]
          grace: 1h30m
          references:
            - shop.social.follows.follower_id
            - {column: shop.chat.messages.recipient_id, clear: []}
            - {column: shop.wp.postmeta.meta_value, where: {meta_key: _customer_user}}
            - {column: accounts.public.addresses.id, via: accounts.public.users.address_id}
          copies:
            nickname: [shop.content.posts.author_name]
          store_keys:
            cache: ["user:{key}"]
          ignore: [shop.catalog.products.name]
      """;

  private static OwnershipFile read(byte[] content) {
    return OwnershipFile.read(Path.of("ownership.yml"), content, AROUND);
  }

  private static OwnershipFile read(String text) {
    return read(text.getBytes(UTF_8));
  }

  private static List<String> problems(String text) {
    return catchThrowableOfType(InvalidFile.class, () -> read(text)).problems().stream()
        .map(Remark::toString)
        .toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"2027/12/31", "31 Dec 2027", "31/12/2027", "31.12.2027", "'December 31, 2027'"})
  void readsADateAsPeopleWriteIt(String date) {
    assertThat(read(FULL.replace("2027-12-31", date)).ownership().datasets().get("posts").writers())
        .extracting(Registration::until)
        .contains(LocalDate.of(2027, 12, 31));
  }

  @Test
  void aCharacterMayLieAcrossTheEndOfTheParsersBuffer() {
    for (String start : List.of("#", "# ")) {
      byte[] content =
          (start + "🙂".repeat(40_000) + "\nservices: {a: {logins: [a]}}").getBytes(UTF_8);

      assertThat(OwnershipFile.read(Path.of("ownership.yml"), content, null).summary())
          .startsWith("1 service");
    }
  }

  @Test
  void readsEveryKey() {
    OwnershipFile file = read(FULL);
    Ownership ownership = file.ownership();
    assertThat(file.warnings()).isEmpty();
    assertThat(ownership.writerOf("backoffice", List.of("on")).name()).isEqualTo("no");
    assertThat(ownership.services().get("schema").logins()).containsExactly("gh_ost", "007");
    assertThat(ownership.datasets().get("users").writers())
        .containsExactly(Registration.unlimited("identity"));
    Dataset posts = ownership.datasets().get("posts");
    assertThat(posts.mode()).isEqualTo(Dataset.Mode.OBSERVE);
    assertThat(posts.registration("editor"))
        .contains(
            new Registration(
                "editor",
                Set.of(Operation.UPDATE),
                List.of(new NamePattern("title"), new NamePattern("body")),
                "moderation",
                "content",
                LocalDate.of(2027, 12, 31)));
    assertThat(posts.retain().period()).isEqualTo(Duration.ofDays(3650));
    Subject user = ownership.subjects().get("user");
    assertThat(user.identifiers())
        .extracting(Identifier::name)
        .containsExactly("email", "nickname", "first_name+last_name");
    assertThat(user.phoneRegion()).isEqualTo("CN");
    assertThat(user.erasedWhen()).isEqualTo(new ErasedWhen.Equals("status", "0"));
    assertThat(user.grace()).isEqualTo(Duration.ofMinutes(90));
    assertThat(user.settle()).isEqualTo(Duration.ofMinutes(5));
    assertThat(user.references())
        .extracting(Reference::clear)
        .containsExactly(null, List.of(), null, null);
    assertThat(user.storeKeys()).isEqualTo(Map.of("cache", List.of("user:{key}")));
  }

  @Test
  void readsWhichRowsArePeopleOrRetainedAndTheirTenant() {
    Ownership plain = read(FULL).ownership();
    Ownership narrowed =
        read(FULL.replace(
                    "key: id",
                    "key: id\n    where: {type: {not: [0, 4]}, bot: null}\n    scope: realm")
                .replace("tax law,", "tax law, where: {kind: invoice},"))
            .ownership();

    assertThat(plain.subjects().get("user").where()).isEqualTo(RowFilter.ALL);
    assertThat(plain.subjects().get("user").scope()).isNull();
    assertThat(narrowed.subjects().get("user").where().values())
        .isEqualTo(Map.of("type", List.of("0", "4"), "bot", List.of(RowFilter.NOTHING)));
    assertThat(narrowed.subjects().get("user").where().negated()).containsExactly("type");
    assertThat(narrowed.subjects().get("user").scope()).isEqualTo("realm");
    assertThat(narrowed.datasets().get("posts").retain().where().values())
        .isEqualTo(Map.of("kind", List.of("invoice")));
  }

  @Test
  void anIdentifierIsSureUnlessItSaysOtherwise() {
    String file =
        "subjects: {user: {table: a.b.users, key: id, identifiers: {a: phone, b: {kind: phone}, c: {kind: phone, sure: false}}}}";

    assertThat(read(file).ownership().subjects().get("user").identifiers())
        .allMatch(identifier -> identifier.kind() == IdentifierKind.PHONE)
        .extracting(Identifier::sure)
        .containsExactly(true, true, false);
  }

  @Test
  void takesALineThatTwoAnswersShareOnce() {
    String file =
        """
        no_subject: [a.b.t, a.b.t]
        subjects:
          user:
            table: a.b.users
            key: id
            identifiers: {email: email}
            references: [a.b.t.c, a.b.t.c]
            copies: {email: [a.b.t.d, a.b.t.d]}
            ignore: [a.b.t.e, a.b.t.e]
        """;
    String once = file.replaceAll(", a[.a-z]+]", "]");

    assertThat(read(file).ownership()).isEqualTo(read(once).ownership());
    assertThat(read(file).ownership().noSubject()).containsExactly(new NamePattern("a.b.t"));
  }

  @Test
  void readsCopiesThatMayHoldNamesakes() {
    String file =
        """
        subjects:
          user:
            table: a.b.users
            key: id
            identifiers: {name: name}
            copies: {name: [a.b.t.c, {column: a.b.t.d}, {column: a.b.t.e, sure: false}]}
        """;
    Subject user = read(file).ownership().subjects().values().iterator().next();

    assertThat(user.copies()).hasToString("{name=[a.b.t.c, a.b.t.d, a.b.t.e]}");
    assertThat(user.unsureCopies()).hasToString("[a.b.t.e]");
    assertThat(problems(file.replace("a.b.t.e", "e"))).hasSize(1);
    assertThat(problems(file.replace("false", "maybe"))).hasSize(1);
  }

  @Test
  void readsFilesAsEditorsSaveThem() {
    OwnershipFile plain = read(FULL);
    assertThat(read("\uFEFF" + FULL.replace("\n", "\r\n"))).isEqualTo(plain);
    assertThat(read(FULL.getBytes(StandardCharsets.UTF_16))).isEqualTo(plain);
    assertThat(read("{}").ownership()).isEqualTo(Ownership.EMPTY);
    assertThat(
            read("{\n\t\"services\": {\n\t\t\"a\":\t{\"logins\": [\"b\"]}\n\t}\n}\n")
                .ownership()
                .services())
        .containsKey("a");
  }

  @Test
  void followsAnchorsAndMerges() {
    Ownership merged =
        read("""
            services: {a: {}}
            datasets:
              one: &base {owner: a, mode: observe, tables: [shop.x.one]}
              two: {<<: *base, tables: [shop.x.two]}
            """)
            .ownership();
    assertThat(merged.datasetOf("shop.x.two").orElseThrow().mode()).isEqualTo(Dataset.Mode.OBSERVE);
  }

  @Test
  void reportsEveryProblemAtOnceWithLineAndSpelling() {
    assertThat(
            problems(
                FULL.replace("owner: identity", "onwer: identity")
                    .replace("owner: content", "owner: contnet")
                    .replace("1h30m", "soon")))
        .containsExactly(
            "ownership.yml:10: datasets.users: unknown key \"onwer\"; did you mean owner?",
            "ownership.yml:14: datasets.posts.owner: unknown service \"contnet\"; did you mean content?",
            "ownership.yml:30: subjects.user.grace: \"soon\" is not a duration such as 500ms, 30s, 5m, 2h or 15d, up to 36500d");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          owner: identity | mode: enforce | owner is required
          posts: | users: | "users" is repeated; it is also on line 9
          owner: identity | owner:\u00A0identity | :10: has a no-break or wide space
          posts: | "": | a name is empty
          [content, no] | [content, content] | "content" is listed twice
          - content | - identity | the owner content must be among them
          service: editor | service: content | content is listed twice
          [shop.content.*] | [Accounts.public.USERS] | is also in dataset users (line 11)
          [shop.content.*] | [accounts.public.session_old] | is also in dataset users
          [shop.content.*] | [content.posts] | write source.schema.table
          [shop.content.*] | [*.content.posts] | needs quotes
          [shop.content.*] | shop.content.posts | must be a list
          receiver: identity-pager | receiver: identity_pager | did you mean identity-pager?
          [title, body] | [] | leave the key out to mean all
          [update] | [upadte] | did you mean update?
          2027-12-31 | 01/12/2027 | is not a date such as
          tags: [on] | tags: [Editor] | give each its own tag
          from: issued_at, | '' | for needs from
          phone_region: cn | phone_region: UK | two-letter region
          equals: 0 | equals: 0, matches: x | not both
          nickname: [shop | nickame: [shop | did you mean nickname?
          cache: | cach: | unknown store
          [shop.catalog.products.name] | [{column: a.b.t.c, only: name}] | unknown value
          recipient_id, clear | recipient_id, field: to, clear | stands alone with column
          via: accounts.public.users | via: accounts.public.other | column of the subject's table
          phone_region: cn | where: {} | leave the key out to mean every row
          phone_region: cn | where: person | must be a mapping
          phone_region: cn | where: {type: } | where.type: is empty
          phone_region: cn | where: {type: []} | no row would fit
          phone_region: cn | where: {type: {not: a, nor: b}} | unknown key
          phone_region: cn | scope: ID | is the key
          phone_region: cn | scope: [a, b] | must be a single value
          phone_region: cn | scope: | scope: is empty
          tax law, | tax law, where: {}, | retain.where: is empty
          key: id | key: !id | needs quotes
          """)
  void refuses(String valid, String invalid, String message) {
    assertThat(problems(FULL.replace(valid, invalid))).singleElement().asString().contains(message);
  }

  @Test
  void warnsOfWhatIsProbablyNotMeant() {
    assertThat(
            read(FULL.replace("[shop.content.*]", "[shopp.content.*, accounts.public.*_log]"))
                .warnings())
        .extracting(Remark::message)
        .satisfiesExactly(
            warning -> assertThat(warning).contains("could fit both"),
            warning -> assertThat(warning).contains("did you mean shop?"));
  }

  @Test
  void comparesOnlySoManyPatternsThatBeginAndEndAlike() {
    assertThat(problems(datasetsOf("shop.*.*a%db*")))
        .singleElement()
        .asString()
        .contains("over a million pairs of names");
    assertThat(problems(datasetsOf("shop.*.t%d") + "  last: {owner: a, tables: [shop.eu.t7]}"))
        .singleElement()
        .asString()
        .contains("shop.eu.t7 is also in dataset d7");
  }

  private static String datasetsOf(String table) {
    return IntStream.range(0, 2000)
        .mapToObj(i -> "  d%d: {owner: a, tables: ['%s']}\n".formatted(i, table.formatted(i)))
        .collect(joining("", "services: {a: {}}\ndatasets:\n", ""));
  }

  @Test
  void refusesFilesPastItsLimits() {
    assertThat(problems("# nothing\n")).singleElement().asString().contains("is empty");
    assertThat(problems("[".repeat(100_000))).singleElement().asString().contains("nests deeper");
    assertThat(problems("#".repeat(9 << 20))).singleElement().asString().contains("8 MiB");
    assertThat(problems("services: &a {<<: *a, x: *a}")).isNotEmpty();
    assertThat(problems("datasets: {a: {ignore_columns: [" + "a,".repeat(3 << 20) + "]}}"))
        .singleElement()
        .asString()
        .contains("300,000 keys and values");
    assertThat(problems("a: &a " + "x".repeat(1 << 20) + "\nb: [" + "*a,".repeat(40) + "]"))
        .singleElement()
        .asString()
        .contains("a million values");
    String logins = IntStream.range(0, 2000).mapToObj(i -> "l" + i).collect(joining(","));
    String copies = IntStream.range(0, 2000).mapToObj(i -> "s" + i + ": *a").collect(joining(","));
    assertThat(problems("services: {a: &a {logins: [" + logins + "]}, " + copies + "}"))
        .singleElement()
        .asString()
        .contains("a million values");
  }
}
