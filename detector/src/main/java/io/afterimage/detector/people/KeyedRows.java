package io.afterimage.detector.people;

import static java.util.stream.Collectors.toSet;

import io.afterimage.tracker.change.Column;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.regex.Pattern;

/** Reads a table as key-value rows, in which one column says what another holds. */
final class KeyedRows {
  /** Columns whose values say what sort of row it is, or what another column means in it. */
  static final Pattern SORT =
      Pattern.compile("(.*_)?(k|key|name|type|kind|attribute|field|property|provider|channel)");

  /** The same where the attributes have a table of their own, and so are numbers here. */
  private static final Pattern NUMBERED_SORT =
      Pattern.compile(".*(attribute|field|property)(_?id)?|(.*_)?type_?id");

  /** A word of the application's own, which is safe to print. */
  static final Pattern CODE_WORD = Pattern.compile("[A-Za-z_][A-Za-z_.:-]{0,62}\\d?");

  private final Sample sample;

  /** For each column that may be the key, the rows by their value in it. */
  private final Map<Integer, Map<String, Sample>> sorts = new TreeMap<>();

  KeyedRows(Sample sample) {
    this.sample = sample;
    Set<String> kindColumns =
        sample.columns().stream()
            .flatMap(
                column -> DetailTables.kindColumnOf(sample.table(), sample.nameOf(column)).stream())
            .collect(toSet());
    for (int column : sample.columns()) {
      if (isNumberedSort(column)
          || kindColumns.contains(sample.nameOf(column))
          || (sample.typeOf(column) == Column.Type.TEXT
              && sample.isNamed(column, SORT)
              && Trait.named(sample.nameOf(column)).orElse(Trait.LABEL) == Trait.LABEL)) {
        sorts.put(column, sample.groupBy(column));
      }
    }
    sorts.values().removeIf(groups -> groups.size() == sample.rows().size());
  }

  /**
   * What the column holds for each key; empty unless another column decides that.
   *
   * @param traitOf takes a key and its values
   */
  List<PersonalField> fieldsIn(
      int column, BiFunction<String, List<String>, Optional<Trait>> traitOf) {
    for (Map.Entry<Integer, Map<String, Sample>> sort : sorts.entrySet()) {
      boolean numbered = isNumberedSort(sort.getKey());
      if (numbered && !holdsValues(column)) {
        continue;
      }
      List<PersonalField> keyed = new ArrayList<>();
      Set<Optional<Trait>> seen = new HashSet<>();
      sort.getValue()
          .forEach(
              (key, rows) -> {
                List<String> values = rows.values(column);
                if (sort.getKey() != column && !values.isEmpty()) {
                  Optional<Trait> trait = traitOf.apply(key, values);
                  seen.add(trait);
                  if (trait.isPresent()
                      && (numbered ? !key.isEmpty() : isApplicationsWord(key, rows))) {
                    Map<String, String> where = Map.of(sample.nameOf(sort.getKey()), key);
                    keyed.add(
                        PersonalField.of(rows, List.of(sample.nameOf(column)), trait.get(), where));
                  }
                }
              });
      // So far all rows may be of one sort, whose key then names what the values are.
      boolean named =
          sample.isNamed(column, DetailTables.VALUE_COLUMN)
              && keyed.stream()
                  .anyMatch(field -> Trait.named(field.label()).orElse(null) == field.trait());
      if (!keyed.isEmpty() && (seen.size() > 1 || named)) {
        return keyed;
      }
    }
    return List.of();
  }

  /** Whether it is named like {@code value}, or is any text in a table of {@code field_values}. */
  private boolean holdsValues(int column) {
    return sample.isNamed(column, DetailTables.VALUE_COLUMN)
        || (sample.holdsText(column)
            && DetailTables.VALUE_COLUMN.matcher(Words.noun(sample.table())).matches());
  }

  private boolean isNumberedSort(int column) {
    return sample.typeOf(column) == Column.Type.NUMBER && sample.isNamed(column, NUMBERED_SORT);
  }

  /** A key goes into the draft, so it must not be something that a person typed, such as a name. */
  private static boolean isApplicationsWord(String key, Sample rows) {
    return CODE_WORD.matcher(key).matches()
        && (Trait.named(key).isPresent()
            || (rows.rows().size() > 2 && !PersonalFields.ONE_NAME.matcher(key).matches()));
  }
}
