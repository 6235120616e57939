package io.afterimage.detector.trace;

import io.afterimage.tracker.Json;
import io.afterimage.tracker.privacy.Keyring;
import io.afterimage.tracker.store.Channel;
import io.afterimage.tracker.store.Store;
import io.afterimage.tracker.store.Transaction;
import java.time.Instant;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jdbi.v3.core.Handle;

/** The SQL of the {@code trace} table. */
public final class TraceTable {
  /** The due time of a trace that waits to hear what living subjects share. */
  static final long AWAITS_SHARING = Long.MAX_VALUE - 1;

  private static final Channel<Begun> BEGUN = new Channel<>("traces", Begun.class);

  private record Begun(int erasure, String place) {}

  private final Keyring keyring;

  /** Every place that has had a trace since the start. */
  private final Set<String> places = ConcurrentHashMap.newKeySet();

  /** Likewise every erasure, so that judging the many who have none asks nothing. */
  private final BitSet erasures = new BitSet();

  public TraceTable(Store store, Keyring keyring) {
    this.keyring = keyring;
    erasures.or(
        store.read(
            sql ->
                sql.select("SELECT erasure FROM trace")
                    .mapTo(Integer.class)
                    .reduce(
                        new BitSet(),
                        (all, erasure) -> {
                          all.set(erasure);
                          return all;
                        })));
    places.addAll(
        store.read(
            sql -> sql.select("SELECT DISTINCT place FROM trace").mapTo(String.class).list()));
    store.fleet().follow(BEGUN, (sql, begun) -> note(begun));
  }

  public boolean mayHave(String place) {
    return places.contains(place);
  }

  public List<Trace> of(Handle sql, int erasure) {
    synchronized (erasures) {
      if (!erasures.get(erasure)) {
        return List.of();
      }
    }
    return read(sql, "erasure = ? ORDER BY place", erasure);
  }

  /** Those that are due and can be read again by key, or those that cannot. */
  public List<Trace> due(Handle sql, boolean scan, Instant now, int limit) {
    return places.isEmpty()
        ? List.of()
        : read(
            sql,
            "scan = ? AND due <= ? ORDER BY scan, due LIMIT ?",
            scan,
            now.toEpochMilli(),
            limit);
  }

  /** Those that a read of the whole place would serve, the most pressing first. */
  public List<Trace> awaitingScan(Handle sql, String place, int limit) {
    return read(sql, "place = ? AND scan = TRUE ORDER BY due LIMIT ?", place, limit);
  }

  /** Has an erasure's traces read again at once. */
  public void hasten(Transaction transaction, int erasure) {
    transaction.sql().execute("UPDATE trace SET due = 0 WHERE erasure = ?", erasure);
  }

  public void hasten(Transaction transaction, String place) {
    transaction.sql().execute("UPDATE trace SET due = 0 WHERE place = ?", place);
  }

  void hasten(Transaction transaction, int erasure, String place) {
    transaction
        .sql()
        .execute("UPDATE trace SET due = 0 WHERE erasure = ? AND place = ?", erasure, place);
  }

  public void hastenAll(Transaction transaction) {
    transaction.sql().execute("UPDATE trace SET due = 0");
  }

  public void sharingKnown(Transaction transaction) {
    for (boolean scan : List.of(false, true)) {
      transaction
          .sql()
          .execute("UPDATE trace SET due = 0 WHERE scan = ? AND due = ?", scan, AWAITS_SHARING);
    }
  }

  Optional<Trace> get(Handle sql, int erasure, String place) {
    return read(sql, "erasure = ? AND place = ?", erasure, place).stream().findFirst();
  }

  void save(Transaction transaction, Trace trace) {
    String place = trace.place().name();
    Object[] values = {
      trace.scan, trace.due, keyring.seal(Json.write(trace)), trace.erasure(), place
    };
    if (transaction
            .sql()
            .execute(
                "UPDATE trace SET scan = ?, due = ?, content = ? WHERE erasure = ? AND place = ?",
                values)
        == 0) {
      transaction
          .sql()
          .execute(
              "INSERT INTO trace (scan, due, content, erasure, place) VALUES (?, ?, ?, ?, ?)",
              values);
      Begun begun = new Begun(trace.erasure(), place);
      note(begun);
      transaction.tell(BEGUN, () -> begun);
    }
  }

  private void note(Begun trace) {
    places.add(trace.place());
    synchronized (erasures) {
      erasures.set(trace.erasure());
    }
  }

  void delete(Transaction transaction, Trace trace) {
    transaction
        .sql()
        .execute(
            "DELETE FROM trace WHERE erasure = ? AND place = ?",
            trace.erasure(),
            trace.place().name());
  }

  private List<Trace> read(Handle sql, String condition, Object... values) {
    return sql.select("SELECT content, due FROM trace WHERE " + condition, values)
        .map(
            (row, context) -> {
              Trace trace = Json.read(keyring.unseal(row.getString(1)), Trace.class);
              trace.due = row.getLong(2);
              return trace;
            })
        .list();
  }
}
