package io.afterimage.detector.request.view;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.afterimage.core.state.Keyring;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.detector.erasure.Erasure;
import io.afterimage.detector.erasure.ErasureTable;
import io.afterimage.detector.erasure.Periods;
import io.afterimage.detector.erasure.Stage;
import io.afterimage.detector.erasure.Trigger;
import io.afterimage.detector.request.CaseTable;
import io.afterimage.detector.request.CaseTable.Release;
import io.afterimage.detector.request.ImportedRange;
import io.afterimage.detector.request.hold.HoldTable;
import io.afterimage.detector.request.task.KeyForService;
import io.afterimage.detector.request.task.ReturnedRows;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The keys that offline jobs may delete: not those of drills or guests, nor of anyone who is
 * pending, cancelled or held, nor one that a living person has.
 */
public final class ErasedKeys {
  private static final int PAGE = 1000;

  /**
   * One line of an export.
   *
   * @param releasedAt when the key was given out; what {@code since} is compared with
   */
  public record ErasedKey(
      String erasure,
      String subject,
      @Nullable String key,
      @Nullable String keyHash,
      @Nullable String salt,
      Instant releasedAt) {}

  private final StateDatabase state;
  private final Keyring keyring;
  private final Periods periods;
  private final ReturnedRows returned;

  public ErasedKeys(StateDatabase state, Keyring keyring, Periods periods, ReturnedRows returned) {
    this.returned = returned;
    this.state = state;
    this.keyring = keyring;
    this.periods = periods;
  }

  /**
   * Imported ones first, then the others in the order of their release. It reads a page at a time.
   */
  public void forEach(Instant since, @Nullable String subject, Consumer<ErasedKey> reader) {
    long from = Math.max(1, since.toEpochMilli());
    long now = state.millis();
    Set<Long> held = state.read(new HoldTable(keyring)::links);
    BiConsumer<Erasure, Long> offer =
        (erasure, released) -> {
          if (erasure.hasOwnKey()
              && erasure.trigger() != Trigger.DRILL
              && erasure.stage() != Stage.CANCELLED
              && (subject == null || subject.equals(erasure.subject()))
              && erasure.link().filter(held::contains).isEmpty()) {
            KeyForService key = KeyForService.of(erasure, keyring);
            Instant at = Instant.ofEpochMilli(released);
            reader.accept(
                new ErasedKey(
                    erasure.id(), erasure.subject(), key.key(), key.hash(), key.salt(), at));
          }
        };
    for (ImportedRange range : state.read(sql -> ImportedRange.since(sql, from))) {
      List<Erasure> imported =
          state
              .read(sql -> ErasureTable.between(sql, range.firstErasure(), range.lastErasure()))
              .stream()
              // The import may have opened somebody whose row had just been deleted.
              .filter(erasure -> erasure.trigger() == Trigger.IMPORT)
              .toList();
      Set<Integer> living = livingAmong(imported);
      imported.stream()
          .filter(erasure -> !living.contains(erasure.number()))
          .forEach(erasure -> offer.accept(erasure, range.imported()));
    }
    List<Release> page = pageAfter(new Release(0, from));
    while (!page.isEmpty()) {
      Map<Release, Erasure> checked = checkedAmong(page);
      Set<Integer> living = livingAmong(checked.values());
      Maps.filterKeys(
              checked, release -> release.released() <= now && !living.contains(release.erasure()))
          .forEach((release, erasure) -> offer.accept(erasure, release.released()));
      page = pageAfter(requireNonNull(Iterables.getLast(page)));
    }
  }

  /**
   * A key that cannot be checked now is listed, since a job that reads from a time on would miss it
   * for good.
   */
  private Set<Integer> livingAmong(Collection<Erasure> erasures) {
    return Maps.filterValues(
            returned.objectionsTo(erasures), why -> why != ReturnedRows.Objection.UNREAD)
        .keySet();
  }

  private List<Release> pageAfter(Release last) {
    return state.read(sql -> CaseTable.releasesAfter(sql, last, PAGE));
  }

  /** The cases are read first, so that each erasure has the outcome of its check. */
  private Map<Release, Erasure> checkedAmong(List<Release> page) {
    return state.read(
        sql -> {
          var cases = CaseTable.getAll(sql, Lists.transform(page, Release::erasure));
          Map<Release, Erasure> erasures =
              Maps.toMap(page, release -> ErasureTable.get(sql, release.erasure()).orElseThrow());
          return Maps.filterValues(
              erasures,
              erasure ->
                  !requireNonNull(cases.get(erasure.number())).awaitsReloadCheck()
                      || !periods.mayBeReload(erasure));
        });
  }
}
