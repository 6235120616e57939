package io.afterimage.detector.reference;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multiset;
import io.afterimage.detector.subject.NameHeuristics;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.change.TableShape;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads the names of one source's columns against the names of its tables. */
final class TableNames {
  private static final int SHORTEST_ABBREVIATION = 3;
  private static final int LONGEST_ABBREVIATION = 4;

  private final ListMultimap<String, TableShape> byNoun = ArrayListMultimap.create();
  private final ListMultimap<String, TableShape> byAbbreviation = ArrayListMultimap.create();

  /** The tables whose own key has a name of its own, such as {@code msg_id}, by that name. */
  private final ListMultimap<String, TableShape> byKey = ArrayListMultimap.create();

  private final Set<String> vocabulary = new HashSet<>();

  /** {@code numbered} says whether the server numbers a table's key of one column. */
  TableNames(Collection<TableShape> tables, Predicate<TableShape> numbered) {
    Set<String> names = new HashSet<>();
    Multiset<String> prefixes = HashMultiset.create();
    for (TableShape table : tables) {
      names.add(NameHeuristics.singular(table.name().table()));
      List<String> words = wordsOf(table);
      vocabulary.addAll(words);
      table.columns().forEach(column -> vocabulary.addAll(singularWords(column.name())));
      if (table.key().size() == 1) {
        String key = table.key().get(0);
        String keyWords = NameHeuristics.words(key);
        if (!NameHeuristics.stem(key).equals(keyWords)
            && (NameHeuristics.isOwnKey(table, key) || numbered.test(table))) {
          byKey.put(keyWords, table);
        }
      }
      for (int length = 1; length <= words.size(); length++) {
        prefixes.add(String.join("_", words.subList(0, length)));
      }
    }
    for (TableShape table : tables) {
      List<String> words = wordsOf(table);
      String noun = String.join("", words);
      byNoun.put(noun, table);
      // In wp_posts and active_storage_blobs, the first words are a namespace. In issue_assignees,
      // beside issue, they are not.
      for (int length = 1; length < words.size(); length++) {
        String prefix = String.join("_", words.subList(0, length));
        if (prefixes.count(prefix) < 2 || names.contains(NameHeuristics.singular(prefix))) {
          break;
        }
        byNoun.put(String.join("", words.subList(length, words.size())), table);
      }
      for (int length = SHORTEST_ABBREVIATION; length <= LONGEST_ABBREVIATION; length++) {
        if (words.size() == 1 && noun.length() > length) {
          byAbbreviation.put(noun.substring(0, length), table);
        }
      }
    }
  }

  /** What the tables with a key of their own are called. */
  Stream<String> nouns() {
    return byNoun.entries().stream()
        .filter(entry -> entry.getValue().key().size() == 1)
        .map(entry -> entry.getKey());
  }

  /** The table whose key a column such as {@code order_id} or {@code repo_id} is named after. */
  Optional<TableShape> namedBy(TableShape table, String column) {
    List<String> nouns = NameHeuristics.tableNounsIn(column);
    Stream<TableShape> abbreviated =
        NameHeuristics.isKeyLike(column)
            ? nouns.stream().flatMap(noun -> byAbbreviation.get(noun).stream())
            : Stream.of();
    return keyedBy(table, column)
        .or(
            () ->
                Stream.concat(nouns.stream().flatMap(noun -> beside(table, noun)), abbreviated)
                    .filter(other -> mayBeTarget(other, column))
                    .findFirst());
  }

  /**
   * The one table whose own key has this name, or the name in which this ends, as {@code
   * manager_staff_id} ends in {@code staff_id}. The longest such name counts.
   */
  Optional<TableShape> keyedBy(TableShape table, String column) {
    List<String> words = NameHeuristics.split(column);
    return IntStream.range(0, words.size())
        .mapToObj(first -> String.join("_", words.subList(first, words.size())))
        .map(name -> nearest(table, byKey.get(name)))
        .filter(owners -> !owners.isEmpty())
        .findFirst()
        .filter(owners -> owners.size() == 1)
        .map(owners -> owners.get(0));
  }

  /** Whether all its words occur in the names of tables and columns, so that it is no row's own. */
  boolean isInVocabulary(String name) {
    return vocabulary.containsAll(singularWords(name));
  }

  /** A table of assignees that has an {@code assignee_id} of its own is not where that leads. */
  private static boolean mayBeTarget(TableShape other, String column) {
    return other.key().size() == 1
        && (other.indexOf(column) < 0 || other.key().get(0).equalsIgnoreCase(column));
  }

  /** The table that a value such as {@code invoice} or {@code App\Invoice} names. */
  Optional<TableShape> namedByKind(TableShape table, String kind) {
    return allNamedByKind(table, kind).findFirst();
  }

  /** Whether the nearest tables that the value names are all others than the subject's. */
  boolean kindLeadsAwayFrom(Subject subject, TableShape table, String kind) {
    return namedByKind(table, kind).isPresent()
        && allNamedByKind(table, kind).noneMatch(other -> subject.table().matches(other.name()));
  }

  private Stream<TableShape> allNamedByKind(TableShape table, String kind) {
    return beside(table, NameHeuristics.nounOfKind(kind).replace("_", ""));
  }

  /** {@code scalar} is true for a column of single numbers, whose plural name counts something. */
  ColumnNameHint naming(Subject subject, TableShape table, String column, boolean scalar) {
    Set<String> nouns = NameHeuristics.nounsOf(subject);
    String words = NameHeuristics.words(column);
    String stem = NameHeuristics.stem(column);
    boolean keyLike = NameHeuristics.isKeyLike(column) || !stem.equals(words);
    if (NameHeuristics.isMeasure(words)) {
      return ColumnNameHint.MEASURE;
    }
    if (keyedBy(table, column).filter(owner -> isKeyOf(subject, owner)).isPresent()) {
      return words.equals(NameHeuristics.words(subject.key())) && !RowKinds.mayBeAnything(column)
          ? ColumnNameHint.SUBJECT
          : ColumnNameHint.QUALIFIED;
    }
    if (NameHeuristics.isNamedAfter(nouns, column)) {
      boolean contested =
          NameHeuristics.tableNounsIn(column).stream()
              .flatMap(
                  noun -> beside(table, noun).filter(other -> mayBeTarget(other, column)).limit(1))
              .anyMatch(other -> !subject.table().matches(other.name()));
      boolean plain =
          keyLike
              && !RowKinds.mayBeAnything(column)
              && nouns.contains(NameHeuristics.singular(stem));
      return plain && !contested ? ColumnNameHint.SUBJECT : ColumnNameHint.QUALIFIED;
    }
    if (keyLike
        && namedBy(table, column).filter(other -> isOther(subject, other, stem)).isPresent()) {
      return ColumnNameHint.OTHER_TABLE;
    }
    if (keyLike) {
      return NameHeuristics.isMeasure(stem) ? ColumnNameHint.MEASURE : ColumnNameHint.SOME_KEY;
    }
    return scalar && NameHeuristics.isPlural(words)
        ? ColumnNameHint.MEASURE
        : ColumnNameHint.NOTHING;
  }

  private static boolean isKeyOf(Subject subject, TableShape table) {
    return subject.table().matches(table.name())
        && table.key().get(0).equalsIgnoreCase(subject.key());
  }

  /** Beside {@code user_entity}, a {@code user_id} leads elsewhere only to a table of users. */
  private static boolean isOther(Subject subject, TableShape table, String stem) {
    String own = subject.table().text();
    List<String> words = NameHeuristics.split(own.substring(own.lastIndexOf('.') + 1));
    return !subject.table().matches(table.name())
        && (wordsOf(table).size() == 1
            || words.stream().noneMatch(word -> NameHeuristics.endsIn(stem, word)));
  }

  private Stream<TableShape> beside(TableShape table, String noun) {
    return nearest(table, byNoun.get(noun)).stream();
  }

  /** The tables in the same schema, or failing that all. */
  private static List<TableShape> nearest(TableShape table, List<TableShape> all) {
    List<TableShape> near =
        all.stream().filter(other -> other.name().schema().equals(table.name().schema())).toList();
    return near.isEmpty() ? all : near;
  }

  private static List<String> singularWords(String name) {
    return NameHeuristics.split(name).stream().map(NameHeuristics::singular).toList();
  }

  private static List<String> wordsOf(TableShape table) {
    return NameHeuristics.split(NameHeuristics.singular(table.name().table()));
  }
}
