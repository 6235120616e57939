package io.afterimage.scenarios;

import static io.afterimage.scenarios.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ObjectArrays;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.testservers.Engine;
import java.time.Instant;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Each sweep takes over four seconds here, and so earns a rest of over five minutes. */
@Tag("long")
class SweepPaceTest {
  @AutoClose private final ShopDeployment shop = new ShopDeployment(Engine.POSTGRESQL, 10);

  @Test
  void aNewErasureWaitsForTheRestUnlessSomebodyAsks() {
    sweepOnce("settle: 0s");
    delete(2);
    JsonNode resting = awaitRest();
    Instant restEnd = Instant.parse(resting.path("resting_until").asText());
    assertThat(restEnd).isAfter(Instant.now().plusSeconds(200));
    assertThat(Instant.parse(resting.path("verdicts_due_at").asText())).isAfter(restEnd);
    assertThat(shop.erasureOf(2).path("state").asText()).isEqualTo("verifying");
    assertThat(cli("sweep")).contains("Resting until", "Verdicts due");

    cli("sweep", "--now");
    shop.await(2, "verdict", "clean");

    delete(3);
    awaitRest();
    assertThat(cli("show", shop.erasureOf(3).path("id").asText(), "--wait")).contains("clean");
    assertThat(shop.api().get("/api/v1/sweep").json().hasNonNull("verdicts_due_at")).isFalse();
  }

  @Test
  void aNearDeadlineEndsTheRest() {
    sweepOnce("settle: 0s, deadline: {days: 1}");
    delete(2);
    shop.await(2, "verdict", "clean");
  }

  private void sweepOnce(String rules) {
    shop.fill("notes", 5000, id -> id + ", 'nothing personal'");
    shop.declare(rules, "");
    shop.deployment.configure("sweep: {rows_per_second: 1000, percent_of_time: 1}");
    shop.start();
    delete(1);
    shop.await(1, "verdict", "clean");
  }

  private void delete(int user) {
    shop.database.execute("DELETE FROM users WHERE id = " + user);
  }

  private JsonNode awaitRest() {
    return eventually()
        .until(
            () -> shop.api().get("/api/v1/sweep").json(),
            sweep -> sweep.hasNonNull("resting_until"));
  }

  @CanIgnoreReturnValue
  private String cli(String... arguments) {
    return InProcessCli.runIn(shop.deployment, ObjectArrays.concat("erasures", arguments));
  }
}
