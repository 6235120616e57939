package io.afterimage.tracker.postgres;

import com.google.common.collect.Maps;
import io.afterimage.core.Json;
import io.afterimage.rules.NamePattern;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.jdbc.SqlFiles;
import io.afterimage.tracker.source.OldRows;
import io.afterimage.tracker.source.SourceConfig;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.mapper.reflect.ConstructorMapper;

/** The SQL files beside these classes. */
final class PostgresScripts {
  private PostgresScripts() {}

  static String setup(SourceConfig config, Ownership ownership) {
    return "-- Lets Afterimage watch this database. Pipe it into psql; it is safe to run again.\n"
        + script(config, ownership, "login", "setup");
  }

  /** It installs the functions first, so that it can remove any earlier setup. */
  static String removal(SourceConfig config) {
    return "-- Removes Afterimage from this database. Stop it first, then pipe this into psql.\n"
        + script(config, Ownership.EMPTY, "remove_slots", "remove");
  }

  private static String script(
      SourceConfig config, Ownership ownership, String first, String last) {
    return Stream.of(
            first, "home", "stamp", "publication", "enrolment", "drops", "events", "install", last)
        .map(PostgresScripts::read)
        .collect(Collectors.joining("\n", preamble(config, ownership) + "\n", ""));
  }

  /** A file, with the other files that it names in their places. */
  static String read(String name) {
    return SqlFiles.fill(SqlFiles.read(PostgresScripts.class, name), PostgresScripts::read);
  }

  /** Reads the column of {@code ancestors.sql}. */
  static List<TableName> ancestors(String source, String json) {
    return Stream.of(Json.read(json, String[][].class))
        .map(name -> new TableName(source, name[0], name[1]))
        .toList();
  }

  /** Runs the query in a file, and matches its columns to the record's components by name. */
  static <T> List<T> rows(Handle sql, String name, Class<T> type) {
    return sql.createQuery(read(name)).map(ConstructorMapper.of(type)).list();
  }

  static String quote(String identifier) {
    return '"' + identifier.replace("\"", "\"\"") + '"';
  }

  /** Users' names enter a script only here, as literals; the rest reads them from settings. */
  private static String preamble(SourceConfig config, Ownership ownership) {
    Map<String, String> values =
        Map.of(
            "database", config.url().database(),
            "login", config.url().user(),
            "slot", ReplicationSlot.nameFor(config),
            "allow_unbounded_wal", String.valueOf(config.get(PostgresDatabase.ALLOW_UNBOUNDED_WAL)),
            "source", config.name(),
            "sweep_only", likePatterns(config.sweepOnly().placesIn(config.name()).stream()),
            "old_rows", likePatterns(OldRows.neededIn(ownership).stream().map(NamePattern::text)));
    return SqlFiles.fill(
        SqlFiles.read(PostgresScripts.class, "preamble"),
        Maps.transformValues(values, PostgresScripts::literal));
  }

  /** As a JSON array. */
  private static String likePatterns(Stream<String> patterns) {
    return Json.write(
        patterns.map(text -> text.replaceAll("[%_\\\\]", "\\\\$0").replace('*', '%')).toList());
  }

  private static String literal(String text) {
    String quoted = "'" + text.replace("'", "''").replace("\\", "\\\\") + "'";
    return text.contains("\\") ? "E" + quoted : quoted;
  }
}
