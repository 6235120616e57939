package io.afterimage.tracker.mysql;

import static io.afterimage.tracker.mysql.WatchedMySql.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.testservers.DatabaseServer;
import io.afterimage.tracker.change.Change;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The real {@code mysql} runs one statement with the application's login, and leaves. */
@Tag("long")
class ShortToolConnectionsTest extends OnMySql {
  private static final int TIMES = 10;
  private static final int MOST_TRIES = 300;

  @Test
  void itIsRecognisedAndNoOtherProgramIsTakenForIt() throws Exception {
    try (DatabaseServer server = startServer();
        WatchedMySql db =
            new WatchedMySql(
                    server.createDatabase(),
                    folder,
                    "CREATE TABLE plain (id SERIAL)",
                    "CREATE TABLE stamped (id SERIAL)")
                .stamping("stamped")
                .watching()) {
      for (String table : List.of("plain", "stamped")) {
        // It goes unrecognised whenever this test's own connection falls between the same two
        // polls.
        int recognised = 0;
        for (int i = 0; i < MOST_TRIES && recognised < TIMES; i++) {
          db.database.pipe(db.app, insertInto(table) + ";").orThrow();
          recognised += byTool(db.take()).size();
        }
        assertThat(recognised).as(table).isEqualTo(TIMES);
      }

      CompletableFuture<Void> onlyReads =
          CompletableFuture.runAsync(
              () -> {
                for (int i = 0; i < 5 * TIMES; i++) {
                  db.database.pipe(db.app, "SELECT 1;").orThrow();
                }
              });
      while (!onlyReads.isDone()) {
        db.write(insertInto("plain"));
        assertThat(byTool(db.take())).isEmpty();
      }
      onlyReads.get();

      try (Connection imitator = db.database.connect(db.app)) {
        for (int i = 0; i < TIMES; i++) {
          // The first time it asks more often than anybody connects, which gives it away.
          for (int again = i == 0 ? TIMES : 1; again > 0; again--) {
            run(imitator, "select @@version_comment limit 1");
          }
          db.write(insertInto("plain"));
          assertThat(byTool(db.take())).isEmpty();
        }
      }
    }
  }

  private static String insertInto(String table) {
    return "INSERT INTO " + table + " VALUES ()";
  }

  private static List<Change> byTool(List<Change> changes) {
    return changes.stream().filter(change -> change.origin().client().interactive()).toList();
  }
}
