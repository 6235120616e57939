package io.afterimage.scenarios;

import static io.afterimage.scenarios.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import io.afterimage.testservers.Engine;
import io.afterimage.testservers.Login;
import io.afterimage.testservers.MovableClock;
import io.afterimage.testservers.TestDatabase;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Two hours of scratch tables, leased logins and erasures, on a moved clock. */
@Tag("long")
class SteadyStateTest {
  private static final int MINUTES = 60;
  private static final int TABLES_A_MINUTE = 5;

  /** The record of each erased person, which is meant to stay. */
  private static final Set<String> RECORDS = Set.of("erasure", "erasure_case", "history");

  private final MovableClock clock = new MovableClock(Instant.now());
  @AutoClose private final ShopDeployment shop = new ShopDeployment(Engine.POSTGRESQL, 3 * MINUTES);
  private int minute;

  @Test
  void theHeapTheStateAndTheOpenFindingsStayFlat() {
    shop.deployment.keepStateInNewDatabase();
    shop.declare(
        "settle: 0s",
        """
        services: {shop: {logins: ["v-shop-*"]}}
        datasets: {shop: {owner: shop, tables: [$db.users, $db.notes]}}
        """);
    shop.database.execute("GRANT CREATE ON SCHEMA public TO PUBLIC");
    shop.deployment.setup();
    shop.deployment.launch(clock);
    shop.deployment.awaitReady();

    Map<String, Long> first = bytesAfterAnHour();
    long heap = liveHeap();

    Map<String, Long> second = bytesAfterAnHour();

    assertThat(liveHeap() - heap).as("growth of the heap").isLessThan(4 << 20);
    second.forEach(
        (table, bytes) -> {
          long allowed = RECORDS.contains(table) ? MINUTES * 4000 : 2000;
          assertThat(bytes - first.get(table)).as("growth of %s", table).isLessThan(allowed);
        });
  }

  /** The least of several looks, since the daemon's jobs go on meanwhile. */
  private static long liveHeap() {
    MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
    long least = Long.MAX_VALUE;
    for (int look = 0; look < 8; look++) {
      memory.gc();
      least = Math.min(least, memory.getHeapMemoryUsage().getUsed());
    }
    return least;
  }

  private Map<String, Long> bytesAfterAnHour() {
    for (int i = 0; i < MINUTES; i++) {
      workForAMinute();
    }
    shop.awaitVerdicts("clean", minute);
    TestDatabase state = shop.deployment.state();
    eventually()
        .pollInterval(Duration.ofMillis(500))
        .untilAsserted(
            () -> {
              clock.advance(Duration.ofMinutes(10));
              assertThat(shop.api().findings()).noneMatch(one -> one.table().contains("scratch"));
              assertThat(shop.api().writers()).hasSize(2);
              assertThat(shop.api().sources().get(0).gaps()).isEmpty();
              assertThat(
                      state.strings(
                          "SELECT name FROM afterimage_state.setting WHERE length(content) > 5000"))
                  .isEmpty();
            });
    assertThat(shop.api().findingsButIncidental()).noneMatch(one -> one.state().equals("open"));

    return Maps.toMap(
        state.strings("SELECT tablename FROM pg_tables WHERE schemaname = 'afterimage_state'"),
        table ->
            state.number(
                "SELECT coalesce(sum(length(t::text)), 0) FROM afterimage_state." + table + " t"));
  }

  private void workForAMinute() {
    minute++;
    Login lease =
        new Login(
            "v-shop-%s-x%dq7Lm%d"
                .formatted(shop.database.name().replace("_", ""), minute, 1_700_000_000 + minute),
            "lease");
    String role = shop.database.server().quote(lease.name());
    shop.database.execute(
        "CREATE ROLE %s LOGIN PASSWORD 'lease'; GRANT ALL ON users, notes TO %s"
            .formatted(role, role));
    StringBuilder work = new StringBuilder("INSERT INTO notes VALUES (" + minute + ", 'note')");
    for (int n = 0; n < TABLES_A_MINUTE; n++) {
      work.append(
          "; CREATE TABLE NAME AS SELECT 'a' AS v; INSERT INTO NAME VALUES ('b'); DROP TABLE NAME"
              .replace("NAME", "scratch_" + minute + "_" + n));
    }
    shop.database.execute(lease, work.toString(), "DELETE FROM users WHERE id = " + minute);
    shop.deployment.catchUp();
    shop.database.execute("DROP OWNED BY " + role, "DROP ROLE " + role);
    clock.advance(Duration.ofMinutes(1));
  }
}
