package io.afterimage.detector.match;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Hashes the candidates of one value, looks them up and gathers the hits. */
final class Lookup {
  private final SipHash hash;
  private final IntSupplier wanted;
  private final LongPredicate indexed;
  private final Map<Long, Hit> hits = new LinkedHashMap<>();
  private int shapes;

  /** Whether weak identifiers count inside text too. */
  boolean withNames;

  /** The outermost encoding around the text that is being read. */
  @Nullable Form encoding;

  Lookup(SipHash hash, IntSupplier wanted, LongPredicate indexed) {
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
    return shapes >>> Shape.phrase(1);
  }

  SipHash start(int shape) {
    return hash.start(shape);
  }

  boolean has(long fingerprint) {
    return indexed.test(fingerprint);
  }

  /** Reports what was found at these characters, in the form that their surroundings suggest. */
  void report(long fingerprint, Words text, int from, int to, boolean strong) {
    Form form;
    if (text.covers(from, to)) {
      form = Form.VALUE;
    } else if (Fields.isField(text, from, to)) {
      form = Form.FIELD;
    } else {
      form = Fields.isMention(text, from - 1) ? Form.MENTION : Form.TEXT;
    }
    report(fingerprint, form, form != Form.TEXT, strong);
  }

  void report(long fingerprint, Form form, boolean whole, boolean strong) {
    if (whole || strong || withNames) {
      Form shown = encoding == null || form.isHash() ? form : encoding;
      hits.merge(fingerprint, new Hit(fingerprint, shown, whole, strong), Lookup::surer);
    }
  }

  void deliver(Consumer<Hit> receiver) {
    if (!hits.isEmpty()) {
      // A copy, since the receiver may scan again.
      List.copyOf(hits.values()).forEach(receiver);
    }
  }

  private static Hit surer(Hit first, Hit second) {
    if (first.strong() != second.strong()) {
      return first.strong() ? first : second;
    }
    return second.whole() && !first.whole() ? second : first;
  }
}
