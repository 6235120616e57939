package io.afterimage.detector.erasure;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import com.google.common.primitives.ImmutableIntArray;
import com.google.common.primitives.Ints;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.detector.match.FingerprintIndex;
import io.afterimage.detector.subject.KnownValue;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What memory holds of every erasure: 21 bytes and its fingerprints. Only the writing thread
 * changes it. Fingerprints are indexed before their transaction commits and stages after, so a
 * number from an index means nothing until its stage has been looked at.
 */
public final class ErasureIndex {
  /** What the index holds of one erasure, beside its fingerprints. */
  public record Entry(
      int number, String subject, Stage stage, int sweep, boolean gathered, long due) {}

  /** A value that more erased people than this have, such as a default, identifies nobody. */
  public static final int CROWD = 16;

  /** The same for an e-mail address, under which one person may have had many accounts. */
  public static final int EMAIL_CROWD = 256;

  /** The largest number that the indexes can hold. */
  static final int LIMIT = FingerprintIndex.MAX_ID;

  private static final int CACHED_VALUES = 60_000;

  private final FingerprintIndex identifiers = new FingerprintIndex();
  private final FingerprintIndex links = new FingerprintIndex();
  private final Map<String, String> subjectNames = new HashMap<>();
  private final Multiset<Stage> counts = EnumMultiset.create(Stage.class);
  private final LoadingCache<Integer, Optional<Erasure>> cache;
  private @Nullable Stage[] stages = new Stage[1024];
  private String[] subjects = new String[1024];
  private int[] sweeps = new int[1024];
  private long[] dues = new long[1024];
  private final BitSet ungathered = new BitSet();
  private final TemporaryErasureNumbers leaving = new TemporaryErasureNumbers();
  private final AtomicLong removals = new AtomicLong();

  /** The highest number of an erasure that has opened. */
  private int last;

  private long changes;
  private int latestSweep;
  private long nextDue = Long.MAX_VALUE;

  public ErasureIndex(StateDatabase state) {
    cache =
        Caffeine.newBuilder()
            .maximumWeight(CACHED_VALUES)
            .weigher(
                (Integer number, Optional<Erasure> erasure) ->
                    erasure.map(found -> found.values.size()).orElse(1))
            .executor(Runnable::run)
            .build(number -> state.read(sql -> ErasureTable.get(sql, number)));
    identifiers.fill(values -> links.fill(keys -> load(state, values, keys)));
  }

  private void load(
      StateDatabase state, FingerprintIndex.Pairs values, FingerprintIndex.Pairs keys) {
    List<ErasureTable.Stored> page = List.of();
    do {
      int after = page.isEmpty() ? 0 : page.get(page.size() - 1).seq();
      page = state.read(sql -> ErasureTable.indexedAfter(sql, after));
      for (ErasureTable.Stored row : page) {
        set(row.entry());
        KnownValue.fingerprintsIn(
            row.fingerprints(),
            fingerprint -> values.add(fingerprint, row.seq()),
            fingerprint -> keys.add(fingerprint, row.seq()));
      }
    } while (!page.isEmpty());
  }

  /** The fingerprints of e-mails, phones, tokens and names, for the matcher. */
  public FingerprintIndex identifiers() {
    return identifiers;
  }

  /** The fingerprints of keys, and of the other values through which rows refer to a person. */
  public FingerprintIndex links() {
    return links;
  }

  /** How many fingerprints have been taken out since the start. */
  public long removals() {
    return removals.get();
  }

  /** Grows with each committed change to an erasure. */
  public synchronized long changes() {
    return changes;
  }

  /** The erasure as last committed. */
  public Optional<Erasure> get(int number) {
    return cache.get(number);
  }

  public synchronized @Nullable Entry entry(int number) {
    String leaves = leaving.subjectOf(number);
    if (leaves != null) {
      return new Entry(number, leaves, Stage.LEAVING, 0, true, Long.MAX_VALUE);
    }
    Stage stage = number <= last ? stages[number] : null;
    return stage == null
        ? null
        : new Entry(
            number, subjects[number], stage, sweeps[number], !ungathered.get(number), dues[number]);
  }

  /** The erasures that a key's or other link's fingerprint leads to, and that pass the test. */
  public List<Integer> linkedTo(long link, Predicate<Entry> test) {
    if (!links.contains(link)) {
      return List.of();
    }
    return Arrays.stream(links.ids(link))
        .mapToObj(this::entry)
        .filter(Objects::nonNull)
        .filter(test)
        .map(Entry::number)
        .toList();
  }

  /** The subjects of all erasures, even if the ownership file no longer declares them. */
  public synchronized List<String> subjects() {
    return List.copyOf(subjectNames.keySet());
  }

  public synchronized int count(Stage stage) {
    return counts.count(stage);
  }

  public synchronized boolean watchesAnyone() {
    return counts.elementSet().stream().anyMatch(Stage::isWatched);
  }

  /** Whether anyone's values are indexed. */
  public synchronized boolean holdsAnyone() {
    return counts.elementSet().stream().anyMatch(stage -> !stage.isOver());
  }

  /** The latest sweep that any erasure waits for. */
  public synchronized int latestSweep() {
    return latestSweep;
  }

  /** Numbers below {@code before} at these stages that pass the test, newest first. */
  public List<Integer> newest(int before, Set<Stage> wanted, Predicate<Entry> test, int limit) {
    List<Integer> found = new ArrayList<>();
    for (Entry entry = previous(wanted, before);
        entry != null && found.size() < limit;
        entry = previous(wanted, entry.number())) {
      if (test.test(entry)) {
        found.add(entry.number());
      }
    }
    return found;
  }

  private synchronized @Nullable Entry previous(Set<Stage> wanted, int before) {
    if (!Collections.disjoint(wanted, counts.elementSet())) {
      for (int number = Math.min(before - 1, last); number > 0; number--) {
        if (stages[number] != null && wanted.contains(stages[number])) {
          return entry(number);
        }
      }
    }
    return null;
  }

  /** The numbers of the opened ones at this stage that pass the test, oldest first. */
  public List<Integer> at(Stage stage, Predicate<Entry> test) {
    return Ints.asList(
        IntStream.rangeClosed(1, count(stage) == 0 ? 0 : last())
            .filter(number -> isAt(number, stage, test))
            .toArray());
  }

  /** The erasures whose grace, settling time or watch has run out. */
  synchronized List<Integer> due(Instant now) {
    ImmutableIntArray.Builder found = ImmutableIntArray.builder();
    long time = now.toEpochMilli();
    if (nextDue <= time) {
      nextDue = Long.MAX_VALUE;
      for (int number = 1; number <= last; number++) {
        if (stages[number] != null) {
          nextDue = Math.min(nextDue, dues[number]);
          if (dues[number] <= time) {
            found.add(number);
          }
        }
      }
    }
    return found.build().asList();
  }

  /** Whether the own row of anyone who is watched has yet to be looked for. */
  public synchronized boolean anyUngathered() {
    return ungathered.stream().anyMatch(number -> requireNonNull(stages[number]).isWatched());
  }

  /** The numbers of those at {@link Stage#LEAVING}, largest first. */
  synchronized List<Integer> leaving() {
    return Ints.asList(leaving.toArray());
  }

  synchronized int freeBelow(int number) {
    return leaving.freeBelow(number);
  }

  synchronized boolean isAt(int number, Stage stage) {
    return stage == Stage.LEAVING ? leaving.contains(number) : isAt(number, stage, entry -> true);
  }

  private synchronized boolean isAt(int number, Stage stage, Predicate<Entry> test) {
    return number <= last && stages[number] == stage && test.test(requireNonNull(entry(number)));
  }

  synchronized int last() {
    return last;
  }

  void addFingerprints(int number, List<KnownValue> values) {
    for (KnownValue value : values) {
      value.fingerprints().forEach(fingerprint -> indexOf(value).add(fingerprint, number));
    }
  }

  /** Leaves the fingerprints that a value in {@code kept} has too. */
  void removeFingerprints(int number, List<KnownValue> values, List<KnownValue> kept) {
    for (KnownValue value : values) {
      for (long fingerprint : value.fingerprints().toArray()) {
        if (kept.stream().noneMatch(other -> other.fingerprints().contains(fingerprint))) {
          indexOf(value).remove(fingerprint, number);
          removals.incrementAndGet();
        }
      }
    }
  }

  void put(Entry entry) {
    cache.invalidate(entry.number());
    set(entry);
  }

  void remove(int number) {
    cache.invalidate(number);
    clear(number);
  }

  private FingerprintIndex indexOf(KnownValue value) {
    return value.isLink() ? links : identifiers;
  }

  private synchronized void set(Entry entry) {
    int number = entry.number();
    clear(number);
    counts.add(entry.stage());
    if (entry.stage() == Stage.LEAVING) {
      leaving.add(number, entry.subject());
      return;
    }
    if (number >= stages.length) {
      int size = number + number / 2;
      stages = Arrays.copyOf(stages, size);
      subjects = Arrays.copyOf(subjects, size);
      sweeps = Arrays.copyOf(sweeps, size);
      dues = Arrays.copyOf(dues, size);
    }
    stages[number] = entry.stage();
    subjects[number] = subjectNames.computeIfAbsent(entry.subject(), name -> name);
    sweeps[number] = entry.sweep();
    dues[number] = entry.due();
    if (!entry.gathered()) {
      ungathered.set(number);
    }
    last = Math.max(last, number);
    latestSweep = Math.max(latestSweep, entry.sweep());
    nextDue = Math.min(nextDue, entry.due());
  }

  private synchronized void clear(int number) {
    changes++;
    if (leaving.contains(number)) {
      counts.remove(Stage.LEAVING);
      leaving.remove(number);
    } else if (number <= last && stages[number] != null) {
      counts.remove(stages[number]);
      stages[number] = null;
      ungathered.clear(number);
    }
  }
}
