package io.afterimage.scenarios;

import static io.afterimage.scenarios.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;

/** Where an erased person is reported, as {@code kind table.column}. */
final class FoundPlaces {
  private FoundPlaces() {}

  static void awaitFound(TestApiClient api, String key, String... places) {
    eventually()
        .untilAsserted(
            () -> {
              assertThat(api.erasures("key=" + key)).hasSize(1);
              String id = api.erasures("key=" + key).get(0).id();
              assertThat(api.findings("state=open", "erasure=" + id))
                  .flatMap(finding -> placesOf(finding).toList())
                  .containsExactlyInAnyOrder(places);
            });
  }

  private static Stream<String> placesOf(TestApiClient.FindingItem finding) {
    String table = finding.table().replace("main.public.", "");
    return finding.columns().stream().map(column -> finding.kind() + " " + table + "." + column);
  }
}
