package io.afterimage.tracker.capture.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Strings;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.postgres.ValueType;
import io.afterimage.tracker.postgres.WalContext;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Undoes the stock connector's conversions of PostgreSQL's values. */
final class WalValues implements Layout.Types {
  private static final String UNAVAILABLE = "__debezium_unavailable_value";

  private final WalContext context;
  private final Map<String, Optional<ValueType>> declared = new HashMap<>();

  WalValues(WalContext context) {
    this.context = context;
  }

  @Override
  public Layout.Reader of(Layout.Field field) throws SQLException {
    Optional<ValueType> known = declared.get(field.declared());
    if (known == null) {
      known = context.typeNamed(field.declared());
      declared.put(field.declared(), known);
    }
    ValueType type = known.orElseGet(() -> guess(field));
    return new Layout.Reader(type.columnType(), reader(field, type));
  }

  /** For a name that the server does not have, such as that of a dropped type. */
  private static ValueType guess(Layout.Field field) {
    return switch (field.type()) {
      case "int16", "int32", "int64" -> ValueType.INTEGER;
      case "array" -> ValueType.TEXT_ARRAY;
      default -> ValueType.TEXT;
    };
  }

  private static Function<JsonNode, @Nullable Object> reader(Layout.Field field, ValueType type) {
    if (field.type().equals("array")) {
      ValueType each =
          switch (type) {
            case INTEGER_ARRAY -> ValueType.INTEGER;
            case DECIMAL_ARRAY -> ValueType.DECIMAL;
            case BYTES_ARRAY -> ValueType.BYTES;
            default -> ValueType.TEXT;
          };
      Function<JsonNode, @Nullable Object> element = reader(field.element(), each);
      return array -> {
        List<@Nullable Object> elements = new ArrayList<>(array.size());
        array.forEach(value -> elements.add(value.isNull() ? null : element.apply(value)));
        return elements.contains(Row.UNKNOWN) ? Row.UNKNOWN : elements;
      };
    }
    if (type == ValueType.INTEGER) {
      return JsonNode::asLong;
    }
    if (type == ValueType.BYTES) {
      byte[] unavailable = UNAVAILABLE.getBytes(UTF_8);
      return value -> {
        byte[] bytes = Layout.bytes(value);
        return Arrays.equals(bytes, unavailable) ? Row.UNKNOWN : bytes;
      };
    }
    if (type == ValueType.TIME) {
      return WalValues::instant;
    }
    Function<JsonNode, String> printer = printer(field, type);
    return value -> {
      String text = printer.apply(value);
      return text.equals(UNAVAILABLE) ? Row.UNKNOWN : type.parse(text);
    };
  }

  /** Gives the value as the server prints it, as far as the record allows. */
  private static Function<JsonNode, String> printer(Layout.Field field, ValueType type) {
    if (type == ValueType.DECIMAL) {
      return value ->
          switch (value.asText()) {
            case "NAN" -> "NaN";
            case "POSITIVE_INFINITY" -> "Infinity";
            case "NEGATIVE_INFINITY" -> "-Infinity";
            default -> value.asText();
          };
    }
    return switch (field.meaning()) {
      case "Bits" ->
          value ->
              Strings.padStart(
                  Structured.bits(value).toString(2),
                  field.length() > 1 << 16 ? 0 : field.length(),
                  '0');
      case "StructuredDate" ->
          value -> special(value).orElseGet(() -> Structured.date(value).toString());
      case "StructuredTimestamp", "StructuredZonedTimestamp" -> WalValues::instant;
      case "StructuredTime" -> WalValues::clock;
      case "StructuredZonedTime" -> value -> clock(value) + zone(value);
      default ->
          switch (field.type()) {
            case "boolean" -> value -> !value.asBoolean() ? falsehood(field) : truth(field);
            // A type that the connector does not know comes as the bytes of its text.
            case "bytes" -> value -> new String(Layout.bytes(value), UTF_8);
            default -> value -> value.isValueNode() ? value.asText() : value.toString();
          };
    };
  }

  private static String truth(Layout.Field field) {
    return field.declared().contains("BIT") ? "1" : "t";
  }

  private static String falsehood(Layout.Field field) {
    return field.declared().contains("BIT") ? "0" : "f";
  }

  private static String instant(JsonNode value) {
    return special(value).orElseGet(() -> Structured.instant(value).toString());
  }

  private static Optional<String> special(JsonNode value) {
    return Optional.ofNullable(value.path("special_value").textValue())
        .map(word -> word.startsWith("NEG") ? "-infinity" : "infinity");
  }

  private static String clock(JsonNode value) {
    String text =
        String.format(
            Locale.ROOT,
            "%02d:%02d:%02d.%09d",
            value.path("hour").asInt(),
            value.path("minute").asInt(),
            value.path("second").asInt(),
            value.path("nanos").asInt());
    return text.replaceFirst("\\.0+$|0+$", "");
  }

  private static String zone(JsonNode value) {
    String offset = ZoneOffset.ofTotalSeconds(value.path("offset_seconds").asInt()).getId();
    return offset.equals("Z") ? "+00" : offset.replaceFirst(":00$", "");
  }
}
