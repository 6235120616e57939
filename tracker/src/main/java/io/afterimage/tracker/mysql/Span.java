package io.afterimage.tracker.mysql;

import io.afterimage.rules.Client;
import io.afterimage.tracker.change.Position;
import java.util.Map;

/**
 * The time between two polls.
 *
 * @param from the end of the log at the first poll
 * @param to likewise at the second
 * @param logins those that had a connection in between which no poll saw
 * @param counted whether their statements were counted, and not only their connections
 * @param onlyTool whether every connection that opened in between was the {@code mysql} tool's
 * @param accessRemovals see {@link ConnectionSnapshot.Status}; at the first poll
 * @param accessChanges likewise; at the second
 */
record Span(
    Position from,
    Position to,
    Map<String, LoginActivity> logins,
    boolean counted,
    boolean onlyTool,
    long accessRemovals,
    long accessChanges) {

  boolean contains(Position position) {
    return position.isAfter(from) && !position.isAfter(to);
  }

  /** What is known of the client of a connection whose whole life lies in this span. */
  Client client() {
    return onlyTool && !logins.isEmpty() ? new Client("mysql", null) : Client.UNKNOWN;
  }

  Span withLogins(Map<String, LoginActivity> some) {
    return new Span(from, to, some, counted, onlyTool, accessRemovals, accessChanges);
  }
}
