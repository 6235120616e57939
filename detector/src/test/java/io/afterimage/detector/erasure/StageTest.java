package io.afterimage.detector.erasure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import io.afterimage.core.Json;
import io.afterimage.detector.DetectorFixture;
import io.afterimage.detector.erasure.ErasureLifecycle.DeletedPage;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StageTest {
  private static final AtomicInteger KEYS = new AtomicInteger();
  private static DetectorFixture detector;

  @BeforeAll
  static void open(@TempDir Path folder) {
    detector = new DetectorFixture(folder);
  }

  @AfterAll
  static void close() {
    detector.close();
  }

  /** The grace is a day, settling an hour, and the watch ten days. A number is hours that pass. */
  @ParameterizedTest(name = "{0} gives {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          23                               | PENDING
          24                               | PROCESSING
          24 0                             | PROCESSING
          24 1                             | SWEEPING
          24 settled 0                     | SWEEPING
          settled 0                        | PENDING
          complete                         | PENDING
          23 complete                      | PENDING
          24 complete                      | SWEEPING
          end                              | PROCESSING
          object end                       | PENDING
          object end consent recheck 0     | PROCESSING
          end complete                     | SWEEPING
          object 24                        | PENDING
          object end complete              | PENDING
          object 24 consent 0              | PENDING
          object 24 consent 1              | PROCESSING
          object 24 consent recheck 0      | PROCESSING
          recheck 0                        | PENDING
          24 object 1                      | PROCESSING
          learn                            | PENDING
          cancel                           | CANCELLED
          cancel complete 240              | CANCELLED
          end complete CLEAN cancel        | CANCELLED
          end complete CLEAN complete      | CLEAN
          end complete CLEAN FAILED        | FAILED
          end complete CLEAN learn         | SWEEPING
          end complete DOUBTED learn       | SWEEPING
          end complete FAILED learn        | FAILED
          end complete CLEAN 239           | CLEAN
          end complete CLEAN 240           | RETIRED
          end complete CLEAN 240 learn     | RETIRED
          end complete FAILED 240          | FAILED
          end complete UNPROVEN 240        | UNPROVEN
          end complete FAILED 240 CLEAN 24 | RETIRED
          """)
  void eventsLeadToStage(String events, Stage expected) {
    detector.objections.clear();
    String key = String.valueOf(KEYS.incrementAndGet());
    int number = detector.open(key, "user" + key + "@example.com");
    for (String event : Splitter.on(' ').split(events)) {
      Integer hours = Ints.tryParse(event);
      if (hours != null) {
        detector.clock.advance(Duration.ofHours(hours));
        timer(detector).run(DetectorFixture.CONTEXT);
      } else {
        detector.edit(number, (editor, erasure) -> apply(event, editor, erasure));
      }
    }
    assertThat(detector.stage(number)).isEqualTo(expected);
    long email = detector.known("user" + key + "@example.com").get(0).canonical();
    assertThat(detector.index.identifiers().contains(email)).isEqualTo(!expected.isOver());
  }

  @Test
  void onlyAWatchedErasureTakesAVerdict() {
    int number = detector.open("pending");
    assertThatThrownBy(() -> detector.edit(number, (editor, one) -> apply("CLEAN", editor, one)))
        .isInstanceOf(IllegalArgumentException.class);
    assertThat(detector.stage(number)).isEqualTo(Stage.PENDING);
  }

  @Test
  void aCleanErasureDoesNotRetireDuringAGap(@TempDir Path folder) {
    try (DetectorFixture own = new DetectorFixture(folder)) {
      int number = own.verify("1", "ann@example.com");
      own.edit(number, (editor, erasure) -> editor.setVerdict(erasure, Stage.CLEAN));
      own.state.update(transaction -> own.gap(transaction, true));
      own.clock.advance(Duration.ofDays(10));
      timer(own).run(DetectorFixture.CONTEXT);
      assertThat(own.stage(number)).isEqualTo(Stage.CLEAN);
    }
  }

  @Test
  void theTimerMovesOthersPastOneThatThrows(@TempDir Path folder) {
    try (DetectorFixture own = new DetectorFixture(folder)) {
      List<Integer> numbers = Stream.of("1", "2", "3").map(own::open).toList();
      own.damage(numbers.get(0));
      own.clock.advance(Duration.ofDays(1));
      assertThatThrownBy(() -> timer(own).run(DetectorFixture.CONTEXT))
          .isInstanceOf(UncheckedIOException.class);
      assertThat(numbers)
          .map(own::stage)
          .containsExactly(Stage.PENDING, Stage.PROCESSING, Stage.PROCESSING);
    }
  }

  @Test
  void aDeletionKeepsItsStoredName() {
    String stored = "{\"departure\":{\"source\":\"shop\",\"transaction\":7,\"writer\":\"app\"}}";
    Erasure.Details details = Json.read(stored, Erasure.Details.class);
    assertThat(details.deletion).isEqualTo(new Erasure.Deletion("shop", 7, "app"));
    assertThat(Json.write(details)).isEqualTo(stored);
  }

  @Test
  void aDeletedPersonIsOpenedPastOneThatThrows(@TempDir Path folder) {
    try (DetectorFixture own = new DetectorFixture(folder)) {
      List<Integer> lent = List.of(leave(own, "1", 7), leave(own, "2", 7));
      own.lifecycle.unopened.add(new DeletedPage("shop", 7, lent));
      own.damage(lent.get(0));
      assertThatThrownBy(() -> own.lifecycle.openDeleted(DetectorFixture.CONTEXT))
          .isInstanceOf(UncheckedIOException.class);
      assertThat(own.stage(1)).isEqualTo(Stage.PENDING);
      assertThat(own.lifecycle.unopened)
          .containsExactly(new DeletedPage("shop", 7, lent.subList(0, 1)));
    }
  }

  @Test
  void aNumberThatIsLentAnewIsNotOpenedForItsLastHolder(@TempDir Path folder) {
    try (DetectorFixture own = new DetectorFixture(folder)) {
      int lent = leave(own, "1", 7);
      own.lifecycle.unopened.add(new DeletedPage("shop", 7, List.of(lent)));
      own.failAfter(
          transaction ->
              own.lifecycle.edit(
                  transaction, editor -> editor.openIfLeaving(editor.get(lent).orElseThrow())));
      long key = own.index.get(lent).orElseThrow().link().orElseThrow();
      assertThat(own.index.links().ids(key)).containsExactly(lent);
      own.edit(lent, ErasureEditor::openIfLeaving);
      assertThat(own.index.links().ids(key)).containsExactly(1);

      assertThat(leave(own, "2", 8)).isEqualTo(lent);
      own.lifecycle.openDeleted(DetectorFixture.CONTEXT);
      assertThat(own.stage(lent)).isEqualTo(Stage.LEAVING);
    }
  }

  private static int leave(DetectorFixture on, String key, long transaction) {
    Erasure erasure = on.lifecycle.draft(on.user, key, Trigger.DELETE);
    erasure.details.deletion = new Erasure.Deletion("shop", transaction, null);
    on.lifecycle.edit(editor -> editor.storeLeaving(erasure));
    return erasure.number();
  }

  private static ErasureTimerJob timer(DetectorFixture on) {
    return new ErasureTimerJob(
        on.lifecycle, on.index, on.streams, on.clock, on.verdicts::mayRetire);
  }

  private static void apply(String event, ErasureEditor editor, Erasure erasure) {
    switch (event) {
      case "complete" -> editor.complete(erasure, Map.of(), null);
      case "end" -> editor.endGrace(erasure, null);
      case "settled" -> editor.markSettled(erasure);
      case "recheck" -> editor.recheckGates(erasure);
      case "cancel" -> editor.cancel(erasure, null);
      case "learn" -> editor.values().learn(erasure, detector.known("other@example.com"));
      case "object" -> detector.objections.add("Not yet.");
      case "consent" -> detector.objections.clear();
      default -> editor.setVerdict(erasure, Stage.valueOf(event));
    }
  }
}
