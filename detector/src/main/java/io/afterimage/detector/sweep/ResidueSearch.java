package io.afterimage.detector.sweep;

import com.google.common.util.concurrent.RateLimiter;
import io.afterimage.core.job.JobContext;
import io.afterimage.detector.erasure.MissedNewcomers;
import io.afterimage.detector.file.FileScan;
import io.afterimage.detector.file.FileScans;
import io.afterimage.detector.file.KnownVolumes;
import io.afterimage.detector.inspect.CrowdedColumns;
import io.afterimage.detector.inspect.EntryInspector;
import io.afterimage.detector.inspect.Inspectors;
import io.afterimage.detector.inspect.Match;
import io.afterimage.detector.inspect.RowContents;
import io.afterimage.detector.inspect.RowInspector;
import io.afterimage.detector.inspect.RowPrefilter;
import io.afterimage.detector.residue.ResidueRow;
import io.afterimage.detector.store.EntryStore;
import io.afterimage.detector.store.FileBasedStore;
import io.afterimage.detector.store.NamePairs;
import io.afterimage.detector.store.StoreEntry;
import io.afterimage.detector.store.StoreKeyMasks;
import io.afterimage.detector.subject.SubjectDeclarations;
import io.afterimage.detector.subject.TableLayout;
import io.afterimage.detector.subject.TableLayouts;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.ownership.Rulebook;
import io.afterimage.tracker.privacy.RowKeys;
import io.afterimage.tracker.source.TableReader;
import java.time.Clock;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Searches rows and store entries for erased people, by the rules in force. For any thread. */
public final class ResidueSearch {
  private final Inspectors inspectors;
  private final CrowdedColumns crowded;
  private final TableLayouts layouts;
  private final Rulebook rulebook;
  private final RowKeys rowKeys;
  private final Clock clock;
  private final RateLimiter throttle;
  private final FileScans files;

  public ResidueSearch(
      Inspectors inspectors,
      CrowdedColumns crowded,
      TableLayouts layouts,
      Rulebook rulebook,
      RowKeys rowKeys,
      Clock clock,
      KnownVolumes volumes,
      int rowsPerSecond) {
    this.inspectors = inspectors;
    this.crowded = crowded;
    this.layouts = layouts;
    this.rulebook = rulebook;
    this.rowKeys = rowKeys;
    this.clock = clock;
    throttle = RateLimiter.create(rowsPerSecond);
    files = new FileScans(inspectors, rowKeys, clock, volumes);
  }

  /** All readers together keep to the rate. */
  ChunkReader reader(SiteSessions sites, JobContext context) {
    return new ChunkReader(sites, this, throttle, context);
  }

  TableLayout layoutOf(TableReader.Relation relation) {
    return layouts.of(relation.shape(), rulebook.ownership());
  }

  /** A sentence for each column that is not searched until somebody answers for it. */
  List<String> questionsIn(TableReader.Relation relation) {
    return crowded.questions(layoutOf(relation));
  }

  Collection<Subject> subjects() {
    return rulebook.ownership().subjects().values();
  }

  /** Whether the source may hold a subject's own table. */
  boolean mayHoldSubjects(String source) {
    return subjects().stream().anyMatch(subject -> mayHold(subject.name(), source));
  }

  boolean mayHold(String subject, String source) {
    Subject declared = rulebook.ownership().subjects().get(subject);
    return declared != null && SubjectDeclarations.mayBeIn(declared.table(), source);
  }

  boolean isSubjectsTable(String table) {
    return subjects().stream().anyMatch(subject -> subject.table().matches(table));
  }

  /** Starts a search, to which the caller adds rows as it reads them. */
  ChunkSearch inRowsOf(TableReader.Relation relation, KeyValueNames names) {
    TableLayout layout = layoutOf(relation);
    Instant now = clock.instant();
    return new ChunkSearch(rows -> inRows(layout, rows, now), names);
  }

  FileScan inFiles(FileBasedStore store, int sweep, JobContext context) {
    return files.begin(store, sweep, rulebook.ownership(), context);
  }

  /** Searches what {@code entries} hands over. A large entry may come in several pieces. */
  SearchResult inEntries(EntryStore store, Consumer<Consumer<StoreEntry>> entries) {
    EntryInspector inspector =
        inspectors.forEntries(
            store.name(), store.keyField(), rulebook.ownership(), layouts.hints());
    Map<List<?>, ResidueRow> rows = new LinkedHashMap<>();
    SearchResult result = new SearchResult();
    OpaqueFields opaque = new OpaqueFields(store.name(), store::needsSchema);
    NamePairs names = new NamePairs(field -> field.value().toString());
    entries.accept(
        entry -> {
          opaque.add(entry);
          RowContents contents = inspector.inspect(names.joinedIn(entry));
          for (Match found : contents.matches()) {
            Match match = store.remarkOn(entry).map(found::withDetail).orElse(found);
            String shown = new StoreKeyMasks(rowKeys).of(store, entry);
            if (entry.address().equals(StoreEntry.NO_ADDRESS)) {
              result.rows().add(new ResidueRow(List.of(), shown, match));
            } else {
              rows.merge(
                  List.of(entry.address(), match.erasure()),
                  new ResidueRow(List.of(entry.address()), shown, match),
                  ResidueRow::surer);
            }
          }
          for (String field : contents.unopened()) {
            result.noteUnopened(store.name() + "." + entry.place() + "." + field);
          }
        });
    result.rows().addAll(rows.values());
    result.opaque().addAll(opaque.found());
    return result;
  }

  /**
   * Also of those who are not watched yet, since they may be by the time the next table is read.
   */
  private List<MissedNewcomers.OwnRow> ownRows(TableLayout layout, Row row) {
    return layout.subjects().stream()
        .filter(rows -> rows.hasKey(row) && !rows.isMarked(row))
        .filter(rows -> inspectors.leadsToAnyone(rows.keyFingerprint(row)))
        .map(
            rows ->
                new MissedNewcomers.OwnRow(
                    rows.subject(), rows.keyFingerprint(row), rows.known(row)))
        .toList();
  }

  private SearchResult inRows(TableLayout layout, List<Row> rows, Instant now) {
    RowPrefilter prefilter = inspectors.prefilter();
    rows.forEach(row -> prefilter.add(layout, row, null));
    prefilter.close();
    RowInspector inspector = inspectors.forRows();
    SearchResult result = new SearchResult();
    result.opaque().addAll(OpaqueColumns.in(layout, rows));
    // Every row of a table may hold an e-mail that hundreds had.
    Map<Match, Match> matches = new HashMap<>();
    for (int at = 0; at < rows.size(); at++) {
      if (prefilter.mayHold(at)) {
        RowContents contents = inspector.inspect(layout, rows.get(at), now);
        ResidueRow last = null;
        for (Match found : contents.matches()) {
          Match match = matches.computeIfAbsent(found, same -> same);
          last =
              last == null
                  ? ResidueRow.of(layout, rows.get(at), match, rowKeys)
                  : new ResidueRow(last.address(), last.shown(), match);
          result.rows().add(last);
        }
        result.ownRows().addAll(ownRows(layout, rows.get(at)));
        result.livingValues().addAll(contents.livingValues());
        contents.unopened().forEach(column -> result.noteUnopened(layout.place() + "." + column));
      }
    }
    return result;
  }
}
