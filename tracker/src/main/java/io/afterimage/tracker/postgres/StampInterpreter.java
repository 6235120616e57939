package io.afterimage.tracker.postgres;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.base.Splitter;
import io.afterimage.rules.Client;
import io.afterimage.rules.Operation;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.CodeSite;
import io.afterimage.tracker.change.Evidence;
import io.afterimage.tracker.change.Origin;
import io.afterimage.tracker.source.StatementTags;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the stamps so far say about the rows that follow. {@code stamp.sql} writes them. */
final class StampInterpreter {
  static final String PREFIX = "afterimage.stamp";

  private static final int LONGEST = 16_384;
  private static final String CASCADE = "cascade ";
  private static final String NESTED = "nested ";

  /** Tracers that cannot comment a prepared statement put its trace in the place of the name. */
  private static final Pattern TRACE_AS_NAME =
      Pattern.compile("(?:_DD_)?(00-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2})");

  /**
   * What PgBouncer's {@code application_name_add_host} puts after a client's name. The address is
   * not used, since any client could send it.
   */
  private static final Pattern ADDED_BY_PGBOUNCER =
      Pattern.compile("(?: - (?:[\\d.]+|\\[\\S+]|unix\\S*):\\d+)+$");

  private record Stamp(String occasion, Origin origin, CodeSite code) {}

  private static final Stamp NONE = new Stamp("", Origin.UNKNOWN, CodeSite.NONE);

  private final Cache<String, Stamp> parsed =
      Caffeine.newBuilder().maximumSize(512).executor(Runnable::run).build();

  /** Operations on tables, as "DELETE 16384", that foreign keys are doing for this statement. */
  private final Set<String> cascades = new HashSet<>();

  private Origin origin = Origin.UNKNOWN;
  private CodeSite code = CodeSite.NONE;
  private boolean moving;

  void read(String content) {
    Stamp stamp = content.length() > LONGEST ? NONE : parsed.getIfPresent(content);
    if (stamp == null) {
      stamp = parse(content);
      // One with a trace will not come again.
      if (stamp.code().trace() == null) {
        parsed.put(content, stamp);
      }
    }
    apply(stamp);
  }

  /** A stamp says nothing about another transaction. */
  void forget() {
    apply(NONE);
  }

  Origin origin() {
    return origin;
  }

  CodeSite code() {
    return code;
  }

  /** Whether the statement is an update that may move rows between partitions. */
  boolean moving() {
    return moving;
  }

  Change.Cause causeOf(Operation operation, StreamedTable table) {
    return !cascades.isEmpty() && cascades.contains(operation.name() + " " + table.root())
        ? Change.Cause.CASCADE
        : Change.Cause.STATEMENT;
  }

  /**
   * A statement trigger fires once for all of a statement's cascades into a table, so a cascade
   * holds until the next statement, or until a trigger writes that table itself.
   */
  private void apply(Stamp stamp) {
    // Statements that differ only in their trace share one instance.
    if (!stamp.origin().equals(origin)) {
      origin = stamp.origin();
    }
    code = stamp.code();
    String occasion = stamp.occasion();
    if (occasion.startsWith(CASCADE)) {
      cascades.add(occasion.substring(CASCADE.length()));
    } else if (occasion.startsWith(NESTED)) {
      String table = occasion.substring(occasion.lastIndexOf(' '));
      cascades.removeIf(cascade -> cascade.endsWith(table));
    } else {
      cascades.clear();
      moving = occasion.equals("moving");
    }
  }

  private static Stamp parse(String content) {
    List<String> lines = Splitter.on('\n').limit(4).splitToList(content);
    if (lines.size() < 4) {
      return NONE;
    }
    String occasion = lines.get(0);
    String address = null;
    int space = occasion.indexOf(' ');
    if (occasion.startsWith("@") && space > 0) {
      address = occasion.substring(1, space);
      occasion = occasion.substring(space + 1);
    }
    StatementTags comments = PostgresCommentTags.INSTANCE.find(lines.get(2));
    List<String> tags = new ArrayList<>(comments.services());
    String name = ADDED_BY_PGBOUNCER.matcher(lines.get(1)).replaceFirst("");
    CodeSite code = comments.code();
    Matcher traced = TRACE_AS_NAME.matcher(name);
    if (traced.matches()) {
      name = null;
      code = code.withTrace(traced.group(1));
    } else if (!name.isEmpty()) {
      tags.add(name);
    }
    Client client = Client.of(name, address);
    return new Stamp(
        occasion,
        new Origin(Evidence.STAMP, List.of(lines.get(3)), List.copyOf(tags), client),
        code);
  }
}
