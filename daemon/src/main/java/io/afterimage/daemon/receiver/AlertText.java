package io.afterimage.daemon.receiver;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import io.afterimage.core.Json;
import io.afterimage.daemon.receiver.AlertMessage.Group;
import io.afterimage.rules.Client;
import io.afterimage.tracker.change.CodeSite;
import io.afterimage.tracker.finding.Decision;
import io.afterimage.tracker.finding.Finding;
import io.afterimage.tracker.finding.FindingKind;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** A message in words, for somebody who has just been woken. */
final class AlertText {
  private static final int NAMES_SHOWN = 12;
  private static final int PLACES_SHOWN = 8;
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss 'UTC'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private AlertText() {}

  /** What happened, in one line. */
  static String headline(AlertMessage message) {
    if (message.isTrial()) {
      return "This is a trial from Afterimage. Nothing is wrong.";
    }
    Group first = message.groups().get(0);
    if (message.total() == 1) {
      return first.latest().summary();
    }
    String place = message.places() == 1 ? first.place() : number(message.places()) + " places";
    return pluralHeadline(message, message.total(), place);
  }

  static String headline(AlertMessage message, Group group) {
    return group.findings() == 1
        ? group.latest().summary()
        : pluralHeadline(message, group.findings(), group.place());
  }

  /** The headline after the state or severity. */
  static String title(AlertMessage message) {
    String label =
        switch (message.type()) {
          case OPENED -> message.isTrial() ? "TRIAL" : message.severity().name();
          case REMINDER -> "STILL OPEN";
          case ACKNOWLEDGED, RESOLVED -> message.type().name();
        };
    return "[" + label + "] Afterimage: " + headline(message);
  }

  /** The facts by their labels, most needed first. */
  static Map<String, String> facts(AlertMessage message) {
    return message.isTrial() ? Map.of() : facts(message, message.groups(), message.places());
  }

  static Map<String, String> facts(AlertMessage message, List<Group> groups, int places) {
    List<Finding> latest = groups.stream().map(Group::latest).toList();
    Finding example = latest.get(0);
    Map<String, String> facts = new LinkedHashMap<>();
    writer(example).ifPresent(who -> facts.put("Writer", who));
    if (!example.clients().isEmpty()) {
      List<String> clients = Lists.transform(Lists.reverse(example.clients()), Client::describe);
      facts.put("Client", shortList(clients) + " (a name is claimed, not proven)");
    }
    facts.put("Where", where(groups, places));
    if (!example.code().isEmpty()) {
      List<String> sites = Lists.transform(Lists.reverse(example.code()), CodeSite::describe);
      facts.put("Code", String.join("; ", sites));
    }
    List<String> owners =
        latest.stream().map(Finding::owner).filter(Objects::nonNull).distinct().toList();
    facts.put("Owner", owners.isEmpty() ? "none declared" : shortList(owners));
    Instant first = Collections.min(Lists.transform(groups, Group::firstSeen));
    Instant last = Collections.max(Lists.transform(latest, Finding::lastSeen));
    boolean single = places == 1 && groups.get(0).findings() == 1;
    facts.put("Seen", "first " + TIME.format(first) + ", last " + TIME.format(last));
    long findings = places == 1 ? groups.get(0).findings() : message.total();
    facts.put("Count", single ? number(example.count()) : number(findings) + " findings");
    if (single && example.erasure() != null) {
      facts.put("Erasure", example.erasure());
    }
    if (!single) {
      facts.put("For example", example.summary());
    }
    Decision decision = example.decision();
    if (message.type() != AlertMessage.Type.RESOLVED) {
      facts.put("Next", example.fix());
    } else if (decision != null) {
      facts.put(
          "Ended", Json.word(example.state()) + " by " + decision.by() + ": " + decision.reason());
    }
    if (single && example.firstPosition() != null) {
      Optional.ofNullable(example.positions()).ifPresent(span -> facts.put("Log position", span));
      Optional.ofNullable(example.transactions()).ifPresent(span -> facts.put("Transaction", span));
    }
    return facts;
  }

  private static String pluralHeadline(AlertMessage message, long findings, String place) {
    String kind = Json.word(message.kind()).replace('_', ' ');
    String by = message.kind() == FindingKind.EXCESS_PRIVILEGE ? ", held by " : ", written by ";
    String writer = message.writer() == null ? "" : by + message.writer();
    return "%s %s findings in %s%s.".formatted(number(findings), kind, place, writer);
  }

  private static Optional<String> writer(Finding finding) {
    if (finding.writer() == null && finding.evidence() == null) {
      return Optional.empty();
    }
    List<String> proof = new ArrayList<>();
    if (!finding.logins().isEmpty()) {
      proof.add("login " + shortList(finding.logins()));
    }
    if (finding.evidence() != null) {
      proof.add("evidence: " + Json.word(finding.evidence()));
    }
    String unknown =
        finding.candidates().isEmpty()
            ? "unknown"
            : "unknown, may be " + shortList(finding.candidates());
    return Optional.of(
        requireNonNullElse(finding.writer(), unknown)
            + (proof.isEmpty() ? "" : " (" + String.join("; ", proof) + ")"));
  }

  private static String where(List<Group> groups, int places) {
    return groups.stream()
            .limit(PLACES_SHOWN)
            .map(group -> place(group, places > 1))
            .collect(joining("; "))
        + more(places - PLACES_SHOWN);
  }

  private static String place(Group group, boolean amongOthers) {
    Finding latest = group.latest();
    List<String> parts = new ArrayList<>();
    if (!latest.operations().isEmpty()) {
      parts.add(latest.operations().stream().map(Json::word).collect(joining(", ")));
    }
    if (!latest.columns().isEmpty()) {
      parts.add(shortList(latest.columns()));
    }
    return group.place()
        + (parts.isEmpty() ? "" : " (" + String.join(" of ", parts) + ")")
        + (amongOthers && group.findings() > 1 ? " x" + number(group.findings()) : "");
  }

  private static String shortList(List<String> names) {
    return names.stream().limit(NAMES_SHOWN).collect(joining(", "))
        + more(names.size() - NAMES_SHOWN);
  }

  private static String more(int left) {
    return left > 0 ? " and " + number(left) + " more" : "";
  }

  private static String number(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }
}
