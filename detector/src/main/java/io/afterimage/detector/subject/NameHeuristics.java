package io.afterimage.detector.subject;

import com.google.common.base.Splitter;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.change.TableShape;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a column's name suggests. A name only ever supports what the values show. */
public final class NameHeuristics {
  /** The two halves of a person's name, as {@link #words}. The first group says whose it is. */
  public static final String GIVEN_NAME = "(.*_)?((first|given|fore)_?name|fname)";

  public static final String FAMILY_NAME = "(.*_)?((last|family|sur)_?name|lname)";

  private static final Pattern DETAILS =
      Pattern.compile(
          "(?:(.*?)_)??(e?mail(_?address)?|phone(_number)?|address(_book)?|profile|identity|credential)");
  private static final Pattern BREAK = Pattern.compile("(?<=[a-z0-9])(?=[A-Z])|[ .-]");
  private static final Pattern POINTER =
      Pattern.compile("(?:id|fk)_(.+)|(.+?)_?(?:ids?|uuid|key|ref|no|number|fk|pk)");
  private static final Pattern KEY_LIKE =
      Pattern.compile("(id|fk)_.+|(.*_)?u?ids?|.+_(key|ref|no|fk|pk|by|uuid)");
  private static final Pattern PLURAL = Pattern.compile("(?<=ss|x)es$|(?<!s)s$");
  private static final Pattern PERSON =
      Pattern.compile(
          "user|customer|member|account|person|people|employee|staff|patient|student|contact|subscriber|client|guest|visitor|buyer|driver");
  private static final Splitter WORDS = Splitter.on('_').omitEmptyStrings();

  /** A word that is missing here costs a question, and can hide nobody. */
  private static final Pattern MEASURE =
      Pattern.compile(
          "(num|max|min|total|is|has)_.+|(.+_)?(count|quantity|qty|amount|total|price|size|score|rating|rank|position|index|priority|level|version|status|state|type|kind|mode|flag|year|month|day|age|page|width|height|length|duration)|.+_order");

  private static final int LONGEST_ABBREVIATION = 4;

  private NameHeuristics() {}

  /** {@code sender_id} for {@code senderId}. */
  public static String words(String name) {
    return BREAK.matcher(name).replaceAll("_").toLowerCase(Locale.ROOT);
  }

  public static List<String> split(String name) {
    return WORDS.splitToList(words(name));
  }

  /** {@code user} for {@code Users}. */
  public static String singular(String table) {
    return PLURAL.matcher(words(table).replaceFirst("ies$", "y")).replaceFirst("");
  }

  /** Whether this singular noun is a word for a person. */
  public static boolean isPerson(String noun) {
    return PERSON.matcher(noun).matches();
  }

  /** Whether the table is named like people, as {@code wp_users} and {@code user_entity} are. */
  public static boolean mentionsPerson(String table) {
    return split(table).stream().map(NameHeuristics::singular).anyMatch(NameHeuristics::isPerson);
  }

  /** What the column is named after: {@code sender} for {@code senderId}. */
  public static String stem(String column) {
    String words = words(column);
    Matcher pointer = POINTER.matcher(words);
    if (!pointer.matches()) {
      return words;
    }
    return pointer.group(1) == null ? pointer.group(2) : pointer.group(1);
  }

  /** Whether the name is the noun, or ends in it as {@code wp_user} does in {@code user}. */
  public static boolean endsIn(String name, String noun) {
    return name.equals(noun) || name.endsWith("_" + noun);
  }

  /** Whether it is the whole key of the table, and is named {@code id} or after the table. */
  public static boolean isOwnKey(TableShape table, String column) {
    return table.key().equals(List.of(column)) && isNamedLikeOwnKey(table, column);
  }

  public static boolean isNamedLikeOwnKey(TableShape table, String column) {
    return column.equalsIgnoreCase("id")
        || singular(table.name().table()).endsWith(singular(stem(column)));
  }

  /** Whether it is named as if it held some table's key, like {@code poster_id}. */
  public static boolean isKeyLike(String column) {
    return KEY_LIKE.matcher(words(column)).matches();
  }

  /** Whether it is named like a count, a measure or a status. */
  public static boolean isMeasure(String name) {
    return MEASURE.matcher(words(name)).matches();
  }

  /** One number under such a name, as under {@code likes}, counts something. */
  public static boolean isPlural(String name) {
    return words(name).matches(".{3,}[^siua]s");
  }

  /** As {@code user_emails}, {@code address_book} and {@code profiles} are. */
  public static boolean isNamedLikeDetails(TableShape table) {
    return details(table).matches();
  }

  /** The words that such a name begins with: {@code blocked} in {@code blocked_emails}. */
  public static List<String> qualifiersOfDetails(TableShape table) {
    Matcher name = details(table);
    return name.matches() && name.group(1) != null ? split(name.group(1)) : List.of();
  }

  private static Matcher details(TableShape table) {
    return DETAILS.matcher(
        String.join(
            "_", split(table.name().table()).stream().map(NameHeuristics::singular).toList()));
  }

  /** What a kind of row is called: {@code user} for {@code App\Users}. */
  public static String nounOfKind(String kind) {
    return singular(kind.replaceFirst("(?s).*[\\\\.:/]", ""));
  }

  /** What columns may call the subject: {@code user} and {@code wp_user} for {@code wp_users}. */
  public static Set<String> nounsOf(Subject subject) {
    String name = subject.table().text();
    String table = singular(name.substring(name.lastIndexOf('.') + 1));
    return Set.copyOf(
        List.of(singular(subject.name()), table, table.substring(table.lastIndexOf('_') + 1)));
  }

  /** The same as single words, and their plurals, as paths have them. */
  static Stream<String> spellingsOf(Subject subject) {
    return nounsOf(subject).stream()
        .map(noun -> noun.replace("_", ""))
        .flatMap(
            noun ->
                Stream.of(
                    noun,
                    noun.replaceFirst("(?<=[^aeiou])y$", "ie").replaceFirst("(?<=[sx])$", "e")
                        + "s"));
  }

  /** Whether the word is short for the subject, as {@code u}, {@code usr} and {@code uid} are. */
  public static boolean abbreviates(Subject subject, String word) {
    String letters = word.toLowerCase(Locale.ROOT).replaceFirst("(?<=.)id$", "");
    return nounsOf(subject).stream()
        .anyMatch(
            noun ->
                noun.equals(letters)
                    || (letters.length() <= LONGEST_ABBREVIATION && isSpeltBy(noun, letters)));
  }

  /** What such words look like, with an underscore for any letter. */
  public static Stream<String> shapesOfAbbreviations(Subject subject) {
    return nounsOf(subject).stream()
        .filter(noun -> !noun.isEmpty())
        .flatMap(
            noun ->
                IntStream.range(0, LONGEST_ABBREVIATION)
                    .mapToObj(more -> noun.charAt(0) + "_".repeat(more)))
        .distinct();
  }

  /**
   * Whether the column contracts the table's last word, as {@code umeta_id} does {@code usermeta}.
   */
  public static boolean contracts(TableShape table, String column) {
    String noun = singular(table.name().table()).replaceFirst("(?s).*_", "");
    String letters = stem(column);
    return letters.length() > LONGEST_ABBREVIATION
        && noun.endsWith(letters.substring(letters.length() - LONGEST_ABBREVIATION))
        && isSpeltBy(noun, letters);
  }

  /** Whether the noun begins with the first letter, and has the others in this order. */
  private static boolean isSpeltBy(String noun, String letters) {
    int at = noun.regionMatches(0, letters, 0, 1) ? 0 : -1;
    for (int i = 1; at >= 0 && i < letters.length(); i++) {
      at = noun.indexOf(letters.charAt(i), at + 1);
    }
    return at >= 0;
  }

  /** Whether it is named like {@code user_id} or {@code invited_user}, for the noun user. */
  public static boolean isNamedAfter(Set<String> nouns, String column) {
    String stem = singular(stem(column));
    return nouns.stream().anyMatch(noun -> endsIn(stem, noun));
  }

  /** The ways to read the name as a table's: {@code billingaddress}, then {@code address}. */
  public static List<String> tableNounsIn(String column) {
    List<String> words = split(singular(stem(column)));
    return IntStream.range(0, words.size())
        .mapToObj(first -> String.join("", words.subList(first, words.size())))
        .toList();
  }
}
