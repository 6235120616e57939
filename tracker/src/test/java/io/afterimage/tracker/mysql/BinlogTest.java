package io.afterimage.tracker.mysql;

import static io.afterimage.tracker.mysql.WatchedMySql.run;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.rules.Operation;
import io.afterimage.rules.TableName;
import io.afterimage.testservers.TestDatabase;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.Evidence;
import io.afterimage.tracker.change.Position;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BinlogTest extends OnMySql {

  @Test
  void deliversEachKindOfWriteWithItsLoginAndTags() throws SQLException {
    try (WatchedMySql db = watch(ITEMS).watching();
        Connection app = db.database.connect(db.app)) {
      Position before = db.source.head();
      run(
          app,
          "BEGIN",
          "INSERT INTO items VALUES (1, '/*application:forged*/') /*application='billing'*/",
          "SAVEPOINT s",
          "INSERT INTO items VALUES (9, 'undone')",
          "ROLLBACK TO s",
          "UPDATE items SET id = 2, name = 'b'",
          "COMMIT",
          "XA START 'x'",
          "DELETE FROM items",
          "XA END 'x'",
          "XA PREPARE 'x'",
          "XA COMMIT 'x'",
          "/*application:cleaner*/ truncate `items`");

      List<Change> changes = db.take();

      assertThat(changes)
          .extracting(Change::operation)
          .containsExactly(
              Operation.INSERT, Operation.UPDATE, Operation.DELETE, Operation.TRUNCATE);
      assertThat(changes)
          .extracting(change -> change.origin().tags())
          .containsExactly(List.of("billing"), List.of(), List.of(), List.of("cleaner"));
      assertThat(changes)
          .allSatisfy(
              change -> {
                assertThat(change.origin().evidence()).isEqualTo(Evidence.CONNECTION);
                assertThat(change.origin().logins()).containsExactly(db.app.name());
                assertThat(change.table().name())
                    .isEqualTo(new TableName("db", db.database.name(), "items"));
                assertThat(change.table().key()).containsExactly("id");
                assertThat(change.position()).isGreaterThan(before).isLessThan(db.source.head());
              });
      assertThat(changes.stream().map(Change::transaction).distinct()).hasSize(3);
      assertThat(db.gaps()).isEmpty();
      assertThat(db.complaints()).isEmpty();
    }
  }

  @Test
  void followsSchemaChangesWhileRunningAndWhileStopped() throws SQLException {
    try (WatchedMySql db = watch(ITEMS).watching()) {
      db.database.execute(
          "ALTER TABLE items ADD size ENUM('s', 'm') FIRST",
          "INSERT INTO items VALUES ('m', 1, 'a')",
          "CREATE TABLE copied AS SELECT id FROM items",
          "CREATE TABLE dropped (`select` INT COMMENT 'don''t \\' select, import tablespace')",
          "DROP TABLE dropped");
      assertThat(db.takeRows())
          .containsExactly("insert items {size=m, id=1, name=a}", "insert copied {id=1}");

      db.stop();
      db.database.execute(
          "UPDATE items SET size = 's'",
          "ALTER TABLE items RENAME COLUMN name TO title, DROP size, ADD INDEX ((id + 1))",
          "DELETE FROM items",
          "RENAME TABLE items TO swap, copied TO items, swap TO copied",
          "INSERT INTO items VALUES (7)",
          "CREATE TABLE IF NOT EXISTS dropped (b INT)",
          "INSERT INTO dropped VALUES (8)",
          "DROP TABLE dropped");
      db.start();

      assertThat(db.takeRows())
          .containsExactly(
              "update items {size=m, id=1, name=a} {size=s, id=1, name=a}",
              "delete items {id=1, title=a}",
              "insert items {id=7}",
              "insert dropped {b=8}");
      db.stop();
      db.write("INSERT INTO copied VALUES (2, 'b')");
      db.start();
      assertThat(db.takeRows()).containsExactly("insert copied {id=2, title=b}");
      assertThat(db.gaps()).isEmpty();
    }
  }

  @Test
  void shadowTablesCountAsTheirBaseTable() throws SQLException {
    try (WatchedMySql db = watch(ITEMS, "INSERT INTO items VALUES (1, 'a')").watching()) {
      db.database.execute(
          "CREATE /* gh-ost */ TABLE _items_ghc (id INT PRIMARY KEY)",
          "INSERT INTO _items_ghc VALUES (1)",
          "CREATE /* gh-ost */ TABLE _items_gho LIKE items",
          "ALTER /* gh-ost */ TABLE _items_gho ADD extra INT",
          "INSERT /* gh-ost */ IGNORE INTO _items_gho (id, name) SELECT * FROM items",
          "RENAME /* gh-ost */ TABLE items TO _items_del, _items_gho TO items",
          "UPDATE items SET extra = 1",
          "CREATE TABLE __items_new LIKE items",
          "INSERT INTO __items_new SELECT * FROM items",
          "CREATE TABLE _brand_new (id INT)",
          "INSERT INTO _brand_new VALUES (1)");

      assertThat(db.take())
          .map(change -> change.table().name().table() + " " + change.cause())
          .containsExactly(
              "items SHADOW_COPY", "items STATEMENT", "items SHADOW_COPY", "_brand_new STATEMENT");
      assertThat(db.gaps()).isEmpty();
    }
  }

  @Test
  void oddNamesAndUnusualDefinitionsPassThrough() throws SQLException {
    try (WatchedMySql db =
        watch("CREATE TABLE `we``ird. 表` (`sel ect` INT, `naïve'` TEXT)").watching()) {
      db.database.execute(
          "INSERT INTO `we``ird. 表` VALUES (1, 'a')",
          "CREATE TABLE `新.x``y` (`é``` INT, g INT AS (`é``` + 1), h INT INVISIBLE DEFAULT (5), CHECK (g > 0))",
          "INSERT INTO `新.x``y` (`é```) VALUES (1)",
          "TRUNCATE `新.x``y`",
          "CREATE TABLE parts (id INT) PARTITION BY HASH (id) PARTITIONS 2",
          "INSERT INTO parts VALUES (1)",
          "ALTER TABLE parts TRUNCATE PARTITION p1",
          "CREATE TEMPORARY TABLE parts (a INT, b INT)",
          "DROP TEMPORARY TABLE parts",
          "CREATE VIEW seen AS SELECT * FROM parts",
          "INSERT INTO seen VALUES (2)",
          "SET SESSION sql_generate_invisible_primary_key = ON",
          "CREATE TABLE keyless (a INT) ENGINE = InnoDB",
          "INSERT INTO keyless VALUES (3)",
          "CREATE TABLE old (a INT) ENGINE = MyISAM",
          "INSERT INTO old VALUES (4)",
          "SET SESSION sql_mode = 'ANSI_QUOTES'",
          "ALTER TABLE \"old\" ADD \"b\" INT",
          "INSERT INTO old VALUES (5, 6)");

      assertThat(db.takeRows())
          .containsExactly(
              "insert we`ird. 表 {sel ect=1, naïve'=a}",
              "insert 新.x`y {é`=1, g=2, h=5}",
              "truncate 新.x`y",
              "insert parts {id=1}",
              "truncate parts",
              "insert parts {id=2}",
              "insert keyless {my_row_id=1, a=3}",
              "insert old {a=4}",
              "insert old {a=5, b=6}");
      assertThat(db.gaps()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"NO_BACKSLASH_ESCAPES", "NO_BACKSLASH_ESCAPES,ANSI_QUOTES"})
  void aBackslashIsPlainTextWhereTheSqlModeSaysSo(String mode) throws SQLException {
    PrintStream err = System.err;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setErr(new PrintStream(printed, true, UTF_8));
    try (WatchedMySql db = watch(ITEMS).watching();
        Connection admin = db.database.connect()) {
      run(
          admin,
          "SET SESSION sql_mode = '" + mode + "'",
          "CREATE TABLE disks (`a\\b` int COMMENT 'C:\\', /* it's */ path enum('C:\\temp', 'D:\\'))",
          "INSERT INTO disks VALUES (1, 1), (2, 2)");

      assertThat(db.takeRows())
          .containsExactly(
              "insert disks {a\\b=1, path=C:\\temp}", "insert disks {a\\b=2, path=D:\\}");
      assertThat(db.gaps()).isEmpty();
    } finally {
      System.setErr(err);
    }
    assertThat(printed.toString(UTF_8))
        .as("a parser's own line")
        .doesNotContainPattern("line \\d+:\\d+");
  }

  @Test
  void compressedTransactionsAreRead() throws SQLException {
    try (WatchedMySql db = watch(ITEMS).watching();
        Connection admin = db.database.connect()) {
      run(
          admin,
          "SET SESSION binlog_transaction_compression = ON",
          "INSERT INTO items VALUES (1, REPEAT('a', 50)), (2, REPEAT('a', 50)) /*application:bulk*/",
          "DELETE FROM items WHERE id = 1");

      assertThat(db.take())
          .map(
              change ->
                  change.operation() + " " + change.origin().logins() + change.origin().tags())
          .containsExactly("INSERT [root][bulk]", "INSERT [root][bulk]", "DELETE [root][]");
      assertThat(db.gaps()).isEmpty();
    }
  }

  @Test
  void aTagDoesNotOutliveItsStatement() throws SQLException {
    try (WatchedMySql db = watch(ITEMS).watching()) {
      db.database.execute(
          "BEGIN",
          "INSERT INTO items VALUES (1, 'a') /*application:first*/",
          "SET SESSION binlog_rows_query_log_events = OFF",
          "INSERT INTO items VALUES (2, 'b') /*application:second*/",
          "COMMIT");

      assertThat(db.take())
          .map(change -> change.origin().tags())
          .containsExactly(List.of("first"), List.of());
    }
  }

  @Test
  void aUrlWithADatabaseWatchesOnlyThatOne() throws SQLException {
    try (WatchedMySql db = watch(ITEMS).watching();
        TestDatabase other = server().createDatabase()) {
      other.execute(
          ITEMS,
          "INSERT INTO items VALUES (1, 'other')",
          "SET SESSION binlog_format = 'STATEMENT'",
          "DELETE FROM items",
          "SET SESSION binlog_format = 'ROW'",
          "ALTER TABLE " + db.database.name() + ".items DROP name",
          "INSERT INTO " + db.database.name() + ".items VALUES (2)");

      assertThat(db.takeRows()).containsExactly("insert items {id=2}");
      assertThat(db.gaps()).isEmpty();
    }
  }

  @Test
  void cascadesAreDeliveredOrListedAsABlindSpot() throws SQLException {
    try (WatchedMySql db =
        watch(
                ITEMS,
                "CREATE TABLE notes (item INT, FOREIGN KEY (item) REFERENCES items (id) ON DELETE CASCADE)",
                "INSERT INTO items VALUES (1, 'a'), (2, 'b')",
                "INSERT INTO notes VALUES (1), (2)")
            .watching()) {
      db.write("DELETE FROM items WHERE id = 1", "DELETE FROM notes");

      List<String> seen =
          db.take().stream()
              .map(change -> change.table().name().table() + " " + change.cause())
              .toList();
      if (db.database.strings("SHOW VARIABLES LIKE 'innodb_native_foreign_keys'").isEmpty()) {
        assertThat(seen).containsExactly("items STATEMENT", "notes STATEMENT");
        assertThat(db.status().blindSpots()).singleElement().asString().contains(".notes");
      } else {
        assertThat(seen)
            .containsExactlyInAnyOrder("items STATEMENT", "notes CASCADE", "notes STATEMENT");
        assertThat(db.status().blindSpots()).isEmpty();
      }
    }
  }
}
