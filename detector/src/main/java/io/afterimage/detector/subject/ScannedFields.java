package io.afterimage.detector.subject;

import static java.util.stream.Collectors.toUnmodifiableSet;

import com.google.common.base.Strings;
import io.afterimage.rules.Identifier;
import io.afterimage.rules.IdentifierKind;
import io.afterimage.rules.NamePattern;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.change.Column;
import io.afterimage.tracker.change.TableShape;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Works out which columns of a table the matcher reads, and what a match in each is worth. */
final class ScannedFields {

  private static final Pattern GIVEN_NAME = Pattern.compile(NameHeuristics.GIVEN_NAME);
  private static final Pattern FAMILY_NAME = Pattern.compile(NameHeuristics.FAMILY_NAME);

  private final TableShape table;
  private final Collection<Subject> subjects;
  private final List<ReferenceIndex.Copy> copies;

  ScannedFields(TableShape table, Collection<Subject> subjects, List<ReferenceIndex.Copy> copies) {
    this.copies = copies;
    this.table = table;
    this.subjects = subjects;
  }

  List<ScannedField> all() {
    Set<List<Integer>> groups = new LinkedHashSet<>();
    for (int i = 0; i < table.columns().size(); i++) {
      if (mayHoldIdentifier(table.columns().get(i))) {
        groups.add(List.of(i));
      }
    }
    for (Subject subject : subjects) {
      SubjectDeclarations.identifiersOf(subject)
          .filter(identifier -> identifier.columns().size() > 1)
          .forEach(identifier -> groups.addAll(split(subject, identifier)));
    }
    if (subjects.stream()
        .flatMap(SubjectDeclarations::identifiersOf)
        .anyMatch(identifier -> identifier.kind() == IdentifierKind.NAME)) {
      Map<String, Integer> families = halves(FAMILY_NAME);
      halves(GIVEN_NAME)
          .forEach(
              (whose, given) ->
                  Stream.ofNullable(families.get(whose))
                      .forEach(family -> groups.add(List.of(given, family))));
    }
    return groups.stream()
        .map(this::field)
        .filter(scanned -> scanned.ignoredBy().size() < subjects.size())
        .toList();
  }

  /** The columns that are named like one half of a name, by the words that say whose it is. */
  private Map<String, Integer> halves(Pattern half) {
    Map<String, Integer> columns = new LinkedHashMap<>();
    for (int i = 0; i < table.columns().size(); i++) {
      Column column = table.columns().get(i);
      Matcher name = half.matcher(NameHeuristics.words(column.name()));
      if (column.type() == Column.Type.TEXT && name.matches()) {
        columns.putIfAbsent(Strings.nullToEmpty(name.group(1)), i);
      }
    }
    return columns;
  }

  private boolean mayHoldIdentifier(Column column) {
    return switch (column.type()) {
      case TEXT, BINARY -> true;
      case NUMBER -> isDeclared(column.name()) || !column.name().equalsIgnoreCase("id");
      case TIME, OTHER -> false;
    };
  }

  /**
   * Finds {@code first_name+last_name} also as {@code ship_first_name} and {@code ship_last_name}.
   */
  private List<List<Integer>> split(Subject subject, Identifier identifier) {
    List<List<Integer>> groups = new ArrayList<>();
    String first = identifier.columns().get(0).toLowerCase(Locale.ROOT);
    for (Column column : table.columns()) {
      if (column.name().toLowerCase(Locale.ROOT).endsWith(first)) {
        String prefix =
            column.name().substring(0, Math.max(0, column.name().length() - first.length()));
        groups.add(
            identifier.columns().stream().map(part -> table.indexOf(prefix + part)).toList());
      }
    }
    groups.add(
        copies.stream()
            .filter(
                copy ->
                    copy.subject().equals(subject.name())
                        && copy.identifier().equals(identifier.name()))
            .map(copy -> table.indexOf(copy.column().column()))
            .toList());
    groups.removeIf(group -> group.size() < 2 || group.contains(-1));
    return groups;
  }

  private ScannedField field(List<Integer> columns) {
    List<String> names = columns.stream().map(i -> table.columns().get(i).name()).toList();
    ScannedField.Content content =
        isDeclared(names.get(0))
            ? ScannedField.Content.ANYTHING
            : ScannedField.Content.ofTextIn(names.get(0));
    if (columns.size() == 1
        && table.columns().get(columns.get(0)).type() == Column.Type.NUMBER
        && !isDeclared(names.get(0))) {
      content = ScannedField.Content.ofNumberIn(names.get(0));
    }
    return new ScannedField(
        names,
        columns,
        content,
        subjectsWhere(
            names,
            (subject, name) ->
                isCopy(subject, name)
                    && !SubjectDeclarations.identifiesOthers(
                        subject.name(), subjects, table.name(), name)),
        subjectsWhere(
            names, (subject, name) -> copiesIn(subject, name).anyMatch(copy -> !copy.sure())),
        subjectsWhere(
            names, (subject, name) -> ignores(subject, table, name) || isOwnKey(subject, name)));
  }

  private Set<String> subjectsWhere(List<String> names, BiPredicate<Subject, String> test) {
    return subjects.stream()
        .filter(subject -> names.stream().anyMatch(name -> test.test(subject, name)))
        .map(Subject::name)
        .collect(toUnmodifiableSet());
  }

  /** Whether the own row may stay is decided by its mark and identifiers, also with a UUID key. */
  private boolean isOwnKey(Subject subject, String column) {
    return column.equalsIgnoreCase(subject.key())
        && table.names().anyMatch(subject.table()::matches)
        && subject.identifiers().stream()
            .flatMap(identifier -> identifier.columns().stream())
            .noneMatch(column::equalsIgnoreCase);
  }

  private boolean isCopy(Subject subject, String column) {
    return copiesIn(subject, column).findAny().isPresent();
  }

  private Stream<ReferenceIndex.Copy> copiesIn(Subject subject, String column) {
    return copies.stream()
        .filter(
            copy ->
                copy.subject().equals(subject.name())
                    && copy.column().column().equalsIgnoreCase(column));
  }

  private boolean isDeclared(String column) {
    return subjects.stream()
        .anyMatch(
            subject ->
                isCopy(subject, column)
                    || SubjectDeclarations.identifiersOf(subject)
                        .anyMatch(identifier -> identifier.name().equalsIgnoreCase(column)));
  }

  /** {@code column} may be a column's name, a dot and a field's. */
  static boolean ignoresKey(Subject subject, TableShape table, String column) {
    return !(subject.ignore().isEmpty() && subject.notKeys().isEmpty())
        && table.names().anyMatch(name -> subject.ignoresKeyIn(name + "." + column));
  }

  static boolean ignores(Subject subject, TableShape table, String column) {
    return !subject.ignore().isEmpty()
        && table
            .names()
            .anyMatch(name -> NamePattern.anyMatches(subject.ignore(), name + "." + column));
  }
}
