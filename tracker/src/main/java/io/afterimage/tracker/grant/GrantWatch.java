package io.afterimage.tracker.grant;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import com.google.common.collect.Multimaps;
import com.google.common.util.concurrent.Uninterruptibles;
import io.afterimage.rules.Ownership;
import io.afterimage.tracker.Json;
import io.afterimage.tracker.Problem;
import io.afterimage.tracker.Tracker;
import io.afterimage.tracker.finding.Finding;
import io.afterimage.tracker.finding.FindingKind;
import io.afterimage.tracker.finding.FindingQuery;
import io.afterimage.tracker.finding.Sighting;
import io.afterimage.tracker.source.Database;
import io.afterimage.tracker.store.Transaction;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the {@code excess_privilege} findings true, from a thread of its own. */
public final class GrantWatch implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(GrantWatch.class);
  private static final Duration INTERVAL = Duration.ofMinutes(1);

  /**
   * A large estate is looked at more rarely, so that this takes one part in so many of the time.
   */
  private static final int TIME_SHARE = 200;

  /** A login that exceeds in more of a source's tables is one finding about the source. */
  private static final int MOST_TABLES = 20;

  private static final int MOST_STATEMENTS = 8;

  private final Tracker tracker;
  private final Semaphore wake = new Semaphore(0);
  private final Thread thread = new Thread(this::run, "grants");
  private final Map<String, String> failures = new ConcurrentHashMap<>();
  private volatile boolean closed;

  public GrantWatch(Tracker tracker) {
    this.tracker = tracker;
  }

  public void start() {
    tracker.onReload(ownership -> wake.release());
    thread.setDaemon(true);
    thread.start();
  }

  private void run() {
    while (!closed) {
      if (!tracker.store().fleet().has("audit of privileges")) {
        boolean unused = Uninterruptibles.tryAcquireUninterruptibly(wake, Duration.ofSeconds(1));
        continue;
      }
      Stopwatch took = Stopwatch.createStarted();
      tracker.databases().forEach(this::look);
      try {
        update(this::forgetRemovedSources);
      } catch (RuntimeException e) {
        LOG.warn("Findings about privileges could not be kept up: {}", Problem.describe(e));
      }
      if (Uninterruptibles.tryAcquireUninterruptibly(
          wake, Comparators.max(INTERVAL, took.elapsed().multipliedBy(TIME_SHARE)))) {
        wake.drainPermits();
      }
    }
  }

  /** A failure leaves the source's findings as they are. */
  private void look(String source, Database database) {
    try {
      Ownership ownership = tracker.rulebook().ownership();
      List<Sighting> sightings =
          ownership.datasets().isEmpty()
              ? List.of()
              : sightings(
                  source,
                  new GrantAudit(database, ownership, tracker.clock().instant()),
                  ownership);
      update(transaction -> reconcile(transaction, source, sightings));
      failures.remove(source);
    } catch (SQLException | RuntimeException e) {
      String why = database.explain(e);
      if (!closed && !why.equals(failures.put(source, why))) {
        LOG.warn("Source {}: its privileges could not be read. {}", source, why);
      }
    }
  }

  private synchronized void update(Consumer<Transaction> work) {
    if (!closed) {
      tracker.store().update(work);
    }
  }

  private void reconcile(Transaction transaction, String source, List<Sighting> sightings) {
    Map<String, Finding> gone = new HashMap<>();
    standing(transaction)
        .filter(finding -> sourceOf(finding).equals(source))
        .forEach(finding -> gone.put(finding.id(), finding));
    for (Sighting sighting : sightings) {
      gone.remove(sighting.id());
      tracker.findings().report(transaction, sighting);
    }
    gone.keySet()
        .forEach(
            id ->
                tracker
                    .findings()
                    .resolve(
                        transaction, id, "The privileges or the ownership file have changed."));
  }

  private void forgetRemovedSources(Transaction transaction) {
    standing(transaction)
        .filter(finding -> !tracker.databases().containsKey(sourceOf(finding)))
        .forEach(
            finding ->
                tracker
                    .findings()
                    .resolve(transaction, finding.id(), "The source is no longer watched."));
  }

  private Stream<Finding> standing(Transaction transaction) {
    return tracker
        .findings()
        .all(transaction.sql(), FindingQuery.active(FindingKind.EXCESS_PRIVILEGE))
        .stream();
  }

  private static String sourceOf(Finding finding) {
    return Splitter.on('.').splitToList(finding.table()).get(0);
  }

  private static List<Sighting> sightings(String source, GrantAudit audit, Ownership ownership) {
    List<Sighting> sightings = new ArrayList<>();
    Multimaps.index(audit.excesses(), Excess::login)
        .asMap()
        .forEach(
            (login, all) -> {
              String writer =
                  requireNonNullElse(ownership.writerOf(login, List.of()).name(), login);
              String command = "Print the SQL with: afterimage grants " + source + " --sql";
              if (all.size() > MOST_TABLES) {
                Sighting many =
                    new Sighting(FindingKind.EXCESS_PRIVILEGE, source, login)
                        .complete()
                        .count(all.size())
                        .writer(writer, List.of(login));
                all.forEach(
                    excess ->
                        many.detail(
                            abilities(excess)
                                + ", through "
                                + String.join(" and ", excess.through())
                                + "."));
                sightings.add(
                    many.says(
                        "The login "
                            + login
                            + " can do more than it is registered for in "
                            + all.size()
                            + " tables.",
                        command));
                return;
              }
              for (Excess excess : all) {
                Sighting one =
                    new Sighting(FindingKind.EXCESS_PRIVILEGE, excess.table(), login)
                        .complete()
                        .columns(excess.columns())
                        .writer(writer, List.of(login));
                excess.through().forEach(way -> one.detail("It has this through " + way + "."));
                sightings.add(
                    one.says(
                        "The login "
                            + login
                            + " can "
                            + abilities(excess)
                            + ", and is not registered for that.",
                        fix(audit.tightening(List.of(excess)), command)));
              }
            });
    return sightings;
  }

  private static String abilities(Excess excess) {
    return excess.privileges().stream().map(Json::word).collect(Collectors.joining(", "))
        + " "
        + excess.table();
  }

  private static String fix(Tightening tightening, String command) {
    List<String> parts = new ArrayList<>(List.of("Register it, or take the privilege away."));
    parts.addAll(tightening.advice());
    List<String> statements = tightening.statements();
    parts.addAll(statements.size() > MOST_STATEMENTS ? List.of(command) : statements);
    return String.join(" ", parts);
  }

  /** Waits for a store transaction, but not for a database that does not answer. */
  @Override
  public synchronized void close() {
    closed = true;
    wake.release();
  }
}
