package io.afterimage.detector.request;

import com.google.common.primitives.Booleans;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.core.Rejection;
import io.afterimage.detector.erasure.Erasure;
import io.afterimage.detector.erasure.ErasureEditor;
import io.afterimage.detector.erasure.ErasureIndex;
import io.afterimage.detector.erasure.ErasureLifecycle;
import io.afterimage.detector.erasure.Periods;
import io.afterimage.detector.erasure.Stage;
import io.afterimage.detector.erasure.Trigger;
import io.afterimage.detector.history.History;
import io.afterimage.detector.position.StreamPositions;
import io.afterimage.detector.residue.ResidueTable;
import io.afterimage.detector.subject.KnownValue;
import io.afterimage.detector.subject.SubjectFingerprinter;
import io.afterimage.detector.verdict.Verdicts;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.ownership.Rulebook;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Opens, starts, completes and cancels erasures at a caller's request. For any thread. */
public final class ErasureRequests {
  /** Names the fingerprint by which a repetition of a guest's request is recognised. */
  private static final String GUEST = "(guest)";

  /** The erasure of one request; {@code created} is false if the request was a repetition. */
  public record Opened(int number, boolean created) {}

  private final Rulebook rulebook;
  private final ErasureLifecycle lifecycle;
  private final ErasureIndex index;
  private final Periods periods;
  private final SubjectFingerprinter fingerprinter;
  private final LiveRowReader liveRows;
  private final StreamPositions streams;
  private final ResidueTable residueTable;
  private final Verdicts verdicts;
  private final Cases cases;
  private final History history;
  private final AccountLookup accounts;
  private final KeyNormalizer keys;

  public ErasureRequests(
      Rulebook rulebook,
      ErasureLifecycle lifecycle,
      ErasureIndex index,
      Periods periods,
      SubjectFingerprinter fingerprinter,
      LiveRowReader liveRows,
      StreamPositions streams,
      ResidueTable residueTable,
      Verdicts verdicts,
      Cases cases,
      History history,
      AccountLookup accounts) {
    this.accounts = accounts;
    this.rulebook = rulebook;
    this.lifecycle = lifecycle;
    this.index = index;
    this.periods = periods;
    this.fingerprinter = fingerprinter;
    this.liveRows = liveRows;
    this.streams = streams;
    this.residueTable = residueTable;
    this.verdicts = verdicts;
    this.cases = cases;
    this.history = history;
    keys = new KeyNormalizer(liveRows);
  }

  /** Checks a request, and changes nothing. Throws a {@link Rejection} that quotes no value. */
  public CheckedRequest validate(ErasureRequest request) {
    String account = request.account();
    if (Booleans.countTrue(
            request.key() != null, account != null, Boolean.TRUE.equals(request.guest()))
        > 1) {
      throw Rejection.invalid("Give only one of key, account and guest.");
    }
    CheckedRequest checked =
        new CheckedRequest(
            account == null
                ? request
                : request.withKey(accounts.unseal(request.subject(), account)),
            rulebook.ownership(),
            fingerprinter);
    if (checked.key != null) {
      checked.key = keys.normalize(checked.subject, checked.key);
    }
    return checked;
  }

  /** Throws a {@link Rejection} unless the ownership file declares the subject. */
  @CanIgnoreReturnValue
  public Subject requireSubject(String name) {
    return CheckedRequest.subjectNamed(name, rulebook.ownership());
  }

  /** An erasure that is not stored, which gives the normalized key and its fingerprint. */
  public Erasure draft(String subject, Object key) {
    return draft(subject, key, null);
  }

  /** The same for a key, or for what a preview gave in its place. */
  public Erasure draft(String subject, @Nullable Object key, @Nullable String account) {
    CheckedRequest checked =
        validate(new ErasureRequest(subject, key, null, null, null, null, account, null));
    return lifecycle.draft(checked.subject, checked.key, Trigger.API);
  }

  public Opened open(ErasureRequest request, Trigger trigger, String by) {
    CheckedRequest checked = validate(request);
    if (checked.seeksAccount) {
      checked.key = accounts.keyFor(checked).or(() -> keyOfRepetition(checked)).orElse(null);
    }
    readAccount(checked);
    Opened opened = openAll(List.of(checked), trigger, by).get(0);
    // So that the reply can already tell the person what stands in the way.
    if (cases.review(opened.number()) && checked.completed) {
      openAll(List.of(checked), trigger, by);
    }
    return opened;
  }

  /**
   * Reads the row of the request's key, and throws a {@link Rejection} if it must not be erased.
   */
  void readAccount(CheckedRequest checked) {
    if (checked.key == null || hasErasure(checked, ErasureIndex.Entry::gathered)) {
      return;
    }
    List<KnownValue> given = List.copyOf(checked.values);
    liveRows.read(checked);
    if (!checked.isPerson) {
      throw Rejection.invalid(
          "The row with this key does not fit the where of subject "
              + checked.subject.name()
              + ", so it is no person. Check the key, or correct the ownership file.");
    }
    if (!checked.seeksAccount && !hasErasure(checked, entry -> true)) {
      accounts.refuseIfAnothers(checked, given);
    }
  }

  private boolean hasErasure(CheckedRequest checked, Predicate<ErasureIndex.Entry> wanted) {
    return !index
        .linkedTo(linkOf(checked).canonical(), wanted.and(entry -> !entry.stage().isOver()))
        .isEmpty();
  }

  /**
   * Opens them in one transaction, reading no source; about a thousand at a time is a good number.
   * One that is open already learns the identifiers that are new.
   */
  @CanIgnoreReturnValue
  public List<Opened> openAll(List<CheckedRequest> requests, Trigger trigger, String by) {
    Map<String, Position> heads =
        requests.stream().anyMatch(checked -> checked.completed) ? streams.heads() : Map.of();
    List<Opened> opened = new ArrayList<>();
    lifecycle.edit(
        editor -> {
          requests.forEach(checked -> opened.add(open(editor, checked, trigger, by, heads)));
          IntSummaryStatistics made =
              opened.stream().filter(Opened::created).mapToInt(Opened::number).summaryStatistics();
          if (trigger == Trigger.IMPORT && made.getCount() > 0) {
            ImportedRange.insert(editor.transaction(), made.getMin(), made.getMax());
            String range =
                editor.get(made.getMin()).orElseThrow().id()
                    + " to "
                    + editor.get(made.getMax()).orElseThrow().id();
            history.add(editor.transaction(), null, "imported", range, by, null);
          }
        });
    return opened;
  }

  /** The deleting is over, so verify now. One that is being verified has its places read again. */
  public void complete(String id, String by) {
    cases.review(Erasure.numberOf(id));
    Map<String, Position> heads = streams.heads();
    lifecycle.edit(
        editor -> {
          Erasure erasure = editor.existing(id);
          if (erasure.stage() == Stage.CANCELLED) {
            throw Rejection.conflict("The erasure was cancelled. Open a new one.");
          }
          List<String> objections =
              lifecycle.objectionsToComplete(editor.transaction().sql(), erasure);
          if (!objections.isEmpty()) {
            throw Rejection.conflict(String.join(" ", objections));
          }
          editor.complete(erasure, heads, by);
          residueTable.rereadSoon(editor.transaction(), erasure.number());
          verdicts.update(editor, erasure);
        });
  }

  /** Closes the undo window, so that services are told to delete the person. */
  public void endGrace(String id, String by, String reason) {
    String why = History.validReason(reason);
    lifecycle.edit(
        editor -> {
          Erasure erasure = editor.existing(id);
          if (periods.graceEnd(erasure).isEmpty()) {
            throw Rejection.conflict("The erasure is not in its grace, so there is none to end.");
          }
          history.add(editor.transaction(), erasure, "grace_ended", null, by, why);
          editor.endGrace(erasure, by);
        });
    cases.review(Erasure.numberOf(id));
  }

  /** Forgets the person's fingerprints and resolves their findings. */
  public void cancel(String id, String by, @Nullable String reason) {
    lifecycle.edit(
        editor -> {
          Erasure erasure = editor.existing(id);
          if (erasure.stage() == Stage.RETIRED) {
            throw Rejection.conflict(
                "The erasure is done and its watch has ended, so there is nothing to cancel.");
          }
          if (reason != null && erasure.stage() != Stage.CANCELLED) {
            String why = History.validReason(reason);
            history.add(editor.transaction(), erasure, "cancel_requested", null, by, why);
          }
          editor.cancel(erasure, by);
        });
  }

  private Opened open(
      ErasureEditor editor,
      CheckedRequest checked,
      Trigger trigger,
      String by,
      Map<String, Position> heads) {
    KnownValue link = linkOf(checked);
    Optional<Erasure> known = editor.find(link.canonical());
    Erasure erasure = known.orElseGet(() -> lifecycle.draft(checked.subject, checked.key, trigger));
    if (checked.ownRow != null && !erasure.gathered()) {
      editor.values().learnRow(erasure, checked.ownRow);
      if (checked.ownRowMarked) {
        editor.rowMarked(erasure);
      }
    }
    editor.values().learn(erasure, List.of(link));
    if (known.isPresent()) {
      editor.values().learnRequested(erasure, checked.values, checked.empty);
    } else {
      editor.values().learn(erasure, checked.values);
    }
    // With completed or identifiers, the caller may only want it checked.
    if (trigger == Trigger.API
        && !checked.completed
        && checked.values.isEmpty()
        && (known.isEmpty() || checked.empty.isEmpty())) {
      if (!erasure.isRequested()) {
        cases.onRequested(editor, erasure);
      }
      if (erasure.hasLeft(checked.subject)) {
        editor.acceptBlankRow(erasure);
      }
    }
    if (checked.requestedBy != null || checked.reason != null) {
      editor.explain(
          erasure,
          history.redacted(checked.requestedBy, erasure),
          history.redacted(checked.reason, erasure));
    }
    if (known.isEmpty()) {
      if (checked.erasedAt != null) {
        editor.note(erasure, checked.erasedAt, "erased", null);
      }
      editor.open(erasure, by);
    } else if (erasure.stage() == Stage.LEAVING) {
      editor.open(erasure, by);
    }
    if (checked.completed) {
      editor.complete(erasure, heads, by);
    }
    return new Opened(erasure.number(), known.isEmpty());
  }

  /** A request that is repeated once the account has gone must not open a guest's erasure. */
  private Optional<String> keyOfRepetition(CheckedRequest checked) {
    return index.links().contains(linkOf(checked).canonical())
        ? Optional.empty()
        : accounts.erasedKeyFor(checked);
  }

  private KnownValue linkOf(CheckedRequest checked) {
    String subject = checked.subject.name();
    return checked.key == null
        ? fingerprinter.digest(subject, GUEST, checked.values)
        : KnownValue.link(KnownValue.KEY, fingerprinter.forKey(subject).fingerprint(checked.key));
  }
}
