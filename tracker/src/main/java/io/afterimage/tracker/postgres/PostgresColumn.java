package io.afterimage.tracker.postgres;

import com.google.common.io.BaseEncoding;
import com.google.common.primitives.Longs;
import io.afterimage.tracker.jdbc.RowQueries;
import io.afterimage.tracker.jdbc.SqlColumn;
import io.afterimage.tracker.postgres.value.PostgresValueType;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.SignStyle;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Oid;

/**
 * A column as sweeps read it.
 *
 * @param oid its type, or the one beneath its domain
 * @param comparable whether a parameter of any text can be compared with it as it is
 */
record PostgresColumn(String name, int oid, PostgresValueType type, boolean comparable)
    implements SqlColumn {
  /** The server gives each parameter the type of the column that it is compared with. */
  static final RowQueries.Binder BINDER =
      (statement, index, value) -> statement.setObject(index, value, Types.OTHER);

  private static final int TID = 27;

  /** Where a row lies in its table's file. */
  static final PostgresColumn PLACE =
      new PostgresColumn("ctid", TID, PostgresValueType.of(TID, false), true);

  private static final Pattern ESCAPED = Pattern.compile("[\\\\\\p{C}\\p{Zl}\\p{Zp}]");
  private static final Pattern UUID_TEXT =
      Pattern.compile("\\p{XDigit}{8}(-?\\p{XDigit}{4}){4}\\p{XDigit}{8}");
  private static final Pattern DECIMAL_TEXT =
      Pattern.compile("-?(\\d+(\\.\\d+)?(E-?\\d{1,3})?|Infinity)|NaN");
  private static final DateTimeFormatter SERVER_TIME =
      new DateTimeFormatterBuilder()
          .appendValue(ChronoField.YEAR_OF_ERA, 4, 9, SignStyle.NOT_NEGATIVE)
          .appendPattern("-MM-dd HH:mm:ss.SSSSSS'+00' G")
          .toFormatter(Locale.US)
          .withZone(ZoneOffset.UTC);

  @Override
  public String selected() {
    return PostgresScripts.quote(name);
  }

  @Override
  public String compared() {
    // A cast to text does not always give what the value prints: true, and not t.
    return comparable
        ? selected()
        : "CASE num_nulls(%1$s) WHEN 0 THEN concat(%1$s) END".formatted(selected());
  }

  @Override
  public @Nullable Object read(ResultSet row, int index) throws SQLException {
    if (type == PostgresValueType.BYTES) {
      return row.getBytes(index);
    }
    String text = row.getString(index);
    return text == null ? null : type.parse(text);
  }

  @Override
  public @Nullable Object parameter(String text) {
    return switch (type) {
      case INTEGER -> fits(Longs.tryParse(text)) ? text : null;
      case DECIMAL, REAL, DOUBLE -> DECIMAL_TEXT.matcher(text).matches() ? text : null;
      case BYTES -> BaseEncoding.base16().ignoreCase().canDecode(text) ? "\\x" + text : null;
      case TIME -> time(text);
      default ->
          text.indexOf('\0') >= 0 || (oid == Oid.UUID && !UUID_TEXT.matcher(text).matches())
              ? null
              : text;
    };
  }

  @Override
  public String literal(String text) {
    Object parameter = parameter(text);
    if (parameter == null) {
      return "NULL";
    }
    if (type == PostgresValueType.INTEGER) {
      return parameter.toString();
    }
    String plain = parameter.toString().replace("'", "''");
    String escaped =
        ESCAPED
            .matcher(plain)
            .replaceAll(
                found ->
                    found.group().equals("\\")
                        ? "\\\\\\\\"
                        : "\\\\U%08x".formatted(found.group().codePointAt(0)));
    return (escaped.equals(plain) ? "'" : "E'") + escaped + "'";
  }

  private boolean fits(@Nullable Long number) {
    return number != null
        && switch (oid) {
          case Oid.INT2 -> number == number.shortValue();
          case Oid.INT4 -> number == number.intValue();
          case Oid.OID -> number >>> Integer.SIZE == 0;
          default -> true;
        };
  }

  private static @Nullable String time(String text) {
    if (text.equals("infinity") || text.equals("-infinity")) {
      return text;
    }
    try {
      return SERVER_TIME.format(Instant.parse(text.contains("T") ? text : text + "T00:00:00Z"));
    } catch (DateTimeException e) {
      return null;
    }
  }
}
