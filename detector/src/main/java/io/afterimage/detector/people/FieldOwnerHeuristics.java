package io.afterimage.detector.people;

import com.google.common.base.CharMatcher;
import io.afterimage.detector.subject.NameHeuristics;
import io.afterimage.rules.Identifier;
import io.afterimage.tracker.change.TableShape;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Tells from the names around a personal field whether it is the person's own. A word that is not
 * understood, as in {@code kin_phone}, may stand for somebody else, so that field is only asked
 * about.
 */
final class FieldOwnerHeuristics {
  /** Words that say which of a person's values it is, and cannot stand for another person. */
  private static final Pattern NEUTRAL =
      Pattern.compile(
          "|e|no|nr|number|line|book|contact|account|home|work|personal|private|public|primary|main"
              + "|second(ary)?|alt(ernat(iv)?e)?|other|backup|recovery|notification|cell|fax|billing"
              + "|ship(ping)?|delivery|postal|new|old|previous|pending|unconfirmed|normali[sz]ed"
              + "|lower|profile|detail|info|data|setting");

  /** Those of them under which people also give the phone of a relative or a neighbour. */
  private static final Pattern SPARE =
      Pattern.compile("second(ary)?|alt(ernat(iv)?e)?|other|backup|recovery");

  private static final Pattern DELIVERY = Pattern.compile("ship(ping)?|delivery");
  private static final Pattern NUMBERED = Pattern.compile(".*[2-9]");
  private static final CharMatcher DIGITS = CharMatcher.inRange('0', '9');

  private final Sample sample;
  private final List<PersonalField> fields;
  private final boolean ownTable;
  private final List<String> peoplesNouns;
  private final Set<String> ownWords;

  /** For the fields of the people's own table, or of one whose rows refer to them. */
  FieldOwnerHeuristics(Sample sample, List<PersonalField> fields, TableShape people) {
    this.sample = sample;
    this.fields = fields;
    ownTable = sample.table().equals(people);
    peoplesNouns = Words.nouns(people);
    ownWords = new HashSet<>(peoplesNouns);
    if (ownTable || NameHeuristics.isNamedLikeDetails(sample.table())) {
      ownWords.addAll(Words.nouns(sample.table()));
      addCommonPrefix();
    }
  }

  /** Some schemas begin most columns of a table alike, as with {@code entry_}. */
  private void addCommonPrefix() {
    List<String> firsts =
        sample.columns().stream()
            .flatMap(column -> wordsOf(sample.nameOf(column)).stream().limit(1))
            .toList();
    Set.copyOf(firsts).stream()
        .filter(word -> Collections.frequency(firsts, word) > Math.max(2, firsts.size() / 2))
        .forEach(ownWords::add);
  }

  /** Whether the table's name says no more than that it is about the people. */
  boolean isTableTheirs() {
    return NameHeuristics.isNamedLikeDetails(sample.table())
        || Words.nouns(sample.table()).stream().allMatch(this::isUnderstood);
  }

  /**
   * Whether a word of the table's name may stand for other people, as in {@code blocked_emails}.
   */
  boolean mayListOthers(Predicate<String> isNamespace) {
    return NameHeuristics.qualifiersOfDetails(sample.table()).stream()
        .anyMatch(
            word ->
                !NameHeuristics.isPerson(word)
                    && !peoplesNouns.contains(word)
                    && !NEUTRAL.matcher(word).matches()
                    && !isNamespace.test(word));
  }

  boolean isTheirs(PersonalField field) {
    List<String> unknown = unknownWords(field);
    if (unknown.isEmpty() || field.trait().isCode()) {
      return true;
    }
    boolean named = field.trait() == Trait.LOGIN || field.trait() == Trait.FULL_NAME;
    if (named
        && (field.trait() == Trait.LOGIN || !hasRival(field))
        && PersonalFields.isSpeltInEmail(sample, field)) {
      return true;
    }
    if (hasRival(field) || hasNameBeside(field, unknown)) {
      return false;
    }
    // A name of which no word is understood is in another language, or says nothing.
    return unknown.size() == wordsOf(field.label()).size() || isMainContact(field);
  }

  /** The field as the file would declare it, if it is taken to be the person's. */
  Identifier identifierOf(PersonalField field) {
    return new Identifier(
        field.columns(), field.trait().kind, field.identifier().sure() && !mayBeOthers(field));
  }

  /** Whether some people will have put somebody else's contact there, and no name shows who. */
  private boolean mayBeOthers(PersonalField field) {
    List<String> words = wordsOf(field.label());
    boolean unnamed = DIGITS.matchesAllOf(field.label());
    if (field.trait().isContact()
        && (unnamed || words.stream().anyMatch(DELIVERY.asMatchPredicate()))) {
      return true;
    }
    return field.trait() == Trait.PHONE
        && (words.stream().anyMatch(SPARE.asMatchPredicate())
            || (NUMBERED.matcher(field.label()).matches()
                && (hasRival(field) || Trait.named(DIGITS.removeFrom(field.label())).isPresent()))
            || (words.contains("contact") && hasRival(field)));
  }

  /** Whether another field of the same trait has a plainer name, or comes first. */
  private boolean hasRival(PersonalField field) {
    return fields.stream()
        .filter(other -> other.trait() == field.trait() && !other.equals(field))
        .anyMatch(
            other ->
                unknownWords(other).isEmpty() || fields.indexOf(other) < fields.indexOf(field));
  }

  /** As {@code kin_name} stands beside {@code kin_phone}. */
  private boolean hasNameBeside(PersonalField field, List<String> unknown) {
    return sample.columns().stream()
        .map(sample::nameOf)
        .filter(column -> !field.columns().contains(column) && Words.of(column).endsWith("name"))
        .anyMatch(column -> !Collections.disjoint(wordsOf(column), unknown));
  }

  private boolean isMainContact(PersonalField field) {
    return ownTable
        && field.trait().isContact()
        && fields.stream().filter(one -> one.trait().isContact()).limit(1).allMatch(field::equals);
  }

  private List<String> unknownWords(PersonalField field) {
    return wordsOf(field.label()).stream().filter(word -> !isUnderstood(word)).toList();
  }

  private boolean isUnderstood(String word) {
    String noun = NameHeuristics.singular(word);
    return ownWords.contains(word)
        || ownWords.contains(noun)
        || NEUTRAL.matcher(word).matches()
        || NEUTRAL.matcher(noun).matches()
        || Trait.named(word).or(() -> Trait.named(word + "_name")).isPresent();
  }

  private static List<String> wordsOf(String name) {
    return NameHeuristics.split(name).stream().map(DIGITS::removeFrom).toList();
  }
}
