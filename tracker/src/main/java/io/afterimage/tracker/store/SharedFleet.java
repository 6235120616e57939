package io.afterimage.tracker.store;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import io.afterimage.tracker.Json;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jdbi.v3.core.Handle;

/** One daemon's part in a fleet whose store is in PostgreSQL. */
final class SharedFleet implements Fleet {
  private static final long TICK_MILLIS = 100;
  private static final int TICKS_A_NOTICE = 5;
  private static final int TICKS_A_SIGN_OF_LIFE = 50;
  private static final int TICKS_A_PRUNING = 600;

  private final Store store;
  private final Bulletins bulletins;
  private final Noticeboard board;
  private final Set<String> wanted = ConcurrentHashMap.newKeySet();
  private final Set<String> held = ConcurrentHashMap.newKeySet();
  private final Map<String, Supplier<? extends Optional<?>>> showing = new ConcurrentHashMap<>();
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(work -> new Store.UrgentThread(work, "fleet"));
  private volatile Notices others = new Notices(ArrayListMultimap.create());
  private long ticks;

  /** Each channel is parsed once, when it is first asked for. */
  private record Notices(ListMultimap<String, String> texts, Map<String, List<?>> parsed) {
    Notices(ListMultimap<String, String> texts) {
      this(texts, new ConcurrentHashMap<>());
    }

    <T> List<T> of(Channel<T> channel) {
      return Lists.transform(
          parsed.computeIfAbsent(
              channel.name(),
              name ->
                  texts.get(name).stream()
                      .filter(text -> !text.isEmpty())
                      .map(text -> Json.read(text, channel.type()))
                      .toList()),
          channel.type()::cast);
    }
  }

  SharedFleet(Store store, Handle writing) {
    this.store = store;
    bulletins = new Bulletins(writing);
    board = new Noticeboard(writing);
  }

  Bulletins bulletins() {
    return bulletins;
  }

  @Override
  public void start() {
    // The server ends the session of a daemon that hangs, and with it its claims.
    store.outsideTransaction(writing -> writing.execute("SET idle_session_timeout = '30s'"));
    var unused = timer.scheduleWithFixedDelay(this::tick, 0, TICK_MILLIS, TimeUnit.MILLISECONDS);
  }

  @Override
  public <T> void follow(Channel<T> channel, BiConsumer<Handle, T> follower) {
    bulletins.follow(channel, follower);
  }

  @Override
  public void catchUp() {
    if (store.read(bulletins::anyUnheard)) {
      store.outsideTransaction(store::hear);
    }
  }

  @Override
  public boolean has(String duty) {
    wanted.add(duty);
    return held.contains(duty) && !store.failure().isDone();
  }

  @Override
  public <T> void show(Channel<T> channel, Supplier<Optional<T>> value) {
    showing.put(channel.name(), value);
  }

  @Override
  public <T> List<T> shown(Channel<T> channel) {
    return others.of(channel);
  }

  @Override
  public boolean isShared() {
    return true;
  }

  private void tick() {
    try {
      if (ticks % TICKS_A_NOTICE == 0) {
        exchange();
      } else {
        catchUp();
      }
      if (ticks % TICKS_A_SIGN_OF_LIFE == 0) {
        store.outsideTransaction(store::hear);
      }
      if (++ticks % TICKS_A_PRUNING == 0 && has("pruning of bulletins")) {
        store.update(bulletins::prune);
      }
    } catch (RuntimeException | Error e) {
      if (!timer.isShutdown()) {
        store.fail(e);
      }
    }
  }

  private void exchange() {
    Map<String, String> mine =
        Map.copyOf(Maps.transformValues(showing, value -> value.get().map(Json::write).orElse("")));
    Set<String> open = Set.copyOf(Sets.difference(wanted, held));
    List<String> taken = open.isEmpty() ? List.of() : store.read(sql -> board.claim(sql, open));
    ListMultimap<String, String> texts =
        store.read(
            sql -> {
              mine.forEach((channel, text) -> board.show(sql, channel, text));
              return board.others(sql);
            });
    // First, so that nobody acts on a notice, or takes up a duty, with an older memory.
    catchUp();
    if (!texts.equals(others.texts())) {
      others = new Notices(texts);
    }
    held.addAll(taken);
  }

  void stop() {
    timer.shutdown();
    Uninterruptibles.awaitTerminationUninterruptibly(timer);
  }
}
