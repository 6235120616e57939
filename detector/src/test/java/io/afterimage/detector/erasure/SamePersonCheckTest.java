package io.afterimage.detector.erasure;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.primitives.ImmutableLongArray;
import io.afterimage.detector.subject.KnownValue;
import io.afterimage.rules.IdentifierKind;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SamePersonCheckTest {
  /** A value is the first letter of its kind, and a number. */
  @ParameterizedTest
  @CsvSource({
    "E1, E1, false",
    "E1, E2, true",
    "E1 E2, E2, false",
    "E1 N1 P1, E2 N1 P1, true",
    "E1 N1, E1 N2, false",
    "E1 P1, P1, false",
    "P1 N1, P2 N1, true",
    "P1 T1, P2 T1, false",
    "N1, N2, true",
    "E1, N1, false",
    "E1, '', false"
  })
  void theSurestKindThatBothHaveDecides(String erased, String row, boolean others) {
    assertThat(SamePersonCheck.areOthers(values(erased), values(row))).isEqualTo(others);
  }

  @ParameterizedTest
  @CsvSource({"E1, '', true", "E1, N1, true", "E1 N1, N2, false", "E1, E2, false", "'', '', false"})
  void aRowIsBlankIfItHasNoneOfThePersonsKinds(String erased, String row, boolean blank) {
    assertThat(SamePersonCheck.isBlank(values(erased), values(row))).isEqualTo(blank);
  }

  private static List<KnownValue> values(String text) {
    return Splitter.on(' ')
        .omitEmptyStrings()
        .splitToStream(text)
        .map(
            value ->
                new KnownValue(
                    "column",
                    Arrays.stream(IdentifierKind.values())
                        .filter(kind -> kind.name().charAt(0) == value.charAt(0))
                        .findFirst()
                        .orElseThrow(),
                    KnownValue.Status.CURRENT,
                    KnownValue.Source.OWN_ROW,
                    ImmutableLongArray.of(value.hashCode())))
        .toList();
  }
}
