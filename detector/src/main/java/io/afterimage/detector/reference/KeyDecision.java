package io.afterimage.detector.reference;

import static io.afterimage.detector.reference.KeyColumnStatus.EMPTY;
import static io.afterimage.detector.reference.KeyColumnStatus.EXPLAINED;
import static io.afterimage.detector.reference.KeyColumnStatus.SUPPORTED;
import static io.afterimage.detector.reference.KeyColumnStatus.UNDECIDED;

import io.afterimage.rules.Plural;
import java.util.Optional;

/**
 * Whether one column holds a subject's key, as a pure function of its name and of counts. The rules
 * are listed in docs/references.md.
 *
 * @param searched false only if the explanation would stand with an erased key in the column
 * @param evidence a phrase with no row value in it
 */
record KeyDecision(KeyColumnStatus standing, boolean searched, String evidence) {
  static final int FEW = 2;
  static final int SEVERAL = 3;
  static final int MANY = 8;
  static final KeyDecision KEY_OUTSIDE_SAMPLE =
      open(
          UNDECIDED,
          "an erased person's key was found in it, in a value that is not in the sample");
  static final double CHANCE = 1e-6;

  /**
   * All that is known of a column.
   *
   * @param fitsKeys its type is that of the keys, as a number is not for a UUID
   * @param rivalled another column of the table is the likelier one to say whose row it is
   * @param nameSuffices no other people with the same small numbers are likely to be meant by it
   * @param namedAsKey its name is, or ends in, that of one table's own key, such as {@code msg_id}
   */
  record Facts(
      ColumnNameHint naming,
      boolean fitsKeys,
      ValueCounts counts,
      LabelCounts labels,
      OwnTransactions.Counts transactions,
      boolean rivalled,
      boolean nameSuffices,
      boolean namedAsKey) {
    static Facts ofField(ColumnNameHint naming, ValueCounts counts) {
      return new Facts(
          naming, true, counts, LabelCounts.NONE, OwnTransactions.Counts.NONE, false, false, false);
    }
  }

  static KeyDecision of(Facts facts) {
    ValueCounts counts = facts.counts();
    if (counts.fractions() > 0
        && (facts.naming() == ColumnNameHint.NOTHING || facts.naming() == ColumnNameHint.MEASURE)
        && counts.unique() == 0) {
      return new KeyDecision(EXPLAINED, false, "its numbers have decimal places");
    }
    Optional<String> proof = proof(facts);
    if (proof.isPresent()) {
      boolean sure =
          counts.areMostlyKeys() && (counts.unique() > 0 || !facts.naming().namesSomethingElse());
      return open(sure ? SUPPORTED : UNDECIDED, proof.get());
    }
    if (!facts.rivalled() && facts.transactions().areUsual(FEW)) {
      return open(UNDECIDED, facts.transactions().describe());
    }
    if (facts.naming() == ColumnNameHint.OWN_KEY) {
      return new KeyDecision(EXPLAINED, false, "it is the table's own key");
    }
    if (counts.values() + counts.misfits() == 0) {
      boolean plausible = facts.fitsKeys() || facts.naming().compareTo(ColumnNameHint.NOTHING) < 0;
      return plausible && !facts.naming().namesSomethingElse()
          ? open(EMPTY, "it holds no value yet")
          : unproven("it holds no value yet, and its name or type suggests something else");
    }
    return facts.naming().namesSubject() && counts.values() > 0
        ? open(UNDECIDED, share(counts) + ", and it is named after the subject")
        : byElimination(facts);
  }

  /**
   * Whether a column of the subject's own table, such as {@code address_id}, leads to rows that are
   * each one person's.
   *
   * @param values how many of the sampled people have a value in it
   * @param targetsPerValue the rows of the other table for each such person; NaN if not known
   */
  static KeyDecision ofPointer(String column, int values, int distinct, double targetsPerValue) {
    String evidence =
        "%s points from %s to %s here"
            .formatted(column, Plural.of(values, "account"), Plural.of(distinct, "row"));
    if (values == 0) {
      return open(EMPTY, column + " leads here, and holds no value yet");
    }
    if (values >= MANY && distinct * 2 < values) {
      return new KeyDecision(EXPLAINED, false, evidence + ", which they share");
    }
    boolean own = distinct * 4 >= values * 3 && targetsPerValue >= 0.75 && targetsPerValue <= 2;
    return open(values >= MANY && own ? SUPPORTED : UNDECIDED, evidence);
  }

  private static Optional<String> proof(Facts facts) {
    ValueCounts counts = facts.counts();
    String share = share(counts);
    if (counts.unique() > 0) {
      return Optional.of(share + ", and such a key is too unusual to match by chance");
    }
    if (counts.chance() < CHANCE && counts.keys() * 5 >= counts.distinct() * 4) {
      return Optional.of(share + ", which is too many to be chance");
    }
    if (facts.naming() == ColumnNameHint.SUBJECT
        && facts.nameSuffices()
        && counts.keys() >= FEW
        && counts.areMostlyKeys()) {
      return Optional.of(share + ", and it is named after the subject");
    }
    if (facts.naming() == ColumnNameHint.SUBJECT
        && facts.namedAsKey()
        && facts.fitsKeys()
        && counts.keys() == counts.distinct() + counts.misfits()) {
      return Optional.of("it has the name and type of the subject's key, and holds nothing else");
    }
    if (facts.rivalled() || facts.naming() == ColumnNameHint.MEASURE) {
      return Optional.empty();
    }
    if (facts.labels().mostlyAgree(facts.naming().namesSubject() ? FEW : SEVERAL)) {
      return Optional.of(
          "it holds the key of "
              + facts.labels().people()
              + " people, each beside their own identifier");
    }
    return facts.transactions().areUsual(SEVERAL)
        ? Optional.of(facts.transactions().describe())
        : Optional.empty();
  }

  private static KeyDecision byElimination(Facts facts) {
    ColumnNameHint naming = facts.naming();
    ValueCounts counts = facts.counts();
    if (counts.values() == 0) {
      return unproven("none of its values has the form of a key");
    }
    String explanation = null;
    boolean enough = counts.areEnough();
    if (naming == ColumnNameHint.OTHER_TABLE
        && counts.inOtherTable() * 5 >= counts.distinct() * 4) {
      explanation = "it is another table's key, by its name and its values";
      enough |= facts.namedAsKey() && counts.inOtherTable() == counts.distinct();
    } else if (naming == ColumnNameHint.MEASURE) {
      enough |= counts.distinct() >= FEW || (counts.highest() == 1 && counts.values() >= MANY);
      explanation = "it is a count, measure or status, by its name and its values";
    }
    if (explanation != null && enough) {
      return new KeyDecision(EXPLAINED, false, explanation);
    }
    if (explanation != null && counts.erased() == 0) {
      return unproven(explanation);
    }
    if (naming == ColumnNameHint.NOTHING && counts.highest() == 1 && counts.erased() == 0) {
      return unproven("it holds only 0 and 1");
    }
    if (counts.keys() == 0) {
      // However far above the keys they lie, they may be those of people who left unseen.
      return unproven("none of its values is a key");
    }
    String rest =
        counts.runAhead()
            ? "it also goes above the highest key, as if it numbered something else or the newest people had left"
            : "nothing shows that the column means something else";
    return open(UNDECIDED, share(counts) + ", and " + rest);
  }

  /** What is searched without being asked about becomes a question once a search finds a key. */
  KeyDecision withKeyOutsideSample() {
    return searched && (standing == EXPLAINED || standing == EMPTY) ? KEY_OUTSIDE_SAMPLE : this;
  }

  /** Whether it holds values, and they wait for an answer. */
  boolean hasOpenValues() {
    return standing.isOpen() && standing != EMPTY;
  }

  static String share(ValueCounts counts) {
    return share(counts.keys(), counts.distinct());
  }

  static String share(long keys, long distinct) {
    if (keys == 0) {
      return "none of its values is a person's key";
    }
    if (keys == distinct) {
      return keys == 1
          ? "its only value is a person's key"
          : "each of its " + distinct + " different values is a person's key";
    }
    return "%d of its %d different values %s"
        .formatted(keys, distinct, keys == 1 ? "is a person's key" : "are people's keys");
  }

  static KeyDecision open(KeyColumnStatus standing, String evidence) {
    return new KeyDecision(standing, true, evidence);
  }

  /** It is no question for now, but an erased key in it would show. */
  static KeyDecision unproven(String evidence) {
    return new KeyDecision(EXPLAINED, true, evidence);
  }
}
