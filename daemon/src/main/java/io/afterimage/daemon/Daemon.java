package io.afterimage.daemon;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import com.google.common.io.Closer;
import io.afterimage.daemon.alert.AlertRoutes;
import io.afterimage.daemon.alert.Alerts;
import io.afterimage.daemon.alert.receiver.Links;
import io.afterimage.daemon.api.ErasureRoutes;
import io.afterimage.daemon.api.FindingRoutes;
import io.afterimage.daemon.api.GrantRoutes;
import io.afterimage.daemon.api.ImportRoutes;
import io.afterimage.daemon.api.LineageRoutes;
import io.afterimage.daemon.api.OperatorRoutes;
import io.afterimage.daemon.api.ReviewRoutes;
import io.afterimage.daemon.api.StatusRoutes;
import io.afterimage.daemon.api.SubjectRoutes;
import io.afterimage.daemon.api.WriterRoutes;
import io.afterimage.daemon.config.Config;
import io.afterimage.daemon.config.GeneratedSecret;
import io.afterimage.daemon.config.Storages;
import io.afterimage.daemon.console.Console;
import io.afterimage.daemon.draft.Drafter;
import io.afterimage.daemon.http.Routes;
import io.afterimage.daemon.http.WebServer;
import io.afterimage.daemon.lineage.Atlas;
import io.afterimage.daemon.lineage.OpenLineageConfig;
import io.afterimage.daemon.lineage.OpenLineageEvents;
import io.afterimage.daemon.lineage.OpenLineageFeed;
import io.afterimage.daemon.log.Logging;
import io.afterimage.daemon.proof.HistoryFile;
import io.afterimage.daemon.proof.ProofRoutes;
import io.afterimage.daemon.proof.Signer;
import io.afterimage.daemon.review.Gate;
import io.afterimage.daemon.status.DetectorMetrics;
import io.afterimage.daemon.status.Health;
import io.afterimage.daemon.status.Metrics;
import io.afterimage.daemon.status.OwnershipWatch;
import io.afterimage.daemon.status.TrackerMetrics;
import io.afterimage.daemon.task.CaseRoutes;
import io.afterimage.daemon.task.Dispatcher;
import io.afterimage.daemon.task.ExportRoutes;
import io.afterimage.daemon.task.TaskRoutes;
import io.afterimage.detector.Detector;
import io.afterimage.detector.casework.Casework;
import io.afterimage.detector.lineage.Lineage;
import io.afterimage.detector.stale.StaleOverwrites;
import io.afterimage.detector.sweep.Loop;
import io.afterimage.tracker.Secret;
import io.afterimage.tracker.Tracker;
import io.afterimage.tracker.change.BatchListener;
import io.afterimage.tracker.grant.GrantWatch;
import io.afterimage.tracker.registry.DeleteSpikes;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The running daemon: every part, started in order and stopped in reverse. */
public final class Daemon implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Daemon.class);

  private final Closer parts;
  private final Tracker tracker;
  private final Detector detector;
  private final URI uri;

  private Daemon(Config config, Clock clock, Closer parts) {
    this.parts = parts;
    OwnershipWatch ownership = new OwnershipWatch(config.ownership(), clock);
    Secret secret = GeneratedSecret.secretOf(config);
    tracker =
        Tracker.open(
            Storages.of(config),
            secret,
            ownership.first(),
            List.copyOf(config.sources().values()),
            clock);
    onClose(tracker::close);
    ownership.join(tracker);
    List<BatchListener> listeners = new ArrayList<>();
    detector = new Detector(tracker, config.stores(), config.sweep(), config.erasures().cases());
    listeners.add(detector.listener());
    listeners.add(new DeleteSpikes(tracker.findings(), config.erasures().deleteSpike()));
    Lineage lineage = new Lineage(tracker, detector, config.stores(), config.sweep());
    listeners.add(lineage.listener());
    listeners.add(new StaleOverwrites(tracker));
    Health health = new Health(tracker);
    Metrics metrics = new Metrics();
    onClose(metrics::close);
    TrackerMetrics.add(metrics, tracker);
    DetectorMetrics.add(metrics, detector);

    Alerts alerts =
        new Alerts(
            tracker.store(), tracker.findings(), tracker.rulebook(), clock, config.receivers());
    onClose(alerts::close);

    Routes routes = new Routes();
    StatusRoutes.add(routes, tracker, health, metrics);
    WriterRoutes.add(routes, tracker);
    FindingRoutes.add(routes, tracker);
    ErasureRoutes.add(routes, detector);
    Casework casework = detector.casework();
    TaskRoutes.add(routes, health, metrics, casework.tasks());
    CaseRoutes.add(routes, metrics, detector);
    ExportRoutes.add(routes, casework);
    ProofRoutes.add(
        routes,
        detector,
        requireNonNullElseGet(
            config.erasures().signer(), () -> new Signer(tracker.keyring().key("report signing"))));
    ImportRoutes.add(routes, detector.erasures());
    SubjectRoutes.add(routes, tracker.rulebook());
    Console.add(routes, tracker, detector);
    AlertRoutes.add(routes, health, metrics, alerts);

    OperatorRoutes.add(routes, tracker.store(), config, ownership);
    ReviewRoutes.add(routes, new Gate(tracker, ownership::status), new Drafter(tracker, lineage));
    Atlas atlas = new Atlas(tracker, detector, lineage);
    OpenLineageEvents events =
        new OpenLineageEvents(
            tracker,
            atlas,
            config.stores(),
            config.openLineage() == null
                ? OpenLineageConfig.USUAL_NAMESPACE
                : config.openLineage().namespace());
    LineageRoutes.add(routes, atlas, events);
    GrantRoutes.add(routes, tracker);

    // Before anything runs, so that a busy port stops a daemon that has done nothing.
    WebServer server =
        new WebServer(config.http(), config.http().tokensInForce(config.file()), routes, tracker);
    onClose(server::close);
    uri = server.uri();
    LOG.info("Afterimage {} is at {}", Version.number(), uri);

    alerts.start(new Links(requireNonNullElse(config.http().publicUrl(), uri).toString()));
    onClose(tracker::stopStreams);
    tracker.start(listeners);
    onClose(detector::close);
    detector.start();
    run("delivery of tasks", new Dispatcher(casework.tasks(), tracker, config.receivers()));
    Path historyFile = config.erasures().historyFile();
    if (historyFile != null) {
      HistoryFile copy = new HistoryFile(historyFile, tracker.store(), casework.history());
      health.add(copy::concerns);
      run("copy of the history", copy);
    }
    onClose(lineage::close);
    lineage.start();
    if (config.openLineage() != null) {
      OpenLineageFeed feed = new OpenLineageFeed(events, config.openLineage());
      health.add(feed::concerns);
      run("OpenLineage feed", feed);
    }
    GrantWatch grants = new GrantWatch(tracker);
    onClose(grants::close);
    grants.start();
    onClose(ownership::close);
    ownership.start(tracker, health, metrics);
  }

  /** Starts everything, without waiting for any source. */
  public static Daemon start(Path configFile, Clock clock) {
    return start(Config.read(configFile, System.getenv()), clock);
  }

  public static Daemon start(Config config, Clock clock) {
    Logging.apply(config.log());
    Closer parts = Closer.create();
    try {
      return new Daemon(config, clock, parts);
    } catch (RuntimeException e) {
      close(parts);
      throw e;
    }
  }

  /** Where a client on this machine reaches the API and the console. */
  public URI uri() {
    return uri;
  }

  public Tracker tracker() {
    return tracker;
  }

  public Detector detector() {
    return detector;
  }

  private void run(String name, Loop.Chore chore) {
    Loop loop = Loop.claimed(name, chore, tracker.store());
    onClose(loop::close);
    loop.start();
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
