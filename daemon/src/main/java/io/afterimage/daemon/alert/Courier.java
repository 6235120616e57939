package io.afterimage.daemon.alert;

import com.google.common.collect.Comparators;
import io.afterimage.daemon.alert.receiver.Line;
import io.afterimage.daemon.alert.receiver.Links;
import io.afterimage.daemon.alert.receiver.Message;
import io.afterimage.daemon.alert.receiver.Outcome;
import io.afterimage.daemon.alert.receiver.ReceiverConfig;
import io.afterimage.tracker.store.Channel;
import io.afterimage.tracker.store.Store;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends one receiver's messages in order, on a thread of its own. A message leaves the queue only
 * after the receiver has taken it, so a crash in between sends it again under the same id.
 */
final class Courier {
  private static final Logger LOG = LoggerFactory.getLogger(Courier.class);
  private static final Duration FIRST_RETRY = Duration.ofMillis(500);
  private static final Duration LONGEST_RETRY = Duration.ofSeconds(30);

  private record Tally(
      long delivered,
      long failures,
      long dropped,
      @Nullable Instant lastDelivery,
      @Nullable String problem) {}

  private final ReceiverConfig config;
  private final Store store;
  private final Clock clock;
  private final Line line;
  private final Worker worker;
  private final Channel<Tally> notice;
  private volatile Tally tally = new Tally(0, 0, 0, null, null);

  Courier(ReceiverConfig config, Store store, Clock clock) {
    this.config = config;
    this.store = store;
    this.clock = clock;
    this.line = new Line(config.receiver());
    this.worker = new Worker("alerts-" + config.name(), this::deliverAll);
    notice = new Channel<>("receiver " + config.name(), Tally.class);
    store
        .fleet()
        .show(notice, () -> Optional.of(tally).filter(own -> store.fleet().has(Alerts.DUTY)));
  }

  Worker worker() {
    return worker;
  }

  Outcome trial(Links links) throws InterruptedException {
    Outcome outcome = line.trial(links);
    count(outcome, false);
    return outcome;
  }

  boolean isFailing() {
    return sendersTally().problem() != null;
  }

  ReceiverStatus status() {
    MessageQueue.Backlog backlog = store.read(sql -> MessageQueue.backlog(sql, config.name()));
    Tally now = sendersTally();
    ReceiverStatus.State working =
        now.delivered() == 0 ? ReceiverStatus.State.UNTRIED : ReceiverStatus.State.OK;
    return new ReceiverStatus(
        config.name(),
        config.type(),
        config.minSeverity(),
        now.problem() == null ? working : ReceiverStatus.State.FAILING,
        backlog.size(),
        backlog.since(),
        now.delivered(),
        now.failures(),
        now.dropped(),
        now.lastDelivery(),
        now.problem());
  }

  private Tally sendersTally() {
    return store.fleet().shown(notice).stream().findAny().orElse(tally);
  }

  private void deliverAll(boolean woken) throws InterruptedException {
    while (woken && store.fleet().has(Alerts.DUTY)) {
      Optional<MessageQueue.Queued> first =
          store.read(sql -> MessageQueue.first(sql, config.name()));
      if (first.isEmpty()) {
        return;
      }
      MessageQueue.Queued queued = first.get();
      boolean delivered = deliver(queued.message());
      store.update(
          transaction -> {
            MessageQueue.remove(transaction, queued.seq());
            if (!delivered) {
              TopicTable.get(transaction.sql(), queued.topic())
                  .ifPresent(
                      paced ->
                          TopicTable.save(
                              transaction.sql(),
                              new TopicTable.Paced(paced.topic(), paced.pace().refused()),
                              transaction.now()));
            }
          });
    }
  }

  private boolean deliver(Message message) throws InterruptedException {
    Duration backoff = FIRST_RETRY;
    int refusals = 0;
    while (true) {
      Outcome outcome = line.send(message);
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      refusals += outcome.tries() == Integer.MAX_VALUE ? 0 : 1;
      boolean givenUp = !outcome.delivered() && refusals >= outcome.tries();
      count(outcome, givenUp);
      if (outcome.delivered() || givenUp) {
        return outcome.delivered();
      }
      Thread.sleep(Comparators.max(backoff, outcome.retryAfter()).toMillis());
      backoff = Comparators.min(backoff.multipliedBy(2), LONGEST_RETRY);
    }
  }

  private synchronized void count(Outcome outcome, boolean givenUp) {
    Tally before = tally;
    if (givenUp) {
      LOG.error(
          "Receiver {} refused a message, which was given up. {}",
          config.name(),
          outcome.problem());
    } else if (outcome.problem() == null && before.problem() != null) {
      LOG.info("Receiver {} works again.", config.name());
    } else if (!Objects.equals(outcome.problem(), before.problem())) {
      LOG.warn("Receiver {} is failing. {}", config.name(), outcome.problem());
    }
    tally =
        outcome.delivered()
            ? new Tally(
                before.delivered() + 1,
                before.failures(),
                before.dropped(),
                clock.instant(),
                outcome.problem())
            : new Tally(
                before.delivered(),
                before.failures() + 1,
                before.dropped() + (givenUp ? 1 : 0),
                before.lastDelivery(),
                outcome.problem());
  }
}
