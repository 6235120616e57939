package io.afterimage.detector.people;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import io.afterimage.detector.subject.CodeForms;
import io.afterimage.detector.subject.DocumentCodes;
import io.afterimage.detector.subject.NameHeuristics;
import io.afterimage.tracker.change.Column;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the columns of a table, and the fields of its documents, that could be card, tax or id
 * numbers, if its rows turn out to belong to people. No name tells those from an order's number, so
 * their form decides.
 */
final class ChildCodes {
  private static final int MOST_FIELDS = 32;

  private final Sample sample;
  private final OwnerLinks links;
  private final KeyedRows keyedRows;

  private ChildCodes(Sample sample, OwnerLinks links) {
    this.sample = sample;
    this.links = links;
    keyedRows = new KeyedRows(sample);
  }

  /** Those that are not among {@code fields}. Only a {@link Trait#CODE} may be drafted. */
  static List<PersonalField> in(Sample sample, List<PersonalField> fields, OwnerLinks links) {
    ChildCodes codes = new ChildCodes(sample, links);
    return Stream.concat(
            sample.columns().stream()
                .filter(codes::mayHoldCodes)
                .flatMap(column -> codes.fieldsIn(column).stream())
                .filter(code -> fields.stream().noneMatch(field -> overlap(code, field))),
            sample.columns().stream()
                .filter(
                    column -> sample.values(column).stream().anyMatch(DocumentCodes::isDocument))
                .flatMap(column -> codes.documentsIn(column).stream())
                .flatMap(codes::fieldsInside))
        .toList();
  }

  private List<PersonalField> documentsIn(int column) {
    List<PersonalField> keyed =
        keyedRows.fieldsIn(
            column,
            (key, values) ->
                Optional.of(Trait.CODE_IN_DOCUMENT)
                    .filter(any -> Trait.most(values, DocumentCodes::isDocument)));
    return keyed.isEmpty() && Trait.most(sample.values(column), DocumentCodes::isDocument)
        ? List.of(
            PersonalField.of(
                sample, List.of(sample.nameOf(column)), Trait.CODE_IN_DOCUMENT, Map.of()))
        : keyed;
  }

  /** Each field of the documents is judged as a column of that name. */
  private Stream<PersonalField> fieldsInside(PersonalField documents) {
    ListMultimap<String, String> codes = LinkedListMultimap.create();
    int column = sample.table().indexOf(documents.columns().get(0));
    sample.rows().stream()
        .filter(row -> documents.value(sample.table(), row) != null)
        .forEach(row -> codes.putAll(DocumentCodes.in(requireNonNull(Sample.text(row, column)))));
    return codes.keySet().stream()
        .filter(name -> !isExplained(name, codes.get(name)))
        .limit(MOST_FIELDS)
        .map(name -> documents.inside(name, sample));
  }

  private static boolean overlap(PersonalField code, PersonalField field) {
    return field.columns().containsAll(code.columns())
        && (field.where().isEmpty()
            || code.where().isEmpty()
            || field.where().equals(code.where()));
  }

  private boolean mayHoldCodes(int column) {
    return (sample.holdsText(column) || sample.typeOf(column) == Column.Type.NUMBER)
        && links.foreignKey(sample.table(), sample.nameOf(column)).isEmpty()
        && sample.values(column).stream().anyMatch(CodeForms::isIssued)
        && !isExplained(sample.nameOf(column), sample.values(column));
  }

  private List<PersonalField> fieldsIn(int column) {
    List<PersonalField> keyed = keyedRows.fieldsIn(column, this::traitOf);
    if (!keyed.isEmpty()) {
      return keyed;
    }
    String name = sample.nameOf(column);
    // The next rows of a column that is named as in key-value rows may hold anything.
    boolean anything = sample.isNamed(column, DetailTables.VALUE_COLUMN);
    return traitOf(name, sample.values(column)).stream()
        .map(trait -> anything ? Trait.OTHER_CODE : trait)
        .map(trait -> PersonalField.of(sample, List.of(name), trait, Map.of()))
        .toList();
  }

  private Optional<Trait> traitOf(String name, List<String> values) {
    if (!Trait.most(values, CodeForms::isIssued) || isExplained(name, values)) {
      return Optional.empty();
    }
    boolean sure =
        values.size() >= OtherColumns.FEWEST_VALUES
            && Set.copyOf(values).size() == values.size()
            && values.stream().allMatch(CodeForms::isCardNumber);
    return Optional.of(sure ? Trait.CODE : Trait.OTHER_CODE);
  }

  /** Sums and the ids of a large table are long numbers too. */
  private boolean isExplained(String name, List<String> values) {
    boolean id =
        Words.of(name).endsWith("id")
            && (sample.table().key().equals(List.of(name)) || links.namesTable(name));
    return TableProfile.PASSWORD.matcher(Words.of(name)).matches()
        || ((id || NameHeuristics.isMeasure(name)) && Trait.most(values, CodeForms::isDigits));
  }
}
