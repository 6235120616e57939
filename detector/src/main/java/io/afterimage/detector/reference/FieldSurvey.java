package io.afterimage.detector.reference;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import io.afterimage.detector.reference.SampledFields.Field;
import io.afterimage.detector.subject.ColumnRulings.Ruling;
import io.afterimage.detector.subject.FieldNames;
import io.afterimage.detector.subject.KeyFields;
import io.afterimage.detector.subject.KeyForm;
import io.afterimage.detector.subject.NameHeuristics;
import io.afterimage.detector.subject.SubjectDeclarations;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.change.Column;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.change.TableShape;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Judges the fields inside one table's values for one subject, each as a column of that name. */
final class FieldSurvey {
  private static final int MOST_SEARCHED = 256;

  /** Why a field is looked at. */
  private enum Reason {
    /** It is searched by its name, unless a survey rules otherwise. */
    NAME,
    /** Its word is short for the subject, as in {@code u_7}. */
    ABBREVIATION,
    /** It is a field of a data format, such as {@code author} or a list of members. */
    FORMAT,
    /** It is a number after any other word, as in {@code member-7}, but also in {@code utf-8}. */
    WORD
  }

  private record Shown(String column, String name) {
    String path() {
      return column + "." + name;
    }
  }

  private final SubjectSurvey survey;
  private final SampledSubjectKeys people;
  private final Subject subject;
  private final TableShape table;
  private final TableNames names;
  private final Set<String> tableNouns;
  private final Map<Field, Reason> candidates = new LinkedHashMap<>();

  /** The fields of data formats that the sample shows to hold no keys, as {@code column.field}. */
  private final Set<String> explained = new HashSet<>();

  /** For each column, how many of its fields have a person's name. */
  private final Multiset<String> namedAfterPeople = HashMultiset.create();

  FieldSurvey(
      SubjectSurvey survey,
      TableShape table,
      List<Field> fields,
      TableNames names,
      Set<String> tableNouns) {
    this.survey = survey;
    this.table = table;
    this.names = names;
    this.tableNouns = tableNouns;
    people = survey.people();
    subject = people.subject();
    for (Field field : people.form() == KeyForm.UUID ? List.<Field>of() : fields) {
      Reason reason = reasonFor(field);
      if (reason != null && !KeyFields.isIgnored(subject, table, field.column, field.name)) {
        candidates.put(field, reason);
      } else if (field.structured && !field.distinct.equals(Set.of("0"))) {
        explained.add(field.column + "." + field.name);
      }
      if (field.structured && !field.usual && isPersonsName(field)) {
        namedAfterPeople.add(field.column);
      }
    }
  }

  /** The values of each field that may hold keys, as rows of one column. */
  List<List<Row>> values() {
    return candidates.keySet().stream().map(field -> field.values).toList();
  }

  /**
   * Notes a decision for each field.
   *
   * @param whole whether the sample held every value of the table
   * @param suspected the paths that findings name, as {@link SuspectedFields} gives them
   */
  void decide(boolean whole, Set<String> suspected) {
    // A field stays searched when it drops out of the sample. Each return would start a new sweep.
    Set<String> searched =
        new HashSet<>(Maps.filterValues(survey.earlierIn(table), Ruling.SEARCHED::equals).keySet());
    searched.removeIf(path -> table.indexOf(path) >= 0 || people.form() == KeyForm.UUID);
    Map<Shown, KeyDecision> decisions = new LinkedHashMap<>();
    Set<String> needed = new HashSet<>();
    for (Map.Entry<Field, Reason> candidate : candidates.entrySet()) {
      Field field = candidate.getKey();
      Reason reason = candidate.getValue();
      Shown shown = new Shown(field.column, shownName(field, reason));
      ValueCounts counts = ValueCounts.of(field.values, 0, people, 0);
      KeyDecision decision =
          KeyDecision.of(KeyDecision.Facts.ofField(naming(field, reason), counts));
      if (KeyFields.isIgnored(subject, table, shown.column, shown.name)) {
        continue;
      }
      boolean masked = !shown.name.equals(field.name);
      if (masked && reason == Reason.NAME) {
        // It is searched anyway, and the ruling has it reported under the masked name.
        needed.add(shown.path());
      }
      if (!decision.searched()) {
        explained.add(field.column + "." + field.name);
        // Other fields may have the same masked name.
        if (!masked) {
          searched.remove(shown.path());
        }
        if (!masked && reason == Reason.NAME) {
          survey.rule(table, shown.path(), Ruling.SKIPPED);
        }
      } else if (reason == Reason.WORD
          && !searched.contains(shown.path())
          && !suggestsPeople(field, counts)) {
        continue;
      } else if (isOpen(decision)) {
        if (reason != Reason.NAME) {
          needed.add(shown.path());
        }
        decision = unanswered(shown, decision);
      }
      decisions.merge(shown, decision, FieldSurvey::firstIfOpen);
    }
    needed.stream().takeWhile(path -> searched.size() < MOST_SEARCHED).forEach(searched::add);
    searched.forEach(path -> survey.rule(table, path, Ruling.SEARCHED));
    if (!whole) {
      survey.notePartlySampled(table, explained);
      unansweredAmong(suspected)
          .forEach(
              field ->
                  decisions.merge(field, KeyDecision.KEY_OUTSIDE_SAMPLE, FieldSurvey::firstIfOpen));
    }
    decisions.forEach(
        (field, decision) -> survey.noteField(table, field.column, field.name, decision));
  }

  private List<Shown> unansweredAmong(Set<String> paths) {
    List<Shown> fields = new ArrayList<>();
    for (Column column : paths.isEmpty() ? List.<Column>of() : table.columns()) {
      paths.stream()
          .filter(path -> path.startsWith(column.name() + "."))
          .map(path -> path.substring(column.name().length() + 1))
          .filter(field -> !KeyFields.isIgnored(subject, table, column.name(), field))
          .filter(field -> !KeyFields.isDeclared(subject, table, column.name(), field, tableNouns))
          .forEach(field -> fields.add(new Shown(column.name(), field)));
    }
    return fields;
  }

  private static KeyDecision firstIfOpen(KeyDecision one, KeyDecision other) {
    return isOpen(one) ? one : other;
  }

  private static boolean isOpen(KeyDecision decision) {
    return decision.standing() != KeyColumnStatus.EXPLAINED
        && decision.standing() != KeyColumnStatus.EMPTY;
  }

  /** Nothing is drafted on the evidence of one field. */
  private KeyDecision unanswered(Shown field, KeyDecision decision) {
    boolean declared = KeyFields.isDeclared(subject, table, field.column, field.name, tableNouns);
    return KeyDecision.open(
        declared ? KeyColumnStatus.DECLARED : KeyColumnStatus.UNDECIDED, decision.evidence());
  }

  /** Text is full of small numbers, so one key says little unless it is an erased person's. */
  private boolean suggestsPeople(Field field, ValueCounts counts) {
    boolean distinctive =
        field.alone || field.usual || names.isInVocabulary(FieldNames.wordOf(field.name));
    return (counts.keys() >= KeyDecision.SEVERAL && (counts.areMostlyKeys() || field.usual))
        || (counts.erased() > 0 && distinctive);
  }

  private @Nullable Reason reasonFor(Field field) {
    if (KeyFields.mayHoldKey(subject, field.name, tableNouns) || survey.hasRole(field.name)) {
      return Reason.NAME;
    }
    String word = FieldNames.wordOf(field.name);
    if (!FieldNames.isPlain(field.name)
        || FieldNames.isProse(field.name)
        || field.distinct.equals(Set.of("0"))
        || (!field.structured && isOwnIdentifier(field.column))) {
      return null;
    }
    if (!field.structured && NameHeuristics.abbreviates(subject, word)) {
      return Reason.ABBREVIATION;
    }
    ColumnNameHint naming = names.naming(subject, table, word, field.structured && !field.inList);
    boolean plain =
        naming.namesSubject()
            ? field.inList
            : (naming == ColumnNameHint.NOTHING
                    || (naming == ColumnNameHint.MEASURE && field.mapKey)
                    || (naming == ColumnNameHint.SOME_KEY && !field.structured))
                && !FieldNames.namesTable(word, tableNouns);
    if (!plain || field.structured) {
      return plain ? Reason.FORMAT : null;
    }
    return field.outsideProse && !field.name.endsWith("#") ? Reason.WORD : null;
  }

  /** The number in a login such as {@code user7} refers to nobody. */
  private boolean isOwnIdentifier(String column) {
    return table.is(subject.table())
        && SubjectDeclarations.identifyingColumns(subject).anyMatch(column::equalsIgnoreCase);
  }

  private ColumnNameHint naming(Field field, Reason reason) {
    if (FieldNames.isProse(field.name)) {
      return ColumnNameHint.SOME_KEY;
    }
    if (KeyFields.namesKey(subject, field.name)
        || NameHeuristics.isNamedAfter(NameHeuristics.nounsOf(subject), field.name)) {
      return ColumnNameHint.QUALIFIED;
    }
    return reason == Reason.NAME || reason == Reason.ABBREVIATION
        ? ColumnNameHint.SOME_KEY
        : ColumnNameHint.NOTHING;
  }

  /** A name is masked if it may be a piece of a row's value, as in {@code marisol_2.jpg}. */
  private String shownName(Field field, Reason reason) {
    boolean schema =
        (reason == Reason.NAME && !FieldNames.isObjectsId(field.name))
            || KeyFields.namesKey(subject, field.name)
            || reason == Reason.ABBREVIATION
            || field.name.startsWith("#")
            || names.isInVocabulary(FieldNames.wordOf(field.name))
            || survey.earlierIn(table).containsKey(field.column + "." + field.name)
            || KeyFields.isListed(subject, table, field.column, field.name);
    boolean likeSchema =
        field.usual || (field.wholeName && namedAfterPeople.count(field.column) < KeyDecision.FEW);
    return schema || (likeSchema && !isPersonsName(field))
        ? field.name
        : FieldNames.masked(field.name);
  }

  private boolean isPersonsName(Field field) {
    String word = FieldNames.wordOf(field.name);
    return people.areNamedBy(word) && !names.isInVocabulary(word);
  }
}
