package io.afterimage.daemon.alert;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.afterimage.core.Rejection;
import io.afterimage.core.job.JobContext;
import io.afterimage.core.job.JobRunner;
import io.afterimage.core.job.Schedule;
import io.afterimage.core.job.ScheduledJob;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.core.state.Transaction;
import io.afterimage.daemon.config.ReceiverConfig;
import io.afterimage.daemon.receiver.ConsoleLinks;
import io.afterimage.daemon.receiver.DeliveryOutcome;
import io.afterimage.rules.Ownership;
import io.afterimage.tracker.finding.Finding;
import io.afterimage.tracker.finding.FindingKind;
import io.afterimage.tracker.finding.FindingQuery;
import io.afterimage.tracker.finding.Findings;
import io.afterimage.tracker.ownership.Rulebook;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Alert delivery: from the outbox, through routing, grouping and silences, to each receiver. */
public final class AlertDispatcher implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(AlertDispatcher.class);
  private static final Duration TICK = Duration.ofMillis(200);

  /** In a fleet one daemon sends them all, which keeps each receiver's order and pace. */
  static final String DUTY = "delivery of alerts";

  private final StateDatabase state;
  private final Findings findings;
  private final Rulebook rulebook;
  private final Clock clock;
  private final Set<String> sites;
  private final Schedule schedule;
  private final ScheduledJob dispatcher;
  private volatile AlertRouter router;
  private volatile Map<String, ReceiverSender> senders = new LinkedHashMap<>();
  private volatile MessageComposer composer;
  private volatile Instant nextStepAt = Instant.MIN;
  private volatile boolean restarted;

  /** The rules under which the open findings were last routed. */
  private volatile @Nullable Ownership routedUnder;

  public AlertDispatcher(
      StateDatabase state,
      Findings findings,
      Rulebook rulebook,
      Clock clock,
      Map<String, ReceiverConfig> receivers,
      Set<String> sites) {
    this.sites = sites;
    this.state = state;
    this.findings = findings;
    this.rulebook = rulebook;
    this.clock = clock;
    this.router = new AlertRouter(receivers, rulebook);
    this.composer = new MessageComposer(findings, new ConsoleLinks(""));
    schedule = Schedule.every(TICK).onlyIf(job -> state.fleet().holdsDuty(DUTY));
    dispatcher = state.jobs().add(DUTY, schedule, this::dispatch);
    receivers.forEach(
        (name, config) -> senders.put(name, new ReceiverSender(config, state, schedule, clock)));
  }

  /** Begins delivering, once the console's address is known. */
  public void start(ConsoleLinks links) {
    if (!senders.containsKey(ReceiverConfig.DEFAULT)) {
      LOG.warn(
          "No receiver is named default, so only findings whose owner has a receiver will alert.");
    }
    composer = new MessageComposer(findings, links);
    state.update(transaction -> step(transaction).forgetRemovedReceivers());
    findings.outbox().onEvents(state, dispatcher::wake);
    senders.values().forEach(sender -> sender.job().start());
    dispatcher.start();
  }

  /** Puts other receivers in force. One that keeps its name keeps its queue and its counts. */
  public void reload(Map<String, ReceiverConfig> receivers) {
    Map<String, ReceiverSender> before = senders;
    boolean onDuty = state.fleet().holdsDuty(DUTY);
    state.update(
        transaction -> {
          router = new AlertRouter(receivers, rulebook);
          restarted = false;
          routedUnder = null;
          if (onDuty) {
            step(transaction).forgetRemovedReceivers();
          }
        });
    Map<String, ReceiverSender> after = new LinkedHashMap<>();
    for (ReceiverConfig config : receivers.values()) {
      ReceiverSender sender = before.get(config.name());
      if (sender == null) {
        sender = new ReceiverSender(config, state, schedule, clock);
        sender.job().start();
      } else {
        sender.reload(config);
      }
      after.put(config.name(), sender);
    }
    senders = after;
    stop(Maps.filterKeys(before, name -> !after.containsKey(name)));
    dispatcher.wake();
  }

  /** The receivers in force, by name. */
  public Map<String, ReceiverConfig> receiverConfigs() {
    return router.receivers();
  }

  public List<ReceiverStatus> receivers() {
    return senders.values().stream().map(ReceiverSender::status).toList();
  }

  /** A sentence for each receiver whose last attempt failed. It does not read the state. */
  public List<String> concerns() {
    return Maps.filterValues(senders, ReceiverSender::isFailing).keySet().stream()
        .map(name -> "Receiver " + name + " is failing.")
        .toList();
  }

  /** Sends a trial message ahead of the queue, and waits for the answer. */
  public DeliveryOutcome sendTrial(String receiver) throws InterruptedException {
    ReceiverSender sender = senders.get(receiver);
    if (sender == null) {
      throw Rejection.notFound("There is no receiver of this name.");
    }
    return sender.sendTrial(composer.links());
  }

  /** The silences in force, in the order of their ids. */
  public List<Silence> silences() {
    return state.read(sql -> SilenceTable.active(sql, clock.instant()));
  }

  public Silence silence(SilenceRequest request, String by) {
    requireKnownNames(request.matchers());
    return changeSilences(transaction -> SilenceTable.add(transaction, request, by));
  }

  public SilencePreview previewSilence(SilenceMatchers matchers) {
    requireKnownNames(matchers);
    return SilencePreview.of(matchers, state, findings, clock.instant());
  }

  private void requireKnownNames(SilenceMatchers matchers) {
    FindingQuery ofWriters =
        FindingQuery.active(FindingKind.UNREGISTERED_WRITER, FindingKind.UNOWNED_TABLE);
    List<Finding> recent = state.read(sql -> findings.list(sql, ofWriters, 1000, null)).items();
    Set<String> places =
        state.read(sql -> findings.activePlaces(sql, Set.of(FindingKind.values())));
    matchers.requireNamesIn(rulebook.ownership(), sites, places, recent);
  }

  public Silence changeSilence(String id, SilenceChange change, String by) {
    return changeSilences(transaction -> SilenceTable.change(transaction, id, change, by));
  }

  public Silence endSilence(String id) {
    return changeSilences(transaction -> SilenceTable.remove(transaction, id));
  }

  private Silence changeSilences(Function<Transaction, Silence> change) {
    return state.write(
        transaction -> {
          Silence silence = change.apply(transaction);
          step(transaction).applySilences();
          findings.outbox().signal(transaction);
          return silence;
        });
  }

  private boolean dispatch(JobContext context) {
    if (!restarted) {
      state.update(
          transaction -> {
            DispatchStep step = step(transaction);
            step.forgetRemovedReceivers();
            step.restart();
            transaction.afterCommit(() -> restarted = true);
          });
    }
    if (context.wasWoken() || rulesHaveChanged() || !clock.instant().isBefore(nextStepAt)) {
      nextStepAt = state.write(this::runStep);
      senders.values().forEach(sender -> sender.job().wake());
    }
    return false;
  }

  private Instant runStep(Transaction transaction) {
    DispatchStep step = step(transaction);
    if (!step.takeEvents()) {
      transaction.afterCommit(dispatcher::wake);
    } else if (rulesHaveChanged()) {
      Ownership rules = rulebook.ownership();
      step.followOwners();
      step.routeUnrouted();
      transaction.afterCommit(() -> routedUnder = rules);
    }
    return step.finish();
  }

  @SuppressWarnings("ReferenceEquality") // Each reload makes a new instance.
  private boolean rulesHaveChanged() {
    return routedUnder != rulebook.ownership();
  }

  private DispatchStep step(Transaction transaction) {
    return new DispatchStep(transaction, findings, router, composer);
  }

  @Override
  public void close() {
    dispatcher.close();
    stop(senders);
  }

  private static void stop(Map<String, ReceiverSender> stopping) {
    JobRunner.stop(Iterables.transform(stopping.values(), ReceiverSender::job));
  }
}
