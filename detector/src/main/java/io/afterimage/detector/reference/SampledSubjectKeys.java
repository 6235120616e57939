package io.afterimage.detector.reference;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import com.google.common.math.LongMath;
import io.afterimage.detector.subject.CellValues;
import io.afterimage.detector.subject.IdentifierColumns;
import io.afterimage.detector.subject.KeyFingerprinter;
import io.afterimage.detector.subject.KeyForm;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.change.Column;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.source.TableReader.Numbering;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Some or all of one subject's people, for the length of a survey. For one thread. */
final class SampledSubjectKeys {
  private static final int LONG_CODE = 12;
  private static final int MOST = 30_000;
  private static final int MOST_PROBES = 20_000;
  private static final int SHARE_PROBES = 256;
  private static final double DENSE = 0.1;

  /** Keys that begin above this are not where every new sequence begins. */
  static final int SMALL = 100;

  private static final CharMatcher DIGIT = CharMatcher.inRange('0', '9');
  private static final Splitter WORDS = Splitter.onPattern("\\P{L}+").omitEmptyStrings();

  private final Subject subject;
  private final KeyFingerprinter keys;
  private final LongPredicate erased;
  private final Set<Long> living = new HashSet<>();

  /** A key's fingerprint joined with that of one of the same person's identifiers. */
  private final Set<Long> pairs = new HashSet<>();

  private final BloomFilter<CharSequence> words =
      BloomFilter.create(Funnels.unencodedCharsFunnel(), 4 * MOST, 1e-4);

  private final Set<KeyForm> forms = EnumSet.noneOf(KeyForm.class);
  private final LongStream.Builder added = LongStream.builder();
  private long[] numbers = {};
  private long step = 1;
  private long highest = Long.MAX_VALUE;
  private long highestEver = Long.MAX_VALUE;
  private boolean complete;
  private boolean numbered;
  private boolean setByApplication;

  /** {@code erased} takes the fingerprint of a key. */
  SampledSubjectKeys(Subject subject, KeyFingerprinter keys, LongPredicate erased) {
    this.subject = subject;
    this.keys = keys;
    this.erased = erased;
  }

  /** Takes a row of the subject's own table, before {@link #sampled}. */
  void add(TableShape table, Row row) {
    Object key = keyOf(table, row);
    if (key != null) {
      Object plain = plain(key);
      if (plain instanceof Long number) {
        added.add(number);
        forms.add(KeyForm.NUMBER);
      } else {
        forms.add(KeyForm.UUID.admits(plain) ? KeyForm.UUID : KeyForm.ANY);
      }
      addLookedUp(table, row);
    }
  }

  /** Takes a row that was fetched by its key. */
  void addLookedUp(TableShape table, Row row) {
    Object key = keyOf(table, row);
    if (key != null && living.size() < MOST) {
      living.add(keys.fingerprint(key));
      for (IdentifierColumns columns :
          IdentifierColumns.in(table, subject, subject.identifiers())) {
        for (String value : columns.values(row)) {
          pairs.add(pair(key, value));
          WORDS.split(value.toLowerCase(Locale.ROOT)).forEach(words::put);
        }
      }
    }
  }

  /**
   * Ends the sample of the subject's table.
   *
   * @param whole it held every row
   * @param withHighest it held the row with the highest key
   */
  void sampled(TableShape table, boolean whole, boolean withHighest, Numbering numbering) {
    complete = whole;
    numbered = numbering.generated();
    numbers = added.build().sorted().distinct().toArray();
    if (numbers.length > 0 && withHighest) {
      highest = numbers[numbers.length - 1];
      highestEver = Math.max(highestErased(), numbering.last().orElse(0));
      setByApplication = !numbered || numbering.last().orElse(highest) < highest;
    }
    step = Math.max(1, Arrays.stream(numbers).map(this::distance).reduce(0, LongMath::gcd));
    if (table.columns().get(table.indexOf(subject.key())).type() == Column.Type.NUMBER) {
      forms.clear();
      forms.add(KeyForm.NUMBER);
    }
  }

  Subject subject() {
    return subject;
  }

  KeyForm form() {
    return forms.size() == 1 ? forms.iterator().next() : KeyForm.ANY;
  }

  /**
   * The highest key that anyone, living or not, is known to have had, which is too low if the
   * counter was set back; {@code Long.MAX_VALUE} if unknown.
   */
  long highestEver() {
    return highestEver;
  }

  /**
   * Whether the keys begin where any other sequence does, so that to overlap them proves little.
   */
  boolean areSmallNumbers() {
    return form() == KeyForm.NUMBER && (numbers.length == 0 || numbers[0] <= SMALL);
  }

  /**
   * Whether numbers end where the people's keys do, as far as their own gaps let one tell. Another
   * sequence does so only by chance.
   *
   * @param count how many different ones there are; NaN if that is not known
   */
  boolean endWith(long last, double count) {
    if (highest == Long.MAX_VALUE) {
      return false;
    }
    double slack = Math.max((double) step, (highest - (double) numbers[0]) / 20);
    double gap = Double.isNaN(count) ? 0 : (last - (double) numbers[0] + step) / count - step;
    return last >= highest - Math.max(slack, 4 * gap) && last <= highestEver + slack;
  }

  /** The highest living person's key; {@code Long.MAX_VALUE} if unknown. */
  long highest() {
    return highest;
  }

  /** Whether it is the newest person's key, or that of one who came while the sample was read. */
  boolean endAt(long last) {
    return last >= highest && last - highest / 1000 <= highestEver;
  }

  /** Whether the number is no further beyond the keys than four of their usual gaps. */
  boolean couldEndAt(long last) {
    return last >= highest
        && last <= highestEver + (complete ? 4.0 * highest / numbers.length : highest / 20.0);
  }

  /** Whether a sampled key lies on either side of the number. */
  boolean surround(long number) {
    return numbers.length > 0 && numbers[0] < number && number < numbers[numbers.length - 1];
  }

  /** How many sampled keys lie above the one number and below the other. */
  int livingBetween(long low, long high) {
    int from = Arrays.binarySearch(numbers, low);
    int to = Arrays.binarySearch(numbers, high);
    return Math.max(0, (to < 0 ? -to - 1 : to) - (from < 0 ? -from - 1 : from + 1));
  }

  /** How many numbers a counter passes from the first key to this one. */
  double stepsUpTo(long number) {
    return numbers.length == 0 ? 0 : (number - (double) numbers[0]) / step + 1;
  }

  /** Whether the subject's table has no counter, or one that its keys have outrun. */
  boolean areSetByApplication() {
    return setByApplication;
  }

  /** Among a few people, any small table has their keys. */
  boolean areMany() {
    return living.size() >= KeyDecision.MANY;
  }

  /** Whether the server hands out the keys. */
  boolean areNumbered() {
    return numbered;
  }

  /** Whether the values are these people's keys, and end or skip as no other numbers would. */
  boolean accountFor(ValueCounts counts) {
    return form() == KeyForm.NUMBER
        && counts.keys() >= KeyDecision.MANY
        && counts.keys() * 10 >= (counts.distinct() + counts.misfits()) * 9
        && (endWith(counts.highest(), counts.distinct())
            || chanceOfKeys(1, counts.highest(), counts.keys()) < KeyDecision.CHANCE);
  }

  boolean isComplete() {
    return complete;
  }

  /** Whether only a look-up can tell if the value is a key. */
  boolean mayLack(Object value) {
    return living.size() < MOST
        && form().admits(value)
        && !(plain(value) instanceof Long number && (number <= 0 || number > highest))
        && !has(value);
  }

  boolean has(@Nullable Object value) {
    return value != null && form().admits(value) && (isLiving(value) || isErased(value));
  }

  boolean isLiving(Object key) {
    return living.contains(keys.fingerprint(key));
  }

  boolean isErased(Object key) {
    return erased.test(keys.fingerprint(key));
  }

  boolean isIdentifiedBy(Object key, String text) {
    return pairs.contains(pair(key, text));
  }

  /** Whether each word of the text is also one in the identifiers of the living who were read. */
  boolean areNamedBy(String text) {
    List<String> all = WORDS.splitToList(text.toLowerCase(Locale.ROOT));
    return !all.isEmpty() && all.stream().allMatch(words::mightContain);
  }

  /** The share of the numbers in this range that are keys, or 1 if it is not known. */
  double density(long from, long to) {
    double density = livingShare(from, to);
    // Gaps that deletions leave in a sequence make no key special.
    return density > DENSE || erasedShare(from, to) > DENSE ? 1 : density;
  }

  /** How likely it is that so many numbers in this range are all keys. */
  double chanceOfKeys(long from, long to, int count) {
    double share = livingShare(from, to) + erasedShare(from, to);
    // The second share is an estimate, whose error must not pass for a gap.
    return share > 1 - DENSE ? 1 : Math.pow(share, count);
  }

  private double livingShare(long from, long to) {
    long within = Arrays.stream(numbers).filter(one -> one >= from && one <= to).count();
    return complete ? (within + 1.0) / (((double) to - from) / step + 2) : 1;
  }

  /** Estimated from numbers spread over the range, since erased keys cannot be listed. */
  private double erasedShare(long from, long to) {
    long stride = Math.max(1, LongMath.saturatedSubtract(to, from) / step / SHARE_PROBES) * step;
    return LongStream.iterate(from, key -> key <= to, key -> LongMath.saturatedAdd(key, stride))
        .limit(2L * SHARE_PROBES)
        .mapToInt(key -> isErased(key) ? 1 : 0)
        .average()
        .orElse(0);
  }

  /** A Long for a whole number however it is stored, and otherwise a String. */
  static Object plain(Object value) {
    String text;
    if (value instanceof byte[] bytes) {
      text = HexFormat.of().formatHex(bytes);
    } else if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
      text = new BigDecimal(number.toString()).stripTrailingZeros().toPlainString();
    } else {
      text = value.toString();
    }
    Long number = CellValues.wholeNumber(text);
    return number == null ? text : number;
  }

  /** Whether no chance explains that a value equals this key. */
  static boolean isUnique(Object key) {
    return key instanceof String text
        && (text.indexOf('@') > 0
            || (text.length() >= LONG_CODE
                && DIGIT.matchesAnyOf(text)
                && !DIGIT.matchesAllOf(text)));
  }

  /** Only fingerprints of erased keys are at hand, so the numbers above the living are tried. */
  private long highestErased() {
    return LongStream.rangeClosed(
            highest,
            LongMath.saturatedAdd(highest, Math.min(MOST_PROBES, Math.max(0, highest)) * 3))
        .filter(this::isErased)
        .max()
        .orElse(highest);
  }

  private long distance(long key) {
    return Math.max(0, LongMath.saturatedSubtract(key, numbers[0]));
  }

  private @Nullable Object keyOf(TableShape table, Row row) {
    int column = table.indexOf(subject.key());
    List<?> found = column < 0 ? List.of() : CellValues.keys(row.get(column));
    return found.isEmpty() ? null : found.get(0);
  }

  private long pair(Object key, String identifier) {
    long value = keys.fingerprint(identifier.toLowerCase(Locale.ROOT));
    return Long.rotateLeft(keys.fingerprint(key), 21) ^ value;
  }
}
