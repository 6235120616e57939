package io.afterimage.detector.request.backup;

import static java.math.RoundingMode.CEILING;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Lists;
import com.google.common.math.LongMath;
import io.afterimage.core.Rejection;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.detector.erasure.Erasure;
import io.afterimage.detector.erasure.ErasureEditor;
import io.afterimage.detector.erasure.ErasureIndex;
import io.afterimage.detector.erasure.ErasureLifecycle;
import io.afterimage.detector.erasure.ErasureState;
import io.afterimage.detector.erasure.Stage;
import io.afterimage.detector.erasure.TimelineEvent;
import io.afterimage.detector.erasure.Trigger;
import io.afterimage.detector.history.History;
import io.afterimage.detector.request.backup.BackupWindow.SiteBackups;
import io.afterimage.tracker.ownership.Rulebook;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/**
 * The backups of the watched sources and stores, as declared or reported, or as read in a store of
 * backups.
 */
public final class BackupLog implements ErasureLifecycle.Gate {
  private static final int LONGEST_NAME = 200;
  private static final int PAGE = 1000;
  private static final Duration CLOCK_SKEW = Duration.ofMinutes(5);
  private static final Duration LONGEST = Duration.ofDays(36_500);

  /**
   * One backup. Reporting the same source and name again corrects it.
   *
   * @param source a source or a store
   * @param name by default the time it was taken
   * @param takenAt when it began to read; now by default
   * @param expiresAt by default, {@code keep} after it was taken
   */
  public record Backup(
      String source,
      @Nullable String name,
      @Nullable Instant takenAt,
      @Nullable Instant expiresAt) {}

  private record BackupRow(String site, String name, long taken, long expires) {
    Backup backup() {
      return new Backup(site, name, Instant.ofEpochMilli(taken), Instant.ofEpochMilli(expires));
    }
  }

  private record Totals(long reported, long holding, long lastExpires) {}

  private final StateDatabase state;
  private final Rulebook rulebook;
  private final ErasureLifecycle lifecycle;
  private final ErasureIndex index;
  private final History history;
  private final Map<String, BackupPolicy> policies;
  private final Set<String> sites;
  private final Set<String> backupStores;

  public BackupLog(
      StateDatabase state,
      Rulebook rulebook,
      ErasureLifecycle lifecycle,
      ErasureIndex index,
      History history,
      Map<String, BackupPolicy> policies,
      Set<String> sites,
      Set<String> backupStores) {
    this.backupStores = backupStores;
    this.state = state;
    this.rulebook = rulebook;
    this.lifecycle = lifecycle;
    this.index = index;
    this.history = history;
    this.policies = policies;
    this.sites = new TreeSet<>(sites);
  }

  @Override
  public List<String> objections(Handle sql, Erasure erasure, ErasureState next) {
    if (next != ErasureState.PROCESSING
        || erasure.trigger() == Trigger.IMPORT
        || erasure.isGuest()
        || !rulebook.ownership().anyServiceTakesTasks()) {
      return List.of();
    }
    return policies.keySet().stream()
        .filter(site -> awaitsBackup(sql, site))
        .map(site -> "Its tasks wait for a recent backup of " + site + " to be reported.")
        .toList();
  }

  @Override
  public boolean isSkippedByComplete() {
    return true;
  }

  public Backup report(Backup given, String by) {
    String site = given.source();
    if (!sites.contains(site)) {
      throw Rejection.invalid("source must be one of " + String.join(", ", sites) + ".");
    }
    BackupPolicy policy = policies.get(site);
    Instant now = Instant.ofEpochMilli(state.millis());
    Instant taken = requireNonNullElse(given.takenAt(), now);
    if (taken.isAfter(now.plus(CLOCK_SKEW)) || taken.isBefore(Instant.EPOCH)) {
      throw Rejection.invalid(
          "taken_at must lie between 1970 and now; report a backup once it exists.");
    }
    Duration keep = policy == null ? null : policy.keep();
    Instant expires =
        given.expiresAt() == null && keep != null ? taken.plus(keep) : given.expiresAt();
    if (expires == null) {
      throw Rejection.invalid(
          "Give expires_at, or declare erasures.backups." + site + ".keep in the operator's file.");
    }
    if (expires.isBefore(taken) || expires.isAfter(taken.plus(LONGEST))) {
      throw Rejection.invalid("expires_at must lie in the 100 years after taken_at.");
    }
    String name = requireNonNullElse(given.name(), taken.toString());
    if (name.isBlank()
        || name.length() > LONGEST_NAME
        || CharMatcher.javaIsoControl().matchesAnyOf(name)) {
      throw Rejection.invalid("name must be one line of 1 to " + LONGEST_NAME + " characters.");
    }
    BackupRow row = new BackupRow(site, name, taken.toEpochMilli(), expires.toEpochMilli());
    String about = site + " " + name + ", " + taken + " to " + expires;
    state.update(
        transaction -> {
          save(transaction.sql(), row);
          history.add(transaction, null, "backup_reported", about, by, null);
        });
    if (policy != null && policy.waitFor() != null) {
      List<Integer> pending = index.at(Stage.PENDING, entry -> true);
      for (List<Integer> page : Lists.partition(pending, PAGE)) {
        lifecycle.editEach(page, ErasureEditor::recheckGates);
      }
    }
    return new Backup(site, name, taken, expires);
  }

  /** The backups that have not expired, newest first. */
  public List<Backup> list() {
    String query =
        "SELECT * FROM reported_backup WHERE expires > ? ORDER BY taken DESC, site, name";
    return state.read(
        sql ->
            sql.select(query, state.millis()).mapTo(BackupRow.class).map(BackupRow::backup).list());
  }

  /** {@code read} gives what sweeps have found in a store of backups, once they have read it. */
  public BackupWindow window(
      Handle sql, Erasure erasure, Function<String, Optional<SiteBackups>> read) {
    long now = state.millis();
    Optional<Long> gone = goneAt(erasure);
    List<SiteBackups> known = new ArrayList<>();
    List<String> unknown = new ArrayList<>();
    for (String site : sites) {
      Optional.of(site)
          .filter(backupStores::contains)
          .flatMap(read)
          .or(() -> reported(sql, site, gone.orElse(now), now))
          .or(() -> declared(site, gone.orElse(now), now))
          .ifPresentOrElse(known::add, () -> unknown.add(site));
    }
    long holding = known.stream().mapToLong(SiteBackups::holding).sum();
    Optional<Instant> lastExpires =
        known.stream()
            .map(SiteBackups::lastExpires)
            .filter(Objects::nonNull)
            .max(Instant::compareTo);
    return new BackupWindow(holding, lastExpires.orElse(null), gone.isEmpty(), known, unknown);
  }

  private boolean awaitsBackup(Handle sql, String site) {
    Duration waitFor = requireNonNull(policies.get(site)).waitFor();
    long now = state.millis();
    String query =
        "SELECT taken FROM reported_backup WHERE site = ? AND taken >= ? AND expires > ? LIMIT 1";
    return waitFor != null
        && sql.select(query, site, now - waitFor.toMillis(), now)
            .mapTo(Long.class)
            .list()
            .isEmpty();
  }

  private static void save(Handle sql, BackupRow row) {
    sql.execute("DELETE FROM reported_backup WHERE site = ? AND name = ?", row.site, row.name);
    String insert = "INSERT INTO reported_backup (site, name, taken, expires) VALUES (?, ?, ?, ?)";
    sql.execute(insert, row.site, row.name, row.taken, row.expires);
  }

  /**
   * When the person left the live data: the first clean verdict since the last failure, or the time
   * that an import gave. Empty unless the erasure is done, or was when it was cancelled.
   */
  private static Optional<Long> goneAt(Erasure erasure) {
    Long gone = null;
    for (TimelineEvent event : erasure.timeline()) {
      if (event.what().equals("failed")) {
        gone = null;
      } else if (gone == null && (event.what().equals("done") || event.what().equals("erased"))) {
        gone = event.at();
      }
    }
    ErasureState now = erasure.stage().state();
    return Optional.ofNullable(gone)
        .filter(time -> now == ErasureState.DONE || now == ErasureState.CANCELLED);
  }

  private static Optional<SiteBackups> reported(Handle sql, String site, long gone, long now) {
    String query =
        "SELECT count(*) AS reported, count(CASE WHEN expires > ? THEN 1 END) AS holding, max(expires) AS last_expires FROM reported_backup WHERE site = ? AND taken <= ?";
    Totals all = sql.select(query, now, site, gone).mapTo(Totals.class).one();
    Instant last = Instant.ofEpochMilli(all.lastExpires);
    return all.reported == 0
        ? Optional.empty()
        : Optional.of(new SiteBackups(site, true, all.holding, last));
  }

  private Optional<SiteBackups> declared(String site, long gone, long now) {
    BackupPolicy policy = policies.get(site);
    if (policy == null || policy.keep() == null) {
      return Optional.empty();
    }
    long last = gone + policy.keep().toMillis();
    long holding = LongMath.divide(Math.max(0, last - now), policy.every().toMillis(), CEILING);
    Instant lastExpires = policy.keep().isZero() ? null : Instant.ofEpochMilli(last);
    return Optional.of(new SiteBackups(site, false, holding, lastExpires));
  }
}
