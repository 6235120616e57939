package io.afterimage.daemon.find;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.afterimage.core.DatabaseUrl;
import io.afterimage.core.Json;
import io.afterimage.core.Problem;
import io.afterimage.core.Rejection;
import io.afterimage.core.Secret;
import io.afterimage.daemon.config.Config;
import io.afterimage.daemon.config.PlaceArgument;
import io.afterimage.detector.StoreType;
import io.afterimage.detector.store.StoreConfig;
import io.afterimage.rules.yaml.InvalidFile;
import io.afterimage.rules.yaml.Remark;
import io.afterimage.rules.yaml.YamlFile;
import io.afterimage.tracker.Databases;
import io.afterimage.tracker.source.SourceConfig;
import io.afterimage.tracker.source.SweepOnly;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What one search reads. No source has a stream, so none needs more than the right to read. */
public record SitesToSearch(Map<String, SourceConfig> sources, Map<String, StoreConfig> stores) {
  private static final Pattern URL = Pattern.compile("(?is)jdbc:.*|[a-z][a-z0-9+]*://.*");

  /** All that the operator's file lists. A source with a replica is read there. */
  public static SitesToSearch of(Config config) {
    return new SitesToSearch(
        Maps.transformValues(
            config.sources(),
            source -> {
              DatabaseUrl url = requireNonNullElse(source.replica(), source.url());
              return withoutStream(source.name(), url, source.passwordFor(url));
            }),
        config.stores());
  }

  /**
   * Reads URLs and paths, or throws a {@link Rejection} that quotes no password.
   *
   * @param driver the jar for any JDBC URL
   */
  public static SitesToSearch of(
      List<String> arguments, @Nullable Path driver, Map<String, String> environment) {
    SitesToSearch places = new SitesToSearch(new LinkedHashMap<>(), new LinkedHashMap<>());
    for (int at = 0; at < arguments.size(); at++) {
      try {
        places.add(PlaceArgument.of(arguments.get(at)), driver, environment);
      } catch (Problem e) {
        throw Rejection.invalid("Place " + (at + 1) + ": " + Problem.describe(e));
      }
    }
    return places;
  }

  private void add(PlaceArgument place, @Nullable Path driver, Map<String, String> environment) {
    String text = place.text();
    var taken = Sets.union(sources.keySet(), stores.keySet());
    if (Databases.isUrl(text)) {
      DatabaseUrl url = Databases.parseUrl(text);
      String name = place.nameFor(url, taken);
      String given = Strings.emptyToNull(environment.get(Databases.passwordVariable(url)));
      sources.put(
          name,
          withoutStream(
              name,
              url,
              url.password() == null && given != null ? new Secret(given) : url.password()));
    } else if (URL.matcher(text).matches()) {
      addStore(
          place.nameFor(text.replaceFirst("(?s)^(?i:jdbc:)?(\\w+).*", "$1"), taken), text, driver);
    } else if (Files.exists(Path.of(text))) {
      addStore(
          place.nameFor("files", taken),
          Path.of(text).toAbsolutePath().normalize().toUri().toString(),
          null);
    } else {
      throw new Problem("it is no URL, and no file or folder that this user can see.");
    }
  }

  /** By the same reader as the operator's file, so that the same URLs work. */
  private void addStore(String name, String url, @Nullable Path driver) {
    Map<String, String> entry =
        driver != null && url.startsWith("jdbc:")
            ? Map.of("url", url, "driver", driver.toString())
            : Map.of("url", url);
    byte[] yaml = Json.write(Map.of(name, entry)).getBytes(UTF_8);
    try {
      stores.putAll(
          YamlFile.at(Path.of("place"))
              .read(
                  yaml,
                  root ->
                      root.byName(one -> StoreType.read(one, (value, key) -> Optional.empty()))));
    } catch (InvalidFile e) {
      throw new Problem(e.problems().stream().map(Remark::message).collect(joining("; ")), e);
    }
  }

  private static SourceConfig withoutStream(
      String name, DatabaseUrl url, @Nullable Secret password) {
    return new SourceConfig(
        name, url, password, null, Map.of(), null, new SweepOnly(true, List.of()));
  }
}
