package io.afterimage.daemon.draft;

import io.afterimage.detector.lineage.EdgeTarget;
import io.afterimage.detector.lineage.LineageEdge;
import io.afterimage.detector.people.PeopleSurvey;
import io.afterimage.detector.reference.KeyColumn;
import io.afterimage.rules.Identifier;
import io.afterimage.rules.NamePattern;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.Reference;
import io.afterimage.rules.Subject;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/** Writes the likely subjects, and the copies and references that any subject lacks. */
final class SubjectsDraft {
  private final List<LineageEdge> edges;

  private final List<KeyColumn> keyColumns;

  SubjectsDraft(List<LineageEdge> edges, List<KeyColumn> keyColumns) {
    this.keyColumns = keyColumns;
    this.edges = edges;
  }

  YamlText write(Ownership existing, PeopleSurvey survey) {
    YamlText text = new YamlText();
    for (Subject subject : existing.subjects().values()) {
      YamlText links = links(subject, survey.likelyReferences(subject.name()), survey);
      if (!links.isEmpty()) {
        text.nest(subject.name(), SubjectLines.declared(subject).add(links));
      }
    }
    if (!survey.likelyPeople().isEmpty()) {
      text.comment(
          "Deleting a subject's row opens an erasure, and what is left behind then pages.");
    }
    for (PeopleSurvey.People people : survey.likelyPeople()) {
      Subject subject = people.subject();
      text.nest(
          subject.name(),
          SubjectLines.guessed(people).add(links(subject, subject.references(), survey)));
    }
    return text;
  }

  /** {@code identifying} are the references whose rows hold more of the person's identifiers. */
  private YamlText links(Subject subject, List<Reference> identifying, PeopleSurvey survey) {
    List<LineageEdge> missing =
        edges.stream()
            .filter(edge -> edge.subject().equals(subject.name()) && !edge.isDeclaredBy(subject))
            .filter(
                edge -> identifying.stream().noneMatch(reference -> lists(reference, edge.to())))
            .sorted(Comparator.comparing(edge -> edge.to().toString()))
            .toList();
    YamlText copies = new YamlText();
    for (Identifier identifier : subject.identifiers()) {
      copies.nest(identifier.name(), columns(missing, identifier.name()));
    }
    Map<String, YamlText> stores = new TreeMap<>();
    Set<List<String>> written = new HashSet<>();
    for (LineageEdge edge : missing) {
      EdgeTarget to = edge.to();
      if (to.table() == null
          && edge.identifier() == null
          && written.add(List.of(to.site(), to.column()))) {
        stores
            .computeIfAbsent(to.site(), site -> new YamlText())
            .line("- " + YamlText.text(to.column()), "GUESS: " + edge.evidence());
      }
    }
    YamlText storeKeys = new YamlText();
    stores.forEach(storeKeys::nest);
    return new YamlText()
        .nest(
            "references",
            SubjectLines.references(identifying)
                .add(ReferenceLines.of(subject, keyColumns, identifying, survey)))
        .nest("copies", copies)
        .nest("store_keys", storeKeys);
  }

  private static boolean lists(Reference reference, EdgeTarget column) {
    return reference.column().table().matches(column.place())
        && reference.identifiers().stream()
            .anyMatch(own -> own.columns().contains(column.column()));
  }

  private static YamlText columns(List<LineageEdge> missing, String identifier) {
    YamlText text = new YamlText();
    for (LineageEdge edge : missing) {
      EdgeTarget to = edge.to();
      if (Objects.equals(edge.identifier(), identifier)
          && to.table() != null
          && NamePattern.canSpell(to.toString())
          && !to.column().contains(".")) {
        String column = YamlText.text(to.toString());
        if (edge.unsure()) {
          text.line(
              "- {column: " + column + ", sure: false}",
              "GUESS: " + edge.evidence() + "; a name there may be a namesake's");
        } else {
          text.line("- " + column, "GUESS: " + edge.evidence());
        }
      }
    }
    return text;
  }
}
