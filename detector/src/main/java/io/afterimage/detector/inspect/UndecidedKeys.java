package io.afterimage.detector.inspect;

import io.afterimage.detector.inspect.CrowdedColumns.SubjectColumn;
import io.afterimage.detector.match.FingerprintIndex;
import io.afterimage.detector.match.NamedField;
import io.afterimage.detector.subject.CellValues;
import io.afterimage.detector.subject.KeyFields;
import io.afterimage.detector.subject.ReferenceHint;
import io.afterimage.detector.subject.ScannedField;
import io.afterimage.detector.subject.TableLayout;
import io.afterimage.detector.subject.UndecidedColumn;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.change.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** Looks for keys where no reference leads: in undecided columns, and in documents' fields. */
final class UndecidedKeys {
  /** The fingerprint of a key in a document's field. */
  record FieldKey(KeyFields.Use use, long key) {}

  private record Suspect(SubjectColumn column, int erasure) {}

  private final RowMatchEvaluator evaluator;
  private final CrowdedColumns crowded;
  private final FingerprintIndex links;
  private final List<Suspect> suspects = new ArrayList<>();

  UndecidedKeys(RowMatchEvaluator evaluator, CrowdedColumns crowded, FingerprintIndex links) {
    this.links = links;
    this.evaluator = evaluator;
    this.crowded = crowded;
  }

  void beginRow() {
    suspects.clear();
  }

  void inspect(TableLayout layout, Row row) {
    for (UndecidedColumn undecided : searchedIn(crowded, layout)) {
      String name = layout.nameOf(undecided.column());
      undecided.keysIn(
          row, key -> suspect(layout, undecided.subject(), name, null, key, undecided.indirect()));
    }
  }

  /** The keys in a named field that bear on the verdict or on whose row it is. */
  void collect(TableLayout layout, ScannedField scanned, NamedField field, List<FieldKey> keys) {
    keysIn(
        crowded,
        layout,
        scanned,
        field,
        (use, key) -> {
          if (use.declared() || links.contains(key)) {
            keys.add(new FieldKey(use, key));
          }
        });
  }

  /** A placeholder such as {@code deleted-user-7} is what the clean-up is meant to leave. */
  void inspect(TableLayout layout, String column, Object value, FieldKey found) {
    KeyFields.Use use = found.use();
    if (CellValues.isPlaceholder(use.subject(), value)) {
      return;
    }
    if (use.declared()) {
      String detail = column + "." + use.field() + " refers to the subject.";
      Clue clue = Clue.ofReference(column, found.key(), detail);
      evaluator.refer(use.subject(), found.key(), false).forEach(one -> evaluator.add(one, clue));
    } else {
      suspect(layout, use.subject(), column, use.field(), found.key(), false);
    }
  }

  /** Counts the keys that the row's matches report, as those in a retained row are not. */
  void endRow(List<Match> matches, boolean written) {
    for (Suspect suspect : suspects) {
      for (Match match : matches) {
        if (match.erasure() == suspect.erasure() && match.isPossibleIn(suspect.column().name())) {
          crowded.count(suspect.column(), suspect.erasure(), written);
        }
      }
    }
  }

  /** The table's undecided columns, without the crowded ones. */
  static List<UndecidedColumn> searchedIn(CrowdedColumns crowded, TableLayout layout) {
    if (crowded.in(layout).isEmpty()) {
      return layout.undecided();
    }
    return layout.undecided().stream()
        .filter(
            one -> isSearched(crowded, layout, one.subject(), layout.nameOf(one.column()), null))
        .toList();
  }

  private static boolean isSearched(
      CrowdedColumns crowded,
      TableLayout layout,
      Subject subject,
      String name,
      @Nullable String field) {
    Set<SubjectColumn> skipped = crowded.in(layout);
    return skipped.isEmpty() || !skipped.contains(columnOf(layout, subject, name, field));
  }

  /** Hands over the fingerprint of the field's value for each subject whose key it may be. */
  static void keysIn(
      CrowdedColumns crowded,
      TableLayout layout,
      ScannedField scanned,
      NamedField field,
      ObjLongConsumer<KeyFields.Use> each) {
    if (layout.keyFields().isAnySearched() && field.number() != 0) {
      for (KeyFields.Use use : layout.keyFields().usesOf(scanned.columns().get(0), field)) {
        Object value = field.number() > 0 ? (Object) field.number() : field.value();
        if (use.appliesTo(field)
            && use.form().admits(value)
            && (use.declared()
                || isSearched(
                    crowded, layout, use.subject(), scanned.names().get(0), use.field()))) {
          each.accept(use, use.fingerprinter().fingerprint(value));
        }
      }
    }
  }

  private void suspect(
      TableLayout layout,
      Subject subject,
      String name,
      @Nullable String field,
      long key,
      boolean indirect) {
    SubjectColumn column = columnOf(layout, subject, name, field);
    String detail = ReferenceHint.detail(column.path());
    for (int erasure : evaluator.suspect(subject, name, key, indirect, detail)) {
      suspects.add(new Suspect(column, erasure));
    }
  }

  private static SubjectColumn columnOf(
      TableLayout layout, Subject subject, String name, @Nullable String field) {
    return new SubjectColumn(subject.name(), layout.table().name(), name, field);
  }
}
