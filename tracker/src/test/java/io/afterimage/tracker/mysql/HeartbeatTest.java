package io.afterimage.tracker.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.afterimage.testservers.DatabaseServer;
import io.afterimage.testservers.Engine;
import io.afterimage.tracker.mysql.catalog.DatabaseScope;
import io.afterimage.tracker.source.KafkaConfig;
import io.afterimage.tracker.source.SourceConfig;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class HeartbeatTest {
  @Test
  void setupAddsItTheHeadRaisesItAndRemovalTakesItAway() throws SQLException {
    try (DatabaseServer own = Engine.MYSQL.start();
        WatchedMySql db = new WatchedMySql(own.createDatabase(), Path.of("unused"))) {
      db.setUp();
      SourceConfig plain = db.source.config();
      KafkaConfig kafka = new KafkaConfig(List.of(), "group", "prefix", Map.of());
      db.source =
          new MySqlDatabase(
              new SourceConfig("db", plain.url(), plain.password(), null, Map.of(), kafka));
      assertThat(db.complaints())
          .anyMatch(
              line -> line.contains("heartbeat table") && line.contains("afterimage setup db"));
      assertThatThrownBy(db.source::head).hasMessageContaining("afterimage setup db");

      db.setUp();
      db.setUp();
      assertThat(db.complaints()).noneMatch(line -> line.contains("heartbeat"));
      assertThat(db.source.head()).isLessThan(db.source.head());

      db.database.execute("SET GLOBAL read_only = 1");
      assertThatThrownBy(db.source::head).hasMessageContaining("Point the URL at the primary");

      db.administer(db.source.removalSql());
      db.administer(db.source.removalSql());
      assertThat(db.database.strings("SHOW DATABASES"))
          .doesNotContain(DatabaseScope.STAMP_DATABASE);
      assertThat(db.database.strings("SHOW GRANTS FOR " + db.reader.name())).hasSize(1);
    }
  }
}
