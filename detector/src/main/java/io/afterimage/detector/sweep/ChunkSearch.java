package io.afterimage.detector.sweep;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import io.afterimage.core.Problem;
import io.afterimage.detector.inspect.Match;
import io.afterimage.detector.inspect.ParallelSearch;
import io.afterimage.detector.residue.ResidueRow;
import io.afterimage.tracker.change.LargeValue;
import io.afterimage.tracker.change.Row;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Searches one chunk's rows as they are read. */
final class ChunkSearch {
  /** A table that cannot be paged is one chunk. Past this many alike, its rows are only counted. */
  private static final int MOST_ADDRESSES = 5000;

  /** A row, and the names whose second half it holds. */
  private record Item(Row row, List<KeyValueNames.Joined> halves) {}

  private final Function<List<Row>, SearchResult> search;
  private final KeyValueNames names;
  private final ParallelSearch<Item, SearchResult> searched =
      new ParallelSearch<>(this::search, this::gather);
  private final SearchResult all = new SearchResult();
  private final Multiset<Match> addressed = HashMultiset.create();
  private final long evictions = LargeValue.evictions();

  ChunkSearch(Function<List<Row>, SearchResult> search, KeyValueNames names) {
    this.search = search;
    this.names = names;
  }

  void add(Row row) {
    List<KeyValueNames.Joined> halves = new ArrayList<>();
    names.add(row, halves::add);
    searched.add(new Item(row, halves), row.bytes());
  }

  /** In the order of the rows. */
  SearchResult finish() {
    searched.flush();
    if (!all.passedOver().isEmpty() && LargeValue.evictions() != evictions) {
      // What an earlier read found in such a value must not count as gone.
      throw new Problem(
          "Too little memory was free for a large value. If that lasts, raise -Xmx in AFTERIMAGE_JAVA_OPTS.");
    }
    return all;
  }

  private void gather(SearchResult found) {
    for (ResidueRow row : found.rows()) {
      boolean room = addressed.add(row.match(), 1) < MOST_ADDRESSES;
      all.rows().add(room ? row : new ResidueRow(List.of(), null, row.match()));
    }
    found.rows().clear();
    all.addAll(found);
  }

  private SearchResult search(List<Item> items) {
    SearchResult found = search.apply(Lists.transform(items, Item::row));
    List<KeyValueNames.Joined> halves = new ArrayList<>();
    items.forEach(item -> halves.addAll(item.halves()));
    Collection<ResidueRow> named =
        halves.isEmpty()
            ? List.of()
            : search.apply(Lists.transform(halves, KeyValueNames.Joined::withName)).rows();
    if (!named.isEmpty()) {
      // A row that holds the person by itself has been counted.
      Set<List<?>> counted = new HashSet<>();
      for (ResidueRow row :
          search.apply(Lists.transform(halves, KeyValueNames.Joined::row)).rows()) {
        counted.add(identityOf(row));
      }
      named.stream().filter(row -> counted.add(identityOf(row))).forEach(found.rows()::add);
    }
    return found;
  }

  private static List<?> identityOf(ResidueRow row) {
    return List.of(row.address(), row.match().erasure());
  }
}
