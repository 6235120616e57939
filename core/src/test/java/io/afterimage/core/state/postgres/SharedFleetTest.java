package io.afterimage.core.state.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.afterimage.core.Problem;
import io.afterimage.core.state.Channel;
import io.afterimage.core.state.PostgresStateHome;
import io.afterimage.core.state.SettingTable;
import io.afterimage.core.state.StateDatabase;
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

  @AutoClose private final PostgresStateHome database = new PostgresStateHome();

  @Test
  void eachTransactionSeesInMemoryAllThatCameBefore() {
    List<CompletableFuture<StateDatabase>> daemons =
        Stream.generate(
                () ->
                    CompletableFuture.supplyAsync(
                        this::countTo200, work -> new Thread(work).start()))
            .limit(3)
            .toList();
    daemons.forEach(CompletableFuture::join);
    Optional<Integer> total = daemons.get(0).join().read(sql -> SettingTable.get(sql, COUNT));
    assertThat(total).contains(600);
  }

  private StateDatabase countTo200() {
    StateDatabase state = open("a");
    AtomicInteger count =
        new AtomicInteger(state.read(sql -> SettingTable.get(sql, COUNT)).orElse(0));
    state.fleet().subscribe(COUNT, (sql, published) -> count.set(published));
    state.fleet().start();
    for (int i = 0; i < 200; i++) {
      state.update(
          transaction -> {
            SettingTable.publish(transaction, COUNT, count.get() + 1);
            transaction.afterCommit(count::incrementAndGet);
          });
    }
    return state;
  }

  @Test
  void nobodyHearsOfATransactionThatFailed() {
    StateDatabase teller = open("a");
    StateDatabase receiver = open("a");
    List<Integer> received = new CopyOnWriteArrayList<>();
    receiver.fleet().subscribe(COUNT, (sql, published) -> received.add(published));
    assertThatThrownBy(
            () ->
                teller.update(
                    transaction -> {
                      SettingTable.publish(transaction, COUNT, 1);
                      throw new IllegalStateException("refused");
                    }))
        .hasMessage("refused");
    teller.update(transaction -> SettingTable.publish(transaction, COUNT, 2));
    receiver.fleet().catchUp();
    assertThat(received).containsExactly(2);
  }

  @Test
  void aDaemonThatMissedBulletinsStopsRatherThanActOnOldMemory() {
    StateDatabase teller = open("a");
    StateDatabase sleeper = open("a");
    teller.update(transaction -> SettingTable.publish(transaction, COUNT, 1));
    teller.update(
        transaction ->
            transaction
                .sql()
                .execute("UPDATE fleet_bulletin SET posted_at = posted_at - interval '1 hour'"));
    teller.update(FleetChangeLog::prune);
    assertThatThrownBy(() -> sleeper.update(transaction -> {}))
        .hasMessageContaining("has missed what the others did");
    assertThat(sleeper.failure()).isDone();
  }

  @Test
  void aDutyAndANoticePassOnWhenTheirDaemonLosesItsSession() {
    StateDatabase first = open("a");
    StateDatabase second = open("a");
    first.fleet().showStatus(COUNT, () -> Optional.of(7));
    first.fleet().start();
    second.fleet().start();
    SOON.until(() -> first.fleet().holdsDuty("sweep"));
    assertThat(second.fleet().holdsDuty("sweep")).isFalse();
    SOON.until(
        () ->
            second.fleet().holdsDuty("other")
                && second.fleet().othersStatus(COUNT).equals(List.of(7)));
    assertThat(second.fleet().holdsDuty("sweep")).isFalse();

    second.update(
        transaction ->
            transaction
                .sql()
                .execute(
                    "SELECT pg_terminate_backend(session) FROM fleet_claim WHERE duty = 'sweep'"));
    SOON.until(
        () -> second.fleet().holdsDuty("sweep") && second.fleet().othersStatus(COUNT).isEmpty());
    assertThatThrownBy(
            () -> first.update(transaction -> SettingTable.publish(transaction, COUNT, 1)))
        .isInstanceOf(Problem.class);
    assertThat(first.fleet().holdsDuty("sweep")).isFalse();
  }

  @Test
  void onlyDaemonsThatAreAlikeShareAState() {
    try (StateDatabase unused = open("a")) {
      assertThatThrownBy(() -> open("b"))
          .hasMessageContaining("Give this one the same afterimage.yml");
      assertThatThrownBy(() -> open(null)).hasMessageContaining("locked by another Afterimage");
    }
    assertThat(open("b").fleet().isShared()).isTrue();
  }

  private StateDatabase open(@Nullable String fleet) {
    return database.open(fleet, Clock.systemUTC());
  }
}
