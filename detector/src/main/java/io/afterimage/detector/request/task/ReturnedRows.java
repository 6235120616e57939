package io.afterimage.detector.request.task;

import com.google.common.collect.Collections2;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import io.afterimage.core.state.Keyring;
import io.afterimage.detector.erasure.Erasure;
import io.afterimage.detector.erasure.Periods;
import io.afterimage.detector.erasure.SamePersonCheck;
import io.afterimage.detector.erasure.Trigger;
import io.afterimage.detector.subject.KnownValue;
import io.afterimage.detector.subject.SubjectRowReader;
import io.afterimage.rules.ErasedWhen;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.ownership.Rulebook;
import java.sql.SQLException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Reads the subject's table before a key is given out for deleting, in case a living person has it.
 * The stream may not have shown that yet. Call it outside any transaction.
 */
public final class ReturnedRows {
  /** Why a key must not be given out. */
  public enum Objection {
    BACK(
        "The person's row is there again, and nobody has asked for their erasure. If they stay, cancel it. If not, ask for it by its key alone, with: afterimage erasures open"),
    NEW_KEY(
        "A row under another key has the person's identifiers, as after a reload, and nobody has asked for their erasure. If they stay, cancel it. If they were erased, and that row is a new account or somebody else's, ask for it by its key alone, with: afterimage erasures open"),
    JUST_LEFT("The person's row came back and has just left again, as in a reload."),
    BLANK(
        "A row with no identifiers has the key, and may be a new person's who is signing up. If it is not, ask again by the key alone, with: afterimage erasures open"),
    TAKEN("A new person has the key."),
    CHANGED(
        "The row with this key has other identifiers, so it may be a new person's. If it is not, repeat the request with the identifiers that it has now."),
    UNREAD(
        "The subject's table cannot be read, so a living person may have the key. See: afterimage doctor");

    final String sentence;

    Objection(String sentence) {
      this.sentence = sentence;
    }
  }

  private final Rulebook rulebook;
  private final SubjectTableReader reader;
  private final Periods periods;
  private final Keyring keyring;
  private final Clock clock;

  public ReturnedRows(
      Rulebook rulebook, SubjectTableReader reader, Periods periods, Keyring keyring, Clock clock) {
    this.rulebook = rulebook;
    this.reader = reader;
    this.periods = periods;
    this.keyring = keyring;
    this.clock = clock;
  }

  /** By the erasure's number, for those to which there is one. */
  public Map<Integer, Objection> objectionsTo(Collection<Erasure> erasures) {
    Map<Integer, Objection> objections = new HashMap<>();
    for (Erasure erasure : erasures) {
      fromStream(erasure).ifPresent(why -> objections.put(erasure.number(), why));
    }
    ListMultimap<String, Erasure> bySubject =
        Multimaps.index(Collections2.filter(erasures, Erasure::hasOwnKey), Erasure::subject);
    for (Subject subject :
        Maps.filterKeys(rulebook.ownership().subjects(), bySubject::containsKey).values()) {
      boolean unstreamed = reader.mayBeUnstreamed(subject);
      Set<Integer> left = whoLeft(subject, bySubject.get(subject.name()), objections);
      List<Erasure> doubtful =
          bySubject.get(subject.name()).stream()
              .filter(
                  one ->
                      one.trigger() == Trigger.IMPORT
                          || left.contains(one.number())
                          || (unstreamed && one.gathered()))
              .toList();
      if (!doubtful.isEmpty()
          && !reader.visit(subject, part -> read(part, doubtful, left, objections))) {
        doubtful.forEach(one -> objections.putIfAbsent(one.number(), Objection.UNREAD));
      }
    }
    return objections;
  }

  /**
   * The numbers of those for whom a row that is not marked would be a return. A row does not show
   * that its entry in a table of closed accounts is gone, so that table is asked.
   */
  private Set<Integer> whoLeft(
      Subject subject, List<Erasure> erasures, Map<Integer, Objection> objections) {
    Set<Integer> left = new HashSet<>();
    List<Erasure> listed = new ArrayList<>();
    for (Erasure erasure : erasures) {
      if (erasure.hasLeft(subject)) {
        left.add(erasure.number());
      } else if (erasure.wasMarked()) {
        listed.add(erasure);
      }
    }
    if (!listed.isEmpty() && subject.erasedWhen() instanceof ErasedWhen.InsertedInto into) {
      Set<Long> closed = reader.closedAmong(subject, into.column(), keysOf(listed)).orElse(null);
      for (Erasure erasure : listed) {
        if (closed == null) {
          objections.putIfAbsent(erasure.number(), Objection.UNREAD);
        } else if (!closed.contains(erasure.link().orElseThrow())) {
          left.add(erasure.number());
        }
      }
    }
    return left;
  }

  private List<List<String>> keysOf(List<Erasure> erasures) {
    return erasures.stream()
        .map(one -> List.of(one.key(keyring).orElseThrow()))
        .distinct()
        .toList();
  }

  /**
   * A look-up that falls within a reload finds nothing, so what the stream has shown counts too.
   */
  private Optional<Objection> fromStream(Erasure erasure) {
    if (erasure.isKeyTaken()) {
      return Optional.of(Objection.TAKEN);
    }
    if (erasure.isRequested()) {
      return Optional.empty();
    }
    if (erasure.isRowBack()) {
      return Optional.of(Objection.BACK);
    }
    if (erasure.isBackUnderNewKey()) {
      return Optional.of(Objection.NEW_KEY);
    }
    return periods.hasJustLeftAgain(erasure, clock.millis())
        ? Optional.of(Objection.JUST_LEFT)
        : Optional.empty();
  }

  private void read(
      SubjectTableReader.Part part,
      List<Erasure> erasures,
      Set<Integer> left,
      Map<Integer, Objection> objections)
      throws SQLException {
    SubjectRowReader rows = part.rows();
    ListMultimap<Long, Erasure> byKey = Multimaps.index(erasures, one -> one.link().orElseThrow());
    part.tables()
        .find(
            part.relation(),
            List.of(part.relation().shape().columns().get(rows.keyColumn()).name()),
            keysOf(erasures),
            row -> {
              for (Erasure erasure :
                  rows.isMarked(row) ? List.<Erasure>of() : byKey.get(rows.keyFingerprint(row))) {
                fromRow(erasure, left.contains(erasure.number()), part, row)
                    .ifPresent(why -> objections.put(erasure.number(), why));
              }
            });
  }

  private static Optional<Objection> fromRow(
      Erasure erasure, boolean left, SubjectTableReader.Part part, Row row) {
    // A list may name a living person by mistake, and nobody has confirmed it.
    if (erasure.trigger() == Trigger.IMPORT) {
      boolean emptied = part.rows().known(row).stream().allMatch(KnownValue::isLink);
      return emptied ? Optional.empty() : Optional.of(Objection.BACK);
    }
    // One that is over has no identifiers left by which to know the person.
    boolean over = erasure.stage().isOver();
    List<KnownValue> values = part.rows().known(row);
    boolean other = over || SamePersonCheck.areOthers(erasure.values(), values);
    if (!left) {
      return other && !part.streamed() ? Optional.of(Objection.CHANGED) : Optional.empty();
    }
    if (other) {
      return Optional.of(!over && erasure.isOwnRowBack() ? Objection.CHANGED : Objection.TAKEN);
    }
    if (!erasure.isRequested()) {
      return Optional.of(Objection.BACK);
    }
    return SamePersonCheck.isBlank(erasure.values(), values)
            && !erasure.isOwnRowBack()
            && !erasure.isBlankRowAccepted()
        ? Optional.of(Objection.BLANK)
        : Optional.empty();
  }
}
