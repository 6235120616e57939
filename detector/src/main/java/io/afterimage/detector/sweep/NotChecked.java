package io.afterimage.detector.sweep;

import io.afterimage.tracker.source.SweepOnly;

/**
 * Something that was not read, or not used, for a verdict.
 *
 * @param place a source, store, table or column, or the name of an identifier
 * @param reason in sentences that are safe to show
 */
public record NotChecked(String place, Kind kind, String reason) {
  /** How a reason ends that an answer in the ownership file takes away. */
  public static final String SEE_REVIEW = "Answer the question in: afterimage review";

  /** Only what is {@link #UNREAD} keeps an erasure from being clean. */
  public enum Kind {
    UNREAD,
    IDENTIFIER,
    DISMISSED,
    FOREIGN_TABLE,
    ENCRYPTED,
    IMAGES,
    BINARY,
    IGNORED,
    /** What is never read, whatever the erasure. */
    OUT_OF_REACH
  }

  static NotChecked foreignTable(String table) {
    return new NotChecked(
        table,
        Kind.FOREIGN_TABLE,
        "It is a foreign table, whose rows lie elsewhere and are not read here. Add its database as a source.");
  }

  static NotChecked onlySwept(String place) {
    return new NotChecked(place, Kind.OUT_OF_REACH, "It " + SweepOnly.EFFECT);
  }

  static NotChecked ignoredFiles(String place) {
    return new NotChecked(
        place, Kind.IGNORED, "The store lists it under ignore, so such files are not read.");
  }

  static NotChecked encrypted(String column) {
    return new NotChecked(
        column,
        Kind.ENCRYPTED,
        "It holds values that look encrypted, in which nobody can be recognised.");
  }

  static NotChecked binary(String field) {
    return new NotChecked(
        field,
        Kind.BINARY,
        "It holds binary records, such as Avro, Protobuf or pickles. Their text is searched, but not their numbers, such as a key.");
  }

  static NotChecked images(String column) {
    return new NotChecked(column, Kind.IMAGES, "It holds images, and what they show is not read.");
  }
}
