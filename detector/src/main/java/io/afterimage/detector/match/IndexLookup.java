package io.afterimage.detector.match;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Hashes the candidates of one value, looks them up and gathers the hits. */
final class IndexLookup {
  private final SipHash hash;
  private final IntSupplier wanted;
  private final LongPredicate indexed;
  private final Map<Long, Hit> hits = new LinkedHashMap<>();
  private int shapes;

  /** Whether weak identifiers count inside text too. */
  boolean withNames;

  /** Whether the value is known to be a title or the like, and so no person's name as a whole. */
  boolean inProse;

  /** The outermost encoding around the text that is being read. */
  @Nullable StoredForm encoding;

  /** Whether what is being reported {@linkplain Hit#mayBeTime may be a time}. */
  boolean mayBeTime;

  IndexLookup(SipHash hash, IntSupplier wanted, LongPredicate indexed) {
    this.hash = hash;
    this.wanted = wanted;
    this.indexed = indexed;
  }

  /** Starts on a value; false if there is nobody to look for. */
  boolean begin(boolean withNames) {
    this.withNames = withNames;
    encoding = null;
    shapes = wanted.getAsInt();
    if (!hits.isEmpty()) {
      hits.clear();
    }
    return shapes != 0;
  }

  boolean wants(int shape) {
    return (shapes & (1 << shape)) != 0;
  }

  /** Bit n is set if a phrase of n + 1 words is wanted. */
  int wantedPhrases() {
    return shapes >>> ValueShape.phrase(1);
  }

  SipHash start(int shape) {
    return hash.start(shape);
  }

  boolean has(long fingerprint) {
    return indexed.test(fingerprint);
  }

  /** Reports what was found at these characters, in the form that the text around them suggests. */
  void report(long fingerprint, FoldedText text, int from, int to, boolean strong) {
    StoredForm form;
    if (text.covers(from, to)) {
      form = StoredForm.VALUE;
    } else if (FieldSyntax.isField(text, from, to)) {
      form = StoredForm.FIELD;
    } else {
      form = FieldSyntax.isMention(text, from - 1) ? StoredForm.MENTION : StoredForm.TEXT;
    }
    report(fingerprint, form, form != StoredForm.TEXT, strong);
  }

  void report(long fingerprint, StoredForm form, boolean whole, boolean strong) {
    if (whole || strong || withNames) {
      add(fingerprint, form, whole, strong, form == StoredForm.MENTION);
    }
  }

  /** Reports a name or login by which the text speaks of somebody. */
  void mention(long fingerprint, StoredForm form, boolean whole) {
    add(fingerprint, form, whole, false, true);
  }

  private void add(
      long fingerprint, StoredForm form, boolean whole, boolean strong, boolean mention) {
    StoredForm shown = encoding == null || form.isHash() ? form : encoding;
    hits.merge(
        fingerprint,
        new Hit(fingerprint, shown, whole, strong, mention, mayBeTime),
        IndexLookup::moreCertain);
  }

  void deliver(Consumer<Hit> receiver) {
    if (!hits.isEmpty()) {
      // A copy, since the receiver may scan again.
      List.copyOf(hits.values()).forEach(receiver);
    }
  }

  private static Hit moreCertain(Hit first, Hit second) {
    if (first.strong() != second.strong()) {
      return first.strong() ? first : second;
    }
    Hit best = second.whole() && !first.whole() ? second : first;
    return new Hit(
        best.fingerprint(),
        best.form(),
        best.whole(),
        best.strong(),
        first.mention() || second.mention(),
        first.mayBeTime() && second.mayBeTime());
  }
}
