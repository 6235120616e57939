package io.afterimage.detector.sweep;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import io.afterimage.core.Problem;
import io.afterimage.core.job.JobContext;
import io.afterimage.detector.subject.CellValues;
import io.afterimage.detector.subject.IdentifierColumns;
import io.afterimage.detector.subject.SubjectDeclarations;
import io.afterimage.detector.subject.SubjectFingerprinter;
import io.afterimage.detector.subject.SubjectLink;
import io.afterimage.detector.subject.SubjectRowReader;
import io.afterimage.detector.subject.TableLayout;
import io.afterimage.rules.IdentifierKind;
import io.afterimage.rules.Subject;
import io.afterimage.tracker.change.Column;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.source.TableReader.Relation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the accounts that have an identifier, in their own row or in one that refers to it. */
public final class AccountSearch {
  /** A subject's row. Its key may be personal. */
  public record Account(String subject, String key) {}

  /** Values that all stand for one person. */
  public record Wanted(IdentifierKind kind, List<String> values) {
    /** A phone or a name that comes beside an e-mail may be a relative's too. */
    public static Optional<Wanted> surest(Function<IdentifierKind, List<String>> given) {
      return Stream.of(
              IdentifierKind.EMAIL, IdentifierKind.TOKEN, IdentifierKind.PHONE, IdentifierKind.NAME)
          .map(kind -> new Wanted(kind, given.apply(kind)))
          .filter(wanted -> !wanted.values.isEmpty())
          .findFirst();
    }
  }

  /**
   * An account that has a wanted value. Its key may be personal.
   *
   * @param column where the value is
   * @param certain whether its own row has the very e-mail, and not one that differs in dots or tag
   */
  public record Fit(String key, @Nullable String column, boolean certain) {}

  /** What is done with a large table, if the e-mail is not found in it as it was typed. */
  public enum Effort {
    /** Nothing. */
    QUICK,
    /** It is read, unless an account was found. */
    THOROUGH
  }

  private static final int MOST_FITS = 20;

  /** In a larger table, an e-mail is first looked up as it was typed. */
  private static final int SMALL_ROWS = 100_000;

  private record Spelling(String subject, long fingerprint) {}

  /** Columns with an identifier, and the keys of those whom a row's values belong to. */
  private record Holder(IdentifierColumns columns, Function<Row, List<?>> keys, boolean own) {}

  private record HoldingTable(String source, Relation relation, List<Holder> holders) {}

  private final Supplier<SiteSessions> sessions;
  private final Set<String> sources;
  private final ResidueSearch search;
  private final SubjectFingerprinter fingerprinter;

  public AccountSearch(
      Supplier<SiteSessions> sessions,
      Set<String> sources,
      ResidueSearch search,
      SubjectFingerprinter fingerprinter) {
    this.sessions = sessions;
    this.sources = sources;
    this.search = search;
    this.fingerprinter = fingerprinter;
  }

  /**
   * Reads the tables that hold identifiers once, for everybody.
   *
   * @param people by any number that the caller likes
   * @throws Problem if such a table cannot be read
   */
  public SetMultimap<Long, Account> find(Map<Long, Wanted> people, JobContext context) {
    SetMultimap<Spelling, Long> wanted = HashMultimap.create();
    people.forEach(
        (person, one) -> {
          for (Subject subject : search.subjects()) {
            spellings(subject, one.kind, one.values).forEach(each -> wanted.put(each, person));
          }
        });
    Set<IdentifierKind> kinds = Set.copyOf(people.values().stream().map(Wanted::kind).toList());
    SetMultimap<Long, Account> found = LinkedHashMultimap.create();
    try (SiteSessions sites = sessions.get()) {
      ChunkReader reader = search.reader(sites, context);
      for (HoldingTable table : tables(sites, held -> kinds.contains(held.identifier().kind()))) {
        reader.scanAll(table.relation, row -> match(row, table.holders, wanted, found));
      }
    } catch (UnreadableException e) {
      throw unread(e);
    }
    return found;
  }

  /**
   * The first few accounts of one subject that fit one person.
   *
   * @throws Problem if a table that holds such values cannot be read
   */
  public List<Fit> fits(Subject subject, Wanted person, Effort effort, JobContext context) {
    Map<String, Fit> fits = new LinkedHashMap<>();
    Set<Spelling> wanted = Set.copyOf(spellings(subject, person.kind, person.values));
    try (SiteSessions sites = sessions.get()) {
      List<HoldingTable> tables =
          tables(
              sites,
              held ->
                  held.subject().name().equals(subject.name())
                      && held.identifier().kind() == person.kind);
      Predicate<HoldingTable> small = table -> table.relation.estimatedRows() <= SMALL_ROWS;
      for (HoldingTable table : tables.stream().filter(small.negate()).toList()) {
        lookUp(sites, table, person, row -> addFits(table, row, person, wanted, fits));
        context.checkStopped();
      }
      ChunkReader reader = search.reader(sites, context);
      boolean all = effort == Effort.THOROUGH && fits.isEmpty();
      for (HoldingTable table : all ? tables : tables.stream().filter(small).toList()) {
        reader.scanAll(table.relation, row -> addFits(table, row, person, wanted, fits));
      }
    } catch (UnreadableException e) {
      throw unread(e);
    }
    return List.copyOf(fits.values());
  }

  /**
   * Hands over every row of the subject's own table.
   *
   * @throws Problem if it cannot be read
   */
  public void forEachOwnRow(
      Subject subject, JobContext context, BiConsumer<SubjectRowReader, Row> each) {
    try (SiteSessions sites = sessions.get()) {
      ChunkReader reader = search.reader(sites, context);
      for (String source :
          Sets.filter(sources, name -> SubjectDeclarations.mayBeIn(subject.table(), name))) {
        for (Relation relation : sites.relations(source)) {
          for (SubjectRowReader rows : search.layoutOf(relation).subjects()) {
            if (rows.subject().name().equals(subject.name())) {
              reader.scanAll(relation, row -> each.accept(rows, row));
            }
          }
        }
      }
    } catch (UnreadableException e) {
      throw unread(e);
    }
  }

  private static void lookUp(
      SiteSessions sites, HoldingTable table, Wanted person, Consumer<Row> each)
      throws UnreadableException {
    SiteSessions.requireReadable(table.relation);
    List<List<String>> values =
        person.values.stream()
            .map(String::strip)
            .flatMap(value -> Stream.of(List.of(value), List.of(value.toLowerCase(Locale.ROOT))))
            .distinct()
            .toList();
    for (Holder holder : table.holders) {
      Column column = table.relation.shape().columns().get(holder.columns.columns().get(0));
      if (holder.own && person.kind == IdentifierKind.EMAIL && column.type() == Column.Type.TEXT) {
        sites.ask(
            table.source,
            reader -> {
              reader.find(table.relation, List.of(column.name()), values, each);
              return true;
            });
      }
    }
  }

  private void addFits(
      HoldingTable table, Row row, Wanted person, Set<Spelling> wanted, Map<String, Fit> fits) {
    for (Holder holder : table.holders) {
      List<String> values = holder.columns.values(row);
      if (Collections.disjoint(wanted, spellings(holder.columns.subject(), person.kind, values))) {
        continue;
      }
      boolean certain =
          holder.own
              && person.kind == IdentifierKind.EMAIL
              && values.stream().anyMatch(value -> isAmong(value, person.values));
      String column = table.relation.shape() + "." + holder.columns.identifier().name();
      for (Object found : holder.keys.apply(row)) {
        String key = CellValues.text(found);
        if (fits.containsKey(key) ? certain : fits.size() < MOST_FITS) {
          fits.put(key, new Fit(key, column, certain));
        }
      }
    }
  }

  private static boolean isAmong(String value, List<String> others) {
    return others.stream().map(String::strip).anyMatch(value.strip()::equalsIgnoreCase);
  }

  private List<HoldingTable> tables(SiteSessions sites, Predicate<IdentifierColumns> wanted)
      throws UnreadableException {
    List<HoldingTable> tables = new ArrayList<>();
    for (String source : sources.stream().filter(this::mayHoldIdentifiers).toList()) {
      for (Relation relation : sites.relations(source)) {
        List<Holder> holders = holdersIn(search.layoutOf(relation));
        holders.removeIf(holder -> !wanted.test(holder.columns));
        if (!holders.isEmpty()) {
          tables.add(new HoldingTable(source, relation, holders));
        }
      }
    }
    return tables;
  }

  private static Problem unread(UnreadableException e) {
    return new Problem("The accounts could not be read. " + e.reason(), e);
  }

  private boolean mayHoldIdentifiers(String source) {
    return search.subjects().stream()
        .anyMatch(subject -> SubjectDeclarations.mayHoldIdentifiers(subject, source));
  }

  private static List<Holder> holdersIn(TableLayout layout) {
    List<Holder> holders = new ArrayList<>();
    for (SubjectRowReader own : layout.subjects()) {
      Function<Row, List<?>> key =
          row -> own.hasKey(row) && own.isPerson(row) ? List.of(own.key(row)) : List.of();
      own.identifiers().forEach(columns -> holders.add(new Holder(columns, key, true)));
    }
    for (SubjectLink link : layout.links()) {
      if (!link.isIndirect()) {
        link.identifiers().forEach(columns -> holders.add(new Holder(columns, link::keys, false)));
      }
    }
    // A column that may hold somebody else's value, such as a contact's, names no account.
    holders.removeIf(holder -> !holder.columns.identifier().sure());
    return holders;
  }

  private void match(
      Row row,
      List<Holder> holders,
      SetMultimap<Spelling, Long> wanted,
      SetMultimap<Long, Account> found) {
    for (Holder holder : holders) {
      IdentifierColumns columns = holder.columns;
      Subject subject = columns.subject();
      for (Spelling spelling :
          spellings(subject, columns.identifier().kind(), columns.values(row))) {
        for (long person : wanted.get(spelling)) {
          holder
              .keys
              .apply(row)
              .forEach(key -> found.put(person, new Account(subject.name(), CellValues.text(key))));
        }
      }
    }
  }

  private List<Spelling> spellings(Subject subject, IdentifierKind kind, List<String> values) {
    return values.stream()
        .map(
            value -> fingerprinter.fingerprints().withoutHashes(kind, value, subject.phoneRegion()))
        .flatMapToLong(Arrays::stream)
        .mapToObj(each -> new Spelling(subject.name(), each))
        .toList();
  }
}
