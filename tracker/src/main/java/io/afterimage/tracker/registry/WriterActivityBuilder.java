package io.afterimage.tracker.registry;

import com.google.common.base.Strings;
import io.afterimage.core.Json;
import io.afterimage.rules.Dataset;
import io.afterimage.rules.NamePattern;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.Service;
import io.afterimage.rules.WriterIdentity;
import io.afterimage.tracker.ownership.Permit;
import io.afterimage.tracker.ownership.Rulebook;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Turns a table's stored tallies into one {@link WriterActivity} for each writer. */
final class WriterActivityBuilder {
  private record Part(WriterIdentity writer, List<String> logins, WriteTally tally) {}

  private final Rulebook rulebook;
  private final Ownership ownership;
  private final WriterQuery query;
  private final Instant now;
  private final Map<StoredOrigin, WriterIdentity> writers = new HashMap<>();

  WriterActivityBuilder(Rulebook rulebook, WriterQuery query, Instant now) {
    this.rulebook = rulebook;
    this.ownership = rulebook.ownership();
    this.query = query;
    this.now = now;
  }

  /** The items that fit the query, by writer. The rows must all be of one table. */
  List<WriterActivity> build(List<Registry.Stored> rows) {
    Map<String, List<Part>> parts = new TreeMap<>();
    String wanted = query.writer();
    for (Registry.Stored row : rows) {
      StoredOrigin author = Json.read(row.author(), StoredOrigin.class);
      WriterIdentity writer =
          writers.computeIfAbsent(author, known -> known.writerUnder(ownership));
      if (wanted == null
          || wanted.equals(writer.name())
          || (writer.name() != null
              && author.logins().stream().anyMatch(login -> isOrStandsFor(login, wanted)))) {
        parts
            .computeIfAbsent(Strings.nullToEmpty(writer.name()), name -> new ArrayList<>())
            .add(new Part(writer, author.logins(), Json.read(row.tally(), WriteTally.class)));
      }
    }
    return parts.values().stream()
        .filter(this::wroteWantedColumn)
        .map(same -> itemOf(rows.get(0).tableName(), same))
        .toList();
  }

  private static boolean isOrStandsFor(String recorded, String login) {
    return recorded.contains("*")
        ? new NamePattern(recorded).matches(login)
        : recorded.equals(login);
  }

  private List<WriterActivity.ClientActivity> clientsOf(WriteTally tally, @Nullable String writer) {
    Service service = writer == null ? null : ownership.services().get(writer);
    return tally.clients().stream()
        .map(
            client ->
                new WriterActivity.ClientActivity(
                    client.name(),
                    client.addresses(),
                    client.writes(),
                    service == null || !client.isExcludedBy(service.clients()),
                    service == null || !client.escapes(service.clients()),
                    client.lastSeen()))
        .toList();
  }

  private boolean wroteWantedColumn(List<Part> parts) {
    return query.column() == null
        || parts.stream()
            .flatMap(part -> part.tally().columns().keySet().stream())
            .anyMatch(query.column()::equalsIgnoreCase);
  }

  private WriterActivity itemOf(String table, List<Part> same) {
    WriteTally tally = same.stream().map(Part::tally).reduce(WriteTally::plus).orElseThrow();
    String writer = same.get(0).writer().name();
    Dataset dataset = rulebook.datasetOf(table).orElse(null);
    Permit permit =
        dataset == null || writer == null ? null : new Permit(ownership, dataset, writer, now);
    List<WriterActivity.ColumnActivity> columns = new ArrayList<>();
    for (Map.Entry<String, WriteTally.ColumnTally> column : tally.columns().entrySet()) {
      String name = column.getKey();
      WriteTally.ColumnTally counts = column.getValue();
      boolean registered =
          permit != null && (!counts.judged() || permit.coversColumn(tally.judged(), name));
      Instant lastSeen = Instant.ofEpochMilli(counts.lastSeenMillis());
      columns.add(new WriterActivity.ColumnActivity(name, counts.writes(), registered, lastSeen));
    }
    List<WriterActivity.ClientActivity> clients = clientsOf(tally, writer);
    return new WriterActivity(
        table,
        writer,
        same.stream()
            .flatMap(part -> part.writer().candidates().stream())
            .distinct()
            .sorted()
            .toList(),
        same.stream().flatMap(part -> part.logins().stream()).distinct().sorted().toList(),
        clients,
        tally.evidence(),
        permit != null
            && permit.covers(tally.judged(), tally.judgedColumns())
            && clients.stream().allMatch(WriterActivity.ClientActivity::registered),
        dataset == null ? null : dataset.name(),
        dataset == null ? null : dataset.owner(),
        tally.inserts(),
        tally.updates(),
        tally.deletes(),
        tally.truncates(),
        tally.firstSeen(),
        tally.lastSeen(),
        columns,
        tally.hours().upTo(now, ChronoUnit.HOURS, WriteTally.HOURS),
        tally.days().upTo(now, ChronoUnit.DAYS, WriteTally.DAYS));
  }
}
