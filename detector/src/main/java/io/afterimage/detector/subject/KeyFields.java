package io.afterimage.detector.subject;

import static java.util.Objects.requireNonNullElse;

import io.afterimage.detector.match.NamedField;
import io.afterimage.detector.subject.ColumnRulings.Ruling;
import io.afterimage.rules.Reference;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.change.TableShape;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which fields of the documents in one table may hold a subject's key. For any thread. */
public final class KeyFields {
  /** Documents may use ids as names, so that there is no end of them. */
  private static final int MOST_REMEMBERED = 128;

  /**
   * A subject whose key a field may hold.
   *
   * @param field its name as it may be shown, which is masked if the survey took it for data
   * @param declared the ownership file lists it, so a match is sure
   * @param unsampled it is searched only because no sample has explained it
   * @param measure its name would explain it, were it a value and not the key of a map
   */
  public record Use(
      Subject subject,
      String field,
      KeyFingerprinter fingerprinter,
      KeyForm form,
      boolean declared,
      boolean unsampled,
      boolean measure) {
    /** Numbers in plain text are everywhere, and one number under a plural counts something. */
    public boolean appliesTo(NamedField found) {
      return !unsampled
          || found.isMapKey()
          || (!measure
              && found.form() == NamedField.Form.DOCUMENT
              && (found.isInList() || !NameHeuristics.isPlural(found.name())));
    }
  }

  private final TableShape table;
  private final Collection<Subject> subjects;
  private final ColumnRulings rulings;
  private final SubjectFingerprinter fingerprinter;
  private final boolean anySearched;

  /** By column, the words after which a number is looked at. */
  private final List<List<String>> partWords;

  /** By column, and then by the field's name. */
  private final List<Map<String, List<Use>>> byColumn;

  KeyFields(
      TableShape table,
      Collection<Subject> subjects,
      ColumnRulings rulings,
      SubjectFingerprinter fingerprinter) {
    this.table = table;
    this.subjects = subjects;
    this.rulings = rulings;
    partWords = table.columns().stream().map(column -> partWordsIn(column.name())).toList();
    byColumn =
        table.columns().stream()
            .<Map<String, List<Use>>>map(column -> new ConcurrentHashMap<>(0))
            .toList();
    this.fingerprinter = fingerprinter;
    anySearched = subjects.stream().anyMatch(rulings::needsSearch);
  }

  /** False if every key is one that is found wherever it stands. */
  public boolean isAnySearched() {
    return anySearched;
  }

  public List<Use> usesOf(int column, NamedField field) {
    return field.isNoPartOrFollows(partWords.get(column))
        ? usesOf(column, field.name())
        : List.of();
  }

  public List<Use> usesOf(int column, String name) {
    Map<String, List<Use>> known = byColumn.get(column);
    List<Use> uses = known.get(name);
    if (uses == null) {
      uses = find(column, name);
      if (known.size() >= MOST_REMEMBERED) {
        known.clear();
      }
      known.put(name, uses);
    }
    return uses;
  }

  /** The words after which a part of a path or key is looked at, such as {@code users}. */
  public static List<String> partWords(Collection<Subject> subjects) {
    Stream<String> listed =
        subjects.stream()
            .flatMap(subject -> subject.references().stream())
            .flatMap(reference -> Stream.ofNullable(reference.field()))
            .filter(FieldNames::isPart)
            .map(field -> FieldNames.wordOf(field).toLowerCase(Locale.ROOT));
    return Stream.concat(subjects.stream().flatMap(NameHeuristics::spellingsOf), listed)
        .distinct()
        .toList();
  }

  /**
   * Whether it is named after the subject, or like a key and after no other table. A field of any
   * other name is searched only if a survey has seen keys in it, or may have missed it.
   */
  public static boolean mayHoldKey(Subject subject, String field, Set<String> tableNouns) {
    if (FieldNames.isPart(field)
        || NameHeuristics.isNamedAfter(NameHeuristics.nounsOf(subject), field)) {
      return namesKey(subject, field);
    }
    return NameHeuristics.isKeyLike(field)
        && !List.of("id", "ids", "pk").containsAll(NameHeuristics.split(field))
        && NameHeuristics.tableNounsIn(field).stream().noneMatch(tableNouns::contains);
  }

  /** Whether it is named like {@code _auth_user_id}, {@code user} or the part {@code users/}. */
  public static boolean namesKey(Subject subject, String field) {
    if (FieldNames.isProse(field)) {
      // A number after the plural counts something.
      return NameHeuristics.nounsOf(subject).contains(FieldNames.wordOf(field));
    }
    if (FieldNames.isPart(field)) {
      return NameHeuristics.spellingsOf(subject).anyMatch(word -> field.equals(word + "/"));
    }
    return NameHeuristics.isNamedAfter(NameHeuristics.nounsOf(subject), field)
        && (NameHeuristics.isKeyLike(field)
            || NameHeuristics.singular(field).equals(NameHeuristics.words(field)));
  }

  /**
   * Whether it is named like {@code posterId}, where {@code references} lists a {@code poster_id}.
   */
  public static boolean isNamedLikeReference(Subject subject, String field) {
    String words = NameHeuristics.words(field);
    return subject.references().stream()
        .filter(one -> one.via() == null && one.where().isEmpty())
        .map(one -> requireNonNullElse(one.field(), one.column().column()))
        .filter(name -> mayHoldKey(subject, name, Set.of()))
        .anyMatch(name -> NameHeuristics.endsIn(words, NameHeuristics.words(name)));
  }

  /**
   * Whether a reference names this one field, or its column and {@link #mayHoldKey} holds. A
   * sentence or a lost name is too weak a sign for the second.
   */
  public static boolean isDeclared(
      Subject subject, TableShape table, String column, String field, Set<String> tableNouns) {
    return referencesIn(subject, table, column)
        .anyMatch(
            one ->
                field.equalsIgnoreCase(one.field())
                    || (one.field() == null
                        && one.where().isEmpty()
                        && one.clear() == null
                        && !FieldNames.isProse(field)
                        && !field.equals(NamedField.UNNAMED_ID)
                        && mayHoldKey(subject, field, tableNouns)));
  }

  /** Whether {@code ignore} lists the field, or all of its column. */
  public static boolean isIgnored(Subject subject, TableShape table, String column, String field) {
    return ScannedFields.ignores(subject, table, column)
        || ScannedFields.ignoresKey(subject, table, column + "." + field);
  }

  /** Whether {@code references} names this one field. */
  public static boolean isListed(Subject subject, TableShape table, String column, String field) {
    return referencesIn(subject, table, column)
        .anyMatch(one -> field.equalsIgnoreCase(one.field()));
  }

  private static Stream<Reference> referencesIn(Subject subject, TableShape table, String column) {
    return subject.references().stream()
        .filter(
            one ->
                one.column().column().equalsIgnoreCase(column) && table.is(one.column().table()));
  }

  private List<String> partWordsIn(String column) {
    Set<String> words = new LinkedHashSet<>(partWords(subjects));
    for (Subject subject : subjects) {
      ColumnRulings.OfSubject ruled = rulings.of(subject);
      ruled.roles().forEach(role -> words.addAll(List.of(role, role + "s")));
      for (String path : ruled.in(table.toString()).keySet()) {
        if (path.startsWith(column + ".") && FieldNames.isPart(path)) {
          words.add(FieldNames.wordOf(path).substring(column.length() + 1));
        }
      }
    }
    return List.copyOf(words);
  }

  private List<Use> find(int index, String field) {
    String column = table.columns().get(index).name();
    List<Use> uses = new ArrayList<>(0);
    for (Subject subject : subjects) {
      if (!rulings.needsSearch(subject)) {
        continue;
      }
      String known = searchedAs(subject, column, field);
      boolean unsampled = known == null && isUnsampled(subject, column, field);
      String name = unsampled ? FieldNames.masked(field) : known;
      if (name != null
          && !isIgnored(subject, table, column, field)
          && !isIgnored(subject, table, column, name)) {
        boolean declared = isDeclared(subject, table, column, name, rulings.tableNouns());
        KeyFingerprinter keys = fingerprinter.forKey(subject.name());
        KeyForm form = rulings.of(subject).form();
        boolean measure = NameHeuristics.isMeasure(field) || NamedField.isCounter(field);
        uses.add(new Use(subject, name, keys, form, declared, unsampled, measure));
      }
    }
    return List.copyOf(uses);
  }

  /** Whether the survey may have missed the field, and its name does not explain it. */
  private boolean isUnsampled(Subject subject, String column, String field) {
    Set<Long> explained = rulings.of(subject).partlySampled().get(table.toString());
    return explained != null
        && !explained.contains(
            fingerprinter.forLink(subject.name(), Ruling.KIND).fingerprint(column + "." + field))
        && FieldNames.isPlain(field)
        && !FieldNames.isPart(field)
        && !NameHeuristics.isKeyLike(field)
        && (NameHeuristics.isNamedAfter(NameHeuristics.nounsOf(subject), field)
            || !FieldNames.namesTable(field, rulings.tableNouns()));
  }

  /** The field's own name or its masked one; null if it is searched under neither. */
  private @Nullable String searchedAs(Subject subject, String column, String field) {
    ColumnRulings.OfSubject ruled = rulings.of(subject);
    Map<String, Ruling> here = ruled.in(table.toString());
    Ruling ruling = here.get(column + "." + field);
    if (isListed(subject, table, column, field)) {
      return field;
    }
    if (ruling != null) {
      return ruling.searched() ? field : null;
    }
    String masked = FieldNames.masked(field);
    boolean byMask =
        !FieldNames.isProse(field)
            && (here.containsKey(column + "." + masked) || isListed(subject, table, column, masked))
            && !rulings.tableNouns().contains(FieldNames.roleOf(field));
    if (mayHoldKey(subject, field, rulings.tableNouns()) || ruled.hasRole(field)) {
      return byMask && FieldNames.isObjectsId(field) && !namesKey(subject, field) ? masked : field;
    }
    return byMask ? masked : null;
  }
}
