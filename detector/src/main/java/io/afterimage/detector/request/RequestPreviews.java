package io.afterimage.detector.request;

import io.afterimage.core.state.StateDatabase;
import io.afterimage.detector.erasure.Erasure;
import io.afterimage.detector.erasure.ErasureIndex;
import io.afterimage.detector.erasure.ErasureLifecycle;
import io.afterimage.detector.erasure.Periods;
import io.afterimage.detector.erasure.Trigger;
import io.afterimage.detector.history.History;
import io.afterimage.detector.request.task.TaskPlanner;
import io.afterimage.detector.sweep.AccountSearch.Fit;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Shows whom a request would erase, and where, before it is made. For any thread. */
public final class RequestPreviews {
  /** For all accounts together. */
  private static final Duration COUNTING = Duration.ofSeconds(5);

  /**
   * What a request would do.
   *
   * @param places where an account's data must go; a guest is only searched for
   * @param graceSeconds how long it could be undone
   */
  public record Preview(
      List<Candidate> accounts, List<TaskPlanner.PlannedPlace> places, long graceSeconds) {}

  /**
   * An account that may be the person's.
   *
   * @param account to give in place of the key, in a request or a hold
   * @param key masked if it may be personal
   * @param foundIn the column that has the identifier; null if the key was given
   * @param certain whether its own row has the very e-mail that was given
   * @param erasure the one that it already has
   * @param held whether a legal hold is on it, so that its erasure would wait
   * @param rows by table and column, how many rows have its key; none for a table that is large
   */
  public record Candidate(
      String account,
      String key,
      @Nullable String foundIn,
      boolean certain,
      @Nullable String erasure,
      boolean held,
      Map<String, Long> rows) {}

  private final StateDatabase state;
  private final ErasureLifecycle lifecycle;
  private final ErasureIndex index;
  private final Periods periods;
  private final ErasureRequests requests;
  private final AccountLookup accounts;
  private final LiveRowReader liveRows;
  private final TaskPlanner planner;
  private final History history;
  private final BiPredicate<Handle, Erasure> isHeld;

  public RequestPreviews(
      StateDatabase state,
      ErasureLifecycle lifecycle,
      ErasureIndex index,
      Periods periods,
      ErasureRequests requests,
      AccountLookup accounts,
      LiveRowReader liveRows,
      TaskPlanner planner,
      History history,
      BiPredicate<Handle, Erasure> isHeld) {
    this.state = state;
    this.lifecycle = lifecycle;
    this.index = index;
    this.periods = periods;
    this.requests = requests;
    this.accounts = accounts;
    this.liveRows = liveRows;
    this.planner = planner;
    this.history = history;
    this.isHeld = isHeld;
  }

  /** Opens nothing. The history records who looked, and not for whom. */
  public Preview of(ErasureRequest request, String by) {
    CheckedRequest checked = requests.validate(request);
    String subject = checked.subject.name();
    state.update(transaction -> history.add(transaction, null, "previewed", subject, by, null));
    requests.readAccount(checked);
    List<Fit> fits =
        checked.key == null ? accounts.fits(checked) : List.of(new Fit(checked.key, null, false));
    long countUntil = System.nanoTime() + COUNTING.toNanos();
    return new Preview(
        fits.stream().map(fit -> candidate(checked, fit, countUntil)).toList(),
        state.read(sql -> planner.places(sql, subject)),
        periods.grace(lifecycle.draft(checked.subject, null, Trigger.API)).toSeconds());
  }

  private Candidate candidate(CheckedRequest checked, Fit fit, long countUntil) {
    Erasure draft = lifecycle.draft(checked.subject, fit.key(), Trigger.API);
    Optional<Erasure> erasure =
        index.linkedTo(draft.link().orElseThrow(), entry -> !entry.stage().isOver()).stream()
            .findFirst()
            .flatMap(index::get);
    return new Candidate(
        accounts.seal(checked.subject.name(), fit.key()),
        accounts.shown(checked.subject, fit.key()),
        fit.column(),
        fit.certain(),
        erasure.map(Erasure::id).orElse(null),
        state.read(sql -> isHeld.test(sql, draft)),
        liveRows.count(checked.subject, fit.key(), countUntil));
  }
}
