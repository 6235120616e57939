package io.afterimage.detector.reference;

import io.afterimage.detector.subject.NameHeuristics;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.change.TableShape;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Compares the numbers in a table's own key with the people's keys. The two are the same if the
 * table hands the keys out, as one of {@code parties} does for people and firms, or if it has one
 * row for each person. Each answer is a phrase with no row value in it.
 */
final class SharedKeys {
  private static final double CHANCE = 1e-4;

  private final SampledSubjectKeys people;
  private final TableShape table;
  private final KeySampleReader.Rows sample;
  private final NavigableMap<Long, Row> byNumber = new TreeMap<>();

  /** The rows that have a living person's key. */
  private final List<Row> living = new ArrayList<>();

  /** The rows whose numbers lie among the keys, and are nobody's. */
  private final List<Row> between = new ArrayList<>();

  SharedKeys(SampledSubjectKeys people, TableShape table, int column, KeySampleReader.Rows sample) {
    this.people = people;
    this.table = table;
    this.sample = sample;
    for (Row row : sample.rows()) {
      if (row.get(column) instanceof Number number && number.longValue() > 0) {
        byNumber.put(number.longValue(), row);
      }
    }
    byNumber.forEach(
        (number, row) -> {
          if (people.isLiving(number)) {
            living.add(row);
          } else if (people.surround(number) && !people.isErased(number)) {
            between.add(row);
          }
        });
  }

  /** Evidence that it numbers people and other things alike, whoever else its rows belong to. */
  Optional<String> asTheirSource(KeySampleReader source) throws SQLException {
    if (between.size() < KeyDecision.SEVERAL || !holdsEveryKey()) {
      return Optional.empty();
    }
    for (int column = 0; column < table.columns().size(); column++) {
      if (marksPeople(column)) {
        return Optional.of(
            "it has every key, and %s sets those rows apart from the others"
                .formatted(table.columns().get(column).name()));
      }
    }
    for (TableShape other : source.tables()) {
      if (!other.equals(table) && takesTheRest(other, source)) {
        return Optional.of("it has every key, and the numbers between them are those of " + other);
      }
    }
    return Optional.empty();
  }

  /**
   * Evidence that each row is one person's, in a table where no other column says whose it is.
   *
   * @param namedAsOwn the key is named {@code id} or after the table
   * @param generated the server could have numbered it
   */
  Optional<String> asOneRowEach(ValueCounts counts, boolean namedAsOwn, boolean generated) {
    if (namedAsOwn && keepsUp(counts, generated)) {
      return Optional.of(KeyDecision.share(counts) + ", and it keeps up with the people's keys");
    }
    return generated ? despiteItsCounter(counts).or(() -> byItsGaps(counts)) : byItsGaps(counts);
  }

  /**
   * Whether an {@code id} that the application sets follows the people's keys. It may do so under
   * AUTO_INCREMENT too, and a table of {@code profiles} must belong to somebody, even where it goes
   * on past the keys.
   */
  private boolean keepsUp(ValueCounts counts, boolean generated) {
    boolean details = NameHeuristics.isNamedLikeDetails(table);
    boolean inStep =
        counts.areMostlyKeys()
            && (counts.highest() == 0 || people.endWith(counts.highest(), sample.total()));
    return counts.keys() >= KeyDecision.SEVERAL
        && (inStep || (details && counts.ahead() > 0 && counts.mayBeMostlyKeys()))
        && (details || !generated);
  }

  /** Evidence that a key which the server could number is still the person's. */
  private Optional<String> despiteItsCounter(ValueCounts counts) {
    if (counts.keys() < KeyDecision.SEVERAL || byNumber.isEmpty()) {
      return Optional.empty();
    }
    long last = byNumber.lastKey();
    if (holdsEveryKey() && people.areSetByApplication() && people.couldEndAt(last)) {
      return Optional.of("it has every key, and the subject's table does not number its own rows");
    }
    boolean unlikelyEnd = between.size() >= KeyDecision.SEVERAL || last > SampledSubjectKeys.SMALL;
    if (holdsEveryKey() && people.endAt(last) && unlikelyEnd) {
      return Optional.of("it has every key, and ends at the same number");
    }
    return hasGaps() && counts.areMostlyKeys() && people.endWith(last, sample.total())
        ? Optional.of(KeyDecision.share(counts) + ", and it skips numbers to keep up with them")
        : Optional.empty();
  }

  /** Evidence from numbers that are missing both here and among the people. */
  private Optional<String> byItsGaps(ValueCounts counts) {
    return counts.keys() >= KeyDecision.MANY
            && counts.keys() == counts.distinct()
            && hasGaps()
            && people.chanceOfKeys(byNumber.firstKey(), byNumber.lastKey(), counts.keys()) < CHANCE
        ? Optional.of(KeyDecision.share(counts) + ", and it skips every number that is none")
        : Optional.empty();
  }

  /** Whether it leaves out a tenth of the numbers up to its last, as a counter seldom does. */
  private boolean hasGaps() {
    return !byNumber.isEmpty() && sample.total() < 0.9 * people.stepsUpTo(byNumber.lastKey());
  }

  /** A sample has the two ends of a table, so its widest gap may be no gap in the table. */
  private boolean holdsEveryKey() {
    if (living.size() < KeyDecision.MANY) {
      return false;
    }
    int missing = people.livingBetween(byNumber.lastKey(), Long.MAX_VALUE);
    int inWidest = 0;
    long widest = 0;
    long previous = 0;
    for (long number : byNumber.keySet()) {
      int skipped = people.livingBetween(previous, number);
      missing += skipped;
      if (previous > 0 && number - previous > widest) {
        widest = number - previous;
        inWidest = skipped;
      }
      previous = number;
    }
    missing -= sample.total() == byNumber.size() ? 0 : inWidest;
    return missing * 20 <= living.size();
  }

  /** Whether all people have one value here, and too many rows between them another for chance. */
  private boolean marksPeople(int column) {
    Set<Optional<String>> theirs = new HashSet<>();
    living.forEach(row -> theirs.add(Optional.ofNullable(row.text(column))));
    if (theirs.size() > 1) {
      return false;
    }
    long others =
        between.stream()
            .filter(row -> !theirs.contains(Optional.ofNullable(row.text(column))))
            .count();
    double chance = 1;
    for (int i = 0; i < others; i++) {
      chance *= (between.size() - i) / (double) (between.size() + living.size() - i);
    }
    return chance < CHANCE;
  }

  /** Whether the other table's keys lie between the people's, and the two end where this does. */
  private boolean takesTheRest(TableShape other, KeySampleReader source) throws SQLException {
    long last = byNumber.lastKey();
    if (other.key().size() != 1
        || Math.abs(Math.max(source.highestKey(other), people.highest()) - last) > 1 + last / 100) {
      return false;
    }
    NavigableMap<Long, Row> others =
        new SharedKeys(people, other, other.indexOf(other.key().get(0)), source.rows(other))
            .byNumber;
    return others.keySet().stream().filter(people::surround).count() >= KeyDecision.MANY
        && others.keySet().stream().noneMatch(people::has)
        && people.livingBetween(others.firstKey(), others.lastKey()) >= KeyDecision.SEVERAL;
  }
}
