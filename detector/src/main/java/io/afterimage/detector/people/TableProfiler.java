package io.afterimage.detector.people;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.afterimage.detector.subject.NameHeuristics;
import io.afterimage.rules.NamePattern;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.Subject;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.change.TableShape;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says what each table's sample shows by itself, leaving out what {@code no_subject} lists. */
final class TableProfiler {
  private static final int FEWEST_OWNERS = 3;

  private final Samples samples;
  private final Ownership ownership;
  private final OwnerLinks links;
  private final List<PeopleSurvey.RequestRows> requests = new ArrayList<>();

  TableProfiler(Samples samples, Ownership ownership, OwnerLinks links) {
    this.samples = samples;
    this.ownership = ownership;
    this.links = links;
  }

  /** The rows of privacy requests in the tables that were profiled. */
  List<PeopleSurvey.RequestRows> requests() {
    return requests;
  }

  /** Strongest sign first; {@code users} before {@code user_accounts}, and before an empty copy. */
  List<TableProfile> of(List<TableShape> all) {
    List<TableShape> tables = new ArrayList<>(all);
    tables.removeIf(
        table ->
            !NamePattern.canSpell(table.toString())
                || (declaredIn(table) == null && ownership.disowns(table.toString())));
    // The likeliest are read first, in case time runs out.
    tables.sort(
        Comparator.comparing(table -> declaredIn(table) == null && !Words.mentionsPerson(table)));
    List<TableProfile> profiles = new ArrayList<>();
    Set<TableName> parents = new HashSet<>();
    for (TableShape table : tables) {
      Sample sample = samples.of(table).orElse(null);
      if (sample == null && declaredIn(table) == null && !Words.endsInPerson(table)) {
        continue;
      }
      // Of a table that cannot be read, the names still say something.
      sample = requireNonNullElse(sample, new Sample(table, List.of()));
      List<PersonalField> found = PersonalFields.in(sample);
      List<PersonalField> fields = notDisowned(table, found);
      List<PersonalField> codes = notDisowned(table, ChildCodes.in(sample, found, links));
      profiles.add(TableProfile.of(sample, fields, codes, declaredIn(table) != null));
      new RowCategoryColumns(sample, fields).requests().ifPresent(requests::add);
      if (NameHeuristics.isNamedLikeDetails(table)
          && fields.stream().anyMatch(field -> field.trait() == Trait.EMAIL)) {
        parents.addAll(parentsOf(table));
      }
    }
    parents.addAll(ownersOfKeyedEmails(profiles));
    profiles.replaceAll(
        profile ->
            profile.sign() == TableProfile.Sign.NONE
                    && parents.contains(profile.table().name())
                    && TableProfile.hasKey(profile.table())
                ? profile.with(TableProfile.Sign.HOLLOW)
                : profile);
    profiles.sort(
        Comparator.comparing(TableProfile::sign)
            .thenComparing(
                profile ->
                    profile.table().key().stream()
                        .anyMatch(key -> links.foreignKey(profile.table(), key).isPresent()))
            .thenComparing(profile -> Words.nouns(profile.table()).size())
            .thenComparing(profile -> -profile.rows()));
    return profiles;
  }

  private List<TableName> parentsOf(TableShape table) {
    return table.columns().stream()
        .flatMap(column -> links.foreignKey(table, column.name()).stream())
        .map(key -> key.target())
        .toList();
  }

  /** The tables to which key-value rows with e-mails belong, where they lead to no other people. */
  private List<TableName> ownersOfKeyedEmails(List<TableProfile> profiles) {
    Set<TableName> likelier =
        profiles.stream()
            .filter(profile -> profile.sign().compareTo(TableProfile.Sign.VALUES) <= 0)
            .map(profile -> profile.table().name())
            .collect(toSet());
    return profiles.stream()
        .filter(profile -> profile.fields().stream().anyMatch(TableProfiler::isKeyedEmail))
        .map(TableProfile::table)
        .filter(
            table ->
                table.columns().stream()
                    .noneMatch(column -> NameHeuristics.isPerson(Words.pointsAt(column.name()))))
        .map(this::parentsOf)
        .filter(parents -> Collections.disjoint(parents, likelier))
        .flatMap(List::stream)
        .toList();
  }

  /** One or two are as likely a setting, such as the address from which a shop sends its mail. */
  private static boolean isKeyedEmail(PersonalField field) {
    return field.trait() == Trait.EMAIL
        && !field.where().isEmpty()
        && field.distinct() >= FEWEST_OWNERS;
  }

  /** The table as one of people. */
  PeopleTable peopleIn(TableProfile profile, Sample sample) {
    TableShape table = profile.table();
    Subject declared = declaredIn(table);
    String key = declared == null ? requireNonNull(profile.key()) : declared.key();
    List<PersonalField> inside =
        profile.codes().stream()
            .filter(code -> code.inside() != null && code.differsByRow())
            .toList();
    List<PersonalField> others =
        new ArrayList<>(
            OtherColumns.in(sample, key, column -> links.foreignKey(table, column).isPresent()));
    others.removeIf(
        field -> inside.stream().anyMatch(code -> code.columns().equals(field.columns())));
    others.addAll(inside);
    return new PeopleTable(profile, sample, declared, notDisowned(table, others));
  }

  private List<PersonalField> notDisowned(TableShape table, List<PersonalField> fields) {
    return fields.stream()
        .filter(
            field ->
                field.columns().stream()
                    .flatMap(one -> Stream.of(one, PersonalField.withKey(one, field.where())))
                    .noneMatch(one -> ownership.disowns(table.toString(), one)))
        .toList();
  }

  private @Nullable Subject declaredIn(TableShape table) {
    return ownership.subjects().values().stream()
        .filter(subject -> subject.table().matches(table.toString()))
        .findFirst()
        .orElse(null);
  }
}
