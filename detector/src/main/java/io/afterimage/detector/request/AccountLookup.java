package io.afterimage.detector.request;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Stopwatch;
import io.afterimage.core.Json;
import io.afterimage.core.Problem;
import io.afterimage.core.Rejection;
import io.afterimage.core.job.JobContext;
import io.afterimage.core.state.Keyring;
import io.afterimage.detector.erasure.Erasure;
import io.afterimage.detector.erasure.ErasureIndex;
import io.afterimage.detector.erasure.ErasureLifecycle;
import io.afterimage.detector.erasure.Trigger;
import io.afterimage.detector.subject.KnownValue;
import io.afterimage.detector.sweep.AccountSearch;
import io.afterimage.detector.sweep.AccountSearch.Effort;
import io.afterimage.detector.sweep.AccountSearch.Fit;
import io.afterimage.detector.sweep.AccountSearch.Wanted;
import io.afterimage.rules.IdentifierKind;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.privacy.RowKeys;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the account that a request without a key is about, and checks the key of one that has both.
 * An account is deleted on the strength of this, so in any doubt the caller is asked.
 */
public final class AccountLookup {
  private static final Logger LOG = LoggerFactory.getLogger(AccountLookup.class);

  /** A caller waits for the answer. */
  private static final Duration LONGEST = Duration.ofSeconds(20);

  private static final String WAYS_OUT =
      "Give the key, or say that the person is a guest with no account.";

  private final AccountSearch search;
  private final ErasureLifecycle lifecycle;
  private final ErasureIndex index;
  private final Keyring keyring;
  private final RowKeys rowKeys;

  public AccountLookup(
      AccountSearch search,
      ErasureLifecycle lifecycle,
      ErasureIndex index,
      Keyring keyring,
      RowKeys rowKeys) {
    this.search = search;
    this.lifecycle = lifecycle;
    this.index = index;
    this.keyring = keyring;
    this.rowKeys = rowKeys;
  }

  /** The accounts that have the surest of the request's identifiers, in any spelling. */
  List<Fit> fits(CheckedRequest checked) {
    if (checked.clue == null || !checked.seeksAccount) {
      return List.of();
    }
    try {
      return search.fits(
          checked.subject, checked.clue, Effort.THOROUGH, within(Stopwatch.createStarted()));
    } catch (Problem e) {
      throw Rejection.conflict(e.getMessage() + " " + WAYS_OUT);
    }
  }

  /** The key of the one account whose own row has just this e-mail; empty if none fits at all. */
  Optional<String> keyFor(CheckedRequest checked) {
    List<Fit> fits = fits(checked);
    if (fits.isEmpty()) {
      return Optional.empty();
    }
    if (fits.size() == 1 && fits.get(0).certain()) {
      return Optional.of(fits.get(0).key());
    }
    throw Rejection.conflict(
        "This may be the person of an account: %s %s. Nothing was opened. %s"
            .formatted(checked.subject.name(), keysOf(checked.subject, fits), WAYS_OUT));
  }

  /**
   * Refuses a key that may be a living account's, if the identifier beside it fits only others. A
   * name is no evidence. If the accounts cannot be searched, the key is the only way to ask, and
   * stands.
   *
   * @param given the values that came with the request
   */
  void refuseIfAnothers(CheckedRequest checked, List<KnownValue> given) {
    Wanted clue = checked.clue;
    String key = requireNonNull(checked.key);
    if (clue == null || clue.kind() == IdentifierKind.NAME) {
      return;
    }
    List<KnownValue> own = checked.ownRow;
    if (own == null ? checked.ownTableRead : haveOneInCommon(own, given, clue.kind())) {
      return;
    }
    List<Fit> fits;
    try {
      fits = search.fits(checked.subject, clue, Effort.QUICK, within(Stopwatch.createStarted()));
    } catch (Problem e) {
      LOG.warn("A request's key stands unchecked. {}", e.getMessage());
      return;
    }
    if (!fits.isEmpty() && fits.stream().noneMatch(fit -> fit.key().equals(key))) {
      throw Rejection.conflict(
          "The %s fits %s %s, but the key is %s. Nothing was opened. Correct one, or leave it out."
              .formatted(
                  clue.kind() == IdentifierKind.EMAIL ? "e-mail" : Json.word(clue.kind()),
                  checked.subject.name(),
                  keysOf(checked.subject, fits),
                  shown(checked.subject, key)));
    }
  }

  private static boolean haveOneInCommon(
      List<KnownValue> own, List<KnownValue> given, IdentifierKind kind) {
    return given.stream()
        .filter(value -> value.kind() == kind)
        .anyMatch(value -> own.stream().anyMatch(one -> one.canonical() == value.canonical()));
  }

  private String keysOf(Subject subject, List<Fit> fits) {
    return fits.stream().map(fit -> shown(subject, fit.key())).collect(joining(", "));
  }

  /** The key of the latest account that had one of the request's e-mails when it was erased. */
  Optional<String> erasedKeyFor(CheckedRequest checked) {
    return checked.values.stream()
        .filter(value -> value.kind() == IdentifierKind.EMAIL)
        .flatMap(
            email ->
                Arrays.stream(index.identifiers().ids(email.canonical()))
                    .mapToObj(index::get)
                    .flatMap(Optional::stream)
                    .filter(erasure -> hadAsOwn(erasure, email)))
        .filter(erasure -> erasure.subject().equals(checked.subject.name()))
        .reduce((one, other) -> one.number() > other.number() ? one : other)
        .flatMap(erasure -> erasure.key(keyring));
  }

  private static boolean hadAsOwn(Erasure erasure, KnownValue email) {
    KnownValue had = erasure.valueWith(email.canonical());
    return erasure.hasOwnKey()
        && had != null
        && had.canonical() == email.canonical()
        && had.status() == KnownValue.Status.CURRENT
        && had.source() == KnownValue.Source.OWN_ROW;
  }

  /** Masked if it may be personal. */
  String shown(Subject subject, String key) {
    return lifecycle.draft(subject, key, Trigger.API).shownKey(keyring, rowKeys).orElseThrow();
  }

  /** Stands for a key in replies and later requests, and does not give it away. */
  String seal(String subject, String key) {
    return keyring.encrypt(prefix(subject) + key);
  }

  String unseal(String subject, String account) {
    String text;
    try {
      text = keyring.decrypt(account);
    } catch (RuntimeException notOurs) {
      text = "";
    }
    if (!text.startsWith(prefix(subject))) {
      throw Rejection.invalid("account is not one that a preview gave for this subject.");
    }
    return text.substring(prefix(subject).length());
  }

  private static String prefix(String subject) {
    return "account of " + subject + "\n";
  }

  private static JobContext within(Stopwatch watch) {
    return new JobContext() {
      @Override
      public void pause(Duration time) {
        if (watch.elapsed().compareTo(LONGEST) > 0) {
          throw new Problem(
              "There are too many accounts to search in " + LONGEST.toSeconds() + " seconds.");
        }
        UNSTOPPABLE.pause(time);
      }

      @Override
      public boolean wasWoken() {
        return false;
      }
    };
  }
}
