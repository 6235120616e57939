package io.afterimage.detector.people;

import com.google.common.base.CharMatcher;
import io.afterimage.detector.subject.CellValues;
import io.afterimage.detector.subject.NameHeuristics;
import io.afterimage.rules.IdentifierKind;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a column can tell about a person, in the order in which a draft lists them. */
enum Trait {
  EMAIL(IdentifierKind.EMAIL, "e-mail addresses", "(.*_)?e_?mail(_?address)?|mail"),
  EMAIL_IN_JSON(IdentifierKind.EMAIL, "JSON with e-mail addresses", "(?!)"),
  PHONE(
      IdentifierKind.PHONE, "phone numbers", "(.*_)?((tele|cell)?phone|mobile|tel)(_?number|_no)?"),
  TOKEN(
      IdentifierKind.TOKEN,
      "values of one person each",
      "avatar(_url)?|photo_url|ssn|passport(_number|_no)?|national_id|id_(number|card)"),
  LOGIN(
      IdentifierKind.NAME,
      "logins or nicknames",
      "(.*_)?((user|nick|screen|login)_?name|handle)|(user_)?(login|nick)"),
  FULL_NAME(IdentifierKind.NAME, "people's names", "(.*_)?(full|real|display)_?name"),
  /** A name that may as well be a thing's. */
  LABEL(IdentifierKind.NAME, "names", "name"),
  STREET(
      IdentifierKind.NAME,
      "street addresses",
      "(.*_)?street(_address)?|((billing|shipping|home|postal)_)?address(_?(line_?)?1)?"),
  GIVEN_NAME(IdentifierKind.NAME, "given names", NameHeuristics.GIVEN_NAME),
  FAMILY_NAME(IdentifierKind.NAME, "family names", NameHeuristics.FAMILY_NAME),
  /** This and the rest are what {@link OtherColumns} and {@link ChildCodes} find by elimination. */
  CODE(IdentifierKind.TOKEN, "codes such as card numbers", "(?!)"),
  OTHER_CODE(IdentifierKind.TOKEN, "codes that differ from person to person", "(?!)"),
  CODE_IN_DOCUMENT(
      IdentifierKind.TOKEN, "documents with codes that differ from person to person", "(?!)"),
  OTHER_TEXT(IdentifierKind.NAME, "text that differs from person to person", "(?!)");

  private static final int LONGEST = 320;
  private static final Pattern ADDRESS = Pattern.compile("[^\\s@:/\"<>,;]++@[^\\s@:/\"<>,;]++");
  private static final Pattern MESSAGE_ID =
      Pattern.compile(".*((message|msg|content)_?id|in_?reply_?to)");
  private static final Pattern ANY_ID = Pattern.compile(".*(id|key|ref(erence)?s?|thread|parent)");

  /** At least 16 characters before the @, and six digits among them. */
  private static final Pattern GENERATED = Pattern.compile("(?=[^@]{16})(?:[^@\\d]*+\\d){6}.*");

  private static final Pattern DIALLED =
      Pattern.compile("\\+[1-9](?:[ ().-]{0,2}\\d){7,14}|(?:\\(\\d{3}\\) ?|\\d{3}-)\\d{3}-\\d{4}");
  private static final Pattern WRITTEN_PHONE =
      Pattern.compile("(?:[ +()./-]{0,3}+\\d){6,17}+(?: ?(?:x|ext\\.? ?)\\d{1,6})?");
  private static final Pattern NUMBER_AND_STREET =
      Pattern.compile("\\d{1,5}\\p{L}?,? \\p{Lu}[\\p{L}.'-]++(?: \\p{Lu}[\\p{L}.'-]*+){1,4}");
  private static final Pattern SEVERAL_NAMES =
      Pattern.compile("\\p{Lu}[\\p{L}.'’-]*+(?: \\p{L}[\\p{L}.'’-]*+){1,4}|\\p{IsHan}{2,4}");
  private static final Pattern PLACE = Pattern.compile(".*(addr|location).*");
  private static final CharMatcher DIGITS = CharMatcher.inRange('0', '9');
  private static final int PHONE_DIGITS_COMPARED = 9;

  final IdentifierKind kind;
  final String inWords;
  private final Pattern names;

  Trait(IdentifierKind kind, String inWords, String names) {
    this.kind = kind;
    this.inWords = inWords;
    this.names = Pattern.compile(names);
  }

  /** What the name alone suggests. */
  static Optional<Trait> named(String name) {
    String words = Words.of(name);
    return Stream.of(values()).filter(trait -> trait.names.matcher(words).matches()).findFirst();
  }

  /** What the values are. The name decides only where they could be several things, or are none. */
  static Optional<Trait> of(String name, List<String> values) {
    if (most(values, Trait::isEmail)) {
      return Optional.of(EMAIL).filter(email -> !areMessageIds(name, values));
    }
    if (most(values, value -> value.startsWith("{") && !CellValues.emailsIn(value).isEmpty())) {
      return Optional.of(EMAIL_IN_JSON);
    }
    if (most(values, value -> DIALLED.matcher(value).matches())) {
      return Optional.of(PHONE);
    }
    Optional<Trait> named =
        named(name).filter(trait -> values.isEmpty() || values.stream().anyMatch(trait::admits));
    if (named.isEmpty() && PLACE.matcher(Words.of(name)).matches()) {
      Predicate<String> numbered = value -> STREET.admits(value) && DIGITS.matchesAnyOf(value);
      return Optional.of(STREET).filter(street -> most(values, numbered));
    }
    if (named.isEmpty() && most(values, value -> NUMBER_AND_STREET.matcher(value).matches())) {
      return Optional.of(STREET);
    }
    return named;
  }

  /** The id of a message or a calendar entry has the form of an address, and reaches nobody. */
  private static boolean areMessageIds(String name, List<String> values) {
    String words = Words.of(name);
    return MESSAGE_ID.matcher(words).matches()
        || (ANY_ID.matcher(words).matches() && most(values, GENERATED.asMatchPredicate()));
  }

  /** Whether the value could be one, as far as its form tells. */
  boolean admits(String value) {
    return (value.length() <= LONGEST || this == EMAIL_IN_JSON)
        && switch (this) {
          case EMAIL -> isEmail(value);
          case PHONE -> WRITTEN_PHONE.matcher(value).matches();
          case TOKEN, EMAIL_IN_JSON, CODE, OTHER_CODE, CODE_IN_DOCUMENT -> true;
          case STREET ->
              hasLetter(value) && (value.contains(" ") || !CharMatcher.ascii().matchesAllOf(value));
          default -> hasLetter(value);
        };
  }

  /** Whether it is a way to reach one person, which counts wherever it is found. */
  boolean isContact() {
    return kind == IdentifierKind.EMAIL || kind == IdentifierKind.PHONE;
  }

  boolean isCode() {
    return kind == IdentifierKind.TOKEN;
  }

  /** The same for the usual spellings of one value. */
  String comparable(String value) {
    if (this != PHONE) {
      return value.toLowerCase(Locale.ROOT);
    }
    String digits = DIGITS.retainFrom(value);
    return digits.substring(Math.max(0, digits.length() - PHONE_DIGITS_COMPARED));
  }

  static boolean isEmail(String value) {
    return value.length() <= LONGEST && value.indexOf('@') > 0 && ADDRESS.matcher(value).matches();
  }

  static boolean isFullName(String value) {
    return SEVERAL_NAMES.matcher(value).matches();
  }

  /** Whether there are any, and at least half pass. */
  static <T> boolean most(List<T> values, Predicate<T> test) {
    return !values.isEmpty() && values.stream().filter(test).count() * 2 >= values.size();
  }

  private static boolean hasLetter(String value) {
    return value.codePoints().anyMatch(Character::isLetter);
  }
}
