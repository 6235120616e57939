package io.afterimage.detector.match;

import com.google.common.base.Ascii;
import com.google.common.hash.Hashing;

/**
 * Logins as bare words of a sentence. Only a word that is unlikely to be an ordinary one is tried,
 * and it counts only if a person's login is spelt just so.
 */
final class LoginMatcher {
  private static final int SHORTEST = 5;
  private static final int LONGEST = 64;

  /** Hardly any word begins with one of the first and then one of the second, as jsmith does. */
  private static final long INITIALS = bits("bcdfghjklmnpqrtvwxz");

  private static final long AFTER_INITIAL = bits("bcdfgkmpqstvxz");

  private static final long GLUE = bits("-._");

  private LoginMatcher() {}

  static void find(FoldedText text, IndexLookup lookup) {
    int last = -1;
    for (int base = 0; base < text.count; base += Long.SIZE) {
      for (long sifted = sift(text, base); sifted != 0; sifted &= sifted - 1) {
        int first = base + Long.numberOfTrailingZeros(sifted);
        if (first > last) {
          last = Affixes.lastGlued(text, first);
          tryWord(text, first, last, lookup);
        }
      }
    }
  }

  /**
   * A bit for each of up to 64 words that may begin a login. It has no branch, where the processor
   * would guess wrong. The last word has no character after it to look at, and always passes.
   */
  private static long sift(FoldedText text, int base) {
    char[] chars = text.chars;
    int[] starts = text.starts;
    int[] ends = text.ends;
    int[] digits = text.digits;
    int to = Math.min(text.count - 1, base + Long.SIZE);
    long sifted = to < base + Long.SIZE ? 1 : 0;
    for (int word = to - 1; word >= base; word--) {
      int end = ends[word];
      sifted =
          sifted << 1
              | ((unusual(chars, starts[word], end, digits[word]) | (GLUE >>> chars[end])) & 1);
    }
    return sifted;
  }

  /** The lowest bit is set if the word is long, has a digit, or begins with an initial. */
  private static long unusual(char[] chars, int start, int end, int digits) {
    return ((PhraseMatcher.SHORTEST_IN_PROSE - 1 - (end - start)) | -digits) >>> 31
        | ((INITIALS >>> chars[start]) & (AFTER_INITIAL >>> chars[start + 1]));
  }

  private static void tryWord(FoldedText text, int first, int last, IndexLookup lookup) {
    int from = text.starts[first];
    int length = text.ends[last] - from;
    if (length >= SHORTEST
        && (last > first || (unusual(text.chars, from, from + length, text.digits[first]) & 1) != 0)
        && length <= LONGEST
        && !text.isNumber(first)
        && isInSentence(text, first, last)) {
      long fingerprint = text.joined(lookup.start(ValueShape.NAME), first, last);
      if (lookup.has(fingerprint) && isSpeltAsLogin(text, first, last, lookup)) {
        lookup.mention(fingerprint, StoredForm.TEXT, false);
      }
    }
  }

  /** With a space on one side, and on neither a sign that makes it part of something longer. */
  private static boolean isInSentence(FoldedText text, int first, int last) {
    int from = text.starts[first];
    int to = text.ends[last];
    char left = text.at(from - 1);
    char right = text.at(to);
    return (left == ' ' || "(\"'>*".indexOf(left) >= 0)
        && (right == ' ' || ".,;:!?)\"'’<*".indexOf(right) >= 0)
        && ((from > 0 && left == ' ')
            || (to < text.length && (right == ' ' || text.at(to + 1) == ' ')));
  }

  /**
   * A name's fingerprint ignores case and punctuation, so the login's hash is what tells {@code
   * rosewood} from Rose Wood. A capitalised word of letters may be anybody's name.
   */
  private static boolean isSpeltAsLogin(FoldedText text, int first, int last, IndexLookup lookup) {
    String written = text.written(text.starts[first], text.ends[last]);
    if (last > first || text.digits[first] > 0) {
      return isLogin(written, lookup) || isLogin(Ascii.toLowerCase(written), lookup);
    }
    boolean capitalised =
        text.isCapital(first) && written.chars().skip(1).noneMatch(Character::isUpperCase);
    return !capitalised && isLogin(written, lookup);
  }

  private static boolean isLogin(String written, IndexLookup lookup) {
    SipHash hash = lookup.start(ValueShape.DIGEST);
    return lookup.has(
        HashMatcher.ofLogin(HashMatcher.fingerprint(Hashing.sha256(), written, hash)));
  }

  /** A shift keeps six bits of a character, so others pass too, which costs only a look-up. */
  private static long bits(String characters) {
    return characters.chars().mapToLong(c -> 1L << c).sum();
  }
}
