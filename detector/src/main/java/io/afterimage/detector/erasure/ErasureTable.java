package io.afterimage.detector.erasure;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.afterimage.core.Json;
import io.afterimage.detector.subject.KnownValue;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;
import org.jdbi.v3.core.statement.Query;

/** The SQL of the {@code erasure} table. */
public final class ErasureTable {
  private static final String WHOLE = "SELECT * FROM erasure WHERE ";

  /** All that the index is loaded from. It has no use for the content. */
  private static final String INDEXED =
      "SELECT seq, subject, stage, sweep, gathered, due, fingerprints, '' AS content FROM erasure WHERE ";

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Stored(
      int seq,
      String subject,
      Stage stage,
      int sweep,
      boolean gathered,
      long due,
      byte[] fingerprints,
      String content) {
    ErasureIndex.Entry entry() {
      return new ErasureIndex.Entry(seq, subject, stage, sweep, gathered, due);
    }

    Erasure erasure() {
      Erasure erasure =
          new Erasure(
              subject, Json.read(content, Erasure.Details.class), KnownValue.unpack(fingerprints));
      erasure.number = seq;
      erasure.stage = stage;
      erasure.sweep = sweep;
      erasure.gathered = gathered;
      erasure.due = due;
      return erasure;
    }
  }

  private ErasureTable() {}

  /** The erasure as this session sees it, without the changes of an edit that is still open. */
  public static Optional<Erasure> get(Handle sql, int number) {
    return between(sql, number, number).stream().findFirst();
  }

  public static List<Erasure> between(Handle sql, int first, int last) {
    return read(sql, "seq BETWEEN ? AND ?", first, last);
  }

  /** Those of them that exist, in the same order, by one query. */
  public static List<Erasure> inOrder(Handle sql, List<Integer> numbers) {
    Map<Integer, Erasure> found =
        Maps.uniqueIndex(getAll(sql, Set.copyOf(numbers)), Erasure::number);
    return numbers.stream().flatMap(number -> Stream.ofNullable(found.get(number))).toList();
  }

  static List<Erasure> getAll(Handle sql, Collection<Integer> numbers) {
    return erasures(sql.select(WHOLE + "seq = ANY(?)").bindArray(0, Integer.class, numbers));
  }

  /** The erasures not yet opened of people whose row this source has deleted. */
  static List<Erasure> leaving(Handle sql, int first, int last, String source) {
    // LIKE spares parsing those of other sources, of whom there may be a million.
    return read(
            sql,
            "seq BETWEEN ? AND ? AND stage = 'LEAVING' AND content LIKE ?",
            first,
            last,
            "%" + Json.write(source) + "%")
        .stream()
        .filter(erasure -> requireNonNull(erasure.details.deletion).source().equals(source))
        .toList();
  }

  private static List<Erasure> read(Handle sql, String condition, Object... values) {
    return erasures(sql.select(WHOLE + condition, values));
  }

  private static List<Erasure> erasures(Query query) {
    return query.mapTo(Stored.class).map(Stored::erasure).list();
  }

  /** The next page, in the order of their numbers. */
  static List<Stored> indexedAfter(Handle sql, int number) {
    return sql.select(INDEXED + "seq > ? ORDER BY seq LIMIT 5000", number)
        .mapTo(Stored.class)
        .list();
  }

  static List<Stored> indexed(Handle sql, Set<Integer> numbers) {
    return sql.select(INDEXED + "seq = ANY(?)")
        .bindArray(0, Integer.class, numbers)
        .mapTo(Stored.class)
        .list();
  }

  static void insert(Handle sql, List<Erasure> erasures) {
    write(
        sql,
        "INSERT INTO erasure (subject, stage, sweep, gathered, due, fingerprints, content, seq) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        erasures);
  }

  static void update(Handle sql, List<Erasure> erasures) {
    write(
        sql,
        "UPDATE erasure SET subject = ?, stage = ?, sweep = ?, gathered = ?, due = ?, fingerprints = ?, content = ? WHERE seq = ?",
        erasures);
  }

  static void delete(Handle sql, Set<Integer> numbers) {
    if (!numbers.isEmpty()) {
      try (PreparedBatch batch = sql.prepareBatch("DELETE FROM erasure WHERE seq = ?")) {
        numbers.forEach(number -> batch.add(number));
        batch.execute();
      }
    }
  }

  private static void write(Handle sql, String statement, List<Erasure> erasures) {
    if (erasures.isEmpty()) {
      return;
    }
    try (PreparedBatch batch = sql.prepareBatch(statement)) {
      for (Erasure erasure : erasures) {
        batch
            .bind(0, erasure.subject())
            .bind(1, erasure.stage.name())
            .bind(2, erasure.sweep)
            .bind(3, erasure.gathered)
            .bind(4, erasure.due)
            .bind(5, KnownValue.pack(erasure.values))
            .bind(6, Json.write(erasure.details))
            .bind(7, erasure.number)
            .add();
      }
      batch.execute();
    }
  }
}
