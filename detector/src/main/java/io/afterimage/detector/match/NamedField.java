package io.afterimage.detector.match;

import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * A field whose whole value is one word with a digit in it, and the name that it has in JSON, YAML,
 * XML, a query string, serialized PHP or the like; or a number that is a delimited part of a longer
 * value. One instance moves from field to field, so a receiver must not keep it.
 */
public final class NamedField {
  /** How a field comes by its name. */
  public enum Form {
    /** A document of a data format gives it. */
    DOCUMENT,
    /** It stands in text or markup, as in {@code page=7}. */
    LOOSE,
    /** The word before it in a path or key, and a slash: {@code users/} in {@code users:7:cart}. */
    PART,
    /** The letters with which its word begins, and a hash sign: {@code u#} in {@code G2,U7}. */
    PREFIXED,
    /** The noun before it in a sentence, and a tilde: {@code user~} in {@code sent by user 7}. */
    PROSE,
    /**
     * In a value of numbers alone: {@code #2} in {@code 1798902487:7}, {@code #} in {@code 3,7}.
     */
    POSITION
  }

  /** The name of an {@code id} in a piece of a long value, whose object's name is in another. */
  public static final String UNNAMED_ID = "unnamed.id";

  private static final Pattern COUNTING =
      Pattern.compile(
          "(?i)(.*[_.])?(id|at|ts|ms|seq|count|amount|cents|total|price|balance|size|bytes|version|date|created|updated|modified|expires)|.*(time|stamp)|(?-i:.*[a-z](Id|At))");
  private static final Pattern PHONE =
      Pattern.compile("(?i)phone|mobil|msisdn|handy|(?<![a-z])(tel|cell|fax)");
  private static final int MOST_DIGITS = 18;

  private final FoldedText text;
  private final PhpArrays php;
  private final EnclosingObject objects;
  private int word;
  private int nameFrom;
  private int nameTo;
  private boolean quoted;
  private boolean inList;
  private boolean mapKey;
  private Form form = Form.LOOSE;

  NamedField(FoldedText text) {
    this.text = text;
    php = new PhpArrays(text);
    objects = new EnclosingObject(text);
  }

  /** Call it when the text has changed. */
  void reset() {
    objects.reset();
  }

  /** Whether a column or field of this name holds ids, times or sums. */
  public static boolean isCounter(String name) {
    return COUNTING.matcher(name).matches();
  }

  /** Whether a column or field of this name says that it holds phones. */
  public static boolean isPhone(String name) {
    return PHONE.matcher(name).find();
  }

  /**
   * As it is written. The elements of a list have the list's name, and the {@code id} of an object
   * has the object's before it: {@code user.id}.
   */
  public String name() {
    return switch (form) {
      case PART -> new String(text.chars, nameFrom, nameTo - nameFrom) + "/";
      case PREFIXED -> new String(text.chars, nameFrom, nameTo - nameFrom) + "#";
      case PROSE -> new String(text.chars, nameFrom, nameTo - nameFrom) + "~";
      case POSITION -> inList ? "#" : "#" + (word + 1);
      case LOOSE -> text.written(nameFrom, nameTo);
      case DOCUMENT -> isId() ? nameOfId() : text.written(nameFrom, nameTo);
    };
  }

  public Form form() {
    return form;
  }

  public boolean isInList() {
    return inList;
  }

  /** Whether it is the key of a map, whose name speaks of the values and not of the keys. */
  public boolean isMapKey() {
    return mapKey;
  }

  /** Whether its name is cut from a longer string, as {@code lee} is from {@code "ann lee"}. */
  public boolean hasCutName() {
    return form == Form.DOCUMENT && isQuote(text.at(nameTo)) && !isQuote(text.at(nameFrom - 1));
  }

  /** Whether it stands in markup and in no address there, or in a sentence as "No.7" does. */
  public boolean isMarkupOrProse() {
    char before = text.at(nameFrom - 1);
    return (text.has('<') && "/?&;".indexOf(before) < 0)
        || (nameFrom > 0 && before == ' ' && ".,".indexOf(text.at(nameTo)) >= 0);
  }

  /** Whether the value has no words but this field's name and number. */
  public boolean standsAlone() {
    return text.count <= 2;
  }

  /**
   * False for a part that follows none of these lower-case words, in which an underscore stands for
   * any letter. It makes no string.
   */
  public boolean isNoPartOrFollows(List<String> words) {
    boolean part = form == Form.PART || form == Form.PREFIXED || form == Form.PROSE;
    for (int i = 0; part && i < words.size(); i++) {
      if (follows(words.get(i))) {
        return true;
      }
    }
    return !part;
  }

  private boolean follows(String name) {
    boolean same = name.length() == nameTo - nameFrom;
    for (int i = 0; same && i < name.length(); i++) {
      same = name.charAt(i) == text.chars[nameFrom + i] || name.charAt(i) == '_';
    }
    return same;
  }

  /** As it is written, without quotation marks. */
  public String value() {
    return text.written(valueStart(), text.ends[word]);
  }

  /** The value as a whole number, or -1. */
  public long number() {
    if (text.digits[word] != text.ends[word] - valueStart() || text.digits[word] > MOST_DIGITS) {
      return -1;
    }
    long number = 0;
    for (int at = valueStart(); at < text.ends[word]; at++) {
      number = number * 10 + text.chars[at] - '0';
    }
    return number;
  }

  private int valueStart() {
    return form == Form.PREFIXED ? nameTo : text.starts[word];
  }

  /** {@code stored} is false for a piece or a decoded layer, which may be numbers by chance. */
  void forEach(Consumer<NamedField> receiver, boolean stored) {
    if (text.count == 0 || LexemeMatcher.isVector(text)) {
      // The numbers in a search vector are the places of its words.
      return;
    }
    if (stored && NumberedParts.isRowOfNumbers(text)) {
      form = Form.POSITION;
      mapKey = false;
      inList = text.at(text.ends[0]) != ':';
      for (word = 0; word < text.count; word++) {
        receiver.accept(this);
      }
      return;
    }
    boolean listGoesOn = false;
    php.reset();
    for (int next = 0; next < text.count; next++) {
      if (text.digits[next] == 0) {
        listGoesOn = false;
        continue;
      }
      if (php.isIndex(next)) {
        listGoesOn = false;
        word = next;
        readMapName();
        if (!objects.isPosition(word, number())) {
          receiver.accept(this);
        }
        continue;
      }
      boolean found = moveTo(next, listGoesOn) || isPart();
      listGoesOn = found && inList;
      if (found) {
        receiver.accept(this);
      }
      if (!listGoesOn && isProse(found)) {
        receiver.accept(this);
      }
      if (!text.isNumber(next) && isPrefixed()) {
        listGoesOn = false;
        receiver.accept(this);
      }
    }
  }

  private boolean isPart() {
    int name = NumberedParts.nameOf(text, word);
    return name >= 0
        && !php.followsType(word)
        && takePart(Form.PART, text.starts[name], text.ends[name]);
  }

  /** {@code named} is true if the number is a field already, as {@code id} in "user id=7". */
  private boolean isProse(boolean named) {
    int noun = ProseNumbers.nounOf(text, word);
    return noun >= 0
        && !(named && nameFrom <= text.starts[noun])
        && !php.followsType(word)
        && takePart(Form.PROSE, text.starts[noun], text.ends[noun]);
  }

  private boolean isPrefixed() {
    int number = NumberedParts.prefixEnd(text, word);
    return number >= 0 && takePart(Form.PREFIXED, text.starts[word], number);
  }

  private boolean takePart(Form part, int from, int to) {
    form = part;
    inList = false;
    mapKey = false;
    nameFrom = from;
    nameTo = to;
    return true;
  }

  private boolean isId() {
    return !mapKey && nameTo - nameFrom == 2 && text.startsWith("id", nameFrom);
  }

  /**
   * {@code user.id} in <code>"user": {"id": 7}</code>, and in an object without a name whose {@code
   * type} is {@code user}.
   */
  private String nameOfId() {
    String own = text.written(nameFrom, nameTo);
    int to = objects.nameEnd(word);
    int from = FieldSyntax.nameStart(text, to);
    if (!FieldSyntax.isName(text, from, to)) {
      from = objects.typeStart(word);
      to = from < 0 ? from : FieldSyntax.nameEnd(text, from);
    }
    if (FieldSyntax.isName(text, from, to) && isQuote(text.at(to))) {
      return text.written(from, to) + "." + own;
    }
    return isQuote(text.at(nameTo)) && objects.isNameCutOff(word) ? UNNAMED_ID : own;
  }

  /** Whether the word is a number, not a string, in a field that is named like a counter. */
  boolean holdsCounter(int candidate) {
    return text.isNumber(candidate)
        && moveTo(candidate, false)
        && !quoted
        && !mapKey
        && isCounter(name());
  }

  boolean holdsPhone(int candidate) {
    return moveTo(candidate, false) && isPhone(name());
  }

  private boolean moveTo(int next, boolean listGoesOn) {
    word = next;
    int from = text.starts[word];
    char after = text.at(text.ends[word]);
    quoted = isQuote(after) && text.at(from - 1) == after;
    mapKey = false;
    int opening = quoted ? from - 1 : from;
    int sign = text.before(opening);
    if ("{,".indexOf(text.at(sign)) >= 0 && namesEntry()) {
      readMapName();
      return text.isNumber(word);
    }
    if (!quoted && ",;}])&< \"'".indexOf(after) < 0) {
      return false;
    }
    if (text.at(sign) == ',' && text.startsWith("[null", sign - "[null".length())) {
      // A list of changes begins with the value before.
      sign -= "[null".length();
    }
    boolean item = text.at(sign) == '-' && sign < opening - 1;
    if (listGoesOn && (item || text.at(sign) == ',')) {
      return true;
    }
    inList = item || text.at(sign) == '[';
    if (inList) {
      sign = text.before(text.at(sign - 1) == '[' ? sign - 1 : sign);
    }
    return switch (text.at(sign)) {
      case ':' ->
          isPhpValue()
              ? readPhpValue()
              : !php.followsType(word) && readName(text.before(sign), true);
      case '=' -> readName(text.before(sign), false);
      case '>' ->
          text.at(sign - 1) == '='
              ? readName(text.before(sign - 1), false)
              : after == '<' && readTag(sign);
      default -> false;
    };
  }

  /** As in {@code "7":}, and inside braces in Python's {@code 7:} and Ruby's {@code 7=>}. */
  private boolean namesEntry() {
    int after = text.ends[word] + (quoted ? 1 : 0);
    boolean arrow = text.startsWith("=>", text.at(after) == ' ' ? after + 1 : after);
    return quoted
        ? text.at(after) == ':' || arrow
        : (text.startsWith(": ", after) || arrow) && objects.isInObject(word);
  }

  /** The numbers that name an object's fields, as in <code>{"7": "rw"}</code>, are a list. */
  private void readMapName() {
    inList = true;
    mapKey = true;
    nameTo = objects.nameEnd(word);
    nameFrom = FieldSyntax.nameStart(text, nameTo);
    form = FieldSyntax.isName(text, nameFrom, nameTo) ? Form.DOCUMENT : Form.POSITION;
  }

  /** As in {@code i:7;} and {@code s:1:"7";}. */
  private boolean isPhpValue() {
    int type = phpType();
    return type >= 0
        && text.size(type) == 1
        && text.chars[text.starts[type]] == (quoted ? 's' : 'i')
        && text.at(text.ends[word] + (quoted ? 1 : 0)) == ';';
  }

  private int phpType() {
    return word - (quoted ? 2 : 1);
  }

  private boolean readPhpValue() {
    inList = php.isElement(phpType());
    if (inList && php.array() == 0) {
      form = Form.POSITION;
      return true;
    }
    int type = inList ? php.array() : phpType();
    return type >= 0 && readPhpName(type);
  }

  /** An array's key is a string of its own, and a session's ends in a bar. */
  private boolean readPhpName(int type) {
    int sign = text.starts[type] - 1;
    return (text.at(sign) == '|' || (text.at(sign) == ';' && text.at(sign - 1) == '"'))
        && readName(sign - 1, false);
  }

  private boolean readName(int last, boolean afterColon) {
    boolean inQuotes = isQuote(text.at(last));
    nameTo = inQuotes ? last : last + 1;
    nameFrom = FieldSyntax.nameStart(text, nameTo);
    if (!FieldSyntax.isName(text, nameFrom, nameTo)) {
      return false;
    }
    // Ruby writes a symbol with a colon before it.
    int start = text.at(nameFrom - 1) == ':' ? nameFrom - 1 : nameFrom;
    boolean yaml = afterColon && text.at(last + 2) == ' ' && text.startsLine(start);
    form = inQuotes || yaml ? Form.DOCUMENT : Form.LOOSE;
    // In "Caller ID: 5", the last word of a sentence is not a field's name.
    return inQuotes
        || !afterColon
        || !Chars.isWordPart(text.at(text.before(nameFrom)))
        || text.startsLine(nameFrom);
  }

  private boolean readTag(int end) {
    int open = end;
    while (end - open < FieldSyntax.LONGEST_NAME && text.at(open) != '<') {
      open--;
    }
    nameFrom = open + 1;
    nameTo = FieldSyntax.nameEnd(text, nameFrom);
    form = text.startsWith("<?xml", 0) ? Form.DOCUMENT : Form.LOOSE;
    return text.at(open) == '<' && nameTo > nameFrom;
  }

  private static boolean isQuote(char c) {
    return c == '"' || c == '\'';
  }
}
