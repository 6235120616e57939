package io.afterimage.daemon.cli;

import static java.util.Objects.requireNonNullElse;

import io.afterimage.core.state.Page;
import io.afterimage.daemon.lineage.EdgeView;
import io.afterimage.daemon.lineage.Graph;
import io.afterimage.daemon.lineage.Mermaid;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "lineage",
    description = "Show where subjects' identifiers and keys flow, and which teams that concerns.",
    footer = {
      "  afterimage lineage",
      "  afterimage lineage --subject user --teams    # who must act on an erasure?",
      "  afterimage lineage --column accounts.public.users.nickname --teams    # who is affected?",
      "  afterimage lineage --service content --mermaid"
    })
final class LineageCommand extends ApiCommand {
  @Option(names = "--subject", paramLabel = "NAME", description = "Only this subject's.")
  @Nullable String subject;

  @Option(
      names = "--table",
      paramLabel = "TABLE",
      description =
          "A store, or a table such as users or shop.public.users. * stands for any text.")
  @Nullable String table;

  @Option(
      names = "--column",
      paramLabel = "COLUMN",
      description = "Such as email, users.email or source.schema.table.column.")
  @Nullable String column;

  @Option(
      names = "--search",
      paramLabel = "TEXT",
      description = "Any part of a table's, store's or column's name.")
  @Nullable String search;

  @Option(names = "--service", paramLabel = "NAME", description = "Only what it writes or owns.")
  @Nullable String service;

  @Option(
      names = "--teams",
      description =
          "List who must act when the subject is erased, or is affected by a change to the table or column.")
  boolean teams;

  @Option(
      names = "--mermaid",
      description = "Print the graph, with writers, as a Mermaid flowchart.")
  boolean mermaid;

  @Option(
      names = "--openlineage",
      description = "Print every writer and copy as OpenLineage events, one to a line.")
  boolean openLineage;

  private record AffectedService(String service, String reason) {}

  @Override
  public Integer call() {
    if (openLineage) {
      return printEvents();
    }
    if (mermaid && (json || teams)) {
      throw usageError("--mermaid cannot go with --json or --teams.");
    }
    if (teams && subject == null && table == null && column == null && search == null) {
      throw usageError("--teams needs --subject, --table, --column or --search.");
    }
    Graph graph = api().get(filtered(ApiPath.of("lineage", "graph")), Graph.class);
    if (mermaid) {
      out().verbatim(Mermaid.of(graph));
    } else if (teams) {
      printTeams(graph.teams());
    } else {
      print(
          api().all(filtered(ApiPath.of("lineage")), EdgeView.class),
          "No copy or reference is known here. Lineage needs a subject in the ownership file; afterimage draft proposes some.",
          new TextTable<EdgeView>()
              .column("FROM", EdgeView::from)
              .column("TO", EdgeView::to)
              .column("KIND", EdgeView::kind)
              .column("WRITER", EdgeView::writers)
              .column("DECLARED", EdgeView::declared)
              .column("EVIDENCE", EdgeView::evidence));
    }
    if (!graph.unsampled().isEmpty()) {
      err().line("Not sampled yet, so there may be more: " + String.join(", ", graph.unsampled()));
    }
    return FINE;
  }

  private int printEvents() {
    if (mermaid
        || teams
        || Stream.of(subject, table, column, service, search).anyMatch(Objects::nonNull)) {
      throw usageError("--openlineage prints everything, and takes no filter or other format.");
    }
    printText(ApiPath.of("lineage", "openlineage"));
    return FINE;
  }

  private void printTeams(List<Graph.Team> all) {
    if (json) {
      out().json(new Page<>(all, null));
      return;
    }
    List<AffectedService> rows = new ArrayList<>();
    for (Graph.Team team : all) {
      String name = requireNonNullElse(team.service(), "(no owner)");
      team.reasons().forEach(reason -> rows.add(new AffectedService(name, reason)));
    }
    print(
        rows,
        "Nobody is known to own, write or copy it. Try --search with a part of its name.",
        new TextTable<AffectedService>()
            .column("SERVICE", AffectedService::service)
            .column("BECAUSE IT", AffectedService::reason));
  }

  private ApiPath filtered(ApiPath path) {
    return path.with("subject", subject)
        .with("table", table)
        .with("column", column)
        .with("service", service)
        .with("search", search);
  }
}
