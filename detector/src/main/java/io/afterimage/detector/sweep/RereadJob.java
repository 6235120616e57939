package io.afterimage.detector.sweep;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Table;
import io.afterimage.core.Problem;
import io.afterimage.core.job.Job;
import io.afterimage.core.job.JobContext;
import io.afterimage.detector.position.StreamPositions;
import io.afterimage.detector.residue.Place;
import io.afterimage.detector.residue.ResidueLocation;
import io.afterimage.detector.residue.ResidueRecorder;
import io.afterimage.detector.residue.ResidueRow;
import io.afterimage.detector.store.EntryStore;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.source.TableReader;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Reads residue rows again by key, to confirm what was found and to see it go. */
public record RereadJob(
    RereadQueue queue,
    Supplier<SiteSessions> sessions,
    ResidueSearch search,
    ResidueRecorder residue,
    StreamPositions streams)
    implements Job {
  private static final int LOCATIONS = 250;

  @Override
  public boolean run(JobContext context) {
    return queue.run(() -> readPage(context));
  }

  private boolean readPage(JobContext context) {
    try (SiteSessions sites = sessions.get()) {
      queue.resume(sites);
      List<ResidueLocation> due = queue.due(false, LOCATIONS);
      Set<Integer> livingValuesKnown = residue.withLivingValuesKnown(due);
      Map<String, Position> heads = streams.heads(awaitedBy(due, livingValuesKnown));
      ListMultimap<Place, ResidueLocation> byPlace = Multimaps.index(due, ResidueLocation::place);
      for (Place place : byPlace.keySet()) {
        context.checkStopped();
        List<ResidueLocation> locations = byPlace.get(place);
        queue.afterStreams(
            sites,
            place,
            Maps.filterKeys(heads, awaitedBy(locations, livingValuesKnown)::test),
            context,
            later ->
                queue.readAgain(
                    later,
                    place,
                    locations,
                    context,
                    () -> read(later, place, locations, livingValuesKnown)));
      }
      return due.size() == LOCATIONS;
    }
  }

  /**
   * The streams that may yet show who wrote a row, or that a living subject has the value. Until a
   * sweep has told what the living share, only a key is reported, which is no living subject's.
   */
  private Predicate<String> awaitedBy(
      List<ResidueLocation> locations, Set<Integer> livingValuesKnown) {
    List<ResidueLocation> unconfirmed =
        locations.stream().filter(ResidueLocation::isUnconfirmed).toList();
    Set<String> own =
        unconfirmed.stream().map(one -> one.place().site()).collect(Collectors.toSet());
    boolean byValue =
        unconfirmed.stream()
            .anyMatch(
                one -> livingValuesKnown.contains(one.erasure()) || one.hasUnreportedWrites());
    return source -> own.contains(source) || (byValue && search.mayHoldSubjects(source));
  }

  private RereadQueue.Outcome read(
      SiteSessions sites,
      Place place,
      List<ResidueLocation> locations,
      Set<Integer> livingValuesKnown)
      throws UnreadableException {
    List<List<String>> addresses =
        locations.stream().flatMap(location -> location.addresses().stream()).distinct().toList();
    Set<List<String>> present = new HashSet<>();
    SearchResult found =
        place.store()
            ? sites
                .store(place.site())
                .byKind(
                    entries -> readEntries(entries, addresses),
                    files -> {
                      // A file may have been renamed, so only reading the whole store will do.
                      present.add(ResidueLocation.UNADDRESSABLE);
                      return new SearchResult();
                    })
            : readRows(sites, place, addresses, present);
    Table<Integer, List<String>, ResidueRow> matching = HashBasedTable.create();
    for (ResidueRow row : found.rows()) {
      matching.row(row.match().erasure()).merge(row.address(), row, ResidueRow::surer);
    }
    // Or an earlier update that has no old row would seem to bring the person back.
    boolean ahead =
        locations.stream().anyMatch(one -> one.differsFrom(matching.row(one.erasure())));
    return new RereadQueue.Outcome(
        ahead ? streams.heads(place.site()::equals) : Map.of(),
        locations.stream()
            .filter(one -> !matching.row(one.erasure()).keySet().containsAll(one.addresses()))
            .map(ResidueLocation::erasure)
            .collect(Collectors.toSet()),
        (editor, location) -> {
          int erasure = location.erasure();
          residue.reread(
              editor,
              location,
              present,
              matching.row(erasure),
              livingValuesKnown.contains(erasure));
        });
  }

  /** Adds to {@code present} the addresses that have a row, with the person in it or not. */
  private SearchResult readRows(
      SiteSessions sites, Place place, List<List<String>> addresses, Set<List<String>> present)
      throws UnreadableException {
    SearchResult found = new SearchResult();
    if (addresses.isEmpty()) {
      return found;
    }
    for (TableReader.Relation relation : sites.relationsOf(place)) {
      if (!relation.shape().key().equals(place.key())) {
        present.add(ResidueLocation.UNADDRESSABLE);
        break;
      }
      ChunkSearch rows = search.inRowsOf(relation, new KeyValueNames(relation.shape()));
      Consumer<Row> note = row -> present.add(ResidueRow.addressOf(relation.shape(), row));
      found.addAll(
          sites.ask(
              place.site(),
              reader -> {
                reader.find(relation, place.key(), addresses, note.andThen(rows::add));
                return rows.finish();
              }));
    }
    return found;
  }

  private SearchResult readEntries(EntryStore store, List<List<String>> addresses)
      throws UnreadableException {
    SearchResult found;
    try {
      found =
          search.inEntries(
              store, each -> addresses.forEach(address -> store.reread(address.get(0), each)));
    } catch (RuntimeException e) {
      throw new UnreadableException(Problem.describe(e));
    }
    // An entry with no match may be one that could not be searched, which does not show it gone.
    boolean allMatch =
        found.rows().stream().map(ResidueRow::address).distinct().count() == addresses.size();
    if (!allMatch && !found.passedOver().isEmpty()) {
      throw new UnreadableException(found.passedOver().iterator().next());
    }
    return found;
  }
}
