package io.afterimage.detector.match;

import com.google.common.net.InternetDomainName;
import java.util.Set;

/**
 * Names of several words in prose and in file names. Hashing every run of words would cost several
 * times all the other matchers, so in prose only those that are written as names are tried.
 */
final class FullNameMatcher {
  private static final int MOST_WORDS = 5;
  private static final int MOST_WORDS_IN_FILE_NAME = 3;

  /** The words of a name that have no capital. */
  private static final PackedWords PARTICLES =
      new PackedWords(
          "af al av ben bin da das de del della den der di do dos du e el i ibn la las le los op ten ter van von y zu");

  /** Two ideographs are as often an ordinary word. */
  private static final int FEWEST_IDEOGRAPHS = 3;

  /** How many words on each side of a name are searched for an address, however it is written. */
  private static final int REACH = 16;

  private static final int SHORTEST_BESIDE = 8;

  private static final Set<String> ALSO_FILE_ENDINGS = Set.of("md", "mov", "zip");

  private final FoldedText text;
  private final IndexLookup lookup;
  private int searchedTo;

  FullNameMatcher(FoldedText text, IndexLookup lookup) {
    this.text = text;
    this.lookup = lookup;
  }

  void findInProse() {
    if (text.count == 2 && text.covers(0, text.length)) {
      return;
    }
    searchedTo = 0;
    int done = -1;
    for (int at = 0; at < text.capitalCount; at++) {
      int word = text.capitals[at];
      if (word <= done || word + 1 == text.count || !text.isCapital(word)) {
        continue;
      }
      if (!text.ascii && text.isStandalone(word)) {
        done = tryIdeographs(word);
      } else if (text.digits[word] == 0) {
        tryFrom(word, word + 1);
        tryAroundInitial(word);
        if (text.joiner(word - 1) == ' ' && text.digits[word - 1] > 0) {
          // A house number.
          tryFrom(word - 1, word + 1);
        }
      }
    }
  }

  /** Tries the words of a file's name, in any case. */
  void findInFileName(int from, int to) {
    for (int first = from; first < to; first++) {
      int end = Math.min(to, first + MOST_WORDS_IN_FILE_NAME - 1);
      for (int last = hasInnerCapital(first) ? first : first + 1;
          last <= end && !hasDigits(first, last);
          last++) {
        long fingerprint = text.joined(lookup.start(ValueShape.NAME), first, last);
        if (lookup.has(fingerprint) && !isInHost(from, last)) {
          lookup.mention(fingerprint, StoredForm.FILE_NAME, false);
        }
      }
    }
  }

  /** As {@code AnnLee} has. */
  private boolean hasInnerCapital(int word) {
    return text.isCapital(word)
        && text.written(text.starts[word], text.ends[word])
            .chars()
            .skip(2)
            .anyMatch(Character::isUpperCase);
  }

  /** Inside a long run of capitals, such as a heading, only pairs are tried. */
  private void tryFrom(int first, int second) {
    for (int last = second; last < first + MOST_WORDS && continues(last - 1); last++) {
      if (text.digits[last] > 0) {
        return;
      }
      if (!text.isCapital(last)) {
        if (!PARTICLES.contains(text.chars, text.starts[last], text.ends[last])) {
          return;
        }
      } else if (last == second || !joinsCapitals(first - 1) || !joinsCapitals(last)) {
        tryName(first, last);
      }
    }
    // "Lee, Ann", or two fields of a vCard or of a line of CSV.
    if (second == first + 1
        && (",;|".indexOf(text.joiner(first)) >= 0 || isGap(first, ", "))
        && text.isCapital(second)) {
      tryName(first, second);
    }
  }

  /** "Ann B. Lee" may be Ann Lee. */
  private void tryAroundInitial(int first) {
    int last = first + 2;
    if (text.size(first + 1) == 1
        && last < text.count
        && text.joiner(first) == ' '
        && isGap(first + 1, ". ")
        && text.isCapital(first + 1)
        && text.isCapital(last)) {
      long fingerprint =
          text.joined(text.feed(lookup.start(ValueShape.NAME), first, first), last, last);
      if (lookup.has(fingerprint) && standsAlone(first, last)) {
        lookup.mention(fingerprint, StoredForm.TEXT, false);
      }
    }
  }

  /** A script without spaces shows where a name ends only if something else stands there. */
  private int tryIdeographs(int first) {
    int last = first;
    while (last + 1 < text.count
        && text.ends[last] == text.starts[last + 1]
        && text.isStandalone(last + 1)) {
      last++;
    }
    if (last - first + 1 >= FEWEST_IDEOGRAPHS && last - first <= MOST_WORDS) {
      tryName(first, last);
    }
    return last;
  }

  private void tryName(int first, int last) {
    int from = text.starts[first];
    int to = text.ends[last];
    if (text.covers(from, to) || FieldSyntax.isField(text, from, to)) {
      return;
    }
    long fingerprint = text.joined(lookup.start(ValueShape.NAME), first, last);
    if (lookup.has(fingerprint) && standsAlone(first, last)) {
      lookup.mention(fingerprint, StoredForm.TEXT, false);
      findBeside(first, last);
    }
  }

  /** False inside an e-mail address, a host, a longer handle or a double-barrelled name. */
  private boolean standsAlone(int first, int last) {
    int start = Affixes.firstGlued(text, first);
    int end = Affixes.lastGlued(text, last);
    if (text.joiner(end) == '@'
        || text.joiner(start - 1) == '@'
        || isInHost(start, last)
        || (!lookup.inProse && NameMatcher.isInLongerName(text, first, last))) {
      return false;
    }
    if (Affixes.isGlued(text, first) || text.isStandalone(first)) {
      return end != last + 1 || !text.isNumber(end);
    }
    return !(text.joiner(first - 1) == '-' && text.isCapital(first - 1))
        && !(text.joiner(last) == '-' && text.isCapital(last + 1));
  }

  /** Whether a domain such as example.com follows the word, as in a host or an address's slug. */
  private boolean isInHost(int start, int word) {
    int end = Affixes.lastGlued(text, word);
    String ending = new String(text.chars, text.starts[end], text.size(end));
    return text.startsWith("//", text.starts[start] - 2)
        || (end >= word + 2
            && text.joiner(end - 1) == '.'
            && !ALSO_FILE_ENDINGS.contains(ending)
            && InternetDomainName.isValid(ending)
            && InternetDomainName.from(ending).isRegistrySuffix());
  }

  private void findBeside(int nameFirst, int nameLast) {
    int end = Math.min(text.count, nameLast + 1 + REACH);
    for (int first = Math.max(searchedTo, nameFirst - REACH); first < end; first++) {
      int length = text.size(first);
      for (int last = first + 1; last < Math.min(text.count, first + REACH); last++) {
        length += text.size(last);
        if (length >= SHORTEST_BESIDE && (last < nameFirst || first > nameLast)) {
          long fingerprint = text.joined(lookup.start(ValueShape.NAME), first, last);
          if (lookup.has(fingerprint) && hasDigits(first, last)) {
            lookup.mention(fingerprint, StoredForm.TEXT, false);
          }
        }
      }
    }
    searchedTo = end;
  }

  private boolean joinsCapitals(int word) {
    return text.joiner(word) == ' ' && text.isCapital(word) && text.isCapital(word + 1);
  }

  private boolean continues(int word) {
    char joiner = text.joiner(word);
    return joiner == 0
        ? isGap(word, ". ") && text.size(word) == 1
        : joiner == ' ' || "-_.'+".indexOf(joiner) >= 0;
  }

  private boolean isGap(int word, String gap) {
    return word + 1 < text.count
        && text.starts[word + 1] - text.ends[word] == gap.length()
        && text.startsWith(gap, text.ends[word]);
  }

  private boolean hasDigits(int first, int last) {
    for (int word = first; word <= last; word++) {
      if (text.digits[word] > 0) {
        return true;
      }
    }
    return false;
  }
}
