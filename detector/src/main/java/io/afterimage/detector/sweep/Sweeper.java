package io.afterimage.detector.sweep;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import io.afterimage.detector.erasure.FormerValues;
import io.afterimage.detector.erasure.Roster;
import io.afterimage.detector.erasure.Stage;
import io.afterimage.tracker.Json;
import io.afterimage.tracker.finding.FindingKind;
import io.afterimage.tracker.finding.Findings;
import io.afterimage.tracker.finding.Sighting;
import io.afterimage.tracker.store.Channel;
import io.afterimage.tracker.store.Settings;
import io.afterimage.tracker.store.Transaction;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides when a sweep is due and of what, runs it, and enters the outcome in the ledger. */
public final class Sweeper implements Loop.Chore {
  private static final Logger LOG = LoggerFactory.getLogger(Sweeper.class);
  private static final Duration LONGEST_REST = Duration.ofMinutes(5);
  private static final Duration FIRST_RETRY = Duration.ofSeconds(2);
  private static final Duration LATEST_RETRY = Duration.ofMinutes(5);
  private static final int RETRY_REST = 4;
  private static final Duration LULL = Duration.ofMillis(300);
  private static final int MOST_LULLS = 50;
  private static final int RUSH = 500;
  private static final String GAP = "unswept";
  private static final Channel<Progress> PROGRESS = new Channel<>("sweep", Progress.class);

  private final Workshop workshop;
  private final Ledger ledger;
  private final FormerValues former;
  private volatile @Nullable Progress progress;
  private boolean mayResume = true;
  private long restUntil = System.nanoTime();

  public Sweeper(Workshop workshop, Ledger ledger, FormerValues former) {
    this.workshop = workshop;
    this.ledger = ledger;
    this.former = former;
    workshop.store().fleet().show(PROGRESS, () -> Optional.ofNullable(progress));
  }

  public Optional<Progress> progress() {
    return Optional.ofNullable(progress)
        .or(() -> workshop.store().fleet().shown(PROGRESS).stream().findAny());
  }

  @Override
  public boolean turn(Loop loop) {
    Optional<Pass> stored = mayResume ? stored() : Optional.empty();
    mayResume = stored.isPresent();
    if (stored.isEmpty() && (System.nanoTime() - restUntil < 0 || due().scope.isEmpty())) {
      return false;
    }
    if (stored.isEmpty()) {
      awaitLull(loop);
    }
    mayResume = true;
    Pass pass = stored.orElseGet(() -> workshop.store().write(this::begin));
    Stopwatch watch = Stopwatch.createStarted();
    try (Sites sites = new Sites(workshop, true)) {
      SetMultimap<String, String> places =
          new Sweep(workshop, pass, ledger.prepared(), former, sites, loop, now -> progress = now)
              .run();
      workshop.store().update(transaction -> end(transaction, pass, places, watch.elapsed()));
    } finally {
      progress = null;
    }
    LOG.info(
        "Sweep {} read {} rows of {}{}",
        pass.number,
        pass.rows,
        pass.scope.keySet(),
        pass.unread.isEmpty() ? "" : ", but not all of " + pass.unread.keySet());
    // A steady flow of erasures must not keep the databases busy all the time.
    restUntil = System.nanoTime() + Comparators.min(watch.elapsed(), LONGEST_REST).toNanos();
    return true;
  }

  /** People who arrive by the thousand, as in an import, would else need a second sweep. */
  private void awaitLull(Loop loop) {
    Roster roster = workshop.knowledge().roster();
    int waiting = 0;
    for (int lulls = 0;
        lulls < MOST_LULLS && roster.count(Stage.SWEEPING) >= waiting + RUSH;
        lulls++) {
      waiting = roster.count(Stage.SWEEPING);
      loop.pause(LULL);
    }
  }

  private Optional<Pass> stored() {
    return workshop
        .store()
        .read(sql -> Settings.get(sql, Sweep.SETTING))
        .filter(text -> !text.isEmpty())
        .map(text -> Json.read(workshop.tracker().keyring().unseal(text), Pass.class));
  }

  /**
   * The scope is settled in the transaction that takes the number, so that nobody slips between.
   */
  private Pass begin(Transaction transaction) {
    Pass pass = due();
    pass.number = workshop.lifecycle().beginSweep(transaction);
    pass.begun = transaction.now();
    Sweep.save(workshop, transaction, pass);
    return pass;
  }

  private Pass due() {
    Pass pass = new Pass();
    if (!workshop.knowledge().roster().watchesAnyone()
        || workshop.ownership().subjects().isEmpty()) {
      return pass;
    }
    Instant now = workshop.now();
    int needed = ledger.needed();
    ledger
        .sites()
        .forEach(
            (name, site) -> {
              Duration interval =
                  workshop.stores().containsKey(name)
                      ? workshop.config().resweepStores()
                      : workshop.config().resweep();
              if (site.tried() < needed
                  || ledger.hasGapSinceTried(name)
                  || !now.isBefore(site.readAt().plus(interval))) {
                pass.scope.put(name, Set.of(Unread.WHOLE));
              } else if (!site.unread().isEmpty() && !now.isBefore(site.retryAt())) {
                pass.scope.put(
                    name, site.unread().stream().map(Unread::part).collect(Collectors.toSet()));
              }
            });
    pass.full = ledger.prepared() < needed;
    if (pass.full && !pass.scope.isEmpty()) {
      ledger.sites().keySet().forEach(name -> pass.scope.put(name, Set.of(Unread.WHOLE)));
    }
    return pass;
  }

  private void end(
      Transaction transaction, Pass pass, SetMultimap<String, String> places, Duration took) {
    boolean counts = !(pass.full && pass.unprepared);
    if (pass.full && counts) {
      ledger.prepared(transaction, pass.number);
    }
    for (String name : Sets.intersection(pass.scope.keySet(), ledger.sites().keySet())) {
      Ledger.Site before = ledger.site(name);
      List<Unread> unread = pass.missedIn(name);
      boolean whole = pass.covers(name, Unread.WHOLE);
      // Reading the rest completes the earlier pass, and covers nothing that has happened since.
      int tried = whole ? pass.number : before.tried();
      int failures = unread.isEmpty() ? 0 : before.failures() + 1;
      Duration wait =
          Comparators.max(
              took.multipliedBy(RETRY_REST),
              Comparators.min(FIRST_RETRY.multipliedBy((long) failures * failures), LATEST_RETRY));
      ledger.swept(
          transaction,
          name,
          new Ledger.Site(
              tried,
              counts && unread.isEmpty() ? tried : before.read(),
              whole ? pass.begun : before.readAt(),
              transaction.now().plus(wait),
              failures,
              unread,
              places.containsKey(name) ? List.copyOf(places.get(name)) : before.places()));
      report(transaction, name, unread);
    }
    Settings.put(transaction, Sweep.SETTING, "");
  }

  private void report(Transaction transaction, String site, List<Unread> unread) {
    Findings findings = workshop.tracker().findings();
    Sighting sighting = new Sighting(FindingKind.COVERAGE_GAP, site, GAP);
    if (unread.isEmpty()) {
      findings.resolve(transaction, sighting.id(), "A sweep has read all of it.");
    } else {
      unread.forEach(part -> sighting.detail(part.reason()));
      findings.report(
          transaction,
          sighting
              .complete()
              .count(unread.size())
              .says(
                  "The sweep could not check all of " + site + ", so no further erasure is clean.",
                  "Mend what the details name. It is tried again by itself."));
    }
  }
}
