package io.afterimage.detector.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.afterimage.core.Json;
import io.afterimage.core.job.JobContext;
import io.afterimage.detector.inspect.Match;
import io.afterimage.detector.match.FingerprintIndex;
import io.afterimage.detector.residue.ResidueRow;
import io.afterimage.detector.store.FileBasedStore;
import io.afterimage.detector.store.FileSettings;
import io.afterimage.detector.store.StoredFile;
import io.afterimage.detector.store.Volume;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One search of a whole store. Content can move from a file that is yet to be read to one that has
 * been, so the store is listed at least twice, and until no file moves before it is read. The later
 * rounds read only what is new or changed. For one thread.
 */
public final class FileScan {
  private static final int MOST_ROUNDS = 6;
  private static final int MOST_NAMED = 100;
  private static final int MOST_IMAGES = 10;
  private static final int MOST_REMEMBERED = 1_000_000;
  private static final int LOOK_AHEAD = 32;
  private static final int STEP_ROWS = 2000;
  private static final int STEP_FILES = 5000;
  private static final Duration STEP_TIME = Duration.ofSeconds(1);

  /**
   * What a few more files gave.
   *
   * @param files how many were read, and not known already
   * @param unread by place, a sentence with the cause and the fix; only in the last step
   * @param ignored the places that were left out on purpose; only in the last step
   * @param images likewise a few files with images, and the store if it has more
   */
  public record Step(
      int files,
      List<ResidueRow> rows,
      Map<String, String> unread,
      List<String> ignored,
      Set<String> images,
      boolean last) {}

  private final FileScans scans;
  private final FileBasedStore store;
  private final FileSettings settings;
  private final CheckedFiles checked;
  private final JobContext context;
  private final RecordSearch records;
  private final FilePlaces places;
  private final Queue<StoredFile> ahead = new ArrayDeque<>();
  private final Queue<ResidueRow> found = new ArrayDeque<>();

  /** The files whose rows it has handed over. */
  private final FingerprintIndex told = new FingerprintIndex();

  private final Map<String, String> unread = new LinkedHashMap<>();
  private final Set<String> images = new LinkedHashSet<>();
  private @Nullable Iterator<StoredFile> listing;
  private String root = "";
  private int round;
  private int filesRead;
  private boolean anyListed;
  private boolean anyMoved;
  private boolean done;

  FileScan(FileScans scans, FileBasedStore store, CheckedFiles checked, JobContext context) {
    this.scans = scans;
    this.store = store;
    this.checked = checked;
    this.context = context;
    settings = store.settings();
    records =
        new RecordSearch(
            () ->
                scans.inspectors.forEntries(
                    store.name(), FileSearch.PATH, checked.rules, List.of()));
    places = new FilePlaces(store.name(), scans.rowKeys, scans.inspectors.masker());
  }

  /** Throws what the store throws, and must not be called again after that. */
  public Step next() {
    filesRead = 0;
    checked.reading.lock();
    try {
      readSome();
    } finally {
      checked.reading.unlock();
    }
    List<ResidueRow> rows = new ArrayList<>();
    while (rows.size() < STEP_ROWS && !found.isEmpty()) {
      rows.add(found.remove());
    }
    if (!done || !found.isEmpty()) {
      return new Step(filesRead, rows, Map.of(), List.of(), Set.of(), false);
    }
    List<String> ignored =
        settings.ignore().stream().map(pattern -> places.placeOf(pattern.text())).toList();
    return new Step(filesRead, rows, unread, ignored, images, true);
  }

  private @Nullable StoredFile nextFile() {
    if (listing == null) {
      round++;
      anyListed = false;
      anyMoved = false;
      unread.clear();
      images.clear();
      root = store.rootIdentity();
      noteMissingVolumes();
      listing = store.list();
    }
    while (ahead.size() < LOOK_AHEAD && listing.hasNext()) {
      StoredFile file = listing.next();
      ahead.add(file);
      if (file.content() != null && checked.get(idOf(file), weighing()) == null) {
        file.content().expect();
      }
    }
    return ahead.poll();
  }

  private void endRound() {
    listing = null;
    anyMoved |= !root.equals(store.rootIdentity());
    done = round == MOST_ROUNDS || (round > 1 && !anyMoved);
    noteMissingVolumes();
    String name = store.name();
    if (anyListed) {
      scans.filledRoots.add(name + root);
    } else if (!root.isEmpty() && !scans.filledRoots.contains(name + root)) {
      unread.putIfAbsent(name, "Store " + name + ": " + FileSettings.EMPTY);
    }
    if (anyMoved) {
      unread.putIfAbsent(
          name,
          "Files of store %s kept being moved or deleted before they could be read. List those that live only for moments under its ignore."
              .formatted(name));
    }
  }

  private void noteMissingVolumes() {
    String name = store.name();
    for (Volume volume : scans.volumes.missingFrom(store)) {
      String point = volume.holdsRoot() ? volume.point() : settings.pathOf(volume.point());
      noteUnread(
          volume.holdsRoot() ? name : places.placeOf(point),
          "Store %1$s: the volume that was mounted at %2$s is missing. Mount it again. If it is gone for good, run: afterimage erasures sweep --forget-volumes %1$s"
              .formatted(name, places.show(point)));
    }
  }

  private boolean hasRoomToName() {
    return unread.size() < MOST_NAMED;
  }

  private void noteUnread(String place, String why) {
    if (hasRoomToName()) {
      unread.putIfAbsent(place, why);
    } else {
      unread.put(store.name(), "Store " + store.name() + " has more unread files than are listed.");
    }
  }

  private void visit(StoredFile file) {
    anyListed |= !file.isRootFolder();
    long id = idOf(file);
    FileResult result = checked.get(id, weighing());
    if (result == null || (result.isUnnamed() && hasRoomToName())) {
      result = read(file, id);
    }
    if (result.images()) {
      images.add(
          images.size() < MOST_IMAGES
              ? places.placeOf(settings.pathOf(file.path()))
              : store.name());
    }
    String why = result.unread();
    if (why != null) {
      noteUnread(result.place(), why);
    }
    // A read that failed half-way may have found fewer than a later one.
    long telling = id + result.holdings().size();
    if (!result.holdings().isEmpty() && !told.contains(telling)) {
      if (told.size() < MOST_REMEMBERED) {
        told.add(telling, 1);
      }
      for (FileResult.Holding holding : result.holdings()) {
        found.add(rowOf(file, result.place(), holding));
      }
    }
  }

  private FileResult read(StoredFile file, long id) {
    long weighing = weighing();
    var search = new FileSearch(file, settings.pathOf(file.path()), records, places, context);
    FileResult result = search.run(hasRoomToName());
    filesRead++;
    anyMoved |= search.moved();
    if (!search.failed()) {
      checked.put(id, weighing, result);
    }
    return result;
  }

  private void readSome() {
    long end = System.nanoTime() + STEP_TIME.toNanos();
    while (!done
        && found.size() < STEP_ROWS
        && filesRead < STEP_FILES
        && System.nanoTime() - end < 0) {
      StoredFile file = nextFile();
      if (file == null) {
        endRound();
      } else {
        visit(file);
      }
    }
  }

  private ResidueRow rowOf(StoredFile file, String place, FileResult.Holding holding) {
    Match match = holding.match();
    Duration keep = settings.keep();
    Instant expires = keep == null ? Instant.MIN : file.modified().plus(keep);
    String more = holding.records() > holding.positions().size() ? "; ..." : "";
    return new ResidueRow(
        List.of(Long.toHexString(hash(file.path(), file.version(), "")), Json.word(match.grade())),
        FilePlaces.pathIn(store.name(), place).orElseThrow()
            + ": "
            + String.join("; ", holding.positions())
            + more,
        scans.clock.instant().isBefore(expires) ? match.retained(expires) : match,
        new ResidueRow.InFile(place, holding.records(), holding.positions(), checked.sweep));
  }

  private long weighing() {
    return scans.inspectors.weighingChanges();
  }

  private static long idOf(StoredFile file) {
    return hash(file.path(), file.version(), file.stamp());
  }

  private static long hash(String path, String version, String stamp) {
    return Hashing.sipHash24().hashString(path + '\0' + version + '\0' + stamp, UTF_8).asLong();
  }
}
