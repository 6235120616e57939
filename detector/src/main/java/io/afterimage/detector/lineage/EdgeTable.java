package io.afterimage.detector.lineage;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.afterimage.core.Json;
import io.afterimage.core.state.Channel;
import io.afterimage.core.state.Keyring;
import io.afterimage.core.state.SettingTable;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.core.state.Transaction;
import io.afterimage.detector.subject.ReferenceHint;
import io.afterimage.detector.subject.TableLayouts;
import io.afterimage.rules.ColumnName;
import io.afterimage.rules.NamePattern;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.finding.FindingKind;
import io.afterimage.tracker.finding.Findings;
import io.afterimage.tracker.finding.Sighting;
import io.afterimage.tracker.ownership.Rulebook;
import io.afterimage.tracker.registry.StoredOrigin;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jdbi.v3.core.Handle;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The learnt edges: kept in the state, reported if undeclared, and used to find residue. */
public final class EdgeTable {
  private static final Logger LOG = LoggerFactory.getLogger(EdgeTable.class);
  private static final int MOST = 20_000;

  /** An edge that is only seen again is stored again no more often than this. */
  private static final Duration FRESH = Duration.ofMinutes(1);

  private static final Channel<Revision> REVISED = new Channel<>("lineage", Revision.class);

  private record Revision(List<LineageEdge> saved, List<String> forgotten) {}

  private final StateDatabase state;
  private final Rulebook rulebook;
  private final Keyring keyring;
  private final Findings findings;
  private final TableLayouts layouts;
  private final Consumer<Transaction> sweepAgain;
  private volatile Map<String, LineageEdge> edges;

  /**
   * Loads the edges, and puts them in force in the layouts.
   *
   * @param sweepAgain called when a new edge may show residue that earlier sweeps did not look for
   */
  public EdgeTable(
      StateDatabase state,
      Rulebook rulebook,
      Keyring keyring,
      Findings findings,
      TableLayouts layouts,
      Consumer<Transaction> sweepAgain) {
    this.state = state;
    this.rulebook = rulebook;
    this.keyring = keyring;
    this.findings = findings;
    this.layouts = layouts;
    this.sweepAgain = sweepAgain;

    String query = "SELECT content FROM lineage_edge";
    edges =
        state.read(sql -> sql.createQuery(query).mapTo(String.class).list()).stream()
            .map(json -> Json.read(json, LineageEdge.class))
            .collect(ImmutableMap.toImmutableMap(LineageEdge::id, edge -> edge));
    amendLayouts();
    state.fleet().subscribe(REVISED, (sql, revision) -> apply(revision));
  }

  /** The subject's edges that hold under its rules. */
  public List<LineageEdge> of(Subject subject) {
    return of(subject, edges.values());
  }

  private static List<LineageEdge> of(Subject subject, Collection<LineageEdge> all) {
    return all.stream()
        .filter(edge -> edge.subject().equals(subject.name()) && edge.holdsFor(subject))
        .toList();
  }

  /** A copy in a source's or store's first sample is older than Afterimage, and is no finding. */
  void addSampled(String site, List<LineageEdge> seen) {
    state.update(
        transaction -> {
          Set<String> known = new HashSet<>();
          for (String subject : rulebook.ownership().subjects().keySet()) {
            String setting = "lineage " + keyring.digest(subject + "\0" + site);
            if (SettingTable.get(transaction.sql(), setting).isPresent()) {
              known.add(subject);
            }
            SettingTable.put(transaction, setting, "sampled");
          }
          add(
              transaction,
              seen,
              edge -> known.contains(edge.subject()) && !edges.containsKey(edge.id()));
        });
  }

  void addStreamed(List<LineageEdge> seen) {
    if (!changedBy(seen).isEmpty()) {
      state.update(transaction -> add(transaction, seen, edge -> !edge.authors().isEmpty()));
    }
  }

  private List<LineageEdge> changedBy(List<LineageEdge> seen) {
    Map<String, LineageEdge> next = new HashMap<>(edges);
    List<LineageEdge> changed = new ArrayList<>();
    for (LineageEdge edge : Iterables.filter(seen, one -> !leadsToOthers(one))) {
      LineageEdge old = next.get(edge.id());
      LineageEdge merged = old == null ? edge : old.seenAgain(edge);
      if (old == null && next.size() >= MOST) {
        LOG.warn(
            "Lineage holds {} edges, and learns no more. List what is of no interest under the subject's ignore.",
            MOST);
        break;
      }
      if (old == null
          || old.unsure() != merged.unsure()
          || !old.authors().equals(merged.authors())
          || merged.lastSeen().isAfter(old.lastSeen().plus(FRESH))) {
        next.put(merged.id(), merged);
        changed.add(merged);
      }
    }
    return changed;
  }

  private void add(Transaction transaction, List<LineageEdge> seen, Predicate<LineageEdge> isNews) {
    List<LineageEdge> changed = changedBy(seen);
    Set<String> news = seen.stream().filter(isNews).map(LineageEdge::id).collect(toSet());
    Handle sql = transaction.sql();
    for (LineageEdge edge : changed) {
      sql.execute("DELETE FROM lineage_edge WHERE id = ?", edge.id());
      sql.execute(
          "INSERT INTO lineage_edge (id, content) VALUES (?, ?)", edge.id(), Json.write(edge));
      if (news.contains(edge.id()) && edge.identifier() != null && isUndeclared(edge)) {
        findings.report(transaction, sighting(edge));
      }
    }
    if (changed.stream().anyMatch(edge -> isNewTo(edges, edge) && widensSearch(edge))) {
      sweepAgain.accept(transaction);
    }
    revise(transaction, new Revision(changed, List.of()));
  }

  /** Whether the edge changes how its column is searched. */
  private static boolean isNewTo(Map<String, LineageEdge> known, LineageEdge edge) {
    LineageEdge old = known.get(edge.id());
    return old == null || old.unsure() != edge.unsure();
  }

  private void revise(Transaction transaction, Revision revision) {
    transaction.afterCommit(() -> apply(revision));
    transaction.publish(REVISED, () -> revision);
  }

  private void apply(Revision revision) {
    Map<String, LineageEdge> before = edges;
    Map<String, LineageEdge> next = new HashMap<>(before);
    revision.saved().forEach(edge -> next.put(edge.id(), edge));
    revision.forgotten().forEach(next::remove);
    edges = next;
    if (!next.keySet().equals(before.keySet())
        || revision.saved().stream().anyMatch(edge -> isNewTo(before, edge))) {
      amendLayouts();
    }
  }

  /** Forgets the source's edges whose column is gone, but not what was seen since the listing. */
  void keepOnly(String source, Map<String, TableShape> tables, Instant listed) {
    forget(
        edge -> {
          TableShape table = tables.get(edge.to().place());
          return edge.to().site().equals(source)
              && !edge.lastSeen().isAfter(listed)
              && (table == null || table.indexOf(edge.to().column()) < 0);
        },
        "The column is gone.");
  }

  /** Drops the edges that the rules or the watched sites rule out, and resolves declared copies. */
  public void followRules(Set<String> sites) {
    forget(edge -> !sites.contains(edge.to().site()), "The source or store is no longer watched.");
    forget(
        edge -> subjectOf(edge).isEmpty(),
        "The subject no longer has this identifier, or ignores the column.");
    forget(this::leadsToOthers, "The column identifies the people of another subject.");
    List<LineageEdge> declared =
        edges.values().stream()
            .filter(edge -> edge.identifier() != null && !isUndeclared(edge))
            .toList();
    if (!declared.isEmpty()) {
      state.update(
          transaction ->
              declared.forEach(
                  edge ->
                      findings.resolve(
                          transaction, sighting(edge).id(), "The copy is declared now.")));
    }
  }

  private void forget(Predicate<LineageEdge> gone, String reason) {
    if (edges.values().stream().anyMatch(gone)) {
      state.update(
          transaction -> {
            List<LineageEdge> lost = edges.values().stream().filter(gone).toList();
            for (LineageEdge edge : lost) {
              transaction.sql().execute("DELETE FROM lineage_edge WHERE id = ?", edge.id());
              findings.resolve(transaction, sighting(edge).id(), reason);
            }
            revise(
                transaction, new Revision(List.of(), lost.stream().map(LineageEdge::id).toList()));
          });
    }
  }

  private boolean leadsToOthers(LineageEdge edge) {
    return edge.leadsToOthers(rulebook.ownership().subjects().values());
  }

  private Optional<Subject> subjectOf(LineageEdge edge) {
    return Optional.ofNullable(rulebook.ownership().subjects().get(edge.subject()))
        .filter(edge::holdsFor);
  }

  /** A table's key columns are searched whether or not an edge leads to them. */
  private boolean widensSearch(LineageEdge edge) {
    return isUndeclared(edge) && (edge.identifier() != null || edge.to().table() == null);
  }

  private boolean isUndeclared(LineageEdge edge) {
    return subjectOf(edge).filter(subject -> !edge.isDeclaredBy(subject)).isPresent();
  }

  private Sighting sighting(LineageEdge edge) {
    EdgeTarget to = edge.to();
    String list =
        "subjects."
            + edge.subject()
            + (to.table() == null ? ".store_keys." + to.site() : ".copies." + edge.identifier());
    Sighting sighting =
        new Sighting(FindingKind.UNDECLARED_COPY, to.holder(), edge.id())
            .says(
                to
                    + " holds a copy of "
                    + edge.from()
                    + ", which the ownership file does not list.",
                "Stop copying it, or list it under "
                    + list
                    + " and clear it when a person is erased. afterimage draft prints the lines.")
            .columns(List.of(to.column()))
            .detail("It holds " + edge.evidence() + ".")
            .complete()
            .at(edge.lastSeen());
    Ownership ownership = rulebook.ownership();
    for (StoredOrigin author : Lists.reverse(edge.authors())) {
      String writer = author.writerUnder(ownership).name();
      if (writer != null) {
        sighting.writer(writer, author.logins());
      }
    }
    return sighting;
  }

  private void amendLayouts() {
    Collection<LineageEdge> all = List.copyOf(edges.values());
    layouts.amend(
        subject -> withCopies(subject, of(subject, all)),
        all.stream()
            .filter(edge -> edge.identifier() == null && edge.to().table() == null)
            .map(edge -> new ReferenceHint(edge.subject(), edge.to().place(), edge.to().column()))
            .toList());
  }

  private static Subject withCopies(Subject subject, List<LineageEdge> learnt) {
    Map<String, List<ColumnName>> copies = new LinkedHashMap<>();
    subject.copies().forEach((name, columns) -> copies.put(name, new ArrayList<>(columns)));
    List<ColumnName> unsure = new ArrayList<>(subject.unsureCopies());
    for (LineageEdge edge : learnt) {
      EdgeTarget to = edge.to();
      if (edge.identifier() != null
          && !to.isAmong(subject.copies().getOrDefault(edge.identifier(), List.of()))
          && to.table() != null) {
        ColumnName column = new ColumnName(new NamePattern(to.place()), to.column());
        copies.computeIfAbsent(edge.identifier(), unused -> new ArrayList<>()).add(column);
        if (edge.unsure() && !edge.isDeclaredBy(subject)) {
          unsure.add(column);
        }
      }
    }
    return subject.withCopies(copies, unsure);
  }
}
