package io.afterimage.scenarios;

import io.afterimage.testservers.Engine;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

class MatchingScenariosTest {
  @TestFactory
  Stream<DynamicTest> postgresql() {
    return ScenarioSuite.tests("matching", Engine.POSTGRESQL.shared());
  }

  @TestFactory
  @Tag("long")
  Stream<DynamicTest> mysql() {
    return ScenarioSuite.tests("matching", Engine.MYSQL.shared());
  }
}
