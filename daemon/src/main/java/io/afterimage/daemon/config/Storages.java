package io.afterimage.daemon.config;

import static java.util.Objects.requireNonNull;

import io.afterimage.daemon.Version;
import io.afterimage.rules.Surroundings;
import io.afterimage.tracker.Json;
import io.afterimage.tracker.Problem;
import io.afterimage.tracker.postgres.SharedState;
import io.afterimage.tracker.privacy.Keyring;
import io.afterimage.tracker.source.Diagnosis;
import io.afterimage.tracker.source.KafkaConfig;
import io.afterimage.tracker.store.H2File;
import io.afterimage.tracker.store.Storage;
import io.afterimage.tracker.store.Store;
import io.afterimage.tracker.store.StoreCopy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Clock;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Chooses where the store is, and never starts an empty one beside one that was left behind. */
public final class Storages {
  private static final String MOVED = Backups.STORE_FILE + ".moved";

  private Storages() {}

  public static Storage of(Config config) {
    Path dataDir = config.dataDir();
    if (config.state() != null) {
      if (Backups.holdsStore(dataDir)) {
        throw leftBehind(dataDir);
      }
      return config.isFleet()
          ? config.state().sharedBy(likeness(config))
          : config.state().storage();
    }
    if (!Backups.holdsStore(dataDir) && Files.exists(dataDir.resolve(MOVED))) {
      throw new Problem(
          "The store in "
              + dataDir
              + " was moved to PostgreSQL. Put state back in "
              + config.file()
              + ", or delete "
              + MOVED
              + " to start with an empty store.");
    }
    return new H2File(dataDir);
  }

  public static Diagnosis diagnose(Config config, StateConfig state) {
    if (Backups.holdsStore(config.dataDir())) {
      return new Diagnosis(
          Diagnosis.Level.PROBLEM, Problem.describe(leftBehind(config.dataDir())), null);
    }
    try (SharedState storage = state.storage()) {
      return storage.diagnose();
    }
  }

  /** Moves the store from {@code data_dir} to {@code state}, and returns the number of rows. */
  public static long move(Config config, StateConfig state) {
    Path dataDir = config.dataDir();
    if (!Backups.holdsStore(dataDir)) {
      throw new Problem(dataDir + " holds no store, so there is nothing to move.");
    }
    long rows;
    try (Store source = Store.open(dataDir, Clock.systemUTC());
        Store target = Store.open(state.storage(), Clock.systemUTC())) {
      new Keyring(GeneratedSecret.secretOf(config)).bindTo(source);
      rows = StoreCopy.copy(source, target);
    }
    try {
      Files.move(
          dataDir.resolve(Backups.STORE_FILE),
          dataDir.resolve(MOVED),
          StandardCopyOption.REPLACE_EXISTING);
    } catch (IOException e) {
      throw new Problem(
          "The store was copied, but could not be renamed. Move " + dataDir + " aside.", e);
    }
    return rows;
  }

  /** A daemon that lacked a source or store would call people clean without having looked there. */
  private static String likeness(Config config) {
    Surroundings names = config.ownership().surroundings();
    KafkaConfig kafka = requireNonNull(config.sources().values().iterator().next().kafka());
    return Json.write(
        List.of(
            Version.number(),
            Stream.of(names.sources(), names.stores(), names.receivers(), names.webhooks())
                .map(TreeSet::new)
                .toList(),
            kafka.group(),
            kafka.topicPrefix()));
  }

  private static Problem leftBehind(Path dataDir) {
    return new Problem(
        "state is set, but "
            + dataDir
            + " holds a store. Take it along with: afterimage move-state");
  }
}
