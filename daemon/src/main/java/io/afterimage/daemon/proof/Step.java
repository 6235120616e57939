package io.afterimage.daemon.proof;

import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.afterimage.detector.erasure.Trigger;
import io.afterimage.detector.history.HistoryEntry;
import io.afterimage.detector.request.view.ErasureView;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One thing that happened to an erasure, in words.
 *
 * @param seq the number of its entry in the history; null for a step of an import, which has none
 */
public record Step(
    @Nullable Long seq,
    Instant at,
    String event,
    String text,
    @Nullable String by,
    @Nullable String why) {
  /** {@code %s} stands for the service, place or hold that the event is about. */
  private static final Map<String, String> TEXTS =
      Map.ofEntries(
          entry("erased", "Erased, as the import says"),
          entry("opened", "Opened"),
          entry("requested", "Requested"),
          entry("row_deleted", "The person's row was deleted"),
          entry("key_reused", "A new person was given the key"),
          entry("grace_ended", "The time to undo it was cut short"),
          entry("held", "Put under the legal hold %s"),
          entry("hold_released", "Legal hold %s was released"),
          entry("blocked", "Blocked"),
          entry("unblocked", "No longer blocked"),
          entry("approval_needed", "Kept back for approval"),
          entry("approved", "Approved"),
          entry("processing", "Deleting began"),
          entry("task_issued", "%s was given its task"),
          entry("task_accepted", "%s accepted its task"),
          entry("task_done", "The task of %s was reported done"),
          entry("task_withheld", "The task of %s was withheld"),
          entry("task_reopened", "%s was given its task again"),
          entry("task_replayed", "The task of %s was replayed"),
          entry("task_cancelled", "The task of %s was withdrawn"),
          entry("verifying", "Checking was started"),
          entry("inconclusive", "The check left a doubt"),
          entry("failed", "The person was found"),
          entry("written_back", "The person was written back"),
          entry("done", "Found clean"),
          entry("watch_ended", "The watch ended"),
          entry("cancel_requested", "Asked to cancel"),
          entry("cancelled", "Cancelled"));

  private static final Map<String, String> FINDINGS =
      Map.of(
          "residue", "Data left in %s",
          "reappearance", "Data written back into %s",
          "possible_copy", "A possible copy in %s",
          "identifier_reused", "A value of the person's reused in %s",
          "erasure_overdue", "The deadline is near or past",
          "task_failed", "The task of %s keeps failing");

  private static final Pattern OF_FINDING =
      Pattern.compile("(.+)_(opened|acknowledged|resolved|dismissed)");

  /** Oldest first. The history has only part of what happens to an imported erasure. */
  static List<Step> allOf(ErasureView erasure, List<HistoryEntry> history) {
    Stream<Step> unrecorded =
        requireNonNull(erasure.timeline()).stream()
            .filter(one -> erasure.trigger() == Trigger.IMPORT && !one.event().equals("cancelled"))
            .map(
                one ->
                    new Step(null, one.at(), one.event(), text(one.event(), ""), one.by(), null));
    return Stream.concat(unrecorded, history.stream().map(Step::of))
        .sorted(Comparator.comparing(Step::at))
        .toList();
  }

  static Step of(HistoryEntry entry) {
    String text = text(entry.event(), requireNonNullElse(entry.about(), ""));
    return new Step(entry.seq(), entry.at(), entry.event(), text, entry.by(), entry.why());
  }

  private static String text(String event, String about) {
    if (TEXTS.containsKey(event)) {
      return TEXTS.get(event).formatted(about);
    }
    Matcher finding = OF_FINDING.matcher(event);
    if (!finding.matches()) {
      return event.replace('_', ' ');
    }
    String what = FINDINGS.getOrDefault(finding.group(1), "A finding about %s").formatted(about);
    return finding.group(2).equals("opened") ? what : what + ": " + finding.group(2);
  }
}
