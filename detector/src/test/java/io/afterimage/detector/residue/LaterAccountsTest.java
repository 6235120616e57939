package io.afterimage.detector.residue;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.detector.DetectorFixture;
import io.afterimage.detector.erasure.FormerValues;
import io.afterimage.detector.erasure.Stage;
import io.afterimage.detector.erasure.SubjectDeletions;
import io.afterimage.detector.inspect.RowContents.LivingValue;
import io.afterimage.detector.subject.TableLayout;
import io.afterimage.rules.Operation;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.Column;
import io.afterimage.tracker.change.Evidence;
import io.afterimage.tracker.change.Origin;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.finding.Finding;
import io.afterimage.tracker.finding.FindingKind;
import io.afterimage.tracker.finding.FindingQuery;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each order in which a sweep, the opening of erasures and the stream can meet a new account. */
class LaterAccountsTest {
  private static final String EMAIL = "ann@example.com";
  private static final Ownership RULES =
      DetectorFixture.ownership(
          """
      services: {shop: {logins: [shop]}, stray: {logins: [stray]}}
      datasets: {users: {owner: shop, tables: [shop.public.users]}}
      subjects:
        user: {table: shop.public.users, key: id, identifiers: {email: email}}
      """);
  private static final TableShape USERS =
      new TableShape(
          new TableName("shop", "public", "users"),
          List.of(new Column("id", Column.Type.NUMBER), new Column("email", Column.Type.TEXT)),
          List.of("id"));

  private DetectorFixture detector;
  private LaterAccounts accounts;
  private TableLayout layout;
  private List<LivingValue> email;

  @BeforeEach
  void open(@TempDir Path folder) {
    detector = new DetectorFixture(folder, Duration.ofMinutes(5));
    accounts =
        new LaterAccounts(
            detector.index,
            detector.shared,
            new ResidueReporter(detector.findings, detector.keyring, detector.rowKeys));
    layout = detector.layouts.of(USERS, RULES);
    email =
        List.of(
            new LivingValue("user", List.of(1), List.of(detector.known(EMAIL).get(0).canonical())));
  }

  @AfterEach
  void close() {
    detector.close();
  }

  @Test
  void aReuseIsReportedThoughASweepHasReadTheRowFirst() {
    detector.verify("1", EMAIL);
    sweepReadsTheRow();
    streamShowsTheRow("shop");
    assertThat(findings()).containsExactly(FindingKind.IDENTIFIER_REUSED);
  }

  @Test
  void aValueThatAnEarlierSweepFoundSharedIsNotReused() {
    detector.verify("1", EMAIL);
    int sweep = sweepReadsTheRow();
    detector.state.update(
        transaction -> detector.shared.settle(transaction, Map.of("user", sweep)));
    streamShowsTheRow("shop");
    assertThat(findings()).isEmpty();
  }

  @Test
  void aSweepThatMayYetTakeARecreatedRowForALivingOneDoesNotCount() {
    int number = detector.verify("1", EMAIL);
    int sweep = detector.state.write(detector.lifecycle::beginSweep);
    streamShowsTheRow("stray");
    assertThat(detector.index.get(number).orElseThrow().sweep()).isGreaterThan(sweep);
  }

  @Test
  void anErasureIsOpenedInTimeThoughItsBatchEndedBeforeTheCommit() {
    SubjectDeletions deletions = deletions();
    detector.lifecycle.edit(
        editor -> {
          deletions.onChange(
              change("shop", new Row(new Object[] {1, EMAIL}), null, 1), layout, editor);
          deletions.endBatch(true, editor);
        });
    Change insert = change("stray", null, new Row(new Object[] {2, EMAIL}), 2);
    boolean recreated =
        detector.lifecycle.editAndGet(
            editor -> {
              deletions.onChange(insert, layout, editor);
              return accounts.onWrite(editor, insert, layout, email, erasure -> true);
            });
    assertThat(recreated).isTrue();
    assertThat(detector.stage(1)).isEqualTo(Stage.PENDING);
  }

  @ParameterizedTest
  @CsvSource({"shop, 299, true", "stray, 299, true", "shop, 300, false"})
  void onlyAReturnWithinTheWindowMayBeAReloadHoweverLateItIsRead(
      String login, int seconds, boolean reload) {
    SubjectDeletions deletions = deletions();
    detector.lifecycle.edit(
        editor -> {
          deletions.onChange(
              change("shop", new Row(new Object[] {1, EMAIL}), null, 1), layout, editor);
          deletions.endBatch(false, editor);
        });
    detector.clock.advance(Duration.ofSeconds(seconds));
    Change insert = change(login, null, new Row(new Object[] {2, EMAIL}), 2);
    detector.clock.advance(Duration.ofHours(1));

    detector.lifecycle.edit(
        editor -> accounts.onWrite(editor, insert, layout, email, erasure -> true));

    assertThat(detector.index.get(1).orElseThrow().isBackUnderNewKey()).isEqualTo(reload);
  }

  private SubjectDeletions deletions() {
    return detector.state.write(
        transaction ->
            new SubjectDeletions(
                "shop",
                detector.lifecycle,
                detector.index,
                detector.fingerprinter,
                new FormerValues(detector.state),
                transaction));
  }

  @CanIgnoreReturnValue
  private int sweepReadsTheRow() {
    int sweep = detector.state.write(detector.lifecycle::beginSweep);
    detector.state.update(transaction -> detector.shared.add(transaction, email, sweep));
    return sweep;
  }

  private void streamShowsTheRow(String login) {
    Change insert = change(login, null, new Row(new Object[] {2, EMAIL}), 2);
    detector.lifecycle.edit(
        editor ->
            assertThat(accounts.onWrite(editor, insert, layout, email, erasure -> true)).isTrue());
  }

  private Change change(String login, @Nullable Row before, @Nullable Row after, long transaction) {
    return new Change(
        USERS,
        after == null ? Operation.DELETE : Operation.INSERT,
        before,
        after,
        new Origin(Evidence.STAMP, List.of(login), List.of()),
        Change.Cause.STATEMENT,
        new Position("", transaction),
        detector.clock.instant(),
        transaction);
  }

  private List<FindingKind> findings() {
    String id = detector.id(1);
    return detector
        .state
        .read(sql -> detector.findings.all(sql, FindingQuery.ofErasure(id)))
        .stream()
        .map(Finding::kind)
        .toList();
  }
}
