package io.afterimage.detector.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import java.util.List;
import java.util.regex.Pattern;

/**
 * One value of a {@link StoreEntry}.
 *
 * @param name safe to show: a document's dotted path without array indexes, or for Redis one of
 *     {@code key}, {@code value}, {@code field} and {@code member}
 * @param value a String, a byte[] or a Number
 * @param untyped whether its format writes numbers and text alike, as CSV does
 */
public record EntryField(String name, Object value, boolean untyped) {
  /** Any other name may be data, as in a map by e-mail or phone, and is not shown. */
  private static final Pattern SCHEMA_NAME =
      Pattern.compile("(?!.*\\d{4})@?[\\p{L}_][\\p{L}\\d_.-]{0,63}");

  private static final Pattern USUAL_WORD =
      Pattern.compile(
          "(?i)(u?u?id|(user|nick|sur|first|last|full)?name|e?mail|(tele)?phone|mobile|address"
              + "|city|country|zip|date|time(stamp)?|at|status|type|user|customer|account|first|last"
              + "|amount|price|total|count|number|code|key|value|title|description|text|body|note"
              + "|comment|message|login|url|ip|token|hash|company|event|data|payload)s?");

  public EntryField(String name, Object value) {
    this(name, value, false);
  }

  /** Its value is text if the bytes are. */
  public static EntryField ofBytes(String name, byte[] bytes) {
    boolean text = Utf8.isWellFormed(bytes);
    for (int at = 0; text && at < bytes.length; at++) {
      text = bytes[at] < 0 || bytes[at] >= ' ' || Character.isWhitespace(bytes[at]);
    }
    return new EntryField(name, text ? new String(bytes, UTF_8) : bytes);
  }

  /** Whether a member's name may be shown. */
  public static boolean isSchemaName(String member) {
    return SCHEMA_NAME.matcher(member).matches();
  }

  /** Whether the names of columns often have this word. */
  public static boolean isUsualWord(String word) {
    return USUAL_WORD.matcher(word).matches();
  }

  /** The path of a document's member. A name that may be data becomes one of the fields instead. */
  public static String pathOf(String parent, String member, List<EntryField> fields) {
    boolean schema = isSchemaName(member);
    String path = (parent.isEmpty() ? "" : parent + ".") + (schema ? member : "*");
    if (!schema) {
      fields.add(new EntryField(path, member));
    }
    return path;
  }
}
