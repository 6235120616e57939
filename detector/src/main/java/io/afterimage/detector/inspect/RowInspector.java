package io.afterimage.detector.inspect;

import static java.util.Objects.requireNonNull;

import io.afterimage.detector.erasure.Erasure;
import io.afterimage.detector.erasure.Roster;
import io.afterimage.detector.erasure.Trigger;
import io.afterimage.detector.match.Fingerprints;
import io.afterimage.detector.subject.Cells;
import io.afterimage.detector.subject.IdentifierColumns;
import io.afterimage.detector.subject.KnownValue;
import io.afterimage.detector.subject.Layout;
import io.afterimage.detector.subject.Link;
import io.afterimage.detector.subject.Slot;
import io.afterimage.detector.subject.SubjectRows;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.change.Row;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;

/** Finds erased people in a table's row, for stream and sweep alike. Each thread needs its own. */
public final class RowInspector {
  private final Roster roster;
  private final Fingerprints fingerprints;

  /** For the current row, if it is soft-deleted: when it must be gone, by erasure. */
  private final Map<Integer, Long> purges = new HashMap<>();

  private final IntFunction<Optional<Erasure>> erasures;
  private final Clues clues;

  public RowInspector(Knowledge knowledge) {
    roster = knowledge.roster();
    fingerprints = knowledge.vocabulary().fingerprints();
    erasures = roster::get;
    clues = new Clues(knowledge);
  }

  public Contents inspect(Layout layout, Row row, Instant now) {
    return clues.about(layout.ownership(), () -> contentsOf(layout, row, now));
  }

  private Contents contentsOf(Layout layout, Row row, Instant now) {
    purges.clear();
    for (Slot slot : layout.slots()) {
      clues.read(slot, slot.value(row));
    }
    List<Contents.Holding> holdings = new ArrayList<>(0);
    List<Integer> owners = new ArrayList<>(0);
    for (SubjectRows rows : layout.subjects()) {
      if (rows.hasKey(row)) {
        owners.addAll(ownRow(layout, rows, row, holdings));
      }
    }
    for (Link link : layout.links()) {
      follow(layout, link, row, owners);
    }
    for (Link hint : layout.hints()) {
      for (Object key : hint.keys(row)) {
        if (!Cells.namesNobody(hint.subject(), key)) {
          clues.suspect(layout.nameOf(hint.column()), hint.space().fingerprint(key));
        }
      }
    }
    if (clues.isEmpty() && holdings.isEmpty()) {
      return Contents.NOTHING;
    }
    List<Match> matches = new ArrayList<>(0);
    clues
        .weigh()
        .forEach(
            (erasure, found) ->
                matches.add(
                    purges.getOrDefault(erasure, 0L) > now.toEpochMilli()
                        ? Grading.retained(erasure, found, requireNonNull(purges.get(erasure)))
                        : Grading.of(erasure, found, clues.isByKey(erasure), layout, row, now)));
    return new Contents(matches, holdings, clues.unopened());
  }

  private List<Integer> ownRow(
      Layout layout, SubjectRows rows, Row row, List<Contents.Holding> holdings) {
    long key = rows.keyFingerprint(row);
    List<Integer> erased = clues.refer(rows.subject(), key, false);
    Duration purgeWithin = rows.subject().procedure().purgeWithin();
    for (int number : erased) {
      if (erasures.apply(number).filter(erasure -> isAlive(erasure, rows, row)).isPresent()) {
        clues.add(
            number,
            Clue.ofReference(
                layout.nameOf(rows.keyColumn()),
                key,
                "The subject's own row is there"
                    + (rows.hasMark() ? ", and is not marked as erased." : ".")));
      } else if (purgeWithin != null) {
        erasures
            .apply(number)
            .filter(erasure -> rows.isMarked(row) || !rows.hasMark())
            .ifPresent(
                erasure -> {
                  purges.put(number, erasure.timeline().get(0).at() + purgeWithin.toMillis());
                  clues.add(
                      number,
                      Clue.ofReference(
                          layout.nameOf(rows.keyColumn()),
                          key,
                          "The subject's soft-deleted row is there, and purge_within has passed."));
                });
      }
    }
    if (erased.isEmpty()) {
      // A row that was marked before anyone watched is not a living subject's, and may be an
      // earlier account.
      boolean gone =
          rows.isMarked(row) && roster.linkedTo(key, entry -> !entry.stage().isOver()).isEmpty();
      clues.ownedByAnother(gone);
      if (!gone) {
        hold(rows, row, holdings);
      }
    }
    return erased;
  }

  /** An own row may stay if it is marked, or if it was never deleted and identifies nobody. */
  private static boolean isAlive(Erasure erasure, SubjectRows rows, Row row) {
    if (rows.isMarked(row)) {
      return false;
    }
    if (erasure.rowDeleted() || erasure.trigger() == Trigger.MARK) {
      return erasure.rowDeleted() || rows.hasMark();
    }
    return rows.identifiers().stream().anyMatch(columns -> !columns.values(row).isEmpty());
  }

  private void hold(SubjectRows rows, Row row, List<Contents.Holding> holdings) {
    Subject subject = rows.subject();
    for (KnownValue link : rows.links(row)) {
      if (roster.links().contains(link.canonical())) {
        holdings.add(new Contents.Holding(subject.name(), List.of(), List.of(link.canonical())));
      }
    }
    for (IdentifierColumns columns : rows.identifiers()) {
      if (clues.anyHitIn(columns.columns())) {
        for (String value : columns.values(row)) {
          List<Long> both =
              Arrays.stream(
                      fingerprints.plain(columns.identifier().kind(), value, subject.phoneRegion()))
                  .filter(roster.identifiers()::contains)
                  .boxed()
                  .toList();
          if (!both.isEmpty()) {
            clues.theyHave(both);
            holdings.add(new Contents.Holding(subject.name(), columns.columns(), both));
          }
        }
      }
    }
  }

  private void follow(Layout layout, Link link, Row row, List<Integer> owners) {
    boolean anyone = false;
    for (Object key : link.keys(row)) {
      if (Cells.namesNobody(link.subject(), key)
          && !roster.links().contains(link.space().fingerprint(key))) {
        continue;
      }
      anyone = true;
      long fingerprint = link.space().fingerprint(key);
      for (int number : clues.refer(link.subject(), fingerprint, link.isIndirect())) {
        if (!owners.contains(number)) {
          refers(layout, link, row, number, fingerprint);
        }
      }
    }
    if (!anyone) {
      clues.vacate();
    } else if (!clues.isEmpty()) {
      link.identifiers().forEach(columns -> clues.identifies(columns.columns()));
    }
  }

  private void refers(Layout layout, Link link, Row row, int erasure, long key) {
    String column = layout.nameOf(link.column());
    List<Integer> clear = link.clear();
    if (clear == null) {
      clues.add(erasure, Clue.ofReference(column, key, column + " refers to the subject."));
      return;
    }
    for (int other : clear) {
      if (!Cells.isCleared(link.subject(), row.get(other))) {
        String name = layout.nameOf(other);
        clues.add(
            erasure,
            Clue.ofUncleared(
                name, column + " refers to the subject, and " + name + " is not cleared."));
      }
    }
  }
}
