package io.afterimage.detector.people;

import static java.util.stream.Collectors.joining;

import io.afterimage.detector.subject.DocumentCodes;
import io.afterimage.rules.Identifier;
import io.afterimage.rules.NamePattern;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.change.TableShape;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A column, or the two of a split name, whose values look personal.
 *
 * @param where in key-value rows, the key's column and the key; else empty. A name in two rows has
 *     both keys, joined by {@code +}, and the values of the first
 * @param inside the field of the column's documents that has the values, if they are not the whole
 *     column's. Never printed
 * @param filled how many sampled rows have a value
 * @param distinct how many of those values differ
 */
record PersonalField(
    List<String> columns,
    Trait trait,
    Map<String, String> where,
    @Nullable String inside,
    int filled,
    int distinct) {
  static PersonalField of(
      Sample sample, List<String> columns, Trait trait, Map<String, String> where) {
    return new PersonalField(columns, trait, where, null, 0, 0).countedIn(sample);
  }

  /** One field of this column's documents. */
  PersonalField inside(String name, Sample sample) {
    return new PersonalField(columns, trait, where, name, 0, 0).countedIn(sample);
  }

  private PersonalField countedIn(Sample sample) {
    List<String> values = values(sample);
    return new PersonalField(
        columns, trait, where, inside, values.size(), Set.copyOf(values).size());
  }

  /** The row's value, fit for comparing; null if it has none. */
  @Nullable String value(TableShape table, Row row) {
    for (Map.Entry<String, String> test : where.entrySet()) {
      if (!firstKey(test.getValue()).equals(row.text(table.indexOf(test.getKey())))) {
        return null;
      }
    }
    String text =
        columns.stream()
            .map(column -> Sample.text(row, table.indexOf(column)))
            .filter(Objects::nonNull)
            .collect(joining(" "));
    if (inside != null) {
      text = DocumentCodes.in(text).get(inside).stream().findFirst().orElse("");
    }
    return !text.isEmpty() && trait.admits(text) ? trait.comparable(text) : null;
  }

  List<String> values(Sample sample) {
    return sample.rows().stream()
        .map(row -> value(sample.table(), row))
        .filter(Objects::nonNull)
        .toList();
  }

  /** What the application calls it: the key of its rows, or else its first column. */
  String label() {
    return where.values().stream().findFirst().map(PersonalField::firstKey).orElse(columns.get(0));
  }

  /** The column's name, followed by the key of its rows if the ownership file can spell that. */
  static String withKey(String column, Map<String, String> where) {
    return where.values().stream()
        .filter(NamePattern::canSpell)
        .map(key -> column + "." + key)
        .findFirst()
        .orElse(column);
  }

  private static String firstKey(String keys) {
    return keys.contains("+") ? keys.substring(0, keys.indexOf('+')) : keys;
  }

  /** Whether its values tell rows apart, as a default or a few offices' numbers do not. */
  boolean isVaried() {
    return filled < 4 || distinct * 4 > filled;
  }

  /** The file names a whole column, whose documents may hold other things' codes too. */
  Identifier identifier() {
    return new Identifier(columns, trait.kind, inside == null);
  }

  /** Whether one value in five is a repeat at most. */
  boolean differsByRow() {
    return distinct * 5 >= filled * 4;
  }

  /** What the sample showed, with no value in it. */
  String inWords() {
    if (filled == 0) {
      return "is named like " + trait.inWords;
    }
    String variety =
        filled == 1 ? "" : ", " + (distinct == filled ? "all" : distinct) + " different";
    return "holds %s (%d sampled%s)".formatted(trait.inWords, filled, variety);
  }
}
