package io.afterimage.tracker.store;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import com.google.common.io.Closer;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.tracker.Problem;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.exception.FlywayValidateException;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

/**
 * Afterimage's own state. One thread writes, a transaction at a time, and each is on disk before
 * its caller goes on. All work runs on the store's own threads, because an interrupt would close
 * H2's file for everybody.
 */
public final class Store implements AutoCloseable {
  private static final int READERS = 4;

  /** The readers', the one that writes, and one for each {@link UrgentThread} to read with. */
  public static final int CONNECTIONS = READERS + 3;

  /** The writer's and the fleet's. Nobody interrupts it, and slow requests must not hold it up. */
  static final class UrgentThread extends Thread {
    UrgentThread(Runnable work, String name) {
      super(work, name);
      setDaemon(true);
    }
  }

  private final Storage storage;
  private final Clock clock;
  private final Jdbi jdbi;
  private final Handle writing;
  private final ExecutorService writer =
      Executors.newSingleThreadExecutor(work -> new UrgentThread(work, "store-writer"));
  private final ExecutorService readers =
      Executors.newFixedThreadPool(
          READERS,
          new ThreadFactoryBuilder().setNameFormat("store-reader-%d").setDaemon(true).build());
  private final Semaphore batches = new Semaphore(2, true);
  private final AtomicLong commits = new AtomicLong();
  private final AtomicLong transactions = new AtomicLong();
  private final AtomicLong busyNanos = new AtomicLong();
  private long turnBegan;
  private final CompletableFuture<Problem> failure = new CompletableFuture<>();

  private final @Nullable SharedFleet fleet;

  private Store(Storage storage, Clock clock, Jdbi jdbi, Handle writing) {
    this.storage = storage;
    this.clock = clock;
    this.jdbi = jdbi;
    this.writing = writing;
    fleet = storage.isShared() ? new SharedFleet(this, writing) : null;
  }

  /** Opens or creates the store in this folder and brings it up to date. */
  public static Store open(Path dataDir, Clock clock) {
    return open(new H2File(dataDir), clock);
  }

  /** Opens or creates the store and brings it up to date. The storage closes with it. */
  public static Store open(Storage storage, Clock clock) {
    Closer opened = Closer.create();
    opened.register(storage);
    try {
      Jdbi jdbi = Jdbi.create(storage.connections());
      Handle writing = opened.register(jdbi.open());
      storage.enter(writing);
      storage
          .prepare(Flyway.configure())
          .dataSource(storage.connections())
          .ignoreMigrationPatterns(new String[0])
          .load()
          .migrate();
      storage.claim(writing);
      return new Store(storage, clock, jdbi, writing);
    } catch (IOException | RuntimeException e) {
      Problem problem = explain(storage, e);
      try {
        opened.close();
      } catch (IOException | RuntimeException second) {
        problem.addSuppressed(second);
      }
      throw problem;
    }
  }

  /**
   * Runs the work in one transaction and waits until it is durable. If the work throws, nothing
   * changes and the caller gets the exception. Must not be called from within other work.
   */
  public <T> T write(Function<Transaction, T> work) {
    return await(writer, () -> commit(work));
  }

  /**
   * {@link #write} for a source's batch. Only two queue for the writer at a time, so a request, an
   * alert or a sweep does not wait behind one from each of hundreds of sources.
   */
  public <T> T writeBatch(Function<Transaction, T> work) {
    batches.acquireUninterruptibly();
    try {
      return write(work);
    } finally {
      batches.release();
    }
  }

  /** {@link #write} for work with no result. */
  public void update(Consumer<Transaction> work) {
    Boolean unused =
        write(
            transaction -> {
              work.accept(transaction);
              return true;
            });
  }

  /** Reads beside the writer. It may see a transaction a moment before that is durable. */
  public <T> T read(Function<Handle, T> work) {
    return Thread.currentThread() instanceof UrgentThread
        ? jdbi.withHandle(work::apply)
        : await(readers, () -> jdbi.withHandle(work::apply));
  }

  /** Writes a consistent copy of the store to a zip file. Writing waits meanwhile. */
  public void backUp(Path zip) {
    Path unused = await(writer, Executors.callable(() -> storage.backUp(writing, zip), zip));
  }

  public Fleet fleet() {
    return requireNonNullElse(fleet, Fleet.ALONE);
  }

  /** Grows with each of this daemon's transactions, and whenever it hears of another's. */
  public long commits() {
    return commits.get();
  }

  /** How many transactions this daemon has committed. */
  public long transactions() {
    return transactions.get();
  }

  /** How long they kept every other transaction, of any daemon, waiting. */
  public double busySeconds() {
    return busyNanos.get() / 1e9;
  }

  /** Completes if the store can no longer be trusted to keep things. It then refuses all writes. */
  public CompletableFuture<Problem> failure() {
    return failure;
  }

  private <T> T commit(Function<Transaction, T> work) {
    if (failure.isDone()) {
      throw failure.join();
    }
    Transaction transaction =
        new Transaction(writing, clock.instant().truncatedTo(ChronoUnit.MILLIS));
    turnBegan = System.nanoTime();
    T result;
    try {
      result =
          writing.inTransaction(
              handle -> {
                storage.begin(transaction);
                return fleet == null
                    ? work.apply(transaction)
                    : inTurn(fleet.bulletins(), transaction, work);
              });
    } catch (RuntimeException e) {
      transaction.rolledBack();
      throw storage.isFatal(e) ? fail(e) : e;
    }
    try {
      storage.makeDurable(writing);
      transaction.committed();
      commits.incrementAndGet();
      transactions.incrementAndGet();
      busyNanos.addAndGet(System.nanoTime() - turnBegan);
    } catch (RuntimeException e) {
      // Either the disk or the caches now differ from what was committed.
      throw fail(e);
    }
    return result;
  }

  private <T> T inTurn(
      Bulletins bulletins, Transaction transaction, Function<Transaction, T> work) {
    bulletins.takeTurn(writing);
    turnBegan = System.nanoTime();
    hear(writing);
    T result = work.apply(transaction);
    bulletins.post(transaction, transaction.bulletins());
    return result;
  }

  /** Memory that cannot follow the other daemons must not be used. */
  void hear(Handle sql) {
    try {
      if (requireNonNull(fleet).bulletins().hear(sql)) {
        commits.incrementAndGet();
      }
    } catch (RuntimeException e) {
      throw fail(e);
    }
  }

  /** Runs on the writing thread and its connection, between two transactions. */
  void outsideTransaction(Consumer<Handle> work) {
    Handle unused = await(writer, Executors.callable(() -> work.accept(writing), writing));
  }

  @CanIgnoreReturnValue
  Problem fail(Throwable cause) {
    failure.complete(explain(storage, cause));
    return failure.join();
  }

  private static Problem explain(Storage storage, Throwable failure) {
    if (failure instanceof Problem known) {
      return known;
    }
    String cause =
        failure instanceof FlywayValidateException
            ? "The store was written by another release of Afterimage, which this one cannot read."
                + " Run that release or a later one."
            : storage.explain(failure);
    return new Problem(cause + " No log position has moved past what is stored.", failure);
  }

  private static <T> T await(ExecutorService threads, Callable<T> work) {
    try {
      return requireNonNull(Uninterruptibles.getUninterruptibly(threads.submit(work)));
    } catch (RejectedExecutionException e) {
      throw new Problem("Afterimage is stopping.", e);
    } catch (ExecutionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() {
    if (fleet != null) {
      fleet.stop();
    }
    for (ExecutorService threads : List.of(writer, readers)) {
      threads.shutdown();
      Uninterruptibles.awaitTerminationUninterruptibly(threads);
    }
    try (storage) {
      writing.close();
    } catch (IOException | RuntimeException e) {
      failure.complete(explain(storage, e));
    }
  }
}
