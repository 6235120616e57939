package io.afterimage.detector.format;

import static io.afterimage.detector.format.ReadFile.EMAIL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.detector.match.Spellings;
import io.afterimage.testservers.DatabaseServer;
import io.afterimage.testservers.Engine;
import io.afterimage.testservers.TestDatabase;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Base64;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Dumps from the real pg_dump and mysqldump. */
@Tag("long")
class SqlDumpsTest {
  private static TestDatabase postgres;
  private static TestDatabase mysql;

  @BeforeAll
  static void plant() throws SQLException, IOException {
    postgres = planted(Engine.POSTGRESQL, "bytea");
    mysql = planted(Engine.MYSQL, "blob");
    postgres.execute(
        "SELECT lo_from_bytea(4242, '" + EMAIL + "')",
        "CREATE TABLE empty (id int)",
        "CREATE FUNCTION f() RETURNS void LANGUAGE sql AS $$\nINSERT INTO empty VALUES (length('"
            + EMAIL
            + "'));\n$$");
  }

  @AfterAll
  static void drop() {
    postgres.close();
    mysql.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-Fp",
        "--inserts",
        "--column-inserts --rows-per-insert=50",
        "-Fc",
        "-Fc -Z0",
        "-Fc --inserts",
        "-Fc -Zlz4",
        "-Fc -Zzstd"
      })
  void pgDump(String options) {
    byte[] dump = dump(postgres, "pg_dump", options + " -f dump");
    ReadFile read = ReadFile.of("dump", dump);
    boolean named = !options.endsWith("--inserts");

    read.assertHasSpellingsIn(named ? "public.notes.body" : "public.notes.column 2");
    assertThat(read.found())
        .anyMatch(place -> place.endsWith(named ? "files.content" : "files.column 1"))
        .anyMatch(place -> place.matches("(line|entry) \\d+: text"));
    if (options.startsWith("-Fc")) {
      assertThat(read.found()).contains("large object 4242, line 1: text");
    }
    ReadFile.assertNoticesCuts("dump", dump, 40, 150);
    ReadFile.assertSurvivesDamage("dump", dump, 40);
  }

  @Test
  void pgDumpThatIsAppendedToAFileEndsInItsTableOfContentsAgain() {
    byte[] once = dump(postgres, "pg_dump", "-Fc -f dump");
    DatabaseServer server = postgres.server();
    server.runAppendingTo("dump", server.admin(), "pg_dump", "-Fc", postgres.name()).orThrow();
    byte[] twice = takeDump(server);

    ReadFile read = ReadFile.of("dump", twice);

    read.assertHasSpellingsIn("public.notes.body");
    assertThat(twice).hasSizeGreaterThan(once.length);
    assertThat(read.found()).hasSize(ReadFile.of("dump", once).found().size() + 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"-Fd", "-Ft"})
  void pgDumpAsSeveralFiles(String format) {
    ReadFile read = ReadFile.of("dump", dump(postgres, "pg_dump", format + " -f dump"));

    read.assertHasSpellingsIn("column 2");
    assertThat(read.found())
        .anyMatch(place -> place.matches(".*\\d\\.dat(\\.gz)?, line 1: column 1"))
        .anyMatch(place -> place.matches(".*toc\\.dat, entry \\d+: text"))
        .anyMatch(place -> place.contains("blob_4242.dat"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"--opt", "--hex-blob --complete-insert", "--skip-extended-insert --replace"})
  void mysqldump(String options) {
    byte[] dump = dump(mysql, "mysqldump", options + " --set-gtid-purged=OFF --result-file=dump");
    ReadFile read = ReadFile.of("dump", dump);

    read.assertHasSpellingsIn("notes.body");
    assertThat(read.found()).anyMatch(place -> place.matches("line \\d+: files.content"));
    ReadFile.assertNoticesCuts("dump", dump, 20, 40);
    ReadFile.assertSurvivesDamage("dump", dump, 40);
  }

  private static TestDatabase planted(Engine engine, String binary)
      throws SQLException, IOException {
    TestDatabase database = engine.shared().createDatabase();
    database.execute(
        "CREATE TABLE notes (id int PRIMARY KEY, body text, absent text)"
            + (engine == Engine.MYSQL ? " CHARSET utf8mb4" : ""),
        "CREATE TABLE files (content " + binary + ")");
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(String.join("\n", Spellings.texts().subList(0, 40)).getBytes(UTF_8));
    }
    try (Connection connection = database.connect();
        PreparedStatement note =
            connection.prepareStatement("INSERT INTO notes VALUES (?, ?, NULL)");
        PreparedStatement file = connection.prepareStatement("INSERT INTO files VALUES (?)")) {
      int id = 0;
      for (String text : Spellings.texts()) {
        note.setInt(1, id++);
        note.setString(2, text);
        note.addBatch();
      }
      note.executeBatch();
      file.setBytes(1, packed.toByteArray());
      file.execute();
    }
    return database;
  }

  private static byte[] dump(TestDatabase database, String program, String options) {
    DatabaseServer server = database.server();
    server.run(server.admin(), program, (options + " " + database.name()).split(" ")).orThrow();
    return takeDump(server);
  }

  /** A folder comes as a tar. */
  private static byte[] takeDump(DatabaseServer server) {
    String fetch = "if [ -d dump ]; then tar -cf - dump; else cat dump; fi | base64; rm -r dump";
    return Base64.getMimeDecoder()
        .decode(server.host().run(List.of("sh", "-c", fetch), "").orThrow().out());
  }
}
