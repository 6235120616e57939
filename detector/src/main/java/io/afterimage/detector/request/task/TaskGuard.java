package io.afterimage.detector.request.task;

import io.afterimage.detector.erasure.ErasureEditor;
import io.afterimage.detector.erasure.ErasureIndex;
import io.afterimage.detector.erasure.ErasureLifecycle;
import io.afterimage.detector.erasure.Stage;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The last check before tasks leave: none goes out for a key that a living person has. */
public final class TaskGuard {
  private final ErasureLifecycle lifecycle;
  private final ErasureIndex index;
  private final ReturnedRows rows;
  private final TaskSteps steps;

  public TaskGuard(
      ErasureLifecycle lifecycle, ErasureIndex index, ReturnedRows rows, TaskSteps steps) {
    this.lifecycle = lifecycle;
    this.index = index;
    this.rows = rows;
    this.steps = steps;
  }

  /** Returns those that may go out, and sets the others aside to be checked again later. */
  List<TaskPayload> letOut(List<TaskPayload> tasks) {
    Map<Integer, ReturnedRows.Objection> objections =
        rows.objectionsTo(
            tasks.stream()
                .map(TaskPayload::erasureNumber)
                .distinct()
                .flatMap(number -> index.get(number).stream())
                .toList());
    if (!objections.isEmpty()) {
      lifecycle.edit(
          editor ->
              tasks.forEach(task -> withhold(editor, task, objections.get(task.erasureNumber()))));
    }
    return tasks.stream()
        .filter(task -> !objections.containsKey(task.erasureNumber()))
        // The reading takes a moment, in which somebody may have cancelled.
        .filter(
            task ->
                index
                    .get(task.erasureNumber())
                    .filter(one -> one.stage() != Stage.CANCELLED)
                    .isPresent())
        .toList();
  }

  private void withhold(
      ErasureEditor editor, TaskPayload payload, ReturnedRows.@Nullable Objection why) {
    if (why != null) {
      TaskTable.get(editor.transaction().sql(), payload.erasureNumber(), payload.service())
          .filter(task -> task.state == TaskState.OPEN && !task.held)
          .ifPresent(
              task -> steps.withhold(editor, editor.get(task.erasure).orElseThrow(), task, why));
    }
  }
}
