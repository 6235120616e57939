package io.afterimage.tracker.stream;

import static java.util.Objects.requireNonNull;

import io.afterimage.tracker.capture.Feed;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns the feed's word that a source is this daemon's into a claim in the store. */
final class Tenancy {
  private static final Duration ABANDONED_AFTER = Duration.ofSeconds(20);

  /** Daemons that all cannot read a source must not keep taking it from one another. */
  private static final Duration LEFT_TO_ANOTHER = Duration.ofMinutes(10);

  private final String source;
  private final Feed feed;
  private final Pipeline pipeline;
  private final Clock clock;
  private volatile Feed.@Nullable Turn held;
  private Instant byDefaultFrom = Instant.MIN;

  Tenancy(String source, Feed feed, Pipeline pipeline, Clock clock) {
    this.source = source;
    this.feed = feed;
    this.pipeline = pipeline;
    this.clock = clock;
  }

  /** Empty while the source is another daemon's. */
  Optional<Claim> take() {
    Feed.Turn turn = feed.turn().orElse(null);
    if (turn == null || (turn.byDefault() && !isAbandoned())) {
      return Optional.empty();
    }
    Claim claim =
        pipeline
            .store()
            .write(
                transaction -> {
                  Claim made = Claim.make(pipeline.store(), transaction, source);
                  pipeline.listeners().forEach(listener -> listener.onTaken(source));
                  return made;
                });
    held = turn;
    byDefaultFrom = Instant.MIN;
    return Optional.of(claim);
  }

  /** A daemon that cannot reach Kafka leaves the source to one that evidently can. */
  private boolean isAbandoned() {
    Instant now = clock.instant();
    return now.isAfter(byDefaultFrom)
        && pipeline
            .store()
            .read(sql -> Checkpoints.load(sql, source))
            .filter(saved -> saved.at().isAfter(now.minus(ABANDONED_AFTER)))
            .isEmpty();
  }

  /** Whether the turn that was last taken goes on. For any thread. */
  boolean lasts() {
    Feed.Turn turn = held;
    return turn != null && feed.turn().equals(Optional.of(turn));
  }

  /** Another daemon has claimed the source. */
  void superseded() {
    Feed.Turn turn = requireNonNull(held);
    byDefaultFrom = clock.instant().plus(LEFT_TO_ANOTHER);
    feed.giveUp(turn);
  }
}
