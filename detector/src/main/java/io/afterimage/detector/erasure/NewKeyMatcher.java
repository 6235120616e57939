package io.afterimage.detector.erasure;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.afterimage.detector.match.ValueFingerprinter;
import io.afterimage.detector.subject.IdentifierColumns;
import io.afterimage.detector.subject.KnownValue;
import io.afterimage.detector.subject.SubjectRowReader;
import io.afterimage.rules.IdentifierKind;
import io.afterimage.tracker.change.Row;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds, in the rows of a subject's table, those of the people who left that live on under another
 * key. A row is a person's if it has her last e-mail or, if she had none, all her identifiers.
 */
public final class NewKeyMatcher {
  private final ValueFingerprinter fingerprints;
  private final ListMultimap<Long, Erasure> byValue = ArrayListMultimap.create();
  private final Set<IdentifierKind> kinds = EnumSet.noneOf(IdentifierKind.class);
  private final Set<Integer> found = new HashSet<>();

  /** The erasures are all of one subject. */
  public NewKeyMatcher(Collection<Erasure> erasures, ValueFingerprinter fingerprints) {
    this.fingerprints = fingerprints;
    for (Erasure erasure : erasures) {
      List<KnownValue> last = SamePersonCheck.lastOwn(erasure.values);
      List<KnownValue> emails =
          last.stream().filter(value -> value.kind() == IdentifierKind.EMAIL).toList();
      for (KnownValue value : emails.isEmpty() ? last.stream().limit(1).toList() : emails) {
        byValue.put(value.canonical(), erasure);
        kinds.add(value.kind());
      }
    }
  }

  /** Whether none of them has an identifier, so that no row need be read. */
  public boolean isEmpty() {
    return byValue.isEmpty();
  }

  public void add(SubjectRowReader rows, Row row) {
    if (!rows.hasKey(row) || rows.isMarked(row) || !rows.isPerson(row)) {
      return;
    }
    for (IdentifierColumns columns : rows.identifiers()) {
      IdentifierKind kind = columns.identifier().kind();
      if (kinds.contains(kind) && columns.identifier().sure()) {
        for (String value : columns.values(row)) {
          long[] spellings = fingerprints.withoutHashes(kind, value, rows.subject().phoneRegion());
          if (spellings.length > 0) {
            byValue.get(spellings[0]).stream()
                .filter(erasure -> isHers(erasure, kind, rows, row))
                .forEach(erasure -> found.add(erasure.number));
          }
        }
      }
    }
  }

  public boolean hasFound(Erasure erasure) {
    return found.contains(erasure.number);
  }

  private static boolean isHers(
      Erasure erasure, IdentifierKind shared, SubjectRowReader rows, Row row) {
    if (erasure.valueWith(rows.keyFingerprint(row)) != null
        || erasure.isOfOtherTenantThan(rows.tenantOf(row))) {
      return false;
    }
    return shared == IdentifierKind.EMAIL
        || SamePersonCheck.lastOwn(erasure.values).stream()
            .allMatch(value -> rows.known(row).stream().anyMatch(value::isSameAs));
  }
}
