package io.afterimage.detector.request;

import com.google.common.collect.Lists;
import com.google.common.primitives.Longs;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.core.job.Independently;
import io.afterimage.core.job.JobContext;
import io.afterimage.core.state.SettingTable;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.core.state.Transaction;
import io.afterimage.detector.erasure.Erasure;
import io.afterimage.detector.erasure.ErasureEditor;
import io.afterimage.detector.erasure.ErasureIndex;
import io.afterimage.detector.erasure.ErasureLifecycle;
import io.afterimage.detector.erasure.Periods;
import io.afterimage.detector.erasure.Stage;
import io.afterimage.detector.erasure.Trigger;
import io.afterimage.detector.request.task.TaskTable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Opens and closes each erasure's {@link ErasureCase}, and reviews it when its deadline nears, its
 * blockers are to be read, or the rules change.
 */
public final class Cases {
  /**
   * For how long the encrypted key and the fingerprints of an erasure that is over may stay in the
   * state's free space. A wipe stops all other work, so one serves for many.
   */
  static final Duration WIPE_WITHIN = Duration.ofDays(1);

  private static final int PAGE = 500;
  private static final int MOST_DUE_PER_RUN = 20 * PAGE;
  private static final String RULES_DIGEST = "case_rules";

  private final StateDatabase state;
  private final ErasureLifecycle lifecycle;
  private final ErasureIndex index;
  private final Periods periods;
  private final DeadlineAlerts deadlines;
  private final Approvals approvals;
  private final Blockers blockers;
  private final ReloadCheck reloads;
  private final CoverageReader coverage;

  public Cases(
      StateDatabase state,
      ErasureLifecycle lifecycle,
      ErasureIndex index,
      Periods periods,
      DeadlineAlerts deadlines,
      Approvals approvals,
      Blockers blockers,
      ReloadCheck reloads,
      CoverageReader coverage) {
    this.state = state;
    this.lifecycle = lifecycle;
    this.index = index;
    this.periods = periods;
    this.deadlines = deadlines;
    this.approvals = approvals;
    this.blockers = blockers;
    this.reloads = reloads;
    this.coverage = coverage;
  }

  /** Must come before the residue of an erasure whose watch has ended is dropped. */
  public void onStage(Transaction transaction, Erasure erasure, @Nullable Stage from) {
    Stage stage = erasure.stage();
    if (stage.isOver()) {
      transaction.wipeWithin(WIPE_WITHIN);
    }
    if (erasure.trigger() == Trigger.IMPORT) {
      return;
    }
    if (from == null) {
      open(transaction, erasure);
    } else if (from == Stage.PENDING || stage == Stage.CLEAN || stage.isOver()) {
      CaseTable.get(transaction.sql(), erasure.number())
          .ifPresent(one -> follow(transaction, erasure, from, one));
    }
  }

  /** Makes every unfinished case due if the digest of {@link CaseRules} has changed. */
  public static void followRules(Transaction transaction, String digest) {
    if (!SettingTable.get(transaction.sql(), RULES_DIGEST).equals(Optional.of(digest))) {
      SettingTable.put(transaction, RULES_DIGEST, digest);
      CaseTable.markUnfinishedDue(transaction);
    }
  }

  /** Makes the case due, and lists the erasure's key in the export again. */
  public void onHoldEnded(ErasureEditor editor, Erasure erasure) {
    Transaction transaction = editor.transaction();
    ErasureCase one = CaseTable.get(transaction.sql(), erasure.number()).orElse(null);
    if (one != null) {
      one.released = one.released == 0 ? 0 : release(transaction, erasure);
      one.tableUnread = !one.awaitsApproval && reloads.applyTo(erasure);
      one.due = one.closed == 0 || one.tableUnread ? 0 : one.due;
      CaseTable.update(transaction, one);
    }
    editor.recheckGates(erasure);
  }

  /** Somebody has asked for what only a delete had opened, so it need not wait for their word. */
  void onRequested(ErasureEditor editor, Erasure erasure) {
    Transaction transaction = editor.transaction();
    editor.markRequested(erasure);
    TaskTable.markParkedDue(transaction, erasure.number());
    CaseTable.get(transaction.sql(), erasure.number())
        .ifPresent(
            one -> {
              one.awaitsApproval = false;
              one.released = one.released == 0 ? 0 : transaction.millis();
              // Its grace may be shorter now, so its blockers may be due.
              one.due = one.closed == 0 ? 0 : one.due;
              CaseTable.update(transaction, one);
            });
    if (erasure.stage() == Stage.PENDING) {
      editor.recheckGates(erasure);
    }
  }

  /** The first deadline of those who need a later sweep than this one for their first verdict. */
  public Optional<Instant> firstDeadlineAfterSweep(int sweep) {
    return Lists.partition(index.at(Stage.SWEEPING, entry -> entry.sweep() > sweep), PAGE).stream()
        .flatMap(page -> state.read(sql -> CaseTable.getAll(sql, page)).values().stream())
        .filter(one -> !one.hasClosed())
        .map(ErasureCase::deadline)
        .min(Comparator.naturalOrder());
  }

  /** Reads a pending erasure's blockers at once. Returns false if it has none to be read. */
  @CanIgnoreReturnValue
  boolean review(int number) {
    boolean waits = index.get(number).filter(blockers::applyTo).isPresent();
    if (waits) {
      review(List.of(number), new ArrayList<>());
    }
    return waits;
  }

  /** Returns whether any was due. */
  public boolean reviewDue(JobContext context) {
    List<Integer> due = state.read(sql -> CaseTable.due(sql, state.millis(), MOST_DUE_PER_RUN));
    List<Erasure> toSearch = new ArrayList<>();
    try {
      Independently.inPages(due, PAGE, page -> review(page, toSearch));
    } finally {
      reloads.search(toSearch, context);
    }
    return !due.isEmpty();
  }

  private void review(List<Integer> numbers, List<Erasure> toSearch) {
    List<Erasure> erasures = numbers.stream().map(index::get).flatMap(Optional::stream).toList();
    BlockerReader.Reading reading = blockers.read(erasures.stream());
    Map<String, ReloadCheck.Reading> tables = reloads.read(erasures, state.millis());
    lifecycle.edit(
        editor -> numbers.forEach(number -> review(editor, number, reading, tables, toSearch)));
  }

  private void review(
      ErasureEditor editor,
      int number,
      BlockerReader.Reading reading,
      Map<String, ReloadCheck.Reading> tables,
      List<Erasure> toSearch) {
    Transaction transaction = editor.transaction();
    Erasure erasure = editor.get(number).orElseThrow();
    ErasureCase one = CaseTable.get(transaction.sql(), number).orElse(null);
    if (one == null) {
      return;
    }
    if (one.closed != 0) {
      // It was clean before its key could be exported.
      long again = reloads.apply(editor, erasure, one, tables, toSearch);
      one.due = one.tableUnread ? again : ErasureCase.NEVER;
      CaseTable.update(transaction, one);
      return;
    }
    long deadline = one.deadline;
    long nextAlarm = deadlines.review(transaction, erasure, one);
    one.due =
        Longs.min(
            nextAlarm,
            blockers.apply(editor, erasure, one, reading),
            reloads.apply(editor, erasure, one, tables, toSearch));
    if (deadline != one.deadline) {
      TaskTable.setDeadline(transaction, number, one.deadline);
    }
    CaseTable.update(transaction, one);
  }

  private void open(Transaction transaction, Erasure erasure) {
    ErasureCase one = new ErasureCase();
    one.erasure = erasure.number();
    one.opened = transaction.millis();
    approvals.onOpened(transaction, erasure, one);
    one.released = erasure.stage() == Stage.PENDING ? 0 : release(transaction, erasure);
    one.due = deadlines.review(transaction, erasure, one);
    one.tableUnread = !one.awaitsApproval && reloads.applyTo(erasure);
    if (blockers.applyTo(erasure)) {
      one.due = 0;
    } else if (one.tableUnread) {
      one.due = Math.min(one.due, reloads.dueAt(erasure));
    }
    CaseTable.insert(transaction, one);
  }

  private long release(Transaction transaction, Erasure erasure) {
    return periods.release(erasure, transaction.millis());
  }

  private void follow(Transaction transaction, Erasure erasure, Stage from, ErasureCase one) {
    if (from == Stage.PENDING && erasure.stage() != Stage.CANCELLED) {
      one.released = release(transaction, erasure);
      one.awaitsApproval = false;
    }
    if (erasure.stage().isOver() && from == Stage.CLEAN) {
      one.coverage = coverage.soFar(transaction.sql(), erasure);
    } else if (one.closed == 0
        && (erasure.stage() == Stage.CLEAN || erasure.stage() == Stage.CANCELLED)) {
      deadlines.close(transaction, erasure, one);
      one.awaitsApproval = false;
      one.blockedBy = List.of();
      one.due = one.tableUnread ? reloads.dueAt(erasure) : ErasureCase.NEVER;
    }
    CaseTable.update(transaction, one);
  }
}
