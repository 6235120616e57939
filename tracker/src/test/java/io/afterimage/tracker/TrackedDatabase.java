package io.afterimage.tracker;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.core.Diagnosis;
import io.afterimage.core.Json;
import io.afterimage.core.Secret;
import io.afterimage.core.state.h2.H2Backend;
import io.afterimage.rules.Ownership;
import io.afterimage.testservers.Login;
import io.afterimage.testservers.ProcessOutput;
import io.afterimage.testservers.TestDatabase;
import io.afterimage.tracker.capture.kafka.KafkaReadableDatabase;
import io.afterimage.tracker.change.BatchListener;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.gap.Gap;
import io.afterimage.tracker.mysql.MySqlDatabase;
import io.afterimage.tracker.source.SourceConfig;
import io.afterimage.tracker.stream.StreamStatus;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.awaitility.core.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/** A database of its own, watched by a real tracker whose changes are kept for the test. */
public abstract class TrackedDatabase implements AutoCloseable {
  public final TestDatabase database;
  public final Login reader;
  public final Login app;
  public final AtomicInteger timesTaken = new AtomicInteger();
  public final AtomicInteger failovers = new AtomicInteger();
  public Clock clock = Clock.systemUTC();

  /** What the tracker watches. A test may replace it before it starts the tracker. */
  public KafkaReadableDatabase source;

  private final Path folder;
  private final List<Change> changes = Collections.synchronizedList(new ArrayList<>());
  private volatile Position reached = new Position("", 0);
  private @Nullable Tracker tracker;

  protected TrackedDatabase(
      TestDatabase database, Path folder, Function<Login, String> url, String... schema) {
    this.database = database;
    this.folder = folder;
    database.execute(schema);
    reader = database.server().createLogin("reader");
    app = database.createWriter("app");
    source = Databases.of(config(url.apply(reader), null));
  }

  /** The source {@code db} at these URLs, which the daemon reads itself. */
  public final SourceConfig config(String url, @Nullable String replica, String... stamp) {
    return new SourceConfig(
        "db",
        Databases.parseUrl(url),
        new Secret(reader.password()),
        replica == null ? null : Databases.parseUrl(replica),
        Map.of(MySqlDatabase.STAMP, List.of(stamp)),
        null);
  }

  /** Pipes a script into the database's own client, as its administrator. */
  @CanIgnoreReturnValue
  public ProcessOutput administer(String script) {
    return database.pipe(database.server().admin(), script).orThrow();
  }

  @CanIgnoreReturnValue
  public ProcessOutput setUp() {
    return administer(source.setupSql());
  }

  public void start() {
    start(source.config());
  }

  public void start(SourceConfig config) {
    start(config, (batch, transaction) -> {});
  }

  public void start(BatchListener also) {
    start(source.config(), also);
  }

  public void start(SourceConfig config, BatchListener also) {
    tracker = open(config);
    BatchListener keep =
        (batch, transaction) ->
            transaction.afterCommit(
                () -> {
                  changes.addAll(batch.changes());
                  reached = batch.reached();
                });
    tracker.onSourceTaken(source -> timesTaken.incrementAndGet());
    tracker.onFailover((transaction, source) -> failovers.incrementAndGet());
    tracker.start(List.of(also, keep));
  }

  private Tracker open(SourceConfig config) {
    return Tracker.open(
        H2Backend.open(folder),
        new Secret("a secret for the tests only"),
        Ownership.EMPTY,
        List.of(config),
        clock);
  }

  /** Runs a statement on the state of the stopped tracker, and says how many rows it changed. */
  public int editState(String statement) {
    try (Tracker stopped = open(source.config())) {
      return stopped.state().write(transaction -> transaction.sql().execute(statement));
    }
  }

  public void awaitStreaming() {
    eventually(
        () ->
            assertThat(status().state())
                .as("%s", status())
                .isEqualTo(StreamStatus.State.STREAMING));
  }

  public Tracker tracker() {
    return requireNonNull(tracker);
  }

  public void stop() {
    if (tracker != null) {
      tracker.close();
      tracker = null;
    }
  }

  /** Runs statements on one short connection of the application. */
  public void write(String... statements) {
    database.execute(app, statements);
  }

  /** All changes that committed before now and were not yet taken. */
  @CanIgnoreReturnValue
  public List<Change> take() throws SQLException {
    Position head = source.head();
    eventually(() -> assertThat(head.isAfter(reached)).as("behind: %s", status()).isFalse());
    synchronized (changes) {
      List<Change> taken = List.copyOf(changes);
      changes.clear();
      return taken;
    }
  }

  /** As {@link #take}, each as "update users". */
  public List<String> takeWrites() throws SQLException {
    return take().stream().map(TrackedDatabase::summary).toList();
  }

  public static String summary(Change change) {
    return Json.word(change.operation())
        + " "
        + change.table().name().table()
        + (change.cause() == Change.Cause.CASCADE ? " by cascade" : "");
  }

  public Position reached() {
    return reached;
  }

  public StreamStatus status() {
    return tracker().statuses().all().get(0);
  }

  public List<Gap> recordedGaps() {
    return tracker().statuses().withGaps().get(0).gaps();
  }

  /** The recorded gaps, each as its cause and table. */
  public List<String> gaps() {
    return recordedGaps().stream()
        .map(
            gap ->
                gap.cause()
                    + (gap.table() == null
                        ? ""
                        : " " + gap.table().replace("db." + database.name() + ".", "")))
        .toList();
  }

  /** What doctor objects to, with the fixes. */
  public List<String> complaints() {
    return complaintsIn(source.diagnose());
  }

  public static List<String> complaintsIn(List<Diagnosis> diagnoses) {
    return diagnoses.stream()
        .filter(each -> each.level() != Diagnosis.Level.OK)
        .map(each -> each.found() + " " + each.fix())
        .toList();
  }

  public static void eventually(ThrowingRunnable assertion) {
    await()
        .atMost(Duration.ofSeconds(Long.getLong("patience", 90)))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20))
        .dontCatchUncaughtExceptions()
        .untilAsserted(assertion);
  }

  @Override
  public void close() {
    stop();
    database.close();
  }
}
