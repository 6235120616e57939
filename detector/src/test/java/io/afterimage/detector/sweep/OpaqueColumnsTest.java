package io.afterimage.detector.sweep;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.google.common.primitives.Bytes;
import io.afterimage.detector.sweep.NotChecked.Kind;
import io.afterimage.tracker.change.Row;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class OpaqueColumnsTest {
  private static final byte[] JPEG = HexFormat.of().parseHex("ffd8ffe000104a464946000101000001");

  /** Python's <code>{'user_id': 7}</code>. */
  private static final byte[] PICKLE =
      HexFormat.of().parseHex("80049511000000000000007d948c07757365725f6964944b07732e");

  static Stream<Arguments> columns() {
    return Stream.of(
        column("photo", Kind.IMAGES, row -> JPEG),
        column(
            "one_photo_among_texts",
            Kind.IMAGES,
            row -> row == 90 ? JPEG : text(row).getBytes(UTF_8)),
        column("base64_photo", Kind.IMAGES, row -> base64(JPEG)),
        column("data_url", Kind.IMAGES, row -> "data:image/jpeg;base64," + base64(JPEG)),
        column("blocks", Kind.ENCRYPTED, row -> random(row, 16 + row % 3 * 16)),
        column("base64_blocks", Kind.ENCRYPTED, row -> base64(random(row, 32 + row % 3 * 64))),
        column(
            "hex_blocks",
            Kind.ENCRYPTED,
            row -> HexFormat.of().formatHex(random(row, 32 + row % 2 * 16))),
        column("encrypted_ssn", Kind.ENCRYPTED, row -> random(row, 32)),
        column("fernet", Kind.ENCRYPTED, row -> "gAAAAAB" + base64(random(row, 60))),
        column("pickle", Kind.BINARY, row -> PICKLE),
        column("base64_pickle", Kind.BINARY, row -> base64(PICKLE)),
        column("marshal", Kind.BINARY, row -> "BAh7BkkiDHVzZXJfaWQGOgZFRmkM"),
        column("digest", null, row -> random(row, 32)),
        column("token", null, row -> HexFormat.of().formatHex(random(row, 20))),
        column("prose", null, OpaqueColumnsTest::text),
        column("chinese", null, row -> "北京市朝阳区建国路八十八号".repeat(row % 3 + 1).getBytes(UTF_8)),
        column("base64_text", null, row -> base64(text(row).getBytes(UTF_8))),
        column(
            "gzip",
            null,
            row -> Bytes.concat(new byte[] {0x1f, (byte) 0x8b}, random(row, 40 + row))));
  }

  @ParameterizedTest(name = "{0}: {1}")
  @MethodSource
  void columns(String name, @Nullable Kind expected, List<Row> rows) {
    assertThat(OpaqueColumns.judge("t", name, 0, rows).map(NotChecked::kind).orElse(null))
        .isEqualTo(expected);
  }

  @Test
  void textThatIsNearlyAnEncodingIsJudgedWithoutFailing() {
    Random random = new Random(1);
    for (int i = 0; i < 5000; i++) {
      StringBuilder text = new StringBuilder();
      String letters = i % 2 == 0 ? "aA0+/=\r\n" : "09afAF";
      random
          .ints(random.nextInt(130), 0, letters.length())
          .forEach(at -> text.append(letters.charAt(at)));
      assertThat(OpaqueColumns.judge("t", "c", 0, List.of(new Row(text.toString())))).isEmpty();
    }
  }

  private static Arguments column(String name, @Nullable Kind kind, IntFunction<Object> value) {
    return arguments(
        name, kind, IntStream.range(0, 100).mapToObj(row -> new Row(value.apply(row))).toList());
  }

  private static String text(int row) {
    return "The parcel was left at the door" + ", again".repeat(row % 4);
  }

  private static String base64(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }

  private static byte[] random(int seed, int length) {
    byte[] bytes = new byte[length];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }
}
