package io.afterimage.detector.reference;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.core.Problem;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.detector.match.FingerprintIndex;
import io.afterimage.detector.match.ValueMatcher;
import io.afterimage.detector.subject.CatalogRoles;
import io.afterimage.detector.subject.CatalogRoles.Role;
import io.afterimage.detector.subject.ColumnRulings;
import io.afterimage.detector.subject.FieldNames;
import io.afterimage.detector.subject.KeyFields;
import io.afterimage.detector.subject.KeyForm;
import io.afterimage.detector.subject.NameHeuristics;
import io.afterimage.detector.subject.SubjectFingerprinter;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.source.Database;
import io.afterimage.tracker.source.TableReader.ForeignKey;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Samples every table, and decides of each column whether it holds a subject's key. */
public final class KeySurvey {
  private static final Logger LOG = LoggerFactory.getLogger(KeySurvey.class);

  /** Each subject takes up to about 10 MB while it is surveyed. */
  private static final int SUBJECTS_AT_ONCE = 8;

  private static final int LOOK_UPS_PER_COLUMN = 64;
  private static final int MOST_FAILURES = 5;

  private final StateDatabase state;
  private final Map<String, Database> databases;
  private final SubjectFingerprinter fingerprinter;
  private final LongPredicate erased;
  private final Supplier<ColumnRulings> inForce;
  private final SuspectedFields suspectedFields;

  /** {@code erased} takes the fingerprint of a key. */
  public KeySurvey(
      StateDatabase state,
      Map<String, Database> databases,
      SubjectFingerprinter fingerprinter,
      LongPredicate erased,
      Supplier<ColumnRulings> inForce,
      SuspectedFields suspectedFields) {
    this.state = state;
    this.databases = databases;
    this.fingerprinter = fingerprinter;
    this.erased = erased;
    this.inForce = inForce;
    this.suspectedFields = suspectedFields;
  }

  /**
   * Samples the sources now, for declared or only proposed subjects, and keeps nothing. A source or
   * table that cannot be read is left out.
   */
  public List<KeyColumn> of(Collection<Subject> subjects) {
    List<KeyColumn> columns = new ArrayList<>();
    try (Run run = new Run(subjects, columns::add, rows -> {})) {
      run.suspected.putAll(suspectedFields.read());
      run.survey(databases.keySet(), inForce.get());
    }
    return columns;
  }

  /** What could not be read, or is not among {@code sources}, keeps its earlier rulings. */
  ColumnRulings rulings(
      Collection<Subject> subjects, Set<String> sources, ColumnRulings earlier, IntConsumer pace) {
    try (Run run = new Run(subjects, column -> {}, pace)) {
      return run.survey(sources, earlier);
    }
  }

  /** A subject's own table, and the source that it is in. */
  private record Home(KeySampleReader source, TableShape table) {}

  private final class Run implements AutoCloseable {
    private final Collection<Subject> subjects;
    private final Consumer<KeyColumn> receiver;
    private final IntConsumer pace;
    private final Map<Database, KeySampleReader> sources = new LinkedHashMap<>();
    private final List<KeySampleReader> opened = new ArrayList<>();
    private final List<ForeignKey> foreignKeys = new ArrayList<>();
    private final Set<String> nouns = new HashSet<>();
    private final Set<String> unreadSources = new HashSet<>(databases.keySet());
    private final Set<String> unreadTables = new HashSet<>();
    private final SetMultimap<SuspectedFields.InTable, String> suspected = HashMultimap.create();
    private final ValueMatcher matcher =
        new ValueMatcher(fingerprinter.fingerprints(), new FingerprintIndex());

    Run(Collection<Subject> subjects, Consumer<KeyColumn> receiver, IntConsumer pace) {
      this.subjects = subjects;
      this.receiver = receiver;
      this.pace = pace;
    }

    @CanIgnoreReturnValue
    ColumnRulings survey(Set<String> wanted, ColumnRulings earlier) {
      if (!subjects.isEmpty()) {
        Maps.filterKeys(databases, wanted::contains).forEach(this::open);
      }
      if (!unreadSources.isEmpty()) {
        nouns.addAll(earlier.tableNouns());
      }
      CatalogRoles roles = new CatalogRoles(subjects, foreignKeys);
      Predicate<String> unread =
          table ->
              unreadTables.contains(table)
                  || unreadSources.stream().anyMatch(source -> table.startsWith(source + "."));
      Map<String, ColumnRulings.OfSubject> ruled = new HashMap<>();
      for (List<Subject> some : Iterables.partition(subjects, SUBJECTS_AT_ONCE)) {
        Map<SubjectSurvey, Home> surveys = new LinkedHashMap<>();
        for (Subject subject : some) {
          ruled.put(ColumnRulings.idOf(subject), earlier.of(subject));
          readPeople(subject, earlier.of(subject), surveys);
        }
        if (!surveys.isEmpty()) {
          sources.forEach((database, source) -> surveyTables(database, source, surveys, roles));
        }
        for (SubjectSurvey survey : surveys.keySet()) {
          Subject subject = survey.people().subject();
          survey.finish();
          ruled.put(ColumnRulings.idOf(subject), survey.rulings(unread));
        }
      }
      return new ColumnRulings(ruled, nouns);
    }

    private void open(String name, Database database) {
      try {
        KeySampleReader source = new KeySampleReader(database.openTables(null), pace);
        opened.add(source);
        source.listTables();
        sources.put(database, source);
        unreadSources.remove(name);
        foreignKeys.addAll(source.foreignKeys());
        source.names().nouns().forEach(nouns::add);
      } catch (SQLException | Problem e) {
        warn(name, database, e);
      }
    }

    private void readPeople(
        Subject subject, ColumnRulings.OfSubject earlier, Map<SubjectSurvey, Home> surveys) {
      sources.forEach(
          (database, source) -> {
            for (TableShape table : source.tables()) {
              if (table.is(subject.table()) && table.indexOf(subject.key()) >= 0) {
                SampledSubjectKeys people =
                    new SampledSubjectKeys(subject, fingerprinter.forKey(subject.name()), erased);
                try {
                  source.readPeople(table, people);
                  surveys.put(begin(people, earlier), new Home(source, table));
                } catch (SQLException | Problem e) {
                  warn(table.toString(), database, e);
                }
                return;
              }
            }
          });
    }

    private SubjectSurvey begin(SampledSubjectKeys people, ColumnRulings.OfSubject earlier) {
      Subject subject = people.subject();
      return new SubjectSurvey(
          people,
          state.read(sql -> OwnTransactions.load(sql, subject)),
          fingerprinter.forLink(subject.name(), ColumnRulings.Ruling.KIND),
          earlier,
          receiver);
    }

    private void surveyTables(
        Database database,
        KeySampleReader source,
        Map<SubjectSurvey, Home> surveys,
        CatalogRoles roles) {
      int failures = 0;
      for (TableShape table : source.tables()) {
        // One table may be locked or just dropped; several in a row mean a lost connection.
        if (failures >= MOST_FAILURES) {
          unreadTables.add(table.toString());
        } else if (!isIgnored(table, roles)) {
          try {
            surveyTable(source, table, surveys, roles);
            failures = 0;
          } catch (SQLException | Problem e) {
            failures++;
            unreadTables.add(table.toString());
            warn(table.toString(), database, e);
          }
        }
      }
    }

    private boolean isIgnored(TableShape table, CatalogRoles roles) {
      return !roles.holdsPeople(table.name())
          && subjects.stream()
              .flatMap(subject -> table.columns().stream().map(c -> roles.of(subject, table, c)))
              .allMatch(role -> role == Role.IGNORED || role == Role.NO_CANDIDATE);
    }

    private void surveyTable(
        KeySampleReader source,
        TableShape table,
        Map<SubjectSurvey, Home> surveys,
        CatalogRoles roles)
        throws SQLException {
      KeySampleReader.Rows sample = source.rows(table);
      List<SampledFields.Field> inside =
          SampledFields.in(table, sample.rows(), matcher, this::isLikelyField);
      List<SampledSubjectKeys> local = new ArrayList<>();
      for (Map.Entry<SubjectSurvey, Home> entry : surveys.entrySet()) {
        SampledSubjectKeys people = entry.getKey().people();
        Home home = entry.getValue();
        home.source.lookUp(home.table, people, unknownKeys(sample.rows(), people));
        if (home.source.equals(source)) {
          local.add(people);
        }
      }
      for (Map.Entry<SubjectSurvey, Home> entry : surveys.entrySet()) {
        SubjectSurvey survey = entry.getKey();
        Home home = entry.getValue();
        SampledSubjectKeys people = survey.people();
        FieldSurvey fields = new FieldSurvey(survey, table, inside, source.names(), nouns);
        Set<String> unknown = new LinkedHashSet<>();
        fields.values().forEach(values -> unknown.addAll(unknownKeys(values, people)));
        home.source.lookUp(home.table, people, unknown);
        var place = new SuspectedFields.InTable(people.subject().name(), table.toString());
        new TableSurvey(
                survey, local.contains(people) ? List.of() : local, roles, source, table, sample)
            .decide(suspected.get(place));
        fields.decide(sample.whole(), suspected.get(place));
        if (home.table.equals(table)) {
          PointerSurvey.decide(survey, roles, source, table, sample);
        }
      }
    }

    private boolean isLikelyField(String name) {
      return subjects.stream()
          .anyMatch(
              subject ->
                  KeyFields.namesKey(subject, name)
                      || NameHeuristics.abbreviates(subject, FieldNames.wordOf(name)));
    }

    @Override
    public void close() {
      for (KeySampleReader source : opened) {
        try {
          source.close();
        } catch (SQLException e) {
          LOG.debug("A session did not close cleanly", e);
        }
      }
    }
  }

  /** Values that may be the keys of people who were not in the sample. */
  private static Set<String> unknownKeys(List<Row> rows, SampledSubjectKeys people) {
    Set<String> keys = new LinkedHashSet<>();
    for (int i = 0; !rows.isEmpty() && i < rows.get(0).size() && !people.isComplete(); i++) {
      int column = i;
      rows.stream()
          .<Object>flatMap(row -> KeyForm.valuesIn(row.get(column)).stream())
          .filter(people::mayLack)
          .map(value -> SampledSubjectKeys.plain(value).toString())
          .distinct()
          .limit(LOOK_UPS_PER_COLUMN)
          .forEach(keys::add);
    }
    return keys;
  }

  private static void warn(String what, Database database, Exception failure) {
    LOG.warn("{} could not be sampled for key columns. {}", what, database.explain(failure));
  }
}
