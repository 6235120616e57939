package io.afterimage.detector.reference;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import io.afterimage.detector.subject.ColumnRulings;
import io.afterimage.detector.subject.ColumnRulings.Ruling;
import io.afterimage.detector.subject.FieldNames;
import io.afterimage.detector.subject.KeyFingerprinter;
import io.afterimage.detector.subject.NameHeuristics;
import io.afterimage.rules.ColumnName;
import io.afterimage.rules.NamePattern;
import io.afterimage.rules.Reference;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.source.TableReader.ForeignKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** What one survey knows of one subject's people, and what it has decided so far. */
final class SubjectSurvey {
  /** A column that holds another table's key, and whether an erased key was seen in it. */
  private record OtherTablesKey(
      TableShape table, String column, KeyDecision decision, TableShape other, boolean hasErased) {}

  private final SampledSubjectKeys people;
  private final OwnTransactions.Seen transactions;
  private final KeyFingerprinter kinds;
  private final ColumnRulings.OfSubject earlier;
  private final Consumer<KeyColumn> receiver;
  private final Map<String, Map<String, Ruling>> tables = new HashMap<>();
  private final Set<ForeignKey> pointers = new HashSet<>();
  private final Set<String> sharedPointers = new HashSet<>();
  private final Set<String> roles = new HashSet<>();
  private final Map<String, Set<Long>> partlySampled = new HashMap<>();
  private final List<OtherTablesKey> postponed = new ArrayList<>();

  /** The tables whose own key may be a person's. */
  private final Set<TableName> openKeys = new HashSet<>();

  SubjectSurvey(
      SampledSubjectKeys people,
      OwnTransactions.Seen transactions,
      KeyFingerprinter kinds,
      ColumnRulings.OfSubject earlier,
      Consumer<KeyColumn> receiver) {
    this.people = people;
    this.transactions = transactions;
    this.kinds = kinds;
    this.earlier = earlier;
    this.receiver = receiver;
  }

  SampledSubjectKeys people() {
    return people;
  }

  OwnTransactions.Seen transactions() {
    return transactions;
  }

  long kindFingerprint(String kind) {
    return kinds.fingerprint(kind);
  }

  /** What the previous survey ruled in this table. */
  Map<String, Ruling> earlierIn(TableShape table) {
    return earlier.in(table.toString());
  }

  /** Whether the previous survey has fields of this name searched wherever they stand. */
  boolean hasRole(String field) {
    return earlier.hasRole(field);
  }

  /** Notes a column that is known to refer to the subject, so that fields of its name may too. */
  void noteRole(String column) {
    String role = FieldNames.roleOf(column);
    if (!RowKinds.mayBeAnything(column)
        && !List.of("id", "value").containsAll(NameHeuristics.split(role))) {
      roles.add(role);
    }
  }

  /**
   * Notes a column.
   *
   * @param wheres those of the proposed references; with none, it is a plain one
   * @param narrower those of a second, less likely proposal
   */
  void note(
      TableShape table,
      String column,
      KeyDecision decision,
      List<Map<String, String>> wheres,
      List<Map<String, String>> narrower) {
    if (table.key().equals(List.of(column)) && decision.hasOpenValues()) {
      openKeys.add(table.name());
    }
    Function<Map<String, String>, Reference> reference =
        where -> new Reference(nameOf(table.name(), column), null, List.of(), where, null);
    send(
        table.name(),
        column,
        decision,
        wheres.isEmpty()
            ? List.of(reference.apply(Map.of()))
            : wheres.stream().map(reference).toList(),
        narrower.stream().map(reference).toList());
  }

  /** Notes a column that holds the other table's key, once it is known whether that is theirs. */
  void noteLater(
      TableShape table, String column, KeyDecision decision, TableShape other, boolean hasErased) {
    postponed.add(new OtherTablesKey(table, column, decision, other, hasErased));
  }

  /** Follows the last table. What leads to an undecided key is searched as long as that key is. */
  void finish() {
    for (OtherTablesKey column : postponed) {
      KeyDecision decision = column.decision;
      if (openKeys.contains(column.other.name())) {
        String evidence = "it is the key of " + column.other + ", which may be a person's";
        decision =
            column.hasErased
                ? KeyDecision.open(KeyColumnStatus.UNDECIDED, evidence)
                : KeyDecision.unproven(evidence);
      } else {
        rule(column.table, column.column, Ruling.SKIPPED);
      }
      note(column.table, column.column, decision, List.of(), List.of());
    }
  }

  /** Notes one field of the documents in a column. */
  void noteField(TableShape table, String column, String field, KeyDecision decision) {
    Reference reference =
        new Reference(nameOf(table.name(), column), null, List.of(), Map.of(), null, field);
    send(table.name(), column, decision, List.of(reference), List.of());
  }

  /** Notes the rows of one field, in a column that holds many. */
  void noteRows(
      TableShape table, String column, String fieldColumn, String field, KeyDecision decision) {
    Reference reference =
        new Reference(
            nameOf(table.name(), column), null, List.of(), Map.of(fieldColumn, field), null);
    receiver.accept(
        new KeyColumn(
            people.subject().name(),
            table.name(),
            column,
            field,
            decision.standing(),
            decision.evidence(),
            List.of(reference),
            List.of()));
  }

  /** Notes a column of the subject's table that leads to another table. */
  void notePointer(ForeignKey pointer, KeyDecision decision) {
    if (decision.searched()) {
      pointers.add(pointer);
      Reference reference =
          new Reference(
              nameOf(pointer.target(), pointer.targetColumn()),
              null,
              List.of(),
              Map.of(),
              new ColumnName(people.subject().table(), pointer.column()));
      send(pointer.target(), pointer.targetColumn(), decision, List.of(reference), List.of());
    } else {
      sharedPointers.add(pointer.column());
    }
  }

  /** Notes a table with values outside the sample, and the fields that the sample explains. */
  void notePartlySampled(TableShape table, Set<String> explainedFields) {
    partlySampled.put(
        table.toString(), explainedFields.stream().map(kinds::fingerprint).collect(toSet()));
  }

  void rule(TableShape table, String column, Ruling ruling) {
    tables.computeIfAbsent(table.toString(), unused -> new HashMap<>()).put(column, ruling);
  }

  /** The new rulings, with the earlier ones for the tables that could not be sampled. */
  ColumnRulings.OfSubject rulings(Predicate<String> unread) {
    tables.putAll(Maps.filterKeys(earlier.tables(), unread::test));
    partlySampled.putAll(Maps.filterKeys(earlier.partlySampled(), unread::test));
    roles.addAll(earlier.roles());
    boolean ownUnread = unread.test(people.subject().table().text());
    return new ColumnRulings.OfSubject(
        people.form(),
        tables,
        ownUnread ? earlier.pointers() : pointers,
        ownUnread ? earlier.sharedPointers() : sharedPointers,
        roles,
        partlySampled);
  }

  private void send(
      TableName table,
      String column,
      KeyDecision decision,
      List<Reference> references,
      List<Reference> narrower) {
    KeyColumnStatus standing = decision.standing();
    receiver.accept(
        new KeyColumn(
            people.subject().name(),
            table,
            column,
            references.get(0).field(),
            standing,
            decision.evidence(),
            standing.isOpen() ? references : List.of(),
            narrower));
  }

  private static ColumnName nameOf(TableName table, String column) {
    return new ColumnName(new NamePattern(table.toString()), column);
  }
}
