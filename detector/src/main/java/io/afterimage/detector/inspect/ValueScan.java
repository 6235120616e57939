package io.afterimage.detector.inspect;

import com.google.common.base.Suppliers;
import io.afterimage.detector.match.Hit;
import io.afterimage.detector.match.NamedField;
import io.afterimage.detector.match.ValueMatcher;
import io.afterimage.detector.subject.ScannedField;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * What the matcher found in one value, before it is weighed.
 *
 * @param complete false if part of the value could not be opened
 * @param withNames the hits with any name inside text, which are searched for when first asked for
 */
record ValueScan(Object value, List<Hit> hits, boolean complete, Supplier<List<Hit>> withNames) {
  static ValueScan of(
      ValueMatcher matcher, ScannedField scanned, Object value, Consumer<NamedField> fields) {
    List<Hit> hits = new ArrayList<>(0);
    boolean complete = scanned.scan(matcher, value, hits::add, fields);
    return new ValueScan(value, hits, complete, Suppliers.memoize(() -> names(matcher, value)));
  }

  private static List<Hit> names(ValueMatcher matcher, Object value) {
    List<Hit> hits = new ArrayList<>();
    matcher.scanWithNames(value, hits::add);
    return hits;
  }
}
