package io.afterimage.tracker.store;

import io.afterimage.testservers.Engine;
import io.afterimage.testservers.Login;
import io.afterimage.testservers.TestDatabase;
import io.afterimage.tracker.Secret;
import io.afterimage.tracker.postgres.SharedState;
import io.afterimage.tracker.source.DatabaseUrl;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** A fresh PostgreSQL database for stores, which close with it. */
public final class StateDatabase implements AutoCloseable {
  private final TestDatabase database = Engine.POSTGRESQL.shared().createDatabase();
  private final List<Store> stores = new CopyOnWriteArrayList<>();

  /** With a null fleet, the store must be alone. */
  public Store open(@Nullable String fleet, Clock clock) {
    Login admin = database.server().admin();
    Store store =
        Store.open(
            new SharedState(
                DatabaseUrl.parse(database.url(admin)), new Secret(admin.password()), fleet),
            clock);
    stores.add(store);
    return store;
  }

  @Override
  public void close() {
    stores.forEach(Store::close);
    database.close();
  }
}
