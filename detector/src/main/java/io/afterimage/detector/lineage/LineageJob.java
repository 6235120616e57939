package io.afterimage.detector.lineage;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.afterimage.core.Problem;
import io.afterimage.core.job.Job;
import io.afterimage.core.job.JobContext;
import io.afterimage.detector.position.BacklogWait;
import io.afterimage.detector.store.StoreConfig;
import io.afterimage.detector.subject.SubjectDeclarations;
import io.afterimage.detector.subject.SubjectFingerprinter;
import io.afterimage.rules.NamePattern;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.ownership.Rulebook;
import io.afterimage.tracker.source.Database;
import io.afterimage.tracker.stream.StreamStatuses;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Samples the sources and stores once a day, and counts the rows picked from the streams. */
public final class LineageJob implements Job {
  private static final Logger LOG = LoggerFactory.getLogger(LineageJob.class);
  private static final Duration RESAMPLE = Duration.ofDays(1);
  private static final Duration RETRY = Duration.ofMinutes(1);

  private final Rulebook rulebook;
  private final Map<String, Database> databases;
  private final StreamStatuses statuses;
  private final Clock clock;
  private final SubjectFingerprinter fingerprinter;
  private final Map<String, StoreConfig> stores;
  private final int rowsPerSecond;
  private final StreamSampler streamSampler;
  private final EdgeTable edges;

  /** When each source's people, and then each site's tables, are next read. */
  private final Map<String, Instant> peopleDue = new LinkedHashMap<>();

  private final Map<String, Instant> samplesDue = new LinkedHashMap<>();
  private List<StreamSampler.PickedRow> waiting = List.of();
  private @Nullable LineageSampler sampler;
  private List<?> sampledFor = List.of();
  private Instant sampledAt = Instant.EPOCH;
  private volatile List<String> pending = List.of();

  public LineageJob(
      Rulebook rulebook,
      Map<String, Database> databases,
      StreamStatuses statuses,
      Clock clock,
      SubjectFingerprinter fingerprinter,
      Map<String, StoreConfig> stores,
      int rowsPerSecond,
      StreamSampler streamSampler,
      EdgeTable edges) {
    this.rulebook = rulebook;
    this.databases = databases;
    this.statuses = statuses;
    this.clock = clock;
    this.fingerprinter = fingerprinter;
    this.stores = stores;
    this.rowsPerSecond = rowsPerSecond;
    this.streamSampler = streamSampler;
    this.edges = edges;
    pending = List.copyOf(sites());
  }

  /** The names of the sources and stores. */
  public Set<String> sites() {
    return Sets.union(databases.keySet(), stores.keySet());
  }

  /** The sources and stores whose sample has yet to be read. */
  public List<String> pending() {
    return pending;
  }

  @Override
  public boolean run(JobContext context) {
    Collection<Subject> subjects = rulebook.ownership().subjects().values();
    Instant now = clock.instant();
    List<?> wanted = subjects.stream().map(LineageJob::sampledRules).toList();
    if (sampler == null || !wanted.equals(sampledFor) || now.isAfter(sampledAt.plus(RESAMPLE))) {
      BacklogWait backlog = new BacklogWait(statuses::all, context);
      sampler =
          new LineageSampler(
              databases,
              clock,
              fingerprinter,
              subjects,
              rows -> {
                context.pause(Duration.ofSeconds(rows).dividedBy(rowsPerSecond));
                backlog.await(anySite -> true);
              });
      sampledFor = wanted;
      sampledAt = now;
      peopleDue.clear();
      samplesDue.clear();
      for (String site : subjects.isEmpty() ? Set.<String>of() : sites()) {
        samplesDue.put(site, now);
        if (databases.containsKey(site)
            && subjects.stream().anyMatch(own -> SubjectDeclarations.mayBeIn(own.table(), site))) {
          peopleDue.put(site, now);
        }
      }
    }
    LineageSampler current = sampler;
    pending = List.copyOf(samplesDue.keySet());
    readDue(peopleDue, now, source -> current.readPeople(requireNonNull(databases.get(source))));
    if (peopleDue.isEmpty()) {
      readDue(samplesDue, now, site -> sample(current, site));
      pending = List.copyOf(samplesDue.keySet());
    }
    countStreamed(current);
    return false;
  }

  /** The rules on which a sample depends. */
  private static List<?> sampledRules(Subject subject) {
    return Arrays.asList(
        subject.name(),
        subject.table(),
        subject.key(),
        subject.identifiers(),
        subject.phoneRegion(),
        subject.placeholders(),
        subject.ignore(),
        subject.notKeys());
  }

  private interface Reading {
    void of(String site) throws SQLException;
  }

  private void readDue(Map<String, Instant> sites, Instant now, Reading reading) {
    for (String site : List.copyOf(sites.keySet())) {
      if (!requireNonNull(sites.get(site)).isAfter(now) && !isDown(site)) {
        // Set first, so that whatever is thrown, the next run goes on to the other sites.
        sites.put(site, now.plus(RETRY));
        try {
          reading.of(site);
          sites.remove(site);
        } catch (SQLException | Problem e) {
          Database database = databases.get(site);
          LOG.warn(
              "{} could not be sampled for lineage, and is tried again in a minute. {}",
              site,
              database == null ? reason(e) : database.explain(e));
        }
      }
    }
  }

  /** A server's own message may quote a value. */
  private static String reason(Exception failure) {
    return failure instanceof Problem
        ? Problem.describe(failure)
        : "The subjects' table could not be read.";
  }

  private boolean isDown(String site) {
    return statuses.all().stream()
        .anyMatch(
            source -> source.name().equals(site) && !source.isStreaming() && !source.isSweepOnly());
  }

  private void sample(LineageSampler current, String site) throws SQLException {
    Database database = databases.get(site);
    if (database == null) {
      current.sample(requireNonNull(stores.get(site)));
    } else {
      Instant listed = clock.instant();
      edges.keepOnly(site, current.sample(database), listed);
    }
    edges.addSampled(site, current.inferEdges());
  }

  /** Rows wait one run, since their person's own row may come through another source's stream. */
  private void countStreamed(LineageSampler current) {
    StreamSampler.PickedRows picked = streamSampler.take();
    for (OverlapCounter counter : current.counters()) {
      NamePattern own = counter.subject().table();
      for (StreamSampler.PickedRow pick : picked.picks()) {
        if (pick.table().is(own)) {
          counter.people().add(pick.table(), pick.row());
        }
      }
      picked
          .missed()
          .forEachEntry((table, count) -> counter.people().miss(own.matches(table) ? count : 0));
    }
    List<SampledRow> samples = waiting.stream().map(StreamSampler.PickedRow::sample).toList();
    waiting = picked.picks().stream().filter(pick -> !pick.written().isEmpty()).toList();
    if (!samples.isEmpty()) {
      try {
        current.count(samples);
      } catch (SQLException | Problem e) {
        LOG.warn("Lineage passed over {} rows. {}", samples.size(), reason(e));
      }
      edges.addStreamed(current.inferEdges());
    }
  }
}
