package io.afterimage.tracker.source;

import io.afterimage.rules.yaml.YamlValue;
import java.util.Optional;
import java.util.function.Function;

/**
 * A key of a source in {@code afterimage.yml} that only one kind of database takes.
 *
 * @param usual its value where none is given
 * @param needsStream whether it is refused on a source that is only swept
 */
public record KindSetting<T>(
    String key, Function<YamlValue, Optional<T>> reader, T usual, boolean needsStream) {

  /** The value that this source gives, unless that is the usual one. */
  public Optional<T> readFrom(YamlValue source) {
    return reader.apply(source.get(key)).filter(value -> !value.equals(usual));
  }
}
