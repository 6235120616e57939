package io.afterimage.detector.position;

import io.afterimage.tracker.change.Position;
import java.time.Clock;
import java.util.HashMap;
import java.util.Map;

/**
 * Tells up to which time a stream has shown its log. It never waits, and gets on even with a stream
 * that always lags, since it remembers where the log ended when it was last asked.
 */
public final class StreamTimes {
  /** Where a source's log ended at a time. The map is empty if that is unknown. */
  private record Mark(long time, Map<String, Position> heads) {}

  private final StreamPositions streams;
  private final Clock clock;
  private final Map<String, Mark> awaited = new HashMap<>();
  private final Map<String, Long> shown = new HashMap<>();

  public StreamTimes(StreamPositions streams, Clock clock) {
    this.streams = streams;
    this.clock = clock;
  }

  /** In epoch milliseconds. It may ask the source, so call it outside any transaction. */
  public synchronized long shownUpTo(String source) {
    settle(source);
    if (!awaited.containsKey(source)) {
      awaited.put(source, new Mark(clock.millis(), streams.heads(source::equals)));
      settle(source);
    }
    return shown.getOrDefault(source, 0L);
  }

  /** Drops the mark once the stream has passed it, or never will. */
  private void settle(String source) {
    Mark mark = awaited.get(source);
    if (mark != null && streams.behind(mark.heads).isEmpty()) {
      awaited.remove(source);
      if (streams.hasPassed(source, mark.heads.get(source))) {
        shown.put(source, mark.time);
      }
    }
  }
}
