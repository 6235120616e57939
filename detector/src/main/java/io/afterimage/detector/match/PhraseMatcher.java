package io.afterimage.detector.match;

/**
 * Tokens that are neither URLs nor codes, such as handles, IP addresses and number plates. They are
 * compared from their first word to their last, punctuation included.
 */
final class PhraseMatcher {
  /** A token of fewer characters than these is judged like a name. */
  static final int SHORTEST = 5;

  /** A token of letters only that is shorter than this may be an ordinary word. */
  static final int SHORTEST_IN_PROSE = 8;

  private static final int UNMISTAKABLE = 20;

  private PhraseMatcher() {}

  static long fingerprint(FoldedText text, SipHash hash, int first, int last) {
    return hash.start(ValueShape.phrase(last - first + 1))
        .add(text.chars, text.starts[first], text.ends[last])
        .fingerprint();
  }

  static void find(FoldedText text, IndexLookup lookup) {
    for (int wanted = lookup.wantedPhrases(); wanted != 0; wanted &= wanted - 1) {
      int words = Integer.numberOfTrailingZeros(wanted) + 1;
      if (words < ValueShape.LONG_PHRASE) {
        for (int first = 0; first + words <= text.count; first++) {
          tryPhrase(text, first, first + words - 1, lookup);
        }
      } else if (text.count >= words && text.covers(0, text.length)) {
        tryPhrase(text, 0, text.count - 1, lookup);
      }
    }
  }

  private static void tryPhrase(FoldedText text, int first, int last, IndexLookup lookup) {
    int from = text.starts[first];
    int to = text.ends[last];
    if (to - from < SHORTEST) {
      return;
    }
    long fingerprint = fingerprint(text, lookup.start(ValueShape.NAME), first, last);
    if (!lookup.has(fingerprint)) {
      return;
    }
    boolean afterWww = text.startsWith("www.", from - 4);
    boolean strong = false;
    if (to - from >= UNMISTAKABLE
        || Affixes.isDelimited(text, afterWww ? first - 1 : first, last)) {
      strong =
          to - from >= SHORTEST_IN_PROSE
              || last > first
              || text.digits[first] > 0
              || text.covers(from, to)
              || FieldSyntax.isField(text, from, to)
              || FieldSyntax.isMention(text, from - 1);
      lookup.report(fingerprint, text, from, to, strong);
    }
    if (!strong && PartMatcher.isPart(text, first, last)) {
      lookup.mention(fingerprint, StoredForm.PART, false);
    }
  }
}
