package io.afterimage.detector.request.task;

import io.afterimage.core.Problem;
import io.afterimage.core.job.Independently;
import io.afterimage.core.state.Keyring;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.detector.erasure.Erasure;
import io.afterimage.detector.erasure.ErasureTable;
import io.afterimage.detector.erasure.Trigger;
import io.afterimage.detector.request.task.TaskTable.TaskRow;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.JdbiException;

/**
 * Reads queued tasks and their payloads, and passes over those that are damaged. For any thread.
 */
public final class TaskReader {
  private record TaskId(int erasure, String service) {}

  private final StateDatabase state;
  private final Keyring keyring;
  private final TaskSteps steps;

  /** The tasks that were passed over because they, or their erasures, could not be read. */
  private final Set<TaskId> damaged = ConcurrentHashMap.newKeySet();

  public TaskReader(StateDatabase state, Keyring keyring, TaskSteps steps) {
    this.state = state;
    this.keyring = keyring;
    this.steps = steps;
  }

  /**
   * A job that fails for as long as a task that was passed over cannot be read. Delivery does not
   * fail in its place, since the wait after a failure would slow every service's tasks.
   */
  public boolean checkDamaged() {
    Independently.forEach(damaged, this::readAgain);
    return false;
  }

  /** As {@link TaskTable#queued}, but it reads on past the tasks that are damaged. */
  <T> List<T> queued(
      Handle sql,
      Task.Queue queue,
      String service,
      long deadline,
      int erasure,
      int limit,
      Function<Task, T> reader) {
    List<T> found = new ArrayList<>();
    List<TaskRow> rows = TaskTable.queued(sql, queue, service, deadline, erasure, limit);
    while (!rows.isEmpty()) {
      for (TaskRow row : rows) {
        unlessDamaged(row.erasure(), service, () -> reader.apply(row.task())).ifPresent(found::add);
      }
      TaskRow last = rows.get(rows.size() - 1);
      int missing = limit - found.size();
      rows =
          missing == 0
              ? List.of()
              : TaskTable.queued(sql, queue, service, last.deadline(), last.erasure(), missing);
    }
    return found;
  }

  Stream<TaskPayload> payloadUnlessDamaged(Task task) {
    return unlessDamaged(task.erasure, task.service, () -> state.read(sql -> payloadOf(sql, task)))
        .stream();
  }

  private <T> Optional<T> unlessDamaged(int erasure, String service, Supplier<T> reader) {
    try {
      return Optional.of(reader.get());
    } catch (JdbiException stateFailure) {
      throw stateFailure;
    } catch (RuntimeException e) {
      damaged.add(new TaskId(erasure, service));
      return Optional.empty();
    }
  }

  private void readAgain(TaskId id) {
    try {
      Optional<TaskPayload> unused =
          state.read(
              sql ->
                  TaskTable.get(sql, id.erasure, id.service)
                      .filter(task -> !task.isClosed())
                      .map(task -> payloadOf(sql, task)));
      damaged.remove(id);
    } catch (RuntimeException e) {
      String task = "The task of " + id.service + " for erasure number " + id.erasure;
      throw new Problem(task + " cannot be read from the state; restore a backup.", e);
    }
  }

  TaskPayload payloadOf(Handle sql, Task task) {
    Erasure erasure = ErasureTable.get(sql, task.erasure).orElseThrow();
    KeyForService key = KeyForService.of(erasure, keyring);
    return new TaskPayload(
        task.id(keyring),
        task.round,
        task.deliveryId(keyring),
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
        steps.found(sql, erasure, task).stream().map(TaskPayload.Leftover::of).toList());
  }
}
