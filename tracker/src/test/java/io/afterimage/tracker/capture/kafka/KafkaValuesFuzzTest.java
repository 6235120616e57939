package io.afterimage.tracker.capture.kafka;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Enums;
import com.google.common.base.Splitter;
import io.afterimage.testservers.FuzzTarget;
import io.afterimage.tracker.Databases;
import io.afterimage.tracker.jdbc.SharedSession;
import io.afterimage.tracker.mysql.catalog.DatabaseScope;
import io.afterimage.tracker.mysql.kafka.MySqlTopicDecoder;
import io.afterimage.tracker.postgres.kafka.PostgresTopicDecoder;
import io.afterimage.tracker.postgres.value.PostgresValueType;
import io.afterimage.tracker.source.SourceConfig;
import io.afterimage.tracker.source.TopicPosition;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Any record of a topic is decoded or refused. Anything else would end the stream at that record
 * each time. An input has one record's value on each line.
 */
class KafkaValuesFuzzTest extends FuzzTarget {
  private static final TopicPosition START =
      new TopicPosition("", 0, null, TopicPosition.NO_LINK, 0);
  private static final SourceConfig POSTGRESQL =
      new SourceConfig(
          "shop", Databases.parseUrl("postgresql://a@db/shop"), null, null, Map.of(), null);
  private static final SharedSession NO_SERVER =
      new SharedSession(
          () -> {
            throw new SQLException();
          },
          Duration.ZERO);

  public static void fuzzerTestOneInput(byte[] input) {
    List<String> lines = Splitter.on('\n').splitToList(new String(input, ISO_8859_1));
    MemoryBudget budget = new MemoryBudget();
    // A column's declared type names the way to read it.
    read(
        lines,
        new PostgresTopicDecoder(
            POSTGRESQL,
            name -> Enums.getIfPresent(PostgresValueType.class, name).toJavaUtil(),
            START,
            budget));
    var scope = new DatabaseScope("shop", "shop", false);
    read(lines, new MySqlTopicDecoder(scope, 1, false, NO_SERVER, START, budget));
  }

  private static void read(List<String> lines, TopicDecoder<?> decoder) {
    for (int offset = 0; offset < lines.size(); offset++) {
      byte[] value = lines.get(offset).getBytes(ISO_8859_1);
      try {
        decoder.accept(new ConsumerRecord<>("shop", 0, offset, null, value));
      } catch (UnexpectedRecord | SQLException refused) {
        // It is passed over with a gap, or read again once the server answers.
      }
    }
  }
}
