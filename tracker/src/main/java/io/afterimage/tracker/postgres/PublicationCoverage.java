package io.afterimage.tracker.postgres;

import static io.afterimage.tracker.postgres.PostgresServerInfo.setupFix;
import static java.util.Comparator.comparingLong;

import io.afterimage.rules.TableName;
import io.afterimage.tracker.source.GapCause;
import io.afterimage.tracker.source.SourceConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.mapper.reflect.ConstructorMapper;
import org.jspecify.annotations.Nullable;

/** What the catalog says the stream cannot show, and which tables there are. */
record PublicationCoverage(
    List<GapCause> gaps,
    List<String> blindSpots,
    List<GapCause> warnings,
    List<KnownTables.Entry> tables) {
  private static final String QUERY = PostgresScripts.read("coverage");
  private static final String CROWDED_SCHEMAS = PostgresScripts.read("crowded_schemas");
  private static final String STRAY_PLACES = PostgresScripts.read("stray_places");

  /** A row of {@code coverage.sql}: a table or a partition. */
  record Relation(
      long id,
      String schemaName,
      String tableName,
      String rootSchema,
      String rootName,
      @Nullable String invisibleAs,
      String owner,
      @Nullable String obstacle,
      @Nullable TableGap gap,
      boolean logsLargeRows,
      boolean hasOwnKey,
      boolean failsOn18,
      boolean refusesUpdates,
      boolean waits) {}

  /**
   * A row of {@code crowded_schemas.sql}. It is {@code harmed} if it is enrolled too far already.
   */
  record CrowdedSchema(String schemaName, boolean harmed, String harm, String fix) {
    boolean holds(Relation row) {
      return schemaName.equals(row.schemaName()) || schemaName.equals(row.rootSchema());
    }
  }

  static PublicationCoverage read(Handle sql, SourceConfig config, PostgresServerInfo server) {
    return of(sql, config, server, () -> relations(sql));
  }

  /**
   * First enrols the tables that were made while another transaction held the publication, and
   * mends what DDL broke where no event trigger fired.
   */
  static PublicationCoverage catchUpAndRead(
      Handle sql, SourceConfig config, PostgresServerInfo server) {
    return of(sql, config, server, () -> caughtUp(sql));
  }

  private static List<Relation> caughtUp(Handle sql) {
    List<Relation> relations = relations(sql);
    if (relations.stream().noneMatch(row -> row.waits() || row.refusesUpdates())
        && sql.createQuery(STRAY_PLACES).mapTo(Long.class).findFirst().isEmpty()) {
      return relations;
    }
    sql.execute(PostgresScripts.read("catch_up"));
    return relations(sql);
  }

  private static PublicationCoverage of(
      Handle sql,
      SourceConfig config,
      PostgresServerInfo server,
      Supplier<List<Relation>> reading) {
    PublicationCoverage coverage =
        new PublicationCoverage(
            new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    if (!server.publishesAll()) {
      String detail = "The publication named afterimage is gone or leaves out some kinds of write.";
      coverage.gaps.add(new GapCause("publication_changed", null, detail, setupFix(config)));
    } else {
      List<CrowdedSchema> crowded =
          sql.createQuery(CROWDED_SCHEMAS).map(ConstructorMapper.of(CrowdedSchema.class)).list();
      reading.get().forEach(row -> coverage.add(row, config, crowded));
      crowded.stream().filter(CrowdedSchema::harmed).forEach(one -> coverage.warnOf(one, config));
    }
    if (config.kafka() != null) {
      coverage.blindSpots.add(
          "The stock connector loses arrays that have several dimensions, and arrays of xml, name, money, interval, varbit or point. Only sweeps read them.");
    }
    return coverage;
  }

  private static List<Relation> relations(Handle sql) {
    return sql.createQuery(QUERY).map(ConstructorMapper.of(Relation.class)).list();
  }

  private void add(Relation row, SourceConfig config, List<CrowdedSchema> crowded) {
    String relation = config.name() + "." + row.schemaName() + "." + row.tableName();
    TableName table = new TableName(config.name(), row.rootSchema(), row.rootName());
    if (config.sweepOnly().covers(table)) {
      return;
    }
    if (row.invisibleAs() != null) {
      blindSpots.add(relation + " is " + row.invisibleAs() + ", so its writes are not seen.");
      return;
    }
    tables.add(
        new KnownTables.Entry(
            row.id(),
            List.of(row.schemaName(), row.tableName()),
            List.of(row.rootSchema(), row.rootName()),
            null));
    TableGap gap = row.gap();
    if (gap != null) {
      gaps.add(gap.of(table, relation, waysRound(row, crowded) + setupFix(config)));
    }
    if (gap == TableGap.OLD_ROWS_NEEDED && row.obstacle() != null) {
      blindSpots.add(
          relation
              + " logs no old rows while "
              + row.obstacle()
              + ", so the columns of its updates are not known.");
    }
    if (row.logsLargeRows()) {
      warnings.add(
          new GapCause(
              GapCause.LARGE_ROWS,
              table,
              "Table " + relation + " has large values, and each update logs them again.",
              (row.hasOwnKey() ? "" : "Give it a primary key, or list it under sweep_only. ")
                  + "Setup gives it back its own replica identity, unless a rule needs its old rows. "
                  + setupFix(config)));
    }
  }

  /** A finding needs a table, so the schema's oldest stands for it. */
  private void warnOf(CrowdedSchema schema, SourceConfig config) {
    tables.stream()
        .filter(table -> table.root().get(0).equals(schema.schemaName()))
        .min(comparingLong(KnownTables.Entry::id))
        .map(table -> new TableName(config.name(), schema.schemaName(), table.root().get(1)))
        .ifPresent(
            table ->
                warnings.add(
                    new GapCause(
                        GapCause.LARGE_SCHEMA,
                        table,
                        "Schema %s.%s has grown large. %s"
                            .formatted(config.name(), schema.schemaName(), schema.harm()),
                        schema.fix() + " " + setupFix(config))));
  }

  private static String waysRound(Relation row, List<CrowdedSchema> crowded) {
    if (row.gap() == TableGap.UNENROLLED_TABLE || row.gap() == TableGap.STAMP_DISABLED) {
      for (CrowdedSchema schema : crowded) {
        if (schema.holds(row)) {
          return "Setup enrols no more of its schema. " + schema.harm() + " " + schema.fix() + " ";
        }
      }
    }
    if (row.waits()) {
      return "Another open transaction has made a table too. Once that ends, a running Afterimage enrols this one. If not: ";
    }
    if (row.obstacle() != null) {
      return "It cannot be fully enrolled while "
          + row.obstacle()
          + ". Change that, or list it under the source's sweep_only. ";
    }
    if (row.failsOn18()
        && (row.gap() == TableGap.OLD_ROWS_NEEDED
            || (row.gap() == TableGap.UNENROLLED_TABLE && !row.hasOwnKey()))) {
      return "It has a generated column, so with old rows its updates would fail after a move to PostgreSQL 18, until setup is run there."
          + " To accept that, give psql the options -c 'SET afterimage.generated_columns = on' -f - in what follows. ";
    }
    return row.gap() == TableGap.UNENROLLED_TABLE
        ? "Setup needs the rights of its owner, "
            + row.owner()
            + ". Where they cannot be had, list it under the source's sweep_only. "
        : "";
  }
}
