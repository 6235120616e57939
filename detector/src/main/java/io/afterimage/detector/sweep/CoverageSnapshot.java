package io.afterimage.detector.sweep;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Comparators;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import io.afterimage.core.job.Backoff;
import io.afterimage.tracker.gap.Gap;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Which sweep has read what, and which gaps are open, at one moment. Sweeps are numbered, and an
 * erasure needs one with at least its own number to have read every site: each source and store.
 *
 * @param ongoingGaps a sentence for each of the newest gaps that have not ended, and each paused
 *     source
 */
public record CoverageSnapshot(
    SortedMap<String, SiteProgress> sites, Requirements marks, List<String> ongoingGaps) {
  private static final Backoff RETRY = new Backoff(Duration.ofSeconds(2), Duration.ofMinutes(5));

  /**
   * A retry waits at least this many times as long as the last one took. The sweep before the first
   * says nothing of its cost, since a retry reads only what is unread.
   */
  private static final int RETRY_REST = 4;

  /** With gaps in more tables than this, as after a restore, their source is swept. */
  private static final int MOST_TABLE_GAPS = 100;

  /**
   * How far one site has been swept.
   *
   * @param tried the last sweep that set out to read all of it
   * @param read the last sweep that read all of it, with the stream past its end
   * @param readAt when the sweep numbered {@code tried} began
   * @param retryAt when what is unread is tried again
   * @param leftOut what it does not read, or reads in vain, and that holds no verdict up
   */
  public record SiteProgress(
      int tried,
      int read,
      Instant readAt,
      Instant retryAt,
      int failures,
      List<UnreadPart> unread,
      List<String> places,
      List<NotChecked> leftOut) {
    public SiteProgress {
      leftOut = requireNonNullElse(leftOut, List.of());
    }

    static final SiteProgress UNSWEPT =
        new SiteProgress(0, 0, Instant.EPOCH, Instant.EPOCH, 0, List.of(), List.of(), List.of());

    private SiteProgress retriedAtOnce() {
      return new SiteProgress(
          tried, read, readAt, Instant.EPOCH, failures, unread, places, leftOut);
    }
  }

  /**
   * What holds for all sites.
   *
   * @param wanted no sweep before this one proves anything
   * @param prepared the last sweep that collected all there is to look for
   * @param rules the digest of the {@link MatchingRules}
   * @param gaps by source, the last gap that has ended and that only a sweep can cover
   * @param tables by table, the gaps that have ended and that a read of that table covers
   */
  public record Requirements(
      int wanted,
      int prepared,
      String rules,
      Map<String, EndedGap> gaps,
      Map<String, GapInTable> tables) {
    static final Requirements NONE = new Requirements(0, 0, "", Map.of(), Map.of());

    public Requirements {
      tables = requireNonNullElse(tables, Map.of());
    }

    Requirements withGaps(Map<String, EndedGap> ofSources, Map<String, GapInTable> ofTables) {
      return new Requirements(wanted, prepared, rules, ofSources, new TreeMap<>(ofTables));
    }
  }

  /** The gaps of one table. A read covers them if their count is the same after it. */
  public record GapInTable(String source, int count, String detail) {}

  /** A gap that has ended, and the first sweep that can cover it. */
  public record EndedGap(int sweep, String detail) {}

  public SiteProgress site(String name) {
    return sites.getOrDefault(name, SiteProgress.UNSWEPT);
  }

  /** The last sweep that has at least tried every site. */
  public int tried() {
    return sites.values().stream().mapToInt(SiteProgress::tried).min().orElse(0);
  }

  /** Whoever waits for this sweep or an earlier one has been looked for everywhere. */
  public int proven() {
    return awaitsRequestedSweep() || !openGaps().isEmpty() ? 0 : lastReadOfAllSites();
  }

  /** Whether some site has not been read in full since everything was asked to be read again. */
  public boolean awaitsRequestedSweep() {
    return lastReadOfAllSites() < marks.wanted;
  }

  private int lastReadOfAllSites() {
    return sites.values().stream().mapToInt(SiteProgress::read).min().orElse(0);
  }

  /** A sentence for each gap that has not ended, or that no sweep has covered yet. */
  public List<String> openGaps() {
    List<String> open = new ArrayList<>(ongoingGaps);
    marks.gaps.forEach(
        (source, gap) -> {
          if (sites.containsKey(source) && site(source).read < gap.sweep) {
            open.add("Source " + source + " has yet to be swept again after a gap: " + gap.detail);
          }
        });
    marks.tables.forEach(
        (table, gap) -> {
          if (sites.containsKey(gap.source)) {
            open.add("Table " + table + " has yet to be read again after a gap: " + gap.detail);
          }
        });
    return open;
  }

  Map<String, GapInTable> tableGapsIn(String source) {
    return Maps.filterValues(marks.tables, gap -> gap.source.equals(source));
  }

  /** What keeps this sweep, or a later one, from counting. */
  public List<UnreadPart> unreadFor(int sweep) {
    int needed = Math.max(sweep, marks.wanted);
    // If identifiers could not be collected no site counts as read, so all unread parts matter.
    boolean voided =
        sites.values().stream()
            .anyMatch(site -> site.read < needed && site.tried >= needed && site.unread.isEmpty());
    return sites.values().stream()
        .filter(site -> voided || site.read < needed)
        .flatMap(site -> site.unread.stream())
        .toList();
  }

  /**
   * What a sweep that began now would read. Its scope is empty if none is due.
   *
   * @param awaited the latest sweep that any erasure waits for
   * @param resweep by site, how often it is read again for no other reason
   */
  SweepPass duePass(int awaited, Instant now, Function<String, Duration> resweep) {
    SweepPass pass = new SweepPass();
    int needed = Math.max(marks.wanted, awaited);
    sites.forEach(
        (name, site) -> {
          EndedGap gap = marks.gaps.get(name);
          if (site.tried < needed
              || (gap != null && site.tried < gap.sweep)
              || !now.isBefore(site.readAt.plus(resweep.apply(name)))) {
            pass.scope.put(name, Set.of(UnreadPart.WHOLE));
          } else if (!site.unread.isEmpty() && !now.isBefore(site.retryAt)) {
            pass.scope.put(
                name, site.unread.stream().map(UnreadPart::part).collect(Collectors.toSet()));
          }
        });
    pass.full = marks.prepared < needed && !pass.scope.isEmpty();
    if (pass.full) {
      sites.keySet().forEach(name -> pass.scope.put(name, Set.of(UnreadPart.WHOLE)));
    }
    return pass;
  }

  /** As if the wait were over for what is unread in these sites. */
  CoverageSnapshot retrying(Set<String> names) {
    return with(Maps.toMap(names, name -> site(name).retriedAtOnce()), marks, ongoingGaps);
  }

  /** After a pass has ended, having listed these places of each site. */
  CoverageSnapshot afterPass(
      SweepPass pass, SetMultimap<String, String> places, Instant now, Duration took) {
    boolean counts = !(pass.full && pass.unprepared);
    Map<String, SiteProgress> swept = new HashMap<>();
    for (String name : Sets.intersection(pass.scope.keySet(), sites.keySet())) {
      SiteProgress before = site(name);
      List<UnreadPart> unread = List.copyOf(pass.missedIn(name));
      boolean whole = pass.covers(name, UnreadPart.WHOLE);
      // Reading the rest completes the earlier pass, and covers nothing that has happened since.
      int tried = whole ? pass.number : before.tried;
      int failures = unread.isEmpty() ? 0 : before.failures + 1;
      Duration rest = failures > 1 ? took.multipliedBy(RETRY_REST) : Duration.ZERO;
      Duration wait = Comparators.max(rest, RETRY.after(failures));
      swept.put(
          name,
          new SiteProgress(
              tried,
              counts && unread.isEmpty() ? tried : before.read,
              whole ? pass.begun : before.readAt,
              now.plus(wait),
              failures,
              unread,
              places.containsKey(name) ? List.copyOf(places.get(name)) : before.places,
              Stream.concat(
                      whole && unread.isEmpty()
                          ? Stream.of()
                          : before.leftOut.stream()
                              .filter(one -> !UnsettledIdentifierCheck.isQuestion(one)),
                      pass.leftOut.getOrDefault(name, List.of()).stream())
                  .distinct()
                  .toList()));
    }
    int prepared = pass.full && counts ? pass.number : marks.prepared;
    return with(
        swept,
        new Requirements(marks.wanted, prepared, marks.rules, marks.gaps, marks.tables),
        ongoingGaps);
  }

  /** After a gap has opened, grown or ended. Only a read that has yet to begin can cover it. */
  CoverageSnapshot afterGap(Gap gap, List<String> stillOngoing, int nextSweep) {
    if (gap.to() == null) {
      return with(Map.of(), marks, stillOngoing);
    }
    String table = gap.table();
    EndedGap last = marks.gaps.get(gap.source());
    if (table == null
        || (last != null && last.sweep == nextSweep)
        || tableGapsIn(gap.source()).size() >= MOST_TABLE_GAPS) {
      return afterEnded(gap.source(), new EndedGap(nextSweep, gap.detail()), stillOngoing);
    }
    Map<String, GapInTable> tables = new HashMap<>(marks.tables);
    GapInTable earlier = tables.get(table);
    int count = earlier == null ? 1 : earlier.count + 1;
    tables.put(table, new GapInTable(gap.source(), count, gap.detail()));
    return with(Map.of(), marks.withGaps(marks.gaps, tables), stillOngoing);
  }

  /** The sweep that covers this gap covers those of the source's tables too. */
  CoverageSnapshot afterEnded(String source, EndedGap gap, List<String> stillOngoing) {
    Map<String, EndedGap> ended = new TreeMap<>(marks.gaps);
    ended.put(source, gap);
    Map<String, GapInTable> others =
        Maps.filterValues(marks.tables, one -> !one.source.equals(source));
    return with(Map.of(), marks.withGaps(ended, others), stillOngoing);
  }

  /**
   * After a try at reading the tables of these gaps.
   *
   * @param before the coverage when the try began
   * @param covered whether it succeeded. If not, a sweep must cover them
   */
  CoverageSnapshot afterTablesRead(
      String source, CoverageSnapshot before, boolean covered, int nextSweep) {
    Map<String, GapInTable> read = before.tableGapsIn(source);
    // A gap of the whole source has taken them over, and any that are listed now are new.
    if (!Objects.equals(before.marks.gaps.get(source), marks.gaps.get(source))) {
      return this;
    }
    if (!covered) {
      String detail = read.values().iterator().next().detail;
      return afterEnded(source, new EndedGap(nextSweep, detail), ongoingGaps);
    }
    Map<String, GapInTable> left =
        Maps.filterEntries(marks.tables, gap -> !gap.getValue().equals(read.get(gap.getKey())));
    return with(Map.of(), marks.withGaps(marks.gaps, left), ongoingGaps);
  }

  /** After everything was asked to be read again, under the rules with this digest. */
  CoverageSnapshot wanting(int nextSweep, String rules) {
    return with(
        Map.of(),
        new Requirements(nextSweep, marks.prepared, rules, marks.gaps, marks.tables),
        ongoingGaps);
  }

  CoverageSnapshot with(
      Map<String, SiteProgress> swept, Requirements newMarks, List<String> ongoing) {
    SortedMap<String, SiteProgress> all = new TreeMap<>(sites);
    all.putAll(swept);
    return new CoverageSnapshot(Collections.unmodifiableSortedMap(all), newMarks, ongoing);
  }
}
