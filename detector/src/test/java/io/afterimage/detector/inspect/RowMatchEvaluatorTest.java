package io.afterimage.detector.inspect;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.afterimage.detector.DetectorFixture;
import io.afterimage.detector.erasure.ErasureIndex;
import io.afterimage.detector.store.EntryField;
import io.afterimage.detector.store.StoreEntry;
import io.afterimage.detector.subject.TableLayout;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.change.Column;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.change.TableShape;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * User 1 (ann@example.com, annika, Ann Lindqvist) is erased. So is 2 (family@example.com), whose
 * e-mail a living user has too. The erasure of 3 (soon@example.com) is pending, and 9 lives.
 */
class RowMatchEvaluatorTest {
  private static final Map<String, List<String>> COLUMNS =
      Map.of(
          "users",
          List.of("id", "email", "nickname", "full_name", "bio"),
          "posts",
          List.of("id", "user_id", "author", "title", "body", "audit"),
          "guests",
          List.of("id", "firstName", "lastName", "host_fname", "host_surname"),
          "invoices",
          List.of("id", "contact"));

  private static final String UUID_KEY = "7f3c1a52-9be4-4d07-8a61-0c5de2f4b918";

  private static DetectorFixture detector;

  /** One for all rows, so that each case shows that nothing is left of the one before. */
  private static RowInspector inspector;

  @BeforeAll
  static void erase(@TempDir Path folder) {
    detector = new DetectorFixture(folder);
    inspector = detector.inspectors.forRows();
    detector.verify("1", "ann@example.com", "annika", "Ann Lindqvist");
    detector.verify("2", "family@example.com");
    detector.open("3", "soon@example.com");
    for (int i = 0; i <= ErasureIndex.CROWD; i++) {
      detector.verify("10" + i, "serial@example.com", "Guest User");
      int scrubbed = detector.verify("20" + i, "gone@example.com");
      var former = detector.known("before" + i + "@example.com");
      detector.edit(scrubbed, (editor, erasure) -> editor.values().gather(erasure, former));
    }
    for (int i = 0; i <= ErasureIndex.EMAIL_CROWD; i++) {
      detector.verify("30" + i, "default@example.com");
    }
    detector.verify(UUID_KEY, "uma@example.com");
    var living = inspect("users", "id=9; email=family@example.com").livingValues();
    detector.state.update(transaction -> detector.shared.add(transaction, living, 1));
  }

  @AfterAll
  static void close() {
    detector.close();
  }

  @ParameterizedTest(name = "{0}: {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # A reference to the erased key counts, and makes a name beside it the person's.
          posts    | user_id=1                                 | 1 SURE [user_id]
          posts    | user_id=1; body=annika was here           | 1 SURE [user_id, body]
          posts    | user_id=2; body=family@example.com        | 2 SURE [user_id, body]
          # An e-mail counts anywhere, unless the column is ignored.
          posts    | body=write to ann@example.com             | 1 SURE [body]
          posts    | user_id=9; body=ann@example.com           | 1 SURE [body]
          posts    | audit=ann@example.com                     | ''
          invoices | contact=ann@example.com                   | 1 RETAINED [contact]
          # A name counts only as a whole value, and surely only in a copy or with a second name.
          posts    | body=annika was here                      | ''
          posts    | title=annika                              | 1 POSSIBLE [title]
          posts    | author=annika                             | 1 SURE [author]
          posts    | title=annika; body=Ann Lindqvist          | 1 SURE [title, body]
          guests   | host_fname=Ann; host_surname=Lindqvist    | 1 POSSIBLE [host_fname, host_surname]
          guests   | firstName=Ann; host_surname=Lindqvist     | ''
          # Beside a reference to someone else it is theirs, unless it is a mention, a copy or a full name.
          posts    | user_id=9; author=annika                  | 1 POSSIBLE [author]
          posts    | user_id=9; title=annika                   | ''
          posts    | user_id=9; title=Ann Lindqvist            | 1 POSSIBLE [title]
          posts    | user_id=9; author=Ann Lindqvist           | 1 POSSIBLE [author]
          posts    | user_id=9; body=thanks @annika            | 1 POSSIBLE [body]
          # What the living, a crowd, or someone not yet verified has proves nothing.
          posts    | body=family@example.com                   | ''
          posts    | body=default@example.com                  | ''
          posts    | author=Guest User                         | ''
          posts    | user_id=3; body=soon@example.com          | ''
          # A user's own row.
          users    | id=1; email=ann@example.com               | 1 SURE [id, email]
          users    | id=1                                      | ''
          users    | id=9; email=ann@example.com               | ''
          users    | id=9; nickname=annika                     | ''
          users    | id=9; bio=I knew ann@example.com          | 1 SURE [bio]
          """)
  void rowGivesMatch(String table, String values, String expected) {
    assertThat(describe(inspect(table, values))).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"annika", "ann@example.com"})
  void aLongValueInHerRowCountsForHerNameAsForHerEmail(String ending) {
    String body = "and so on ".repeat(30_000) + ending;
    RowContents contents = inspect("posts", "user_id=1; body=" + body);

    assertThat(describe(contents)).isEqualTo("1 SURE [user_id, body]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          9 | write to ann@example.com | 1 SURE [body]
          1 | annika was here          | 1 SURE [user_id, body]
          9 | {"user_id": 1}           | 1 POSSIBLE [body]
          """)
  void aLongValueThatWasSearchedAheadIsOnlyWeighedLater(String user, String text, String expected) {
    List<String> body = new ArrayList<>(List.of("and so on ".repeat(1000), text));
    Row row = new Row("5", user, null, null, body, null);
    TableLayout layout = layoutOf("posts");
    RowInspector ahead = detector.inspectors.forRows();

    ahead.searchAhead(layout, row);
    // A second search would find nobody.
    body.set(1, "");

    assertThat(describe(ahead.inspectWritten(layout, row, detector.clock.instant())))
        .isEqualTo(expected);
  }

  @Test
  void aUuidKeyCountsAnywhereButAsTheKeyOfTheOwnEmptiedRow() {
    assertThat(inspect("users", "id=" + UUID_KEY).matches()).isEmpty();
    assertThat(describe(inspect("users", "id=9; bio=" + UUID_KEY))).endsWith(" SURE [bio]");
    assertThat(describe(inspect("posts", "id=" + UUID_KEY))).endsWith(" SURE [id]");
  }

  @Test
  void anEmailThatManyErasedHadCountsButOnlyPossiblyIfItReplacedAnother() {
    assertThat(inspect("posts", "body=serial@example.com").matches())
        .hasSize(ErasureIndex.CROWD + 1)
        .allMatch(match -> match.grade() == Grade.SURE);
    assertThat(inspect("posts", "body=gone@example.com").matches())
        .hasSize(ErasureIndex.CROWD + 1)
        .allMatch(match -> match.grade() == Grade.POSSIBLE);
  }

  @Test
  void aSureRowKeepsWhatIsPossibleInItsOtherColumns() {
    Match match = inspect("posts", "user_id=9; title=thanks @annika; body=ann@example.com").of(1);

    assertThat(requireNonNull(match).columns()).containsExactly("body");
    assertThat(requireNonNull(match.possible()).columns()).containsExactly("title");
  }

  @Test
  void nothingOfOneEntryCountsInTheNext() {
    EntryInspector entries =
        detector.inspectors.forEntries("cache", "key", detector.rulebook.ownership(), List.of());
    assertThat(Stream.of("session:1 annika", "session:9 annika", "page:1 annika", "page:2 nobody"))
        .map(text -> Splitter.on(' ').splitToList(text))
        .map(
            words ->
                new StoreEntry(
                    "*", words.get(0), "", List.of(new EntryField("value", words.get(1)))))
        .map(entry -> describe(entries.inspect(entry)))
        .containsExactly("1 SURE [key, value]", "", "1 POSSIBLE [value]", "");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          value     | {"_auth_user_id": "1"}  | 1 POSSIBLE [value]
          value     | a:1:{s:6:"userId";i:1;} | 1 POSSIBLE [value]
          value     | {"order_id": 1}         | ''
          value     | {"user_id": 9}          | ''
          user.id   | 1                       | 1 POSSIBLE [user.id]
          user.rank | 1                       | ''
          key       | u:1:cart                | 1 POSSIBLE [key]
          key       | x:1:cart                | ''
          value     | {"uid": 1}              | 1 POSSIBLE [value]
          value     | {"use": 1}              | ''
          """)
  void entryHoldsTheKeyUnderTheSubjectsName(String field, String value, String expected) {
    EntryInspector entries =
        detector.inspectors.forEntries("cache", "key", detector.rulebook.ownership(), List.of());
    StoreEntry entry = new StoreEntry("db0", "page", "", List.of(new EntryField(field, value)));

    assertThat(describe(entries.inspect(entry))).isEqualTo(expected);
  }

  private static RowContents inspect(String table, String values) {
    Map<String, String> given = Splitter.on("; ").withKeyValueSeparator('=').split(values);
    Object[] row = requireNonNull(COLUMNS.get(table)).stream().map(given::get).toArray();
    return inspector.inspect(layoutOf(table), new Row(row), detector.clock.instant());
  }

  private static TableLayout layoutOf(String table) {
    List<String> names = requireNonNull(COLUMNS.get(table));
    TableShape shape =
        new TableShape(
            new TableName("shop", "public", table),
            names.stream().map(name -> new Column(name, Column.Type.TEXT)).toList(),
            List.of("id"));
    return detector.layouts.of(shape, detector.rulebook.ownership());
  }

  private static String describe(RowContents contents) {
    return contents.matches().stream()
        .map(match -> match.erasure() + " " + match.grade() + " " + match.columns())
        .collect(Collectors.joining("; "));
  }
}
