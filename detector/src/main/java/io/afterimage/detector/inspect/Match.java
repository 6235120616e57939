package io.afterimage.detector.inspect;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One erased person in one row or store entry. It holds no value.
 *
 * @param details a sentence for each identifier, with its form
 * @param signs a fingerprint of each thing that counts, whichever column holds it
 * @param byKey it stands whatever living subjects turn out to share
 * @param retainedUntil when a retained part becomes residue, in epoch milliseconds
 * @param possible for a sure match, what may be the person's in the row's other columns
 */
public record Match(
    int erasure,
    Grade grade,
    List<String> columns,
    List<String> details,
    Set<Long> signs,
    boolean byKey,
    long retainedUntil,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Match possible) {
  public static final long NEVER = Long.MAX_VALUE;
  private static final int MOST_JOINED = 20;

  /** This and another of the same grade, as one. What is only possible beside them is left out. */
  public Match with(Match other) {
    return new Match(
        erasure,
        grade,
        union(columns, other.columns),
        union(details, other.details),
        Set.copyOf(Sets.union(signs, other.signs)),
        byKey || other.byKey,
        retainedUntil,
        null);
  }

  /** The same, but doubted for this reason. */
  public Match onlyPossible(String reason) {
    return new Match(erasure, Grade.POSSIBLE, columns, details, signs, byKey, retainedUntil, null)
        .withDetail(reason);
  }

  /** The same, but allowed to stay until then. */
  public Match retained(Instant until) {
    return new Match(
        erasure, Grade.RETAINED, columns, details, signs, byKey, until.toEpochMilli(), null);
  }

  private static List<String> union(List<String> some, List<String> more) {
    return some.containsAll(more)
        ? some
        : Stream.concat(some.stream(), more.stream()).distinct().limit(MOST_JOINED).toList();
  }

  /** Whether the row's later match, if any, lacks something that this has. */
  public boolean shrinksTo(@Nullable Match later) {
    return later == null
        || later.grade != grade
        || !later.columns.containsAll(columns)
        || (possible != null && possible.shrinksTo(later.possible));
  }

  public Match withDetail(String sentence) {
    List<String> all = Stream.concat(details.stream(), Stream.of(sentence)).toList();
    return new Match(erasure, grade, columns, all, signs, byKey, retainedUntil, possible);
  }

  /** The same with other names for its columns, also in its sentences. */
  Match renamed(UnaryOperator<String> rename) {
    Map<String, String> names = Maps.toMap(columns, rename::apply);
    List<String> sentences = new ArrayList<>(details);
    // The longest first, since one name may be a part of another.
    columns.stream()
        .sorted(Comparator.comparingInt(String::length).reversed())
        .forEach(
            column ->
                sentences.replaceAll(
                    text -> text.replace(column, requireNonNull(names.get(column)))));
    return new Match(
        erasure,
        grade,
        names.values().stream().distinct().toList(),
        sentences.stream().distinct().toList(),
        signs,
        byKey,
        retainedUntil,
        possible == null ? null : possible.renamed(rename));
  }

  boolean isPossibleIn(String column) {
    return (grade == Grade.POSSIBLE && columns.contains(column))
        || (possible != null && possible.isPossibleIn(column));
  }

  /** Whether this has something that the row's earlier match, if any, lacked. */
  public boolean exceeds(@Nullable Match earlier) {
    return earlier == null || !earlier.signs.containsAll(signs);
  }
}
