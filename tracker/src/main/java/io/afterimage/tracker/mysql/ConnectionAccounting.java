package io.afterimage.tracker.mysql;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Range;
import com.google.common.collect.Sets;
import com.google.common.primitives.ImmutableLongArray;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.mysql.binlog.BinlogEvent.Commit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The recent polls of one server, and what follows from them about the time in between.
 *
 * <p>A connection that changes its user takes all its counts along to the new login, and leaves no
 * trace with the old. So nothing is concluded where that may have happened unseen.
 */
final class ConnectionAccounting {
  /** Ten minutes of polls at the idle rate. A write that is read later than that has no span. */
  private static final int POLLS_KEPT = 1200;

  private static final int POLLS_PER_VISIT = 8;

  /**
   * A poll, without what it shares with the one before.
   *
   * @param newlySeen the logins of connections that no earlier poll showed logged in
   * @param active the logins whose counters may have moved
   * @param reliable false if counters were lost or reset since the poll before
   */
  private record CounterSample(
      long beganNanos,
      long second,
      ImmutableLongArray open,
      Map<Long, String> newlySeen,
      Map<String, LoginActivity> active,
      Position head,
      Range<Long> handovers,
      Range<Long> greetings,
      boolean counted,
      ConnectionSnapshot.Status status,
      boolean reliable) {
    /** The server's clock ends spans early when the stream is behind, keeping them narrow. */
    boolean isAfter(Commit commit) {
      return (beganNanos - commit.arrivedNanos() > 0 || second > commit.time().getEpochSecond())
          && !commit.position().isAfter(head);
    }
  }

  private final long handoversAtStart;

  /** The same, or none if the server has restarted since and counts afresh. */
  private final long handoversOfThisBoot;

  private final List<CounterSample> samples = new ArrayList<>();
  private ConnectionSnapshot latest;
  private boolean everReplayed;

  /**
   * @param handoversAtStart as they stood before the first write that will be asked about
   */
  ConnectionAccounting(ConnectionSnapshot first, long handoversAtStart) {
    this.handoversAtStart = handoversAtStart;
    this.handoversOfThisBoot =
        first.handovers().upperEndpoint() < handoversAtStart ? 0 : handoversAtStart;
    this.latest = first;
    keep(first);
  }

  long handoversAtStart() {
    return handoversAtStart;
  }

  ConnectionSnapshot latest() {
    return latest;
  }

  /**
   * Returns the visits that end with this poll. A visit is a span of one login, in which it came,
   * {@linkplain LoginActivity#certainlyWrote certainly wrote} and left, all unseen.
   */
  List<Span> add(ConnectionSnapshot poll) {
    keep(poll);
    List<Span> visits = new ArrayList<>();
    int closing = samples.size() - 1;
    for (String login : samples.get(closing).active().keySet()) {
      int opening = poll.countersOf(login).isAway() ? lastAway(login, closing) : -1;
      if (opening < 0 || samples.get(opening).status().flushedAt() != poll.status().flushedAt()) {
        continue;
      }
      Span span = span(opening, closing);
      LoginActivity activity = span.logins().get(login);
      if (activity != null && span.counted() && activity.certainlyWrote()) {
        visits.add(span.withLogins(Map.of(login, activity)));
      }
    }
    return visits;
  }

  private void keep(ConnectionSnapshot poll) {
    ConnectionSnapshot before = latest;
    Map<Long, String> newlySeen = new HashMap<>(poll.open());
    newlySeen.values().removeIf(String::isEmpty);
    newlySeen.keySet().removeIf(id -> !before.open().getOrDefault(id, "").isEmpty());
    Map<String, LoginActivity> active = new HashMap<>();
    for (String login : Sets.union(before.logins().keySet(), poll.logins().keySet())) {
      LoginCounters now = poll.countersOf(login);
      everReplayed |= now.atMost(Counter.REPLAYS) > 0;
      if (!now.isExact() || !now.equals(before.countersOf(login))) {
        active.put(login, new LoginActivity(before.countersOf(login), now));
      }
    }
    // A connection counts under the empty login while it logs in, and then leaves it.
    boolean reliable =
        poll.status().lost() == before.status().lost()
            && poll.lastId() >= before.lastId()
            && Maps.filterKeys(active, login -> !login.isEmpty()).values().stream()
                .noneMatch(LoginActivity::lostCounts);
    if (samples.size() == POLLS_KEPT) {
      samples.remove(0);
    }
    samples.add(
        new CounterSample(
            poll.beganNanos(),
            poll.second(),
            ImmutableLongArray.copyOf(poll.open().keySet()),
            Map.copyOf(newlySeen),
            Map.copyOf(active),
            poll.head(),
            poll.handovers(),
            poll.greetings(),
            poll.counted(),
            poll.status(),
            reliable));
    latest = poll;
  }

  /** The last earlier poll without the login; -1 if that is long ago, or it was seen since. */
  private int lastAway(String login, int closing) {
    for (int i = closing; i > Math.max(0, closing - POLLS_PER_VISIT); i--) {
      CounterSample sample = samples.get(i);
      LoginActivity activity = sample.active().get(login);
      if (sample.newlySeen().containsValue(login)) {
        return -1;
      } else if (activity != null && activity.before().isAway()) {
        return i - 1;
      }
    }
    return -1;
  }

  /** No visit that is yet to end holds a write from before this. */
  Position earliestVisit() {
    return samples.get(Math.max(0, samples.size() - POLLS_PER_VISIT)).head();
  }

  /**
   * A span around the whole life of a connection that no poll saw, so that its login is among the
   * span's. It opens at the last poll that ended before the id was given out, and closes at the
   * first that began after the write and does not show the id. It has no logins if nothing is sure.
   *
   * @return null if it takes another poll to close it
   */
  @Nullable Span lifeOf(Commit commit) {
    int opening = samples.size() - 1;
    while (opening >= 0 && samples.get(opening).status().lastId() >= commit.connection()) {
      opening--;
    }
    if (opening < 0) {
      return span(0, 0);
    }
    for (int closing = opening + 1; closing < samples.size(); closing++) {
      CounterSample sample = samples.get(closing);
      if (!sample.reliable()
          || (sample.isAfter(commit) && !sample.open().contains(commit.connection()))) {
        return span(opening, closing);
      }
    }
    return null;
  }

  /**
   * Whether the connection had one of the logins with which it was seen when it made this write.
   * There must have been no handover since the latest poll.
   */
  boolean wasSeenAs(List<String> logins, Commit commit) {
    long id = commit.connection();
    if (latest.handovers().upperEndpoint() == handoversOfThisBoot
        || (latest.neverChanged().contains(id) && !everReplayed)) {
      return true;
    }
    int opening = lastBefore(commit.position());
    if (opening < 0) {
      return false;
    }
    int closing = opening;
    while (closing < samples.size() - 1 && !samples.get(closing).isAfter(commit)) {
      closing++;
    }
    long handovers = handoversBetween(opening, closing);
    if (handovers == 0) {
      return true;
    }
    Map<String, LoginActivity> active = activeBetween(opening, closing);
    // After a single change, both of its logins were seen, if it had one at both polls.
    if (handovers == 1
        && handoversBetween(opening, opening) == 0
        && closing == opening + 1
        && closing == samples.size() - 1
        && !replayed(active)
        && !latest.open().getOrDefault(id, "").isEmpty()
        && !samples.get(closing).newlySeen().containsKey(id)) {
      return true;
    }
    return isSound(opening, closing, active) && Collections.disjoint(logins, changers(active));
  }

  /** The fewest handovers that there had been when the log ended here. */
  long handoversAt(Position position) {
    int sample = lastBefore(new Position(position.file(), position.offset() + 1));
    return sample < 0 ? handoversAtStart : samples.get(sample).handovers().lowerEndpoint();
  }

  private int lastBefore(Position position) {
    int sample = samples.size() - 1;
    while (sample >= 0 && !position.isAfter(samples.get(sample).head())) {
      sample--;
    }
    return sample;
  }

  private Span span(int opening, int closing) {
    Map<String, LoginActivity> active = activeBetween(opening, closing);
    return new Span(
        samples.get(opening).head(),
        samples.get(closing).head(),
        isSound(opening, closing, active) ? unseen(opening, closing, active) : Map.of(),
        samples.subList(opening, closing + 1).stream().allMatch(CounterSample::counted),
        spareGreetings(opening, closing) == 0 && onlyNewConnectionsGreet(),
        samples.get(opening).status().accessRemovals(),
        samples.get(closing).status().accessChanges());
  }

  /** By how many, at the least, the greetings between two polls outnumber the new connections. */
  private long spareGreetings(int opening, int closing) {
    CounterSample from = samples.get(opening);
    CounterSample to = samples.get(closing);
    long greetings = to.greetings().lowerEndpoint() - from.greetings().upperEndpoint();
    return greetings - (to.status().lastId() - from.status().lastId());
  }

  /** False if a program has lately sent the same statement again, so that it tells nothing. */
  private boolean onlyNewConnectionsGreet() {
    return IntStream.range(1, samples.size()).allMatch(i -> spareGreetings(i - 1, i) <= 0);
  }

  /**
   * Whether no count was lost, and any change of user was among seen connections of the {@link
   * #changers}. Any other would have left one of them with a connection that nobody saw arrive.
   */
  private boolean isSound(int opening, int closing, Map<String, LoginActivity> active) {
    if (!samples.subList(opening + 1, closing + 1).stream().allMatch(CounterSample::reliable)) {
      return false;
    }
    return handoversBetween(opening, closing) == 0
        || (handoversBetween(opening, opening) == 0
            && handoversBetween(closing, closing) == 0
            && !replayed(active)
            && Collections.disjoint(unseen(opening, closing, active).keySet(), changers(active)));
  }

  private Map<String, LoginActivity> activeBetween(int opening, int closing) {
    Map<String, LoginActivity> active = new HashMap<>();
    for (CounterSample sample : samples.subList(opening + 1, closing + 1)) {
      sample
          .active()
          .forEach((login, more) -> active.merge(login, more, LoginActivity::followedBy));
    }
    return active;
  }

  /** The logins that opened more connections than were seen. */
  private Map<String, LoginActivity> unseen(
      int opening, int closing, Map<String, LoginActivity> active) {
    Map<Long, String> seen = new HashMap<>();
    samples.subList(opening + 1, closing + 1).forEach(sample -> seen.putAll(sample.newlySeen()));
    // An older id may already be in the first poll's counters, and then explains no rise.
    seen.keySet().removeIf(id -> id <= samples.get(opening).status().lastId());
    Multiset<String> explained = HashMultiset.create(seen.values());
    return Map.copyOf(
        Maps.filterEntries(
            active,
            login -> login.getValue().rise(Counter.CONNECTIONS) > explained.count(login.getKey())));
  }

  /** The logins at which a connection that has ever changed its user has ended up. */
  private static Set<String> changers(Map<String, LoginActivity> active) {
    return Maps.filterValues(active, each -> each.after().atMost(Counter.USER_CHANGES) > 0)
        .keySet();
  }

  private static boolean replayed(Map<String, LoginActivity> active) {
    return Iterables.any(active.values(), activity -> activity.rise(Counter.REPLAYS) > 0);
  }

  private long handoversBetween(int opening, int closing) {
    return samples.get(closing).handovers().upperEndpoint()
        - samples.get(opening).handovers().lowerEndpoint();
  }
}
