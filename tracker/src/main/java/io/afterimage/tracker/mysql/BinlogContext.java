package io.afterimage.tracker.mysql;

import io.afterimage.tracker.source.LogContext;
import java.sql.SQLException;
import java.util.Set;

/** What a reader of the stock connector's records knows of a MySQL server, or may ask it. */
public final class BinlogContext implements LogContext {
  private final Scope scope;
  private final long serverId;
  private final boolean logsCascades;
  private final MySqlDatabase database;

  BinlogContext(Scope scope, long serverId, boolean logsCascades, MySqlDatabase database) {
    this.scope = scope;
    this.serverId = serverId;
    this.logsCascades = logsCascades;
    this.database = database;
  }

  public Scope scope() {
    return scope;
  }

  /** The watched server's own, which replicated transactions do not carry. */
  public long serverId() {
    return serverId;
  }

  public Set<String> tablesIn(String schema) throws SQLException {
    String query =
        "SELECT TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA = "
            + Sql.literal(schema);
    return Set.copyOf(database.ask(own -> Sql.list(own, query, row -> row.getString(1))));
  }

  /** Whether a foreign key cascades into the table, on a server that logs what it does. */
  public boolean logsCascadesInto(String schema, String table) throws SQLException {
    Catalog.Name name = new Catalog.Name(schema, table);
    return logsCascades
        && database.ask(own -> new Catalog(own, scope).links()).stream()
            .anyMatch(link -> link.cascades() && link.table().equals(name));
  }
}
