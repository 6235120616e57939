package io.afterimage.detector.people;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.afterimage.detector.people.PeopleSurvey.Bearing;
import io.afterimage.detector.people.ValuesElsewhere.Sought;
import io.afterimage.detector.subject.CellValues;
import io.afterimage.detector.subject.SubjectDeclarations;
import io.afterimage.rules.Identifier;
import io.afterimage.rules.NamePattern;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.Plural;
import io.afterimage.rules.Reference;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.change.TableShape;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Collects the personal columns that the ownership file does not account for. */
final class OpenColumns {
  /** A column is a copy if at most one in so many of its values is new. */
  private static final int FEW = 5;

  private static final int MOST_CLAIMS = 5;
  private static final int FEWEST_PEOPLE = 2;

  private record Place(TableShape table, PersonalField field) {}

  private record Question(
      Place place, String more, Bearing bearing, List<PeopleSurvey.Claim> claims) {}

  private final Ownership ownership;
  private final Collection<Subject> subjects;
  private final DetailTables details;
  private final Predicate<String> isKnown;
  private final Predicate<String> isSoughtByDeclared;
  private final Set<Place> settled = new HashSet<>();
  private final List<Question> questions = new ArrayList<>();

  OpenColumns(Ownership ownership, DetailTables details, SampledValues known) {
    this.ownership = ownership;
    this.details = details;
    subjects = ownership.subjects().values();
    isKnown = known::isSought;
    isSoughtByDeclared = known::isSoughtByDeclared;
  }

  boolean concernsVerdicts() {
    return questions.stream().anyMatch(question -> question.bearing != Bearing.NONE);
  }

  /** What verdicts would only name holds them up once it is seen to be copied. */
  List<PeopleSurvey.Uncovered> columns(ValuesElsewhere elsewhere) {
    Map<Question, Sought> named =
        Maps.toMap(
            Iterables.filter(questions, question -> question.bearing == Bearing.NAMED),
            this::sought);
    Map<Sought, String> copies = elsewhere.copies(List.copyOf(named.values()));
    // The fields of one column's documents have one answer, so the weightiest stands for them all.
    Map<List<?>, PeopleSurvey.Uncovered> byColumn = new LinkedHashMap<>();
    for (Question question : questions) {
      PeopleSurvey.Uncovered column = uncovered(question, copies.get(named.get(question)));
      byColumn.merge(
          List.of(column.name(), column.where()),
          column,
          BinaryOperator.maxBy(Comparator.comparing(PeopleSurvey.Uncovered::bearing)));
    }
    return byColumn.values().stream()
        .sorted(Comparator.comparing(column -> column.table().toString()))
        .toList();
  }

  private Sought sought(Question question) {
    Subject subject = requireNonNull(ownership.subjects().get(question.claims.get(0).subject()));
    return new Sought(question.place.table, question.place.field, subject);
  }

  private static PeopleSurvey.Uncovered uncovered(Question question, @Nullable String copy) {
    PersonalField field = question.place.field;
    return new PeopleSurvey.Uncovered(
        question.place.table.name(),
        field.identifier(),
        field.where(),
        "it "
            + field.inWords()
            + question.more
            + (copy == null ? "" : "; such values are also in " + copy),
        copy == null ? question.bearing : Bearing.HOLDS_UP,
        question.claims);
  }

  /** Leaves out a field that a proposed subject would cover. */
  void settle(TableShape table, PersonalField field) {
    settled.add(new Place(table, field));
  }

  /** For the fields of a declared subject's own rows. A contact among them may be anywhere. */
  void addOwn(Subject subject, PeopleTable people, Sample sample) {
    TableShape table = sample.table();
    for (PersonalField field : Iterables.concat(people.own, people.unsure)) {
      List<String> values = field.values(sample);
      // Most people's billing address is their main one, but the few others must be asked about.
      boolean anyNew =
          field.trait().isContact()
              ? !values.stream().allMatch(isSoughtByDeclared)
              : hasNewValues(values, true);
      if (anyNew && !isDeclared(table, field) && !ignores(subject, table, field)) {
        Bearing bearing = field.trait().isContact() ? Bearing.HOLDS_UP : Bearing.NAMED;
        add(table, field, "", bearing, List.of(new PeopleSurvey.OwnIdentifier(subject.name())));
      }
    }
  }

  /** For a field that seems to identify a declared subject's people. */
  void addLikely(PersonalField field, OwnerLink owner) {
    TableShape table = owner.sample().table();
    OwnerLink.Comparison seen = owner.compare(field, isKnown);
    if (!isIdentifier(table, field)
        && !ignores(requireNonNull(owner.target().declared), table, field)
        && seen.same() < seen.rows()) {
      add(
          table,
          field,
          referring(owner, seen),
          field.trait().isContact() ? Bearing.HOLDS_UP : bearing(field, List.of(owner)),
          List.of(claim(field, owner, true)));
    }
    settle(table, field);
  }

  void addRemaining(Sample sample, PersonalField field, List<OwnerLink> links) {
    TableShape table = sample.table();
    List<OwnerLink> owners =
        links.stream()
            .filter(
                link -> link.target().declared != null && link.compare(field, isKnown).rows() > 0)
            .filter(link -> !field.trait().isCode() || link.hasOnePersonEach(field))
            .toList();
    boolean telling =
        field.trait() == Trait.EMAIL
            || field.trait() == Trait.PHONE
            || ((field.trait() == Trait.STREET || field.trait().isCode()) && !owners.isEmpty());
    if (!telling
        || subjects.isEmpty()
        || settled.contains(new Place(table, field))
        || isDeclared(table, field)
        || !hasNewValues(field.values(sample), !owners.isEmpty())
        || links.stream()
            .anyMatch(
                link -> link.compare(field, isKnown).same() * FEW >= field.filled() * (FEW - 1))) {
      return;
    }
    List<PeopleSurvey.Claim> claims = new ArrayList<>();
    owners.forEach(owner -> claims.add(claim(field, owner, false)));
    for (Subject subject : subjects) {
      SubjectDeclarations.identifiersOf(subject)
          .filter(
              identifier -> identifier.kind() == field.trait().kind && field.trait().isContact())
          .findFirst()
          .ifPresent(
              identifier -> claims.add(new PeopleSurvey.CopyOf(subject.name(), identifier.name())));
    }
    String more =
        owners.isEmpty()
            ? "; the people who were sampled have "
                + ofTheseValues(field.values(sample).stream().filter(isKnown).count())
            : referring(owners.get(0), owners.get(0).compare(field, isKnown));
    add(table, field, more, bearing(field, owners), claims.stream().limit(MOST_CLAIMS).toList());
  }

  /** For a code whose row leads to people only through other tables. */
  void addDistant(Sample sample, PersonalField code, List<DistantOwners.Route> routes) {
    TableShape table = sample.table();
    if (isDeclared(table, code) || !hasNewValues(code.values(sample), true)) {
      return;
    }
    routes.stream()
        .filter(route -> route.mayOwn(code) && !ignores(route.subject(), table, code))
        .findFirst()
        .ifPresent(
            route ->
                questions.add(
                    new Question(
                        new Place(table, code),
                        "; its rows are tied to %s through %s"
                            .formatted(route.subject().table(), route.step().otherName()),
                        Bearing.NAMED,
                        List.of(route.claim(code, ownership.subjects().keySet())))));
  }

  private Bearing bearing(PersonalField field, List<OwnerLink> owners) {
    if (field.trait().isCode()) {
      return owners.stream().allMatch(owner -> isCleared(field, owner))
          ? Bearing.NONE
          : Bearing.NAMED;
    }
    if (owners.stream().noneMatch(owner -> mayBeTheirs(field, owner))) {
      return Bearing.NONE;
    }
    return field.trait().isContact() ? Bearing.HOLDS_UP : Bearing.NAMED;
  }

  /**
   * No sample tells a person's second address from that of someone whom they invited, so a contact
   * or street in rows that belong to them may be theirs until somebody says otherwise.
   */
  private boolean mayBeTheirs(PersonalField field, OwnerLink owner) {
    OwnerLink.Comparison seen = owner.compare(field, isKnown);
    return (field.trait().isContact() || field.trait() == Trait.STREET)
        && field.isVaried()
        && (owner.named() || !owner.kind().isEmpty())
        && seen.people() - seen.agreeing() >= FEWEST_PEOPLE
        && !isCleared(field, owner);
  }

  /** Whoever listed it under {@code clear} has seen the column, and made it no identifier. */
  private static boolean isCleared(PersonalField field, OwnerLink owner) {
    return requireNonNull(owner.target().declared).references().stream()
        .filter(
            reference -> reference.column().matches(owner.sample().table().name(), owner.name()))
        .flatMap(reference -> Stream.ofNullable(reference.clear()).flatMap(List::stream))
        .anyMatch(name -> new NamePattern(name).matches(field.columns().get(0)));
  }

  private static PeopleSurvey.Claim claim(PersonalField field, OwnerLink owner, boolean likely) {
    return new PeopleSurvey.ReferredIdentifier(
        requireNonNull(owner.target().declared).name(), owner.declare(field), likely);
  }

  private static String referring(OwnerLink owner, OwnerLink.Comparison seen) {
    return "; %s links %s to people in %s, whose own rows have %s"
        .formatted(
            owner.name(),
            Plural.of(seen.rows(), "row"),
            owner.target().table(),
            ofTheseValues(seen.same()));
  }

  private static String ofTheseValues(long count) {
    return (count == 0 ? "none" : count) + " of these values";
  }

  private void add(
      TableShape table,
      PersonalField field,
      String more,
      Bearing bearing,
      List<PeopleSurvey.Claim> claims) {
    questions.add(
        new Question(
            new Place(table, field),
            more,
            details.includes(table) ? bearing : Bearing.NONE,
            claims));
  }

  /**
   * Values that may be a declared person's own are not explained by standing in a table that only
   * looks like people, such as an address book. No erasure would look for them.
   */
  private boolean hasNewValues(List<String> values, boolean ofDeclared) {
    Predicate<String> isCopy = ofDeclared ? isSoughtByDeclared : isKnown;
    return values.stream().filter(isCopy.negate()).count() * FEW > values.size();
  }

  /** Whether the file says anything of it. */
  boolean isDeclared(TableShape table, PersonalField field) {
    return isIdentifier(table, field)
        || isIgnored(table, field)
        || subjects.stream()
            .flatMap(subject -> subject.copies().values().stream().flatMap(List::stream))
            .anyMatch(copy -> copy.matches(table.name(), field.columns().get(0)));
  }

  private boolean isIgnored(TableShape table, PersonalField field) {
    return !subjects.isEmpty()
        && subjects.stream().allMatch(subject -> ignores(subject, table, field));
  }

  private static boolean ignores(Subject subject, TableShape table, PersonalField field) {
    return subject.ignores(table + "." + field.columns().get(0));
  }

  boolean isIdentifier(TableShape table, PersonalField field) {
    return subjects.stream().anyMatch(subject -> isIdentifier(subject, table, field));
  }

  static boolean isIdentifier(Subject subject, TableShape table, PersonalField field) {
    Stream<Identifier> own =
        subject.table().matches(table.name()) ? subject.identifiers().stream() : Stream.empty();
    Stream<Identifier> referred =
        subject.references().stream()
            .filter(
                reference ->
                    reference.column().table().matches(table.name()) && takesIn(reference, field))
            .flatMap(reference -> reference.identifiers().stream());
    return Stream.concat(own, referred)
        .filter(identifier -> field.inside() == null || identifier.kind() == field.trait().kind)
        .flatMap(identifier -> identifier.columns().stream())
        .anyMatch(field.columns().get(0)::equalsIgnoreCase);
  }

  /** False if the reference is for other keys of the same key-value rows. */
  private static boolean takesIn(Reference reference, PersonalField field) {
    return field.where().entrySet().stream()
        .allMatch(
            key ->
                reference.where().entrySet().stream()
                    .filter(test -> test.getKey().equalsIgnoreCase(key.getKey()))
                    .allMatch(test -> CellValues.equalsWord(key.getValue(), test.getValue())));
  }
}
