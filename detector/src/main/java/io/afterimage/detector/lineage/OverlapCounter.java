package io.afterimage.detector.lineage;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Expiry;
import com.google.common.base.CharMatcher;
import io.afterimage.detector.lineage.ColumnOverlap.Copies;
import io.afterimage.detector.lineage.ColumnOverlap.KeyColumn;
import io.afterimage.detector.lineage.ColumnOverlap.Keys;
import io.afterimage.detector.lineage.SampledRow.Cell;
import io.afterimage.detector.lineage.SampledRow.Role;
import io.afterimage.detector.subject.CellValues;
import io.afterimage.detector.subject.KeyFingerprinter;
import io.afterimage.detector.subject.NameHeuristics;
import io.afterimage.detector.subject.ScannedField;
import io.afterimage.detector.subject.SubjectDeclarations;
import io.afterimage.detector.subject.SubjectFingerprinter;
import io.afterimage.rules.Identifier;
import io.afterimage.rules.IdentifierKind;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.registry.StoredOrigin;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Counts how far sampled columns overlap with one subject's people. For one thread. */
final class OverlapCounter {
  /** About 1 kB each, shared out among the subjects. */
  private static final int COLUMNS = 20_000;

  /** A new table may be a scratch table. If it stays, the next sample of all tables has it. */
  private static final Duration UNLISTED_KEPT = Duration.ofMinutes(30);

  private static final int LONG_CODE = 12;
  private static final int RARE_LENGTH = 6;
  private static final Pattern PHONE = Pattern.compile("\\+?[\\d ()./-]{7,24}");
  private static final CharMatcher LETTER = CharMatcher.forPredicate(Character::isLetter);

  private final Subject subject;
  private final PeopleFilter people;
  private final EdgeInference inference;
  private final Cache<EdgeTarget, ColumnOverlap> overlaps;
  private final Map<EdgeTarget, Touch> touched = new LinkedHashMap<>();
  private final Map<String, LineageEdge> found = new LinkedHashMap<>();

  /** A column that was counted since edges were last inferred. */
  private record Touch(ColumnOverlap overlap, String label, Instant time) {}

  OverlapCounter(
      Subject subject,
      SubjectFingerprinter fingerprinter,
      TableCatalog catalog,
      int subjects,
      Clock clock) {
    this.subject = subject;
    people = new PeopleFilter(subject, fingerprinter);
    inference = new EdgeInference(subject, people, catalog);
    overlaps =
        Caffeine.newBuilder()
            .maximumSize(COLUMNS / subjects)
            .expireAfter(
                Expiry.accessing(
                    (EdgeTarget column, ColumnOverlap overlap) ->
                        catalog.lacks(column) ? UNLISTED_KEPT : ChronoUnit.FOREVER.getDuration()))
            .ticker(() -> TimeUnit.MILLISECONDS.toNanos(clock.millis()))
            .executor(Runnable::run)
            .build();
  }

  Subject subject() {
    return subject;
  }

  PeopleFilter people() {
    return people;
  }

  /** Values that look like keys of people who are not known here, and are worth looking up. */
  Set<String> unknownKeys(List<SampledRow> samples) {
    Set<String> keys = new LinkedHashSet<>();
    Map<String, Boolean> keyLike = new HashMap<>();
    for (SampledRow sample : samples) {
      for (Cell cell : sample.cells()) {
        if (cell.role() == Role.PLAIN
            && keyLike.computeIfAbsent(
                cell.label(),
                label -> NameHeuristics.isKeyLike(label) || inference.isNamed(label))) {
          List<Object> wanted =
              cell.value() instanceof Long number
                  ? List.of(number, people.neighbour(number))
                  : !people.areNumbered() && KeyFingerprinter.isUuid(cell.value().toString())
                      ? List.of(cell.value())
                      : List.of();
          wanted.stream()
              .filter(key -> !people.has(people.person(key)))
              .forEach(key -> keys.add(key.toString()));
        }
      }
    }
    return keys;
  }

  void count(SampledRow sample) {
    Map<KeyColumn, Long> present = new LinkedHashMap<>();
    List<Cell> cells = sample.cells();
    long[] fingerprints = new long[cells.size()];
    boolean[] isKey = new boolean[cells.size()];
    for (int i = 0; i < cells.size(); i++) {
      Cell cell = cells.get(i);
      fingerprints[i] = people.person(cell.value());
      isKey[i] =
          (cell.role() != Role.SERIAL || isOwn(cell) || isUnique(cell.value()))
              && people.has(fingerprints[i]);
      if (isKey[i]) {
        present.putIfAbsent(
            new KeyColumn(cell.target(), cell.label(), isOwn(cell) ? Role.NESTED : cell.role()),
            fingerprints[i]);
      }
    }
    boolean hasEmail = cells.stream().anyMatch(cell -> looksLike(IdentifierKind.EMAIL, cell));
    for (int i = 0; i < cells.size(); i++) {
      Cell cell = cells.get(i);
      if (cell.counts() && !isOwn(cell) && !CellValues.namesNobody(subject, cell.value())) {
        ColumnOverlap overlap = overlapOf(cell, sample.time());
        boolean fresh = overlap.isNew(fingerprints[i]);
        if (cell.role() != Role.NESTED) {
          countKey(overlap.keys, cell.value(), isKey[i], fresh, sample.author());
        }
        if (fresh || sample.author() != null) {
          for (Identifier identifier : subject.identifiers()) {
            countCopy(overlap, identifier, cell, present, hasEmail, fresh, sample.author());
          }
        }
      }
    }
  }

  private ColumnOverlap overlapOf(Cell cell, Instant time) {
    ColumnOverlap overlap = overlaps.get(cell.target(), unused -> new ColumnOverlap());
    if (overlap.isFull()) {
      inferEdges(cell.target(), new Touch(overlap, cell.label(), time));
      overlap = new ColumnOverlap();
      overlaps.put(cell.target(), overlap);
    }
    touched.put(cell.target(), new Touch(overlap, cell.label(), time));
    return overlap;
  }

  private void countKey(
      Keys keys, Object value, boolean hit, boolean fresh, @Nullable StoredOrigin author) {
    if (hit) {
      note(keys.authors, author);
    }
    if (fresh) {
      keys.values++;
      keys.hits += hit ? 1 : 0;
      keys.unique += hit && isUnique(value) ? 1 : 0;
      if (value instanceof Long number) {
        keys.numbers++;
        keys.neighbours += people.has(people.person(people.neighbour(number))) ? 1 : 0;
      }
    }
  }

  private void countCopy(
      ColumnOverlap overlap,
      Identifier identifier,
      Cell cell,
      Map<KeyColumn, Long> present,
      boolean hasEmail,
      boolean fresh,
      @Nullable StoredOrigin author) {
    if (!looksLike(identifier.kind(), cell)) {
      return;
    }
    String text = cell.value().toString();
    long[] hits = Arrays.stream(people.spellings(identifier, text)).filter(people::has).toArray();
    Copies copies = overlap.of(identifier);
    if (hits.length > 0) {
      note(copies.authors, author);
    }
    // What several people have, such as the default avatar, speaks neither for nor against.
    if (!fresh || Arrays.stream(hits).anyMatch(people::isShared)) {
      return;
    }
    int rare = isRare(identifier.kind(), text) ? 1 : 0;
    copies.values++;
    copies.rareValues += rare;
    if (hits.length > 0) {
      copies.hits++;
      copies.rareHits += rare;
      copies.hitsBesideEmail += hasEmail ? 1 : 0;
      present.forEach(
          (keyColumn, person) -> {
            boolean itself = keyColumn.target().equals(cell.target()) && cell.role() != Role.NESTED;
            if (!itself && Arrays.stream(hits).anyMatch(hit -> people.belongsTo(person, hit))) {
              copies.beside(keyColumn);
            }
          });
    }
  }

  /** The edges that the rows counted since the last call show, whether new or not. */
  List<LineageEdge> inferEdges() {
    touched.forEach(this::inferEdges);
    touched.clear();
    List<LineageEdge> edges = List.copyOf(found.values());
    found.clear();
    return edges;
  }

  private void inferEdges(EdgeTarget column, Touch touch) {
    Keys keys = touch.overlap().keys;
    inference
        .reference(column, touch.label(), keys)
        .ifPresent(evidence -> add(null, column, evidence, false, keys.authors, touch.time()));
    for (Map.Entry<Identifier, Copies> entry : touch.overlap().copies().entrySet()) {
      String name = entry.getKey().name();
      Copies copies = entry.getValue();
      inference
          .copy(touch.label(), entry.getKey(), copies)
          .ifPresent(
              evidence ->
                  add(
                      name,
                      column,
                      evidence,
                      inference.mayHoldNamesakes(column, entry.getKey(), copies),
                      copies.authors,
                      touch.time()));
      KeyColumn beside = inference.keyColumn(copies).orElse(null);
      if (beside != null && beside.role() != Role.NESTED && inference.mayRefer(beside.target())) {
        ColumnOverlap other = overlaps.getIfPresent(beside.target());
        String evidence =
            "the key of "
                + copies.keyColumns.get(beside)
                + " people, each beside their "
                + name
                + " in "
                + column.column();
        add(
            null,
            beside.target(),
            evidence,
            false,
            other == null ? Set.of() : other.keys.authors,
            touch.time());
      }
    }
  }

  private void add(
      @Nullable String identifier,
      EdgeTarget to,
      String evidence,
      boolean unsure,
      Set<StoredOrigin> authors,
      Instant time) {
    LineageEdge edge =
        new LineageEdge(
            subject.name(),
            LineageEdge.origin(subject, identifier),
            identifier,
            to,
            evidence,
            unsure,
            List.copyOf(authors),
            time,
            time);
    if (edge.holdsFor(subject)) {
      found.merge(edge.id(), edge, LineageEdge::seenAgain);
    }
  }

  private static void note(Set<StoredOrigin> authors, @Nullable StoredOrigin author) {
    if (author != null && authors.size() < LineageEdge.MOST_AUTHORS) {
      authors.add(author);
    }
  }

  /** Whether it is the key or an identifier, in the subject's own table. */
  private boolean isOwn(Cell cell) {
    String column = cell.target().column();
    return cell.target().place().equalsIgnoreCase(subject.table().text())
        && SubjectDeclarations.identifyingColumns(subject).anyMatch(column::equalsIgnoreCase);
  }

  private static boolean looksLike(IdentifierKind kind, Cell cell) {
    String text = cell.value().toString();
    return switch (kind) {
      case EMAIL -> text.indexOf('@') > 0;
      case PHONE -> PHONE.matcher(text).matches() && !isCounter(cell);
      case TOKEN ->
          !(cell.value() instanceof Long) || (text.length() >= RARE_LENGTH && !isCounter(cell));
      case NAME -> !(cell.value() instanceof Long);
    };
  }

  private static boolean isCounter(Cell cell) {
    return cell.value() instanceof Long
        && ScannedField.Content.ofNumberIn(cell.label()) == ScannedField.Content.COUNTER;
  }

  /** One plain word is not rare: on a big site, every word is somebody's nickname. */
  private static boolean isRare(IdentifierKind kind, String text) {
    return switch (kind) {
      case EMAIL, PHONE -> true;
      case TOKEN -> text.length() >= LONG_CODE || isRare(IdentifierKind.NAME, text);
      case NAME ->
          (text.length() >= RARE_LENGTH && LETTER.matchesAnyOf(text) && !LETTER.matchesAllOf(text))
              || (text.length() >= 3 && text.codePoints().allMatch(Character::isIdeographic));
    };
  }

  private static boolean isUnique(Object key) {
    return key instanceof String text
        && (text.indexOf('@') > 0
            || (text.length() >= LONG_CODE
                && PeopleFilter.DIGIT.matchesAnyOf(text)
                && LETTER.matchesAnyOf(text)));
  }
}
