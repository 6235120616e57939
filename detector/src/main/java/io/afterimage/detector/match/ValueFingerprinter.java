package io.afterimage.detector.match;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import com.google.common.net.InetAddresses;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.core.state.Keyring;
import io.afterimage.rules.IdentifierKind;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.text.Normalizer;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns an identifier into the keyed fingerprints that {@link ValueMatcher} looks for. They outlive
 * the value, so a change to how they are made forgets everyone who was erased before. Thread-safe.
 */
public final class ValueFingerprinter {
  @SuppressWarnings("deprecation") // To recognise other programs' hashes, not to protect anything.
  private static final HashFunction MD5 = Hashing.md5();

  @SuppressWarnings("deprecation")
  private static final HashFunction SHA1 = Hashing.sha1();

  private static final List<HashFunction> USUAL_HASHES = List.of(MD5, Hashing.sha256());
  private static final List<HashFunction> EMAIL_HASHES =
      List.of(MD5, SHA1, Hashing.sha256(), Hashing.sha512());

  private static final Pattern UMLAUT = Pattern.compile("(?i)([aou])\\u0308");

  private static final Pattern LOGIN = Pattern.compile("(?=.*[a-zA-Z])[\\w.-]{3,64}");

  static final int LONGEST_WORD = 32;
  private static final int MOST_WORDS = 16;

  private final long key0;
  private final long key1;

  public ValueFingerprinter(Keyring keyring) {
    ByteBuffer key = ByteBuffer.wrap(keyring.key("fingerprints"));
    key0 = key.getLong();
    key1 = key.getLong();
  }

  /**
   * All that must be kept to find the identifier later, its unsalted hashes included. The first is
   * the same for every spelling of it. Empty if the value could identify nobody.
   *
   * @param region the ISO 3166 region of a phone that has no country code
   */
  public long[] of(IdentifierKind kind, String value, @Nullable String region) {
    return make(kind, value, region, true);
  }

  /** Like {@link #of} without the hashes: enough to tell that two people share a value. */
  public long[] withoutHashes(IdentifierKind kind, String value, @Nullable String region) {
    return make(kind, value, region, false);
  }

  /**
   * The single words of a name, or of what stands before an e-mail's at sign. They are never looked
   * for, only masked. Empty for other kinds.
   */
  public long[] wordsOf(IdentifierKind kind, String value) {
    if (kind != IdentifierKind.NAME && kind != IdentifierKind.EMAIL) {
      return new long[0];
    }
    int sign = kind == IdentifierKind.EMAIL ? value.indexOf('@') : -1;
    String name = sign < 0 ? value : value.substring(0, sign);
    SipHash hash = newHash();
    LongStream.Builder out = LongStream.builder();
    for (String spelling : Set.copyOf(List.of(name, withUmlautsSpeltOut(name)))) {
      FoldedText words = FoldedText.of(spelling);
      for (int word = 0; word < Math.min(words.count, MOST_WORDS); word++) {
        if (words.size(word) > 1 && words.digits[word] == 0) {
          out.accept(ofWord(words, word, word + 1, hash));
        }
      }
    }
    return out.build().sorted().distinct().toArray();
  }

  /** Its shape differs from a name's, so that it cannot be taken for somebody's login. */
  static long ofWord(FoldedText words, int from, int to, SipHash hash) {
    return words.joined(hash.start(ValueShape.LONG_NAME), from, to - 1);
  }

  SipHash newHash() {
    return new SipHash(key0, key1);
  }

  private long[] make(IdentifierKind kind, String value, @Nullable String region, boolean hashes) {
    String written = CharMatcher.whitespace().trimFrom(value);
    FoldedText words = FoldedText.of(unescaped(written));
    if (words.count == 0) {
      return new long[0];
    }
    LongStream.Builder out = LongStream.builder();
    SipHash hash = newHash();
    List<Hashed> hashed =
        switch (kind) {
          case EMAIL -> email(written, words, hash, out);
          case PHONE -> phone(written, words, region, hash, out);
          case TOKEN -> token(written, words, hash, out);
          case NAME -> name(written, words, hash, out);
        };
    if (hashes) {
      for (Hashed spelling : hashed) {
        for (HashFunction function : spelling.functions()) {
          long digest = HashMatcher.fingerprint(function, spelling.text(), hash);
          out.accept(spelling.login() ? HashMatcher.ofLogin(digest) : digest);
        }
      }
    }
    return out.build().distinct().toArray();
  }

  private static String unescaped(String written) {
    String text = written;
    for (int layer = 0; layer < ValueDecoder.MOST_LAYERS; layer++) {
      text = Escapes.remove(requireNonNullElse(Latin1.repair(text), text));
    }
    return text;
  }

  private static String withUmlautsSpeltOut(String name) {
    return UMLAUT.matcher(Normalizer.normalize(name, Normalizer.Form.NFD)).replaceAll("$1e");
  }

  /** A spelling that programs hash, and what with. */
  private record Hashed(String text, List<HashFunction> functions, boolean login) {
    Hashed(String text, List<HashFunction> functions) {
      this(text, functions, false);
    }
  }

  /** Nothing unless it could be a login. */
  private static List<Hashed> login(String written) {
    return LOGIN.matcher(written).matches()
        ? List.of(new Hashed(written, USUAL_HASHES, true))
        : List.of();
  }

  private static List<Hashed> email(
      String written, FoldedText words, SipHash hash, LongConsumer out) {
    if (!words.has('@')) {
      return name(written, words, hash, out);
    }
    String lower = written.toLowerCase(Locale.ROOT);
    if (EmailMatcher.fingerprint(words, hash, out)) {
      EmailMatcher.fingerprint(FoldedText.of(EmailMatcher.withOtherDomain(lower)), hash, out);
      out.accept(EmailSlugMatcher.fingerprint(words, hash, 0, words.count - 1));
    } else {
      phrase(words, hash, out);
    }
    return List.of(
        new Hashed(lower, EMAIL_HASHES),
        new Hashed(written, lower.equals(written) ? List.of() : USUAL_HASHES),
        new Hashed(EmailMatcher.asAdvertisersHash(lower), List.of(Hashing.sha256())));
  }

  private static List<Hashed> phone(
      String written, FoldedText words, @Nullable String region, SipHash hash, LongConsumer out) {
    ParsedPhone phone = ParsedPhone.read(words, region).orElse(null);
    if (phone == null) {
      return List.of();
    }
    phone.fingerprint(hash, region != null, out);
    return List.of(
        new Hashed(written, USUAL_HASHES),
        new Hashed(phone.e164().orElse(written), List.of(Hashing.sha256())),
        new Hashed(
            phone.e164().map(number -> number.substring(1)).orElse(written),
            List.of(Hashing.sha256())),
        new Hashed(phone.national(), USUAL_HASHES));
  }

  private static List<Hashed> token(
      String written, FoldedText words, SipHash hash, LongConsumer out) {
    if (UrlMatcher.fingerprint(words, hash, out)) {
      return List.of();
    }
    if (words.has('@') && EmailMatcher.fingerprint(words, hash, out)) {
      return email(written, words, hash, out);
    }
    if (written.contains(":") && InetAddresses.isInetAddress(written) && !written.contains("%")) {
      return address(InetAddresses.forString(written), hash, out);
    }
    if (CodeMatcher.isCode(words)) {
      out.accept(words.joined(hash.start(ValueShape.CODE), 0, words.count - 1));
      return words.startsUuid(0) ? List.of() : List.of(new Hashed(written, USUAL_HASHES));
    }
    return phrase(words, hash, out) ? List.of(new Hashed(written, USUAL_HASHES)) : login(written);
  }

  /** An IPv6 address, however its zeros are written, and as bytes. */
  private static List<Hashed> address(InetAddress address, SipHash hash, LongConsumer out) {
    String usual = InetAddresses.toAddrString(address);
    if (address.isLoopbackAddress() || address.isAnyLocalAddress()) {
      return List.of();
    }
    phrase(FoldedText.of(usual), hash, out);
    if (address instanceof Inet6Address) {
      String hex = HexFormat.of().formatHex(address.getAddress());
      phrase(FoldedText.of(address.getHostAddress()), hash, out);
      phrase(FoldedText.of(String.join(":", Splitter.fixedLength(4).split(hex))), hash, out);
      out.accept(hash.start(ValueShape.CODE).add(hex).fingerprint());
    }
    return List.of(new Hashed(usual, USUAL_HASHES));
  }

  /** False if it is too short to be unique, and was taken as a name. */
  @CanIgnoreReturnValue
  private static boolean phrase(FoldedText words, SipHash hash, LongConsumer out) {
    int last = words.count - 1;
    int host = UrlMatcher.afterScheme(words);
    int first = 0;
    while (first < last && words.starts[first] < host) {
      first++;
    }
    int length = words.ends[last] - words.starts[first];
    if (length < PhraseMatcher.SHORTEST || length == words.allDigits) {
      NameMatcher.fingerprint(words, hash, out);
      return false;
    }
    out.accept(PhraseMatcher.fingerprint(words, hash, first, last));
    return true;
  }

  private static List<Hashed> name(
      String written, FoldedText words, SipHash hash, LongConsumer out) {
    NameMatcher.fingerprint(words, hash, out);

    if (!CharMatcher.ascii().matchesAllOf(written)) {
      FoldedText german = FoldedText.of(unescaped(withUmlautsSpeltOut(written)));
      if (german.count > 0) {
        NameMatcher.fingerprint(german, hash, out);
      }
    }
    return login(written);
  }
}
