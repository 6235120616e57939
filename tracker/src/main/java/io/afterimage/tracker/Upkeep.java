package io.afterimage.tracker;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import io.afterimage.tracker.finding.Finding;
import io.afterimage.tracker.finding.FindingKind;
import io.afterimage.tracker.finding.Findings;
import io.afterimage.tracker.gap.Gaps;
import io.afterimage.tracker.registry.OwnershipCheck;
import io.afterimage.tracker.store.Store;
import io.afterimage.tracker.store.Transaction;
import io.afterimage.tracker.stream.Standing;
import io.afterimage.tracker.stream.Standings;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** What the mere passing of time does to findings. One thread runs it, about once a second. */
final class Upkeep implements Runnable {
  private static final Duration QUIET = Duration.ofDays(7);
  private static final Duration INTERVAL = Duration.ofMinutes(1);

  private final Store store;
  private final Findings findings;
  private final Gaps gaps;
  private final Clock clock;
  private final Standings standings;
  private Instant reviewed = Instant.EPOCH;

  Upkeep(Store store, Findings findings, Gaps gaps, Clock clock, Standings standings) {
    this.store = store;
    this.findings = findings;
    this.gaps = gaps;
    this.clock = clock;
    this.standings = standings;
  }

  @Override
  public void run() {
    // Every daemon looks, so that one that takes over knows for how long a source has been unread.
    List<Standing> sources = standings.all();
    if (!store.fleet().has("upkeep of findings")) {
      return;
    }
    standings.reportUnread(sources);
    Instant now = clock.instant();
    if (store.read(sql -> findings.anyLapsed(sql, now))) {
      store.update(findings::reopenLapsed);
    }
    if (now.isAfter(reviewed.plus(INTERVAL))) {
      store.update(this::resolveQuiet);
      if (sources.stream().allMatch(Upkeep::isCaughtUp)) {
        reviewed = now;
      } else {
        reviewed = now.minus(INTERVAL).plusSeconds(5);
      }
    }
  }

  private void resolveQuiet(Transaction transaction) {
    Set<String> behind =
        standings.all().stream()
            .filter(source -> !isCaughtUp(source))
            .map(Standing::name)
            .collect(Collectors.toSet());
    for (FindingKind kind :
        Iterables.concat(
            OwnershipCheck.KINDS,
            List.of(
                FindingKind.COVERAGE_GAP, FindingKind.DELETE_SPIKE, FindingKind.STALE_OVERWRITE))) {
      for (Finding finding :
          findings.quietSince(transaction.sql(), kind, transaction.now().minus(QUIET))) {
        // Silence proves nothing about a source that is not being read.
        if (!behind.contains(Splitter.on('.').splitToList(finding.table()).get(0))
            && !gaps.lasts(transaction.sql(), finding.id())) {
          findings.resolve(transaction, finding.id(), "Not seen for seven days.");
        }
      }
    }
  }

  private static boolean isCaughtUp(Standing source) {
    return source.isStreaming() && source.lagSeconds() < Duration.ofHours(1).toSeconds();
  }
}
