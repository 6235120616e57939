package io.afterimage.tracker.registry;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.core.state.StateDatabase;
import io.afterimage.core.state.h2.H2Backend;
import io.afterimage.rules.Ownership;
import io.afterimage.testservers.MovableClock;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.WriteGroup;
import io.afterimage.tracker.ownership.Rulebook;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RegistryTest {
  @ParameterizedTest
  @CsvSource({"PT1H, PT29M, true", "PT1H, PT31M, false", "P2D, P29D, true", "P2D, P31D, false"})
  void aDroppedTableIsKeptLongerIfItWasWrittenForDays(
      Duration writtenFor, Duration since, boolean kept, @TempDir Path folder) {
    Instant last = Instant.parse("2030-01-05T12:00:00Z");
    MovableClock clock = new MovableClock(last.plus(since));
    List<Change> writes =
        List.of(WriteTallyTest.insertAt(last.minus(writtenFor)), WriteTallyTest.insertAt(last));
    try (StateDatabase state = StateDatabase.open(H2Backend.open(folder), clock)) {
      Registry registry = new Registry(state, new Rulebook(Ownership.EMPTY), clock);
      state.update(transaction -> registry.record(transaction, WriteGroup.of(writes)));

      state.update(transaction -> registry.forgetIfOld(transaction, "shop.public.notes"));

      assertThat(state.read(Registry::tables)).hasSize(kept ? 1 : 0);
    }
  }
}
