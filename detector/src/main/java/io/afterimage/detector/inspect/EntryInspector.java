package io.afterimage.detector.inspect;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.afterimage.detector.store.Entry;
import io.afterimage.detector.store.Field;
import io.afterimage.detector.store.SweptStore;
import io.afterimage.detector.subject.Cells;
import io.afterimage.detector.subject.Hint;
import io.afterimage.detector.subject.Slot;
import io.afterimage.detector.subject.Vocabulary;
import io.afterimage.rules.NamePattern;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.Subject;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds erased people in one store's entries, by the same rules as in rows. For one thread. */
public final class EntryInspector {
  private final SweptStore store;
  private final Ownership ownership;
  private final Vocabulary vocabulary;
  private final Clues clues;
  private final List<Hint> hints;
  private final ListMultimap<String, KeyPattern> patterns = ArrayListMultimap.create();
  private final ListMultimap<String, NamePattern> fields = ArrayListMultimap.create();

  public EntryInspector(
      Knowledge knowledge, SweptStore store, Ownership ownership, List<Hint> learnt) {
    hints = learnt.stream().filter(hint -> hint.place().startsWith(store.name() + ".")).toList();
    this.store = store;
    this.ownership = ownership;
    vocabulary = knowledge.vocabulary();
    clues = new Clues(knowledge);
    for (Subject subject : ownership.subjects().values()) {
      for (String text : subject.storeKeys().getOrDefault(store.name(), List.of())) {
        KeyPattern.of(text)
            .ifPresentOrElse(
                pattern -> patterns.put(subject.name(), pattern),
                () -> fields.put(subject.name(), new NamePattern(text)));
      }
    }
  }

  public Contents inspect(Entry entry) {
    return clues.about(ownership, () -> contentsOf(entry));
  }

  private Contents contentsOf(Entry entry) {
    for (Subject subject : ownership.subjects().values()) {
      for (KeyPattern pattern : patterns.get(subject.name())) {
        pattern
            .keysIn(entry.key())
            .forEach(
                key ->
                    refer(
                        subject,
                        key,
                        store.type() == SweptStore.Type.REDIS ? "key" : "_id",
                        "Its name fits " + pattern.text() + "."));
      }
      for (NamePattern name : fields.get(subject.name())) {
        for (Field field : entry.fields()) {
          if (name.matches(field.name())) {
            refer(subject, field.value(), field.name(), field.name() + " refers to the subject.");
          }
        }
      }
    }
    hints.forEach(hint -> suspect(hint, entry));
    for (Field field : entry.fields()) {
      Slot.Content content =
          field.value() instanceof Number
              ? Slot.Content.ofNumberIn(field.name())
              : Slot.Content.ANYTHING;
      clues.read(
          new Slot(List.of(field.name()), List.of(), content, Set.of(), ignoring(entry, field)),
          field.value());
    }
    if (clues.isEmpty()) {
      return Contents.NOTHING;
    }
    List<Match> matches = new ArrayList<>();
    clues
        .weigh()
        .forEach(
            (erasure, found) ->
                matches.add(Grading.of(erasure, found, clues.isByKey(erasure), Match.NEVER)));
    return new Contents(matches, List.of(), clues.unopened());
  }

  private void suspect(Hint hint, Entry entry) {
    Subject subject = ownership.subjects().get(hint.subject());
    if (subject == null || !hint.place().equals(store.name() + "." + entry.place())) {
      return;
    }
    List<?> keys =
        KeyPattern.of(hint.column())
            .<List<?>>map(pattern -> pattern.keysIn(entry.key()))
            .orElseGet(
                () ->
                    entry.fields().stream()
                        .filter(field -> field.name().equals(hint.column()))
                        .map(Field::value)
                        .toList());
    for (Object key : keys) {
      if (!Cells.namesNobody(subject, key)) {
        clues.suspect(hint.column(), vocabulary.keys(subject.name()).fingerprint(key));
      }
    }
  }

  private void refer(Subject subject, Object key, String field, String detail) {
    if (!Cells.namesNobody(subject, key)) {
      long fingerprint = vocabulary.keys(subject.name()).fingerprint(key);
      clues
          .refer(subject, fingerprint, false)
          .forEach(erasure -> clues.add(erasure, Clue.ofReference(field, fingerprint, detail)));
    }
  }

  private Set<String> ignoring(Entry entry, Field field) {
    Set<String> subjects = new HashSet<>(0);
    for (Subject subject : ownership.subjects().values()) {
      if (!subject.ignore().isEmpty()
          && NamePattern.anyMatches(
              subject.ignore(), store.name() + "." + entry.place() + "." + field.name())) {
        subjects.add(subject.name());
      }
    }
    return subjects;
  }
}
