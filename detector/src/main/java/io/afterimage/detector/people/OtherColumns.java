package io.afterimage.detector.people;

import io.afterimage.detector.subject.CodeForms;
import io.afterimage.tracker.change.Column;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Accounts for the columns of a person's own row that no name or known form explains. One that
 * differs from person to person could identify them, unless its values are something else.
 */
final class OtherColumns {
  static final int FEWEST_VALUES = 4;
  private static final int SHORTEST = 4;
  private static final Pattern DIALLED_AT_HOME =
      Pattern.compile("\\(?0[1-9](?:[ ()./-]{0,2}\\d){7,10}");

  private OtherColumns() {}

  /**
   * Fields of {@link Trait#CODE} are fit to be drafted, and the others are questions.
   *
   * @param isForeignKey takes a column's name
   */
  static List<PersonalField> in(Sample sample, String key, Predicate<String> isForeignKey) {
    Set<String> explained = new HashSet<>(Set.of(key));
    PersonalFields.in(sample).forEach(field -> explained.addAll(field.columns()));
    List<Integer> open =
        sample.columns().stream()
            .filter(
                column -> sample.holdsText(column) || sample.typeOf(column) == Column.Type.NUMBER)
            .filter(column -> !explained.contains(sample.nameOf(column)))
            .filter(column -> !sample.isNamed(column, TableProfile.PASSWORD))
            .toList();
    List<PersonalField> fields = new ArrayList<>();
    for (int column : open) {
      if (explained.contains(sample.nameOf(column))) {
        continue;
      }
      String name = sample.nameOf(column);
      Optional<PersonalField> pair =
          open.contains(column + 1) ? splitName(sample, column) : Optional.empty();
      if (pair.isPresent()) {
        fields.add(pair.get());
        explained.addAll(pair.get().columns());
      } else {
        traitOf(sample, column, isForeignKey.test(name))
            .map(trait -> PersonalField.of(sample, List.of(name), trait, Map.of()))
            .ifPresent(fields::add);
      }
    }
    return fields;
  }

  /** Two neighbours of one capitalised word each, which together tell the rows apart. */
  private static Optional<PersonalField> splitName(Sample sample, int first) {
    List<Integer> both = List.of(first, first + 1);
    for (int column : both) {
      List<String> values = sample.values(column);
      if (Set.copyOf(values).size() < FEWEST_VALUES
          || !Trait.most(values, OtherColumns::isOneName)) {
        return Optional.empty();
      }
    }
    List<String> names = both.stream().map(sample::nameOf).toList();
    return Optional.of(PersonalField.of(sample, names, Trait.OTHER_TEXT, Map.of()))
        .filter(pair -> pair.distinct() * 2 > pair.filled());
  }

  /** Capitals alone are the code of a state or a country. */
  private static boolean isOneName(String value) {
    return PersonalFields.ONE_NAME.matcher(value).matches()
        && value.chars().anyMatch(Character::isLowerCase);
  }

  private static Optional<Trait> traitOf(Sample sample, int column, boolean foreignKey) {
    List<String> values = sample.values(column);
    int distinct = Set.copyOf(values).size();
    if (distinct < FEWEST_VALUES) {
      // Few people may have given a tax number.
      return Optional.of(Trait.OTHER_CODE)
          .filter(
              code ->
                  !foreignKey
                      && distinct == values.size()
                      && Trait.most(values, CodeForms::isIssued));
    }
    if (Trait.most(values, CodeForms::isSomethingElse)
        || Trait.most(values, value -> value.length() < SHORTEST)) {
      return Optional.empty();
    }
    if (Trait.most(values, DIALLED_AT_HOME.asMatchPredicate())) {
      return Optional.of(Trait.PHONE);
    }
    // People may share a name, but one value in five may be repeated at most.
    if (distinct * 5 < values.size() * 4) {
      return Optional.empty();
    }
    if (Trait.most(values, CodeForms::isCode)) {
      boolean sure =
          !foreignKey && distinct == values.size() && Trait.most(values, CodeForms::isCardNumber);
      return Optional.of(sure ? Trait.CODE : Trait.OTHER_CODE);
    }
    return Optional.of(Trait.OTHER_TEXT)
        .filter(text -> !foreignKey && !Trait.most(values, CodeForms::isDigits));
  }
}
