package io.afterimage.detector.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.base.Utf8;
import io.afterimage.detector.store.EntryField;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import org.apache.commons.io.input.ReaderInputStream;
import org.jspecify.annotations.Nullable;

/** Tells text from other bytes, and decodes it. */
final class TextBytes {
  /** The byte order mark, as one character for each byte. */
  static final String UTF8_MARK = "\u00ef\u00bb\u00bf";

  private static final Charset WESTERN = Charset.forName("windows-1252");
  private static final int LONGEST_HASH = 64;
  private static final int SHORTEST_WIDE = 32;

  private TextBytes() {}

  /** A few control characters do not make a log binary. */
  static boolean isText(byte[] head) {
    return controlsIn(head) * 100 <= head.length
        && (head.length > LONGEST_HASH || Utf8.isWellFormed(head));
  }

  /** Not counting white space, and the escape with which a log's colours begin. */
  static int controlsIn(byte[] bytes) {
    int count = 0;
    for (byte b : bytes) {
      if (b >= 0 && b < ' ' && (b < '\t' || b > '\r') && b != 0x1b) {
        count++;
      }
    }
    return count;
  }

  /** UTF-16 or UTF-32 by its mark, or UTF-16 by the zero in every other byte of Latin text. */
  static @Nullable Charset wideCharsetOf(byte[] head) {
    String start = new String(head, 0, Math.min(head.length, 4), ISO_8859_1);
    if (start.equals("\u00ff\u00fe\0\0") || start.equals("\0\0\u00fe\u00ff")) {
      return Charset.forName("UTF-32");
    }
    boolean little = start.startsWith("\u00ff\u00fe");
    if (little || start.startsWith("\u00fe\u00ff")) {
      // Two bytes of a hash may look like the mark. Then there is no zero for blanks and lines.
      return head.length <= LONGEST_HASH ? null : little ? UTF_16LE : UTF_16BE;
    }
    return isLatin(head, 0) ? UTF_16LE : isLatin(head, 1) ? UTF_16BE : null;
  }

  private static boolean isLatin(byte[] head, int low) {
    int others = 0;
    for (int at = 0; at + 1 < head.length && others * 10 <= head.length; at += 2) {
      boolean high = head[at + 1 - low] != 0;
      if (!high && (head[at + low] & 0xff) < '\t') {
        return false;
      }
      others += high ? 1 : 0;
    }
    return head.length >= SHORTEST_WIDE && others * 10 <= head.length;
  }

  static InputStream toUtf8(InputStream in, Charset charset) throws IOException {
    return ReaderInputStream.builder()
        .setReader(new InputStreamReader(in, charset))
        .setCharset(UTF_8)
        .get();
  }

  /** Whether it is text whose first line, and most others, end in a carriage return alone. */
  static boolean endsLinesInReturns(byte[] head) {
    String text = new String(head, ISO_8859_1);
    int first = CharMatcher.anyOf("\r\n").indexIn(text);
    return text.startsWith("\r", first)
        && !text.startsWith("\r\n", first)
        && CharMatcher.is('\r').countIn(text) > CharMatcher.is('\n').countIn(text)
        && controlsIn(head) == 0
        && isText(head);
  }

  /** Has a line feed in place of each carriage return. */
  static InputStream withLineFeeds(InputStream in) {
    return new BlockStream() {
      @Override
      public int read(byte[] buffer, int offset, int most) throws IOException {
        int count = in.read(buffer, offset, most);
        for (int at = offset; at < offset + count; at++) {
          if (buffer[at] == '\r') {
            buffer[at] = '\n';
          }
        }
        return count;
      }
    };
  }

  /** As UTF-8, and each byte that cannot be that as Windows-1252. One file may mix the two. */
  static String decode(byte[] bytes) {
    if (Utf8.isWellFormed(bytes)) {
      return new String(bytes, UTF_8);
    }
    CharsetDecoder decoder = UTF_8.newDecoder();
    ByteBuffer in = ByteBuffer.wrap(bytes);
    CharBuffer out = CharBuffer.allocate(bytes.length);
    while (decoder.decode(in, out, true).isError()) {
      out.put(new String(new byte[] {in.get()}, WESTERN));
    }
    return out.flip().toString();
  }

  /** What to search for a cell whose type is not known: text if it is that, or else the bytes. */
  static Object valueOf(byte[] bytes) {
    return EntryField.ofBytes("", bytes).value();
  }
}
