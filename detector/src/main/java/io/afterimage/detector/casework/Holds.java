package io.afterimage.detector.casework;

import com.google.common.collect.ListMultimap;
import io.afterimage.detector.Applicant;
import io.afterimage.detector.Erasures;
import io.afterimage.detector.SubjectKeys;
import io.afterimage.detector.erasure.Edits;
import io.afterimage.detector.erasure.Erasure;
import io.afterimage.detector.erasure.Lifecycle;
import io.afterimage.detector.erasure.Stage;
import io.afterimage.detector.erasure.State;
import io.afterimage.detector.erasure.Trigger;
import io.afterimage.detector.history.Deed;
import io.afterimage.detector.history.History;
import io.afterimage.detector.task.Tasks;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.Rejection;
import io.afterimage.tracker.store.Page;
import io.afterimage.tracker.store.Transaction;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/**
 * Legal holds. While one stands, the person's erasure does not start or go on to verification, and
 * no task is handed out.
 */
public final class Holds implements Lifecycle.Gate {
  private static final Duration LONGEST = Duration.ofDays(36_500);

  /**
   * Whom to hold: {@code subject} and {@code key}, which need no erasure yet, or {@code erasure}.
   *
   * @param key text or a whole number
   */
  public record HoldRequest(
      @Nullable String subject,
      @Nullable Object key,
      @Nullable String erasure,
      String reason,
      @Nullable Instant until) {}

  private final Desk desk;
  private final HoldTable table;
  private final Cases cases;
  private final Tasks tasks;
  private final SubjectKeys keys;

  public Holds(Desk desk, Cases cases, Tasks tasks) {
    this.desk = desk;
    this.cases = cases;
    this.tasks = tasks;
    keys = new SubjectKeys(desk.workshop());
    table = new HoldTable(desk.tracker().keyring());
  }

  @Override
  public List<String> objections(Handle sql, Erasure erasure, State next) {
    return erasure.trigger() == Trigger.IMPORT
        ? List.of()
        : on(sql, erasure).stream()
            .map(
                hold ->
                    "It is under the legal hold " + hold.id() + ", placed by " + hold.by() + ".")
            .toList();
  }

  /** Records the holds that were there before the erasure. */
  public void onStage(Transaction transaction, Erasure erasure, @Nullable Stage from) {
    if (from == null && erasure.stage() == Stage.PENDING) {
      on(transaction.sql(), erasure)
          .forEach(
              hold ->
                  desk.history()
                      .add(
                          transaction,
                          new Deed(erasure, "held", hold.id(), hold.by(), hold.reason())));
    }
  }

  public List<Hold> on(Handle sql, Erasure erasure) {
    return table.on(sql, erasure);
  }

  /** By the erasure's number. */
  public ListMultimap<Integer, Hold> onAll(Handle sql, List<Erasure> erasures) {
    return table.onAll(sql, erasures);
  }

  /** Oldest first. */
  public Page<Hold> list(int limit, @Nullable String after) {
    long last = after == null ? 0 : Page.sequence(after);
    return Page.of(
            desk.store().read(sql -> table.after(sql, last, limit + 1)),
            limit,
            stored -> String.valueOf(stored.seq()))
        .map(HoldTable.Stored::hold);
  }

  public Hold place(HoldRequest request, String by) {
    String reason = History.checked(request.reason());
    Instant until = request.until();
    Function<Edits, Erasure> whom = personOf(request);
    return desk.edit(
        edits -> {
          Transaction transaction = edits.transaction();
          if (until != null
              && (!until.isAfter(transaction.now())
                  || until.isAfter(transaction.now().plus(LONGEST)))) {
            throw invalid(
                "until must lie in the next 100 years; leave it out for a hold that lasts until it is released.");
          }
          Erasure person = whom.apply(edits);
          long link =
              person
                  .link()
                  .orElseThrow(
                      () ->
                          new Rejection(
                              Rejection.Reason.CONFLICT,
                              "This guest's erasure is over, so there is nothing to hold."));
          String key =
              person.shownKey(desk.tracker().keyring(), desk.tracker().rowKeys()).orElse(null);
          Hold hold =
              table.insert(
                  transaction,
                  link,
                  id -> new Hold(id, person.subject(), key, by, reason, transaction.now(), until));
          Optional<Erasure> erasure = edits.find(link);
          desk.history()
              .add(transaction, new Deed(erasure.orElse(null), "held", hold.id(), by, reason));
          erasure.ifPresent(held -> tasks.withhold(transaction, held, true));
          return hold;
        });
  }

  public Hold release(String id, String by, String reason) {
    String why = History.checked(reason);
    return desk.edit(
        edits -> {
          HoldTable.Stored stored =
              table
                  .get(edits.transaction().sql(), id)
                  .orElseThrow(
                      () ->
                          new Rejection(
                              Rejection.Reason.NOT_FOUND,
                              "No hold with this id stands. Ids look like hold-3."));
          end(edits, stored, by, why);
          return stored.hold();
        });
  }

  /** Returns whether any had run out. */
  boolean endLapsed() {
    boolean any = desk.anyDue("legal_hold");
    if (any) {
      desk.workshop()
          .edit(
              edits ->
                  table
                      .due(edits.transaction())
                      .forEach(stored -> end(edits, stored, null, "Its time ran out.")));
    }
    return any;
  }

  private void end(Edits edits, HoldTable.Stored stored, @Nullable String by, String why) {
    Transaction transaction = edits.transaction();
    table.delete(transaction, stored);
    Optional<Erasure> erasure = edits.find(stored.link());
    desk.history()
        .add(
            transaction,
            new Deed(erasure.orElse(null), "hold_released", stored.hold().id(), by, why));
    erasure
        .filter(freed -> on(transaction.sql(), freed).isEmpty())
        .ifPresent(
            freed -> {
              tasks.withhold(transaction, freed, false);
              cases.freed(edits, freed);
            });
  }

  /** It may ask a source, so it comes before the transaction. */
  private Function<Edits, Erasure> personOf(HoldRequest request) {
    if (request.erasure() != null && request.subject() == null && request.key() == null) {
      String id = request.erasure();
      return edits -> Erasures.existing(edits, id);
    }
    String key = Applicant.keyOf(request.key());
    if (request.erasure() != null || request.subject() == null || key == null) {
      throw invalid("Give subject and key, or else erasure.");
    }
    Subject subject = Applicant.subjectNamed(request.subject(), desk.ownership());
    String spelt = keys.spell(subject, key);
    return edits -> desk.workshop().lifecycle().draft(subject, spelt, Trigger.API);
  }

  private static Rejection invalid(String message) {
    return new Rejection(Rejection.Reason.INVALID, message);
  }
}
