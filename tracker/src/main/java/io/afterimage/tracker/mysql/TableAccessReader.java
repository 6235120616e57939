package io.afterimage.tracker.mysql;

import com.google.common.collect.Sets;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.mysql.catalog.DatabaseScope;
import io.afterimage.tracker.mysql.catalog.Sql;
import io.afterimage.tracker.source.Grant;
import io.afterimage.tracker.source.Privilege;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Reads {@link TableAccess} when it is needed, and keeps it while no grant changes. */
final class TableAccessReader {
  /** Not every change is counted: {@code mandatory_roles} is only a setting. */
  private static final Duration KEPT = Duration.ofSeconds(30);

  /** With many tables a reading is slow, and takes at most this share of the time. */
  private static final int REST_PER_READING = 100;

  /** A reading that takes no longer than this needs no rest. */
  private static final Duration QUICK = Duration.ofMillis(50);

  /**
   * The accounts that can log in as another account, or have a grant that {@link MySqlGrants}
   * skips.
   */
  private static final String REACHING_OUT =
      """
      SELECT User, Host FROM mysql.proxies_priv
      UNION SELECT User, Host FROM mysql.tables_priv
      WHERE CONCAT(Table_priv, Column_priv) RLIKE 'Insert|Update|Delete|Drop' AND NOT (%s)
      """;

  private final Connection server;
  private final ConnectionQueries queries;
  private final DatabaseScope scope;

  private TableAccess access = TableAccess.UNKNOWN;
  private long changesBefore = -1;
  private long removalsAfter;
  private long expiresNanos = System.nanoTime();
  private long restUntilNanos = System.nanoTime();

  TableAccessReader(Connection server, ConnectionQueries queries, DatabaseScope scope) {
    this.server = server;
    this.queries = queries;
    this.scope = scope;
  }

  /** At least all that was allowed at any time in the span. */
  TableAccess during(Span span) throws SQLException {
    long began = System.nanoTime();
    if (changesBefore < span.accessChanges() || began - expiresNanos > 0) {
      if (!queries.hasAllGrants() || began - restUntilNanos < 0) {
        return TableAccess.UNKNOWN;
      }
      changesBefore = queries.status().accessChanges();
      access = read();
      removalsAfter = queries.status().accessRemovals();
      long took = System.nanoTime() - began;
      long rest = Math.max(0, took - QUICK.toNanos()) * REST_PER_READING;
      restUntilNanos = began + rest;
      expiresNanos = began + Math.max(KEPT.toNanos(), rest);
    }
    return removalsAfter > span.accessRemovals() ? TableAccess.UNKNOWN : access;
  }

  private TableAccess read() throws SQLException {
    Map<String, Map<TableName, Set<Privilege>>> confined = new HashMap<>();
    Set<TableName> tables = new HashSet<>();
    Set<String> unconfined = new HashSet<>();
    for (Grant grant : MySqlGrants.read(server, scope).grants()) {
      if (Set.of(Privilege.SELECT).containsAll(grant.privileges())) {
        continue;
      }
      boolean reachesOut =
          grant.targets().isEmpty()
              || grant.undo() instanceof Grant.ByHand
              || grant.targets().stream().anyMatch(target -> target.name() == null);
      Map<TableName, Set<Privilege>> granted = new HashMap<>();
      grant.targets().stream()
          .filter(target -> target.name() != null)
          .forEach(target -> granted.put(target.name(), grant.privileges()));
      tables.addAll(granted.keySet());
      for (Grant.Holder holder : grant.holders()) {
        // Any name may have logged in by an anonymous account.
        if (holder.login().equals(MySqlAccounts.ANONYMOUS)) {
          return TableAccess.UNKNOWN;
        } else if (reachesOut) {
          unconfined.add(holder.login());
        } else {
          confined.merge(holder.login(), granted, TableAccessReader::union);
        }
      }
    }
    MySqlAccounts accounts = new MySqlAccounts(server);
    String query = REACHING_OUT.formatted(scope.condition("Db"));
    for (MySqlAccounts.UserAtHost account :
        Sql.list(server, query, row -> MySqlAccounts.account(row, 1))) {
      accounts.holding(account).forEach(holder -> unconfined.add(holder.login()));
    }
    if (unconfined.contains(MySqlAccounts.ANONYMOUS)) {
      return TableAccess.UNKNOWN;
    }
    confined.keySet().removeAll(unconfined);
    return new TableAccess(confined, tables);
  }

  private static Map<TableName, Set<Privilege>> union(
      Map<TableName, Set<Privilege>> some, Map<TableName, Set<Privilege>> more) {
    Map<TableName, Set<Privilege>> all = new HashMap<>(some);
    more.forEach(
        (table, privileges) ->
            all.merge(table, privileges, (one, other) -> Sets.union(one, other).immutableCopy()));
    return all;
  }
}
