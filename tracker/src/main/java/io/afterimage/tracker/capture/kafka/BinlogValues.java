package io.afterimage.tracker.capture.kafka;

import com.fasterxml.jackson.databind.JsonNode;
import io.afterimage.tracker.capture.binlog.ColumnDecoder;
import io.afterimage.tracker.change.Column;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.DateTimeException;
import java.time.Duration;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Undoes the stock connector's conversions of MySQL's values. */
final class BinlogValues {
  private static final Pattern DECIMAL =
      Pattern.compile("(DEC|DECIMAL|NUMERIC|FIXED|BIGINT|INT8|SERIAL)\\b.*");

  private BinlogValues() {}

  static Layout.Reader of(Layout.Field field) {
    return switch (field.meaning()) {
      case "Bits" -> number(Structured::bits);
      case "Year" -> number(value -> value.asInt() == 1900 ? 0 : value.asInt());
      case "Decimal" -> number(value -> new BigInteger(Layout.bytes(value)));
      case "StructuredDate" -> time(value -> Structured.date(value).toString());
      case "StructuredTimestamp", "StructuredZonedTimestamp" -> time(Structured::instant);
      case "StructuredDuration" ->
          new Layout.Reader(Column.Type.OTHER, value -> clock(value, field.length()));
      case "Point", "Geometry" -> new Layout.Reader(Column.Type.OTHER, BinlogValues::geometry);
      case "Enum" ->
          new Layout.Reader(
              Column.Type.TEXT, value -> value.asText().replace("\\,", ",").replace("\\\\", "\\"));
      default -> plain(field);
    };
  }

  private static Layout.Reader plain(Layout.Field field) {
    return switch (field.type()) {
      case "int8", "int16", "int32", "int64" -> number(JsonNode::asLong);
      case "boolean" -> number(value -> value.asBoolean() ? 1 : 0);
      case "float" -> number(value -> Float.valueOf(value.asText()));
      case "double" -> number(value -> Double.valueOf(value.asText()));
      case "bytes" -> new Layout.Reader(Column.Type.BINARY, Layout::bytes);
      case "string" ->
          DECIMAL.matcher(field.declared()).matches()
              ? number(value -> new BigDecimal(value.asText()))
              : new Layout.Reader(Column.Type.TEXT, JsonNode::asText);
      default -> new Layout.Reader(Column.Type.OTHER, JsonNode::toString);
    };
  }

  private static Layout.Reader number(Function<JsonNode, @Nullable Object> read) {
    return new Layout.Reader(Column.Type.NUMBER, read);
  }

  /** Zero and impossible dates are null. */
  private static Layout.Reader time(Function<JsonNode, Object> read) {
    return new Layout.Reader(
        Column.Type.TIME,
        value -> {
          try {
            return read.apply(value);
          } catch (DateTimeException e) {
            return null;
          }
        });
  }

  private static String clock(JsonNode value, int digits) {
    return ColumnDecoder.clock(
        Duration.ofHours(value.path("hours").asLong())
            .plusMinutes(value.path("minutes").asLong())
            .plusSeconds(value.path("seconds").asLong())
            .plusNanos(value.path("nanos").asLong()),
        digits);
  }

  /** The server keeps the spatial reference in front of the shape. */
  private static byte[] geometry(JsonNode value) {
    byte[] shape = Layout.bytes(value.path("wkb"));
    return ByteBuffer.allocate(Integer.BYTES + shape.length)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putInt(value.path("srid").asInt())
        .put(shape)
        .array();
  }
}
