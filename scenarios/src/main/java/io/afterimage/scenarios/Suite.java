package io.afterimage.scenarios;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.io.Resources;
import io.afterimage.testservers.DatabaseServer;
import io.afterimage.testservers.Engine;
import io.afterimage.testservers.Login;
import io.afterimage.testservers.Unchecked;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/**
 * A folder of scenario files, played side by side against one daemon. Its {@code estate.yml} holds
 * what they share. Return {@link #tests} from a {@code @TestFactory}.
 */
public final class Suite {
  private static final String SHARED = "estate.yml";
  private static final int AT_ONCE = 24;

  private final Estate estate;
  private final Map<String, Play> plays = new TreeMap<>();
  private final Map<String, CompletableFuture<Void>> outcomes = new TreeMap<>();
  private final List<String> planted = new ArrayList<>();

  private Suite(Estate estate) {
    this.estate = estate;
  }

  /**
   * Plays the resource folder {@code scenarios/NAME} on the server, and returns a test for each
   * file and two for the whole run. {@code -Dscenario=TEXT} keeps only files with that in their
   * name.
   */
  public static Stream<DynamicTest> tests(String name, DatabaseServer server) {
    return tests(name, server, new Estate());
  }

  /** The same in an estate that the caller has prepared, and that closes with the stream. */
  public static Stream<DynamicTest> tests(String name, DatabaseServer server, Estate estate) {
    Suite suite = new Suite(estate);
    try {
      suite.prepare(
          Path.of(Unchecked.get(Resources.getResource("scenarios/" + name)::toURI)), server);
      suite.play();
      return suite.tests(server.engine()).onClose(suite::close);
    } catch (RuntimeException | AssertionError e) {
      suite.close();
      throw e;
    }
  }

  private void prepare(Path folder, DatabaseServer server) {
    WatchedDatabase source = estate.watch("main", server);
    Map<String, Login> logins = new HashMap<>(Map.of("admin", server.admin()));
    for (String login : Scenario.read(folder.resolve(SHARED), Map.of()).logins()) {
      logins.put(login, source.database().createWriter(login));
    }
    Map<String, String> variables =
        new HashMap<>(Map.of("db", source.name() + "." + source.database().schema()));
    logins.forEach(
        (alias, login) -> {
          variables.put(alias, login.name());
          planted.add(login.password());
        });

    ObjectNode ownership = Documents.MAPPER.createObjectNode();
    for (Path file : files(folder)) {
      Scenario scenario = Scenario.read(file, variables);
      if (!scenario.runsOn(server.engine()) || (scenario.notInKafka() && estate.isOnKafka())) {
        continue;
      }
      source.database().execute(scenario.preparation(server.engine()));
      planted.addAll(scenario.planted());
      if (scenario.config() != null) {
        estate.configure(scenario.config().toString());
      }
      if (scenario.ownership() != null) {
        Documents.merge(ownership, scenario.ownership());
      }
      if (!file.endsWith(SHARED)) {
        plays.put(
            file.getFileName() + ": " + scenario.about(),
            new Play(scenario, estate, source, logins));
      }
    }
    estate.ownership(ownership.toPrettyString());
    estate.setup();
    estate.startProcess();
  }

  private static List<Path> files(Path folder) {
    String wanted = System.getProperty("scenario", "");
    try (Stream<Path> files = Files.list(folder)) {
      return Stream.concat(
              Stream.of(folder.resolve(SHARED)),
              files
                  .filter(
                      file ->
                          !file.endsWith(SHARED) && file.getFileName().toString().contains(wanted))
                  .sorted())
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void play() {
    ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE);
    plays.forEach(
        (name, play) ->
            outcomes.put(
                name,
                CompletableFuture.runAsync(
                    () -> {
                      try (play) {
                        play.run();
                      }
                    },
                    threads)));
    threads.shutdown();
    Unchecked.run(() -> threads.awaitTermination(1, TimeUnit.HOURS));
    estate.catchUp();
  }

  private Stream<DynamicTest> tests(Engine engine) {
    Map<String, Runnable> checks = new LinkedHashMap<>();
    plays.forEach(
        (name, play) ->
            checks.put(
                name,
                () -> {
                  requireNonNull(outcomes.get(name)).join();
                  play.recheck();
                }));
    checks.put("every finding belongs to a scenario", () -> requireNone(strays()));
    checks.put("no planted value or password is kept, logged or sent", () -> requireNone(leaks()));
    return checks.entrySet().stream()
        .map(check -> test(engine.scheme() + " " + check.getKey(), check.getValue()));
  }

  /** Build logs show a dynamic test by its number only, so a failure repeats the name. */
  private static DynamicTest test(String name, Runnable check) {
    return DynamicTest.dynamicTest(
        name,
        () -> {
          try {
            check.run();
          } catch (RuntimeException | AssertionError e) {
            throw new AssertionError(name + "\n" + e.getMessage(), e);
          }
        });
  }

  private List<JsonNode> strays() {
    List<JsonNode> findings = new ArrayList<>(Api.withoutMarker(estate.api().items("findings")));
    plays.values().forEach(play -> findings.removeAll(play.own(findings)));
    return findings.stream().filter(Play::matters).toList();
  }

  private List<String> leaks() {
    Api api = estate.api();
    plays.values().stream()
        .flatMap(play -> play.erasures().stream())
        .forEach(erasure -> api.get("/api/v1/erasures/" + erasure.path("id").asText()).json());
    api.writers();
    api.sources();
    api.get("/metrics");
    estate.stop();
    return estate.leaks(planted);
  }

  private static void requireNone(List<?> found) {
    if (!found.isEmpty()) {
      throw new AssertionError("found " + found);
    }
  }

  /** The daemon's log goes to the build's, where it explains a failure. */
  private void close() {
    try (estate) {
      System.err.print(estate.log());
    }
  }
}
