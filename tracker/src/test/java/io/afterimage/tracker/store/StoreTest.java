package io.afterimage.tracker.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.afterimage.tracker.Secret;
import io.afterimage.tracker.privacy.Keyring;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(StoreHome.class)
class StoreTest {
  @AutoClose private final StateDatabase database = new StateDatabase();
  @Parameter private StoreHome home;
  @TempDir private Path folder;

  @Test
  void keepsWhatWasCommittedAndNothingOfWorkThatFailed() {
    List<String> ran = new ArrayList<>();
    try (Store store = open()) {
      store.update(transaction -> Settings.put(transaction, "kept", "naïve 用户"));
      assertThatThrownBy(
              () ->
                  store.update(
                      transaction -> {
                        Settings.put(transaction, "kept", "overwritten");
                        transaction.afterCommit(() -> ran.add("commit"));
                        transaction.afterRollback(() -> ran.add("rollback"));
                        transaction.sql().execute("INSERT INTO setting VALUES ('kept', 'twice')");
                      }))
          .isInstanceOf(RuntimeException.class);
      store.update(transaction -> Settings.put(transaction, "later", "value"));
    }
    assertThat(ran).containsExactly("rollback");
    try (Store store = open()) {
      assertThat(setting(store, "kept")).contains("naïve 用户");
      assertThat(setting(store, "later")).contains("value");
    }
  }

  @Test
  void refusesAnotherSecret() {
    try (Store store = open()) {
      new Keyring(new Secret("the first secret")).bindTo(store);
      assertThatThrownBy(() -> new Keyring(new Secret("another secret")).bindTo(store))
          .hasMessageContaining("Put the original secret back");
      new Keyring(new Secret("the first secret")).bindTo(store);
    }
  }

  @Test
  void anInterruptedCallerDoesNotCloseIt() {
    try (Store store = open()) {
      Thread.currentThread().interrupt();
      store.update(transaction -> Settings.put(transaction, "name", "value"));
      assertThat(Thread.interrupted()).isTrue();
      assertThat(setting(store, "name")).contains("value");
    }
  }

  private Store open() {
    return home.open(folder, database, Clock.systemUTC());
  }

  private static Optional<String> setting(Store store, String name) {
    return store.read(sql -> Settings.get(sql, name));
  }
}
