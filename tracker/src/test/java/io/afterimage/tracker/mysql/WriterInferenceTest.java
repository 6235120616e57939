package io.afterimage.tracker.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.afterimage.rules.Operation;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.source.Privilege;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WriterInferenceTest {
  private static final Position START = new Position("binlog.1", 4);
  private static final TableName USERS = new TableName("db", "shop", "users");
  private static final TableName POSTS = new TableName("db", "shop", "posts");
  private static final TableAccess ACCESS =
      new TableAccess(
          Map.of("app", Map.of(POSTS, Set.of(Privilege.INSERT, Privilege.DELETE))),
          Set.of(USERS, POSTS));

  /** Statements are "kind rows failures"; writes are "table operation rows". */
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          the same kind and number   | sql/insert 1 0                  | users insert 1                 | any   | true
          only a read                | sql/select 0 1                  | users insert 1                 | any   | false
          another kind               | sql/update 5 0                  | users insert 1                 | any   | false
          too few rows               | sql/delete 1 0                  | users delete 2                 | any   | false
          only part of the writes    | sql/update 1 0                  | users update 1; posts insert 1 | any   | false
          a failure, as in MyISAM    | sql/insert 0 1                  | users insert 7                 | any   | true
          a failure of another kind  | sql/delete 0 1                  | users insert 1                 | any   | false
          a duplicate key's update   | sql/insert 2 0                  | users update 1                 | any   | true
          too little for that        | sql/insert 1 0                  | users update 1                 | any   | false
          a prepared statement       | com/Execute 2 0                 | users update 1; users delete 1 | any   | true
          a prepared read            | com/Execute 0 0                 | users update 1                 | any   | false
          an unknown kind that fails | sql/future 0 1                  | users delete 9                 | any   | true
          a truncation               | sql/truncate 0 0                | users truncate 1               | any   | true
          no truncation              | sql/delete 1 0                  | users truncate 1               | any   | false
          a granted table            | sql/insert 1 0                  | posts insert 1                 | grant | true
          no grant on the table      | sql/insert 1 1                  | users insert 1                 | grant | false
          REPLACE without UPDATE     | sql/replace 2 0                 | posts update 1                 | grant | true
          a table newer than grants  | sql/insert 1 0                  | fresh insert 1                 | grant | true
          a definer's rights         | sql/select 0 0; sp/stmt 0 0     | users update 3                 | grant | true
          """)
  void aLoginIsRuledOutOnlyByWhatItCannotHaveDone(
      String about, String statements, String writes, String grants, boolean fits) {
    TableAccess access = grants.equals("any") ? TableAccess.UNKNOWN : ACCESS;
    assertThat(WriterInference.candidates(span(statements, true), wrote(writes), access))
        .isEqualTo(fits ? List.of("app") : List.of());
  }

  @Test
  void withoutCountsEveryLoginThatConnectedRemains() {
    assertThat(
            WriterInference.candidates(
                span("sql/select 0 0", false), wrote("users insert 1"), ACCESS))
        .containsExactly("app");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          logged and kept           | sql/update 1 0                          | 4 | 0 | 0 | true
          left as it was            | sql/update 1 0                          | 0 | 0 | 0 | false
          rolled back               | sql/update 1 0                          | 4 | 2 | 0 | false
          reset                     | sql/update 1 0; com/Reset_Connection 0 0 | 4 | 0 | 0 | false
          still connected           | sql/update 1 0                          | 4 | 0 | 1 | false
          a reader of the log       | com/Binlog_Dump 0 0                     | 9 | 0 | 0 | false
          """)
  void affectedRowsAloneDoNotProveAWrite(
      String about, String statements, long events, long rollbacks, long open, boolean certain) {
    Map<Counter, Long> counts = counts(statements);
    counts.putAll(
        Map.of(
            Counter.LOG_EVENTS, events,
            Counter.ROLLBACKS, rollbacks,
            Counter.OPEN_CONNECTIONS, open));
    assertThat(activity(counts).certainlyWrote()).isEqualTo(certain);
  }

  @Test
  void aVisitorsConnectionIsAmongThoseThatFitAndHaveNoOtherName() {
    Span visit = span("sql/insert 1 0", true);
    UnseenConnection fitting = wrote("posts insert 1");
    UnseenConnection named = wrote("posts insert 1");
    named.login = "other";
    UnseenConnection elsewhere = wrote("");
    elsewhere.wroteUnwatched = true;
    List<UnseenConnection> all = List.of(fitting, named, elsewhere, wrote("posts delete 1"));

    assertThat(WriterInference.connectionsOf(visit, all, TableAccess.UNKNOWN, true))
        .containsExactly(fitting, elsewhere);
    assertThat(WriterInference.connectionsOf(visit, all, ACCESS, true)).containsExactly(fitting);
    assertThat(WriterInference.connectionsOf(visit, all, ACCESS, false)).containsExactly(fitting);
    assertThat(WriterInference.connectionsOf(visit, all, TableAccess.UNKNOWN, false)).isEmpty();
  }

  private static Span span(String statements, boolean counted) {
    return new Span(
        START, START, Map.of("app", activity(counts(statements))), counted, false, 0, 0);
  }

  private static LoginActivity activity(Map<Counter, Long> counts) {
    return new LoginActivity(LoginCounters.ZERO, LoginCounters.of(counts, counts));
  }

  private static Map<Counter, Long> counts(String statements) {
    Map<Counter, Long> counts = new EnumMap<>(Counter.class);
    for (List<String> words : items(statements)) {
      LoginCounters.ofStatements(
              "statement/" + words.get(0).replaceAll("_(?=[A-Z])", " "),
              1,
              Long.parseLong(words.get(1)),
              Long.parseLong(words.get(2)))
          .forEach((counter, count) -> counts.merge(counter, count, Long::sum));
    }
    return counts;
  }

  private static UnseenConnection wrote(String writes) {
    UnseenConnection connection = new UnseenConnection(1, START);
    for (List<String> words : items(writes)) {
      connection.rows.put(
          new UnseenConnection.Write(
              new TableName("db", "shop", words.get(0)),
              Operation.valueOf(words.get(1).toUpperCase(Locale.ROOT))),
          Long.parseLong(words.get(2)));
    }
    return connection;
  }

  private static List<List<String>> items(String text) {
    return Splitter.on("; ")
        .omitEmptyStrings()
        .splitToStream(text)
        .map(Splitter.on(' ')::splitToList)
        .toList();
  }
}
