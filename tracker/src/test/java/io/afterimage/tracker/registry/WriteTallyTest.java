package io.afterimage.tracker.registry;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.rules.Operation;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.Evidence;
import io.afterimage.tracker.change.Origin;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.change.WriteGroup;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WriteTallyTest {
  private static final TableShape TABLE =
      new TableShape(new TableName("shop", "public", "notes"), List.of(), List.of());

  @Test
  void aBacklogIsChartedInTheHourOfEachWrite() {
    List<Change> backlog =
        Stream.of("01T22:10", "01T22:59", "02T00:00", "02T01:20", "02T01:30", "02T01:40")
            .map(time -> insertAt(Instant.parse("2030-01-" + time + ":00Z")))
            .toList();

    WriteTally tally = WriteTally.of(List.copyOf(WriteGroup.of(backlog)));

    assertThat(tally.hours().upTo(tally.lastSeen(), ChronoUnit.HOURS, 5))
        .containsExactly(0L, 2L, 0L, 1L, 3L);
    assertThat(tally.days().upTo(tally.lastSeen(), ChronoUnit.DAYS, 3)).containsExactly(0L, 2L, 4L);
  }

  static Change insertAt(Instant time) {
    Origin origin = new Origin(Evidence.STAMP, List.of("app"), List.of());
    return new Change(
        TABLE,
        Operation.INSERT,
        null,
        null,
        origin,
        Change.Cause.STATEMENT,
        new Position("", 1),
        time,
        1);
  }
}
