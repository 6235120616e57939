package io.afterimage.benchmark;

import com.google.common.util.concurrent.Uninterruptibles;
import io.afterimage.scenarios.Api;
import io.afterimage.scenarios.Estate;
import io.afterimage.scenarios.Peer;
import io.afterimage.testservers.ConnectServer;
import io.afterimage.testservers.DatabaseServer;
import io.afterimage.testservers.Engine;
import io.afterimage.testservers.KafkaServer;
import java.time.Duration;
import java.util.Collections;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * What sizes a fleet: the cost of a row, of a store transaction and of an idle source, and a move.
 */
final class Fleet {
  private static final String CONNECT = "Kafka Connect";

  private final Options options;
  private final Watcher watcher;
  private final Figures figures;

  private Fleet(Bench bench, Estate estate) {
    options = bench.options();
    watcher = bench.watcher(estate, Collections.max(options.erased));
    figures =
        new Figures(
            String.format(
                Locale.ROOT,
                "Through Kafka, with the state in PostgreSQL. A backlog of %,d %s, %,d to a transaction; then %,d one-row commits a second.",
                options.rows,
                options.describe(),
                options.transaction,
                options.rate));
  }

  static Figures measure(Bench bench) {
    KafkaServer.runAtFullSpeed();
    // Each turn waits for this server's disk, so it must really write.
    try (DatabaseServer state =
            Engine.POSTGRESQL.start("fsync=on", "full_page_writes=on", "autovacuum=on");
        Load load = new Load(bench)) {
      Estate estate = Estate.onKafka(2);
      estate.keepStateIn(state.createDatabase());
      Fleet fleet = new Fleet(bench, estate);
      for (int round = 0; round < bench.options().rounds; round++) {
        fleet.drain(load);
        load.during(() -> fleet.watch("Steady"));
        fleet.watcher.catchUp();
        fleet.watch("Idle");
        fleet.figures.add("Idle", "Live heap MB", Soak.liveBytes(fleet.watcher) / 1e6);
        load.during(fleet::killAPeer);
        fleet.watcher.catchUp();
        fleet.watcher.requireSeen(load.rows());
        fleet.watcher.stop();
      }
      return fleet.figures;
    }
  }

  /** The topics are filled first, so that the daemon has the cores to itself. */
  private void drain(Load load) {
    double connectCpu = ConnectServer.shared().cpuSeconds();
    long before = load.rows();
    load.write(options.rows, options.transaction);
    long rows = load.rows() - before;
    long[] end = {-1_000_000};
    Bench.patiently()
        .pollInterval(Duration.ofSeconds(2))
        .until(
            () -> {
              long earlier = end[0];
              end[0] = watcher.topics().stream().mapToLong(KafkaServer.shared()::end).sum();
              return end[0] - earlier < 10L * options.sources;
            });
    figures.add(
        CONNECT, Drain.CPU, (ConnectServer.shared().cpuSeconds() - connectCpu) * 1e6 / rows);
    Drain.drain(watcher, rows, figures);
    figures.add(watcher.name(), "Turn µs a row", metric("store_busy_seconds") * 1e6 / rows);
    watcher.catchUp();
  }

  /** The first stretch lets things settle. What lineage learns from the load sets off a sweep. */
  private void watch(String row) {
    Duration stretch = Duration.ofSeconds(options.seconds);
    Uninterruptibles.sleepUninterruptibly(stretch);
    Bench.patiently().until(() -> !watcher.api().get("/api/v1/sweep").json().hasNonNull("running"));
    double transactions = metric("store_transactions");
    double busy = metric("store_busy_seconds");
    double cpu = watcher.cpuSeconds();
    double seconds = Bench.secondsOf(() -> Uninterruptibles.sleepUninterruptibly(stretch));
    transactions = metric("store_transactions") - transactions;
    figures.add(row, "% of a core", 100 * (watcher.cpuSeconds() - cpu) / seconds);
    figures.add(row, "Turns a second", transactions / seconds);
    figures.add(row, "ms a turn", (metric("store_busy_seconds") - busy) * 1e3 / transactions);
  }

  private void killAPeer() {
    if (options.sources == 1) {
      return;
    }
    Peer peer = watcher.estate().peers().get(0);
    peer.start();
    Predicate<Api.SourceItem> its =
        source -> String.valueOf(source.readBy()).startsWith(peer.pid() + "@");
    Bench.patiently()
        .until(() -> watcher.api().ready() && watcher.api().sources().stream().anyMatch(its));
    peer.kill();
    figures.add(
        "A second daemon is killed",
        "Seconds until its sources stream",
        Bench.secondsOf(
            () ->
                Bench.patiently()
                    .until(
                        () ->
                            watcher.api().sources().stream().noneMatch(its)
                                && watcher.api().ready())));
  }

  private double metric(String name) {
    return Double.parseDouble(
        Pattern.compile("(?m)^afterimage_" + name + "_total (\\S+)")
            .matcher(watcher.api().get("/metrics").body())
            .results()
            .findFirst()
            .orElseThrow()
            .group(1));
  }
}
