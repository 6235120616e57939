package io.afterimage.detector.store;

import java.util.Iterator;
import java.util.List;

/** A store of files, such as a folder or a bucket. */
public non-sealed interface FileBasedStore extends Store {

  FileSettings settings();

  /**
   * Lists all that is not ignored, in any order, and reads no content. A new listing ends the one
   * before it.
   */
  Iterator<StoredFile> list();

  /**
   * Tells the root from whatever is there once a volume is unmounted. Empty if a listing with no
   * files needs no such proof.
   */
  String rootIdentity();

  /** The volumes that its files are on now, as far as it can tell. */
  default List<Volume> volumes() {
    return List.of();
  }

  @Override
  default String name() {
    return settings().name();
  }

  /** A path may be personal, so only a sweep, which can mask it, names what is unreadable. */
  @Override
  default List<String> unreadableParts() {
    Iterator<StoredFile> files = list();
    while (files.hasNext()) {
      if (!files.next().isRootFolder()) {
        return List.of();
      }
    }
    return rootIdentity().isEmpty() ? List.of() : List.of(FileSettings.EMPTY);
  }

  @Override
  default <T, E extends Exception> T byKind(
      Use<EntryStore, T, E> entries, Use<FileBasedStore, T, E> files) throws E {
    return files.on(this);
  }
}
