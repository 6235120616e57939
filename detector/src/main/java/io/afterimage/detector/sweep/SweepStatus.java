package io.afterimage.detector.sweep;

import com.google.common.collect.Lists;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How sweeping stands.
 *
 * @param running null between sweeps
 * @param waiting the erasures that no sweep has finished looking for
 * @param restingUntil when the next sweep begins, if one is due and has to wait
 * @param verdictsDueAt when the running or next sweep ends, if it takes as long as the last
 * @param gaps those that have not ended, or that no sweep has covered yet
 */
public record SweepStatus(
    @Nullable SweepProgress running,
    int waiting,
    @Nullable Instant restingUntil,
    @Nullable Instant verdictsDueAt,
    List<SweptSite> sites,
    List<String> gaps) {
  /**
   * A source or store.
   *
   * @param sweptAt when the last pass over all of it began
   * @param problems what that pass could not check
   */
  public record SweptSite(
      String name, @Nullable Instant sweptAt, int places, List<String> problems) {}

  static SweepStatus of(
      @Nullable SweepProgress running,
      int waiting,
      SweepPace.Forecast forecast,
      CoverageSnapshot coverage,
      Set<String> behind) {
    List<SweptSite> sites = new ArrayList<>();
    for (String name : coverage.sites().keySet()) {
      CoverageSnapshot.SiteProgress site = coverage.site(name);
      List<String> problems = new ArrayList<>(Lists.transform(site.unread(), UnreadPart::reason));
      if (behind.contains(name)) {
        problems.add(
            "It has been read, which counts once its stream has caught up. See: afterimage sources");
      }
      Instant sweptAt = site.tried() == 0 ? null : site.readAt();
      sites.add(new SweptSite(name, sweptAt, site.places().size(), problems));
    }
    return new SweepStatus(
        running,
        waiting,
        forecast.restingUntil(),
        forecast.verdictsDue(),
        sites,
        coverage.openGaps());
  }
}
