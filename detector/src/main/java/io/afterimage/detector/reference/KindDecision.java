package io.afterimage.detector.reference;

import java.util.List;
import java.util.function.Predicate;

/**
 * Whether a column holds a subject's key in some kinds of row only, as {@code object_id} does where
 * {@code kind} is {@code user}. A pure function of each kind's counts.
 *
 * @param people the kinds for the {@code where} of a reference; none for a plain reference
 * @param others the kinds that need not be searched
 */
record KindDecision(KeyDecision decision, List<String> people, List<String> others) {
  /** What a kind column's value names. */
  enum Names {
    SUBJECT,
    OTHER_TABLE,
    NOTHING
  }

  /** The rows of one kind, judged as if they were a column of their own. */
  record Kind(String value, Names names, KeyDecision.Facts facts, KeyDecision decision) {
    private boolean isLabelled() {
      return facts.labels().mostlyAgree(KeyDecision.FEW) && !facts.rivalled();
    }

    private boolean isMislabelled() {
      return facts.labels().disagree() > 0 && facts.labels().agree() == 0;
    }

    /** That it runs ahead sets it apart, but does not show that it is nobody's. */
    private boolean standsApart() {
      return facts.counts().runAhead() || isMislabelled();
    }

    private boolean hasKeys() {
      return facts.counts().keys() > 0;
    }
  }

  /**
   * Decides between the whole column's decision and a split one.
   *
   * @param described the names say that the kind is this column's
   */
  static KindDecision of(
      KeyDecision whole, String kindColumn, boolean described, List<Kind> kinds) {
    Predicate<Kind> isPeople =
        kind ->
            kind.isLabelled()
                || (described
                    && kind.names == Names.SUBJECT
                    && kind.hasKeys()
                    && kind.facts.counts().areMostlyKeys());
    List<Kind> people = kinds.stream().filter(isPeople).toList();
    List<Kind> rest = kinds.stream().filter(isPeople.negate()).toList();
    boolean named = people.stream().anyMatch(kind -> kind.names == Names.SUBJECT);
    boolean splits = rest.stream().anyMatch(Kind::standsApart);
    Predicate<Kind> isOther =
        kind -> (described && kind.names == Names.OTHER_TABLE) || !kind.decision.searched();
    List<String> others = values(rest.stream().filter(isOther).toList());
    boolean restIsOther =
        rest.stream()
            .allMatch(
                kind ->
                    kind.facts.labels().agree() == 0
                        && (isOther.test(kind) || kind.isMislabelled() || !kind.hasKeys()));
    if (!people.isEmpty()
        && (splits || (named && described))
        && restIsOther
        && values(people).stream().allMatch(RowKinds::canShow)) {
      int keys = people.stream().mapToInt(kind -> kind.facts.counts().keys()).sum();
      String evidence =
          "it holds the key of %d people in the rows that %s marks as theirs%s"
              .formatted(keys, kindColumn, named ? "" : ", each beside their own identifier");
      return new KindDecision(
          KeyDecision.open(KeyColumnStatus.SUPPORTED, evidence), values(people), others);
    }
    if (rest.isEmpty() || (!described && (!splits || people.isEmpty()))) {
      return new KindDecision(whole, List.of(), List.of());
    }
    List<Kind> open = kinds.stream().filter(isOther.negate()).filter(Kind::hasKeys).toList();
    if (open.isEmpty()) {
      String evidence = "no kind of row, by " + kindColumn + ", holds keys so far";
      return new KindDecision(KeyDecision.unproven(evidence), List.of(), others);
    }
    String evidence =
        "it holds keys in %d of the %d kinds of row that %s tells apart"
            .formatted(open.size(), kinds.size(), kindColumn);
    List<Kind> proposed = named ? people : open;
    // Only a value that several rows share is part of the schema, and no row's own.
    boolean showable =
        described
            && proposed.size() < kinds.size()
            && proposed.stream()
                .allMatch(
                    kind ->
                        RowKinds.canShow(kind.value)
                            && (kind.names == Names.SUBJECT
                                || kind.facts.counts().keys() >= KeyDecision.FEW));
    return new KindDecision(
        KeyDecision.open(KeyColumnStatus.UNDECIDED, evidence),
        showable ? values(proposed) : List.of(),
        others);
  }

  private static List<String> values(List<Kind> kinds) {
    return kinds.stream().map(Kind::value).toList();
  }
}
