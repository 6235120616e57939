package io.afterimage.detector.match;

import java.util.Arrays;

/**
 * Knows the object or list in which each word stands, in JSON and in serialized PHP. It reads the
 * brackets once, when it is first asked about a text.
 */
final class EnclosingObject {
  /** Stands for what is outside all brackets. */
  private static final int OUTSIDE = 0;

  private static final String TYPE = "\"type\":";

  private final FoldedText text;
  private boolean read;
  private int[] byWord = new int[0];

  /** By object or list: where it opens, what is around it, and the nearest object around it. */
  private int[] opens = new int[16];

  private int[] parents = new int[16];
  private int[] outerObjects = new int[16];

  /** By object: where its own "type" stands, or -1. */
  private int[] types = new int[16];

  /** By object: the index that its next entry would have if it were a list of PHP's. */
  private int[] positions = new int[16];

  EnclosingObject(FoldedText text) {
    this.text = text;
  }

  /** Call it when the text has changed. */
  void reset() {
    read = false;
  }

  boolean isInObject(int word) {
    return objectOf(word) != OUTSIDE;
  }

  /**
   * The quotation mark that ends the name of the word's object, or of the list that the object is
   * in; -1 if it has no name.
   */
  int nameEnd(int word) {
    int named = namedOne(word);
    int colon = named == OUTSIDE ? -1 : text.before(opens[named]);
    if (text.at(colon) != ':') {
      return -1;
    }
    int end = beforeHead(colon);
    return text.at(end) == '"' || text.at(end) == '\'' ? end : -1;
  }

  /** Whether the text is a piece of a value, and that name would lie before it. */
  boolean isNameCutOff(int word) {
    int object = objectOf(word);
    return text.isPiece() && namedOne(word) == OUTSIDE && (object == OUTSIDE || opens[object] > 0);
  }

  /** Where the text of the object's own {@code "type"} begins; -1 if there is none. */
  int typeStart(int word) {
    int object = objectOf(word);
    if (object == OUTSIDE || types[object] < 0) {
      return -1;
    }
    int after = types[object] + TYPE.length();
    int quote = text.at(after) == ' ' ? after + 1 : after;
    return text.at(quote) == '"' ? quote + 1 : -1;
  }

  /** Whether an index of PHP's only counts its array's entries from 0. Ask once for each. */
  boolean isPosition(int word, long index) {
    int object = objectOf(word);
    boolean counts = index == positions[object];
    positions[object] += counts ? 1 : 0;
    return counts;
  }

  /** The word's object, or the list of which that is an element. */
  private int namedOne(int word) {
    int object = objectOf(word);
    if (object == OUTSIDE) {
      return OUTSIDE;
    }
    int lead = text.before(opens[object]);
    boolean element =
        text.at(lead) == '['
            || text.at(lead) == ','
            || (text.at(lead) == ':' && isPhpIndex(beforeHead(lead)));
    return element ? parents[object] : object;
  }

  private boolean isPhpIndex(int last) {
    return Chars.isDigit(text.at(last)) && text.at(last + 1) == ';';
  }

  /** Where the name or index ends that stands before this colon and its bracket. */
  private int beforeHead(int colon) {
    int end = text.before(colon);
    if (!Chars.isDigit(text.at(end))) {
      return end;
    }
    // PHP has "user";a:2:{ for an array, and "User":2:{ for an object.
    while (Chars.isDigit(text.at(end))) {
      end--;
    }
    return end - (text.at(end - 1) == 'a' ? 3 : 1);
  }

  private int objectOf(int word) {
    if (!read) {
      readBrackets();
      read = true;
    }
    return byWord[word];
  }

  /** Brackets inside strings count too, since a string may hold a document of its own. */
  private void readBrackets() {
    if (byWord.length < text.count) {
      byWord = new int[text.starts.length];
    }
    positions[OUTSIDE] = 0;
    int count = 1;
    int inner = OUTSIDE;
    int object = OUTSIDE;
    int at = 0;
    for (int word = 0; word < text.count; word++) {
      for (; at < text.starts[word]; at++) {
        char c = text.chars[at];
        if (c == '{' || c == '[') {
          open(count, at, inner, object);
          inner = count++;
          object = c == '{' ? inner : object;
        } else if (c == '}' && object != OUTSIDE) {
          inner = parents[object];
          object = outerObjects[object];
        } else if (c == ']' && inner != object) {
          inner = parents[inner];
        } else if (c == '"' && text.startsWith(TYPE, at) && types[object] < 0) {
          types[object] = at;
        }
      }
      byWord[word] = object;
      at = text.ends[word];
    }
  }

  private void open(int number, int at, int parent, int outerObject) {
    if (number == opens.length) {
      opens = Arrays.copyOf(opens, 2 * number);
      parents = Arrays.copyOf(parents, 2 * number);
      outerObjects = Arrays.copyOf(outerObjects, 2 * number);
      types = Arrays.copyOf(types, 2 * number);
      positions = Arrays.copyOf(positions, 2 * number);
    }
    opens[number] = at;
    parents[number] = parent;
    outerObjects[number] = outerObject;
    types[number] = -1;
    positions[number] = 0;
  }
}
