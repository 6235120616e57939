package io.afterimage.daemon.draft;

import com.google.common.base.Joiner;
import com.google.common.collect.Iterables;
import io.afterimage.detector.Lineage;
import io.afterimage.detector.people.PeopleSurvey;
import io.afterimage.detector.subject.TableLayouts;
import io.afterimage.rules.Identifier;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.Reference;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.ownership.Rulebook;
import io.afterimage.tracker.source.Database;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** Puts what samples of the sources leave open as questions, each with the lines that answer it. */
public final class Reviewer {
  private final Rulebook rulebook;
  private final Map<String, Database> databases;
  private final Lineage lineage;
  private final TableLayouts layouts;

  public Reviewer(
      Rulebook rulebook, Map<String, Database> databases, Lineage lineage, TableLayouts layouts) {
    this.rulebook = rulebook;
    this.databases = databases;
    this.lineage = lineage;
    this.layouts = layouts;
  }

  /**
   * Samples the sources now. One review runs at a time, so that callers cannot add up to a load.
   */
  public synchronized Review review() {
    Ownership ownership = rulebook.ownership();
    PeopleSurvey survey =
        PeopleSurvey.of(databases, layouts.amended(ownership), PeopleSurvey.USUAL_LIMIT);
    List<Review.Question> questions = new ArrayList<>();
    survey.people().forEach(people -> questions.add(about(people)));
    survey.columns().forEach(column -> questions.add(about(column)));
    KeyQuestions keys =
        new KeyQuestions(ownership.subjects(), lineage.keyColumns(ownership.subjects().values()));
    questions.addAll(keys.aboutColumnsWithValues());
    questions.sort(Comparator.comparing(question -> !question.bearsOnVerdict()));
    return new Review(
        List.copyOf(ownership.subjects().keySet()),
        questions,
        keys.aboutEmptyColumns(),
        survey.notRead());
  }

  private static Review.Question about(PeopleSurvey.People people) {
    Subject subject = people.subject();
    String table = subject.table().text();
    YamlText entry =
        SubjectLines.guessed(people)
            .nest("references", SubjectLines.references(subject.references()));
    return new Review.Question(
        Review.Kind.POSSIBLE_PEOPLE,
        null,
        table,
        null,
        null,
        "Is each row of " + table + " a person who can be erased?",
        people.evidence(),
        false,
        List.of(
            yes("Deleting a row opens an erasure.", subject.name(), entry),
            noSubject("It is still searched for the people who are erased.", table)));
  }

  private static Review.Question about(PeopleSurvey.Uncovered column) {
    Identifier identifier = column.identifier();
    String name = column.name();
    List<Review.Answer> answers = new ArrayList<>();
    column.claims().forEach(claim -> answers.add(answer(claim, identifier, name)));
    answers.add(
        noSubject(
            "Its values are not looked for. It is still searched for the people who are erased.",
            column.listedName()));
    String rows =
        column.where().isEmpty()
            ? ""
            : ", where " + Joiner.on(", ").withKeyValueSeparator(" is ").join(column.where()) + ",";
    return new Review.Question(
        Review.Kind.UNCOVERED_COLUMN,
        column.claims().stream().findFirst().map(PeopleSurvey.Claim::subject).orElse(null),
        column.table().toString(),
        identifier.name(),
        Iterables.getFirst(column.where().values(), null),
        "Does " + column.table() + "." + identifier.name() + rows + " identify a person?",
        column.evidence(),
        column.bearsOnVerdict(),
        answers);
  }

  private static Review.Answer answer(
      PeopleSurvey.Claim claim, Identifier identifier, String column) {
    String subject = claim.subject();
    if (claim instanceof PeopleSurvey.ReferredIdentifier referred) {
      return yes(
          "It identifies the person of subject %s in %s, whose erasure looks for it everywhere."
              .formatted(subject, referred.references().get(0).column().column()),
          subject,
          references(referred.references()));
    }
    if (claim instanceof PeopleSurvey.ThroughTable through) {
      return yes(
          "It identifies whoever has the row of %s. Deleting any such row opens an erasure, which looks for it everywhere."
              .formatted(through.key().table()),
          through.name(),
          new YamlText()
              .line("table: " + YamlText.text(through.key().table().text()))
              .line("key: " + YamlText.text(through.key().column()))
              .line("identifiers: {}")
              .line("references: [" + ReferenceLines.line(through.reference()) + "]"));
    }
    if (claim instanceof PeopleSurvey.CopyOf copy) {
      return yes(
          "It only copies an identifier of subject " + subject + ".",
          subject,
          new YamlText().nest("copies", new YamlText().nest(copy.identifier(), item(column))));
    }
    return yes(
        "It identifies the row's person, whose erasure looks for it everywhere.",
        subject,
        new YamlText().line("identifiers: " + SubjectLines.identifiers(List.of(identifier))));
  }

  private static Review.Answer yes(String meaning, String subject, YamlText lines) {
    return Review.Answer.under(Review.Reply.YES, meaning, subject, lines);
  }

  private static Review.Answer noSubject(String meaning, String name) {
    return Review.Answer.of(
        Review.Reply.NO, meaning, new YamlText().nest("no_subject", item(name)));
  }

  private static YamlText references(List<Reference> references) {
    YamlText items = new YamlText();
    references.forEach(reference -> items.line("- " + ReferenceLines.line(reference)));
    return new YamlText().nest("references", items);
  }

  private static YamlText item(String name) {
    return new YamlText().line("- " + YamlText.text(name));
  }
}
