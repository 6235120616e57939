package io.afterimage.detector.file;

import io.afterimage.detector.inspect.Match;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What reading one file gave. It holds no value.
 *
 * @param place safe to show; empty if it was read, and had no erased person's value, not even one
 *     that is set aside
 * @param unread a sentence that says why it was not read, or not all of it
 * @param images whether it is an image, or has any in it
 */
record FileResult(String place, List<Holding> holdings, @Nullable String unread, boolean images) {
  private static final String UNNAMED = "?";

  static final FileResult NOTHING = new FileResult("", List.of(), null, false);
  static final FileResult ONLY_IMAGES = new FileResult("", List.of(), null, true);

  /** One that was not fully read, when too many were for each to be named. It holds nobody. */
  static FileResult unnamed(boolean images) {
    return new FileResult(UNNAMED, List.of(), "", images);
  }

  boolean isUnnamed() {
    return place.equals(UNNAMED);
  }

  /**
   * All the records that hold one person with one grade.
   *
   * @param positions of the first few, safe to show
   */
  record Holding(Match match, long records, List<String> positions) {}
}
