package io.afterimage.detector.casework;

import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import io.afterimage.tracker.Json;
import io.afterimage.tracker.store.Transaction;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/** The SQL of the {@code erasure_case} table. */
public final class CaseTable {
  private CaseTable() {}

  /** Empty for an imported erasure. */
  public static Optional<Case> get(Handle sql, int erasure) {
    return read(sql, "erasure = ?", erasure).stream().findFirst();
  }

  /** Those of these erasures that have one, by number. */
  public static Map<Integer, Case> getAll(Handle sql, List<Integer> erasures) {
    return Maps.uniqueIndex(
        read(sql, "erasure = ANY(?)", Ints.toArray(erasures)), one -> one.erasure);
  }

  static List<Case> due(Handle sql, long now, int limit) {
    return read(sql, "due <= ? ORDER BY due LIMIT ?", now, limit);
  }

  static List<Case> awaitingApproval(Handle sql, int after, int limit) {
    return read(
        sql,
        "awaits_approval = TRUE AND erasure > ? ORDER BY awaits_approval, erasure LIMIT ?",
        after,
        limit);
  }

  /** In the order of their release, which continues after {@code last}. */
  static List<Case> released(Handle sql, long since, int last, int limit) {
    return read(
        sql,
        "released >= ? AND (released > ? OR erasure > ?) ORDER BY released, erasure LIMIT ?",
        since,
        since,
        last,
        limit);
  }

  static int requestsSince(Handle sql, String requester, long since) {
    return sql.select(
            "SELECT count(*) FROM erasure_case WHERE requester = ? AND opened > ?",
            requester,
            since)
        .mapTo(Integer.class)
        .one();
  }

  static void hastenUnfinished(Transaction transaction) {
    transaction.sql().execute("UPDATE erasure_case SET due = 0 WHERE due < ?", Desk.NEVER);
  }

  static void insert(Transaction transaction, Case one) {
    transaction
        .sql()
        .execute(
            "INSERT INTO erasure_case (erasure, requester, opened, awaits_approval, released, due, content) VALUES (?, ?, ?, ?, ?, ?, ?)",
            one.erasure,
            one.requester,
            one.opened,
            one.awaitsApproval,
            one.released,
            one.due,
            Json.write(one));
  }

  static void update(Transaction transaction, Case one) {
    transaction
        .sql()
        .execute(
            "UPDATE erasure_case SET awaits_approval = ?, released = ?, due = ?, content = ? WHERE erasure = ?",
            one.awaitsApproval,
            one.released,
            one.due,
            Json.write(one),
            one.erasure);
  }

  private static List<Case> read(Handle sql, String condition, Object... values) {
    return sql.select(
            "SELECT content, erasure, requester, opened, awaits_approval, released, due FROM erasure_case WHERE "
                + condition,
            values)
        .map(
            (row, context) -> {
              Case one = Json.read(row.getString(1), Case.class);
              one.erasure = row.getInt(2);
              one.requester = row.getString(3);
              one.opened = row.getLong(4);
              one.awaitsApproval = row.getBoolean(5);
              one.released = row.getLong(6);
              one.due = row.getLong(7);
              return one;
            })
        .list();
  }
}
