package io.afterimage.detector.reference;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.afterimage.core.Secret;
import io.afterimage.core.state.Keyring;
import io.afterimage.detector.DetectorFixture;
import io.afterimage.detector.subject.KeyFields;
import io.afterimage.detector.subject.KeyFingerprinter;
import io.afterimage.detector.subject.NameHeuristics;
import io.afterimage.detector.subject.SubjectFingerprinter;
import io.afterimage.rules.Subject;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.change.Column;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.source.TableReader.Numbering;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Users 1 to 24, of whom 7 is erased. Every other table has the keys 1 to 20. */
class KeyDecisionTest {
  private static final Subject USER =
      requireNonNull(DetectorFixture.ownership(DetectorFixture.RULES).subjects().get("user"));
  private static final KeyFingerprinter KEYS =
      new SubjectFingerprinter(new Keyring(new Secret("test secret"))).forKey("user");
  private static final TableShape USERS = table("users");
  private static final TableShape POSTS = table("posts");
  private static final TableNames NAMES =
      new TableNames(
          List.of(
              USERS,
              POSTS,
              table("repository"),
              table("authorization"),
              table("shop_order"),
              table("active_storage_blobs"),
              table("active_storage_attachments"),
              table("shop_product"),
              table("post_reviewers"),
              table("post_tags"),
              table("assignees", "assignee_id"),
              keyed("acl_users"),
              keyed("acl_groups"),
              keyed("staff", "staff_id"),
              keyed("private_msgs", "msg_id"),
              keyed("numbered_letters", "mail_id"),
              keyed("signatures", "signer_id")),
          table -> table.name().table().startsWith("numbered"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          user_id        | 1 2 7            | SUPPORTED | true
          userId         | 1-24             | SUPPORTED | true
          id_user        | 1-24             | SUPPORTED | true
          user_id        | 7                | UNDECIDED | true
          user_id        | 1-90             | UNDECIDED | true
          user_id        |                  | EMPTY     | true
          legacy_user_id | 1-20             | UNDECIDED | true
          poster_id      | 1-24             | UNDECIDED | true
          poster_id      | 1-28             | UNDECIDED | true
          poster_id      | 1-44             | UNDECIDED | true
          poster_id      | 1-9 9001-9009    | UNDECIDED | true
          post_author    | 1-3 1-3 1-3 1-3  | UNDECIDED | true
          author_id      | 1-20             | UNDECIDED | true
          reviewer_id    | 1-20             | UNDECIDED | true
          assignee_id    | 1-20             | UNDECIDED | true
          owner          | 0 0 -1           | EMPTY     | true
          order_id       | 1-20             | EXPLAINED | false
          blob_id        | 1-20             | EXPLAINED | false
          base_repo_id   | 1-20             | EXPLAINED | false
          order_id       | 15-24 21-24      | UNDECIDED | true
          order_id       | 1 2              | EXPLAINED | true
          order_id       | 1 7              | UNDECIDED | true
          order_id       |                  | EXPLAINED | true
          msg_id         | 1-20             | EXPLAINED | false
          post_msg_id    | 7                | EXPLAINED | false
          head_staff_id  | 1 7              | EXPLAINED | false
          head_staff_id  | 1 7 22           | UNDECIDED | true
          mail_id        | 1 7              | EXPLAINED | false
          signer_id      | 1-20             | UNDECIDED | true
          ticket_id      | 1-60             | UNDECIDED | true
          right_id       | 1-24 101 1043    | UNDECIDED | true
          seen           | 1700000-1700020  | EXPLAINED | true
          seen           | 1700000          | EXPLAINED | true
          quantity       | 1-9              | EXPLAINED | false
          user_status    | 1-4 1-7          | EXPLAINED | false
          likes          | 1-9              | EXPLAINED | false
          status         | 1 7              | EXPLAINED | false
          status         | 7                | UNDECIDED | true
          status         | 7 7 7 7 7 7 7 7  | UNDECIDED | true
          amount         | 7.00 7.00        | EXPLAINED | false
          payer_id       | 7.00             | UNDECIDED | true
          enabled        | 0 1 1            | EXPLAINED | true
          meta_value     | 1-60 draft       | UNDECIDED | true
          title          | spring summer    | EXPLAINED | true
          """)
  void decidesAColumn(String column, String values, KeyColumnStatus standing, boolean searched) {
    KeyDecision decision = decide(column, values, LongStream.rangeClosed(1, 24), 0, 0);

    assertThat(decision.standing()).isEqualTo(standing);
    assertThat(decision.searched()).isEqualTo(searched);
  }

  @Test
  void aCountThatIsAlwaysOneIsNotTheFirstPersonsKey() {
    SampledSubjectKeys people =
        new SampledSubjectKeys(USER, KEYS, key -> key == KEYS.fingerprint(1L));
    people.add(USERS, new Row(2L));
    people.sampled(USERS, true, true, Numbering.UNKNOWN);
    ValueCounts ones = ValueCounts.of(Collections.nCopies(8, new Row(1L)), 0, people, 0);

    assertThat(KeyDecision.of(KeyDecision.Facts.ofField(ColumnNameHint.MEASURE, ones)).searched())
        .isFalse();
    assertThat(KeyDecision.of(KeyDecision.Facts.ofField(ColumnNameHint.NOTHING, ones)).searched())
        .isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "holder, 1-20, 3, 3, SUPPORTED",
    "holder, 1-20, 20, 3, UNDECIDED",
    "order_id, 1-20, 2, 2, UNDECIDED",
    "order_id, 1-20, 1, 1, EXPLAINED",
    "holder, 1-90, 1, 1, UNDECIDED",
    "holder, 1-90, 3, 3, UNDECIDED"
  })
  void weighsAPersonsOwnTransactions(
      String column, String values, int transactions, int withKey, KeyColumnStatus standing) {
    assertThat(
            decide(column, values, LongStream.rangeClosed(1, 24), transactions, withKey).standing())
        .isEqualTo(standing);
  }

  @ParameterizedTest
  @CsvSource({
    "0, 3, none of its values is a person's key",
    "1, 1, its only value is a person's key",
    "1, 3, 1 of its 3 different values is a person's key",
    "2, 3, 2 of its 3 different values are people's keys",
    "3, 3, each of its 3 different values is a person's key"
  })
  void saysHowManyValuesAreKeys(int keys, int distinct, String words) {
    assertThat(KeyDecision.share(keys, distinct)).isEqualTo(words);
  }

  @ParameterizedTest
  @CsvSource({"1001 4004 9009 16016 25025, SUPPORTED", "1001, UNDECIDED"})
  void takesSparseKeysAsProof(String values, KeyColumnStatus standing) {
    LongStream keys =
        LongStream.concat(LongStream.rangeClosed(1, 24).map(n -> n * n * 1001), LongStream.of(5));

    assertThat(decide("holder", values, keys, 0, 0).standing()).isEqualTo(standing);
  }

  @ParameterizedTest
  @CsvSource({
    "12, 11, 1.0, SUPPORTED",
    "12, 12, 40, UNDECIDED",
    "400, 380, 0.05, UNDECIDED",
    "400, 400, NaN, UNDECIDED",
    "3, 3, 1.0, UNDECIDED",
    "12, 3, 0.3, EXPLAINED",
    "0, 0, NaN, EMPTY"
  })
  void decidesAPointer(int values, int distinct, double targetsPerValue, KeyColumnStatus standing) {
    assertThat(KeyDecision.ofPointer("address_id", values, distinct, targetsPerValue).standing())
        .isEqualTo(standing);
  }

  @ParameterizedTest
  @CsvSource({
    "_auth_user_id, true",
    "userId, true",
    "user, true",
    "user.id, true",
    "users/, true",
    "order.id, false",
    "created_by, true",
    "poster_id, true",
    "order_id, false",
    "id, false",
    "users, false",
    "paid, false",
    "tries, false"
  })
  void judgesAFieldByItsName(String field, boolean searched) {
    assertThat(KeyFields.mayHoldKey(USER, field, Set.copyOf(NAMES.nouns().toList())))
        .isEqualTo(searched);
  }

  /** A counter at 24 may have been set back after the newest people left. */
  @ParameterizedTest
  @CsvSource({
    "poster, 1-90, true, 24, UNDECIDED, true",
    "poster_id, 1-90, true, 24, UNDECIDED, true",
    "poster, 8-90, true, 24, UNDECIDED, true",
    "poster, 1-3 9001-9090, true, 24, UNDECIDED, true",
    "poster, 1-90, true, 90, UNDECIDED, true",
    "poster, 1-90, true, , UNDECIDED, true",
    "poster, 1-90, true, 0, UNDECIDED, true",
    "poster, 1-90, false, , UNDECIDED, true",
    "poster, 1-900 1-900, false, , UNDECIDED, true",
    "poster, 25-90, true, 24, EXPLAINED, true",
    "poster, 9001-9090, true, 24, EXPLAINED, true",
    "poster, 9001-9090, true, 9500, EXPLAINED, true"
  })
  void numbersAboveTheKeysMayBeThoseOfPeopleWhoLeft(
      String column,
      String values,
      boolean generated,
      Long last,
      KeyColumnStatus standing,
      boolean searched) {
    Numbering numbering =
        new Numbering(generated, last == null ? OptionalLong.empty() : OptionalLong.of(last));

    KeyDecision decision = decide(column, values, LongStream.rangeClosed(1, 24), 0, 0, numbering);

    assertThat(decision.standing()).isEqualTo(standing);
    assertThat(decision.searched()).isEqualTo(searched);
  }

  @Test
  void aKindOfRowIsNotLeftOutOfTheDraftForRunningAhead() {
    KindDecision split =
        KindDecision.of(
            KeyDecision.open(KeyColumnStatus.UNDECIDED, ""),
            "kind",
            true,
            List.of(
                kind("user", KindDecision.Names.SUBJECT, 20),
                kind("guest", KindDecision.Names.NOTHING, 90)));

    assertThat(split.decision().standing()).isEqualTo(KeyColumnStatus.UNDECIDED);
    assertThat(split.others()).isEmpty();
  }

  private static KindDecision.Kind kind(String value, KindDecision.Names names, long highest) {
    List<Row> rows = LongStream.rangeClosed(1, highest).mapToObj(Row::new).toList();
    SampledSubjectKeys people = usersUpTo24(0, new Numbering(true, OptionalLong.of(24)));
    KeyDecision.Facts facts =
        KeyDecision.Facts.ofField(ColumnNameHint.SOME_KEY, ValueCounts.of(rows, 0, people, 0));
    return new KindDecision.Kind(value, names, facts, KeyDecision.of(facts));
  }

  @ParameterizedTest
  @CsvSource({
    "poster_id, true",
    "post.posterId, true",
    "object_id, false",
    "id, false",
    "poster, false",
    "order_id, false"
  })
  void searchesAStoresFieldThatIsNamedLikeAReference(String field, boolean searched) {
    String rules =
        """
        subjects:
          user:
            table: shop.public.users
            key: id
            identifiers: {email: email}
            references:
              - shop.public.posts.poster_id
              - shop.public.profiles.id
              - {column: shop.public.audit.object_id, where: {kind: user}}
        """;
    Subject subject = requireNonNull(DetectorFixture.ownership(rules).subjects().get("user"));

    assertThat(KeyFields.isNamedLikeReference(subject, field)).isEqualTo(searched);
  }

  @ParameterizedTest
  @CsvSource({
    "u, true",
    "usr, true",
    "UID, true",
    "userid, true",
    "id, false",
    "utf, false",
    "su, false"
  })
  void knowsAnAbbreviationOfTheSubject(String word, boolean abbreviates) {
    assertThat(NameHeuristics.abbreviates(USER, word)).isEqualTo(abbreviates);
  }

  @ParameterizedTest
  @CsvSource({
    "wp_usermeta, umeta_id, true",
    "memberships, member_id, false",
    "signatures, signer_id, false",
    "referrals, invitee_id, false"
  })
  void knowsAContractionOfATablesName(String table, String column, boolean contracts) {
    assertThat(NameHeuristics.contracts(keyed(table), column)).isEqualTo(contracts);
  }

  @ParameterizedTest
  @CsvSource({"user_id, SUBJECT", "session_user_id, QUALIFIED", "group_id, SOME_KEY"})
  void aTableWithNoKeyOfItsOwnClaimsNoColumn(String column, ColumnNameHint naming) {
    TableNames names =
        new TableNames(List.of(keyed("acl_users"), keyed("acl_groups"), USERS), table -> false);

    assertThat(names.naming(USER, POSTS, column, true)).isEqualTo(naming);
  }

  @ParameterizedTest
  @CsvSource({"0, 0, 24", "60, 0, 60", "0, 90, 90"})
  void countsTheKeysOfThoseWhoLeft(long erased, long last, long highest) {
    SampledSubjectKeys people = usersUpTo24(erased, new Numbering(true, OptionalLong.of(last)));

    assertThat(people.highestEver()).isEqualTo(highest);
  }

  @ParameterizedTest
  @CsvSource({"24, 24, true", "23, 23, true", "20, 20, false", "19, 4, true", "30, 30, false"})
  void tellsWhetherNumbersEndWithThePeople(long last, int count, boolean endsWith) {
    assertThat(usersUpTo24(0, Numbering.UNKNOWN).endWith(last, count)).isEqualTo(endsWith);
  }

  @Test
  void keysAreNotSparseForHavingBeenErased() {
    Set<Long> erased =
        Set.copyOf(LongStream.rangeClosed(1, 1100).mapToObj(KEYS::fingerprint).toList());
    SampledSubjectKeys people = new SampledSubjectKeys(USER, KEYS, erased::contains);
    LongStream.rangeClosed(1101, 1200).forEach(key -> people.add(USERS, new Row(key)));
    people.sampled(USERS, true, true, Numbering.UNKNOWN);

    assertThat(people.density(1, 1150)).isOne();
  }

  private static SampledSubjectKeys usersUpTo24(long erased, Numbering numbering) {
    SampledSubjectKeys people =
        new SampledSubjectKeys(USER, KEYS, key -> key == KEYS.fingerprint(erased));
    LongStream.rangeClosed(1, 24).forEach(key -> people.add(USERS, new Row(key)));
    people.sampled(USERS, true, true, numbering);
    return people;
  }

  private static KeyDecision decide(
      String column, String values, LongStream keys, int transactions, int withKey) {
    long[] all = keys.toArray();
    Numbering numbering = new Numbering(true, LongStream.of(all).max());
    return decide(column, values, LongStream.of(all), transactions, withKey, numbering);
  }

  private static KeyDecision decide(
      String column,
      String values,
      LongStream keys,
      int transactions,
      int withKey,
      Numbering numbering) {
    SampledSubjectKeys people =
        new SampledSubjectKeys(USER, KEYS, key -> key == KEYS.fingerprint(7L));
    keys.filter(key -> key != 7).forEach(key -> people.add(USERS, new Row(key)));
    people.sampled(USERS, true, true, numbering);
    List<Row> rows = new ArrayList<>();
    for (String value : Splitter.on(' ').omitEmptyStrings().split(values == null ? "" : values)) {
      if (value.matches("-?[\\d-]+")) {
        List<String> ends = Splitter.onPattern("(?<=\\d)-").splitToList(value);
        LongStream.rangeClosed(
                Long.parseLong(ends.get(0)), Long.parseLong(ends.get(ends.size() - 1)))
            .forEach(number -> rows.add(new Row(number)));
      } else {
        rows.add(new Row(value.contains(".") ? new BigDecimal(value) : value));
      }
    }
    return KeyDecision.of(
        new KeyDecision.Facts(
            NAMES.naming(USER, POSTS, column, true),
            true,
            ValueCounts.of(rows, 0, people, 20),
            LabelCounts.NONE,
            new OwnTransactions.Counts(transactions, withKey),
            false,
            true,
            NAMES.keyedBy(POSTS, column).isPresent()));
  }

  private static TableShape keyed(String name, String... key) {
    return new TableShape(
        new TableName("shop", "public", name),
        Stream.of(key).map(column -> new Column(column, Column.Type.NUMBER)).toList(),
        List.of(key));
  }

  private static TableShape table(String name, String... more) {
    return new TableShape(
        new TableName("shop", "public", name),
        Stream.concat(Stream.of("id"), Stream.of(more))
            .map(column -> new Column(column, Column.Type.NUMBER))
            .toList(),
        List.of("id"));
  }
}
