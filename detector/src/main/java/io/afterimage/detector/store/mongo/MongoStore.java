package io.afterimage.detector.store.mongo;

import static io.afterimage.core.Problem.causedBy;

import com.mongodb.MongoNamespace;
import com.mongodb.MongoSecurityException;
import com.mongodb.MongoServerException;
import com.mongodb.MongoSocketException;
import com.mongodb.MongoTimeoutException;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoCursor;
import io.afterimage.core.Json;
import io.afterimage.core.Problem;
import io.afterimage.core.Secret;
import io.afterimage.detector.store.ChunkBuffer;
import io.afterimage.detector.store.PartitionedEntryStore;
import io.afterimage.detector.store.StoreConfig;
import io.afterimage.detector.store.StoreEntry;
import io.afterimage.rules.NamePattern;
import io.afterimage.rules.Plural;
import io.afterimage.rules.yaml.YamlValue;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/** Reads each collection through one cursor, and the chunks of GridFS as whole files. */
public final class MongoStore extends PartitionedEntryStore {
  private static final int DOCUMENTS_IN_BATCH = 1000;

  /** Few enough that they are read before the server drops an idle cursor. */
  private static final int FILES_IN_BATCH = 20;

  private static final List<BsonDocument> FILE_IDS =
      List.of(BsonDocument.parse("{$group: {_id: '$files_id'}}"));

  private final MongoLogin login;
  private final List<NamePattern> ignore;
  private @Nullable MongoClient client;

  private MongoStore(String name, MongoLogin login, List<NamePattern> ignore) {
    super(name);
    this.login = login;
    this.ignore = ignore;
  }

  /** Reads an entry of {@code stores:} with a {@code mongodb://} URL. */
  public static Optional<StoreConfig> read(
      YamlValue entry, BiFunction<YamlValue, String, Optional<Secret>> secrets) {
    List<NamePattern> ignore = entry.get("ignore").list(item -> item.text().map(NamePattern::new));
    String name = entry.key();
    return MongoLogin.read(entry, secrets)
        .map(
            login ->
                new StoreConfig(
                    name, "mongodb://" + login.hosts(), () -> new MongoStore(name, login, ignore)));
  }

  @Override
  public String keyField() {
    return BsonEntries.ID;
  }

  @Override
  protected Listing list() {
    return CollectionListing.of(client(), name(), login.database(), this::isIgnored);
  }

  @Override
  protected Reading open(String part, @Nullable String position) {
    if (part.endsWith(GridFileEntries.CHUNKS)) {
      BsonDocument first = collection(part).find().first();
      if (first != null && GridFile.isChunk(first)) {
        return new Files(part);
      }
    }
    MongoCursor<RawBsonDocument> documents =
        collection(part).find().batchSize(DOCUMENTS_IN_BATCH).cursor();
    return new Reading() {
      @Override
      public boolean readInto(ChunkBuffer chunk) {
        BsonEntries entries = entriesOf(part, chunk::skipped);
        while (chunk.hasRoom() && documents.hasNext()) {
          chunk.add(entries.of(documents.next()));
        }
        return documents.hasNext();
      }

      @Override
      public void close() {
        documents.close();
      }
    };
  }

  @Override
  public void reread(String address, Consumer<StoreEntry> pieces) {
    var at = Json.read(address, BsonEntries.Address.class);
    if (isIgnored(at.collection())) {
      return;
    }
    StoreEntry lost = StoreEntry.unreadPiece(at.collection(), address);
    Consumer<String> unread = sentence -> pieces.accept(lost);
    try {
      if (at.file()) {
        try (GridFileEntries file = file(at.collection(), at.value())) {
          while (file.step(pieces, unread)) {}
        }
      } else {
        BsonEntries entries = entriesOf(at.collection(), unread);
        collection(at.collection())
            .find(BsonEntries.hasId(at.value()))
            .forEach(document -> pieces.accept(entries.of(document)));
      }
    } catch (RuntimeException e) {
      throw problem(e);
    }
  }

  @Override
  public String describe() {
    return Plural.of(listed().parts().size(), "collection") + " at " + login.hosts();
  }

  @Override
  protected String explain(RuntimeException failure) {
    if (causedBy(failure, MongoSecurityException.class)) {
      return "MongoDB refused the user or password. Correct them, or authSource in the url.";
    } else if (CollectionListing.isDenial(failure)) {
      return "MongoDB denied access. Log in as a user who may read it.";
    } else if (causedBy(failure, MongoTimeoutException.class)
        || causedBy(failure, MongoSocketException.class)) {
      return "MongoDB does not answer at %s. Check that it is running, the url, and whether it needs tls=true or ca_file."
          .formatted(login.hosts());
    }
    return failure instanceof MongoServerException refusal
        ? "MongoDB answered with error " + refusal.getCode() + ". See its log."
        : "MongoDB's driver failed with " + Problem.describe(failure) + ".";
  }

  @Override
  protected void disconnect() {
    if (client != null) {
      client.close();
      client = null;
    }
  }

  private final class Files implements Reading {
    private final String part;
    private final MongoCursor<RawBsonDocument> ids;
    private @Nullable GridFileEntries file;

    Files(String part) {
      this.part = part;
      ids =
          collection(part)
              .aggregate(FILE_IDS)
              .allowDiskUse(true)
              .batchSize(FILES_IN_BATCH)
              .cursor();
    }

    @Override
    public boolean readInto(ChunkBuffer chunk) {
      String sentence = "A file in " + name() + "." + part + " was not fully read, because ";
      while (chunk.hasRoom()) {
        if (file == null) {
          if (!ids.hasNext()) {
            return false;
          }
          file = file(part, ids.next().values().iterator().next());
        }
        if (!file.step(chunk::add, reason -> chunk.skipped(sentence + reason + "."))) {
          file.close();
          file = null;
        }
      }
      return true;
    }

    @Override
    public void close() {
      try (ids) {
        if (file != null) {
          file.close();
        }
      }
    }
  }

  private GridFileEntries file(String chunks, BsonValue id) {
    String bucket = chunks.substring(0, chunks.length() - GridFileEntries.CHUNKS.length());
    return new GridFileEntries(collection(chunks), collection(bucket + GridFileEntries.FILES), id);
  }

  private BsonEntries entriesOf(String collection, Consumer<String> unread) {
    String sentence =
        "%s.%s is encrypted, so nobody can be recognised in it. If that may stand, list it under the store's ignore.";
    return new BsonEntries(
        collection, this::isIgnored, field -> unread.accept(sentence.formatted(name(), field)));
  }

  private MongoCollection<RawBsonDocument> collection(String fullName) {
    MongoNamespace name = new MongoNamespace(fullName);
    return client()
        .getDatabase(name.getDatabaseName())
        .getCollection(name.getCollectionName(), RawBsonDocument.class);
  }

  private boolean isIgnored(String name) {
    return !ignore.isEmpty() && NamePattern.anyMatches(ignore, name);
  }

  private MongoClient client() {
    if (client == null) {
      client = login.connect();
    }
    return client;
  }
}
