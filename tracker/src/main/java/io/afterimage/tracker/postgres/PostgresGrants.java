package io.afterimage.tracker.postgres;

import static io.afterimage.tracker.postgres.PostgresScripts.quote;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.source.Grant;
import io.afterimage.tracker.source.Privilege;
import io.afterimage.tracker.source.Privileges;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jdbi.v3.core.Handle;

/** Reads who may do what from the catalog, which needs no privilege. */
final class PostgresGrants {
  private static final Privileges.GrantSyntax SPELLING =
      new Privileges.GrantSyntax(
          "\\set ON_ERROR_STOP on\nSET client_encoding = 'UTF8';\n",
          "BEGIN;\n",
          "COMMIT;\n",
          "TRUNCATE",
          PostgresScripts::quote);

  private static final ImmutableMap<String, Set<Privilege>> SERVER_WIDE_ROLES =
      ImmutableMap.of(
          "pg_read_all_data", Set.of(Privilege.SELECT),
          "pg_write_all_data", Set.of(Privilege.INSERT, Privilege.UPDATE, Privilege.DELETE));

  /** No role can have this name. */
  private static final String PUBLIC = "public";

  /** A row of {@code logins.sql}. */
  record LoginRow(
      String login, boolean builtIn, boolean superuser, Set<String> roles, Set<String> schemas) {
    Grant.Holder holder() {
      return new Grant.Holder(login, quote(login), builtIn);
    }

    boolean actsAs(String role, String schema) {
      return schemas.contains(schema) && (role.equals(PUBLIC) || roles.contains(role));
    }
  }

  /** A row of {@code grant_targets.sql}. */
  record Table(
      long id,
      String schema,
      String name,
      boolean view,
      String qualified,
      String rootSchema,
      String rootName,
      String owner,
      List<String> sequences,
      List<String> columns) {}

  /** A row of {@code grants.sql}. */
  record Granted(
      long id, String grantee, String grantor, Set<Privilege> privileges, List<String> columns) {}

  private final List<LoginRow> accounts;
  private final Map<Long, Table> tables;
  private final Map<Long, Grant.Target> targets;
  private final Map<List<String>, List<Grant.Holder>> holders = new HashMap<>();
  private final List<Grant> grants = new ArrayList<>();

  PostgresGrants(Handle sql, String source) {
    accounts = PostgresScripts.rows(sql, "logins", LoginRow.class);
    tables = Maps.uniqueIndex(PostgresScripts.rows(sql, "grant_targets", Table.class), Table::id);
    targets = ImmutableMap.copyOf(Maps.transformValues(tables, table -> target(source, table)));
    PostgresScripts.rows(sql, "grants", Granted.class).forEach(this::addGranted);
    tables.values().stream().filter(table -> !table.view()).forEach(this::addOwner);
    addServerWideRoles();
  }

  Privileges privileges() {
    return new Privileges(grants, SPELLING);
  }

  List<Grant.Holder> accounts() {
    return accounts.stream().map(LoginRow::holder).toList();
  }

  /** With the views, by OID. */
  Map<Long, Table> tables() {
    return tables;
  }

  private static Grant.Target target(String source, Table table) {
    TableName name = new TableName(source, table.rootSchema(), table.rootName());
    return new Grant.Target(table.view() ? null : name, table.qualified(), table.columns());
  }

  private void addGranted(Granted row) {
    Table table = tables.get(row.id());
    if (table == null) {
      return;
    }
    add(row, requireNonNull(targets.get(table.id())), table.schema(), table.owner());
  }

  /** Adds a grant on something in this schema. */
  void add(Granted row, Grant.Target target, String schema, String owner) {
    boolean everybody = row.grantee().equals(PUBLIC);
    String grantor = row.grantor().equals(owner) ? null : quote(row.grantor());
    grants.add(
        new Grant(
            Sets.immutableEnumSet(row.privileges()),
            List.of(target),
            row.columns(),
            everybody ? "PUBLIC" : quote(row.grantee()),
            holders(row.grantee(), schema),
            "a grant to " + (everybody ? "PUBLIC" : row.grantee()),
            new Grant.Revoke(target.sql(), false, grantor)));
  }

  /** Nothing is revoked from an owner, since the server checks foreign keys with its privileges. */
  private void addOwner(Table table) {
    String advice =
        "Give the table to a role that only migrations use, with ALTER TABLE %s OWNER TO, and grant the rest."
            .formatted(table.qualified());
    List<Grant.Target> target = List.of(requireNonNull(targets.get(table.id())));
    List<Grant.Holder> owners = holders(table.owner(), table.schema());
    String through = table.owner() + " owning the table";
    grants.add(
        new Grant(
            Privilege.ON_TABLES,
            target,
            List.of(),
            quote(table.owner()),
            owners,
            through,
            new Grant.Disown(table.sequences(), advice)));
  }

  /** These hold in every database of the server, so taking them away is not for a script. */
  private void addServerWideRoles() {
    for (LoginRow account : accounts) {
      String login = account.holder().sql();
      if (account.superuser()) {
        String command =
            "ALTER ROLE %s NOSUPERUSER; and take it out of any role that is a superuser."
                .formatted(login);
        addServerWide(account.holder(), login, Privilege.ON_TABLES, "being a superuser", command);
        continue;
      }
      for (String role : Sets.intersection(SERVER_WIDE_ROLES.keySet(), account.roles())) {
        String command =
            "REVOKE " + role + " FROM " + login + "; or from the role that passes it on.";
        Set<Privilege> privileges = requireNonNull(SERVER_WIDE_ROLES.get(role));
        addServerWide(account.holder(), quote(role), privileges, "the role " + role, command);
      }
    }
  }

  private void addServerWide(
      Grant.Holder holder,
      String grantee,
      Set<Privilege> privileges,
      String through,
      String command) {
    String advice =
        "Grant " + holder.sql() + " what it needs in every database, then run " + command;
    List<Grant.Target> all = ImmutableList.copyOf(targets.values());
    grants.add(
        new Grant(
            privileges,
            all,
            List.of(),
            grantee,
            List.of(holder),
            through,
            new Grant.ByHand(advice)));
  }

  private List<Grant.Holder> holders(String role, String schema) {
    return holders.computeIfAbsent(
        List.of(role, schema),
        key ->
            accounts.stream()
                .filter(account -> !account.superuser() && account.actsAs(role, schema))
                .map(LoginRow::holder)
                .toList());
  }
}
