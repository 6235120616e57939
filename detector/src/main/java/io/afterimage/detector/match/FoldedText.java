package io.afterimage.detector.match;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.Arrays;

/**
 * Text folded by {@link Chars}, with each run of white space as one space, and split into words.
 * Identifiers and stored values both pass through it. One instance is reused by one thread.
 */
final class FoldedText {
  private static final int IN_WORD = 1;
  private static final int SPACE = 2;
  private static final int LONGEST_UNMARKED = 15;

  /** The length and first letter of a word. */
  private static final int AT = (2 << Character.SIZE) | 'a';

  private static final int DOT = (3 << Character.SIZE) | 'd';

  /** For each ASCII character: those two bits, and a byte higher what it folds to. */
  private static final int[] KINDS = new int[0x80];

  /** What each adds to a position: 1 for its offset, and for a digit 1 in the upper 32 bits too. */
  private static final long[] STEPS = new long[0x80];

  private static final long[] MARKS = new long[0x80];

  static {
    for (char c = 0; c < KINDS.length; c++) {
      char folded = Chars.foldAscii(c);
      KINDS[c] =
          (folded << Byte.SIZE)
              | (Chars.isWordPart(folded) ? IN_WORD : 0)
              | (folded == ' ' ? SPACE : 0);
      STEPS[c] = Chars.isDigit(c) ? (1L << Integer.SIZE) + 1 : 1;
      MARKS[c] = Chars.isWordPart(folded) ? 0 : markOf(folded);
    }
  }

  char[] chars = new char[64];
  int length;
  int count;
  int[] starts = new int[32];
  int[] ends = new int[32];

  /** How many digits each word has. */
  int[] digits = new int[32];

  int allDigits;

  /**
   * The words that are long, or have more than a space beside them, or may follow "at" or "dot". In
   * prose these are few, and most matchers need look at no others.
   */
  int[] marked = new int[32];

  int markedCount;

  /** The words that begin with a capital, or beyond ASCII. */
  int[] capitals = new int[32];

  int capitalCount;

  /** Whether the text was all ASCII, so that its punctuation is as it was written. */
  boolean ascii;

  /** The start and end of each word: an offset, and in the upper 32 bits the digits before it. */
  private long[] edges = new long[66];

  /** The text as it was written, and where in it each folded character was. */
  private String source = "";

  private int[] origins = new int[64];

  /** False if this is only a piece of a value. */
  private boolean entire;

  /** One bit for each gap character after the space, up to the underscore, that occurs. */
  private long punctuation;

  static FoldedText of(String text) {
    FoldedText words = new FoldedText();
    words.read(text, true);
    return words;
  }

  void read(String text, boolean entire) {
    this.entire = entire;
    source = text;
    ascii = readAscii(text);
    if (!ascii) {
      fold(text);
      split();
    }
    listWords();
  }

  /** The character, or a space beyond either end. */
  char at(int index) {
    return index >= 0 && index < length ? chars[index] : ' ';
  }

  /** Where the last character before this one is, not counting a space. */
  int before(int index) {
    return at(index - 1) == ' ' ? index - 2 : index - 1;
  }

  /** Where the character, which is no part of a word, next occurs; -1 if nowhere. */
  int next(char mark, int from) {
    char[] text = chars;
    int end = length;
    for (int at = from; at < end; at++) {
      if (text[at] == mark) {
        return at;
      }
    }
    return -1;
  }

  boolean has(char mark) {
    return hasAny(markOf(mark));
  }

  /** Whether any of these {@link #marks} occurs. */
  boolean hasAny(long marks) {
    return (punctuation & marks) != 0;
  }

  /** The bits by which {@link #hasAny} asks for these characters. */
  static long marks(String characters) {
    return characters.chars().mapToLong(mark -> markOf((char) mark)).reduce(0, (a, b) -> a | b);
  }

  boolean startsWith(String text, int from) {
    for (int i = 0; i < text.length(); i++) {
      if (at(from + i) != text.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  int size(int word) {
    return ends[word] - starts[word];
  }

  boolean isNumber(int word) {
    return digits[word] == size(word);
  }

  boolean isStandalone(int word) {
    return Chars.role(chars[starts[word]]) == Chars.STANDALONE;
  }

  boolean isHex(int word) {
    for (int at = starts[word]; at < ends[word]; at++) {
      if (!Chars.isHex(chars[at])) {
        return false;
      }
    }
    return true;
  }

  /** Whether this word and the next four are a UUID. */
  boolean startsUuid(int word) {
    return word + 4 < count
        && size(word) == 8
        && size(word + 4) == 12
        && ends[word + 4] - starts[word] == 36
        && size(word + 1) == 4
        && size(word + 2) == 4
        && joiner(word) == '-';
  }

  /** The one character between this word and the next; zero if there is not exactly one. */
  char joiner(int word) {
    return word >= 0 && word + 1 < count && starts[word + 1] == ends[word] + 1
        ? chars[ends[word]]
        : 0;
  }

  /** Whether the value has no word outside these characters. */
  boolean covers(int from, int to) {
    return entire && from <= starts[0] && to >= ends[count - 1];
  }

  boolean isPiece() {
    return !entire;
  }

  /** These characters before they were folded. */
  String written(int from, int to) {
    return source.substring(origins[from], origins[to - 1] + 1);
  }

  /** Whether the word begins with a capital, or with a letter of a script that has none. */
  boolean isCapital(int word) {
    char c = source.charAt(origins[starts[word]]);
    return c < 0x80 ? c >= 'A' && c <= 'Z' : Character.isLetter(c) && !Character.isLowerCase(c);
  }

  boolean hasLines() {
    return source.indexOf('\n') >= 0;
  }

  /** Whether only white space stands before this character in its line. */
  boolean startsLine(int index) {
    return index == 0 || breaksLine(index - 1, index);
  }

  /** Whether no word follows this one in its line. */
  boolean endsLine(int word) {
    return word + 1 == count || breaksLine(ends[word] - 1, starts[word + 1]);
  }

  private boolean breaksLine(int from, int to) {
    for (int at = origins[from]; at < origins[to]; at++) {
      if (source.charAt(at) == '\n') {
        return true;
      }
    }
    return false;
  }

  /** Adds the words to the hash, without what lies between them. */
  @CanIgnoreReturnValue
  SipHash feed(SipHash hash, int first, int last) {
    for (int word = first; word <= last; word++) {
      hash.add(chars, starts[word], ends[word]);
    }
    return hash;
  }

  /** The fingerprint once the words are fed to the hash. */
  long joined(SipHash hash, int first, int last) {
    return feed(hash, first, last).fingerprint();
  }

  /**
   * Does what {@link #fold} and {@link #split} do, or gives up at a character beyond ASCII. It has
   * no branch at the ends of words, where the processor would guess wrong.
   */
  private boolean readAscii(String text) {
    int size = text.length();
    makeRoom(size);
    if (edges.length < size + 2) {
      edges = new long[Math.max(size + 2, edges.length * 2)];
    }
    char[] out = chars;
    int[] from = origins;
    long[] found = edges;
    text.getChars(0, size, out, 0);
    long marks = 0;
    long place = 0;
    int edge = 0;
    int last = SPACE;
    for (int at = 0; at < size; at++) {
      char c = out[at];
      if (c >= 0x80) {
        return false;
      }
      int kind = KINDS[c];
      out[(int) place] = (char) (kind >>> Byte.SIZE);
      from[(int) place] = at;
      found[edge] = place;
      edge += (kind ^ last) & IN_WORD;
      place += STEPS[c] - ((kind & last & SPACE) >> 1);
      marks |= MARKS[c];
      last = kind;
    }
    found[edge] = place;
    length = (int) place - (last == KINDS[' '] && (int) place > 0 ? 1 : 0);
    allDigits = (int) (place >>> Integer.SIZE);
    punctuation = marks;
    count = (edge + 1) / 2;
    makeRoomForWords(count);
    for (int word = 0; word < count; word++) {
      long start = found[2 * word];
      long end = found[2 * word + 1];
      starts[word] = (int) start;
      ends[word] = (int) end;
      digits[word] = (int) ((end - start) >>> Integer.SIZE);
    }
    return true;
  }

  /**
   * Fills both lists without a branch: a word is always written, and kept if a sign bit says so.
   */
  private void listWords() {
    int marks = 0;
    int names = 0;
    int gapBefore = 1;
    for (int word = 0; word < count; word++) {
      int start = starts[word];
      int end = ends[word];
      int gapAfter = word + 1 == count ? 1 : (chars[end] ^ ' ') | ((starts[word + 1] - end) ^ 1);
      // "at" and "dot" may stand for signs.
      int opening = ((end - start) << Character.SIZE) | chars[start];
      gapAfter |= (((opening ^ AT) - 1) | ((opening ^ DOT) - 1)) >>> 31;
      marked[marks] = word;
      marks += (-(gapBefore | gapAfter) | (LONGEST_UNMARKED - (end - start))) >>> 31;
      gapBefore = gapAfter;
      int first = source.charAt(origins[start]);
      capitals[names] = word;
      names += ((('A' - 1 - first) & (first - 'Z' - 1)) | (0x7f - first)) >>> 31;
    }
    markedCount = marks;
    capitalCount = names;
  }

  private void fold(String text) {
    length = 0;
    makeRoom(text.length());
    for (int at = 0; at < text.length(); at++) {
      char c = text.charAt(at);
      if (c < 0x80) {
        append(Chars.foldAscii(c), at);
      } else {
        String folded = Chars.fold(c);
        makeRoom(length + folded.length() + text.length() - at);
        for (int part = 0; part < folded.length(); part++) {
          append(folded.charAt(part), at);
        }
      }
    }
    if (length > 0 && chars[length - 1] == ' ') {
      length--;
    }
  }

  private void makeRoom(int needed) {
    if (needed > chars.length) {
      chars = Arrays.copyOf(chars, Math.max(needed, chars.length * 2));
      origins = Arrays.copyOf(origins, chars.length);
    }
  }

  private void append(char c, int origin) {
    if (c != ' ' || (length > 0 && chars[length - 1] != ' ')) {
      origins[length] = origin;
      chars[length++] = c;
    }
  }

  private void split() {
    count = 0;
    allDigits = 0;
    punctuation = 0;
    int at = 0;
    while (at < length) {
      int start = at;
      char first = chars[at++];
      byte role = Chars.role(first);
      if (role == Chars.GAP) {
        punctuation |= markOf(first);
        continue;
      }
      int wordDigits = role == Chars.DIGIT ? 1 : 0;
      for (; at < length; at++) {
        byte next = Chars.role(chars[at]);
        if (next != Chars.ATTACHED
            && (role == Chars.STANDALONE || next == Chars.GAP || next == Chars.STANDALONE)) {
          break;
        }
        wordDigits += next == Chars.DIGIT ? 1 : 0;
      }
      addWord(start, at, wordDigits);
    }
  }

  private static long markOf(char gap) {
    return gap > ' ' && gap <= '_' ? 1L << (gap - ' ') : 0;
  }

  private void makeRoomForWords(int needed) {
    if (needed > starts.length) {
      int room = Math.max(needed, starts.length * 2);
      starts = Arrays.copyOf(starts, room);
      ends = Arrays.copyOf(ends, room);
      digits = Arrays.copyOf(digits, room);
      marked = new int[room];
      capitals = new int[room];
    }
  }

  private void addWord(int start, int end, int wordDigits) {
    makeRoomForWords(count + 1);
    starts[count] = start;
    ends[count] = end;
    digits[count++] = wordDigits;
    allDigits += wordDigits;
  }
}
