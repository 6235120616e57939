package io.afterimage.detector.subject;

import com.google.common.base.CharMatcher;
import com.google.common.net.InetAddresses;
import java.util.Optional;
import java.util.regex.Pattern;

/** What the form of one value says about whether it is a card's, a tax or an id number. */
public final class CodeForms {
  /** A number that is shorter could be any count or key, so it cannot be looked for. */
  private static final int SHORTEST = 7;

  /** Longer codes are made for programs, as salts and session keys are. */
  private static final int LONGEST_CARD = 22;

  /** An international account number has up to so many letters and digits, and an MD5 more. */
  private static final int LONGEST_IN_CAPITALS = 31;

  private static final int FEWEST_DIGITS = 5;
  private static final int FEWEST_DIGITS_IN_CAPITALS = 4;

  /** Fewer digits than these, with no letter, may as well be an order's number. */
  private static final int UNMISTAKABLE_DIGITS = 12;

  private static final CharMatcher DIGITS = CharMatcher.inRange('0', '9');
  private static final CharMatcher SEPARATORS = CharMatcher.anyOf(" /.-");
  private static final Pattern GROUPS = Pattern.compile("[A-Za-z\\d]++(?:[ /.-][A-Za-z\\d]++)*+");

  /** Dates, times, decimals, hashes of passwords, and JSON or PHP documents. */
  private static final Pattern SOMETHING_ELSE =
      Pattern.compile(
          "(?s)\\d{4}-\\d\\d-\\d\\d.*|\\d\\d?[./]\\d\\d?[./]\\d{4}|1\\d{9}(\\d{3}){0,3}|-?\\d+\\.\\d+"
              + "|20\\d\\d[01]\\d[0-3]\\d[0-2]\\d([0-5]\\d){2}|\\$\\w+\\$.*|[{\\[].*|[aO]:\\d+:.*");

  private CodeForms() {}

  public static boolean isSomethingElse(String value) {
    return SOMETHING_ELSE.matcher(value).matches();
  }

  public static boolean isDigits(String value) {
    return DIGITS.matchesAllOf(value);
  }

  /** Any code, also one that only programs use. */
  public static boolean isCode(String value) {
    return value.length() >= SHORTEST
        && DIGITS.matchesAnyOf(value)
        && (!value.contains(" ") || isCardNumber(value));
  }

  /** As {@code CRG-480371} is. */
  public static boolean isCardNumber(String value) {
    boolean letters = value.chars().anyMatch(Character::isLetter);
    return value.length() <= LONGEST_CARD
        && !value.contains(".")
        && GROUPS.matcher(value).matches()
        && DIGITS.countIn(value) >= (letters ? FEWEST_DIGITS : UNMISTAKABLE_DIGITS);
  }

  /** Whether it could be printed for a person to read: a card number, or any code in capitals. */
  public static boolean isIssued(String value) {
    return isGrouped(value)
        && (isCardNumber(value)
            || (value.chars().noneMatch(Character::isLowerCase)
                && DIGITS.countIn(value) >= FEWEST_DIGITS_IN_CAPITALS));
  }

  /**
   * What others of its series look like, as {@code crg-000000}; empty where chance could give that.
   */
  public static Optional<String> shapeOf(String value) {
    return DIGITS.countIn(value) >= (isDigits(value) ? UNMISTAKABLE_DIGITS : FEWEST_DIGITS)
            && isGrouped(value)
        ? Optional.of(DIGITS.replaceFrom(value, '0'))
        : Optional.empty();
  }

  private static boolean isGrouped(String value) {
    return value.length() >= SHORTEST
        && value.length() - SEPARATORS.countIn(value) <= LONGEST_IN_CAPITALS
        && GROUPS.matcher(value).matches()
        && !isSomethingElse(value)
        && !InetAddresses.isInetAddress(value);
  }
}
