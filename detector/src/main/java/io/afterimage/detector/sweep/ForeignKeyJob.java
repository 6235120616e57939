package io.afterimage.detector.sweep;

import io.afterimage.core.Problem;
import io.afterimage.core.job.Job;
import io.afterimage.core.job.JobContext;
import io.afterimage.detector.position.StreamPositions;
import io.afterimage.tracker.ownership.Rulebook;
import io.afterimage.tracker.source.Database;
import io.afterimage.tracker.source.TableReader;
import java.sql.SQLException;
import java.util.List;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lists each source's foreign keys between sweeps, so that the stream can follow new ones. */
public final class ForeignKeyJob implements Job {
  private static final Logger LOG = LoggerFactory.getLogger(ForeignKeyJob.class);

  private final Rulebook rulebook;
  private final StreamPositions streams;
  private final BiConsumer<String, List<TableReader.ForeignKey>> onForeignKeys;

  public ForeignKeyJob(
      Rulebook rulebook,
      StreamPositions streams,
      BiConsumer<String, List<TableReader.ForeignKey>> onForeignKeys) {
    this.rulebook = rulebook;
    this.streams = streams;
    this.onForeignKeys = onForeignKeys;
  }

  @Override
  public boolean run(JobContext context) {
    if (!rulebook.ownership().subjects().isEmpty()) {
      streams.reachable().forEach(this::list);
    }
    return false;
  }

  private void list(String source, Database database) {
    try (TableReader tables = database.openTables(null)) {
      onForeignKeys.accept(source, tables.foreignKeys());
    } catch (SQLException | Problem e) {
      LOG.debug("Source {}: its foreign keys could not be listed. {}", source, database.explain(e));
    }
  }
}
