package io.afterimage.detector.match;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds indexed identifiers in a value. It takes the value's encodings off layer by layer, extracts
 * candidates from each layer and looks them up, so its cost does not grow with the index. Each
 * thread needs its own.
 */
public final class ValueMatcher {
  private final IndexLookup lookup;
  private final ValueDecoder decoder;

  public ValueMatcher(ValueFingerprinter fingerprints, FingerprintIndex index) {
    this(new IndexLookup(fingerprints.newHash(), index::shapes, index::contains));
  }

  /** A matcher that reports nothing, and only collects the fingerprints that it would look up. */
  public ValueMatcher(ValueFingerprinter fingerprints, CandidateFingerprints candidates) {
    this(
        new IndexLookup(
            fingerprints.newHash(),
            candidates::shapes,
            fingerprint -> {
              candidates.add(fingerprint);
              return false;
            }));
  }

  private ValueMatcher(IndexLookup lookup) {
    this.lookup = lookup;
    decoder = new ValueDecoder(lookup);
  }

  /**
   * Reports e-mails, phones and tokens wherever they are, names that are a whole value, array
   * element or field, and {@linkplain Hit#mention mentions}. Each fingerprint is reported once.
   *
   * @param value text, bytes, a number or a list of them; anything else holds nobody
   * @return false if part of the value could not be opened, so that it cannot be called clean
   */
  @CanIgnoreReturnValue
  public boolean scan(@Nullable Object value, Consumer<Hit> hits) {
    return run(value, false, hits, null);
  }

  /** Like {@link #scan}, and also hands over the named fields of every layer. */
  @CanIgnoreReturnValue
  public boolean scan(
      @Nullable Object value, Consumer<Hit> hits, @Nullable Consumer<NamedField> fields) {
    return run(value, false, hits, fields);
  }

  /** Like {@link #scan}, for a title or the like, where "Call Ann Lee" is no longer name. */
  public boolean scanProse(
      @Nullable Object value, Consumer<Hit> hits, Consumer<NamedField> fields) {
    lookup.inProse = true;
    try {
      return scan(value, hits, fields);
    } finally {
      lookup.inProse = false;
    }
  }

  /** Like {@link #scan}, and also reports any name inside text. It costs several times as much. */
  @CanIgnoreReturnValue
  public boolean scanWithNames(@Nullable Object value, Consumer<Hit> hits) {
    return run(value, true, hits, null);
  }

  private boolean run(
      @Nullable Object value,
      boolean withNames,
      Consumer<Hit> hits,
      @Nullable Consumer<NamedField> fields) {
    if (value == null || (!lookup.begin(withNames) && fields == null)) {
      return true;
    }
    boolean sawAll = decoder.searchAll(value, fields);
    lookup.deliver(hits);
    return sawAll;
  }
}
