package io.afterimage.detector.request;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.core.Problem;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.detector.subject.SubjectDeclarations;
import io.afterimage.detector.subject.SubjectFingerprinter;
import io.afterimage.detector.subject.SubjectLink;
import io.afterimage.detector.subject.SubjectRowReader;
import io.afterimage.detector.subject.TableLayout;
import io.afterimage.detector.subject.TableLayouts;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.change.Column;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.ownership.Rulebook;
import io.afterimage.tracker.source.Database;
import io.afterimage.tracker.source.TableReader;
import io.afterimage.tracker.stream.StreamStatus;
import io.afterimage.tracker.stream.StreamStatuses;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a person's rows when the API opens their erasure, before any clean-up has touched them. */
public final class LiveRowReader {
  private static final Logger LOG = LoggerFactory.getLogger(LiveRowReader.class);

  /** The column may have no index, and then the server reads the whole table in one query. */
  private static final int MOST_COUNTED_ROWS = 1_000_000;

  private static final int SAMPLED_ROWS = 10;

  private interface Visitor {
    void visit(String source, TableReader tables) throws SQLException;
  }

  private final StateDatabase state;
  private final Rulebook rulebook;
  private final Map<String, Database> databases;
  private final StreamStatuses statuses;
  private final TableLayouts layouts;
  private final SubjectFingerprinter fingerprinter;

  public LiveRowReader(
      StateDatabase state,
      Rulebook rulebook,
      Map<String, Database> databases,
      StreamStatuses statuses,
      TableLayouts layouts,
      SubjectFingerprinter fingerprinter) {
    this.state = state;
    this.rulebook = rulebook;
    this.databases = databases;
    this.statuses = statuses;
    this.layouts = layouts;
    this.fingerprinter = fingerprinter;
  }

  /** What cannot be read now is left to the stream and the first sweep. */
  void read(CheckedRequest checked) {
    boolean all = visit(checked.subject, (source, tables) -> read(checked, source, tables));
    checked.ownTableRead &= all;
  }

  /**
   * By table and column, how many rows have this key. A table is left out if it is large, cannot be
   * read, or is reached after {@code until}, which is a {@link System#nanoTime}.
   */
  Map<String, Long> count(Subject subject, String key, long until) {
    Map<String, Long> counts = new TreeMap<>();
    visit(
        source -> System.nanoTime() - until < 0 && SubjectDeclarations.mayHoldKeys(subject, source),
        (source, tables) -> counts.putAll(count(tables, subject, key, until)));
    return counts;
  }

  private Map<String, Long> count(TableReader tables, Subject subject, String key, long until)
      throws SQLException {
    Map<String, Long> counts = new HashMap<>();
    Set<String> skipped = new HashSet<>();
    for (TableReader.Relation relation : tables.relations()) {
      TableLayout layout = layouts.of(relation.shape(), rulebook.ownership());
      for (var holder : keyColumns(layout, subject).entrySet()) {
        Column column = relation.shape().columns().get(holder.getKey());
        String name = layout.place() + "." + column.name();
        if (relation.unreadable() != null
            || relation.estimatedRows() > MOST_COUNTED_ROWS
            || System.nanoTime() - until > 0
            || holdsArrays(tables, relation, holder.getKey())) {
          skipped.add(name);
          continue;
        }
        counts.putIfAbsent(name, 0L);
        tables.find(
            relation,
            List.of(column.name()),
            List.of(List.of(key)),
            row -> counts.merge(name, holder.getValue().test(row) ? 1L : 0L, Long::sum));
      }
    }
    counts.keySet().removeAll(skipped);
    return counts;
  }

  /** No array equals a key, so a look-up would count none. */
  private static boolean holdsArrays(TableReader tables, TableReader.Relation relation, int column)
      throws SQLException {
    List<Row> rows = new ArrayList<>();
    tables.sample(relation, SAMPLED_ROWS, rows::add);
    return rows.stream().anyMatch(row -> row.get(column) instanceof List);
  }

  /** The columns that hold the subject's key, and the rows in which they do. */
  private static Map<Integer, Predicate<Row>> keyColumns(TableLayout layout, Subject subject) {
    Map<Integer, Predicate<Row>> columns = new HashMap<>();
    layout.subjects().stream()
        .filter(own -> own.subject().name().equals(subject.name()))
        .forEach(own -> columns.put(own.keyColumn(), own::isPerson));
    layout.links().stream()
        .filter(link -> link.subject().name().equals(subject.name()) && !link.isIndirect())
        .forEach(
            link -> columns.merge(link.column(), row -> !link.keys(row).isEmpty(), Predicate::or));
    return columns;
  }

  /** False also if the subject's table cannot be looked at now. */
  boolean hasNumericKey(Subject subject) {
    Set<Column.Type> types = EnumSet.noneOf(Column.Type.class);
    Visitor addKeyTypes =
        (source, tables) -> {
          for (TableReader.Relation relation : tables.relations()) {
            TableShape shape = relation.shape();
            int key = shape.indexOf(subject.key());
            if (key >= 0 && subject.table().matches(shape.name())) {
              types.add(shape.columns().get(key).type());
            }
          }
        };
    return visit(subject, addKeyTypes) && types.equals(Set.of(Column.Type.NUMBER));
  }

  /** Returns whether every source that may hold the subject's table could be read. */
  @CanIgnoreReturnValue
  private boolean visit(Subject subject, Visitor visitor) {
    return visit(source -> SubjectDeclarations.mayBeIn(subject.table(), source), visitor);
  }

  @CanIgnoreReturnValue
  private boolean visit(Predicate<String> wanted, Visitor visitor) {
    boolean all = true;
    for (StreamStatus source : statuses.all()) {
      if (!wanted.test(source.name())) {
        continue;
      }
      if (source.isDown()) {
        all = false;
        continue;
      }
      Database database = requireNonNull(databases.get(source.name()));
      try (TableReader tables = database.openTables(null)) {
        visitor.visit(source.name(), tables);
      } catch (SQLException | Problem e) {
        all = false;
        String why = database.explain(e);
        LOG.warn("Source {}: a subject's table could not be read now. {}", source.name(), why);
      }
    }
    return all;
  }

  private void read(CheckedRequest checked, String source, TableReader tables) throws SQLException {
    List<TableReader.ForeignKey> foreignKeys = tables.foreignKeys();
    layouts.saveForeignKeys(state, source, foreignKeys);
    String subject = checked.subject.name();
    List<List<String>> key = List.of(List.of(requireNonNull(checked.key)));
    for (TableReader.Relation relation : tables.relations()) {
      if (relation.unreadable() != null) {
        continue;
      }
      TableLayout layout = layouts.of(relation.shape(), rulebook.ownership());
      for (SubjectRowReader rows : layout.subjects()) {
        if (rows.subject().name().equals(subject)) {
          checked.ownTableRead = true;
          tables.find(
              relation,
              List.of(layout.nameOf(rows.keyColumn())),
              key,
              row -> {
                checked.isPerson = rows.isPerson(row);
                // The database's spelling of the key is the one that other rows hold.
                checked.key = rows.key(row);
                checked.ownRow = rows.known(row);
                checked.ownRowMarked = rows.isMarked(row);
              });
        }
      }
      for (SubjectLink link : layout.links()) {
        String column = layout.nameOf(link.column());
        // A foreign key's cascade may remove these rows without a word in the log.
        if (link.subject().name().equals(subject)
            && !link.isIndirect()
            && !link.identifiers().isEmpty()
            && foreignKeys.stream()
                .anyMatch(
                    foreign ->
                        foreign.table().equals(relation.shape().name())
                            && foreign.column().equals(column))) {
          tables.find(
              relation,
              List.of(column),
              key,
              row -> {
                if (!link.keys(row).isEmpty()) {
                  checked.values.addAll(link.known(row, fingerprinter));
                }
              });
        }
      }
    }
  }
}
