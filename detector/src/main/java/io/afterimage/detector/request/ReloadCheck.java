package io.afterimage.detector.request;

import com.google.common.base.Ticker;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import io.afterimage.core.Problem;
import io.afterimage.core.job.JobContext;
import io.afterimage.core.state.Transaction;
import io.afterimage.detector.erasure.Erasure;
import io.afterimage.detector.erasure.ErasureEditor;
import io.afterimage.detector.erasure.ErasureLifecycle;
import io.afterimage.detector.erasure.ErasureState;
import io.afterimage.detector.erasure.NewKeyMatcher;
import io.afterimage.detector.erasure.Periods;
import io.afterimage.detector.erasure.Stage;
import io.afterimage.detector.request.task.SubjectTableReader;
import io.afterimage.detector.request.task.SubjectTableReader.Content;
import io.afterimage.detector.subject.SubjectFingerprinter;
import io.afterimage.detector.sweep.AccountSearch;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.ownership.Rulebook;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks at the subject's table before the key of an erasure that only a delete or a mark has opened
 * is given out: before it starts, or where no service takes tasks, before it is exported. If the
 * table is empty, a reload may have stalled halfway, so that is a mass delete however few have
 * left. Otherwise it is searched for those who live on under a new key. It first waits until the
 * stream has shown the whole window, since no reading finds a row that has come and gone again.
 */
public final class ReloadCheck implements ErasureLifecycle.Gate {
  /** See {@link SubjectTableReader#shownUpTo}. */
  record Reading(long shownUpTo, Content content) {
    static final Reading NONE = new Reading(0, Content.UNREAD);
  }

  private static final Logger LOG = LoggerFactory.getLogger(ReloadCheck.class);

  private final Rulebook rulebook;
  private final ErasureLifecycle lifecycle;
  private final Periods periods;
  private final SubjectTableReader reader;
  private final AccountSearch accounts;
  private final SubjectFingerprinter fingerprinter;
  private final Approvals approvals;
  private final RestAfterReads rest = new RestAfterReads(Ticker.systemTicker());

  public ReloadCheck(
      Rulebook rulebook,
      ErasureLifecycle lifecycle,
      Periods periods,
      SubjectTableReader reader,
      AccountSearch accounts,
      SubjectFingerprinter fingerprinter,
      Approvals approvals) {
    this.accounts = accounts;
    this.fingerprinter = fingerprinter;
    this.rulebook = rulebook;
    this.lifecycle = lifecycle;
    this.periods = periods;
    this.reader = reader;
    this.approvals = approvals;
  }

  @Override
  public List<String> objections(Handle sql, Erasure erasure, ErasureState next) {
    return holdsStart(erasure)
            && periods.graceEnd(erasure).isEmpty()
            && CaseTable.get(sql, erasure.number()).filter(one -> one.tableUnread).isPresent()
        ? List.of("The subject's table has yet to be read, to see that it is not being reloaded.")
        : List.of();
  }

  boolean applyTo(Erasure erasure) {
    Subject subject = rulebook.ownership().subjects().get(erasure.subject());
    return !erasure.stage().isOver()
        && subject != null
        && erasure.hasLeft(subject)
        && erasure.hasOwnKey()
        && periods.mayBeReload(erasure);
  }

  private boolean holdsStart(Erasure erasure) {
    return erasure.stage() == Stage.PENDING && applyTo(erasure) && periods.waitsForReload(erasure);
  }

  /** By subject. It reads the sources, so it runs outside any transaction. */
  Map<String, Reading> read(List<Erasure> erasures, long now) {
    Set<String> due =
        erasures.stream()
            .filter(one -> applyTo(one) && dueAt(one) <= now)
            .map(Erasure::subject)
            .collect(Collectors.toSet());
    return Map.copyOf(
        Maps.transformValues(
            Maps.filterKeys(rulebook.ownership().subjects(), due::contains),
            subject -> new Reading(reader.shownUpTo(subject), reader.contentOf(subject))));
  }

  /**
   * Puts the reading into the case, and returns when to read again.
   *
   * @param toSearch gets the erasure if it now waits only for {@link #search}
   */
  long apply(
      ErasureEditor editor,
      Erasure erasure,
      ErasureCase one,
      Map<String, Reading> readings,
      Collection<Erasure> toSearch) {
    if (!one.tableUnread) {
      return ErasureCase.DORMANT;
    }
    Transaction transaction = editor.transaction();
    if (applyTo(erasure)) {
      Reading reading = readings.getOrDefault(erasure.subject(), Reading.NONE);
      long windowEnd = periods.endOfReloadWindow(erasure);
      long soon = Blockers.nextReading(windowEnd, Duration.ZERO, transaction.millis(), false);
      if (dueAt(erasure) > transaction.millis()) {
        return dueAt(erasure);
      } else if (reading.content == Content.UNREAD || reading.shownUpTo < windowEnd) {
        return soon;
      } else if (reading.content == Content.ROWS) {
        transaction.afterCommit(() -> toSearch.add(erasure));
        return soon;
      } else if (holdsStart(erasure) && !MassDeletes.REQUESTER.equals(one.requester)) {
        approvals.onEmptied(transaction, erasure, one);
      }
    }
    pass(editor, erasure, one);
    return ErasureCase.DORMANT;
  }

  /**
   * Reads each subject's table once for all of them, for at most a fifth of the time. Those for
   * whom it was not read are reviewed again.
   */
  void search(Collection<Erasure> erasures, JobContext context) {
    if (!rest.isOver()) {
      return;
    }
    ListMultimap<String, Erasure> bySubject = Multimaps.index(erasures, Erasure::subject);
    for (Subject subject :
        Maps.filterKeys(rulebook.ownership().subjects(), bySubject::containsKey).values()) {
      List<Erasure> sought = bySubject.get(subject.name());
      NewKeyMatcher matcher = new NewKeyMatcher(sought, fingerprinter.fingerprints());
      try {
        if (!matcher.isEmpty()) {
          rest.after(() -> accounts.forEachOwnRow(subject, context, matcher::add));
        }
      } catch (Problem e) {
        LOG.warn(
            "The keys of subject {} cannot be given out yet. {}", subject.name(), e.getMessage());
        continue;
      }
      lifecycle.editEach(
          sought.stream().map(Erasure::number).toList(),
          (editor, erasure) -> {
            if (matcher.hasFound(erasure)) {
              editor.keys().foundUnderNewKey(erasure);
            }
            ErasureCase one =
                CaseTable.get(editor.transaction().sql(), erasure.number()).orElseThrow();
            pass(editor, erasure, one);
            CaseTable.update(editor.transaction(), one);
          });
    }
  }

  private static void pass(ErasureEditor editor, Erasure erasure, ErasureCase one) {
    one.tableUnread = false;
    // A job that exports from a time on must not miss a key that came late.
    one.released = one.released == 0 ? 0 : Math.max(one.released, editor.transaction().millis());
    if (erasure.stage() == Stage.PENDING) {
      editor.recheckGates(erasure);
    }
  }

  /** When its grace and its window have both ended, in epoch milliseconds. */
  long dueAt(Erasure erasure) {
    return periods
        .graceEnd(erasure)
        .map(Instant::toEpochMilli)
        .orElseGet(() -> periods.endOfReloadWindow(erasure));
  }
}
