package io.afterimage.daemon.cli;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.afterimage.rules.ClientLabel;
import io.afterimage.tracker.registry.WriterActivity;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "writers",
    description = "List who writes each table and column.",
    footer = {
      "  afterimage writers --table accounts.public.users --column nickname",
      "  afterimage writers --table 'shop.*' --unregistered",
      "  afterimage writers --writer content --json"
    })
final class WritersCommand extends ApiCommand {
  private static final int MOST_COLUMNS = 6;

  @Option(
      names = "--table",
      paramLabel = "TABLE",
      description = "source.schema.table, in which * stands for any text.")
  @Nullable String table;

  @Option(names = "--column", paramLabel = "COLUMN", description = "Only writers of this column.")
  @Nullable String column;

  @Option(names = "--writer", paramLabel = "NAME", description = "A writer, or one of its logins.")
  @Nullable String writer;

  @Option(names = "--unregistered", description = "Only what the ownership file does not allow.")
  boolean unregistered;

  @Override
  public Integer call() {
    ApiPath path =
        ApiPath.of("writers").with("table", table).with("column", column).with("writer", writer);
    boolean filtered = table != null || column != null || writer != null || unregistered;
    print(
        api().all(path, WriterActivity.class).stream()
            .filter(item -> !unregistered || !item.registered())
            .toList(),
        filtered
            ? "No writer fits. A table's name is source.schema.table."
            : "No write has been seen yet.",
        new TextTable<WriterActivity>()
            .column("TABLE", WriterActivity::table)
            .column("WRITER", item -> requireNonNullElse(item.writer(), "(unattributed)"))
            .column("REGISTERED", WriterActivity::registered)
            .column("EVIDENCE", WriterActivity::evidence)
            .column("INSERTS", WriterActivity::inserts)
            .column("UPDATES", WriterActivity::updates)
            .column("DELETES", WriterActivity::deletes)
            .column("TRUNCATES", WriterActivity::truncates)
            .column("LAST SEEN", WriterActivity::lastSeen)
            .column("CLIENTS", WritersCommand::clients)
            .column("COLUMNS", WritersCommand::columns));
    return FINE;
  }

  private static String clients(WriterActivity item) {
    return item.clients().stream()
        .map(
            client ->
                requireNonNullElse(client.name(), ClientLabel.UNSEEN)
                    + (client.registered() ? "" : " (not listed)")
                    + (client.checked() ? "" : " (not checked)"))
        .collect(joining(", "));
  }

  private static String columns(WriterActivity item) {
    String shown =
        item.columns().stream()
            .sorted(Comparator.comparing(WriterActivity.ColumnActivity::registered))
            .limit(MOST_COLUMNS)
            .map(WriterActivity.ColumnActivity::name)
            .collect(joining(", "));
    int more = item.columns().size() - MOST_COLUMNS;
    return more > 0 ? shown + " and " + more + " more" : shown;
  }
}
