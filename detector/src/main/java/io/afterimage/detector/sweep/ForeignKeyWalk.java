package io.afterimage.detector.sweep;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashBasedTable;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Table;
import io.afterimage.detector.subject.CellValues;
import io.afterimage.detector.subject.SubjectLink;
import io.afterimage.detector.subject.SubjectRowReader;
import io.afterimage.detector.subject.TableLayout;
import io.afterimage.detector.sweep.DependentRowSearch.Dependents;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.privacy.RowKeys;
import io.afterimage.tracker.source.TableReader;
import io.afterimage.tracker.source.TableReader.KeyConstraint;
import io.afterimage.tracker.source.TableReader.Relation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Follows one source's foreign keys from people's rows to their children. Each step reads, at the
 * sweep's pace, the tables whose parents have gained rows. It never enters a table of people. A row
 * that refers to another person of the same subject is shared, and so is all that only it leads to.
 */
final class ForeignKeyWalk {
  private static final int MOST_STEPS = 10;
  private static final int MOST_KEYS = 250_000;
  private static final int MOST_SHOWN = 5;

  /** An account, by the fingerprint of its key. */
  record Owner(long person, String subject, long key) {}

  /** The values to which a foreign key may lead. */
  private record ParentKey(TableName table, List<String> columns, List<String> values) {
    /** Empty if one of the row's {@code columns} is null, since the key then leads nowhere. */
    static Optional<ParentKey> of(
        KeyConstraint key, List<String> columns, TableLayout layout, Row row) {
      List<String> values = new ArrayList<>(columns.size());
      for (String column : columns) {
        int index = layout.table().indexOf(column);
        String value = index < 0 ? null : row.text(index);
        if (value == null) {
          return Optional.empty();
        }
        values.add(value);
      }
      return Optional.of(new ParentKey(key.target(), key.targetColumns(), values));
    }
  }

  private record Claim(long person, boolean shared) {}

  private static final class Tally {
    final Set<KeyConstraint> through = new LinkedHashSet<>();
    final List<String> rows = new ArrayList<>();
    long count;
  }

  private final ResidueSearch search;
  private final ChunkReader reader;
  private final RowKeys rowKeys;
  private final SetMultimap<Long, Owner> byKey;
  private final ListMultimap<TableName, Relation> tables = ArrayListMultimap.create();

  /** The foreign keys that no reference covers, by their own table and by their target. */
  private final ListMultimap<TableName, KeyConstraint> parents = ArrayListMultimap.create();

  private final ListMultimap<TableName, KeyConstraint> children = ArrayListMultimap.create();
  private final SetMultimap<TableName, String> subjectsIn = HashMultimap.create();

  /** Whose each parent row is, and whether it is theirs alone. */
  private final Table<ParentKey, Owner, Boolean> owners = HashBasedTable.create(16, 1);

  private final Set<TableName> due = new LinkedHashSet<>();
  private final Map<TableName, Map<Claim, Tally>> tallies = new LinkedHashMap<>();
  private final Set<NotChecked> notChecked = new LinkedHashSet<>();
  private long passed;

  ForeignKeyWalk(
      ResidueSearch search, ChunkReader reader, RowKeys rowKeys, SetMultimap<Long, Owner> byKey) {
    this.search = search;
    this.reader = reader;
    this.rowKeys = rowKeys;
    this.byKey = byKey;
  }

  void run(SiteSessions sites, String source) {
    try {
      plan(sites.relations(source), sites.ask(source, TableReader::keyConstraints));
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
                (claim, tally) ->
                    found.add(
                        new Dependents(
                            claim.person(),
                            claim.shared(),
                            table.toString(),
                            tally.through.stream()
                                .flatMap(key -> key.columns().stream())
                                .distinct()
                                .toList(),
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

  private void plan(List<Relation> relations, List<KeyConstraint> keys) {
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
    for (KeyConstraint key : keys) {
      TableLayout child = layouts.get(key.table());
      if (child != null && !subjectsIn.containsKey(key.table()) && !isReference(key, child)) {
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

  /** Whether the sweep reports the key's rows already. */
  private static boolean isReference(KeyConstraint key, TableLayout child) {
    return key.columns().size() == 1
        && child.links().stream()
            .filter(link -> !link.isIndirect())
            .anyMatch(link -> link.column() == child.table().indexOf(key.columns().get(0)));
  }

  /** A table that is read again is counted afresh. */
  private void read(TableName table) {
    Map<Claim, Tally> counted = new HashMap<>();
    tallies.put(table, counted);
    try {
      for (Relation relation : tables.get(table)) {
        TableLayout layout = search.layoutOf(relation);
        reader.scanAll(relation, row -> visit(layout, row, counted));
      }
    } catch (UnreadableException e) {
      noteStop(table.toString(), e.reason());
    }
  }

  private void visit(TableLayout layout, Row row, Map<Claim, Tally> counted) {
    SetMultimap<String, Long> references = referencesIn(layout, row);
    Set<Owner> named = namedIn(layout, row, references);
    Map<Owner, Boolean> alone = new HashMap<>();
    named.forEach(owner -> alone.put(owner, true));
    SetMultimap<Long, KeyConstraint> through = LinkedHashMultimap.create();
    for (KeyConstraint key : parents.get(layout.table().name())) {
      ownersOfParent(key, layout, row)
          .forEach(
              (owner, parentAlone) -> {
                alone.merge(owner, parentAlone, Boolean::logicalOr);
                through.put(owner.person(), key);
                if (key.columns().size() == 1 && subjectsIn.containsKey(key.target())) {
                  named.add(owner);
                }
              });
    }
    alone.replaceAll((owner, soFar) -> soFar && !namesAnother(layout, row, references, owner));
    alone.forEach((owner, theirsAlone) -> pass(layout, row, owner, theirsAlone));
    // A row that refers to the person is the sweep's to report.
    named.forEach(owner -> through.removeAll(owner.person()));
    for (long person : through.keySet()) {
      boolean shared =
          !Maps.filterKeys(alone, owner -> owner.person() == person).containsValue(true);
      Tally tally = counted.computeIfAbsent(new Claim(person, shared), unused -> new Tally());
      tally.through.addAll(through.get(person));
      if (tally.count++ < MOST_SHOWN) {
        rowKeys.of(layout.table(), row, layout.ownership()).ifPresent(tally.rows::add);
      }
    }
  }

  /** Whose own row it is; in any other table, to whom it refers by their key. */
  private Set<Owner> namedIn(TableLayout layout, Row row, SetMultimap<String, Long> references) {
    Set<Owner> named = new HashSet<>();
    for (SubjectRowReader own : layout.subjects()) {
      if (own.hasKey(row)) {
        named.addAll(byKey.get(own.keyFingerprint(row)));
      }
    }
    references.values().forEach(key -> named.addAll(byKey.get(key)));
    return named;
  }

  private boolean namesAnother(
      TableLayout layout, Row row, SetMultimap<String, Long> references, Owner owner) {
    return references.get(owner.subject()).stream().anyMatch(key -> key != owner.key())
        || parents.get(layout.table().name()).stream()
            .filter(key -> subjectsIn.containsEntry(key.target(), owner.subject()))
            .flatMap(key -> ParentKey.of(key, key.columns(), layout, row).stream())
            .anyMatch(parent -> !owners.contains(parent, owner));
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

  private Map<Owner, Boolean> ownersOfParent(KeyConstraint key, TableLayout layout, Row row) {
    return ParentKey.of(key, key.columns(), layout, row).map(owners::row).orElse(Map.of());
  }

  /** Lets the row's children be the owner's too. */
  private void pass(TableLayout layout, Row row, Owner owner, boolean alone) {
    for (KeyConstraint key : children.get(layout.table().name())) {
      ParentKey parent = ParentKey.of(key, key.targetColumns(), layout, row).orElse(null);
      Boolean known = owners.get(parent, owner);
      if (parent == null || (known != null && (known || !alone))) {
        continue;
      }
      if (passed++ < MOST_KEYS) {
        owners.put(parent, owner, alone);
        children.get(key.target()).forEach(child -> due.add(child.table()));
      } else {
        noteStop(
            layout.place(),
            "Over " + MOST_KEYS + " rows lead on. Look for fewer people at a time.");
      }
    }
  }

  private void noteStop(String place, String why) {
    notChecked.add(
        new NotChecked(
            place,
            NotChecked.Kind.UNREAD,
            "Foreign keys were not followed any further in " + place + ". " + why));
  }
}
