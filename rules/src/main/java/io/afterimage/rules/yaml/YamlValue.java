package io.afterimage.rules.yaml;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.primitives.Longs;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/**
 * A place in a YAML file, which may be absent. No method throws on a mistake: it records the
 * problem and answers as for an absent value, so a reader supplies any stand-in and carries on.
 */
public final class YamlValue {
  private final YamlFile file;
  private final String place;
  private final String key;
  private final int line;
  private final @Nullable Node node;
  private final Map<String, YamlValue> asked = new LinkedHashMap<>();
  private @Nullable Map<String, YamlValue> entries;
  private @Nullable List<YamlValue> items;
  private boolean required;
  private boolean otherKeysIgnored;

  private YamlValue(YamlFile file, String place, String key, int line, @Nullable Node node) {

    this.file = file;
    this.place = place;
    this.key = key;
    this.line = line;
    this.node = node;
  }

  static YamlValue root(YamlFile file, Node node) {
    return new YamlValue(file, "", "", lineOf(node), node);
  }

  /** The key under which this value stands in its mapping. */
  public String key() {
    return key;
  }

  public int line() {
    return line;
  }

  /** Whether the file has this key, even with nothing after it. */
  public boolean isWritten() {
    return node != null;
  }

  public boolean isPresent() {
    return node != null && !node.getTag().equals(Tag.NULL);
  }

  /** Whether this is spelt {@code null} or {@code ~}, and not merely left out. */
  public boolean isNullWord() {
    return node instanceof ScalarNode scalar && !isPresent() && !scalar.getValue().isEmpty();
  }

  public boolean isMapping() {
    return node instanceof MappingNode;
  }

  public boolean isList() {
    return node instanceof SequenceNode;
  }

  /** Whether this is {@code []} or nothing at all. */
  public boolean isEmptyList() {
    return !isPresent() || (node instanceof SequenceNode sequence && sequence.getValue().isEmpty());
  }

  /** Makes it a problem if this value is absent. */
  public YamlValue required() {
    required = true;
    if (node instanceof ScalarNode scalar && !isPresent() && !isLostToPunctuation(scalar)) {
      problem("is empty");
    }
    return this;
  }

  /** One field of a mapping. Once any is asked for, those never asked for are unknown keys. */
  public YamlValue get(String field) {
    YamlValue written = byKey().get(field);
    return asked.computeIfAbsent(
        field,
        name -> written != null ? written : new YamlValue(file, below(name), name, line, null));
  }

  /** Lets keys pass that were not asked for, as when only part of a mapping is read. */
  public void ignoreOtherKeys() {
    otherKeysIgnored = true;
  }

  /** The values of a mapping whose keys are names that the user chooses; see {@link #key}. */
  public List<YamlValue> entries() {
    return List.copyOf(byKey().values());
  }

  /** Reads each of {@link #entries}, keeping the file's order. */
  public <T> Map<String, T> byName(Function<YamlValue, Optional<T>> reader) {
    Map<String, T> read = new LinkedHashMap<>();
    entries().forEach(entry -> reader.apply(entry).ifPresent(made -> read.put(entry.key, made)));
    return Collections.unmodifiableMap(read);
  }

  public List<YamlValue> items() {
    if (items == null) {
      List<YamlValue> found = new ArrayList<>();
      if (node instanceof SequenceNode sequence) {
        for (Node item : sequence.getValue()) {
          found.add(new YamlValue(file, place, key, lineOf(item), item).required());
        }
      } else if (isPresent()) {
        problem("must be a list, such as [a, b]");
      }
      items = found;
    }
    return Collections.unmodifiableList(items);
  }

  /** Reads each of {@link #items}. A repeated one is a problem. */
  public <T> List<T> list(Function<YamlValue, Optional<T>> reader) {
    Set<T> read = new LinkedHashSet<>();
    for (YamlValue item : items()) {
      if (reader.apply(item).filter(made -> !read.add(made)).isPresent()) {
        item.problem(
            (item.node instanceof ScalarNode scalar ? quote(scalar.getValue()) : "this")
                + " is listed twice");
      }
    }
    return List.copyOf(read);
  }

  /**
   * Like {@link #list}, but a repeated item counts once, as when two pasted answers share a line.
   */
  public <T> List<T> listWithRepeats(Function<YamlValue, Optional<T>> reader) {
    return items().stream().map(reader).flatMap(Optional::stream).distinct().toList();
  }

  /** Any single value as it was typed, so that {@code no} and {@code 007} stay text. */
  public Optional<String> exactText() {
    if (node instanceof ScalarNode scalar && isLostToPunctuation(scalar)) {
      return refuse("starts with ! or &, so it needs quotes");
    }
    if (!isPresent()) {
      return Optional.empty();
    }
    if (!(node instanceof ScalarNode scalar)) {
      return refuse("must be a single value; put it in quotes if it starts with [ or {");
    }

    return file.fillIn(
        scalar.getValue(), name -> problem("the environment variable " + name + " is not set"));
  }

  /** Text with no space around it, and never empty. */
  public Optional<String> text() {
    return exactText()
        .map(CharMatcher.whitespace()::trimFrom)
        .flatMap(text -> text.isEmpty() ? refuse("is empty") : Optional.of(text));
  }

  /** Text that the parser accepts. The problem quotes the text, so this is not for secrets. */
  public <T> Optional<T> as(String expected, Function<String, Optional<T>> parser) {
    return text()
        .flatMap(text -> parser.apply(text).or(() -> refuse(quote(text) + " is not " + expected)));
  }

  /** One of the given names, which are each a {@code noun}. */
  public Optional<String> oneOf(String noun, Collection<String> names) {
    return text()
        .flatMap(text -> names.contains(text) ? Optional.of(text) : unknown(noun, text, names));
  }

  public <E extends Enum<E>> Optional<E> choice(Class<E> type) {
    Map<String, E> words = new LinkedHashMap<>();
    EnumSet.allOf(type)
        .forEach(constant -> words.put(Ascii.toLowerCase(constant.name()), constant));
    return text()
        .flatMap(
            text ->
                Optional.ofNullable(words.get(Ascii.toLowerCase(text)))
                    .or(() -> unknown("value", text, words.keySet())));
  }

  public Optional<Boolean> bool() {
    return as(
        "true or false",
        text ->
            switch (Ascii.toLowerCase(text)) {
              case "true", "yes", "on" -> Optional.of(true);
              case "false", "no", "off" -> Optional.of(false);
              default -> Optional.empty();
            });
  }

  public Optional<Integer> integer(int least, int most) {
    return as(
        "a whole number from " + least + " to " + most,
        text ->
            Optional.ofNullable(Longs.tryParse(text))
                .filter(number -> number >= least && number <= most)
                .map(Long::intValue));
  }

  public Optional<Duration> duration() {
    return as("a duration such as 500ms, 30s, 5m, 2h or 15d, up to 36500d", Durations::parse);
  }

  public Optional<Duration> positiveDuration() {
    return duration()
        .flatMap(time -> time.isZero() ? refuse("must be longer than 0") : Optional.of(time));
  }

  public Optional<Duration> atLeastOneSecond() {
    return duration()
        .flatMap(time -> time.toSeconds() < 1 ? refuse("must be at least 1s") : Optional.of(time));
  }

  public Optional<LocalDate> date() {
    return as(
        "a date such as 2027-12-31 or 31 Dec 2027, in which day and month cannot be confused",
        text -> {
          try {
            return Optional.of(new DateParser(null).date(text.toLowerCase(Locale.ROOT)));
          } catch (DateTimeException e) {
            return Optional.empty();
          }
        });
  }

  /** An absolute path; the text is relative to the file. */
  public Optional<Path> path() {
    try {
      return text().map(file::resolve);
    } catch (InvalidPathException e) {
      return refuse("is not a path");
    }
  }

  /** Records a problem here. The message follows the place's name and a colon. */
  public void problem(String message) {
    file.problem(line, placed(message));
  }

  /** {@link #problem} for a reader that must return something. */
  public <T> Optional<T> refuse(String message) {
    problem(message);
    return Optional.empty();
  }

  /** Refuses a name, with the nearest valid one. */
  public <T> Optional<T> unknown(String noun, String name, Collection<String> valid) {
    return refuse("unknown " + noun + " " + quote(name) + "; " + Spelling.advice(name, valid));
  }

  public void warn(String message) {
    file.warning(line, placed(message));
  }

  void reportUnknownAndMissingKeys() {
    Set<String> misspelt = new HashSet<>();
    for (YamlValue entry : entries == null ? List.<YamlValue>of() : entries.values()) {
      if (asked.isEmpty() || otherKeysIgnored || asked.containsKey(entry.key)) {
        entry.reportUnknownAndMissingKeys();
      } else {
        Spelling.nearest(entry.key, asked.keySet()).ifPresent(misspelt::add);
        String advice = Spelling.advice(entry.key, asked.keySet());
        file.problem(entry.line, placed("unknown key " + quote(entry.key) + "; " + advice));
      }
    }
    for (YamlValue field : asked.values()) {
      boolean missing = field.required && !field.isWritten() && !misspelt.contains(field.key);
      if (missing && (isMapping() || !isPresent())) {
        problem(field.key + " is required");
      }
    }
    if (items != null) {
      items.forEach(YamlValue::reportUnknownAndMissingKeys);
    }
  }

  private Map<String, YamlValue> byKey() {
    if (entries == null) {
      Map<String, YamlValue> found = new LinkedHashMap<>();
      if (node instanceof MappingNode mapping) {
        mapping.getValue().forEach(tuple -> addEntry(tuple, found));
      } else if (isPresent()) {
        problem("must be a mapping of key: value pairs");
      }
      entries = found;
    }
    return entries;
  }

  private void addEntry(NodeTuple tuple, Map<String, YamlValue> found) {
    int keyLine = lineOf(tuple.getKeyNode());
    String name =
        tuple.getKeyNode() instanceof ScalarNode scalar
            ? CharMatcher.whitespace().trimFrom(scalar.getValue())
            : "";
    if (name.isEmpty()) {
      file.problem(keyLine, placed("a name is empty"));
      return;
    }
    YamlValue first =
        found.putIfAbsent(
            name, new YamlValue(file, below(name), name, keyLine, tuple.getValueNode()));
    if (first != null) {
      file.problem(keyLine, placed(quote(name) + " is repeated; it is also on line " + first.line));
    }
  }

  /** Whether what was meant as text was read as a tag or an anchor. */
  private static boolean isLostToPunctuation(ScalarNode scalar) {
    Tag tag = scalar.getTag();
    // The parser itself puts ENV_TAG on an unquoted ${NAME}.
    return (tag.getValue().startsWith("!") && !tag.equals(Tag.ENV_TAG))
        || (scalar.getAnchor().isPresent() && scalar.getValue().isEmpty());
  }

  private String below(String name) {
    String shown = Ascii.truncate(name, 200, "...");
    return place.isEmpty() ? shown : place + "." + shown;
  }

  private String placed(String message) {
    return place.isEmpty() ? message : place + ": " + message;
  }

  private static String quote(String text) {
    return '"' + Ascii.truncate(text, 100, "...") + '"';
  }

  private static int lineOf(Node node) {
    return YamlParser.line(node.getStartMark());
  }
}
