package io.afterimage.detector.subject;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.afterimage.rules.Ownership;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.source.TableReader.ForeignKey;
import io.afterimage.tracker.store.Channel;
import io.afterimage.tracker.store.Settings;
import io.afterimage.tracker.store.Store;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps each table's {@link Layout} until the table, its foreign keys or the rules change. */
public final class Layouts {
  private static final Channel<Catalog> CATALOG = new Channel<>("foreign_keys", Catalog.class);

  private record Catalog(List<ForeignKey> keys) {}

  private record Amendment(UnaryOperator<Ownership> copies, List<Hint> hints) {}

  private record Edition(
      Ownership ownership,
      Catalog catalog,
      Amendment amendment,
      LoadingCache<TableShape, Layout> layouts) {}

  /** Each listing of a catalog makes new shapes, so old ones must fall out. */
  private static final int TABLES = 10_000;

  private final Vocabulary vocabulary;
  private volatile Catalog catalog;
  private volatile Amendment amendment = new Amendment(UnaryOperator.identity(), List.of());
  private volatile @Nullable Edition edition;

  public Layouts(Store store, Vocabulary vocabulary) {
    this.vocabulary = vocabulary;
    catalog = store.read(sql -> Settings.get(sql, CATALOG)).orElse(new Catalog(List.of()));
    store.fleet().follow(CATALOG, (sql, told) -> catalog = told);
  }

  public Layout of(TableShape table, Ownership ownership) {
    Edition current = edition;
    Catalog keys = catalog;
    Amendment amending = amendment;
    if (current == null || !isOf(current, ownership, keys, amending)) {
      Ownership amended = amending.copies().apply(ownership);
      Mentions mentions = new Mentions(amended, keys.keys(), amending.hints());
      current =
          new Edition(
              ownership,
              keys,
              amending,
              Caffeine.newBuilder()
                  .maximumSize(TABLES)
                  .executor(Runnable::run)
                  .build(shape -> new Layout(shape, amended, mentions, vocabulary)));
      edition = current;
    }
    return current.layouts().get(table);
  }

  @SuppressWarnings("ReferenceEquality") // A change makes a new instance.
  private static boolean isOf(
      Edition edition, Ownership ownership, Catalog catalog, Amendment amendment) {
    return edition.ownership() == ownership
        && edition.catalog() == catalog
        && edition.amendment() == amendment;
  }

  /** Puts what was learnt in force: the rules pass through {@code copies} from now on. */
  public void amend(UnaryOperator<Ownership> copies, List<Hint> hints) {
    amendment = new Amendment(copies, hints);
  }

  /** The rules, with the copies that were learnt. */
  public Ownership amended(Ownership ownership) {
    return amendment.copies().apply(ownership);
  }

  public List<Hint> hints() {
    return amendment.hints();
  }

  /** Those of every source, as last seen. */
  public List<ForeignKey> foreignKeys() {
    return catalog.keys();
  }

  /** Stores a source's foreign keys, so that the stream knows them from the start. */
  public void learn(Store store, String source, List<ForeignKey> keys) {
    Predicate<ForeignKey> its = key -> key.table().source().equals(source);
    if (!catalog.keys().stream().filter(its).collect(Collectors.toSet()).equals(Set.copyOf(keys))) {
      store.update(
          transaction -> {
            Catalog learnt =
                new Catalog(
                    Stream.concat(catalog.keys().stream().filter(its.negate()), keys.stream())
                        .toList());
            Settings.tell(transaction, CATALOG, learnt);
            transaction.afterCommit(() -> catalog = learnt);
          });
    }
  }
}
