package io.afterimage.daemon.alert;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import io.afterimage.core.state.StateBackend;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.core.state.h2.H2Backend;
import io.afterimage.daemon.config.ReceiverConfig;
import io.afterimage.daemon.receiver.ConsoleLinks;
import io.afterimage.rules.Operation;
import io.afterimage.rules.OwnershipFile;
import io.afterimage.rules.TableName;
import io.afterimage.rules.WriterIdentity;
import io.afterimage.rules.yaml.YamlFile;
import io.afterimage.testservers.MovableClock;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.CodeSite;
import io.afterimage.tracker.change.Evidence;
import io.afterimage.tracker.change.Origin;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.finding.FindingKind;
import io.afterimage.tracker.finding.FindingState;
import io.afterimage.tracker.finding.Findings;
import io.afterimage.tracker.finding.Sighting;
import io.afterimage.tracker.ownership.Rulebook;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Alert delivery over a real store, with findings made by hand and a clock that a test moves. */
final class AlertFixture implements AutoCloseable {
  static final String USERS = "accounts.public.users";
  static final String CONSOLE = "https://afterimage.example";

  private static final String OWNERSHIP =
      """
      services:
        identity: {logins: [identity_app], receiver: identity}
        content: {logins: [content_app]}
        slack: {receiver: slack}
        feishu: {receiver: feishu}
        dingtalk: {receiver: dingtalk}
        wecom: {receiver: wecom}
      datasets:
        users: {owner: identity, tables: [accounts.public.users]}
        posts: {owner: content, tables: [shop.content.*]}
      """;

  final MovableClock clock = new MovableClock(Instant.parse("2026-03-02T09:00:00Z"));
  final StateDatabase store;
  final Findings findings;
  private final Rulebook rulebook;
  AlertDispatcher alerts;

  AlertFixture(Path folder) {
    this(H2Backend.open(folder));
  }

  AlertFixture(StateBackend backend) {
    this(backend, OWNERSHIP);
  }

  AlertFixture(StateBackend backend, String ownership) {
    store = StateDatabase.open(backend, clock);
    rulebook =
        new Rulebook(
            OwnershipFile.read(Path.of("ownership.yml"), ownership.getBytes(UTF_8), null)
                .ownership());
    findings = new Findings(rulebook);
  }

  static Map<String, ReceiverConfig> receivers(String yaml) {
    return YamlFile.at(Path.of("afterimage.yml"))
        .read(yaml.getBytes(UTF_8), root -> root.byName(entry -> ReceiverConfig.read(root, entry)));
  }

  static String webhook(String name, LocalService service, String more) {
    return "%s: {type: webhook, url: '%s', secret: '%s', %s}\n"
        .formatted(name, service.url(), ServiceRules.WEBHOOK_SECRET, more);
  }

  /** Starts delivery, or starts it again with other receivers. */
  void start(String receivers) {
    stop();
    alerts =
        new AlertDispatcher(
            store, findings, rulebook, clock, receivers(receivers), Set.of("accounts", "shop"));
    alerts.start(new ConsoleLinks(CONSOLE));
  }

  void stop() {
    if (alerts != null) {
      alerts.close();
      alerts = null;
    }
  }

  Sighting rogueWrite(String table, String writer) {
    return rogueWrite(table, writer, CodeSite.NONE);
  }

  Sighting rogueWrite(String table, String writer, CodeSite code) {
    Change change =
        new Change(
            new TableShape(new TableName("", "", table), List.of(), List.of()),
            Operation.UPDATE,
            null,
            null,
            new Origin(Evidence.STAMP, List.of(writer + "_app"), List.of()),
            Change.Cause.STATEMENT,
            new Position("", 1),
            clock.instant(),
            1,
            null,
            code);
    return new Sighting(FindingKind.UNREGISTERED_WRITER, table, writer)
        .by(change, WriterIdentity.named(writer))
        .columns(List.of("nickname"))
        .says(
            writer + " writes " + table + " without being registered.", "Stop it or register it.");
  }

  static Sighting residue(String table, int erasure) {
    return new Sighting(FindingKind.RESIDUE, table, "e" + erasure)
        .erasure("e" + erasure)
        .says("An erased user is still in " + table + ".", "Delete the rows.");
  }

  void report(Sighting... sightings) {
    store.update(
        transaction ->
            Stream.of(sightings).forEach(sighting -> findings.report(transaction, sighting)));
  }

  void decide(FindingState state, Sighting... sightings) {
    store.update(
        transaction ->
            Stream.of(sightings)
                .forEach(
                    sighting -> {
                      var unused =
                          findings.decide(
                              transaction, sighting.id(), state, "ops", "Handled.", null);
                    }));
  }

  void pass(Duration time) {
    settle();
    clock.advance(time);
    settle();
  }

  /** Waits until everything that is due has been delivered, so that silence means something. */
  void settle() {
    await()
        .atMost(Duration.ofSeconds(60))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(5))
        .pollInSameThread()
        .until(
            () ->
                store.write(
                        transaction ->
                            transaction
                                .sql()
                                .select(
                                    "SELECT (SELECT COUNT(*) FROM outbox) + (SELECT COUNT(*) FROM alert_message)"
                                        + " + (SELECT COUNT(*) FROM alert_topic WHERE due_at <= ?) + (SELECT COUNT(*) FROM silence WHERE ends_at <= ?)",
                                    transaction.now(),
                                    transaction.now())
                                .mapTo(Long.class)
                                .one())
                    == 0);
  }

  ReceiverStatus status(String receiver) {
    return alerts.receivers().stream()
        .filter(status -> status.name().equals(receiver))
        .findFirst()
        .orElseThrow();
  }

  @Override
  public void close() {
    stop();
    store.close();
  }
}
