package io.afterimage.detector.sweep;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.afterimage.core.Json;
import io.afterimage.rules.ColumnName;
import io.afterimage.rules.Dataset;
import io.afterimage.rules.ErasedWhen;
import io.afterimage.rules.Identifier;
import io.afterimage.rules.NamePattern;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.Reference;
import io.afterimage.rules.Retention;
import io.afterimage.rules.RowFilter;
import io.afterimage.rules.Subject;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Spells out all that decides what a sweep finds. A digest of the text is stored, and everyone is
 * swept again when it changes. So the text is built from plain values alone, which no renaming in
 * the code can change.
 */
final class MatchingRules {
  private MatchingRules() {}

  static String text(Ownership ownership, Set<String> sites) {
    Map<String, Object> retained = new TreeMap<>();
    for (Dataset dataset : ownership.datasets().values()) {
      Retention retain = dataset.retain();
      if (retain != null) {
        retained.put(
            dataset.name(),
            narrowed(
                Arrays.asList(
                    patterns(dataset.tables()),
                    retain.reason(),
                    patterns(retain.columns()),
                    retain.from(),
                    millis(retain.period())),
                retain.where(),
                null));
      }
    }
    return Json.write(
        List.of(
            new TreeMap<>(Maps.transformValues(ownership.subjects(), MatchingRules::subject)),
            retained,
            new TreeSet<>(sites)));
  }

  private static List<?> subject(Subject subject) {
    List<?> parts =
        Arrays.asList(
            subject.table().text(),
            subject.key(),
            identifiers(subject.identifiers()),
            subject.phoneRegion(),
            mark(subject.erasedWhen()),
            patterns(subject.placeholders()),
            Lists.transform(subject.references(), MatchingRules::reference),
            new TreeMap<>(
                Maps.transformValues(
                    subject.copies(), columns -> Lists.transform(columns, MatchingRules::column))),
            new TreeMap<>(subject.storeKeys()),
            patterns(subject.ignore()),
            millis(subject.procedure().purgeWithin()));
    if (!subject.unsureCopies().isEmpty()) {
      parts =
          List.of(parts, "unsure", Lists.transform(subject.unsureCopies(), MatchingRules::column));
    }
    return narrowed(
        subject.notKeys().isEmpty() ? parts : List.of(parts, patterns(subject.notKeys())),
        subject.where(),
        subject.scope());
  }

  /** Adds nothing for a file that uses neither, whose digest may be stored already. */
  private static List<?> narrowed(List<?> parts, RowFilter where, @Nullable String scope) {
    return where.fitsAll() && scope == null
        ? parts
        : Arrays.asList(
            parts, new TreeMap<>(where.values()), new TreeSet<>(where.negated()), scope);
  }

  private static List<?> reference(Reference reference) {
    return Arrays.asList(
        column(reference.column()) + (reference.field() == null ? "" : " " + reference.field()),
        reference.clear(),
        identifiers(reference.identifiers()),
        new TreeMap<>(reference.where()),
        reference.via() == null ? null : column(reference.via()));
  }

  private static List<String> mark(@Nullable ErasedWhen when) {
    if (when instanceof ErasedWhen.IsSet set) {
      return List.of("set", set.column());
    } else if (when instanceof ErasedWhen.Equals equal) {
      return List.of("equals", equal.column(), equal.value());
    } else if (when instanceof ErasedWhen.Matches match) {
      return List.of("matches", match.column(), match.pattern().text());
    }
    return when == null
        ? List.of()
        : List.of("inserted_into", column(((ErasedWhen.InsertedInto) when).column()));
  }

  private static List<String> identifiers(List<Identifier> identifiers) {
    return Lists.transform(
        identifiers, one -> one.name() + ":" + Json.word(one.kind()) + (one.sure() ? "" : "?"));
  }

  private static String column(ColumnName name) {
    return name.table().text() + "." + name.column();
  }

  private static List<String> patterns(List<NamePattern> patterns) {
    return Lists.transform(patterns, NamePattern::text);
  }

  private static @Nullable Long millis(@Nullable Duration time) {
    return time == null ? null : time.toMillis();
  }
}
