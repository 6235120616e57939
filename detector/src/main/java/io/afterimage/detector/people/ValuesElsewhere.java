package io.afterimage.detector.people;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import com.google.i18n.phonenumbers.PhoneNumberUtil;
import io.afterimage.detector.subject.CodeForms;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.change.TableShape;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;

/** Looks for people's values in the samples of all other tables. */
final class ValuesElsewhere {
  /** Fewer people's values than these in one column may be chance. */
  private static final int FEWEST = 3;

  private static final int MOST_VALUES = 200_000;
  private static final int LONGEST_COUNTRY_CODE = 3;
  private static final CharMatcher DIGITS = CharMatcher.inRange('0', '9');
  private static final Pattern WITH_COUNTRY = Pattern.compile("\\+?[1-9][\\d ()-]{9,20}");
  private static final Splitter PARTS =
      Splitter.on(CharMatcher.whitespace().or(CharMatcher.anyOf("\"',;:=/?&<>()[]{}")))
          .trimResults(CharMatcher.anyOf(".!#"));

  /** A field that may identify this subject's people. */
  record Sought(TableShape table, PersonalField field, Subject subject) {
    private boolean isCode() {
      return field.trait().isCode();
    }
  }

  private final Samples samples;
  private final OwnerLinks links;

  ValuesElsewhere(Samples samples, OwnerLinks links) {
    this.samples = samples;
    this.links = links;
  }

  /**
   * For each field that is copied, the full name of a column that copies it. It takes one pass over
   * the samples.
   */
  Map<Sought, String> copies(List<Sought> fields) {
    SetMultimap<String, Sought> holders = HashMultimap.create();
    for (Sought sought : fields) {
      samples.of(sought.table).stream()
          .flatMap(sample -> sought.field.values(sample).stream())
          .map(value -> sought.isCode() ? CodeForms.shapeOf(value).orElse(value) : value)
          .distinct()
          .limit(Math.max(FEWEST, MOST_VALUES / fields.size()))
          .forEach(value -> holders.put(value, sought));
    }
    Map<Sought, String> copies = new HashMap<>();
    forEachColumn(
        holders.isEmpty() ? List.of() : samples.tables(),
        (sample, column) ->
            heldIn(sample.values(column), holders).stream()
                .filter(sought -> mayCopy(sample.table(), sample.nameOf(column), sought))
                .forEach(
                    sought ->
                        copies.putIfAbsent(sought, sample.table() + "." + sample.nameOf(column))));
    return copies;
  }

  /**
   * A table's own key is no copy, since the field then only points at its rows. A foreign key to
   * the field's table cannot outlast the row.
   */
  private boolean mayCopy(TableShape table, String column, Sought sought) {
    return !table.equals(sought.table)
        && !table.key().equals(List.of(column))
        && !sought.subject.ignores(table + "." + column)
        && links
            .foreignKey(table, column)
            .filter(key -> key.target().equals(sought.table.name()))
            .isEmpty();
  }

  /**
   * Codes count inside text too. One of the same shape is enough, since the row that it was copied
   * from may be gone. A short number or a word may be another thing's, so it takes several.
   */
  private static Set<Sought> heldIn(List<String> values, SetMultimap<String, Sought> holders) {
    Set<Sought> held = new HashSet<>();
    SetMultimap<Sought, String> equal = HashMultimap.create();
    for (String value : values) {
      String text = value.toLowerCase(Locale.ROOT);
      holders.get(text).forEach(sought -> equal.put(sought, text));
      for (String part : Iterables.concat(List.of(text), PARTS.split(text))) {
        holders.get(part).stream()
            .filter(Sought::isCode)
            .forEach(sought -> equal.put(sought, part));
        CodeForms.shapeOf(part).ifPresent(shape -> held.addAll(holders.get(shape)));
      }
    }
    held.addAll(Maps.filterValues(equal.asMap(), same -> same.size() >= FEWEST).keySet());
    return held;
  }

  /** The region of phones without a country's code, if other tables give them one and no other. */
  Optional<String> phoneRegion(Sample people, List<PersonalField> fields) {
    Set<String> national =
        fields.stream()
            .filter(field -> field.trait() == Trait.PHONE)
            .flatMap(
                field -> people.values(people.table().indexOf(field.columns().get(0))).stream())
            .filter(phone -> !phone.startsWith("+") && !phone.startsWith("00"))
            .map(phone -> CharMatcher.is('0').trimLeadingFrom(DIGITS.retainFrom(phone)))
            .collect(toSet());
    SetMultimap<String, String> byRegion = HashMultimap.create();
    forEachColumn(
        national.isEmpty()
            ? List.of()
            : Iterables.filter(samples.tables(), table -> !table.equals(people.table())),
        (sample, column) ->
            sample.values(column).stream()
                .filter(WITH_COUNTRY.asMatchPredicate())
                .map(DIGITS::retainFrom)
                .forEach(
                    digits ->
                        regionOf(digits, national).ifPresent(at -> byRegion.put(at, digits))));
    return byRegion.keySet().size() == 1 && byRegion.size() >= FEWEST
        ? byRegion.keySet().stream().findFirst()
        : Optional.empty();
  }

  private static Optional<String> regionOf(String digits, Set<String> national) {
    for (int code = 1; code <= Math.min(LONGEST_COUNTRY_CODE, digits.length()); code++) {
      if (national.contains(digits.substring(code))) {
        PhoneNumberUtil plans = PhoneNumberUtil.getInstance();
        return Optional.of(plans.getRegionCodeForCountryCode(Integer.parseInt(digits, 0, code, 10)))
            .filter(plans.getSupportedRegions()::contains);
      }
    }
    return Optional.empty();
  }

  private void forEachColumn(Iterable<TableShape> tables, BiConsumer<Sample, Integer> action) {
    for (TableShape table : tables) {
      samples
          .of(table)
          .ifPresent(sample -> sample.columns().forEach(column -> action.accept(sample, column)));
    }
  }
}
