package io.afterimage.detector.reference;

import com.google.common.hash.Hashing;
import io.afterimage.core.Json;
import io.afterimage.core.state.SettingTable;
import io.afterimage.core.state.Transaction;
import io.afterimage.detector.subject.ColumnRulings;
import io.afterimage.detector.subject.KeyForm;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.change.BatchListener;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.ChangeBatch;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.change.TableShape;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jdbi.v3.core.Handle;

/**
 * Counts the columns that hold a person's key in the rows that come or go in the same transaction
 * as that person's own row. It looks at a few transactions of each subject, and stores only counts.
 */
public final class OwnTransactions implements BatchListener {
  private static final int ALLOWANCE = 32;
  private static final Duration REFILL_EVERY = Duration.ofMinutes(10);
  private static final int MOST_CHANGES = 500;
  private static final int MOST_TABLES = 500;

  /** Of the transactions that touched a table, how many had the person's key in one column. */
  record Counts(int transactions, int withKey) {
    static final Counts NONE = new Counts(0, 0);

    boolean areUsual(int fewest) {
      return withKey >= fewest && withKey * 4 >= transactions * 3;
    }

    String describe() {
      return "it held the person's key in %d of the %d transactions that added or deleted a person and touched this table"
          .formatted(withKey, transactions);
    }
  }

  /** What has been seen for one subject, by table and by {@code table.column}. */
  record Seen(Map<String, Integer> transactions, Map<String, Integer> withKey) {
    Counts of(TableShape table, String column) {
      return new Counts(
          transactions.getOrDefault(table.toString(), 0),
          withKey.getOrDefault(table + "." + column, 0));
    }
  }

  /** By subject, and for sign-ups apart from deletions, which are far fewer. */
  private final Map<List<?>, Integer> spent = new HashMap<>();

  private Instant refilled = Instant.EPOCH;

  static Seen load(Handle sql, Subject subject) {
    return SettingTable.get(sql, settingOf(subject))
        .map(json -> Json.read(json, Seen.class))
        .orElseGet(() -> new Seen(new TreeMap<>(), new TreeMap<>()));
  }

  @Override
  public void onBatch(ChangeBatch batch, Transaction transaction) {
    if (transaction.now().isAfter(refilled.plus(REFILL_EVERY))) {
      refilled = transaction.now();
      spent.clear();
    }
    List<Change> changes = batch.changes();
    int from = 0;
    for (int to = 1; to <= changes.size(); to++) {
      if (to == changes.size()
          || changes.get(to).transaction() != changes.get(from).transaction()) {
        if (to - from > 1 && to - from <= MOST_CHANGES && spansTables(changes, from, to)) {
          for (Subject subject : batch.ownership().subjects().values()) {
            count(subject, changes.subList(from, to), transaction);
          }
        }
        from = to;
      }
    }
  }

  @SuppressWarnings("ReferenceEquality") // A shape stays one instance until its table is altered.
  private static boolean spansTables(List<Change> changes, int from, int to) {
    for (int at = from + 1; at < to; at++) {
      if (changes.get(at).table() != changes.get(from).table()) {
        return true;
      }
    }
    return false;
  }

  private void count(Subject subject, List<Change> changes, Transaction transaction) {
    List<Change> own = new ArrayList<>(0);
    for (Change change : changes) {
      if ((change.before() == null) != (change.after() == null)
          && subject.table().text().equalsIgnoreCase(change.table().toString())) {
        own.add(change);
      }
    }
    // Among many people's rows, a small number equals somebody's key by chance.
    if (own.size() != 1) {
      return;
    }
    boolean leaves = own.get(0).after() == null;
    int keyColumn = own.get(0).table().indexOf(subject.key());
    Row person = Objects.requireNonNull(leaves ? own.get(0).before() : own.get(0).after());
    Object key = keyColumn < 0 ? null : person.get(keyColumn);
    if (key == null || spent.merge(List.of(subject.name(), leaves), 1, Integer::sum) > ALLOWANCE) {
      return;
    }
    Set<String> tables = new HashSet<>();
    Set<String> columns = new HashSet<>();
    Seen seen = load(transaction.sql(), subject);
    for (Change change : changes) {
      String table = change.table().toString();
      if (!subject.table().matches(table)
          && (seen.transactions.size() < MOST_TABLES || seen.transactions.containsKey(table))) {
        tables.add(table);
        columns.addAll(columnsWith(SampledSubjectKeys.plain(key), change, leaves));
      }
    }
    tables.forEach(table -> seen.transactions.merge(table, 1, Integer::sum));
    columns.forEach(column -> seen.withKey.merge(column, 1, Integer::sum));
    SettingTable.put(transaction, settingOf(subject), Json.write(seen));
  }

  /** The columns from which the change takes the key, or into which it puts it. */
  private static List<String> columnsWith(Object key, Change change, boolean leaves) {
    Row with = leaves ? change.before() : change.after();
    Row without = leaves ? change.after() : change.before();
    List<String> columns = new ArrayList<>(0);
    for (int i = 0; with != null && i < with.size(); i++) {
      Object value = with.get(i);
      if (value != null
          && KeyForm.ANY.admits(value)
          && SampledSubjectKeys.plain(value).equals(key)
          && (without == null || change.wrote(i))) {
        columns.add(change.table() + "." + change.table().columns().get(i).name());
      }
    }
    return columns;
  }

  private static String settingOf(Subject subject) {
    return "own transactions " + Hashing.sha256().hashUnencodedChars(ColumnRulings.idOf(subject));
  }
}
