package io.afterimage.detector.reference;

import io.afterimage.detector.subject.CatalogRoles;
import io.afterimage.detector.subject.CellValues;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.change.Column;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.source.TableReader.ForeignKey;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the rows that a person's own row leads to, as {@code address_id} does. */
final class PointerSurvey {
  private PointerSurvey() {}

  static void decide(
      SubjectSurvey survey,
      CatalogRoles roles,
      KeySampleReader source,
      TableShape table,
      KeySampleReader.Rows sample)
      throws SQLException {
    Subject subject = survey.people().subject();
    for (Column column : table.columns()) {
      ForeignKey pointer = pointerOf(subject, roles, source, table, column.name());
      TableShape target = pointer == null ? null : source.table(pointer.target().toString());
      if (pointer == null || target == null || column.name().equalsIgnoreCase(subject.key())) {
        continue;
      }
      if (isSettled(subject, roles, source, pointer, target)) {
        survey.notePointer(pointer, new KeyDecision(KeyColumnStatus.EXPLAINED, false, ""));
        continue;
      }
      int index = table.indexOf(column.name());
      List<Object> values =
          sample.rows().stream()
              .<Object>flatMap(row -> CellValues.keys(row.get(index)).stream())
              .filter(value -> !CellValues.namesNobody(subject, value))
              .map(SampledSubjectKeys::plain)
              .toList();
      // The two ends of a table may overlap in the sample.
      int keyColumn = table.indexOf(subject.key());
      long people = sample.rows().stream().map(row -> row.text(keyColumn)).distinct().count();
      int holders = (int) (values.size() * people / Math.max(1, sample.rows().size()));
      double allHolders = sample.total() * holders / Math.max(1, people);
      survey.notePointer(
          pointer,
          KeyDecision.ofPointer(
              column.name(),
              holders,
              Set.copyOf(values).size(),
              source.rows(target).total() / allHolders));
    }
  }

  /** Whether a column of the subject's own table leads to this one, whose key is then its own. */
  static boolean leadsTo(
      Subject subject, CatalogRoles roles, KeySampleReader source, TableShape target) {
    return source.tables().stream()
        .filter(table -> table.is(subject.table()))
        .flatMap(
            table ->
                table.columns().stream()
                    .filter(column -> !column.name().equalsIgnoreCase(subject.key()))
                    .flatMap(
                        column ->
                            Stream.ofNullable(
                                pointerOf(subject, roles, source, table, column.name()))))
        .anyMatch(pointer -> pointer.target().equals(target.name()));
  }

  /** Whether the subject's key is itself a foreign key to this column. */
  static boolean keyLeadsTo(
      Subject subject, KeySampleReader source, TableShape target, String key) {
    return source.foreignKeys().stream()
        .filter(one -> subject.table().matches(one.table()))
        .filter(one -> one.column().equalsIgnoreCase(subject.key()))
        .anyMatch(one -> one.target().equals(target.name()) && one.targetColumn().equals(key));
  }

  private static @Nullable ForeignKey pointerOf(
      Subject subject,
      CatalogRoles roles,
      KeySampleReader source,
      TableShape table,
      String column) {
    ForeignKey declared = roles.foreignKey(table.name(), column);
    if (declared != null
        || source.names().naming(subject, table, column, false) != ColumnNameHint.OTHER_TABLE) {
      return declared;
    }
    return source
        .names()
        .namedBy(table, column)
        .map(target -> new ForeignKey(table.name(), column, target.name(), target.key().get(0)))
        .orElse(null);
  }

  /** It is answered, or leads to other people, or to rows that say themselves whose they are. */
  private static boolean isSettled(
      Subject subject,
      CatalogRoles roles,
      KeySampleReader source,
      ForeignKey pointer,
      TableShape target) {
    return roles.holdsPeople(target.name())
        || subject.ignoresKeyIn(target + "." + pointer.targetColumn())
        || subject.references().stream()
            .anyMatch(
                one -> one.via() != null && one.via().column().equalsIgnoreCase(pointer.column()))
        || target.columns().stream()
            .filter(column -> !column.name().equalsIgnoreCase(pointer.targetColumn()))
            .anyMatch(
                column ->
                    source.names().naming(subject, target, column.name(), false)
                            == ColumnNameHint.SUBJECT
                        && !subject.ignoresKeyIn(target + "." + column.name()));
  }
}
