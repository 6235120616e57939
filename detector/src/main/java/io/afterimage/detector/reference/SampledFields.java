package io.afterimage.detector.reference;

import io.afterimage.detector.match.NamedField;
import io.afterimage.detector.match.NamedField.Form;
import io.afterimage.detector.match.ValueMatcher;
import io.afterimage.detector.subject.CellValues;
import io.afterimage.tracker.change.Column;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.change.TableShape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Collects the fields inside the sampled values of one column. */
final class SampledFields {
  /** Of data formats and of text each, since text has no end of them. */
  private static final int MOST_FIELDS = 256;

  private static final int MOST_VALUES = 500;

  /** One field, and the ways in which it was seen. */
  static final class Field {
    final String column;
    final String name;
    final Set<String> distinct = new HashSet<>();

    /** Each value as a row of one column. */
    final List<Row> values = new ArrayList<>();

    boolean inList;
    boolean mapKey;

    /** It was seen in a data format, and not only in text or markup. */
    boolean structured;

    boolean outsideProse;
    boolean alone;

    /** Its name was a whole name of a data format, and no piece of a text. */
    boolean wholeName;

    /** It is in many rows, and in most that have a value, which one person's name is not. */
    boolean usual;

    private int rows;
    private int lastRow = -1;

    private Field(String column, String name) {
      this.column = column;
      this.name = name;
    }
  }

  private final String column;
  private final Predicate<String> likely;
  private final Map<String, Field> fields = new LinkedHashMap<>();
  private final Map<Boolean, Integer> countByStructured = new HashMap<>();

  /** In a sentence, a number may follow any word. */
  private final Map<String, Boolean> likelyNouns = new HashMap<>();

  private int filledRows;

  private SampledFields(String column, Predicate<String> likely) {
    this.column = column;
    this.likely = likely;
  }

  /** A field with a {@code likely} name is collected however many others there are. */
  static List<Field> in(
      TableShape table, List<Row> rows, ValueMatcher matcher, Predicate<String> likely) {
    List<Field> all = new ArrayList<>();
    for (int i = 0; i < table.columns().size(); i++) {
      Column column = table.columns().get(i);
      if (column.type() == Column.Type.TEXT || column.type() == Column.Type.BINARY) {
        SampledFields found = new SampledFields(column.name(), likely);
        for (Row row : rows) {
          matcher.scan(row.get(i), hit -> {}, found::add);
          found.filledRows += CellValues.isEmpty(row.get(i)) ? 0 : 1;
        }
        for (Field field : found.fields.values()) {
          field.usual = field.rows >= KeyDecision.MANY && field.rows * 2 >= found.filledRows;
          all.add(field);
        }
      }
    }
    return all;
  }

  private void add(NamedField found) {
    boolean structured = found.form() == Form.DOCUMENT || found.form() == Form.POSITION;
    String name = found.name();
    Field field = fields.get(name);
    if (field == null) {
      if (found.form() == Form.PROSE && !likelyNouns.computeIfAbsent(name, likely::test)) {
        return;
      }
      int count = countByStructured.getOrDefault(structured, 0);
      if (count >= 2 * MOST_FIELDS || (count >= MOST_FIELDS && !likely.test(name))) {
        return;
      }
      countByStructured.put(structured, count + 1);
      field = new Field(column, name);
      fields.put(name, field);
    }
    if (field.values.size() < MOST_VALUES) {
      String value = found.value();
      field.values.add(new Row(value));
      field.distinct.add(value);
    }
    field.rows += field.lastRow == filledRows ? 0 : 1;
    field.lastRow = filledRows;
    field.inList |= found.isInList();
    field.mapKey |= found.isMapKey();
    field.structured |= structured;
    field.wholeName |= structured && !found.hasCutName();
    field.outsideProse |= !found.isMarkupOrProse();
    field.alone |= found.standsAlone();
  }
}
