package io.afterimage.tracker.stream;

import io.afterimage.core.Diagnosis;
import io.afterimage.core.Problem;
import io.afterimage.core.state.Keyring;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.source.Checkpoint;
import io.afterimage.tracker.source.Database;
import io.afterimage.tracker.source.Database.Cascade;
import io.afterimage.tracker.source.LogInspection;
import io.afterimage.tracker.source.LogReader;
import io.afterimage.tracker.source.Privileges;
import io.afterimage.tracker.source.RoleGrants;
import io.afterimage.tracker.source.SourceConfig;
import io.afterimage.tracker.source.TableReader;
import io.afterimage.tracker.source.TableReader.Numbering;
import io.afterimage.tracker.source.TableReader.Relation;
import io.afterimage.tracker.source.WritePaths;
import java.sql.SQLException;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A database as everything but its stream uses it. While the source is paused, each call fails as
 * if the server were down, and so no caller needs to know of pauses.
 */
public final class PausableDatabase implements Database {
  private static final Logger LOG = LoggerFactory.getLogger(PausableDatabase.class);

  private interface DatabaseCall<T> {
    T make() throws SQLException;
  }

  private static final class Paused extends SQLException {
    private static final long serialVersionUID = 1L;
  }

  private final Database database;
  private final SourcePauses pauses;
  private final Set<Session> sessions = ConcurrentHashMap.newKeySet();

  /** Calls share it, and disconnecting waits for them. */
  private final ReadWriteLock use = new ReentrantReadWriteLock();

  private volatile boolean disconnecting;

  public PausableDatabase(Database database, SourcePauses pauses) {
    this.database = database;
    this.pauses = pauses;
  }

  /** For the stream, which reads on for a moment after a pause has begun. */
  Database unguarded() {
    return database;
  }

  @Override
  public SourceConfig config() {
    return database.config();
  }

  @Override
  public String setupSql() {
    return database.setupSql();
  }

  @Override
  public String removalSql() {
    return database.removalSql();
  }

  @Override
  public String lineageNamespace() {
    return database.lineageNamespace();
  }

  @Override
  public String lineageName(String table) {
    return database.lineageName(table);
  }

  @Override
  public List<Diagnosis> diagnose() {
    try {
      return unlessPaused(database::diagnose);
    } catch (SQLException e) {
      return List.of(new Diagnosis(Diagnosis.Level.WARNING, explain(e), null));
    }
  }

  @Override
  public LogReader openLog(
      @Nullable Checkpoint checkpoint, StateDatabase state, Keyring keyring, Clock clock)
      throws SQLException {
    return unlessPaused(() -> database.openLog(checkpoint, state, keyring, clock));
  }

  @Override
  public LogInspection inspect() throws SQLException {
    return unlessPaused(database::inspect);
  }

  @Override
  public Position head() throws SQLException {
    return unlessPaused(database::head);
  }

  @Override
  public TableReader openTables(@Nullable Position fence) throws SQLException {
    return unlessPaused(
        () -> {
          Session session = new Session(database.openTables(fence));
          sessions.add(session);
          return session;
        });
  }

  @Override
  public List<Cascade> unloggedCascades() throws SQLException {
    return unlessPaused(database::unloggedCascades);
  }

  @Override
  public Privileges privileges() throws SQLException {
    return unlessPaused(database::privileges);
  }

  @Override
  public RoleGrants roleGrants() throws SQLException {
    return unlessPaused(database::roleGrants);
  }

  @Override
  public WritePaths writePaths() throws SQLException {
    return unlessPaused(database::writePaths);
  }

  @Override
  public String explain(Throwable failure) {
    return failure instanceof Paused
        ? SourcePauses.describe(config().name())
        : database.explain(failure);
  }

  /** Waits for the calls that are under way, and also closes every reader of tables. */
  @Override
  public void disconnect() {
    disconnecting = true;
    use.writeLock().lock();
    try {
      for (Session session : List.copyOf(sessions)) {
        try {
          session.close();
        } catch (SQLException e) {
          LOG.debug("A session did not close cleanly", e);
        }
      }
      database.disconnect();
    } finally {
      disconnecting = false;
      use.writeLock().unlock();
    }
  }

  private <T> T unlessPaused(DatabaseCall<T> call) throws SQLException {
    // Also before the lock, so that nobody queues behind a disconnect that is waiting.
    refuseIfPaused();
    use.readLock().lock();
    try {
      refuseIfPaused();
      return call.make();
    } finally {
      use.readLock().unlock();
    }
  }

  private void refuseIfPaused() throws Paused {
    if (pauses.isPaused(config().name())) {
      throw new Paused();
    }
  }

  private final class Session implements TableReader {
    private final TableReader tables;

    Session(TableReader tables) {
      this.tables = tables;
    }

    @Override
    public List<Relation> relations() throws SQLException {
      return unlessPaused(tables::relations);
    }

    @Override
    public List<KeyConstraint> keyConstraints() throws SQLException {
      return unlessPaused(tables::keyConstraints);
    }

    @Override
    public Numbering numbering(Relation relation, String column) throws SQLException {
      return unlessPaused(() -> tables.numbering(relation, column));
    }

    @Override
    public Map<String, List<String>> labels(Relation relation) throws SQLException {
      return unlessPaused(() -> tables.labels(relation));
    }

    @Override
    public List<TableName> foreignTables() throws SQLException {
      return unlessPaused(tables::foreignTables);
    }

    @Override
    public @Nullable String scan(
        Relation relation, @Nullable String cursor, int rows, Consumer<Row> each)
        throws SQLException {
      // A table that comes all at once must not keep a pause waiting.
      Consumer<Row> untilPaused =
          row -> {
            if (disconnecting) {
              throw new Problem(SourcePauses.describe(config().name()));
            }
            each.accept(row);
          };
      return unlessPaused(
              () -> Optional.ofNullable(tables.scan(relation, cursor, rows, untilPaused)))
          .orElse(null);
    }

    @Override
    public boolean scansInChunks(Relation relation) throws SQLException {
      return unlessPaused(() -> tables.scansInChunks(relation));
    }

    @Override
    public boolean sample(Relation relation, int rows, Consumer<Row> each) throws SQLException {
      return unlessPaused(() -> tables.sample(relation, rows, each));
    }

    @Override
    public String selectSql(Relation relation, List<List<String>> keys) throws SQLException {
      return unlessPaused(() -> tables.selectSql(relation, keys));
    }

    @Override
    public void find(
        Relation relation, List<String> columns, List<List<String>> tuples, Consumer<Row> each)
        throws SQLException {
      var unused =
          unlessPaused(
              () -> {
                tables.find(relation, columns, tuples, each);
                return true;
              });
    }

    @Override
    public void close() throws SQLException {
      if (sessions.remove(this)) {
        tables.close();
      }
    }
  }
}
