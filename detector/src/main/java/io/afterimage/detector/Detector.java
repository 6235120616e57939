package io.afterimage.detector;

import com.google.common.collect.Sets;
import io.afterimage.core.job.JobRunner;
import io.afterimage.core.job.Schedule;
import io.afterimage.core.job.ScheduledJob;
import io.afterimage.core.state.Keyring;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.detector.erasure.CascadeValues;
import io.afterimage.detector.erasure.Erasure;
import io.afterimage.detector.erasure.ErasureIndex;
import io.afterimage.detector.erasure.ErasureLifecycle;
import io.afterimage.detector.erasure.ErasureTimerJob;
import io.afterimage.detector.erasure.FormerValues;
import io.afterimage.detector.erasure.IdentifierHistory;
import io.afterimage.detector.erasure.MissedDeletionReporter;
import io.afterimage.detector.erasure.MissedNewcomers;
import io.afterimage.detector.erasure.Periods;
import io.afterimage.detector.file.KnownVolumes;
import io.afterimage.detector.inspect.CrowdedColumns;
import io.afterimage.detector.inspect.Inspectors;
import io.afterimage.detector.inspect.SharedValues;
import io.afterimage.detector.inspect.ValueHolders;
import io.afterimage.detector.people.PeopleSurvey;
import io.afterimage.detector.position.StreamPositions;
import io.afterimage.detector.reference.KeySurvey;
import io.afterimage.detector.reference.KeySurveyJob;
import io.afterimage.detector.reference.SuspectedFields;
import io.afterimage.detector.request.RequestConfig;
import io.afterimage.detector.residue.BatchInspector;
import io.afterimage.detector.residue.ResidueRecorder;
import io.afterimage.detector.residue.ResidueReporter;
import io.afterimage.detector.residue.ResidueTable;
import io.afterimage.detector.store.StoreConfig;
import io.afterimage.detector.stream.ErasureBatchListener;
import io.afterimage.detector.subject.SubjectFingerprinter;
import io.afterimage.detector.subject.TableLayouts;
import io.afterimage.detector.sweep.AccountSearch;
import io.afterimage.detector.sweep.CascadeJob;
import io.afterimage.detector.sweep.DependentRowSearch;
import io.afterimage.detector.sweep.ForeignKeyJob;
import io.afterimage.detector.sweep.IdentifierCollector;
import io.afterimage.detector.sweep.RereadJob;
import io.afterimage.detector.sweep.RereadQueue;
import io.afterimage.detector.sweep.RescanJob;
import io.afterimage.detector.sweep.ResidueSearch;
import io.afterimage.detector.sweep.RowLocator;
import io.afterimage.detector.sweep.SiteSessions;
import io.afterimage.detector.sweep.SubjectTableJob;
import io.afterimage.detector.sweep.SweepConfig;
import io.afterimage.detector.sweep.SweepCoverage;
import io.afterimage.detector.sweep.SweepJob;
import io.afterimage.detector.sweep.SweepPace;
import io.afterimage.detector.sweep.SweepRecorder;
import io.afterimage.detector.sweep.SweepRequests;
import io.afterimage.detector.sweep.SweepStatus;
import io.afterimage.detector.sweep.Sweeper;
import io.afterimage.detector.sweep.TableGapJob;
import io.afterimage.detector.verdict.Omissions;
import io.afterimage.detector.verdict.VerdictReviewJob;
import io.afterimage.detector.verdict.Verdicts;
import io.afterimage.rules.Ownership;
import io.afterimage.tracker.Tracker;
import io.afterimage.tracker.change.BatchListener;
import io.afterimage.tracker.finding.Findings;
import io.afterimage.tracker.ownership.Rulebook;
import io.afterimage.tracker.privacy.RowKeys;
import io.afterimage.tracker.source.Database;
import io.afterimage.tracker.source.TableReader;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Wires erasures, the watch on the stream, sweeps and verdicts together. */
public final class Detector implements AutoCloseable {
  private final StateDatabase state;
  private final Keyring keyring;
  private final SubjectFingerprinter fingerprinter;
  private final ErasureIndex index;
  private final ErasureLifecycle lifecycle;
  private final TableLayouts layouts;
  private final SweepRecorder recorder;
  private final SweepJob sweepJob;
  private final SweepRequests sweepRequests;
  private final KeySurvey keySurvey;
  private final AccountSearch accounts;
  private final DependentRowSearch dependents;
  private final RowLocator rowLocator;
  private final RequestHandling handling;
  private final ErasureBatchListener listener;
  private final List<ScheduledJob> jobs = new ArrayList<>();

  private Detector(
      Tracker tracker,
      Map<String, StoreConfig> stores,
      SweepConfig config,
      RequestConfig requests) {
    state = tracker.state();
    keyring = tracker.keyring();
    Clock clock = tracker.clock();
    Rulebook rulebook = tracker.rulebook();
    RowKeys rowKeys = tracker.rowKeys();
    Findings findings = tracker.findings();
    Map<String, Database> databases = tracker.databases();

    // Erasures, and the index of their fingerprints
    fingerprinter = new SubjectFingerprinter(keyring);
    layouts = new TableLayouts(state, fingerprinter);
    index = new ErasureIndex(state);
    var identifiers = new IdentifierHistory(state);
    var periods = new Periods(rulebook, requests.reloadWindow(), clock);
    lifecycle = new ErasureLifecycle(state, keyring, fingerprinter, index, identifiers, periods);
    var former = new FormerValues(state);
    var streams = new StreamPositions(databases, tracker.statuses()::all);
    var shared = new SharedValues(state);
    var crowded = new CrowdedColumns(state, tracker.gaps());
    var inspectors = new Inspectors(index, shared, crowded, fingerprinter);

    // What was read and found, and the verdict on it
    Set<String> sites = Sets.union(databases.keySet(), stores.keySet());
    var sweeps = new SweepCoverage(state, tracker.gaps(), lifecycle::nextSweep, sites);
    var residueTable = new ResidueTable(state, keyring);
    var reporter = new ResidueReporter(findings, keyring, rowKeys);
    var verdicts = new Verdicts(sweeps, residueTable, reporter, shared, rulebook, identifiers);
    var residue =
        new ResidueRecorder(residueTable, reporter, shared, crowded, index, verdicts::update);

    // The stream
    var batches =
        new BatchInspector(
            inspectors, index, shared, residueTable, residue, reporter, tracker.gaps(), rowKeys);
    var cascades = new CascadeValues(state, former, index, fingerprinter, tracker.gaps());
    var missedDeletions = new MissedDeletionReporter(findings, rulebook, cascades);
    var subjectTables =
        new SubjectTableJob(state, rulebook, streams, tracker.inherited(), missedDeletions);
    listener =
        new ErasureBatchListener(
            lifecycle,
            index,
            fingerprinter,
            layouts,
            former,
            sweeps,
            batches,
            cascades,
            missedDeletions,
            subjectTables);

    // Searching tables and stores
    BiConsumer<String, List<TableReader.ForeignKey>> saveKeys =
        (source, keys) -> layouts.saveForeignKeys(state, source, keys);
    Supplier<SiteSessions> primaries = () -> new SiteSessions(databases, stores, saveKeys, false);
    Supplier<SiteSessions> replicas = () -> new SiteSessions(databases, stores, saveKeys, true);
    Supplier<RereadQueue> queue =
        () -> new RereadQueue(state, clock, lifecycle, residueTable, residue, streams);
    Function<String, Duration> resweep =
        site -> stores.containsKey(site) ? config.resweepStores() : config.resweep();

    var volumes = new KnownVolumes(state, keyring, stores);
    var search =
        new ResidueSearch(
            inspectors,
            crowded,
            layouts,
            rulebook,
            rowKeys,
            clock,
            volumes,
            config.rowsPerSecond());
    accounts = new AccountSearch(replicas, databases.keySet(), search, fingerprinter);
    var omissions =
        new Omissions(sweeps, reporter, new ValueHolders(index, shared), rulebook, identifiers);

    // Requests, and all that follows from one
    handling =
        RequestHandling.of(
            tracker,
            lifecycle,
            index,
            periods,
            fingerprinter,
            layouts,
            streams,
            sweeps,
            residueTable,
            verdicts,
            omissions,
            accounts,
            stores,
            requests);

    var pace =
        new SweepPace(
            state,
            clock,
            config.percentOfTime(),
            lifecycle::nextSweep,
            () -> handling.cases().firstDeadlineAfterSweep(sweeps.current().tried()));
    sweepRequests =
        new SweepRequests(
            state,
            keyring,
            index,
            identifiers,
            sweeps,
            pace,
            residueTable,
            volumes,
            handling.history());

    // Searches on demand
    dependents =
        new DependentRowSearch(replicas, databases.keySet(), search, fingerprinter, rowKeys);
    rowLocator = new RowLocator(primaries, search, keyring);

    // Sweeps, and the surveys that come before one
    var collector =
        new IdentifierCollector(lifecycle, index, fingerprinter, former, cascades, clock);
    var cascadeJob = new CascadeJob(primaries, search, cascades, streams, clock);
    recorder =
        new SweepRecorder(state, keyring, lifecycle, sweeps, shared, residue, findings, streams);
    var sweeper =
        new Sweeper(
            replicas,
            search,
            collector,
            new MissedNewcomers(lifecycle, index, former),
            recorder,
            streams,
            () ->
                PeopleSurvey.check(
                    databases,
                    layouts.amended(rulebook.ownership()),
                    PeopleSurvey.LIMIT_PER_TABLE));
    var suspected =
        new SuspectedFields(
            state,
            findings,
            id -> index.get(Erasure.numberOf(id)).map(Erasure::subject).orElse(""));
    keySurvey =
        new KeySurvey(
            state, databases, fingerprinter, index.links()::contains, layouts::rulings, suspected);
    var surveyJob =
        new KeySurveyJob(
            state,
            rulebook,
            streams,
            keySurvey,
            layouts,
            residueTable,
            sweepRequests::forLearntColumns,
            config.rowsPerSecond());
    sweepJob =
        new SweepJob(
            state.fleet(),
            clock,
            rulebook,
            index,
            sweeps,
            resweep,
            config.resweepStores(),
            recorder,
            sweeper,
            pace,
            tracker.statuses()::endedOutages,
            context -> {
              cascadeJob.listCascades();
              surveyJob.beforeSweep(context);
            });

    // Jobs
    var timer = new ErasureTimerJob(lifecycle, index, streams, clock, verdicts::mayRetire);
    var reread = new RereadJob(queue.get(), primaries, search, residue, streams);
    var rescan = new RescanJob(queue.get(), replicas, search, residue, streams);
    var review = new VerdictReviewJob(lifecycle, index, sweeps, verdicts);
    var foreignKeys = new ForeignKeyJob(rulebook, streams, saveKeys);
    Schedule upkeep = Schedule.every(Duration.ofMinutes(1)).onlyIf(state.fleet()::holdsDuty);
    jobs.addAll(handling.addJobs(state));
    jobs.add(state.jobs().add("opening of erasures", state.afterCommits(), lifecycle::openDeleted));
    jobs.add(state.jobs().add("expiry of former values", upkeep, former::expire));
    jobs.add(state.jobs().add("listing of foreign keys", upkeep, foreignKeys));
    jobs.add(state.jobs().add("listing of volumes", upkeep, volumes));
    jobs.add(
        state
            .jobs()
            .add(
                "check of subjects' tables",
                upkeep.orOnChange(subjectTables::changes),
                subjectTables));
    ScheduledJob readAhead = state.jobs().add("reading ahead of cascades", upkeep, cascadeJob);
    tracker.rulebookUpdater().onReload(ownership -> readAhead.wake());
    jobs.add(readAhead);
    jobs.add(state.addDuty("erasure clock", timer));
    jobs.add(state.addDuty("survey of key columns", surveyJob));
    jobs.add(state.addDuty("sweep", sweepJob));
    jobs.add(
        state.addDuty(
            "read after a gap",
            new TableGapJob(replicas, search, sweeps, recorder, index, streams)));
    jobs.add(state.addDuty("wait of sweeps for streams", recorder::followStreams));
    jobs.add(state.addDuty("re-read", reread));
    jobs.add(state.addDuty("re-scan", rescan));
    jobs.add(state.addDuty("review of verdicts", review));

    // Who hears of what
    lifecycle.connect(
        handling.gates(),
        handling.history()::onEvents,
        (transaction, erasure, from) -> {
          // The case keeps part of the residue before that is dropped.
          handling.onStage(transaction, erasure, from);
          residue.onStage(transaction, erasure, from);
        });
    lifecycle.onKeyTaken(handling.reusedKeys());
    findings.addListener(handling::onFinding);
    findings.addListener(residue::onFinding);
    findings.addEndedCause(residue::isGone);
    findings.addListener(surveyJob::onFinding);
    tracker.gaps().addListener(sweeps::onGap);
    tracker.pauses().addListener(sweeps::onPauseOrResume);
    tracker.onFailover(sweeps::onFailover);
    tracker.gaps().addListener(missedDeletions::onGap);
    tracker.onSourceTaken(listener::onTaken);
  }

  /** Loads the erased people, and connects to nothing yet. Call it before the tracker starts. */
  public static Detector open(
      Tracker tracker,
      Map<String, StoreConfig> stores,
      SweepConfig config,
      RequestConfig requests) {
    Detector detector = new Detector(tracker, stores, config, requests);
    tracker.rulebookUpdater().withReload(detector.sweepRequests::forRules);
    tracker.rulebookUpdater().onReload(detector::followRules);
    Ownership ownership = tracker.rulebook().ownership();
    tracker.state().update(transaction -> detector.sweepRequests.forRules(transaction, ownership));
    tracker.state().update(detector.recorder::resolveRemovedSites);
    detector.followRules(ownership);
    return detector;
  }

  /** For {@link Tracker#start}. */
  public BatchListener listener() {
    return listener;
  }

  public void start() {
    jobs.forEach(ScheduledJob::start);
  }

  /** Requests, their views, tasks, holds, approvals, backups and the history. */
  public RequestHandling requestHandling() {
    return handling;
  }

  /** What the rules say of each table, the foreign keys, and the way to add what was learnt. */
  public TableLayouts layouts() {
    return layouts;
  }

  ErasureLifecycle lifecycle() {
    return lifecycle;
  }

  ErasureIndex index() {
    return index;
  }

  SubjectFingerprinter fingerprinter() {
    return fingerprinter;
  }

  /** Tells of each column whether it holds a subject's key. */
  public KeySurvey keySurvey() {
    return keySurvey;
  }

  public AccountSearch accounts() {
    return accounts;
  }

  public DependentRowSearch dependents() {
    return dependents;
  }

  public RowLocator rowLocator() {
    return rowLocator;
  }

  public SweepStatus sweepStatus() {
    return sweepJob.status();
  }

  public SweepRequests sweepRequests() {
    return sweepRequests;
  }

  private void followRules(Ownership ownership) {
    state.update(transaction -> handling.followRules(transaction, ownership, keyring));
  }

  @Override
  public void close() {
    JobRunner.stop(jobs);
  }
}
