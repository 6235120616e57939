package io.afterimage.detector.subject;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.github.benmanes.caffeine.cache.Ticker;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.afterimage.core.state.Channel;
import io.afterimage.core.state.SettingTable;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.core.state.Transaction;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.source.TableReader.ForeignKey;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps each table's {@link TableLayout} until the table, its foreign keys or the rules change. */
public final class TableLayouts {
  private static final Channel<ForeignKeys> CATALOG =
      new Channel<>("foreign_keys", ForeignKeys.class);

  private static final Channel<ColumnRulings> RULINGS =
      new Channel<>("column_rulings", ColumnRulings.class);

  private record ForeignKeys(List<ForeignKey> keys) {}

  private record Amendment(UnaryOperator<Subject> addCopies, List<ReferenceHint> hints) {
    Ownership applyTo(Ownership rules) {
      Map<String, Subject> subjects =
          ImmutableMap.copyOf(Maps.transformValues(rules.subjects(), addCopies::apply));
      return new Ownership(
          rules.services(), rules.ignoreColumns(), rules.datasets(), subjects, rules.noSubject());
    }
  }

  private record LayoutCache(
      Ownership ownership,
      ForeignKeys catalog,
      Amendment amendment,
      ColumnRulings rulings,
      LoadingCache<TableShape, TableLayout> layouts) {}

  /** Tables change and are dropped, so old shapes must fall out. */
  private static final int TABLES = 10_000;

  private static final Duration IDLE = Duration.ofMinutes(10);

  private final SubjectFingerprinter fingerprinter;
  private final Ticker time;
  private volatile ForeignKeys catalog;
  private volatile ColumnRulings rulings;
  private volatile Amendment amendment = new Amendment(UnaryOperator.identity(), List.of());
  private volatile @Nullable LayoutCache cache;

  public TableLayouts(StateDatabase state, SubjectFingerprinter fingerprinter) {
    this.fingerprinter = fingerprinter;
    time = () -> TimeUnit.MILLISECONDS.toNanos(state.millis());
    catalog = state.read(sql -> SettingTable.get(sql, CATALOG)).orElse(new ForeignKeys(List.of()));
    state.fleet().subscribe(CATALOG, (sql, published) -> catalog = published);
    rulings = state.read(sql -> SettingTable.get(sql, RULINGS)).orElse(ColumnRulings.NONE);
    state.fleet().subscribe(RULINGS, (sql, published) -> rulings = published);
  }

  public TableLayout of(TableShape table, Ownership ownership) {
    LayoutCache current = cache;
    ForeignKeys keys = catalog;
    Amendment amending = amendment;
    ColumnRulings ruled = rulings;
    if (current == null || !isOf(current, ownership, keys, amending, ruled)) {
      Ownership amended = amending.applyTo(ownership);
      ReferenceIndex references = new ReferenceIndex(amended, keys.keys());
      var open =
          new UndecidedColumns(amended.subjects().values(), keys.keys(), ruled, fingerprinter);
      current =
          new LayoutCache(
              ownership,
              keys,
              amending,
              ruled,
              Caffeine.newBuilder()
                  .maximumSize(TABLES)
                  .expireAfterAccess(IDLE)
                  .ticker(time)
                  .executor(Runnable::run)
                  .build(
                      shape -> new TableLayout(shape, amended, references, open, fingerprinter)));
      cache = current;
    }
    return current.layouts().get(table);
  }

  @SuppressWarnings("ReferenceEquality") // A change makes a new instance.
  private static boolean isOf(
      LayoutCache cache,
      Ownership ownership,
      ForeignKeys catalog,
      Amendment amendment,
      ColumnRulings rulings) {
    return cache.ownership() == ownership
        && cache.catalog() == catalog
        && cache.amendment() == amendment
        && cache.rulings() == rulings;
  }

  /** Puts what lineage has learnt in force: more copy columns, and keys in stores. */
  public void amend(UnaryOperator<Subject> addCopies, List<ReferenceHint> hints) {
    amendment = new Amendment(addCopies, hints);
  }

  /** The rules, with the copies that were learnt. */
  public Ownership amended(Ownership ownership) {
    return amendment.applyTo(ownership);
  }

  public List<ReferenceHint> hints() {
    return amendment.hints();
  }

  public ColumnRulings rulings() {
    return rulings;
  }

  public void saveRulings(Transaction transaction, ColumnRulings fresh) {
    SettingTable.publish(transaction, RULINGS, fresh);
    transaction.afterCommit(() -> rulings = fresh);
  }

  /** The foreign keys of every source, as last seen. */
  public List<ForeignKey> foreignKeys() {
    return catalog.keys();
  }

  /** Stores a source's foreign keys, so that the stream knows them from the start. */
  public void saveForeignKeys(StateDatabase state, String source, List<ForeignKey> keys) {
    Predicate<ForeignKey> own = key -> key.table().source().equals(source);
    if (!catalog.keys().stream().filter(own).collect(Collectors.toSet()).equals(Set.copyOf(keys))) {
      state.update(
          transaction -> {
            ForeignKeys learnt =
                new ForeignKeys(
                    Stream.concat(catalog.keys().stream().filter(own.negate()), keys.stream())
                        .toList());
            SettingTable.publish(transaction, CATALOG, learnt);
            transaction.afterCommit(() -> catalog = learnt);
          });
    }
  }
}
