package io.afterimage.detector.match;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Splits plain text into words once, and runs the matcher of each kind of identifier on them. */
final class TextSearch {
  private static final long ESCAPE_MARKS = FoldedText.marks(Escapes.OPENERS);

  private final IndexLookup lookup;
  private final FoldedText words = new FoldedText();
  private final NamedField field = new NamedField(words);
  private final PhoneMatcher phones;
  private final FieldMatcher nameFields;
  private final FullNameMatcher fullNames;
  private final PartMatcher parts;

  TextSearch(IndexLookup lookup) {
    this.lookup = lookup;
    phones = new PhoneMatcher(words, field, lookup);
    nameFields = new FieldMatcher(words, lookup);
    fullNames = new FullNameMatcher(words, lookup);
    parts = new PartMatcher(words, lookup, fullNames);
  }

  /**
   * Looks up the text's candidates, and hands its named fields over.
   *
   * @param whole false if the text is only a piece of a value
   * @param asStored false if an encoding had to be taken off first
   */
  void search(String text, boolean whole, @Nullable Consumer<NamedField> fields, boolean asStored) {
    words.read(text, whole);
    field.reset();
    if (words.count == 0) {
      return;
    }
    if (fields != null && words.allDigits > 0 && (words.count > 1 || !words.isNumber(0))) {
      field.forEach(fields, whole && asStored);
    }
    if (words.has('@') && lookup.wants(ValueShape.EMAIL)) {
      EmailMatcher.find(words, lookup);
    }
    if (lookup.wants(ValueShape.EMAIL)) {
      EmailSlugMatcher.find(words, lookup);
    }
    if (words.allDigits >= PhoneMatcher.FEWEST_DIGITS) {
      phones.find();
    }
    if (words.has('/') && lookup.wants(ValueShape.URL)) {
      UrlMatcher.find(words, lookup);
    }
    if (lookup.wants(ValueShape.CODE)) {
      CodeMatcher.find(words, lookup);
    }
    if (words.length >= 16 && (lookup.wants(ValueShape.DIGEST) || lookup.wants(ValueShape.NAME))) {
      HashMatcher.find(words, lookup);
    }
    PhraseMatcher.find(words, lookup);
    if (lookup.wants(ValueShape.NAME) || lookup.wants(ValueShape.LONG_NAME)) {
      NameMatcher.find(words, lookup);
      nameFields.find();
    }
    if (words.count > 1 && lookup.wants(ValueShape.NAME)) {
      fullNames.findInProse();
      parts.find();
      LoginMatcher.find(words, lookup);
      LexemeMatcher.find(words, lookup);
    }
  }

  /** Whether the text that was searched last may hold escapes, or be in the wrong encoding. */
  boolean mayBeEscaped() {
    return !words.ascii || words.hasAny(ESCAPE_MARKS);
  }
}
