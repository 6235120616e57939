package io.afterimage.daemon.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.afterimage.core.Json;
import io.afterimage.rules.ClientLabel;
import io.afterimage.rules.ClientList;
import io.afterimage.rules.Dataset;
import io.afterimage.rules.LoginFamily;
import io.afterimage.rules.NamePattern;
import io.afterimage.rules.Operation;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.OwnershipFile;
import io.afterimage.rules.Registration;
import io.afterimage.rules.UniqueNames;
import io.afterimage.rules.yaml.InvalidFile;
import io.afterimage.rules.yaml.YamlEditor;
import io.afterimage.tracker.change.WriteGroup;
import io.afterimage.tracker.finding.Finding;
import io.afterimage.tracker.ownership.Rulebook;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The change to an ownership file that would allow what a finding reports, and no more. */
final class OwnershipPatch {
  private static final int DAYS_OF_RENEWAL = 30;

  private final Finding finding;
  private final String writer;
  private final Ownership ownership;
  private final Instant now;
  private final YamlEditor editor;
  private final List<String> notes = new ArrayList<>();
  private final List<String> listed = new ArrayList<>();

  private OwnershipPatch(Finding finding, Ownership ownership, String text, Instant now) {
    this.finding = finding;
    this.writer = requireNonNull(finding.writer());
    this.ownership = ownership;
    this.now = now;
    this.editor = new YamlEditor(text);
  }

  /** For a finding that names its writer, against the file with this content. */
  static Remedy.Step of(
      Finding finding, Rulebook rulebook, Path file, byte[] content, Instant now) {
    String before = new String(content, UTF_8);
    if (!Arrays.equals(before.getBytes(UTF_8), content)) {
      return none("No patch can be made, since the ownership file is not UTF-8. Save it as UTF-8.");
    }
    Rulebook rules = rulebook.with(OwnershipFile.read(file, content, null).ownership());
    if (rules.whyAllowed(finding, now).isPresent()) {
      return none("The ownership file allows this already.");
    }
    String byteOrderMark = before.startsWith("\uFEFF") ? "\uFEFF" : "";
    OwnershipPatch patch =
        new OwnershipPatch(
            finding, rules.ownership(), before.substring(byteOrderMark.length()), now);
    if (!finding.unexpectedClient()) {
      rules.datasetOf(finding.table()).ifPresentOrElse(patch::register, patch::adopt);
    } else if (!patch.listClients()) {
      return none(
          "The service lists no clients, and a list of only this one would make its own programs unregistered. afterimage draft proposes the whole list.");
    } else if (patch.listed.contains(ClientLabel.WITHHELD)) {
      return none(
          "The client's name was not kept, since it may be a person's, and listing (withheld) would allow every such client. Give the program a name of its own, or list its name by hand.");
    }
    String after = byteOrderMark + patch.editor.text();
    try {
      Ownership patched = OwnershipFile.read(file, after.getBytes(UTF_8), null).ownership();
      if (rules.with(patched).whyAllowed(finding, now).isEmpty()) {
        return none("No patch allows all of this finding. Edit the ownership file by hand.");
      }
    } catch (InvalidFile e) {
      return none(
          "A patch would make the file invalid, so edit it by hand: "
              + e.problems().get(0).message());
    }
    patch.notes.add(
        "In the file's folder, run: afterimage findings patch " + finding.id() + " | patch -p1");
    return new Remedy.Step(
        UnifiedDiff.of(file.getFileName().toString(), before, after), patch.notes);
  }

  private static Remedy.Step none(String why) {
    return new Remedy.Step(null, List.of(why));
  }

  /** False if the service has no list to add to. */
  private boolean listClients() {
    List<Object> list = List.of("services", writer, "clients");
    if (!(editor.get(list).orElse("") instanceof List<?> entries) || entries.isEmpty()) {
      return false;
    }
    ClientList known = requireNonNull(ownership.services().get(writer)).clients();
    finding.clients().stream()
        .filter(client -> known.verdictOn(client) != ClientList.ClientDecision.LISTED)
        .map(
            client ->
                known.names().isEmpty() || client.name() == null ? client.address() : client.name())
        .flatMap(Stream::ofNullable)
        .distinct()
        .forEach(listed::add);
    listed.forEach(entry -> editor.append(list, entry));
    notes.add("Anybody who has the login's password can claim a client's name.");
    return true;
  }

  private void adopt() {
    editor.set(
        List.of("datasets", newDatasetName()),
        ImmutableMap.of("owner", service(), "tables", List.of(spelt(finding.table()))));
    notes.add(
        "This makes the latest writer the owner. Check that it should be, or add the table to a dataset that exists.");
  }

  private void register(Dataset dataset) {
    String service = service();
    String name = dataset.name();
    if (dataset.hasOnlyBySchema(finding.table())) {
      name = newDatasetName();
      Map<Object, Object> copy =
          new LinkedHashMap<>(
              (Map<?, ?>) editor.get(List.of("datasets", dataset.name())).orElseThrow());
      copy.put("tables", List.of(finding.table()));
      editor.set(List.of("datasets", name), copy);
      notes.add(
          "The table gets a dataset of its own, so that the rest of its schema stays guarded.");
    } else {
      notes.add("This applies to all tables of dataset %s.".formatted(name));
    }
    notes.add("Ask %s to review it.".formatted(dataset.owner()));
    List<Object> writers = List.of("datasets", name, "writers");
    Registration earlier = dataset.registration(service).orElse(null);
    if (earlier != null) {
      widen(below(writers, dataset.writers().indexOf(earlier)), earlier);
      return;
    }
    // With no writers listed the owner is the only one, and among several it must be named.
    boolean listed = editor.get(writers).orElse("") instanceof List<?> items && !items.isEmpty();
    if (!service.equals(dataset.owner())
        && (!listed || dataset.registration(dataset.owner()).isEmpty())) {
      editor.append(writers, dataset.owner());
      if (listed) {
        notes.add("With several writers, the owner must be among them, so it is added too.");
      }
    }
    Map<String, Object> entry = new LinkedHashMap<>();
    entry.put("service", service);
    entry.put("operations", finding.operations().stream().map(Json::word).toList());
    if (!columns().isEmpty()) {
      entry.put("columns", columns());
    }
    editor.append(writers, entry);
  }

  private void widen(List<Object> entry, Registration earlier) {
    finding.operations().stream()
        .filter(operation -> !earlier.operations().contains(operation))
        .forEach(operation -> editor.append(below(entry, "operations"), Json.word(operation)));
    boolean hasAllColumns =
        earlier.columns().isEmpty()
            && !Collections.disjoint(
                earlier.operations(), Set.of(Operation.INSERT, Operation.UPDATE));
    columns().stream()
        .filter(column -> !hasAllColumns && !NamePattern.anyMatches(earlier.columns(), column))
        .forEach(column -> editor.append(below(entry, "columns"), column));
    if (earlier.expiredAt(now)) {
      LocalDate until = LocalDate.ofInstant(now, ZoneOffset.UTC).plusDays(DAYS_OF_RENEWAL);
      editor.set(below(entry, "until"), until);
      notes.add(
          "The registration ran out on %s. This renews it until %s."
              .formatted(earlier.until(), until));
    }
  }

  /** Empty if they cannot be told, and so must all be allowed. */
  private List<String> columns() {
    return finding.columns().contains(WriteGroup.UNKNOWN_COLUMNS)
        ? List.of()
        : finding.columns().stream().map(OwnershipPatch::spelt).toList();
  }

  private static String spelt(String name) {
    return NamePattern.closestTo(name).text();
  }

  private static List<Object> below(List<Object> path, Object step) {
    return ImmutableList.builder().addAll(path).add(step).build();
  }

  private String newDatasetName() {
    String table = finding.table().substring(finding.table().lastIndexOf('.') + 1);
    return new UniqueNames(ownership.datasets().keySet()).reserve(table);
  }

  /** The service that the writer is. One is added for a login that none lists. */
  private String service() {
    if (ownership.services().containsKey(writer)) {
      return writer;
    }
    String login = finding.logins().stream().findFirst().orElse(writer);
    String listed = ownership.writerOf(login, finding.roles(), List.of()).name();
    if (listed != null && ownership.services().containsKey(listed)) {
      return listed;
    }
    List<String> logins =
        finding.logins().stream().map(LoginFamily::generalise).distinct().toList();
    String wish = LoginFamily.generalise(login).replaceFirst("(?<=.)[-_.]?\\*$", "");
    String name = new UniqueNames(ownership.services().keySet()).reserve(wish);
    editor.set(List.of("services", name), Map.of("logins", logins));
    return name;
  }
}
