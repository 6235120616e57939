package io.afterimage.daemon.config;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import io.afterimage.core.DatabaseUrl;
import io.afterimage.core.Secret;
import io.afterimage.rules.NamePattern;
import io.afterimage.rules.yaml.YamlValue;
import io.afterimage.tracker.Databases;
import io.afterimage.tracker.source.KafkaConfig;
import io.afterimage.tracker.source.KindSetting;
import io.afterimage.tracker.source.SourceConfig;
import io.afterimage.tracker.source.SweepOnly;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads {@code sources}. */
public final class SourcesSection {
  // A source's name becomes part of table names, of a replication slot's name and of metric labels.
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_-]{0,39}");

  private enum ReadFrom {
    LOG,
    KAFKA
  }

  private SourcesSection() {}

  static Map<String, SourceConfig> read(YamlValue section, @Nullable KafkaConfig kafka) {
    if (section.required().isMapping() && section.entries().isEmpty()) {
      section.problem("is empty; list at least one database");
    }
    Map<String, String> names = new HashMap<>();
    for (YamlValue entry : section.entries()) {
      String first =
          names.putIfAbsent(Ascii.toLowerCase(entry.key()).replace('-', '_'), entry.key());
      if (first != null) {
        entry.problem("differs from " + first + " only in letter case, - or _; rename one");
      }
    }
    return section.byName(entry -> source(entry, SecretReader.password(entry).orElse(null), kafka));
  }

  /** One source, for work that does not connect to it. */
  public static Optional<SourceConfig> withoutPassword(YamlValue root, YamlValue entry) {
    SecretReader.skip(entry, "password");
    return source(entry, null, KafkaSection.withoutSecrets(root.get("kafka")).orElse(null));
  }

  private static Optional<SourceConfig> source(
      YamlValue entry, @Nullable Secret password, @Nullable KafkaConfig kafka) {
    if (!NAME.matcher(entry.key()).matches()) {
      entry.problem("a source's name is up to 40 letters, digits, _ and -");
    }
    Optional<DatabaseUrl> url = url(entry.get("url").required());
    Optional<DatabaseUrl> replica = url(entry.get("replica"));
    Map<KindSetting<?>, Object> given = new HashMap<>();
    Databases.kindSettings()
        .forEach(setting -> setting.readFrom(entry).ifPresent(value -> given.put(setting, value)));
    YamlValue sweepOnly = entry.get("sweep_only");
    boolean noStream = !sweepOnly.isList() && sweepOnly.bool().orElse(false);
    ReadFrom usual = kafka == null || noStream ? ReadFrom.LOG : ReadFrom.KAFKA;
    ReadFrom from = entry.get("read_from").choice(ReadFrom.class).orElse(usual);
    if (from == ReadFrom.KAFKA && kafka == null) {
      entry.get("read_from").problem("needs a top-level kafka section with bootstrap_servers");
    }
    boolean needsStream = given.keySet().stream().anyMatch(KindSetting::needsStream);
    if (noStream && (from == ReadFrom.KAFKA || replica.isPresent() || needsStream)) {
      sweepOnly.problem(
          Databases.kindSettings().stream()
              .filter(KindSetting::needsStream)
              .map(setting -> " and " + setting.key())
              .collect(
                  joining(
                      "", "true means that there is no stream; remove read_from, replica", "")));
    }
    List<NamePattern> unstreamed =
        sweepOnly.isList() ? sweepOnly.list(item -> tables(item, entry.key())) : List.of();
    if (url.isEmpty()) {
      return Optional.empty();
    }
    DatabaseUrl address = url.get();
    Databases.kindSettings().stream()
        .filter(setting -> !Databases.takes(address, setting))
        .map(setting -> entry.get(setting.key()))
        .filter(YamlValue::isPresent)
        .forEach(
            key -> key.problem("has no effect on a " + address.scheme() + " source; remove it"));
    if (replica.isPresent() && !replica.get().scheme().equals(address.scheme())) {
      entry.get("replica").problem("must be the same kind of database as url");
    }
    if (password != null && address.password() != null) {
      entry.problem("the password is given twice; take it out of the URL");
    }
    Secret secret = password != null ? password : address.password();
    KafkaConfig via = from == ReadFrom.KAFKA ? kafka : null;
    return Optional.of(
        new SourceConfig(
            entry.key(),
            address,
            secret,
            replica.orElse(null),
            Map.copyOf(given),
            via,
            new SweepOnly(noStream, unstreamed)));
  }

  /** The source's name may come first, as it does in the ownership file. */
  private static Optional<NamePattern> tables(YamlValue item, String source) {
    return item.as(
        "SCHEMA.TABLE, such as public.blobs or auth.*",
        text ->
            Optional.of(text.replaceFirst("^" + Pattern.quote(source) + "\\.(?=.+\\.)", ""))
                .filter(name -> name.matches("[^.]+\\..+"))
                .map(NamePattern::new));
  }

  static Optional<DatabaseUrl> url(YamlValue value) {
    return ConfigValues.orRefuse(value, () -> value.text().map(Databases::parseUrl));
  }
}
