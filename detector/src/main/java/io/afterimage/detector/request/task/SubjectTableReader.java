package io.afterimage.detector.request.task;

import com.google.common.collect.Maps;
import io.afterimage.detector.position.StreamPositions;
import io.afterimage.detector.position.StreamTimes;
import io.afterimage.detector.subject.SubjectDeclarations;
import io.afterimage.detector.subject.SubjectLink;
import io.afterimage.detector.subject.SubjectRowReader;
import io.afterimage.detector.subject.TableLayouts;
import io.afterimage.rules.ColumnName;
import io.afterimage.rules.NamePattern;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.ownership.Rulebook;
import io.afterimage.tracker.source.Database;
import io.afterimage.tracker.source.SweepOnly;
import io.afterimage.tracker.source.TableReader;
import java.sql.SQLException;
import java.time.Clock;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads a subject's own table, and its closed accounts, on the primary. Call it outside any
 * transaction.
 */
public final class SubjectTableReader {
  private static final Logger LOG = LoggerFactory.getLogger(SubjectTableReader.class);

  /** A subject's table, or one of its partitions. {@code streamed} is false under sweep_only. */
  record Part(
      TableReader tables, TableReader.Relation relation, SubjectRowReader rows, boolean streamed) {}

  interface Visitor {
    void visit(Part part) throws SQLException;
  }

  private interface RelationVisitor {
    /** Returns false if the relation lacks the columns to read. */
    boolean read(Database database, TableReader tables, TableReader.Relation relation)
        throws SQLException;
  }

  /** What a look at the table as a whole has shown. */
  public enum Content {
    ROWS,
    EMPTY,
    UNREAD
  }

  private final Rulebook rulebook;
  private final Map<String, Database> databases;
  private final StreamPositions streams;
  private final StreamTimes times;
  private final TableLayouts layouts;

  public SubjectTableReader(
      Rulebook rulebook,
      Map<String, Database> databases,
      StreamPositions streams,
      TableLayouts layouts,
      Clock clock) {
    this.rulebook = rulebook;
    this.databases = databases;
    this.streams = streams;
    this.times = new StreamTimes(streams, clock);
    this.layouts = layouts;
  }

  /** Up to which time, in epoch milliseconds, the streams have shown the writes to the table. */
  public long shownUpTo(Subject subject) {
    return sourcesOf(subject.table()).keySet().stream().mapToLong(times::shownUpTo).min().orElse(0);
  }

  public Content contentOf(Subject subject) {
    AtomicBoolean found = new AtomicBoolean();
    boolean read =
        visit(
            subject,
            part -> {
              if (!found.get()) {
                part.tables().sample(part.relation(), 1, row -> found.set(true));
              }
            });
    return found.get() ? Content.ROWS : read ? Content.EMPTY : Content.UNREAD;
  }

  /** Whether its source has anything under sweep_only. {@link Part#streamed} is exact. */
  boolean mayBeUnstreamed(Subject subject) {
    return sourcesOf(subject.table()).values().stream()
        .anyMatch(one -> !one.config().sweepOnly().equals(SweepOnly.NONE));
  }

  /** Returns whether the subject's table was found, and read wherever it may be. */
  boolean visit(Subject subject, Visitor visitor) {
    return forEachRelation(
        subject.table(),
        (database, tables, relation) -> {
          SubjectRowReader rows =
              layouts.of(relation.shape(), rulebook.ownership()).subjects().stream()
                  .filter(reader -> reader.subject().name().equals(subject.name()))
                  .findFirst()
                  .orElse(null);
          if (rows != null) {
            boolean streamed = !database.config().sweepOnly().covers(relation.shape().name());
            visitor.visit(new Part(tables, relation, rows, streamed));
          }
          return rows != null;
        });
  }

  /** The fingerprints of the keys that a table of closed accounts lists. Empty if it is unread. */
  Optional<Set<Long>> closedAmong(Subject subject, ColumnName column, List<List<String>> keys) {
    Set<Long> closed = new HashSet<>();
    boolean read =
        forEachRelation(
            column.table(),
            (database, tables, relation) -> {
              SubjectLink link =
                  layouts.of(relation.shape(), rulebook.ownership()).tombstones().stream()
                      .filter(one -> one.subject().name().equals(subject.name()))
                      .findFirst()
                      .orElse(null);
              if (link != null) {
                tables.find(
                    relation,
                    List.of(relation.shape().columns().get(link.column()).name()),
                    keys,
                    row ->
                        link.keys(row)
                            .forEach(key -> closed.add(link.fingerprinter().fingerprint(key))));
              }
              return link != null;
            });
    return read ? Optional.of(closed) : Optional.empty();
  }

  private boolean forEachRelation(NamePattern table, RelationVisitor visitor) {
    boolean found = false;
    for (String source : sourcesOf(table).keySet()) {
      Database database = streams.reachable().get(source);
      if (database == null) {
        return false;
      }
      try (TableReader tables = database.openTables(null)) {
        for (TableReader.Relation relation : tables.relations()) {
          if (relation.shape().is(table)) {
            if (relation.unreadable() != null || !visitor.read(database, tables, relation)) {
              return false;
            }
            found = true;
          }
        }
      } catch (SQLException | RuntimeException e) {
        LOG.warn(
            "Source {}: a subject's table could not be read now. {}", source, database.explain(e));
        return false;
      }
    }
    return found;
  }

  private Map<String, Database> sourcesOf(NamePattern table) {
    return Maps.filterKeys(databases, name -> SubjectDeclarations.mayBeIn(table, name));
  }
}
