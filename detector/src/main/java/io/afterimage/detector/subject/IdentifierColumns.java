package io.afterimage.detector.subject;

import io.afterimage.rules.Identifier;
import io.afterimage.rules.IdentifierKind;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.change.TableShape;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** Where one table keeps one of a subject's identifiers. */
public record IdentifierColumns(Subject subject, Identifier identifier, List<Integer> columns) {
  /** Those of the identifiers whose columns the table has. */
  public static List<IdentifierColumns> in(
      TableShape table, Subject subject, List<Identifier> identifiers) {
    return identifiers.stream()
        .map(
            identifier ->
                new IdentifierColumns(
                    subject,
                    identifier,
                    identifier.columns().stream().map(table::indexOf).toList()))
        .filter(found -> !found.columns.contains(-1))
        .toList();
  }

  /** The row's values of it: none if it is cleared, several in an array or a document. */
  public List<String> values(Row row) {
    if (columns.size() == 1 && row.get(columns.get(0)) instanceof List<?> elements) {
      return elements.stream()
          .filter(element -> !CellValues.isCleared(subject, element))
          .map(CellValues::text)
          .toList();
    }
    StringJoiner joined = new StringJoiner(" ");
    for (int column : columns) {
      Object value = row.get(column);
      if (CellValues.isPlaceholder(subject, value)) {
        return List.of();
      }
      if (value != null && !CellValues.isEmpty(value)) {
        joined.add(CellValues.text(value));
      }
    }
    String value = joined.toString();
    if (identifier.kind() == IdentifierKind.EMAIL && value.startsWith("{")) {
      return CellValues.emailsIn(value);
    }
    if (identifier.kind() == IdentifierKind.TOKEN && DocumentCodes.isDocument(value)) {
      List<String> inside =
          Stream.concat(
                  DocumentCodes.in(value).values().stream(), CellValues.emailsIn(value).stream())
              .toList();
      if (!inside.isEmpty()) {
        return inside;
      }
    }
    return CellValues.isCleared(subject, value) ? List.of() : List.of(value);
  }

  public boolean writtenBy(Change change) {
    return change.wroteAny(columns);
  }

  public List<KnownValue> known(Row row, SubjectFingerprinter fingerprinter) {
    return fingerprinter.knownValues(subject, identifier, values(row));
  }
}
