package io.afterimage.detector.sweep;

import com.google.common.base.Stopwatch;
import com.google.common.primitives.Ints;
import io.afterimage.detector.inspect.Contents;
import io.afterimage.detector.inspect.EntryInspector;
import io.afterimage.detector.store.Chunk;
import io.afterimage.detector.store.Entry;
import io.afterimage.detector.store.SweptStore;
import io.afterimage.detector.subject.Layout;
import io.afterimage.detector.trace.Spot;
import io.afterimage.tracker.Problem;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.source.TableReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads tables and stores a throttled chunk at a time, and says whom each chunk holds. */
final class Reader {
  private static final int MOST_ROWS = 5000;
  private static final long QUICK_MILLIS = 100;
  private static final long SLOW_MILLIS = 500;

  /**
   * One chunk's yield.
   *
   * @param passedOver a sentence for each thing that could not be searched
   * @param next null after the last chunk
   */
  record Haul(
      int rows,
      List<Spot> spots,
      List<Contents.Holding> holdings,
      Set<String> passedOver,
      @Nullable String next) {}

  private final Workshop workshop;
  private final Sites sites;
  private final Loop loop;
  private final int mostRows;
  private int chunkRows;
  private int rowsRead;
  private String lastRelation = "";

  Reader(Workshop workshop, Sites sites, Loop loop) {
    this.workshop = workshop;
    this.sites = sites;
    this.loop = loop;
    mostRows = Ints.constrainToRange(workshop.config().rowsPerSecond() / 5, 1, MOST_ROWS);
  }

  Haul search(TableReader.Relation relation, @Nullable String cursor) throws Unreadable {
    Layout layout = workshop.layouts().of(relation.shape(), workshop.ownership());
    Search search = new Search(workshop, layout);
    List<Search.Yield> yields = new ArrayList<>();
    Haul chunk = scan(relation, cursor, search::add, () -> yields.addAll(search.finish()));
    List<Spot> spots = new ArrayList<>();
    List<Contents.Holding> holdings = new ArrayList<>();
    Set<String> passedOver = new LinkedHashSet<>();
    for (Search.Yield row : yields) {
      spots.addAll(row.spots());
      holdings.addAll(row.holdings());
      row.unopened().forEach(column -> passedOver.add(unopened(layout.place() + "." + column)));
    }
    return new Haul(chunk.rows(), spots, holdings, passedOver, chunk.next());
  }

  Haul search(SweptStore store, @Nullable String cursor) throws Unreadable {
    Chunk chunk;
    try {
      chunk = store.scan(cursor);
    } catch (RuntimeException e) {
      throw new Unreadable(Problem.describe(e));
    }
    EntryInspector entries =
        new EntryInspector(
            workshop.knowledge(), store, workshop.ownership(), workshop.layouts().hints());
    Map<List<?>, Spot> spots = new LinkedHashMap<>();
    Set<String> passedOver = new LinkedHashSet<>(chunk.unreadable());
    for (Entry entry : chunk.entries()) {
      Contents contents = entries.inspect(entry);
      contents
          .matches()
          .forEach(
              match ->
                  spots.merge(
                      List.of(entry.address(), match.erasure()),
                      Sites.spotOf(entry, match, workshop.tracker().rowKeys()),
                      Spot::surer));
      contents
          .unopened()
          .forEach(
              field -> passedOver.add(unopened(store.name() + "." + entry.place() + "." + field)));
    }
    pay(chunk.entries().size());
    return new Haul(
        chunk.entries().size(), List.copyOf(spots.values()), List.of(), passedOver, chunk.next());
  }

  /** Hands over a chunk's rows. Chunks grow and shrink so that each query stays short. */
  Haul scan(TableReader.Relation relation, @Nullable String cursor, Consumer<Row> each)
      throws Unreadable {
    return scan(relation, cursor, each, () -> {});
  }

  private Haul scan(
      TableReader.Relation relation, @Nullable String cursor, Consumer<Row> each, Runnable atEnd)
      throws Unreadable {
    Sites.requireReadable(relation);
    if (!relation.id().equals(lastRelation)) {
      lastRelation = relation.id();
      chunkRows = Math.min(500, mostRows);
    }
    rowsRead = 0;
    Stopwatch watch = Stopwatch.createStarted();
    String next =
        sites.ask(
            relation.shape().name().source(),
            reader -> {
              String after =
                  reader.scan(relation, cursor, chunkRows, each.andThen(row -> rowsRead++));
              atEnd.run();
              return after;
            });
    long took = watch.elapsed().toMillis();
    if (took < QUICK_MILLIS || took > SLOW_MILLIS) {
      chunkRows =
          Ints.constrainToRange(
              took < QUICK_MILLIS ? chunkRows * 2 : chunkRows / 2,
              Math.min(50, mostRows),
              mostRows);
    }
    pay(rowsRead);
    return new Haul(rowsRead, List.of(), List.of(), Set.of(), next);
  }

  private void pay(int rows) {
    for (int left = rows; left > 0; left -= mostRows) {
      workshop.throttle().acquire(Math.min(left, mostRows));
      loop.pause(Duration.ZERO);
    }
    loop.pause(Duration.ZERO);
  }

  private static String unopened(String column) {
    return "A value in "
        + column
        + " is too large or too deeply encoded to be searched. If it holds no personal data, list it under the subject's ignore.";
  }
}
