package io.afterimage.tracker;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.afterimage.core.Problem;
import io.afterimage.core.Secret;
import io.afterimage.core.job.Job;
import io.afterimage.core.job.JobRunner;
import io.afterimage.core.job.Schedule;
import io.afterimage.core.job.ScheduledJob;
import io.afterimage.core.state.Keyring;
import io.afterimage.core.state.StateBackend;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.core.state.Transaction;
import io.afterimage.rules.Ownership;
import io.afterimage.tracker.capture.EventFeed;
import io.afterimage.tracker.capture.kafka.KafkaReadableDatabase;
import io.afterimage.tracker.change.BatchListener;
import io.afterimage.tracker.finding.Findings;
import io.afterimage.tracker.gap.Gaps;
import io.afterimage.tracker.grant.GrantAuditJob;
import io.afterimage.tracker.login.Accounts;
import io.afterimage.tracker.ownership.InheritedTables;
import io.afterimage.tracker.ownership.OwnershipCheck;
import io.afterimage.tracker.ownership.Rulebook;
import io.afterimage.tracker.ownership.RulebookUpdater;
import io.afterimage.tracker.privacy.RowKeys;
import io.afterimage.tracker.registry.Registry;
import io.afterimage.tracker.source.Database;
import io.afterimage.tracker.source.SourceConfig;
import io.afterimage.tracker.stream.BatchPipeline;
import io.afterimage.tracker.stream.CheckpointTable;
import io.afterimage.tracker.stream.DroppedTableJob;
import io.afterimage.tracker.stream.FindingUpkeepJob;
import io.afterimage.tracker.stream.PausableDatabase;
import io.afterimage.tracker.stream.RenamedSources;
import io.afterimage.tracker.stream.SourcePauses;
import io.afterimage.tracker.stream.SourceStream;
import io.afterimage.tracker.stream.StreamStatuses;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** The state, the sources' streams, the registry and the findings, put together. */
public final class Tracker implements AutoCloseable {

  private final StateDatabase state;
  private final Clock clock;
  private final Keyring keyring;
  private final RowKeys rowKeys;
  private final Rulebook rulebook;
  private final InheritedTables inherited;
  private final Findings findings;
  private final Gaps gaps;
  private final Registry registry;
  private final OwnershipCheck check;
  private final RulebookUpdater rulebookUpdater;
  private final Map<String, Database> databases;
  private final SourcePauses pauses;
  private final EventFeeds feeds = new EventFeeds();
  private final Map<String, SourceStream> streams;
  private final StreamStatuses statuses;
  private final List<BatchListener> listeners = new CopyOnWriteArrayList<>();
  private final List<Consumer<String>> takenListeners = new CopyOnWriteArrayList<>();
  private final List<BiConsumer<Transaction, String>> failoverListeners =
      new CopyOnWriteArrayList<>();
  private final List<ScheduledJob> jobs = new ArrayList<>();

  private Tracker(
      StateDatabase state,
      Keyring keyring,
      Ownership ownership,
      Map<String, KafkaReadableDatabase> databases,
      Clock clock) {
    this.state = state;
    this.clock = clock;
    this.keyring = keyring;
    pauses = new SourcePauses(state, databases.keySet());
    Map<String, PausableDatabase> guarded =
        ImmutableMap.copyOf(
            Maps.transformValues(databases, one -> new PausableDatabase(one, pauses)));
    this.databases = Collections.unmodifiableMap(guarded);
    rowKeys = new RowKeys(keyring);
    rulebook = new Rulebook(ownership);
    inherited = new InheritedTables(state, rulebook);
    findings = new Findings(rulebook);
    gaps = new Gaps(findings);
    registry = new Registry(state, rulebook, clock);
    check = new OwnershipCheck(rulebook, findings, rowKeys);
    rulebookUpdater = new RulebookUpdater(state, rulebook, check);
    takenListeners.add(registry::clearCache);
    Consumer<String> onTaken = source -> takenListeners.forEach(each -> each.accept(source));
    Accounts accounts = new Accounts(state, databases, clock);
    BatchPipeline pipeline =
        new BatchPipeline(
            state, rulebook, accounts, inherited, registry, check, gaps, listeners, onTaken);
    streams = new LinkedHashMap<>();
    for (PausableDatabase database : guarded.values()) {
      EventFeed feed = feeds.of(requireNonNull(databases.get(database.config().name())));
      streams.put(
          database.config().name(),
          new SourceStream(
              database,
              pauses,
              feed,
              state,
              keyring,
              pipeline,
              findings,
              gaps,
              this::failedOver,
              clock));
    }
    statuses = new StreamStatuses(state, gaps, streams);
    findings.addLastingCause(gaps::isOngoing);
    findings.addLastingCause((sql, finding) -> statuses.isStillDown(finding));
  }

  /**
   * Opens the state, and connects to nothing yet.
   *
   * @param ownership {@link Ownership#EMPTY} if there is no ownership file
   */
  public static Tracker open(
      StateBackend backend,
      Secret secret,
      Ownership ownership,
      List<SourceConfig> sources,
      Clock clock) {
    StateDatabase state = StateDatabase.open(backend, clock);
    try {
      Map<String, KafkaReadableDatabase> databases =
          sources.stream().collect(ImmutableMap.toImmutableMap(SourceConfig::name, Databases::of));
      Keyring keyring = new Keyring(secret);
      keyring.bindTo(state);
      return new Tracker(state, keyring, ownership, databases, clock);
    } catch (RuntimeException e) {
      state.close();
      throw e;
    }
  }

  /** Starts every source's stream, without waiting for it, and the background jobs. */
  public void start(List<BatchListener> batchListeners) {

    listeners.addAll(batchListeners);
    state.fleet().start();
    state.update(
        transaction -> {
          check.followRules(transaction, rulebook);
          Databases.upgradeState(transaction, keyring);
          pauses.forgetRemoved(transaction);
          RenamedSources.recordGaps(transaction, databases.keySet(), gaps);
          for (String source : CheckpointTable.sources(transaction.sql())) {
            Database database = databases.get(source);
            if (database == null || database.config().sweepOnly().all()) {
              gaps.endAllOf(transaction, source);
            }
          }
          statuses.resolveUnstreamed(transaction, findings);
        });
    streams.values().forEach(SourceStream::start);
    feeds.start();
    Job upkeep = new FindingUpkeepJob(state, findings, statuses, clock);
    jobs.add(
        state.jobs().add(FindingUpkeepJob.NAME, Schedule.every(Duration.ofSeconds(1)), upkeep));
    Job dropped = new DroppedTableJob(state, findings, gaps, registry, databases, statuses, clock);
    jobs.add(
        state
            .jobs()
            .add("upkeep of dropped tables", Schedule.every(Duration.ofSeconds(1)), dropped));
    Job audit = new GrantAuditJob(state, findings, rulebook, databases, clock);
    Schedule onDuty = Schedule.every(Duration.ofMinutes(1)).onlyIf(state.fleet()::holdsDuty);
    ScheduledJob scheduledAudit = state.jobs().add("audit of privileges", onDuty, audit);
    rulebookUpdater.onReload(ownership -> scheduledAudit.wake());
    jobs.add(scheduledAudit);
    jobs.forEach(ScheduledJob::start);
  }

  /**
   * The listener gets a source's name each time this daemon begins to read it, on the state's
   * writing thread and before the first batch. Another daemon may have read the source since this
   * one last did. It also gets it when a batch has been undone.
   */
  public void onSourceTaken(Consumer<String> listener) {
    takenListeners.add(listener);
  }

  /**
   * The listener gets each source that goes on from another server with no gap, within a
   * transaction and before that server's first batch.
   */
  public void onFailover(BiConsumer<Transaction, String> listener) {
    failoverListeners.add(listener);
  }

  private void failedOver(Transaction transaction, String source) {
    failoverListeners.forEach(listener -> listener.accept(transaction, source));
  }

  /** Completes with the reason if the daemon must stop. Others may complete it too. */
  public CompletableFuture<Problem> failure() {
    return state.failure();
  }

  public StreamStatuses statuses() {
    return statuses;
  }

  public SourcePauses pauses() {
    return pauses;
  }

  /** By source name. */
  public Map<String, Database> databases() {
    return databases;
  }

  public StateDatabase state() {
    return state;
  }

  public Clock clock() {
    return clock;
  }

  public Keyring keyring() {
    return keyring;
  }

  public RowKeys rowKeys() {
    return rowKeys;
  }

  public Rulebook rulebook() {
    return rulebook;
  }

  public RulebookUpdater rulebookUpdater() {
    return rulebookUpdater;
  }

  public InheritedTables inherited() {
    return inherited;
  }

  public Findings findings() {
    return findings;
  }

  public Gaps gaps() {
    return gaps;
  }

  public Registry registry() {
    return registry;
  }

  /** Leaves the state open for whatever else must stop before {@link #close}. */
  public void stopStreams() {
    JobRunner.stop(jobs);
    streams.values().forEach(SourceStream::stop);
    streams.values().forEach(SourceStream::awaitStopped);
    feeds.close();
  }

  @Override
  public void close() {
    stopStreams();
    state.close();
  }
}
