package io.afterimage.detector.file;

import io.afterimage.detector.store.EntryField;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The values that a file's path is searched as, in a store or in an archive. */
final class PathFields {
  private static final Pattern UP_TO_AT_SIGN = Pattern.compile("[^/@]{1,64}?(?:@|%40)");
  private static final int LONGEST_PATH = 1024;

  private PathFields() {}

  /** The path, and the file's name with and without its endings. */
  static List<EntryField> of(EntryField path) {
    List<EntryField> fields = new ArrayList<>(List.of(path));
    String text = path.value().toString();
    String name = text.substring(text.lastIndexOf('/') + 1);
    if (name.length() < text.length()) {
      fields.add(new EntryField(path.name(), name));
    }
    for (int endings = 0; endings < 2 && name.lastIndexOf('.') > 0; endings++) {
      name = name.substring(0, name.lastIndexOf('.'));
      fields.add(new EntryField(path.name(), name));
    }
    return fields;
  }

  /**
   * The e-mail addresses that remain if a prefix ends at a separator: {@code ann@example.org} in
   * {@code export_ann@example.org}. The whole may also be the address of somebody else.
   */
  static List<EntryField> behindPrefixes(List<EntryField> fields) {
    List<EntryField> rests = new ArrayList<>();
    for (EntryField field : fields) {
      String text = field.value().toString();
      if (text.length() > LONGEST_PATH || !(text.contains("@") || text.contains("%40"))) {
        continue;
      }
      for (Matcher local = UP_TO_AT_SIGN.matcher(text); local.find(); ) {
        for (int at = local.start(); at < local.end(); at++) {
          if ("._-+".indexOf(text.charAt(at)) >= 0) {
            rests.add(new EntryField(field.name(), text.substring(at + 1)));
          }
        }
      }
    }
    return rests;
  }
}
