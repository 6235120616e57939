package io.afterimage.daemon.config;

import io.afterimage.core.Secret;
import io.afterimage.rules.yaml.YamlValue;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The {@code openlineage} section of the operator's file.
 *
 * @param url where events are posted, path and all
 * @param namespace of the jobs, which are the services
 * @param interval the least time between two rounds of events
 */
public record OpenLineageConfig(
    URI url, @Nullable Secret apiKey, String namespace, Duration interval) {
  static final String USUAL_NAMESPACE = "afterimage";

  static Optional<OpenLineageConfig> read(YamlValue section) {
    if (!section.isWritten()) {
      return Optional.empty();
    }
    YamlValue url = section.get("url").required();
    Secret apiKey = SecretReader.read(section, "api_key").orElse(null);
    String namespace = section.get("namespace").text().orElse(USUAL_NAMESPACE);
    Duration interval = section.get("interval").atLeastOneSecond().orElse(Duration.ofMinutes(5));
    String wrong =
        "is not a URL such as http://marquez:5000/api/v1/lineage; a credential goes in api_key";
    return url.text()
        .flatMap(
            text ->
                ConfigValues.postUrl(text)
                    .filter(address -> address.getRawUserInfo() == null)
                    .or(() -> url.refuse(wrong)))
        .map(address -> new OpenLineageConfig(address, apiKey, namespace, interval));
  }
}
