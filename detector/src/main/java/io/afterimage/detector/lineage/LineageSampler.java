package io.afterimage.detector.lineage;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.core.Problem;
import io.afterimage.detector.store.EntryStore;
import io.afterimage.detector.store.ScanChunk;
import io.afterimage.detector.store.Store;
import io.afterimage.detector.store.StoreConfig;
import io.afterimage.detector.subject.SubjectDeclarations;
import io.afterimage.detector.subject.SubjectFingerprinter;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.source.Database;
import io.afterimage.tracker.source.TableReader;
import io.afterimage.tracker.source.TableReader.Relation;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads bounded samples of sources and stores, and counts them for each subject. For one thread.
 */
public final class LineageSampler {
  private static final Logger LOG = LoggerFactory.getLogger(LineageSampler.class);
  private static final int MOST_FAILURES = 5;
  private static final int PEOPLE = 20_000;
  private static final int ROWS = 200;
  private static final int CHUNK = 1000;
  private static final int PARTITIONS = 4;
  private static final int ENTRIES = 5000;
  private static final int MOST_CHUNKS = 100;
  private static final int LOOK_UPS = 2000;

  private final Map<String, Database> databases;
  private final Clock clock;
  private final TableCatalog catalog = new TableCatalog();
  private final List<OverlapCounter> counters;
  private final IntConsumer pace;
  private final Map<String, Relation> subjectTables = new HashMap<>();

  /** {@code pace} is told how many rows were read, and may wait to limit the rate. */
  public LineageSampler(
      Map<String, Database> databases,
      Clock clock,
      SubjectFingerprinter fingerprinter,
      Collection<Subject> subjects,
      IntConsumer pace) {
    this.databases = databases;
    this.clock = clock;
    this.pace = pace;
    counters =
        subjects.stream()
            .map(
                subject ->
                    new OverlapCounter(subject, fingerprinter, catalog, subjects.size(), clock))
            .toList();
  }

  List<OverlapCounter> counters() {
    return counters;
  }

  /** Samples every source once, leaving out those that fail, and returns the edges they show. */
  public List<LineageEdge> exploreSources() {
    for (boolean people : List.of(true, false)) {
      for (Database database : databases.values()) {
        try {
          if (people) {
            readPeople(database);
          } else {
            sample(database);
          }
        } catch (SQLException | Problem e) {
          String source = database.config().name();
          LOG.warn("{} could not be sampled for the draft. {}", source, database.explain(e));
        }
      }
    }
    return inferEdges();
  }

  /** Reads the first people of each subject whose table is in this source. */
  void readPeople(Database database) throws SQLException {
    String source = database.config().name();
    List<OverlapCounter> here =
        counters.stream()
            .filter(counter -> SubjectDeclarations.mayBeIn(counter.subject().table(), source))
            .toList();
    if (here.isEmpty()) {
      return;
    }
    try (TableReader reader = database.openTables(null)) {
      List<Relation> relations = reader.relations();
      for (OverlapCounter counter : here) {
        readPeople(reader, relations, counter);
      }
    }
  }

  private void readPeople(TableReader reader, List<Relation> relations, OverlapCounter counter)
      throws SQLException {
    PeopleFilter people = counter.people();
    int left = PEOPLE;
    for (Relation table : relations) {
      if (table.unreadable() == null && table.shape().is(counter.subject().table())) {
        subjectTables.putIfAbsent(counter.subject().name(), table);
        int read = scan(reader, table, left, row -> people.add(table.shape(), row));
        if (read >= left) {
          people.miss(Math.max(read, table.estimatedRows() - read));
        }
        left -= read;
      }
    }
  }

  /** Samples each table that can be read, and returns every table's shape by its name. */
  Map<String, TableShape> sample(Database database) throws SQLException {
    Map<String, TableShape> shapes = new HashMap<>();
    int failures = 0;
    Multiset<String> parts = HashMultiset.create();
    try (TableReader reader = database.openTables(null);
        LookUps lookUps = new LookUps()) {
      List<Relation> relations = reader.relations();
      catalog.replace(database.config().name(), relations, reader.foreignKeys());
      for (Relation relation : relations) {
        TableShape shape = relation.shape();
        shapes.put(shape.toString(), shape);
        if (relation.unreadable() == null && parts.count(shape.toString()) < PARTITIONS) {
          try {
            parts.add(shape.toString(), sample(reader, relation, lookUps) ? 1 : 0);
            failures = 0;
          } catch (SQLException e) {
            // One table may be locked or just dropped; several in a row mean a lost connection.
            if (++failures == MOST_FAILURES) {
              throw e;
            }
            LOG.warn("{} was left out of the sample for lineage. {}", shape, database.explain(e));
          }
        }
      }
    }
    return shapes;
  }

  /** Says whether the relation has any row. */
  private boolean sample(TableReader reader, Relation relation, LookUps lookUps)
      throws SQLException {
    List<SampledRow> samples = new ArrayList<>();
    Instant now = clock.instant();
    TableShape table = relation.shape();
    scan(
        reader,
        relation,
        ROWS,
        row -> samples.add(SampledRow.of(table, row, column -> true, null, now)));
    count(samples, lookUps, false);
    return !samples.isEmpty();
  }

  /** Files have no columns, so they are not sampled. */
  void sample(StoreConfig config) throws SQLException {
    try (Store store = config.open()) {
      store.byKind(this::sampleEntries, files -> 0);
    }
  }

  /** Returns how many it has read. */
  private int sampleEntries(EntryStore store) throws SQLException {
    try (LookUps lookUps = new LookUps()) {
      String cursor = null;
      int read = 0;
      for (int chunks = 0;
          chunks < MOST_CHUNKS && read < ENTRIES && (chunks == 0 || cursor != null);
          chunks++) {
        ScanChunk chunk = store.scan(cursor);
        Instant now = clock.instant();
        List<SampledRow> samples =
            chunk.entries().stream()
                .map(entry -> SampledRow.of(store, entry, this::isPersonal, now))
                .toList();
        count(samples, lookUps, false);
        read += chunk.entries().size();
        cursor = chunk.next();
        pace.accept(chunk.entries().size());
      }
      return read;
    }
  }

  private boolean isPersonal(String word) {
    return counters.stream().anyMatch(counter -> counter.people().identifies(word));
  }

  /** Counts rows from the stream, whose people may be newer than any that are known. */
  void count(List<SampledRow> samples) throws SQLException {
    try (LookUps lookUps = new LookUps()) {
      count(samples, lookUps, true);
    }
  }

  private void count(List<SampledRow> samples, LookUps lookUps, boolean recent)
      throws SQLException {
    for (OverlapCounter counter : counters) {
      Relation table = subjectTables.get(counter.subject().name());
      // Only by the primary key, so that no look-up can make the server read the whole table.
      if (table != null
          && (recent || counter.people().coverage() < 1)
          && table.shape().key().size() == 1
          && table.shape().key().get(0).equalsIgnoreCase(counter.subject().key())) {
        lookUps.fetch(counter, table, counter.unknownKeys(samples));
      }
      samples.forEach(counter::count);
    }
  }

  List<LineageEdge> inferEdges() {
    return counters.stream().flatMap(counter -> counter.inferEdges().stream()).toList();
  }

  @CanIgnoreReturnValue
  private int scan(TableReader reader, Relation relation, int most, Consumer<Row> each)
      throws SQLException {
    int[] read = {0};
    if (!reader.scansInChunks(relation)) {
      var unused = reader.sample(relation, most, each.andThen(row -> read[0]++));
      pace.accept(read[0]);
      return read[0];
    }
    String cursor = null;
    for (int chunks = 0;
        chunks < MOST_CHUNKS && read[0] < most && (chunks == 0 || cursor != null);
        chunks++) {
      int before = read[0];
      cursor =
          reader.scan(
              relation,
              cursor,
              Math.min(most, CHUNK),
              row -> {
                if (read[0] < most) {
                  read[0]++;
                  each.accept(row);
                }
              });
      pace.accept(read[0] - before);
    }
    return read[0];
  }

  /** Fetches people by key, connecting only if there are any to fetch. */
  private final class LookUps implements AutoCloseable {
    private final Map<String, TableReader> readers = new HashMap<>();

    void fetch(OverlapCounter counter, Relation table, Set<String> keys) throws SQLException {
      if (keys.isEmpty()) {
        return;
      }
      String source = table.shape().name().source();
      TableReader reader = readers.get(source);
      if (reader == null) {
        reader = requireNonNull(databases.get(source)).openTables(null);
        readers.put(source, reader);
      }
      for (List<String> some : Iterables.partition(Iterables.limit(keys, LOOK_UPS), CHUNK / 2)) {
        reader.find(
            table,
            table.shape().key(),
            some.stream().map(List::of).toList(),
            row -> counter.people().miss(counter.people().add(table.shape(), row) ? -1 : 0));
        pace.accept(some.size());
      }
    }

    @Override
    public void close() throws SQLException {
      for (TableReader reader : readers.values()) {
        reader.close();
      }
    }
  }
}
