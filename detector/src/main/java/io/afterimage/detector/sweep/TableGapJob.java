package io.afterimage.detector.sweep;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import io.afterimage.core.job.Job;
import io.afterimage.core.job.JobContext;
import io.afterimage.detector.erasure.ErasureIndex;
import io.afterimage.detector.position.StreamPositions;
import io.afterimage.detector.residue.Place;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.source.TableReader.Relation;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Covers the gaps of single tables by reading only those, whether or not a sweep is running. A
 * table that was dropped needs no reading. Whatever it cannot vouch for, it leaves to a sweep of
 * the whole source.
 */
public final class TableGapJob implements Job {
  private static final Duration LONGEST_REST = Duration.ofSeconds(10);
  private static final int ROUNDS = 5;

  private final Supplier<SiteSessions> sessions;
  private final ResidueSearch search;
  private final SweepCoverage sweeps;
  private final SweepRecorder recorder;
  private final ErasureIndex index;
  private final StreamPositions streams;

  /** By source, the relations as they were when this job last covered its gaps. */
  private final Map<String, TableVersions> seen = new HashMap<>();

  /** By source, a read that counts once the stream has come this far. */
  private final Map<String, Read> awaited = new HashMap<>();

  /** {@code head} is empty if nothing had to be read. */
  private record Read(CoverageSnapshot before, Map<String, Position> head) {}

  public TableGapJob(
      Supplier<SiteSessions> sessions,
      ResidueSearch search,
      SweepCoverage sweeps,
      SweepRecorder recorder,
      ErasureIndex index,
      StreamPositions streams) {
    this.sessions = sessions;
    this.search = search;
    this.sweeps = sweeps;
    this.recorder = recorder;
    this.index = index;
    this.streams = streams;
  }

  @Override
  public boolean run(JobContext context) {
    for (String source : sweeps.current().sites().keySet()) {
      CoverageSnapshot coverage = sweeps.current();
      Set<String> tables = coverage.tableGapsIn(source).keySet();
      if (awaited.containsKey(source)) {
        endUnlessBehind(source, context);
      } else if (!tables.isEmpty() && streams.reachable().containsKey(source)) {
        Stopwatch watch = Stopwatch.createStarted();
        Map<String, Position> head = index.watchesAnyone() ? read(source, tables, context) : null;
        if (head == null) {
          recorder.endTableGaps(source, coverage, false);
        } else {
          awaited.put(source, new Read(coverage, head));
          endUnlessBehind(source, context);
        }
        context.pause(Comparators.min(watch.elapsed(), LONGEST_REST));
      }
    }
    return false;
  }

  /** Only the stream has seen the rows that moved during the read. */
  private void endUnlessBehind(String source, JobContext context) {
    Read read = requireNonNull(awaited.get(source));
    if (streams.awaitBriefly(read.head, context).isEmpty()) {
      recorder.endTableGaps(
          source,
          read.before,
          read.head.isEmpty() || streams.hasPassed(source, read.head.get(source)));
      awaited.remove(source);
    }
  }

  /**
   * A table may have another name by now, so those that no sweep knows are read too. Returns the
   * {@link Read#head}, or null if only a sweep will do.
   */
  private @Nullable Map<String, Position> read(
      String source, Set<String> tables, JobContext context) {
    TableVersions swept = recorder.versions(source);
    TableVersions known = seen.getOrDefault(source, swept);
    Predicate<Relation> hasGap = relation -> tables.contains(relation.shape().toString());
    try (SiteSessions sites = sessions.get()) {
      List<Relation> relations = sites.relations(source);
      if (tables.stream().anyMatch(search::isSubjectsTable)
          || relations.stream().filter(hasGap).anyMatch(this::needsSweep)) {
        return null;
      }
      List<Relation> unread =
          relations.stream().filter(hasGap.or(one -> !swept.has(one) && !known.has(one))).toList();
      if (!searchAll(sites, source, unread, context)) {
        return null;
      }
      Map<String, Position> head = unread.isEmpty() ? Map.of() : streams.heads(source::equals);
      if (!unread.isEmpty() && head.isEmpty() && !streams.hasPassed(source, null)) {
        return null;
      }
      seen.put(source, TableVersions.of(relations));
      return head;
    } catch (UnreadableException e) {
      return null;
    }
  }

  /** Only a sweep works out anew which values living people have, and asks what is open. */
  private boolean needsSweep(Relation relation) {
    return !search.layoutOf(relation).subjects().isEmpty()
        || !search.questionsIn(relation).isEmpty();
  }

  /** A relation that is gone after its read may have been renamed, which keeps its version. */
  private boolean searchAll(
      SiteSessions sites, String source, List<Relation> relations, JobContext context)
      throws UnreadableException {
    List<Relation> unread = relations;
    for (int round = 0; round < ROUNDS && !unread.isEmpty(); round++) {
      List<Relation> failed = unread.stream().filter(one -> !search(sites, one, context)).toList();
      List<Relation> listed = sites.listAgain(source);
      TableVersions present = TableVersions.of(listed);
      if (failed.stream().anyMatch(present::has)) {
        return false;
      }
      Set<String> gone =
          unread.stream().filter(one -> !present.has(one)).map(Relation::version).collect(toSet());
      unread = listed.stream().filter(one -> gone.contains(one.version())).toList();
    }
    return unread.isEmpty();
  }

  /** Returns whether all was searched, but for columns that verdicts name as unreadable already. */
  private boolean search(SiteSessions sites, Relation relation, JobContext context) {
    if (search.layoutOf(relation).isIgnored()) {
      return true;
    }
    List<NotChecked> named = sweeps.current().site(relation.shape().name().source()).leftOut();
    ChunkReader reader = search.reader(sites, context);
    String cursor = null;
    try {
      do {
        ChunkReader.Chunk chunk = reader.search(relation, cursor);
        recorder.saveFound(Place.of(relation.shape()), chunk.found());
        if (!chunk.found().passedOver().isEmpty() || !named.containsAll(chunk.found().opaque())) {
          return false;
        }
        cursor = chunk.next();
      } while (cursor != null);
      return true;
    } catch (UnreadableException e) {
      return false;
    }
  }
}
