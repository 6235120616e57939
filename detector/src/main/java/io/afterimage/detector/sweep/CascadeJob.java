package io.afterimage.detector.sweep;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import io.afterimage.core.Problem;
import io.afterimage.core.job.Backoff;
import io.afterimage.core.job.Job;
import io.afterimage.core.job.JobContext;
import io.afterimage.detector.erasure.CascadeValues;
import io.afterimage.detector.erasure.CascadeValues.Exposed;
import io.afterimage.detector.position.StreamPositions;
import io.afterimage.detector.residue.Place;
import io.afterimage.detector.subject.SubjectDeclarations;
import io.afterimage.detector.subject.TableLayout;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.source.Database;
import io.afterimage.tracker.source.TableReader.Relation;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lists the cascades that no log shows, and reads their tables for {@link CascadeValues}. */
public final class CascadeJob implements Job {
  private static final Logger LOG = LoggerFactory.getLogger(CascadeJob.class);

  /** A larger table would crowd out the former values. */
  private static final int MOST_ROWS = 500_000;

  private static final Duration LARGE_TABLE_REST = Duration.ofDays(1);

  /** Each reading that fails may have added all of its values once more. */
  private static final Backoff AFTER_FAILURE = new Backoff(Duration.ofMinutes(1), LARGE_TABLE_REST);

  /** For how long it waits for streams, before it looks for other tables to read. */
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(50);

  /** A reading that counts once its source's stream has come this far. */
  private record Awaited(Map<String, Position> head, Runnable count) {}

  private final Supplier<SiteSessions> sessions;
  private final ResidueSearch search;
  private final CascadeValues values;
  private final StreamPositions streams;
  private final Clock clock;
  private final Map<TableName, Instant> restsUntil = new HashMap<>();
  private final Multiset<TableName> failures = HashMultiset.create();
  private final Map<Exposed, Awaited> awaited = new HashMap<>();

  public CascadeJob(
      Supplier<SiteSessions> sessions,
      ResidueSearch search,
      CascadeValues values,
      StreamPositions streams,
      Clock clock) {
    this.sessions = sessions;
    this.search = search;
    this.values = values;
    this.streams = streams;
    this.clock = clock;
  }

  /** For any thread. */
  public void listCascades() {
    Map<String, Database> sources =
        Maps.filterKeys(
            streams.reachable(),
            source ->
                search.subjects().stream()
                    .anyMatch(one -> SubjectDeclarations.mayHoldIdentifiers(one, source)));
    sources.forEach(
        (source, database) -> {
          try {
            values.saveCascades(source, database.unloggedCascades());
          } catch (SQLException | Problem e) {
            LOG.debug(
                "Source {}: its cascades could not be listed. {}", source, database.explain(e));
          }
        });
  }

  @Override
  public boolean run(JobContext context) {
    listCascades();
    List<Exposed> all =
        search.subjects().stream().flatMap(one -> values.exposedOf(one).stream()).toList();
    values.keepOnly(all);
    awaited.keySet().retainAll(all);
    values.dropValuesBut(all, () -> streams.catchUpBriefly(context), context);
    for (Exposed exposed : all) {
      Instant now = clock.instant();
      if (!awaited.containsKey(exposed)
          && now.isAfter(restsUntil.getOrDefault(exposed.table(), Instant.MIN))
          && values.isDue(exposed, now)) {
        Runnable count = values.beginReading(exposed, now);
        if (read(exposed.table(), context)) {
          awaited.put(exposed, new Awaited(streams.heads(exposed.table().source()::equals), count));
          endAwaited();
        } else {
          noteFailure(exposed.table());
        }
      }
    }
    Stopwatch waited = Stopwatch.createStarted();
    while (!awaited.isEmpty() && waited.elapsed().compareTo(PATIENCE) < 0) {
      context.pause(BETWEEN_LOOKS);
      endAwaited();
    }
    return !awaited.isEmpty();
  }

  /** Ends the readings whose streams have caught up, or have stopped. */
  private void endAwaited() {
    Map.copyOf(awaited)
        .forEach(
            (exposed, reading) -> {
              if (streams.behind(reading.head).isEmpty()) {
                awaited.remove(exposed);
                String source = exposed.table().source();
                if (streams.hasPassed(source, reading.head.get(source))) {
                  failures.setCount(exposed.table(), 0);
                  reading.count.run();
                } else {
                  noteFailure(exposed.table());
                }
              }
            });
  }

  private void noteFailure(TableName table) {
    int earlier = failures.add(table, 1);
    if (earlier > 0) {
      restsUntil.merge(table, clock.instant().plus(AFTER_FAILURE.after(earlier)), Comparators::max);
    }
  }

  /** Returns whether all of it was read. */
  private boolean read(TableName table, JobContext context) {
    try (SiteSessions sites = sessions.get()) {
      ChunkReader reader = search.reader(sites, context);
      long read = 0;
      for (Relation relation :
          sites.relationsOf(new Place(table.toString(), table.source(), false, List.of()))) {
        String cursor = null;
        do {
          if (Math.max(read, relation.estimatedRows()) > MOST_ROWS) {
            restsUntil.put(table, clock.instant().plus(LARGE_TABLE_REST));
            return false;
          }
          TableLayout layout = search.layoutOf(relation);
          Batcher rows = new Batcher(layout);
          ChunkReader.Chunk chunk = reader.scan(relation, cursor, rows::add);
          rows.flush();
          read += chunk.rows();
          cursor = chunk.next();
        } while (cursor != null);
      }
    } catch (UnreadableException e) {
      LOG.warn("{} could not be read ahead of its cascades. {}", table, e.reason());
      return false;
    }
    return true;
  }

  /** A table with no key comes as one chunk, and rows may be wide. */
  private final class Batcher {
    private static final int ROWS = 2000;
    private static final int BYTES = 4 << 20;

    private final TableLayout layout;
    private final List<Row> rows = new ArrayList<>();
    private long bytes;

    Batcher(TableLayout layout) {
      this.layout = layout;
    }

    void add(Row row) {
      rows.add(row);
      bytes += row.bytes();
      if (rows.size() == ROWS || bytes >= BYTES) {
        flush();
      }
    }

    void flush() {
      values.keep(layout, rows);
      rows.clear();
      bytes = 0;
    }
  }
}
