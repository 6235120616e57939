package io.afterimage.detector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.core.Secret;
import io.afterimage.core.job.JobContext;
import io.afterimage.core.state.Keyring;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.core.state.Transaction;
import io.afterimage.core.state.h2.H2Backend;
import io.afterimage.detector.erasure.Erasure;
import io.afterimage.detector.erasure.ErasureEditor;
import io.afterimage.detector.erasure.ErasureIndex;
import io.afterimage.detector.erasure.ErasureLifecycle;
import io.afterimage.detector.erasure.IdentifierHistory;
import io.afterimage.detector.erasure.Periods;
import io.afterimage.detector.erasure.Stage;
import io.afterimage.detector.erasure.Trigger;
import io.afterimage.detector.inspect.CrowdedColumns;
import io.afterimage.detector.inspect.Inspectors;
import io.afterimage.detector.inspect.SharedValues;
import io.afterimage.detector.position.StreamPositions;
import io.afterimage.detector.residue.ResidueRecorder;
import io.afterimage.detector.residue.ResidueReporter;
import io.afterimage.detector.residue.ResidueTable;
import io.afterimage.detector.subject.KnownValue;
import io.afterimage.detector.subject.SubjectFingerprinter;
import io.afterimage.detector.subject.TableLayouts;
import io.afterimage.detector.sweep.SweepCoverage;
import io.afterimage.detector.verdict.Verdicts;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.OwnershipFile;
import io.afterimage.rules.Subject;
import io.afterimage.testservers.MovableClock;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.finding.Findings;
import io.afterimage.tracker.gap.Gaps;
import io.afterimage.tracker.ownership.Rulebook;
import io.afterimage.tracker.privacy.RowKeys;
import io.afterimage.tracker.source.GapCause;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The parts that decide a verdict, on an embedded state and with no source. */
public final class DetectorFixture implements AutoCloseable {
  public static final String RULES =
      """
      services:
        shop: {logins: [shop]}
      datasets:
        invoices:
          tables: [shop.public.invoices]
          owner: shop
          retain: {reason: tax law}
      subjects:
        user:
          table: shop.public.users
          key: id
          identifiers: {email: email, nickname: name, full_name: name}
          grace: 1d
          settle: 1h
          watch_for: 10d
          references: [shop.public.posts.user_id]
          copies: {nickname: [shop.public.posts.author]}
          store_keys: {cache: ["session:{key}"]}
          ignore: [shop.public.posts.audit]
      """;

  /** A job that is never stopped, and does not wait. */
  public static final JobContext CONTEXT =
      new JobContext() {
        @Override
        public void pause(Duration time) {}

        @Override
        public boolean wasWoken() {
          return false;
        }
      };

  public final MovableClock clock = new MovableClock(Instant.parse("2030-01-01T00:00:00Z"));
  public final Keyring keyring = new Keyring(new Secret("test secret"));
  public final RowKeys rowKeys = new RowKeys(keyring);
  public final SubjectFingerprinter fingerprinter = new SubjectFingerprinter(keyring);
  public final Rulebook rulebook = new Rulebook(ownership(RULES));
  public final Subject user = requireNonNull(rulebook.ownership().subjects().get("user"));
  public final Findings findings = new Findings(rulebook);
  public final Gaps gaps = new Gaps(findings);
  public final StreamPositions streams = new StreamPositions(Map.of(), List::of);
  public final StateDatabase state;
  public final ErasureLifecycle lifecycle;
  public final ErasureIndex index;
  public final IdentifierHistory identifiers;
  public final SharedValues shared;
  public final CrowdedColumns crowded;
  public final Inspectors inspectors;
  public final TableLayouts layouts;
  public final SweepCoverage sweeps;
  public final ResidueTable table;
  public final Verdicts verdicts;
  public final ResidueRecorder residue;

  /** What the only gate says against every step. */
  public final List<String> objections = new ArrayList<>();

  public DetectorFixture(Path folder) {
    this(folder, Duration.ZERO);
  }

  public DetectorFixture(Path folder, Duration reloadWindow) {
    state = StateDatabase.open(H2Backend.open(folder), clock);
    index = new ErasureIndex(state);
    identifiers = new IdentifierHistory(state);
    var periods = new Periods(rulebook, reloadWindow, clock);
    lifecycle = new ErasureLifecycle(state, keyring, fingerprinter, index, identifiers, periods);
    shared = new SharedValues(state);
    crowded = new CrowdedColumns(state, gaps);
    inspectors = new Inspectors(index, shared, crowded, fingerprinter);
    layouts = new TableLayouts(state, fingerprinter);
    sweeps = loadCoverage();
    table = new ResidueTable(state, keyring);
    ResidueReporter reporter = new ResidueReporter(findings, keyring, rowKeys);
    verdicts = new Verdicts(sweeps, table, reporter, shared, rulebook, identifiers);
    residue = new ResidueRecorder(table, reporter, shared, crowded, index, verdicts::update);
    lifecycle.connect(
        List.of((sql, erasure, next) -> objections), (transaction, events) -> {}, residue::onStage);
    gaps.addListener(sweeps::onGap);
  }

  public static Ownership ownership(String yaml) {
    return OwnershipFile.read(Path.of("ownership.yml"), yaml.getBytes(UTF_8), null).ownership();
  }

  /** As a daemon that starts would have it. */
  public SweepCoverage loadCoverage() {
    return new SweepCoverage(state, gaps, lifecycle::nextSweep, Set.of("shop"));
  }

  /** The values are those of the subject's identifiers, in their order. */
  public List<KnownValue> known(String... values) {
    List<KnownValue> known = new ArrayList<>();
    for (int i = 0; i < values.length; i++) {
      known.addAll(fingerprinter.knownValues(user, user.identifiers().get(i), List.of(values[i])));
    }
    return known;
  }

  /** Opens an erasure, and returns its number. A guest has no key. */
  @CanIgnoreReturnValue
  public int open(@Nullable String key, String... values) {
    return lifecycle.editAndGet(
        editor -> {
          Erasure erasure = lifecycle.draft(user, key, Trigger.API);
          editor.values().learnRow(erasure, known(values));
          editor.open(erasure, null);
          return erasure.number();
        });
  }

  /** The same for one that is being verified. */
  @CanIgnoreReturnValue
  public int verify(@Nullable String key, String... values) {
    int number = open(key, values);
    edit(
        number,
        (editor, erasure) -> {
          editor.endGrace(erasure, null);
          editor.complete(erasure, Map.of(), null);
        });
    return number;
  }

  public void edit(int number, BiConsumer<ErasureEditor, Erasure> work) {
    lifecycle.editEach(List.of(number), work);
  }

  public String id(int number) {
    return index.get(number).orElseThrow().id();
  }

  public Stage stage(int number) {
    return requireNonNull(index.entry(number)).stage();
  }

  /** Opens a gap in the source, or ends it. */
  public void gap(Transaction transaction, boolean ongoing) {
    gaps.recordOngoing(
        transaction,
        "shop",
        ongoing ? List.of(new GapCause("slot_lost", null, "Lost.", "Mend it.")) : List.of(),
        new Gaps.LogPoint(transaction.now(), null),
        new Position("", 1));
  }

  /** Runs the work in a transaction that then fails. */
  public void failAfter(Consumer<Transaction> work) {
    RuntimeException failure = new IllegalStateException("The transaction fails");
    assertThatThrownBy(
            () ->
                state.update(
                    work.andThen(
                        transaction -> {
                          throw failure;
                        })))
        .isSameAs(failure);
  }

  /** Makes every edit of the erasure throw. */
  public void damage(int number) {
    state.update(
        transaction ->
            transaction.sql().execute("UPDATE erasure SET content = '?' WHERE seq = ?", number));
  }

  @Override
  public void close() {
    state.close();
  }
}
