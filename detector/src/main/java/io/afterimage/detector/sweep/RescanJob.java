package io.afterimage.detector.sweep;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import com.google.common.collect.Sets;
import io.afterimage.core.job.Job;
import io.afterimage.core.job.JobContext;
import io.afterimage.detector.file.FilePlaces;
import io.afterimage.detector.position.StreamPositions;
import io.afterimage.detector.residue.Place;
import io.afterimage.detector.residue.Rescan;
import io.afterimage.detector.residue.ResidueLocation;
import io.afterimage.detector.residue.ResidueRecorder;
import io.afterimage.detector.residue.ResidueRow;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.source.TableReader;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads one whole place again, for all the residue in it whose rows cannot be read by key. */
public record RescanJob(
    RereadQueue queue,
    Supplier<SiteSessions> sessions,
    ResidueSearch search,
    ResidueRecorder residue,
    StreamPositions streams)
    implements Job {
  private static final int LOCATIONS = 5000;
  private static final Duration LONGEST_REST = Duration.ofMinutes(1);

  @Override
  public boolean run(JobContext context) {
    return queue.run(() -> scanNextPlace(context));
  }

  private boolean scanNextPlace(JobContext context) {
    try (SiteSessions sites = sessions.get()) {
      queue.resume(sites);
    }
    List<ResidueLocation> first = queue.due(true, 1);
    if (first.isEmpty()) {
      return false;
    }
    Place place = first.get(0).place();
    List<ResidueLocation> waiting = queue.awaitingScan(place, LOCATIONS);
    Stopwatch watch = Stopwatch.createStarted();
    try (SiteSessions sites = sessions.get()) {
      queue.readAgain(sites, place, waiting, context, () -> scan(sites, place, waiting, context));
    }
    context.pause(Comparators.min(watch.elapsed(), LONGEST_REST));
    return true;
  }

  private RereadQueue.Outcome scan(
      SiteSessions sites, Place place, List<ResidueLocation> waiting, JobContext context)
      throws UnreadableException {
    Set<Integer> livingValuesKnown = residue.withLivingValuesKnown(waiting);
    Stopwatch watch = Stopwatch.createStarted();
    ChunkReader reader = search.reader(sites, context);
    List<TableReader.Relation> relations = place.store() ? List.of() : sites.relationsOf(place);
    Place located = relations.isEmpty() ? place : Place.of(relations.get(0).shape());
    Map<Integer, ResidueLocation> fresh = new HashMap<>();
    waiting.forEach(one -> fresh.put(one.erasure(), one.emptyIn(located)));
    for (TableReader.Relation relation : relations) {
      String cursor = null;
      do {
        cursor = addTo(fresh, reader.search(relation, cursor));
      } while (cursor != null);
    }
    Set<String> passedOver = new LinkedHashSet<>();
    Map<String, String> unreadFiles = new HashMap<>();
    if (place.store()) {
      int people = waiting.stream().mapToInt(ResidueLocation::filesSweep).max().orElse(0);
      String cursor = null;
      do {
        ChunkReader.Chunk chunk = reader.search(sites.store(place.site()), cursor, people);
        passedOver.addAll(chunk.found().passedOver());
        chunk.found().unreadFiles().forEach(file -> unreadFiles.put(file.place(), file.reason()));
        cursor = addTo(fresh, chunk);
      } while (cursor != null);
    }
    Duration took = watch.elapsed();
    // A row that moved during the scan is in its location once the stream is past this point.
    Map<String, Position> heads = streams.heads(place.site()::equals);
    return new RereadQueue.Outcome(
        heads,
        waiting.stream()
            .filter(one -> one.holdsMoreThan(requireNonNull(fresh.get(one.erasure()))))
            .map(ResidueLocation::erasure)
            .collect(Collectors.toSet()),
        (editor, location) -> {
          ResidueLocation found = requireNonNull(fresh.get(location.erasure()));
          if (!passedOver.isEmpty() && !found.holdsAsSurelyAs(location)) {
            // What is missing may be in what was not read.
            String problem = " could not be read again. " + passedOver.iterator().next();
            residue.unreadable(editor, location, place.name() + problem);
            return;
          }
          boolean passed =
              place.store() || streams.hasPassed(place.site(), heads.get(place.site()));
          int erasure = location.erasure();
          Optional<String> hidden = whyHidden(location, found, unreadFiles);
          if (hidden.isPresent()) {
            residue.unreadable(editor, location, hidden.get());
          } else if (!unreadFiles.isEmpty() && !found.holdsFiles()) {
            residue.vanished(editor, location);
          } else {
            Rescan rescan = new Rescan(found, took, passed);
            residue.rescanned(editor, location, rescan, livingValuesKnown.contains(erasure));
          }
        });
  }

  /** Why a file that held the person cannot be shown to hold them no more. */
  private static Optional<String> whyHidden(
      ResidueLocation before, ResidueLocation now, Map<String, String> unreadFiles) {
    Set<String> missing =
        unreadFiles.isEmpty() ? Set.of() : Sets.difference(before.files(), now.files());
    return unreadFiles.entrySet().stream()
        .filter(
            unread -> missing.stream().anyMatch(file -> FilePlaces.covers(unread.getKey(), file)))
        .map(Map.Entry::getValue)
        .findFirst();
  }

  /** Returns the cursor of the next chunk. */
  private static @Nullable String addTo(
      Map<Integer, ResidueLocation> fresh, ChunkReader.Chunk chunk) {
    for (ResidueRow row : chunk.found().rows()) {
      ResidueLocation location = fresh.get(row.match().erasure());
      if (location != null) {
        location.found(0, row);
      }
    }
    return chunk.next();
  }
}
