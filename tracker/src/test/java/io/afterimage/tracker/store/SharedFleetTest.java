package io.afterimage.tracker.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.afterimage.tracker.Problem;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SharedFleetTest {
  private static final Channel<Integer> COUNT = new Channel<>("count", Integer.class);
  private static final ConditionFactory SOON = await().atMost(Duration.ofMinutes(3));

  @AutoClose private final StateDatabase database = new StateDatabase();

  @Test
  void eachTransactionSeesInMemoryAllThatCameBefore() {
    List<CompletableFuture<Store>> daemons =
        Stream.generate(
                () ->
                    CompletableFuture.supplyAsync(
                        this::countTo200, work -> new Thread(work).start()))
            .limit(3)
            .toList();
    daemons.forEach(CompletableFuture::join);
    Optional<Integer> total = daemons.get(0).join().read(sql -> Settings.get(sql, COUNT));
    assertThat(total).contains(600);
  }

  private Store countTo200() {
    Store store = open("a");
    AtomicInteger count = new AtomicInteger(store.read(sql -> Settings.get(sql, COUNT)).orElse(0));
    store.fleet().follow(COUNT, (sql, told) -> count.set(told));
    store.fleet().start();
    for (int i = 0; i < 200; i++) {
      store.update(
          transaction -> {
            Settings.tell(transaction, COUNT, count.get() + 1);
            transaction.afterCommit(count::incrementAndGet);
          });
    }
    return store;
  }

  @Test
  void nobodyHearsOfATransactionThatFailed() {
    Store teller = open("a");
    Store hearer = open("a");
    List<Integer> heard = new CopyOnWriteArrayList<>();
    hearer.fleet().follow(COUNT, (sql, told) -> heard.add(told));
    assertThatThrownBy(
            () ->
                teller.update(
                    transaction -> {
                      Settings.tell(transaction, COUNT, 1);
                      throw new IllegalStateException("refused");
                    }))
        .hasMessage("refused");
    teller.update(transaction -> Settings.tell(transaction, COUNT, 2));
    hearer.fleet().catchUp();
    assertThat(heard).containsExactly(2);
  }

  @Test
  void aDaemonThatMissedBulletinsStopsRatherThanActOnOldMemory() {
    Store teller = open("a");
    Store sleeper = open("a");
    teller.update(transaction -> Settings.tell(transaction, COUNT, 1));
    teller.update(
        transaction ->
            transaction
                .sql()
                .execute("UPDATE fleet_bulletin SET posted_at = posted_at - interval '1 hour'"));
    teller.update(((SharedFleet) teller.fleet()).bulletins()::prune);
    assertThatThrownBy(() -> sleeper.update(transaction -> {}))
        .hasMessageContaining("has missed what the others did");
    assertThat(sleeper.failure()).isDone();
  }

  @Test
  void aDutyAndANoticePassOnWhenTheirDaemonLosesItsSession() {
    Store first = open("a");
    Store second = open("a");
    first.fleet().show(COUNT, () -> Optional.of(7));
    first.fleet().start();
    second.fleet().start();
    SOON.until(() -> first.fleet().has("sweep"));
    assertThat(second.fleet().has("sweep")).isFalse();
    SOON.until(() -> second.fleet().has("other") && second.fleet().shown(COUNT).equals(List.of(7)));
    assertThat(second.fleet().has("sweep")).isFalse();

    second.update(
        transaction ->
            transaction
                .sql()
                .execute(
                    "SELECT pg_terminate_backend(session) FROM fleet_claim WHERE duty = 'sweep'"));
    SOON.until(() -> second.fleet().has("sweep") && second.fleet().shown(COUNT).isEmpty());
    assertThatThrownBy(() -> first.update(transaction -> Settings.tell(transaction, COUNT, 1)))
        .isInstanceOf(Problem.class);
    assertThat(first.fleet().has("sweep")).isFalse();
  }

  @Test
  void onlyDaemonsThatAreAlikeShareAState() {
    try (Store unused = open("a")) {
      assertThatThrownBy(() -> open("b"))
          .hasMessageContaining("Give this one the same afterimage.yml");
      assertThatThrownBy(() -> open(null)).hasMessageContaining("locked by another Afterimage");
    }
    assertThat(open("b").fleet().isShared()).isTrue();
  }

  private Store open(@Nullable String fleet) {
    return database.open(fleet, Clock.systemUTC());
  }
}
