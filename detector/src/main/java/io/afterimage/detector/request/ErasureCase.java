package io.afterimage.detector.request;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import io.afterimage.tracker.finding.Severity;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What is stored beside each erasure but an imported one: its deadline, and whether an approval or
 * {@code blocked_while} keeps it from starting. Times are epoch milliseconds.
 */
@JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
public final class ErasureCase {
  /** The due time of a closed case. */
  static final long NEVER = Long.MAX_VALUE;

  /** The due time of an unfinished case that needs no review unless the rules change. */
  static final long DORMANT = NEVER - 1;

  @JsonIgnore int erasure;
  @JsonIgnore @Nullable String requester;
  @JsonIgnore long opened;
  @JsonIgnore boolean awaitsApproval;

  /** When its key was last given out for deleting or will be, or 0. */
  @JsonIgnore long released;

  @JsonIgnore long due;

  long deadline;

  /** When it was first clean, or was cancelled. */
  long closed;

  /** The severity of the {@code erasure_overdue} finding that was last reported. */
  @Nullable Severity alarm;

  /** The last reading of {@code blocked_while}: its time, reasons, and what could not be read. */
  long checked;

  List<String> blockedBy = List.of();
  List<String> unreadable = List.of();

  /** Whether {@link ReloadCheck} has yet to look at the subject's table. */
  boolean tableUnread;

  /** What had been read when its watch ended, or when it was cancelled while clean. */
  @Nullable ErasureCoverage coverage;

  public int number() {
    return erasure;
  }

  public Instant opened() {
    return Instant.ofEpochMilli(opened);
  }

  /** Whether it has been clean, or is cancelled. */
  public boolean hasClosed() {
    return closed != 0;
  }

  /** Whether it was clean when its watch ended or it was cancelled. */
  public boolean endedClean() {
    return coverage != null;
  }

  public Instant deadline() {
    return Instant.ofEpochMilli(deadline);
  }

  /** Whether it is past its deadline, or was when it closed. */
  public boolean late(long now) {
    return (closed > 0 ? closed : now) > deadline;
  }

  /** Whether its key must not be given out yet, since the person may live on under another. */
  public boolean awaitsReloadCheck() {
    return tableUnread;
  }

  public boolean awaitsApproval() {
    return awaitsApproval;
  }

  public List<String> blockedBy() {
    return blockedBy;
  }

  Optional<ErasureCoverage> coverage() {
    return Optional.ofNullable(coverage);
  }
}
