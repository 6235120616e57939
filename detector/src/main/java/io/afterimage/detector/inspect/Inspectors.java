package io.afterimage.detector.inspect;

import io.afterimage.detector.erasure.ErasureIndex;
import io.afterimage.detector.subject.ReferenceHint;
import io.afterimage.detector.subject.SubjectFingerprinter;
import io.afterimage.rules.Ownership;
import java.util.List;

/** Makes inspectors and prefilters, of which each thread needs its own. */
public final class Inspectors {
  private final ErasureIndex index;
  private final SharedValues shared;
  private final CrowdedColumns crowded;
  private final SubjectFingerprinter fingerprinter;

  public Inspectors(
      ErasureIndex index,
      SharedValues shared,
      CrowdedColumns crowded,
      SubjectFingerprinter fingerprinter) {
    this.crowded = crowded;
    this.index = index;
    this.shared = shared;
    this.fingerprinter = fingerprinter;
  }

  public RowPrefilter prefilter() {
    return new RowPrefilter(index, fingerprinter.fingerprints(), crowded);
  }

  public RowInspector forRows() {
    return new RowInspector(index, fingerprinter.fingerprints(), evaluator(), crowded);
  }

  /** {@code keyField} is what findings call the key of an entry. */
  public EntryInspector forEntries(
      String store, String keyField, Ownership ownership, List<ReferenceHint> hints) {
    return new EntryInspector(
        fingerprinter, evaluator(), masker(), store, keyField, ownership, hints);
  }

  public NameMasker masker() {
    return new NameMasker(index, fingerprinter.fingerprints());
  }

  /** Grows whenever a value that was seen before may come to count, or cease to. */
  public long weighingChanges() {
    return shared.changes() + index.removals();
  }

  private RowMatchEvaluator evaluator() {
    return new RowMatchEvaluator(index, shared, fingerprinter.fingerprints());
  }

  /** Whether a key's fingerprint belongs to an erasure, at whichever stage. */
  public boolean leadsToAnyone(long key) {
    return index.links().contains(key);
  }
}
