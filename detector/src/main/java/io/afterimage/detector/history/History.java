package io.afterimage.detector.history;

import com.google.common.collect.ListMultimap;
import io.afterimage.core.Json;
import io.afterimage.core.Rejection;
import io.afterimage.core.state.Keyring;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.core.state.Transaction;
import io.afterimage.detector.erasure.Erasure;
import io.afterimage.detector.erasure.ErasureIndex;
import io.afterimage.detector.erasure.ErasureTable;
import io.afterimage.detector.erasure.Stage;
import io.afterimage.detector.erasure.TimelineEvent;
import io.afterimage.detector.erasure.Trigger;
import io.afterimage.detector.history.HistoryEntry.Event;
import io.afterimage.detector.subject.SubjectFingerprinter;
import io.afterimage.tracker.finding.Decision;
import io.afterimage.tracker.finding.Finding;
import io.afterimage.tracker.finding.FindingState;
import io.afterimage.tracker.finding.Findings;
import java.util.ArrayList;
import java.util.List;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;
import org.jspecify.annotations.Nullable;

/**
 * Who did what and why, as a hash chain that is only ever added to. Each entry is written in the
 * transaction of the action that it records.
 */
public final class History {
  private static final int LONGEST_REASON = 2000;

  record EncryptedEntry(long seq, String content) {}

  private final StateDatabase state;
  private final Keyring keyring;
  private final ErasureIndex index;
  private final ReasonRedactor redactor;

  public History(
      StateDatabase state,
      Keyring keyring,
      ErasureIndex index,
      SubjectFingerprinter fingerprinter) {
    this.state = state;
    this.keyring = keyring;
    this.index = index;
    redactor = new ReasonRedactor(fingerprinter, index);
  }

  /** Refuses a reason that says nothing or too much. */
  public static String validReason(String reason) {
    if (reason.isBlank() || reason.length() > LONGEST_REASON) {
      throw Rejection.invalid("reason must say why, in at most " + LONGEST_REASON + " characters.");
    }
    return reason.strip();
  }

  /** See {@link HistoryEntry}. {@code why} may be free text, and is redacted. */
  public void add(
      Transaction transaction,
      @Nullable Erasure erasure,
      String event,
      @Nullable String about,
      @Nullable String by,
      @Nullable String why) {
    add(transaction, List.of(new Event(erasure, event, about, by, why)));
  }

  /** Copies what is new on these timelines. Of an imported erasure it takes only a cancellation. */
  public void onEvents(Transaction transaction, ListMultimap<Erasure, TimelineEvent> timelines) {
    List<Event> events = new ArrayList<>();
    timelines.forEach(
        (erasure, step) -> {
          if (erasure.trigger() == Trigger.IMPORT && erasure.stage() != Stage.CANCELLED) {
            return;
          }
          if (step.what().equals("opened")) {
            String reason = erasure.reason(keyring).orElse(null);
            String trigger = Json.word(erasure.trigger());
            events.add(new Event(erasure, "opened", trigger, step.by(), reason));
            erasure
                .requestedBy(keyring)
                .ifPresent(
                    who -> events.add(new Event(erasure, "requested", null, step.by(), who)));
          } else if (!step.what().equals(TimelineEvent.WRITTEN_BACK)) {
            // The entry of its finding says more.
            events.add(new Event(erasure, step.what(), null, step.by(), null));
          }
        });
    add(transaction, events);
  }

  /** Records what was found of a person, and what people decided about it. */
  public void onFinding(Transaction transaction, Finding finding) {
    if (finding.erasure() == null) {
      return;
    }
    Decision decision = finding.decision();
    String person =
        decision == null || decision.by().equals(Findings.AFTERIMAGE) ? null : decision.by();
    String change = finding.state() == FindingState.OPEN ? "opened" : Json.word(finding.state());
    String event = Json.word(finding.kind()) + "_" + change;
    String by = person == null ? finding.writer() : person;
    String why = decision == null ? null : decision.reason();
    ErasureTable.get(transaction.sql(), Erasure.numberOf(finding.erasure()))
        .filter(erasure -> person != null || erasure.trigger() != Trigger.IMPORT)
        .ifPresent(erasure -> add(transaction, erasure, event, finding.table(), by, why));
  }

  /** The newest entry, or {@link HistoryEntry#ORIGIN}. */
  public HistoryEntry head() {
    return state.read(this::head);
  }

  private HistoryEntry head(Handle sql) {
    return read(sql, "seq = (SELECT max(seq) FROM history)").stream()
        .findFirst()
        .orElse(HistoryEntry.ORIGIN);
  }

  /** Oldest first; of everything if {@code erasure} is null. */
  public List<HistoryEntry> after(long seq, @Nullable Integer erasure, int limit) {
    if (erasure == null) {
      return state.read(sql -> read(sql, "seq > ? ORDER BY seq LIMIT ?", seq, limit));
    }
    String condition = "erasure = ? AND seq > ? ORDER BY erasure, seq LIMIT ?";
    return state.read(sql -> read(sql, condition, erasure, seq, limit));
  }

  /** Free text about an erasure, less whatever names the person. */
  public @Nullable String redacted(@Nullable String text, Erasure erasure) {
    return redactor.redact(text, erasure);
  }

  /**
   * An erasure's entries for a report, less any text that has since turned out to name the person.
   */
  public List<HistoryEntry> redactedEntries(int number) {
    Erasure erasure = index.get(number).orElseThrow();
    return after(0, number, Integer.MAX_VALUE).stream()
        .map(entry -> entry.with(redactor.redact(entry.why(), erasure), entry.hash()))
        .toList();
  }

  private void add(Transaction transaction, List<Event> events) {
    if (events.isEmpty()) {
      return;
    }
    HistoryEntry entry = head(transaction.sql());
    String insert = "INSERT INTO history (seq, erasure, content) VALUES (?, ?, ?)";
    try (PreparedBatch batch = transaction.sql().prepareBatch(insert)) {
      for (Event event : events) {
        entry = entry.next(event, transaction.now(), redactor.redact(event.why(), event.erasure()));
        int number = event.erasure() == null ? 0 : event.erasure().number();
        batch.add(entry.seq(), number, keyring.encrypt(StoredEntry.write(entry)));
      }
      batch.execute();
    }
  }

  private List<HistoryEntry> read(Handle sql, String condition, Object... values) {
    return sql.select("SELECT seq, content FROM history WHERE " + condition, values)
        .mapTo(EncryptedEntry.class)
        .map(row -> StoredEntry.read(row.seq(), keyring.decrypt(row.content())))
        .list();
  }
}
