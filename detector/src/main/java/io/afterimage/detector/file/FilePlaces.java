package io.afterimage.detector.file;

import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Multimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Streams;
import io.afterimage.detector.inspect.Match;
import io.afterimage.detector.inspect.NameMasker;
import io.afterimage.detector.store.FileBasedStore;
import io.afterimage.detector.store.StoredFile;
import io.afterimage.tracker.privacy.RowKeys;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * How files are named in findings: {@code logs:/var/log/shop/app.log}, with a mask for each part of
 * the path that may be personal.
 */
public final class FilePlaces {
  private static final Splitter PARTS = Splitter.on('/');
  private static final Splitter STORE_AND_PARTS = Splitter.onPattern("/|(?<=^[^:]{1,200}):");
  private static final Pattern MASK = Pattern.compile("#\\p{XDigit}{8}");

  /** Anybody's e-mail address is masked, since they may be erased one day. */
  private static final Pattern ADDRESS = Pattern.compile("(?i)[^@](@|%40)[^@]+\\.\\p{L}{2}");

  private final String store;
  private final RowKeys rowKeys;
  private final NameMasker masker;

  FilePlaces(String store, RowKeys rowKeys, NameMasker masker) {
    this.store = store;
    this.rowKeys = rowKeys;
    this.masker = masker;
  }

  /** The path in a place, if that is a file of this store. */
  public static Optional<String> pathIn(String store, String place) {
    return place.startsWith(store + ":")
        ? Optional.of(place.substring(store.length() + 1))
        : Optional.empty();
  }

  /**
   * Whether a place may be this file, or a folder or store in which it lies. A folder can be masked
   * in one of them and not in the other.
   */
  public static boolean covers(String place, String file) {
    List<String> outer = STORE_AND_PARTS.splitToList(place);
    List<String> inner = STORE_AND_PARTS.splitToList(file);
    return outer.size() <= inner.size()
        && Streams.zip(
                outer.stream(),
                inner.stream(),
                (one, other) -> one.equals(other) || isMask(one) != isMask(other))
            .allMatch(same -> same);
  }

  /** Lists the whole store, and returns by shown path the real ones that fit it. */
  public static SetMultimap<String, String> locate(
      FileBasedStore store, Set<String> shown, RowKeys rowKeys) {
    Multimap<String, String> wanted = Multimaps.index(shown, path -> maskAll(path, rowKeys));
    SetMultimap<String, String> paths = LinkedHashMultimap.create();
    for (var files = store.list(); files.hasNext(); ) {
      StoredFile file = files.next();
      String path = store.settings().pathOf(file.path());
      for (String fits : wanted.get(maskAll(path, rowKeys))) {
        paths.put(fits, file.version().isEmpty() ? path : path + " (" + file.version() + ")");
      }
    }
    return paths;
  }

  String placeOf(String path) {
    return store + ":" + show(path);
  }

  String placeOf(String path, Set<Long> words) {
    return store + ":" + show(path, words);
  }

  /** See {@link NameMasker#wordsOf}. */
  Set<Long> wordsOf(List<Match> found) {
    return masker.wordsOf(found);
  }

  String show(String path) {
    return show(path, Set.of());
  }

  String show(String path, Set<Long> words) {
    return PARTS
        .splitToStream(masker.maskPath(path, words, rowKeys::mask))
        .map(part -> isNeverShown(part) ? rowKeys.mask(part) : part)
        .collect(joining("/"));
  }

  private static boolean isNeverShown(String part) {
    return ADDRESS.matcher(part).find() || CharMatcher.javaIsoControl().matchesAnyOf(part);
  }

  private static boolean isMask(String part) {
    return MASK.matcher(part).matches();
  }

  private static String maskAll(String path, RowKeys rowKeys) {
    return PARTS
        .splitToStream(path)
        .map(part -> part.isEmpty() || isMask(part) ? part : rowKeys.mask(part))
        .collect(joining("/"));
  }
}
