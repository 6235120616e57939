package io.afterimage.tracker;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.afterimage.rules.Ownership;
import io.afterimage.tracker.capture.Feeds;
import io.afterimage.tracker.change.BatchListener;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.finding.Findings;
import io.afterimage.tracker.gap.Gap;
import io.afterimage.tracker.gap.Gaps;
import io.afterimage.tracker.privacy.Keyring;
import io.afterimage.tracker.privacy.RowKeys;
import io.afterimage.tracker.registry.OwnershipCheck;
import io.afterimage.tracker.registry.Registry;
import io.afterimage.tracker.source.Database;
import io.afterimage.tracker.source.Databases;
import io.afterimage.tracker.source.SourceConfig;
import io.afterimage.tracker.store.Storage;
import io.afterimage.tracker.store.Store;
import io.afterimage.tracker.store.Transaction;
import io.afterimage.tracker.stream.Checkpoints;
import io.afterimage.tracker.stream.Pipeline;
import io.afterimage.tracker.stream.SourceStatus;
import io.afterimage.tracker.stream.SourceStream;
import io.afterimage.tracker.stream.Standing;
import io.afterimage.tracker.stream.Standings;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** The store, the sources' streams, the registry and the findings, put together. */
public final class Tracker implements AutoCloseable {
  private static final int GAPS_SHOWN = 100;

  private final Store store;
  private final Clock clock;
  private final Keyring keyring;
  private final RowKeys rowKeys;
  private final Rulebook rulebook;
  private final Findings findings;
  private final Gaps gaps;
  private final Registry registry;
  private final OwnershipCheck check;
  private final Map<String, Database> databases;
  private final Feeds feeds = new Feeds();
  private final Map<String, SourceStream> streams;
  private final Standings standings;
  private final List<BatchListener> listeners = new CopyOnWriteArrayList<>();
  private final List<Consumer<Ownership>> reloadListeners = new CopyOnWriteArrayList<>();
  private final ScheduledExecutorService upkeep =
      Executors.newSingleThreadScheduledExecutor(
          new ThreadFactoryBuilder().setNameFormat("upkeep").setDaemon(true).build());

  private Tracker(
      Store store,
      Keyring keyring,
      Ownership ownership,
      Map<String, Database> databases,
      Clock clock) {
    this.store = store;
    this.clock = clock;
    this.keyring = keyring;
    this.databases = databases;
    rowKeys = new RowKeys(keyring);
    rulebook = new Rulebook(ownership);
    findings = new Findings(rulebook);
    gaps = new Gaps(findings);
    registry = new Registry(store, rulebook, clock);
    check = new OwnershipCheck(rulebook, findings, rowKeys);
    Pipeline pipeline = new Pipeline(store, rulebook, registry, check, gaps, listeners);
    streams =
        ImmutableMap.copyOf(
            Maps.transformValues(
                databases,
                database ->
                    new SourceStream(
                        database,
                        feeds.of(database.config()),
                        pipeline,
                        findings,
                        clock,
                        store.failure())));
    standings = new Standings(store, findings, streams);
  }

  /**
   * Opens the store, and connects to nothing yet.
   *
   * @param ownership {@link Ownership#EMPTY} if there is no ownership file
   */
  public static Tracker open(
      Storage storage,
      Secret secret,
      Ownership ownership,
      List<SourceConfig> sources,
      Clock clock) {
    Store store = Store.open(storage, clock);
    try {
      Map<String, Database> databases =
          sources.stream().collect(ImmutableMap.toImmutableMap(SourceConfig::name, Databases::of));
      Keyring keyring = new Keyring(secret);
      keyring.bindTo(store);
      return new Tracker(store, keyring, ownership, databases, clock);
    } catch (RuntimeException e) {
      store.close();
      throw e;
    }
  }

  /**
   * Starts every source's stream, without waiting for it. The listeners get each batch in order.
   */
  public void start(List<BatchListener> batchListeners) {
    listeners.add(registry.cacheKeeper());
    listeners.addAll(batchListeners);
    store.fleet().start();
    store.update(
        transaction -> {
          check.review(transaction);
          for (String source : Checkpoints.sources(transaction.sql())) {
            if (!databases.containsKey(source)) {
              gaps.forget(transaction, source);
            }
          }
        });
    streams.values().forEach(SourceStream::start);
    feeds.start();
    Upkeep work = new Upkeep(store, findings, gaps, clock, standings);
    var unused = upkeep.scheduleWithFixedDelay(() -> orStop(work), 1, 1, TimeUnit.SECONDS);
  }

  /** Puts a new ownership file in force between two batches, in one transaction with other work. */
  public void reload(Ownership ownership, Consumer<Transaction> alongside) {
    store.update(
        transaction -> {
          adopt(ownership);
          check.review(transaction);
          alongside.accept(transaction);
        });
    announceRules();
  }

  /** Only swaps the rules. For the store's thread. */
  public void adopt(Ownership ownership) {
    rulebook.replace(ownership);
    check.forgetAnswers();
  }

  public void announceRules() {
    reloadListeners.forEach(listener -> listener.accept(rulebook.ownership()));
  }

  /** The listener runs after each change of the rules, outside any transaction. */
  public void onReload(Consumer<Ownership> listener) {
    reloadListeners.add(listener);
  }

  /** Completes with the reason if the daemon must stop. Others may complete it too. */
  public CompletableFuture<Problem> failure() {
    return store.failure();
  }

  /** Whether every source is streaming. */
  public boolean ready() {
    return standings().stream().allMatch(Standing::isStreaming);
  }

  /** How each source's stream stands. It does not read the store. */
  public List<Standing> standings() {
    return standings.all();
  }

  /** The same with each source's gaps. */
  public List<SourceStatus> sources() {
    ListMultimap<String, Gap> latest = store.read(sql -> gaps.latest(sql, GAPS_SHOWN));
    return standings().stream()
        .map(
            source ->
                SourceStatus.of(
                    source,
                    requireNonNull(databases.get(source.name())).config().url().kind(),
                    latest.get(source.name())))
        .toList();
  }

  /** How far a source's log has been read. */
  public Optional<Position> position(String source) {
    return Optional.of(source)
        .filter(streams::containsKey)
        .map(standings::of)
        .map(Standing::position);
  }

  /** By source name. */
  public Map<String, Database> databases() {
    return databases;
  }

  public Store store() {
    return store;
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

  public Findings findings() {
    return findings;
  }

  public Gaps gaps() {
    return gaps;
  }

  public Registry registry() {
    return registry;
  }

  private void orStop(Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      if (!upkeep.isShutdown()) {
        failure().complete(new Problem("Findings could not be kept up: " + Problem.describe(e), e));
      }
    }
  }

  /**
   * Stops the streams, leaving the store open for whatever else must stop before {@link #close}.
   */
  public void stopStreams() {
    upkeep.shutdown();
    streams.values().forEach(SourceStream::stop);
    streams.values().forEach(SourceStream::awaitStopped);
    feeds.close();
  }

  @Override
  public void close() {
    stopStreams();
    store.close();
  }
}
