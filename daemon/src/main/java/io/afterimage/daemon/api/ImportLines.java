package io.afterimage.daemon.api;

import com.google.common.collect.Lists;
import io.afterimage.daemon.api.ImportRoutes.ImportReceipt;
import io.afterimage.detector.past.PastErasure;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** The lines of an import file that have yet to be sent, and what came of the earlier ones. */
public final class ImportLines {
  /**
   * {@code people} counts the good lines: those {@code opened} now, and those already {@code
   * known}.
   */
  public record Summary(int people, int opened, int known, int badLines) {}

  private final List<Map.Entry<Long, PastErasure>> good = new ArrayList<>();
  private final Map<Long, String> bad = new TreeMap<>();
  private Summary summary = new Summary(0, 0, 0, 0);

  public void addGood(long line, PastErasure person) {
    good.add(Map.entry(line, person));
  }

  public void addBad(long line, String reason) {
    bad.put(line, reason + ".");
  }

  public int unsent() {
    return good.size() + bad.size();
  }

  public long firstUnsentGoodLine() {
    return good.get(0).getKey();
  }

  /** Returns why each line was bad or refused, in the file's order. */
  public List<String> send(Function<List<PastErasure>, ImportReceipt> importer) {
    int people = summary.people + good.size();
    int opened = summary.opened;
    int known = summary.known;
    for (var batch : Lists.partition(good, ImportRoutes.MOST_PEOPLE)) {
      ImportReceipt receipt = importer.apply(Lists.transform(batch, Map.Entry::getValue));
      receipt.refused().forEach(one -> bad.put(batch.get(one.index()).getKey(), one.reason()));
      people -= receipt.refused().size();
      opened += receipt.opened();
      known += receipt.known();
    }
    summary = new Summary(people, opened, known, summary.badLines + bad.size());
    List<String> problems = new ArrayList<>();
    bad.forEach((line, reason) -> problems.add("Line " + line + ": " + reason));
    good.clear();
    bad.clear();
    return problems;
  }

  public Summary summary() {
    return summary;
  }
}
