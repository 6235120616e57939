package io.afterimage.detector.reference;

import io.afterimage.rules.Reference;
import io.afterimage.rules.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column that could hold a subject's key, and what is known of it.
 *
 * @param field set if it is about one field of the documents in the column, or one key of its rows
 * @param evidence a phrase with no row value in it
 * @param references what declares it; there is at least one while it is open
 * @param narrower what declares it for only some kinds of row, if that is the less likely answer
 */
public record KeyColumn(
    String subject,
    TableName table,
    String column,
    @Nullable String field,
    KeyColumnStatus standing,
    String evidence,
    List<Reference> references,
    List<Reference> narrower) {

  /** The full name, as {@code ignore} takes it. */
  public String name() {
    return table + "." + column + (field == null ? "" : "." + field);
  }
}
