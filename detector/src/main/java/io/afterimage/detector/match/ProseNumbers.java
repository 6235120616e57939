package io.afterimage.detector.match;

import java.util.List;

/** Recognises a number that a sentence gives to a noun: {@code user 7}, {@code user (ID: 7)}. */
final class ProseNumbers {
  private static final String BEFORE_NUMBER = " :#=([\"'";
  private static final String IN_MEASURES = ".,:-/";
  private static final int LONGEST_GAP = 3;
  private static final int MOST_LABELS = 2;
  private static final List<String> LABELS = List.of("id", "no", "nr", "number", "with");
  private static final List<String> ARTICLES =
      List.of("a", "an", "the", "this", "that", "each", "every", "per", "one");

  private ProseNumbers() {}

  /** The word that this one numbers; -1 if there is none. */
  static int nounOf(FoldedText text, int word) {
    int end = text.ends[word];
    if (word == 0
        || !text.isNumber(word)
        || text.chars[text.starts[word]] == '0'
        || text.at(end) == '%'
        || text.at(end) == '@'
        || (IN_MEASURES.indexOf(text.at(end)) >= 0 && Chars.isDigit(text.at(end + 1)))) {
      return -1;
    }
    int noun = word - 1;
    while (noun > 0 && word - noun <= MOST_LABELS && isAmong(text, noun, LABELS)) {
      noun--;
    }
    for (int one = noun; one < word; one++) {
      if (!leadsOn(text, one, one > noun, one + 1 < word)) {
        return -1;
      }
    }
    // In "gave the user 5 stars", the number belongs to the next word.
    boolean counts =
        noun == word - 1
            && text.joiner(noun) == ' '
            && text.joiner(word) == ' '
            && text.joiner(noun - 1) == ' '
            && isAmong(text, noun - 1, ARTICLES);
    return counts || text.digits[noun] > 0 || text.endsLine(word - 1) ? -1 : noun;
  }

  /** Whether only a few signs that can announce a number stand between the word and the next. */
  private static boolean leadsOn(FoldedText text, int word, boolean isLabel, boolean toLabel) {
    int from = text.ends[word];
    int to = text.starts[word + 1];
    for (int at = from; at < to; at++) {
      char c = text.chars[at];
      if (BEFORE_NUMBER.indexOf(c) < 0 && !(c == '.' && isLabel) && !(c == '_' && toLabel)) {
        return false;
      }
    }
    // A quotation mark after the word closes a name, as in PHP's "User":2:{.
    return to - from <= LONGEST_GAP && text.at(from) != '"' && text.at(from) != '\'';
  }

  private static boolean isAmong(FoldedText text, int word, List<String> words) {
    for (int i = 0; i < words.size(); i++) {
      String one = words.get(i);
      if (text.size(word) == one.length() && text.startsWith(one, text.starts[word])) {
        return true;
      }
    }
    return false;
  }
}
