package io.afterimage.detector.residue;

import static java.util.Objects.requireNonNull;

import io.afterimage.detector.erasure.Erasure;
import io.afterimage.detector.erasure.ErasureEditor;
import io.afterimage.detector.erasure.ErasureIndex;
import io.afterimage.detector.erasure.Stage;
import io.afterimage.detector.inspect.Grade;
import io.afterimage.detector.inspect.RowContents.LivingValue;
import io.afterimage.detector.inspect.SharedValues;
import io.afterimage.detector.subject.KnownValue;
import io.afterimage.detector.subject.LaterAccount;
import io.afterimage.detector.subject.SubjectRowReader;
import io.afterimage.detector.subject.TableLayout;
import io.afterimage.rules.IdentifierKind;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;

/**
 * Decides what it means when a subject's table gets an erased person's e-mail or phone under
 * another key: the value has passed to a living subject, or somebody has made a {@link
 * LaterAccount#RECREATED} copy of the person.
 */
final class LaterAccounts {
  private record Taken(
      Erasure erasure, KnownValue value, SubjectRowReader rows, long key, List<Integer> columns) {
    boolean isEmail() {
      return value.kind() == IdentifierKind.EMAIL;
    }

    /** Whether it is the address that the person's own row had when it left. */
    boolean isLastEmail() {
      return isEmail()
          && value.source() == KnownValue.Source.OWN_ROW
          && value.status() != KnownValue.Status.FORMER;
    }
  }

  private final ErasureIndex index;
  private final SharedValues shared;
  private final ResidueReporter reporter;

  LaterAccounts(ErasureIndex index, SharedValues shared, ResidueReporter reporter) {
    this.index = index;
    this.shared = shared;
    this.reporter = reporter;
  }

  /**
   * Takes a write of a row that has these values. If it returns true, the row is a {@link
   * LaterAccount}, and must be inspected again.
   *
   * @param isPastFence whether the write came after a watched erasure's verification began
   */
  boolean onWrite(
      ErasureEditor editor,
      Change change,
      TableLayout layout,
      List<LivingValue> values,
      Predicate<Erasure> isPastFence) {
    Predicate<Erasure> left =
        erasure ->
            erasure.stage().isWatched()
                ? isPastFence.test(erasure) || erasure.rowDeleted()
                : erasure.stage() == Stage.PROCESSING || erasure.rowDeleted();
    List<Taken> taken = new ArrayList<>();
    for (LivingValue value : values) {
      if (change.wroteAny(value.columns()) && layout.isReassignable(value.columns())) {
        taken.addAll(takenBy(editor, requireNonNull(change.after()), layout, value, left));
      }
    }
    boolean email = taken.stream().anyMatch(Taken::isEmail);
    boolean recreated = email && isNotByOwner(change, layout);
    for (Taken one : taken) {
      Erasure erasure = one.erasure();
      if (one.isLastEmail()) {
        editor.keys().onEmailUnderNewKey(erasure, change, one.rows());
      }
      if (one.isEmail() && (recreated || erasure.stage() != Stage.PENDING)) {
        LaterAccount account = recreated ? LaterAccount.RECREATED : LaterAccount.RETURNED;
        editor.values().gather(erasure, List.of(account.link(layout.place(), one.key())));
      }
      if (recreated
          && (shared.provesNothingInTransaction(erasure, one.value())
              || !shared.isKnown(erasure.subject(), editor.lastSweep()))) {
        // A sweep may have read this very row ahead of the stream, and taken it for a living one.
        // If it is still running, it may not have stored that yet.
        editor.sweepAgain(erasure);
      } else if (!recreated
          && !shared.provedNothingBefore(erasure, one.value())
          && one.value().status() == KnownValue.Status.CURRENT
          && (erasure.stage().isWatched()
              ? isPastFence.test(erasure)
              : erasure.stage() == Stage.PROCESSING)) {
        editor.values().markReassigned(erasure, one.value());
        reporter.reportReuse(
            editor.transaction(), erasure, one.value(), layout, change, one.columns());
      }
    }
    return email;
  }

  /**
   * Whoever dismisses the finding of a recreated row says that the person did come back. Returns
   * whether that has just been put in force.
   */
  boolean acceptIfDismissed(ErasureEditor editor, Erasure erasure, ResidueLocation location) {
    String table = location.place().name();
    List<KnownValue> accounts =
        recreatedIn(location.place(), erasure).stream()
            .map(
                link ->
                    LaterAccount.RETURNED.link(
                        table, LaterAccount.RECREATED.convert(link.canonical())))
            .filter(link -> erasure.valueWith(link.canonical()) == null)
            .toList();
    if (accounts.isEmpty()
        || !reporter.isDismissed(editor.transaction().sql(), erasure, location.place())) {
      return false;
    }
    editor.values().gather(erasure, accounts);
    location.rows(Grade.SURE).stream()
        .filter(row -> !row.match().byKey())
        .flatMap(row -> row.match().signs().stream())
        .map(erasure::valueWith)
        .filter(Objects::nonNull)
        .filter(KnownValue::isReassignable)
        .toList()
        .forEach(value -> editor.values().markReassigned(erasure, value));
    return true;
  }

  static List<KnownValue> recreatedIn(Place place, Erasure erasure) {
    return erasure.values().stream()
        .filter(value -> LaterAccount.RECREATED.isLinkIn(place.name(), value))
        .toList();
  }

  private List<Taken> takenBy(
      ErasureEditor editor,
      Row row,
      TableLayout layout,
      LivingValue living,
      Predicate<Erasure> left) {
    SubjectRowReader rows =
        layout.subjects().stream()
            .filter(reader -> reader.subject().name().equals(living.subject()))
            .findFirst()
            .orElseThrow();
    long key = rows.keyFingerprint(row);
    long fingerprint = living.fingerprints().get(0);
    List<Taken> taken = new ArrayList<>();
    for (int number : index.identifiers().ids(fingerprint, ErasureIndex.EMAIL_CROWD)) {
      Erasure erasure = editor.getOpened(number).filter(left).orElse(null);
      KnownValue value = erasure == null ? null : erasure.valueWith(fingerprint);
      if (erasure != null
          && value != null
          && erasure.subject().equals(living.subject())
          && erasure.valueWith(key) == null
          && !erasure.isOfOtherTenantThan(rows.tenantOf(row))
          && value.source() != KnownValue.Source.UNSURE_COLUMN
          && value.status() != KnownValue.Status.REASSIGNED) {
        taken.add(new Taken(erasure, value, rows, key, living.columns()));
      }
    }
    return taken;
  }

  /** False also if the table has no owner, or if the evidence does not rule the owner out. */
  private static boolean isNotByOwner(Change change, TableLayout layout) {
    List<String> suspects = change.origin().writerUnder(layout.ownership()).suspects();
    return !suspects.isEmpty() && layout.owner() != null && !suspects.contains(layout.owner());
  }
}
