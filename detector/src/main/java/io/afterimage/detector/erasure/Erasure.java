package io.afterimage.detector.erasure;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.Maps;
import io.afterimage.core.IdTag;
import io.afterimage.core.Rejection;
import io.afterimage.core.state.Keyring;
import io.afterimage.core.state.ShortIds;
import io.afterimage.detector.subject.KnownValue;
import io.afterimage.rules.ErasedWhen;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.change.Position;
import io.afterimage.tracker.privacy.RowKeys;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** One person's erasure. Only {@link ErasureEditor} changes one, on a copy of its own. */
public final class Erasure {

  private static final long TAKEN_KEY = 0x510e527fade682d1L;
  private static final int FIRST_EVENTS = 10;
  private static final int EVENTS = 60;

  /** The part that is stored as JSON. The key and free text are encrypted. */
  @JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
  @JsonInclude(JsonInclude.Include.NON_DEFAULT)
  static final class Details {
    /** See {@link IdTag}. */
    @Nullable String tag;

    Trigger trigger = Trigger.DELETE;
    @Nullable String key;
    boolean personalKey;

    /** All that is left of a personal key once the erasure is over. */
    @Nullable String maskedKey;

    boolean keyTaken;
    boolean keyInDoubt;
    boolean requested;
    boolean graceEnded;
    int leftWith;
    @Nullable String requestedBy;
    @Nullable String reason;
    boolean identified;
    boolean rowDeleted;
    boolean rowMarked;
    boolean rowBack;

    /** No identifier has told yet whose the row is that came back. */
    boolean rowBlank;

    /** The row has been given other identifiers since it was listed among the closed accounts. */
    boolean rowOverwritten;

    boolean blankRowAccepted;
    boolean backUnderNewKey;

    /** When its row was last deleted, in epoch milliseconds by the source's clock. */
    long deletedAt;

    /** When a row that had come back was last deleted or marked, in epoch milliseconds. */
    long leftAgain;

    boolean settled;
    @Nullable Long tenant;

    /** By identifier, a table from which an unlogged cascade may have taken its values. */
    SortedMap<String, String> cascaded = new TreeMap<>();

    /** By identifier's label, the edition under which a repeated request last gave its values. */
    Map<String, Integer> given = new TreeMap<>();

    /** By identifier, another one that had the same value, and under whose name it is kept. */
    Map<String, String> sameAs = new TreeMap<>();

    /** In the {@link IdentifierHistory}: the edition under which it opened. */
    int edition;

    /** The edition under which the person's own row was last read. */
    int ownRowEdition;

    @JsonProperty("departure")
    @Nullable Deletion deletion;

    Map<String, Position> fence = Map.of();
    List<TimelineEvent> timeline = new ArrayList<>();
  }

  /** The transaction that deleted the row of a {@link Stage#LEAVING} erasure, and its writer. */
  record Deletion(String source, long transaction, @Nullable String writer) {}

  private final String subject;
  final Details details;
  final List<KnownValue> values;

  /** The events that the history writer has yet to hear of. */
  final List<TimelineEvent> newEvents = new ArrayList<>();

  /** The values that it had until this edit ended its watch. They are not stored. */
  @Nullable List<KnownValue> lastValues;

  /** This edit opened it, and an earlier one had stored it. */
  boolean openedLate;

  int number;
  Stage stage = Stage.LEAVING;
  int sweep;
  boolean gathered;
  long due = Long.MAX_VALUE;

  Erasure(String subject, Details details, List<KnownValue> values) {
    this.subject = subject;
    this.details = details;
    this.values = values;
  }

  /** The number in an id, or 0. An id from outside must then pass {@link #isNamed}. */
  public static int numberOf(String id) {
    return IdTag.numberIn(id);
  }

  public static Rejection notFound() {
    return Rejection.notFound(
        "There is no erasure with this id. Ids look like er-7-kqzmtdxb. If it was opened after a restore of the state, er-7 will not do: give the whole id. To find one by the subject's key, list them with key.");
  }

  public int number() {
    return number;
  }

  /** It never looks like a subject's key, so that one is not typed for the other. */
  public String id() {
    return IdTag.id("er", number, details.tag);
  }

  /**
   * Whether an id from outside means this erasure, and not one that had its number before a
   * restore.
   */
  public boolean isNamed(Handle sql, String id) {
    return stage != Stage.LEAVING
        && ShortIds.names(sql, id, id(), Instant.ofEpochMilli(opening().at()));
  }

  public String subject() {
    return subject;
  }

  public Stage stage() {
    return stage;
  }

  public Trigger trigger() {
    return details.trigger;
  }

  /** The first sweep that knows all its fingerprints. */
  public int sweep() {
    return sweep;
  }

  /** Whether the person's own row has been read for identifiers, or looked for in vain. */
  public boolean gathered() {
    return gathered;
  }

  /** When its grace, settling or watch ends. */
  public Optional<Instant> due() {
    return due == Long.MAX_VALUE ? Optional.empty() : Optional.of(Instant.ofEpochMilli(due));
  }

  /** Whether there was anything but the key to look for. */
  public boolean identified() {
    return details.identified;
  }

  /** By identifier, a table from which an unlogged cascade may have taken values unseen. */
  public Map<String, String> cascaded() {
    return Collections.unmodifiableMap(details.cascaded);
  }

  public boolean rowDeleted() {
    return details.rowDeleted;
  }

  /** Whether the stream last showed the row put back or unmarked, too late to cancel. */
  public boolean isRowBack() {
    return details.rowBack;
  }

  /** Whether the row has come back, and was the person's own when it did. */
  public boolean isOwnRowBack() {
    return details.rowBack && !details.rowBlank;
  }

  /** Whether somebody has asked for it again since a row with no identifiers got its key. */
  public boolean isBlankRowAccepted() {
    return details.blankRowAccepted;
  }

  /** Whether a row that is not marked would be a return. A table of closed accounts marks none. */
  public boolean hasLeft(Subject rules) {
    boolean marksRows =
        rules.erasedWhen() != null && !(rules.erasedWhen() instanceof ErasedWhen.InsertedInto);
    return details.rowDeleted || details.rowBack || (marksRows && wasMarked());
  }

  /** Whether its row was ever seen marked, or listed in a table of closed accounts. */
  public boolean wasMarked() {
    return details.rowMarked || trigger() == Trigger.MARK;
  }

  /** Whether the person was seen alive under another key, as after a reload. */
  public boolean isBackUnderNewKey() {
    return details.backUnderNewKey;
  }

  /** Whether the person is known by identifiers alone, having no key. */
  public boolean isGuest() {
    return details.key == null && details.maskedKey == null;
  }

  /** Whether it has a key, and that still means this person. Only then may it be given out. */
  public boolean hasOwnKey() {
    return details.key != null && !details.keyTaken;
  }

  /** Whether a new person has been given its key. */
  public boolean isKeyTaken() {
    return details.keyTaken;
  }

  /** Whether that happened before it was clean, so that rows with the key may be of either. */
  public boolean isKeyInDoubt() {
    return details.keyInDoubt;
  }

  /** What a key's fingerprint turns into once it is taken, so that the key no longer leads here. */
  public static long takenLink(long key) {
    return key ^ TAKEN_KEY;
  }

  /** Whether somebody asked for it. If not, all that speaks for it is a delete or a mark. */
  public boolean isRequested() {
    return details.requested || (trigger() != Trigger.DELETE && trigger() != Trigger.MARK);
  }

  /** How many others left its source in the same transaction, or in the minute before. */
  public int leftWith() {
    return details.leftWith;
  }

  /** Whether this edit opened it, some time after its row was seen to go. */
  public boolean isOpenedLate() {
    return openedLate;
  }

  /** Whether the key is itself one of the identifiers. */
  public boolean hasPersonalKey() {
    return details.personalKey;
  }

  /**
   * The fingerprint by which a request finds it again. Once it is over, a guest's is gone, and so
   * is a personal key's.
   */
  public Optional<Long> link() {
    return values.stream()
        .filter(value -> value.isLink() && (value.isKey() || isGuest()))
        .map(KnownValue::canonical)
        .findFirst();
  }

  /** When it opened, and by whom. Not for one that is {@link Stage#LEAVING}. */
  public TimelineEvent opening() {
    return details.timeline.stream()
        .filter(event -> event.what().equals("opened"))
        .findFirst()
        .orElseThrow();
  }

  /** The key itself, which may be personal: never show or store it. */
  public Optional<String> key(Keyring keyring) {
    return Optional.ofNullable(details.key).map(keyring::decrypt);
  }

  public Optional<String> shownKey(Keyring keyring, RowKeys rowKeys) {
    return key(keyring)
        .map(key -> details.personalKey ? rowKeys.mask(key) : rowKeys.show(key))
        .or(() -> Optional.ofNullable(details.maskedKey));
  }

  public Optional<String> requestedBy(Keyring keyring) {
    return Optional.ofNullable(details.requestedBy).map(keyring::decrypt);
  }

  public Optional<String> reason(Keyring keyring) {
    return Optional.ofNullable(details.reason).map(keyring::decrypt);
  }

  /** The end of each reachable source's log when verification began. */
  public Map<String, Position> logEndsAtVerification() {
    return details.fence;
  }

  public List<TimelineEvent> timeline() {
    return Collections.unmodifiableList(details.timeline);
  }

  public List<KnownValue> values() {
    return Collections.unmodifiableList(values);
  }

  /** Like {@link #values}, but in the edit that ends the watch still those that it forgets. */
  public List<KnownValue> valuesUntilNow() {
    return lastValues == null ? values() : lastValues;
  }

  /** The fingerprint of the person's tenant, if the subject has a scope and their row was seen. */
  public @Nullable Long tenant() {
    return details.tenant;
  }

  /** False if either tenant is unknown. */
  public boolean isOfOtherTenantThan(@Nullable Long tenant) {
    return tenant != null && details.tenant != null && !tenant.equals(details.tenant);
  }

  /** The name of the value's identifier, and those of others that had one of its values too. */
  public Stream<String> namesOf(KnownValue value) {
    return Stream.concat(
        Stream.of(value.identifier()),
        Maps.filterValues(details.sameAs, value.identifier()::equals).keySet().stream());
  }

  /** The surest of the values that have this spelling. */
  public @Nullable KnownValue valueWith(long fingerprint) {
    KnownValue surest = null;
    for (KnownValue value : values) {
      if (value.fingerprints().contains(fingerprint)
          && (surest == null || value.isSurerThan(surest))) {
        surest = value;
      }
    }
    return surest;
  }

  ErasureIndex.Entry entry() {
    return new ErasureIndex.Entry(number, subject, stage, sweep, gathered, due);
  }

  /** Adds the values that are new, or surer than they were known to be, and returns them. */
  List<KnownValue> add(Collection<KnownValue> more) {
    Map<Long, KnownValue> surest = new HashMap<>();
    values.forEach(value -> addTo(surest, value));
    List<KnownValue> added = new ArrayList<>();
    for (KnownValue value : more) {
      if (value.identifier().equals(KnownValue.TENANT)) {
        details.tenant = value.canonical();
      } else if (addTo(surest, value)) {
        added.add(value);
      } else if (!value.isLink() && !value.isKey()) {
        String known = Objects.requireNonNull(surest.get(value.canonical())).identifier();
        if (!known.equals(value.identifier())) {
          details.sameAs.putIfAbsent(value.identifier(), known);
        }
      }
    }
    values.addAll(added);
    details.identified |= added.stream().anyMatch(value -> !value.isLink() && !value.isKey());
    return added;
  }

  private static boolean addTo(Map<Long, KnownValue> surest, KnownValue value) {
    boolean added = false;
    for (long spelling : value.fingerprints().asList()) {
      KnownValue known = surest.get(spelling);
      if (known == null || value.isSurerThan(known)) {
        surest.put(spelling, value);
        added = true;
      }
    }
    return added;
  }

  void note(Instant time, String what, @Nullable String by) {
    TimelineEvent event = new TimelineEvent(time.toEpochMilli(), what, by);
    newEvents.add(event);
    details.timeline.add(event);
    if (details.timeline.size() > EVENTS) {
      details.timeline.remove(FIRST_EVENTS);
    }
  }
}
