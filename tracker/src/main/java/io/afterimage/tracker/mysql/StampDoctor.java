package io.afterimage.tracker.mysql;

import static io.afterimage.tracker.mysql.catalog.DatabaseScope.STAMP_DATABASE;

import io.afterimage.core.Diagnosis;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.mysql.catalog.DatabaseScope;
import io.afterimage.tracker.mysql.catalog.MySqlCatalog;
import io.afterimage.tracker.mysql.catalog.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Checks that a table's stamp is whole, and that it does no harm. */
final class StampDoctor {
  private static final Set<Integer> NO_PROCEDURE = Set.of(1044, 1049, 1305, 1370);
  private static final int NO_DEFINER = 1449;

  private record InstalledTrigger(MySqlCatalog.Name table, String event, String name) {
    /** A trigger keeps its name, and its stamp table, when its own table is renamed. */
    MySqlCatalog.Name stampTable() {
      return StampDoctor.stampTable(name.substring(name.lastIndexOf('_') + 1));
    }
  }

  private final Connection server;
  private final DatabaseScope scope;
  private final MySqlCatalog catalog;
  private final String setupFix;

  StampDoctor(Connection server, DatabaseScope scope, String setupFix) {
    this.server = server;
    this.scope = scope;
    this.catalog = new MySqlCatalog(server, scope);
    this.setupFix = setupFix;
  }

  /** What is wrong with these tables' stamps, each with its fix. */
  List<String> faults(List<MySqlCatalog.Name> listed) throws SQLException {
    List<String> faults = new ArrayList<>();
    for (MySqlCatalog.Name table : listed) {
      try {
        Diagnosis found = examine(table);
        if (found.level() != Diagnosis.Level.OK) {
          faults.add(found.found() + " " + found.fix());
        }
      } catch (SQLException e) {
        if (!Sql.isDenied(e)) {
          throw e;
        }
        faults.add("The stamp of " + table.table() + " cannot be checked. " + setupFix);
      }
    }
    return faults;
  }

  Diagnosis examine(MySqlCatalog.Name listed) throws SQLException {
    TableName name = scope.table(listed.database(), listed.table());
    Optional<MySqlCatalog.Table> table = catalog.table(listed);
    if (table.isEmpty()) {
      return Diagnosis.problem(
          "stamp lists " + name + ", but the login sees no such table.",
          "Correct the name, or take it off the list.");
    }
    List<String> revokes = Sql.list(server, MySqlScripts.obstaclesTo(listed), Sql.text(1));
    if (!revokes.isEmpty()) {
      return Diagnosis.problem(
          "With a stamp on "
              + name
              + ", an account that has TRIGGER there cannot restore its own dump.",
          "Remove the stamp, or run: " + String.join(" ", revokes));
    }
    boolean wasSetUp = catalog.table(stampTable(MySqlScripts.idOf(listed))).isPresent();
    String fault;
    try {
      fault =
          stampedEvents(table.get().name()).containsAll(MySqlScripts.EVENTS)
              ? null
              : "The stamp of %s lacks triggers, as after a restore or after the table was replaced.";
    } catch (SQLException e) {
      if (e.getErrorCode() == NO_DEFINER) {
        fault = "The account that set up the stamp is gone, so writes to %s fail.";
      } else if (NO_PROCEDURE.contains(e.getErrorCode())) {
        fault =
            "The stamp of %s is an earlier version's, which fails writes after a rename or a restore.";
      } else {
        throw e;
      }
    }
    if (fault != null) {
      return Diagnosis.problem(
          (wasSetUp ? fault : "The stamp is not set up for %s.").formatted(name), setupFix);
    }
    return table.get().engine().equals("InnoDB")
        ? Diagnosis.ok("The stamp of " + name + " has its triggers.")
        : Diagnosis.warning(
            "The stamp cannot name the writers of " + name + ", which has no transactions.",
            "Convert it to InnoDB, or take it off the list.");
  }

  private Set<String> stampedEvents(MySqlCatalog.Name table) throws SQLException {
    Sql.RowMapper<InstalledTrigger> read =
        row ->
            new InstalledTrigger(
                new MySqlCatalog.Name(
                    row.getString("EVENT_OBJECT_SCHEMA"), row.getString("EVENT_OBJECT_TABLE")),
                row.getString("EVENT_MANIPULATION"),
                row.getString("TRIGGER_NAME"));
    Set<String> events = new HashSet<>();
    for (InstalledTrigger trigger :
        Sql.list(server, "CALL " + STAMP_DATABASE + ".list_triggers()", read)) {
      if (trigger.table().equals(table) && catalog.table(trigger.stampTable()).isPresent()) {
        events.add(trigger.event());
      }
    }
    return events;
  }

  private static MySqlCatalog.Name stampTable(String id) {
    return new MySqlCatalog.Name(STAMP_DATABASE, "stamp_" + id);
  }
}
