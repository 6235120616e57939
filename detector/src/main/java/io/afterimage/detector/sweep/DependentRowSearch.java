package io.afterimage.detector.sweep;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.afterimage.core.job.JobContext;
import io.afterimage.detector.subject.SubjectFingerprinter;
import io.afterimage.detector.sweep.AccountSearch.Account;
import io.afterimage.tracker.privacy.RowKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Finds the rows that are tied to an account only through other rows, as an invoice's lines are.
 * They hold nothing of the person, so no sweep reports them.
 */
public final class DependentRowSearch {
  /**
   * One person's rows in one table.
   *
   * @param shared they, or the rows through which they are tied, refer to somebody else too
   * @param columns those with a foreign key to a row of theirs
   * @param parents the tables to which those lead
   * @param rows the keys of the first few, safe to show
   */
  public record Dependents(
      long person,
      boolean shared,
      String table,
      List<String> columns,
      List<String> parents,
      long count,
      List<String> rows) {}

  /** What was found, and where keys could not be followed. */
  public record Result(List<Dependents> found, List<NotChecked> notChecked) {}

  private final Supplier<SiteSessions> sessions;
  private final Set<String> sources;
  private final ResidueSearch search;
  private final SubjectFingerprinter fingerprinter;
  private final RowKeys rowKeys;

  public DependentRowSearch(
      Supplier<SiteSessions> sessions,
      Set<String> sources,
      ResidueSearch search,
      SubjectFingerprinter fingerprinter,
      RowKeys rowKeys) {
    this.sessions = sessions;
    this.sources = sources;
    this.search = search;
    this.fingerprinter = fingerprinter;
    this.rowKeys = rowKeys;
  }

  /** Takes accounts by any number that the caller likes to know each person by. */
  public Result find(SetMultimap<Long, Account> accounts, JobContext context) {
    SetMultimap<Long, ForeignKeyWalk.Owner> byKey = HashMultimap.create();
    accounts.forEach(
        (person, account) -> {
          long key = fingerprinter.forKey(account.subject()).fingerprint(account.key());
          byKey.put(key, new ForeignKeyWalk.Owner(person, account.subject(), key));
        });
    Result result = new Result(new ArrayList<>(), new ArrayList<>());
    try (SiteSessions sites = sessions.get()) {
      for (String source : byKey.isEmpty() ? Set.<String>of() : sources) {
        var walk = new ForeignKeyWalk(search, search.reader(sites, context), rowKeys, byKey);
        walk.run(sites, source);
        result.found().addAll(walk.found());
        result.notChecked().addAll(walk.notChecked());
      }
    }
    return result;
  }
}
