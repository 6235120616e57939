package io.afterimage.detector.position;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.Reflection;
import io.afterimage.detector.DetectorFixture;
import io.afterimage.tracker.Databases;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.source.Database;
import io.afterimage.tracker.source.SourceConfig;
import io.afterimage.tracker.stream.StreamStatus;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StreamPositionsTest {
  private static final SourceConfig SHOP =
      new SourceConfig(
          "shop", Databases.parseUrl("mysql://app@db/shop"), null, null, Map.of(), null);

  @ParameterizedTest
  @CsvSource({"log.000009:900, true", "log.000001:100, false"})
  void theWaitEndsAtTheHeadOrWhenAFailoverLeadsToAnotherLog(String last, boolean passed) {
    Database database =
        Reflection.newProxy(
            Database.class,
            (self, method, arguments) ->
                method.getName().equals("head") ? Position.parse("log.000009:900") : SHOP);
    Iterator<String> positions =
        Stream.concat(Stream.generate(() -> "log.000009:100").limit(5), Stream.generate(() -> last))
            .iterator();
    var streams =
        new StreamPositions(Map.of("shop", database), () -> List.of(at(positions.next())));

    assertThat(streams.catchUpBriefly(DetectorFixture.CONTEXT)).isEqualTo(passed);
  }

  private static StreamStatus at(String position) {
    return new StreamStatus(
        "shop",
        "mysql",
        StreamStatus.State.STREAMING,
        null,
        null,
        Position.parse(position),
        0,
        0,
        0,
        0,
        List.of());
  }
}
