package io.afterimage.tracker.mysql;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.graph.Traverser;
import io.afterimage.tracker.mysql.catalog.Sql;
import io.afterimage.tracker.source.Grant;
import io.afterimage.tracker.source.WritePaths;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The accounts that can log in, and the roles that each can take on. */
final class MySqlAccounts {
  /** What the holder of an account with no name is called. */
  static final String ANONYMOUS = "(anonymous)";

  private static final Set<String> BUILT_IN =
      Set.of("root", "rdsadmin", "azure_superuser", "debian-sys-maint");

  /** A user or a role. */
  record UserAtHost(String user, String host) {
    String sql() {
      return Sql.name(user) + "@" + Sql.name(host);
    }

    @Override
    public String toString() {
      return user + "@" + host;
    }
  }

  private final List<Grant.Holder> everybody = new ArrayList<>();
  private final List<WritePaths.Membership> memberships = new ArrayList<>();
  private final ListMultimap<UserAtHost, Grant.Holder> holders = ArrayListMultimap.create();

  MySqlAccounts(Connection server) throws SQLException {
    String edges = "SELECT TO_USER, TO_HOST, FROM_USER, FROM_HOST FROM mysql.role_edges";
    ListMultimap<UserAtHost, UserAtHost> roles =
        Sql.groups(server, edges, row -> account(row, 1), row -> account(row, 3));
    List<UserAtHost> mandatory =
        parse(Sql.one(server, "SELECT @@global.mandatory_roles", Sql.text(1)));
    String logins = "SELECT User, Host FROM mysql.user WHERE account_locked = 'N' ORDER BY 1, 2";
    for (UserAtHost login : Sql.list(server, logins, row -> account(row, 1))) {
      String name = login.user().isEmpty() ? ANONYMOUS : login.user();
      Grant.Holder holder = new Grant.Holder(name, login.sql(), BUILT_IN.contains(login.user()));
      everybody.add(holder);
      for (UserAtHost role : roles.get(login)) {
        Set<String> reaches = new HashSet<>();
        Traverser.<UserAtHost>forGraph(roles::get)
            .breadthFirst(role)
            .forEach(each -> reaches.add(each.sql()));
        String revoke = "REVOKE " + role.sql() + " FROM " + login.sql() + ";";
        memberships.add(new WritePaths.Membership(login.sql(), role.sql(), reaches, false, revoke));
      }
      for (UserAtHost role : Traverser.<UserAtHost>forGraph(roles::get).breadthFirst(mandatory)) {
        memberships.add(
            new WritePaths.Membership(login.sql(), role.sql(), Set.of(role.sql()), false, null));
      }
      Traverser.<UserAtHost>forGraph(roles::get)
          .breadthFirst(Iterables.concat(List.of(login), mandatory))
          .forEach(role -> holders.put(role, holder));
    }
  }

  static UserAtHost account(ResultSet row, int first) throws SQLException {
    return new UserAtHost(row.getString(first), row.getString(first + 1));
  }

  private static List<UserAtHost> parse(String list) {
    CharMatcher quotes = CharMatcher.anyOf("`'\" ");
    return Splitter.on(',')
        .trimResults()
        .omitEmptyStrings()
        .splitToStream(list)
        .map(role -> Splitter.on('@').limit(2).trimResults(quotes).splitToList(role))
        .map(parts -> new UserAtHost(parts.get(0), parts.size() == 1 ? "%" : parts.get(1)))
        .toList();
  }

  List<Grant.Holder> everybody() {
    return everybody;
  }

  List<WritePaths.Membership> memberships() {
    return memberships;
  }

  /** The account itself if it can log in, and all that have it as a role. */
  List<Grant.Holder> holding(UserAtHost account) {
    return holders.get(account);
  }
}
