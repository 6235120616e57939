package io.afterimage.core.state;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.io.Closer;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.core.Problem;
import io.afterimage.core.job.Job;
import io.afterimage.core.job.JobRunner;
import io.afterimage.core.job.Schedule;
import io.afterimage.core.job.ScheduledJob;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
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

/**
 * Afterimage's own state. One thread writes, a transaction at a time, and each is on disk before
 * its caller goes on. All work runs on the state's own threads, because an interrupt would close
 * H2's file for everybody.
 */
public final class StateDatabase implements AutoCloseable {
  private static final int READERS = 4;

  /** The readers', the one that writes, and one each for the writer and the fleet to read with. */
  public static final int CONNECTIONS = READERS + 3;

  /** Set on the writer's and the fleet's threads, which must not queue behind slow requests. */
  private static final ThreadLocal<Boolean> READS_DIRECTLY = ThreadLocal.withInitial(() -> false);

  /** While nothing is committed only the clock can bring work, and each look costs a query. */
  private static final Duration IDLE_INTERVAL = Duration.ofMillis(1500);

  private final StateBackend backend;
  private final Clock clock;
  private final StateConnections connections;
  private final ExecutorService writer =
      Executors.newSingleThreadExecutor(
          new ThreadFactoryBuilder().setNameFormat("state-writer").setDaemon(true).build());
  private final ExecutorService readers =
      Executors.newFixedThreadPool(
          READERS,
          new ThreadFactoryBuilder().setNameFormat("state-reader-%d").setDaemon(true).build());
  private final Semaphore batches = new Semaphore(2, true);
  private final AtomicLong transactions = new AtomicLong();
  private final AtomicLong busyNanos = new AtomicLong();
  private long lockedAt;
  private final CompletableFuture<Problem> failure = new CompletableFuture<>();

  private final JobRunner jobs = new JobRunner(failure::complete);
  private final Fleet fleet;

  private StateDatabase(StateBackend backend, Clock clock, Jdbi jdbi, Handle writing) {
    this.backend = backend;
    this.clock = clock;
    connections = new StateConnections(backend, jdbi, writing);
    writer.execute(StateDatabase::readDirectly);
    fleet = backend.join(this, writing);
  }

  /** Opens or creates the state and brings it up to date. The backend closes with it. */
  public static StateDatabase open(StateBackend backend, Clock clock) {
    Closer opened = Closer.create();
    opened.register(backend);
    try {
      Jdbi jdbi = StateConnections.jdbiFor(backend);
      Handle writing = opened.register(jdbi.open());
      backend.beforeMigration(writing);
      backend
          .prepare(Flyway.configure())
          .dataSource(backend.connections())
          .ignoreMigrationPatterns(new String[0])
          .load()
          .migrate();
      backend.afterMigration(writing);
      return new StateDatabase(backend, clock, jdbi, writing);
    } catch (IOException | RuntimeException e) {
      Problem problem = explain(backend, e);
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
    return READS_DIRECTLY.get()
        ? connections.read(work)
        : await(readers, () -> connections.read(work));
  }

  /** A job: does what {@link Transaction#wipeWithin} asked for. All other work waits meanwhile. */
  public boolean wipeIfDue() {
    if (backend.wipeDue() <= millis()) {
      wipe();
    }
    return false;
  }

  private void wipe() {
    outsideTransaction(
        unused -> {
          if (!failure.isDone()) {
            connections.wipe(millis(), this::fail);
          }
        });
  }

  /** Writes a consistent copy of the state to a zip file. Writing waits meanwhile. */
  public void backUp(Path zip) {
    if (backend.wipeDue() != Long.MAX_VALUE) {
      // The copy has the free space too.
      wipe();
    }
    outsideTransaction(handle -> backend.backUp(handle, zip));
  }

  /** The daemon's background jobs. Those still running are stopped before the state closes. */
  public JobRunner jobs() {
    return jobs;
  }

  /** For a job that finds its work in the state: it runs soon after each commit. */
  public Schedule afterCommits() {
    return Schedule.every(IDLE_INTERVAL).orOnChange(this::commits);
  }

  /** Adds a job that runs {@link #afterCommits}, and in a fleet on only one daemon at a time. */
  public ScheduledJob addDuty(String name, Job job) {
    return jobs.add(name, afterCommits().onlyIf(fleet()::holdsDuty), job);
  }

  /** The time in epoch milliseconds, by the clock that gives {@link Transaction#now}. */
  public long millis() {
    return clock.millis();
  }

  public StateIdentity identity() {
    return read(backend::identity);
  }

  public Fleet fleet() {
    return fleet;
  }

  /** Grows with each of this daemon's transactions, and whenever it applies another's changes. */
  long commits() {
    return transactions.get() + fleet.changesApplied();
  }

  /** How many transactions this daemon has committed. */
  public long transactions() {
    return transactions.get();
  }

  /** How long they kept every other transaction, of any daemon, waiting. */
  public double busySeconds() {
    return busyNanos.get() / 1e9;
  }

  /** Completes if the state can no longer be trusted to keep things. It then refuses all writes. */
  public CompletableFuture<Problem> failure() {
    return failure;
  }

  private <T> T commit(Function<Transaction, T> work) {
    if (failure.isDone()) {
      throw failure.join();
    }
    Handle writing = connections.writing();
    Transaction transaction =
        new Transaction(writing, clock.instant().truncatedTo(ChronoUnit.MILLIS));
    T result;
    try {
      result = writing.inTransaction(handle -> run(transaction, work));
    } catch (RuntimeException | StackOverflowError e) {
      transaction.rolledBack();
      if (backend.isFatal(e)) {
        throw fail(e);
      }
      throw e;
    }
    try {
      backend.makeDurable(writing);
      transaction.committed();
      transactions.incrementAndGet();
      busyNanos.addAndGet(System.nanoTime() - lockedAt);
    } catch (RuntimeException e) {
      // Either the disk or the caches now differ from what was committed.
      throw fail(e);
    }
    return result;
  }

  private <T> T run(Transaction transaction, Function<Transaction, T> work) {
    fleet.begin(transaction);
    lockedAt = System.nanoTime();
    backend.begin(transaction);
    T result = work.apply(transaction);
    backend.end(transaction);
    fleet.end(transaction);
    return result;
  }

  /** Has the calling thread, which must never be interrupted, read on a connection of its own. */
  public static void readDirectly() {
    READS_DIRECTLY.set(true);
  }

  /** Runs on the writing thread and its connection, between two transactions. */
  public void outsideTransaction(Consumer<Handle> work) {
    Boolean unused =
        await(writer, Executors.callable(() -> work.accept(connections.writing()), true));
  }

  /** Completes {@link #failure}, and returns the first cause that was given. */
  @CanIgnoreReturnValue
  public Problem fail(Throwable cause) {
    failure.complete(explain(backend, cause));
    return failure.join();
  }

  private static Problem explain(StateBackend backend, Throwable failure) {
    if (failure instanceof Problem known) {
      return known;
    }
    String cause =
        failure instanceof FlywayValidateException
            ? "The state was written by another release of Afterimage, which this one cannot read."
                + " Run that release or a later one."
            : backend.explain(failure);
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
    jobs.close();
    for (ExecutorService threads : List.of(writer, readers)) {
      threads.shutdown();
      Uninterruptibles.awaitTerminationUninterruptibly(threads);
    }
    try (backend) {
      connections.writing().close();
    } catch (IOException | RuntimeException e) {
      failure.complete(explain(backend, e));
    }
  }
}
