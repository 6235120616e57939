package io.afterimage.daemon.draft;

import com.fasterxml.jackson.databind.JsonNode;
import io.afterimage.core.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/**
 * What the ownership file leaves open about people.
 *
 * @param subjects the names of those that are declared; with none, no erasure is checked
 * @param questions those that bear on a verdict come first
 * @param emptyColumns what will be asked if a column gets values; it is searched meanwhile
 * @param notRead what could not be looked at, and may raise more questions
 */
public record Review(
    List<String> subjects,
    List<Question> questions,
    List<Question> emptyColumns,
    List<String> notRead) {
  /** What a question is about. */
  public enum Kind {
    /** A table that could hold people, and is no subject. */
    POSSIBLE_PEOPLE,
    /** A column that looks personal, and whose values no erasure looks for. */
    UNCOVERED_COLUMN,
    /** A column that could hold a subject's key. */
    UNDECIDED_COLUMN,
    /** Several such columns, in a source that seems to belong to another application. */
    OTHER_APPLICATION
  }

  /**
   * Any one of its answers closes it.
   *
   * @param subject the declared subject that it concerns, if it is one
   * @param field set if it is about one field of the column's documents, or one key of its rows
   * @param bearsOnVerdict whether it can keep an erasure from {@code clean}
   * @param answers the likeliest yes first, and the one no last
   */
  public record Question(
      Kind kind,
      @Nullable String subject,
      String table,
      @Nullable String column,
      @Nullable String field,
      String question,
      String evidence,
      boolean bearsOnVerdict,
      List<Answer> answers) {}

  /** Whether an answer affirms the question. */
  public enum Reply {
    YES,
    NO
  }

  /**
   * One way to close a question.
   *
   * @param lines YAML from the top of the ownership file: join its mappings and append its lists
   * @param patch the same as JSON
   */
  public record Answer(Reply answer, String meaning, String lines, JsonNode patch) {
    /** One whose lines go under a subject. */
    static Answer under(Reply answer, String meaning, String subject, YamlText lines) {
      return of(
          answer, meaning, new YamlText().nest("subjects", new YamlText().nest(subject, lines)));
    }

    static Answer of(Reply answer, String meaning, YamlText lines) {
      String yaml = lines.toString();
      Object patch = new Load(LoadSettings.builder().build()).loadFromString(yaml);
      return new Answer(answer, meaning, yaml, Json.MAPPER.valueToTree(patch));
    }
  }
}
