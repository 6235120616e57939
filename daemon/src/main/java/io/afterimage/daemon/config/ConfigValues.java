package io.afterimage.daemon.config;

import com.google.common.base.CharMatcher;
import io.afterimage.core.Problem;
import io.afterimage.core.pki.Pem;
import io.afterimage.rules.yaml.YamlValue;
import java.net.URI;
import java.net.URISyntaxException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Kinds of value that several sections of the operator's file take. */
public final class ConfigValues {
  private ConfigValues() {}

  /** An http or https URL to put paths after: no credentials, no query, and no slash at the end. */
  public static Optional<URI> baseUrl(String text) {
    return uri(CharMatcher.is('/').trimTrailingFrom(text))
        .filter(url -> text.matches("(?i)https?://[^/@?#]+(/[^?#]*)?"));
  }

  /** An http or https URL that can be posted to. */
  static Optional<URI> postUrl(String text) {
    return serverUrl(text, "https?://[^#]*");
  }

  /** A URL with a valid host and port, which fits the pattern in any case of letters. */
  static Optional<URI> serverUrl(String text, String pattern) {
    return uri(text.strip())
        .filter(url -> url.getHost() != null && url.getPort() <= 65_535)
        .filter(url -> url.toString().matches("(?i)" + pattern));
  }

  /** The certificates in a PEM file. Empty if no file is named. */
  static List<X509Certificate> certificates(YamlValue file) {
    return orRefuse(file, () -> file.path().map(Pem::certificates)).orElse(List.of());
  }

  /** Reports a {@link Problem} that the reading throws as a fault of the value. */
  static <T> Optional<T> orRefuse(YamlValue value, Supplier<Optional<T>> reading) {
    try {
      return reading.get();
    } catch (Problem e) {
      return value.refuse(Problem.describe(e));
    }
  }

  private static Optional<URI> uri(String text) {
    try {
      return Optional.of(new URI(text));
    } catch (URISyntaxException e) {
      return Optional.empty();
    }
  }
}
