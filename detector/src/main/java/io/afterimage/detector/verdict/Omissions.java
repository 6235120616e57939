package io.afterimage.detector.verdict;

import io.afterimage.core.Json;
import io.afterimage.detector.erasure.Erasure;
import io.afterimage.detector.erasure.ErasureState;
import io.afterimage.detector.erasure.IdentifierHistory;
import io.afterimage.detector.inspect.Grade;
import io.afterimage.detector.inspect.ValueHolders;
import io.afterimage.detector.residue.ResidueLocation;
import io.afterimage.detector.residue.ResidueReporter;
import io.afterimage.detector.subject.KnownValue;
import io.afterimage.detector.sweep.CoverageSnapshot;
import io.afterimage.detector.sweep.NotChecked;
import io.afterimage.detector.sweep.NotChecked.Kind;
import io.afterimage.detector.sweep.SweepCoverage;
import io.afterimage.detector.sweep.UnsettledIdentifierCheck;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.finding.Finding;
import io.afterimage.tracker.finding.FindingKind;
import io.afterimage.tracker.finding.FindingState;
import io.afterimage.tracker.ownership.Rulebook;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Names all that was not read, or not used, for one erasure's verdict. */
public final class Omissions {
  private final SweepCoverage sweeps;
  private final ResidueReporter reporter;
  private final ValueHolders holders;
  private final Rulebook rulebook;
  private final IdentifierHistory identifiers;

  public Omissions(
      SweepCoverage sweeps,
      ResidueReporter reporter,
      ValueHolders holders,
      Rulebook rulebook,
      IdentifierHistory identifiers) {
    this.sweeps = sweeps;
    this.reporter = reporter;
    this.holders = holders;
    this.rulebook = rulebook;
    this.identifiers = identifiers;
  }

  /**
   * What was not checked for an erasure that is watched, or whose watch ends in this edit. What
   * prevents clean comes first.
   */
  public List<NotChecked> of(Handle sql, Erasure erasure, List<ResidueLocation> locations) {
    CoverageSnapshot coverage = sweeps.current();
    Ownership ownership = rulebook.ownership();
    return Stream.of(
            unread(erasure, coverage),
            identifiers(erasure).flatMap(value -> setAside(erasure, value)).distinct(),
            identifiers.missedBy(erasure).stream().map(Omissions::declaredLate),
            takenKey(erasure),
            dismissed(sql, erasure, locations),
            coverage.sites().values().stream()
                .filter(site -> site.tried() >= erasure.sweep())
                .flatMap(site -> site.leftOut().stream())
                .filter(
                    one -> !UnsettledIdentifierCheck.isAnswered(one, ownership, erasure.subject())),
            ignored(ownership.subjects().get(erasure.subject())))
        .flatMap(Function.identity())
        .toList();
  }

  /** The names of the identifiers that have a value which is not set aside. */
  public List<String> identifiersUsed(Erasure erasure) {
    boolean judged = erasure.stage().isWatched() || erasure.stage().isOver();
    return identifiers(erasure)
        .filter(value -> !judged || holders.whySetAside(erasure, value).isEmpty())
        .flatMap(erasure::namesOf)
        .distinct()
        .toList();
  }

  private static Stream<KnownValue> identifiers(Erasure erasure) {
    return erasure.valuesUntilNow().stream().filter(value -> !value.isLink() && !value.isKey());
  }

  private static Stream<NotChecked> unread(Erasure erasure, CoverageSnapshot coverage) {
    return erasure.stage().state() == ErasureState.DONE || coverage.tried() < erasure.sweep()
        ? Stream.of()
        : coverage.unreadFor(erasure.sweep()).stream()
            .map(part -> new NotChecked(part.place(), Kind.UNREAD, part.reason()));
  }

  private Stream<NotChecked> setAside(Erasure erasure, KnownValue value) {
    String reason =
        "%s %s is set aside, since %s. It counts only in rows that other signs tie to this person.";
    String which = value.status() == KnownValue.Status.FORMER ? "A former" : "The";
    return holders.whySetAside(erasure, value).stream()
        .map(why -> reason.formatted(which, value.identifier(), why))
        .map(text -> new NotChecked(value.identifier(), Kind.IDENTIFIER, text));
  }

  private static NotChecked declaredLate(String identifier) {
    return new NotChecked(
        identifier,
        Kind.IDENTIFIER,
        "It became an identifier after this erasure had opened, so the person's value is not known.");
  }

  private static Stream<NotChecked> takenKey(Erasure erasure) {
    String reason =
        "The key is set aside, since a new " + erasure.subject() + " has been given it.";
    return erasure.isKeyTaken()
        ? Stream.of(new NotChecked("key", Kind.IDENTIFIER, reason))
        : Stream.of();
  }

  /** A dismissal outlasts its rows, and matters only while they are there. */
  private Stream<NotChecked> dismissed(
      Handle sql, Erasure erasure, List<ResidueLocation> locations) {
    List<Finding> findings = locations.isEmpty() ? List.of() : reporter.unresolved(sql, erasure);
    return findings.stream()
        .filter(finding -> finding.state() == FindingState.DISMISSED)
        .filter(finding -> locations.stream().anyMatch(location -> isOf(finding, location)))
        .map(
            finding ->
                new NotChecked(
                    finding.table(),
                    Kind.DISMISSED,
                    "The %s finding %s (%s) was dismissed by hand, so its rows do not count."
                        .formatted(
                            Json.word(finding.kind()),
                            finding.id(),
                            String.join(", ", finding.columns()))));
  }

  private static boolean isOf(Finding finding, ResidueLocation location) {
    return finding.table().equalsIgnoreCase(location.place().name())
        && location.count(finding.kind() == FindingKind.POSSIBLE_COPY ? Grade.POSSIBLE : Grade.SURE)
            > 0;
  }

  private static Stream<NotChecked> ignored(@Nullable Subject subject) {
    return Stream.ofNullable(subject)
        .flatMap(declared -> declared.ignore().stream())
        .map(
            columns ->
                new NotChecked(
                    columns.text(),
                    Kind.IGNORED,
                    "The ownership file lists it under ignore, so not even identifiers were looked for in it."));
  }
}
