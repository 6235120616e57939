package io.afterimage.detector.erasure;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.afterimage.detector.DetectorFixture;
import io.afterimage.detector.subject.KnownValue;
import io.afterimage.detector.subject.SubjectDeclarations;
import io.afterimage.rules.Identifier;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.Subject;
import io.afterimage.rules.TableName;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a repeated request settles, for a person who was deleted with only her e-mail known. */
class ValueEditorTest {
  private static final String RULES =
      "subjects: {user: {table: shop.public.users, key: id, identifiers: {email: email%s}, references: [%s]}}";
  private static final String EMAILS =
      "{column: shop.public.emails.user_id, identifiers: {email: email}}";
  private static final Ownership EARLY = DetectorFixture.ownership(RULES.formatted("", ""));
  private static final Ownership LATE =
      DetectorFixture.ownership(RULES.formatted(", backup: email, phone: phone", EMAILS));
  private static final Subject USER = requireNonNull(LATE.subjects().get("user"));

  private static DetectorFixture detector;
  private static int lastKey;

  @BeforeAll
  static void open(@TempDir Path folder) {
    detector = new DetectorFixture(folder);
  }

  @AfterAll
  static void close() {
    detector.close();
  }

  @ParameterizedTest(name = "{0} leaves {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          email=ann@example.com                        | backup email phone
          email=second@example.com                     | backup phone
          phone=+14155550137                           | backup email
          backup=ann@example.com                       | email phone
          backup=, phone=+14155550137                  | email
          backup=, phone=, email=                      | ''
          phone=+14155550137; backup=; email=b@x.org   | ''
          """)
  void aRequestSettlesOnlyTheLateIdentifiersThatItGives(String requests, String missed) {
    adopt(EARLY);
    int number = deleted();
    adopt(LATE);

    Splitter.on("; ").split(requests).forEach(request -> repeat(number, request));

    assertThat(String.join(" ", missedBy(number))).isEqualTo(missed);
  }

  @ParameterizedTest(name = "{0} leaves {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          value=+14155550137                      | value (name)
          value=50 Heron Lane                     | value (phone)
          value=50 Heron Lane; value=+14155550137 | ''
          value=                                  | ''
          """)
  void aValueSettlesOnlyItsOwnKindInKeyValueRows(String requests, String missed) {
    String key = "{column: shop.public.meta.user_id, where: {k: %s}, identifiers: {value: %1$s}}";
    Ownership rules =
        DetectorFixture.ownership(
            RULES.formatted("", key.formatted("name") + ", " + key.formatted("phone")));
    adopt(EARLY);
    int number = deleted();
    adopt(rules);

    Splitter.on("; ").split(requests).forEach(request -> repeat(rules, number, request));

    assertThat(String.join(" ", missedBy(number))).isEqualTo(missed);
  }

  @Test
  void aRequestDoesNotSettleWhatIsDeclaredAfterIt() {
    adopt(EARLY);
    int number = deleted();
    repeat(number, "email=");
    adopt(LATE);

    assertThat(missedBy(number)).contains("email");
  }

  @Test
  void aRequestSettlesACascadeOnlyWithTheIdentifiersOfItsTable() {
    adopt(LATE);
    int number = deleted();
    repeat(number, "phone=+14155550137");
    var exposed =
        new CascadeValues.Exposed(
            USER, USER.references().get(0), new TableName("shop", "public", "emails"));
    Runnable cascade =
        () ->
            detector.edit(
                number, (editor, erasure) -> editor.values().markCascaded(erasure, exposed));
    cascade.run();

    repeat(number, "email=ann@example.com, backup=");
    assertThat(erasure(number).cascaded()).containsOnlyKeys("email");

    repeat(number, "email=second@example.com");
    cascade.run();
    assertThat(erasure(number).cascaded()).isEmpty();
  }

  private static void adopt(Ownership rules) {
    detector.state.update(transaction -> detector.identifiers.adopt(transaction, rules));
  }

  private static int deleted() {
    return detector.lifecycle.editAndGet(
        editor -> {
          Erasure erasure = detector.lifecycle.draft(USER, "" + ++lastKey, Trigger.DELETE);
          editor.values().learnRow(erasure, detector.known("ann@example.com"));
          editor.open(erasure, null);
          editor.rowDeleted(erasure, null);
          return erasure.number();
        });
  }

  private static void repeat(int number, String request) {
    repeat(LATE, number, request);
  }

  private static void repeat(Ownership rules, int number, String request) {
    Subject user = requireNonNull(rules.subjects().get("user"));
    List<KnownValue> values = new ArrayList<>();
    Set<String> empty = new HashSet<>();
    Splitter.on(", ")
        .withKeyValueSeparator('=')
        .split(request)
        .forEach(
            (name, value) -> {
              List<Identifier> named = SubjectDeclarations.identifiersCalled(user, name);
              values.addAll(detector.fingerprinter.asSurestKind(user, named, value));
              if (value.isEmpty()) {
                empty.add(name);
              }
            });
    detector.edit(
        number, (editor, erasure) -> editor.values().learnRequested(erasure, values, empty));
  }

  private static List<String> missedBy(int number) {
    return detector.identifiers.missedBy(erasure(number));
  }

  private static Erasure erasure(int number) {
    return detector.index.get(number).orElseThrow();
  }
}
