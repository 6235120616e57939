package io.afterimage.detector.sweep;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import io.afterimage.core.job.JobContext;
import io.afterimage.detector.erasure.MissedNewcomers;
import io.afterimage.detector.people.PeopleSurvey;
import io.afterimage.detector.position.BacklogWait;
import io.afterimage.detector.position.StreamPositions;
import io.afterimage.detector.residue.Place;
import io.afterimage.detector.subject.TableLayout;
import io.afterimage.detector.sweep.AwaitedStreams.Sharing;
import io.afterimage.detector.sweep.ChunkReader.Chunk;
import io.afterimage.detector.sweep.SweepPass.Phase;
import io.afterimage.detector.sweep.SweepPass.Step;
import io.afterimage.detector.sweep.SweepPlan.PlannedStep;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.source.TableReader.Relation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads what a {@link SweepPass} has still to read, and records its outcome. */
public final class Sweeper {
  private static final Duration SAVE_INTERVAL = Duration.ofSeconds(1);
  private static final int ATTEMPTS = 3;

  private final Supplier<SiteSessions> sessions;
  private final ResidueSearch search;
  private final IdentifierCollector collector;
  private final MissedNewcomers newcomers;
  private final SweepRecorder recorder;
  private final StreamPositions streams;
  private final Supplier<PeopleSurvey.Check> peopleCheck;
  private volatile @Nullable SweepProgress progress;

  public Sweeper(
      Supplier<SiteSessions> sessions,
      ResidueSearch search,
      IdentifierCollector collector,
      MissedNewcomers newcomers,
      SweepRecorder recorder,
      StreamPositions streams,
      Supplier<PeopleSurvey.Check> peopleCheck) {
    this.peopleCheck = peopleCheck;
    this.sessions = sessions;
    this.search = search;
    this.collector = collector;
    this.newcomers = newcomers;
    this.recorder = recorder;
    this.streams = streams;
  }

  Optional<SweepProgress> progress() {
    return Optional.ofNullable(progress);
  }

  /** Identifiers are collected for those who wait for a later sweep than {@code prepared}. */
  void sweep(SweepPass pass, int prepared, JobContext context) {
    Stopwatch watch = Stopwatch.createStarted();
    collector.start(prepared, pass.number);
    progress =
        new SweepProgress(pass.number, pass.begun, "Listing tables", 0, 0, pass.rows, pass.rows);
    try (SiteSessions sites = sessions.get()) {
      SweepPlan plan = SweepPlan.of(pass, sites, search, collector.needsOwnRows());
      new Run(pass, pass.full ? pass.number : prepared, plan, sites, context).readAll();
      Map<String, Position> heads = streams.heads(pass.scope::containsKey);
      Set<String> behind = streams.awaitBriefly(heads, context);
      pass.scope.keySet().stream()
          .filter(
              site ->
                  sites.isSource(site)
                      && !behind.contains(site)
                      && !streams.hasPassed(site, heads.get(site)))
          .forEach(pass::missedWrites);
      UnsettledIdentifierCheck.note(pass, sites::isSource, peopleCheck);
      recorder.end(pass, plan.places, watch.elapsed(), heads, behind);
    } finally {
      progress = null;
    }
  }

  private final class Run {
    private final SweepPass pass;

    /** The last sweep that has brought new people, values or rules. */
    private final int people;

    private final SweepPlan plan;
    private final SiteSessions sites;
    private final JobContext context;
    private final ChunkReader reader;
    private final BacklogWait backlog;
    private final Stopwatch unsaved = Stopwatch.createStarted();

    /** By source, the versions of the relations that were gone when their turn came. */
    private final SetMultimap<String, String> vanished = HashMultimap.create();

    private int done;

    Run(SweepPass pass, int people, SweepPlan plan, SiteSessions sites, JobContext context) {
      this.people = people;
      this.pass = pass;
      this.plan = plan;
      this.sites = sites;
      this.context = context;
      reader = search.reader(sites, context);
      backlog = streams.backlogWait(context);
    }

    void readAll() {
      plan.listed.forEach(
          (source, relations) -> {
            if (pass.covers(source, UnreadPart.WHOLE) && pass.listed.add(source)) {
              recorder.saveVersions(pass, source, TableVersions.of(relations));
            }
          });
      performAll(phase -> phase.compareTo(Phase.SUBJECTS) <= 0);
      List<String> subjects = plan.subjectsRead();
      if (!subjects.isEmpty()) {
        // Only the stream has seen the living subjects whose rows moved during the read.
        Map<String, Position> heads = streams.heads(search::mayHoldSubjects);
        Set<String> behind = streams.awaitBriefly(heads, context);
        List<Sharing> read = new ArrayList<>();
        for (String subject : subjects) {
          Map<String, Position> awaited =
              Maps.filterKeys(
                  heads, source -> behind.contains(source) && search.mayHold(subject, source));
          read.add(new Sharing(subject, pass.number, Map.copyOf(awaited)));
        }
        recorder.settleSharing(read);
      }
      performAll(phase -> phase.compareTo(Phase.SUBJECTS) > 0);
      for (String source : plan.listed.keySet()) {
        backlog.await(source::equals);
        try {
          readChanged(source);
        } catch (UnreadableException e) {
          pass.missed(
              source,
              new UnreadPart(
                  UnreadPart.NOTHING,
                  source,
                  "The tables of source " + source + " could not be listed again. " + e.reason()));
        }
      }
    }

    /**
     * Reads what was made, renamed or altered since the listing. A table that vanished unread may
     * be any of those, or have taken the name of its twin.
     */
    private void readChanged(String source) throws UnreadableException {
      TableVersions known = recorder.versions(source);
      for (int round = 0; round < ATTEMPTS; round++) {
        Set<String> suspect = Set.copyOf(vanished.removeAll(source));
        List<Relation> relations = sites.listAgain(source);
        search.subjects().forEach(subject -> plan.checkColumns(subject, source, relations));
        for (Relation relation : relations) {
          if ((!known.has(relation) || suspect.contains(relation.version()))
              && !search.layoutOf(relation).isIgnored()) {
            plan.places.put(source, relation.shape().toString());
            pass.step = new Step(Phase.CHANGED, "", "");
            pass.cursor = null;
            perform(
                new PlannedStep(
                    new Step(Phase.CHANGED, source, relation.id()),
                    relation.shape().toString(),
                    relation));
          }
        }
        known = TableVersions.of(relations);
        if (!vanished.containsKey(source)) {
          recorder.endSource(pass, source, known);
          return;
        }
      }
      pass.missed(
          source,
          new UnreadPart(
              UnreadPart.NOTHING,
              source,
              "Tables of source "
                  + source
                  + " kept being renamed or dropped while they were read."));
    }

    private void performAll(Predicate<Phase> phases) {
      for (PlannedStep planned : plan.steps) {
        if (phases.test(planned.step().phase())) {
          perform(planned);
          done++;
        }
      }
    }

    private void perform(PlannedStep planned) {
      Step step = planned.step();
      Relation relation = planned.relation();
      boolean collecting = step.phase().compareTo(Phase.SUBJECTS) < 0;
      for (int failures = 0; !pass.isPast(step); ) {
        backlog.await(step.site()::equals);
        Chunk chunk = new Chunk(0, new SearchResult(), null);
        try {
          if (step.phase() == Phase.FORMER_VALUES) {
            show("Gathering the values to look for");
            collector.formerValues(context);
            search.subjects().forEach(collector::noteCascades);
          } else {
            show((collecting ? "Collecting identifiers from " : "Reading ") + planned.place());
            if (failures > 0 && step.phase() != Phase.STORES) {
              // It may have been altered, or dropped.
              relation = sites.relation(step.site(), step.part()).orElse(null);
              if (relation == null) {
                vanished.put(step.site(), requireNonNull(planned.relation()).version());
              }
            }
            chunk = read(step, relation);
          }
          failures = 0;
        } catch (UnreadableException e) {
          if (++failures < ATTEMPTS) {
            continue;
          }
          pass.unprepared |= collecting || step.phase() == Phase.SUBJECTS;
          chunk.found().passedOver().add(planned.place() + " could not be read. " + e.reason());
        }
        record(planned, relation, chunk);
      }
    }

    private Chunk read(Step step, @Nullable Relation relation) throws UnreadableException {
      String cursor = step.equals(pass.step) ? pass.cursor : null;
      if (step.phase() == Phase.STORES) {
        return reader.search(sites.store(step.site()), cursor, people);
      }
      if (relation == null) {
        return new Chunk(0, new SearchResult(), null);
      }
      TableLayout layout = search.layoutOf(relation);
      return switch (step.phase()) {
        case OWN_ROWS -> reader.scan(relation, cursor, row -> collector.ownRow(layout, row));
        case REFERENCED_ROWS ->
            reader.scan(relation, cursor, row -> collector.referencedRow(layout, row));
        default -> searchRows(relation, cursor);
      };
    }

    /** A chunk that shows a new person with an erased one's key is read again, as his. */
    private Chunk searchRows(Relation relation, @Nullable String cursor)
        throws UnreadableException {
      Chunk chunk;
      do {
        chunk = reader.search(relation, cursor);
      } while (giveUpTakenKeys(relation.shape().name(), chunk.found()));
      return chunk;
    }

    private boolean giveUpTakenKeys(TableName table, SearchResult found) {
      List<MissedNewcomers.OwnRow> rows = newcomers.among(found.ownRows());
      if (rows.isEmpty()) {
        return false;
      }
      // The stream may be about to show who wrote the row, or that it is hers after all.
      streams.awaitBriefly(streams.heads(table.source()::equals), context);
      return newcomers.giveUpKeys(table, rows);
    }

    private void record(PlannedStep planned, @Nullable Relation relation, Chunk chunk) {
      Step step = planned.step();
      SearchResult found = chunk.found();
      pass.step = step;
      pass.cursor = chunk.next();
      pass.rows += chunk.rows();
      for (String reason : found.passedOver()) {
        pass.missed(step.site(), new UnreadPart(step.part(), planned.place(), reason));
      }
      found.unreadFiles().forEach(file -> pass.missed(step.site(), file));
      found.opaque().forEach(column -> pass.leaveOut(step.site(), column));
      if (!found.rows().isEmpty()
          || !found.livingValues().isEmpty()
          || !collector.isEmpty()
          || unsaved.elapsed().compareTo(SAVE_INTERVAL) >= 0) {
        Place place = relation == null ? Place.ofStore(step.site()) : Place.of(relation.shape());
        recorder.saveChunk(pass, place, found, collector::save);
        unsaved.reset().start();
      }
    }

    private void show(String doing) {
      long estimate = Math.max(pass.rows, plan.estimatedRows);
      progress =
          new SweepProgress(
              pass.number, pass.begun, doing, done, plan.steps.size(), pass.rows, estimate);
    }
  }
}
