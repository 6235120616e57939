package io.afterimage.tracker.capture.kafka;

import com.google.common.util.concurrent.Uninterruptibles;
import io.afterimage.tracker.Problem;
import io.afterimage.tracker.capture.Feed;
import io.afterimage.tracker.source.Blindness;
import io.afterimage.tracker.source.TopicGap;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.InvalidOffsetException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Decodes one source's records on a thread of its own, and hands them on in batches. */
final class TopicRun implements Feed.Run {
  /** The connector sends a heartbeat every five seconds, also while the database is silent. */
  static final Duration SILENCE_TOLERATED = Duration.ofSeconds(20);

  /**
   * Each batch costs a commit, so writes wait this long after the last, and mere progress longer.
   */
  private static final long LINGER = TimeUnit.MILLISECONDS.toNanos(50);

  private static final long IDLE_LINGER = TimeUnit.SECONDS.toNanos(1);

  private final String source;
  private final Cluster cluster;
  private final Budget budget;
  private final Inbox inbox;
  private final Transactions transactions;
  private final Feed.Sink sink;
  private final String topicId;
  private final Thread thread;
  private final CompletableFuture<Throwable> end = new CompletableFuture<>();
  private long deliveredAt = System.nanoTime() - IDLE_LINGER;
  private boolean undelivered;

  /** Set while the latest record is not one of the connector's. */
  private volatile @Nullable Blindness stranger;

  private volatile boolean caughtUp;

  TopicRun(
      String source,
      Cluster cluster,
      Budget budget,
      Inbox inbox,
      Transactions transactions,
      Feed.Sink sink) {
    this.source = source;
    this.cluster = cluster;
    this.budget = budget;
    this.inbox = inbox;
    this.transactions = transactions;
    this.sink = sink;
    this.topicId = transactions.place().topicId();
    this.thread = new Thread(this::run, "topic-" + source);
    thread.setDaemon(true);
    thread.start();
  }

  private void run() {
    try {
      Throwable failure;
      while ((failure = inbox.failure()) == null) {
        readWaiting();
        if (isWaiting() && untilDue() <= 0) {
          deliver();
        }
      }
      end.complete(
          failure instanceof InvalidOffsetException
              ? new Problem(
                  "The topic no longer has the next record to read. Reading goes on with those that it has.")
              : cluster.explain(source, failure));
    } catch (SQLException | InterruptedException | RuntimeException | Error e) {
      end.complete(e);
    } finally {
      transactions.forgetSchemas();
    }
  }

  private void readWaiting() throws InterruptedException, SQLException {
    List<ConsumerRecord<byte[], byte[]>> records =
        inbox.take(isWaiting() ? untilDue() : IDLE_LINGER);
    caughtUp = records.isEmpty();
    for (ConsumerRecord<byte[], byte[]> record : records) {
      read(record);
    }
  }

  /**
   * Strange records are passed over only once a good one follows, so the stream is down till then.
   */
  private void read(ConsumerRecord<byte[], byte[]> record) throws SQLException {
    try {
      transactions.accept(record);
      undelivered = true;
      stranger = null;
    } catch (StrangeRecord e) {
      if (stranger == null) {
        if (undelivered) {
          deliver();
        }
        Blindness gap =
            TopicGap.WRONG_FORMAT.because(
                "The record at offset %d of the topic %s %s."
                    .formatted(record.offset(), record.topic(), e.getMessage()));
        transactions.lose(gap, false);
        stranger = gap;
      }
    }
  }

  private boolean isWaiting() {
    return undelivered && stranger == null;
  }

  private long untilDue() {
    return transactions.bytes() >= budget.share()
        ? 0
        : deliveredAt + (transactions.hasNews() ? LINGER : IDLE_LINGER) - System.nanoTime();
  }

  private void deliver() throws SQLException {
    sink.accept(transactions.drain());
    undelivered = false;
    deliveredAt = System.nanoTime();
  }

  @Override
  public CompletableFuture<Throwable> end() {
    return end;
  }

  /** Reading outlasts an outage, so that MySQL's connections go on being watched meanwhile. */
  @Override
  public Optional<Problem> check(Duration silence) {
    try {
      if (!cluster.idOf(source).equals(topicId)) {
        throw new Problem("The topic was deleted and made again. Reading goes on at its start.");
      }
    } catch (Problem e) {
      if (e.getCause() instanceof TimeoutException) {
        return Optional.of(e);
      }
      throw e;
    }
    boolean silent = silence.compareTo(SILENCE_TOLERATED) > 0;
    Blindness strange = stranger;
    if (strange != null && (caughtUp || silent)) {
      return Optional.of(problem(strange));
    }
    return silent
        ? Optional.of(new Problem(silence(source, cluster)))
        : Optional.ofNullable(transactions.astray).map(TopicRun::problem);
  }

  private static Problem problem(Blindness blindness) {
    return new Problem(blindness.detail() + " " + blindness.fix());
  }

  static String silence(String source, Cluster cluster) {
    return "Nothing arrives in the topic %1$s, not even a heartbeat. Ask Kafka Connect why the connector has stopped: GET /connectors/%1$s/status"
        .formatted(cluster.partitionOf(source).topic());
  }

  @Override
  public void close() {
    inbox.fail(new CancellationException());
    Uninterruptibles.joinUninterruptibly(thread);
  }
}
