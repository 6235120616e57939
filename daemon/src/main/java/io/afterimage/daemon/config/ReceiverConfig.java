package io.afterimage.daemon.config;

import io.afterimage.core.Secret;
import io.afterimage.daemon.receiver.Alertmanager;
import io.afterimage.daemon.receiver.DingTalk;
import io.afterimage.daemon.receiver.Feishu;
import io.afterimage.daemon.receiver.PagerDuty;
import io.afterimage.daemon.receiver.Receiver;
import io.afterimage.daemon.receiver.ReceiverEndpoint;
import io.afterimage.daemon.receiver.Slack;
import io.afterimage.daemon.receiver.WeCom;
import io.afterimage.daemon.receiver.Webhook;
import io.afterimage.rules.yaml.YamlValue;
import io.afterimage.tracker.finding.Severity;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A receiver as the operator configured it.
 *
 * @param remindEvery also the longest that a new finding waits to be announced
 */
public record ReceiverConfig(
    String name, Type type, Severity minSeverity, Duration remindEvery, Receiver receiver) {
  /** The receiver of findings that have no owner, or whose owner has no receiver. */
  public static final String DEFAULT = "default";

  private static final Duration USUAL_REMINDER = Duration.ofHours(4);

  /** The services that can receive. */
  public enum Type {
    WEBHOOK,
    KAFKA,
    ALERTMANAGER,
    PAGERDUTY,
    SLACK,
    FEISHU,
    DINGTALK,
    WECOM,
    EMAIL
  }

  /** {@code root} is the whole file, whose {@code kafka} section a receiver may use. */
  public static Optional<ReceiverConfig> read(YamlValue root, YamlValue entry) {
    Severity minSeverity =
        entry.get("min_severity").choice(Severity.class).orElse(Severity.CRITICAL);
    Optional<Type> given = entry.get("type").required().choice(Type.class);
    if (given.isEmpty()) {
      entry.ignoreOtherKeys();
      return Optional.empty();
    }
    Type type = given.get();
    Duration remindEvery = remindEvery(entry, type);
    return receiver(root, entry, type)
        .map(receiver -> new ReceiverConfig(entry.key(), type, minSeverity, remindEvery, receiver));
  }

  /** Empty unless this receiver can take tasks. */
  public Optional<Webhook> webhook() {
    return receiver instanceof Webhook webhook ? Optional.of(webhook) : Optional.empty();
  }

  private static Duration remindEvery(YamlValue entry, Type type) {
    if (type == Type.ALERTMANAGER || type == Type.PAGERDUTY) {
      // These do their own reminding.
      return type == Type.ALERTMANAGER ? Alertmanager.REFRESH : USUAL_REMINDER;
    }
    return entry.get("remind_every").atLeastOneSecond().orElse(USUAL_REMINDER);
  }

  private static Optional<Receiver> receiver(YamlValue root, YamlValue entry, Type type) {
    return switch (type) {
      case WEBHOOK -> {
        byte[] key = webhookKey(entry).orElse(null);
        yield url(entry, true).map(url -> new Webhook(url, key));
      }
      case KAFKA -> {
        byte[] key = webhookKey(entry).orElse(null);
        yield KafkaSection.topic(root, entry).map(topic -> new Webhook(topic, key));
      }
      case ALERTMANAGER -> {
        YamlValue urls = entry.get("urls");
        List<ReceiverEndpoint> replicas =
            new ArrayList<>(urls.list(url -> url.text().flatMap(text -> endpoint(url, text))));
        url(entry, urls.isEmptyList()).ifPresent(replicas::add);
        yield Optional.of(new Alertmanager(replicas));
      }
      case PAGERDUTY -> {
        ReceiverEndpoint url = url(entry, false).orElse(PagerDuty.USUAL_ENDPOINT);
        yield SecretReader.required(entry, "routing_key").map(key -> new PagerDuty(url, key));
      }
      case EMAIL -> EmailSection.read(entry);
      case SLACK -> url(entry, true).map(Slack::new);
      case WECOM -> url(entry, true).map(WeCom::new);
      case FEISHU, DINGTALK -> {
        Secret secret = SecretReader.read(entry, "secret").orElse(null);
        yield url(entry, true)
            .map(url -> type == Type.FEISHU ? new Feishu(url, secret) : new DingTalk(url, secret));
      }
    };
  }

  private static Optional<byte[]> webhookKey(YamlValue entry) {
    String wrong =
        "must be whsec_ followed by base64; make one with: echo whsec_$(openssl rand -base64 32)";
    return SecretReader.read(entry, "secret")
        .flatMap(
            secret ->
                Webhook.keyOf(secret.value().strip()).or(() -> entry.get("secret").refuse(wrong)));
  }

  /** Reads {@code url} or {@code url_file}. */
  private static Optional<ReceiverEndpoint> url(YamlValue entry, boolean required) {
    return (required ? SecretReader.required(entry, "url") : SecretReader.read(entry, "url"))
        .flatMap(url -> endpoint(entry.get("url"), url.value()));
  }

  private static Optional<ReceiverEndpoint> endpoint(YamlValue place, String url) {
    String wrong =
        "is not a URL such as https://host/path; percent-encode spaces, and use no _ in the host name";
    return ConfigValues.postUrl(url).map(ReceiverEndpoint::new).or(() -> place.refuse(wrong));
  }
}
