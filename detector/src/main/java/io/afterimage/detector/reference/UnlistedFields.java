package io.afterimage.detector.reference;

import static java.util.stream.Collectors.toSet;

import io.afterimage.detector.subject.ColumnRulings.Ruling;
import io.afterimage.rules.NamePattern;
import io.afterimage.rules.Reference;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.change.TableShape;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Keeps the other fields undecided, where references list some fields of a column that holds many.
 * Anybody may add a field, so no answer about one speaks for the next.
 */
final class UnlistedFields {
  private final SubjectSurvey survey;
  private final Subject subject;
  private final TableShape table;
  private final String column;
  private final String fullName;

  UnlistedFields(SubjectSurvey survey, TableShape table, String column) {
    this.survey = survey;
    this.table = table;
    this.column = column;
    subject = survey.people().subject();
    fullName = table + "." + column;
  }

  /** {@code suspected} if a finding has seen an erased key that the sample may not have. */
  void decide(List<Row> rows, boolean suspected) {
    List<Reference> references =
        subject.references().stream()
            .filter(one -> one.field() == null && one.column().matches(table.name(), column))
            .toList();
    if (!subject.ignoresKeyIn(fullName)) {
      FieldRows.listedIn(references, table, rows)
          .ifPresent(fields -> decide(fields, references, suspected));
    }
  }

  private void decide(FieldRows fields, List<Reference> references, boolean suspected) {
    Set<String> settled = new HashSet<>(ignoredByName());
    boolean asked = false;
    boolean unnameable = false;
    for (Map.Entry<String, List<Row>> rows : fields.rows().entrySet()) {
      String field = rows.getKey();
      if (FieldRows.isMeasure(field) || subject.ignoresKeyIn(fullName + "." + field)) {
        settled.add(field);
        continue;
      }
      ValueCounts counts =
          ValueCounts.of(rows.getValue(), table.indexOf(column), survey.people(), 0);
      KeyDecision decision =
          KeyDecision.of(KeyDecision.Facts.ofField(ColumnNameHint.NOTHING, counts));
      if (!decision.hasOpenValues() || fields.isListed(field, references)) {
        continue;
      }
      if (FieldRows.canShow(field, counts.keys())) {
        String evidence =
            "in the rows where %s is %s, %s"
                .formatted(fields.column(), field, KeyDecision.share(counts));
        survey.noteRows(table, column, fields.column(), field, undecided(evidence));
        asked = true;
      } else {
        unnameable = true;
      }
    }
    if (unnameable || (suspected && !asked)) {
      String evidence = "it holds a person's key in rows that no reference's where takes in";
      survey.note(table, column, undecided(evidence), List.of(), List.of());
    }
    survey.rule(
        table,
        column,
        new Ruling(
            true, fields.column(), settled.stream().map(survey::kindFingerprint).collect(toSet())));
  }

  /** An answer holds also while no sampled row is of its field. */
  private List<String> ignoredByName() {
    String start = fullName + ".";
    return Stream.concat(subject.ignore().stream(), subject.notKeys().stream())
        .map(NamePattern::text)
        .filter(name -> name.regionMatches(true, 0, start, 0, start.length()))
        .map(name -> name.substring(start.length()))
        .toList();
  }

  private static KeyDecision undecided(String evidence) {
    return KeyDecision.open(KeyColumnStatus.UNDECIDED, evidence);
  }
}
