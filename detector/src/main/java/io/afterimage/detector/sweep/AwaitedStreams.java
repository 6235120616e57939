package io.afterimage.detector.sweep;

import com.google.common.collect.ImmutableSetMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.SetMultimap;
import io.afterimage.detector.position.StreamPositions;
import io.afterimage.tracker.change.Position;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What sweeps have read, and that counts only once a stream that is behind has caught up with it.
 * Sweeping goes on meanwhile. Both lists are oldest first.
 */
record AwaitedStreams(List<Outcome> outcomes, List<Sharing> sharings) {
  static final AwaitedStreams NONE = new AwaitedStreams(List.of(), List.of());

  /**
   * One source's part of a pass.
   *
   * @param head where its log ended when the pass did; null if that is not known
   */
  record Outcome(
      String source,
      @Nullable Position head,
      SweepPass pass,
      List<String> places,
      long tookMillis) {
    CoverageSnapshot addTo(CoverageSnapshot coverage, Instant now) {
      SetMultimap<String, String> listed =
          ImmutableSetMultimap.<String, String>builder().putAll(source, places).build();
      return coverage.afterPass(pass, listed, now, Duration.ofMillis(tookMillis));
    }
  }

  /** A sweep had read a subject's table in full when the logs that may show it ended here. */
  record Sharing(String subject, int sweep, Map<String, Position> heads) {}

  Set<String> sources() {
    return outcomes.stream().map(Outcome::source).collect(Collectors.toSet());
  }

  /** The coverage as it will be, by which further sweeps are planned. */
  CoverageSnapshot addTo(CoverageSnapshot coverage, Instant now) {
    CoverageSnapshot later = coverage;
    for (Outcome outcome : outcomes) {
      later = outcome.addTo(later, now);
    }
    return later;
  }

  AwaitedStreams with(Outcome next) {
    boolean whole = next.pass.covers(next.source, UnreadPart.WHOLE);
    return new AwaitedStreams(
        append(outcomes, next, one -> whole && one.source.equals(next.source)), sharings);
  }

  AwaitedStreams with(Sharing next) {
    return new AwaitedStreams(
        outcomes, append(sharings, next, one -> one.subject.equals(next.subject)));
  }

  /**
   * The oldest of those that it supersedes stays, or a stream that is always behind would pass
   * none.
   */
  private static <T> List<T> append(List<T> earlier, T next, Predicate<T> superseded) {
    List<T> dropped = earlier.stream().filter(superseded).skip(1).toList();
    return Stream.concat(earlier.stream().filter(one -> !dropped.contains(one)), Stream.of(next))
        .toList();
  }

  /** The outcomes and sharings whose streams have passed them, or have stopped. */
  AwaitedStreams over(StreamPositions streams) {
    return new AwaitedStreams(
        upToLast(
            outcomes,
            one -> one.head == null || streams.behind(Map.of(one.source, one.head)).isEmpty(),
            (one, other) -> one.source.equals(other.source)),
        upToLast(
            sharings,
            one -> streams.behind(one.heads).isEmpty(),
            (one, other) -> one.subject.equals(other.subject)));
  }

  /** Each takes the earlier ones along, whose positions may be of a log that has begun anew. */
  private static <T> List<T> upToLast(List<T> all, Predicate<T> isOver, BiPredicate<T, T> alike) {
    List<T> over = new ArrayList<>();
    for (T one : Lists.reverse(all)) {
      if (over.stream().anyMatch(later -> alike.test(one, later)) || isOver.test(one)) {
        over.add(0, one);
      }
    }
    return over;
  }

  AwaitedStreams without(AwaitedStreams over) {
    return new AwaitedStreams(
        outcomes.stream().filter(one -> !over.outcomes.contains(one)).toList(),
        sharings.stream().filter(one -> !over.sharings.contains(one)).toList());
  }
}
