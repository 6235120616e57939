package io.afterimage.detector.file;

import io.afterimage.detector.format.FilePosition;
import io.afterimage.detector.format.FileRecord;
import io.afterimage.detector.inspect.EntryInspector;
import io.afterimage.detector.inspect.Grade;
import io.afterimage.detector.inspect.Match;
import io.afterimage.detector.inspect.RowContents;
import io.afterimage.detector.store.EntryField;
import io.afterimage.detector.store.StoreEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/** Finds who is where in the records of a store's files. For any thread. */
final class RecordSearch {
  /**
   * What stands at one position.
   *
   * @param unopened whether a value there could not be searched
   */
  record Found(FilePosition position, List<Match> matches, boolean unopened) {}

  /**
   * What some records gave.
   *
   * @param weighed whether any had a value of an erased person, if only one that is set aside
   */
  record Outcome(List<Found> found, boolean weighed) {}

  private final Supplier<EntryInspector> inspectors;

  /** They are reused, since each has grown its buffers and knows the names of the fields. */
  private final Queue<EntryInspector> idle = new ConcurrentLinkedQueue<>();

  RecordSearch(Supplier<EntryInspector> inspectors) {
    this.inspectors = inspectors;
  }

  /** {@code file} is the path of the records' file within its store. */
  Outcome search(String file, List<FileRecord> records) {
    EntryInspector reused = idle.poll();
    EntryInspector inspector = reused == null ? inspectors.get() : reused;
    long weighedBefore = inspector.weighed();
    Run run = new Run(inspector, file, new ArrayList<>());
    records.forEach(run::search);
    Outcome outcome = new Outcome(run.found, inspector.weighed() != weighedBefore);
    idle.add(inspector);
    return outcome;
  }

  private record Run(EntryInspector inspector, String file, List<Found> found) {
    void search(FileRecord record) {
      if (record.holdsPaths()) {
        searchPaths(record);
      } else if (record.hasLines()) {
        searchLines(record);
      } else {
        add(record, inspector.inspect(entryOf(record.fields())));
      }
    }

    /**
     * Bare names take long to look for, so they are sought only in the lines that hold somebody.
     */
    private void searchLines(FileRecord batch) {
      StoreEntry whole = entryOf(batch.fields());
      RowContents all = inspector.inspectWithoutBareNames(whole);
      List<Match> inLines = new ArrayList<>();
      for (FileRecord line : all.matches().isEmpty() ? List.<FileRecord>of() : batch.lines()) {
        List<Match> matches = inspector.inspect(entryOf(line.fields())).matches();
        add(line, matches, false);
        inLines.addAll(matches);
      }
      List<Match> spread = except(all.matches(), inLines);
      if (!spread.isEmpty()) {
        spread = except(inspector.inspect(whole).matches(), inLines);
      }
      add(batch, spread, !all.unopened().isEmpty());
    }

    private void searchPaths(FileRecord record) {
      List<EntryField> fields =
          record.fields().stream().flatMap(path -> PathFields.of(path).stream()).toList();
      String key = record.position().equals(FileSearch.NAME) ? file : "";
      RowContents plain = inspector.inspect(new StoreEntry(file, key, "", fields));
      add(record, plain);
      List<EntryField> rests = PathFields.behindPrefixes(fields);
      if (!rests.isEmpty()) {
        List<Match> sure =
            inspector.inspect(entryOf(rests)).matches().stream()
                .filter(match -> match.grade() == Grade.SURE)
                .toList();
        String doubt = "It stands behind a prefix, with which it may be somebody else's.";
        add(
            record,
            except(sure, plain.matches()).stream().map(one -> one.onlyPossible(doubt)).toList(),
            false);
      }
    }

    private StoreEntry entryOf(List<EntryField> fields) {
      return new StoreEntry(file, "", "", fields);
    }

    private void add(FileRecord record, RowContents contents) {
      add(record, contents.matches(), !contents.unopened().isEmpty());
    }

    private void add(FileRecord record, List<Match> matches, boolean unopened) {
      if (unopened || !matches.isEmpty()) {
        found.add(new Found(record.position(), matches, unopened));
      }
    }

    /** Leaves out those of a person and grade that is known. */
    private static List<Match> except(List<Match> matches, List<Match> known) {
      return matches.stream()
          .filter(
              one ->
                  known.stream()
                      .noneMatch(
                          other ->
                              one.erasure() == other.erasure() && one.grade() == other.grade()))
          .toList();
    }
  }
}
