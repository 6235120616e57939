package io.afterimage.tracker.capture.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.core.Secret;
import io.afterimage.testservers.ConnectServer;
import io.afterimage.testservers.DatabaseServer;
import io.afterimage.testservers.Engine;
import io.afterimage.testservers.KafkaServer;
import io.afterimage.testservers.TestDatabase;
import io.afterimage.tracker.Databases;
import io.afterimage.tracker.TrackedDatabase;
import io.afterimage.tracker.change.BatchListener;
import io.afterimage.tracker.mysql.MySqlDatabase;
import io.afterimage.tracker.source.KafkaConfig;
import io.afterimage.tracker.source.SourceConfig;
import io.afterimage.tracker.stream.StreamStatus;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A database that is read through the shared Kafka broker and Connect worker. */
final class WatchedTopic extends TrackedDatabase {
  final KafkaServer broker = KafkaServer.shared();
  final ConnectServer connect = ConnectServer.shared();
  final String topic;
  KafkaConfig kafka;
  private final List<String> stamped;

  /** On MySQL, a table named {@code stamped} gets the stamp. */
  WatchedTopic(DatabaseServer server, Path folder, String... schema) {
    this(server.createDatabase(), folder, schema);
  }

  private WatchedTopic(TestDatabase database, Path folder, String... schema) {
    super(database, folder, database::url, schema);
    String name = "t" + UUID.randomUUID().toString().substring(0, 8);
    kafka = new KafkaConfig(List.of(broker.address()), name, name, Map.of());
    topic = kafka.topicOf(name());
    boolean stamp =
        database.server().engine() == Engine.MYSQL
            && Stream.of(schema).anyMatch(sql -> sql.contains("TABLE stamped"));
    stamped = stamp ? List.of("stamped") : List.of();
    source = Databases.of(configNamed(name(), kafka));
    setUp();
  }

  /** Sources on one MySQL server must differ in name, to have a heartbeat each. */
  String name() {
    return "of_" + database.name();
  }

  SourceConfig configNamed(String name, @Nullable KafkaConfig through) {
    return new SourceConfig(
        name,
        Databases.parseUrl(database.url(reader)),
        new Secret(reader.password()),
        null,
        Map.of(MySqlDatabase.STAMP, stamped),
        through);
  }

  void createConnector() {
    connect.create(StockConnector.json(source, kafka), reader.password());
  }

  WatchedTopic watching() {
    createConnector();
    start();
    awaitStreaming();
    return this;
  }

  /** With the Kafka settings as they are now, since a test may change them. */
  @Override
  public void start() {
    start((batch, transaction) -> {});
  }

  @Override
  public void start(BatchListener also) {
    start(configNamed(name(), kafka), also);
  }

  void awaitDown(String problem) {
    TrackedDatabase.eventually(() -> assertThat(status().problem()).contains(problem));
    assertThat(status().state()).isEqualTo(StreamStatus.State.DOWN);
  }

  List<String> topicComplaints() {
    return complaintsIn(TopicDoctor.run(name(), kafka));
  }

  @Override
  public void close() {
    stop();
    connect.stop(topic);
    super.close();
  }
}
