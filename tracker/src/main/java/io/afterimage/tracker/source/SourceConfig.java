package io.afterimage.tracker.source;

import static java.util.Objects.requireNonNullElse;

import io.afterimage.core.DatabaseUrl;
import io.afterimage.core.Secret;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One watched database, as {@code afterimage.yml} gives it.
 *
 * @param replica where sweeps read, if not from the source itself
 * @param kindSettings the values given for keys that only its kind of database takes
 * @param kafka where its log is read from; null if the daemon reads the log itself
 */
public record SourceConfig(
    String name,
    DatabaseUrl url,
    @Nullable Secret password,
    @Nullable DatabaseUrl replica,
    Map<KindSetting<?>, ?> kindSettings,
    @Nullable KafkaConfig kafka,
    SweepOnly sweepOnly) {

  /** A source whose tables are all streamed. */
  public SourceConfig(
      String name,
      DatabaseUrl url,
      @Nullable Secret password,
      @Nullable DatabaseUrl replica,
      Map<KindSetting<?>, ?> kindSettings,
      @Nullable KafkaConfig kafka) {
    this(name, url, password, replica, kindSettings, kafka, SweepOnly.NONE);
  }

  @SuppressWarnings("unchecked") // Each value was read by the setting that is its key.
  public <T> T get(KindSetting<T> setting) {
    return requireNonNullElse((T) kindSettings.get(setting), setting.usual());
  }

  /** The password for the source's URL or the replica's, which falls back on the source's. */
  public @Nullable Secret passwordFor(DatabaseUrl server) {
    Secret own = password == null ? url.password() : password;
    return server.equals(url) || server.password() == null ? own : server.password();
  }
}
