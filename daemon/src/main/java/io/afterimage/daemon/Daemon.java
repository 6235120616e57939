package io.afterimage.daemon;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Sets;
import com.google.common.io.Closer;
import io.afterimage.core.Secret;
import io.afterimage.core.Version;
import io.afterimage.core.job.Schedule;
import io.afterimage.core.job.ScheduledJob;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.daemon.alert.AlertDispatcher;
import io.afterimage.daemon.api.AlertRoutes;
import io.afterimage.daemon.api.ConsoleRoutes;
import io.afterimage.daemon.api.ErasureControlRoutes;
import io.afterimage.daemon.api.ErasureRoutes;
import io.afterimage.daemon.api.ExportRoutes;
import io.afterimage.daemon.api.FindingGuard;
import io.afterimage.daemon.api.FindingRoutes;
import io.afterimage.daemon.api.GrantRoutes;
import io.afterimage.daemon.api.ImportRoutes;
import io.afterimage.daemon.api.LineageRoutes;
import io.afterimage.daemon.api.OwnershipRoutes;
import io.afterimage.daemon.api.ProofRoutes;
import io.afterimage.daemon.api.SessionRoutes;
import io.afterimage.daemon.api.StatusRoutes;
import io.afterimage.daemon.api.TaskRoutes;
import io.afterimage.daemon.api.WriterRoutes;
import io.afterimage.daemon.check.LiveCheck;
import io.afterimage.daemon.config.Config;
import io.afterimage.daemon.config.ConfigReloader;
import io.afterimage.daemon.config.GeneratedSecret;
import io.afterimage.daemon.config.ReceiverConfig;
import io.afterimage.daemon.config.Role;
import io.afterimage.daemon.config.Token;
import io.afterimage.daemon.console.Remedies;
import io.afterimage.daemon.draft.OwnershipDrafter;
import io.afterimage.daemon.draft.Reviewer;
import io.afterimage.daemon.http.Authenticator;
import io.afterimage.daemon.http.Routes;
import io.afterimage.daemon.http.WebServer;
import io.afterimage.daemon.lineage.FoundCopies;
import io.afterimage.daemon.lineage.LineageViews;
import io.afterimage.daemon.lineage.OpenLineageEvents;
import io.afterimage.daemon.lineage.OpenLineageFeed;
import io.afterimage.daemon.log.Logging;
import io.afterimage.daemon.ownership.FleetOwnership;
import io.afterimage.daemon.ownership.OwnershipReloader;
import io.afterimage.daemon.proof.ErasureReporter;
import io.afterimage.daemon.proof.HistoryFileJob;
import io.afterimage.daemon.proof.ReportSigner;
import io.afterimage.daemon.receiver.ConsoleLinks;
import io.afterimage.daemon.state.RestoredState;
import io.afterimage.daemon.state.StateLocation;
import io.afterimage.daemon.state.StoredRowKeys;
import io.afterimage.daemon.status.AlertMetrics;
import io.afterimage.daemon.status.DetectorMetrics;
import io.afterimage.daemon.status.Health;
import io.afterimage.daemon.status.Metrics;
import io.afterimage.daemon.status.TrackerMetrics;
import io.afterimage.daemon.task.TaskDispatcher;
import io.afterimage.detector.Detector;
import io.afterimage.detector.Lineage;
import io.afterimage.detector.RequestHandling;
import io.afterimage.detector.history.History;
import io.afterimage.detector.reference.OwnTransactions;
import io.afterimage.detector.request.view.ErasureViews;
import io.afterimage.detector.stale.StaleOverwriteCheck;
import io.afterimage.tracker.Tracker;
import io.afterimage.tracker.finding.Findings;
import io.afterimage.tracker.ownership.Rulebook;
import io.afterimage.tracker.registry.DeleteSpikeCheck;
import io.afterimage.tracker.source.Database;
import io.afterimage.tracker.source.SourceConfig;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.time.Clock;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The running daemon: every part, started in order and stopped in reverse. */
public final class Daemon implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Daemon.class);

  private final Config config;
  private final Clock clock;
  private final Closer parts;
  private final OwnershipReloader ownership;
  private final Tracker tracker;
  private final StateDatabase state;
  private final FleetOwnership fleetOwnership;
  private final Detector detector;
  private final Lineage lineage;
  private final LineageViews lineageViews;
  private final OpenLineageEvents lineageEvents;
  private final AlertDispatcher alerts;
  private final Health health;
  private final Routes routes = new Routes();
  private final Authenticator authenticator;
  private final ConfigReloader reloader;
  private final WebServer server;

  /** Opens the state, brings it in line with the rules, and makes the parts. None is started. */
  private Daemon(Config config, Clock clock, Closer parts) {
    this.config = config;
    this.clock = clock;
    this.parts = parts;
    reloader = new ConfigReloader(config, this::reload);
    ownership = new OwnershipReloader(config.ownership(), clock);
    Secret secret = GeneratedSecret.secretOf(config);
    List<SourceConfig> sources = List.copyOf(config.sources().values());
    tracker =
        Tracker.open(StateLocation.backend(config), secret, ownership.first(), sources, clock);
    onClose(tracker::close);
    state = tracker.state();
    Rulebook rulebook = tracker.rulebook();
    fleetOwnership =
        new FleetOwnership(state, tracker.keyring(), tracker.rulebookUpdater(), config.ownership());
    ownership.join(fleetOwnership);

    var storedKeys = new StoredRowKeys(state, tracker.keyring(), tracker.rowKeys());
    storedKeys.maskFor(rulebook.ownership());
    tracker.rulebookUpdater().onReload(storedKeys::maskFor);
    detector =
        Detector.open(tracker, config.stores(), config.sweep(), config.erasures().requests());
    lineage = new Lineage(tracker, detector, config.stores(), config.sweep());
    var found = new FoundCopies(state, tracker.findings(), detector.requestHandling().views());
    lineageViews = new LineageViews(state, rulebook, detector.layouts(), lineage, found);
    lineageEvents =
        new OpenLineageEvents(
            lineageViews,
            rulebook,
            tracker.databases(),
            config.stores(),
            config.lineageNamespace(),
            clock);
    alerts =
        new AlertDispatcher(
            state,
            tracker.findings(),
            rulebook,
            clock,
            config.receivers(),
            Sets.union(config.sources().keySet(), config.stores().keySet()));
    onClose(alerts::close);
    health = new Health(state, tracker.statuses());
    health.add(alerts::concerns);
    health.add(fleetOwnership::concerns);
    health.add(ownership::concerns);
    health.add(reloader::concerns);

    List<Token> tokens = config.http().tokensInForce(config.file());
    authenticator = new Authenticator(tokens, config.http(), state, tracker.keyring(), clock);
    StatusRoutes.add(routes, tracker.statuses(), health, metrics());
    StatusRoutes.addPauses(routes, tracker.pauses(), tracker.statuses());
    addTrackerRoutes();
    addErasureRoutes(routes.alsoFor(Role.PRIVACY));
    LineageRoutes.add(routes, lineageViews, lineageEvents);
    ConsoleRoutes.add(routes);
    AlertRoutes.add(routes, alerts);
    StatusRoutes.addBackup(routes, state, config);
    SessionRoutes.add(routes, authenticator.sessions());
    SessionRoutes.addCompanySignIn(routes, authenticator.companySignIn());
    server = new WebServer(config.http(), routes, authenticator, state.fleet());
    onClose(server::close);
  }

  private Metrics metrics() {
    Metrics metrics = new Metrics();
    onClose(metrics::close);
    RequestHandling handling = detector.requestHandling();
    TrackerMetrics.add(metrics, state, tracker.findings(), tracker.statuses());
    DetectorMetrics.add(
        metrics, handling.views(), detector::sweepStatus, handling.tasks(), handling.approvals());
    AlertMetrics.add(metrics, alerts);
    metrics.gauge(
        "ownership.valid",
        "0 while the ownership file on disk is invalid and an older one is in force",
        () -> ownership.concerns().isEmpty() ? 1 : 0);
    metrics.gauge(
        "config.valid",
        "0 while the configuration on disk is invalid and an older one is in force",
        () -> reloader.concerns().isEmpty() ? 1 : 0);
    return metrics;
  }

  /** The routes about who writes what, and who may. */
  private void addTrackerRoutes() {
    Findings findings = tracker.findings();
    Rulebook rulebook = tracker.rulebook();
    Map<String, Database> databases = tracker.databases();
    WriterRoutes.add(routes, tracker.registry(), rulebook, clock);
    FindingRoutes.add(
        routes.alsoFor(Role.PRIVACY, Role.TEAM).guardedBy(new FindingGuard(state, findings)),
        state,
        findings,
        alerts::silences,
        new Remedies(state, findings, rulebook, fleetOwnership, databases, clock),
        detector.rowLocator(),
        detector.requestHandling().views()::wholeId);
    GrantRoutes.add(routes, databases, rulebook, clock);
    OwnershipRoutes.add(
        routes,
        rulebook,
        ownership,
        new LiveCheck(
            state, findings, rulebook, tracker.statuses(), databases, ownership::status, clock),
        new OwnershipDrafter(state, rulebook, databases, lineage, clock),
        new Reviewer(rulebook, databases, lineage, detector.layouts()));
  }

  /** The routes about erasures, on all of which the privacy officer may act. */
  private void addErasureRoutes(Routes routes) {
    RequestHandling handling = detector.requestHandling();
    PrivateKey key = config.erasures().signingKey();
    ReportSigner signer =
        key == null
            ? new ReportSigner(tracker.keyring().key("report signing"))
            : ReportSigner.of(key);
    ErasureViews views = handling.views();
    ErasureRoutes.add(routes, handling.requests(), views, handling.summaries(), tracker.rulebook());
    ErasureRoutes.addLookUps(routes, handling.search(), handling.previews());
    ErasureRoutes.addSweep(routes, detector::sweepStatus, detector.sweepRequests());
    TaskRoutes.add(routes, handling.queue(), handling.tasks());
    ErasureControlRoutes.add(
        routes,
        views,
        handling.holds(),
        handling.approvals(),
        handling.backups(),
        handling.drills());
    ExportRoutes.add(routes, handling.requests(), handling.tasks(), handling.erasedKeys(), clock);
    History history = handling.history();
    ProofRoutes.add(routes, new ErasureReporter(views, history, clock), signer);
    ProofRoutes.addHistory(routes, history, views);
    ImportRoutes.add(routes, handling.requests(), clock);
  }

  private void startParts() {
    // First, so that a busy port stops a daemon that has read and sent nothing.
    server.start();
    LOG.info("Afterimage {} is at {}", Version.number(), uri());
    alerts.start(new ConsoleLinks(requireNonNullElse(config.http().publicUrl(), uri()).toString()));
    Findings findings = tracker.findings();
    Rulebook rulebook = tracker.rulebook();
    RequestHandling handling = detector.requestHandling();
    new RestoredState(state, findings, rulebook, handling.tasks(), handling.history()).reportIfSo();
    StaleOverwriteCheck stale =
        new StaleOverwriteCheck(
            rulebook, findings, tracker.rowKeys(), state.fleet(), tracker.keyring());
    tracker.onSourceTaken(stale::onTaken);
    DeleteSpikeCheck spikes = new DeleteSpikeCheck(findings, config.erasures().deleteSpike());
    onClose(tracker::stopStreams);
    lineage.followRules();
    tracker.start(
        List.of(detector.listener(), spikes, lineage.listener(), new OwnTransactions(), stale));
    onClose(detector::close);
    detector.start();
    onClose(lineage::close);
    lineage.start();

    TaskDispatcher tasks =
        new TaskDispatcher(
            handling.queue(), handling.tasks(), rulebook, alerts::receiverConfigs, clock);
    startJob(state.addDuty("delivery of tasks", tasks));
    health.add(tasks::concerns);
    Path historyFile = config.erasures().historyFile();
    if (historyFile != null) {
      HistoryFileJob copy = new HistoryFileJob(historyFile, state, handling.history());
      startJob(state.addDuty("copy of the history", copy));
      health.add(copy::concerns);
    }
    if (config.openLineage() != null) {
      OpenLineageFeed feed = new OpenLineageFeed(lineageEvents, config.openLineage());
      startJob(state.addDuty("OpenLineage feed", feed));
      health.add(feed::concerns);
    }
    Schedule everySecond = Schedule.every(Duration.ofSeconds(1));
    startJob(state.jobs().add("wiping of free space", everySecond, context -> state.wipeIfDue()));
    Schedule polling = Schedule.every(OwnershipReloader.POLL);
    startJob(
        state.jobs().add("reload of the ownership file", polling, ownership.job(fleetOwnership)));
    startJob(
        state
            .jobs()
            .add("reload of the configuration", Schedule.every(ConfigReloader.POLL), reloader));
  }

  /** Puts in force what needs no restart. The steps that can refuse the file come first. */
  private void reload(Config changed) {
    StateLocation.requireSameFleet(config, changed);
    ownership.checkReceiversOf(changed.ownership());
    List<Token> tokens = changed.http().tokensInForce(changed.file());
    server.reload(changed.http());
    authenticator.reload(tokens, changed.http());
    // An old receiver stays until the rules name its successor, so that no alert goes astray.
    Map<String, ReceiverConfig> oldAndNew = new LinkedHashMap<>(alerts.receiverConfigs());
    oldAndNew.putAll(changed.receivers());
    alerts.reload(oldAndNew);
    ownership.useReceiversOf(changed.ownership(), fleetOwnership);
    if (oldAndNew.size() > changed.receivers().size()) {
      alerts.reload(changed.receivers());
    }
  }

  /** Starts everything, without waiting for any source. */
  public static Daemon start(Path configFile, Clock clock) {
    return start(Config.read(configFile, System.getenv()), clock);
  }

  public static Daemon start(Config config, Clock clock) {
    Logging.apply(config.log());
    Closer parts = Closer.create();
    try {
      Daemon daemon = new Daemon(config, clock, parts);
      daemon.startParts();
      return daemon;
    } catch (RuntimeException e) {
      close(parts);
      throw e;
    }
  }

  /** Where a client on this machine reaches the API and the console. */
  public URI uri() {
    return server.uri();
  }

  public Tracker tracker() {
    return tracker;
  }

  Routes routes() {
    return routes;
  }

  private void startJob(ScheduledJob job) {
    onClose(job::close);
    job.start();
  }

  private void onClose(Closeable stop) {
    parts.register(stop);
  }

  @Override
  public synchronized void close() {
    close(parts);
  }

  private static void close(Closer parts) {
    try {
      parts.close();
    } catch (IOException | RuntimeException e) {
      LOG.warn("A part did not stop cleanly", e);
    }
  }
}
