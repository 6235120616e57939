package io.afterimage.daemon.find;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import io.afterimage.detector.sweep.DependentRowSearch;
import io.afterimage.detector.sweep.NotChecked;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** What one search found, and what it could not read. It holds no value that was looked for. */
public record FindResult(List<Found> found, List<NotChecked> notChecked) {
  /** These name what was left out on purpose. */
  private static final Set<NotChecked.Kind> DELIBERATE =
      Set.of(NotChecked.Kind.IDENTIFIER, NotChecked.Kind.IGNORED);

  /**
   * One person in one place.
   *
   * @param line theirs in the file of people; 0, and left out, if there is no file
   * @param possible whether it may be somebody or something else
   * @param details a sentence for each identifier, with its form
   * @param rows the first few, masked where they may be personal
   */
  public record Found(
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) long line,
      String place,
      List<String> columns,
      long count,
      boolean possible,
      List<String> details,
      List<String> rows) {
    private static Found of(DependentRowSearch.Dependents rows) {
      String detail =
          "A foreign key on %s leads to the person's rows in %s.%s"
              .formatted(
                  String.join(", ", rows.columns()),
                  String.join(" or ", rows.parents()),
                  rows.shared() ? " These rows, or those, refer to somebody else too." : "");
      return new Found(
          rows.person(),
          rows.table(),
          rows.columns(),
          rows.count(),
          rows.shared(),
          List.of(detail),
          rows.rows());
    }

    /** The same person, found there as another of their accounts, perhaps in the same rows. */
    Found with(Found other) {
      return new Found(
          line,
          place,
          union(columns, other.columns),
          Math.max(count, other.count),
          possible,
          union(details, other.details),
          union(rows, other.rows));
    }

    private static List<String> union(List<String> some, List<String> more) {
      return Stream.concat(some.stream(), more.stream()).distinct().toList();
    }
  }

  /** Puts what was found in order: by person, the sure before the possible, and by place. */
  public FindResult {
    found =
        found.stream()
            .sorted(
                Comparator.comparingLong(Found::line)
                    .thenComparing(Found::possible)
                    .thenComparing(Found::place))
            .toList();
  }

  /** With the rows that are tied to the people through other rows. */
  public FindResult with(DependentRowSearch.Result dependents) {
    return new FindResult(
        Stream.concat(found.stream(), dependents.found().stream().map(Found::of)).toList(),
        Stream.concat(notChecked.stream(), dependents.notChecked().stream()).toList());
  }

  @JsonIgnore
  public boolean isAllRead() {
    return notChecked.stream().map(NotChecked::kind).allMatch(DELIBERATE::contains);
  }
}
