package io.afterimage.tracker.postgres;

import static io.afterimage.tracker.postgres.PostgresScripts.quote;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.afterimage.tracker.postgres.PostgresGrants.Table;
import io.afterimage.tracker.source.Grant;
import io.afterimage.tracker.source.Privilege;
import io.afterimage.tracker.source.StoredCode;
import io.afterimage.tracker.source.WritePaths;
import io.afterimage.tracker.source.WritePaths.Link;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Reads from the catalog how one write leads to another. It needs no privilege. */
final class PostgresWritePaths {
  /** An insert into a parent stays there, unless that is partitioned. */
  private static final Set<Privilege> INHERITED =
      Sets.immutableEnumSet(Privilege.UPDATE, Privilege.DELETE, Privilege.TRUNCATE);

  /** A row of {@code passed_writes.sql}. */
  record Passed(long from, long to, boolean partition) {}

  /** A row of {@code routines.sql}. */
  record Routine(
      long id,
      String schema,
      String name,
      String signature,
      String owner,
      boolean definer,
      String body,
      List<String> grantees,
      List<String> grantors) {
    String sql() {
      return "ROUTINE " + signature;
    }

    String phrase() {
      return (definer ? "the SECURITY DEFINER routine " : "the routine ") + signature;
    }
  }

  /** A row of {@code triggers.sql}. */
  record TriggerRow(
      long relation, String name, Privilege event, long routine, @Nullable String rule) {}

  /** A row of {@code memberships.sql}. */
  record Member(
      String login, String role, @Nullable String grantor, Set<String> reaches, boolean switched) {
    WritePaths.Membership membership() {
      String by = grantor == null ? "" : " GRANTED BY " + quote(grantor);
      return new WritePaths.Membership(
          quote(login),
          quote(role),
          reaches.stream().map(PostgresScripts::quote).collect(Collectors.toSet()),
          switched,
          "REVOKE " + quote(role) + " FROM " + quote(login) + by + ";");
    }
  }

  private final PostgresGrants grants;
  private final List<StoredCode> code = new ArrayList<>();
  private final List<Link> links = new ArrayList<>();

  private PostgresWritePaths(PostgresGrants grants) {
    this.grants = grants;
  }

  static WritePaths read(Handle sql, String source) {
    PostgresGrants grants = new PostgresGrants(sql, source);
    PostgresWritePaths paths = new PostgresWritePaths(grants);
    Map<Long, Routine> routines =
        Maps.uniqueIndex(PostgresScripts.rows(sql, "routines", Routine.class), Routine::id);
    routines.values().forEach(paths::addRoutine);
    PostgresScripts.rows(sql, "passed_writes", Passed.class).forEach(paths::addPassed);
    PostgresScripts.rows(sql, "triggers", TriggerRow.class)
        .forEach(trigger -> paths.addTrigger(trigger, routines.get(trigger.routine())));
    List<StoredCode.Relation> relations =
        grants.tables().values().stream()
            .map(table -> new StoredCode.Relation(table.schema(), table.name(), table.qualified()))
            .toList();
    paths.links.addAll(StoredCode.links(paths.code, relations));
    return new WritePaths(
        grants.privileges(),
        grants.accounts(),
        PostgresScripts.rows(sql, "memberships", Member.class).stream()
            .map(Member::membership)
            .toList(),
        paths.links,
        Set.of(),
        null);
  }

  private void addRoutine(Routine routine) {
    code.add(new StoredCode(routine.sql(), routine.name(), routine.phrase(), routine.body()));
    Grant.Target target = new Grant.Target(null, routine.sql(), List.of());
    for (int i = 0; i < routine.grantees().size(); i++) {
      var granted =
          new PostgresGrants.Granted(
              routine.id(),
              routine.grantees().get(i),
              routine.grantors().get(i),
              Set.of(Privilege.EXECUTE),
              List.of());
      grants.add(granted, target, routine.schema(), routine.owner());
    }
  }

  private void addPassed(Passed passed) {
    Table from = grants.tables().get(passed.from());
    Table to = grants.tables().get(passed.to());
    if (from == null || to == null) {
      return;
    }
    Set<Privilege> privileges =
        from.view() ? Privilege.ROW_WRITES : passed.partition() ? Privilege.ON_TABLES : INHERITED;
    String via = (from.view() ? "the view " : "the parent table ") + from.qualified();
    Link.each(privileges, from.qualified(), to.qualified(), via, !from.view()).forEach(links::add);
  }

  private void addTrigger(TriggerRow trigger, @Nullable Routine routine) {
    Table table = grants.tables().get(trigger.relation());
    if (table == null) {
      return;
    }
    String name = trigger.name() + " on " + table.qualified();
    if (trigger.rule() != null) {
      String via = "the rule " + name;
      code.add(new StoredCode(via, "", via, trigger.rule()));
      links.add(StoredCode.firing(table.qualified(), trigger.event(), via, via));
    } else if (routine != null) {
      String via = "the trigger " + name;
      links.add(StoredCode.firing(table.qualified(), trigger.event(), routine.sql(), via));
    }
  }
}
