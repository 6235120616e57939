package io.afterimage.detector.subject;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import com.google.common.primitives.ImmutableLongArray;
import io.afterimage.core.Secret;
import io.afterimage.core.state.Keyring;
import io.afterimage.rules.IdentifierKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The expected values were made by commit 61707a1. Never update them: a daemon that makes other
 * fingerprints cannot find the people who were erased before it was installed.
 */
class StoredFingerprintsTest {
  private final SubjectFingerprinter fingerprinter =
      new SubjectFingerprinter(new Keyring(new Secret("test secret")));

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          EMAIL, Ann.Lee+shop@Gmail.com, af63f58c30816540
          EMAIL, jörg@bücher.example, d7ef519549bd8006
          PHONE, 020 7946 0142, 7a90b219b310533e
          PHONE, +86 138 0013 8000, f3dd0f0b4ffa5298
          TOKEN, https://cdn.example.com/a/42.png?s=1, a1eb33497e781766
          TOKEN, DE89 3704 0044 0532 0130 00, 623bf134d27b68da
          TOKEN, 2001:db8::1, 14b582f36d2e28ae
          TOKEN, ann_lee_92, b7ac7a2950f65ceb
          NAME, Jörg Müller, 34fef4eb2fa4757c
          NAME, 张三, b10321686c0b55fc
          """)
  void identifiersKeepTheirFingerprints(IdentifierKind kind, String value, String digestOfAll) {
    String all = Arrays.toString(fingerprinter.fingerprints().of(kind, value, "GB"));

    assertThat(Hashing.farmHashFingerprint64().hashUnencodedChars(all)).hasToString(digestOfAll);
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          42, 8f0ca9da46d5c846
          ann, 8f7a24350b0a4122
          Ann@Example.com, eef1ab5fdf593277
          123E4567-E89B-12D3-A456-426614174000, ad6318a215d19ee9
          """)
  void keysKeepTheirFingerprints(String key, String fingerprint) {
    assertThat(Long.toHexString(fingerprinter.forKey("user").fingerprint(key)))
        .isEqualTo(fingerprint);
  }

  @Test
  void theWordsOfANameAreStoredAndNotLookedFor() {
    var name =
        new KnownValue(
            "n",
            IdentifierKind.NAME,
            KnownValue.Status.CURRENT,
            KnownValue.Source.OWN_ROW,
            ImmutableLongArray.of(1),
            ImmutableLongArray.of(2, 3));
    List<KnownValue> values = List.of(name, KnownValue.link(KnownValue.KEY, 4));
    List<Long> identifiers = new ArrayList<>();
    List<Long> links = new ArrayList<>();

    KnownValue.fingerprintsIn(KnownValue.pack(values), identifiers::add, links::add);

    assertThat(KnownValue.unpack(KnownValue.pack(values))).isEqualTo(values);
    assertThat(identifiers).containsExactly(1L);
    assertThat(links).containsExactly(4L);
  }

  @Test
  void knownValuesKeepTheirBytes() {
    byte[] stored =
        HexFormat.of()
            .parseHex("000000020005286b6579294001000000000000000100016e32010000000000000002");
    List<KnownValue> values =
        List.of(
            KnownValue.link(KnownValue.KEY, 1),
            new KnownValue(
                "n",
                IdentifierKind.NAME,
                KnownValue.Status.REASSIGNED,
                KnownValue.Source.OWN_ROW,
                ImmutableLongArray.of(2)));

    assertThat(KnownValue.pack(values)).isEqualTo(stored);
    assertThat(KnownValue.unpack(stored)).isEqualTo(values);
  }
}
