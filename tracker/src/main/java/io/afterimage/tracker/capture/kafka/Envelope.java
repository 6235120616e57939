package io.afterimage.tracker.capture.kafka;

import io.afterimage.rules.Operation;
import io.afterimage.tracker.change.Row;
import org.jspecify.annotations.Nullable;

/** One stock record, taken apart. What it does not have stays null, empty or {@link #ABSENT}. */
final class Envelope {
  static final long ABSENT = -1;

  enum Kind {
    WRITE,
    MESSAGE,
    END,
    DEFINITION,
    /** A heartbeat, or the start of a transaction, which its first write shows as well. */
    OTHER
  }

  Kind kind = Kind.OTHER;
  long offset;
  int bytes;

  @Nullable Layout layout;
  byte @Nullable [] key;
  Operation operation = Operation.INSERT;
  @Nullable Row before;
  @Nullable Row after;

  /** Whether a value could not be read, and stands as unknown. */
  boolean incomplete;

  String transaction = "";

  /** Its place in the transaction, from 1. */
  long order = ABSENT;

  String connector = "";
  String database = "";
  String schema = "";
  String table = "";
  long micros;
  boolean snapshot;

  // PostgreSQL
  long xid = ABSENT;
  long lsn = ABSENT;
  long previousCommit = ABSENT;
  String prefix = "";
  byte[] content = {};

  // MySQL
  String file = "";
  long position;
  long row;
  long thread = ABSENT;
  long serverId;
  String sql = "";
}
