package io.afterimage.scenarios;

import io.afterimage.testservers.Engine;
import io.afterimage.testservers.TestDatabase;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

class ErasureScenariosTest {
  @TestFactory
  Stream<DynamicTest> postgresql() {
    return ScenarioSuite.tests("erasure", Engine.POSTGRESQL.shared());
  }

  @TestFactory
  @Tag("long")
  Stream<DynamicTest> withTheStateInPostgresql() {
    Deployment deployment = new Deployment();
    TestDatabase state = Engine.POSTGRESQL.shared().createDatabase();
    deployment.keepStateIn(state);
    return ScenarioSuite.tests("erasure", Engine.POSTGRESQL.shared(), deployment)
        .onClose(state::close);
  }

  @TestFactory
  @Tag("long")
  Stream<DynamicTest> returns() {
    return ScenarioSuite.tests("returns", Engine.POSTGRESQL.shared());
  }

  @TestFactory
  @Tag("long")
  Stream<DynamicTest> mysql() {
    return ScenarioSuite.tests("erasure", Engine.MYSQL.shared());
  }
}
