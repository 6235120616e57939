package io.afterimage.detector.request.task;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Sets;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.core.IdTag;
import io.afterimage.core.Rejection;
import io.afterimage.core.state.Transaction;
import io.afterimage.detector.erasure.Erasure;
import io.afterimage.detector.erasure.ErasureEditor;
import io.afterimage.detector.erasure.ErasureLifecycle;
import io.afterimage.detector.erasure.ErasureState;
import io.afterimage.detector.erasure.ErasureTable;
import io.afterimage.detector.erasure.Stage;
import io.afterimage.detector.erasure.Trigger;
import io.afterimage.detector.history.History;
import io.afterimage.rules.Service;
import io.afterimage.tracker.finding.Finding;
import io.afterimage.tracker.finding.FindingState;
import io.afterimage.tracker.ownership.Rulebook;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import org.jdbi.v3.core.Handle;

/**
 * Gives services their tasks, as erasures, findings and the rules change. Each change happens in
 * the caller's transaction.
 */
public final class TaskIssuer implements ErasureLifecycle.Gate {
  private final Rulebook rulebook;
  private final History history;
  private final TaskPlanner planner;
  private final TaskSteps steps;
  private final BiFunction<Handle, Erasure, Instant> deadlineOf;
  private final BiPredicate<Handle, Erasure> isHeld;

  public TaskIssuer(
      Rulebook rulebook,
      History history,
      TaskPlanner planner,
      TaskSteps steps,
      BiFunction<Handle, Erasure, Instant> deadlineOf,
      BiPredicate<Handle, Erasure> isHeld) {
    this.rulebook = rulebook;
    this.history = history;
    this.planner = planner;
    this.steps = steps;
    this.deadlineOf = deadlineOf;
    this.isHeld = isHeld;
  }

  @Override
  public List<String> objections(Handle sql, Erasure erasure, ErasureState next) {
    List<Task> tasks =
        next == ErasureState.VERIFYING && canHaveTasks(erasure)
            ? TaskTable.of(sql, erasure.number())
            : List.of();
    List<String> unfinished =
        tasks.stream().filter(task -> !task.isClosed()).map(task -> task.service).toList();
    // No report will come while the row is back, and verification is what tells its owner so.
    return unfinished.isEmpty() || tasks.stream().anyMatch(task -> task.rowIsBack)
        ? List.of()
        : List.of("Waiting for " + String.join(", ", unfinished) + " to report.");
  }

  @Override
  public boolean isSkippedByComplete() {
    return true;
  }

  public void onStage(Transaction transaction, Erasure erasure) {
    if (erasure.stage() == Stage.CANCELLED) {
      withdrawAll(transaction, erasure, "The erasure was cancelled.");
    } else if (erasure.stage() == Stage.RETIRED && !erasure.hasOwnKey()) {
      withdrawAll(transaction, erasure, "The watch has ended, and the key is forgotten.");
    } else if (canHaveTasks(erasure)
        && erasure.stage() == Stage.PROCESSING
        && rulebook.ownership().anyServiceTakesTasks()) {
      Map<String, TaskPlanner.Part> plan = planner.plan(transaction, erasure.subject());
      plan.forEach((service, part) -> issue(transaction, erasure, service, part));
    }
  }

  public void withdrawAll(Transaction transaction, Erasure erasure, String why) {
    TaskTable.of(transaction.sql(), erasure.number())
        .forEach(task -> steps.withdraw(transaction, erasure, task, why));
  }

  /** Gives a task, or gives it again, to each service that answers for what was found. */
  public void onFinding(Transaction transaction, Finding finding) {
    if (finding.state() != FindingState.OPEN
        || !TaskSteps.PROOF_OF_DATA.contains(finding.kind())
        || !rulebook.ownership().anyServiceTakesTasks()) {
      return;
    }
    Handle sql = transaction.sql();
    int number = Erasure.numberOf(requireNonNull(finding.erasure()));
    Erasure erasure = ErasureTable.get(sql, number).orElse(null);
    if (erasure == null || !canHaveTasks(erasure)) {
      return;
    }
    String place = finding.table();
    for (String service : planner.responsibleFor(sql, finding)) {
      Optional<Task> known = TaskTable.get(sql, erasure.number(), service);
      Task task = known.orElseGet(() -> create(transaction, erasure, service));
      task.blamed = Sets.union(task.blamed, Set.of(place)).immutableCopy();
      if (task.targets.stream().noneMatch(target -> target.table().equalsIgnoreCase(place))) {
        TaskTarget found = planner.targetOf(finding);
        task.targets = ImmutableList.<TaskTarget>builder().addAll(task.targets).add(found).build();
      }
      if (known.isEmpty()) {
        steps.offer(transaction, task);
        history.add(
            transaction, erasure, "task_issued", service, null, "The person is in " + place + ".");
      } else if (task.isClosed()) {
        steps.reopen(transaction, erasure, task, place);
      } else {
        TaskTable.save(transaction, task);
      }
    }
  }

  /** Makes the tasks of services that have lost their {@code erase_via} due, to be withdrawn. */
  public void followRules(Transaction transaction) {
    TaskTable.countUnfinished(transaction.sql()).keySet().stream()
        .filter(service -> !rulebook.ownership().takesTasks(service))
        .forEach(service -> TaskTable.markUnfinishedDue(transaction, service));
  }

  void stepDue(ErasureEditor editor, Erasure erasure) {
    Handle sql = editor.transaction().sql();
    long now = editor.transaction().millis();
    for (Task listed : TaskTable.of(sql, erasure.number())) {
      // Read again, since one task's step may have changed the next.
      Task task = TaskTable.get(sql, listed.erasure, listed.service).orElseThrow();
      if (task.due <= now) {
        boolean takesTasks = erasure.hasOwnKey() && rulebook.ownership().takesTasks(task.service);
        steps.onDue(editor, erasure, task, task.dueStep(takesTasks));
      }
    }
  }

  /** Offers the task at once, whatever it was waiting for. A service that has none gets one. */
  @CanIgnoreReturnValue
  Task replay(Transaction transaction, Erasure erasure, String service, String by) {
    requireTakesTasks(service);
    if (!canHaveTasks(erasure) || erasure.stage() == Stage.PENDING || erasure.stage().isOver()) {
      throw Rejection.conflict(
          "Only an erasure that has started and is not over has tasks, and not a guest's, an imported one, or one whose key a new person has.");
    }
    Optional<Task> known = TaskTable.get(transaction.sql(), erasure.number(), service);
    Task task = known.orElseGet(() -> create(transaction, erasure, service));
    if (task.targets.isEmpty()) {
      throw Rejection.conflict(
          "The service neither owns nor was seen writing a place that holds this subject.");
    }
    known.ifPresent(Task::nextRound);
    task.failures = 0;
    steps.offer(transaction, task);
    history.add(transaction, erasure, "task_replayed", service, by, null);
    return task;
  }

  @CanIgnoreReturnValue
  Service requireTakesTasks(String name) {
    Service service = rulebook.ownership().services().get(name);
    if (service == null || !service.takesTasks()) {
      throw Rejection.notFound("No service of this name has erase_via in the ownership file.");
    }
    return service;
  }

  private static boolean canHaveTasks(Erasure erasure) {
    return erasure.trigger() != Trigger.IMPORT && erasure.hasOwnKey();
  }

  private void issue(
      Transaction transaction, Erasure erasure, String service, TaskPlanner.Part part) {
    Task task = create(transaction, erasure, service);
    task.after = part.after();
    task.behind = part.behind();
    if (task.after.isEmpty() && task.behind.isEmpty()) {
      steps.offer(transaction, task);
    } else {
      TaskTable.save(transaction, task);
    }
    history.add(transaction, erasure, "task_issued", service, null, null);
  }

  private Task create(Transaction transaction, Erasure erasure, String service) {
    Task task = new Task();
    task.tag = IdTag.draw();
    task.erasure = erasure.number();
    task.service = service;
    task.deadline = deadlineOf.apply(transaction.sql(), erasure).toEpochMilli();
    task.held = isHeld.test(transaction.sql(), erasure);
    TaskPlanner.Part part = planner.plan(transaction, erasure.subject()).get(service);
    task.targets = part == null ? List.of() : part.targets();
    return task;
  }
}
