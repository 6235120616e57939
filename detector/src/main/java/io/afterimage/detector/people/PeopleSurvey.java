package io.afterimage.detector.people;

import static java.util.stream.Collectors.joining;

import io.afterimage.rules.ColumnName;
import io.afterimage.rules.Identifier;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.Reference;
import io.afterimage.rules.RowFilter;
import io.afterimage.rules.Subject;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.source.Database;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What a sample of the sources says about people, beyond the ownership file. It holds no row value
 * but the application's own words for a sort of row.
 *
 * @param people the tables that are no subject and could be, likeliest first
 * @param details by table, the contacts, streets and full names of those that hold no subject
 * @param notRead what the survey could not look at, and why, as sentences
 */
public record PeopleSurvey(
    List<People> people,
    List<Uncovered> columns,
    List<RequestRows> requests,
    Map<String, List<Identifier>> details,
    List<String> notRead) {
  public static final Duration USUAL_LIMIT = Duration.ofMinutes(2);
  public static final String NO_SUBJECT = "No subject is declared, so erasures are not checked.";

  /** A sweep reads every table anyway, so its check gives up only where it is stuck. */
  public static final Duration LIMIT_PER_TABLE = Duration.ofMinutes(1);

  private static final int MOST_NAMED = 5;

  /**
   * A table that could hold people.
   *
   * @param subject how it would be declared
   * @param likely whether it is fit to be drafted
   */
  public record People(Subject subject, boolean likely, String evidence) {}

  /** What an unanswered column means for the verdicts of declared subjects. */
  public enum Bearing {
    NONE,
    /** It may hold people's own values, so verdicts name it as not checked. */
    NAMED,
    /** Those values may lie elsewhere too, so nobody is clean. */
    HOLDS_UP
  }

  /**
   * A column that looks personal, and whose values no subject's erasure looks for.
   *
   * @param identifier the column, and the kind of its values
   * @param where in key-value rows, the key's column and the key
   * @param claims the ways in which a declared subject could cover it, likeliest first
   */
  public record Uncovered(
      TableName table,
      Identifier identifier,
      Map<String, String> where,
      String evidence,
      Bearing bearing,
      List<Claim> claims) {
    /** The full name of the column, or of the first of two. */
    public String name() {
      return table + "." + identifier.columns().get(0);
    }

    /** What {@code no_subject} lists to say no to it, and to no other key of the same column. */
    public String listedName() {
      return PersonalField.withKey(name(), where);
    }

    /** Whether it keeps erasures from {@code clean}. */
    public boolean bearsOnVerdict() {
      return bearing == Bearing.HOLDS_UP;
    }
  }

  /** One way for a subject to cover a column. */
  public sealed interface Claim {
    String subject();
  }

  /** It is in the subject's own table. */
  public record OwnIdentifier(String subject) implements Claim {}

  /**
   * It identifies the person whom its row refers to.
   *
   * @param references the entries that say so
   * @param likely whether they are fit to be drafted
   */
  public record ReferredIdentifier(String subject, List<Reference> references, boolean likely)
      implements Claim {}

  /**
   * It belongs to the rows of a table between it and the subject's. No reference reaches that far,
   * so the table becomes a subject of its own.
   *
   * @param name that of the new subject
   * @param key its table and key
   */
  public record ThroughTable(String subject, String name, ColumnName key, Reference reference)
      implements Claim {}

  /** It copies one of the subject's identifiers. */
  public record CopyOf(String subject, String identifier) implements Claim {}

  /** Rows that record privacy requests, and the columns in which they keep the person's e-mail. */
  public record RequestRows(TableName table, RowFilter where, List<String> columns) {}

  /** Samples the sources now, for at most about {@code limit}, and keeps nothing. */
  public static PeopleSurvey of(
      Map<String, Database> databases, Ownership ownership, Duration limit) {
    try (PeopleSampleReader samples = new PeopleSampleReader(databases, tables -> limit)) {
      return new PeopleSurveyor(samples, ownership).survey();
    }
  }

  /**
   * What is open about the declared subjects' identifiers.
   *
   * @param columns those that hold verdicts up, or that verdicts name
   * @param unchecked by source, why some of its tables were not looked at
   */
  public record Check(List<Uncovered> columns, Map<String, String> unchecked) {}

  /** The check that each sweep makes. It may take {@code perTable} for each table there is. */
  public static Check check(
      Map<String, Database> databases, Ownership ownership, Duration perTable) {
    if (ownership.subjects().isEmpty()) {
      return new Check(List.of(), Map.of());
    }
    try (PeopleSampleReader samples = new PeopleSampleReader(databases, perTable::multipliedBy)) {
      return check(samples, ownership);
    }
  }

  static Check check(Samples samples, Ownership ownership) {
    List<Uncovered> columns = PeopleSurveyor.columnsConcerningVerdicts(samples, ownership);
    Map<String, String> unchecked = new TreeMap<>();
    UnnameableContacts.in(samples, ownership)
        .forEach(one -> unchecked.putIfAbsent(one.table().name().source(), one.inWords()));
    unchecked.putAll(samples.unchecked());
    return new Check(columns, unchecked);
  }

  public List<People> likelyPeople() {
    return people.stream().filter(People::likely).toList();
  }

  /** The references with identifiers that a declared subject seems to lack. */
  public List<Reference> likelyReferences(String subject) {
    return columns.stream()
        .flatMap(column -> column.claims().stream())
        .flatMap(
            claim ->
                claim instanceof ReferredIdentifier referred
                        && referred.likely()
                        && referred.subject().equals(subject)
                    ? referred.references().stream()
                    : Stream.empty())
        .distinct()
        .toList();
  }

  /** A sentence that names the likeliest tables, for whoever has declared no subject. */
  public String candidates() {
    if (people.isEmpty()) {
      return notRead.isEmpty()
          ? "No table looks like people."
          : "No table that could be read looks like people.";
    }
    return people.stream()
        .limit(MOST_NAMED)
        .map(each -> each.subject().table().text())
        .collect(
            joining(
                ", ",
                "These could be people: ",
                people.size() > MOST_NAMED
                    ? " and " + (people.size() - MOST_NAMED) + " more."
                    : "."));
  }
}
