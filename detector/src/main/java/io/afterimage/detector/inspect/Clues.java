package io.afterimage.detector.inspect;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import io.afterimage.detector.erasure.Erasure;
import io.afterimage.detector.erasure.Roster;
import io.afterimage.detector.match.FingerprintIndex;
import io.afterimage.detector.match.Form;
import io.afterimage.detector.match.Hit;
import io.afterimage.detector.match.ValueMatcher;
import io.afterimage.detector.subject.Cells;
import io.afterimage.detector.subject.Hint;
import io.afterimage.detector.subject.KnownValue;
import io.afterimage.detector.subject.Slot;
import io.afterimage.rules.IdentifierKind;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.Subject;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Weighs what one row holds. First say whom it refers to, then give its values, then ask. When
 * signs conflict, a reference to the erased key counts; else a name beside a reference to someone
 * else is theirs; else a value that a living subject has too proves nothing by itself.
 */
final class Clues {

  private record Cell(Slot slot, Object value) {}

  private record Seen(Cell cell, Hit hit) {}

  private final Roster roster;
  private final SharedValues shared;
  private final ValueMatcher matcher;
  private final IntFunction<Optional<Erasure>> erasures;

  private final List<Cell> cells = new ArrayList<>();
  private final List<Seen> seen = new ArrayList<>();
  private final Set<String> unopened = new LinkedHashSet<>();
  private final Set<Integer> referred = new LinkedHashSet<>();
  private final Set<Integer> byKey = new HashSet<>();
  private final SetMultimap<Integer, Clue> found = LinkedHashMultimap.create();

  private final SetMultimap<Integer, Clue> suspected = LinkedHashMultimap.create();

  /** The subjects of which the row refers to someone, erased or not. */
  private final Set<String> peopled = new HashSet<>();

  private final Set<Long> theirs = new HashSet<>();
  private final Set<Integer> identifying = new HashSet<>();
  private Map<String, Subject> subjects = Map.of();
  private boolean someonesOwn;
  private boolean vacated;
  private boolean doubtful;

  Clues(Knowledge knowledge) {
    roster = knowledge.roster();
    shared = knowledge.shared();
    matcher = new ValueMatcher(knowledge.vocabulary().fingerprints(), roster.identifiers());
    erasures = roster::get;
  }

  /** Runs one row's inspection, and then lets go of all that it noted, since values may be huge. */
  Contents about(Ownership ownership, Supplier<Contents> inspection) {
    subjects = ownership.subjects();
    try {
      return inspection.get();
    } finally {
      forget();
    }
  }

  private void forget() {
    cells.clear();
    seen.clear();
    unopened.clear();
    referred.clear();
    byKey.clear();
    found.clear();
    suspected.clear();
    peopled.clear();
    theirs.clear();
    identifying.clear();
    someonesOwn = false;
    vacated = false;
    doubtful = false;
  }

  /** Notes a reference, and returns the watched erasures to which it leads. */
  List<Integer> refer(Subject subject, long link, boolean indirect) {
    peopled.add(subject.name());
    if (!roster.links().contains(link) || (indirect && shared.contains(subject.name(), link))) {
      return List.of();
    }
    List<Integer> numbers =
        indirect
            ? soleHolders(roster.links(), link).stream().map(Roster.Entry::number).toList()
            : roster.linkedTo(link, entry -> entry.stage().isWatched());
    referred.addAll(numbers);
    if (!indirect) {
      byKey.addAll(numbers);
    }
    return numbers;
  }

  /** Notes a reference that was only learnt. It has no bearing on how the row's values weigh. */
  void suspect(String column, long key) {
    if (roster.links().contains(key)) {
      for (int number : roster.linkedTo(key, entry -> entry.stage().isWatched())) {
        suspected.put(
            number, new Clue(List.of(column), key, KnownValue.KEY, Hint.detail(column), false));
      }
    }
  }

  /** One of the row's references is empty, so a name in it may be that of whoever was there. */
  void vacate() {
    vacated = true;
  }

  /** The row is the own row of somebody who is not watched for. */
  void ownedByAnother(boolean markedErased) {
    someonesOwn = true;
    doubtful |= markedErased;
  }

  /** The living subject whose row this is has these fingerprints too. */
  void theyHave(List<Long> fingerprints) {
    theirs.addAll(fingerprints);
  }

  /** These columns identify whomever the row refers to. */
  void identifies(List<Integer> columns) {
    identifying.addAll(columns);
  }

  void add(int erasure, Clue clue) {
    found.put(erasure, clue);
  }

  void read(Slot slot, @Nullable Object value) {
    if (value == null) {
      return;
    }
    Cell cell = new Cell(slot, value);
    cells.add(cell);
    if (slot.content() != Slot.Content.COUNTER
        && !matcher.scan(value, hit -> seen.add(new Seen(cell, hit)))) {
      unopened.addAll(slot.names());
    }
  }

  boolean isEmpty() {
    return seen.isEmpty() && referred.isEmpty() && unopened.isEmpty() && suspected.isEmpty();
  }

  boolean anyHitIn(List<Integer> columns) {
    for (Seen one : seen) {
      if (!Collections.disjoint(one.cell().slot().columns(), columns)) {
        return true;
      }
    }
    return false;
  }

  List<String> unopened() {
    return List.copyOf(unopened);
  }

  boolean isByKey(int erasure) {
    return byKey.contains(erasure);
  }

  /** Every clue, by erasure. */
  Map<Integer, Collection<Clue>> weigh() {
    seen.forEach(this::weighAlone);
    if (found.isEmpty() && referred.isEmpty()) {
      return suspected.asMap();
    }
    Set<Integer> certain = new LinkedHashSet<>(referred);
    found
        .asMap()
        .forEach(
            (number, clues) -> {
              if (clues.stream().anyMatch(Clue::sure) || agree(number, clues)) {
                certain.add(number);
              }
            });
    if (!certain.isEmpty()) {
      List<Erasure> present =
          certain.stream().map(erasures::apply).flatMap(Optional::stream).toList();
      for (Cell cell : cells) {
        matcher.scanWithNames(
            cell.value(), hit -> present.forEach(erasure -> weighBeside(erasure, cell, hit)));
      }
    }
    // Where a declared reference leads to the person, the rules have already said what may stay.
    suspected.keySet().removeAll(referred);
    found.putAll(suspected);
    return found.asMap();
  }

  private void weighAlone(Seen one) {
    Hit hit = one.hit();
    Slot slot = one.cell().slot();
    boolean anyonesName =
        !hit.strong()
            && (slot.content() != Slot.Content.ANYTHING
                || !hit.whole()
                || (someonesOwn && hit.form() != Form.MENTION));
    if (anyonesName || theirs.contains(hit.fingerprint())) {
      return;
    }
    List<Roster.Entry> holders = soleHolders(roster.identifiers(), hit.fingerprint());
    if (holders.stream().anyMatch(holder -> referred.contains(holder.number()))) {
      return;
    }
    for (Roster.Entry holder : holders) {
      Subject subject = subjects.get(holder.subject());
      if (subject == null
          || shared.contains(subject.name(), hit.fingerprint())
          || isExempt(subject, one.cell())) {
        continue;
      }
      boolean others = isOthers(subject.name());
      boolean copy = slot.copyOf().contains(subject.name());
      if (!hit.strong() && others && hit.form() != Form.MENTION && !(copy && vacated)) {
        continue;
      }
      KnownValue value =
          erasures
              .apply(holder.number())
              .map(erasure -> erasure.valueWith(hit.fingerprint()))
              .orElse(null);
      if (value == null
          || shared.provesNothing(subject.name(), value)
          || theirs.contains(value.canonical())) {
        continue;
      }
      // What only a referenced row gave, such as a delivery phone, may well be a relative's.
      boolean borrowed =
          others
              && !value.isKey()
              && subject.identifiers().stream()
                  .noneMatch(own -> own.name().equals(value.identifier()));
      if (!(borrowed && !identifying.isEmpty() && identifying.containsAll(slot.columns()))) {
        boolean sure = hit.strong() ? !borrowed && !doubtful : copy && !others;
        found.put(holder.number(), Clue.ofValue(slot.names(), value, hit, sure));
      }
    }
  }

  /** Two different names of one person, in two columns, are no chance. */
  private boolean agree(int number, Collection<Clue> clues) {
    Roster.Entry entry = roster.entry(number);
    return entry != null
        && !isOthers(entry.subject())
        && clues.stream()
            .anyMatch(
                one ->
                    clues.stream()
                        .anyMatch(
                            other ->
                                !one.identifier().equals(other.identifier())
                                    && Collections.disjoint(one.columns(), other.columns())));
  }

  /** Weighs a value in a row that is known to hold the person. */
  private void weighBeside(Erasure erasure, Cell cell, Hit hit) {
    KnownValue value = erasure.valueWith(hit.fingerprint());
    Subject subject = subjects.get(erasure.subject());
    Slot.Content content = cell.slot().content();
    if (value == null
        || subject == null
        || isExempt(subject, cell)
        || (content != Slot.Content.ANYTHING
            && !hit.strong()
            && (content == Slot.Content.COUNTER || value.kind() != IdentifierKind.PHONE))) {
      return;
    }
    boolean common =
        shared.provesNothing(subject.name(), value)
            || theirs.contains(value.canonical())
            || roster.identifiers().ids(value.canonical(), Knowledge.CROWD + 1).length
                > Knowledge.CROWD;
    if (common && value.kind() == IdentifierKind.TOKEN) {
      return;
    }
    if (referred.contains(erasure.number())
        || !isOthers(subject.name())
        || (hit.strong() && !common)) {
      found.remove(erasure.number(), Clue.ofValue(cell.slot().names(), value, hit, false));
      found.put(erasure.number(), Clue.ofValue(cell.slot().names(), value, hit, true));
    }
  }

  /** For a row that does not refer to the erased person: whether it is somebody else's. */
  private boolean isOthers(String subject) {
    return someonesOwn || peopled.contains(subject);
  }

  private static boolean isExempt(Subject subject, Cell cell) {
    return cell.slot().ignoredBy().contains(subject.name())
        || Cells.isPlaceholder(subject, cell.value());
  }

  /**
   * The watched people who have it; none if a crowd has, or someone whose clean-up has time yet.
   */
  private List<Roster.Entry> soleHolders(FingerprintIndex index, long fingerprint) {
    int[] numbers = index.ids(fingerprint, Knowledge.CROWD + 1);
    if (numbers.length > Knowledge.CROWD) {
      return List.of();
    }
    List<Roster.Entry> holders = new ArrayList<>(numbers.length);
    for (int number : numbers) {
      Roster.Entry entry = roster.entry(number);
      if (entry != null && entry.stage().isWatched()) {
        holders.add(entry);
      } else if (entry == null || !entry.stage().isOver()) {
        return List.of();
      }
    }
    return holders;
  }
}
