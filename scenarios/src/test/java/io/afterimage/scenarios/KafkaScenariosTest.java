package io.afterimage.scenarios;

import io.afterimage.testservers.Engine;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** The scenario files give the same findings when stock Debezium and Kafka carry the log. */
@Tag("long")
class KafkaScenariosTest {
  private static final int DAEMONS = 2;

  @TestFactory
  Stream<DynamicNode> postgresql() {
    return suites(Engine.POSTGRESQL);
  }

  @TestFactory
  Stream<DynamicNode> mysql() {
    return suites(Engine.MYSQL);
  }

  private static Stream<DynamicNode> suites(Engine engine) {
    return Stream.of(System.getProperty("suites", "core,erasure,matching").split(","))
        .map(
            name ->
                DynamicContainer.dynamicContainer(
                    name, Suite.tests(name, engine.shared(), Estate.onKafka(DAEMONS))));
  }
}
