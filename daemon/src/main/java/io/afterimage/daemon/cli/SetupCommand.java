package io.afterimage.daemon.cli;

import io.afterimage.daemon.config.SourcesSection;
import io.afterimage.rules.yaml.Spelling;
import io.afterimage.rules.yaml.Value;
import io.afterimage.tracker.source.Database;
import io.afterimage.tracker.source.Databases;
import io.afterimage.tracker.source.SourceConfig;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "setup",
    description = {
      "Print the SQL that a DBA runs once for a source.",
      "It is safe to run again. This command itself connects to nothing."
    },
    footer = {
      "  afterimage setup accounts | psql -h db1 -U postgres accounts",
      "  afterimage setup shop | mysql -h db2 -u root -p",
      "  afterimage setup accounts --remove > undo.sql"
    })
final class SetupCommand extends Subcommand {
  @Parameters(paramLabel = "SOURCE", description = "A name under sources in the operator's file.")
  String source;

  @Option(names = "--remove", description = "Print the SQL that undoes it.")
  boolean remove;

  @Override
  public Integer call() {
    Database database = Databases.of(config(this::source).orElseThrow());
    out().verbatim(remove ? database.removalSql() : database.setupSql());
    return FINE;
  }

  private Optional<SourceConfig> source(Value root) {
    Map<String, Value> entries = root.get("sources").byName(Optional::of);
    Value entry = entries.get(source);
    if (entry == null) {
      throw misuse(
          "No source is named " + source + "; " + Spelling.advice(source, entries.keySet()));
    }
    return SourcesSection.withoutPassword(root, entry);
  }
}
