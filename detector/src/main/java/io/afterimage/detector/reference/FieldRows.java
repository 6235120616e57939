package io.afterimage.detector.reference;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.Maps;
import io.afterimage.detector.subject.CellValues;
import io.afterimage.detector.subject.NameHeuristics;
import io.afterimage.rules.NamePattern;
import io.afterimage.rules.Reference;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.change.TableShape;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The rows of a table that keeps many fields in one column, as a log of changes or a table of
 * custom fields does. One field may be a person's key, and the next a number of something else.
 *
 * @param column the one that says which field a row is for
 * @param rows by that column's value
 */
record FieldRows(String column, Map<String, List<Row>> rows) {
  private static final Pattern FIELD_COLUMN =
      Pattern.compile("(.+_)?(k|key)|.*(field|attribute|property|column)(_?(id|name))?");
  private static final Pattern FIELD_NUMBER = Pattern.compile("\\d{1,4}");

  /** Split by the column that tells the most fields apart. */
  static Optional<FieldRows> of(TableShape table, List<Row> rows, int valueColumn) {
    return IntStream.range(0, table.columns().size())
        .filter(index -> index != valueColumn)
        .filter(index -> saysWhichField(table, index))
        .mapToObj(index -> new FieldRows(table.columns().get(index).name(), groups(rows, index)))
        .filter(fields -> fields.rows.size() > 1 && fields.rows.size() * 2 <= rows.size())
        .max(Comparator.comparingInt(fields -> fields.rows.size()));
  }

  /** Split by the column with which the references list some of the fields, if they do. */
  static Optional<FieldRows> listedIn(
      List<Reference> references, TableShape table, List<Row> rows) {
    return IntStream.range(0, table.columns().size())
        .filter(index -> saysWhichField(table, index))
        .filter(
            index ->
                !references.isEmpty()
                    && references.stream()
                        .allMatch(
                            one -> listedBy(one, table.columns().get(index).name()).isPresent()))
        .mapToObj(index -> new FieldRows(table.columns().get(index).name(), groups(rows, index)))
        .findFirst();
  }

  boolean isListed(String field, List<Reference> references) {
    return references.stream()
        .flatMap(reference -> listedBy(reference, column).stream())
        .anyMatch(listed -> CellValues.equalsWord(field, listed));
  }

  private static Optional<String> listedBy(Reference reference, String column) {
    return Maps.filterKeys(reference.where(), column::equalsIgnoreCase).values().stream()
        .findFirst();
  }

  private static boolean saysWhichField(TableShape table, int column) {
    return FIELD_COLUMN.matcher(NameHeuristics.words(table.columns().get(column).name())).matches();
  }

  /** As {@code status_id} is. */
  static boolean isMeasure(String field) {
    return NameHeuristics.isMeasure(NameHeuristics.stem(field));
  }

  private static Map<String, List<Row>> groups(List<Row> rows, int column) {
    return rows.stream()
        .collect(groupingBy(row -> Objects.toString(row.text(column), ""), TreeMap::new, toList()));
  }

  /**
   * The {@code where} of each field that holds keys and is no measure, most keys first. There is
   * none if one of them cannot be shown, since a list without it would hide its keys.
   */
  List<Map<String, String>> withKeys(int valueColumn, SampledSubjectKeys people) {
    Map<String, Integer> keys = new TreeMap<>();
    rows.forEach(
        (field, some) -> keys.put(field, ValueCounts.of(some, valueColumn, people, 0).keys()));
    keys.values().removeIf(count -> count == 0);
    keys.keySet().removeIf(FieldRows::isMeasure);
    if (!keys.entrySet().stream().allMatch(field -> canShow(field.getKey(), field.getValue()))) {
      return List.of();
    }
    return keys.entrySet().stream()
        .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
        .map(field -> Map.of(column, field.getKey()))
        .toList();
  }

  /** A word that only one person's rows have may be that person's data. */
  static boolean canShow(String field, int keys) {
    return RowKinds.canShow(field)
        && NamePattern.canSpell(field)
        && (keys >= KeyDecision.FEW
            || NameHeuristics.isKeyLike(field)
            || FIELD_NUMBER.matcher(field).matches());
  }
}
