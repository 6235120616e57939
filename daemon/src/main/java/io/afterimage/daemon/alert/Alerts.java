package io.afterimage.daemon.alert;

import static java.util.Objects.requireNonNull;

import io.afterimage.daemon.alert.receiver.Links;
import io.afterimage.daemon.alert.receiver.Outcome;
import io.afterimage.daemon.alert.receiver.ReceiverConfig;
import io.afterimage.tracker.Rejection;
import io.afterimage.tracker.Rulebook;
import io.afterimage.tracker.finding.Findings;
import io.afterimage.tracker.store.Store;
import io.afterimage.tracker.store.Transaction;
import java.time.Clock;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Alert delivery: from the outbox, through routing, grouping and silences, to each receiver. */
public final class Alerts implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Alerts.class);
  private static final int MOST_SILENCES = 1000;

  /** In a fleet one daemon sends them all, which keeps each receiver's order and pace. */
  static final String DUTY = "delivery of alerts";

  private final Store store;
  private final Findings findings;
  private final Clock clock;
  private final Router router;
  private final Map<String, Courier> couriers = new LinkedHashMap<>();
  private final Worker dispatcher = new Worker("alerts", this::dispatch);
  private volatile Composer composer;
  private volatile Instant nextRound = Instant.MIN;
  private boolean begun;
  private boolean adopted;

  public Alerts(
      Store store,
      Findings findings,
      Rulebook rulebook,
      Clock clock,
      Map<String, ReceiverConfig> receivers) {
    this.store = store;
    this.findings = findings;
    this.clock = clock;
    this.router = new Router(receivers, rulebook);
    this.composer = new Composer(findings, new Links(""));
    receivers.forEach((name, config) -> couriers.put(name, new Courier(config, store, clock)));
    store.update(transaction -> round(transaction).forgetRemovedReceivers());
  }

  /** Begins delivering, once the console's address is known. */
  public void start(Links links) {
    if (!couriers.containsKey(ReceiverConfig.DEFAULT)) {
      LOG.warn(
          "No receiver is named default, so only findings whose owner has a receiver will alert.");
    }
    composer = new Composer(findings, links);
    findings.outbox().onNews(store, dispatcher::wake);
    couriers.values().forEach(courier -> courier.worker().start());
    dispatcher.start();
  }

  public List<ReceiverStatus> receivers() {
    return couriers.values().stream().map(Courier::status).toList();
  }

  /** The receivers whose last attempt failed. It does not touch the store. */
  public List<String> failing() {
    return couriers.keySet().stream()
        .filter(name -> requireNonNull(couriers.get(name)).isFailing())
        .toList();
  }

  /** Sends a trial past the queue, and waits for the answer. */
  public Outcome trial(String receiver) throws InterruptedException {
    Courier courier = couriers.get(receiver);
    if (courier == null) {
      throw new Rejection(Rejection.Reason.NOT_FOUND, "There is no receiver of this name.");
    }
    return courier.trial(composer.links());
  }

  /** The silences in force, in the order of their ids. */
  public List<Silence> silences() {
    return store.read(sql -> SilenceTable.active(sql, clock.instant()));
  }

  public Silence silence(SilenceRequest request, String by) {
    return changeSilences(
        (transaction, active) -> {
          if (active.size() >= MOST_SILENCES) {
            throw new Rejection(
                Rejection.Reason.CONFLICT,
                "There are already " + MOST_SILENCES + " silences; end some first.");
          }
          Silence silence = request.grant(by, transaction.now());
          SilenceTable.add(transaction, silence);
          return silence;
        });
  }

  public Silence endSilence(String id) {
    return changeSilences(
        (transaction, active) -> {
          Silence silence =
              active.stream()
                  .filter(each -> each.id().equals(id))
                  .findFirst()
                  .orElseThrow(
                      () ->
                          new Rejection(
                              Rejection.Reason.NOT_FOUND, "No silence with this id is in force."));
          SilenceTable.remove(transaction, id);
          return silence;
        });
  }

  private Silence changeSilences(BiFunction<Transaction, List<Silence>, Silence> change) {
    return store.write(
        transaction -> {
          Silence silence =
              change.apply(transaction, SilenceTable.active(transaction.sql(), transaction.now()));
          round(transaction).applySilences();
          findings.outbox().signal(transaction);
          return silence;
        });
  }

  private void dispatch(boolean woken) {
    if (!store.fleet().has(DUTY)) {
      return;
    }
    if (!begun) {
      store.update(transaction -> round(transaction).restart());
      begun = true;
    }
    if (woken || !clock.instant().isBefore(nextRound)) {
      nextRound = store.write(this::runRound);
      couriers.values().forEach(courier -> courier.worker().wake());
    }
  }

  private Instant runRound(Transaction transaction) {
    Round round = round(transaction);
    if (!round.takeEvents()) {
      transaction.afterCommit(dispatcher::wake);
    } else if (!adopted) {
      round.adopt();
      transaction.afterCommit(() -> adopted = true);
    }
    return round.finish();
  }

  private Round round(Transaction transaction) {
    return new Round(transaction, findings, router, composer);
  }

  @Override
  public void close() {
    dispatcher.stop();
    couriers.values().forEach(courier -> courier.worker().stop());
  }
}
