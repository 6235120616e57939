package io.afterimage.rules;

import com.google.common.base.Splitter;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Cuts a client's name down to the program. The name is free text, and often goes on with a
 * version, a pod, a process id or a person. A label has {@code *} for what was cut, so it is also a
 * pattern that fits the name.
 */
public final class ClientLabel {
  /** The label of a client that gave no name. */
  public static final String UNNAMED = "(unnamed)";

  /** Stands for a client whose connection had closed before it could be looked at. */
  public static final String UNSEEN = "(unseen)";

  /** The label of a name that does not begin like a program's. */
  public static final String WITHHELD = "(withheld)";

  private static final List<NamePattern> INTERACTIVE_TOOLS =
      Splitter.on(',')
          .trimResults()
          .splitToStream(
              """
              psql, pgcli, usql, mysql, mysqlsh, mariadb, mycli, pgAdmin*, DBeaver*, DataGrip*,
              IntelliJ IDEA*, PyCharm*, RubyMine*, PhpStorm*, GoLand*, TablePlus*, Postico*,
              Navicat*, HeidiSQL*, MySQLWorkbench*, Sequel Ace*, Sequel Pro*, Beekeeper*,
              DbVisualizer*, DbGate*, dbForge*, SQLyog*, phpMyAdmin*, Adminer*, azdata*\
              """)
          .map(NamePattern::new)
          .toList();

  /** A word has a vowel, unless it is short. The random part of a pod's name has none. */
  private static final String LATER_WORD =
      "(?:[a-z]{1,4}|(?=[a-z]*[aeiouy])[a-z]{5,20})(?![a-z0-9])";

  private static final Pattern PROGRAM =
      Pattern.compile(
          "(?i)(?![0-9a-f]{8})[a-z]{2,30}+(?!\\d+[a-z])(?:[-_]%s){0,3}+(?:\\.(?:py|rb|js|php|sh|pl|jar|exe)\\b)?+[-_]?"
              .formatted(LATER_WORD));

  private static final Pattern DRIVER =
      Pattern.compile("(?:PostgreSQL|MySQL|MariaDB)(?: [A-Z]{3,5})? (?:Driver|Connector(?:/J)?)");

  /** Begins like an e-mail address, a dotted user name or a full name. */
  private static final Pattern PERSON =
      Pattern.compile(
          "\\S*@|\\p{L}+\\.(?!(?:py|rb|js|php|sh|pl|jar|exe)\\b)\\p{L}|\\p{Lu}\\p{Ll}+,? \\p{Lu}\\p{Ll}|[a-zA-Z]*[\\p{L}&&[^a-zA-Z]]");

  private static final Pattern FOLDERS = Pattern.compile("(?=[./]|bin/|[A-Z]:\\\\)\\S*[/\\\\]");

  private ClientLabel() {}

  public static String of(String name) {
    if (name.isEmpty() || name.equals(UNNAMED)) {
      return UNNAMED;
    }
    Optional<String> tool = toolOf(name);
    if (tool.isPresent()) {
      return tool.get();
    }
    Matcher driver = DRIVER.matcher(name);
    if (driver.lookingAt()) {
      return cut(name, driver);
    }
    Matcher folders = FOLDERS.matcher(name);
    boolean isPath = folders.lookingAt();
    String file = isPath ? name.substring(folders.end()) : name;
    Matcher program = PROGRAM.matcher(file);
    return PERSON.matcher(file).lookingAt() || !program.lookingAt()
        ? WITHHELD
        : (isPath ? "*" + name.charAt(folders.end() - 1) : "") + cut(file, program);
  }

  private static String cut(String name, Matcher start) {
    return start.end() == name.length() ? name : start.group() + "*";
  }

  /** The label of the interactive tool that has this name or label. */
  static Optional<String> toolOf(String name) {
    return INTERACTIVE_TOOLS.stream()
        .filter(tool -> tool.matches(name))
        .map(NamePattern::text)
        .findFirst();
  }

  /**
   * A pattern for this program's other pods, workers and versions too: its first word, unless an
   * interactive tool begins with that.
   */
  public static String widen(String label) {
    if (label.equals(UNNAMED) || toolOf(label).isPresent()) {
      return label;
    }
    return Stream.of(label.replaceFirst("(?<=[a-zA-Z])[^a-zA-Z].*", ""), label)
        .map(start -> new NamePattern(start.endsWith("*") ? start : start + "*"))
        .filter(wide -> INTERACTIVE_TOOLS.stream().noneMatch(tool -> wide.matches(tool.text())))
        .map(NamePattern::text)
        .findFirst()
        .orElse(label);
  }
}
