package io.afterimage.detector.sweep;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.CharMatcher;
import com.google.common.base.Utf8;
import io.afterimage.detector.document.Images;
import io.afterimage.detector.subject.ScannedField;
import io.afterimage.detector.subject.TableLayout;
import io.afterimage.tracker.change.Row;
import java.util.ArrayList;
import java.util.Base64;
import java.util.BitSet;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Notices the columns that a sweep reads in vain, because they hold images, encrypted values or
 * binary records. It looks at the start of every binary value, and closely at only a column's first
 * few.
 */
final class OpaqueColumns {
  private static final int SAMPLES = 4;
  private static final int HEAD = 96;
  private static final int SHORTEST_CIPHER = 16;

  /** What the matcher unpacks, or reports as unopened: gzip, Zstandard, zip, PDF and zlib. */
  private static final Pattern PACKED =
      Pattern.compile(
          "(?s)\\x1f\\x8b|\\(\\xb5/\\xfd|PK\\x03\\x04|%PDF|(....)?x[\\x01\\x5e\\x9c\\xda]");

  /** OpenPGP, Fernet, OpenSSL, Vault, and the JSON of Rails and Laravel. */
  private static final Pattern ENVELOPE =
      Pattern.compile(
          "-----BEGIN PGP MESSAGE|gAAAAA|U2FsdGVkX1|Salted__|vault:v\\d|\\{\"p\": ?\"|eyJpdiI6");

  /** An object in Python's pickle, Ruby's Marshal or Java's serialization. */
  private static final Pattern SERIALIZED =
      Pattern.compile(
          "\\x80[\\x02\\x03][}\\](c][q\\w]|\\x80[\\x04\\x05]\\x95(?s:.{4})\\x00{4}|\\x04\\x08(\\{(?s:.)[I:\"]|[oC]:)|\\xac\\xed\\x00\\x05");

  private static final Pattern NAMED_ENCRYPTED =
      Pattern.compile("(?i)encrypt|cipher|(^|_)enc(_|$)");
  private static final CharMatcher HEX = CharMatcher.anyOf("0123456789abcdefABCDEF").precomputed();
  private static final CharMatcher BASE64 =
      CharMatcher.inRange('a', 'z')
          .or(CharMatcher.inRange('A', 'Z'))
          .or(CharMatcher.anyOf("0123456789+/=\r\n"))
          .precomputed();

  private OpaqueColumns() {}

  static List<NotChecked> in(TableLayout layout, List<Row> rows) {
    List<NotChecked> found = new ArrayList<>(0);
    for (ScannedField field : layout.scannedFields()) {
      if (field.columns().size() == 1 && !field.content().isNumber()) {
        judge(layout.place(), field.names().get(0), field.columns().get(0), rows)
            .ifPresent(found::add);
      }
    }
    return found;
  }

  /**
   * Hashes, UUIDs and tokens are as random as a cipher, but all of one length. So randomness counts
   * only if the lengths differ, or the column's name agrees.
   */
  static Optional<NotChecked> judge(String table, String name, int column, List<Row> rows) {
    Set<Integer> randomLengths = new HashSet<>();
    int sampled = 0;
    for (Row row : rows) {
      Object value = row.get(column);
      boolean sample = Row.bytesOf(value) >= SHORTEST_CIPHER && sampled++ < SAMPLES;
      if (!sample && !(value instanceof byte[])) {
        continue;
      }
      String head = headOf(value);
      String bytes = value instanceof String text ? decoded(text, head) : head;
      if (head.startsWith("data:image/") || Images.isImage(bytes)) {
        return Optional.of(NotChecked.images(table + "." + name));
      }
      if (SERIALIZED.matcher(bytes).lookingAt()) {
        return Optional.of(NotChecked.binary(table + "." + name));
      }
      if (sample && ENVELOPE.matcher(head).lookingAt()) {
        return Optional.of(NotChecked.encrypted(table + "." + name));
      }
      if (sample && isUnpackedRandom(bytes)) {
        randomLengths.add((int) Row.bytesOf(value));
      }
      if (value instanceof String && sampled == SAMPLES) {
        break;
      }
    }
    return randomLengths.size() > 1
            || (!randomLengths.isEmpty() && NAMED_ENCRYPTED.matcher(name).find())
        ? Optional.of(NotChecked.encrypted(table + "." + name))
        : Optional.empty();
  }

  /** Whether it is, or encodes, bytes like those of a cipher or a hash. */
  static boolean isRandomValue(Object value) {
    String head = headOf(value);
    return isUnpackedRandom(value instanceof String text ? decoded(text, head) : head);
  }

  private static boolean isUnpackedRandom(String bytes) {
    return isRandom(bytes) && !PACKED.matcher(bytes).lookingAt();
  }

  /** Bytes become one character each. */
  private static String headOf(@Nullable Object value) {
    if (value instanceof byte[] bytes) {
      return new String(bytes, 0, Math.min(HEAD, bytes.length), ISO_8859_1);
    }
    return value instanceof String text ? text.substring(0, Math.min(HEAD, text.length())) : "";
  }

  /** The first bytes of text in hex or base64; none if it is neither. */
  private static String decoded(String text, String head) {
    if (HEX.matchesAllOf(head)) {
      return headOf(HexFormat.of().parseHex(head, 0, head.length() & ~1));
    }
    if (!BASE64.matchesAllOf(head) || (text.length() <= HEAD && text.length() % 4 != 0)) {
      return "";
    }
    String letters = CharMatcher.anyOf("=\r\n").removeFrom(head);
    return headOf(Base64.getDecoder().decode(letters.substring(0, letters.length() & ~3)));
  }

  /** Few bytes repeat, about half have the high bit, and they are not UTF-8. */
  private static boolean isRandom(String bytes) {
    BitSet seen = new BitSet();
    bytes.chars().forEach(seen::set);
    long high = bytes.chars().filter(b -> b >= 0x80).count();
    return bytes.length() >= SHORTEST_CIPHER - 1
        && seen.cardinality() * 10 >= bytes.length() * 7
        && high * 4 >= bytes.length()
        && !Utf8.isWellFormed(bytes.getBytes(ISO_8859_1));
  }
}
