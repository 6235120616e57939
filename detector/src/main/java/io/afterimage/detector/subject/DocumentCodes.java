package io.afterimage.detector.subject;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ListMultimap;
import java.util.regex.Pattern;

/** The fields of JSON, YAML, XML or serialized PHP that could be card, tax or id numbers. */
public final class DocumentCodes {
  private static final Pattern OPENING = Pattern.compile("[{\\[<]|---\\s|[aO]:\\d+:");

  /** A colon with no space after it is part of a time, unless it ends PHP's mark of a number. */
  private static final Splitter PIECES =
      Splitter.onPattern("[\"'<>,;=&{}\\[\\]\\r\\n]|: |(?<=;)i:")
          .trimResults(CharMatcher.anyOf(" \t:-"))
          .omitEmptyStrings();

  private static final Pattern NAME = Pattern.compile("[A-Za-z_][\\w.-]*+");

  private DocumentCodes() {}

  public static boolean isDocument(String value) {
    return OPENING.matcher(value).lookingAt();
  }

  /** By the last name before each. A name may be somebody's data, so it must not be shown. */
  public static ListMultimap<String, String> in(String document) {
    ImmutableListMultimap.Builder<String, String> codes = ImmutableListMultimap.builder();
    String name = "";
    for (String piece : PIECES.split(document)) {
      if (CodeForms.isIssued(piece)) {
        codes.put(name, piece);
      } else if (NAME.matcher(piece).matches()) {
        name = piece;
      }
    }
    return codes.build();
  }
}
