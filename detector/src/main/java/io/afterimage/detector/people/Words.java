package io.afterimage.detector.people;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import io.afterimage.detector.subject.NameHeuristics;
import io.afterimage.tracker.change.TableShape;
import java.util.List;
import java.util.stream.IntStream;

/** What the names of tables and columns suggest. */
final class Words {
  private static final Splitter PARTS = Splitter.on('_').omitEmptyStrings();

  private Words() {}

  /** In lower case, joined by {@code _}. */
  static String of(String name) {
    return NameHeuristics.words(name);
  }

  /** The words of a table's name, each in the singular. */
  static List<String> nouns(TableShape table) {
    return PARTS.splitToStream(of(table.name().table())).map(NameHeuristics::singular).toList();
  }

  /** What a column may call the table: {@code shop_order} or {@code order}. */
  static List<String> endings(TableShape table) {
    List<String> nouns = nouns(table);
    return IntStream.range(0, nouns.size())
        .mapToObj(first -> String.join("_", nouns.subList(first, nouns.size())))
        .toList();
  }

  /** As {@code wp_users} is. */
  static boolean endsInPerson(TableShape table) {
    List<String> nouns = nouns(table);
    return !nouns.isEmpty() && NameHeuristics.isPerson(nouns.get(nouns.size() - 1));
  }

  /** As {@code user_entity} does. */
  static boolean mentionsPerson(TableShape table) {
    return NameHeuristics.mentionsPerson(table.name().table());
  }

  /** What one row of a table of people is called: {@code user} for both of the above. */
  static String noun(TableShape table) {
    List<String> nouns = Lists.reverse(nouns(table));
    return nouns.stream()
        .filter(NameHeuristics::isPerson)
        .findFirst()
        .orElse(nouns.isEmpty() ? "" : nouns.get(0));
  }

  /** As {@code owner_id} and {@code ownerid} are. */
  static boolean isLikeKey(String column) {
    return NameHeuristics.isKeyLike(column) || of(column).endsWith("id");
  }

  /** What a column is named after: {@code customer} for {@code customers_id}. */
  static String pointsAt(String column) {
    return of(column).equals("uid") ? "user" : NameHeuristics.singular(NameHeuristics.stem(column));
  }
}
