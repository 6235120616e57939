package io.afterimage.detector.store.mongo;

import static io.afterimage.detector.store.TestStores.finish;
import static io.afterimage.detector.store.TestStores.reread;
import static io.afterimage.detector.store.TestStores.scan;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mongodb.MongoNamespace;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.gridfs.GridFSBucket;
import com.mongodb.client.gridfs.GridFSBuckets;
import io.afterimage.detector.match.Spellings;
import io.afterimage.detector.store.EntryStore;
import io.afterimage.detector.store.ScanChunk;
import io.afterimage.detector.store.StoreEntry;
import io.afterimage.detector.store.TestStores;
import io.afterimage.detector.store.TestStores.Scanned;
import io.afterimage.testservers.MongoServer;
import io.afterimage.testservers.Ports;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.bson.BsonString;
import org.bson.Document;
import org.bson.types.Binary;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class MongoStoreTest {
  private static final String ANN = "ann@example.org";
  private static MongoServer server;
  private static MongoClient root;

  @BeforeAll
  static void start() {
    server = new MongoServer("--auth");
    try (MongoClient first = MongoClients.create("mongodb://" + server.address())) {
      first
          .getDatabase("admin")
          .runCommand(Document.parse("{createUser: 'root', pwd: 'root', roles: ['root']}"));
    }
    root =
        MongoClients.create(
            "mongodb://root:root@" + server.address() + "/?uuidRepresentation=standard");
    admin("{createUser: 'reader', pwd: 'hunter2 @/', roles: ['readAnyDatabase']}");
  }

  @AfterAll
  static void stop() {
    root.close();
    server.close();
  }

  @Test
  void findsEverySpellingInNestedFieldsBinaryFieldsAndFiles() {
    MongoDatabase database = root.getDatabase("spellings");
    GridFSBucket bucket = GridFSBuckets.create(database).withChunkSizeBytes(16);
    List<String> texts = Spellings.texts();
    for (int at = 0; at < texts.size(); at++) {
      byte[] bytes = texts.get(at).getBytes(UTF_8);
      database
          .getCollection("notes")
          .insertOne(
              new Document("_id", at)
                  .append("a", List.of(List.of(new Document("b", texts.get(at)))))
                  .append("bytes", new Binary(bytes)));
      bucket.uploadFromStream(new BsonString("f" + at), "note", new ByteArrayInputStream(bytes));
    }
    try (EntryStore store = open("spellings", "")) {
      Scanned all = scan(store);
      assertThat(all.unreadable()).isEmpty();
      Spellings.assertFoundIn(at -> all.valuesOf("" + at, "a.b"));
      Spellings.assertFoundIn(at -> all.valuesOf("" + at, "bytes"));
      // Whether a number in JSON counts depends on its field's name, which the matcher alone lacks.
      Spellings.assertFoundIn(
          at ->
              all.valuesOf("f" + at, "*").stream()
                  .map(value -> value instanceof Number ? texts.get(at) : value)
                  .toList());
    }
  }

  @Test
  void readsEveryTypeAndFindsEachDocumentAgainByItsId() {
    MongoDatabase database = root.getDatabase("types");
    MongoCollection<Document> things = database.getCollection("things");
    for (String json :
        List.of(
            "{_id: ObjectId('0123456789abcdef01234567'), n: NumberLong(5), d: NumberDecimal('7')}",
            "{_id: UUID('00112233-4455-6677-8899-aabbccddeeff'), nan: NumberDecimal('NaN')}",
            "{_id: {list: 1, at: ISODate('2020-01-01T00:00:00Z')}, by: {'ann@example.org': 1}}",
            "{_id: 1.5, r: /ann@example\\.org/, code: {$code: 'f()', $scope: {to: 'x'}}}")) {
      things.insertOne(Document.parse(json));
    }
    database.createView("view", "things", List.of());
    database.runCommand(Document.parse("{create: 'series', timeseries: {timeField: 't'}}"));
    database
        .getCollection("series")
        .insertOne(Document.parse("{_id: 9, t: ISODate('2020-01-01T00:00:00Z'), who: 'ann'}"));
    try (EntryStore store = open("types", "")) {
      Scanned all = scan(store);
      assertThat(all.unreadable()).isEmpty();
      assertThat(all.entries()).hasSize(5);
      assertThat(all.fields())
          .contains(
              "types.things/0123456789abcdef01234567 n=5",
              "types.things/0123456789abcdef01234567 d=7",
              "types.things/1.5 r=" + ANN,
              "types.things/1.5 code.to=x",
              "types.series/9 who=ann")
          .anyMatch(field -> field.endsWith("_id=00112233-4455-6677-8899-aabbccddeeff"))
          .anyMatch(field -> field.endsWith(" by.*=" + ANN));
      for (StoreEntry entry : all.entries()) {
        assertThat(reread(store, entry.address()).entries()).containsExactly(entry);
      }
      things.drop();
      assertThat(reread(store, all.addressOf("1.5")).entries()).isEmpty();
    }
  }

  @Test
  void readsAPackedFileWhoseOwnDocumentIsGoneAndNamesADamagedOne() throws IOException {
    MongoDatabase database = root.getDatabase("uploads");
    GridFSBucket bucket = GridFSBuckets.create(database, "logs").withChunkSizeBytes(1000);
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(("nobody is here\n".repeat(600_000) + ANN).getBytes(UTF_8));
    }
    byte[] bytes = packed.toByteArray();
    bucket.uploadFromStream(new BsonString("whole"), "a.gz", new ByteArrayInputStream(bytes));
    database.getCollection("logs.files").drop();
    database.getCollection("text.chunks").insertOne(new Document("_id", 1).append("body", "b"));
    try (EntryStore store = open("uploads", "")) {
      Scanned all = scan(store);
      assertThat(all.unreadable()).isEmpty();
      assertThat(all.valuesOf("1", "body")).containsExactly("b");
      assertThat(Spellings.holdEmail(all.valuesOf("whole", "*"), ANN)).isTrue();
      String address = all.addressOf("whole");
      assertThat(Spellings.holdEmail(reread(store, address).valuesOf("whole", "*"), ANN)).isTrue();
      database.getCollection("logs.chunks").deleteMany(new Document());
      assertThat(reread(store, address).fields()).isEmpty();

      bucket.uploadFromStream("cut.gz", new ByteArrayInputStream(Arrays.copyOf(bytes, 2500)));
      assertThat(scan(store).unreadable())
          .singleElement()
          .asString()
          .startsWith("A file in cache.uploads.logs.chunks was not fully read, because");
    }
  }

  @Test
  void anImageIsHandedOverAndDoesNotCountAsUnread() {
    byte[] png = HexFormat.of().parseHex("89504e470d0a1a0a0000000d49484452");
    GridFSBuckets.create(root.getDatabase("avatars"))
        .uploadFromStream("a.png", new ByteArrayInputStream(png));
    try (EntryStore store = open("avatars", "")) {
      Scanned all = scan(store);
      assertThat(all.unreadable()).isEmpty();
      assertThat(all.fields()).anyMatch(field -> field.endsWith(HexFormat.of().formatHex(png)));
    }
  }

  @Test
  void namesEncryptedFieldsUntilTheyAreIgnored() {
    root.getDatabase("vault")
        .getCollection("people")
        .insertOne(new Document("card", Map.of("no", new Binary((byte) 6, new byte[] {1, 2, 3}))));
    try (EntryStore store = open("vault", "");
        EntryStore ignoring = open("vault", ", ignore: [vault.people.card]")) {
      assertThat(scan(store).unreadable())
          .singleElement()
          .asString()
          .startsWith("cache.vault.people.card.no is encrypted");
      assertThat(scan(ignoring).unreadable()).isEmpty();
    }
  }

  @Test
  void namesWhatTheLoginMayNotListOrReadAndReadsTheRest() {
    for (String name : List.of("closed", "open")) {
      root.getDatabase("shop").getCollection(name).insertOne(new Document("_id", name));
    }
    admin(
        """
        {createRole: 'some', roles: [], privileges: [
          {resource: {db: 'shop', collection: 'open'}, actions: ['find']},
          {resource: {db: 'shop', collection: 'closed'}, actions: ['insert']}]}""");
    admin("{createUser: 'some', pwd: 'x', roles: ['some']}");
    try (EntryStore store = TestStores.open("url: 'mongodb://some:x@" + server.address() + "'");
        EntryStore everything = open("admin", "");
        EntryStore mistyped = open("shpo", "")) {
      Scanned all = scan(store);
      assertThat(all.keys()).containsExactly("open");
      assertThat(all.unreadable())
          .hasSize(3)
          .anyMatch(line -> line.contains("hides databases"))
          .anyMatch(line -> line.contains("hides collections of shop"))
          .anyMatch(line -> line.contains("cache.shop.closed could not be read: MongoDB denied"));
      Scanned whole = scan(everything);
      assertThat(whole.keys()).contains("closed", "open");
      assertThat(whole.unreadable()).noneMatch(line -> line.matches(".*(denied|hides).*"));
      assertThat(scan(mistyped).unreadable()).singleElement().asString().contains("shpo");
    }
  }

  @Test
  void missesNothingAfterARestartOrARename() {
    MongoDatabase database = root.getDatabase("moving");
    database
        .getCollection("many")
        .insertMany(IntStream.range(0, 2500).mapToObj(at -> new Document("_id", at)).toList());
    database.getCollection("z").insertOne(new Document("_id", "moved"));
    try (EntryStore store = open("moving", "");
        EntryStore restarted = open("moving", "")) {
      ScanChunk first = store.scan(null);
      assertThat(first.entries()).hasSizeLessThan(2500);
      assertThat(finish(restarted, first).keys()).hasSize(2501);
      database.getCollection("z").renameCollection(new MongoNamespace("moving.a"));
      assertThat(finish(store, first).entries()).hasSize(2501);
    }
  }

  @Test
  void saysWhyItCannotLogIn() {
    Map.of(
            "reader:hunter2@" + server.address(),
            "refused the user or password",
            server.address(),
            "Log in as a user",
            "a:hunter2@127.0.0.1:" + Ports.free() + "/?serverSelectionTimeoutMS=1",
            "not answer")
        .forEach(
            (url, cause) -> {
              try (EntryStore store = TestStores.open("url: 'mongodb://" + url + "'")) {
                assertThatThrownBy(() -> store.scan(null))
                    .hasMessageContaining(cause)
                    .hasMessageNotContaining("hunter2");
              }
            });
  }

  private static EntryStore open(String database, String more) {
    return TestStores.open(
        "url: 'mongodb://%s/%s?authSource=admin', user: reader, password: 'hunter2 @/'%s"
            .formatted(server.address(), database, more));
  }

  private static void admin(String command) {
    root.getDatabase("admin").runCommand(Document.parse(command));
  }
}
