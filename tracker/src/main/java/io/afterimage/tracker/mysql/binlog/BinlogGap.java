package io.afterimage.tracker.mysql.binlog;

import com.github.shyiko.mysql.binlog.network.ServerException;
import io.afterimage.core.Json;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.finding.Severity;
import io.afterimage.tracker.source.GapCause;
import org.jspecify.annotations.Nullable;

/** Each way in which writes to MySQL go unseen, with its fix. */
public enum BinlogGap {
  BINLOG_PURGED(
      "Keep binary logs for longer than Afterimage may be down. afterimage doctor says if this server keeps them for under a day, and how to change that."),
  BINLOG_RESET("Find out who restored the server or reset its logs."),
  SERVER_CHANGED(
      "Check that the URL leads to the primary. With gtid_mode = ON, a failover to a replica that has every transaction leaves no gap."),
  UNKNOWN_DATABASE("Check the name in the URL, and run the SQL of afterimage setup."),
  BINLOG_FILTERED(
      "Remove binlog-do-db and binlog-ignore-db from the server's options, and restart it."),
  REPLICATED_WRITES_UNLOGGED(
      "Point the URL at the primary, or set log_replica_updates=ON and restart the server."),
  STATEMENT_FORMAT(settingFix("binlog_format")),
  PARTIAL_JSON(settingFix("binlog_row_value_options")),
  PARTIAL_ROW_IMAGE(settingFix("binlog_row_image")),
  UNREADABLE_DDL(
      "None is needed: Afterimage reads the table's definition from the server when it is next"
          + " written."),
  UNREADABLE_ROWS(
      "Run afterimage doctor to check the login's SELECT grant, and do not change tables with"
          + " sql_log_bin = 0."),
  UNREADABLE_WRITE(
      "Keep the rows of a table under 500 MB. The server cannot send such a write to its replicas either."),
  ROWS_SWAPPED_IN("None is needed: the next sweep reads those rows."),
  LOGGED_ROLLBACK(
      "Dismiss any finding, and cancel any erasure, that the undone writes have opened."),
  SERVER_INCIDENT("Look for the cause in the server's error log.");

  private final String fix;

  BinlogGap(String fix) {
    this.fix = fix;
  }

  private static String settingFix(String variable) {
    return "Stop clients from setting " + variable + ". afterimage doctor checks the server's own.";
  }

  public static GapCause swappedIn() {
    return ROWS_SWAPPED_IN.because(
        "A partition or tablespace was swapped in, with rows that the log does not show.");
  }

  /** Whether the server has refused to send an event for its size. */
  public static boolean isOversized(Throwable failure) {
    return failure instanceof ServerException
        && String.valueOf(failure.getMessage()).contains("exceeded max_allowed_packet");
  }

  public static GapCause oversized(Position from) {
    return UNREADABLE_WRITE.because(
        "A row took over 1 GB in the log, which the server cannot send, so the rest of its file was passed over from %s."
            .formatted(from));
  }

  /** A gap that may concern any table. */
  public GapCause because(String detail) {
    return in(null, detail);
  }

  /** The same with a fix that suits one server. */
  public GapCause because(String detail, String fixThere) {
    return new GapCause(Json.word(this), null, detail, fixThere, severity());
  }

  GapCause in(@Nullable TableName table, String detail) {
    return new GapCause(Json.word(this), table, detail, fix, severity());
  }

  private Severity severity() {
    return switch (this) {
      case BINLOG_PURGED, BINLOG_RESET, SERVER_CHANGED, UNREADABLE_WRITE -> Severity.CRITICAL;
      case UNREADABLE_DDL, ROWS_SWAPPED_IN -> Severity.INFO;
      default -> Severity.WARNING;
    };
  }
}
