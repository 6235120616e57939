package io.afterimage.tracker.postgres;

import io.afterimage.core.Diagnosis;
import io.afterimage.tracker.source.Diagnoses;
import io.afterimage.tracker.source.SourceConfig;
import java.util.List;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.mapper.reflect.ConstructorMapper;

/**
 * The server's settings and the login's rights, as far as the stream depends on them.
 *
 * @param oldSetup whether the tables of version 0.1 are still there
 * @param publication the publication's OID, or 0 without one
 */
record PostgresServerInfo(
    int version,
    String versionText,
    Hosting hosting,
    String walLevel,
    String walLimit,
    String idleSlotTimeout,
    String synchronousStandbys,
    boolean standby,
    boolean mayReplicate,
    boolean oldSetup,
    boolean enrolsNewTables,
    long publication,
    boolean publishesAll,
    int freeSlots) {
  private static final String QUERY = PostgresScripts.read("server");

  static PostgresServerInfo read(Handle sql) {
    return sql.createQuery(QUERY).map(ConstructorMapper.of(PostgresServerInfo.class)).one();
  }

  /** Everything that must be mended before the log is read. */
  List<Diagnosis> problems(SourceConfig config) {
    Diagnoses found = new Diagnoses();
    if (version < 140000) {
      found.problem(
          "PostgreSQL is " + versionText + ", but must be 14 or later.", "Upgrade the server.");
    }
    if (standby) {
      found.problem(
          "The server is a standby, but must be the primary.",
          "Point url at the primary. A standby can serve sweeps as replica.");
    }
    if (!walLevel.equals("logical")) {
      found.problem(
          "wal_level is " + walLevel + ", but must be logical.", hosting.enableDecoding());
    }
    if (walUnbounded() && !config.get(PostgresDatabase.ALLOW_UNBOUNDED_WAL)) {
      found.problem(
          "max_slot_wal_keep_size is unlimited, so a stopped Afterimage could fill the server's disk.",
          hosting.limitWal());
    }
    if (publication == 0) {
      found.problem(
          "Setup has not been run here, or its publication was dropped.", setupFix(config));
    } else if (!mayReplicate) {
      found.problem(
          "The login " + config.url().user() + " may not read the log.",
          hosting.allowReplication(PostgresScripts.quote(config.url().user())));
    }
    return found.toList();
  }

  boolean walUnbounded() {
    return walLimit.equals("-1");
  }

  static String setupFix(SourceConfig config) {
    return "As an administrator of the database %s, run: afterimage setup %s | psql"
        .formatted(config.url().database(), config.name());
  }
}
