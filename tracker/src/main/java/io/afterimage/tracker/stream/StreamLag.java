package io.afterimage.tracker.stream;

import static java.util.Comparator.naturalOrder;

import com.google.common.collect.Comparators;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.source.Checkpoint;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How far a stream is behind its log, in time. Safe for any thread. */
final class StreamLag {
  private record Head(Position position, Instant seen) {}

  private static final int REMEMBERED = 10_000;

  private final Deque<Head> unread = new ArrayDeque<>();
  private @Nullable Position reached;
  private @Nullable Instant lastWrite;
  private @Nullable Instant readUntil;

  synchronized void logEndsAt(Position position, Instant now) {
    if (hasReached(position)) {
      readUntil = now;
    }
    boolean known = !unread.isEmpty() && unread.getLast().position().equals(position);
    if ((reached == null || position.isAfter(reached)) && !known && unread.size() < REMEMBERED) {
      unread.addLast(new Head(position, now));
    }
  }

  /** The time before which every write has been read; null if that is not known yet. */
  synchronized @Nullable Instant readUntil() {
    return readUntil;
  }

  /** The same once a batch is stored, given the time of its last write if it has one. */
  synchronized @Nullable Instant readUntilAfter(Position position, @Nullable Instant written) {
    Stream<Instant> passed =
        unread.stream().takeWhile(head -> !head.position().isAfter(position)).map(Head::seen);
    return Stream.concat(Stream.of(readUntil, written).filter(Objects::nonNull), passed)
        .max(naturalOrder())
        .orElse(null);
  }

  /** The time is that of the last write in the batch, if it had one. */
  synchronized void readUpTo(Checkpoint checkpoint, @Nullable Instant written) {
    Position position = checkpoint.reached();
    readUntil = checkpoint.readUntil();
    if (reached != null && reached.isAfter(position)) {
      // The position went back: a topic's connector has moved to another server's log.
      unread.clear();
    }
    reached = position;
    lastWrite = written;
    while (!unread.isEmpty() && !unread.getFirst().position().isAfter(position)) {
      unread.removeFirst();
    }
  }

  /** After a restore or failover, the old log's positions mean nothing. */
  synchronized void reset() {
    unread.clear();
    reached = null;
    readUntil = null;
  }

  synchronized @Nullable Position reached() {
    return reached;
  }

  synchronized boolean hasReached(Position position) {
    return reached != null && !position.isAfter(reached);
  }

  synchronized Duration at(Instant now) {
    if (unread.isEmpty()) {
      return Duration.ZERO;
    }
    Instant oldest = unread.getFirst().seen();
    return Comparators.max(
        Duration.ZERO, Duration.between(lastWrite == null ? oldest : lastWrite, now));
  }
}
