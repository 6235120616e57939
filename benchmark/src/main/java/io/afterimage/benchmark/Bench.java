package io.afterimage.benchmark;

import io.afterimage.scenarios.Estate;
import io.afterimage.scenarios.Eventually;
import io.afterimage.testservers.DatabaseServer;
import io.afterimage.testservers.Engine;
import io.afterimage.testservers.Login;
import io.afterimage.testservers.TestDatabase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.awaitility.core.ConditionFactory;

/** A private server with the tables to be written, and the readers that a part sets on it. */
final class Bench implements AutoCloseable {
  static final String LOAD = "load_";

  private final Options options;
  private final DatabaseServer server;
  private final List<TestDatabase> databases = new ArrayList<>();
  private final Login owner;
  private final List<Contender> contenders = new ArrayList<>();

  Bench(Engine engine, Options options, Part part) {
    this.options = options;
    server = engine.start(settings(engine, part));
    owner = server.createLogin("shop_app");
    for (int source = 0; source < options.sources; source++) {
      TestDatabase database = server.createDatabase();
      database.execute(People.table());
      database.execute(
          IntStream.range(0, options.tables)
              .mapToObj(
                  table -> "CREATE TABLE " + LOAD + table + " (" + options.shape.definition() + ")")
              .toArray(String[]::new));
      database.grantWrites(owner);
      databases.add(database);
    }
  }

  /** Only the cost to the application depends on how durable the server's own commits are. */
  private static String[] settings(Engine engine, Part part) {
    if (engine == Engine.MYSQL) {
      return new String[] {"innodb_buffer_pool_size=1G", "innodb_redo_log_capacity=1G"};
    }
    String application = part == Part.PGBENCH ? "on" : "off";
    return new String[] {
      "shared_buffers=512MB",
      "max_wal_size=16GB",
      "max_slot_wal_keep_size=40GB",
      "max_locks_per_transaction=512",
      "fsync=" + application,
      "full_page_writes=" + application,
      "autovacuum=" + application
    };
  }

  /** Waits as long as a slow machine may need at full size. */
  static ConditionFactory patiently() {
    return Eventually.eventually().atMost(Duration.ofHours(1)).pollInterval(Duration.ofMillis(50));
  }

  static double secondsSince(long nanoTime) {
    return (System.nanoTime() - nanoTime) / 1e9;
  }

  static double secondsOf(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return secondsSince(start);
  }

  Options options() {
    return options;
  }

  DatabaseServer server() {
    return server;
  }

  /** One for each source. The first one's {@code users} is the subjects' table. */
  List<TestDatabase> databases() {
    return databases;
  }

  /** The login of the service that owns every table. */
  Login owner() {
    return owner;
  }

  /** Sets up a daemon and leaves it stopped at the end of the log. */
  Watcher watcher(int erased) {
    return watcher(new Estate(), erased);
  }

  Watcher watcher(Estate estate, int erased) {
    Watcher watcher = new Watcher(this, estate, "d" + contenders.size(), erased);
    contenders.add(watcher);
    watcher.prepare();
    return watcher;
  }

  /** A daemon with the largest number of erased people that was asked for. */
  Watcher watcher() {
    return watcher(Collections.max(options.erased));
  }

  /** The baselines of these kinds, if wanted, and a daemon for each number of erased people. */
  List<Contender> contenders(BareEngine.Kind... kinds) {
    List<Contender> all = new ArrayList<>();
    options.erased.forEach(erased -> all.add(watcher(erased)));
    // On PostgreSQL these read the publication that the daemon's setup has made.
    for (int i = 0; options.baselines && i < kinds.length; i++) {
      Baseline baseline = new Baseline(this, kinds[i]);
      contenders.add(baseline);
      baseline.start();
      baseline.catchUp();
      baseline.stop();
      all.add(i, baseline);
    }
    return all;
  }

  @Override
  public void close() {
    try (server) {
      contenders.forEach(Contender::close);
    }
  }
}
