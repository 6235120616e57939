package io.afterimage.tracker.store;

import java.nio.file.Path;
import java.time.Clock;

/** The places where a store can be, so that one test serves them all. */
public enum StoreHome {
  H2,
  POSTGRESQL,
  FLEET;

  public Store open(Path folder, StateDatabase database, Clock clock) {
    return this == H2
        ? Store.open(folder, clock)
        : database.open(this == FLEET ? "fleet" : null, clock);
  }
}
