package io.afterimage.tracker.mysql;

import com.google.common.collect.Range;
import io.afterimage.tracker.change.Position;
import java.util.Map;
import java.util.Set;

/**
 * One look at who is connected and at what each login has done so far.
 *
 * @param beganNanos by {@link System#nanoTime}
 * @param second by the server's clock
 * @param open the login of each open connection; empty while it logs in or changes its user
 * @param neverChanged open connections that are known never to have changed their user
 * @param head the end of the log, read between the two readings of the counters
 * @param handovers how often a connection's id has come to stand for another login, or may have: at
 *     the poll's start, and at its end
 * @param greetings the least and the most of {@linkplain GreetingCounter these} that come from
 *     connections up to {@link #lastId}
 * @param counted whether every login's statements reach the counters, as they do by default
 */
record ConnectionSnapshot(
    long beganNanos,
    long second,
    Map<Long, String> open,
    Set<Long> neverChanged,
    Map<String, LoginCounters> logins,
    Position head,
    Range<Long> handovers,
    Range<Long> greetings,
    boolean counted,
    Status status) {

  /**
   * The server's own counts, as the poll ended.
   *
   * @param lastId the highest connection id given out
   * @param lost how often the server had no room to count a thread or a login
   * @param flushedAt the second of its run at which {@code FLUSH STATUS} last reset some counters
   * @param accessChanges statements that can change who may write what
   * @param accessRemovals those of them that can take something away
   */
  record Status(long lastId, long lost, long flushedAt, long accessChanges, long accessRemovals) {}

  long lastId() {
    return status.lastId();
  }

  LoginCounters countersOf(String login) {
    return logins.getOrDefault(login, LoginCounters.ZERO);
  }
}
