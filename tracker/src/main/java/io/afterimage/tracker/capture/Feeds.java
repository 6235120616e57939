package io.afterimage.tracker.capture;

import io.afterimage.tracker.capture.kafka.Group;
import io.afterimage.tracker.source.KafkaConfig;
import io.afterimage.tracker.source.SourceConfig;
import java.util.HashMap;
import java.util.Map;

/** The feeds of all of a daemon's sources. Making it connects to nothing. */
public final class Feeds implements AutoCloseable {
  private final Map<KafkaConfig, Group> groups = new HashMap<>();

  /** Must be called before {@link #start}. */
  public Feed of(SourceConfig source) {
    KafkaConfig kafka = source.kafka();
    return kafka == null
        ? new LogFeed(source.name())
        : groups.computeIfAbsent(kafka, Group::new).add(source.name());
  }

  public void start() {
    groups.values().forEach(Group::start);
  }

  /** Leaves the consumer group, so that other daemons take over at once. */
  @Override
  public void close() {
    groups.values().forEach(Group::close);
  }
}
