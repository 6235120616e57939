package io.afterimage.daemon.cli;

import com.google.common.collect.Iterables;
import io.afterimage.daemon.draft.Review;
import io.afterimage.daemon.log.Printable;
import io.afterimage.detector.people.PeopleSurvey;
import io.afterimage.rules.Plural;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "review",
    description = {
      "List the open questions about people, with the lines that answer each.",
      "It exits with 1 if one is open, no subject is declared, or something could not be read."
    },
    footer = {"  afterimage review", "  afterimage review --json"})
final class ReviewCommand extends ApiCommand {
  @Option(names = "--all", description = "Also list the columns that hold no value yet.")
  boolean all;

  @Override
  public Integer call() {
    Review review = api().get(ApiPath.of("review"), Review.class);
    print(review, this::inWords);
    return review.questions().isEmpty()
            && review.notRead().isEmpty()
            && !review.subjects().isEmpty()
        ? FINE
        : PROBLEM_FOUND;
  }

  private void inWords(Review review, Terminal out) {
    String subject = null;
    for (Review.Question question :
        Iterables.concat(review.questions(), all ? review.emptyColumns() : List.of())) {
      if (question.kind() != Review.Kind.UNDECIDED_COLUMN) {
        inFull(question, out);
        continue;
      }
      if (!Objects.equals(subject, question.subject())) {
        subject = question.subject();
        out.line(
            "For each column, copy one of its answers into the ownership file, under subjects."
                + subject
                + ". A column that is ignored with only: key is still searched for identifiers.");
        out.line("");
      }
      inBrief(question, out);
    }
    review.notRead().forEach(out::line);
    if (review.subjects().isEmpty()) {
      out.line(PeopleSurvey.NO_SUBJECT);
    }
    out.line(summary(review.questions()));
    if (!all && !review.emptyColumns().isEmpty()) {
      out.line(
          "Columns that hold no value yet are searched, and asked about once they do. Add --all to list the "
              + review.emptyColumns().size()
              + ".");
    }
  }

  private static void ask(Review.Question question, Terminal out) {
    out.write(out.styled(Printable.of(question.question()), TextCell.BOLD));
    out.line("  Evidence: " + question.evidence() + ".");
  }

  private static void inFull(Review.Question question, Terminal out) {
    ask(question, out);
    for (Review.Answer answer : question.answers()) {
      out.line((answer.answer() == Review.Reply.YES ? "  Yes. " : "  No. ") + answer.meaning());
      out.lines(answer.lines().indent(6));
    }
    out.line("");
  }

  private static void inBrief(Review.Question question, Terminal out) {
    ask(question, out);
    for (Review.Answer answer : question.answers()) {
      String line = answer.lines().lines().reduce("", (earlier, last) -> last).strip();
      out.line((answer.answer() == Review.Reply.YES ? "  Yes.  " : "  No.   ") + line);
    }
    out.line("");
  }

  private static String summary(List<Review.Question> open) {
    if (open.isEmpty()) {
      return "No question is open.";
    }
    long bearing = open.stream().filter(Review.Question::bearsOnVerdict).count();
    return "%s, of which %d can keep an erasure from clean. Merge one answer to each into the ownership file."
        .formatted(Plural.of(open.size(), "open question"), bearing);
  }
}
