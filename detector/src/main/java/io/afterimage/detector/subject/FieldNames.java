package io.afterimage.detector.subject;

import java.util.Set;
import java.util.regex.Pattern;

/**
 * The names of fields inside values: {@code author}, the part {@code u/}, the prefix {@code u#},
 * and {@code user~} for a noun in a sentence.
 */
public final class FieldNames {
  private static final String OBJECTS_ID = ".id";

  private static final Pattern PLAIN = Pattern.compile("#\\d*|[^\\d#]+#?");

  private FieldNames() {}

  /** A name with a digit in it, such as {@code sku123}, is data and not part of a schema. */
  public static boolean isPlain(String field) {
    return PLAIN.matcher(field).matches();
  }

  /** Any document has {@code values}, whether or not a table is called so. */
  public static boolean namesTable(String word, Set<String> tableNouns) {
    return NameHeuristics.tableNounsIn(word).stream()
        .anyMatch(noun -> !noun.equals("value") && tableNouns.contains(noun));
  }

  /** Whether it names a number by the word or the letters before it. */
  public static boolean isPart(String field) {
    return field.length() > 1 && (field.endsWith("/") || field.endsWith("#") || isProse(field));
  }

  public static boolean isProse(String field) {
    return field.endsWith("~");
  }

  /** Whether it is the id of a named object, as {@code author.id} is. */
  public static boolean isObjectsId(String field) {
    return field.length() > OBJECTS_ID.length() && field.endsWith(OBJECTS_ID);
  }

  /** The name without the ending that marks a part, or an object's id. */
  public static String wordOf(String field) {
    if (isObjectsId(field)) {
      return field.substring(0, field.length() - OBJECTS_ID.length());
    }
    return isPart(field) ? field.substring(0, field.length() - 1) : field;
  }

  /** {@code m______/} for {@code marisol/}: what is stored and shown of a name that may be data. */
  public static String masked(String field) {
    String word = wordOf(field);
    return word.charAt(0) + "_".repeat(word.length() - 1) + field.substring(word.length());
  }

  /** What it calls a person: {@code poster} for {@code posterId} and for {@code posters/}. */
  public static String roleOf(String name) {
    return NameHeuristics.singular(NameHeuristics.stem(wordOf(name)));
  }
}
