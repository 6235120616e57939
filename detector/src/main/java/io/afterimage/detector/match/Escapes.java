package io.afterimage.detector.match;

import com.google.common.base.CharMatcher;
import java.io.ByteArrayOutputStream;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.text.translate.EntityArrays;

/**
 * Takes one layer of escaping off text: percent-encoding, backslashes, character references,
 * quoted-printable, inline markup, a terminal's colours, syslog's "#012" and "[at]". Real values
 * mix these and hold stray signs, which libraries for any one of them refuse, so whatever is not an
 * escape stays as it is.
 */
public final class Escapes {
  /** Every escape starts with one of these. */
  static final String OPENERS = "\\%=&<[(#";

  private static final CharMatcher OPENER = CharMatcher.anyOf(OPENERS).precomputed();
  private static final int LONGEST_SPELLING = 10;
  private static final Map<String, String> SPELLINGS = spellings();

  /** The escape before a colour: itself, and as syslog, Ruby and cat write it. */
  private static final List<String> ESCAPE_SIGNS = List.of("\033", "#033", "\\e", "^[");

  private static final int LONGEST_COLOUR = 40;

  /** A mail header encodes only the words of a name that need it. */
  private static final Pattern ENCODED_WORD =
      Pattern.compile("=\\?[\\w-]{1,40}\\?[Qq]\\?([^?\\s]{1,1000})\\?=");

  private final String text;
  private final boolean quotedPrintable;
  private final StringBuilder plain;

  /** Escaped bytes in a row, which together are UTF-8. */
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

  private Escapes(String text, boolean quotedPrintable) {
    this.text = text;
    this.quotedPrintable = quotedPrintable;
    plain = new StringBuilder(text.length());
  }

  /** Returns text of the same length only if it has no escapes. */
  static String remove(String text) {
    if (isQuotedPrintable(text)) {
      return new Escapes(text, true).read();
    }
    for (int opener = 0; opener < OPENERS.length(); opener++) {
      char c = OPENERS.charAt(opener);
      for (int at = text.indexOf(c);
          at >= 0 && at + 1 < text.length();
          at = text.indexOf(c, at + 1)) {
        if (mayOpen(text, at)) {
          return new Escapes(text, false).read();
        }
      }
    }
    return text;
  }

  private static boolean mayOpen(String text, int at) {
    char next = text.charAt(at + 1);
    return switch (text.charAt(at)) {
      case '%' -> next == 'u' || hex(text, at + 1, 2) >= 0;
      case '=' -> false; // Only in quoted-printable text.
      case '&', '<' -> next != ' ';
      case '[', '(' ->
          text.startsWith("at", at + 1)
              || text.startsWith("AT", at + 1)
              || colourLength(text, at) > 0;
      case '#' -> isSyslogBreak(text, at);
      default -> true;
    };
  }

  private String read() {
    int at = 0;
    while (at < text.length()) {
      char c = text.charAt(at);
      int used =
          switch (c) {
            case '%' -> charAt(at + 1) == 'u' ? unit(at) : hexByte(at, 1);
            case '\\' -> backslash(at);
            case '=' -> quotedPrintable ? equalsSign(at) : 0;
            case '&' -> charAt(at + 1) == '#' ? reference(at) : spelling(at, ';');
            case '<' -> spelling(at, '>');
            case '[' -> colourLength(text, at) > 0 ? colour(at) : spelling(at, ']');
            case '#' -> isSyslogBreak(text, at) ? replace(" ", 4) : 0;
            case '(' -> spelling(at, ')');
            default -> 0;
          };
      if (used == 0) {
        used = nextOpener(at + 1) - at;
        flushed().append(text, at, at + used);
      }
      at += used;
    }
    return flushed().toString();
  }

  private int nextOpener(int from) {
    int at = OPENER.indexIn(text, from);
    return at < 0 ? text.length() : at;
  }

  // Each of the following returns how many characters it read, or zero if there is no escape.

  private int backslash(int at) {
    char next = charAt(at + 1);
    if (next == 'u') {
      return unit(at);
    }
    if (text.startsWith("U00", at + 1) && Character.isValidCodePoint(hex(text, at + 4, 6))) {
      return replace(Character.toString(hex(text, at + 4, 6)), 10);
    }
    if (next == 'x') {
      boolean longHex = hex(text, at + 2, 6) >= 0 && charAt(at - 4) != '\\';
      return longHex ? replace(" ", 2) : hexByte(at, 2);
    }
    if (next >= '0' && next <= '3' && isOctal(at + 2) && isOctal(at + 3)) {
      bytes.write(Integer.parseInt(text, at + 1, at + 4, 8));
      return 4;
    }
    if ("nrtbf0".indexOf(next) >= 0) {
      return replace(next == 'n' ? "\n" : next == 'r' ? "\r" : " ", 2);
    }
    return next > ' ' && !Character.isLetterOrDigit(next) ? replace(String.valueOf(next), 2) : 0;
  }

  private int colour(int at) {
    for (String sign : ESCAPE_SIGNS) {
      int start = flushed().length() - sign.length();
      if (start >= 0 && plain.indexOf(sign, start) == start) {
        plain.setLength(start);
        break;
      }
    }
    return colourLength(text, at);
  }

  private int unit(int at) {
    int unit = hex(text, at + 2, 4);
    return unit < 0 ? 0 : replace(String.valueOf((char) unit), 6);
  }

  private int hexByte(int at, int prefix) {
    int value = hex(text, at + prefix, 2);
    if (value < 0) {
      return 0;
    }
    bytes.write(value);
    return prefix + 2;
  }

  private int equalsSign(int at) {
    if (charAt(at + 1) == '?') {
      Matcher word = ENCODED_WORD.matcher(text).region(at, text.length());
      return word.lookingAt()
          ? replace(new Escapes(word.group(1).replace('_', ' '), true).read(), word.end() - at)
          : 0;
    }
    if (text.startsWith("\r\n", at + 1)) {
      return 3;
    }
    return charAt(at + 1) == '\n' ? 2 : hexByte(at, 1);
  }

  private int reference(int at) {
    int radix = charAt(at + 2) == 'x' || charAt(at + 2) == 'X' ? 16 : 10;
    int from = at + (radix == 16 ? 3 : 2);
    int to = from;
    while (to < from + 7 && Character.digit(charAt(to), radix) >= 0) {
      to++;
    }
    int code = to == from ? -1 : Integer.parseInt(text, from, to, radix);
    return Character.isValidCodePoint(code)
        ? replace(Character.toString(code), to - at + (charAt(to) == ';' ? 1 : 0))
        : 0;
  }

  private int spelling(int at, char close) {
    int end = at + 1;
    while (end < at + LONGEST_SPELLING && charAt(end) != close) {
      end++;
    }
    if (charAt(end) != close) {
      return 0;
    }
    String meaning = SPELLINGS.get(text.substring(at, end + 1));
    if (meaning == null) {
      return 0;
    }
    boolean spokenSign = close == ']' || close == ')';
    if (spokenSign && charAt(at - 1) == ' ' && charAt(end + 1) == ' ' && !plain.isEmpty()) {
      plain.setLength(plain.length() - 1);
      end++;
    }
    return replace(meaning, end + 1 - at);
  }

  private int replace(String meaning, int used) {
    flushed().append(meaning);
    return used;
  }

  private StringBuilder flushed() {
    if (bytes.size() > 0) {
      plain.append(Latin1.decode(bytes.toByteArray()));
      bytes.reset();
    }
    return plain;
  }

  private char charAt(int at) {
    return at >= 0 && at < text.length() ? text.charAt(at) : 0;
  }

  private boolean isOctal(int at) {
    return charAt(at) >= '0' && charAt(at) <= '7';
  }

  /** Of {@code [1;34m} or {@code [K} after an escape; otherwise zero. */
  private static int colourLength(String text, int at) {
    int end = at + 1;
    int last = Math.min(text.length() - 1, at + LONGEST_COLOUR);
    while (end < last && (Chars.isDigit(text.charAt(end)) || text.charAt(end) == ';')) {
      end++;
    }
    boolean colour =
        text.charAt(at) == '['
            && (text.startsWith("m", end) || text.startsWith("K", end))
            && ESCAPE_SIGNS.stream().anyMatch(sign -> text.startsWith(sign, at - sign.length()));
    return colour ? end + 1 - at : 0;
  }

  /** A tab or a line's end before a word. Before a digit it is more likely a number. */
  private static boolean isSyslogBreak(String text, int at) {
    return at + 4 < text.length()
        && (text.startsWith("011", at + 1) || text.startsWith("012", at + 1))
        && Character.isLetter(text.charAt(at + 4));
  }

  /** "id=42" is not quoted-printable, so this asks for an escape that only mail has. */
  public static boolean isQuotedPrintable(String text) {
    for (int at = text.indexOf('='); at >= 0; at = text.indexOf('=', at + 1)) {
      boolean twoBytes = hex(text, at + 1, 2) >= 0x80 && text.startsWith("=", at + 3);
      boolean atSign =
          text.startsWith("40", at + 1)
              && at + 3 < text.length()
              && Character.isLetter(text.charAt(at + 3));
      if (twoBytes
          || atSign
          || (text.startsWith("?", at + 1)
              && text.regionMatches(true, text.indexOf('?', at + 2), "?Q?", 0, 3))
          || text.startsWith("3D", at + 1)
          || text.startsWith("\r\n", at + 1)
          || text.startsWith("\n", at + 1)) {
        return true;
      }
    }
    return false;
  }

  private static int hex(String text, int from, int digits) {
    for (int at = from; at < from + digits; at++) {
      if (at >= text.length() || !Chars.isHex(text.charAt(at))) {
        return -1;
      }
    }
    return HexFormat.fromHexDigits(text, from, from + digits);
  }

  private static Map<String, String> spellings() {
    Map<String, String> spellings = new HashMap<>();
    Stream.of(
            EntityArrays.BASIC_UNESCAPE,
            EntityArrays.APOS_UNESCAPE,
            EntityArrays.ISO8859_1_UNESCAPE,
            EntityArrays.HTML40_EXTENDED_UNESCAPE,
            Map.of("&commat;", "@", "&period;", ".", "&plus;", "+", "&sol;", "/", "&lowbar;", "_"),
            Map.of("[at]", "@", "(at)", "@", "[AT]", "@", "(AT)", "@"),
            Map.of("[dot]", ".", "(dot)", ".", "[DOT]", ".", "(DOT)", "."))
        .forEach(some -> some.forEach((from, to) -> spellings.put(from.toString(), to.toString())));
    for (String tag : List.of("b", "i", "u", "em", "strong", "mark", "span", "wbr")) {
      spellings.put("<" + tag + ">", "");
      spellings.put("</" + tag + ">", "");
    }
    return Map.copyOf(spellings);
  }
}
