package io.afterimage.daemon.draft;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.afterimage.rules.Dataset;
import io.afterimage.rules.NamePattern;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.Plural;
import io.afterimage.rules.Registration;
import io.afterimage.rules.UniqueNames;
import io.afterimage.tracker.ownership.Rulebook;
import io.afterimage.tracker.registry.TableUse;
import io.afterimage.tracker.source.TableInventory;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Proposes owners for the tables that have none, and registrations for the writers that lack one.
 */
final class DatasetsDraft {
  static final String KNOWN = "already in the file";

  /** Administrators load and repair data, which says little about who owns it. */
  private static final Set<String> ADMINISTRATORS = Set.of("postgres", "root", "admin");

  /** Tables go into one dataset if they agree in all of this. */
  private record GroupKey(
      String schema,
      String owner,
      String why,
      Map<String, String> secondWriters,
      boolean observed) {}

  private record Group(List<String> tables, Map<String, NeededRegistration> needs) {}

  private record Owner(String service, String why) {}

  private final Ownership existing;
  private final ServicesDraft services;
  private final Map<GroupKey, Group> groups = new LinkedHashMap<>();
  private final Map<String, Owner> wholeSchemas = new LinkedHashMap<>();
  private final Map<String, Map<String, NeededRegistration>> additions = new LinkedHashMap<>();
  private final List<String> leftOut = new ArrayList<>();
  private final List<String> unwritten = new ArrayList<>();

  DatasetsDraft(
      Rulebook rules, ServicesDraft services, List<TableUse> usages, TableInventory inventory) {
    this.existing = rules.ownership();
    this.services = services;
    // The file ignores letter case, so names that differ only in it are one table there.
    Map<String, List<TableUse>> byTable = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    inventory.tables().forEach(table -> byTable.put(table.toString(), new ArrayList<>()));
    for (TableUse usage : usages) {
      boolean gone =
          !byTable.containsKey(usage.table()) && inventory.knows(new NamePattern(usage.table()));
      if (!gone) {
        byTable.computeIfAbsent(usage.table(), table -> new ArrayList<>()).add(usage);
      }
    }
    Map<String, Map<String, List<TableUse>>> bySchema =
        new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    byTable.forEach(
        (table, own) ->
            bySchema
                .computeIfAbsent(schemaOf(table), same -> new LinkedHashMap<>())
                .put(table, own));
    bySchema.forEach((schema, tables) -> draftSchema(schema, tables, rules));
  }

  private static String schemaOf(String table) {
    return String.join(".", Iterables.limit(Splitter.on('.').split(table), 2));
  }

  /** What no entry could be made for, and why. */
  List<String> leftOut() {
    return leftOut;
  }

  /** The tables that stay in no dataset because nobody has written them. */
  List<String> unwritten() {
    return unwritten;
  }

  private void draftSchema(String schema, Map<String, List<TableUse>> tables, Rulebook rules) {
    List<String> owners = new ArrayList<>();
    Map<String, TableWrites> unowned = new LinkedHashMap<>();
    tables.forEach(
        (table, usages) -> {
          Dataset dataset = rules.datasetOf(table).orElse(null);
          if (dataset == null) {
            unowned.put(table, TableWrites.of(usages));
          } else {
            owners.add(dataset.owner());
            if (isOwnersAlone(dataset) && dataset.hasOnlyBySchema(table)) {
              // A second writer of one table is not proposed for its whole schema.
              Owner owner = new Owner(dataset.owner(), "it owns dataset " + dataset.name());
              propose(table, TableWrites.of(usages), owner, true);
            } else {
              extend(dataset, usages);
            }
          }
        });
    // Where the file has a say already, writing a table that it forgot must not earn a login that
    // table.
    boolean governed = !owners.isEmpty();
    Map<String, Owner> guesses = new HashMap<>();
    long disputed = 0;
    for (Map.Entry<String, TableWrites> table : unowned.entrySet()) {
      Owner guess = guessOwner(table.getValue(), governed);
      if (guess == null) {
        disputed += table.getValue().needs().isEmpty() ? 0 : 1;
      } else {
        guesses.put(table.getKey(), guess);
        if (isApplication(guess.service())) {
          owners.add(guess.service());
        }
      }
    }
    Owner holder =
        SchemaHolder.among(owners, disputed)
            .filter(service -> !unowned.isEmpty() && NamePattern.canSpell(schema))
            .map(service -> new Owner(service, "it holds this schema"))
            .orElse(null);
    if (holder != null) {
      wholeSchemas.put(schema, holder);
    }
    unowned.forEach(
        (table, writes) -> {
          Owner guess = guesses.get(table);
          boolean stands = guess != null && !governed && isApplication(guess.service());
          Owner owner = holder == null || stands ? guess : holder;
          if (owner != null) {
            propose(
                table, writes, owner, holder != null && holder.service().equals(owner.service()));
          } else if (tables.getOrDefault(table, List.of()).isEmpty()) {
            unwritten.add(table);
          } else {
            leftOut.add(table + ": " + whyNoOwner(writes));
          }
        });
  }

  private static boolean isOwnersAlone(Dataset dataset) {
    return dataset.writers().equals(List.of(Registration.unlimited(dataset.owner())))
        && dataset.readers().isEmpty()
        && dataset.retain() == null
        && dataset.mode() == Dataset.Mode.ENFORCE;
  }

  private @Nullable Owner guessOwner(TableWrites writes, boolean onlyListed) {
    return writes.needs().values().stream()
        .filter(need -> !onlyListed || existing.services().containsKey(need.service()))
        .max(likeliestOwner())
        .map(
            need ->
                new Owner(
                    need.service(),
                    writes.needs().size() == 1
                        ? "the only writer named"
                        : need.inserts() > 0
                            ? "it inserts the most"
                            : "it writes the most columns"))
        .orElse(null);
  }

  private static String whyNoOwner(TableWrites writes) {
    if (!writes.needs().isEmpty()) {
      return "written only by %s, which no service lists. If that is its owner, list it and draft again"
          .formatted(String.join(", ", writes.needs().keySet()));
    }
    return writes.unnamed().isEmpty()
        ? "only cascades, copies or updates that changed nothing"
        : unnamed(writes.unnamed().get(0));
  }

  private void extend(Dataset dataset, List<TableUse> usages) {
    for (TableUse usage : usages) {
      if (usage.operations().isEmpty()
          || usage.suspects().stream()
              .anyMatch(
                  suspect ->
                      services.isMigrator(suspect)
                          || usage.isAllowed(existing, dataset, suspect))) {
        continue;
      }
      String writer = usage.writer().name();
      if (writer == null) {
        leftOut.add(usage.table() + ": " + unnamed(usage));
      } else {
        additions
            .computeIfAbsent(dataset.name(), name -> new TreeMap<>())
            .merge(writer, NeededRegistration.of(writer, usage), NeededRegistration::plus);
      }
    }
  }

  /** A table that its schema's wildcard gives to the same owner is named only if it differs. */
  private void propose(String table, TableWrites writes, Owner owner, boolean underWildcard) {
    Map<String, NeededRegistration> needs =
        Maps.filterKeys(
            writes.needs(),
            writer -> !writer.equals(owner.service()) && !services.isMigrator(writer));
    // Registering a candidate would be guessing a writer, and leaving it out would page, so such a
    // dataset is only observed.
    List<TableUse> doubtful =
        writes.unnamed().stream()
            .filter(
                usage -> !usage.suspects().isEmpty() && !usage.suspects().contains(owner.service()))
            .toList();
    if (underWildcard && needs.isEmpty() && doubtful.isEmpty()) {
      return;
    }
    if (!NamePattern.canSpell(table)) {
      leftOut.add(table + ": this file cannot spell its name; use a wildcard");
      return;
    }
    doubtful.forEach(usage -> leftOut.add(table + ": " + unnamed(usage)));
    GroupKey key =
        new GroupKey(
            schemaOf(table),
            owner.service(),
            owner.why(),
            ImmutableMap.copyOf(Maps.transformValues(needs, need -> need.limits(null))),
            !doubtful.isEmpty());
    Group group =
        groups.computeIfAbsent(key, same -> new Group(new ArrayList<>(), new TreeMap<>()));
    group.tables().add(table);
    needs.forEach((writer, need) -> group.needs().merge(writer, need, NeededRegistration::plus));
  }

  private boolean isApplication(String service) {
    return !services.isMigrator(service) && !ADMINISTRATORS.contains(service);
  }

  private Comparator<NeededRegistration> likeliestOwner() {
    return Comparator.comparing((NeededRegistration need) -> isApplication(need.service()))
        .thenComparingLong(NeededRegistration::inserts)
        .thenComparingInt(need -> need.columns().size())
        .thenComparingLong(NeededRegistration::writes);
  }

  private static String unnamed(TableUse usage) {
    return Plural.of(usage.writes(), "write")
        + " that nobody can be named for"
        + (usage.suspects().isEmpty() ? "" : ", by one of " + String.join(", ", usage.suspects()));
  }

  YamlText write() {
    YamlText text = new YamlText();
    additions.forEach(
        (name, needs) ->
            text.nest(name, extension(requireNonNull(existing.datasets().get(name)), needs)));
    UniqueNames names = new UniqueNames(existing.datasets().keySet());
    wholeSchemas.forEach(
        (schema, owner) ->
            text.nest(
                names.reserve(owner.service()),
                new YamlText()
                    .line("owner: " + services.mention(owner.service()), "GUESS: " + owner.why())
                    .line(
                        "tables: " + YamlText.list(List.of(schema + ".*")),
                        "all that no other dataset names, quiet and future tables too")));
    groups.forEach(
        (key, group) -> {
          String name =
              group.tables().size() == 1
                  ? group.tables().get(0).substring(key.schema().length() + 1)
                  : key.owner();
          text.nest(names.reserve(name), proposal(key, group));
        });
    return text;
  }

  private YamlText proposal(GroupKey key, Group group) {
    YamlText text =
        new YamlText().line("owner: " + services.mention(key.owner()), "GUESS: " + key.why());
    YamlText tables = new YamlText();
    group.tables().forEach(table -> tables.line("- " + YamlText.text(table)));
    text.nest("tables", tables);
    if (key.observed()) {
      text.line("mode: observe", "it has writes that nobody can be named for; see the end");
    }
    if (!group.needs().isEmpty()) {
      YamlText writers = new YamlText().line("- " + services.mention(key.owner()));
      group.needs().values().forEach(need -> register(writers, need, null));
      text.nest("writers", writers);
    }
    return text;
  }

  private YamlText extension(Dataset dataset, Map<String, NeededRegistration> needs) {
    YamlText writers = new YamlText();
    if (dataset.tables().size() > 1 || dataset.tables().toString().contains("*")) {
      writers.comment("Whoever is listed here may write all of these tables.");
    }
    if (!needs.containsKey(dataset.owner())) {
      writers.line(
          "- " + services.mention(dataset.owner()),
          "several writers must include the owner; keep its entry if it has one");
    }
    for (NeededRegistration need : needs.values()) {
      register(writers, need, dataset.registration(need.service()).orElse(null));
    }
    return new YamlText()
        .line("owner: " + services.mention(dataset.owner()), KNOWN)
        .line("tables: " + YamlText.list(dataset.tables()), KNOWN)
        .nest("writers", writers);
  }

  private void register(YamlText writers, NeededRegistration need, @Nullable Registration earlier) {
    String advice =
        earlier == null
            ? ""
            : earlier.expiredAt(need.lastSeen())
                ? "; its entry expired after " + earlier.until()
                : "; widens its entry, whose other keys stay";
    writers.comment("GUESS: this is meant to happen (" + need.seen() + advice + ")");
    writers.line(
        "- {service: " + services.mention(need.service()) + ", " + need.limits(earlier) + "}");
  }
}
