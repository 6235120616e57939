package io.afterimage.detector.request;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.core.Json;
import io.afterimage.core.Rejection;
import io.afterimage.detector.subject.CellValues;
import io.afterimage.detector.subject.KnownValue;
import io.afterimage.detector.subject.SubjectDeclarations;
import io.afterimage.detector.subject.SubjectFingerprinter;
import io.afterimage.detector.sweep.AccountSearch.Wanted;
import io.afterimage.rules.Identifier;
import io.afterimage.rules.IdentifierKind;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.Subject;
import java.math.BigInteger;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A request that has been checked, with its identifiers already turned into fingerprints. */
public final class CheckedRequest {
  private static final int LONGEST_KEY = 320;
  private static final int LONGEST_TEXT = 2000;
  private static final int MOST_VALUES = 100;
  private static final Set<Class<?>> KEY_TYPES =
      Set.of(String.class, Integer.class, Long.class, BigInteger.class);

  final Subject subject;
  final List<KnownValue> values = new ArrayList<>();

  /** The names of the identifiers that it gives with no value, or an empty one. */
  final Set<String> empty = new HashSet<>();

  final boolean completed;
  final @Nullable String requestedBy;
  final @Nullable String reason;
  boolean isPerson = true;
  @Nullable String key;

  /** The surest of its identifiers, if it has any. */
  final @Nullable Wanted clue;

  /** Whether the clue is to give the key. */
  final boolean seeksAccount;

  /** The subject's table was read for the key, and so a null {@link #ownRow} means no account. */
  boolean ownTableRead;

  @Nullable List<KnownValue> ownRow;
  boolean ownRowMarked;
  @Nullable Instant erasedAt;

  CheckedRequest(ErasureRequest request, Ownership ownership, SubjectFingerprinter fingerprinter) {
    subject = subjectNamed(request.subject(), ownership);
    key = keyOf(request.key());
    completed = Boolean.TRUE.equals(request.completed());
    requestedBy = limited("requested_by", request.requestedBy());
    reason = limited("reason", request.reason());
    ListMultimap<IdentifierKind, String> usable = ArrayListMultimap.create();
    requireNonNullElse(request.identifiers(), Map.<String, List<String>>of())
        .forEach((name, given) -> add(name, given, fingerprinter, usable));
    // Whoever only wants a check must not have an account deleted.
    seeksAccount = key == null && !completed && !Boolean.TRUE.equals(request.guest());
    clue = Wanted.surest(usable::get).orElse(null);
    if (key == null && values.isEmpty()) {
      throw Rejection.invalid("Give the subject's key, or at least one of the identifiers.");
    }
  }

  /** As the subject's table would spell it. It may be personal. */
  public @Nullable String key() {
    return key;
  }

  /** Adds to the timeline when the person was erased, if that was before the request. */
  @CanIgnoreReturnValue
  public CheckedRequest erasedAt(@Nullable Instant time) {
    erasedAt = time;
    return this;
  }

  static Subject subjectNamed(String name, Ownership ownership) {
    Subject subject = ownership.subjects().get(name);
    if (subject == null) {
      String names = String.join(", ", ownership.subjects().keySet());
      throw Rejection.invalid(
          names.isEmpty()
              ? "The ownership file declares no subject. Add one under subjects."
              : "subject is not in the ownership file; it has " + names + ".");
    }
    return subject;
  }

  private void add(
      String name,
      List<String> given,
      SubjectFingerprinter fingerprinter,
      ListMultimap<IdentifierKind, String> usable) {
    List<Identifier> named = SubjectDeclarations.identifiersCalled(subject, name);
    if (named.isEmpty()) {
      String names =
          SubjectDeclarations.identifiersOf(subject)
              .map(Identifier::name)
              .distinct()
              .collect(joining(", "));
      throw Rejection.invalid(
          "identifiers has a name that %s does not declare; it has %s."
              .formatted(subject.name(), names));
    }
    Identifier identifier = named.get(0);
    if (given.isEmpty() || given.stream().anyMatch(String::isBlank)) {
      empty.add(identifier.name());
    }
    for (String value : given) {
      if (value.length() > LONGEST_TEXT) {
        throw Rejection.invalid(
            "A value of " + identifier.name() + " is longer than " + LONGEST_TEXT + " characters.");
      }
      List<KnownValue> known = fingerprinter.asSurestKind(subject, named, value);
      if (known.isEmpty() && !CellValues.isCleared(subject, value)) {
        String kinds =
            named.stream().map(one -> Json.word(one.kind())).distinct().collect(joining(" or "));
        throw Rejection.invalid(
            "A value of %s cannot be a person's %s. Correct it, or leave it out."
                .formatted(identifier.name(), kinds));
      }
      values.addAll(known);
      if (!known.isEmpty()) {
        usable.put(known.get(0).kind(), value);
      }
      if (values.size() > MOST_VALUES) {
        throw Rejection.invalid("One request takes at most " + MOST_VALUES + " identifiers.");
      }
    }
  }

  private static @Nullable String keyOf(@Nullable Object given) {
    if (given == null) {
      return null;
    }
    String text = given.toString().strip();
    if (!KEY_TYPES.contains(given.getClass())
        || text.isEmpty()
        || text.length() > LONGEST_KEY
        || CharMatcher.javaIsoControl().matchesAnyOf(text)) {
      throw Rejection.invalid(
          "key must be a whole number, or one line of 1 to %s characters. For a guest, leave it out."
              .formatted(LONGEST_KEY));
    }
    return text;
  }

  private static @Nullable String limited(String field, @Nullable String text) {
    if (text != null && text.length() > LONGEST_TEXT) {
      throw Rejection.invalid(field + " is longer than " + LONGEST_TEXT + " characters.");
    }
    return text;
  }
}
