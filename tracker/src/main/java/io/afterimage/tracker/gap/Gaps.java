package io.afterimage.tracker.gap;

import static java.time.temporal.ChronoUnit.SECONDS;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.core.Json;
import io.afterimage.core.state.Transaction;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.finding.Finding;
import io.afterimage.tracker.finding.FindingKind;
import io.afterimage.tracker.finding.Findings;
import io.afterimage.tracker.finding.Severity;
import io.afterimage.tracker.finding.Sighting;
import io.afterimage.tracker.source.GapCause;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** The record of what could not be seen. Each gap has a {@code coverage_gap} finding. */
public final class Gaps {
  /** A moment in a source's log; the position is null where it is not known. */
  public record LogPoint(Instant time, @Nullable Position position) {}

  record Stored(long seq, Gap gap) {}

  /** Misses of one cause that follow each other this closely are one gap. */
  private static final Duration JOINED_WITHIN = Duration.ofMinutes(10);

  private static final Duration KEPT = Duration.ofDays(365);
  private static final Duration KEPT_OF_DROPPED_TABLE = Duration.ofMinutes(30);

  private final Findings findings;
  private final List<BiConsumer<Transaction, Gap>> listeners = new CopyOnWriteArrayList<>();

  public Gaps(Findings findings) {
    this.findings = findings;
  }

  /**
   * The listener gets each gap that opens, grows or ends, within the transaction. Listeners must
   * not depend on the order in which they run.
   */
  public void addListener(BiConsumer<Transaction, Gap> listener) {
    listeners.add(listener);
  }

  /** Records writes that are lost for good. The finding stays until it is resolved or quiet. */
  public void recordMissed(
      Transaction transaction,
      String source,
      GapCause cause,
      LogPoint from,
      @Nullable Position to) {
    Stored recent =
        recentlyEnded(transaction, source, cause).stream()
            .filter(
                stored ->
                    stored
                        .gap()
                        .finding()
                        .equals(missedFinding(source, cause, stored.gap().from())))
            .findFirst()
            .orElse(null);
    if (recent == null) {
      Gap gap = report(transaction, source, cause, from, missed(cause, from.time()));
      insert(transaction, gap.ended(transaction.now(), to));
    } else {
      LogPoint start = new LogPoint(recent.gap().from(), recent.gap().fromPosition());
      report(transaction, source, cause, start, missed(cause, start.time()));
      end(transaction, recent, to);
    }
  }

  /** Scratch tables leave thousands of lesser gaps, so those are looked up by their finding. */
  private static List<Stored> recentlyEnded(
      Transaction transaction, String source, GapCause cause) {
    Instant since = transaction.now().minus(JOINED_WITHIN);
    String recent = "source = ? AND ended_at >= ?";
    return cause.severity() == Severity.CRITICAL
        ? read(transaction.sql(), recent, source, since)
        : read(
            transaction.sql(),
            recent + " AND finding = ?",
            source,
            since,
            missedFinding(source, cause, since));
  }

  private static String missedFinding(String source, GapCause cause, Instant from) {
    return Sighting.idOf(FindingKind.COVERAGE_GAP, placeOf(source, cause), missed(cause, from));
  }

  /** Each lost stretch of the log pages by itself, whatever was decided about the one before. */
  private static String missed(GapCause cause, Instant from) {
    String span = cause.severity() == Severity.CRITICAL ? " " + from.getEpochSecond() : "";
    return "missed " + cause.cause() + span;
  }

  /**
   * Opens a gap for each new cause, and ends those whose cause is no longer listed.
   *
   * @param since when the source was last known to be free of the new causes
   */
  public void recordOngoing(
      Transaction transaction,
      String source,
      List<GapCause> causes,
      LogPoint since,
      Position head) {
    Map<String, Stored> open = new HashMap<>();
    read(transaction.sql(), "source = ? AND ended_at IS NULL", source)
        .forEach(stored -> open.put(stored.gap().finding(), stored));
    Set<String> listed = new HashSet<>();
    for (GapCause cause : causes) {
      String id = lastingFinding(placeOf(source, cause), cause.cause());
      if (listed.add(id) && open.remove(id) == null) {
        insert(transaction, report(transaction, source, cause, since, cause.cause()));
      }
    }
    for (Stored over : open.values()) {
      end(transaction, over, head);
      findings.resolve(transaction, over.gap().finding(), "The writes are seen again.");
    }
  }

  /** Ends the gaps of a source that is no longer configured. */
  public void endAllOf(Transaction transaction, String source) {
    for (Stored over : read(transaction.sql(), "source = ? AND ended_at IS NULL", source)) {
      end(transaction, over, null);
      findings.resolve(transaction, over.gap().finding(), "The source is no longer watched.");
    }
  }

  /** Whether the finding is that of a gap that is ongoing. */
  public boolean isOngoing(Handle sql, Finding finding) {
    return !read(
            sql, "source = ? AND ended_at IS NULL AND finding = ?", finding.source(), finding.id())
        .isEmpty();
  }

  /** Deletes the gaps that ended long ago, and far sooner those of tables that are gone. */
  public void prune(Transaction transaction, String source, Predicate<String> isGone) {
    Handle sql = transaction.sql();
    sql.execute(
        "DELETE FROM gap WHERE source = ? AND ended_at < ?", source, transaction.now().minus(KEPT));
    Instant before = transaction.now().minus(KEPT_OF_DROPPED_TABLE);
    for (Stored old : read(sql, "source = ? AND ended_at < ?", source, before)) {
      if (old.gap().table() != null && isGone.test(old.gap().table())) {
        sql.execute("DELETE FROM gap WHERE seq = ?", old.seq());
      }
    }
  }

  /** Gaps of all sources that are ongoing, or ended at or after the given time; newest first. */
  public List<Gap> since(Handle sql, Instant time) {
    return read(sql, "(ended_at IS NULL OR ended_at >= ?)", time).stream()
        .map(Stored::gap)
        .toList();
  }

  /** The newest of the ongoing gaps of all sources. */
  public List<Gap> ongoing(Handle sql, int limit) {
    return sql.select(
            "SELECT content FROM gap WHERE ended_at IS NULL ORDER BY seq DESC LIMIT ?", limit)
        .map(row -> Json.read(row.getColumn(1, String.class), Gap.class))
        .list();
  }

  /** By source, the ongoing gaps and then the latest others, worded for people to read. */
  public ListMultimap<String, Gap> latest(Handle sql, int limit) {
    String query =
        """
        SELECT content FROM (
          SELECT content, ROW_NUMBER() OVER (
            PARTITION BY source ORDER BY CASE WHEN ended_at IS NULL THEN 0 ELSE 1 END, seq DESC) AS place
          FROM gap) ranked
        WHERE place <= ? ORDER BY place
        """;
    List<String> stored = sql.select(query, limit).mapTo(String.class).list();
    return Multimaps.index(
        Lists.transform(stored, json -> worded(Json.read(json, Gap.class))), Gap::source);
  }

  /** A gap of missed writes was over when it was recorded, and is worded so already. */
  private static Gap worded(Gap gap) {
    String place = Objects.toString(gap.table(), gap.source());
    boolean lasted = gap.finding().equals(lastingFinding(place, gap.cause()));
    return lasted && gap.to() != null ? gap.inPastTense() : gap;
  }

  private static String lastingFinding(String place, String cause) {
    return Sighting.idOf(FindingKind.COVERAGE_GAP, place, cause);
  }

  @CanIgnoreReturnValue
  private Gap report(
      Transaction transaction, String source, GapCause gap, LogPoint from, String about) {
    Sighting sighting =
        new Sighting(FindingKind.COVERAGE_GAP, placeOf(source, gap), about)
            .severity(gap.severity())
            .says(gap.detail(), gap.fix());
    if (gap.severity() == Severity.CRITICAL) {
      String missed =
          "Writes to source %s were missed, from about %s to %s. "
              .formatted(
                  source, from.time().truncatedTo(SECONDS), transaction.now().truncatedTo(SECONDS));
      sighting.at(from.time()).at(transaction.now()).says(missed + gap.detail(), gap.fix());
    }
    findings.report(transaction, sighting);
    return new Gap(
        source,
        gap.cause(),
        gap.severity(),
        Objects.toString(gap.table(), null),
        gap.detail(),
        gap.fix(),
        from.time(),
        null,
        from.position(),
        null,
        sighting.id(),
        null);
  }

  private static String placeOf(String source, GapCause gap) {
    return Objects.toString(gap.table(), source);
  }

  private void insert(Transaction transaction, Gap gap) {
    transaction
        .sql()
        .createUpdate("INSERT INTO gap (source, finding, ended_at, content) VALUES (?, ?, ?, ?)")
        .bind(0, gap.source())
        .bind(1, gap.finding())
        .bindByType(2, gap.to(), Instant.class)
        .bind(3, Json.write(gap))
        .execute();
    listeners.forEach(listener -> listener.accept(transaction, gap));
  }

  private void end(Transaction transaction, Stored stored, @Nullable Position position) {
    Gap gap = stored.gap().ended(transaction.now(), position);
    String update = "UPDATE gap SET ended_at = ?, content = ? WHERE seq = ?";
    transaction.sql().execute(update, transaction.now(), Json.write(gap), stored.seq());
    listeners.forEach(listener -> listener.accept(transaction, gap));
  }

  private static List<Stored> read(Handle sql, String condition, Object... values) {
    String query = "SELECT seq, content AS gap FROM gap WHERE " + condition + " ORDER BY seq DESC";
    return sql.select(query, values).mapTo(Stored.class).list();
  }
}
