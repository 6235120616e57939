package io.afterimage.detector.lineage;

import io.afterimage.rules.Identifier;
import io.afterimage.tracker.registry.StoredOrigin;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** How the latest distinct values of one column overlap with one subject's people. */
final class ColumnOverlap {
  private static final int WINDOW = 256;
  private static final int BITS = 4096;
  private static final int MOST_KEY_COLUMNS = 16;

  private final BitSet seen = new BitSet();
  private final Map<Identifier, Copies> copies = new HashMap<>(2);
  private int distinct;
  final Keys keys = new Keys();

  /** The column's values, taken as keys. */
  static final class Keys {
    int values;
    int hits;

    /** Hits that no chance explains, such as UUIDs. */
    int unique;

    int numbers;

    /** How many of the numbers are followed by a key. It shows how often chance alone hits. */
    int neighbours;

    final Set<StoredOrigin> authors = new LinkedHashSet<>(0);
  }

  /** The column's values, taken as one identifier. */
  static final class Copies {
    int values;
    int hits;

    /** Values that are no common word or small number. */
    int rareValues;

    int rareHits;

    /** Hits in rows that have an e-mail address too. */
    int hitsBesideEmail;

    /** How often each other column of the row held the key of the same person. */
    final Map<KeyColumn, Integer> keyColumns = new LinkedHashMap<>(0);

    final Set<StoredOrigin> authors = new LinkedHashSet<>(0);

    void beside(KeyColumn keyColumn) {
      if (keyColumns.size() < MOST_KEY_COLUMNS || keyColumns.containsKey(keyColumn)) {
        keyColumns.merge(keyColumn, 1, Integer::sum);
      }
    }
  }

  /** A column that holds somebody's key. */
  record KeyColumn(EdgeTarget target, String label, SampledRow.Role role) {}

  /** Whether the value is new to this window. A few new ones are taken for old, and not counted. */
  boolean isNew(long fingerprint) {
    int bit = (int) (fingerprint & (BITS - 1));
    if (seen.get(bit)) {
      return false;
    }
    seen.set(bit);
    distinct++;
    return true;
  }

  boolean isFull() {
    return distinct >= WINDOW;
  }

  Copies of(Identifier identifier) {
    return copies.computeIfAbsent(identifier, unused -> new Copies());
  }

  Map<Identifier, Copies> copies() {
    return copies;
  }
}
