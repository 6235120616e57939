package io.afterimage.detector.lineage;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.afterimage.detector.store.StoreConfig;
import io.afterimage.detector.subject.Declarations;
import io.afterimage.detector.subject.Vocabulary;
import io.afterimage.detector.sweep.Loop;
import io.afterimage.rules.NamePattern;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.Problem;
import io.afterimage.tracker.Tracker;
import io.afterimage.tracker.source.Database;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread that samples the sources and stores, and counts what the stream's picker hands it. */
final class Learner implements Loop.Chore {
  private static final Logger LOG = LoggerFactory.getLogger(Learner.class);
  private static final Duration TURN = Duration.ofMillis(500);
  private static final Duration RESURVEY = Duration.ofDays(1);
  private static final Duration RETRY = Duration.ofMinutes(1);

  private final Tracker tracker;
  private final Vocabulary vocabulary;
  private final Map<String, StoreConfig> stores;
  private final int rowsPerSecond;
  private final Picker picker;
  private final Edges edges;

  /** When each source's people, and then each site's tables, are next read. */
  private final Map<String, Instant> unmet = new LinkedHashMap<>();

  private final Map<String, Instant> unsampled = new LinkedHashMap<>();
  private List<Picker.Pick> waiting = List.of();
  private @Nullable Survey survey;
  private List<?> surveyedFor = List.of();
  private Instant surveyedAt = Instant.EPOCH;
  private volatile List<String> pending = List.of();

  Learner(
      Tracker tracker,
      Vocabulary vocabulary,
      Map<String, StoreConfig> stores,
      int rowsPerSecond,
      Picker picker,
      Edges edges) {
    this.tracker = tracker;
    this.vocabulary = vocabulary;
    this.stores = stores;
    this.rowsPerSecond = rowsPerSecond;
    this.picker = picker;
    this.edges = edges;
    pending = List.copyOf(Sets.union(tracker.databases().keySet(), stores.keySet()));
  }

  /** The sources and stores whose sample has yet to be read. */
  List<String> pending() {
    return pending;
  }

  @Override
  public boolean turn(Loop loop) {
    Collection<Subject> subjects = tracker.rulebook().ownership().subjects().values();
    Instant now = tracker.clock().instant();
    List<?> wanted =
        subjects.stream()
            .map(
                subject ->
                    Arrays.asList(
                        subject.name(),
                        subject.table(),
                        subject.key(),
                        subject.identifiers(),
                        subject.phoneRegion(),
                        subject.placeholders(),
                        subject.ignore()))
            .toList();
    if (survey == null || !wanted.equals(surveyedFor) || now.isAfter(surveyedAt.plus(RESURVEY))) {
      survey =
          new Survey(
              tracker,
              vocabulary,
              subjects,
              rows -> loop.pause(Duration.ofSeconds(rows).dividedBy(rowsPerSecond)));
      surveyedFor = wanted;
      surveyedAt = now;
      unmet.clear();
      unsampled.clear();
      if (!subjects.isEmpty()) {
        tracker.databases().keySet().stream()
            .filter(
                source ->
                    subjects.stream()
                        .anyMatch(subject -> Declarations.mayLieIn(subject.table(), source)))
            .forEach(source -> unmet.put(source, now));
        Sets.union(tracker.databases().keySet(), stores.keySet())
            .forEach(site -> unsampled.put(site, now));
      }
    }
    Survey current = survey;
    pending = List.copyOf(unsampled.keySet());
    attempt(
        unmet, now, source -> current.meetPeople(requireNonNull(tracker.databases().get(source))));
    if (unmet.isEmpty()) {
      attempt(unsampled, now, site -> sample(current, site));
      pending = List.copyOf(unsampled.keySet());
    }
    follow(current);
    loop.pause(TURN);
    return true;
  }

  private interface Reading {
    void of(String site) throws SQLException;
  }

  private void attempt(Map<String, Instant> sites, Instant now, Reading reading) {
    for (String site : List.copyOf(sites.keySet())) {
      if (!requireNonNull(sites.get(site)).isAfter(now) && !isDown(site)) {
        try {
          reading.of(site);
          sites.remove(site);
        } catch (SQLException | Problem e) {
          Database database = tracker.databases().get(site);
          LOG.warn(
              "{} could not be sampled for lineage, and is tried again in a minute. {}",
              site,
              database == null ? reason(e) : database.explain(e));
          sites.put(site, now.plus(RETRY));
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
    return tracker.standings().stream()
        .anyMatch(source -> source.name().equals(site) && !source.isStreaming());
  }

  private void sample(Survey current, String site) throws SQLException {
    Database database = tracker.databases().get(site);
    if (database == null) {
      current.sample(requireNonNull(stores.get(site)));
    } else {
      Instant listed = tracker.clock().instant();
      edges.keepOnly(site, current.sample(database), listed);
    }
    edges.sampled(site, current.conclude());
  }

  /** Rows wait one turn, since their person's own row may come through another source's stream. */
  private void follow(Survey current) {
    Picker.Harvest harvest = picker.take();
    for (Study study : current.studies()) {
      NamePattern own = study.subject().table();
      for (Picker.Pick pick : harvest.picks()) {
        if (own.matches(pick.table().toString())) {
          study.people().add(pick.table(), pick.row());
        }
      }
      harvest
          .missed()
          .forEachEntry((table, count) -> study.people().miss(own.matches(table) ? count : 0));
    }
    List<Specimen> specimens =
        waiting.stream()
            .map(
                pick ->
                    Specimen.of(
                        pick.table(), pick.row(), pick.written()::get, pick.author(), pick.time()))
            .toList();
    waiting = harvest.picks().stream().filter(pick -> !pick.written().isEmpty()).toList();
    if (!specimens.isEmpty()) {
      try {
        current.observe(specimens);
      } catch (SQLException | Problem e) {
        LOG.warn("Lineage passed over {} rows. {}", specimens.size(), reason(e));
      }
      edges.streamed(current.conclude());
    }
  }
}
