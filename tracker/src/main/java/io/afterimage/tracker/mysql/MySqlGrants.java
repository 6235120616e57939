package io.afterimage.tracker.mysql;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import io.afterimage.core.Json;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.mysql.MySqlAccounts.UserAtHost;
import io.afterimage.tracker.mysql.catalog.DatabaseScope;
import io.afterimage.tracker.mysql.catalog.MySqlCatalog;
import io.afterimage.tracker.mysql.catalog.MySqlColumn;
import io.afterimage.tracker.mysql.catalog.Sql;
import io.afterimage.tracker.source.Grant;
import io.afterimage.tracker.source.Privilege;
import io.afterimage.tracker.source.Privileges;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads who may do what from the grant tables. It never asks for a password's hash. */
final class MySqlGrants {
  private static final Privileges.GrantSyntax SPELLING =
      new Privileges.GrantSyntax("", "SET NAMES utf8mb4;\n", "", "DROP", Sql::name);

  private static final ImmutableMap<String, Privilege> WORDS =
      Maps.uniqueIndex(Privilege.ON_TABLES, SPELLING::word);

  private static final String FLAGS =
      WORDS.keySet().stream()
          .map(word -> "IF(" + word + "_priv = 'Y', '" + word + "', NULL)")
          .collect(Collectors.joining(", ", "CONCAT_WS(',', ", ")"));

  private record Entry(
      UserAtHost account,
      Set<Privilege> privileges,
      String database,
      String table,
      String column) {}

  private final Connection server;
  private final DatabaseScope scope;
  private final MySqlAccounts accounts;
  private final boolean partialRevokes;
  private final Map<MySqlCatalog.Name, Grant.Target> targets = new LinkedHashMap<>();
  private final List<Grant> grants = new ArrayList<>();

  private MySqlGrants(Connection server, DatabaseScope scope) throws SQLException {
    this.server = server;
    this.scope = scope;
    accounts = new MySqlAccounts(server);
    partialRevokes = Sql.one(server, "SELECT @@global.partial_revokes", row -> row.getBoolean(1));
  }

  static Privileges read(Connection server, DatabaseScope scope) throws SQLException {
    MySqlGrants reader = new MySqlGrants(server, scope);
    reader.readTargets();
    reader.addGlobal();
    reader.addDatabases();
    reader.addTables();
    return new Privileges(reader.grants, SPELLING);
  }

  /** Views too, since revoking a wildcard must not take them away. */
  private void readTargets() throws SQLException {
    String watched = scope.condition("TABLE_SCHEMA");
    ListMultimap<MySqlCatalog.Name, MySqlColumn> columns =
        new MySqlCatalog(server, scope).columns(watched);
    String query =
        "SELECT TABLE_SCHEMA, TABLE_NAME, TABLE_TYPE = 'BASE TABLE' FROM information_schema.TABLES WHERE %s ORDER BY 1, 2"
            .formatted(watched);
    Sql.map(server, query, MySqlCatalog::name, row -> row.getBoolean(3))
        .forEach(
            (name, isTable) -> {
              TableName table = isTable ? scope.table(name.database(), name.table()) : null;
              List<String> names = columns.get(name).stream().map(MySqlColumn::name).toList();
              targets.put(name, new Grant.Target(table, name.quoted(), names));
            });
  }

  /** These are left to a person, since they also reach the server's own databases. */
  private void addGlobal() throws SQLException {
    Optional<Map<UserAtHost, String>> restrictions = restrictions();
    for (Entry entry : entries(FLAGS + ", '', '', '' FROM mysql.user")) {
      JsonNode revoked =
          Json.read(restrictions.map(all -> all.get(entry.account())).orElse("[]"), JsonNode.class);
      String through =
          "a grant on *.* to "
              + entry.account()
              + (restrictions.isEmpty() ? ", unless it is partially revoked" : "");
      ListMultimap<Set<String>, Privilege> byExceptions =
          Multimaps.index(entry.privileges(), privilege -> databasesWithout(privilege, revoked));
      for (Set<String> except : byExceptions.keySet()) {
        Set<Privilege> privileges = Sets.immutableEnumSet(byExceptions.get(except));
        addWildcard(entry, privileges, name -> !except.contains(name), "*.*", through, false);
      }
    }
  }

  /** Empty if the login may not read them: their column can also hold a password's hash. */
  private Optional<Map<UserAtHost, String>> restrictions() throws SQLException {
    if (!partialRevokes) {
      return Optional.of(Map.of());
    }
    String query =
        "SELECT User, Host, COALESCE(User_attributes->>'$.Restrictions', '[]') FROM mysql.user";
    try {
      return Optional.of(Sql.map(server, query, row -> MySqlAccounts.account(row, 1), Sql.text(3)));
    } catch (SQLException e) {
      if (Sql.isDenied(e)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private static Set<String> databasesWithout(Privilege privilege, JsonNode restrictions) {
    Set<String> databases = new HashSet<>();
    for (JsonNode restriction : restrictions) {
      for (JsonNode word : restriction.path("Privileges")) {
        if (privileges(word.asText()).contains(privilege)) {
          databases.add(restriction.path("Database").asText());
        }
      }
    }
    return databases;
  }

  private void addDatabases() throws SQLException {
    for (Entry entry : entries(FLAGS + ", Db, '', '' FROM mysql.db")) {
      String pattern = entry.database();
      String on = Sql.name(pattern) + ".*";
      boolean allWatched = scope.database().isEmpty() || partialRevokes || !pattern.contains("%");
      Predicate<String> databases = partialRevokes ? pattern::equals : like(pattern);
      String through = "a grant on " + on + " to " + entry.account();
      addWildcard(entry, entry.privileges(), databases, on, through, allWatched);
    }
  }

  private Predicate<String> like(String pattern) {
    StringBuilder regex = new StringBuilder();
    for (Matcher part = Pattern.compile("(?s)(%+)|(_)|\\\\?(.)").matcher(pattern); part.find(); ) {
      if (part.group(3) != null) {
        regex.append(Pattern.quote(part.group(3)));
      } else {
        regex.append(part.group(1) != null ? ".*" : ".");
      }
    }
    int flags = Pattern.DOTALL | (scope.ignoresCase() ? Pattern.CASE_INSENSITIVE : 0);
    return Pattern.compile(regex.toString(), flags).asMatchPredicate();
  }

  private void addWildcard(
      Entry entry,
      Set<Privilege> privileges,
      Predicate<String> databases,
      String on,
      String through,
      boolean allWatched) {
    List<Grant.Target> reached =
        List.copyOf(Maps.filterKeys(targets, name -> databases.test(name.database())).values());
    String from = entry.account().sql();
    String words = privileges.stream().map(SPELLING::word).collect(Collectors.joining(", "));
    Grant.Undo undo =
        allWatched
            ? new Grant.Revoke(on, true, null)
            : new Grant.ByHand(
                "Grant %1$s what it needs, also in databases that are not watched, then run REVOKE %2$s ON %3$s FROM %1$s;"
                    .formatted(from, words, on));
    // A grant on a database to the anonymous user holds for everybody.
    boolean everybody = entry.account().user().isEmpty() && !entry.database().isEmpty();
    List<Grant.Holder> holders =
        everybody ? accounts.everybody() : accounts.holding(entry.account());
    grants.add(new Grant(privileges, reached, List.of(), from, holders, through, undo));
  }

  private void addTables() throws SQLException {
    for (Entry entry : entries("Table_priv, Db, Table_name, '' FROM mysql.tables_priv")) {
      addTable(entry, List.of());
    }
    Map<Entry, List<String>> columns = new LinkedHashMap<>();
    for (Entry entry :
        entries("Column_priv, Db, Table_name, Column_name FROM mysql.columns_priv")) {
      Entry table =
          new Entry(entry.account(), entry.privileges(), entry.database(), entry.table(), "");
      columns.computeIfAbsent(table, key -> new ArrayList<>()).add(entry.column());
    }
    columns.forEach(this::addTable);
  }

  /** MySQL keeps the grants on tables and columns that have been dropped. */
  private void addTable(Entry entry, List<String> columns) {
    Grant.Target target = targets.get(new MySqlCatalog.Name(entry.database(), entry.table()));
    if (target == null) {
      return;
    }
    List<String> existing =
        target.columns().stream()
            .filter(column -> columns.stream().anyMatch(column::equalsIgnoreCase))
            .toList();
    if (existing.isEmpty() == columns.isEmpty()) {
      List<Grant.Holder> holders = accounts.holding(entry.account());
      String through = "a grant to " + entry.account();
      Grant.Undo undo = new Grant.Revoke(target.sql(), false, null);
      grants.add(
          new Grant(
              entry.privileges(),
              List.of(target),
              existing,
              entry.account().sql(),
              holders,
              through,
              undo));
    }
  }

  private List<Entry> entries(String rest) throws SQLException {
    String query = "SELECT User, Host, " + rest + " ORDER BY 1, 2, 4, 5, 6";
    return Sql.list(server, query, MySqlGrants::entry).stream()
        .filter(entry -> !entry.privileges().isEmpty())
        .toList();
  }

  private static Entry entry(ResultSet row) throws SQLException {
    UserAtHost account = MySqlAccounts.account(row, 1);
    Set<Privilege> privileges = privileges(row.getString(3));
    return new Entry(account, privileges, row.getString(4), row.getString(5), row.getString(6));
  }

  private static Set<Privilege> privileges(String words) {
    return Splitter.on(',')
        .splitToStream(words.toUpperCase(Locale.ROOT))
        .filter(WORDS::containsKey)
        .map(WORDS::get)
        .collect(Sets.toImmutableEnumSet());
  }
}
