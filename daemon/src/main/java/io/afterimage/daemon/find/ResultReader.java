package io.afterimage.daemon.find;

import static java.util.Objects.requireNonNull;

import io.afterimage.core.state.StateDatabase;
import io.afterimage.detector.request.view.ErasureView;
import io.afterimage.detector.request.view.ErasureViews;
import io.afterimage.detector.subject.ReferenceHint;
import io.afterimage.detector.sweep.NotChecked;
import io.afterimage.detector.verdict.Verdict;
import io.afterimage.tracker.finding.Finding;
import io.afterimage.tracker.finding.FindingKind;
import io.afterimage.tracker.finding.FindingQuery;
import io.afterimage.tracker.finding.Findings;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Gathers a {@link FindResult} from a search's erasures, as each comes to its verdict. */
public final class ResultReader {
  private record Key(long line, String place, boolean possible) {}

  private static final int PAGE = 1000;

  private final StateDatabase state;
  private final Findings findings;
  private final ErasureViews views;
  private final Map<Integer, Long> waiting;
  private final Map<Key, FindResult.Found> found = new LinkedHashMap<>();
  private final Set<NotChecked> notChecked = new LinkedHashSet<>();
  private boolean first = true;

  /** {@code lines} has each erasure's person, by its number. */
  public ResultReader(
      StateDatabase state,
      Findings findings,
      ErasureViews views,
      Map<Integer, Long> lines,
      List<NotChecked> known) {
    this.state = state;
    this.findings = findings;
    this.views = views;
    waiting = new LinkedHashMap<>(lines);
    notChecked.addAll(known);
  }

  /** Takes in those whose search is over, and returns whether that was everybody. */
  public boolean gather() {
    while (!waiting.isEmpty()) {
      List<Integer> page = waiting.keySet().stream().limit(PAGE).toList();
      List<ErasureView> erasures = views.briefly(page);
      if (erasures.stream().anyMatch(ErasureView::searching)) {
        return false;
      }
      for (int at = 0; at < page.size(); at++) {
        // What could not be read is the same for all, and only a full view lists all of it.
        add(
            requireNonNull(waiting.remove(page.get(at))),
            first ? views.get(page.get(at)) : erasures.get(at));
        first = false;
      }
    }
    return true;
  }

  public FindResult result() {
    return new FindResult(
        List.copyOf(found.values()), notChecked.stream().map(ResultReader::withOwnAdvice).toList());
  }

  /** There may be no daemon to run a review, and a place on the command line has no settings. */
  private static NotChecked withOwnAdvice(NotChecked one) {
    String advice = "If the person's value there is theirs alone, add it with --name or --token.";
    return new NotChecked(
        one.place(),
        one.kind(),
        one.reason()
            .replace(NotChecked.SEE_REVIEW, advice)
            .replace("the store's ignore", "the store's ignore in afterimage.yml"));
  }

  private static String withOwnAdvice(String detail) {
    return ReferenceHint.columnIn(detail)
        .map(column -> column + " holds the person's key, but may number something else.")
        .orElse(detail);
  }

  private void add(long line, ErasureView erasure) {
    erasure.notChecked().stream()
        .filter(one -> one.kind() != NotChecked.Kind.OUT_OF_REACH)
        .forEach(notChecked::add);
    boolean clean = erasure.verdict() == Verdict.CLEAN;
    List<Finding> all =
        clean
            ? List.of()
            : state.read(sql -> findings.all(sql, FindingQuery.ofErasure(erasure.id())));
    // Whatever else keeps the person from being clean must not pass for "not found".
    Set<String> open = new LinkedHashSet<>(erasure.reasons());
    all.forEach(finding -> open.remove(finding.summary()));
    notChecked.forEach(known -> open.remove(known.reason()));
    open.forEach(
        reason ->
            notChecked.add(
                new NotChecked(
                    line == 0 ? "the person" : "line " + line, NotChecked.Kind.UNREAD, reason)));
    for (ErasureView.Found one : erasure.found()) {
      List<Finding> about =
          all.stream()
              .filter(finding -> finding.state().isActive() && finding.table().equals(one.place()))
              .filter(finding -> (finding.kind() == FindingKind.POSSIBLE_COPY) == one.possible())
              .toList();
      put(
          new FindResult.Found(
              line,
              one.place(),
              one.columns(),
              one.count(),
              one.possible(),
              (about.isEmpty() ? one.details() : parts(about, Finding::details))
                  .stream().map(ResultReader::withOwnAdvice).toList(),
              about.isEmpty() ? one.rows() : parts(about, Finding::rows)));
    }
    erasure
        .retained()
        .forEach(
            kept ->
                put(
                    new FindResult.Found(
                        line,
                        kept.place(),
                        kept.columns(),
                        kept.count(),
                        false,
                        List.of("It is retained: " + kept.reason() + "."),
                        List.of())));
  }

  private void put(FindResult.Found one) {
    found.merge(new Key(one.line(), one.place(), one.possible()), one, FindResult.Found::with);
  }

  private static List<String> parts(List<Finding> findings, Function<Finding, List<String>> part) {
    return findings.stream().map(part).flatMap(List::stream).toList();
  }
}
