package io.afterimage.detector.format;

import com.google.common.primitives.Longs;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** Parses the rows of a dump's COPY and INSERT statements. */
final class SqlRows {
  private static final Pattern NUMBER = Pattern.compile("[-+]?\\d{1,40}(\\.\\d{1,40})?");

  /** Words that hold nobody, among them the prefixes of strings. */
  private static final Pattern KEYWORD =
      Pattern.compile(
          "(?i)NULL|DEFAULT|TRUE|FALSE|_binary|_utf8(mb4)?|[bxen]|[-+]?[\\d.]+e[-+]?\\d+");

  private final ByteWindow window;
  private final RecordBuilder record;
  private byte[] value = new byte[256];
  private int length;
  private long at;

  SqlRows(ByteWindow window, RecordBuilder record) {
    this.window = window;
    this.record = record;
  }

  /** Adds the line of COPY at the window's start to the record, and returns where it ends. */
  long readCopied(DumpedTable table) throws IOException {
    at = window.start();
    length = 0;
    for (int column = 0; ; ) {
      int c = window.at(at++);
      if (c == '\t' || c == '\n' || c < 0) {
        record.addUntyped(table.column(column++), takeValue());
        if (c != '\t') {
          return at;
        }
      } else if (c == '\\' && window.at(at) == 'N' && window.at(at + 1) <= '\r' && length == 0) {
        at++;
      } else if (c != '\r' || window.at(at) != '\n') {
        append(c == '\\' ? escaped() : c);
      }
    }
  }

  /**
   * Adds the bracketed values at the window's start to the record.
   *
   * @param backslashes whether a backslash in a string is an escape, as in MySQL
   * @return where they end; -1 if they are not all plain values
   */
  long readInserted(DumpedTable table, boolean backslashes) throws IOException {
    at = window.start();
    if (window.at(at++) != '(') {
      return -1;
    }
    for (int column = 0; ; ) {
      int c = window.at(at++);
      if (c == ')') {
        return at;
      } else if (c == ',') {
        column++;
      } else if (c == '\'') {
        if (!readString(backslashes || (window.at(at - 2) | ' ') == 'e')) {
          return -1;
        }
        record.add(table.column(column), takeValue());
      } else if (c < 0 || (c > ' ' && !readWord(table.column(column)))) {
        return -1;
      }
    }
  }

  private boolean readString(boolean backslashes) throws IOException {
    length = 0;
    for (int c = window.at(at++); c >= 0; c = window.at(at++)) {
      if (c == '\'' && window.at(at) != '\'') {
        return true;
      }
      at += c == '\'' ? 1 : 0;
      append(c == '\\' && backslashes ? escaped() : c);
    }
    return false;
  }

  private boolean readWord(String column) throws IOException {
    long start = at - 1;
    while (window.at(at) > ' ' && ",)'".indexOf(window.at(at)) < 0) {
      at++;
    }
    String word = window.characters(start, at);
    if (word.startsWith("0x") && isHex(word)) {
      record.add(column, TextBytes.valueOf(HexFormat.of().parseHex(word, 2, word.length())));
    } else if (NUMBER.matcher(word).matches()) {
      Long whole = Longs.tryParse(word);
      record.add(column, whole == null ? new BigDecimal(word) : whole);
    } else {
      return KEYWORD.matcher(word).matches();
    }
    return true;
  }

  /** The escapes that pg_dump and mysqldump write. Any other is left for the matcher. */
  private int escaped() throws IOException {
    int known = "0bfnrtvZ\\'\"".indexOf(window.at(at));
    if (known < 0) {
      // mysqldump escapes a byte that only looks like the start of a character.
      return window.at(at) >= 0x80 ? window.at(at++) : '\\';
    }
    at++;
    return "\0\b\f\n\r\t\13\32\\'\"".charAt(known);
  }

  private void append(int c) {
    if (length == value.length) {
      value = Arrays.copyOf(value, 2 * length);
    }
    value[length++] = (byte) c;
  }

  private Object takeValue() {
    Object cell = TextBytes.valueOf(Arrays.copyOf(value, length));
    length = 0;
    // PostgreSQL writes a bytea so.
    if (cell instanceof String text && text.startsWith("\\x") && isHex(text)) {
      cell = TextBytes.valueOf(HexFormat.of().parseHex(text, 2, text.length()));
    }
    return cell;
  }

  /** After a prefix of two characters. */
  private static boolean isHex(String text) {
    return text.length() % 2 == 0 && text.chars().skip(2).allMatch(HexFormat::isHexDigit);
  }
}
