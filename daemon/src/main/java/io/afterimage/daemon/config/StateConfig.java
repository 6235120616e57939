package io.afterimage.daemon.config;

import io.afterimage.rules.yaml.Value;
import io.afterimage.tracker.Problem;
import io.afterimage.tracker.Secret;
import io.afterimage.tracker.postgres.SharedState;
import io.afterimage.tracker.source.DatabaseUrl;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The {@code state} section: the PostgreSQL database that holds the store in place of a file. */
public record StateConfig(DatabaseUrl url, @Nullable Secret password) {
  static Optional<StateConfig> read(Value section) {
    if (!section.isWritten()) {
      return Optional.empty();
    }
    Secret password = Secrets.read(section, "password").orElse(null);
    Value url = section.get("url").required();
    return SourcesSection.url(url)
        .flatMap(
            address ->
                address.kind() == DatabaseUrl.Kind.POSTGRESQL
                    ? Optional.of(new StateConfig(address, password))
                    : url.refuse("the state can be kept only in PostgreSQL"));
  }

  /** A generated one would be lost with the machine, while the state that needs it lives on. */
  public static Problem needsSecret() {
    return new Problem(
        "With state set, secret must be set too. For a new store, make one with: openssl rand -hex 32");
  }

  /** For a daemon or command that must be alone there. */
  SharedState storage() {
    return new SharedState(url, password, null);
  }

  SharedState sharedBy(String fleet) {
    return new SharedState(url, password, fleet);
  }
}
