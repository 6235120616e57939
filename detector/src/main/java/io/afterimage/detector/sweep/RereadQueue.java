package io.afterimage.detector.sweep;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import io.afterimage.core.job.JobContext;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.detector.erasure.ErasureEditor;
import io.afterimage.detector.erasure.ErasureLifecycle;
import io.afterimage.detector.position.StreamPositions;
import io.afterimage.detector.residue.Place;
import io.afterimage.detector.residue.ResidueLocation;
import io.afterimage.detector.residue.ResidueRecorder;
import io.afterimage.detector.residue.ResidueTable;
import io.afterimage.tracker.change.Position;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/**
 * Hands one job the residue locations that are due, and stores what it has read of them. A location
 * that throws is set aside for the rest of the run, so that the others are served. So is a place
 * that waits for a stream, until that has caught up.
 */
public final class RereadQueue {
  private static final int LOCATIONS_A_COMMIT = 250;

  /** Reads a place. */
  interface Read {
    Outcome run() throws UnreadableException;
  }

  /**
   * How to record a read for each of its locations, once the streams have reached these heads.
   *
   * @param fewer the erasures of which it found less than was there
   */
  record Outcome(
      Map<String, Position> heads,
      Set<Integer> fewer,
      BiConsumer<ErasureEditor, ResidueLocation> save) {}

  private record Parked(Map<String, Position> heads, Consumer<SiteSessions> rest) {}

  private final StateDatabase state;
  private final Clock clock;
  private final ErasureLifecycle lifecycle;
  private final ResidueTable table;
  private final ResidueRecorder residue;
  private final StreamPositions streams;
  private final Map<String, Parked> parked = new LinkedHashMap<>();
  private final Set<ResidueLocation.Key> failed = new HashSet<>();
  private @Nullable RuntimeException failure;

  public RereadQueue(
      StateDatabase state,
      Clock clock,
      ErasureLifecycle lifecycle,
      ResidueTable table,
      ResidueRecorder residue,
      StreamPositions streams) {
    this.streams = streams;
    this.state = state;
    this.clock = clock;
    this.lifecycle = lifecycle;
    this.table = table;
    this.residue = residue;
  }

  /**
   * Runs one round of a job, which returns whether more is due. After a failure it runs rounds
   * until nothing else is due, and then throws.
   */
  boolean run(BooleanSupplier round) {
    failed.clear();
    failure = null;
    for (int failures = 0; ; failures = failed.size()) {
      boolean more = round.getAsBoolean();
      if (failure == null) {
        return more;
      } else if (!more && failed.size() == failures) {
        throw failure;
      }
    }
  }

  /**
   * With {@code scan} the locations that need their whole place read, otherwise those that can be
   * read by key.
   */
  List<ResidueLocation> due(boolean scan, int limit) {
    return load(
        sql -> table.due(sql, scan, clock.instant(), parked.keySet(), limit + failed.size()),
        limit);
  }

  List<ResidueLocation> awaitingScan(Place place, int limit) {
    return load(sql -> table.awaitingScan(sql, place.name(), limit + failed.size()), limit);
  }

  /**
   * Goes on with a place now if the streams reach their heads soon, and else in {@link #resume}.
   */
  void afterStreams(
      SiteSessions sites,
      Place place,
      Map<String, Position> heads,
      JobContext context,
      Consumer<SiteSessions> rest) {
    if (streams.awaitBriefly(heads, context).isEmpty()) {
      rest.accept(sites);
    } else {
      parked.put(place.name(), new Parked(heads, rest));
    }
  }

  void resume(SiteSessions sites) {
    for (String place : List.copyOf(parked.keySet())) {
      Parked waiting = requireNonNull(parked.get(place));
      if (streams.behind(waiting.heads).isEmpty()) {
        parked.remove(place);
        waiting.rest.accept(sites);
      }
    }
  }

  void readAgain(
      SiteSessions sites,
      Place place,
      List<ResidueLocation> locations,
      JobContext context,
      Read read) {
    Outcome outcome;
    try {
      outcome = readUnlessGone(sites, place, read);
    } catch (RuntimeException e) {
      locations.forEach(location -> setAside(location.key(), e));
      return;
    }
    afterStreams(
        sites,
        place,
        outcome.heads,
        context,
        unused ->
            Lists.partition(locations, LOCATIONS_A_COMMIT)
                .forEach(page -> save(page, outcome.save)));
  }

  private Outcome readUnlessGone(SiteSessions sites, Place place, Read read) {
    try {
      return sites.isGone(place)
          ? new Outcome(Map.of(), Set.of(), residue::vanished)
          : followMovedRows(sites, place, read.run());
    } catch (UnreadableException e) {
      String problem = place.name() + " could not be read again. " + e.reason();
      return new Outcome(
          Map.of(), Set.of(), (editor, location) -> residue.unreadable(editor, location, problem));
    }
  }

  /** No log shows where DDL has taken a person's rows, so only another sweep can clear her. */
  private Outcome followMovedRows(SiteSessions sites, Place place, Outcome read)
      throws UnreadableException {
    if (place.store()
        || read.fewer.isEmpty()
        || !state
            .read(sql -> TableVersions.loadRead(sql, place.site()))
            .mayHaveMoved(place.name(), sites.listAgain(place.site()))) {
      return read;
    }
    return new Outcome(
        read.heads,
        read.fewer,
        (editor, location) -> {
          if (read.fewer.contains(location.erasure())) {
            editor.get(location.erasure()).ifPresent(editor::sweepAgain);
          }
          read.save.accept(editor, location);
        });
  }

  private void save(
      List<ResidueLocation> page, BiConsumer<ErasureEditor, ResidueLocation> outcome) {
    try {
      lifecycle.edit(editor -> page.forEach(location -> outcome.accept(editor, location)));
    } catch (RuntimeException e) {
      if (page.size() == 1) {
        setAside(page.get(0).key(), e);
      } else {
        page.forEach(location -> save(List.of(location), outcome));
      }
    }
  }

  private List<ResidueLocation> load(Function<Handle, List<ResidueTable.Stored>> query, int limit) {
    List<ResidueLocation> locations = new ArrayList<>();
    for (ResidueTable.Stored stored : state.read(query)) {
      try {
        if (locations.size() < limit && !failed.contains(stored.key())) {
          locations.add(table.decrypt(stored));
        }
      } catch (RuntimeException e) {
        setAside(stored.key(), e);
      }
    }
    return locations;
  }

  private void setAside(ResidueLocation.Key key, RuntimeException e) {
    Throwables.throwIfInstanceOf(e, CancellationException.class);
    failed.add(key);
    failure = e;
  }
}
