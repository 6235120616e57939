package io.afterimage.detector.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.afterimage.detector.store.EntryField;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * What the index at the end of a zip says, which the library skips.
 *
 * @param comments those of the files, and the archive's own, which comes last
 * @param complete whether its last record ends with the last byte
 */
record ZipIndex(List<EntryField> comments, boolean complete) {
  private static final String FILE_RECORD = "PK\1\2";
  private static final String LAST_RECORD = "PK\5\6";

  /** Takes a zip's last bytes, which may begin anywhere. */
  static ZipIndex in(byte[] tail) {
    String text = new String(tail, ISO_8859_1);
    List<EntryField> comments = new ArrayList<>();
    boolean complete = false;
    int taken = 0;
    for (int at = text.indexOf("PK"); at >= 0; at = text.indexOf("PK", at + 1)) {
      int start = 0;
      int end = 0;
      if (text.startsWith(FILE_RECORD, at)) {
        start = at + 46 + shortAt(text, at + 28) + shortAt(text, at + 30);
        end = start + shortAt(text, at + 32);
      } else if (text.startsWith(LAST_RECORD, at)) {
        start = at + 22;
        end = start + shortAt(text, at + 20);
        complete |= end == tail.length;
      }
      if (at >= taken && start < end && end <= tail.length) {
        comments.add(
            new EntryField("comment", TextBytes.decode(Arrays.copyOfRange(tail, start, end))));
        taken = end;
      }
    }
    return new ZipIndex(comments, complete);
  }

  private static int shortAt(String bytes, int at) {
    return at + 1 < bytes.length() ? bytes.charAt(at) | bytes.charAt(at + 1) << 8 : 0;
  }
}
