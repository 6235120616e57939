package io.afterimage.detector.task;

import com.google.common.base.Splitter;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.primitives.Ints;
import io.afterimage.detector.Erasures;
import io.afterimage.detector.casework.Desk;
import io.afterimage.detector.erasure.Edits;
import io.afterimage.detector.erasure.Erasure;
import io.afterimage.detector.erasure.Trigger;
import io.afterimage.detector.history.History;
import io.afterimage.detector.sweep.Loop;
import io.afterimage.rules.Service;
import io.afterimage.tracker.Json;
import io.afterimage.tracker.Rejection;
import io.afterimage.tracker.privacy.Keyring;
import io.afterimage.tracker.store.Page;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/**
 * Where tasks are handed out and reported. A claim lies in the store and runs out, so a crash loses
 * no task. For any thread.
 */
public final class TaskCounter implements Loop.Chore {
  private static final int PAGE = 500;

  /** Longer than a webhook may take to answer. */
  private static final Duration CLAIM = Duration.ofSeconds(15);

  /**
   * How posting a task went.
   *
   * @param state done, accepted or failed
   * @param problem why it failed, safe to show
   */
  public record Attempt(TaskOrder order, TaskState state, String problem, Duration retryAfter) {}

  private final Desk desk;
  private final Tasks tasks;
  private final TaskSteps steps;
  private final Keyring keyring;

  public TaskCounter(Desk desk, Tasks tasks) {
    this.desk = desk;
    this.tasks = tasks;
    steps = tasks.steps();
    keyring = desk.tracker().keyring();
  }

  /**
   * Records how attempts went and claims further tasks, at most so many of each service, in one
   * transaction.
   */
  public List<TaskOrder> exchange(List<Attempt> attempts, Map<String, Integer> room) {
    if (attempts.isEmpty()
        && (room.isEmpty() || desk.store().read(sql -> ready(sql, room).isEmpty()))) {
      return List.of();
    }
    return desk.edit(
        edits -> {
          attempts.forEach(attempt -> take(edits, attempt));
          List<Task> claimed = ready(edits.transaction().sql(), room);
          claimed.forEach(task -> TaskSteps.await(edits.transaction(), task, false, CLAIM));
          return claimed.stream().map(task -> order(edits.transaction().sql(), task)).toList();
        });
  }

  /** What a service has to do, nearest deadline first. Reading it changes nothing. */
  public Page<TaskOrder> list(String name, int limit, @Nullable String after) {
    Service service = desk.ownership().services().get(name);
    if (service == null || !service.takesTasks()) {
      throw new Rejection(
          Rejection.Reason.NOT_FOUND,
          "No service of this name has erase_via in the ownership file.");
    }
    List<Long> cursor =
        after == null
            ? List.of(0L, 0L)
            : Splitter.on('_').splitToStream(after).map(Page::sequence).toList();
    if (cursor.size() != 2) {
      throw Page.badCursor();
    }
    return desk.store()
        .read(
            sql -> {
              List<Task> listed =
                  Pause.read(sql, keyring).paused()
                      ? List.of()
                      : (service.polls()
                              ? Stream.of(Task.Queue.READY)
                              : Stream.of(Task.Queue.READY, Task.Queue.OUT))
                          .flatMap(
                              queue ->
                                  TaskTable.queued(
                                      sql,
                                      queue,
                                      name,
                                      cursor.get(0),
                                      Ints.saturatedCast(cursor.get(1)),
                                      limit + 1)
                                      .stream())
                          .sorted(
                              Comparator.comparingLong((Task task) -> task.deadline)
                                  .thenComparingInt(task -> task.erasure))
                          .toList();
              return Page.of(listed, limit, task -> task.deadline + "_" + task.erasure)
                  .map(task -> order(sql, task));
            });
  }

  /** A service's own word, which may be repeated. */
  public TaskStatus report(String id, String service, boolean done, String by) {
    return desk.edit(
        edits -> {
          Handle sql = edits.transaction().sql();
          // The same answer whether or not the erasure exists, since a service sees only its own
          // tasks.
          Task task =
              TaskTable.get(sql, Erasure.numberOf(id), service)
                  .orElseThrow(
                      () ->
                          new Rejection(
                              Rejection.Reason.NOT_FOUND,
                              "This service has no task for an erasure with this id."));
          Erasure erasure = edits.get(task.erasure).orElseThrow();
          if (task.state == TaskState.CANCELLED
              || (!done && (task.state == TaskState.WAITING || task.state == TaskState.DONE))) {
            throw new Rejection(
                Rejection.Reason.CONFLICT,
                "The task is " + Json.word(task.state) + ", so there is nothing to report.");
          }
          if (!done) {
            task.round++;
            steps.failed(
                edits, erasure, task, "The service reported that it failed.", Duration.ZERO);
          } else if (task.state != TaskState.DONE) {
            steps.done(edits, erasure, task, by);
          }
          return TaskStatus.of(task, List.of(), keyring);
        });
  }

  public TaskStatus replay(String id, String service, String by) {
    return desk.edit(
        edits ->
            TaskStatus.of(
                tasks.replay(edits.transaction(), Erasures.existing(edits, id), service, by),
                List.of(),
                keyring));
  }

  /**
   * Hands out at once all of a service's tasks that wait for a retry or a report, and returns how
   * many.
   */
  public int replayAll(String service, String by) {
    int count = 0;
    for (List<Task> page = List.of(new Task()); !page.isEmpty(); count += page.size()) {
      Task last = page.get(page.size() - 1);
      page =
          desk.edit(
              edits -> {
                List<Task> out =
                    TaskTable.queued(
                        edits.transaction().sql(),
                        Task.Queue.OUT,
                        service,
                        last.deadline,
                        last.erasure,
                        PAGE);
                out.forEach(
                    task ->
                        tasks.replay(
                            edits.transaction(),
                            edits.get(task.erasure).orElseThrow(),
                            service,
                            by));
                return out;
              });
    }
    return count;
  }

  /** By the erasure's number. */
  public ListMultimap<Integer, TaskStatus> ofAll(Handle sql, List<Integer> erasures) {
    ListMultimap<Integer, Task> all =
        Multimaps.index(TaskTable.ofAll(sql, erasures), task -> task.erasure);
    return Multimaps.transformValues(
        all, task -> TaskStatus.of(task, all.get(task.erasure), keyring));
  }

  /** By service. */
  public Map<String, Long> unfinished() {
    return desk.store().read(TaskTable::unfinished);
  }

  public Pause pause() {
    return desk.store().read(sql -> Pause.read(sql, keyring));
  }

  public Pause pause(boolean paused, String by, String reason) {
    String why = History.checked(reason);
    return desk.store().write(transaction -> Pause.set(desk, transaction, paused, by, why));
  }

  /** Acts on the tasks whose time has come. */
  @Override
  public boolean turn(Loop loop) {
    if (!desk.anyDue("task") || pause().paused()) {
      return false;
    }
    desk.workshop()
        .edit(
            edits -> {
              Handle sql = edits.transaction().sql();
              long now = edits.transaction().now().toEpochMilli();
              for (Task due : TaskTable.due(sql, now, PAGE)) {
                // One task's turn may change another of the same erasure.
                TaskTable.get(sql, due.erasure, due.service)
                    .filter(task -> task.due <= now)
                    .ifPresent(
                        task -> steps.lapse(edits, edits.get(task.erasure).orElseThrow(), task));
              }
            });
    return true;
  }

  private List<Task> ready(Handle sql, Map<String, Integer> room) {
    List<Task> ready =
        room.entrySet().stream()
            .flatMap(
                free ->
                    TaskTable.queued(sql, Task.Queue.READY, free.getKey(), 0, 0, free.getValue())
                        .stream())
            .toList();
    return ready.isEmpty() || Pause.read(sql, keyring).paused() ? List.of() : ready;
  }

  /**
   * An answer counts only if the task has not moved on since, as by a report that overtook its 202.
   */
  private void take(Edits edits, Attempt attempt) {
    TaskOrder order = attempt.order();
    TaskTable.get(edits.transaction().sql(), Erasure.numberOf(order.erasure()), order.service())
        .filter(task -> task.state == TaskState.OPEN && task.round == order.round())
        .ifPresent(
            task -> {
              Erasure erasure = edits.get(task.erasure).orElseThrow();
              switch (attempt.state()) {
                case DONE -> steps.done(edits, erasure, task, null);
                case ACCEPTED -> steps.accepted(edits, erasure, task);
                default ->
                    steps.failed(edits, erasure, task, attempt.problem(), attempt.retryAfter());
              }
            });
  }

  private TaskOrder order(Handle sql, Task task) {
    Erasure erasure = desk.workshop().lifecycle().stored(sql, task.erasure).orElseThrow();
    GivenKey key = GivenKey.of(erasure, keyring);
    return new TaskOrder(
        task.id(keyring),
        task.round,
        erasure.id(),
        task.service,
        erasure.subject(),
        key.key(),
        key.hash(),
        key.salt(),
        erasure.trigger() == Trigger.DRILL,
        Instant.ofEpochMilli(task.deadline),
        task.shownState(),
        task.targets,
        steps.found(sql, task).stream()
            .map(
                finding ->
                    new TaskOrder.Leftover(
                        finding.table(), finding.columns(), finding.count(), finding.rows()))
            .toList());
  }
}
