package io.afterimage.tracker.postgres.kafka;

import io.afterimage.tracker.jdbc.SharedSession;
import io.afterimage.tracker.postgres.value.PostgresValueType;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;
import org.jdbi.v3.core.mapper.reflect.ConstructorMapper;

/** Tells how to read a type of which the connector gives only the name. */
public interface TypesByName {
  /** A type that is no domain. */
  record BaseType(long oid, boolean isArray) {}

  /** Empty unless all types of this name, in whichever schema and letter case, are read alike. */
  Optional<PostgresValueType> get(String name) throws SQLException;

  /** Asks the server, which resolves any domain to the type beneath it. */
  static TypesByName in(SharedSession session) {
    String query =
        """
        WITH RECURSIVE beneath AS (
          SELECT oid, typbasetype, typcategory FROM pg_type WHERE upper(typname) = upper(?)
          UNION ALL
          SELECT t.oid, t.typbasetype, t.typcategory FROM pg_type t JOIN beneath ON t.oid = beneath.typbasetype)
        SELECT oid::bigint, typcategory = 'A' AND oid NOT IN (22, 30) AS is_array FROM beneath WHERE typbasetype = 0""";
    return name -> {
      String plain = name.substring(name.lastIndexOf('.') + 1).replace("\"", "");
      Set<PostgresValueType> types =
          session.query(
              sql ->
                  sql.select(query, plain)
                      .map(ConstructorMapper.of(BaseType.class))
                      .map(type -> PostgresValueType.of((int) type.oid(), type.isArray()))
                      .set());
      return types.size() == 1 ? types.stream().findFirst() : Optional.empty();
    };
  }
}
