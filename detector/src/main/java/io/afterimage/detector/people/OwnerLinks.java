package io.afterimage.detector.people;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multiset;
import io.afterimage.detector.subject.CellValues;
import io.afterimage.detector.subject.NameHeuristics;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.change.Column;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.source.TableReader.ForeignKey;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the columns that lead from a table with personal values to the tables of people. */
final class OwnerLinks {
  /** So many tables of people are tried for a column that has no foreign key. */
  private static final int MOST_TRIED = 3;

  private static final int MOST_KINDS = 32;

  /** A kind goes into the draft, so it must be spelt as a class or a table is. */
  private static final Pattern KIND = Pattern.compile("[A-Za-z][\\w\\\\:.]{0,63}");

  private final Samples samples;
  private final Set<String> tableNouns = new HashSet<>();
  private final Multiset<String> firstWords = HashMultiset.create();
  private final Map<List<String>, ForeignKey> foreignKeys = new HashMap<>();
  private final Map<TableName, PeopleTable> byName = new HashMap<>();
  private final ListMultimap<String, PeopleTable> bySchema = ArrayListMultimap.create();
  private final ListMultimap<String, PeopleTable> byNoun = ArrayListMultimap.create();
  private final List<PeopleTable> declared = new ArrayList<>();

  OwnerLinks(Samples samples) {
    this.samples = samples;
    samples
        .foreignKeys()
        .forEach(key -> foreignKeys.put(List.of(key.table().toString(), key.column()), key));
    for (TableShape table : samples.tables()) {
      firstWords.add(Iterables.getFirst(Words.nouns(table), ""));
      tableNouns.addAll(Words.endings(table));
    }
  }

  /** Whether several tables' names begin with the word, as with {@code wp}. */
  boolean isNamespace(String word) {
    return firstWords.count(word) > 1;
  }

  /** Whether the column is named after some table, as {@code order_id} is. */
  boolean namesTable(String column) {
    return tableNouns.contains(Words.pointsAt(column));
  }

  void add(PeopleTable people) {
    byName.put(people.table().name(), people);
    bySchema.put(schemaOf(people.table()), people);
    byNoun.put(Words.noun(people.table()), people);
    if (people.declared != null) {
      declared.add(people);
    }
  }

  /** The tables of people that were added in this table's schema. */
  List<PeopleTable> beside(TableShape table) {
    return bySchema.get(schemaOf(table));
  }

  Optional<ForeignKey> foreignKey(TableShape table, String column) {
    return Optional.ofNullable(foreignKeys.get(List.of(table.toString(), column)));
  }

  /** Those that are named after their people come first. */
  List<OwnerLink> from(Sample sample, List<PersonalField> fields) {
    return sample.columns().stream()
        .filter(column -> sample.holdsText(column) || sample.typeOf(column) == Column.Type.NUMBER)
        .flatMap(
            column -> {
              List<OwnerLink> kinds = byKind(sample, column);
              return kinds.isEmpty() ? through(sample, column, fields).stream() : kinds.stream();
            })
        .sorted(Comparator.comparing(link -> !link.named()))
        .toList();
  }

  /** The key of a declared subject's own rows, as a link to them. */
  List<OwnerLink> ofOwnRows(Sample sample) {
    return declared.stream()
        .filter(people -> people.table().equals(sample.table()))
        .filter(people -> sample.table().indexOf(people.key()) >= 0)
        .map(people -> link(sample, sample.table().indexOf(people.key()), people))
        .toList();
  }

  /** Where a column beside it says which table the key is of, each kind of row is judged alone. */
  private List<OwnerLink> byKind(Sample sample, int column) {
    TableShape table = sample.table();
    String name = sample.nameOf(column);
    String kinds =
        DetailTables.kindColumnOf(table, name)
            .or(() -> listedKindColumn(table, name))
            .filter(Sample::canName)
            .orElse(null);
    if (kinds == null
        || foreignKey(table, name).isPresent()
        || targets(table)
            .anyMatch(
                people ->
                    isNamedAfter(name, people)
                        || lists(people, table, name, where -> !where.containsKey(kinds)))) {
      return List.of();
    }
    return sample.groupBy(table.indexOf(kinds)).entrySet().stream()
        .filter(rows -> KIND.matcher(rows.getKey()).matches())
        .limit(MOST_KINDS)
        .flatMap(rows -> ofKind(rows.getValue(), column, kinds, rows.getKey()).stream())
        .toList();
  }

  /**
   * Whatever it is called, {@code where: {kind: user}} shows that a column tells the kinds apart.
   */
  private Optional<String> listedKindColumn(TableShape table, String column) {
    return table.columns().stream()
        .map(Column::name)
        .filter(
            other ->
                declared.stream()
                    .anyMatch(
                        people ->
                            lists(
                                people,
                                table,
                                column,
                                where -> namesThem(where.get(other), people))))
        .findFirst();
  }

  /** A kind that names no table, such as the people's base class, may be theirs if the keys are. */
  private Optional<OwnerLink> ofKind(Sample rows, int column, String kinds, String kind) {
    TableShape table = rows.table();
    String name = rows.nameOf(column);
    String noun = NameHeuristics.nounOfKind(kind);
    List<PeopleTable> namesakes =
        targets(table)
            .filter(
                people ->
                    isCalled(noun, people)
                        || lists(people, table, name, where -> kind.equals(where.get(kinds))))
            .toList();
    boolean named = !namesakes.isEmpty();
    long keys = keysIn(rows, column).size();
    Stream<PeopleTable> possible =
        (named ? namesakes.stream() : declared.stream().filter(any -> !tableNouns.contains(noun)))
            .filter(
                people ->
                    people.declared == null || !people.declared.ignoresKeyIn(table + "." + name));
    return tried(possible, rows, column)
        .filter(link -> named || link.people().size() * 5L >= keys * 4)
        .findFirst()
        .map(link -> link.ofKind(Map.of(kinds, kind), named));
  }

  private Stream<PeopleTable> targets(TableShape table) {
    return Stream.concat(beside(table).stream(), declared.stream());
  }

  private Optional<OwnerLink> through(Sample sample, int column, List<PersonalField> fields) {
    TableShape table = sample.table();
    String name = sample.nameOf(column);
    ForeignKey key = foreignKey(table, name).orElse(null);
    PeopleTable certain =
        key == null
            ? declared.stream()
                .filter(people -> lists(people, table, name, where -> true))
                .findFirst()
                .orElse(null)
            : byName.get(key.target());
    if (certain != null || key != null) {
      return Optional.ofNullable(certain)
          .filter(people -> !people.table().equals(table))
          .filter(people -> key == null || key.targetColumn().equalsIgnoreCase(people.key()))
          .map(people -> link(sample, column, people));
    }
    String noun = Words.pointsAt(name);
    boolean ownKey = table.key().equals(List.of(name));
    if (!Words.isLikeKey(name)
        || (ownKey && Words.endsInPerson(table) && Words.noun(table).equals(noun))) {
      return Optional.empty();
    }
    List<PeopleTable> near = beside(table);
    Stream<PeopleTable> namesakes =
        Stream.concat(
            near.stream().filter(people -> isNamedAfter(name, people)), byNoun.get(noun).stream());
    long keys = keysIn(sample, column).size();
    return tried(namesakes, sample, column)
        .filter(link -> link.people().size() * 2L >= keys)
        .findFirst()
        .or(
            () ->
                tried(near.stream().filter(any -> !ownKey), sample, column)
                    .filter(link -> link.agreesOnAny(fields))
                    .findFirst());
  }

  private Stream<OwnerLink> tried(Stream<PeopleTable> targets, Sample sample, int column) {
    return targets
        .filter(people -> !people.table().equals(sample.table()))
        .filter(people -> !ignores(people, sample.table() + "." + sample.nameOf(column)))
        .distinct()
        .limit(MOST_TRIED)
        .map(people -> link(sample, column, people));
  }

  private OwnerLink link(Sample sample, int column, PeopleTable target) {
    TableShape table = target.table();
    Map<String, Set<String>> people = new HashMap<>();
    Set<String> keys = keysIn(sample, column);
    // Only by the primary key, so that no look-up can make the server read the whole table.
    boolean indexed = table.key().size() == 1 && table.key().get(0).equalsIgnoreCase(target.key());
    List<Row> rows =
        indexed ? samples.find(table, keys) : samples.of(table).map(Sample::rows).orElse(List.of());
    int key = table.indexOf(target.key());
    for (Row row : key < 0 ? List.<Row>of() : rows) {
      String text = row.text(key);
      if (text != null && keys.contains(text)) {
        people.put(
            text,
            target.own.stream()
                .map(field -> field.value(table, row))
                .filter(Objects::nonNull)
                .collect(toSet()));
      }
    }
    String name = sample.nameOf(column);
    boolean named = isNamedAfter(name, target) || sample.table().key().equals(List.of(name));
    return new OwnerLink(sample, column, target, named, Map.of(), people);
  }

  static Set<String> keysIn(Sample sample, int column) {
    return sample.rows().stream()
        .filter(row -> !CellValues.isEmpty(row.get(column)))
        .map(row -> requireNonNull(row.text(column)))
        .collect(toSet());
  }

  private static boolean isNamedAfter(String column, PeopleTable people) {
    return isCalled(Words.pointsAt(column), people);
  }

  private static boolean namesThem(@Nullable String kind, PeopleTable people) {
    return kind != null && isCalled(NameHeuristics.nounOfKind(kind), people);
  }

  private static boolean isCalled(String noun, PeopleTable people) {
    return noun.equals(Words.noun(people.table()))
        || noun.equals(String.join("_", Words.nouns(people.table())));
  }

  private static boolean lists(
      PeopleTable people, TableShape table, String column, Predicate<Map<String, String>> where) {
    return people.declared != null
        && people.declared.references().stream()
            .anyMatch(
                reference ->
                    reference.via() == null
                        && reference.column().matches(table.name(), column)
                        && where.test(reference.where()));
  }

  private static boolean ignores(PeopleTable people, String column) {
    return people.declared != null && people.declared.ignores(column);
  }

  static String schemaOf(TableShape table) {
    return table.name().source() + "." + table.name().schema();
  }
}
