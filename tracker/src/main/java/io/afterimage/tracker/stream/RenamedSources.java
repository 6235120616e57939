package io.afterimage.tracker.stream;

import com.google.common.collect.Sets;
import io.afterimage.core.state.SettingTable;
import io.afterimage.core.state.Transaction;
import io.afterimage.tracker.gap.Gaps;
import io.afterimage.tracker.source.GapCause;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import org.jdbi.v3.core.Handle;

/** A source's place in its log is kept under its name, so a new name starts from the present. */
public final class RenamedSources {
  private RenamedSources() {}

  /** Records a gap in each new source, if one that was read before has gone. Once for each. */
  public static void recordGaps(Transaction transaction, Set<String> configured, Gaps gaps) {
    Handle sql = transaction.sql();
    Set<String> known = Set.copyOf(CheckpointTable.sources(sql));
    for (String gone : Sets.difference(known, configured)) {
      CheckpointTable.Saved saved = CheckpointTable.load(sql, gone).orElseThrow();
      Instant lastRead = saved.savedAt();
      String setting = "succeeded " + gone;
      if (SettingTable.get(sql, setting).equals(Optional.of(lastRead.toString()))) {
        continue;
      }
      for (String added : Sets.difference(configured, known)) {
        GapCause cause =
            new GapCause(
                "source_renamed",
                null,
                "Source %s is new and source %s has gone. If they are one database, its writes since %s was last read were not seen."
                    .formatted(added, gone, gone),
                "Run once more with the name %s, which goes on where it stopped. Nothing is needed if they are two databases."
                    .formatted(gone));
        gaps.recordMissed(
            transaction, added, cause, new Gaps.LogPoint(saved.readUntil(), null), null);
        SettingTable.put(transaction, setting, lastRead.toString());
      }
    }
  }
}
