package io.afterimage.detector.inspect;

import static java.util.Objects.requireNonNull;

import io.afterimage.detector.erasure.Erasure;
import io.afterimage.detector.erasure.ErasureIndex;
import io.afterimage.detector.erasure.Trigger;
import io.afterimage.detector.match.Hit;
import io.afterimage.detector.match.StoredForm;
import io.afterimage.detector.match.ValueFingerprinter;
import io.afterimage.detector.subject.CellValues;
import io.afterimage.detector.subject.IdentifierColumns;
import io.afterimage.detector.subject.KnownValue;
import io.afterimage.detector.subject.LaterAccount;
import io.afterimage.detector.subject.ScannedField;
import io.afterimage.detector.subject.SubjectLink;
import io.afterimage.detector.subject.SubjectRowReader;
import io.afterimage.detector.subject.TableLayout;
import io.afterimage.detector.subject.TenantColumn;
import io.afterimage.rules.IdentifierKind;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.change.LargeValue;
import io.afterimage.tracker.change.Row;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** Finds erased people in a table's row, for stream and sweep alike. One thread at a time. */
public final class RowInspector {
  private static final int LONG_VALUE = 4 << 10;

  private enum Purpose {
    READ,
    WRITTEN,
    AHEAD
  }

  /** A value as it was searched under these rules. */
  private record Searched(TableLayout layout, ValueScan scan, List<UndecidedKeys.FieldKey> keys) {}

  private final ErasureIndex index;
  private final ValueFingerprinter fingerprints;

  /** For the current row, if it is soft-deleted: when it must be gone, by erasure. */
  private final Map<Integer, Long> purges = new HashMap<>();

  private final RowMatchEvaluator evaluator;
  private final UndecidedKeys undecided;
  private final IdentityHashMap<Object, Searched> searchedAhead = new IdentityHashMap<>();

  RowInspector(
      ErasureIndex index,
      ValueFingerprinter fingerprints,
      RowMatchEvaluator evaluator,
      CrowdedColumns crowded) {
    this.index = index;
    this.fingerprints = fingerprints;
    this.evaluator = evaluator;
    undecided = new UndecidedKeys(evaluator, crowded, index.links());
  }

  public RowContents inspect(TableLayout layout, Row row, Instant now) {
    return evaluator.about(layout.ownership(), () -> contentsOf(layout, row, now, Purpose.READ));
  }

  /** Like {@link #inspect}, for a row that the log shows being written. */
  public RowContents inspectWritten(TableLayout layout, Row row, Instant now) {
    return evaluator.about(layout.ownership(), () -> contentsOf(layout, row, now, Purpose.WRITTEN));
  }

  /**
   * Searches the row's long values, and keeps what they hold, so that inspecting the row later only
   * weighs it. Values that are indexed in between are not found, so a sweep must follow for those.
   */
  public void searchAhead(TableLayout layout, Row row) {
    if (row.bytes() >= LONG_VALUE) {
      RowContents unused =
          evaluator.about(
              layout.ownership(), () -> contentsOf(layout, row, Instant.EPOCH, Purpose.AHEAD));
    }
  }

  @SuppressWarnings("ReferenceEquality") // Other rules make another layout.
  private void read(TableLayout layout, ScannedField scanned, Object value, Purpose purpose) {
    Searched searched = searchedAhead.get(value);
    if (searched == null || searched.layout() != layout) {
      List<UndecidedKeys.FieldKey> keys = new ArrayList<>(0);
      ValueScan scan =
          evaluator.scan(scanned, value, field -> undecided.collect(layout, scanned, field, keys));
      searched = new Searched(layout, scan, keys);
      if (purpose == Purpose.AHEAD && Row.bytesOf(value) >= LONG_VALUE) {
        searchedAhead.put(value, searched);
      }
    }
    evaluator.read(scanned, searched.scan());
    searched.keys().forEach(key -> undecided.inspect(layout, scanned.names().get(0), value, key));
  }

  private RowContents contentsOf(TableLayout layout, Row row, Instant now, Purpose purpose) {
    purges.clear();
    undecided.beginRow();
    for (ScannedField scanned : layout.scannedFields()) {
      Object value = scanned.value(row);
      if (value != null) {
        read(layout, scanned, value, purpose);
      }
    }
    for (TenantColumn tenant : layout.tenants()) {
      evaluator.owners.noteTenant(tenant.subject(), tenant.tenantOf(row));
    }
    List<RowContents.LivingValue> livingValues = new ArrayList<>(0);
    List<Integer> owners = new ArrayList<>(0);
    for (SubjectRowReader rows : layout.subjects()) {
      if (rows.hasKey(row)) {
        owners.addAll(ownRow(layout, rows, row, livingValues));
      }
    }
    for (SubjectLink link : layout.links()) {
      follow(layout, link, row, owners);
    }
    undecided.inspect(layout, row);
    if (evaluator.isEmpty() && livingValues.isEmpty()) {
      return RowContents.NOTHING;
    }
    List<Match> matches = new ArrayList<>(0);
    evaluator
        .weigh()
        .forEach(
            (erasure, found) ->
                matches.add(
                    purges.getOrDefault(erasure, 0L) > now.toEpochMilli()
                        ? MatchGrader.retained(erasure, found, requireNonNull(purges.get(erasure)))
                        : MatchGrader.of(
                            erasure, found, evaluator.isByKey(erasure), layout, row, now)));
    if (purpose != Purpose.AHEAD) {
      undecided.endRow(matches, purpose == Purpose.WRITTEN);
    }
    return new RowContents(matches, livingValues, evaluator.unopened(), evaluator.grounds());
  }

  private List<Integer> ownRow(
      TableLayout layout,
      SubjectRowReader rows,
      Row row,
      List<RowContents.LivingValue> livingValues) {
    long key = rows.keyFingerprint(row);
    evaluator.owners.noteTenant(rows.subject().name(), rows.tenantOf(row));
    if (!index.links().contains(key) && (!rows.isPerson(row) || isRecreated(rows, key))) {
      // It is searched as any other table's row is, and its identifiers excuse no copy.
      noteLivingLinks(rows, row, livingValues);
      return List.of();
    }
    List<Integer> erased = evaluator.refer(rows.subject(), key, false);
    Duration purgeWithin = rows.subject().procedure().purgeWithin();
    String column = layout.nameOf(rows.keyColumn());
    for (int number : erased) {
      Erasure erasure = index.get(number).orElse(null);
      if (erasure == null) {
        continue;
      }
      if (isAlive(erasure, rows, row)) {
        String detail =
            "The subject's own row is there"
                + (rows.hasMark() ? ", and is not marked as erased." : ".");
        evaluator.add(number, Clue.ofReference(column, key, detail));
      } else if (purgeWithin != null && (rows.isMarked(row) || !rows.hasMark())) {
        purges.put(number, erasure.timeline().get(0).at() + purgeWithin.toMillis());
        String detail = "The subject's soft-deleted row is there, and purge_within has passed.";
        evaluator.add(number, Clue.ofReference(column, key, detail));
      }
    }
    if (erased.isEmpty()) {
      // A row that was marked before anyone watched is not a living subject's, and may be an
      // earlier account.
      boolean gone =
          rows.isMarked(row) && index.linkedTo(key, entry -> !entry.stage().isOver()).isEmpty();
      evaluator.owners.ownedByAnother = true;
      evaluator.owners.markedErased |= gone;
      if (!gone) {
        noteLivingLinks(rows, row, livingValues);
        rows.identifiers().forEach(columns -> noteLivingValues(rows, columns, row, livingValues));
      }
    }
    return erased;
  }

  /** An own row may stay if it is marked, or if it was never deleted and identifies nobody. */
  private static boolean isAlive(Erasure erasure, SubjectRowReader rows, Row row) {
    if (rows.isMarked(row)) {
      return false;
    }
    if (erasure.rowDeleted() || erasure.trigger() == Trigger.MARK) {
      return erasure.rowDeleted() || rows.hasMark();
    }
    return rows.identifiers().stream().anyMatch(columns -> !columns.values(row).isEmpty());
  }

  /** See {@link LaterAccount#RECREATED}. Once the row has another e-mail, it is somebody's own. */
  private boolean isRecreated(SubjectRowReader rows, long key) {
    return index.links().contains(LaterAccount.RECREATED.convert(key))
        && !index.links().contains(LaterAccount.RETURNED.convert(key))
        && rows.identifiers().stream()
            .filter(columns -> columns.identifier().kind() == IdentifierKind.EMAIL)
            .flatMap(columns -> evaluator.hitsIn(columns.columns()).stream())
            .anyMatch(Hit::strong);
  }

  private void noteLivingLinks(
      SubjectRowReader rows, Row row, List<RowContents.LivingValue> livingValues) {
    for (KnownValue link : rows.links(row)) {
      if (index.links().contains(link.canonical())) {
        livingValues.add(
            new RowContents.LivingValue(
                rows.subject().name(), List.of(), List.of(link.canonical())));
      }
    }
  }

  private void noteLivingValues(
      SubjectRowReader rows,
      IdentifierColumns columns,
      Row row,
      List<RowContents.LivingValue> livingValues) {
    List<Hit> hits = evaluator.hitsIn(columns.columns());
    if (hits.isEmpty()) {
      return;
    }
    Subject subject = rows.subject();
    IdentifierKind kind = columns.identifier().kind();
    for (String value : columns.values(row)) {
      List<Long> both =
          LongStream.concat(
                  Arrays.stream(fingerprints.withoutHashes(kind, value, subject.phoneRegion())),
                  // Of two who share a phone, only one may have given the country's code.
                  hits.stream()
                      .filter(hit -> kind == IdentifierKind.PHONE && hit.form() == StoredForm.VALUE)
                      .mapToLong(Hit::fingerprint))
              .distinct()
              .filter(index.identifiers()::contains)
              .boxed()
              .toList();
      if (!both.isEmpty()) {
        evaluator.owners.livingValues.putAll(subject.name(), both);
        List<Long> marks =
            SharingMarks.of(both, kind, rows.tenantOf(row), rows.keyFingerprint(row));
        livingValues.add(
            new RowContents.LivingValue(subject.name(), columns.columns(), both, marks));
      }
    }
    List<Long> spelt =
        hits.stream()
            .filter(hit -> kind == IdentifierKind.EMAIL && !hit.whole())
            .map(hit -> SharingMarks.speltInAddress(hit.fingerprint()))
            .toList();
    if (!spelt.isEmpty()) {
      evaluator.owners.livingValues.putAll(subject.name(), spelt);
      livingValues.add(new RowContents.LivingValue(subject.name(), List.of(), List.of(), spelt));
    }
  }

  private void follow(TableLayout layout, SubjectLink link, Row row, List<Integer> owners) {
    if (row.get(link.column()) instanceof LargeValue) {
      // Its keys cannot be told apart.
      evaluator.noteUnopened(layout.nameOf(link.column()));
      return;
    }
    boolean anyone = false;
    for (Object key : link.keys(row)) {
      if (CellValues.namesNobody(link.subject(), key)
          && !index.links().contains(link.fingerprinter().fingerprint(key))) {
        continue;
      }
      anyone = true;
      long fingerprint = link.fingerprinter().fingerprint(key);
      for (int number : evaluator.refer(link.subject(), fingerprint, link.isIndirect())) {
        if (!owners.contains(number)) {
          refers(layout, link, row, number, fingerprint);
        }
      }
    }
    if (anyone && !evaluator.isEmpty()) {
      link.identifiers().forEach(columns -> evaluator.owners.identifying.addAll(columns.columns()));
    }
  }

  private void refers(TableLayout layout, SubjectLink link, Row row, int erasure, long key) {
    String column = layout.nameOf(link.column());
    List<Integer> clear = link.clear();
    if (clear == null) {
      evaluator.add(erasure, Clue.ofReference(column, key, column + " refers to the subject."));
      return;
    }
    for (int other : clear) {
      if (!CellValues.isCleared(link.subject(), row.get(other))) {
        String name = layout.nameOf(other);
        evaluator.add(
            erasure,
            Clue.ofUncleared(
                name, column + " refers to the subject, and " + name + " is not cleared."));
      }
    }
  }
}
