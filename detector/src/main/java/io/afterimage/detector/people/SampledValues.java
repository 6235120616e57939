package io.afterimage.detector.people;

import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import java.util.List;

/** Remembers which sampled values are people's, in bounded memory and with rare false alarms. */
final class SampledValues {
  private static final int MOST = 1_000_000;
  private static final String IN_DETAILS = " details ";
  private static final String OF_DECLARED = " declared ";

  private final BloomFilter<CharSequence> values =
      BloomFilter.create(Funnels.unencodedCharsFunnel(), MOST, 0.001);

  /** {@code declared} is false if they are of people whom only the draft would make a subject. */
  void addSought(List<String> sought, boolean declared) {
    sought.forEach(value -> values.put(declared ? OF_DECLARED + value : value));
  }

  void addOwnRows(PeopleTable people, List<String> theirs) {
    theirs.forEach(value -> values.put(people.table() + value));
  }

  void addOtherRows(PeopleTable people, List<String> theirs) {
    theirs.forEach(value -> values.put(people.table() + IN_DETAILS + value));
  }

  /** Whether an erasure would look for it, under the file together with the draft. */
  boolean isSought(String value) {
    return isSoughtByDeclared(value) || values.mightContain(value);
  }

  /** Whether the erasure of a subject that the file already has would look for it. */
  boolean isSoughtByDeclared(String value) {
    return values.mightContain(OF_DECLARED + value);
  }

  boolean isInOwnRow(PeopleTable people, String value) {
    return values.mightContain(people.table() + value);
  }

  /** Whether it is in one of these people's own rows, or in a row that says more about them. */
  boolean isOf(PeopleTable people, String value) {
    return isInOwnRow(people, value) || values.mightContain(people.table() + IN_DETAILS + value);
  }
}
