package io.afterimage.detector.store;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A store of entries, such as a cache or a search index. */
public non-sealed interface EntryStore extends Store {

  /** What findings call an entry's key, such as {@code _id}. */
  String keyField();

  /** Whether the entry's key is a mere position, such as an offset, and so needs no mask. */
  default boolean showsKey(StoreEntry entry) {
    return false;
  }

  /** Whether the field is a record whose numbers cannot be told apart without its schema. */
  default boolean needsSchema(EntryField field) {
    return false;
  }

  /** A sentence for the finding about an entry that holds somebody. */
  default Optional<String> remarkOn(StoreEntry entry) {
    return Optional.empty();
  }

  /**
   * Sorts an entry's values into columns, for lineage.
   *
   * @param isPersonal whether a word identifies somebody, and so must not be in a column's name
   */
  List<EntryColumn> columnsOf(StoreEntry entry, Predicate<String> isPersonal);

  /**
   * Reads the next few entries. Whatever exists from the first call to the last comes at least
   * once. A cursor that the server has outlived starts its part of the store again.
   *
   * @param cursor the previous chunk's {@code next}; null to begin
   */
  ScanChunk scan(@Nullable String cursor);

  /** Reads one entry again, in as many pieces as it takes; in none if it is gone. */
  void reread(String address, Consumer<StoreEntry> pieces);

  @Override
  default <T, E extends Exception> T byKind(
      Use<EntryStore, T, E> entries, Use<FileBasedStore, T, E> files) throws E {
    return entries.on(this);
  }
}
