package io.afterimage.detector.match;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import io.afterimage.rules.IdentifierKind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import org.assertj.core.api.SoftAssertions;

/** The spellings and look-alikes of {@code spellings.txt}, to plant wherever the matcher reads. */
public final class Spellings {
  /** The mark is the line's first character, which the file explains. */
  private record Spelling(ErasedValues person, char mark, String text) {}

  private static final Map<String, ErasedValues> BY_EMAIL = new HashMap<>();

  private Spellings() {}

  public static List<String> texts() {
    return all().stream().map(Spelling::text).toList();
  }

  /** Takes, by its index in {@link #texts}, the values that were read where each was planted. */
  public static void assertFoundIn(IntFunction<List<?>> read) {
    SoftAssertions softly = new SoftAssertions();
    List<Spelling> all = all();
    for (int index = 0; index < all.size(); index++) {
      Spelling one = all.get(index);
      // A number in a parsed document counts by its field's name, which only the text still has.
      List<?> values =
          read.apply(index).stream()
              .map(value -> value instanceof Long && one.mark() == '~' ? one.text() : value)
              .toList();
      String line = one.mark() + " " + one.text();
      softly.assertThat(values).as("read: %s", line).isNotEmpty();
      if (one.mark() != '=') {
        softly.assertThat(!one.person().in(values).isEmpty()).as(line).isEqualTo(one.mark() == '+');
      }
      softly
          .assertThat(one.person().inWithNames(values).isEmpty())
          .as("with names: %s", line)
          .isEqualTo(one.mark() == '-');
    }
    softly.assertAll();
  }

  /** Hands over each spelling that is no look-alike, with an index of its person's value. */
  public static void forEachThatMatches(BiConsumer<String, FingerprintIndex> each) {
    all().stream()
        .filter(one -> one.mark() != '-')
        .forEach(one -> each.accept(one.text(), one.person().index));
  }

  /** Whether the matcher finds this e-mail address in the values. */
  public static synchronized boolean holdEmail(List<?> values, String email) {
    return !BY_EMAIL
        .computeIfAbsent(email, one -> new ErasedValues().add(IdentifierKind.EMAIL, one, null))
        .in(values)
        .isEmpty();
  }

  private static List<Spelling> all() {
    List<Spelling> all = new ArrayList<>();
    ErasedValues person = new ErasedValues();
    for (String line : lines()) {
      if (line.startsWith("=")) {
        List<String> parts = Splitter.on(' ').limit(4).splitToList(line);
        IdentifierKind kind = IdentifierKind.valueOf(parts.get(1).toUpperCase(Locale.ROOT));
        String region = parts.get(2).equals("-") ? null : parts.get(2);
        person = new ErasedValues().add(kind, parts.get(3), region);
        all.add(new Spelling(person, '=', parts.get(3)));
      } else if (!line.isEmpty() && !line.startsWith("#")) {
        String text =
            line.substring(2)
                .replace('␍', '\r')
                .replace('␊', '\n')
                .replace('␉', '\t')
                .replace('␛', '\033');
        all.add(new Spelling(person, line.charAt(0), text));
      }
    }
    return all;
  }

  private static List<String> lines() {
    try {
      return Resources.readLines(Resources.getResource("match/spellings.txt"), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
