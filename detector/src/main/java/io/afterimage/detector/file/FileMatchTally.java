package io.afterimage.detector.file;

import io.afterimage.detector.format.FilePosition;
import io.afterimage.detector.inspect.Grade;
import io.afterimage.detector.inspect.Match;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Adds up the matches in one file, by person and grade. */
final class FileMatchTally {
  static final int MOST = 100_000;

  private static final int MOST_POSITIONS = 5;

  /** Records overlap, so the last few may come again. */
  private static final int OVERLAP = 1000;

  private record Key(int erasure, Grade grade) {}

  private record Sighted(Key key, FilePosition position) {}

  private static final class Tally {
    Match match;
    long records;
    final List<FilePosition> positions = new ArrayList<>(1);

    Tally(Match match) {
      this.match = match;
    }
  }

  private final Map<Key, Tally> tallies = new LinkedHashMap<>();
  private final Set<Sighted> recent = new LinkedHashSet<>();
  private boolean overfull;

  void add(FilePosition position, Match match) {
    for (Match part = match; part != null; part = part.possible()) {
      addPart(position, part);
    }
  }

  private void addPart(FilePosition position, Match match) {
    Key key = new Key(match.erasure(), match.grade());
    if (tallies.size() >= MOST && !tallies.containsKey(key)) {
      overfull = true;
      return;
    }
    Tally tally = tallies.computeIfAbsent(key, unused -> new Tally(match));
    tally.match = tally.match.with(match);
    if (recent.add(new Sighted(key, position)) && tally.records++ < MOST_POSITIONS) {
      tally.positions.add(position);
    }
    if (recent.size() > OVERLAP) {
      recent.remove(recent.iterator().next());
    }
  }

  boolean isOverfull() {
    return overfull;
  }

  List<Match> matches() {
    return tallies.values().stream().map(tally -> tally.match).toList();
  }

  List<FileResult.Holding> toList(Function<FilePosition, String> show) {
    return tallies.values().stream()
        .map(
            tally ->
                new FileResult.Holding(
                    tally.match, tally.records, tally.positions.stream().map(show).toList()))
        .toList();
  }
}
