package io.afterimage.detector.subject;

import io.afterimage.detector.match.Hit;
import io.afterimage.detector.match.NamedField;
import io.afterimage.detector.match.ValueMatcher;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.Row;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Something in a row that the matcher reads: a column, or several that make one name.
 *
 * @param names the columns' names
 * @param copyOf the subjects for which it is a known copy column
 * @param unsureFor the subjects of whom it is a copy in which a name may be a namesake's
 * @param ignoredBy the subjects for which it never matches
 */
public record ScannedField(
    List<String> names,
    List<Integer> columns,
    Content content,
    Set<String> copyOf,
    Set<String> unsureFor,
    Set<String> ignoredBy) {
  /** How far a match in it can be chance. */
  public enum Content {
    /** Text, or a number that the ownership file calls an identifier. */
    ANYTHING,
    /** Text whose column is named like a title or a note, and so is no person's name. */
    PROSE,
    /** Text that may stand for a number, as a cell of CSV does. */
    UNTYPED,
    /** Some number: a short one is nobody's name or token. */
    NUMBER,
    /** A number whose column is named like an id, time or sum: not a phone either. */
    COUNTER;

    private static final List<String> PROSE_ENDINGS =
        List.of(
            "title",
            "subject",
            "summary",
            "heading",
            "headline",
            "caption",
            "topic",
            "description",
            "comment",
            "comments",
            "note",
            "notes",
            "body",
            "content",
            "message",
            "text",
            "memo",
            "reason");

    public static Content ofTextIn(String column) {
      for (String ending : PROSE_ENDINGS) {
        if (column.regionMatches(
            true, column.length() - ending.length(), ending, 0, ending.length())) {
          return PROSE;
        }
      }
      return ANYTHING;
    }

    public static Content ofNumberIn(String column) {
      return NamedField.isCounter(column) ? COUNTER : NUMBER;
    }

    public boolean isNumber() {
      return this == NUMBER || this == COUNTER;
    }
  }

  public @Nullable Object value(Row row) {
    if (columns.size() == 1) {
      Object value = row.get(columns.get(0));
      return value == Row.UNKNOWN ? null : value;
    }
    StringJoiner joined = new StringJoiner(" ");
    for (int column : columns) {
      String text = row.text(column);
      if (text != null) {
        joined.add(text);
      }
    }
    return joined.toString();
  }

  /** Searches a value of this field; false if part of it could not be opened. */
  public boolean scan(
      ValueMatcher matcher,
      @Nullable Object value,
      Consumer<Hit> hits,
      Consumer<NamedField> fields) {
    return switch (content) {
      case COUNTER -> true;
      case PROSE -> matcher.scanProse(value, hits, fields);
      default -> matcher.scan(value, hits, fields);
    };
  }

  /** Whether it is text that a database would have in a {@link Content#COUNTER} column. */
  public boolean spellsCounter(Object value) {
    return content == Content.UNTYPED
        && value instanceof String text
        && CellValues.wholeNumber(text) != null
        && NamedField.isCounter(names.get(0));
  }

  /** Whether its name, or the ownership file, says that digits in it are no time. */
  public boolean holdsPhonesOf(String subject) {
    return copyOf.contains(subject) || NamedField.isPhone(names.get(0));
  }

  /** Whether a name that is its whole value needs no other sign of the subject's person. */
  public boolean isSureCopyOf(String subject) {
    return copyOf.contains(subject) && !unsureFor.contains(subject);
  }

  public boolean writtenBy(Change change) {
    return change.wroteAny(columns);
  }
}
