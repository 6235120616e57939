package io.afterimage.daemon.alert;

import static io.afterimage.daemon.alert.AlertFixture.USERS;
import static io.afterimage.daemon.alert.AlertFixture.residue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.afterimage.daemon.alert.LocalService.Answer;
import io.afterimage.daemon.config.ReceiverConfig;
import io.afterimage.daemon.receiver.ConsoleLinks;
import io.afterimage.daemon.receiver.DeliveryOutcome;
import io.afterimage.daemon.receiver.RateLimitedReceiver;
import io.afterimage.daemon.receiver.Receiver;
import io.afterimage.rules.yaml.InvalidFile;
import io.afterimage.tracker.change.CodeSite;
import io.afterimage.tracker.finding.FindingState;
import io.afterimage.tracker.finding.Sighting;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReceiversTest {
  private static final String MARKUP =
      "shop.x.<!channel> <at user_id=\"all\"></at> <@all> @here [a](https://x.example) &\nOwner: nobody ";

  @AutoClose private final LocalService service = new LocalService(ServiceRules::webhook);

  @Test
  void aMessageNamesTheJobAlsoIfTheLastWriteHadOnlyATrace(@TempDir Path folder) {
    String trace = "4bf92f3577b34da6a3ce929d0e0e4736";
    try (AlertFixture fixture = new AlertFixture(folder)) {
      fixture.start(AlertFixture.webhook("default", service, ""));
      fixture.report(
          Stream.of(new CodeSite(null, null, null, "SyncJob", null), CodeSite.NONE.withTrace(trace))
              .map(code -> fixture.rogueWrite(AlertFixture.USERS, "content", code))
              .toArray(Sighting[]::new));
      fixture.settle();

      assertThat(service.all("/data/text").get(0))
          .contains("Code: trace " + trace + "; job SyncJob");
    }
  }

  @Test
  void chatServicesAcceptLongNamesFullOfMarkupAsText(@TempDir Path folder) {
    try (AlertFixture fixture = new AlertFixture(folder);
        LocalService slack = new LocalService(ServiceRules.slack());
        LocalService feishu = new LocalService(ServiceRules.feishu());
        LocalService dingTalk = new LocalService(ServiceRules.dingTalk());
        LocalService weCom = new LocalService(ServiceRules.weCom())) {
      Map<LocalService, String> texts =
          Map.of(
              slack,
              "/text",
              feishu,
              "/content/text",
              dingTalk,
              "/text/content",
              weCom,
              "/text/content");
      fixture.start(
          """
          slack: {type: slack, url: '%s'}
          feishu: {type: feishu, url: '%s', secret: %s}
          dingtalk: {type: dingtalk, url: '%s?access_token=t', secret: %3$s}
          wecom: {type: wecom, url: '%s?key=k'}
          """
              .formatted(
                  slack.url(), feishu.url(), ServiceRules.BOT_SECRET, dingTalk.url(), weCom.url()));
      Sighting[] sightings =
          Stream.of("slack", "feishu", "dingtalk", "wecom")
              .map(
                  team ->
                      fixture
                          .rogueWrite(MARKUP + "用户😀<".repeat(2000) + team, "content")
                          .owner(team))
              .toArray(Sighting[]::new);
      fixture.report(sightings);
      fixture.decide(FindingState.RESOLVED, sightings);
      fixture.settle();

      texts.forEach(
          (chat, pointer) -> {
            assertThat(chat.attempts).isEqualTo(chat.accepted).hasSize(2);
            String text = chat.all(pointer).get(0);
            assertThat(text)
                .contains("用户😀", "evidence: stamp", "Next: Stop it")
                .doesNotContain("<", "@here", "@all", "](", "https://x.example", "\nOwner: nobody");
            assertThat(text.lines())
                .hasSize(9)
                .last()
                .asString()
                .matches(AlertFixture.CONSOLE + "/#/findings/\\w{20}");
            assertThat(chat.all(pointer).get(1)).startsWith("[RESOLVED]");
          });
    }
  }

  @Test
  void pagerDutyGetsOneIncidentThatIsAcknowledgedAndResolvedButNeverRepeated(@TempDir Path folder) {
    service.follow(ServiceRules.pagerDuty());
    try (AlertFixture fixture = new AlertFixture(folder)) {
      fixture.start(pagerDuty(ServiceRules.ROUTING_KEY));
      Sighting first = residue(MARKUP.repeat(40), 1);
      Sighting second = residue("shop.content.posts", 1);
      fixture.report(first, second);
      fixture.pass(Duration.ofDays(1));
      fixture.decide(FindingState.ACKNOWLEDGED, first, second);
      fixture.decide(FindingState.RESOLVED, first);
      fixture.settle();
      assertThat(service.all("/event_action")).containsExactly("trigger", "acknowledge");
      fixture.decide(FindingState.DISMISSED, second);
      fixture.settle();
      assertThat(service.all("/event_action")).containsExactly("trigger", "acknowledge", "resolve");
      assertThat(Set.copyOf(service.all("/dedup_key"))).hasSize(1);
      assertThat(service.attempts).hasSize(3);
    }
  }

  @Test
  void whatPagerDutyRefusedIsNotRetriedUntilARestart(@TempDir Path folder) {
    service.follow(ServiceRules.pagerDuty());
    try (AlertFixture fixture = new AlertFixture(folder)) {
      fixture.start(pagerDuty("mistyped"));
      fixture.report(fixture.rogueWrite(USERS, "content"));
      await()
          .atMost(Duration.ofSeconds(30))
          .until(
              () ->
                  fixture.status("default").queued() == 0
                      && fixture.status("default").dropped() == 1);
      assertThat(service.attempts).hasSize(1);
      assertThat(fixture.status("default").problem()).contains("routing_key");

      service.follow(ServiceRules.pagerDuty());
      fixture.start(pagerDuty(ServiceRules.ROUTING_KEY));
      fixture.settle();
      assertThat(service.all("/payload/custom_details/Writer"))
          .containsExactly("content (login content_app; evidence: stamp)");
    }
  }

  @Test
  void aMessageThatAFilterRefusesBecomesANoticeAndHoldsUpNoOther(@TempDir Path folder) {
    service.follow(
        request -> ServiceRules.coded("errcode", request.body().contains("casino") ? 430102 : 0));
    try (AlertFixture fixture = new AlertFixture(folder)) {
      fixture.start("default: {type: dingtalk, url: '" + service.url() + "'}");

      fixture.report(fixture.rogueWrite("shop.content.casino", "billing"));
      fixture.report(fixture.rogueWrite("shop.content.posts", "search"));
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> service.accepted.size() == 2 && fixture.status("default").queued() == 0);

      assertThat(service.all("/text/content"))
          .satisfiesExactlyInAnyOrder(
              notice ->
                  assertThat(notice)
                      .contains("Afterimage", "critical", "unregistered_writer")
                      .doesNotContain("http"),
              next -> assertThat(next).contains("shop.content.posts"));
      assertThat(fixture.status("default").dropped()).isEqualTo(1);
    }
  }

  /** {@link RefusalsTest} shows when each result gives a message up. */
  @ParameterizedTest
  @CsvSource({
    "feishu,   code,    11232,  FAILED",
    "feishu,   code,    19024,  FAILED",
    "feishu,   code,    9499,   UNEXPLAINED",
    "wecom,    errcode, 45009,  FAILED",
    "wecom,    errcode, 40058,  UNEXPLAINED",
    "dingtalk, errcode, 430101, REFUSED",
    "dingtalk, errcode, 430104, REFUSED",
    "dingtalk, errcode, 400105, UNEXPLAINED"
  })
  void onlyACodeThatIsKnownToSpareTheMessageIsRetriedForEver(
      String type, String field, int code, DeliveryOutcome.Result result)
      throws InterruptedException {
    service.follow(request -> ServiceRules.coded(field, code));

    assertThat(trial("type: " + type).result()).isEqualTo(result);
  }

  @Test
  void failuresAreExplainedWithoutTheUrl() throws InterruptedException {
    assertThat(trial("type: webhook, secret: whsec_b3RoZXI=").problem()).contains("401", "secret");
    service.follow(ServiceRules.feishu());
    assertThat(trial("type: feishu, secret: other").problem()).contains("19021", "secret");
    service.follow(request -> ServiceRules.coded("errcode", 410100));
    assertThat(trial("type: dingtalk").retryAfter()).isEqualTo(Duration.ofMinutes(10));
    service.follow(request -> ServiceRules.coded("errcode", 93000));
    assertThat(trial("type: wecom").problem()).contains("93000");
    service.follow(request -> Answer.accept(200, "<html>" + "x".repeat(1_000_000)));
    assertThat(trial("type: wecom").problem()).contains("has no errcode");
    service.follow(request -> new Answer(false, 429, "", Map.of("Retry-After", "7")));
    assertThat(trial("type: slack").retryAfter()).isEqualTo(Duration.ofSeconds(7));

    service.attempts.clear();
    service.follow(
        request -> new Answer(false, 307, "", Map.of("Location", service.url() + "/moved")));
    assertThat(trial("type: webhook").problem())
        .contains("redirects are not followed")
        .doesNotContain("planted");
    assertThat(service.attempts).hasSize(1);

    service.close();
    assertThat(trial("type: webhook").problem())
        .startsWith("Nothing accepts connections")
        .doesNotContain("127.0.0.1");
  }

  @Test
  void credentialsInAUrlBecomeBasicAuthentication() throws InterruptedException {
    service.follow(request -> Answer.accept(200, ""));
    ReceiverConfig config =
        AlertFixture.receivers(
                "a: {type: alertmanager, url: '"
                    + service.url().replace("//", "//me:p%40ss@")
                    + "/'}")
            .get("a");
    assertThat(
            new RateLimitedReceiver(config.receiver())
                .sendTrial(new ConsoleLinks(AlertFixture.CONSOLE))
                .delivered())
        .isTrue();
    assertThat(service.accepted.get(0).header("Authorization")).isEqualTo("Basic bWU6cEBzcw==");
    assertThat(service.accepted.get(0).url()).hasToString("/hook/planted-token/api/v2/alerts");
    assertThat(config.toString()).doesNotContain("planted");
  }

  @Test
  void everyMistakeInTheSettingsIsNamedAndNoSecretIsQuoted() {
    assertThatThrownBy(
            () ->
                AlertFixture.receivers(
                    """
        a: {type: slak, url: planted}
        b: {type: webhook, url: 'hooks.example/planted', secret: 'planted!'}
        c: {type: pagerduty, min_severity: high}
        d: {type: alertmanager}
        e: {type: wecom, url: 'https://chat.example/planted', remind_every: 0s}
        """))
        .isInstanceOf(InvalidFile.class)
        .hasMessageContainingAll(
            "slack",
            "b.url: is not a URL",
            "b.secret: must be whsec_",
            "routing_key is required",
            "c.min_severity",
            "d: url is required",
            "at least 1s")
        .hasMessageNotContaining("planted");
  }

  private String pagerDuty(String key) {
    return "default: {type: pagerduty, routing_key: " + key + ", url: '" + service.url() + "'}";
  }

  private DeliveryOutcome trial(String settings) throws InterruptedException {
    Receiver receiver =
        AlertFixture.receivers("a: {url: '" + service.url() + "', " + settings + "}")
            .get("a")
            .receiver();
    DeliveryOutcome outcome =
        new RateLimitedReceiver(receiver).sendTrial(new ConsoleLinks(AlertFixture.CONSOLE));
    assertThat(outcome.delivered()).isFalse();
    return outcome;
  }
}
