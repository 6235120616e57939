package io.afterimage.detector;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.afterimage.core.job.Schedule;
import io.afterimage.core.job.ScheduledJob;
import io.afterimage.core.state.Keyring;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.core.state.Transaction;
import io.afterimage.detector.erasure.Erasure;
import io.afterimage.detector.erasure.ErasureIndex;
import io.afterimage.detector.erasure.ErasureLifecycle;
import io.afterimage.detector.erasure.Periods;
import io.afterimage.detector.erasure.Stage;
import io.afterimage.detector.history.History;
import io.afterimage.detector.position.StreamPositions;
import io.afterimage.detector.request.AccountLookup;
import io.afterimage.detector.request.Approvals;
import io.afterimage.detector.request.BlockerReader;
import io.afterimage.detector.request.Blockers;
import io.afterimage.detector.request.CaseRules;
import io.afterimage.detector.request.Cases;
import io.afterimage.detector.request.CoverageReader;
import io.afterimage.detector.request.DeadlineAlerts;
import io.afterimage.detector.request.Drills;
import io.afterimage.detector.request.ErasureRequests;
import io.afterimage.detector.request.KeyReuseHandler;
import io.afterimage.detector.request.LiveRowReader;
import io.afterimage.detector.request.MassDeletes;
import io.afterimage.detector.request.OldPersonalKeys;
import io.afterimage.detector.request.ReloadCheck;
import io.afterimage.detector.request.RequestConfig;
import io.afterimage.detector.request.RequestPreviews;
import io.afterimage.detector.request.backup.BackupLog;
import io.afterimage.detector.request.hold.HoldTable;
import io.afterimage.detector.request.hold.Holds;
import io.afterimage.detector.request.search.ErasureSearch;
import io.afterimage.detector.request.task.ReturnedRows;
import io.afterimage.detector.request.task.SubjectTableReader;
import io.afterimage.detector.request.task.TaskControls;
import io.afterimage.detector.request.task.TaskGuard;
import io.afterimage.detector.request.task.TaskIssuer;
import io.afterimage.detector.request.task.TaskPlanner;
import io.afterimage.detector.request.task.TaskQueue;
import io.afterimage.detector.request.task.TaskReader;
import io.afterimage.detector.request.task.TaskSteps;
import io.afterimage.detector.request.view.CaseSummaryReader;
import io.afterimage.detector.request.view.ErasedKeys;
import io.afterimage.detector.request.view.ErasureViews;
import io.afterimage.detector.residue.ResidueTable;
import io.afterimage.detector.store.StoreConfig;
import io.afterimage.detector.subject.SubjectFingerprinter;
import io.afterimage.detector.subject.TableLayouts;
import io.afterimage.detector.sweep.AccountSearch;
import io.afterimage.detector.sweep.SweepCoverage;
import io.afterimage.detector.verdict.Omissions;
import io.afterimage.detector.verdict.Verdicts;
import io.afterimage.rules.Ownership;
import io.afterimage.tracker.Tracker;
import io.afterimage.tracker.finding.Finding;
import io.afterimage.tracker.ownership.Rulebook;
import io.afterimage.tracker.privacy.RowKeys;
import io.afterimage.tracker.source.Database;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All that takes an erasure from request to proof, put together.
 *
 * @param gates an erasure needs the consent of all; their order is that of the reasons shown
 */
public record RequestHandling(
    ErasureRequests requests,
    RequestPreviews previews,
    ErasureViews views,
    ErasureSearch search,
    CaseSummaryReader summaries,
    Drills drills,
    Approvals approvals,
    Holds holds,
    TaskQueue queue,
    TaskControls tasks,
    TaskReader taskReader,
    BackupLog backups,
    ErasedKeys erasedKeys,
    History history,
    Cases cases,
    TaskIssuer issuer,
    MassDeletes massDeletes,
    KeyReuseHandler reusedKeys,
    OldPersonalKeys oldKeys,
    List<ErasureLifecycle.Gate> gates) {

  static RequestHandling of(
      Tracker tracker,
      ErasureLifecycle lifecycle,
      ErasureIndex index,
      Periods periods,
      SubjectFingerprinter fingerprinter,
      TableLayouts layouts,
      StreamPositions streams,
      SweepCoverage sweeps,
      ResidueTable residueTable,
      Verdicts verdicts,
      Omissions omissions,
      AccountSearch accountSearch,
      Map<String, StoreConfig> storeConfigs,
      RequestConfig config) {
    StateDatabase state = tracker.state();
    Keyring keyring = tracker.keyring();
    RowKeys rowKeys = tracker.rowKeys();
    Rulebook rulebook = tracker.rulebook();
    Map<String, Database> databases = tracker.databases();
    Set<String> stores = storeConfigs.keySet();
    Set<String> sites = Sets.union(databases.keySet(), stores);

    var history = new History(state, keyring, index, fingerprinter);
    var deadlines = new DeadlineAlerts(rulebook, tracker.findings());
    var massDeletes = new MassDeletes(state, rulebook, tracker.findings(), config.massDelete());
    var approvals = new Approvals(state, lifecycle, index, history, config.approval(), massDeletes);
    var blockerReader = new BlockerReader(databases, keyring, fingerprinter);
    var blockers = new Blockers(tracker.clock(), rulebook, history, blockerReader, periods);
    var coverage =
        new CoverageReader(rulebook, sweeps, residueTable, omissions, tracker.statuses());
    var subjectTables =
        new SubjectTableReader(rulebook, databases, streams, layouts, tracker.clock());
    var reloads =
        new ReloadCheck(
            rulebook, lifecycle, periods, subjectTables, accountSearch, fingerprinter, approvals);
    var cases =
        new Cases(
            state, lifecycle, index, periods, deadlines, approvals, blockers, reloads, coverage);
    var liveRows =
        new LiveRowReader(state, rulebook, databases, tracker.statuses(), layouts, fingerprinter);
    var accounts = new AccountLookup(accountSearch, lifecycle, index, keyring, rowKeys);
    var requests =
        new ErasureRequests(
            rulebook,
            lifecycle,
            index,
            periods,
            fingerprinter,
            liveRows,
            streams,
            residueTable,
            verdicts,
            cases,
            history,
            accounts);

    var planner = new TaskPlanner(rulebook, tracker.registry(), layouts, sweeps, stores);
    var steps = new TaskSteps(config.tasks(), tracker.findings(), history, residueTable);
    var holdTable = new HoldTable(keyring);
    var issuer =
        new TaskIssuer(rulebook, history, planner, steps, deadlines::deadlineOf, holdTable::isHeld);
    var returned = new ReturnedRows(rulebook, subjectTables, periods, keyring, tracker.clock());
    var guard = new TaskGuard(lifecycle, index, returned, steps);
    var taskReader = new TaskReader(state, keyring, steps);
    var tasks = new TaskControls(state, keyring, lifecycle, history, issuer, steps, taskReader);
    var holds = new Holds(state, keyring, rowKeys, lifecycle, history, requests, cases, steps);
    var backups =
        new BackupLog(
            state,
            rulebook,
            lifecycle,
            index,
            history,
            config.backups(),
            sites,
            Maps.filterValues(storeConfigs, StoreConfig::backup).keySet());
    var views =
        new ErasureViews(
            state,
            keyring,
            rowKeys,
            lifecycle,
            index,
            periods,
            fingerprinter,
            sweeps,
            residueTable,
            verdicts,
            omissions,
            coverage,
            tasks,
            backups,
            history);
    return new RequestHandling(
        requests,
        new RequestPreviews(
            state,
            lifecycle,
            index,
            periods,
            requests,
            accounts,
            liveRows,
            planner,
            history,
            holdTable::isHeld),
        views,
        new ErasureSearch(state, rulebook, index, fingerprinter, views, history),
        new CaseSummaryReader(state, index, holdTable),
        new Drills(state, rulebook, lifecycle, requests),
        approvals,
        holds,
        new TaskQueue(state, keyring, lifecycle, issuer, steps, guard, taskReader),
        tasks,
        taskReader,
        backups,
        new ErasedKeys(state, keyring, periods, returned),
        history,
        cases,
        issuer,
        massDeletes,
        new KeyReuseHandler(lifecycle, tracker.findings(), residueTable, verdicts, issuer),
        new OldPersonalKeys(state, lifecycle, index, issuer),
        List.of(holds, approvals, blockers, reloads, backups, issuer));
  }

  /**
   * The case comes first, since a task takes its deadline from it, and the history names holds
   * before tasks. Call this before the erasure's residue is dropped: the case keeps part of that.
   */
  void onStage(Transaction transaction, Erasure erasure, @Nullable Stage from) {
    cases.onStage(transaction, erasure, from);
    holds.onStage(transaction, erasure, from);
    issuer.onStage(transaction, erasure);
  }

  /** The history has a finding before the task that the finding opens. */
  void onFinding(Transaction transaction, Finding finding) {
    history.onFinding(transaction, finding);
    issuer.onFinding(transaction, finding);
    reusedKeys.onFinding(transaction, finding);
  }

  void followRules(Transaction transaction, Ownership ownership, Keyring keyring) {
    Cases.followRules(transaction, keyring.digest(CaseRules.text(ownership)));
    issuer.followRules(transaction);
  }

  List<ScheduledJob> addJobs(StateDatabase state) {
    return List.of(
        state.addDuty("review of cases", cases::reviewDue),
        state.addDuty("end of mass deletes", context -> massDeletes.resolveIfOver()),
        state.jobs().add("forgetting of old keys", Schedule.every(Duration.ofHours(1)), oldKeys),
        state.addDuty("expiry of holds", context -> holds.endExpired()),
        state.addDuty("task clock", context -> tasks.stepDue()),
        // Not a duty: each daemon knows only of the tasks that it has passed over itself.
        state
            .jobs()
            .add("damaged tasks", state.afterCommits(), context -> taskReader.checkDamaged()),
        state.addDuty("drill schedule", context -> drills.startDue()));
  }
}
