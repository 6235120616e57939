package io.afterimage.detector.inspect;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.detector.erasure.Erasure;
import io.afterimage.detector.erasure.ErasureIndex;
import io.afterimage.detector.inspect.Clue.Weight;
import io.afterimage.detector.inspect.ValueHolders.Claim;
import io.afterimage.detector.match.Hit;
import io.afterimage.detector.match.NamedField;
import io.afterimage.detector.match.ValueFingerprinter;
import io.afterimage.detector.match.ValueMatcher;
import io.afterimage.detector.subject.CellValues;
import io.afterimage.detector.subject.KnownValue;
import io.afterimage.detector.subject.ScannedField;
import io.afterimage.rules.IdentifierKind;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.change.Row;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Decides which erased people one row or store entry holds. Within {@link #about}, tell it the
 * row's references and values, then call {@link #weigh}.
 *
 * <p>When clues conflict, a reference to the erased key counts; else a name beside a reference to
 * someone else is that person's; else a value that a living subject has too proves nothing by
 * itself.
 */
final class RowMatchEvaluator {

  private static final Pattern FULL_NAME = Pattern.compile("[^\\d\\s]++(?:\\s++[^\\d\\s]++){1,5}");

  /** The search for bare names is slow, and adds nothing to a long value that is residue anyway. */
  private static final int LONG_VALUE = 256 << 10;

  private record Cell(ScannedField slot, ValueScan scan) {
    Object value() {
      return scan.value();
    }
  }

  private record Seen(Cell cell, Hit hit) {}

  private final ErasureIndex index;
  private final ValueHolders holders;
  private final ValueMatcher matcher;

  private final List<Cell> cells = new ArrayList<>();
  private final List<Seen> seen = new ArrayList<>();
  private final Set<String> unopened = new LinkedHashSet<>();
  private final Set<Integer> referred = new LinkedHashSet<>();
  private final Set<Integer> byKey = new HashSet<>();
  private final SetMultimap<Integer, Clue> found = LinkedHashMultimap.create();

  private final SetMultimap<Integer, Clue> suspected = LinkedHashMultimap.create();

  /** By erasure, the names that the row's living owner would explain, each by itself. */
  private final ListMultimap<Integer, Clue> ownersNames = ArrayListMultimap.create();

  private final Map<Integer, RowContents.Grounds> grounds = new HashMap<>();
  private Map<String, Subject> subjects = Map.of();

  /** For the caller to fill in, beside what {@link #refer} does. */
  final RowOwners owners = new RowOwners();

  RowMatchEvaluator(ErasureIndex index, SharedValues shared, ValueFingerprinter fingerprints) {
    this.index = index;
    holders = new ValueHolders(index, shared);
    matcher = new ValueMatcher(fingerprints, index.identifiers());
  }

  /** Runs one row's inspection, and then lets go of all that it noted, since values may be huge. */
  RowContents about(Ownership ownership, Supplier<RowContents> work) {
    subjects = ownership.subjects();
    try {
      return work.get();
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
    ownersNames.clear();
    grounds.clear();
    owners.clear();
  }

  /** Notes a reference, and returns the watched erasures to which it leads. */
  List<Integer> refer(Subject subject, long link, boolean indirect) {
    owners.subjects.add(subject.name());
    owners.keys.add(link);
    List<Integer> numbers = leadsTo(subject, link, indirect);
    referred.addAll(numbers);
    if (!indirect) {
      byKey.addAll(numbers);
    }
    return numbers;
  }

  /** Like {@link #refer} for what may be a reference, which has no bearing on how values weigh. */
  @CanIgnoreReturnValue
  List<Integer> suspect(
      Subject subject, String column, long link, boolean indirect, String detail) {
    List<Integer> numbers = leadsTo(subject, link, indirect);
    for (int number : numbers) {
      suspected.put(number, new Clue(List.of(column), link, KnownValue.KEY, detail, Weight.LOOSE));
    }
    return numbers;
  }

  private List<Integer> leadsTo(Subject subject, long link, boolean indirect) {
    if (!index.links().contains(link)) {
      return List.of();
    }
    return indirect
        ? holders.ofLink(subject.name(), link).stream().map(ErasureIndex.Entry::number).toList()
        : index.linkedTo(link, entry -> entry.stage().isWatched());
  }

  void add(int erasure, Clue clue) {
    found.put(erasure, clue);
  }

  /** Searches a value, and hands its named fields over. */
  ValueScan scan(ScannedField scanned, Object value, Consumer<NamedField> fields) {
    return ValueScan.of(matcher, scanned, value, fields);
  }

  void read(ScannedField scanned, ValueScan scan) {
    Cell cell = new Cell(scanned, scan);
    cells.add(cell);
    scan.hits().forEach(hit -> seen.add(new Seen(cell, hit)));
    if (!scan.complete()) {
      unopened.addAll(scanned.names());
    }
  }

  boolean isEmpty() {
    return seen.isEmpty() && referred.isEmpty() && unopened.isEmpty() && suspected.isEmpty();
  }

  List<Hit> hitsIn(List<Integer> columns) {
    return seen.stream()
        .filter(one -> !Collections.disjoint(one.cell().slot().columns(), columns))
        .map(Seen::hit)
        .toList();
  }

  void noteUnopened(String column) {
    unopened.add(column);
  }

  List<String> unopened() {
    return List.copyOf(unopened);
  }

  boolean isByKey(int erasure) {
    return byKey.contains(erasure);
  }

  /** Follows {@link #weigh}. */
  Map<Integer, RowContents.Grounds> grounds() {
    return Map.copyOf(grounds);
  }

  /** Every clue, by erasure. */
  Map<Integer, Collection<Clue>> weigh() {
    return weigh(cells);
  }

  /** Without the search for names beside the values that were found. */
  Map<Integer, Collection<Clue>> weighWithoutBareNames() {
    return weigh(List.of());
  }

  private Map<Integer, Collection<Clue>> weigh(List<Cell> beside) {
    seen.forEach(this::weighAlone);
    ownersNames.asMap().forEach(this::weighOwnersNames);
    List<Erasure> present = new ArrayList<>(0);
    for (int number : Sets.union(referred, found.keySet())) {
      Set<Long> signs = decidingSigns(number);
      if (referred.contains(number) || !signs.isEmpty()) {
        index
            .get(number)
            .ifPresent(
                erasure -> {
                  present.add(erasure);
                  grounds.put(
                      number,
                      new RowContents.Grounds(signs, ValueHolders.isInTenantOf(erasure, owners)));
                });
      }
    }
    for (Cell cell : present.isEmpty() ? List.<Cell>of() : beside) {
      if (Row.bytesOf(cell.value()) < LONG_VALUE
          || !present.stream().allMatch(erasure -> isSureIn(cell, erasure))) {
        for (Hit hit : cell.scan().withNames().get()) {
          present.forEach(erasure -> weighBeside(erasure, cell, hit));
        }
      }
    }
    // Where a declared reference lets the row stay as it is, the rules have had their say.
    suspected.keySet().removeIf(number -> referred.contains(number) && !found.containsKey(number));
    found.putAll(suspected);
    return found.asMap();
  }

  private boolean isSureIn(Cell cell, Erasure erasure) {
    return found.get(erasure.number()).stream()
        .anyMatch(clue -> clue.sure() && clue.columns().equals(cell.slot().names()));
  }

  /** Weighs a value by itself, before it is known whom the row holds. */
  private void weighAlone(Seen one) {
    Hit hit = one.hit();
    ScannedField scanned = one.cell().slot();
    boolean anyonesName =
        !hit.strong()
            && (scanned.content().isNumber()
                || (!hit.mention() && (!hit.whole() || owners.ownedByAnother)));
    if (anyonesName || (!hit.strong() && owners.livingValues.containsValue(hit.fingerprint()))) {
      return;
    }
    List<ErasureIndex.Entry> people = holders.of(hit);
    if (people.stream().anyMatch(holder -> referred.contains(holder.number()))) {
      return;
    }
    for (ErasureIndex.Entry holder : people) {
      Subject subject = subjects.get(holder.subject());
      if (subject == null
          || holders.isAnyones(subject.name(), hit, owners)
          || isExempt(subject, one.cell())) {
        continue;
      }
      boolean ownersName = isOwnersName(subject, one.cell(), hit);
      index
          .get(holder.number())
          .flatMap(erasure -> clueOf(erasure, subject, one.cell(), hit))
          .ifPresent(
              clue -> {
                if (ownersName) {
                  ownersNames.put(holder.number(), clue);
                }
                if (!ownersName || mayNameThirdPerson(one.cell())) {
                  found.put(holder.number(), clue);
                }
              });
    }
  }

  /**
   * A name in somebody else's row is theirs, unless the row speaks of a third person. A copy may do
   * so: its reference may be to whoever made the row, or to a stand-in for deleted people.
   */
  private boolean isOwnersName(Subject subject, Cell cell, Hit hit) {
    return !hit.strong()
        && !hit.mention()
        && owners.isOthers(subject.name())
        && !cell.slot().copyOf().contains(subject.name());
  }

  /** A full name speaks of somebody as it would in prose, unless it identifies the row's owner. */
  private boolean mayNameThirdPerson(Cell cell) {
    return cell.value() instanceof String text
        && FULL_NAME.matcher(text.strip()).matches()
        && !owners.isIdentifiedBy(cell.slot());
  }

  /** Her name beside her street is a possible copy even in the row of another, who sent a gift. */
  private void weighOwnersNames(int number, Collection<Clue> names) {
    names.stream()
        .filter(one -> names.stream().anyMatch(one::isApartFrom))
        .forEach(clue -> found.put(number, clue));
  }

  private Optional<Clue> clueOf(Erasure erasure, Subject subject, Cell cell, Hit hit) {
    KnownValue value = erasure.valueWith(hit.fingerprint());
    Claim claim =
        value == null ? Claim.NONE : holders.claim(erasure, value, hit, cell.value(), owners);
    if (value == null
        || claim == Claim.NONE
        || (value.kind() == IdentifierKind.PHONE && cell.slot().spellsCounter(cell.value()))) {
      return Optional.empty();
    }
    ScannedField scanned = cell.slot();
    boolean others = owners.isOthers(subject.name());
    // What only a referenced row gave, such as a delivery phone, may well be a relative's.
    ValueOrigin origin = ValueOrigin.of(subject, erasure, value);
    boolean borrowed = others && origin == ValueOrigin.REFERENCED_ROW;
    // Two people share a phone or a street, but her e-mail among his needs an answer.
    boolean herEmail =
        value.kind() == IdentifierKind.EMAIL && value.source() != KnownValue.Source.UNSURE_COLUMN;
    if (borrowed
        && !herEmail
        && !isOwnersName(subject, cell, hit)
        && owners.isIdentifiedBy(scanned)) {
      return Optional.empty();
    }
    boolean sure =
        hit.strong()
            ? !borrowed && !owners.markedErased
            : hit.whole()
                && !others
                && origin != ValueOrigin.EITHER
                && scanned.isSureCopyOf(subject.name());
    Weight weight = Weight.LIKELY;
    if (claim == Claim.DOUBTFUL
        || (!hit.strong() && !hit.whole())
        || (hit.mayBeTime() && !scanned.holdsPhonesOf(subject.name()))) {
      weight = Weight.LOOSE;
    } else if (sure) {
      weight = Weight.SURE;
    } else if (origin != ValueOrigin.OWN_ROW
        && subject.identifiers().stream().anyMatch(own -> own.kind() == value.kind())) {
      weight = Weight.SECOND_HAND;
    }
    return Optional.of(Clue.ofValue(scanned.names(), value, hit, weight));
  }

  /** The signs that are sure by themselves, or else those of two names that agree. */
  private Set<Long> decidingSigns(int number) {
    Set<Clue> clues = found.get(number);
    Predicate<Clue> decides = Clue::sure;
    ErasureIndex.Entry entry = index.entry(number);
    if (clues.stream().noneMatch(decides) && entry != null && !owners.isOthers(entry.subject())) {
      decides = one -> clues.stream().anyMatch(one::agreesWith);
    }
    return clues.stream().filter(decides).map(Clue::sign).collect(Collectors.toSet());
  }

  /** Weighs a value in a row that is known to hold the person. */
  private void weighBeside(Erasure erasure, Cell cell, Hit hit) {
    KnownValue value = erasure.valueWith(hit.fingerprint());
    Subject subject = subjects.get(erasure.subject());
    ScannedField.Content content = cell.slot().content();
    if (value == null
        || subject == null
        || isExempt(subject, cell)
        || (content.isNumber()
            && !hit.strong()
            && (content == ScannedField.Content.COUNTER || value.kind() != IdentifierKind.PHONE))) {
      return;
    }
    boolean common = holders.isCommon(erasure, value, owners);
    if (common && value.kind() == IdentifierKind.TOKEN) {
      return;
    }
    if (referred.contains(erasure.number())
        || !owners.isOthers(subject.name())
        || (hit.strong() && !common)) {
      Clue sure = Clue.ofValue(cell.slot().names(), value, hit, Weight.SURE);
      Set<Clue> clues = found.get(erasure.number());
      clues.removeIf(
          clue ->
              !clue.sure() && clue.sign() == sure.sign() && clue.detail().equals(sure.detail()));
      clues.add(sure);
    }
  }

  private static boolean isExempt(Subject subject, Cell cell) {
    return cell.slot().ignoredBy().contains(subject.name())
        || CellValues.isPlaceholder(subject, cell.value());
  }
}
