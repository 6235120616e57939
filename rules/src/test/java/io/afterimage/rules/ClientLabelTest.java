package io.afterimage.rules;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClientLabelTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          psql                                     | psql                    | psql
          psql                                     | psql                    | psql
          pgAdmin 4 - CONN:8812731                 | pgAdmin*                | pgAdmin*
          DBeaver 24.1 - SQLEditor <ann lee.sql>   | DBeaver*                | DBeaver*
          PostgreSQL JDBC Driver                   | PostgreSQL JDBC Driver  | PostgreSQL*
          PostgreSQL JDBC Driver 42.7              | PostgreSQL JDBC Driver* | PostgreSQL*
          MySQL Connector/J                        | MySQL Connector/J       | MySQL Connector/J*
          nightly-export                           | nightly-export          | nightly*
          backfill.py                              | backfill.py             | backfill*
          identity-api-7d9f8b6c5-x2x9q             | identity-api-*          | identity*
          identity-bcdfg                           | identity-*              | identity*
          worker3                                  | worker*                 | worker*
          odoo-31877                               | odoo-*                  | odoo*
          puma: cluster worker 0: 4711 [app]       | puma*                   | puma*
          sidekiq 7.1.2 app [3 of 5 busy]          | sidekiq*                | sidekiq*
          shop user=ann.lee@example.com            | shop*                   | shop*
          /home/annlee/shop/bin/rails              | */rails                 | */rails*
          bin/rails                                | */rails                 | */rails*
          pg-boss                                  | pg-boss                 | pg-boss*
          web<script>                              | web*                    | web*
          """)
  void keepsTheProgramAndNoMore(String name, String label, String widened) {
    assertThat(ClientLabel.of(name)).isEqualTo(label);
    assertThat(ClientLabel.widen(label)).isEqualTo(widened);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ann@example.com",
        "shop-ann@laptop",
        "ann.lee",
        "Ann Lee",
        "Zoë",
        "+4915112345678",
        "3f2a9c1b77de",
        "ab2f9c1b77de",
        "<b>",
        "*"
      })
  void withholdsWhatDoesNotBeginLikeAProgram(String name) {
    assertThat(ClientLabel.of(name)).isEqualTo(ClientLabel.WITHHELD);
  }

  @Test
  void aLabelIsShortAndPlainAndFitsItsName() {
    List<String> pieces =
        List.of(
            "shop", "Api", "-", "_", " ", ".", "/", "7", "4711", "xkcdq", "@", "\n", "é", "<",
            ".py", "*");
    Random random = new Random(3);
    for (int round = 0; round < 20_000; round++) {
      String name =
          random
              .ints(1 + random.nextInt(12), 0, pieces.size())
              .mapToObj(pieces::get)
              .collect(joining());
      String label = ClientLabel.of(name);
      if (!label.equals(ClientLabel.WITHHELD)) {
        assertThat(label).as(name).matches("[A-Za-z_./*-]{2,100}");
        assertThat(new NamePattern(label).matches(name)).as(name).isTrue();
        assertThat(new NamePattern(ClientLabel.widen(label)).matches(name)).as(name).isTrue();
      }
    }
  }
}
