package io.afterimage.detector.format;

import com.google.common.collect.Lists;
import com.google.common.primitives.Bytes;
import io.afterimage.detector.store.EntryField;
import io.afterimage.detector.store.NamePairs;
import io.afterimage.tracker.change.Row;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;

/** Collects the fields of one row after another, within a limit of size. */
final class RecordBuilder {
  private static final int MOST_BYTES = 32 << 20;
  private static final int FIELD_BYTES = 64;
  private static final int LONGEST_PATH = 200;
  private static final int FEWEST_BYTES = 8;

  /** PostgreSQL's limit. A decimal is written out to be compared, with a digit for each place. */
  private static final int MOST_PLACES = 16_383;

  private final OpenFile file;
  private final NamePairs names = new NamePairs(RecordBuilder::textOf);
  private List<EntryField> fields = new ArrayList<>();
  private long bytes;

  RecordBuilder(OpenFile file) {
    this.file = file;
  }

  /** The name of a field inside another. A name that may be data is not shown. */
  static String path(String outer, String name) {
    String shown = EntryField.isSchemaName(name) ? name : "*";
    return outer.isEmpty() ? shown : outer.length() > LONGEST_PATH ? outer : outer + "." + shown;
  }

  /** The name of a column that has none. */
  static String numbered(int index) {
    return "column " + (index + 1);
  }

  int size() {
    return fields.size();
  }

  long bytes() {
    return bytes;
  }

  /**
   * @param name safe to show
   * @param value a String, a byte[] or a Number
   */
  void add(String name, Object value) {
    add(new EntryField(name, value));
  }

  /** For a cell whose format does not tell a number from text. */
  void addUntyped(String name, Object value) {
    add(new EntryField(name, value, true));
  }

  private void add(EntryField field) {
    Object value = field.value();
    if (value instanceof BigDecimal number && Math.abs((long) number.scale()) > MOST_PLACES) {
      file.unread(Unreadable.DAMAGED);
      return;
    }
    long size = Row.bytesOf(value);
    if (size == 0 && !(value instanceof Number)) {
      return;
    }
    bytes += FIELD_BYTES + size;
    if (bytes > MOST_BYTES) {
      tooLarge();
      return;
    }
    fields.add(field);
    names.add(field).ifPresent(fields::add);
  }

  /** Whether a value of this size may be read. If not, the file is marked as not fully read. */
  boolean hasRoomFor(long size) {
    boolean fits = size <= MOST_BYTES - bytes;
    if (!fits) {
      tooLarge();
    }
    return fits;
  }

  private void tooLarge() {
    file.unread("it has a row of over 32 MB");
  }

  /** For columns without names: neighbours may be the halves of a name. */
  void addAsText() {
    List<String> cells = new ArrayList<>();
    for (EntryField field : fields) {
      if (Row.bytesOf(field.value()) <= NamePairs.LONGEST_HALF) {
        String cell = textOf(field);
        if (cell.chars().noneMatch(c -> c == '@' || c < ' ' || Character.isDigit(c))) {
          cells.add(cell);
        }
      }
    }
    if (cells.size() > 1) {
      add("text", String.join(",", cells));
    }
  }

  /** Hands over the row, and begins the next. */
  void flush(String within) {
    addByteLists();
    file.add(within, fields);
    clear();
  }

  void clear() {
    fields = new ArrayList<>();
    names.clear();
    bytes = 0;
  }

  /** Bytes may be written as a list of small numbers, as JavaScript writes a Buffer. */
  private void addByteLists() {
    for (int from = 0, count = fields.size(); from < count; from++) {
      String name = fields.get(from).name();
      int to = from;
      while (to < count && isByte(fields.get(to).value()) && fields.get(to).name().equals(name)) {
        to++;
      }
      if (to - from >= FEWEST_BYTES) {
        List<Number> numbers = Lists.transform(fields.subList(from, to), at -> (Number) at.value());
        fields.add(new EntryField(name, Bytes.toArray(numbers)));
        from = to - 1;
      }
    }
  }

  private static boolean isByte(Object value) {
    return (value instanceof Integer || value instanceof Long)
        && ((Number) value).longValue() >= Byte.MIN_VALUE
        && ((Number) value).longValue() <= 0xff;
  }

  private static String textOf(EntryField field) {
    return field.value() instanceof byte[] raw ? TextBytes.decode(raw) : field.value().toString();
  }
}
