package io.afterimage.tracker.mysql;

import static io.afterimage.tracker.mysql.WatchedMySql.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mysql.cj.jdbc.JdbcConnection;
import io.afterimage.testservers.Login;
import io.afterimage.testservers.TestDatabase;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.Evidence;
import io.afterimage.tracker.mysql.catalog.Sql;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

/** Each row holds the name of the login that wrote it, so every answer can be checked. */
class WritersTest extends OnMySql {
  private static final String WRITES = "CREATE TABLE writes (id SERIAL, login VARCHAR(50))";
  private static final String WRITE =
      "INSERT INTO writes (login) VALUES (SUBSTRING_INDEX(USER(), '@', 1))";

  int shortConnections() {
    return 100;
  }

  @Test
  void namesOneWriteConnectionsBesideABusyPool() throws Exception {
    try (WatchedMySql db = watch(WRITES).watching()) {
      Login cron = db.database.createWriter("cron");
      besideBusyPool(db, List.of(() -> connectAndWrite(db, cron, WRITE)));

      assertThat(named(db.take(), cron)).isGreaterThanOrEqualTo(shortConnections() * 95L / 100);
    }
  }

  @Test
  void severalAtOnceWithForgedTagsAreNeverMisnamed() throws Exception {
    try (WatchedMySql db = watch(WRITES).watching()) {
      Login cron = db.database.createWriter("cron");
      Login script = db.database.createWriter("script");
      besideBusyPool(
          db,
          List.of(
              () -> connectAndWrite(db, cron, WRITE + " /*application:" + db.app.name() + "*/"),
              () -> connectAndWrite(db, script, WRITE + " /*application:" + cron.name() + "*/"),
              () -> connectAndWrite(db, db.app, WRITE)));

      List<Change> changes = db.take();
      assertThat(changes)
          .filteredOn(change -> cron.name().equals(author(change)))
          .hasSize(shortConnections());
      assertThat(named(changes, db.app)).isPositive();
    }
  }

  /** A neighbour that connects and writes in the usual way must not get the blame. */
  @Test
  void writesThatTheServerCountsOddlyAreNeverMisnamed() throws SQLException {
    try (WatchedMySql db =
        watch(
                WRITES,
                "CREATE TABLE same (id INT PRIMARY KEY)",
                "INSERT INTO same VALUES (1)",
                "CREATE TRIGGER touched BEFORE UPDATE ON same FOR EACH ROW " + WRITE,
                "CREATE PROCEDURE quietly() BEGIN " + WRITE + "; DO 0; END",
                "CREATE FUNCTION aside() RETURNS INT DETERMINISTIC BEGIN "
                    + WRITE
                    + "; RETURN 1; END")
            .watching()) {
      for (String statements :
          List.of(
              "CALL quietly()",
              "SELECT aside()",
              "DO aside()",
              "INSERT IGNORE INTO same VALUES (aside())",
              "UPDATE same SET id = 1",
              "PREPARE s FROM " + Sql.literal(WRITE) + ";EXECUTE s")) {
        Login odd = db.database.createWriter("odd");
        db.database.execute("GRANT EXECUTE ON " + db.database.name() + ".* TO " + odd.name());
        for (int i = 0; i < 3; i++) {
          db.database.execute(odd, statements.split(";"));
          db.write(WRITE);
        }
        assertThat(db.take())
            .as(statements)
            .hasSize(6)
            .allSatisfy(change -> assertThat(change.origin().logins()).contains(author(change)));
      }
    }
  }

  @Test
  void theStampNamesEveryWriteAlsoAfterDowntime() throws Exception {
    try (WatchedMySql db = watch(WRITES).stamping("writes").watching()) {
      Login cron = db.database.createWriter("cron");
      Login script = db.database.createWriter("script");
      besideBusyPool(db, List.of(() -> connectAndWrite(db, cron, WRITE)));
      db.stop();
      besideBusyPool(db, List.of(() -> connectAndWrite(db, script, WRITE)));
      db.start();

      List<Change> changes = db.take();
      assertThat(changes)
          .allSatisfy(change -> assertThat(change.origin().evidence()).isEqualTo(Evidence.STAMP));
      assertThat(named(changes, cron)).isEqualTo(shortConnections());
      assertThat(named(changes, script)).isEqualTo(shortConnections());
    }
  }

  @Test
  void afterDowntimeOnlyConnectionsThatWereSeenAreNamed() throws SQLException {
    try (WatchedMySql db = watch(WRITES).watching()) {
      try (Connection pooled = db.database.connect(db.app)) {
        run(pooled, WRITE);
        db.take();
        db.stop();
        run(pooled, WRITE);
      }
      db.write(WRITE);
      db.start();

      assertThat(db.takeOrigins()).containsExactly("connection [" + db.app.name() + "]", "none []");
    }
  }

  @Test
  void aConnectionThatChangesItsUserIsNotTakenForTheFirst() throws SQLException {
    try (WatchedMySql db = watch(WRITES).watching()) {
      Login second = db.database.createWriter("second");
      db.database.execute(second, "DO 0");
      try (Connection pooled = db.database.connect(db.app)) {
        run(pooled, WRITE);
        db.take();
        changeUser(pooled, second);
        run(pooled, WRITE);
        assertNoWrongName(db.take());
        run(pooled, WRITE);

        assertThat(db.take().get(0).origin().logins())
            .containsExactly(db.app.name(), second.name());
      }
    }
  }

  @Test
  void aChangeOfUserBetweenTwoPollsNeverGivesAWrongName() throws SQLException {
    try (WatchedMySql db = watch(WRITES).watching()) {
      Login guest = db.database.createWriter("guest");
      Login steady = db.database.createWriter("steady");
      db.database.execute(guest, "DO 0");
      try (Connection shared = db.database.connect(db.app);
          Connection pooled = db.database.connect(steady)) {
        run(shared, WRITE);
        db.take();
        for (int i = 0; i < 10; i++) {
          changeUser(shared, guest);
          run(shared, WRITE);
          changeUser(shared, db.app);
          run(pooled, WRITE);
          try (Connection brief = db.database.connect(guest)) {
            run(brief, WRITE);
            changeUser(brief, db.app);
          }
        }
        assertThat(named(db.take(), steady)).isEqualTo(10);

        db.stop();
        changeUser(shared, guest);
        run(shared, WRITE);
        changeUser(shared, db.app);
        run(pooled, WRITE);
        db.start();
        assertThat(db.takeOrigins())
            .containsExactly("none []", "connection [" + steady.name() + "]");
      }
    }
  }

  @Test
  void aStatementThatFailsHalfwayIsNotPutDownToABystander() throws SQLException {
    try (WatchedMySql db =
        watch(
                WRITES,
                "CREATE TABLE imports (id INT PRIMARY KEY, login VARCHAR(50)) ENGINE = MyISAM",
                "INSERT INTO imports VALUES (0, '')")
            .watching()) {
      Login importer = allowed(db, "importer", "imports");
      Login bystander = allowed(db, "bystander", "writes");
      db.take();
      for (int id = 1; id <= 30; id++) {
        String insert =
            "INSERT INTO imports VALUES (%d, '%s'), (0, '')".formatted(id, importer.name());
        assertThatThrownBy(() -> db.database.execute(importer, insert))
            .hasMessageContaining("Duplicate");
        db.database.execute(bystander, WRITE);
      }

      List<Change> changes = db.take();
      assertThat(changes).hasSize(60);
      assertThat(named(changes, importer)).isPositive();
      assertThat(named(changes, bystander)).isPositive();
    }
  }

  @Test
  void aLoginThatWritesThroughAViewStaysACandidate() throws SQLException {
    try (WatchedMySql db = watch(WRITES, "CREATE VIEW near AS SELECT * FROM writes").watching();
        TestDatabase other = server().createDatabase()) {
      other.execute("CREATE VIEW far AS SELECT * FROM " + db.database.name() + ".writes");
      Login near = allowed(db, "near", "near");
      Login far = allowed(db, "far", "writes");
      db.database.execute(
          "CREATE TABLE own (id INT)",
          "GRANT INSERT ON own TO " + near.name() + ", " + far.name(),
          "REVOKE INSERT ON writes FROM " + far.name(),
          "GRANT INSERT ON " + other.name() + ".far TO " + far.name());
      for (int i = 0; i < 15; i++) {
        db.database.execute(near, WRITE.replace("writes", "near"));
        db.write(WRITE);
        db.database.execute(far, WRITE.replace("writes", other.name() + ".far"));
      }

      List<Change> changes = db.take();
      assertThat(changes).hasSize(45);
      assertNoWrongName(changes);
    }
  }

  @Test
  void anEventHasNoLogin() throws SQLException {
    try (WatchedMySql db =
        watch(WRITES, "CREATE TABLE stamped LIKE writes").stamping("stamped").watching()) {
      String both = WRITE + "; " + WRITE.replace("writes", "stamped") + ";";
      db.database.execute(
          "CREATE EVENT brief ON SCHEDULE AT NOW() DO BEGIN " + both + " END",
          "CREATE EVENT slow ON SCHEDULE AT NOW() DO BEGIN " + both + " DO SLEEP(1); END");
      WatchedMySql.eventually(
          () -> assertThat(db.database.number("SELECT COUNT(*) FROM stamped")).isEqualTo(2));

      assertThat(db.takeOrigins()).hasSize(4).containsOnly("none []");
    }
  }

  @Test
  void aLoginWithTheFirstReleasesGrantsStillNamesWriters() throws SQLException {
    try (WatchedMySql db = watch(WRITES)) {
      db.setUp();
      for (String later :
          List.of(
              "(THREAD_ID, PROCESSLIST_HOST, PROCESSLIST_COMMAND) ON performance_schema.threads",
              "ON performance_schema.events_statements_summary_global_by_event_name",
              "ON performance_schema.memory_summary_by_user_by_event_name",
              "ON performance_schema.events_statements_summary_by_thread_by_event_name",
              "ON performance_schema.status_by_user",
              "(SCHEMA_NAME, DIGEST, COUNT_STAR) ON performance_schema.events_statements_summary_by_digest",
              "ON mysql.proxies_priv")) {
        db.database.execute("REVOKE SELECT " + later + " FROM " + db.reader.name());
      }
      db.start();
      Login guest = db.database.createWriter("guest");
      db.database.execute(guest, WRITE);
      assertThat(named(db.take(), guest)).isEqualTo(1);
      try (Connection shared = db.database.connect(db.app)) {
        run(shared, WRITE);
        assertThat(named(db.take(), db.app)).isEqualTo(1);
        changeUser(shared, guest);
        run(shared, WRITE);
        changeUser(shared, db.app);
        assertNoWrongName(db.take());
      }
      assertThat(db.complaints()).singleElement().asString().contains("lacks grants", "setup");
    }
  }

  @Test
  void theProgramsNameIsTheLastTag() throws SQLException {
    try (WatchedMySql db = watch(WRITES).watching();
        Connection app =
            DriverManager.getConnection(
                db.database.jdbcUrl() + "&connectionAttributes=program_name:editor",
                db.app.name(),
                db.app.password())) {
      run(app, WRITE + " /*application:job*/", WRITE);

      List<Change> changes = db.take();
      assertThat(changes)
          .map(change -> change.origin().tags())
          .containsExactly(List.of("job", "editor"), List.of("editor"));
      assertThat(changes.get(0).origin().client().name()).isEqualTo("editor");
      assertThat(changes.get(0).origin().client().address()).isNotNull();
    }
  }

  @Test
  void aReplayedWriteIsNotGivenToWhoeverHasItsConnectionId() throws SQLException {
    try (WatchedMySql db = watch(WRITES).watching();
        Connection innocent = db.database.connect(db.app)) {
      // What the output of mysqlbinlog does.
      db.database.execute(
          "SET pseudo_thread_id = "
              + Sql.one(innocent, "SELECT CONNECTION_ID()", row -> row.getLong(1)),
          "SET original_commit_timestamp = 1700000000000000",
          WRITE);

      assertThat(db.takeOrigins()).containsExactly("none []");
    }
  }

  static void changeUser(Connection connection, Login login) throws SQLException {
    connection.unwrap(JdbcConnection.class).changeUser(login.name(), login.password());
  }

  private static Login allowed(WatchedMySql db, String name, String table) {
    Login login = db.database.server().createLogin(name);
    db.database.execute("GRANT INSERT ON " + table + " TO " + login.name());
    return login;
  }

  /** The true login must be the name, or one of the candidates. */
  static void assertNoWrongName(List<Change> changes) {
    assertThat(changes)
        .filteredOn(change -> !change.origin().logins().isEmpty())
        .filteredOn(change -> !change.origin().logins().contains(author(change)))
        .map(change -> author(change) + " at " + change.position() + " as " + change.origin())
        .isEmpty();
  }

  /** How many of the login's writes are named; no write of anybody may have a wrong name. */
  private static long named(List<Change> changes, Login login) {
    assertNoWrongName(changes);
    long named =
        changes.stream()
            .filter(change -> change.origin().logins().equals(List.of(login.name())))
            .count();
    LoggerFactory.getLogger(WritersTest.class)
        .info("Named {} writes of {} among {}", named, login.name(), changes.size());
    return named;
  }

  private static String author(Change change) {
    return (change.after() == null ? change.before() : change.after()).text(1);
  }

  private void connectAndWrite(WatchedMySql db, Login login, String write) {
    for (int i = 0; i < shortConnections(); i++) {
      db.database.execute(login, write);
    }
  }

  private static void besideBusyPool(WatchedMySql db, List<Runnable> scripts) throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    try (Connection one = db.database.connect(db.app);
        Connection two = db.database.connect(db.app)) {
      List<Future<?>> running = scripts.stream().<Future<?>>map(threads::submit).toList();
      while (!running.stream().allMatch(Future::isDone)) {
        run(one, WRITE);
        run(two, "BEGIN", WRITE, WRITE, "COMMIT");
      }
      for (Future<?> script : running) {
        script.get();
      }
    } finally {
      threads.shutdown();
    }
  }
}
