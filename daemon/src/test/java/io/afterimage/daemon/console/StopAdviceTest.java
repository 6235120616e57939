package io.afterimage.daemon.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import io.afterimage.core.Secret;
import io.afterimage.rules.Operation;
import io.afterimage.rules.Ownership;
import io.afterimage.testservers.Engine;
import io.afterimage.testservers.Login;
import io.afterimage.testservers.TestDatabase;
import io.afterimage.tracker.Databases;
import io.afterimage.tracker.finding.Finding;
import io.afterimage.tracker.finding.FindingKind;
import io.afterimage.tracker.grant.StopAdvice;
import io.afterimage.tracker.ownership.Rulebook;
import io.afterimage.tracker.source.Database;
import io.afterimage.tracker.source.SourceConfig;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The offered SQL is run, and then the rogue's write and the allowed ones are made again. */
class StopAdviceTest {
  private static final String UPDATE = "UPDATE posts SET body = 'x'";
  private static final String REGISTERED = "UPDATE posts SET title = 'x'";
  private static final String POSTS = "CREATE TABLE posts (title varchar(9), body varchar(9))";
  private static final String ROLE =
      "CREATE ROLE $role; GRANT UPDATE ON posts TO $role; GRANT $role TO $rogue, $owner";
  private static final String MYSQL_ROLE =
      "CREATE ROLE $role; GRANT UPDATE ON $db.* TO $role; GRANT $role TO $rogue, $owner; SET DEFAULT ROLE ALL TO $rogue, $owner";
  private static final String VIEWS =
      "CREATE VIEW base AS SELECT * FROM posts; CREATE VIEW v AS SELECT * FROM base; GRANT SELECT, UPDATE ON v TO $rogue";
  private static final String TRIGGER =
      "CREATE FUNCTION f() RETURNS trigger SECURITY DEFINER LANGUAGE plpgsql AS $$BEGIN UPDATE public.posts SET body = 'x';RETURN NEW;END$$; CREATE TRIGGER t AFTER INSERT ON inbox FOR EACH ROW EXECUTE FUNCTION f(); GRANT UPDATE ON posts TO $rogue";
  private static final String MYSQL_TRIGGER =
      "CREATE TRIGGER t AFTER INSERT ON inbox FOR EACH ROW UPDATE posts SET body = 'x'";
  private static final String INBOX = "INSERT INTO inbox VALUES (1)";

  /** Who the rogue's login is in the ownership file. */
  enum Rogue {
    UNLISTED,
    /** Registered for the title of posts, and for the inbox. */
    EDITOR,
    /** Listed, and registered for the inbox. */
    MAILER,
    /** The editor, on a login that the owner uses too. */
    SHARED,
    /** The editor, which has its logins by a pattern. */
    LEASED
  }

  /**
   * Statements are parted by a semicolon and a space.
   *
   * @param refusal part of the reason, if there must be no SQL
   */
  record Case(String name, Engine only, Rogue rogue, String setUp, String write, String refusal) {
    @Override
    public String toString() {
      return name + ", " + rogue;
    }
  }

  static Stream<Arguments> cases() {
    Engine pg = Engine.POSTGRESQL;
    Engine my = Engine.MYSQL;
    String direct = "GRANT UPDATE ON posts TO $rogue";
    String partitions =
        "DROP TABLE posts; "
            + POSTS
            + " PARTITION BY LIST (title); CREATE TABLE part PARTITION OF posts DEFAULT; GRANT ALL ON posts TO $owner; GRANT UPDATE ON posts, part TO $rogue";
    String parent =
        "CREATE TABLE above (body varchar(9)); ALTER TABLE posts INHERIT above; GRANT UPDATE ON above TO $rogue";
    String routine =
        "CREATE PROCEDURE p(n int) SECURITY DEFINER LANGUAGE sql AS $$UPDATE posts SET body = 'x'$$";
    String rule = "CREATE RULE r AS ON INSERT TO inbox DO ALSO " + UPDATE;
    String ownRole = "REVOKE UPDATE ON posts FROM $owner; ";
    String ownedByRole =
        "CREATE ROLE $role; ALTER TABLE posts OWNER TO $role; GRANT $role TO $rogue";
    return Stream.of(
            new Case("a grant", null, Rogue.EDITOR, direct, UPDATE, null),
            new Case(
                "a column",
                null,
                Rogue.UNLISTED,
                "GRANT UPDATE (body) ON posts TO $rogue",
                UPDATE,
                null),
            new Case("a grant", null, Rogue.SHARED, direct, UPDATE, "shared with content"),
            new Case("views", null, Rogue.MAILER, VIEWS, "UPDATE v SET body = 'x'", null),
            new Case(
                "views",
                null,
                Rogue.EDITOR,
                VIEWS + "; " + direct,
                "UPDATE v SET body = 'x'",
                "the view"),
            new Case(
                "a partition", pg, Rogue.EDITOR, partitions, "UPDATE part SET body = 'x'", null),
            new Case("a grant", null, Rogue.LEASED, direct, UPDATE, "leased login"),
            new Case("its own role", pg, Rogue.LEASED, ROLE.replace(", $owner", ""), UPDATE, null),
            new Case("a role", pg, Rogue.LEASED, ROLE, UPDATE, "a role of its own"),
            new Case("a parent", pg, Rogue.UNLISTED, parent, "UPDATE above SET body = 'x'", null),
            new Case(
                "a role",
                pg,
                Rogue.UNLISTED,
                ownRole + ROLE + "; ALTER ROLE $owner SET role = $role",
                UPDATE,
                null),
            new Case("a role", pg, Rogue.EDITOR, ownRole + ROLE, UPDATE, null),
            new Case(
                "SET ROLE",
                pg,
                Rogue.EDITOR,
                ROLE + "; ALTER ROLE $owner SET role = $role",
                UPDATE,
                "a role of its own"),
            new Case(
                "PUBLIC",
                pg,
                Rogue.EDITOR,
                ownRole + "GRANT UPDATE ON posts TO PUBLIC",
                UPDATE,
                null),
            new Case(
                "owning",
                pg,
                Rogue.EDITOR,
                "ALTER TABLE posts ADD id serial; ALTER TABLE posts OWNER TO $rogue",
                UPDATE,
                null),
            new Case("an owning role", pg, Rogue.UNLISTED, ownedByRole, UPDATE, null),
            new Case("an owning role", pg, Rogue.MAILER, ownedByRole, UPDATE, "owning the table"),
            new Case(
                "a grant passed on",
                pg,
                Rogue.UNLISTED,
                direct + " WITH GRANT OPTION; SET ROLE $rogue; GRANT UPDATE ON posts TO $owner",
                UPDATE,
                "CASCADE"),
            new Case("a trigger", pg, Rogue.UNLISTED, TRIGGER, INBOX, null),
            new Case("a trigger", pg, Rogue.MAILER, TRIGGER, INBOX, "SECURITY DEFINER"),
            new Case("a rule", pg, Rogue.MAILER, rule, INBOX, "the rule r"),
            new Case("a routine", pg, Rogue.MAILER, routine, "CALL p(1)", null),
            new Case("db.*", my, Rogue.EDITOR, "GRANT ALL ON $db.* TO $rogue", UPDATE, null),
            new Case("a role on db.*", my, Rogue.UNLISTED, ownRole + MYSQL_ROLE, UPDATE, null),
            new Case("a role on db.*", my, Rogue.EDITOR, ownRole + MYSQL_ROLE, UPDATE, null),
            new Case("a trigger", my, Rogue.UNLISTED, MYSQL_TRIGGER, INBOX, null),
            new Case("a trigger", my, Rogue.MAILER, MYSQL_TRIGGER, INBOX, "the trigger t"))
        .flatMap(
            each ->
                Stream.of(Engine.values())
                    .filter(engine -> each.only() == null || each.only() == engine)
                    .map(engine -> Arguments.of(engine, each)));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void theSqlStopsTheRogueAloneOrThereIsAReason(Engine engine, Case given) throws SQLException {
    try (TestDatabase database = engine.shared().createDatabase()) {
      Login rogue = database.server().createLogin("rogue");
      Login owner = database.server().createLogin("owner");
      String setUp =
          POSTS
              + "; CREATE TABLE inbox (id int); GRANT SELECT, UPDATE ON posts TO $owner; GRANT INSERT ON inbox TO $rogue; "
              + given.setUp();
      database.execute(
          setUp
              .replace("$rogue", rogue.name())
              .replace("$owner", owner.name())
              .replace("$role", rogue.name() + "_rw")
              .replace("$db", database.name())
              .split("; "));
      database.execute(rogue, given.write());

      StopAdvice advice = advice(database, given.rogue(), rogue, owner);

      if (given.refusal() != null) {
        assertThat(advice.sql()).isNull();
        assertThat(advice.notes()).anyMatch(note -> note.contains(given.refusal()));
        return;
      }
      assertThat(advice.sql()).as("%s", advice.notes()).isNotNull();
      database.pipe(database.server().admin(), advice.sql()).orThrow();
      for (String write : List.of(given.write(), UPDATE)) {
        assertThatThrownBy(() -> database.execute(rogue, write)).hasStackTraceContaining("denied");
      }
      database.execute(owner, UPDATE);
      if (given.rogue() != Rogue.UNLISTED) {
        database.execute(rogue, given.rogue() == Rogue.MAILER ? INBOX : REGISTERED, INBOX);
      }
    }
  }

  @Test
  void theLeasesOfOnePatternShareOneReason() throws SQLException {
    try (TestDatabase database = Engine.POSTGRESQL.shared().createDatabase()) {
      Login first = database.server().createLogin("lease_1799000001");
      Login second = database.server().createLogin("lease_1799000002");
      database.execute(POSTS, "GRANT UPDATE ON posts TO " + first.name() + ", " + second.name());

      StopAdvice advice = advice(database, Rogue.UNLISTED, first, database.server().admin());
      // On the shared server they would be among PUBLIC in the other cases.
      database.execute("DROP TABLE posts", "DROP ROLE " + first.name() + ", " + second.name());

      assertThat(advice.notes()).singleElement().asString().startsWith("lease_* is a leased login");
    }
  }

  /** Afterimage's own login sees neither triggers nor routines. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          UPDATE ON posts; INSERT ON inbox             | the trigger t, by INSERT on $db.inbox
          UPDATE, INSERT ON $db.*                      | the view v, by INSERT on $db.v
          UPDATE ON posts; EXECUTE ON PROCEDURE first  | the routine first, by EXECUTE
          INSERT (id) ON inbox                         | the trigger t, by INSERT on $db.inbox
          UPDATE ON posts; DELETE ON inbox             | ""
          UPDATE ON posts; EXECUTE ON PROCEDURE second | ""
          UPDATE ON posts; EXECUTE ON PROCEDURE shows  | ""
          """)
  void onMySqlTheSqlFailsWhileHiddenCodeLeavesAWayOpen(String grants, String way)
      throws SQLException {
    try (TestDatabase database = Engine.MYSQL.shared().createDatabase()) {
      Login rogue = database.server().createLogin("rogue");
      Login reader = database.server().createLogin("reader");
      String role = rogue.name() + "_rw";
      database.execute(
          POSTS,
          "CREATE TABLE inbox (id int)",
          "CREATE VIEW v AS SELECT * FROM inbox",
          "CREATE PROCEDURE second() SQL SECURITY INVOKER " + UPDATE,
          "CREATE PROCEDURE first() CALL second",
          "CREATE PROCEDURE shows() SELECT * FROM posts",
          "CREATE TRIGGER t AFTER INSERT ON inbox FOR EACH ROW CALL second()",
          "GRANT SELECT, SHOW VIEW ON %s.* TO %s".formatted(database.name(), reader.name()),
          "GRANT SELECT ON mysql.* TO " + reader.name(),
          "CREATE ROLE " + role,
          "GRANT " + role + " TO " + rogue.name());
      for (String grant : Splitter.on("; ").split(grants.replace("$db", database.name()))) {
        database.execute(
            "GRANT " + grant + " TO " + (grant.startsWith("UPDATE") ? rogue.name() : role));
      }

      StopAdvice advice = advice(database, Rogue.UNLISTED, rogue, reader, reader);
      String sql = advice.sql() == null ? Iterables.getLast(advice.notes()) : advice.sql();
      var result = database.pipe(database.server().admin(), sql);

      if (way.isEmpty()) {
        assertThat(result.orThrow().out()).isEmpty();
      } else {
        assertThat(result.out()).as("%s", result).contains(way.replace("$db", database.name()));
        assertThatThrownBy(result::orThrow).hasMessageContaining("may still be written");
      }
    }
  }

  private static StopAdvice advice(TestDatabase database, Rogue kind, Login rogue, Login owner)
      throws SQLException {
    return advice(database, kind, rogue, owner, database.server().admin());
  }

  private static StopAdvice advice(
      TestDatabase database, Rogue kind, Login rogue, Login owner, Login reader)
      throws SQLException {
    String schema = "shop." + database.schema();
    Ownership ownership =
        SampleFinding.read(
            """
            services:
              content: {logins: [%s]}
              editor: {logins: [%s], tags: [editor]}
            datasets:
              posts: {owner: content, tables: [%3$s.posts], writers: [content%4$s]}
              inbox: {owner: editor, tables: [%3$s.inbox]}
            """
                .formatted(
                    owner.name() + (kind == Rogue.SHARED ? ", " + rogue.name() : ""),
                    kind == Rogue.UNLISTED
                        ? ""
                        : kind == Rogue.LEASED ? "'*" + rogue.name() + "'" : rogue.name(),
                    schema,
                    kind == Rogue.EDITOR || kind == Rogue.LEASED
                        ? ", {service: editor, columns: [title]}"
                        : ""));
    Finding finding =
        SampleFinding.of(
            FindingKind.UNREGISTERED_WRITER,
            ownership,
            schema + ".posts",
            rogue.name(),
            Operation.UPDATE,
            "body");

    Database source =
        Databases.of(
            new SourceConfig(
                "shop",
                Databases.parseUrl(database.url(reader)),
                new Secret(reader.password()),
                null,
                Map.of(),
                null));
    try {
      return StopAdvice.of(source, new Rulebook(ownership), finding, Instant.EPOCH);
    } finally {
      source.disconnect();
    }
  }
}
