package io.afterimage.tracker.finding;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.core.Json;
import io.afterimage.core.Rejection;
import io.afterimage.core.state.Page;
import io.afterimage.core.state.Transaction;
import io.afterimage.tracker.finding.FindingTable.Stored;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Opens, changes and lists findings. A change and its outbox event share one transaction. */
public final class Findings {
  /**
   * Runs within the transaction in which a finding opens or changes its state. Listeners must not
   * depend on the order in which they run.
   */
  public interface Listener {
    void onStateChange(Transaction transaction, Finding finding);
  }

  /** What the ownership file says about who hears of a finding. */
  public interface Owners {
    /** The service that answers for a table or a store. */
    Optional<String> ownerOf(String place);

    /** Whether the table is in a dataset whose findings alert nobody. */
    boolean isOnlyObserved(String table);

    /** Whether a writer is a service, and not a login that none lists. */
    boolean isService(String writer);
  }

  /** How many findings of one sort are active. */
  public record Count(FindingKind kind, Severity severity, FindingState state, long count) {}

  /** The {@link Decision#by} of what nobody did by hand. */
  public static final String AFTERIMAGE = "afterimage";

  private static final Duration RESOLVED_KEPT = Duration.ofDays(90);
  private static final Duration RESOLVED_INFO_KEPT = Duration.ofMinutes(30);

  private final Owners owners;
  private final Outbox outbox = new Outbox();
  private final List<Listener> listeners = new CopyOnWriteArrayList<>();

  private final List<BiPredicate<Handle, Finding>> lastingCauses = new CopyOnWriteArrayList<>();
  private final List<BiPredicate<Handle, Finding>> endedCauses = new CopyOnWriteArrayList<>();

  public Findings(Owners owners) {
    this.owners = owners;
  }

  public boolean isUnlistedLogin(@Nullable String writer) {
    return writer != null && !owners.isService(writer);
  }

  public Outbox outbox() {
    return outbox;
  }

  public void addListener(Listener listener) {
    listeners.add(listener);
  }

  /**
   * Adds a test for findings whose cause is known to last. Nothing reports those again, so they
   * must not be resolved before it ends.
   */
  public void addLastingCause(BiPredicate<Handle, Finding> test) {
    lastingCauses.add(test);
  }

  private boolean lasts(Handle sql, Finding finding) {
    return finding.kind() == FindingKind.COVERAGE_GAP
        && lastingCauses.stream().anyMatch(cause -> cause.test(sql, finding));
  }

  /**
   * Adds a test for dismissed findings whose cause has ended with no call of {@link #resolve}.
   * Nothing would resolve those, so they must not open again.
   */
  public void addEndedCause(BiPredicate<Handle, Finding> test) {
    endedCauses.add(test);
  }

  private boolean endedWhileDismissed(Handle sql, Finding finding) {
    return finding.state() == FindingState.DISMISSED
        && (FindingTable.hasEnded(sql, finding.id())
            || endedCauses.stream().anyMatch(cause -> cause.test(sql, finding)));
  }

  /** Stores what {@link Finding#withOwner} has made of a finding. */
  public void reassign(Transaction transaction, Finding finding) {
    FindingTable.reword(transaction.sql(), finding);
  }

  /** Opens the finding, opens it again, or adds to it. */
  @CanIgnoreReturnValue
  public Finding report(Transaction transaction, Sighting sighting) {
    Stored stored = FindingTable.get(transaction.sql(), sighting.id()).orElse(null);
    String owner = owners.ownerOf(sighting.table()).orElse(null);
    Finding earlier = stored == null ? null : stored.finding();
    if (earlier != null && earlier.state() == FindingState.DISMISSED) {
      FindingTable.unmarkEnded(transaction.sql(), earlier.id());
    }
    return save(transaction, stored, sighting.addedTo(earlier, owner, transaction.now()));
  }

  /**
   * Ends a finding whose cause is gone. One that is dismissed stays so, but does not open again
   * until it has been reported again.
   */
  public void resolve(Transaction transaction, String id, String reason) {
    Stored stored = FindingTable.get(transaction.sql(), id).orElse(null);
    if (stored != null && stored.finding().state().isActive()) {
      resolve(transaction, stored, reason);
    } else if (stored != null && stored.finding().state() == FindingState.DISMISSED) {
      FindingTable.markEnded(transaction.sql(), id);
    }
  }

  /** The same where the end is only inferred, and so does not hold for a cause that lasts. */
  public void resolveUnlessLasting(Transaction transaction, Finding finding, String reason) {
    if (!lasts(transaction.sql(), finding)) {
      resolve(transaction, finding.id(), reason);
    }
  }

  @CanIgnoreReturnValue
  private Finding resolve(Transaction transaction, Stored stored, String reason) {
    Decision decision = new Decision(AFTERIMAGE, reason, transaction.now(), null);
    return move(transaction, stored, FindingState.RESOLVED, decision);
  }

  /**
   * A person's decision to acknowledge, resolve or dismiss, or with {@code OPEN} to take an
   * acknowledgement or dismissal back. It replaces the decision before it.
   */
  public Finding decide(
      Transaction transaction,
      String id,
      FindingState state,
      String by,
      String reason,
      @Nullable Instant until) {
    Stored stored = FindingTable.get(transaction.sql(), id).orElseThrow(Findings::notFound);
    if (reason.isBlank()) {
      throw Rejection.invalid("reason is empty; say why, for whoever reads this next.");
    }
    if (until != null && state == FindingState.RESOLVED) {
      throw Rejection.invalid(
          "A resolution does not run out; leave until out, or dismiss the finding.");
    }
    if (until != null && state == FindingState.OPEN) {
      throw Rejection.invalid("Reopening does not run out; leave until out.");
    }
    if (until != null && !until.isAfter(transaction.now())) {
      throw Rejection.invalid("until is in the past; give a later time, or leave it out.");
    }
    if (state == FindingState.RESOLVED && lasts(transaction.sql(), stored.finding())) {
      throw Rejection.conflict(
          "Writes are still going unseen. The finding resolves by itself once they are seen again; until then, acknowledge it.");
    }
    if (state == FindingState.ACKNOWLEDGED && !stored.finding().state().isActive()) {
      throw Rejection.conflict(
          "The finding is %s, and only an open one can be acknowledged."
              .formatted(Json.word(stored.finding().state())));
    }
    if (state == FindingState.DISMISSED && stored.finding().state() == FindingState.RESOLVED) {
      FindingTable.markEnded(transaction.sql(), id);
    }
    Decision decision = new Decision(by, reason, transaction.now(), until);
    return state == FindingState.OPEN
        ? undo(transaction, stored, decision)
        : move(transaction, stored, state, decision);
  }

  private Finding undo(Transaction transaction, Stored stored, Decision decision) {
    return switch (stored.finding().state()) {
      case OPEN -> throw Rejection.conflict("The finding is open already.");
      case RESOLVED ->
          throw Rejection.conflict(
              "The finding is resolved, and opens by itself if it happens again. Only one that is acknowledged or dismissed can be reopened.");
      case ACKNOWLEDGED, DISMISSED -> reopen(transaction, stored, decision);
    };
  }

  @CanIgnoreReturnValue
  private Finding reopen(Transaction transaction, Stored stored, @Nullable Decision decision) {
    Finding finding = stored.finding();
    if (endedWhileDismissed(transaction.sql(), finding)) {
      return resolve(transaction, stored, "It ended while it was dismissed.");
    }
    Instant opened = finding.state().isActive() ? finding.openedAt() : transaction.now();
    return save(transaction, stored, finding.withState(FindingState.OPEN, decision, opened));
  }

  public boolean anyLapsed(Handle sql, Instant now) {
    return !FindingTable.lapsed(sql, now).isEmpty();
  }

  /** Opens the findings whose acknowledgement or dismissal has run out. */
  public void reopenLapsed(Transaction transaction) {
    for (Stored stored : FindingTable.lapsed(transaction.sql(), transaction.now())) {
      Finding finding = stored.finding();
      // One that was not seen again while dismissed alerts nobody, and opens when next seen.
      boolean quiet =
          finding.state() == FindingState.DISMISSED
              && finding.erasure() == null
              && !lasts(transaction.sql(), finding)
              && finding.lastSeen().isBefore(requireNonNull(finding.decision()).at());
      if (quiet) {
        resolve(transaction, stored, "Not seen since it was dismissed.");
      } else {
        reopen(transaction, stored, null);
      }
    }
  }

  public Optional<Finding> get(Handle sql, String id) {
    return FindingTable.get(sql, id).map(Stored::finding);
  }

  /** The rejection for an id that {@link #get} does not know. */
  public static Rejection notFound() {
    return Rejection.notFound("There is no finding with this id.");
  }

  /** Newest first. */
  public Page<Finding> list(Handle sql, FindingQuery query, int limit, @Nullable String after) {
    long before = after == null ? Long.MAX_VALUE : Page.sequence(after);
    List<Stored> fetched = FindingTable.list(sql, query, before, limit + 1);
    return Page.of(fetched, limit, stored -> Long.toString(stored.seq())).map(Stored::finding);
  }

  /** Every match at once, newest first; for queries whose result is known to be modest. */
  public List<Finding> all(Handle sql, FindingQuery query) {
    return FindingTable.list(sql, query, Long.MAX_VALUE, Integer.MAX_VALUE).stream()
        .map(Stored::finding)
        .toList();
  }

  /** Active findings of which nothing has been reported since the given time. */
  public List<Finding> quietSince(Handle sql, FindingKind kind, Instant since) {
    return FindingTable.quiet(sql, kind, since).stream().map(Stored::finding).toList();
  }

  public List<Finding> oneActiveOfEachKindAndPlace(Handle sql) {
    return FindingTable.oneActiveOfEachKindAndPlace(sql).stream().map(Stored::finding).toList();
  }

  /** For each place, the newest finding of this kind that nobody has dismissed. */
  public List<Finding> newestInEachPlace(Handle sql, FindingKind kind) {
    return FindingTable.newestInEachPlace(sql, kind).stream().map(Stored::finding).toList();
  }

  /** The tables, stores and sources that have active findings of these kinds. */
  public Set<String> activePlaces(Handle sql, Set<FindingKind> kinds) {
    return kinds.stream()
        .flatMap(kind -> FindingTable.activePlaces(sql, kind).stream())
        .collect(Collectors.toSet());
  }

  /** Deletes the findings of these kinds that were resolved long ago. */
  public void prune(Transaction transaction, List<FindingKind> kinds) {
    // An event that waits there is yet to be made into an alert, which needs its finding.
    Instant routedUntil = outbox.oldest(transaction.sql()).orElse(transaction.now());
    for (FindingKind kind : kinds) {
      for (Severity severity : Severity.values()) {
        Duration kept = severity == Severity.INFO ? RESOLVED_INFO_KEPT : RESOLVED_KEPT;
        Instant before = Comparators.min(routedUntil, transaction.now().minus(kept));
        FindingTable.deleteResolved(transaction.sql(), kind, severity, before);
      }
    }
  }

  public List<Count> countActive(Handle sql) {
    return FindingTable.countActive(sql);
  }

  @CanIgnoreReturnValue
  private Finding move(
      Transaction transaction, Stored stored, FindingState state, Decision decision) {
    Finding finding = stored.finding();
    return save(transaction, stored, finding.withState(state, decision, finding.openedAt()));
  }

  @CanIgnoreReturnValue
  private Finding save(Transaction transaction, @Nullable Stored stored, Finding finding) {
    Finding before = stored == null ? null : stored.finding();
    boolean moved = before == null || before.state() != finding.state();
    boolean announced = stored != null && stored.announced();
    if (finding.state() == FindingState.OPEN) {
      boolean mustAnnounce =
          !announced || moved || (before != null && before.severity() != finding.severity());
      if (mustAnnounce && !owners.isOnlyObserved(finding.table())) {
        outbox.add(transaction, Outbox.Type.OPENED, finding);
        announced = true;
      }
    } else if (announced && moved) {
      announced = finding.state().isActive();
      outbox.add(transaction, announced ? Outbox.Type.ACKNOWLEDGED : Outbox.Type.RESOLVED, finding);
    }
    FindingTable.save(transaction, finding, announced, stored == null);
    if (moved && before != null && before.state() == FindingState.DISMISSED) {
      FindingTable.unmarkEnded(transaction.sql(), finding.id());
    }
    if (moved) {
      listeners.forEach(listener -> listener.onStateChange(transaction, finding));
    }
    return finding;
  }
}
