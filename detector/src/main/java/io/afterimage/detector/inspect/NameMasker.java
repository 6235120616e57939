package io.afterimage.detector.inspect;

import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import io.afterimage.detector.erasure.ErasureIndex;
import io.afterimage.detector.erasure.Stage;
import io.afterimage.detector.match.StretchSearch;
import io.afterimage.detector.match.StretchSearch.Stretch;
import io.afterimage.detector.match.ValueFingerprinter;
import io.afterimage.detector.store.EntryField;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;

/**
 * Masks the parts of a file's path, or of a field's, that hold a value of any erased person, or a
 * single word of the name of one who was found there. In a file's path the words of the others are
 * masked too, while they are few. For one thread.
 */
public final class NameMasker {
  /** Among more people, nearly every word is somebody's name, and points to none of them. */
  private static final int FEW_PEOPLE = 1000;

  private final ErasureIndex index;
  private final StretchSearch paths;
  private final StretchSearch fields;
  private Set<Long> everybodysWords = Set.of();
  private long wordsAsOf = -1;

  NameMasker(ErasureIndex index, ValueFingerprinter fingerprints) {
    this.index = index;
    paths = new StretchSearch(fingerprints, index.identifiers(), '/');
    fields = new StretchSearch(fingerprints, index.identifiers(), '.');
  }

  /** The fingerprints of the words in these people's names and e-mails. */
  public Set<Long> wordsOf(Collection<Match> found) {
    return wordsOfErasures(found.stream().map(Match::erasure).toList());
  }

  private Set<Long> wordsOfErasures(List<Integer> numbers) {
    Set<Long> words = new HashSet<>();
    for (int number : numbers) {
      index
          .get(number)
          .ifPresent(
              erasure -> erasure.values().forEach(value -> value.words().forEach(words::add)));
    }
    return words;
  }

  /** {@code words} are from {@link #wordsOf}. */
  public String maskPath(String path, Set<Long> words, UnaryOperator<String> mask) {
    return mask(path, '/', personalIn(path, paths, Sets.union(words, everybodysWords())), mask);
  }

  private Set<Long> everybodysWords() {
    long changes = index.changes();
    if (wordsAsOf != changes) {
      wordsAsOf = changes;
      Set<Stage> held = Sets.filter(EnumSet.allOf(Stage.class), stage -> !stage.isOver());
      List<Integer> people = index.newest(Integer.MAX_VALUE, held, entry -> true, FEW_PEOPLE + 1);
      everybodysWords = people.size() > FEW_PEOPLE ? Set.of() : wordsOfErasures(people);
    }
    return everybodysWords;
  }

  /** Such as {@code users.*.email}. A usual word such as "user" gives nobody away, and stays. */
  String maskField(String field, Set<Long> words) {
    List<Stretch> personal = personalIn(field, fields, words);
    personal.removeIf(one -> EntryField.isUsualWord(field.substring(one.from(), one.to())));
    return mask(field, '.', personal, part -> "*");
  }

  private static List<Stretch> personalIn(String path, StretchSearch search, Set<Long> words) {
    List<Stretch> personal = new ArrayList<>(search.identifiersIn(path));
    if (!words.isEmpty()) {
      search.wordsIn(path).stream()
          .filter(word -> words.contains(word.fingerprint()))
          .forEach(personal::add);
    }
    return personal;
  }

  private static String mask(
      String path, char separator, List<Stretch> personal, UnaryOperator<String> mask) {
    StringJoiner shown = new StringJoiner(String.valueOf(separator));
    int next = 0;
    for (String part : Splitter.on(separator).split(path)) {
      int from = next;
      int to = from + part.length();
      boolean masked = personal.stream().anyMatch(one -> one.from() < to && one.to() > from);
      shown.add(masked && !part.isEmpty() ? mask.apply(part) : part);
      next = to + 1;
    }
    return shown.toString();
  }
}
