package io.afterimage.detector.sweep;

import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import io.afterimage.core.Json;
import io.afterimage.core.job.JobContext;
import io.afterimage.core.state.Channel;
import io.afterimage.core.state.Keyring;
import io.afterimage.core.state.SettingTable;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.core.state.Transaction;
import io.afterimage.detector.erasure.ErasureEditor;
import io.afterimage.detector.erasure.ErasureLifecycle;
import io.afterimage.detector.file.FilePlaces;
import io.afterimage.detector.inspect.SharedValues;
import io.afterimage.detector.position.StreamPositions;
import io.afterimage.detector.residue.Place;
import io.afterimage.detector.residue.ResidueRecorder;
import io.afterimage.detector.residue.ResidueTable;
import io.afterimage.detector.sweep.AwaitedStreams.Outcome;
import io.afterimage.detector.sweep.AwaitedStreams.Sharing;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.finding.FindingKind;
import io.afterimage.tracker.finding.Findings;
import io.afterimage.tracker.finding.Sighting;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** All that a sweep writes to the state, a transaction to a method. */
public final class SweepRecorder {
  private static final String SETTING = "sweep";

  private static final Channel<AwaitedStreams> AWAITED =
      new Channel<>("awaited_streams", AwaitedStreams.class);

  private final StateDatabase state;
  private final Keyring keyring;
  private final ErasureLifecycle lifecycle;
  private final SweepCoverage sweeps;
  private final SharedValues shared;
  private final ResidueRecorder residue;
  private final Findings findings;
  private final StreamPositions streams;
  private volatile AwaitedStreams awaited;

  public SweepRecorder(
      StateDatabase state,
      Keyring keyring,
      ErasureLifecycle lifecycle,
      SweepCoverage sweeps,
      SharedValues shared,
      ResidueRecorder residue,
      Findings findings,
      StreamPositions streams) {
    this.state = state;
    this.keyring = keyring;
    this.lifecycle = lifecycle;
    this.sweeps = sweeps;
    this.shared = shared;
    this.residue = residue;
    this.findings = findings;
    this.streams = streams;
    awaited = state.read(sql -> SettingTable.get(sql, AWAITED)).orElse(AwaitedStreams.NONE);
    state.fleet().subscribe(AWAITED, (sql, published) -> awaited = published);
  }

  AwaitedStreams awaited() {
    return awaited;
  }

  /** The pass that has begun and not ended, if any. */
  Optional<SweepPass> unfinished() {
    return state
        .read(sql -> SettingTable.get(sql, SETTING))
        .filter(text -> !text.isEmpty())
        .map(text -> Json.read(keyring.decrypt(text), SweepPass.class));
  }

  /** The scope is decided in the transaction that takes the number, so nobody slips between. */
  SweepPass begin(Supplier<SweepPass> due) {
    return state.write(
        transaction -> {
          SweepPass pass = due.get();
          pass.number = lifecycle.beginSweep(transaction);
          pass.begun = transaction.now();
          save(transaction, pass);
          return pass;
        });
  }

  /** What was found commits together with the cursor, so a restart skips nothing. */
  void saveChunk(
      SweepPass pass, Place place, SearchResult found, Consumer<ErasureEditor> collected) {
    lifecycle.edit(
        editor -> {
          collected.accept(editor);
          shared.add(editor.transaction(), found.livingValues(), pass.number);
          residue.found(editor, place, pass.number, found.rows());
          save(editor.transaction(), pass);
        });
  }

  /** Records what a read outside any sweep has found. The next sweep counts the place afresh. */
  void saveFound(Place place, SearchResult found) {
    if (!found.rows().isEmpty()) {
      lifecycle.edit(editor -> residue.found(editor, place, lifecycle.nextSweep(), found.rows()));
    }
  }

  void endTableGaps(String source, CoverageSnapshot before, boolean covered) {
    state.update(
        transaction ->
            sweeps.save(
                transaction,
                sweeps
                    .in(transaction)
                    .afterTablesRead(source, before, covered, lifecycle.nextSweep())));
  }

  TableVersions versions(String source) {
    return state.read(sql -> TableVersions.load(sql, source));
  }

  void saveVersions(SweepPass pass, String source, TableVersions versions) {
    state.update(
        transaction -> {
          versions.save(transaction, source);
          save(transaction, pass);
        });
  }

  /** The sweep has come to the end of a source, which has these relations now. */
  void endSource(SweepPass pass, String source, TableVersions versions) {
    state.update(
        transaction -> {
          versions.save(transaction, source);
          if (pass.missedIn(source).isEmpty()) {
            versions.saveAsRead(transaction, source);
          }
          save(transaction, pass);
        });
  }

  /** The sweep has read the tables of these subjects in full. */
  void settleSharing(List<Sharing> read) {
    state.update(
        transaction -> {
          AwaitedStreams all = awaited;
          for (Sharing sharing : read) {
            all = all.with(sharing);
          }
          countOrKeep(transaction, all);
        });
  }

  /**
   * The sources that are {@code behind} their heads count later, and so do those that wait already.
   */
  void end(
      SweepPass pass,
      SetMultimap<String, String> places,
      Duration took,
      Map<String, Position> heads,
      Set<String> behind) {
    state.update(
        transaction -> {
          AwaitedStreams all = awaited;
          Set<String> late =
              Sets.intersection(pass.scope.keySet(), Sets.union(behind, all.sources()));
          SweepPass rest =
              late.isEmpty() ? pass : pass.only(Sets.difference(pass.scope.keySet(), late));
          count(
              transaction,
              rest,
              sweeps.in(transaction).afterPass(rest, places, transaction.now(), took));
          for (String source : late) {
            SweepPass part = pass.only(Set.of(source));
            // That it has collected all identifiers is recorded already.
            part.full &= part.unprepared;
            all =
                all.with(
                    new Outcome(
                        source,
                        heads.get(source),
                        part,
                        List.copyOf(places.get(source)),
                        took.toMillis()));
          }
          countOrKeep(transaction, all);
          SettingTable.put(transaction, SETTING, "");
        });
  }

  /** A job: counts what has waited for a stream. */
  public boolean followStreams(JobContext context) {
    if (!awaited.over(streams).equals(AwaitedStreams.NONE)) {
      state.update(transaction -> countOrKeep(transaction, awaited));
    }
    return false;
  }

  private void countOrKeep(Transaction transaction, AwaitedStreams all) {
    AwaitedStreams over = all.over(streams);
    Map<String, Integer> read =
        over.sharings().stream()
            .collect(Collectors.toMap(Sharing::subject, Sharing::sweep, Math::max));
    if (!read.isEmpty()) {
      shared.settle(transaction, read);
      ResidueTable.livingValuesKnown(transaction);
    }
    for (Outcome outcome : over.outcomes()) {
      if (!streams.hasPassed(outcome.source(), outcome.head())) {
        outcome.pass().missedWrites(outcome.source());
      }
      count(transaction, outcome.pass(), outcome.addTo(sweeps.in(transaction), transaction.now()));
    }
    AwaitedStreams left = all.without(over);
    if (!left.equals(awaited)) {
      SettingTable.publish(transaction, AWAITED, left);
      transaction.afterCommit(() -> awaited = left);
    }
  }

  private void count(Transaction transaction, SweepPass pass, CoverageSnapshot after) {
    sweeps.save(transaction, after);
    Sets.intersection(pass.scope.keySet(), after.sites().keySet()).stream()
        .filter(site -> !sweeps.wasPausedDuring(transaction, site, pass.number))
        .forEach(site -> report(transaction, site, pass.missedIn(site)));
  }

  private void save(Transaction transaction, SweepPass pass) {
    SettingTable.put(transaction, SETTING, keyring.encrypt(Json.write(pass)));
  }

  /** Resolves what sweeps have said of sites that are no longer configured. */
  public void resolveRemovedSites(Transaction transaction) {
    Set<String> places = findings.activePlaces(transaction.sql(), Set.of(FindingKind.COVERAGE_GAP));
    for (String place : Sets.difference(places, sweeps.current().sites().keySet())) {
      findings.resolve(transaction, unswept(place).id(), "It is no longer configured.");
    }
  }

  private static Sighting unswept(String site) {
    return new Sighting(FindingKind.COVERAGE_GAP, site, "unswept");
  }

  private void report(Transaction transaction, String site, List<UnreadPart> unread) {
    Sighting sighting = unswept(site);
    if (unread.isEmpty()) {
      findings.resolve(transaction, sighting.id(), "A sweep has read all of it.");
    } else {
      unread.forEach(part -> sighting.detail(part.reason()));
      unread.forEach(part -> FilePlaces.pathIn(site, part.place()).ifPresent(sighting::row));
      findings.report(
          transaction,
          sighting
              .complete()
              .count(unread.size())
              .says(
                  "The sweep could not check all of " + site + ", so no further erasure is clean.",
                  "Mend what the details name. It is tried again by itself."));
    }
  }
}
