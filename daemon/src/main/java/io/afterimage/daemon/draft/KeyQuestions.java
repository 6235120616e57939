package io.afterimage.daemon.draft;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.afterimage.detector.reference.KeyColumn;
import io.afterimage.detector.reference.KeyColumnStatus;
import io.afterimage.detector.subject.NameHeuristics;
import io.afterimage.detector.subject.SubjectDeclarations;
import io.afterimage.rules.Reference;
import io.afterimage.rules.Subject;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Puts the columns that could hold a subject's key as questions. */
final class KeyQuestions {
  /** Fewer columns of another application are as quickly answered one by one. */
  private static final int FEWEST_TOGETHER = 4;

  private record InSource(String subject, String source) {}

  private final Map<String, Subject> subjects;
  private final List<KeyColumn> columns;

  KeyQuestions(Map<String, Subject> subjects, List<KeyColumn> surveyed) {
    this.subjects = subjects;
    columns =
        surveyed.stream()
            .sorted(
                Comparator.comparing(KeyColumn::subject)
                    .thenComparing(KeyColumn::standing)
                    .thenComparing(KeyColumn::name))
            .toList();
  }

  List<Review.Question> aboutEmptyColumns() {
    return columns.stream()
        .filter(column -> column.standing() == KeyColumnStatus.EMPTY)
        .map(KeyQuestions::about)
        .toList();
  }

  List<Review.Question> aboutColumnsWithValues() {
    List<Review.Question> questions = new ArrayList<>();
    columns.stream()
        .filter(column -> column.standing().isOpen() && column.standing() != KeyColumnStatus.EMPTY)
        .collect(
            groupingBy(
                column -> new InSource(column.subject(), column.table().source()),
                LinkedHashMap::new,
                toList()))
        .forEach((place, open) -> questions.addAll(about(place, open)));
    return questions;
  }

  /** Small numbers overlap everywhere, so another application's columns make one question. */
  private List<Review.Question> about(InSource place, List<KeyColumn> open) {
    Subject subject = Objects.requireNonNull(subjects.get(place.subject));
    List<KeyColumn> unnamed = open.stream().filter(one -> !isNamedAfter(subject, one)).toList();
    if (unnamed.size() < FEWEST_TOGETHER
        || !isOtherApplication(subject, place.source)
        || open.stream().anyMatch(column -> column.standing() == KeyColumnStatus.SUPPORTED)) {
      return open.stream().map(KeyQuestions::about).toList();
    }
    List<Review.Question> questions = new ArrayList<>();
    open.stream()
        .filter(one -> isNamedAfter(subject, one))
        .forEach(one -> questions.add(about(one)));
    questions.add(aboutAll(place, unnamed));
    return questions;
  }

  private static boolean isNamedAfter(Subject subject, KeyColumn column) {
    return NameHeuristics.isNamedAfter(NameHeuristics.nounsOf(subject), column.column());
  }

  /** Whether the source has people of its own, and nothing that is known to refer to these. */
  private boolean isOtherApplication(Subject subject, String source) {
    return !SubjectDeclarations.mayHoldKeys(subject, source)
        && subjects.values().stream()
            .anyMatch(other -> SubjectDeclarations.mayBeIn(other.table(), source));
  }

  private static Review.Question aboutAll(InSource place, List<KeyColumn> columns) {
    List<Review.Answer> answers = new ArrayList<>();
    YamlText notKeys = new YamlText();
    for (KeyColumn column : columns) {
      String meaning =
          "%s does, and the others are then asked about one by one. Evidence: %s."
              .formatted(column.name(), column.evidence());
      answers.add(refers(meaning, place.subject, column.references()));
      notKeys.line("- " + notKey(column));
    }
    answers.add(
        Review.Answer.under(
            Review.Reply.NO,
            "None does. They are still searched for the people's identifiers.",
            place.subject,
            new YamlText().nest("ignore", notKeys)));
    return new Review.Question(
        Review.Kind.OTHER_APPLICATION,
        place.subject,
        place.source + ".*",
        null,
        null,
        "Does any of %d columns in source %s refer to people of subject %s?"
            .formatted(columns.size(), place.source, place.subject),
        "they hold numbers that are keys, but the source has people of its own, and no known reference to these",
        true,
        answers);
  }

  private static Review.Question about(KeyColumn column) {
    String subject = column.subject();
    List<Review.Answer> answers = new ArrayList<>();
    answers.add(
        refers("A row that refers to an erased person is residue.", subject, column.references()));
    String evidence = column.evidence();
    if (!column.narrower().isEmpty()) {
      answers.add(refers("Only in these kinds of row.", subject, column.narrower()));
      evidence +=
          ". Its rows are of several kinds: if only some hold people, keep those in the second answer";
    }
    answers.add(
        Review.Answer.under(
            Review.Reply.NO,
            "It is still searched for their identifiers.",
            subject,
            new YamlText().line("ignore: [" + notKey(column) + "]")));
    return new Review.Question(
        Review.Kind.UNDECIDED_COLUMN,
        subject,
        column.table().toString(),
        column.column(),
        column.field(),
        "Does " + column.name() + " refer to people of subject " + subject + "?",
        evidence,
        column.standing() != KeyColumnStatus.EMPTY,
        answers);
  }

  private static String notKey(KeyColumn column) {
    return "{column: " + YamlText.text(column.name()) + ", only: key}";
  }

  /** All that it adds to the subject is in its last line, which is what the CLI prints. */
  private static Review.Answer refers(String meaning, String subject, List<Reference> references) {
    String items = references.stream().map(ReferenceLines::line).collect(joining(", "));
    return Review.Answer.under(
        Review.Reply.YES, meaning, subject, new YamlText().line("references: [" + items + "]"));
  }
}
