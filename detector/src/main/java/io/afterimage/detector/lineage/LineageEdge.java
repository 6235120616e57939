package io.afterimage.detector.lineage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Comparators;
import com.google.common.hash.Hashing;
import io.afterimage.detector.subject.SubjectDeclarations;
import io.afterimage.rules.ErasedWhen;
import io.afterimage.rules.NamePattern;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.Subject;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.registry.StoredOrigin;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A column that was seen to hold a subject's identifier or key.
 *
 * @param from the full name of the subject's column
 * @param identifier the name of the identifier that it copies; null if it holds the key
 * @param evidence why that is believed, as a phrase with no row value in it
 * @param unsure whether the copy was ever seen to be one in which a name may be a namesake's
 * @param authors who was seen to write such values; empty if only a sample showed them
 */
public record LineageEdge(
    String subject,
    String from,
    @Nullable String identifier,
    EdgeTarget to,
    String evidence,
    boolean unsure,
    List<StoredOrigin> authors,
    Instant firstSeen,
    Instant lastSeen) {
  static final int MOST_AUTHORS = 16;

  /** The full name of the column that holds this identifier, or with null the key. */
  public static String origin(Subject subject, @Nullable String identifier) {
    return subject.table() + "." + requireNonNullElse(identifier, subject.key());
  }

  String id() {
    return Hashing.sha256()
        .hashString(subject + "\0" + from + "\0" + (identifier == null) + to, UTF_8)
        .toString();
  }

  LineageEdge seenAgain(LineageEdge later) {
    return new LineageEdge(
        subject,
        from,
        identifier,
        to,
        later.evidence,
        unsure || later.unsure,
        Stream.concat(authors.stream(), later.authors.stream())
            .distinct()
            .limit(MOST_AUTHORS)
            .toList(),
        firstSeen,
        Comparators.max(lastSeen, later.lastSeen));
  }

  /** Whether the subject still has the edge's origin column, and does not ignore its target. */
  boolean holdsFor(Subject rules) {
    return from.equals(origin(rules, identifier))
        && (identifier == null
            || rules.identifiers().stream().anyMatch(own -> own.name().equals(identifier)))
        && !(identifier == null
            ? rules.ignoresKeyIn(to.toString())
            : NamePattern.anyMatches(rules.ignore(), to.toString()));
  }

  /** Whether it takes for a copy what identifies the people of another of these subjects. */
  public boolean leadsToOthers(Collection<Subject> subjects) {
    TableName table = to.table();
    return identifier != null
        && table != null
        && SubjectDeclarations.identifiesOthers(subject, subjects, table, to.column());
  }

  /**
   * Whether the ownership file already says so. A store's copies cannot be listed, only its keys.
   */
  public boolean isDeclaredBy(Subject rules) {
    TableName table = to.table();
    if (table == null) {
      List<String> keys = rules.storeKeys().getOrDefault(to.site(), List.of());
      return identifier == null
          ? keys.stream().anyMatch(key -> new NamePattern(key).matches(to.column()))
          : !keys.isEmpty();
    }
    if (identifier == null) {
      return rules.references().stream()
              .anyMatch(reference -> reference.column().matches(table, to.column()))
          || (rules.erasedWhen() instanceof ErasedWhen.InsertedInto into
              && into.column().matches(table, to.column()));
    }
    return rules.copies().values().stream().anyMatch(to::isAmong)
        || rules.references().stream()
            .filter(reference -> reference.column().table().matches(table))
            .flatMap(
                reference ->
                    Stream.concat(
                        requireNonNullElse(reference.clear(), List.<String>of()).stream(),
                        reference.identifiers().stream().flatMap(own -> own.columns().stream())))
            .anyMatch(column -> new NamePattern(column).matches(to.column()));
  }

  /** Its writers, as this ownership file names them. */
  public List<String> writers(Ownership ownership) {
    return authors.stream()
        .map(author -> author.writerUnder(ownership).name())
        .filter(Objects::nonNull)
        .distinct()
        .toList();
  }
}
