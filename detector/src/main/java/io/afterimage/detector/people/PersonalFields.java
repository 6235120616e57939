package io.afterimage.detector.people;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import io.afterimage.tracker.change.Column;
import io.afterimage.tracker.change.Row;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out which of one table's columns look personal. */
final class PersonalFields {
  static final Pattern ONE_NAME = Pattern.compile("\\p{Lu}[\\p{L}'’-]++");
  private static final Pattern HANDLE = Pattern.compile("[\\p{L}\\d._-]{3,40}");
  private static final Pattern HALF_OF_NAME =
      Pattern.compile("(f|l|first|given|fore|last|family|sur)_?name$");
  private static final Splitter LETTERS = Splitter.onPattern("[^a-z]+").omitEmptyStrings();
  private static final int SHORTEST_ECHO = 4;
  private static final int MANY_NAMES = 12;

  private final Sample sample;
  private final Map<Integer, Trait> traits = new TreeMap<>();
  private final List<PersonalField> fields = new ArrayList<>();

  private PersonalFields(Sample sample) {
    this.sample = sample;
  }

  static List<PersonalField> in(Sample sample) {
    return new PersonalFields(sample).find();
  }

  /** Whether some column's e-mail addresses spell this field's values, row by row. */
  static boolean isSpeltInEmail(Sample sample, PersonalField field) {
    int column = sample.table().indexOf(field.columns().get(0));
    return sample.columns().stream()
        .filter(other -> Trait.most(sample.values(other), Trait::isEmail))
        .anyMatch(email -> new PersonalFields(sample).echoes(column, email));
  }

  /** Whether each word of the name is in one of the values. */
  static boolean isSpeltIn(String name, Set<String> values) {
    String all = folded(String.join(" ", values));
    return values.contains(name)
        || (!folded(name).isBlank() && LETTERS.splitToStream(folded(name)).allMatch(all::contains));
  }

  private List<PersonalField> find() {
    List<Integer> text = sample.columns().stream().filter(sample::holdsText).toList();
    KeyedRows keyedRows = new KeyedRows(sample);
    for (int column : sample.columns()) {
      Optional<Trait> named = Trait.named(sample.nameOf(column));
      if (text.contains(column)) {
        if (named.isPresent() || !addKeyed(keyedRows.fieldsIn(column, Trait::of))) {
          Trait.of(sample.nameOf(column), sample.values(column))
              .or(() -> ownName(column))
              .ifPresent(trait -> traits.put(column, trait));
        }
      } else if (sample.typeOf(column) == Column.Type.NUMBER && named.orElse(null) == Trait.PHONE) {
        Trait.of(sample.nameOf(column), sample.values(column))
            .ifPresent(trait -> traits.put(column, trait));
      }
    }
    traits.entrySet().stream()
        .filter(entry -> entry.getValue() == Trait.EMAIL)
        .map(Map.Entry::getKey)
        .findFirst()
        .ifPresent(email -> addEchoes(email, text));
    addOtherHalf(text);
    traits.forEach(this::add);
    fields.sort(Comparator.comparing(PersonalField::trait));
    return fields;
  }

  /** {@code customers_name} in {@code customers}. */
  private Optional<Trait> ownName(int column) {
    String name = Words.of(sample.nameOf(column));
    return Optional.of(Trait.LABEL)
        .filter(label -> name.matches(Pattern.quote(Words.noun(sample.table())) + "s?_name"));
  }

  /** Returns whether there were any. */
  private boolean addKeyed(List<PersonalField> keyed) {
    keyed.forEach(field -> withFamilyName(field, keyed).ifPresent(fields::add));
    return !keyed.isEmpty();
  }

  /** A given name counts only together with the family name whose key begins alike. */
  private static Optional<PersonalField> withFamilyName(
      PersonalField field, List<PersonalField> keyed) {
    if (field.trait() != Trait.GIVEN_NAME) {
      return Optional.of(field);
    }
    return keyed.stream()
        .filter(other -> other.trait() == Trait.FAMILY_NAME && prefix(other).equals(prefix(field)))
        .findFirst()
        .map(
            family ->
                new PersonalField(
                    field.columns(),
                    Trait.GIVEN_NAME,
                    Map.copyOf(
                        Maps.transformValues(field.where(), key -> key + "+" + family.label())),
                    null,
                    field.filled(),
                    field.distinct()));
  }

  private static String prefix(PersonalField half) {
    return HALF_OF_NAME.matcher(Words.of(half.label())).replaceFirst("");
  }

  /** Where only one half of a name is known, the other is the column of single names beside it. */
  private void addOtherHalf(List<Integer> text) {
    boolean given = traits.containsValue(Trait.GIVEN_NAME);
    if (given == traits.containsValue(Trait.FAMILY_NAME)) {
      return;
    }
    Trait known = given ? Trait.GIVEN_NAME : Trait.FAMILY_NAME;
    int side = given ? 1 : -1;
    traits.keySet().stream()
        .filter(column -> traits.get(column) == known)
        .flatMap(column -> Stream.of(column + side, column - side))
        .filter(text::contains)
        .filter(column -> traits.getOrDefault(column, Trait.LABEL) == Trait.LABEL)
        .filter(column -> fits(column, ONE_NAME) && tellsApart(column))
        .findFirst()
        .ifPresent(column -> traits.put(column, given ? Trait.FAMILY_NAME : Trait.GIVEN_NAME));
  }

  /** A title or a sex is one capitalised word too, but there are few of them. */
  private boolean tellsApart(int column) {
    List<String> values = sample.values(column);
    return Set.copyOf(values).size() >= Math.min(MANY_NAMES, values.size() / 2 + 1);
  }

  /** People spell their names in their addresses, whatever the columns are called. */
  private void addEchoes(int email, List<Integer> text) {
    List<Integer> open = text.stream().filter(column -> !traits.containsKey(column)).toList();
    List<Integer> echoes = open.stream().filter(column -> echoes(column, email)).toList();
    List<Integer> parts = new ArrayList<>();
    for (int column : echoes) {
      if (fits(column, ONE_NAME)) {
        parts.add(column);
      } else if (Trait.most(sample.values(column), Trait::isFullName)) {
        traits.put(column, Trait.FULL_NAME);
      } else if (fits(column, HANDLE)) {
        traits.put(column, Trait.LOGIN);
      }
    }
    if (parts.size() == 1 && open.contains(parts.get(0) - 1) && fits(parts.get(0) - 1, ONE_NAME)) {
      // An address such as alee@ spells only the family name.
      parts.add(0, parts.get(0) - 1);
    }
    if (parts.size() >= 2 && !traits.containsValue(Trait.GIVEN_NAME)) {
      traits.put(parts.get(0), Trait.GIVEN_NAME);
      traits.put(parts.get(1), Trait.FAMILY_NAME);
    }
  }

  private boolean echoes(int column, int email) {
    List<Row> both =
        sample.rows().stream()
            .filter(row -> Sample.text(row, column) != null && Sample.text(row, email) != null)
            .toList();
    int distinct = Set.copyOf(sample.values(column)).size();
    return distinct >= 2
        && distinct * 4 > both.size()
        && Trait.most(
            both,
            row -> {
              String mailbox = folded(Sample.text(row, email)).replaceFirst("@.*", "");
              return LETTERS
                  .splitToStream(folded(Sample.text(row, column)))
                  .anyMatch(
                      word ->
                          word.length() >= SHORTEST_ECHO
                              ? mailbox.contains(word)
                              : word.length() > 2 && LETTERS.splitToList(mailbox).contains(word));
            });
  }

  private static String folded(@Nullable String text) {
    String letters = Normalizer.normalize(requireNonNullElse(text, ""), Normalizer.Form.NFD);
    return Ascii.toLowerCase(CharMatcher.ascii().retainFrom(letters));
  }

  private boolean fits(int column, Pattern form) {
    return Trait.most(sample.values(column), form.asMatchPredicate());
  }

  private void add(int column, Trait trait) {
    List<String> columns = names(column);
    if (trait == Trait.GIVEN_NAME) {
      traits.keySet().stream()
          .filter(other -> traits.get(other) == Trait.FAMILY_NAME)
          .min(
              Comparator.comparing((Integer other) -> Math.abs(other - column))
                  .thenComparing(Comparator.reverseOrder()))
          .map(family -> List.of(sample.nameOf(column), sample.nameOf(family)))
          .ifPresent(both -> fields.add(PersonalField.of(sample, both, Trait.FULL_NAME, Map.of())));
    } else if (trait != Trait.FAMILY_NAME) {
      fields.add(PersonalField.of(sample, columns, trait, Map.of()));
    }
  }

  private List<String> names(int column) {
    return List.of(sample.nameOf(column));
  }
}
