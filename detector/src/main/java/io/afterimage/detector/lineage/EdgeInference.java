package io.afterimage.detector.lineage;

import io.afterimage.detector.lineage.ColumnOverlap.Copies;
import io.afterimage.detector.lineage.ColumnOverlap.KeyColumn;
import io.afterimage.detector.lineage.ColumnOverlap.Keys;
import io.afterimage.detector.subject.NameHeuristics;
import io.afterimage.rules.Identifier;
import io.afterimage.rules.IdentifierKind;
import io.afterimage.rules.Subject;
import io.afterimage.rules.TableName;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Decides when an overlap is more than chance. The thresholds are listed in docs/lineage.md. */
final class EdgeInference {
  private static final int FEW = 2;
  private static final int SEVERAL = 3;
  private static final int MANY = 8;
  private static final double MOST = 0.8;
  private static final double CHANCE = 1e-6;

  private final Subject subject;
  private final PeopleFilter people;
  private final TableCatalog catalog;
  private final Set<String> nouns;

  EdgeInference(Subject subject, PeopleFilter people, TableCatalog catalog) {
    this.subject = subject;
    this.people = people;
    this.catalog = catalog;
    nouns = NameHeuristics.nounsOf(subject);
  }

  /** The column that mostly holds the key of the person whose identifier is in the same row. */
  Optional<KeyColumn> keyColumn(Copies copies) {
    return copies.keyColumns.entrySet().stream()
        .filter(
            entry ->
                entry.getValue() * 2 > copies.hits
                    && entry.getValue() >= (isNamed(entry.getKey().label()) ? FEW : SEVERAL))
        .max(
            Map.Entry.<KeyColumn, Integer>comparingByValue()
                .thenComparing(entry -> isNamed(entry.getKey().label()))
                .thenComparing(entry -> NameHeuristics.isKeyLike(entry.getKey().label())))
        .map(Map.Entry::getKey);
  }

  /** The evidence that the column copies the identifier, if there is enough. */
  Optional<String> copy(String label, Identifier identifier, Copies copies) {
    String what = "the " + identifier.name() + " of ";
    Optional<KeyColumn> beside = keyColumn(copies);
    if (beside.isPresent()) {
      return Optional.of(
          what
              + copies.keyColumns.get(beside.get())
              + " people, each beside their key in "
              + beside.get().target().column());
    }
    double coverage = people.coverage();
    boolean name = identifier.kind() == IdentifierKind.NAME;
    int least = coverage > MOST ? FEW : name ? MANY : SEVERAL;
    if (copies.rareHits >= least
        && copies.rareHits >= copies.rareValues * coverage * (name ? 0.6 : 0.25)) {
      return Optional.of(
          what + copies.rareHits + " people, among " + copies.rareValues + " such values");
    }
    String own = NameHeuristics.words(identifier.name());
    boolean namesake =
        !own.equals("name") && NameHeuristics.endsIn(NameHeuristics.words(label), own);
    return namesake && copies.hits >= MANY && copies.hits >= copies.values * coverage * MOST
        ? Optional.of(what + copies.hits + " people, in a column named after it")
        : Optional.empty();
  }

  /**
   * Whether a name in this copy may be somebody else's. That is so if no key ties the rows to the
   * subject, and they have people of their own: by the table's name, by their e-mail addresses, or
   * by names that none of the subject's people has.
   */
  boolean mayHoldNamesakes(EdgeTarget column, Identifier identifier, Copies copies) {
    TableName table = column.table();
    if (identifier.kind() != IdentifierKind.NAME
        || table == null
        || copies.keyColumns.entrySet().stream()
            .anyMatch(key -> key.getValue() * 2 > copies.hits && mayRefer(key.getKey().target()))) {
      return false;
    }
    return NameHeuristics.mentionsPerson(table.table())
        || copies.hitsBesideEmail * 2 > copies.hits
        || (copies.rareValues >= MANY
            && copies.rareHits < copies.rareValues * people.coverage() * MOST);
  }

  /** The evidence that the column refers to the subject, from its own name and values. */
  Optional<String> reference(EdgeTarget column, String label, Keys keys) {
    if (keys.hits < FEW || !mayRefer(column)) {
      return Optional.empty();
    }
    String what = "the key of " + keys.hits + " people among " + keys.values + " values, ";
    boolean most = keys.hits >= keys.values * MOST;
    if (keys.unique >= FEW && keys.unique >= keys.values * people.coverage() * 0.25) {
      return Optional.of(what + "and such keys are unique");
    }
    double density = (keys.neighbours + 1.0) / (keys.numbers + 2.0);
    if (most
        && keys.numbers >= keys.hits
        && density <= 0.5
        && Math.pow(density, keys.hits) < CHANCE) {
      return Optional.of(what + "though few such numbers are keys");
    }
    if (!most || catalog.hasNearer(column, NameHeuristics.stem(label), subject)) {
      return Optional.empty();
    }
    return isNamed(label)
        ? Optional.of(what + "in a column named after the subject")
        : Optional.empty();
  }

  boolean mayRefer(EdgeTarget column) {
    return !catalog.pointsElsewhere(column, subject);
  }

  /** Whether it is named like {@code user_id} or {@code invited_user}, for the subject user. */
  boolean isNamed(String label) {
    return NameHeuristics.isNamedAfter(nouns, label);
  }
}
