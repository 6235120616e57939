package io.afterimage.detector.sweep;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Sets;
import io.afterimage.core.Json;
import io.afterimage.core.job.Job;
import io.afterimage.core.job.JobContext;
import io.afterimage.core.state.Channel;
import io.afterimage.core.state.SettingTable;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.core.state.Transaction;
import io.afterimage.detector.erasure.MissedDeletionReporter;
import io.afterimage.detector.position.StreamPositions;
import io.afterimage.detector.subject.SubjectDeclarations;
import io.afterimage.detector.subject.TableLayout;
import io.afterimage.rules.ColumnName;
import io.afterimage.rules.Subject;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.change.Column;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.ownership.InheritedTables;
import io.afterimage.tracker.ownership.Rulebook;
import io.afterimage.tracker.source.Database;
import io.afterimage.tracker.source.TableInventory;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks that each subject's table, key and mark still exist, and that the table has not been under
 * another name in between: either way no erasure opens.
 */
public final class SubjectTableJob implements Job {
  private static final Logger LOG = LoggerFactory.getLogger(SubjectTableJob.class);

  /** It rests this many times as long as the listing took. */
  private static final int REST = 20;

  private static final Channel<Lookalikes> LOOKALIKES =
      new Channel<>("lookalikes", Lookalikes.class);

  /** A table that lost rows, and has the columns that a subject declares for its own. */
  private record Lookalike(TableName table, String subject, List<String> columns) {
    /** A migration may add or drop a column while the table has another name. */
    boolean mayHaveBecome(TableShape other) {
      List<String> others = namesOf(other);
      return others.containsAll(columns) || columns.containsAll(others);
    }
  }

  /** The look-alike tables that no listing of tables has followed yet. */
  private record Lookalikes(Set<Lookalike> unchecked) {}

  private final StateDatabase state;
  private final Rulebook rulebook;
  private final StreamPositions streams;
  private final InheritedTables inherited;
  private final MissedDeletionReporter missedDeletions;
  private final Set<TableName> heardOf = ConcurrentHashMap.newKeySet();
  private final AtomicLong lookalikes = new AtomicLong();

  public SubjectTableJob(
      StateDatabase state,
      Rulebook rulebook,
      StreamPositions streams,
      InheritedTables inherited,
      MissedDeletionReporter missedDeletions) {
    this.state = state;
    this.rulebook = rulebook;
    this.streams = streams;
    this.inherited = inherited;
    this.missedDeletions = missedDeletions;
  }

  /**
   * Hears of a delete, or of what may be a soft delete, in a table that is no subject's. It may be
   * a subject's table that was renamed.
   */
  public void onWrite(Transaction transaction, TableLayout layout) {
    TableShape table = layout.table();
    if (heardOf.contains(table.name()) || !heardOf.add(table.name())) {
      return;
    }
    transaction.afterRollback(() -> heardOf.remove(table.name()));
    for (Subject subject : layout.ownership().subjects().values()) {
      if (table.is(subject.table())) {
        missedDeletions.cannotNotice(
            transaction, subject, new ColumnName(subject.table(), subject.key()));
        transaction.afterCommit(() -> heardOf.remove(table.name()));
      } else if (SubjectDeclarations.mayBeIn(subject.table(), table.name().source())
          && SubjectDeclarations.identifyingColumns(subject)
              .allMatch(name -> table.indexOf(name) >= 0)) {
        Set<Lookalike> all = unchecked(transaction.sql());
        all.add(new Lookalike(table.name(), subject.name(), namesOf(table)));
        save(transaction, all);
        transaction.afterCommit(lookalikes::incrementAndGet);
      }
    }
  }

  /** Rises when the job should run early. */
  public long changes() {
    return lookalikes.get();
  }

  @Override
  public boolean run(JobContext context) {
    Stopwatch watch = Stopwatch.createStarted();
    streams.reachable().forEach(this::check);
    context.pause(watch.elapsed().multipliedBy(REST));
    return false;
  }

  private void check(String source, Database database) {
    List<Subject> subjects =
        rulebook.ownership().subjects().values().stream()
            .filter(subject -> SubjectDeclarations.mayBeIn(subject.table(), source))
            .toList();
    if (subjects.isEmpty()) {
      return;
    }
    // Before the listing, which says nothing of tables that came after it.
    Set<Lookalike> waiting = state.read(SubjectTableJob::unchecked);
    waiting.removeIf(one -> !one.table.source().equals(source));
    TableInventory inventory = new TableInventory(List.of(database));
    if (!inventory.failures().isEmpty()) {
      LOG.debug("Tables could not be listed: {}", inventory.failures());
      return;
    }
    List<TableShape> tables = List.copyOf(inventory.tables());
    inherited.learn(tables);
    Set<TableName> names = tables.stream().map(TableShape::name).collect(Collectors.toSet());
    heardOf.removeIf(name -> name.source().equals(source) && !names.contains(name));
    if (!waiting.isEmpty()) {
      state.update(
          transaction -> {
            waiting.stream()
                .filter(one -> !names.contains(one.table))
                .forEach(gone -> reportIfRenamedBack(transaction, gone, inventory));
            save(transaction, Sets.difference(unchecked(transaction.sql()), waiting));
          });
    }
    for (Subject subject : subjects) {
      SubjectDeclarations.missing(subject, source, tables).stream()
          .filter(column -> SubjectDeclarations.showsDeparture(subject, column))
          .findFirst()
          .ifPresent(
              column ->
                  state.update(
                      transaction -> missedDeletions.cannotNotice(transaction, subject, column)));
    }
  }

  private void reportIfRenamedBack(Transaction transaction, Lookalike gone, TableInventory now) {
    Subject subject = rulebook.ownership().subjects().get(gone.subject);
    if (subject != null && now.matching(subject.table()).stream().anyMatch(gone::mayHaveBecome)) {
      missedDeletions.mayHaveBeenRenamed(transaction, subject, gone.table);
    }
  }

  private static Set<Lookalike> unchecked(Handle sql) {
    return new HashSet<>(
        SettingTable.get(sql, LOOKALIKES).map(Lookalikes::unchecked).orElse(Set.of()));
  }

  private static void save(Transaction transaction, Set<Lookalike> unchecked) {
    SettingTable.put(transaction, LOOKALIKES.name(), Json.write(new Lookalikes(unchecked)));
  }

  private static List<String> namesOf(TableShape table) {
    return table.columns().stream().map(Column::name).toList();
  }
}
