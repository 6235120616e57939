package io.afterimage.rules;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A kind of person who can be erased, and where their data is known to lie.
 *
 * @param table the full name of one table, with no wildcard
 * @param where the rows of the table that are people
 * @param scope the column that tells a person's tenant, if the table serves several
 * @param phoneRegion the ISO 3166 region of numbers stored without a country code
 * @param grace the undo window
 * @param settle the time that clean-up jobs get before verification
 * @param copies known copy columns, by identifier name
 * @param unsureCopies those of the copy columns in which a name may be a namesake's
 * @param storeKeys Redis key patterns or document fields, by store name
 * @param ignore full column names that never match
 * @param notKeys full names of columns and fields that hold no key, and are searched for all else
 */
public record Subject(
    String name,
    NamePattern table,
    String key,
    RowFilter where,
    @Nullable String scope,
    List<Identifier> identifiers,
    @Nullable String phoneRegion,
    @Nullable ErasedWhen erasedWhen,
    List<NamePattern> placeholders,
    Duration grace,
    Duration settle,
    Duration watchFor,
    List<Reference> references,
    Map<String, List<ColumnName>> copies,
    List<ColumnName> unsureCopies,
    Map<String, List<String>> storeKeys,
    List<NamePattern> ignore,
    List<NamePattern> notKeys,
    ErasureProcedure procedure) {
  public static final Duration DEFAULT_SETTLE = Duration.ofMinutes(5);
  public static final Duration DEFAULT_WATCH = Duration.ofDays(3650);

  public Subject withCopies(Map<String, List<ColumnName>> others, List<ColumnName> unsure) {
    return new Subject(
        name,
        table,
        key,
        where,
        scope,
        identifiers,
        phoneRegion,
        erasedWhen,
        placeholders,
        grace,
        settle,
        watchFor,
        references,
        others,
        unsure,
        storeKeys,
        ignore,
        notKeys,
        procedure);
  }

  /** Whether nothing is looked for in the column or field of this full name. */
  public boolean ignores(String name) {
    return NamePattern.anyMatches(ignore, name);
  }

  /** Whether the key is not looked for in the column or field of this full name. */
  public boolean ignoresKeyIn(String name) {
    return ignores(name) || NamePattern.anyMatches(notKeys, name);
  }
}
