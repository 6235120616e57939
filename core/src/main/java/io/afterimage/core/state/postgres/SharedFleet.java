package io.afterimage.core.state.postgres;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.afterimage.core.Json;
import io.afterimage.core.job.JobContext;
import io.afterimage.core.job.Schedule;
import io.afterimage.core.state.Channel;
import io.afterimage.core.state.Fleet;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.core.state.Transaction;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jdbi.v3.core.Handle;

/** One daemon's part in a fleet whose state is in PostgreSQL. */
final class SharedFleet implements Fleet {
  private static final Duration TICK = Duration.ofMillis(100);
  private static final int TICKS_PER_STATUS = 5;
  private static final int TICKS_PER_KEEPALIVE = 50;
  private static final int TICKS_PER_PRUNING = 600;

  private final StateDatabase state;
  private final FleetChangeLog changeLog;
  private final FleetLeaseTable leases;
  private final Set<String> wanted = ConcurrentHashMap.newKeySet();
  private final Set<String> held = ConcurrentHashMap.newKeySet();
  private final Map<String, Supplier<? extends Optional<?>>> showing = new ConcurrentHashMap<>();
  private final AtomicLong changesApplied = new AtomicLong();
  private volatile Statuses others = new Statuses(ArrayListMultimap.create());
  private long ticks;

  /** Each channel is parsed once, when it is first asked for. */
  private record Statuses(ListMultimap<String, String> texts, Map<String, List<?>> parsed) {
    Statuses(ListMultimap<String, String> texts) {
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

  SharedFleet(StateDatabase state, Handle writing) {
    this.state = state;
    changeLog = new FleetChangeLog(writing);
    leases = FleetLeaseTable.join(writing);
  }

  @Override
  public void begin(Transaction transaction) {
    changeLog.takeWriteLock(transaction.sql());
    applyChanges(transaction.sql());
  }

  @Override
  public void end(Transaction transaction) {
    changeLog.publish(transaction);
  }

  @Override
  public long changesApplied() {
    return changesApplied.get();
  }

  /** Memory that cannot follow the other daemons must not be used. */
  private void applyChanges(Handle writing) {
    try {
      if (changeLog.apply(writing)) {
        changesApplied.incrementAndGet();
      }
    } catch (RuntimeException e) {
      throw state.fail(e);
    }
  }

  @Override
  public void start() {
    // The server ends the session of a daemon that hangs, and with it its claims.
    state.outsideTransaction(writing -> writing.execute("SET idle_session_timeout = '30s'"));
    state.jobs().add("exchange with the fleet", Schedule.every(TICK), this::tick).start();
  }

  @Override
  public <T> void subscribe(Channel<T> channel, BiConsumer<Handle, T> subscriber) {
    changeLog.subscribe(channel, subscriber);
  }

  @Override
  public void catchUp() {
    if (state.read(changeLog::anyUnapplied)) {
      state.outsideTransaction(this::applyChanges);
    }
  }

  @Override
  public boolean holdsDuty(String duty) {
    wanted.add(duty);
    return held.contains(duty) && !state.failure().isDone();
  }

  @Override
  public <T> void showStatus(Channel<T> channel, Supplier<Optional<T>> value) {
    showing.put(channel.name(), value);
  }

  @Override
  public <T> List<T> othersStatus(Channel<T> channel) {
    return others.of(channel);
  }

  @Override
  public boolean isShared() {
    return true;
  }

  /** A daemon that cannot keep up with the others must stop, so a failure is not retried. */
  private boolean tick(JobContext context) {
    StateDatabase.readDirectly();
    try {
      if (ticks % TICKS_PER_STATUS == 0) {
        exchange();
      } else {
        catchUp();
      }
      if (ticks % TICKS_PER_KEEPALIVE == 0) {
        state.outsideTransaction(this::applyChanges);
      }
      if (++ticks % TICKS_PER_PRUNING == 0 && holdsDuty("pruning of the change log")) {
        state.update(FleetChangeLog::prune);
      }
    } catch (RuntimeException | Error e) {
      context.checkStopped();
      state.fail(e);
    }
    return false;
  }

  private void exchange() {
    Map<String, String> mine =
        Map.copyOf(Maps.transformValues(showing, value -> value.get().map(Json::write).orElse("")));
    Set<String> open = Set.copyOf(Sets.difference(wanted, held));
    List<String> taken = open.isEmpty() ? List.of() : state.read(sql -> leases.claim(sql, open));
    ListMultimap<String, String> texts = state.read(sql -> leases.exchangeStatus(sql, mine));
    // First, so that nobody acts on a status, or takes up a duty, with an older memory.
    catchUp();
    if (!texts.equals(others.texts())) {
      others = new Statuses(texts);
    }
    held.addAll(taken);
  }
}
