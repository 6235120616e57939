package io.afterimage.detector;

import com.google.common.collect.Lists;
import io.afterimage.core.job.Schedule;
import io.afterimage.core.job.ScheduledJob;
import io.afterimage.detector.lineage.EdgeTable;
import io.afterimage.detector.lineage.LineageEdge;
import io.afterimage.detector.lineage.LineageJob;
import io.afterimage.detector.lineage.LineageSampler;
import io.afterimage.detector.lineage.StreamSampler;
import io.afterimage.detector.reference.KeyColumn;
import io.afterimage.detector.reference.KeySurvey;
import io.afterimage.detector.store.StoreConfig;
import io.afterimage.detector.subject.SubjectFingerprinter;
import io.afterimage.detector.sweep.SweepConfig;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.Tracker;
import io.afterimage.tracker.change.BatchListener;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** Wires up the learning of which columns copy a subject's identifiers or refer to its key. */
public final class Lineage implements AutoCloseable {
  private static final Duration INTERVAL = Duration.ofMillis(500);

  /** Each subject takes 4 MB. */
  private static final int EXPLORED_AT_ONCE = 8;

  private final Tracker tracker;
  private final SubjectFingerprinter fingerprinter;
  private final StreamSampler streamSampler = new StreamSampler();
  private final KeySurvey keySurvey;
  private final EdgeTable edges;
  private final LineageJob job;
  private final ScheduledJob scheduled;

  /** Puts the edges learnt earlier in force. Make it before the tracker starts. */
  public Lineage(
      Tracker tracker, Detector detector, Map<String, StoreConfig> stores, SweepConfig sweep) {
    this.tracker = tracker;
    keySurvey = detector.keySurvey();
    fingerprinter = detector.fingerprinter();
    edges =
        new EdgeTable(
            tracker.state(),
            tracker.rulebook(),
            tracker.keyring(),
            tracker.findings(),
            detector.layouts(),
            detector.sweepRequests()::forLearntColumns);
    job =
        new LineageJob(
            tracker.rulebook(),
            tracker.databases(),
            tracker.statuses(),
            tracker.clock(),
            fingerprinter,
            stores,
            sweep.rowsPerSecond(),
            streamSampler,
            edges);
    scheduled = tracker.state().jobs().add("learning of lineage", Schedule.every(INTERVAL), job);
    tracker.rulebookUpdater().onReload(ownership -> followRules());
  }

  /** For {@link Tracker#start}. */
  public BatchListener listener() {
    return streamSampler;
  }

  /** Drops the edges that the present rules exclude. Call it before any sweep or stream starts. */
  public void followRules() {
    edges.followRules(job.sites());
  }

  public void start() {
    scheduled.start();
  }

  /** What has been learnt of a subject of the ownership file. */
  public List<LineageEdge> of(Subject subject) {
    return edges.of(subject);
  }

  /** The sources and stores whose sample has yet to be read. */
  public List<String> unsampled() {
    return job.pending();
  }

  /** Samples the sources now for subjects that are only proposed, and keeps nothing. */
  public synchronized List<LineageEdge> explore(List<Subject> proposed) {
    return Lists.partition(proposed, EXPLORED_AT_ONCE).stream()
        .map(
            some ->
                new LineageSampler(
                    tracker.databases(), tracker.clock(), fingerprinter, some, rows -> {}))
        .flatMap(sampler -> sampler.exploreSources().stream())
        .toList();
  }

  /** See {@link KeySurvey#of}. */
  public synchronized List<KeyColumn> keyColumns(Collection<Subject> subjects) {
    return keySurvey.of(subjects);
  }

  @Override
  public void close() {
    scheduled.close();
  }
}
