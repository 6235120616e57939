package io.afterimage.detector.sweep;

import com.google.common.base.Stopwatch;
import com.google.common.base.Throwables;
import com.google.common.primitives.Ints;
import com.google.common.util.concurrent.RateLimiter;
import io.afterimage.core.Problem;
import io.afterimage.core.job.JobContext;
import io.afterimage.detector.file.FileScan;
import io.afterimage.detector.store.EntryStore;
import io.afterimage.detector.store.FileBasedStore;
import io.afterimage.detector.store.ScanChunk;
import io.afterimage.detector.store.Store;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.source.TableReader;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads tables and stores a throttled chunk at a time. For one thread. */
final class ChunkReader {
  private static final int MAX_ROWS = 5000;
  private static final long QUICK_MILLIS = 100;
  private static final long SLOW_MILLIS = 500;

  /**
   * One chunk that has been read.
   *
   * @param next the cursor of the next chunk; null after the last
   */
  record Chunk(int rows, SearchResult found, @Nullable String next) {}

  private final SiteSessions sites;
  private final ResidueSearch search;
  private final RateLimiter throttle;
  private final JobContext context;
  private final int maxRows;
  private int chunkRows;
  private int rowsRead;
  private String lastRelation = "";

  /** Kept from chunk to chunk of one table, since a name's halves may lie in two. */
  private @Nullable KeyValueNames names;

  private @Nullable TableShape namesIn;
  private @Nullable FileScan fileScan;

  ChunkReader(SiteSessions sites, ResidueSearch search, RateLimiter throttle, JobContext context) {
    this.sites = sites;
    this.search = search;
    this.throttle = throttle;
    this.context = context;
    maxRows = Ints.constrainToRange((int) Math.round(throttle.getRate()) / 5, 1, MAX_ROWS);
  }

  Chunk search(TableReader.Relation relation, @Nullable String cursor) throws UnreadableException {
    if (names == null || cursor == null || !relation.shape().equals(namesIn)) {
      namesIn = relation.shape();
      names = new KeyValueNames(namesIn);
    }
    ChunkSearch rows = search.inRowsOf(relation, names);
    return scan(relation, cursor, rows::add, rows::finish);
  }

  /** A file that was read for the people of this sweep is not read again. */
  Chunk search(Store store, @Nullable String cursor, int sweep) throws UnreadableException {
    return store.byKind(
        entries -> searchEntries(entries, cursor), files -> searchFiles(files, cursor, sweep));
  }

  /** After a restart or a failure the files are listed from the first. */
  private Chunk searchFiles(FileBasedStore store, @Nullable String cursor, int sweep)
      throws UnreadableException {
    FileScan scan =
        cursor == null || fileScan == null ? search.inFiles(store, sweep, context) : fileScan;
    fileScan = null;
    FileScan.Step step;
    try {
      step = scan.next();
    } catch (RuntimeException e) {
      Throwables.throwIfInstanceOf(e, CancellationException.class);
      throw new UnreadableException(Problem.describe(e));
    }
    fileScan = step.last() ? null : scan;
    SearchResult found = new SearchResult();
    found.rows().addAll(step.rows());
    step.unread()
        .forEach(
            (place, why) -> found.unreadFiles().add(new UnreadPart(UnreadPart.WHOLE, place, why)));
    step.ignored().forEach(place -> found.opaque().add(NotChecked.ignoredFiles(place)));
    step.images().forEach(place -> found.opaque().add(NotChecked.images(place)));
    throttle(step.files());
    return new Chunk(step.files(), found, step.last() ? null : "");
  }

  private Chunk searchEntries(EntryStore store, @Nullable String cursor)
      throws UnreadableException {
    ScanChunk chunk;
    try {
      chunk = store.scan(cursor);
    } catch (RuntimeException e) {
      throw new UnreadableException(Problem.describe(e));
    }
    SearchResult found = new SearchResult();
    found.passedOver().addAll(chunk.unreadable());
    found.addAll(search.inEntries(store, chunk.entries()::forEach));
    throttle(chunk.entries().size());
    return new Chunk(chunk.entries().size(), found, chunk.next());
  }

  /** Hands over a chunk's rows without searching them. */
  Chunk scan(TableReader.Relation relation, @Nullable String cursor, Consumer<Row> each)
      throws UnreadableException {
    return scan(relation, cursor, each, SearchResult::new);
  }

  /** Hands over all rows. */
  void scanAll(TableReader.Relation relation, Consumer<Row> each) throws UnreadableException {
    String cursor = null;
    do {
      cursor = scan(relation, cursor, each).next();
    } while (cursor != null);
  }

  /** Chunks grow and shrink so that each query stays short. */
  private Chunk scan(
      TableReader.Relation relation,
      @Nullable String cursor,
      Consumer<Row> each,
      Supplier<SearchResult> found)
      throws UnreadableException {
    SiteSessions.requireReadable(relation);
    if (!relation.id().equals(lastRelation)) {
      lastRelation = relation.id();
      chunkRows = Math.min(500, maxRows);
    }
    rowsRead = 0;
    Stopwatch watch = Stopwatch.createStarted();
    Chunk chunk =
        sites.ask(
            relation.shape().name().source(),
            reader -> {
              String next =
                  reader.scan(relation, cursor, chunkRows, each.andThen(row -> rowsRead++));
              return new Chunk(rowsRead, found.get(), next);
            });
    long took = watch.elapsed().toMillis();
    if (took < QUICK_MILLIS || took > SLOW_MILLIS) {
      int resized = took < QUICK_MILLIS ? chunkRows * 2 : chunkRows / 2;
      chunkRows = Ints.constrainToRange(resized, Math.min(50, maxRows), maxRows);
    }
    throttle(rowsRead);
    return chunk;
  }

  private void throttle(int rows) {
    context.checkStopped();
    for (int left = rows; left > 0; left -= maxRows) {
      throttle.acquire(Math.min(left, maxRows));
      context.checkStopped();
    }
  }
}
