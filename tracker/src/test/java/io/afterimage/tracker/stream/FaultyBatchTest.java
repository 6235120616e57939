package io.afterimage.tracker.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Throwables;
import io.afterimage.core.Problem;
import io.afterimage.rules.Operation;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.Evidence;
import io.afterimage.tracker.change.Origin;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.source.ReadResult;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class FaultyBatchTest {
  private final List<ReadResult> committed = new ArrayList<>();

  static Stream<Throwable> faultsOfRows() {
    return Stream.of(
        new ArithmeticException("ann@example.org"),
        new StackOverflowError(),
        new IllegalStateException(new SQLException("ann@example.org", "22021")));
  }

  static Stream<Throwable> otherFailures() {
    return Stream.of(
        new Problem("The disk is full."),
        new FencingToken.Superseded(),
        new IllegalStateException(new SQLException("Deadlock", "40P01")));
  }

  @ParameterizedTest
  @MethodSource("faultsOfRows")
  void onlyTheTableAtFaultIsLeftOut(Throwable fault) {
    commit(fault, "users", "bad", "posts", "bad");

    assertThat(committed).hasSize(1);
    assertThat(committed.get(0).changes())
        .map(change -> change.table().toString())
        .containsExactly("shop.public.users", "shop.public.posts");
    assertThat(committed.get(0).missed())
        .singleElement()
        .asString()
        .contains("unchecked_write", "shop.public.bad")
        .doesNotContain("ann@");
  }

  @Test
  void withTwoTablesAtFaultEveryTableGetsAGap() {
    commit(new ArithmeticException(), "bad", "users", "bad_too");

    assertThat(committed.get(0).changes()).isEmpty();
    assertThat(committed.get(0).missed()).hasSize(3);
  }

  @ParameterizedTest
  @MethodSource("otherFailures")
  void nothingIsLeftOutForAFailureOfTheState(Throwable failure) {
    assertThatThrownBy(() -> commit(failure, "users", "bad")).isSameAs(failure);
    assertThat(committed).isEmpty();
  }

  private void commit(Throwable failure, String... tables) {
    List<Change> changes = Stream.of(tables).map(FaultyBatchTest::insertInto).toList();
    long unused =
        FaultyBatch.commitWhatWorks(
            new ReadResult(changes, List.of(), List.of(), false, null),
            part -> {
              if (part.changes().stream().anyMatch(one -> one.table().toString().contains("bad"))) {
                Throwables.throwIfUnchecked(failure);
              }
              committed.add(part);
              return 0;
            });
  }

  private static Change insertInto(String table) {
    return new Change(
        new TableShape(new TableName("shop", "public", table), List.of(), List.of()),
        Operation.INSERT,
        null,
        null,
        new Origin(Evidence.STAMP, List.of("app"), List.of()),
        Change.Cause.STATEMENT,
        new Position("", 1),
        Instant.EPOCH,
        1);
  }
}
