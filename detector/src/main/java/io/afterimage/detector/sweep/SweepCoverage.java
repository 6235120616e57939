package io.afterimage.detector.sweep;

import com.google.common.collect.Maps;
import io.afterimage.core.Json;
import io.afterimage.core.state.Channel;
import io.afterimage.core.state.SettingTable;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.core.state.Transaction;
import io.afterimage.detector.sweep.CoverageSnapshot.EndedGap;
import io.afterimage.detector.sweep.CoverageSnapshot.Requirements;
import io.afterimage.detector.sweep.CoverageSnapshot.SiteProgress;
import io.afterimage.tracker.gap.Gap;
import io.afterimage.tracker.gap.Gaps;
import io.afterimage.tracker.stream.SourcePauses;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntSupplier;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Stores the {@link CoverageSnapshot}, and holds the committed one in memory. */
public final class SweepCoverage {
  private static final Channel<Requirements> MARKS =
      new Channel<>("sweep_marks", Requirements.class);
  private static final Channel<String> SWEPT = new Channel<>("swept", String.class);

  private static final String PAUSED = "It was paused.";

  /** They are read anew for each gap that opens, and thousands can open in one transaction. */
  private static final int MOST_NAMED_GAPS = 20;

  private record UncommittedCoverage(Transaction transaction, CoverageSnapshot coverage) {}

  private final Gaps gaps;
  private final IntSupplier nextSweep;
  private volatile CoverageSnapshot committed =
      new CoverageSnapshot(new TreeMap<>(), Requirements.NONE, List.of());
  private @Nullable UncommittedCoverage lastChange;

  public SweepCoverage(StateDatabase state, Gaps gaps, IntSupplier nextSweep, Set<String> sites) {
    this.gaps = gaps;
    this.nextSweep = nextSweep;
    committed = state.read(sql -> load(sql, sites));
    state.fleet().subscribe(MARKS, (sql, marks) -> committed = load(sql, Set.of()));
    state.fleet().subscribe(SWEPT, (sql, site) -> committed = load(sql, Set.of(site)));
  }

  /** As last committed. Every change makes a new instance. */
  public CoverageSnapshot current() {
    return committed;
  }

  /** With what this transaction has changed: a verdict must see the gap of its own batch. */
  @SuppressWarnings("ReferenceEquality")
  public CoverageSnapshot in(Transaction transaction) {
    return lastChange != null && lastChange.transaction == transaction
        ? lastChange.coverage
        : committed;
  }

  public void onGap(Transaction transaction, Gap gap) {
    List<String> ongoing = ongoingGaps(transaction.sql());
    save(transaction, in(transaction).afterGap(gap, ongoing, nextSweep.getAsInt()));
  }

  /**
   * A pause holds verdicts up as a gap does. Maintenance may change rows without a word in the log,
   * so after it the source is swept again.
   */
  public void onPauseOrResume(Transaction transaction, String source) {
    CoverageSnapshot before = in(transaction);
    List<String> ongoing = ongoingGaps(transaction.sql());
    save(
        transaction,
        SourcePauses.stored(transaction.sql()).contains(source)
            ? before.with(Map.of(), before.marks(), ongoing)
            : before.afterEnded(source, new EndedGap(nextSweep.getAsInt(), PAUSED), ongoing));
  }

  /** A sweep may have seen a delete that the new server never got, so it is swept again. */
  public void onFailover(Transaction transaction, String source) {
    EndedGap gap = new EndedGap(nextSweep.getAsInt(), "Another server took over.");
    save(transaction, in(transaction).afterEnded(source, gap, ongoingGaps(transaction.sql())));
  }

  /** Whether a pause is, or may be, why this sweep could not read the site. */
  boolean wasPausedDuring(Transaction transaction, String site, int sweep) {
    EndedGap last = in(transaction).marks().gaps().get(site);
    return SourcePauses.stored(transaction.sql()).contains(site)
        || (last != null && last.sweep() > sweep && last.detail().equals(PAUSED));
  }

  /** Has everything read again for everyone. Those who are clean stay so meanwhile. */
  public void requestSweep(Transaction transaction) {
    CoverageSnapshot before = in(transaction);
    save(transaction, before.wanting(nextSweep.getAsInt(), before.marks().rules()));
  }

  /** Requests a sweep, and returns true, if the {@link MatchingRules} have another digest. */
  public boolean adoptRules(Transaction transaction, String digest) {
    boolean changed = !digest.equals(in(transaction).marks().rules());
    if (changed) {
      save(transaction, in(transaction).wanting(nextSweep.getAsInt(), digest));
    }
    return changed;
  }

  void save(Transaction transaction, CoverageSnapshot after) {
    CoverageSnapshot before = in(transaction);
    after
        .sites()
        .forEach(
            (name, site) -> {
              if (!site.equals(before.site(name))) {
                SettingTable.put(transaction, settingOf(name), Json.write(site));
                transaction.publish(SWEPT, () -> name);
              }
            });
    SettingTable.publish(transaction, MARKS, after.marks());
    lastChange = new UncommittedCoverage(transaction, after);
    transaction.afterCommit(() -> committed = after);
  }

  /** Another daemon may commit between the queries. In this order, no open gap is overlooked. */
  private CoverageSnapshot load(Handle sql, Set<String> names) {
    Map<String, SiteProgress> sites = Maps.toMap(names, name -> loadSite(sql, name));
    List<String> ongoing = ongoingGaps(sql);
    return committed.with(sites, SettingTable.get(sql, MARKS).orElse(Requirements.NONE), ongoing);
  }

  private static SiteProgress loadSite(Handle sql, String site) {
    return SettingTable.get(sql, settingOf(site))
        .map(json -> Json.read(json, SiteProgress.class))
        .orElse(SiteProgress.UNSWEPT);
  }

  private List<String> ongoingGaps(Handle sql) {
    List<String> sentences = new ArrayList<>();
    gaps.ongoing(sql, MOST_NAMED_GAPS + 1)
        .forEach(gap -> sentences.add(gap.detail() + " " + gap.fix()));
    if (sentences.size() > MOST_NAMED_GAPS) {
      sentences.set(MOST_NAMED_GAPS, "More gaps are open. See: afterimage findings");
    }
    SourcePauses.stored(sql).forEach(source -> sentences.add(SourcePauses.describe(source)));
    return List.copyOf(sentences);
  }

  private static String settingOf(String site) {
    return "swept " + site;
  }
}
