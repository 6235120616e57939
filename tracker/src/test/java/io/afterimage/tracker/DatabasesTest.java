package io.afterimage.tracker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.afterimage.core.DatabaseUrl;
import io.afterimage.core.Problem;
import io.afterimage.core.Secret;
import io.afterimage.tracker.capture.kafka.StockConnector;
import io.afterimage.tracker.source.KafkaConfig;
import io.afterimage.tracker.source.SourceConfig;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DatabasesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          postgres://ann:secret@db_1/shop      | postgresql://ann@db_1:5432/shop | psql
          jdbc:PostgreSQL://ann@[::1]:6432/a%20b | postgresql://ann@[::1]:6432/a b | psql
          mysql://ann@db                       | mysql://ann@db:3306/            | mysql
          """)
  void aUrlGetsItsKindsNamePortAndClient(String text, String shown, String client) {
    DatabaseUrl url = Databases.parseUrl(text);

    assertThat(url).hasToString(shown);
    assertThat(Databases.adminClient(url)).startsWith(client, "-h", url.host());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          oracle://ann@db/shop     | write postgresql://LOGIN@HOST:5432/DATABASE or mysql://LOGIN@HOST:3306
          postgresql://ann@db      | names no database; write postgresql://LOGIN@HOST:5432/DATABASE
          mysql://db               | needs a login and one host
          mysql://ann@db:70000     | port is 70000
          """)
  void aUrlThatFitsNoKindIsRefused(String text, String message) {
    assertThatThrownBy(() -> Databases.parseUrl(text))
        .isInstanceOf(Problem.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource({
    "postgresql://ann@db/shop, io.debezium.connector.postgresql.PostgresConnector",
    "mysql://ann@db/shop, io.debezium.connector.mysql.MySqlConnector"
  })
  void theStockConnectorIsDebeziumsOwnAndHoldsNoPassword(String url, String connector) {
    KafkaConfig kafka = new KafkaConfig(List.of("kafka:9092"), "group", "prefix", Map.of());
    SourceConfig config =
        new SourceConfig(
            "shop", Databases.parseUrl(url), new Secret("hunter2"), null, Map.of(), kafka);

    assertThat(StockConnector.json(Databases.of(config), kafka))
        .contains("\"connector.class\" : \"" + connector + "\"")
        .doesNotContain("hunter2");
  }
}
