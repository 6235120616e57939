package io.afterimage.detector.people;

import static java.util.Objects.requireNonNull;

import io.afterimage.rules.ErasedWhen;
import io.afterimage.rules.ErasureProcedure;
import io.afterimage.rules.IdentifierKind;
import io.afterimage.rules.NamePattern;
import io.afterimage.rules.Reference;
import io.afterimage.rules.RowFilter;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.change.Column;
import io.afterimage.tracker.change.TableShape;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table that is taken to hold people, declared or not, and what is found to identify them. */
final class PeopleTable {
  private static final Pattern DELETED = Pattern.compile("(deleted|erased|anonymi[sz]ed)_(at|on)");

  final TableProfile profile;
  final @Nullable Subject declared;

  /** The fields of its own rows that identify the row's person. */
  final List<PersonalField> own;

  /** The fields of its own rows that might, and are only asked about. */
  final List<PersonalField> unsure;

  private final FieldOwnerHeuristics attribution;
  private final RowFilter where;
  private final @Nullable String scope;
  private final @Nullable ErasedWhen mark;
  private final Map<List<?>, Reference> references = new LinkedHashMap<>();
  private final List<String> evidence = new ArrayList<>();
  private boolean contactElsewhere;

  /** {@code others} are what {@link OtherColumns} found. */
  PeopleTable(
      TableProfile profile, Sample sample, @Nullable Subject declared, List<PersonalField> others) {
    this.profile = profile;
    this.declared = declared;
    List<PersonalField> found = ownFields(profile.fields(), sample);
    attribution = new FieldOwnerHeuristics(sample, found, sample.table());
    own =
        Stream.concat(
                found.stream().filter(attribution::isTheirs),
                others.stream().filter(field -> field.trait() == Trait.CODE))
            .toList();
    unsure =
        Stream.concat(found.stream(), others.stream())
            .filter(field -> field.isVaried() && !own.contains(field))
            .toList();
    RowCategoryColumns sorts = new RowCategoryColumns(sample, own);
    where = sorts.people();
    scope = sorts.scope().orElse(null);
    mark =
        sample.columns().stream()
            .filter(
                column ->
                    sample.typeOf(column) == Column.Type.TIME && sample.isNamed(column, DELETED))
            .findFirst()
            .map(column -> new ErasedWhen.IsSet(sample.nameOf(column)))
            .orElse(null);
    own.stream()
        .limit(2)
        .forEach(field -> evidence.add(field.identifier().name() + " " + field.inWords()));
  }

  private static List<PersonalField> ownFields(List<PersonalField> fields, Sample sample) {
    List<PersonalField> plain = fields.stream().filter(field -> field.where().isEmpty()).toList();
    PersonalField main =
        plain.stream()
            .filter(field -> field.trait() == Trait.EMAIL)
            .max(Comparator.comparing(PersonalField::distinct))
            .orElse(null);
    return plain.stream()
        .filter(field -> field.isVaried() || field.trait().kind == IdentifierKind.NAME)
        .filter(
            field ->
                main == null
                    || !(field.trait() == Trait.EMAIL_IN_JSON || namesOthers(field, main, sample)))
        .toList();
  }

  /** As a column of managers' addresses does. */
  private static boolean namesOthers(PersonalField field, PersonalField main, Sample sample) {
    Set<String> everyones = Set.copyOf(main.values(sample));
    TableShape table = sample.table();
    return Trait.most(
        sample.rows().stream().filter(row -> field.value(table, row) != null).toList(),
        row -> {
          String value = requireNonNull(field.value(table, row));
          return everyones.contains(value) && !value.equals(main.value(table, row));
        });
  }

  TableShape table() {
    return profile.table();
  }

  String key() {
    return declared == null ? requireNonNull(profile.key()) : declared.key();
  }

  boolean hasFullName() {
    return own.stream().anyMatch(field -> field.trait() == Trait.FULL_NAME);
  }

  /** Whether the sample shows full names, and not only a column for them. */
  boolean showsFullNames() {
    return own.stream().anyMatch(field -> field.trait() == Trait.FULL_NAME && field.filled() > 0);
  }

  /** Whether rows that refer to it give its people an e-mail address or a phone. */
  boolean hasContactElsewhere() {
    return contactElsewhere;
  }

  void addIdentifier(TableShape child, PersonalField field, List<Reference> entries) {
    for (Reference entry : entries) {
      // Identifiers of the same rows go into one entry.
      references.merge(
          List.of(entry.column(), entry.where()),
          entry,
          (earlier, later) ->
              new Reference(
                  later.column(),
                  null,
                  Stream.concat(earlier.identifiers().stream(), later.identifiers().stream())
                      .toList(),
                  later.where(),
                  null));
    }
    if (field.trait().isContact() && !contactElsewhere) {
      contactElsewhere = true;
      evidence.add(child + "." + field.identifier().name() + " " + field.inWords());
    }
  }

  PeopleSurvey.People propose(String name, boolean likely, @Nullable String phoneRegion) {
    Subject subject =
        new Subject(
            name,
            new NamePattern(table().toString()),
            key(),
            where,
            scope,
            own.stream().map(attribution::identifierOf).toList(),
            phoneRegion,
            mark,
            List.of(),
            Duration.ZERO,
            Subject.DEFAULT_SETTLE,
            Subject.DEFAULT_WATCH,
            List.copyOf(references.values()),
            Map.of(),
            List.of(),
            Map.of(),
            List.of(),
            List.of(),
            ErasureProcedure.DEFAULT);
    String named = Words.mentionsPerson(table()) ? "it is named like people; " : "";
    String keyless =
        profile.sign() == TableProfile.Sign.KEYLESS
            ? "; it has no primary key of one column, so check that %s is never repeated"
                .formatted(key())
            : "";
    return new PeopleSurvey.People(subject, likely, named + String.join("; ", evidence) + keyless);
  }
}
