package io.afterimage.detector.erasure;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.detector.DetectorFixture;
import io.afterimage.detector.subject.TableLayout;
import io.afterimage.rules.Operation;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.Column;
import io.afterimage.tracker.change.Evidence;
import io.afterimage.tracker.change.Origin;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.change.TableShape;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How many are said to have left together, when their transaction spans batches. */
class SubjectDeletionsTest {
  private static final TableShape USERS =
      new TableShape(
          new TableName("shop", "public", "users"),
          List.of(new Column("id", Column.Type.NUMBER), new Column("email", Column.Type.TEXT)),
          List.of("id"));

  @AutoClose private DetectorFixture detector;

  @BeforeEach
  void open(@TempDir Path folder) {
    detector = new DetectorFixture(folder);
  }

  /** After a restart nobody knows how many have opened already, so the higher count stands. */
  @ParameterizedTest
  @CsvSource({"49, false, 0", "47, false, 2", "0, false, 49", "0, true, 49", "49, true, 49"})
  void onlyThoseWhoStayAwayCount(int putBack, boolean restarted, int leftWith) {
    SubjectDeletions first = stream();
    batch(first, Operation.DELETE, 50, true);
    batch(restarted ? stream() : first, Operation.INSERT, putBack, false);
    detector.lifecycle.openDeleted(DetectorFixture.CONTEXT);

    assertThat(detector.index.count(Stage.PENDING)).isEqualTo(50 - putBack);
    assertThat(detector.index.get(1).orElseThrow().leftWith()).isEqualTo(leftWith);
  }

  private SubjectDeletions stream() {
    FormerValues former = new FormerValues(detector.state);
    return detector.state.write(
        transaction ->
            new SubjectDeletions(
                "shop",
                detector.lifecycle,
                detector.index,
                detector.fingerprinter,
                former,
                transaction));
  }

  private void batch(SubjectDeletions deletions, Operation operation, int rows, boolean open) {
    TableLayout layout = detector.layouts.of(USERS, detector.rulebook.ownership());
    detector.lifecycle.edit(
        editor -> {
          for (int id = 1; id <= rows; id++) {
            deletions.onChange(change(operation, id), layout, editor);
          }
          deletions.endBatch(open, editor);
        });
  }

  private Change change(Operation operation, int id) {
    Row row = new Row(new Object[] {id, "user" + id + "@example.com"});
    return new Change(
        USERS,
        operation,
        operation == Operation.DELETE ? row : null,
        operation == Operation.DELETE ? null : row,
        new Origin(Evidence.STAMP, List.of("shop"), List.of()),
        Change.Cause.STATEMENT,
        new Position("", 1),
        detector.clock.instant(),
        1);
  }
}
