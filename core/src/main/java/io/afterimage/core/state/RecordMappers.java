package io.afterimage.core.state;

import io.afterimage.core.Json;
import java.lang.reflect.Type;
import java.util.Optional;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.generic.GenericTypes;
import org.jdbi.v3.core.mapper.ColumnMapper;
import org.jdbi.v3.core.mapper.ColumnMapperFactory;
import org.jdbi.v3.core.mapper.RowMapperFactory;
import org.jdbi.v3.core.mapper.reflect.ConstructorMapper;

/**
 * Lets {@code mapTo} read a row into any record, matching columns to components by name. A
 * component that is itself a record is read from a column of JSON.
 */
final class RecordMappers {
  private RecordMappers() {}

  static Jdbi install(Jdbi jdbi) {
    RowMapperFactory rows = (type, config) -> asRecord(type).map(ConstructorMapper::of);
    ColumnMapperFactory json = (type, config) -> asRecord(type).map(RecordMappers::fromJson);
    return jdbi.registerRowMapper(rows).registerColumnMapper(json);
  }

  private static Optional<Class<?>> asRecord(Type type) {
    return Optional.<Class<?>>of(GenericTypes.getErasedType(type)).filter(Class::isRecord);
  }

  private static ColumnMapper<?> fromJson(Class<?> type) {
    return (row, column, context) -> {
      String json = row.getString(column);
      return json == null ? null : Json.read(json, type);
    };
  }
}
