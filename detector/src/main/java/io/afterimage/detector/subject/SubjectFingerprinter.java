package io.afterimage.detector.subject;

import com.google.common.primitives.ImmutableLongArray;
import io.afterimage.core.state.Keyring;
import io.afterimage.detector.match.ValueFingerprinter;
import io.afterimage.rules.Identifier;
import io.afterimage.rules.IdentifierKind;
import io.afterimage.rules.Subject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Turns a subject's keys and identifiers into fingerprints. For any thread. */
public final class SubjectFingerprinter {
  final NameHalves halves = new NameHalves();

  private final Keyring keyring;
  private final ValueFingerprinter fingerprints;
  private final Map<List<String>, KeyFingerprinter> links = new ConcurrentHashMap<>();

  public SubjectFingerprinter(Keyring keyring) {
    this.keyring = keyring;
    this.fingerprints = new ValueFingerprinter(keyring);
  }

  public ValueFingerprinter fingerprints() {
    return fingerprints;
  }

  /** For the values of the column that the subject's {@code scope} names. */
  public KeyFingerprinter forTenant(String subject) {
    return forLink(subject, KnownValue.TENANT);
  }

  public KeyFingerprinter forKey(String subject) {
    return forLink(subject, KnownValue.KEY);
  }

  /** For a column other than the key through which rows refer to the subject. */
  public KeyFingerprinter forLink(String subject, String link) {
    return links.computeIfAbsent(
        List.of(subject, link), unused -> new KeyFingerprinter(keyring, subject, link));
  }

  /** The key as a link and, if it is a UUID, also as a token that matches anywhere. */
  public List<KnownValue> keyValues(Subject subject, String key) {
    List<KnownValue> values = new ArrayList<>();
    values.add(KnownValue.link(KnownValue.KEY, forKey(subject.name()).fingerprint(key)));
    if (KeyFingerprinter.isUuid(key)) {
      values.addAll(
          knownValues(
              subject,
              new Identifier(List.of(KnownValue.KEY), IdentifierKind.TOKEN),
              List.of(key)));
    }
    for (Identifier identifier : subject.identifiers()) {
      if (identifier.name().equalsIgnoreCase(subject.key())) {
        values.addAll(knownValues(subject, identifier, List.of(key)));
      }
    }
    return values;
  }

  /** Leaves out placeholders, and values that cannot be an identifier of this kind. */
  public List<KnownValue> knownValues(Subject subject, Identifier identifier, List<String> values) {
    List<KnownValue> known = new ArrayList<>(values.size());
    for (String value : values) {
      long[] spellings =
          CellValues.isCleared(subject, value)
              ? new long[0]
              : fingerprints.of(identifier.kind(), value, subject.phoneRegion());
      if (spellings.length > 0) {
        known.add(
            new KnownValue(
                identifier.name(),
                identifier.kind(),
                KnownValue.Status.CURRENT,
                identifier.sure() ? KnownValue.Source.OWN_ROW : KnownValue.Source.UNSURE_COLUMN,
                ImmutableLongArray.copyOf(spellings),
                ImmutableLongArray.copyOf(fingerprints.wordsOf(identifier.kind(), value))));
      }
    }
    return known;
  }

  /** The value as the first of these identifiers that it can be; empty if it can be none. */
  public List<KnownValue> asSurestKind(Subject subject, List<Identifier> choices, String value) {
    return choices.stream()
        .map(identifier -> knownValues(subject, identifier, List.of(value)))
        .filter(known -> !known.isEmpty())
        .findFirst()
        .orElse(List.of());
  }

  /** A link that is the same for the same set of values, in any order. */
  public KnownValue digest(String subject, String name, List<KnownValue> values) {
    String all = values.stream().map(KnownValue::canonical).distinct().sorted().toList().toString();
    return KnownValue.link(name, forLink(subject, name).fingerprint(all));
  }
}
