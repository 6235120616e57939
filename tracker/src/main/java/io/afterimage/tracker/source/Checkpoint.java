package io.afterimage.tracker.source;

import io.afterimage.tracker.change.Position;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * All that is needed to go on reading a log. It commits together with the changes before it.
 *
 * @param reached every transaction up to here has been read
 * @param offset Debezium's own offset, as JSON
 * @param readerState what the {@link LogReader} must remember, such as the open stamp
 * @param topic null if the embedded engine read the log
 * @param portable what finds the same place in the log of another server; null if nothing does
 * @param readUntil what was committed before this time has been read; null if that is not known
 */
public record Checkpoint(
    Position reached,
    String offset,
    String readerState,
    @Nullable TopicPosition topic,
    @Nullable String portable,
    @Nullable Instant readUntil) {
  public Checkpoint(Position reached, String offset, String readerState) {
    this(reached, offset, readerState, null, null, null);
  }

  public Checkpoint withTopic(TopicPosition place) {
    return new Checkpoint(reached, offset, readerState, place, portable, readUntil);
  }

  public Checkpoint withPortable(@Nullable String place) {
    return new Checkpoint(reached, offset, readerState, topic, place, readUntil);
  }

  public Checkpoint withReadUntil(@Nullable Instant time) {
    return new Checkpoint(reached, offset, readerState, topic, portable, time);
  }
}
