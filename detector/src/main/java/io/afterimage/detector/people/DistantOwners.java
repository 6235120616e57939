package io.afterimage.detector.people;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.SetMultimap;
import io.afterimage.rules.ColumnName;
import io.afterimage.rules.NamePattern;
import io.afterimage.rules.Reference;
import io.afterimage.rules.Subject;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.change.Column;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.source.TableReader.ForeignKey;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds whose a row is where none of its columns refers to people: a card may refer to an account
 * that does, or a row of the person's may refer to the card.
 */
final class DistantOwners {
  /** How many steps a table may be from the people's own. */
  private static final int FARTHEST = 3;

  private static final int MOST_STEPS = 8;
  private static final Column OWNER = new Column("(owner)", Column.Type.TEXT);

  /**
   * A column of one table, and the column of another that has the same values.
   *
   * @param outward it is the first that refers to the second
   */
  record Step(String column, TableShape other, String otherColumn, boolean outward) {
    ColumnName otherName() {
      return nameOf(other, otherColumn);
    }
  }

  /**
   * One way from a table to people.
   *
   * @param owner its sample has each row once for each person, whose key is in a further column
   */
  record Route(Step step, OwnerLink owner) {
    Subject subject() {
      return requireNonNull(owner.target().declared);
    }

    boolean mayOwn(PersonalField code) {
      return !(step.outward && code.columns().contains(step.column))
          && !code.values(owner.sample()).isEmpty()
          && owner.hasOnePersonEach(code);
    }

    /** {@code taken} are the names of the subjects. */
    PeopleSurvey.Claim claim(PersonalField code, Set<String> taken) {
      boolean via = step.other.equals(owner.target().table());
      Reference reference =
          new Reference(
              nameOf(owner.sample().table(), step.column),
              null,
              List.of(code.identifier()),
              code.where(),
              via ? step.otherName() : null);
      if (via) {
        return new PeopleSurvey.ReferredIdentifier(subject().name(), List.of(reference), false);
      }
      String name = String.join("_", Words.nouns(step.other));
      while (name.isEmpty() || taken.contains(name)) {
        name += "_row";
      }
      return new PeopleSurvey.ThroughTable(subject().name(), name, step.otherName(), reference);
    }
  }

  private final Samples samples;
  private final OwnerLinks links;
  private final ListMultimap<TableName, Step> steps = ArrayListMultimap.create();
  private final Map<TableName, Integer> distances = new HashMap<>();

  DistantOwners(Samples samples, OwnerLinks links, DetailTables details) {
    this.samples = samples;
    this.links = links;
    findSteps();
    for (TableShape table : samples.tables()) {
      if (details.includes(table)) {
        distances.put(table.name(), details.isSubjects(table) ? 0 : 1);
      }
    }
    for (int distance = 0; distance < FARTHEST; distance++) {
      for (TableShape table : samples.tables()) {
        if (distanceOf(table) == distance) {
          for (Step step : steps.get(table.name())) {
            distances.putIfAbsent(step.other.name(), distance + 1);
          }
        }
      }
    }
  }

  /** By the catalog alone. */
  boolean mayReachPeople(TableShape table) {
    return distances.containsKey(table.name());
  }

  List<Route> from(Sample sample) {
    int distance = distanceOf(sample.table());
    return steps.get(sample.table().name()).stream()
        .filter(step -> distanceOf(step.other) < distance)
        // A column that refers to the people's own table is for OwnerLinks to judge.
        .filter(step -> !step.outward || distanceOf(step.other) > 0)
        .sorted(Comparator.comparing(step -> !step.outward))
        .limit(MOST_STEPS)
        .flatMap(
            step ->
                otherRows(sample, step).stream()
                    .flatMap(this::ownersOf)
                    .flatMap(next -> join(sample, step, next).stream()))
        .toList();
  }

  private int distanceOf(TableShape table) {
    return distances.getOrDefault(table.name(), Integer.MAX_VALUE);
  }

  private Optional<Sample> otherRows(Sample sample, Step step) {
    if (!step.outward || !step.other.key().equals(List.of(step.otherColumn))) {
      return samples.of(step.other);
    }
    Set<String> keys = OwnerLinks.keysIn(sample, sample.table().indexOf(step.column));
    return Optional.of(new Sample(step.other, samples.find(step.other, keys)));
  }

  private Stream<OwnerLink> ownersOf(Sample sample) {
    List<OwnerLink> near =
        distanceOf(sample.table()) == 0 ? links.ofOwnRows(sample) : links.from(sample, List.of());
    return near.isEmpty()
        ? from(sample).stream().map(Route::owner)
        : near.stream().filter(link -> link.target().declared != null);
  }

  /** Rows that people refer to are things of nobody's, as products are, if most have no owner. */
  private static Optional<Route> join(Sample sample, Step step, OwnerLink next) {
    SetMultimap<String, String> owners = HashMultimap.create();
    int otherColumn = step.other.indexOf(step.otherColumn);
    for (Row row : next.sample().rows()) {
      String key = row.text(next.column());
      if (key != null && next.people().containsKey(key) && row.text(otherColumn) != null) {
        owners.put(row.text(otherColumn), key);
      }
    }
    TableShape table = sample.table();
    int column = table.indexOf(step.column);
    if (!step.outward && !Trait.most(sample.rows(), row -> owners.containsKey(row.text(column)))) {
      return Optional.empty();
    }
    List<Row> rows = new ArrayList<>();
    for (Row row : sample.rows()) {
      owners.get(row.text(column)).forEach(key -> rows.add(withOwner(row, key)));
    }
    List<Column> columns = Stream.concat(table.columns().stream(), Stream.of(OWNER)).toList();
    Sample owned = new Sample(new TableShape(table.name(), columns, table.key()), rows);
    return Optional.of(
        new Route(
            step,
            new OwnerLink(
                owned, columns.size() - 1, next.target(), false, Map.of(), next.people())));
  }

  private static Row withOwner(Row row, String key) {
    return new Row(
        IntStream.rangeClosed(0, row.size())
            .mapToObj(column -> column < row.size() ? row.get(column) : key)
            .toArray());
  }

  /** A step is a foreign key, or a column that is named after a table of its schema. */
  private void findSteps() {
    Map<TableName, TableShape> byName = new HashMap<>();
    Map<List<String>, TableShape> byNoun = new HashMap<>();
    List<TableShape> tables =
        samples.tables().stream()
            .filter(table -> NamePattern.canSpell(table.toString()))
            .sorted(Comparator.comparing(table -> table.name().table().length()))
            .toList();
    for (TableShape table : tables) {
      byName.put(table.name(), table);
      if (TableProfile.hasKey(table)) {
        Words.endings(table).forEach(noun -> byNoun.putIfAbsent(inSchemaOf(table, noun), table));
      }
    }
    for (TableShape table : tables) {
      for (Column column : table.columns()) {
        String name = column.name();
        ForeignKey key = links.foreignKey(table, name).orElse(null);
        if (key != null) {
          Optional.ofNullable(byName.get(key.target()))
              .ifPresent(target -> addSteps(table, name, target, key.targetColumn()));
        } else if (Words.isLikeKey(name)) {
          Optional.ofNullable(byNoun.get(inSchemaOf(table, Words.pointsAt(name))))
              .ifPresent(target -> addSteps(table, name, target, target.key().get(0)));
        }
      }
    }
  }

  private void addSteps(TableShape table, String column, TableShape target, String key) {
    if (Sample.canName(column) && Sample.canName(key) && target.indexOf(key) >= 0) {
      steps.put(table.name(), new Step(column, target, key, true));
      steps.put(target.name(), new Step(key, table, column, false));
    }
  }

  private static List<String> inSchemaOf(TableShape table, String noun) {
    return List.of(OwnerLinks.schemaOf(table), noun);
  }

  private static ColumnName nameOf(TableShape table, String column) {
    return new ColumnName(new NamePattern(table.toString()), column);
  }
}
