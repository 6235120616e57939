package io.afterimage.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.Uninterruptibles;
import io.afterimage.core.Secret;
import io.afterimage.core.job.JobContext;
import io.afterimage.core.state.h2.MemoryBackend;
import io.afterimage.daemon.draft.OwnershipDrafter;
import io.afterimage.daemon.find.FindResult;
import io.afterimage.daemon.find.ResultReader;
import io.afterimage.daemon.find.SitesToSearch;
import io.afterimage.daemon.find.SoughtPeople;
import io.afterimage.detector.Detector;
import io.afterimage.detector.Lineage;
import io.afterimage.detector.past.PastErasure;
import io.afterimage.detector.request.RequestConfig;
import io.afterimage.detector.sweep.SweepConfig;
import io.afterimage.detector.sweep.SweepProgress;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.OwnershipFile;
import io.afterimage.tracker.Tracker;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * The parts that one search needs, put together on a state in memory. It starts no stream, and its
 * secret is thrown away with it.
 */
public final class SingleSearch implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(20);

  private final SitesToSearch places;
  private final SweepConfig sweep;
  private final Tracker tracker;
  private final Detector detector;

  /** Connects to nothing yet. */
  public SingleSearch(SitesToSearch places, int rowsPerSecond) {
    this.places = places;
    sweep =
        new SweepConfig(
            rowsPerSecond, 100, SweepConfig.DEFAULT.resweep(), SweepConfig.DEFAULT.resweepStores());
    tracker =
        Tracker.open(
            new MemoryBackend(),
            new Secret(UUID.randomUUID().toString()),
            Ownership.EMPTY,
            List.copyOf(places.sources().values()),
            Clock.systemUTC());
    detector = Detector.open(tracker, places.stores(), sweep, RequestConfig.DEFAULT);
  }

  /** The rules that {@code draft} would propose for these places. */
  public Ownership draft() {
    try (Lineage lineage = new Lineage(tracker, detector, places.stores(), sweep)) {
      var drafter =
          new OwnershipDrafter(
              tracker.state(), tracker.rulebook(), tracker.databases(), lineage, tracker.clock());
      return OwnershipFile.read(Path.of("draft"), drafter.draft().yaml().getBytes(UTF_8), null)
          .ownership();
    }
  }

  /** Puts the rules in force, and returns an empty list of people to look for under them. */
  public SoughtPeople begin(Ownership rules, BiConsumer<Long, String> refusals) {
    tracker.rulebookUpdater().reload(rules, transaction -> {});
    return new SoughtPeople(detector.requestHandling().requests(), rules, refusals);
  }

  /** Adds these people with their accounts, and returns how many have one. */
  public int addWithAccounts(SoughtPeople sought, Map<Long, PastErasure> people) {
    var accounts =
        detector.accounts().find(SoughtPeople.accountClues(people), JobContext.UNSTOPPABLE);
    sought.addWithAccounts(people, accounts);
    return accounts.keySet().size();
  }

  /** Reads everything once, and reports its progress many times a second. */
  public FindResult run(SoughtPeople sought, Consumer<SweepProgress> progress) {
    var reader =
        new ResultReader(
            tracker.state(),
            tracker.findings(),
            detector.requestHandling().views(),
            sought.open(),
            sought.notFollowed());
    detector.start();
    while (true) {
      Uninterruptibles.sleepUninterruptibly(POLL);
      if (tracker.failure().isDone()) {
        throw tracker.failure().join();
      }
      var status = detector.sweepStatus();
      Optional.ofNullable(status.running()).ifPresent(progress);
      if (status.waiting() == 0 && reader.gather()) {
        return reader
            .result()
            .with(detector.dependents().find(sought.accounts(), JobContext.UNSTOPPABLE));
      }
    }
  }

  @Override
  public void close() {
    try (tracker) {
      detector.close();
    }
  }
}
