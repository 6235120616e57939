package io.afterimage.detector.inspect;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.primitives.Ints;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Searches rows or records on all cores, as one thread reads them. They go in bundles to other
 * threads, and the reading thread takes a bundle itself when those are behind. It also receives the
 * results, in the order of the bundles.
 */
public final class ParallelSearch<T, R> {
  private static final int BUNDLE_ITEMS = 256;
  private static final long BUNDLE_BYTES = 256 << 10;

  /** One reader cannot feed more. */
  private static final int MOST_THREADS = 7;

  /** Results that wait behind a slow bundle take memory. */
  private static final int MOST_WAITING = 64;

  private static final Executor OTHER_THREADS = otherThreads();

  private final Function<List<T>, R> search;
  private final Consumer<R> receiver;
  private final Queue<CompletableFuture<R>> results = new ArrayDeque<>();
  private List<T> bundle = new ArrayList<>();
  private long bundleBytes;

  /** {@code search} runs on any thread, and {@code receiver} only on the caller's. */
  public ParallelSearch(Function<List<T>, R> search, Consumer<R> receiver) {
    this.search = search;
    this.receiver = receiver;
  }

  public void add(T item, long bytes) {
    bundle.add(item);
    bundleBytes += bytes;
    if (bundle.size() == BUNDLE_ITEMS || bundleBytes >= BUNDLE_BYTES) {
      // A huge item must be done with before the next is read.
      handTo(bundleBytes > 4 * BUNDLE_BYTES ? Runnable::run : OTHER_THREADS, MOST_WAITING);
    }
  }

  /** Returns once the receiver has the results of all that was added. More may be added then. */
  public void flush() {
    handTo(Runnable::run, 0);
  }

  private void handTo(Executor executor, int mayWait) {
    List<T> items = bundle;
    bundle = new ArrayList<>();
    bundleBytes = 0;
    if (!items.isEmpty()) {
      results.add(CompletableFuture.supplyAsync(() -> search.apply(items), executor));
    }
    while (results.size() > mayWait || (!results.isEmpty() && results.element().isDone())) {
      receiver.accept(await(results.remove()));
    }
  }

  private R await(CompletableFuture<R> result) {
    try {
      return requireNonNull(result.join());
    } catch (CompletionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw e;
    }
  }

  private static Executor otherThreads() {
    int threads =
        Ints.constrainToRange(Runtime.getRuntime().availableProcessors() - 1, 1, MOST_THREADS);
    var pool =
        new ThreadPoolExecutor(
            threads,
            threads,
            10,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(threads + 3),
            new ThreadFactoryBuilder().setDaemon(true).setNameFormat("search-%d").build(),
            new ThreadPoolExecutor.CallerRunsPolicy());
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }
}
