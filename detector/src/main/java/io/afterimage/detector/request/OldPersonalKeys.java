package io.afterimage.detector.request;

import io.afterimage.core.job.Job;
import io.afterimage.core.job.JobContext;
import io.afterimage.core.state.SettingTable;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.detector.erasure.ErasureIndex;
import io.afterimage.detector.erasure.ErasureLifecycle;
import io.afterimage.detector.erasure.Stage;
import io.afterimage.detector.request.task.TaskIssuer;
import java.util.List;

/** Forgets, once, the personal keys that earlier releases kept in erasures that are over. */
public final class OldPersonalKeys implements Job {
  private static final String DONE = "personal_keys_forgotten";

  private final StateDatabase state;
  private final ErasureLifecycle lifecycle;
  private final ErasureIndex index;
  private final TaskIssuer issuer;

  public OldPersonalKeys(
      StateDatabase state, ErasureLifecycle lifecycle, ErasureIndex index, TaskIssuer issuer) {
    this.state = state;
    this.lifecycle = lifecycle;
    this.index = index;
    this.issuer = issuer;
  }

  @Override
  public boolean run(JobContext context) {
    if (state.read(sql -> SettingTable.get(sql, DONE)).isEmpty()) {
      for (Stage over : List.of(Stage.CANCELLED, Stage.RETIRED)) {
        lifecycle.editEach(
            index.at(over, entry -> true),
            (editor, erasure) -> {
              editor.keys().forgetIfPersonal(erasure);
              issuer.onStage(editor.transaction(), erasure);
              editor.transaction().wipeWithin(Cases.WIPE_WITHIN);
            });
      }
      state.update(transaction -> SettingTable.put(transaction, DONE, "true"));
    }
    return false;
  }
}
