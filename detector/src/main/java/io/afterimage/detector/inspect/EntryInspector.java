package io.afterimage.detector.inspect;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.afterimage.detector.store.EntryField;
import io.afterimage.detector.store.StoreEntry;
import io.afterimage.detector.subject.CellValues;
import io.afterimage.detector.subject.ReferenceHint;
import io.afterimage.detector.subject.ScannedField;
import io.afterimage.detector.subject.SubjectFingerprinter;
import io.afterimage.rules.NamePattern;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.Subject;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Finds erased people in one store's entries, by the same rules as in rows. For one thread. */
public final class EntryInspector {
  private final String store;
  private final String keyField;
  private final Ownership ownership;
  private final SubjectFingerprinter fingerprinter;
  private final RowMatchEvaluator evaluator;
  private final NameMasker masker;
  private final List<ReferenceHint> hints;
  private final EntryKeyFields keyFields;
  private final ListMultimap<String, StoreKeyPattern> patterns = ArrayListMultimap.create();
  private final ListMultimap<String, NamePattern> fields = ArrayListMultimap.create();
  private final LoadingCache<String, ScannedField.Content> numbers =
      Caffeine.newBuilder()
          .maximumSize(1024)
          .executor(Runnable::run)
          .build(ScannedField.Content::ofNumberIn);
  private long weighed;

  EntryInspector(
      SubjectFingerprinter fingerprinter,
      RowMatchEvaluator evaluator,
      NameMasker masker,
      String store,
      String keyField,
      Ownership ownership,
      List<ReferenceHint> learnt) {
    hints = learnt.stream().filter(hint -> hint.place().startsWith(store + ".")).toList();
    this.store = store;
    this.keyField = keyField;
    this.ownership = ownership;
    this.fingerprinter = fingerprinter;
    this.evaluator = evaluator;
    this.masker = masker;
    keyFields =
        new EntryKeyFields(
            store, keyField, ownership.subjects().values(), fingerprinter, evaluator);
    for (Subject subject : ownership.subjects().values()) {
      for (String text : subject.storeKeys().getOrDefault(store, List.of())) {
        StoreKeyPattern.of(text)
            .ifPresentOrElse(
                pattern -> patterns.put(subject.name(), pattern),
                () -> fields.put(subject.name(), new NamePattern(text)));
      }
    }
  }

  public RowContents inspect(StoreEntry entry) {
    return evaluator.about(ownership, () -> contentsOf(entry, evaluator::weigh));
  }

  /** Finds the same people much sooner, but not the bare names that stand beside their values. */
  public RowContents inspectWithoutBareNames(StoreEntry entry) {
    return evaluator.about(ownership, () -> contentsOf(entry, evaluator::weighWithoutBareNames));
  }

  /** How many entries so far had a value or key of an erased person, if only one set aside. */
  public long weighed() {
    return weighed;
  }

  private RowContents contentsOf(StoreEntry entry, Supplier<Map<Integer, Collection<Clue>>> clues) {
    for (Subject subject : ownership.subjects().values()) {
      for (StoreKeyPattern pattern : patterns.get(subject.name())) {
        pattern
            .keysIn(entry.key())
            .forEach(key -> refer(subject, key, keyField, "Its name fits " + pattern.text() + "."));
      }
      noteTenant(subject, entry);
      for (NamePattern name : fields.get(subject.name())) {
        for (EntryField field : entry.fields()) {
          if (name.matches(field.name())) {
            refer(subject, field.value(), field.name(), field.name() + " refers to the subject.");
          }
        }
      }
    }
    hints.forEach(hint -> suspect(hint, entry));
    for (EntryField field : entry.fields()) {
      ScannedField scanned =
          new ScannedField(
              List.of(field.name()),
              List.of(),
              contentOf(field),
              Set.of(),
              Set.of(),
              ignoring(entry, field));
      evaluator.read(
          scanned,
          evaluator.scan(scanned, field.value(), inner -> keyFields.inspect(entry, field, inner)));
      keyFields.inspect(entry, field);
    }
    if (evaluator.isEmpty()) {
      return RowContents.NOTHING;
    }
    weighed++;
    List<Match> matches = new ArrayList<>();
    clues
        .get()
        .forEach(
            (erasure, found) ->
                matches.add(
                    MatchGrader.of(erasure, found, evaluator.isByKey(erasure), Match.NEVER)));
    // A field's name may be data, as in a map by surname.
    Set<Long> words = masker.wordsOf(matches);
    UnaryOperator<String> shown =
        name -> name.equals(keyField) ? name : masker.maskField(name, words);
    return new RowContents(
        matches.stream().map(match -> match.renamed(shown)).toList(),
        List.of(),
        evaluator.unopened().stream().map(shown).distinct().toList(),
        evaluator.grounds());
  }

  private ScannedField.Content contentOf(EntryField field) {
    if (field.value() instanceof Number) {
      return numbers.get(field.name());
    }
    return field.untyped()
        ? ScannedField.Content.UNTYPED
        : ScannedField.Content.ofTextIn(field.name());
  }

  private void noteTenant(Subject subject, StoreEntry entry) {
    for (EntryField field : subject.scope() == null ? List.<EntryField>of() : entry.fields()) {
      if (field.name().equalsIgnoreCase(subject.scope())) {
        long tenant = fingerprinter.forTenant(subject.name()).fingerprint(field.value());
        evaluator.owners.noteTenant(subject.name(), tenant);
      }
    }
  }

  private void suspect(ReferenceHint hint, StoreEntry entry) {
    Subject subject = ownership.subjects().get(hint.subject());
    if (subject == null || !hint.place().equals(store + "." + entry.place())) {
      return;
    }
    List<?> keys =
        StoreKeyPattern.of(hint.column())
            .<List<?>>map(pattern -> pattern.keysIn(entry.key()))
            .orElseGet(
                () ->
                    entry.fields().stream()
                        .filter(field -> field.name().equals(hint.column()))
                        .map(EntryField::value)
                        .toList());
    for (Object key : keys) {
      if (!CellValues.namesNobody(subject, key)) {
        long link = fingerprinter.forKey(subject.name()).fingerprint(key);
        evaluator.suspect(subject, hint.column(), link, false, ReferenceHint.detail(hint.column()));
      }
    }
  }

  private void refer(Subject subject, Object key, String field, String detail) {
    if (!CellValues.namesNobody(subject, key)) {
      long fingerprint = fingerprinter.forKey(subject.name()).fingerprint(key);
      evaluator
          .refer(subject, fingerprint, false)
          .forEach(erasure -> evaluator.add(erasure, Clue.ofReference(field, fingerprint, detail)));
    }
  }

  private Set<String> ignoring(StoreEntry entry, EntryField field) {
    Set<String> subjects = new HashSet<>(0);
    for (Subject subject : ownership.subjects().values()) {
      if (!subject.ignore().isEmpty()
          && NamePattern.anyMatches(
              subject.ignore(), store + "." + entry.place() + "." + field.name())) {
        subjects.add(subject.name());
      }
    }
    return subjects;
  }
}
