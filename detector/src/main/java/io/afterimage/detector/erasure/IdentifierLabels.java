package io.afterimage.detector.erasure;

import io.afterimage.core.Json;
import io.afterimage.rules.IdentifierKind;
import java.util.stream.Stream;

/**
 * Tells apart identifiers that share a name, as a phone and a street do in the one column of
 * key-value rows.
 */
final class IdentifierLabels {
  private IdentifierLabels() {}

  /** Such as {@code value (phone)}. */
  static String withKind(String name, IdentifierKind kind) {
    return name + " (" + Json.word(kind) + ")";
  }

  /** The name by itself, unless one of the kinds that go by it is another. */
  static String of(String name, IdentifierKind kind, Stream<IdentifierKind> kindsOfName) {
    return kindsOfName.allMatch(kind::equals) ? name : withKind(name, kind);
  }

  /** Every label that an identifier of this name may have. */
  static Stream<String> ofAnyKind(String name) {
    return Stream.concat(
        Stream.of(name), Stream.of(IdentifierKind.values()).map(kind -> withKind(name, kind)));
  }
}
