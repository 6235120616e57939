package io.afterimage.detector.file;

import com.google.common.collect.Maps;
import io.afterimage.core.Json;
import io.afterimage.core.Problem;
import io.afterimage.core.Rejection;
import io.afterimage.core.job.Job;
import io.afterimage.core.job.JobContext;
import io.afterimage.core.state.Keyring;
import io.afterimage.core.state.SettingTable;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.core.state.Transaction;
import io.afterimage.detector.store.FileBasedStore;
import io.afterimage.detector.store.Store;
import io.afterimage.detector.store.StoreConfig;
import io.afterimage.detector.store.Volume;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jdbi.v3.core.Handle;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Remembers the volumes that each store's files have been on, since one that is not mounted looks
 * like a folder that was emptied. As a job, it learns them while no sweep runs. For any thread.
 */
public final class KnownVolumes implements Job {
  private static final Logger LOG = LoggerFactory.getLogger(KnownVolumes.class);

  /** By mount point. Stored encrypted, since a path may be personal. */
  private record Known(String root, Map<String, Volume> volumes) {
    Known with(Map<String, Volume> mounted) {
      Map<String, Volume> all = new TreeMap<>(volumes);
      mounted.forEach(
          (point, now) -> all.merge(point, now, (was, is) -> is.standsInFor(was) ? was : is));
      return new Known(root, all);
    }
  }

  private final StateDatabase state;
  private final Keyring keyring;
  private final Map<String, StoreConfig> stores;

  public KnownVolumes(StateDatabase state, Keyring keyring, Map<String, StoreConfig> stores) {
    this.state = state;
    this.keyring = keyring;
    this.stores = stores;
  }

  @Override
  public boolean run(JobContext context) {
    for (StoreConfig config : stores.values()) {
      try (Store store = config.open()) {
        store.byKind(entries -> Map.of(), this::learnMounted);
      } catch (Problem e) {
        LOG.debug("A store's volumes could not be listed. A sweep will say why", e);
      }
    }
    return false;
  }

  /** The volumes that the store has had and does not have now, unless they are ignored. */
  List<Volume> missingFrom(FileBasedStore store) {
    Map<String, Volume> mounted = learnMounted(store);
    return state.read(sql -> known(sql, store)).volumes.values().stream()
        .filter(was -> was.holdsRoot() || !store.settings().ignores(was.point()))
        .filter(
            was ->
                Optional.ofNullable(mounted.get(was.point()))
                    .map(now -> now.standsInFor(was))
                    .orElse(true))
        .toList();
  }

  /** Takes the volumes that are missing now for gone. The next look learns the others again. */
  public void forget(Transaction transaction, String store) {
    if (!stores.containsKey(store)) {
      throw Rejection.notFound("No store has this name. See: afterimage erasures sweep");
    }
    SettingTable.put(transaction, settingOf(store), "");
  }

  /** Remembers the volumes that are mounted now, and returns them by mount point. */
  private Map<String, Volume> learnMounted(FileBasedStore store) {
    Map<String, Volume> mounted = Maps.uniqueIndex(store.volumes(), Volume::point);
    Known before = state.read(sql -> known(sql, store));
    if (!before.with(mounted).equals(before)) {
      state.update(
          transaction -> {
            String json = Json.write(known(transaction.sql(), store).with(mounted));
            SettingTable.put(transaction, settingOf(store.name()), keyring.encrypt(json));
          });
    }
    return mounted;
  }

  /** Nothing is known of a store that has been given another root. */
  private Known known(Handle sql, FileBasedStore store) {
    String root = store.settings().root();
    return SettingTable.get(sql, settingOf(store.name()))
        .filter(text -> !text.isEmpty())
        .map(text -> Json.read(keyring.decrypt(text), Known.class))
        .filter(known -> known.root.equals(root))
        .orElse(new Known(root, Map.of()));
  }

  private static String settingOf(String store) {
    return "volumes " + store;
  }
}
