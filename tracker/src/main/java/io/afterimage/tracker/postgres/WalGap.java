package io.afterimage.tracker.postgres;

import io.afterimage.core.Json;
import io.afterimage.tracker.finding.Severity;
import io.afterimage.tracker.source.GapCause;

/** Each way in which a stretch of PostgreSQL's log is lost, with its fix. */
enum WalGap {
  STARTED_LATE(
      "There was no replication slot, so writes between setup and this first run were not seen.",
      "Nothing is needed."),
  SLOT_LOST(
      "The replication slot was gone, and the unread log with it.",
      "Find out what dropped it: a failover, an upgrade, a restore or a clean-up job."
          + WalGap.SWEEP),
  SLOT_INVALIDATED(
      "The server gave up log that had not been read, so a new replication slot was made.",
      "Raise max_slot_wal_keep_size and, where it is set, idle_replication_slot_timeout, or keep Afterimage's downtime shorter."
          + WalGap.SWEEP),
  PUBLICATION_REPLACED(
      "The publication was dropped and made again, and writes in between were not published.",
      "Leave the publication named afterimage in place." + WalGap.SWEEP),
  FAILOVER(
      "The server had moved to a new timeline, after a failover or a point-in-time recovery.",
      "Check that the url leads to the new primary. From PostgreSQL 17, a failover with sync_replication_slots and synchronized_standby_slots leaves no gap."
          + WalGap.SWEEP),
  UPGRADED(
      "The server was upgraded, and its log began anew. Writes are missing only if any were made after the source was paused, and before the new server had the slot.",
      "Run setup again, if that has not been done." + WalGap.SWEEP),
  RESTORED(
      "The server's log was not the one that had been read: it was restored or replaced.",
      "Check that the source's url is right. A backup brings erased people back." + WalGap.SWEEP),
  SLOT_MOVED(
      "The replication slot was past the stored position: something else read or remade it, or Afterimage's own state was restored.",
      "Run one Afterimage for each source name." + WalGap.SWEEP),
  UNREADABLE_WRITE(
      "A write could not be decoded, so the stretch of log around it was passed over.",
      "Look in the server's log for text that has no UTF-8 form or a row of over 1 GB as text, and run afterimage doctor.");

  private static final String SWEEP =
      " Erased people are swept for again by themselves; the writers of that time stay unknown.";

  private final String detail;
  private final String fix;

  WalGap(String detail, String fix) {
    this.detail = detail;
    this.fix = fix;
  }

  GapCause cause() {
    return new GapCause(Json.word(this), null, detail, fix, severity());
  }

  private Severity severity() {
    return switch (this) {
      case SLOT_LOST,
          SLOT_INVALIDATED,
          PUBLICATION_REPLACED,
          FAILOVER,
          RESTORED,
          SLOT_MOVED,
          UNREADABLE_WRITE ->
          Severity.CRITICAL;
      case STARTED_LATE -> Severity.INFO;
      default -> Severity.WARNING;
    };
  }
}
