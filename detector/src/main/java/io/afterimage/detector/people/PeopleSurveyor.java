package io.afterimage.detector.people;

import com.google.common.collect.Streams;
import io.afterimage.rules.Identifier;
import io.afterimage.rules.Ownership;
import io.afterimage.tracker.change.TableShape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Decides which tables hold people, which say more about them, and what is left over. */
final class PeopleSurveyor {
  private static final Set<Trait> DETAILS =
      Set.of(Trait.EMAIL, Trait.PHONE, Trait.STREET, Trait.FULL_NAME);

  private final Samples samples;
  private final Ownership ownership;
  private final OwnerLinks links;
  private final Map<TableShape, PeopleTable> people = new LinkedHashMap<>();
  private final Set<PeopleTable> unlikely = new HashSet<>();
  private final SampledValues known = new SampledValues();
  private final Map<String, List<Identifier>> personalDetails = new HashMap<>();
  private final List<String> keyless = new ArrayList<>();
  private final TableProfiler profiler;
  private final DetailTables details;
  private final DistantOwners distant;
  private final OpenColumns open;

  PeopleSurveyor(Samples samples, Ownership ownership) {
    this.samples = samples;
    this.ownership = ownership;
    links = new OwnerLinks(samples);
    profiler = new TableProfiler(samples, ownership, links);
    details = new DetailTables(ownership, samples.foreignKeys());
    distant = new DistantOwners(samples, links, details);
    open = new OpenColumns(ownership, details, known);
  }

  PeopleSurvey survey() {
    read(samples.tables());
    ValuesElsewhere elsewhere = new ValuesElsewhere(samples, links);
    return new PeopleSurvey(
        new SubjectProposals(samples, ownership, links, known, elsewhere)
            .of(people.values(), unlikely),
        open.columns(elsewhere),
        profiler.requests(),
        personalDetails,
        Streams.concat(
                samples.notRead().stream(),
                keyless.stream(),
                UnnameableContacts.in(samples, ownership).stream().map(UnnameableContacts::inWords))
            .toList());
  }

  /**
   * The open columns that may hold a declared subject's own values. It reads all tables only if one
   * of the few that can have such a column does, so that it says the same as a review.
   */
  static List<PeopleSurvey.Uncovered> columnsConcerningVerdicts(
      Samples samples, Ownership ownership) {
    return new PeopleSurveyor(samples, ownership).findsAnyInDetails()
        ? new PeopleSurveyor(samples, ownership)
            .survey().columns().stream()
                .filter(column -> column.bearing() != PeopleSurvey.Bearing.NONE)
                .toList()
        : List.of();
  }

  private boolean findsAnyInDetails() {
    read(samples.tables().stream().filter(distant::mayReachPeople).toList());
    return open.concernsVerdicts();
  }

  private void read(List<TableShape> tables) {
    List<TableProfile> profiles = profiler.of(tables);
    profiles.stream()
        .filter(profile -> profile.sign().compareTo(TableProfile.Sign.VALUES) <= 0)
        .forEach(this::takeIfPeople);
    List<TableProfile> rest =
        profiles.stream()
            .filter(profile -> !people.containsKey(profile.table()) && profile.mayIdentify())
            .toList();
    // Identifiers first, so that their copies in other tables are known for what they are.
    rest.forEach(
        profile ->
            samples.of(profile.table()).ifPresent(sample -> takeIdentifiers(profile, sample)));
    rest.forEach(
        profile -> samples.of(profile.table()).ifPresent(sample -> takeRemainder(profile, sample)));
    for (PeopleTable found : people.values()) {
      samples.of(found.table()).ifPresent(sample -> takeOwnRows(found, sample));
    }
  }

  /**
   * Rows such as those of {@code contacts} may look like people and still belong to a declared
   * subject's person. Whether they are people holds no verdict up, so their contacts are asked
   * about.
   */
  private void takeOwnRows(PeopleTable found, Sample sample) {
    if (found.declared != null) {
      open.addOwn(found.declared, found, sample);
      return;
    }
    List<PersonalField> fields = found.profile.fields();
    List<OwnerLink> owners =
        links.from(sample, fields).stream()
            .filter(link -> link.named() && link.target().declared != null)
            .toList();
    if (!owners.isEmpty()) {
      fields.stream()
          .filter(field -> field.trait().isContact())
          .forEach(field -> open.addRemaining(sample, field, owners));
    }
  }

  private void takeIfPeople(TableProfile profile) {
    TableShape table = profile.table();
    Sample sample = samples.of(table).orElse(new Sample(table, List.of()));
    TableProfile.Sign sign = profile.sign();
    if (sign != TableProfile.Sign.DECLARED
        && links.from(sample, profile.fields()).stream()
            .anyMatch(link -> dependsOn(link, profile))) {
      return;
    }
    if (sign == TableProfile.Sign.VALUES || sign == TableProfile.Sign.CREDENTIALS) {
      if (isKnown(profile, sample)) {
        return;
      }
      if (sign == TableProfile.Sign.VALUES
          && links.beside(table).stream().anyMatch(other -> outranks(other, profile))) {
        return;
      }
    }
    PeopleTable found = profiler.peopleIn(profile, sample);
    people.put(table, found);
    links.add(found);
    found.own.stream()
        .filter(
            field ->
                found.declared == null || OpenColumns.isIdentifier(found.declared, table, field))
        .forEach(field -> known.addSought(field.values(sample), found.declared != null));
    found.own.forEach(field -> known.addOwnRows(found, field.values(sample)));
  }

  /** Whether the table only says more about the people whom the link leads to. */
  private static boolean dependsOn(OwnerLink link, TableProfile profile) {
    if (link.target().profile.sign() == TableProfile.Sign.HOLLOW) {
      return link.named() && ChildIdentifiers.isDetails(link);
    }
    return link.isTablesKey()
        || link.agreesOnAny(profile.fields())
        || (link.named() && profile.sign() != TableProfile.Sign.NAMED);
  }

  /** Beside a better table of people, values alone make a table a question and no guess. */
  private static boolean outranks(PeopleTable other, TableProfile profile) {
    return other.profile.sign() != TableProfile.Sign.HOLLOW
        && (other.profile.sign() != TableProfile.Sign.VALUES
            || profile.fields().stream().noneMatch(field -> field.trait() == Trait.FULL_NAME));
  }

  private void takeIdentifiers(TableProfile profile, Sample sample) {
    List<OwnerLink> owners = links.from(sample, profile.fields());
    for (PersonalField field : profile.fieldsBeside(owners)) {
      OwnerLink owner =
          owners.stream()
              .filter(
                  link ->
                      new ChildIdentifiers(link, profile.fields(), known, links::isNamespace)
                          .identifies(field))
              .findFirst()
              .orElse(null);
      if (owner != null && owner.target().declared == null) {
        owner.target().addIdentifier(sample.table(), field, owner.declare(field));
        open.settle(sample.table(), field);
      } else if (owner != null) {
        open.addLikely(field, owner);
      }
      if (owner != null) {
        known.addOtherRows(owner.target(), field.values(sample));
      }
      boolean declared = open.isIdentifier(sample.table(), field);
      if (owner != null || declared) {
        known.addSought(
            field.values(sample), declared || (owner != null && owner.target().declared != null));
      }
    }
  }

  private void takeRemainder(TableProfile profile, Sample sample) {
    personalDetails.put(
        sample.table().toString(),
        profile.fields().stream()
            .filter(
                field ->
                    field.where().isEmpty() && field.isVaried() && DETAILS.contains(field.trait()))
            .map(PersonalField::identifier)
            .toList());
    List<OwnerLink> owners = links.from(sample, profile.fields());
    boolean standsAlone =
        profile.sign().compareTo(TableProfile.Sign.CONTACTS) <= 0
            && profile.sign() != TableProfile.Sign.HOLLOW
            && (owners.isEmpty() || profile.sign() != TableProfile.Sign.CONTACTS)
            && owners.stream().noneMatch(link -> link.named() || link.agreesOnAny(profile.fields()))
            && profile.fields().stream().noneMatch(field -> open.isDeclared(sample.table(), field));
    if (standsAlone && profile.rows() > 0 && !isKnown(profile, sample)) {
      if (profile.key() == null) {
        keyless.add(
            "%s looks like people, but no one column tells its rows apart, so it cannot be a subject. Give it a key, or list it under no_subject."
                .formatted(sample.table()));
      } else {
        PeopleTable found = profiler.peopleIn(profile, sample);
        people.put(sample.table(), found);
        unlikely.add(found);
      }
    } else {
      List<PersonalField> fields = profile.fieldsBeside(owners);
      fields.forEach(field -> open.addRemaining(sample, field, owners));
      List<PersonalField> codes = fields.stream().filter(field -> field.trait().isCode()).toList();
      if (owners.isEmpty() && !codes.isEmpty()) {
        List<DistantOwners.Route> routes = distant.from(sample);
        codes.forEach(code -> open.addDistant(sample, code, routes));
      }
    }
  }

  /** Whether its contacts are mostly those of people who were found already. */
  private boolean isKnown(TableProfile profile, Sample sample) {
    return profile.fields().stream()
        .anyMatch(
            field ->
                field.trait().isContact() && Trait.most(field.values(sample), known::isSought));
  }
}
