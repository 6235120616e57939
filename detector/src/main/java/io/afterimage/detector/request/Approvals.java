package io.afterimage.detector.request;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import io.afterimage.core.Rejection;
import io.afterimage.core.state.Page;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.core.state.Transaction;
import io.afterimage.detector.erasure.Erasure;
import io.afterimage.detector.erasure.ErasureEditor;
import io.afterimage.detector.erasure.ErasureIndex;
import io.afterimage.detector.erasure.ErasureLifecycle;
import io.afterimage.detector.erasure.ErasureState;
import io.afterimage.detector.erasure.ErasureTable;
import io.afterimage.detector.erasure.Stage;
import io.afterimage.detector.erasure.Trigger;
import io.afterimage.detector.history.History;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/**
 * Keeps back the requests with which a token exceeds its rate, until another token approves them,
 * and likewise the erasures of {@link MassDeletes} and requests that may be for a key's last
 * holder.
 */
public final class Approvals implements ErasureLifecycle.Gate {
  private static final int PAGE = 500;

  /** At most {@code above} requests in any {@code per} need no approval. */
  public record Rate(int above, Duration per) {}

  /** A request that waits, and the token that made it. */
  public record Awaiting(String erasure, String token, Instant openedAt) {}

  private final StateDatabase state;
  private final ErasureLifecycle lifecycle;
  private final ErasureIndex index;
  private final History history;
  private final @Nullable Rate rate;
  private final MassDeletes massDeletes;

  public Approvals(
      StateDatabase state,
      ErasureLifecycle lifecycle,
      ErasureIndex index,
      History history,
      @Nullable Rate rate,
      MassDeletes massDeletes) {
    this.massDeletes = massDeletes;
    this.state = state;
    this.lifecycle = lifecycle;
    this.index = index;
    this.history = history;
    this.rate = rate;
  }

  @Override
  public List<String> objections(Handle sql, Erasure erasure, ErasureState next) {
    String requester = requesterOf(erasure);
    // One that is being opened has no case yet.
    boolean awaits =
        next == ErasureState.PROCESSING
            && (requester != null || massDeletes.mayInclude(erasure))
            && CaseTable.get(sql, erasure.number())
                .map(ErasureCase::awaitsApproval)
                .orElseGet(() -> isNeeded(sql, erasure));
    return awaits ? List.of(why(sql, erasure, requester)) : List.of();
  }

  /** Oldest first. */
  public Page<Awaiting> list(int limit, @Nullable String after) {
    int last = after == null ? 0 : Ints.saturatedCast(Page.sequence(after));
    List<ErasureCase> cases = state.read(sql -> CaseTable.awaitingApproval(sql, last, limit + 1));
    return Page.of(cases, limit, one -> String.valueOf(one.erasure)).map(this::awaiting);
  }

  public long count() {
    return state.read(CaseTable::countAwaitingApproval);
  }

  public void approve(String id, String by, String reason) {
    String why = History.validReason(reason);
    lifecycle.edit(
        editor -> {
          ErasureCase one =
              CaseTable.get(editor.transaction().sql(), editor.existing(id).number())
                  .filter(ErasureCase::awaitsApproval)
                  .orElseThrow(() -> Rejection.conflict("The erasure does not wait for approval."));
          approve(editor, one, by, why);
        });
  }

  /** Approves all that one token asked for, and returns how many they were. */
  public int approveAll(String token, String by, String reason) {
    String why = History.validReason(reason);
    List<Integer> approved = new ArrayList<>();
    for (int after = 0; after >= 0; ) {
      int last = after;
      after =
          lifecycle.editAndGet(
              editor -> {
                List<ErasureCase> page =
                    CaseTable.awaitingApproval(editor.transaction().sql(), last, PAGE);
                for (ErasureCase one : page) {
                  if (token.equals(one.requester)) {
                    approve(editor, one, by, why);
                    approved.add(one.erasure);
                  }
                }
                return page.size() < PAGE ? -1 : page.get(page.size() - 1).erasure;
              });
    }
    return approved.size();
  }

  /** Fills in who asked for an erasure that has just opened, and whether it waits. */
  void onOpened(Transaction transaction, Erasure erasure, ErasureCase one) {
    one.requester = requesterOf(erasure);
    if (erasure.stage() != Stage.PENDING) {
      return;
    }
    if (isNeeded(transaction.sql(), erasure)) {
      keepBack(transaction, erasure, one);
      if (massDeletes.include(erasure) && massDeletes.reportMany(transaction, erasure)) {
        keepBackEarlier(transaction, erasure.subject());
      }
    } else if (wasOvertakenByMassDelete(transaction, erasure)) {
      addToMassDelete(transaction, erasure, one);
    }
  }

  /** One whose transaction spanned two batches opens a moment after those who left next. */
  private boolean wasOvertakenByMassDelete(Transaction transaction, Erasure erasure) {
    long since = transaction.millis() - MassDeletes.SPAN.toMillis();
    return massDeletes.mayInclude(erasure)
        && erasure.isOpenedLate()
        && CaseTable.anySince(transaction.sql(), MassDeletes.REQUESTER, since);
  }

  /** The subject's table has no row left. The caller stores the case. */
  void onEmptied(Transaction transaction, Erasure erasure, ErasureCase one) {
    addToMassDelete(transaction, erasure, one);
    massDeletes.reportEmptied(transaction, erasure);
  }

  /** Of people who are deleted one by one, the first open before it is known how many follow. */
  private void keepBackEarlier(Transaction transaction, String subject) {
    long since = transaction.millis() - MassDeletes.SPAN.toMillis();
    for (ErasureCase one : CaseTable.unrequestedSince(transaction.sql(), since)) {
      Erasure erasure = ErasureTable.get(transaction.sql(), one.erasure).orElseThrow();
      if (erasure.stage() == Stage.PENDING
          && erasure.subject().equals(subject)
          && massDeletes.mayInclude(erasure)) {
        addToMassDelete(transaction, erasure, one);
        CaseTable.update(transaction, one);
      }
    }
  }

  private void addToMassDelete(Transaction transaction, Erasure erasure, ErasureCase one) {
    one.requester = MassDeletes.REQUESTER;
    one.tableUnread = false;
    keepBack(transaction, erasure, one);
  }

  private void keepBack(Transaction transaction, Erasure erasure, ErasureCase one) {
    one.awaitsApproval = true;
    history.add(transaction, erasure, "approval_needed", null, null, null);
  }

  private @Nullable String requesterOf(Erasure erasure) {
    if (massDeletes.include(erasure)) {
      return MassDeletes.REQUESTER;
    }
    return erasure.trigger() == Trigger.API ? erasure.opening().by() : null;
  }

  private String why(Handle sql, Erasure erasure, @Nullable String requester) {
    if (massDeletes.mayInclude(erasure)) {
      return "It is part of a mass delete, so somebody must approve it.";
    }
    return mayBeForLastHolder(sql, erasure)
        ? "A new person has this key, and the request may repeat the one for its last holder. Approve it if the new person is meant, and else cancel it."
        : "%s made more requests in a short time than erasures.approval allows, so another admin or privacy officer must approve this one."
            .formatted(requester);
  }

  private boolean mayBeForLastHolder(Handle sql, Erasure erasure) {
    return erasure.trigger() == Trigger.API
        && erasure.link().stream()
            .flatMap(key -> index.linkedTo(Erasure.takenLink(key), entry -> true).stream())
            .flatMap(number -> ErasureTable.get(sql, number).stream())
            .anyMatch(last -> last.isRequested() && last.trigger() != Trigger.IMPORT);
  }

  private boolean isNeeded(Handle sql, Erasure erasure) {
    return massDeletes.include(erasure)
        || mayBeForLastHolder(sql, erasure)
        || exceedsRate(sql, erasure);
  }

  private boolean exceedsRate(Handle sql, Erasure erasure) {
    String requester = requesterOf(erasure);
    return rate != null
        && requester != null
        && CaseTable.requestsSince(sql, requester, erasure.opening().at() - rate.per().toMillis())
            >= rate.above();
  }

  private Awaiting awaiting(ErasureCase one) {
    return new Awaiting(
        index.get(one.erasure).orElseThrow().id(),
        requireNonNull(one.requester),
        Instant.ofEpochMilli(one.opened));
  }

  private void approve(ErasureEditor editor, ErasureCase one, String by, String why) {
    Erasure erasure = editor.get(one.erasure).orElseThrow();
    if (by.equals(one.requester) && !mayBeForLastHolder(editor.transaction().sql(), erasure)) {
      throw new Rejection(
          Rejection.Reason.FORBIDDEN,
          "Nobody can approve their own requests. Ask another admin or privacy officer.");
    }
    one.awaitsApproval = false;
    one.tableUnread = massDeletes.mayInclude(erasure);
    one.due = 0;
    CaseTable.update(editor.transaction(), one);
    history.add(editor.transaction(), erasure, "approved", null, by, why);
    editor.recheckGates(erasure);
  }
}
