package io.afterimage.rules;

import io.afterimage.rules.yaml.YamlValue;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Finds tables that two datasets claim, without comparing every pair of names. */
final class DatasetOverlapCheck {
  /** Only names that begin and end alike are compared in full. */
  private static final int MOST_COMPARISONS = 1_000_000;

  /** {@code suffix} is what follows the last star, or the whole name, in lower case. */
  private record Claim(String dataset, NamePattern pattern, YamlValue place, String suffix) {
    boolean isWild() {
      return pattern.hasWildcard();
    }

    String prefix() {
      return pattern.prefix().toLowerCase(Locale.ROOT);
    }
  }

  private final NavigableMap<String, Claim> claims = new TreeMap<>();

  void add(String dataset, NamePattern pattern, YamlValue place) {
    String folded = pattern.text().toLowerCase(Locale.ROOT);
    Claim claim = new Claim(dataset, pattern, place, folded.substring(folded.lastIndexOf('*') + 1));
    Claim first = claims.putIfAbsent(folded, claim);
    if (first != null && !first.dataset().equals(dataset)) {
      reportTwice(claim, first);
    }
  }

  void reportOverlaps() {
    int comparisons = 0;
    for (Claim wild : claims.values().stream().filter(Claim::isWild).toList()) {
      String prefix = wild.prefix();
      List<Claim> alike =
          claims.subMap(prefix, prefix + Character.MAX_VALUE).values().stream()
              .filter(other -> endAlike(wild, other) && !other.dataset().equals(wild.dataset()))
              .toList();
      comparisons += alike.size();
      if (comparisons > MOST_COMPARISONS) {
        wild.place()
            .problem(
                "over a million pairs of names in different datasets begin and end alike; use fewer stars, or spell out more of each name");
        return;
      }
      alike.stream()
          .filter(other -> !wild.pattern().yieldsTo(other.pattern()))
          .filter(other -> !other.pattern().yieldsTo(wild.pattern()))
          .filter(other -> other.isWild() || covers(wild, other))
          .min(Comparator.comparing(other -> !covers(wild, other)))
          .ifPresent(other -> report(wild, other));
    }
  }

  private static void report(Claim wild, Claim other) {
    if (covers(wild, other)) {
      reportTwice(other, wild);
    } else {
      other
          .place()
          .warn(
              "a table could fit both %s and %s of dataset %s; it would go to the earlier dataset"
                  .formatted(other.pattern(), wild.pattern(), wild.dataset()));
    }
  }

  private static boolean covers(Claim wild, Claim other) {
    return wild.pattern().matches(other.pattern().text());
  }

  /** Two claims whose beginnings agree can fit one table only if their endings agree too. */
  private static boolean endAlike(Claim wild, Claim other) {
    return other.suffix().endsWith(wild.suffix())
        || (wild.suffix().endsWith(other.suffix()) && other.isWild());
  }

  private static void reportTwice(Claim claim, Claim other) {
    claim
        .place()
        .problem(
            "%s is also in dataset %s (line %d); a table belongs to one dataset"
                .formatted(claim.pattern(), other.dataset(), other.place().line()));
  }
}
