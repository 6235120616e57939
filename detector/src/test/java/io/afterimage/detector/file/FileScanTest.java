package io.afterimage.detector.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterators;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.core.Json;
import io.afterimage.detector.DetectorFixture;
import io.afterimage.detector.inspect.Grade;
import io.afterimage.detector.match.Spellings;
import io.afterimage.detector.residue.ResidueRow;
import io.afterimage.detector.store.FileBasedStore;
import io.afterimage.detector.store.FileSettings;
import io.afterimage.detector.store.StoreConfig;
import io.afterimage.detector.store.StoredFile;
import io.afterimage.detector.store.TestFiles;
import io.afterimage.detector.store.Volume;
import io.afterimage.detector.subject.KnownValue;
import io.afterimage.rules.Identifier;
import io.afterimage.rules.IdentifierKind;
import io.afterimage.rules.Ownership;
import io.afterimage.testservers.ProcessOutput;
import io.afterimage.testservers.Unchecked;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Scans of a real folder. */
class FileScanTest {
  private static final String ANN = "ann.thornbury@example.org";

  @TempDir Path state;
  @TempDir Path root;

  private DetectorFixture fixture;
  private FileScans scans;
  private KnownVolumes volumes;
  private List<Volume> mounted = List.of();
  private Ownership rules;
  private int sweep = 1;
  private String settings = "";

  /** Sees each file after it is listed, and before it is read. */
  private UnaryOperator<StoredFile> onListed = file -> file;

  private final List<String> opened = new ArrayList<>();

  private record Scanned(
      List<ResidueRow> rows,
      Map<String, String> unread,
      List<String> ignored,
      Set<String> images) {}

  @BeforeEach
  void erase() {
    fixture = new DetectorFixture(state);
    fixture.verify("42", ANN, "moonrabbit", "Ann Thornbury");
    rules = fixture.rulebook.ownership();
    restart();
  }

  private void restart() {
    var config = new StoreConfig("cache", "file", () -> new Observed(open()));
    volumes = new KnownVolumes(fixture.state, fixture.keyring, Map.of("cache", config));
    scans = new FileScans(fixture.inspectors, fixture.rowKeys, fixture.clock, volumes);
  }

  @AfterEach
  void close() {
    fixture.close();
  }

  @Test
  void everySpellingAndLookAlikeIsReadAsWritten() throws IOException {
    List<String> texts = Spellings.texts();
    for (int index = 0; index < texts.size(); index++) {
      write("f" + index, texts.get(index));
    }
    try (FileBasedStore store = open()) {
      var values = TestFiles.valuesIn(store);
      Spellings.assertFoundIn(index -> values.get("f" + index));
    }
  }

  /** The parts that must be masked stand in brackets. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "[AnnThornbury2026.txt]",
        "[2026moonrabbit.txt]",
        "out/[invoicemoonrabbitfinal.txt]",
        "[cvannthornburyold]/a.txt",
        "out/[Bo]/[Wu]/a.txt",
        "out/[to_Bo]/[Wu2026]/a.txt",
        "mail/[Thornbury]/inbox",
        "[athornbury.txt]",
        "planning/bow/wuthering.txt"
      })
  void onlyThePartsOfAPathThatHoldAValueAreMasked(String marked) throws IOException {
    fixture.verify("43", "b@example.org", "wut", "Bo Wu");
    write(marked.replaceAll("[\\[\\]]", ""), ANN);

    String shown = Pattern.compile("\\[(.*?)]").matcher(marked).replaceAll(it -> mask(it.group(1)));
    assertThat(scan().rows())
        .filteredOn(row -> row.toString().contains("line 1"))
        .map(row -> below(row.toString()).replaceFirst(": .*", ""))
        .containsExactly(shown);
  }

  @Test
  void aFileThatCannotBeReadDoesNotShowHerSurname() throws IOException {
    byte[] cut = {0x1f, (byte) 0x8b, 8, 0, 0, 0, 0, 0, 0, 3, 9};
    Files.write(root.resolve("thornbury.gz"), cut);
    Files.write(root.resolve("thorns.gz"), cut);

    Map<String, String> unread = scan().unread();

    assertThat(unread.keySet())
        .containsExactlyInAnyOrder(
            "cache:" + root + "/" + mask("thornbury.gz"), "cache:" + root + "/thorns.gz");
    assertThat(unread.toString()).doesNotContain("thornbury");
  }

  @ParameterizedTest
  @CsvSource({
    "thornbury, users.*.email",
    "ann.thornbury, users.*.*.email",
    "oldmoonrabbits, users.*.email",
    "planning, users.planning.email"
  })
  void aFieldThatIsNamedAfterHerIsMasked(String key, String shown) throws IOException {
    write("a.json", "{\"users\": {\"%s\": {\"email\": \"%s\"}}}".formatted(key, ANN));

    List<ResidueRow> rows = scan().rows();

    assertThat(rows.get(0).match().columns()).contains(shown);
    assertThat(Json.write(rows)).doesNotContain("thornbury", "moonrabbit");
  }

  @ParameterizedTest
  @CsvSource({
    "a/logs, a/logs/app.log, true",
    "a/logs, a/#0123abcd/app.log, true",
    "a/#0123abcd, a/logs/app.log, true",
    "a/#0123abcd, a/#4567abcd/app.log, false",
    "a/log, a/logs/app.log, false",
    "a/logs/app.log, a/logs, false"
  })
  void aFolderCoversAFileHoweverEachIsMasked(String folder, String file, boolean covers) {
    assertThat(FilePlaces.covers("s:" + folder, "s:" + file)).isEqualTo(covers);
    assertThat(FilePlaces.covers("s", "s:" + file)).isTrue();
    assertThat(FilePlaces.covers("t:" + folder, "s:" + file)).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "export_ann.thornbury@example.org.csv, POSSIBLE",
    "may-export.ann.thornbury@example.org.zip, POSSIBLE",
    "export_ann.thornbury%40example.org_2026, POSSIBLE",
    "ann.thornbury@example.org.csv, SURE",
    "joann.thornbury@example.org.csv,"
  })
  void anEmailBehindAPrefixInAFilesNameMayBeHers(String name, @Nullable Grade grade)
      throws IOException {
    write(name, "mary_" + ANN);
    try (var zip = new ZipOutputStream(Files.newOutputStream(root.resolve("a.zip")))) {
      zip.putNextEntry(new ZipEntry("out/" + name));
    }

    assertThat(scan().rows())
        .filteredOn(row -> row.match().details().toString().contains("The email"))
        .map(row -> row.match().grade())
        .isEqualTo(grade == null ? List.of() : List.of(grade, grade));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a.csv | id,created_at;1,1715550142                                  |
          a.csv | id,Order Id;1,1715550142                                    |
          a.sql | COPY t (id, created_at) FROM stdin^;1>1715550142;\\.        |
          a.csv | id,phone;1,1715550142                                       | phone
          a.csv | id,wa_id;1,+491715550142                                    | wa_id
          a.csv | id,tax_id;1,86095742719                                     | tax_id
          a.csv | email,created_at;bo@example.org,1715550142                  | email created_at
          a.csv | id,created;1,1715550142                                     |
          a.csv | id,seen;1,1715550142                                        | seen?
          a.csv | id,seen;1,01715550142                                       | seen
          a.csv | id,mobile_no;1,1715550142                                   | mobile_no
          a.json | {"iat": 1715550142}                                        | iat?
          a.json | {"to": {"mobile": 1715550142}}                             | to.mobile
          a.log | 1715550142 GET /                                            | text?
          a.log | 1715550142 called 0171 5550142                              | text
          a.log | 1715550142 bo@example.org signed in                         | text
          a.log | GET /call?phone=1715550142                                  | text
          """)
  void digitsThatMayBeAnIdOrATimeAreNoSurePhoneByThemselves(
      String name, String lines, @Nullable String columns) throws IOException {
    fixture.edit(
        fixture.verify("43", "bo@example.org"),
        (editor, erasure) -> {
          editor.values().learnRow(erasure, known(IdentifierKind.PHONE, "+49 171 5550142"));
          editor.values().learnRow(erasure, known(IdentifierKind.TOKEN, "86095742719"));
        });
    write(name, lines.replace(';', '\n').replace('>', '\t').replace('^', ';'));

    assertThat(scan().rows())
        .map(ResidueRow::match)
        .map(one -> String.join(" ", one.columns()) + (one.grade() == Grade.SURE ? "" : "?"))
        .isEqualTo(columns == null ? List.of() : List.of(columns));
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.csv", "a.log"})
  void linesMayEndInACarriageReturnAlone(String name) throws IOException {
    write(name, "id,email\r1,bo@example.org\r2," + ANN + "\r");

    assertThat(scan().rows()).map(row -> below(row.toString())).containsExactly(name + ": line 3");
  }

  @Test
  void namesTheFileAndItsLinesAndMasksWhoeverIsInAPath() throws IOException {
    write("web/app.log", "start\nlogin " + ANN + "\nbo@example.org\nlogout " + ANN + "\n");
    write("out/" + ANN + ".csv", "");
    write("out/Ann Thornbury.pdf", "");
    write("Ann_Thornbury/photo", "");
    write("bo@example.org/friends", ANN);
    write("other.log", "joann.thornbury@example.org");

    List<ResidueRow> rows = scan().rows();

    assertThat(rows)
        .map(row -> row.match().grade() + " " + below(row.toString()))
        .containsExactlyInAnyOrder(
            "SURE web/app.log: line 2; line 4",
            "SURE out/" + mask(ANN + ".csv") + ": its name",
            "POSSIBLE out/" + mask("Ann Thornbury.pdf") + ": its name",
            "POSSIBLE " + mask("Ann_Thornbury") + ": its name",
            "POSSIBLE " + mask("Ann_Thornbury") + "/photo: its name",
            "SURE " + mask("bo@example.org") + "/friends: line 1");
    try (FileBasedStore store = open()) {
      String shown = root + "/out/" + mask(ANN + ".csv");
      assertThat(FilePlaces.locate(store, Set.of(shown), fixture.rowKeys).values())
          .containsExactly(root + "/out/" + ANN + ".csv");
    }
  }

  @Test
  void whatCannotBeReadIsNamedUntilItIsIgnored() throws IOException {
    write("ok/app.log", ANN);
    Files.createDirectory(root.resolve("odd"));
    Files.write(
        root.resolve("odd/cut.gz"), new byte[] {0x1f, (byte) 0x8b, 8, 0, 0, 0, 0, 0, 0, 3, 9});
    Files.createSymbolicLink(root.resolve("odd/up"), root);
    Files.createSymbolicLink(root.resolve("odd/self"), Path.of("self"));
    Files.createSymbolicLink(root.resolve("odd/away"), state);
    Files.createSymbolicLink(root.resolve("odd/unmounted"), state.resolve("missing"));
    Files.createSymbolicLink(root.resolve("current"), Path.of("ok/app.log"));
    ProcessOutput.of(new ProcessBuilder("mkfifo", root + "/odd/pipe"), "").orThrow();

    Scanned scanned = scan();

    assertThat(scanned.rows()).hasSize(1);
    assertThat(scanned.unread()).hasSize(6);
    Map.of(
            "cut.gz",
            "was not fully read",
            "up",
            "loop",
            "self",
            "loop",
            "away",
            "leaves",
            "unmounted",
            "leaves",
            "pipe",
            "was not read, because it is a pipe")
        .forEach(
            (name, why) ->
                assertThat(scanned.unread().get("cache:" + root + "/odd/" + name)).contains(why));

    settings = ", ignore: [odd/]";
    assertThat(scan().unread()).isEmpty();
    assertThat(scan().ignored()).containsExactly("cache:odd");
    settings = ", ignore: ['" + root + "/odd', '*" + root.getFileName() + "*']";
    assertThat(scan().unread()).isEmpty();
    assertThat(scan().rows()).hasSize(1);
  }

  @Test
  void anUnreadFileIsNamedOnceThereIsRoomForIt() throws IOException {
    onListed =
        file -> new StoredFile(file.path(), "", "unchanged", file.modified(), file.content());
    for (int file = 0; file < 102; file++) {
      write("f" + file, "Salted__");
    }
    Map<String, String> first = scan().unread();
    assertThat(first).hasSize(101).containsKey("cache");

    for (String place : first.keySet()) {
      FilePlaces.pathIn("cache", place)
          .ifPresent(path -> Unchecked.run(() -> Files.delete(Path.of(path))));
    }

    assertThat(scan().unread().keySet()).hasSize(2).allMatch(place -> place.contains("/f"));
  }

  @Test
  void anImageIsNamedAndHoldsNoVerdictUp() throws IOException {
    Files.write(root.resolve("a.png"), HexFormat.of().parseHex("89504e470d0a1a0a0000000d49484452"));

    for (Scanned scanned : List.of(scan(), scan())) {
      assertThat(scanned.unread()).isEmpty();
      assertThat(scanned.images()).containsExactly("cache:" + root + "/a.png");
    }
  }

  @Test
  void namesInArchivesAndOfFieldsAreMaskedToo() throws IOException {
    try (var zip = new ZipOutputStream(Files.newOutputStream(root.resolve("a.zip")))) {
      zip.putNextEntry(new ZipEntry("Ann_Thornbury/chat.json"));
      zip.write(("{\"moonrabbit\": \"" + ANN + "\"}").getBytes(UTF_8));
    }

    assertThat(Json.write(scan().rows()))
        .contains("/chat.json")
        .doesNotContainIgnoringCase("thornbury", "moonrabbit");
  }

  @Test
  void aRootIsEmptyOnlyIfItWasSeenToBeEmptied() throws IOException {
    assertThat(scan().unread().get("cache")).contains("not mounted");
    Path file = write("a", "x");
    scan();
    Files.delete(file);
    assertThat(scan().unread()).isEmpty();

    Files.move(root, state.resolve("unmounted"));
    assertThatThrownBy(this::scan).hasMessageContaining("mounted");
    Files.createDirectory(root);
    assertThat(scan().unread().get("cache")).contains("not mounted");
  }

  @Test
  void aMissingVolumeIsUnreadUntilItIsBackOrIgnoredOrForgotten() throws IOException {
    write("app.log", "start");
    List<Volume> all = List.of(new Volume("/srv", "", false), new Volume("of/" + ANN, "1", false));
    mounted = all;
    volumes.run(DetectorFixture.CONTEXT);
    restart();

    mounted = List.of();
    String below = root + "/of/" + mask(ANN);
    Map<String, String> unread = scan().unread();
    assertThat(unread).containsOnlyKeys("cache", "cache:" + below);
    assertThat(unread.get("cache")).contains("at /srv is missing", "--forget-volumes cache");
    assertThat(unread.get("cache:" + below)).contains("at " + below + " is missing");

    mounted = all;
    assertThat(scan().unread()).isEmpty();

    mounted = all.subList(0, 1);
    settings = ", ignore: [of]";
    assertThat(scan().unread()).isEmpty();
    settings = "";
    assertThat(scan().unread()).containsOnlyKeys("cache:" + below);

    fixture.state.update(transaction -> volumes.forget(transaction, "cache"));
    assertThat(scan().unread()).isEmpty();
    mounted = List.of();
    assertThat(scan().unread()).containsOnlyKeys("cache");
  }

  @Test
  void aVolumeThatLeavesDuringTheLastListingIsUnread() throws IOException {
    write("app.log", "start");
    mounted = List.of(new Volume("old", "1", false));
    AtomicInteger listings = new AtomicInteger();
    onListed =
        file -> {
          if (file.isRootFolder() && listings.incrementAndGet() == 2) {
            mounted = List.of();
          }
          return file;
        };

    assertThat(scan().unread()).containsOnlyKeys("cache:" + root + "/old");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "emptied by its owner, 1 1-empty, false",
    "an empty folder in its place, 1 2-empty, true",
    "and still there, 1 2-empty 2-empty, true",
    "and back, 1 2-empty 3, false",
    "emptied after a reboot, 1 2 2-empty, false",
    "a reboot after it was emptied, 1 1-empty 2-empty, false"
  })
  void aVolumeIsEmptyOnlyIfItIsTheOneThatHadTheFiles(String about, String looks, boolean missing)
      throws IOException {
    write("app.log", "start");
    for (String look : Splitter.on(' ').split(looks)) {
      mounted = List.of(new Volume("old", look.substring(0, 1), look.endsWith("empty")));
      volumes.run(DetectorFixture.CONTEXT);
    }

    assertThat(scan().unread()).hasSize(missing ? 1 : 0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"renamed", "copied and cut", "grown"})
  void aLogThatChangesDuringTheScanIsNotMissed(String how) throws IOException {
    Path log = write("app.log", how.equals("grown") ? "start\n" : ANN);
    Path rotated = root.resolve("app.log.1");
    onListed =
        file -> {
          if (file.path().equals("app.log")) {
            onListed = same -> same;
            Unchecked.run(
                () -> {
                  switch (how) {
                    case "renamed" -> Files.move(log, rotated);
                    case "copied and cut" -> Files.copy(log, rotated);
                    default -> Files.writeString(log, ANN, APPEND);
                  }
                  if (!how.equals("grown")) {
                    Files.writeString(log, "");
                  }
                });
          }
          return file;
        };

    Scanned scanned = scan();

    assertThat(scanned.rows())
        .map(row -> below(row.toString()))
        .containsOnly(how.equals("grown") ? "app.log: line 2" : "app.log.1: line 1");
    assertThat(scanned.unread()).isEmpty();
  }

  @Test
  void aFileThatAlwaysEscapesIsNotTakenForRead() throws IOException {
    write("a", ANN);
    onListed =
        file -> {
          if (file.content() != null) {
            Unchecked.run(
                () -> Files.move(root.resolve(file.path()), root.resolve(file.path() + "a")));
          }
          return file;
        };

    assertThat(scan().unread().get("cache")).contains("kept being moved");
  }

  @Test
  void aFileIsReadAgainOnlyIfItOrWhatIsLookedForHasChanged() throws IOException {
    write("hers", ANN);
    write("his", "bo@example.org");
    // A file that was written just now is read once more when that time is past.
    onListed =
        file ->
            new StoredFile(
                file.path(),
                "",
                file.stamp().replaceFirst("true$|false$", ""),
                file.modified(),
                file.content());
    assertThat(scan().rows()).hasSize(1);
    assertThat(opened).containsExactlyInAnyOrder("hers", "his");

    assertThat(scan().rows()).hasSize(1);
    assertThat(opened).isEmpty();

    write("hers", "moved down\n" + ANN);
    assertThat(scan().rows()).map(row -> below(row.toString())).containsExactly("hers: line 2");
    assertThat(opened).containsExactly("hers");

    fixture.verify("43", "bo@example.org");
    sweep++;
    assertThat(scan().rows()).hasSize(2);

    rules =
        DetectorFixture.ownership(
            DetectorFixture.RULES.replace("shop.public.posts.audit", "cache.his.*"));
    assertThat(scan().rows()).hasSize(1);
    assertThat(opened).hasSize(2);
  }

  @Test
  void aBackupIsRetainedUntilThatFileExpires() throws IOException {
    settings = ", backup: {keep: 30d}";
    var written = fixture.clock.instant().minus(Duration.ofDays(29));
    Files.setLastModifiedTime(write("dump.sql", ANN), FileTime.from(written));

    var match = scan().rows().get(0).match();
    assertThat(match.grade()).isEqualTo(Grade.RETAINED);
    assertThat(match.retainedUntil()).isEqualTo(written.plus(Duration.ofDays(30)).toEpochMilli());

    fixture.clock.advance(Duration.ofDays(1));
    assertThat(scan().rows().get(0).match().grade()).isEqualTo(Grade.SURE);
  }

  @CanIgnoreReturnValue
  private Scanned scan() {
    opened.clear();
    try (FileBasedStore store = new Observed(open())) {
      FileScan scan = scans.begin(store, sweep, rules, DetectorFixture.CONTEXT);
      List<ResidueRow> rows = new ArrayList<>();
      while (true) {
        FileScan.Step step = scan.next();
        rows.addAll(step.rows());
        if (step.last()) {
          return new Scanned(
              rows.stream().distinct().toList(), step.unread(), step.ignored(), step.images());
        }
      }
    }
  }

  private List<KnownValue> known(IdentifierKind kind, String value) {
    return fixture.fingerprinter.knownValues(
        fixture.user, new Identifier(List.of(Json.word(kind)), kind), List.of(value));
  }

  private FileBasedStore open() {
    return TestFiles.open("url: '" + root.toUri() + "'" + settings);
  }

  @CanIgnoreReturnValue
  private Path write(String path, String text) throws IOException {
    Path file = root.resolve(path);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text);
  }

  private String below(String shown) {
    return shown.substring(root.toString().length() + 1);
  }

  private String mask(String name) {
    return fixture.rowKeys.mask(name);
  }

  private final class Observed implements FileBasedStore {
    private final FileBasedStore store;

    Observed(FileBasedStore store) {
      this.store = store;
    }

    @Override
    public Iterator<StoredFile> list() {
      return Iterators.transform(store.list(), file -> counted(onListed.apply(file)));
    }

    private StoredFile counted(StoredFile file) {
      StoredFile.Content content = file.content();
      return content == null
          ? file
          : new StoredFile(
              file.path(),
              file.version(),
              file.stamp(),
              file.modified(),
              () -> {
                opened.add(file.path());
                return content.open();
              });
    }

    @Override
    public FileSettings settings() {
      return store.settings();
    }

    @Override
    public String rootIdentity() {
      return store.rootIdentity();
    }

    @Override
    public List<Volume> volumes() {
      return mounted;
    }

    @Override
    public String describe() {
      return store.describe();
    }

    @Override
    public void close() {
      store.close();
    }
  }
}
