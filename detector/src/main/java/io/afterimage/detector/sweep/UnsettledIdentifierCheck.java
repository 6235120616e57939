package io.afterimage.detector.sweep;

import io.afterimage.detector.people.PeopleSurvey;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.Subject;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Keeps a pass from counting while it is open which values identify people. */
public final class UnsettledIdentifierCheck {
  private UnsettledIdentifierCheck() {}

  /** Whether it is a column that a pass names as open. Each pass names all of those afresh. */
  static boolean isQuestion(NotChecked leftOut) {
    return leftOut.kind() == NotChecked.Kind.IDENTIFIER;
  }

  /**
   * Whether the file has said no to it for this subject, which the next pass may be slow to see.
   */
  public static boolean isAnswered(NotChecked leftOut, Ownership ownership, String subject) {
    String name = leftOut.place();
    Subject declared = ownership.subjects().get(subject);
    // The file may name the key of key-value rows, their column, or the table.
    return isQuestion(leftOut)
        && IntStream.rangeClosed(1, name.length())
            .filter(end -> end == name.length() || name.charAt(end) == '.')
            .mapToObj(end -> name.substring(0, end))
            .anyMatch(
                place -> ownership.disowns(place) || (declared != null && declared.ignores(place)));
  }

  /** Makes the check, and notes its outcome in a pass that has read all else. */
  static void note(
      SweepPass pass, Predicate<String> isSource, Supplier<PeopleSurvey.Check> checks) {
    List<String> sources = pass.scope.keySet().stream().filter(isSource).toList();
    if (sources.isEmpty()) {
      return;
    }
    // A source that has failed already is tried again, and is then checked again too.
    List<String> read = sources.stream().filter(one -> pass.missedIn(one).isEmpty()).toList();
    PeopleSurvey.Check check = checks.get();
    if (read.stream().anyMatch(check.unchecked()::containsKey)) {
      // A table may only have been dropped since it was listed.
      check = checks.get();
    }
    for (String source : read) {
      String why = check.unchecked().get(source);
      if (why != null) {
        String reason =
            "Source %s could not be checked for columns that identify people. %s"
                .formatted(source, why);
        pass.missed(source, new UnreadPart(UnreadPart.NOTHING, source, reason));
      }
    }
    for (PeopleSurvey.Uncovered column : check.columns()) {
      String source = column.table().source();
      String reason =
          "%s %s identify people of subject %s, and its values are not looked for. %s"
              .formatted(
                  column.listedName(),
                  column.bearsOnVerdict() ? "seems to" : "might",
                  column.claims().get(0).subject(),
                  NotChecked.SEE_REVIEW);
      if (column.bearsOnVerdict()) {
        // Its own source may count as read, if the people's source was down at the time.
        pass.missed(
            sources.contains(source) ? source : sources.get(0),
            new UnreadPart(UnreadPart.NOTHING, column.table().toString(), reason));
      } else if (sources.contains(source)) {
        pass.leaveOut(
            source, new NotChecked(column.listedName(), NotChecked.Kind.IDENTIFIER, reason));
      }
    }
  }
}
