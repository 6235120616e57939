package io.afterimage.detector.sweep;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.detector.DetectorFixture;
import io.afterimage.detector.people.PeopleSurvey;
import io.afterimage.rules.Identifier;
import io.afterimage.rules.IdentifierKind;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.TableName;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UnsettledIdentifierCheckTest {
  private static final PeopleSurvey.Check FAILED =
      new PeopleSurvey.Check(List.of(), Map.of("a", "It hung."));

  private final SweepPass pass = new SweepPass();

  private void note(PeopleSurvey.Check... outcomes) {
    pass.scope.put("a", Set.of(UnreadPart.WHOLE));
    UnsettledIdentifierCheck.note(pass, site -> true, List.of(outcomes).iterator()::next);
  }

  private static PeopleSurvey.Check column(String source, boolean bears) {
    PeopleSurvey.Uncovered column =
        new PeopleSurvey.Uncovered(
            new TableName(source, "s", "users"),
            new Identifier(List.of("card"), IdentifierKind.TOKEN),
            Map.of(),
            "",
            bears ? PeopleSurvey.Bearing.HOLDS_UP : PeopleSurvey.Bearing.NAMED,
            List.of(new PeopleSurvey.OwnIdentifier("user")));
    return new PeopleSurvey.Check(List.of(column), Map.of());
  }

  @Test
  void aSourceThatCouldNotBeCheckedIsNotRead() {
    note(FAILED, FAILED);
    assertThat(pass.missedIn("a")).singleElement().asString().contains("It hung.");
  }

  @Test
  void oneFailureIsTriedAgain() {
    note(FAILED, new PeopleSurvey.Check(List.of(), Map.of()));
    assertThat(pass.unread).isEmpty();
  }

  @Test
  void aQuestionAboutASourceThatWasReadEarlierHoldsThePassUp() {
    note(column("b", true));
    assertThat(pass.missedIn("a")).singleElement().asString().contains("b.s.users.card");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                                            | ''               | false
          , ignore: [a.s.users.card]                    | ''               | true
          , ignore: [{column: a.s.users.card, only: key}] | ''             | false
          ''                                            | a.s.users.card   | true
          ''                                            | a.s.users        | true
          ''                                            | a.s.users.locker | false
          """)
  void aNoInTheFileClosesAQuestionAtOnce(String rules, String noSubject, boolean answered) {
    note(column("a", false));
    Ownership ownership =
        DetectorFixture.ownership(
            "subjects: {user: {table: a.s.users, key: id, identifiers: {}%s}}%nno_subject: [%s]"
                .formatted(rules, noSubject));

    assertThat(pass.leftOut.get("a"))
        .map(question -> UnsettledIdentifierCheck.isAnswered(question, ownership, "user"))
        .containsExactly(answered);
  }

  @ParameterizedTest
  @CsvSource({
    "a.s.meta.v.tax, true",
    "a.s.meta.v, true",
    "a.s.meta, true",
    "a.s.meta.v.fax, false"
  })
  void aNoForAnotherKeyClosesNothing(String noSubject, boolean answered) {
    NotChecked question = new NotChecked("a.s.meta.v.tax", NotChecked.Kind.IDENTIFIER, "");
    Ownership ownership = DetectorFixture.ownership("no_subject: [" + noSubject + "]");

    assertThat(UnsettledIdentifierCheck.isAnswered(question, ownership, "user"))
        .isEqualTo(answered);
  }

  @Test
  void aQuestionThatHoldsNothingUpIsStillNamed() {
    note(column("a", false));
    assertThat(pass.unread).isEmpty();
    assertThat(pass.leftOut.get("a"))
        .extracting(NotChecked::place)
        .containsExactly("a.s.users.card");
  }
}
