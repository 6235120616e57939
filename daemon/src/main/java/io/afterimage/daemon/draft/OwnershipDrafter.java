package io.afterimage.daemon.draft;

import io.afterimage.core.state.StateDatabase;
import io.afterimage.detector.Lineage;
import io.afterimage.detector.lineage.LineageEdge;
import io.afterimage.detector.people.PeopleSurvey;
import io.afterimage.detector.reference.KeyColumn;
import io.afterimage.rules.Dataset;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.Subject;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.ownership.Rulebook;
import io.afterimage.tracker.registry.TableUse;
import io.afterimage.tracker.source.Database;
import io.afterimage.tracker.source.TableInventory;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Proposes an ownership file from the registry and from the databases' tables. */
public final class OwnershipDrafter {
  private static final int MOST_LISTED = 50;

  private final StateDatabase state;
  private final Rulebook rulebook;
  private final Map<String, Database> databases;
  private final Lineage lineage;
  private final Clock clock;

  public OwnershipDrafter(
      StateDatabase state,
      Rulebook rulebook,
      Map<String, Database> databases,
      Lineage lineage,
      Clock clock) {
    this.state = state;
    this.rulebook = rulebook;
    this.databases = databases;
    this.lineage = lineage;
    this.clock = clock;
  }

  public Draft draft() {
    boolean partial = !rulebook.isLearningOnly();
    Ownership existing = rulebook.ownership();
    TableInventory inventory = new TableInventory(databases.values());
    List<TableUse> usage = state.read(sql -> TableUse.all(sql, existing));

    ServicesDraft services = new ServicesDraft(existing, usage);
    DatasetsDraft datasets = new DatasetsDraft(rulebook, services, usage, inventory);
    YamlText datasetLines = datasets.write();
    PeopleSurvey survey = PeopleSurvey.of(databases, existing, PeopleSurvey.USUAL_LIMIT);
    List<Subject> guessed =
        survey.likelyPeople().stream().map(PeopleSurvey.People::subject).toList();
    List<LineageEdge> edges = new ArrayList<>(lineage.explore(guessed));
    existing.subjects().values().forEach(subject -> edges.addAll(lineage.of(subject)));
    List<Subject> subjects =
        Stream.concat(existing.subjects().values().stream(), guessed.stream()).toList();
    edges.removeIf(edge -> edge.leadsToOthers(subjects));
    List<KeyColumn> keyColumns = lineage.keyColumns(subjects);
    YamlText body =
        new YamlText()
            .section("services", services.write())
            .section("datasets", datasetLines)
            .section("subjects", new SubjectsDraft(edges, keyColumns).write(existing, survey));

    YamlText file = new YamlText();
    if (partial) {
      file.comment(
          body.isEmpty()
              ? "The ownership file covers every writer that has been seen."
              : "What the ownership file lacks. Merge it in by hand; it does not replace that file.");
    } else {
      file.comment(
          "Drafted on "
              + YamlText.day(clock.instant())
              + " from the writes seen so far. Rare jobs may be missing.");
    }
    if (!body.isEmpty()) {
      file.comment(
          "Check every GUESS. A second writer may be the very thing that you want to stop.");
    }
    survey.notRead().forEach(file::comment);
    if (existing.subjects().isEmpty() && guessed.isEmpty()) {
      file.comment(PeopleSurvey.NO_SUBJECT + " " + survey.candidates());
    }
    file.add(body.isEmpty() ? new YamlText().line("{}") : body);
    list(
        file,
        "These may be people too. afterimage review asks about each:",
        guessed.isEmpty() && existing.subjects().isEmpty()
            ? List.of()
            : survey.people().stream()
                .filter(people -> !people.likely())
                .map(people -> people.subject().table().text())
                .toList());
    list(
        file,
        "These rows look like privacy requests. To keep them lawfully, give the table a dataset of its own with:",
        survey.requests().stream()
            .filter(rows -> isNotRetained(rows.table()))
            .map(OwnershipDrafter::retention)
            .toList());
    list(file, "Left out:", datasets.leftOut());
    list(file, "No write has been seen, so there is no guess at an owner:", datasets.unwritten());
    return new Draft(file.toString(), partial, body.isEmpty());
  }

  private boolean isNotRetained(TableName table) {
    return rulebook.datasetOf(table.toString()).map(Dataset::retain).isEmpty();
  }

  /** Only ever in a comment: a guess must not excuse a copy. */
  private static String retention(PeopleSurvey.RequestRows rows) {
    return "%s: retain: {reason: proof of the request, columns: %s, where: %s}"
        .formatted(rows.table(), YamlText.list(rows.columns()), SubjectLines.filter(rows.where()));
  }

  private static void list(YamlText file, String heading, List<String> items) {
    if (!items.isEmpty()) {
      file.line("").comment(heading);
      items.stream().limit(MOST_LISTED).forEach(item -> file.comment("  " + item));
      if (items.size() > MOST_LISTED) {
        file.comment("  and " + (items.size() - MOST_LISTED) + " more");
      }
    }
  }
}
