package io.afterimage.scenarios;

import static io.afterimage.scenarios.Eventually.eventually;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.daemon.Daemon;
import io.afterimage.daemon.cli.Main;
import io.afterimage.testservers.DatabaseServer;
import io.afterimage.testservers.Engine;
import io.afterimage.testservers.Folders;
import io.afterimage.testservers.Login;
import io.afterimage.testservers.Ports;
import io.afterimage.testservers.ProcessOutput;
import io.afterimage.testservers.TestDatabase;
import io.afterimage.testservers.Unchecked;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A folder with both YAML files, fresh databases, a webhook and the real daemon, driven only as an
 * operator can. The usual order: {@link #watch}, create tables, {@link #ownership}, {@link #setup},
 * {@link #start()}, write, {@link #catchUp}, ask {@link #api}.
 */
public sealed class Deployment implements AutoCloseable permits KafkaDeployment {
  private final Path folder =
      Unchecked.get(() -> Files.createTempDirectory("afterimage-deployment-"));
  private final WebhookInbox webhook = new WebhookInbox();
  private final TestApiClient api =
      new TestApiClient(
          URI.create("http://127.0.0.1:" + Ports.free()), "token-" + UUID.randomUUID());
  private final String secret = "secret-" + UUID.randomUUID();
  private final ObjectNode config = JsonTrees.MAPPER.createObjectNode();
  private final List<WatchedDatabase> sources = new ArrayList<>();
  private final List<TestDatabase> created = new ArrayList<>();
  private final List<String> program;
  private volatile @Nullable AutoCloseable daemon;
  private @Nullable TestDatabase state;

  /** A deployment whose daemon and commands come from this class path. */
  public Deployment() {
    this(List.of());
  }

  /**
   * A deployment whose daemon and commands are run by this program, such as a release's {@code
   * bin/afterimage}.
   */
  Deployment(List<String> program) {
    this.program = program;
    ownership("{}");
    configure(
        """
        data_dir: data
        ownership: ownership.yml
        secret: %s
        sweep: {percent_of_time: 100}  # A slow machine would else rest for minutes.
        http:
          listen: "%s"
          tokens: [{name: harness, role: admin, token: %s}]
        receivers:
          default: {type: webhook, url: "%s", secret: "%s"}
        """
            .formatted(
                secret, api.uri().getAuthority(), api.token(), webhook.url(), webhook.secret()));
    if ("postgresql".equals(System.getProperty("state"))) {
      keepStateInNewDatabase();
    }
  }

  final void keepStateInNewDatabase() {
    TestDatabase own = Engine.POSTGRESQL.shared().createDatabase();
    created.add(own);
    keepStateIn(own);
  }

  /** The database that holds the state. */
  TestDatabase state() {
    return requireNonNull(state);
  }

  /** What {@code afterimage.yml} holds; later calls of {@link #configure} change it. */
  ObjectNode config() {
    return config;
  }

  /** Creates an empty database and a login for Afterimage, and lists them as a source. */
  public WatchedDatabase watch(String source, DatabaseServer server) {
    TestDatabase database = server.createDatabase();
    created.add(database);
    return watch(source, database);
  }

  /**
   * Lists a database as a source. It is the caller's to drop, and other deployments may watch it.
   */
  @CanIgnoreReturnValue
  public WatchedDatabase watch(String source, TestDatabase database) {
    WatchedDatabase watched = new WatchedDatabase(source, database);
    sources.add(watched);
    configure(
        "sources: {%s: {url: '%s', password: '%s'}}"
            .formatted(
                source, watched.database().url(watched.reader()), watched.reader().password()));
    return watched;
  }

  /**
   * Has the next start keep its state in this PostgreSQL database, which is the caller's to drop.
   *
   * @return the login that owns the state's schema
   */
  @CanIgnoreReturnValue
  public Login keepStateIn(TestDatabase database) {
    state = database;
    Login keeper = database.server().createLogin("keeper");
    database.execute("CREATE SCHEMA afterimage_state AUTHORIZATION " + keeper.name());
    configure(
        "state: {url: '%s', password: '%s'}".formatted(database.url(keeper), keeper.password()));
    return keeper;
  }

  /** Has the next start keep its state in the H2 file, whatever {@code -Dstate} says. */
  void keepStateInFile() {
    state = null;
    config.remove("state");
    configure("{}");
  }

  /** Merges YAML into {@code afterimage.yml}, for the next start. */
  public void configure(String yaml) {
    JsonTrees.merge(config, JsonTrees.yaml(yaml));
    replace(configFile(), config.toPrettyString());
  }

  /** Replaces {@code ownership.yml}; a running daemon reloads it. */
  public void ownership(String yaml) {
    replace(folder.resolve("ownership.yml"), yaml);
  }

  /** Has the next start find no ownership file, as on a first day. */
  public void removeOwnership() {
    config.remove("ownership");
    configure("{}");
    Unchecked.run(() -> Files.delete(folder.resolve("ownership.yml")));
  }

  /** For each source, pipes what {@code setup} prints into the real client, as the superuser. */
  public void setup() {
    sources.forEach(this::setup);
  }

  void setup(WatchedDatabase source) {
    TestDatabase database = source.database();
    database.pipe(database.server().admin(), cli("setup", source.name()).orThrow().out()).orThrow();
  }

  /** Runs a command with this deployment's {@code --config}, in a JVM of its own. */
  public ProcessOutput cli(String... arguments) {
    ProcessBuilder command =
        program.isEmpty()
            ? ChildJvm.command(ChildJvm.QUICK, Main.class, commandLine(arguments))
            : new ProcessBuilder(commandLine(arguments));
    return ProcessOutput.of(command.directory(folder.toFile()), "");
  }

  /** Starts the daemon in this JVM and waits until every source is streaming. */
  public void start() {
    launch(Clock.systemUTC());
    awaitReady();
  }

  /** Starts the daemon in this JVM, without waiting for its sources. */
  public void launch(Clock clock) {
    requireStopped();
    daemon = Unchecked.get(() -> Daemon.start(configFile(), clock));
  }

  /**
   * Starts the daemon as a process, which has a log and can be killed, and waits for its sources.
   */
  public void startProcess() {
    launchProcess(ChildJvm.QUICK);
    awaitReady();
  }

  /** Starts the daemon as a process with these JVM options, without waiting. */
  @CanIgnoreReturnValue
  public ChildJvm launchProcess(List<String> jvmOptions) {
    requireStopped();
    Path log = folder.resolve("daemon.log");
    ChildJvm child =
        program.isEmpty()
            ? new ChildJvm(jvmOptions, Main.class, commandLine("run"), log)
            : new ChildJvm(new ProcessBuilder(commandLine("run")), log);
    daemon = child;
    return child;
  }

  /** Waits until every source is streaming. */
  public void awaitReady() {
    awaitReady(api, this::requireAlive);
  }

  static void awaitReady(TestApiClient api, Runnable requireAlive) {
    eventually()
        .alias("every source to stream")
        .until(
            () -> {
              requireAlive.run();
              return api.ready();
            });
  }

  /**
   * Waits until the daemon has read all that is committed in every source. A MySQL connection that
   * has already gone may be named a moment later, and sweeps and alerts run on their own.
   */
  public void catchUp() {
    sources.forEach(source -> source.catchUp(api, this::requireAlive));
  }

  /** Stops the daemon cleanly, if it runs. */
  public void stop() {
    AutoCloseable running = daemon;
    daemon = null;
    if (running != null) {
      Unchecked.run(running::close);
    }
  }

  /** Ends the daemon's process with {@code kill -9}. */
  public void kill() {
    if (!(daemon instanceof ChildJvm child)) {
      throw new IllegalStateException("Only a daemon from startProcess can be killed");
    }
    child.kill();
    daemon = null;
  }

  /** The same client, and the same port, across restarts. */
  public TestApiClient api() {
    return api;
  }

  /** The {@code default} receiver. */
  public WebhookInbox webhook() {
    return webhook;
  }

  public Path folder() {
    return folder;
  }

  public Path configFile() {
    return folder.resolve("afterimage.yml");
  }

  /** All that the daemon's processes have printed; empty for a daemon in this JVM. */
  public String log() {
    return ChildJvm.printedTo(folder.resolve("daemon.log"));
  }

  /**
   * Searches the data folder, log, alerts and replies so far for these values and for the
   * deployment's credentials, in any letter case. Returns one line for each hit.
   */
  public List<String> leaks(Collection<String> planted) {
    List<String> values = new ArrayList<>(planted);
    values.addAll(List.of(secret, api.token(), webhook.secret(), webhook.url()));
    sources.forEach(source -> values.add(source.reader().password()));
    LeakSearch search =
        new LeakSearch(values)
            .in("the log", log())
            .in("alerts", webhook.calls().toString())
            .in("replies", api.replies());
    return (state == null ? search.inFiles(folder.resolve("data")) : search.inState(state)).hits();
  }

  /** Stops the daemon, drops the databases and deletes the folder. */
  @Override
  public void close() {
    try (webhook) {
      stop();
    } finally {
      dropDatabases();
      Folders.delete(folder);
    }
  }

  void dropDatabases() {
    sources.forEach(WatchedDatabase::close);
    created.stream()
        .filter(database -> database.server().host().running())
        .forEach(TestDatabase::close);
  }

  private List<String> commandLine(String... arguments) {
    return Stream.of(program, List.of(arguments), List.of("--config", configFile().toString()))
        .flatMap(List::stream)
        .toList();
  }

  private void requireStopped() {
    if (daemon != null && !(daemon instanceof ChildJvm child && !child.process().isAlive())) {
      throw new IllegalStateException("The daemon is already running");
    }
  }

  private void requireAlive() {
    if (daemon instanceof ChildJvm child) {
      child.requireAlive();
    }
  }

  private void replace(Path file, String text) {
    Unchecked.run(
        () ->
            Files.move(
                Files.writeString(folder.resolve("next"), text),
                file,
                StandardCopyOption.ATOMIC_MOVE));
  }
}
