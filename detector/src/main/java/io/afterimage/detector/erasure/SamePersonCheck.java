package io.afterimage.detector.erasure;

import io.afterimage.detector.subject.KnownValue;
import io.afterimage.detector.subject.SubjectFingerprinter;
import io.afterimage.rules.IdentifierKind;
import io.afterimage.rules.Subject;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Tells by their identifiers whether two rows of a subject's table are one person's. */
public final class SamePersonCheck {
  /** The name of the link that {@link #link} makes. */
  static final String NAME = "(likeness)";

  /** The surest first. */
  private static final List<Set<IdentifierKind>> RANKS =
      List.of(
          Set.of(IdentifierKind.EMAIL),
          Set.of(IdentifierKind.PHONE, IdentifierKind.TOKEN),
          Set.of(IdentifierKind.NAME));

  private SamePersonCheck() {}

  /**
   * Whether they share none of the surest identifiers that both have. If they have no kind in
   * common, nothing says that they differ.
   */
  public static boolean areOthers(List<KnownValue> these, List<KnownValue> those) {
    return surestOfBoth(these, those)
        .filter(
            kinds ->
                Collections.disjoint(fingerprintsOf(these, kinds), fingerprintsOf(those, kinds)))
        .isPresent();
  }

  /**
   * Whether the person's own row had identifiers, and this row has none of their kinds, as in the
   * first step of a sign-up. Nothing then tells whose it is.
   */
  public static boolean isBlank(List<KnownValue> person, List<KnownValue> row) {
    return !lastOwn(person).isEmpty() && surestOfBoth(person, row).isEmpty();
  }

  /** The identifiers that the person's own row had when it left. */
  static List<KnownValue> lastOwn(List<KnownValue> values) {
    return values.stream()
        .filter(value -> !value.isLink() && !value.isKey())
        .filter(value -> value.source() == KnownValue.Source.OWN_ROW)
        .filter(value -> value.status() != KnownValue.Status.FORMER)
        .toList();
  }

  private static Optional<Set<IdentifierKind>> surestOfBoth(
      List<KnownValue> these, List<KnownValue> those) {
    return RANKS.stream()
        .filter(kinds -> !fingerprintsOf(these, kinds).isEmpty())
        .filter(kinds -> !fingerprintsOf(those, kinds).isEmpty())
        .findFirst();
  }

  /**
   * A link by which to know a person who comes back under a new key, as after REPLACE INTO: their
   * e-mails or, if they have none, all their identifiers.
   */
  static Optional<KnownValue> link(
      Subject subject, List<KnownValue> values, SubjectFingerprinter fingerprinter) {
    List<KnownValue> identifying =
        values.stream().filter(value -> value.kind() == IdentifierKind.EMAIL).toList();
    if (identifying.isEmpty()) {
      identifying = values.stream().filter(value -> !value.isLink()).toList();
    }
    return identifying.isEmpty()
        ? Optional.empty()
        : Optional.of(fingerprinter.digest(subject.name(), NAME, identifying));
  }

  private static Set<Long> fingerprintsOf(List<KnownValue> values, Set<IdentifierKind> kinds) {
    return values.stream()
        .filter(value -> !value.isLink() && !value.isKey() && kinds.contains(value.kind()))
        .flatMap(value -> value.fingerprints().asList().stream())
        .collect(Collectors.toSet());
  }
}
