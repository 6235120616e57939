package io.afterimage.detector.reference;

import static java.util.stream.Collectors.toSet;

import io.afterimage.detector.reference.KeyDecision.Facts;
import io.afterimage.detector.reference.KindDecision.Kind;
import io.afterimage.detector.reference.KindDecision.Names;
import io.afterimage.detector.subject.CatalogRoles;
import io.afterimage.detector.subject.CatalogRoles.Role;
import io.afterimage.detector.subject.ColumnRulings.Ruling;
import io.afterimage.detector.subject.KeyForm;
import io.afterimage.detector.subject.NameHeuristics;
import io.afterimage.detector.subject.SubjectDeclarations;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.change.Column;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.source.TableReader.Numbering;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** Gathers the facts about each column of one table for one subject, and has them decided. */
final class TableSurvey {
  private record Candidate(
      int index,
      String name,
      Role role,
      ColumnNameHint naming,
      LabelCounts labels,
      OwnTransactions.Counts transactions) {}

  private final SubjectSurvey survey;
  private final Subject subject;
  private final SampledSubjectKeys people;
  private final KeySampleReader source;
  private final TableShape table;
  private final CatalogRoles roles;
  private final KeySampleReader.Rows sample;
  private final List<Row> rows;
  private final List<SampledSubjectKeys> nearer;
  private final List<Candidate> candidates = new ArrayList<>();

  /** {@code nearer} are the people of the table's own source, if the subject is in another. */
  TableSurvey(
      SubjectSurvey survey,
      List<SampledSubjectKeys> nearer,
      CatalogRoles roles,
      KeySampleReader source,
      TableShape table,
      KeySampleReader.Rows sample) {
    this.roles = roles;
    this.survey = survey;
    this.source = source;
    this.table = table;
    rows = sample.rows();
    this.sample = sample;
    this.nearer = nearer;
    people = survey.people();
    subject = people.subject();
    for (int i = 0; i < table.columns().size(); i++) {
      Column column = table.columns().get(i);
      Role role = roles.of(subject, table, column);
      if (role != Role.NO_CANDIDATE && mayHoldKeys(column)) {
        ColumnNameHint naming = role == Role.OWN_KEY ? ColumnNameHint.OWN_KEY : naming(i);
        candidates.add(
            new Candidate(
                i,
                column.name(),
                role,
                naming,
                role == Role.ELSEWHERE || naming == ColumnNameHint.MEASURE
                    ? LabelCounts.NONE
                    : labels(i),
                survey.transactions().of(table, column.name())));
      }
    }
  }

  /** {@code suspected} are the columns in which findings have seen an erased key. */
  void decide(Set<String> suspected) throws SQLException {
    List<RowKinds> kinds = RowKinds.in(subject, table, rows, source.names());
    for (Candidate column : candidates) {
      if (column.role == Role.DECLARED && namesRole(column)) {
        survey.noteRole(column.name);
      }
      boolean outsideSample = !sample.whole() && suspected.contains(column.name);
      if (column.role == Role.DECLARED && column.naming == ColumnNameHint.NOTHING) {
        new UnlistedFields(survey, table, column.name).decide(rows, outsideSample);
      }
      switch (column.role) {
        case DECLARED ->
            note(column, KeyColumnStatus.DECLARED, "it is listed, or is a foreign key");
        case IGNORED, NOT_KEY ->
            note(column, KeyColumnStatus.EXPLAINED, "it is listed under ignore");
        case ELSEWHERE -> note(column, KeyColumnStatus.EXPLAINED, "it refers to another table");
        default -> decide(column, kinds, outsideSample);
      }
    }
  }

  /** A listed column of documents, such as {@code data}, does not. */
  private boolean namesRole(Candidate column) {
    return column.naming == ColumnNameHint.SOME_KEY
        || (column.naming == ColumnNameHint.NOTHING
            && table.columns().get(column.index).type() == Column.Type.NUMBER);
  }

  private void decide(Candidate column, List<RowKinds> allKinds, boolean suspected)
      throws SQLException {
    ColumnNameHint naming = namingByData(column);
    Facts facts = facts(column, naming, rows, column.transactions);
    KeyDecision whole = KeyDecision.of(facts);
    if (naming == ColumnNameHint.OWN_KEY && !whole.searched()) {
      whole =
          sharedKeys(column, facts.counts())
              .map(evidence -> KeyDecision.open(KeyColumnStatus.UNDECIDED, evidence))
              .orElse(whole);
    } else if (whole.standing() == KeyColumnStatus.UNDECIDED) {
      whole = byNearerPeople(column, facts).orElse(whole);
    }
    KindDecision split = new KindDecision(whole, List.of(), List.of());
    List<String> narrower = List.of();
    RowKinds kinds = RowKinds.bestFor(column.name, allKinds).orElse(null);
    if (kinds != null
        && facts.counts().values() > 0
        && naming != ColumnNameHint.OWN_KEY
        && maySplit(column, kinds)) {
      split =
          KindDecision.of(
              split.decision(), kinds.column(), kinds.describes(column.name), each(column, kinds));
      if (split.people().isEmpty()
          && kinds.rows().size() > 1
          && candidates.stream()
              .noneMatch(other -> other.index != column.index && kinds.describes(other.name))) {
        narrower =
            kinds.rows().keySet().stream()
                .filter(kinds::isSubject)
                .filter(RowKinds::canShow)
                .toList();
      }
    }
    if (naming == ColumnNameHint.OTHER_TABLE && !split.decision().searched()) {
      TableShape named = source.names().namedBy(table, column.name).orElseThrow();
      survey.noteLater(table, column.name, whole, named, suspected || facts.counts().erased() > 0);
      return;
    }
    String kindColumn = kinds == null ? "" : kinds.column();
    KeyDecision decision = suspected ? split.decision().withKeyOutsideSample() : split.decision();
    List<Map<String, String>> someRows =
        narrower.stream().map(kind -> Map.of(kindColumn, kind)).toList();
    if (naming == ColumnNameHint.NOTHING
        && decision.standing() == KeyColumnStatus.UNDECIDED
        && split.people().isEmpty()
        && someRows.isEmpty()) {
      someRows =
          FieldRows.of(table, rows, column.index)
              .map(fields -> fields.withKeys(column.index, people))
              .orElse(List.of());
    }
    survey.note(
        table,
        column.name,
        decision,
        split.people().stream().map(kind -> Map.of(kindColumn, kind)).toList(),
        someRows);
    if (!split.others().isEmpty()) {
      Set<Long> others = split.others().stream().map(survey::kindFingerprint).collect(toSet());
      survey.rule(table, column.name, new Ruling(true, kindColumn, others));
    } else if (split.decision().searched() != (column.role == Role.OPEN)) {
      survey.rule(table, column.name, column.role == Role.OPEN ? Ruling.SKIPPED : Ruling.SEARCHED);
    }
  }

  private List<Kind> each(Candidate column, RowKinds kinds) throws SQLException {
    List<Kind> each = new ArrayList<>();
    for (Map.Entry<String, List<Row>> kind : kinds.rows().entrySet()) {
      String value = kind.getKey();
      // In key-value rows, each key is as good as a column of that name.
      boolean measure = kinds.describes(column.name) && NameHeuristics.isMeasure(value);
      ColumnNameHint naming =
          measure && column.naming == ColumnNameHint.NOTHING
              ? ColumnNameHint.MEASURE
              : column.naming;
      Facts facts = facts(column, naming, kind.getValue(), OwnTransactions.Counts.NONE);
      each.add(new Kind(value, names(kinds, value), facts, KeyDecision.of(facts)));
    }
    return each;
  }

  private Names names(RowKinds kinds, String value) {
    if (kinds.isSubject(value)) {
      // A nearer table of users may have people of its own, or be a copy of the subject's.
      return source.names().kindLeadsAwayFrom(subject, table, value)
          ? Names.NOTHING
          : Names.SUBJECT;
    }
    return source.names().namedByKind(table, value).isPresent() ? Names.OTHER_TABLE : Names.NOTHING;
  }

  private boolean maySplit(Candidate column, RowKinds kinds) {
    return people.form() != KeyForm.UUID
        && switch (column.naming) {
          case SOME_KEY, NOTHING -> true;
          case MEASURE, OWN_KEY -> false;
          case SUBJECT, QUALIFIED, OTHER_TABLE ->
              kinds.describes(column.name)
                  && kinds.rows().keySet().stream()
                      .anyMatch(value -> names(kinds, value) != Names.NOTHING);
        };
  }

  private Facts facts(
      Candidate column, ColumnNameHint naming, List<Row> some, OwnTransactions.Counts transactions)
      throws SQLException {
    TableShape named =
        naming == ColumnNameHint.OTHER_TABLE
            ? source.names().namedBy(table, column.name).orElse(null)
            : null;
    boolean number = table.columns().get(column.index).type() == Column.Type.NUMBER;
    ValueCounts counts =
        ValueCounts.of(some, column.index, people, named == null ? 0 : source.highestKey(named));
    return new Facts(
        naming,
        number == (people.form() == KeyForm.NUMBER),
        counts,
        LabelCounts.of(some, column.index, column.labels.label(), people),
        transactions,
        candidates.stream().anyMatch(other -> outdoes(other, column)),
        nameSuffices(counts),
        source.names().keyedBy(table, column.name).isPresent());
  }

  /** Another source may have users of its own, who are numbered from 1 as well. */
  private boolean nameSuffices(ValueCounts counts) {
    String home = table.name().source() + ".";
    return subject.table().text().regionMatches(true, 0, home, 0, home.length())
        || !people.areSmallNumbers()
        || people.endWith(counts.highest(), counts.distinct());
  }

  /** Two sequences that run in step look alike, so the evidence goes to the likelier column. */
  private static boolean outdoes(Candidate other, Candidate column) {
    boolean likelier = other.role == Role.DECLARED || other.naming.compareTo(column.naming) <= 0;
    boolean sameLabels =
        column.labels.people() == 0
            || (other.labels.label() == column.labels.label()
                && other.labels.people() >= column.labels.people());
    return other.index != column.index
        && likelier
        && sameLabels
        && other.transactions.withKey() >= column.transactions.withKey();
  }

  /**
   * A primary key that the server numbers is the table's own, and so is any such {@code id}. So is
   * one that is short for the table, if another column says whose row it is.
   */
  private ColumnNameHint namingByData(Candidate column) throws SQLException {
    if (column.role == Role.OWN_KEY) {
      return extendsSubject() || isBorrowed(column)
          ? ColumnNameHint.SOME_KEY
          : ColumnNameHint.OWN_KEY;
    }
    boolean wholeKey = table.key().equals(List.of(column.name));
    if (table.columns().get(column.index).type() == Column.Type.NUMBER
        && !column.naming.namesSubject()
        && (wholeKey || NameHeuristics.isNamedLikeOwnKey(table, column.name))
        && isGenerated(column)) {
      return ColumnNameHint.OWN_KEY;
    }
    if (wholeKey
        && !column.naming.namesSubject()
        && NameHeuristics.contracts(table, column.name)
        && candidates.stream()
            .anyMatch(other -> other.index != column.index && saysWhoseRow(other))) {
      return ColumnNameHint.OWN_KEY;
    }
    // That a primary key is named like a key says nothing.
    return wholeKey && column.naming == ColumnNameHint.SOME_KEY
        ? ColumnNameHint.NOTHING
        : column.naming;
  }

  /** The {@code id} of a {@code user_profile} that has no {@code user_id} may be the user's. */
  private boolean extendsSubject() {
    String name = NameHeuristics.words(table.name().table());
    return NameHeuristics.nounsOf(subject).stream().anyMatch(noun -> name.startsWith(noun + "_"))
        && candidates.stream()
            .noneMatch(other -> other.role == Role.DECLARED || other.naming.namesSubject());
  }

  /**
   * So may an {@code id} that the application sets, where it leaves the people's keys to the
   * server. It takes that number from somewhere, so it does not matter where the values end.
   */
  private boolean isBorrowed(Candidate column) throws SQLException {
    return people.areNumbered()
        && people.form() == KeyForm.NUMBER
        && !rows.isEmpty()
        && mayBeKeyedByPeople()
        && !isGenerated(column);
  }

  /** The evidence, if there is any, that what looks like the table's own key is a person's. */
  private Optional<String> sharedKeys(Candidate column, ValueCounts counts) throws SQLException {
    if (PointerSurvey.keyLeadsTo(subject, source, table, column.name)) {
      return Optional.of("the subject's key is a foreign key to it");
    }
    SharedKeys numbers = new SharedKeys(people, table, column.index, sample);
    Optional<String> asSource =
        roles.holdsPeople(table.name()) ? Optional.empty() : numbers.asTheirSource(source);
    return asSource.isPresent() || !mayBeKeyedByPeople()
        ? asSource
        : numbers.asOneRowEach(counts, column.role == Role.OWN_KEY, isGenerated(column));
  }

  /** Explains a column that fits this subject badly by the people of its own source. */
  private Optional<KeyDecision> byNearerPeople(Candidate column, Facts facts) {
    ValueCounts counts = facts.counts();
    if (column.naming.namesSubject()
        || column.labels.people() > 0
        || counts.unique() > 0
        || counts.keys() * 3 > counts.distinct() * 2) {
      return Optional.empty();
    }
    Column shape = table.columns().get(column.index);
    return nearer.stream()
        .filter(others -> roles.of(others.subject(), table, shape) == Role.OPEN)
        .filter(others -> others.accountFor(ValueCounts.of(rows, column.index, others, 0)))
        .findFirst()
        .map(
            others ->
                new KeyDecision(
                    KeyColumnStatus.EXPLAINED,
                    false,
                    "its values are the keys of %s, in its own source"
                        .formatted(others.subject().table())));
  }

  private boolean mayBeKeyedByPeople() {
    return people.areMany()
        && !roles.holdsPeople(table.name())
        && candidates.stream().noneMatch(this::saysWhoseRow)
        && !PointerSurvey.leadsTo(subject, roles, source, table);
  }

  /** Whether it is declared or named like a person's key, and most rows have one in it. */
  private boolean saysWhoseRow(Candidate column) {
    boolean likely =
        column.role == Role.DECLARED
            || (column.role == Role.OPEN && column.naming.compareTo(ColumnNameHint.NOTHING) < 0);
    return likely
        && rows.stream().filter(row -> people.has(row.get(column.index))).count() * 2 > rows.size();
  }

  /** A sequence that is behind the column's values is not where they came from. */
  private boolean isGenerated(Candidate column) throws SQLException {
    Numbering numbering = source.numbering(table, column.name);
    long last = numbering.last().orElse(Long.MAX_VALUE);
    return numbering.generated()
        && rows.stream()
            .noneMatch(row -> row.get(column.index) instanceof Number id && id.longValue() > last);
  }

  private boolean mayHoldKeys(Column column) {
    return switch (people.form()) {
      case NUMBER -> column.type() != Column.Type.BINARY;
      case UUID -> column.type() != Column.Type.NUMBER;
      case ANY -> true;
    };
  }

  private ColumnNameHint naming(int index) {
    Column column = table.columns().get(index);
    boolean scalar =
        column.type() == Column.Type.NUMBER
            && rows.stream().anyMatch(row -> row.get(index) instanceof Number);
    ColumnNameHint naming = source.names().naming(subject, table, column.name(), scalar);
    return naming == ColumnNameHint.OTHER_TABLE
            && source
                .names()
                .namedBy(table, column.name())
                .filter(this::isKeyedByPeople)
                .isPresent()
        ? ColumnNameHint.SOME_KEY
        : naming;
  }

  /** If the key of {@code authors} refers to the subject, so does an {@code author_id}. */
  private boolean isKeyedByPeople(TableShape other) {
    String key = other.key().get(0);
    return roles.of(subject, other, other.columns().get(other.indexOf(key))) == Role.DECLARED
        && subject.references().stream()
            .noneMatch(one -> one.via() != null && one.column().matches(other.name(), key));
  }

  /** In the subject's own table, a person's identifiers stand beside every value of theirs. */
  private LabelCounts labels(int index) {
    LabelCounts labels = LabelCounts.best(rows, index, people);
    return labels.label() >= 0
            && table.is(subject.table())
            && SubjectDeclarations.identifyingColumns(subject)
                .anyMatch(own -> table.indexOf(own) == labels.label())
        ? LabelCounts.NONE
        : labels;
  }

  private void note(Candidate column, KeyColumnStatus standing, String evidence) {
    survey.note(
        table, column.name, new KeyDecision(standing, false, evidence), List.of(), List.of());
  }
}
