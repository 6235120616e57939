package io.afterimage.detector.match;

import com.google.common.base.CharMatcher;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Finds where in a path identifiers stand, whatever is attached to them, so that it can be masked.
 * The path is a file's or a field's. Every stretch of it is handed to the matcher by itself, which
 * takes milliseconds, so it is only for what is about to be shown. For one thread.
 */
public final class StretchSearch {
  /** A shorter stretch inside a word is there by chance, as "ann" is in "planning". */
  private static final int SHORTEST_IN_WORD = 5;

  /** A longer part, or a longer path, is not searched and counts as an identifier. */
  private static final int LONGEST_PART = 128;

  private static final int LONGEST_PATH = 1024;

  /** A name may lie in two parts, with other words beside it. A URL takes up its parts whole. */
  private static final int LONGEST_ACROSS_PARTS = 40;

  /** No identifier needs one at its start or end. */
  private static final CharMatcher JOINER = CharMatcher.anyOf("-_./ ");

  private static final int MOST_REMEMBERED = 4096;

  /** The characters of a path from one index to before another, and what they hold. */
  public record Stretch(int from, int to, long fingerprint) {
    /** Stands for a fingerprint where the stretch could not be searched. */
    static final long UNKNOWN = 0;
  }

  private final ValueFingerprinter fingerprints;
  private final FingerprintIndex index;
  private final ValueMatcher matcher;
  private final char separator;
  private final Map<String, List<Stretch>> known = new HashMap<>();
  private long additions;

  /** The separator stands between the parts of a path. */
  public StretchSearch(ValueFingerprinter fingerprints, FingerprintIndex index, char separator) {
    this.fingerprints = fingerprints;
    this.index = index;
    this.separator = separator;
    matcher = new ValueMatcher(fingerprints, index);
  }

  /** The shortest stretches that hold an indexed identifier. */
  public List<Stretch> identifiersIn(String path) {
    if (additions != index.additions() || known.size() > MOST_REMEMBERED) {
      additions = index.additions();
      known.clear();
    }
    return path.length() > LONGEST_PATH
        ? List.of(new Stretch(0, path.length(), Stretch.UNKNOWN))
        : search(path);
  }

  /** All that could be one of {@link ValueFingerprinter#wordsOf the words of a name}. */
  public List<Stretch> wordsIn(String path) {
    List<Stretch> words = new ArrayList<>();
    SipHash hash = fingerprints.newHash();
    FoldedText word = new FoldedText();
    for (int from = 0; from < Math.min(path.length(), LONGEST_PATH); from++) {
      int last = Math.min(path.length(), from + ValueFingerprinter.LONGEST_WORD);
      for (int to = from + 1; to <= last && isLetter(path.charAt(to - 1)); to++) {
        if (to - from >= SHORTEST_IN_WORD || !cutsWord(path, from, to)) {
          word.read(path.substring(from, to), true);
          words.add(new Stretch(from, to, ValueFingerprinter.ofWord(word, 0, word.count, hash)));
        }
      }
    }
    return words;
  }

  /** Adds what ends in the last part to what the parts before it hold. */
  private List<Stretch> search(String path) {
    List<Stretch> remembered = known.get(path);
    if (remembered != null) {
      return remembered;
    }
    int part = path.lastIndexOf(separator) + 1;
    List<Stretch> found =
        new ArrayList<>(part == 0 ? List.of() : search(path.substring(0, part - 1)));
    if (path.length() - part > LONGEST_PART) {
      found.add(new Stretch(part, path.length(), Stretch.UNKNOWN));
    } else {
      // In this order, a stretch comes after all that lie inside it.
      for (int to = part + 1; to <= path.length(); to++) {
        for (int from = to - 1; from >= 0; from--) {
          if (isWorthTrying(path, from, to, part)) {
            tryStretch(path, from, to, found);
          }
        }
      }
    }
    known.put(path, found);
    return found;
  }

  private boolean isWorthTrying(String path, int from, int to, int lastPart) {
    if (to == path.length() && (from == 0 || path.charAt(from - 1) == separator)) {
      return true;
    }
    if (JOINER.matches(path.charAt(from)) || JOINER.matches(path.charAt(to - 1))) {
      return false;
    }
    return cutsWord(path, from, to)
        ? from >= lastPart && to - from >= SHORTEST_IN_WORD
        : to - from > 1 && (from >= lastPart || to - from <= LONGEST_ACROSS_PARTS);
  }

  private void tryStretch(String path, int from, int to, List<Stretch> found) {
    Consumer<Long> add =
        fingerprint -> {
          if (found.stream().noneMatch(one -> one.fingerprint == fingerprint && one.from >= from)) {
            found.add(new Stretch(from, to, fingerprint));
          }
        };
    String text = path.substring(from, to);
    if (cutsWord(path, from, to)) {
      matcher.scan(
          text,
          hit -> {
            if (hit.whole() || hit.strong()) {
              add.accept(hit.fingerprint());
            }
          });
    } else if (!matcher.scanWithNames(text, hit -> add.accept(hit.fingerprint()))) {
      add.accept(Stretch.UNKNOWN);
    }
  }

  private static boolean cutsWord(String path, int from, int to) {
    return isInWord(path, from) || isInWord(path, to);
  }

  /** A word also ends where letters and digits meet, and before a capital. */
  private static boolean isInWord(String path, int at) {
    if (at == 0 || at == path.length()) {
      return false;
    }
    char before = path.charAt(at - 1);
    char after = path.charAt(at);
    return Chars.isWordPart(before)
        && Chars.role(before) == Chars.role(after)
        && !(Character.isLowerCase(before) && Character.isUpperCase(after));
  }

  private static boolean isLetter(char c) {
    return Character.isLetter(c) || Chars.role(c) == Chars.ATTACHED;
  }
}
