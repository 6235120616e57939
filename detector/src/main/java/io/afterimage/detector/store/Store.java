package io.afterimage.detector.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.core.Diagnosis;
import io.afterimage.core.Problem;
import java.util.ArrayList;
import java.util.List;

/**
 * A place that has no log to tail and so is only swept. It is only ever read. One thread at a time
 * may use it. When it cannot be reached, its methods throw a {@link Problem} that says why, and may
 * be called again later.
 */
public sealed interface Store extends AutoCloseable permits EntryStore, FileBasedStore {

  /** What is done with one kind of store. */
  interface Use<S extends Store, T, E extends Exception> {
    T on(S store) throws E;
  }

  String name();

  /** Does what suits this store. With a further kind, every caller fails to compile. */
  @CanIgnoreReturnValue
  <T, E extends Exception> T byKind(Use<EntryStore, T, E> entries, Use<FileBasedStore, T, E> files)
      throws E;

  /** What the server is and where, for the operator. */
  String describe();

  /** What a scan would skip, as far as a quick look can tell. */
  List<String> unreadableParts();

  /** What {@code doctor} prints about it. Never throws. */
  default List<Diagnosis> diagnose() {
    String store = "Store " + name() + ": ";
    try {
      List<Diagnosis> lines = new ArrayList<>(List.of(Diagnosis.ok(store + describe() + ".")));
      String fix =
          "Until it is readable, or listed under stores."
              + name()
              + ".ignore, no erasure is clean.";
      unreadableParts().forEach(part -> lines.add(Diagnosis.warning(store + part, fix)));
      return lines;
    } catch (Problem e) {
      String fix = "Until the store can be read, no erasure is clean.";
      return List.of(Diagnosis.problem(Problem.describe(e), fix));
    }
  }

  @Override
  void close();
}
