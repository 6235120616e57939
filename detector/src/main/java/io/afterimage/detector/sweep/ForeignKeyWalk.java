package io.afterimage.detector.sweep;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.SetMultimap;
import io.afterimage.detector.subject.CellValues;
import io.afterimage.detector.subject.SubjectLink;
import io.afterimage.detector.subject.SubjectRowReader;
import io.afterimage.detector.subject.TableLayout;
import io.afterimage.detector.sweep.DependentRowSearch.Dependents;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.privacy.RowKeys;
import io.afterimage.tracker.source.TableReader;
import io.afterimage.tracker.source.TableReader.ForeignKey;
import io.afterimage.tracker.source.TableReader.Relation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Follows one source's foreign keys from people's rows to their children. Each step reads, at the
 * sweep's pace, the tables whose parents have gained rows. It never enters a table of people, or a
 * row that refers to another person of the same subject.
 */
final class ForeignKeyWalk {
  private static final int MOST_STEPS = 10;
  private static final int MOST_KEYS = 250_000;
  private static final int MOST_SHOWN = 5;

  /** An account, by the fingerprint of its key. */
  record Owner(long person, String subject, long key) {}

  /** A value to which a foreign key may lead. */
  private record ParentKey(TableName table, String column, @Nullable String value) {}

  private static final class Tally {
    final Set<ForeignKey> through = new LinkedHashSet<>();
    final List<String> rows = new ArrayList<>();
    long count;
  }

  private final ResidueSearch search;
  private final ChunkReader reader;
  private final RowKeys rowKeys;
  private final SetMultimap<Long, Owner> byKey;
  private final ListMultimap<TableName, Relation> tables = ArrayListMultimap.create();

  /** The foreign keys that no reference covers, by their own table and by their target. */
  private final ListMultimap<TableName, ForeignKey> parents = ArrayListMultimap.create();

  private final ListMultimap<TableName, ForeignKey> children = ArrayListMultimap.create();
  private final SetMultimap<TableName, String> subjectsIn = HashMultimap.create();
  private final SetMultimap<ParentKey, Owner> owners = HashMultimap.create(16, 1);
  private final Set<TableName> due = new LinkedHashSet<>();
  private final Map<TableName, Map<Long, Tally>> tallies = new LinkedHashMap<>();
  private final Set<NotChecked> notChecked = new LinkedHashSet<>();

  ForeignKeyWalk(
      ResidueSearch search, ChunkReader reader, RowKeys rowKeys, SetMultimap<Long, Owner> byKey) {
    this.search = search;
    this.reader = reader;
    this.rowKeys = rowKeys;
    this.byKey = byKey;
  }

  void run(SiteSessions sites, String source) {
    try {
      plan(sites.relations(source), sites.ask(source, TableReader::foreignKeys));
    } catch (UnreadableException e) {
      noteStop(source, e.reason());
    }
    for (int step = 0; step < MOST_STEPS; step++) {
      for (TableName table : List.copyOf(due)) {
        due.remove(table);
        read(table);
      }
    }
    due.forEach(
        table -> noteStop(table.toString(), "They go on for over " + MOST_STEPS + " steps."));
  }

  List<Dependents> found() {
    List<Dependents> found = new ArrayList<>();
    tallies.forEach(
        (table, people) ->
            people.forEach(
                (person, tally) ->
                    found.add(
                        new Dependents(
                            person,
                            table.toString(),
                            tally.through.stream().map(ForeignKey::column).distinct().toList(),
                            tally.through.stream()
                                .map(key -> key.target().toString())
                                .distinct()
                                .toList(),
                            tally.count,
                            tally.rows))));
    return found;
  }

  Set<NotChecked> notChecked() {
    return notChecked;
  }

  private void plan(List<Relation> relations, List<ForeignKey> keys) {
    Map<TableName, TableLayout> layouts = new LinkedHashMap<>();
    for (Relation relation : relations) {
      TableName table = relation.shape().name();
      TableLayout layout = search.layoutOf(relation);
      if (!layout.isIgnored()) {
        tables.put(table, relation);
        layouts.put(table, layout);
        layout.subjects().forEach(own -> subjectsIn.put(table, own.subject().name()));
      }
    }
    for (ForeignKey key : keys) {
      TableLayout child = layouts.get(key.table());
      if (child != null
          && !subjectsIn.containsKey(key.table())
          && child.links().stream()
              .noneMatch(
                  link ->
                      !link.isIndirect() && link.column() == child.table().indexOf(key.column()))) {
        parents.put(key.table(), key);
        children.put(key.target(), key);
      }
    }
    layouts.forEach(
        (table, layout) -> {
          if (children.containsKey(table)
              && (subjectsIn.containsKey(table) || !layout.links().isEmpty())) {
            due.add(table);
          }
        });
  }

  /** A table that is read again is counted afresh. */
  private void read(TableName table) {
    Map<Long, Tally> counted = new HashMap<>();
    tallies.put(table, counted);
    try {
      for (Relation relation : tables.get(table)) {
        TableLayout layout = search.layoutOf(relation);
        String cursor = null;
        do {
          cursor = reader.scan(relation, cursor, row -> visit(layout, row, counted)).next();
        } while (cursor != null);
      }
    } catch (UnreadableException e) {
      noteStop(table.toString(), e.reason());
    }
  }

  private void visit(TableLayout layout, Row row, Map<Long, Tally> counted) {
    Set<Owner> named = namedIn(layout, row);
    SetMultimap<Long, ForeignKey> through = LinkedHashMultimap.create();
    Set<Owner> all = new HashSet<>(named);
    for (ForeignKey key : parents.get(layout.table().name())) {
      for (Owner owner : ownersOfParent(key, layout, row)) {
        if (!namesAnother(layout, row, owner)) {
          all.add(owner);
          through.put(owner.person(), key);
          if (subjectsIn.containsKey(key.target())) {
            named.add(owner);
          }
        }
      }
    }
    all.stream()
        .filter(owner -> !namesAnother(layout, row, owner))
        .forEach(owner -> pass(layout, row, owner));
    // A row that refers to the person is the sweep's to report.
    named.forEach(owner -> through.removeAll(owner.person()));
    for (long person : through.keySet()) {
      Tally tally = counted.computeIfAbsent(person, unused -> new Tally());
      tally.through.addAll(through.get(person));
      if (tally.count++ < MOST_SHOWN) {
        rowKeys.of(layout.table(), row, layout.ownership()).ifPresent(tally.rows::add);
      }
    }
  }

  /** Whose own row it is; in any other table, to whom it refers by their key. */
  private Set<Owner> namedIn(TableLayout layout, Row row) {
    Set<Owner> named = new HashSet<>();
    for (SubjectRowReader own : layout.subjects()) {
      if (own.hasKey(row)) {
        named.addAll(byKey.get(own.keyFingerprint(row)));
      }
    }
    referencesIn(layout, row).values().forEach(key -> named.addAll(byKey.get(key)));
    return named;
  }

  private boolean namesAnother(TableLayout layout, Row row, Owner owner) {
    return referencesIn(layout, row).get(owner.subject()).stream()
            .anyMatch(key -> key != owner.key())
        || parents.get(layout.table().name()).stream()
            .filter(key -> subjectsIn.containsEntry(key.target(), owner.subject()))
            .filter(key -> valueOf(key.column(), layout, row) != null)
            .anyMatch(key -> !ownersOfParent(key, layout, row).contains(owner));
  }

  /** By subject, the fingerprints of the keys to which a row refers. None in a table of people. */
  private static SetMultimap<String, Long> referencesIn(TableLayout layout, Row row) {
    SetMultimap<String, Long> keys = HashMultimap.create();
    for (SubjectLink link : layout.links()) {
      if (layout.subjects().isEmpty() && !link.isIndirect()) {
        link.keys(row).stream()
            .filter(key -> !CellValues.namesNobody(link.subject(), key))
            .forEach(key -> keys.put(link.subject().name(), link.fingerprinter().fingerprint(key)));
      }
    }
    return keys;
  }

  private Set<Owner> ownersOfParent(ForeignKey key, TableLayout layout, Row row) {
    return owners.get(
        new ParentKey(key.target(), key.targetColumn(), valueOf(key.column(), layout, row)));
  }

  /** Lets the row's children be the owner's too. */
  private void pass(TableLayout layout, Row row, Owner owner) {
    for (ForeignKey key : children.get(layout.table().name())) {
      var parent =
          new ParentKey(key.target(), key.targetColumn(), valueOf(key.targetColumn(), layout, row));
      if (parent.value() == null || owners.containsEntry(parent, owner)) {
        continue;
      }
      if (owners.size() < MOST_KEYS) {
        owners.put(parent, owner);
        children.get(key.target()).forEach(child -> due.add(child.table()));
      } else {
        noteStop(
            layout.place(),
            "Over " + MOST_KEYS + " rows lead on. Look for fewer people at a time.");
      }
    }
  }

  private static @Nullable String valueOf(String column, TableLayout layout, Row row) {
    int index = layout.table().indexOf(column);
    return index < 0 ? null : row.text(index);
  }

  private void noteStop(String place, String why) {
    notChecked.add(
        new NotChecked(
            place,
            NotChecked.Kind.UNREAD,
            "Foreign keys were not followed any further in " + place + ". " + why));
  }
}
