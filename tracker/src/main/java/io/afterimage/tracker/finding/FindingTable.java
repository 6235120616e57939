package io.afterimage.tracker.finding;

import com.google.common.collect.Ordering;
import com.google.common.primitives.Longs;
import io.afterimage.core.Json;
import io.afterimage.core.state.Transaction;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/** The SQL behind {@link Findings}. */
final class FindingTable {
  /** A finding is {@code announced} once the outbox has said that it opened, until it is over. */
  record Stored(long seq, Finding finding, boolean announced) {}

  private static final String SELECT =
      "SELECT seq, content AS finding, announced FROM finding WHERE ";

  private FindingTable() {}

  static Optional<Stored> get(Handle sql, String id) {
    return sql.select(SELECT + "id = ?", id).mapTo(Stored.class).findOne();
  }

  /** Newest first. */
  static List<Stored> list(Handle sql, FindingQuery query, long before, int limit) {
    List<Long> found = new ArrayList<>();
    if (query.table() != null
        || query.erasure() != null
        || (query.kinds().isEmpty() && query.states().isEmpty())) {
      found.addAll(newest(sql, query, "", before, limit));
    } else {
      // An index gives one kind and state in order. A query for several would sort every match.
      for (FindingState state :
          query.states().isEmpty() ? EnumSet.allOf(FindingState.class) : query.states()) {
        if (query.kinds().isEmpty()) {
          found.addAll(newest(sql, only(query, Set.of(), state), "state DESC, ", before, limit));
        }
        for (FindingKind kind : query.kinds()) {
          FindingQuery one = only(query, Set.of(kind), state);
          found.addAll(newest(sql, one, "kind DESC, state DESC, ", before, limit));
        }
      }
    }
    long[] page = Longs.toArray(Ordering.natural().greatestOf(found, limit));
    return sql.select(SELECT + "seq = ANY(?) ORDER BY seq DESC", page).mapTo(Stored.class).list();
  }

  private static FindingQuery only(FindingQuery query, Set<FindingKind> kinds, FindingState state) {
    return new FindingQuery(kinds, Set.of(state), query.severity(), null, query.writer(), null);
  }

  private static List<Long> newest(
      Handle sql, FindingQuery query, String order, long before, int limit) {
    StringBuilder where = new StringBuilder("seq < ?");
    List<Object> values = new ArrayList<>(List.of(before));
    BiConsumer<String, Stream<String>> oneOf =
        (column, given) -> {
          List<String> allowed = given.toList();
          if (!allowed.isEmpty()) {
            where.append(" AND " + column + " IN (?" + ", ?".repeat(allowed.size() - 1) + ")");
            values.addAll(allowed);
          }
        };
    oneOf.accept("kind", query.kinds().stream().map(Json::word));
    oneOf.accept("state", query.states().stream().map(Json::word));
    oneOf.accept("severity", Stream.ofNullable(query.severity()).map(Json::word));
    oneOf.accept("table_name", Stream.ofNullable(query.table()));
    oneOf.accept("writer", Stream.ofNullable(query.writer()));
    oneOf.accept("erasure", Stream.ofNullable(query.erasure()));
    values.add(limit);
    String select = "SELECT seq FROM finding WHERE %s ORDER BY %sseq DESC LIMIT ?";
    return sql.select(select.formatted(where, order), values.toArray()).mapTo(Long.class).list();
  }

  static List<Stored> lapsed(Handle sql, Instant now) {
    return sql.select(SELECT + "lapses_at <= ?", now).mapTo(Stored.class).list();
  }

  static List<Stored> quiet(Handle sql, FindingKind kind, Instant since) {
    String query = SELECT + "kind = ? AND state IN ('open', 'acknowledged') AND reported_at < ?";
    return sql.select(query, Json.word(kind), since).mapTo(Stored.class).list();
  }

  static List<Stored> oneActiveOfEachKindAndPlace(Handle sql) {
    String latest =
        "SELECT MAX(seq) FROM finding WHERE state IN ('open', 'acknowledged') GROUP BY kind, table_name";
    return withNumbers(sql, sql.select(latest).mapTo(Long.class).list());
  }

  static List<Stored> newestInEachPlace(Handle sql, FindingKind kind) {
    String latest =
        "SELECT MAX(seq) FROM finding WHERE kind = ? AND state <> 'dismissed' GROUP BY table_name";
    return withNumbers(sql, sql.select(latest, Json.word(kind)).mapTo(Long.class).list());
  }

  private static List<Stored> withNumbers(Handle sql, List<Long> numbers) {
    return numbers.stream()
        .map(seq -> sql.select(SELECT + "seq = ?", seq).mapTo(Stored.class).one())
        .toList();
  }

  static List<String> activePlaces(Handle sql, FindingKind kind) {
    String query =
        "SELECT DISTINCT table_name FROM finding WHERE kind = ? AND state IN ('open', 'acknowledged')";
    return sql.select(query, Json.word(kind)).mapTo(String.class).list();
  }

  /** Leaves those of erasures, and those that a receiver has yet to hear the end of. */
  static void deleteResolved(Handle sql, FindingKind kind, Severity severity, Instant before) {
    sql.execute(
        "DELETE FROM finding WHERE kind = ? AND state = 'resolved' AND severity = ? AND reported_at < ? AND erasure IS NULL"
            + " AND NOT EXISTS (SELECT 1 FROM alert WHERE alert.finding = finding.id)",
        Json.word(kind),
        Json.word(severity),
        before);
  }

  static boolean hasEnded(Handle sql, String id) {
    String query = "SELECT id FROM ended_finding WHERE id = ?";
    return sql.select(query, id).mapTo(String.class).findOne().isPresent();
  }

  static void markEnded(Handle sql, String id) {
    if (!hasEnded(sql, id)) {
      sql.execute("INSERT INTO ended_finding (id) VALUES (?)", id);
    }
  }

  static void unmarkEnded(Handle sql, String id) {
    sql.execute("DELETE FROM ended_finding WHERE id = ?", id);
  }

  /** Changes only what is shown, so that it does not count as seen again. */
  static void reword(Handle sql, Finding finding) {
    sql.execute("UPDATE finding SET content = ? WHERE id = ?", Json.write(finding), finding.id());
  }

  static List<Findings.Count> countActive(Handle sql) {
    return sql.select(
            "SELECT kind, severity, state, COUNT(*) AS count FROM finding WHERE state IN ('open', 'acknowledged')"
                + " GROUP BY kind, severity, state")
        .mapTo(Findings.Count.class)
        .list();
  }

  static void save(Transaction transaction, Finding finding, boolean announced, boolean isNew) {
    Decision decision = finding.decision();
    transaction
        .sql()
        .createUpdate(
            isNew
                ? "INSERT INTO finding (id, kind, severity, state, table_name, writer, erasure, announced, lapses_at,"
                    + " reported_at, content) VALUES (:id, :kind, :severity, :state, :table, :writer, :erasure,"
                    + " :announced, :lapses, :now, :content)"
                : "UPDATE finding SET severity = :severity, state = :state, writer = :writer, announced = :announced,"
                    + " lapses_at = :lapses, reported_at = :now, content = :content WHERE id = :id")
        .bind("id", finding.id())
        .bind("kind", Json.word(finding.kind()))
        .bind("severity", Json.word(finding.severity()))
        .bind("state", Json.word(finding.state()))
        .bind("table", finding.table())
        .bind("writer", finding.writer())
        .bind("erasure", finding.erasure())
        .bind("announced", announced)
        .bindByType("lapses", decision == null ? null : decision.until(), Instant.class)
        .bind("now", transaction.now())
        .bind("content", Json.write(finding))
        .execute();
  }
}
