package io.afterimage.detector;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import io.afterimage.detector.erasure.FormerValues;
import io.afterimage.detector.erasure.Roster;
import io.afterimage.detector.erasure.Stage;
import io.afterimage.detector.sweep.Loop;
import io.afterimage.detector.sweep.Workshop;
import io.afterimage.tracker.Problem;
import io.afterimage.tracker.Tracker;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.source.Database;
import io.afterimage.tracker.source.TableReader;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the passing of time does: it ends grace, settling and watches, and ages former values. */
final class Clockwork implements Loop.Chore {
  private static final Logger LOG = LoggerFactory.getLogger(Clockwork.class);
  private static final int PAGE = 1000;
  private static final Duration UPKEEP = Duration.ofMinutes(1);

  private final Workshop workshop;
  private final FormerValues former;
  private @Nullable Stopwatch sinceUpkeep;

  Clockwork(Workshop workshop, FormerValues former) {
    this.workshop = workshop;
    this.former = former;
  }

  @Override
  public boolean turn(Loop loop) {
    Tracker tracker = workshop.tracker();
    if (sinceUpkeep == null || sinceUpkeep.elapsed().compareTo(UPKEEP) > 0) {
      sinceUpkeep = Stopwatch.createStarted();
      tracker.store().update(former::expire);
      if (!tracker.rulebook().ownership().subjects().isEmpty()) {
        tracker.standings().stream()
            .filter(source -> !source.isDown())
            .forEach(source -> learnForeignKeys(source.name()));
      }
    }

    Roster roster = workshop.knowledge().roster();
    List<Integer> due = roster.due(tracker.clock().instant(), PAGE);
    if (due.isEmpty()) {
      return false;
    }
    boolean fenced =
        due.stream()
            .map(roster::entry)
            .anyMatch(entry -> entry != null && entry.stage() == Stage.PROCESSING);
    Map<String, Position> heads = fenced ? workshop.streams().heads() : Map.of();
    workshop.edit(edits -> edits.getAll(due).forEach(erasure -> edits.advance(erasure, heads)));
    return true;
  }

  /** Those whom a large transaction deleted are opened by the daemon that read it. */
  boolean openLeavers(Loop loop) {
    boolean leaving = workshop.lifecycle().hasLeavers();
    if (leaving) {
      workshop.edit(edits -> edits.openLeavers(PAGE));
    }
    return leaving;
  }

  private void learnForeignKeys(String source) {
    Database database = requireNonNull(workshop.tracker().databases().get(source));
    try (TableReader tables = database.openTables(null)) {
      workshop.layouts().learn(workshop.tracker().store(), source, tables.foreignKeys());
    } catch (SQLException | Problem e) {
      LOG.debug("Source {}: its foreign keys could not be listed. {}", source, database.explain(e));
    }
  }
}
