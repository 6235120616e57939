package io.afterimage.detector;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.detector.casework.Casework;
import io.afterimage.detector.erasure.Edits;
import io.afterimage.detector.erasure.Erasure;
import io.afterimage.detector.erasure.Stage;
import io.afterimage.detector.erasure.Trigger;
import io.afterimage.detector.history.Deed;
import io.afterimage.detector.history.History;
import io.afterimage.detector.subject.KnownValue;
import io.afterimage.detector.subject.Vocabulary;
import io.afterimage.detector.sweep.Workshop;
import io.afterimage.detector.verdict.Judge;
import io.afterimage.tracker.Rejection;
import io.afterimage.tracker.change.Position;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Opens, completes and cancels erasures on somebody's word. For any thread. */
public final class Erasures {
  /** Names the link by which a guest's request is known again. */
  private static final String GUEST = "(guest)";

  /** The erasure of one request; {@code created} is false if the request was a repetition. */
  public record Opened(int number, boolean created) {}

  private final Workshop workshop;
  private final Judge judge;
  private final Casework casework;
  private final Vocabulary vocabulary;
  private final SubjectKeys keys;

  Erasures(Workshop workshop, Judge judge, Casework casework) {
    this.casework = casework;
    this.workshop = workshop;
    this.judge = judge;
    vocabulary = workshop.knowledge().vocabulary();
    keys = new SubjectKeys(workshop);
  }

  /** Checks a request, and changes nothing. Throws a {@link Rejection} that quotes no value. */
  public Applicant check(ErasureRequest request) {
    Applicant applicant =
        new Applicant(request, workshop.tracker().rulebook().ownership(), vocabulary);
    if (applicant.key != null) {
      applicant.key = keys.spell(applicant.subject, applicant.key);
    }
    return applicant;
  }

  /** Throws a {@link Rejection} unless the ownership file declares the subject. */
  public void requireSubject(String name) {
    Applicant.subjectNamed(name, workshop.tracker().rulebook().ownership());
  }

  public Opened open(ErasureRequest request, Trigger trigger, String by) {
    Applicant applicant = check(request);
    if (applicant.key != null
        && workshop
            .knowledge()
            .roster()
            .linkedTo(
                linkOf(applicant).canonical(), entry -> entry.gathered() && !entry.stage().isOver())
            .isEmpty()) {
      new LiveRows(workshop).read(applicant);
    }
    Opened opened = openAll(List.of(applicant), trigger, by).get(0);
    // So that the reply can already tell the person what stands in the way.
    if (casework.cases().review(opened.number()) && applicant.completed) {
      openAll(List.of(applicant), trigger, by);
    }
    return opened;
  }

  /**
   * Opens them in one transaction, reading no source; about a thousand at a time is a good number.
   * One that is open already learns the identifiers that are new.
   */
  @CanIgnoreReturnValue
  public List<Opened> openAll(List<Applicant> applicants, Trigger trigger, String by) {
    Map<String, Position> heads =
        applicants.stream().anyMatch(applicant -> applicant.completed)
            ? workshop.streams().heads()
            : Map.of();
    List<Opened> opened = new ArrayList<>();
    workshop.edit(
        edits -> {
          applicants.forEach(applicant -> opened.add(open(edits, applicant, trigger, by, heads)));
          IntSummaryStatistics made =
              opened.stream().filter(Opened::created).mapToInt(Opened::number).summaryStatistics();
          if (trigger == Trigger.IMPORT && made.getCount() > 0) {
            casework.keys().imported(edits.transaction(), made.getMin(), made.getMax(), by);
          }
        });
    return opened;
  }

  /** The deleting is over, so verify now. One that is being verified has its places read again. */
  public void complete(String id, String by) {
    casework.cases().review(Erasure.numberOf(id));
    Map<String, Position> heads = workshop.streams().heads();
    workshop.edit(
        edits -> {
          Erasure erasure = existing(edits, id);
          if (erasure.stage() == Stage.CANCELLED) {
            throw new Rejection(
                Rejection.Reason.CONFLICT, "The erasure was cancelled. Open a new one.");
          }
          List<String> objections =
              workshop.lifecycle().refusals(edits.transaction().sql(), erasure);
          if (!objections.isEmpty()) {
            throw new Rejection(Rejection.Reason.CONFLICT, String.join(" ", objections));
          }
          edits.complete(erasure, heads, by);
          workshop.traces().table().hasten(edits.transaction(), erasure.number());
          judge.judge(edits, erasure);
        });
  }

  /** Forgets the person's fingerprints and resolves their findings. */
  public void cancel(String id, String by, @Nullable String reason) {
    workshop.edit(
        edits -> {
          Erasure erasure = existing(edits, id);
          if (erasure.stage() == Stage.RETIRED) {
            throw new Rejection(
                Rejection.Reason.CONFLICT,
                "The erasure is done and its watch has ended, so there is nothing to cancel.");
          }
          if (reason != null && erasure.stage() != Stage.CANCELLED) {
            casework
                .history()
                .add(
                    edits.transaction(),
                    new Deed(erasure, "cancel_requested", null, by, History.checked(reason)));
          }
          edits.cancel(erasure, by);
        });
  }

  public static Rejection notFound() {
    return new Rejection(
        Rejection.Reason.NOT_FOUND,
        "There is no erasure with this id. Ids look like "
            + Erasure.idOf(7)
            + "; to find one by the subject's key, list them with key.");
  }

  private Opened open(
      Edits edits, Applicant applicant, Trigger trigger, String by, Map<String, Position> heads) {
    KnownValue link = linkOf(applicant);
    Optional<Erasure> known = edits.find(link.canonical());
    Erasure erasure =
        known.orElseGet(
            () -> workshop.lifecycle().draft(applicant.subject, applicant.key, trigger));
    if (applicant.ownRow != null && !erasure.gathered()) {
      edits.learnRow(erasure, applicant.ownRow);
    }
    edits.learn(erasure, List.of(link));
    edits.learn(erasure, applicant.values);
    if (applicant.requestedBy != null || applicant.reason != null) {
      edits.explain(
          erasure,
          casework.history().discreetly(applicant.requestedBy, erasure),
          casework.history().discreetly(applicant.reason, erasure));
    }
    if (known.isEmpty()) {
      if (applicant.erasedAt != null) {
        edits.note(erasure, applicant.erasedAt, "erased", null);
      }
      edits.open(erasure, by);
    } else if (erasure.stage() == Stage.LEAVING) {
      edits.open(erasure, by);
    }
    if (applicant.completed) {
      edits.complete(erasure, heads, by);
    }
    return new Opened(erasure.number(), known.isEmpty());
  }

  private KnownValue linkOf(Applicant applicant) {
    String subject = applicant.subject.name();
    return applicant.key == null
        ? vocabulary.digest(subject, GUEST, applicant.values)
        : KnownValue.link(KnownValue.KEY, vocabulary.keys(subject).fingerprint(applicant.key));
  }

  /** The erasure with this id, or a {@link Rejection}. */
  public static Erasure existing(Edits edits, String id) {
    return edits
        .get(Erasure.numberOf(id))
        .filter(erasure -> erasure.stage() != Stage.LEAVING)
        .orElseThrow(Erasures::notFound);
  }
}
