package io.afterimage.detector;

import com.google.common.collect.Sets;
import com.google.common.util.concurrent.RateLimiter;
import io.afterimage.detector.casework.CaseConfig;
import io.afterimage.detector.casework.Casework;
import io.afterimage.detector.casework.Drills;
import io.afterimage.detector.erasure.FormerValues;
import io.afterimage.detector.erasure.Lifecycle;
import io.afterimage.detector.inspect.Knowledge;
import io.afterimage.detector.inspect.RowInspector;
import io.afterimage.detector.inspect.SharedValues;
import io.afterimage.detector.store.StoreConfig;
import io.afterimage.detector.subject.Declarations;
import io.afterimage.detector.subject.Layouts;
import io.afterimage.detector.subject.Vocabulary;
import io.afterimage.detector.sweep.Ledger;
import io.afterimage.detector.sweep.Loop;
import io.afterimage.detector.sweep.Rereader;
import io.afterimage.detector.sweep.Rescanner;
import io.afterimage.detector.sweep.Streams;
import io.afterimage.detector.sweep.SweepConfig;
import io.afterimage.detector.sweep.Sweeper;
import io.afterimage.detector.sweep.Workshop;
import io.afterimage.detector.trace.BatchWatch;
import io.afterimage.detector.trace.Reports;
import io.afterimage.detector.trace.TraceTable;
import io.afterimage.detector.trace.Traces;
import io.afterimage.detector.verdict.Judge;
import io.afterimage.detector.verdict.Review;
import io.afterimage.rules.Ownership;
import io.afterimage.tracker.Tracker;
import io.afterimage.tracker.change.BatchListener;
import io.afterimage.tracker.store.Store;
import io.afterimage.tracker.store.Transaction;
import java.util.List;
import java.util.Map;

/** Erasures, the watch on the stream, sweeps and verdicts, put together. */
public final class Detector implements AutoCloseable {
  private final Tracker tracker;
  private final Workshop workshop;
  private final Ledger ledger;
  private final Sweeper sweeper;
  private final Erasures erasures;
  private final ErasureViews views;
  private final Casework casework;
  private final Drills drills;
  private final StreamWatch watch;
  private final List<Loop> loops;

  /** Loads the erased people, and connects to nothing yet. Make it before the tracker starts. */
  public Detector(
      Tracker tracker, Map<String, StoreConfig> stores, SweepConfig config, CaseConfig cases) {
    this.tracker = tracker;
    Store store = tracker.store();
    Vocabulary vocabulary = new Vocabulary(tracker.keyring());
    Lifecycle lifecycle = new Lifecycle(store, tracker.keyring(), vocabulary, tracker.rulebook());
    SharedValues shared = new SharedValues(store);
    Knowledge knowledge = new Knowledge(lifecycle.roster(), shared, vocabulary);
    Layouts layouts = new Layouts(store, vocabulary);
    FormerValues former = new FormerValues(store);
    TraceTable table = new TraceTable(store, tracker.keyring());
    Reports reports = new Reports(tracker.findings(), tracker.keyring(), tracker.rowKeys());
    ledger =
        new Ledger(
            store,
            tracker.gaps(),
            lifecycle,
            Sets.union(tracker.databases().keySet(), stores.keySet()));
    Judge judge = new Judge(ledger, table, reports, shared, tracker.rulebook());
    Traces traces = new Traces(table, reports, knowledge, judge::judge);
    workshop =
        new Workshop(
            tracker,
            lifecycle,
            knowledge,
            layouts,
            traces,
            new Streams(tracker),
            stores,
            config,
            RateLimiter.create(config.rowsPerSecond()));
    sweeper = new Sweeper(workshop, ledger, former);
    casework = Casework.attach(workshop, ledger, cases);
    views = new ErasureViews(workshop, ledger, judge, casework);
    erasures = new Erasures(workshop, judge, casework);
    drills = new Drills(casework.desk(), erasures);
    watch =
        new StreamWatch(
            lifecycle,
            layouts,
            former,
            ledger,
            new BatchWatch.Tools(
                knowledge,
                new RowInspector(knowledge),
                traces,
                reports,
                tracker.gaps(),
                tracker.rowKeys()));
    Clockwork clockwork = new Clockwork(workshop, former);
    loops =
        List.of(
            new Loop("opening of erasures", clockwork::openLeavers, store),
            loop("erasure clock", clockwork),
            loop("review of cases", casework.clerk()),
            loop("task clock", casework.tasks()),
            loop("drill schedule", drills),
            loop("sweep", sweeper),
            loop("re-read", new Rereader(workshop)),
            loop("re-scan", new Rescanner(workshop)),
            loop("review of verdicts", new Review(workshop, ledger, judge)));
    lifecycle.listen(views::onStage);
    lifecycle.listen(traces::onStage);
    tracker.findings().listen(traces::onFinding);
    tracker.gaps().listen(ledger::onGap);
    tracker.onReload(this::followRules);
    followRules(tracker.rulebook().ownership());
  }

  /** For {@link Tracker#start}. */
  public BatchListener listener() {
    return watch;
  }

  public void start() {
    loops.forEach(Loop::start);
  }

  /** Opening, completing and cancelling. */
  public Erasures erasures() {
    return erasures;
  }

  /** Tasks, deadlines, holds, approvals, backups and the history. */
  public Casework casework() {
    return casework;
  }

  public Drills drills() {
    return drills;
  }

  public ErasureViews views() {
    return views;
  }

  /** Listeners, gates and edits, for whatever builds on an erasure's life. */
  public Lifecycle lifecycle() {
    return workshop.lifecycle();
  }

  /** What the rules say of each table, the foreign keys, and the way to add what was learnt. */
  public Layouts layouts() {
    return workshop.layouts();
  }

  public Vocabulary vocabulary() {
    return workshop.knowledge().vocabulary();
  }

  public SweepStatus sweepStatus() {
    return SweepStatus.of(sweeper.progress().orElse(null), ledger, lifecycle().roster());
  }

  /** Has everything read again for everyone, as after a restore that no log shows. */
  public void sweepAgain() {
    tracker.store().update(ledger::want);
  }

  /** Has everything read again for those already erased, because more would match now. */
  public void sweepAgainForRules(Transaction transaction) {
    if (lifecycle().roster().holdsAnyone()) {
      ledger.want(transaction);
    }
  }

  private Loop loop(String name, Loop.Chore chore) {
    return Loop.claimed(name, chore, tracker.store());
  }

  private void followRules(Ownership ownership) {
    String rules =
        ownership.subjects().values().stream().map(Declarations::matchingRules).toList()
            + " "
            + ownership.datasets().values().stream()
                .filter(dataset -> dataset.retain() != null)
                .map(dataset -> dataset.tables() + " " + dataset.retain())
                .toList()
            + " "
            + ledger.sites().keySet();
    tracker
        .store()
        .update(
            transaction -> {
              if (ledger.rules(transaction, tracker.keyring().digest(rules))) {
                workshop.traces().table().hastenAll(transaction);
              }
            });
  }

  @Override
  public void close() {
    loops.forEach(Loop::stop);
    loops.forEach(Loop::close);
  }
}
