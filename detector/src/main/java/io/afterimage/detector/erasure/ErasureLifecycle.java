package io.afterimage.detector.erasure;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.base.Preconditions;
import com.google.common.collect.ListMultimap;
import io.afterimage.core.Problem;
import io.afterimage.core.job.Independently;
import io.afterimage.core.job.JobContext;
import io.afterimage.core.state.Channel;
import io.afterimage.core.state.Keyring;
import io.afterimage.core.state.SettingTable;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.core.state.Transaction;
import io.afterimage.detector.subject.SubjectFingerprinter;
import io.afterimage.rules.Subject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Runs every edit of erasures, and calls the hooks that other parts have set. */
public final class ErasureLifecycle {
  /** Hears, within the transaction, that an erasure has opened or reached another stage. */
  public interface Listener {
    /** {@code from} is null for one that has just opened. It must not start another edit. */
    void onStage(Transaction transaction, Erasure erasure, @Nullable Stage from);
  }

  /** May keep an erasure from moving on to {@code processing} or {@code verifying}. */
  public interface Gate {
    /** Why not yet, as sentences that are safe to show. It must not wait for anything. */
    List<String> objections(Handle sql, Erasure erasure, ErasureState next);

    /** Whether it gives way to somebody's word that the deleting is over. */
    default boolean isSkippedByComplete() {
      return false;
    }
  }

  /** Hears, within the transaction and before the listener, what was added to timelines. */
  public interface HistoryWriter {
    void onEvents(Transaction transaction, ListMultimap<Erasure, TimelineEvent> events);
  }

  /** Hears, within the edit, that an erased person's key has been given to a new one. */
  public interface KeyListener {
    void onKeyTaken(ErasureEditor editor, Erasure erasure, KeyEditor.Arrival arrival);
  }

  record Hooks(List<Gate> gates, HistoryWriter historyWriter, Listener listener) {}

  /** Some of those whom one transaction deleted. Their numbers may have been lent anew since. */
  record DeletedPage(String source, long transaction, List<Integer> numbers) {
    boolean includes(Erasure erasure) {
      Erasure.Deletion deletion = erasure.details.deletion;
      return deletion != null
          && deletion.source().equals(source)
          && deletion.transaction() == transaction;
    }
  }

  /** The most erasures that a job edits in one transaction. */
  static final int PAGE = 1000;

  private static final Channel<Integer> NEXT_SWEEP = new Channel<>("next_sweep", Integer.class);

  private final ErasureIndex index;
  private final IdentifierHistory identifiers;
  private final Keyring keyring;
  private final SubjectFingerprinter fingerprinter;

  /** Erasures at {@link Stage#LEAVING} whose source transaction has ended, a page at a time. */
  final Queue<DeletedPage> unopened = new ConcurrentLinkedQueue<>();

  /**
   * For each source transaction that has ended, how many people left with each of its own. Only the
   * writing thread uses it.
   */
  private final Cache<List<?>, Integer> ended =
      Caffeine.newBuilder().expireAfterAccess(Duration.ofHours(1)).executor(Runnable::run).build();

  private volatile KeyListener keyListener = (editor, erasure, arrival) -> {};

  private final StateDatabase state;
  private final Periods periods;
  private volatile @Nullable Hooks hooks;
  private volatile int nextSweep;
  private int lastNumber;

  public ErasureLifecycle(
      StateDatabase state,
      Keyring keyring,
      SubjectFingerprinter fingerprinter,
      ErasureIndex index,
      IdentifierHistory identifiers,
      Periods periods) {
    this.periods = periods;
    this.state = state;
    this.index = index;
    this.identifiers = identifiers;
    this.keyring = keyring;
    this.fingerprinter = fingerprinter;

    lastNumber = index.last();
    nextSweep = state.read(sql -> SettingTable.get(sql, NEXT_SWEEP)).orElse(1);
    state.fleet().subscribe(NEXT_SWEEP, (sql, next) -> nextSweep = Math.max(nextSweep, next));
    state
        .fleet()
        .subscribe(
            ErasureIndexChange.CHANNEL,
            (sql, change) -> {
              change.applyTo(index, sql);
              lastNumber = Math.max(lastNumber, index.last());
            });
  }

  /** Sets what builds on an erasure's life. Call it once, before the first edit. */
  public void connect(List<Gate> gates, HistoryWriter historyWriter, Listener listener) {
    Preconditions.checkState(hooks == null);
    hooks = new Hooks(gates, historyWriter, listener);
  }

  /** Call it before the streams start. */
  public void onKeyTaken(KeyListener listener) {
    keyListener = listener;
  }

  void keyTaken(ErasureEditor editor, Erasure erasure, KeyEditor.Arrival arrival) {
    keyListener.onKeyTaken(editor, erasure, arrival);
  }

  /** What the gates have against the erasure's next step. */
  public List<String> objections(Handle sql, Erasure erasure) {
    return objections(sql, erasure, gate -> true);
  }

  /** The objections that stand even if the deleting is said to be over. */
  public List<String> objectionsToComplete(Handle sql, Erasure erasure) {
    String inGrace =
        "It can be undone until %s, so there is nothing to verify yet. To have the person deleted now, run: afterimage erasures end-grace %s";
    return Stream.concat(
            objections(sql, erasure, gate -> !gate.isSkippedByComplete()).stream(),
            periods.graceEnd(erasure).map(end -> inGrace.formatted(end, erasure.id())).stream())
        .toList();
  }

  private List<String> objections(Handle sql, Erasure erasure, Predicate<Gate> asked) {
    if (erasure.stage != Stage.PENDING && erasure.stage != Stage.PROCESSING) {
      return List.of();
    }
    ErasureState next =
        erasure.stage == Stage.PENDING ? ErasureState.PROCESSING : ErasureState.VERIFYING;
    return hooks().gates().stream()
        .filter(asked)
        .flatMap(gate -> gate.objections(sql, erasure, next).stream())
        .toList();
  }

  /** Lets the work change erasures, and stores what it changed. */
  public void edit(Transaction transaction, Consumer<ErasureEditor> work) {
    ErasureUnitOfWork unit = new ErasureUnitOfWork(this, index, transaction);
    work.accept(new ErasureEditor(this, index, periods, keyring, identifiers, transaction, unit));
    unit.save(hooks());
  }

  /** The same in a transaction of its own. */
  public void edit(Consumer<ErasureEditor> work) {
    state.update(transaction -> edit(transaction, work));
  }

  /** The same for work with a result. */
  public <T> T editAndGet(Function<ErasureEditor, T> work) {
    List<T> result = new ArrayList<>();
    edit(editor -> result.add(work.apply(editor)));
    return result.get(0);
  }

  /** Edits these erasures, many in a transaction. If some fail, it edits the others and throws. */
  public void editEach(List<Integer> numbers, BiConsumer<ErasureEditor, Erasure> work) {
    Independently.inPages(
        numbers,
        PAGE,
        page ->
            edit(editor -> editor.getAll(page).forEach(erasure -> work.accept(editor, erasure))));
  }

  /** A job: opens a page of those whom a large transaction deleted, on the daemon that read it. */
  public boolean openDeleted(JobContext context) {
    DeletedPage page = unopened.poll();
    if (page == null) {
      return false;
    }
    try {
      editEach(
          page.numbers,
          (editor, erasure) -> {
            if (page.includes(erasure)) {
              editor.openIfLeaving(erasure);
            }
          });
    } catch (RuntimeException e) {
      List<Integer> left =
          page.numbers.stream().filter(number -> index.isAt(number, Stage.LEAVING)).toList();
      unopened.add(new DeletedPage(page.source, page.transaction, left));
      throw e;
    }
    return true;
  }

  /** An erasure that is not stored yet, knowing only its key. A guest has none. */
  public Erasure draft(Subject subject, @Nullable String key, Trigger trigger) {
    Erasure erasure = new Erasure(subject.name(), new Erasure.Details(), new ArrayList<>());
    erasure.details.trigger = trigger;
    erasure.details.edition = identifiers.current();
    erasure.details.ownRowEdition = erasure.details.edition;
    erasure.gathered = key == null;
    if (key != null) {
      erasure.details.key = keyring.encrypt(key);
      erasure.details.personalKey =
          subject.identifiers().stream()
              .flatMap(identifier -> identifier.columns().stream())
              .anyMatch(subject.key()::equalsIgnoreCase);
      erasure.add(fingerprinter.keyValues(subject, key));
    }
    return erasure;
  }

  /** The number of the sweep that has yet to begin. */
  public int nextSweep() {
    return nextSweep;
  }

  /** Numbers a sweep. Whoever is verified or learns a value from now on waits for the next. */
  public int beginSweep(Transaction transaction) {
    int sweep = nextSweep;
    SettingTable.publish(transaction, NEXT_SWEEP, sweep + 1);
    transaction.afterCommit(() -> nextSweep = sweep + 1);
    return sweep;
  }

  /** Notes the end of a source's transaction that left erasures at {@link Stage#LEAVING}. */
  void transactionEnded(String source, long transaction, int leftWith) {
    ended.put(List.of(source, transaction), leftWith);
  }

  /**
   * For one at {@link Stage#LEAVING}, its {@link Erasure#leftWith} once its transaction has ended.
   */
  Optional<Integer> finalCount(Erasure erasure) {
    return Optional.ofNullable(erasure.details.deletion)
        .map(deletion -> ended.getIfPresent(List.of(deletion.source(), deletion.transaction())));
  }

  private Hooks hooks() {
    return requireNonNull(hooks, "The lifecycle is not connected");
  }

  int nextNumber(Transaction transaction) {
    int before = lastNumber;
    int next = before + 1;
    // An earlier release gave real numbers to erasures that are still leaving.
    while (index.isAt(next, Stage.LEAVING)) {
      next++;
    }
    requireRoom(next <= ErasureIndex.LIMIT);
    lastNumber = next;
    transaction.afterRollback(() -> lastNumber = before);
    return next;
  }

  /** See {@link TemporaryErasureNumbers}. */
  int lendNumberBelow(int number) {
    int free = index.freeBelow(number);
    requireRoom(free > lastNumber);
    return free;
  }

  private static void requireRoom(boolean room) {
    if (!room) {
      throw new Problem(
          "The state holds "
              + ErasureIndex.LIMIT
              + " erasures, which is the limit. Split the subjects over several daemons.");
    }
  }
}
