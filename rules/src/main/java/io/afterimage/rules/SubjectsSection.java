package io.afterimage.rules;

import static java.util.stream.Collectors.toCollection;

import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import io.afterimage.rules.yaml.YamlValue;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads {@code subjects}. */
final class SubjectsSection {

  // Ascension, Tristan da Cunha and Kosovo have telephone regions but no ISO code.
  private static final Set<String> REGIONS =
      Sets.union(Set.of(Locale.getISOCountries()), Set.of("AC", "TA", "XK"));

  private final NameReader names;

  SubjectsSection(NameReader names) {
    this.names = names;
  }

  Optional<Subject> subject(YamlValue entry) {
    Optional<NamePattern> table = table(entry.get("table").required());
    List<Identifier> identifiers = identifiers(entry.get("identifiers").required());
    List<Reference> references =
        entry.get("references").listWithRepeats(item -> reference(item, table));
    Subject subject =
        new Subject(
            entry.key(),
            table.orElse(new NamePattern("")),
            entry.get("key").required().text().orElse(""),
            RowFilter.read(entry.get("where"), true),
            scope(entry.get("scope")).orElse(null),
            identifiers,
            region(entry.get("phone_region")).orElse(null),
            erasedWhen(entry.get("erased_when")).orElse(null),
            entry.get("placeholders").list(item -> item.exactText().map(NamePattern::new)),
            entry.get("grace").duration().orElse(Duration.ZERO),
            entry.get("settle").duration().orElse(Subject.DEFAULT_SETTLE),
            entry.get("watch_for").duration().orElse(Subject.DEFAULT_WATCH),
            references,
            copies(entry.get("copies"), identifierNames(entry)),
            unsureCopies(entry.get("copies")),
            entry.get("store_keys").byName(this::storeKeys),
            entry.get("ignore").listWithRepeats(this::ignored),
            entry.get("ignore").listWithRepeats(this::notKey),
            ProcedureSection.read(entry, names));
    if (subject.key().equalsIgnoreCase(subject.scope())) {
      entry.get("scope").problem("is the key; name the column that tells the person's tenant");
    }
    if (subject.watchFor().isZero()) {
      entry.get("watch_for").problem("must be longer than 0");
    }
    return Optional.of(subject);
  }

  private Optional<NamePattern> ignored(YamlValue item) {
    return item.isMapping() ? Optional.empty() : names.columns(item);
  }

  private Optional<NamePattern> notKey(YamlValue item) {
    if (!item.isMapping()) {
      return Optional.empty();
    }
    Optional<NamePattern> columns = names.columns(item.get("column").required());
    return item.get("only").required().oneOf("value", Set.of("key")).flatMap(only -> columns);
  }

  private Optional<NamePattern> table(YamlValue value) {
    return names
        .tables(value)
        .flatMap(
            table ->
                table.text().contains("*")
                    ? value.refuse("needs one table, with no *")
                    : Optional.of(table));
  }

  private static Optional<String> scope(YamlValue value) {
    return value.isWritten() ? NameReader.columnOfTable(value.required()) : Optional.empty();
  }

  private static Optional<String> region(YamlValue value) {
    return value.as(
        "a two-letter region such as US, GB or CN",
        text -> Optional.of(text.toUpperCase(Locale.ROOT)).filter(REGIONS::contains));
  }

  private static List<Identifier> identifiers(YamlValue mapping) {
    return List.copyOf(mapping.byName(SubjectsSection::identifier).values());
  }

  private static Optional<Identifier> identifier(YamlValue entry) {
    List<String> columns = columnsOf(entry);
    if (columns.contains("")) {
      return entry.refuse("+ joins two columns, as in first_name+last_name");
    }
    boolean sure = isSure(entry);
    return (entry.isMapping() ? entry.get("kind") : entry)
        .required()
        .choice(IdentifierKind.class)
        .map(kind -> new Identifier(columns, kind, sure));
  }

  private static List<String> columnsOf(YamlValue entry) {
    return Splitter.on('+').trimResults().splitToList(entry.key());
  }

  /** Includes identifiers with a mistake of their own, so that it is reported only once. */
  private static Set<String> identifierNames(YamlValue subject) {
    return Stream.concat(
            Stream.of(subject),
            subject.get("references").items().stream().filter(YamlValue::isMapping))
        .flatMap(holder -> holder.get("identifiers").entries().stream())
        .map(entry -> String.join("+", columnsOf(entry)))
        .collect(toCollection(LinkedHashSet::new));
  }

  private Map<String, List<ColumnName>> copies(YamlValue mapping, Set<String> identifiers) {
    return mapping.byName(
        entry ->
            identifiers.contains(entry.key())
                ? Optional.of(entry.required().listWithRepeats(this::copy))
                : entry.unknown("identifier", entry.key(), identifiers));
  }

  private Optional<ColumnName> copy(YamlValue item) {
    return names.column(item.isMapping() ? item.get("column").required() : item);
  }

  private List<ColumnName> unsureCopies(YamlValue mapping) {
    return mapping
        .byName(
            entry ->
                Optional.of(
                    entry.listWithRepeats(item -> isSure(item) ? Optional.empty() : copy(item))))
        .values()
        .stream()
        .flatMap(List::stream)
        .distinct()
        .toList();
  }

  private static boolean isSure(YamlValue value) {
    return !value.isMapping() || value.get("sure").bool().orElse(true);
  }

  private Optional<List<String>> storeKeys(YamlValue entry) {
    List<String> keys = entry.required().list(YamlValue::text);
    return names.store(entry).isPresent() ? Optional.of(keys) : Optional.empty();
  }

  private Optional<ErasedWhen> erasedWhen(YamlValue rule) {
    if (!rule.isWritten()) {
      return Optional.empty();
    }
    YamlValue column = rule.get("column");
    YamlValue equals = rule.get("equals");
    YamlValue matches = rule.get("matches");
    YamlValue insertedInto = rule.get("inserted_into");
    if (insertedInto.isWritten()) {
      return column.isWritten() || equals.isWritten() || matches.isWritten()
          ? rule.refuse("inserted_into stands alone, without column, equals or matches")
          : names.column(insertedInto.required()).map(ErasedWhen.InsertedInto::new);
    }
    String name = column.required().text().orElse("");
    if (equals.isWritten() && matches.isWritten()) {
      return rule.refuse("give equals or matches, not both");
    }
    if (equals.isWritten()) {
      return equals.required().exactText().map(value -> new ErasedWhen.Equals(name, value));
    }
    if (matches.isWritten()) {
      return matches
          .required()
          .as(
              "a pattern in which * stands for any text; it is no regular expression",
              text ->
                  text.startsWith("^") || text.endsWith("$")
                      ? Optional.empty()
                      : Optional.of(new ErasedWhen.Matches(name, new NamePattern(text))));
    }
    return Optional.of(new ErasedWhen.IsSet(name));
  }

  private Optional<Reference> reference(YamlValue item, Optional<NamePattern> subjectTable) {
    if (!item.isMapping()) {
      return names
          .column(item)
          .map(column -> new Reference(column, null, List.of(), Map.of(), null));
    }
    Optional<ColumnName> column = names.column(item.get("column").required());
    List<String> clear =
        item.get("clear").isPresent() ? item.get("clear").list(YamlValue::text) : null;
    List<Identifier> identifiers = identifiers(item.get("identifiers"));
    Map<String, String> where = item.get("where").byName(entry -> entry.required().exactText());
    Optional<ColumnName> via = names.column(item.get("via"));
    if (via.isPresent()
        && subjectTable.isPresent()
        && !subjectTable.get().matches(via.get().table().text())) {
      item.get("via").problem("must be a column of the subject's table, " + subjectTable.get());
    }
    String field = item.get("field").text().orElse(null);
    if (field != null
        && (clear != null || !identifiers.isEmpty() || !where.isEmpty() || via.isPresent())) {
      item.get("field")
          .problem("stands alone with column, without clear, identifiers, where or via");
    }
    return column.map(
        name -> new Reference(name, clear, identifiers, where, via.orElse(null), field));
  }
}
