package io.afterimage.tracker.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.afterimage.rules.NamePattern;
import io.afterimage.testservers.DatabaseServer;
import io.afterimage.testservers.Login;
import io.afterimage.testservers.TestDatabase;
import io.afterimage.tracker.TrackedDatabase;
import io.afterimage.tracker.source.SourceConfig;
import io.afterimage.tracker.source.SweepOnly;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A database of its own, set up through psql and watched by a real tracker. */
final class WatchedPostgres extends TrackedDatabase {
  WatchedPostgres(DatabaseServer server, Path folder, String... schema) {
    this(server.createDatabase(), folder, schema);
  }

  WatchedPostgres(TestDatabase database, Path folder, String... schema) {
    super(database, folder, reader -> url(database, reader, database.server().port()), schema);
  }

  SourceConfig config(String options) {
    return config(url(database, reader, database.server().port()) + options, null);
  }

  /** The same source behind other ports. */
  SourceConfig at(int port, @Nullable Integer replicaPort) {
    return config(
        url(database, reader, port),
        replicaPort == null ? null : url(database, reader, replicaPort));
  }

  private static String url(TestDatabase database, Login reader, int port) {
    String path = URLEncoder.encode(database.name(), UTF_8).replace("+", "%20");
    return "postgresql://%s@127.0.0.1:%d/%s".formatted(reader.name(), port, path);
  }

  /** For the next setup and the next start. */
  void sweepOnly(String... tables) {
    SourceConfig all = source.config();
    SweepOnly some = new SweepOnly(false, List.of(tables).stream().map(NamePattern::new).toList());
    source =
        new PostgresDatabase(
            new SourceConfig(all.name(), all.url(), all.password(), null, Map.of(), null, some));
  }

  WatchedPostgres watching() {
    setUp();
    start();
    return this;
  }

  static List<String> complaintsOf(PostgresDatabase postgres) {
    return complaintsIn(postgres.diagnose());
  }

  String slot() {
    return ReplicationSlot.nameFor(source.config());
  }
}
