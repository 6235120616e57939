package io.afterimage.tracker.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.afterimage.rules.TableName;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.source.TableReader;
import io.afterimage.tracker.source.TableScans;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PostgresTablesTest extends OnPostgres {
  private WatchedPostgres watched;
  private TableReader tables;

  @BeforeAll
  void create(@TempDir Path folder) throws SQLException {
    watched =
        new WatchedPostgres(
            server(),
            folder,
            "CREATE TYPE size AS ENUM ('small', 'large')",
            "CREATE TABLE orders (size size, at timestamptz, code text, PRIMARY KEY (size, at, code))",
            "INSERT INTO orders SELECT (enum_range(NULL::size))[1 + i % 2], now() + (i % 7) * interval '1 us', i FROM generate_series(1, 250) i",
            "CREATE TABLE lines AS SELECT i FROM generate_series(1, 5000) i",
            "CREATE TABLE users (id int PRIMARY KEY) PARTITION BY HASH (id)",
            "CREATE TABLE users_0 PARTITION OF users FOR VALUES WITH (MODULUS 2, REMAINDER 0)",
            "CREATE TABLE users_1 PARTITION OF users FOR VALUES WITH (MODULUS 2, REMAINDER 1)",
            "INSERT INTO users SELECT generate_series(1, 9)",
            "CREATE UNLOGGED TABLE sessions AS SELECT 1 AS id",
            "CREATE TABLE posts (author int REFERENCES users)",
            "CREATE TABLE pinned () INHERITS (posts)",
            "INSERT INTO pinned VALUES (1)",
            "CREATE MATERIALIZED VIEW leaders AS SELECT * FROM users",
            "CREATE MATERIALIZED VIEW unfilled AS SELECT * FROM users WITH NO DATA",
            "CREATE TABLE nothing ()",
            "CREATE TABLE tenants AS SELECT 1 AS id",
            "ALTER TABLE tenants ENABLE ROW LEVEL SECURITY");
    watched.setUp();
    tables = watched.source.openTables(null);
  }

  @AfterAll
  void close() throws SQLException {
    tables.close();
    watched.close();
  }

  @Test
  void readsEveryRowOnceAndHoldsNothingBetweenChunks() throws SQLException {
    Map<String, Integer> counts = new HashMap<>();
    for (TableReader.Relation relation : tables.relations()) {
      if (relation.unreadable() == null) {
        counts.merge(
            relation.shape().name().table(),
            TableScans.all(tables, relation, 7).size(),
            Integer::sum);
      }
    }

    assertThat(counts)
        .isEqualTo(
            Map.of(
                "orders",
                250,
                "lines",
                5000,
                "users",
                9,
                "sessions",
                1,
                "posts",
                0,
                "pinned",
                1,
                "leaders",
                9,
                "nothing",
                0));
    assertThat(
            watched.database.strings(
                "SELECT state FROM pg_stat_activity WHERE usename = '"
                    + watched.reader.name()
                    + "'"))
        .containsOnly("idle");
  }

  @ParameterizedTest
  @ValueSource(strings = {"PRIMARY KEY", "UNIQUE"})
  void holdsNoLockWhileALargeRowIsSearched(String key) throws SQLException {
    watched.database.execute(
        "CREATE TABLE files (id int %s, kind int, body text)".formatted(key),
        "INSERT INTO files SELECT i, 7, repeat('a', (ARRAY[1, 5000000, 100000, 1, 5000000, 1])[i]) FROM generate_series(1, 6) i");
    String locks =
        "SELECT count(*) FROM pg_locks WHERE relation = 'files'::regclass AND database = (SELECT oid FROM pg_database WHERE datname = current_database()) AND pid IN (SELECT pid FROM pg_stat_activity WHERE usename = '%s')"
            .formatted(watched.reader.name());
    List<String> seen = new ArrayList<>();
    Consumer<Row> search =
        row -> {
          assertThat(row.size()).isEqualTo(3);
          assertThat(row.bytes() < 100 || watched.database.number(locks) == 0).isTrue();
          seen.add(row.text(0));
        };
    try {
      TableReader.Relation files = TableScans.relation(tables, "files");
      String cursor = null;
      do {
        cursor = tables.scan(files, cursor, 500, search);
      } while (cursor != null);
      assertThat(seen).containsExactly("1", "2", "3", "4", "5", "6");
      seen.clear();
      tables.find(files, List.of("id"), List.of(List.of("5"), List.of("2"), List.of("4")), search);
      assertThat(seen).containsExactly("2", "4", "5");
      seen.clear();
      tables.find(files, List.of("kind"), List.of(List.of("7")), search);
      assertThat(seen).containsExactly("1", "2", "3", "4", "5", "6");
      seen.clear();
      assertThat(tables.sample(files, 7, search)).isTrue();
      assertThat(seen).containsExactly("1", "2", "3", "4", "5", "6");
      seen.clear();
      assertThat(tables.sample(files, 3, search)).isFalse();
      assertThat(String.join("", seen)).isEqualTo(key.equals("UNIQUE") ? "123" : "123654");
    } finally {
      watched.database.execute("DROP TABLE files");
    }
  }

  @Test
  void aRewriteWhileALargeRowIsSearchedHidesNoRow() throws SQLException {
    watched.database.execute(
        "CREATE TABLE scans AS SELECT i, 7 AS kind, repeat('a', CASE i WHEN 2 THEN 5000000 ELSE 1 END) FROM generate_series(1, 3) i",
        "DELETE FROM scans WHERE i = 1");
    List<String> seen = new ArrayList<>();
    Consumer<Row> search =
        row -> {
          if (seen.isEmpty()) {
            watched.database.execute("SET lock_timeout = '20s'", "VACUUM FULL scans");
          }
          seen.add(row.text(0));
        };
    try {
      TableReader.Relation scans = TableScans.relation(tables, "scans");
      String cursor = null;
      do {
        cursor = tables.scan(scans, cursor, 500, search);
      } while (cursor != null);
      assertThat(seen).contains("2", "3");
      seen.clear();
      assertThatThrownBy(() -> tables.find(scans, List.of("kind"), List.of(List.of("7")), search))
          .hasMessageContaining("was altered");
    } finally {
      watched.database.execute("DROP TABLE scans");
    }
  }

  @Test
  void aRewriteDuringThePassHidesNoRow() throws SQLException {
    watched.database.execute(
        "CREATE TABLE packed AS SELECT i FROM generate_series(1, 3000) i",
        "DELETE FROM packed WHERE i <= 1000");
    TableReader.Relation packed = TableScans.relation(tables, "packed");
    String cursor = tables.scan(packed, null, 1000, row -> {});
    watched.database.execute("VACUUM FULL packed", "ALTER TABLE packed RENAME TO repacked");

    assertThat(TableScans.rest(tables, packed, cursor, 1000)).hasSize(2000);
    watched.database.execute("ALTER TABLE repacked ADD note text");
    assertThatThrownBy(() -> TableScans.all(tables, packed, 1000))
        .hasMessageContaining("was altered");
    watched.database.execute("DROP TABLE repacked");
    assertThat(TableScans.all(tables, packed, 1000)).isEmpty();
  }

  @Test
  void rowLevelSecurityIsAnErrorAndNeverAnEmptyTable() throws SQLException {
    TableReader.Relation tenants = TableScans.relation(tables, "tenants");

    assertThat(tenants.unreadable()).contains("ALTER ROLE " + watched.reader.name() + " BYPASSRLS");
    assertThatThrownBy(() -> TableScans.all(tables, tenants, 10)).isInstanceOf(SQLException.class);
    assertThat(TableScans.all(tables, TableScans.relation(tables, "sessions"), 10)).hasSize(1);
  }

  @Test
  void foreignKeysNameParentsAndNotPartitions() throws SQLException {
    assertThat(tables.foreignKeys())
        .containsExactly(
            new TableReader.ForeignKey(
                new TableName("db", "public", "posts"),
                "author",
                new TableName("db", "public", "users"),
                "id"));
  }
}
