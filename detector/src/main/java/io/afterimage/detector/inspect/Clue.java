package io.afterimage.detector.inspect;

import io.afterimage.core.Json;
import io.afterimage.detector.match.Hit;
import io.afterimage.detector.match.StoredForm;
import io.afterimage.detector.subject.KnownValue;
import java.util.Collections;
import java.util.List;

/**
 * One reason to think that a row holds an erased person.
 *
 * @param sign see {@link Match#signs}
 * @param identifier the identifier's name, or {@link KnownValue#KEY} for a reference
 */
record Clue(List<String> columns, long sign, String identifier, String detail, Weight weight) {
  /** What a clue proves, the least first. */
  enum Weight {
    /** It stays unsure, however many others agree. */
    LOOSE,
    /** It may be of somebody whom a row of the erased person's had named. */
    SECOND_HAND,
    /** It is sure beside another that agrees. */
    LIKELY,
    SURE
  }

  static Clue ofValue(List<String> columns, KnownValue value, Hit hit, Weight weight) {
    String what =
        value.isKey()
            ? "The key"
            : (value.status() == KnownValue.Status.FORMER ? "A former " : "The ")
                + value.identifier();
    String doubt = hit.mayBeTime() && weight == Weight.LOOSE ? " It may be a Unix time." : "";
    return new Clue(
        columns,
        value.canonical(),
        value.isKey() ? "key" : value.identifier(),
        what + " is in " + String.join(" and ", columns) + ", " + words(hit.form()) + "." + doubt,
        weight);
  }

  static Clue ofReference(String column, long key, String detail) {
    return new Clue(List.of(column), key, KnownValue.KEY, detail, Weight.SURE);
  }

  static Clue ofUncleared(String column, String detail) {
    return new Clue(List.of(column), column.hashCode(), column, detail, Weight.SURE);
  }

  boolean sure() {
    return weight == Weight.SURE;
  }

  /** Two different names of one person, in two columns, are no chance. */
  boolean agreesWith(Clue other) {
    return isApartFrom(other)
        && weight != Weight.LOOSE
        && other.weight != Weight.LOOSE
        && (weight != Weight.SECOND_HAND || other.weight != Weight.SECOND_HAND);
  }

  /** Whether the two are of different identifiers, in different columns. */
  boolean isApartFrom(Clue other) {
    return !identifier.equals(other.identifier) && Collections.disjoint(columns, other.columns);
  }

  boolean isReference() {
    return identifier.equals(KnownValue.KEY);
  }

  private static String words(StoredForm form) {
    return switch (form) {
      case VALUE -> "as the whole value";
      case TEXT -> "inside text";
      case FIELD -> "as a field of a document";
      case MENTION -> "as an @mention";
      case PART -> "as part of a path, key or list, or in quotation marks";
      case FILE_NAME -> "in a file's name";
      case SPLIT -> "split over two fields";
      case LEXEMES -> "as words of a search vector";
      case FOLDED -> "in a folded line";
      case DOCUMENT -> "in a PDF or Office document";
      case AFFIXED -> "with a prefix, suffix or tag";
      case NUMBER -> "as a number";
      case ESCAPED -> "escaped";
      case SLUG -> "with another sign for its @";
      case MISENCODED -> "in the wrong character set";
      case SHORTENED_HASH -> "as the start of its hash";
      case UUID_HASH -> "as a UUID made from its hash";
      case BASE64 -> "in base64";
      case HEX -> "in hex";
      case BINARY -> "in binary data";
      case COMPRESSED -> "compressed";
      default -> "as its " + Json.word(form) + " hash";
    };
  }
}
