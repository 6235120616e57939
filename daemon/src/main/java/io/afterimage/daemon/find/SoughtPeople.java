package io.afterimage.daemon.find;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import io.afterimage.core.Json;
import io.afterimage.core.Rejection;
import io.afterimage.detector.erasure.Trigger;
import io.afterimage.detector.past.PastErasure;
import io.afterimage.detector.request.CheckedRequest;
import io.afterimage.detector.request.ErasureRequest;
import io.afterimage.detector.request.ErasureRequests;
import io.afterimage.detector.subject.SubjectDeclarations;
import io.afterimage.detector.sweep.AccountSearch.Account;
import io.afterimage.detector.sweep.AccountSearch.Wanted;
import io.afterimage.detector.sweep.NotChecked;
import io.afterimage.rules.IdentifierKind;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.OwnershipFile;
import io.afterimage.rules.Subject;
import io.afterimage.rules.yaml.InvalidFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Whom one search looks for. Each person becomes an erasure that exists only in memory, and is
 * known by their line in the file of people, or by 0.
 */
public final class SoughtPeople {
  /** The subject of those who are known by their identifiers alone. It has no table. */
  public static final String ANYONE = "anyone_sought";

  private static final int BATCH = 1000;

  private final ErasureRequests requests;
  private final Ownership rules;
  private final BiConsumer<Long, String> refusals;
  private final List<Map.Entry<Long, CheckedRequest>> checked = new ArrayList<>();
  private final SetMultimap<Long, Account> accounts = LinkedHashMultimap.create();
  private final List<NotChecked> notFollowed = new ArrayList<>();

  /** {@code refusals} gets the line of each person who cannot be looked for, and the reason. */
  public SoughtPeople(
      ErasureRequests requests, Ownership rules, BiConsumer<Long, String> refusals) {
    this.requests = requests;
    this.rules = rules;
    this.refusals = refusals;
  }

  /** The subject {@link #ANYONE}, with one identifier of each kind, named as the kind. */
  public static Subject anyone(@Nullable String phoneRegion) {
    String yaml =
        "subjects: {%s: {table: (none).none.none, key: _, identifiers: {email: email, phone: phone, name: name, token: token}, phone_region: %s}}"
            .formatted(ANYONE, Json.MAPPER.valueToTree(phoneRegion));
    try {
      Ownership rules = OwnershipFile.read(Path.of(""), yaml.getBytes(UTF_8), null).ownership();
      return requireNonNull(rules.subjects().get(ANYONE));
    } catch (InvalidFile e) {
      throw Rejection.invalid("--phone-region must be two letters, such as US, GB or CN.");
    }
  }

  /**
   * These rules' subjects and one more. Datasets are left out, so that nothing counts as retained.
   */
  public static Ownership rulesWith(Ownership declared, Subject anyone) {
    Map<String, Subject> subjects = new LinkedHashMap<>(declared.subjects());
    subjects.put(anyone.name(), anyone);
    return new Ownership(
        declared.services(), declared.ignoreColumns(), Map.of(), subjects, declared.noSubject());
  }

  /** What to find each person's account by. */
  public static Map<Long, Wanted> accountClues(Map<Long, PastErasure> people) {
    Map<Long, Wanted> clues = new TreeMap<>();
    people.forEach(
        (line, person) ->
            Wanted.surest(kind -> identifiersOf(person).getOrDefault(Json.word(kind), List.of()))
                .ifPresent(wanted -> clues.put(line, wanted)));
    return clues;
  }

  public void add(long line, String subject, PastErasure person) {
    if (subject.equals(ANYONE) && identifiersOf(person).isEmpty()) {
      refusals.accept(line, "A key alone needs --subject.");
      return;
    }
    String key = subject.equals(ANYONE) ? null : person.key();
    try {
      ErasureRequest request =
          new ErasureRequest(subject, key, person.identifiers(), true, null, null);
      CheckedRequest valid = requests.validate(request);
      checked.add(Map.entry(line, valid));
      if (valid.key() != null) {
        accounts.put(line, new Account(subject, valid.key()));
      }
    } catch (Rejection e) {
      refusals.accept(line, String.valueOf(e.getMessage()));
    }
  }

  /** Adds people with all that is tied to the accounts that were found for them. */
  public void addWithAccounts(Map<Long, PastErasure> people, SetMultimap<Long, Account> found) {
    Map<Long, Wanted> clues = accountClues(people);
    people.forEach(
        (line, person) -> {
          Set<Account> own = found.get(line);
          if (own.size() > 1 && requireNonNull(clues.get(line)).kind() != IdentifierKind.EMAIL) {
            String who = line == 0 ? "this person" : "the person on line " + line;
            notFollowed.add(
                new NotChecked(
                    "key",
                    NotChecked.Kind.UNREAD,
                    "%s accounts could be of %s, so no key was followed. Give an e-mail."
                        .formatted(own.size(), who)));
            own = Set.of();
          }
          Map<String, List<String>> left = new HashMap<>(identifiersOf(person));
          for (Account account : own) {
            Subject subject = requireNonNull(rules.subjects().get(account.subject()));
            Map<String, List<String>> declared =
                Maps.filterKeys(identifiersOf(person), kind -> declares(subject, kind));
            add(line, subject.name(), new PastErasure(account.key(), declared, null));
            left.keySet().removeAll(declared.keySet());
          }
          if (own.isEmpty() || !left.isEmpty()) {
            add(line, ANYONE, new PastErasure(null, left, null));
          }
        });
  }

  /** Opens the erasures, and returns the line of each by its number. */
  public Map<Integer, Long> open() {
    Map<Integer, Long> lines = new TreeMap<>();
    for (var batch : Iterables.partition(checked, BATCH)) {
      var opened =
          requests.openAll(
              batch.stream().map(Map.Entry::getValue).toList(), Trigger.IMPORT, "find");
      for (int at = 0; at < batch.size(); at++) {
        lines.putIfAbsent(opened.get(at).number(), batch.get(at).getKey());
      }
    }
    checked.clear();
    return lines;
  }

  /** By line, of those who were added with a key. */
  public SetMultimap<Long, Account> accounts() {
    return accounts;
  }

  public List<NotChecked> notFollowed() {
    return notFollowed;
  }

  private static boolean declares(Subject subject, String kind) {
    return SubjectDeclarations.identifiersOf(subject)
        .anyMatch(one -> Json.word(one.kind()).equals(kind));
  }

  private static Map<String, List<String>> identifiersOf(PastErasure person) {
    return requireNonNullElse(person.identifiers(), Map.of());
  }
}
