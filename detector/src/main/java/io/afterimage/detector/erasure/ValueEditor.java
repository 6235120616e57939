package io.afterimage.detector.erasure;

import io.afterimage.detector.subject.KnownValue;
import io.afterimage.detector.subject.SubjectDeclarations;
import io.afterimage.rules.Identifier;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The part of an {@link ErasureEditor} that changes which values are looked for. */
public final class ValueEditor {
  private final ErasureEditor editor;
  private final IdentifierHistory identifiers;
  private final ErasureUnitOfWork unit;

  ValueEditor(ErasureEditor editor, IdentifierHistory identifiers, ErasureUnitOfWork unit) {
    this.editor = editor;
    this.identifiers = identifiers;
    this.unit = unit;
  }

  /** Adds values to look for. Earlier sweeps did not, so a watched erasure is swept again. */
  public void learn(Erasure erasure, Collection<KnownValue> values) {
    List<KnownValue> added = add(erasure, values);
    if (!added.isEmpty() && erasure.number > 0) {
      unit.addFingerprints(erasure, added);
      unit.markChanged(erasure);
      editor.sweepAgain(erasure);
    }
  }

  /** Learns what the subject's own row holds. */
  public void learnRow(Erasure erasure, Collection<KnownValue> values) {
    learn(erasure, values);
    markGathered(erasure);
    // A row that a clean-up has emptied says nothing of an identifier that was declared since.
    if (values.stream().anyMatch(value -> !value.isLink())) {
      erasure.details.ownRowEdition = identifiers.current();
      unit.markChanged(erasure);
    }
  }

  /**
   * Adds values that call for no further sweep, such as those that the running one has collected.
   */
  public void gather(Erasure erasure, Collection<KnownValue> values) {
    List<KnownValue> added = add(erasure, values);
    if (!added.isEmpty()) {
      unit.addFingerprints(erasure, added);
      unit.markChanged(erasure);
    }
  }

  private List<KnownValue> add(Erasure erasure, Collection<KnownValue> values) {
    int twins = erasure.details.sameAs.size();
    List<KnownValue> added = erasure.add(values);
    if (erasure.number > 0 && erasure.details.sameAs.size() > twins) {
      unit.markChanged(erasure);
    }
    return added;
  }

  /** Notes that there is no need to look for its own row any more. */
  public void markGathered(Erasure erasure) {
    if (!erasure.gathered) {
      erasure.gathered = true;
      unit.markChanged(erasure);
    }
  }

  /** Notes that the table had not been read in time, which matters only if the row is deleted. */
  public void markCascaded(Erasure erasure, CascadeValues.Exposed exposed) {
    if (erasure.rowDeleted()
        && (erasure.trigger() == Trigger.DELETE || erasure.trigger() == Trigger.MARK)) {
      exposed.reference().identifiers().stream()
          .filter(one -> IdentifierHistory.givenUnder(erasure, one.name(), one.kind()).isEmpty())
          .map(
              one ->
                  IdentifierLabels.of(
                      one.name(),
                      one.kind(),
                      SubjectDeclarations.identifiersCalled(exposed.subject(), one.name()).stream()
                          .map(Identifier::kind)))
          .forEach(label -> erasure.details.cascaded.put(label, exposed.table().toString()));
      unit.markChanged(erasure);
    }
  }

  /**
   * Learns the values of a repeated request, and takes its word for those identifiers that a
   * cascade hid or that were declared late. It speaks only for those to which it adds a value.
   *
   * @param empty the names of the identifiers of which it says that there is none to add
   */
  public void learnRequested(Erasure erasure, List<KnownValue> values, Set<String> empty) {
    Set<String> given = new HashSet<>(empty);
    Set<String> settled = new HashSet<>();
    empty.stream().flatMap(IdentifierLabels::ofAnyKind).forEach(settled::add);
    for (KnownValue value : values) {
      if (value.kind() != null && erasure.values.stream().noneMatch(value::isSameAs)) {
        String label = IdentifierLabels.withKind(value.identifier(), value.kind());
        given.add(label);
        Collections.addAll(settled, label, value.identifier());
      }
    }
    boolean late =
        erasure.stage != Stage.CLEAN
            && !Collections.disjoint(identifiers.missedBy(erasure), settled);
    boolean cascaded = erasure.details.cascaded.keySet().removeAll(settled);
    learn(erasure, values);
    for (String label : given) {
      erasure.details.given.put(label, identifiers.current());
      unit.markChanged(erasure);
    }
    if (late || cascaded) {
      editor.sweepAgain(erasure);
    }
  }

  /** Gives up a value that a new subject has taken, so that it proves nothing from now on. */
  public void markReassigned(Erasure erasure, KnownValue value) {
    erasure.values.replaceAll(
        other -> other.equals(value) ? value.withStatus(KnownValue.Status.REASSIGNED) : other);
    unit.markChanged(erasure);
  }
}
