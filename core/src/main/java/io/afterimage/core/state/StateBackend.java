package io.afterimage.core.state;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import javax.sql.DataSource;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.jdbi.v3.core.Handle;

/** What differs between keeping the {@link StateDatabase} in a file and in PostgreSQL. */
public interface StateBackend extends Closeable {
  DataSource connections();

  /** Adjusts how the state's tables are made. */
  default FluentConfiguration prepare(FluentConfiguration migration) {
    return migration;
  }

  /** The other daemons that may write too. It must not use the state before it returns. */
  default Fleet join(StateDatabase state, Handle writing) {
    return Fleet.ALONE;
  }

  /** Runs before the tables are migrated, and may refuse with a {@link Problem}. */
  default void beforeMigration(Handle writing) {}

  /** Runs after that, and throws a {@link Problem} unless this connection may write from now on. */
  void afterMigration(Handle writing) throws IOException;

  /** Must not be called within a transaction. */
  default StateIdentity identity(Handle sql) {
    return StateIdentity.FILE;
  }

  /** Runs first in each transaction. */
  default void begin(Transaction transaction) {}

  /** Runs last in each transaction. */
  default void end(Transaction transaction) {}

  /** When {@link #wipe} is due, in epoch milliseconds; the largest long if it is not needed. */
  default long wipeDue() {
    return Long.MAX_VALUE;
  }

  /**
   * Removes what has been overwritten or deleted from the disk. No connection may be open, and
   * {@link #connections} must be asked for anew afterwards, also after a failure.
   */
  default void wipe(long now) {}

  /** Returns once the transaction that was just committed is on disk. */
  default void makeDurable(Handle writing) {}

  /** Whether the state cannot be trusted after this failure of a transaction. */
  boolean isFatal(Throwable failure);

  /** The cause and the fix, for the operator. */
  String explain(Throwable failure);

  void backUp(Handle writing, Path zip);
}
