package io.afterimage.detector.match;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.rules.IdentifierKind;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CandidatesTest {
  private final Erased erased = new Erased().add(IdentifierKind.EMAIL, "ann@example.com", null);

  @Test
  void tellsTheRowsThatHoldSomebodyNowOrLater() {
    Candidates rows =
        draw("ann@example.com", "", "To bob@example.com", "Cc ANN@example.com", "cy@example.com");
    assertThat(suspects(rows, 5)).containsExactly(0, 3);
    erased.add(IdentifierKind.EMAIL, "bob@example.com", null);
    assertThat(suspects(rows, 5)).containsExactly(0, 2, 3);
    assertThat(rows.lacksShape()).isFalse();
  }

  @Test
  void noticesAKindOfIdentifierThatItDidNotDraw() {
    Candidates rows = draw("https://example.com/a.png");
    erased.add(IdentifierKind.TOKEN, "https://example.com/a.png", null);
    assertThat(rows.lacksShape()).isTrue();
  }

  @Test
  void losesNobodyPastItsLimit() {
    String filler = "cy@example.com ".repeat(Candidates.MOST);
    Candidates rows =
        draw("di@example.com", filler + "bob@example.com", "ann@example.com", "ed@example.com");
    assertThat(suspects(rows, 4)).containsExactly(2);
    erased.add(IdentifierKind.EMAIL, "bob@example.com", null);
    assertThat(suspects(rows, 4)).contains(1, 2).doesNotContain(0);
  }

  private Candidates draw(String... rows) {
    Candidates candidates = new Candidates(erased.index);
    ValueMatcher matcher = new ValueMatcher(Erased.FINGERPRINTS, candidates);
    for (String row : rows) {
      matcher.scan(row, hit -> {});
      candidates.endRow();
    }
    candidates.lookUp();
    return candidates;
  }

  private static List<Integer> suspects(Candidates candidates, int rows) {
    return IntStream.range(0, rows).filter(candidates::mayBeIndexed).boxed().toList();
  }
}
