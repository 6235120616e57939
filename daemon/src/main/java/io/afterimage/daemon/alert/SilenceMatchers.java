package io.afterimage.daemon.alert;

import static io.afterimage.core.Rejection.invalid;

import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Multimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import io.afterimage.rules.NamePattern;
import io.afterimage.rules.Ownership;
import io.afterimage.tracker.finding.Finding;
import io.afterimage.tracker.finding.FindingKind;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which findings a {@link Silence} is about: those that fit every part that is given. */
public record SilenceMatchers(
    @Nullable FindingKind kind,
    @Nullable String table,
    @Nullable String writer,
    @Nullable String owner) {

  /** From what somebody has typed. */
  public static SilenceMatchers parse(
      @Nullable FindingKind kind,
      @Nullable String table,
      @Nullable String writer,
      @Nullable String owner) {
    if (kind == null && table == null && writer == null && owner == null) {
      throw invalid(
          "Give a kind, table, writer or owner to silence; the table * silences everything.");
    }
    return new SilenceMatchers(
        kind,
        table == null ? null : SilenceFields.text("table", table),
        writer == null ? null : SilenceFields.text("writer", writer),
        owner == null ? null : SilenceFields.text("owner", owner));
  }

  boolean matches(Finding finding) {
    return matches(finding.kind(), finding.writer(), finding.table(), finding.owner());
  }

  boolean matches(
      FindingKind sort, @Nullable String who, String place, @Nullable String placeOwner) {
    return (kind == null || kind == sort)
        && (writer == null || (who != null && new NamePattern(writer).matchesInCase(who)))
        && (owner == null || owner.equals(placeOwner))
        && (table == null || new NamePattern(table).matches(place));
  }

  /** The letter case of a table makes no difference to what is matched. */
  boolean isSameAs(SilenceMatchers other) {
    return kind == other.kind
        && Objects.equals(writer, other.writer)
        && Objects.equals(owner, other.owner)
        && Objects.toString(table, "").equalsIgnoreCase(Objects.toString(other.table, ""));
  }

  /**
   * Refuses a silence that would be in force and match no finding.
   *
   * @param sites the names of the sources and stores
   * @param places those that have open findings, whether or not they are still configured
   * @param recent open findings, which show the names that logins go by
   */
  void requireNamesIn(
      Ownership ownership, Set<String> sites, Set<String> places, List<Finding> recent) {
    Set<String> services = ownership.services().keySet();
    if (writer != null && !services.contains(writer)) {
      requireNoOtherNameOf(writer, ownership, recent);
    }
    if (owner != null && !services.contains(owner)) {
      throw invalid("No service has that name. Give an owner as the ownership file spells it.");
    }
    // A failed task is about a service, and a restore about Afterimage's own state.
    Set<String> others = kind == FindingKind.TASK_FAILED ? services : Set.of("state");
    if (table != null
        && !Iterables.any(Iterables.concat(sites, places, others), new NamePattern(table)::matches)
        && sites.stream().noneMatch(site -> mayNameTableOf(site, table))) {
      throw invalid(
          "No table or store has such a name. Give it as findings show it, source.schema.table, or begin it with *.");
    }
  }

  private static void requireNoOtherNameOf(
      String writer, Ownership ownership, List<Finding> recent) {
    Multimap<String, String> loginsByName = LinkedHashMultimap.create();
    ownership.services().forEach((name, service) -> loginsByName.putAll(name, service.logins()));
    ownership.servicesOf(writer, List.of()).forEach(one -> loginsByName.put(one.name(), writer));
    for (Finding finding : recent) {
      if (finding.writer() != null) {
        loginsByName.putAll(finding.writer(), finding.logins());
      }
    }
    NamePattern given = new NamePattern(writer);
    Set<String> names = Sets.union(ownership.services().keySet(), loginsByName.keySet());
    Set<String> meant =
        Sets.union(
            Sets.filter(names, given::matches),
            Multimaps.filterValues(loginsByName, given::matches).keySet());
    if (!meant.isEmpty() && names.stream().noneMatch(given::matchesInCase)) {
      throw invalid(
          "Findings show that writer under another name or spelling, so give "
              + String.join(" or ", meant)
              + ".");
    }
  }

  private static boolean mayNameTableOf(String source, String table) {
    if (!table.contains("*")) {
      return new NamePattern(source + ".*.*").matches(table);
    }
    String start = table.substring(0, table.indexOf('*'));
    return new NamePattern(source + ".*").matches(start)
        || new NamePattern(start + "*").matches(source);
  }
}
