package io.afterimage.detector.erasure;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Iterables;
import io.afterimage.core.state.Channel;
import io.afterimage.core.state.SettingTable;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.core.state.Transaction;
import io.afterimage.rules.IdentifierKind;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.Reference;
import io.afterimage.rules.Subject;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The identifiers that each edition of the ownership file declared. A person's values are taken
 * from their rows as those go, so an identifier that is declared later was not taken.
 */
public final class IdentifierHistory {
  private static final Channel<Editions> STORED = new Channel<>("identifiers", Editions.class);

  /**
   * One identifier.
   *
   * @param rows which referring rows hold it; empty for the person's own row
   * @param kind null in an edition that was stored without kinds
   */
  record Declared(String subject, String rows, String name, @Nullable IdentifierKind kind) {
    private boolean isIn(Set<Declared> edition) {
      return edition.contains(this) || edition.contains(new Declared(subject, rows, name, null));
    }

    private Stream<Declared> namesakesIn(Set<Declared> edition) {
      return edition.stream().filter(one -> one.subject.equals(subject) && one.name.equals(name));
    }

    private String labelIn(Set<Declared> edition) {
      return kind == null
          ? name
          : IdentifierLabels.of(
              name, kind, namesakesIn(edition).flatMap(one -> Stream.ofNullable(one.kind)));
    }
  }

  /** Oldest first. An edition's number is its place in the list. */
  record Editions(List<Set<Declared>> all) {}

  private volatile Editions editions;

  public IdentifierHistory(StateDatabase state) {
    editions = state.read(sql -> SettingTable.get(sql, STORED)).orElse(new Editions(List.of()));
    state.fleet().subscribe(STORED, (sql, published) -> editions = published);
  }

  /** Begins an edition if the identifiers have changed. Call it in the commit of the rules. */
  public void adopt(Transaction transaction, Ownership ownership) {
    Set<Declared> declared =
        ownership.subjects().values().stream().flatMap(IdentifierHistory::of).collect(toSet());
    if (!declared.equals(Iterables.getLast(editions.all, null))) {
      Editions more =
          new Editions(Stream.concat(editions.all.stream(), Stream.of(declared)).toList());
      SettingTable.publish(transaction, STORED, more);
      transaction.afterCommit(() -> editions = more);
    }
  }

  private static Stream<Declared> of(Subject subject) {
    return Stream.concat(
        subject.identifiers().stream()
            .map(own -> new Declared(subject.name(), "", own.name(), own.kind())),
        subject.references().stream()
            .flatMap(
                reference ->
                    reference.identifiers().stream()
                        .map(
                            one ->
                                new Declared(
                                    subject.name(), rowsOf(reference), one.name(), one.kind()))));
  }

  /** Without the source and schema, whose renaming loses no value. */
  private static String rowsOf(Reference reference) {
    String table = reference.column().table().text();
    return table.substring(table.lastIndexOf('.') + 1)
        + "."
        + reference.column().column()
        + new TreeMap<>(reference.where());
  }

  int current() {
    return Math.max(0, editions.all.size() - 1);
  }

  /**
   * The labels of the identifiers that were declared too late for this person, and of which no
   * value has been learnt since. Guests and imported people had no rows to lose.
   */
  public List<String> missedBy(Erasure erasure) {
    List<Set<Declared>> all = editions.all;
    int last = all.size() - 1;
    if (erasure.details.edition >= last
        || erasure.isGuest()
        || erasure.trigger() == Trigger.IMPORT) {
      return List.of();
    }
    return all.get(last).stream()
        .filter(one -> one.subject.equals(erasure.subject()))
        .filter(one -> !one.isIn(all.get(Math.min(last, lastTaken(erasure, one)))))
        .filter(one -> !hasValue(erasure, one, all.get(last)))
        .map(one -> one.labelIn(all.get(last)))
        .distinct()
        .sorted()
        .toList();
  }

  /** The edition under which the person's values of this identifier were last asked for. */
  private static int lastTaken(Erasure erasure, Declared identifier) {
    Erasure.Details details = erasure.details;
    return Math.max(
        identifier.rows.isEmpty() ? details.ownRowEdition : details.edition,
        givenUnder(erasure, identifier.name, identifier.kind).orElse(0));
  }

  /** The edition under which a repeated request last spoke for this identifier. */
  static OptionalInt givenUnder(Erasure erasure, String name, @Nullable IdentifierKind kind) {
    return Stream.of(name, kind == null ? name : IdentifierLabels.withKind(name, kind))
        .flatMap(label -> Stream.ofNullable(erasure.details.given.get(label)))
        .mapToInt(Integer::intValue)
        .max();
  }

  /** A value is known only by its identifier's name, which several may have. */
  private static boolean hasValue(Erasure erasure, Declared late, Set<Declared> all) {
    return erasure.valuesUntilNow().stream()
            .filter(value -> !value.isLink())
            .flatMap(erasure::namesOf)
            .anyMatch(late.name::equals)
        && late.namesakesIn(all).count() == 1;
  }
}
