package io.afterimage.detector.match;

import com.google.i18n.phonenumbers.PhoneNumberUtil;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Finds phones in any layout. A chain is groups of digits with only a phone's punctuation between
 * them; the candidates are its runs of groups that could be one number. Dates, times, decimals, IP
 * addresses and UUIDs are not phones.
 */
final class PhoneMatcher {
  static final int FEWEST_DIGITS = 7;

  /** Fewer digits than these, with no layout, may as well be an order number. */
  static final int SURE_DIGITS = 9;

  /** E.164's 15, after a prefix for calling abroad. */
  private static final int MOST_DIGITS = 18;

  private static final int MOST_GROUPS = 64;

  /** By calling code, what the country dials before a national number, without zeros. */
  private static final @Nullable String[] TRUNK_PREFIXES = new String[1000];

  static {
    PhoneNumberUtil plans = PhoneNumberUtil.getInstance();
    for (int code : plans.getSupportedCallingCodes()) {
      String prefix = plans.getNddPrefixForRegion(plans.getRegionCodeForCountryCode(code), true);
      TRUNK_PREFIXES[code] = prefix == null ? "" : prefix.replaceFirst("^0+", "");
    }
  }

  private final FoldedText text;
  private final NamedField field;
  private final IndexLookup lookup;
  private final int[] starts = new int[MOST_GROUPS];
  private final int[] ends = new int[MOST_GROUPS];
  private final char[] digits = new char[MOST_DIGITS];
  private int groups;
  private int first;
  private int last;

  PhoneMatcher(FoldedText text, NamedField field, IndexLookup lookup) {
    this.text = text;
    this.field = field;
    this.lookup = lookup;
  }

  void find() {
    groups = 0;
    for (int word = 0; word < text.count; word++) {
      if (text.startsUuid(word)) {
        word += 4;
      } else if (text.digits[word] > 0) {
        if (startsDate(word)) {
          word += 2;
        } else if (!isTimeOfDay(word)) {
          addGroup(word);
        }
      }
    }
    endChain();
  }

  private void addGroup(int word) {
    int start = text.starts[word];
    while (!Chars.isDigit(text.chars[start])) {
      start++;
    }
    int end = start;
    while (Chars.isDigit(text.at(end))) {
      end++;
    }
    int lettersEnd = end;
    while (lettersEnd < text.ends[word] && !Chars.isDigit(text.chars[lettersEnd])) {
      lettersEnd++;
    }
    boolean extension = lettersEnd == end + 1 && text.chars[end] == 'x';
    if ((start > text.starts[word] && !Affixes.isMarker(text.chars, text.starts[word], start))
        || (lettersEnd > end && !extension && !Affixes.isMarker(text.chars, end, lettersEnd))) {
      return;
    }
    if (groups == MOST_GROUPS || (groups > 0 && !continues(ends[groups - 1], start))) {
      endChain();
    }
    starts[groups] = start;
    ends[groups++] = end;
  }

  private boolean continues(int from, int to) {
    if (to - from > 3) {
      return false;
    }
    for (int at = from; at < to; at++) {
      char c = text.chars[at];
      if (" -./()".indexOf(c) < 0 && (c != '+' || to - from > 1)) {
        return false;
      }
    }
    return true;
  }

  private void endChain() {
    int before = 0;
    for (first = 0; first < groups; before += size(first++)) {
      boolean afterCountryCode = before > 0 && before < FEWEST_DIGITS && isInternational();
      boolean opens = first == 0 || (before >= FEWEST_DIGITS && isBreak(first - 1));
      if (opens || (size(first) >= SURE_DIGITS && !afterCountryCode && !isPoint(first - 1))) {
        tryRuns();
      }
    }
    groups = 0;
  }

  private void tryRuns() {
    boolean plus = first == 0 && hasPlus();
    int length = 0;
    int points = 0;
    for (last = first; last < groups && length + size(last) <= MOST_DIGITS; last++) {
      System.arraycopy(text.chars, starts[last], digits, length, size(last));
      length += size(last);
      boolean decimal = last == first + 1 && points == 1 && (digits[0] != '0' || size(first) == 1);
      boolean ipAddress = last == first + 3 && points == 3 && isOctets();
      if (length >= FEWEST_DIGITS && closes(length) && (plus || !(decimal || ipAddress))) {
        tryNumber(length, plus);
      }
      points += isPoint(last) ? 1 : 0;
    }
  }

  private boolean closes(int length) {
    if (last == groups - 1) {
      return true;
    }
    if (isPoint(last)) {
      // A number that passed through a spreadsheet or a data frame ends in ".0".
      return size(last + 1) <= 2 && value(starts[last + 1], ends[last + 1]) == 0;
    }
    return size(last) >= SURE_DIGITS
        || size(last + 1) >= SURE_DIGITS
        || (isBreak(last) && (length > SURE_DIGITS || (first == 0 && hasPlus())));
  }

  private void tryNumber(int length, boolean plus) {
    int zeros = 0;
    while (zeros < length && digits[zeros] == '0') {
      zeros++;
    }
    if (plus || zeros == 2) {
      tryInternational(zeros, length);
    } else if (zeros < 2) {
      boolean strong = length - zeros >= SURE_DIGITS || last > first;
      tryDigits(ValueShape.PHONE_NATIONAL, zeros, length, strong);
      tryDigits(ValueShape.PHONE_UNPLACED, zeros, length, strong);
      if (zeros == 0 && length > SURE_DIGITS) {
        tryDigits(ValueShape.PHONE_INTERNATIONAL, 0, length, true);
        tryWithoutCountry(0, length, false);
      } else if (zeros == 1 && digits[1] == '1' && digits[2] == '1' && length > 12) {
        tryInternational(3, length);
      }
    }
  }

  private void tryInternational(int from, int length) {
    tryDigits(ValueShape.PHONE_INTERNATIONAL, from, length, true);
    tryDigits(ValueShape.PHONE_UNPLACED, from, length, true);
    tryWithoutCountry(from, length, true);
    int national = afterCountry(from, length);
    if (national < length && digits[national] == '0') {
      // As in +44 (0)20: the trunk zero was left in.
      long fingerprint =
          lookup
              .start(ValueShape.PHONE_INTERNATIONAL)
              .add(digits, from, national)
              .add(digits, national + 1, length)
              .fingerprint();
      tryFingerprint(fingerprint, true);
    }
  }

  /**
   * Looks for a number that was stored as it is dialled at home, in no known country.
   *
   * @param marked whether a plus or 00 says that the digits begin with a country's code
   */
  private void tryWithoutCountry(int from, int length, boolean marked) {
    if (!lookup.wants(ValueShape.PHONE_UNPLACED)) {
      return;
    }
    int national = afterCountry(from, length);
    String trunk = TRUNK_PREFIXES[countryCode(from, national)];
    if (trunk == null) {
      return;
    }
    national += national < length && digits[national] == '0' ? 1 : 0;
    long bare = lookup.start(ValueShape.PHONE_UNPLACED).add(digits, national, length).fingerprint();
    tryIfPossible(bare, length, marked);
    if (!trunk.isEmpty()) {
      SipHash dialled = lookup.start(ValueShape.PHONE_UNPLACED).add(trunk);
      tryIfPossible(dialled.add(digits, national, length).fingerprint(), length, marked);
    }
  }

  /** A longer number that only ends in the same digits is no phone. */
  private void tryIfPossible(long fingerprint, int length, boolean marked) {
    if (marked
        || (lookup.has(fingerprint)
            && ParsedPhone.withCountry(new String(digits, 0, length)).isPresent())) {
      tryFingerprint(fingerprint, true);
    }
  }

  /** Where the country's code ends. No code begins with another. */
  private int afterCountry(int from, int length) {
    int end = from;
    while (end < Math.min(from + 3, length) && TRUNK_PREFIXES[countryCode(from, end)] == null) {
      end++;
    }
    return end;
  }

  private int countryCode(int from, int to) {
    int code = 0;
    for (int at = from; at < to; at++) {
      code = code * 10 + digits[at] - '0';
    }
    return code;
  }

  private void tryDigits(int shape, int from, int to, boolean strong) {
    if (lookup.wants(shape)) {
      tryFingerprint(lookup.start(shape).add(digits, from, to).fingerprint(), strong);
    }
  }

  private void tryFingerprint(long fingerprint, boolean strong) {
    if (!lookup.has(fingerprint)) {
      return;
    }
    int word = bareWord();
    // As in a column, a number under a name such as order_id counts only beside other signs.
    if (lookup.withNames || word < 0 || !field.holdsCounter(word)) {
      lookup.mayBeTime = word >= 0 && isUnixTime() && !field.holdsPhone(word);
      lookup.report(fingerprint, text, starts[first], ends[last], strong);
      lookup.mayBeTime = false;
    }
  }

  /** The word that the candidate is, if it has no layout; otherwise a negative number. */
  private int bareWord() {
    return first == last ? Arrays.binarySearch(text.starts, 0, text.count, starts[first]) : -1;
  }

  /** From 2001 to 2033. Many a German or British number looks so without its zero. */
  private boolean isUnixTime() {
    return size(first) == 10 && text.chars[starts[first]] == '1' && !(first == 0 && hasPlus());
  }

  private boolean hasPlus() {
    int at = starts[0] - 1;
    if (text.at(at) == '(' || text.at(at) == ' ') {
      at--;
    }
    // After a word, a plus is the space of a submitted form.
    return text.at(at) == '+'
        && !Chars.isWordPart(text.at(at - 1))
        && (at == starts[0] - 1 || size(0) <= 3);
  }

  private boolean isInternational() {
    return hasPlus() || (size(0) > 2 && text.startsWith("00", starts[0]));
  }

  /** Whether one number may end after this group and another begin. */
  private boolean isBreak(int group) {
    char after = text.chars[ends[group]];
    return after == ' ' || after == '/' || after == '+' || text.chars[starts[group + 1] - 1] == ' ';
  }

  private boolean isPoint(int group) {
    return group + 1 < groups
        && starts[group + 1] == ends[group] + 1
        && text.chars[ends[group]] == '.';
  }

  private boolean isOctets() {
    for (int group = first; group <= last; group++) {
      if (size(group) > 3 || value(starts[group], ends[group]) > 255) {
        return false;
      }
    }
    return digits[0] != '0';
  }

  private boolean startsDate(int word) {
    char joiner = text.joiner(word);
    if ((joiner != '-' && joiner != '/' && joiner != '.')
        || text.joiner(word + 1) != joiner
        || text.joiner(word + 2) == joiner
        || text.joiner(word - 1) == joiner
        || !isUpTo(31, word + 1)) {
      return false;
    }
    boolean timeFollows = text.at(text.starts[word + 2] + 2) == 't';
    return (isYear(word) && (timeFollows || isUpTo(31, word + 2)))
        || (isUpTo(31, word) && isYear(word + 2));
  }

  private boolean isTimeOfDay(int word) {
    return isUpTo(59, word)
        && ((text.joiner(word) == ':' && text.size(word + 1) == 2)
            || (text.joiner(word - 1) == ':' && isUpTo(59, word - 1)));
  }

  private boolean isYear(int word) {
    return text.size(word) == 4
        && (text.startsWith("19", text.starts[word]) || text.startsWith("20", text.starts[word]));
  }

  private boolean isUpTo(int most, int word) {
    return text.size(word) <= 2
        && text.isNumber(word)
        && value(text.starts[word], text.ends[word]) <= most;
  }

  private int value(int from, int to) {
    int value = 0;
    for (int at = from; at < to; at++) {
      value = value * 10 + text.chars[at] - '0';
    }
    return value;
  }

  private int size(int group) {
    return ends[group] - starts[group];
  }
}
