package io.afterimage.daemon.lineage;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.daemon.lineage.Graph.Arrow;
import io.afterimage.daemon.lineage.Graph.ArrowKind;
import io.afterimage.daemon.lineage.Graph.Node;
import io.afterimage.daemon.lineage.Graph.NodeKind;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.Rulebook;
import io.afterimage.tracker.registry.TableUse;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Makes the graph for one focus. */
final class Drawing {
  private final Rulebook rulebook;
  private final Ownership ownership;
  private final Focus focus;
  private final List<EdgeView> edges;
  private final List<TableUse> uses;
  private final Map<String, Node> nodes = new TreeMap<>();
  private final Map<List<?>, Arrow> arrows = new LinkedHashMap<>();

  Drawing(Rulebook rulebook, Focus focus, List<EdgeView> edges, List<TableUse> uses) {
    this.rulebook = rulebook;
    this.ownership = rulebook.ownership();
    this.focus = focus;
    this.edges = edges;
    this.uses = uses;
  }

  Graph graph(List<String> unsampled) {
    if (focus.subject() != null) {
      place(tableOf(focus.subject()));
    }
    for (EdgeView edge : edges) {
      add(
          new Arrow(
              place(tableOf(edge.subject())),
              place(edge.place()),
              edge.kind() == EdgeView.Kind.COPY ? ArrowKind.COPY : ArrowKind.REFERENCE,
              List.of(edge.column()),
              !edge.declared()));
    }
    uses.stream().filter(this::isAskedFor).forEach(use -> place(use.table()));
    for (TableUse use : uses) {
      String writer = use.writer().name();
      if (writer != null && nodes.containsKey(idOf(use.table())) && isShown(use)) {
        Node service = new Node("service:" + writer, NodeKind.SERVICE, writer, null, null);
        nodes.put(service.id(), service);
        boolean rogue =
            rulebook
                .datasetOf(use.table())
                .filter(dataset -> !use.isAllowed(ownership, dataset, writer))
                .isPresent();
        add(new Arrow(service.id(), idOf(use.table()), ArrowKind.WRITES, use.columns(), rogue));
      }
    }
    return new Graph(
        List.copyOf(nodes.values()),
        List.copyOf(arrows.values()),
        new Teams(rulebook, edges, uses).of(focus),
        unsampled);
  }

  private boolean isAskedFor(TableUse use) {
    return focus.subject() == null
        && focus.fitsTable(use.table())
        && (focus.service() == null || focus.service().equals(use.writer().name()))
        && (focus.column() == null
            || use.columns().stream()
                .anyMatch(column -> focus.fitsColumn(use.table() + "." + column)));
  }

  /** With a column in focus, only the writers of that column and of what is tied to it. */
  private boolean isShown(TableUse use) {
    return focus.column() == null
        || use.columns().stream()
            .map(column -> use.table() + "." + column)
            .anyMatch(
                column ->
                    focus.fitsColumn(column)
                        || edges.stream()
                            .anyMatch(
                                edge ->
                                    edge.to().equalsIgnoreCase(column)
                                        || edge.from().equalsIgnoreCase(column)));
  }

  private String tableOf(String subject) {
    Subject rules = ownership.subjects().get(subject);
    return rules == null ? subject : rules.table().text();
  }

  @CanIgnoreReturnValue
  private String place(String name) {
    return nodes
        .computeIfAbsent(
            idOf(name),
            id ->
                new Node(
                    id,
                    name.contains(".") ? NodeKind.TABLE : NodeKind.STORE,
                    name,
                    rulebook.ownerOf(name).orElse(null),
                    ownership.subjects().values().stream()
                        .filter(subject -> subject.table().matches(name))
                        .map(Subject::name)
                        .findFirst()
                        .orElse(null)))
        .id();
  }

  /** The ownership file may spell a table in another letter case than its database does. */
  private static String idOf(String place) {
    return "place:" + place.toLowerCase(Locale.ROOT);
  }

  private void add(Arrow arrow) {
    arrows.merge(
        List.of(arrow.from(), arrow.to(), arrow.kind()),
        arrow,
        (one, other) ->
            new Arrow(
                one.from(),
                one.to(),
                one.kind(),
                Stream.concat(one.columns().stream(), other.columns().stream()).distinct().toList(),
                one.wrong() || other.wrong()));
  }
}
