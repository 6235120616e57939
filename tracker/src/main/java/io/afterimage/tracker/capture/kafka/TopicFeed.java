package io.afterimage.tracker.capture.kafka;

import io.afterimage.rules.Counts;
import io.afterimage.tracker.capture.Feed;
import io.afterimage.tracker.source.Blindness;
import io.afterimage.tracker.source.Checkpoint;
import io.afterimage.tracker.source.LogReader;
import io.afterimage.tracker.source.TopicGap;
import io.afterimage.tracker.source.TopicPlace;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.jspecify.annotations.Nullable;

/** One source's topic, as the consumer group gives it to this daemon and takes it away. */
final class TopicFeed implements Feed {
  private final String source;
  private final Cluster cluster;
  private final Budget budget;
  private final Runnable askGroupAgain;
  private volatile Runnable listener = () -> {};

  // Guarded by this.
  private long turns;
  private @Nullable Turn turn;
  private @Nullable Throwable obstacle;
  private @Nullable Inbox inbox;

  TopicFeed(String source, Cluster cluster, Budget budget, Runnable askGroupAgain) {
    this.source = source;
    this.cluster = cluster;
    this.budget = budget;
    this.askGroupAgain = askGroupAgain;
  }

  synchronized void assigned() {
    if (!isAssigned()) {
      obstacle = null;
      change(new Turn(++turns, false));
    }
  }

  synchronized void revoked() {
    if (isAssigned()) {
      change(null);
    }
  }

  /** The group cannot give out a topic that is not to be had, and yet somebody must report it. */
  synchronized void unreachable(Throwable cause) {
    if (!isAssigned()) {
      obstacle = cause;
      if (turn == null) {
        change(new Turn(++turns, true));
      }
    }
  }

  synchronized void reachable() {
    if (turn != null && turn.byDefault()) {
      change(null);
    }
  }

  /** The consumer has failed as a whole. */
  synchronized void unreadable(Throwable cause) {
    revoked();
    unreachable(cause);
  }

  private boolean isAssigned() {
    return turn != null && !turn.byDefault();
  }

  private void change(@Nullable Turn next) {
    turn = next;
    if (inbox != null) {
      inbox.fail(new CancellationException());
    }
    listener.run();
  }

  /** Null while nothing is being read. */
  synchronized @Nullable Inbox inbox() {
    return inbox != null && inbox.failure() == null ? inbox : null;
  }

  @Override
  public synchronized Optional<Turn> turn() {
    return Optional.ofNullable(turn);
  }

  @Override
  public void onChange(Runnable action) {
    listener = action;
  }

  /** Either daemon may be the one that is out of date, so the group decides anew. */
  @Override
  public synchronized void giveUp(Turn over) {
    if (over.equals(turn)) {
      change(null);
      if (!over.byDefault()) {
        askGroupAgain.run();
      }
    }
  }

  @Override
  public Run start(LogReader reader, @Nullable Checkpoint from, Feed.Sink sink) {
    requireAssigned();
    String id = cluster.idOf(source);
    var unused = cluster.settingsOf(source);
    long first = cluster.offset(source, OffsetSpec.earliest()).offset();
    TopicPlace place = from == null ? null : from.topic();
    Blindness lost = place == null ? null : lostAt(place, id, first);
    if (from == null) {
      place = new TopicPlace(id, first, null, TopicPlace.NO_LINK, 0);
    } else if (place == null) {
      // The embedded engine has read the log up to here, and no later than now.
      place =
          new TopicPlace(
              id, first, from.reached(), TopicPlace.NO_LINK, System.currentTimeMillis() * 1000);
    } else if (lost != null) {
      place = new TopicPlace(id, first, place.last(), TopicPlace.NO_LINK, place.latestMicros());
    }
    Transactions transactions = Transactions.of(source, reader.context(), place, budget);
    if (lost != null) {
      transactions.lose(lost, true);
    }
    return new TopicRun(source, cluster, budget, open(place.offset()), transactions, sink);
  }

  private @Nullable Blindness lostAt(TopicPlace place, String id, long first) {
    String topic = cluster.partitionOf(source).topic();
    if (!place.topicId().equals(id)) {
      return TopicGap.TOPIC_REPLACED.because(
          "The topic "
              + topic
              + " is not the one that was being read: it was deleted, renamed or moved.");
    }
    if (first > place.offset()) {
      return TopicGap.TOPIC_RETENTION.because(
          "Kafka deleted "
              + Counts.of(first - place.offset(), "record")
              + " of the topic "
              + topic
              + " before Afterimage had read that far.");
    }
    return cluster.offset(source, OffsetSpec.latest()).offset() < place.offset()
        ? TopicGap.TOPIC_REPLACED.because("The topic " + topic + " has lost its latest records.")
        : null;
  }

  private synchronized Inbox open(long offset) {
    requireAssigned();
    inbox = new Inbox(offset);
    return inbox;
  }

  private synchronized void requireAssigned() {
    if (!isAssigned()) {
      throw obstacle == null ? new CancellationException() : cluster.explain(source, obstacle);
    }
  }
}
