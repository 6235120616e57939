package io.afterimage.tracker.capture.kafka;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.primitives.Ints;
import io.afterimage.tracker.change.Column;
import io.afterimage.tracker.change.Row;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The columns of one schema of the connector's, and how to read each. */
final class Layout {
  /** Turns a value, which is not null, into what the embedded engine gives for it. */
  record Reader(Column.Type type, Function<JsonNode, @Nullable Object> read) {}

  /** A column's part of the schema. */
  record Field(JsonNode json) {
    /** Connect's type, such as {@code int32} or {@code struct}. */
    String type() {
      return json.path("type").asText();
    }

    /** The last word of Debezium's name for the type, or empty. */
    String meaning() {
      String name = json.path("name").asText();
      return name.substring(name.lastIndexOf('.') + 1);
    }

    /** The database's own name for the type, in upper case. */
    String declared() {
      return parameter("type");
    }

    /** The declared length or precision, or 0. */
    int length() {
      return requireNonNullElse(Ints.tryParse(parameter("length")), 0);
    }

    Field element() {
      return new Field(json.path("items"));
    }

    private String parameter(String name) {
      return json.path("parameters").path("__debezium.source.column." + name).asText();
    }
  }

  /** Knows one database's types. */
  interface Types {
    Reader of(Field field) throws SQLException;
  }

  private final List<Column> columns = new ArrayList<>();
  private final List<Reader> readers = new ArrayList<>();

  /** The fields are those of the row's struct. */
  Layout(JsonNode fields, Types types) throws SQLException, StrangeRecord {
    for (JsonNode json : fields) {
      Field field = new Field(json);
      if (field.declared().isEmpty()) {
        throw new StrangeRecord("does not name its columns' types");
      }
      Reader reader = types.of(field);
      readers.add(reader);
      columns.add(new Column(json.path("field").asText(), reader.type()));
    }
  }

  List<Column> columns() {
    return columns;
  }

  /** Reads the object at the parser, whose fields are in the schema's order. */
  @Nullable Row read(JsonParser json, Envelope into) throws IOException {
    if (json.currentToken() != JsonToken.START_OBJECT) {
      return null;
    }
    @Nullable Object[] values = new Object[readers.size()];
    for (int i = 0; json.nextToken() == JsonToken.FIELD_NAME; i++) {
      JsonNode value =
          switch (json.nextToken()) {
            case VALUE_NULL -> null;
            // A fraction stays text, so that a narrow one is not widened first.
            case VALUE_STRING, VALUE_NUMBER_FLOAT -> TextNode.valueOf(json.getText());
            case VALUE_NUMBER_INT -> LongNode.valueOf(json.getLongValue());
            default -> json.readValueAsTree();
          };
      Reader reader = readers.get(i);
      try {
        values[i] = value == null ? null : reader.read().apply(value);
      } catch (RuntimeException e) {
        values[i] = Row.UNKNOWN;
        into.incomplete = true;
      }
    }
    return new Row(values);
  }

  static byte[] bytes(JsonNode value) {
    return Base64.getDecoder().decode(value.textValue());
  }
}
