package io.afterimage.detector.position;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import com.google.common.collect.Maps;
import io.afterimage.core.Problem;
import io.afterimage.core.job.JobContext;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.source.Database;
import io.afterimage.tracker.stream.StreamStatus;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Where each source's log ends, and how far its stream has come. */
public final class StreamPositions {
  private static final Logger LOG = LoggerFactory.getLogger(StreamPositions.class);

  /** For how long a job waits for a stream, before it turns to other work. */
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  /** By source, a head that was waited for in vain. */
  private final Map<String, Position> overdue = new ConcurrentHashMap<>();

  /** By source, how far its log is known to reach, and where its stream last was. */
  private final Map<String, Position> ends = new ConcurrentHashMap<>();

  private final Map<String, Position> lastSeen = new HashMap<>();

  private final Map<String, Database> databases;
  private final Supplier<List<StreamStatus>> statuses;

  public StreamPositions(Map<String, Database> databases, Supplier<List<StreamStatus>> statuses) {
    this.databases = databases;
    this.statuses = statuses;
  }

  /** Where the log ends, for each source that answers. */
  public Map<String, Position> heads() {
    return heads(source -> true);
  }

  /** The sources that are not paused, and whose stream is not down. */
  public Map<String, Database> reachable() {
    Set<String> up =
        look().stream()
            .filter(source -> !source.isDown() && !source.isPaused())
            .map(StreamStatus::name)
            .collect(Collectors.toSet());
    return Maps.filterKeys(databases, up::contains);
  }

  /** The same for some of the sources. */
  public Map<String, Position> heads(Predicate<String> wanted) {
    Map<String, Position> heads = new TreeMap<>();
    Maps.filterKeys(reachable(), wanted.and(this::hasStream)::test)
        .forEach(
            (source, database) -> {
              try {
                Position head = database.head();
                heads.put(source, head);
                ends.merge(source, head, Comparators::max);
              } catch (SQLException | Problem e) {
                LOG.warn(
                    "Source {}: the end of its log is not known. {}", source, database.explain(e));
              }
            });
    return heads;
  }

  /** Waits a moment for the streams, and returns whether all have shown their whole log. */
  public boolean catchUpBriefly(JobContext context) {
    Map<String, Position> heads = heads();
    awaitBriefly(heads, context);
    return databases.keySet().stream().allMatch(source -> hasPassed(source, heads.get(source)));
  }

  private boolean hasStream(String source) {
    Database database = databases.get(source);
    return database == null || !database.config().sweepOnly().all();
  }

  /**
   * Waits a moment, unless a stream is known to lag, and returns those that are still {@link
   * #behind}.
   */
  public Set<String> awaitBriefly(Map<String, Position> heads, JobContext context) {
    overdue.keySet().retainAll(behind(overdue));
    await(Maps.filterKeys(heads, source -> !overdue.containsKey(source)), context);
    Set<String> late = behind(heads);
    late.forEach(source -> overdue.putIfAbsent(source, requireNonNull(heads.get(source))));
    return late;
  }

  private void await(Map<String, Position> heads, JobContext context) {
    for (long wait = 10, waited = 0;
        waited < PATIENCE.toMillis() && !behind(heads).isEmpty();
        waited += wait, wait = Math.min(500, wait * 3 / 2)) {
      context.pause(Duration.ofMillis(wait));
    }
  }

  /** The streams that have not reached their heads, and still may. */
  public Set<String> behind(Map<String, Position> heads) {
    return heads.isEmpty()
        ? Set.of()
        : look().stream()
            .filter(source -> !source.isDown() && !source.isPaused() && !source.isSweepOnly())
            .filter(
                source ->
                    Optional.ofNullable(heads.get(source.name()))
                        .filter(
                            head ->
                                !hasReached(source, head)
                                    && !head.isAfter(ends.getOrDefault(source.name(), head)))
                        .isPresent())
            .map(StreamStatus::name)
            .collect(Collectors.toSet());
  }

  /** Whether its stream has shown all up to the head, which is null if unknown, or it has none. */
  public boolean hasPassed(String name, @Nullable Position head) {
    return !hasStream(name)
        || (head != null && status(name).filter(source -> hasReached(source, head)).isPresent());
  }

  public BacklogWait backlogWait(JobContext context) {
    return new BacklogWait(statuses, context);
  }

  /** Empty for a name that is no source's, such as a store's. */
  private Optional<StreamStatus> status(String name) {
    return look().stream().filter(source -> source.name().equals(name)).findAny();
  }

  /** After a failover the stream is in another log, which may never reach the old one's head. */
  private synchronized List<StreamStatus> look() {
    List<StreamStatus> all = statuses.get();
    for (StreamStatus source : all) {
      Position now = source.position();
      Position before = now == null ? null : lastSeen.put(source.name(), now);
      if (now != null && before != null && before.isAfter(now)) {
        ends.put(source.name(), now);
      }
    }
    return all;
  }

  private static boolean hasReached(StreamStatus source, Position head) {
    return source.position() != null && !head.isAfter(source.position());
  }
}
