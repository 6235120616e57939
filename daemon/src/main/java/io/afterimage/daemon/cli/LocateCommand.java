package io.afterimage.daemon.cli;

import com.google.common.base.Joiner;
import com.google.common.collect.SetMultimap;
import com.google.common.util.concurrent.RateLimiter;
import io.afterimage.core.state.Keyring;
import io.afterimage.daemon.api.FindingView;
import io.afterimage.daemon.config.Config;
import io.afterimage.detector.file.FilePlaces;
import io.afterimage.detector.request.view.ErasureView;
import io.afterimage.detector.store.Store;
import io.afterimage.detector.store.StoreConfig;
import io.afterimage.detector.store.StoreKeyMasks;
import io.afterimage.rules.Plural;
import io.afterimage.tracker.finding.Finding;
import io.afterimage.tracker.finding.FindingKind;
import io.afterimage.tracker.privacy.RowKeys;
import io.afterimage.tracker.source.SourceConfig;
import java.util.Set;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Asks the store itself, so that the keys pass through neither the daemon nor its API. */
@Command(
    name = "locate",
    description = {
      "Print every row of a finding in a table, with SQL that selects them; or the keys, ids or paths that a finding in a store shows as masks.",
      "It reads the table or store from here, and so needs the operator's file and its secrets."
    },
    footer = "  afterimage findings locate ID")
final class LocateCommand extends ApiCommand {
  @Parameters(paramLabel = "ID", description = "A finding about an erased person.")
  String id;

  @Option(names = "--sql", description = "Print only the SQL that selects a table's rows.")
  boolean sqlOnly;

  record Located(String mask, String key) {}

  @Override
  public Integer call() {
    Finding finding = api().get(ApiPath.of("findings", id), FindingView.class).finding();
    Config config = config();
    SourceConfig source = config.sources().get(finding.source());
    if (source != null) {
      return printRows(LocatedRows.of(finding, api(), config, source));
    }
    if (sqlOnly) {
      throw usageError("--sql is for a finding in a table of a source in " + config.file() + ".");
    }
    StoreConfig store = config.stores().get(finding.table());
    if (store == null || finding.rows().isEmpty()) {
      throw usageError("This finding lists no keys of a store in " + config.file() + ".");
    }
    SetMultimap<String, String> keys = search(config, store, finding);
    print(
        keys.entries().stream().map(key -> new Located(key.getKey(), key.getValue())).toList(),
        "No key has these masks: they are gone, or the secret is not the daemon's.",
        new TextTable<Located>().column("MASK", Located::mask).column("KEY", Located::key));
    if (keys.size() > keys.keySet().size()) {
      err().line("Some keys share a mask by chance. Look at each before you delete it.");
    }
    if (finding.count() > Math.max(finding.rows().size(), keys.size())) {
      err().line("The finding has more. Delete these, run erasures complete, and ask again.");
    }
    return keys.isEmpty() ? PROBLEM_FOUND : FINE;
  }

  private SetMultimap<String, String> search(Config config, StoreConfig store, Finding finding) {
    RowKeys rowKeys = new RowKeys(new Keyring(config.existingSecret()));
    try (Store open = store.open()) {
      return open.byKind(
          entries ->
              new StoreKeyMasks(rowKeys)
                  .locate(
                      entries,
                      Set.copyOf(finding.rows()),
                      RateLimiter.create(config.sweep().rowsPerSecond())),
          files -> FilePlaces.locate(files, pathsOf(finding), rowKeys));
    }
  }

  /** A finding shows a few files, and its erasure lists them all. */
  private Set<String> pathsOf(Finding finding) {
    String erasure = finding.erasure();
    if (erasure == null) {
      return Set.copyOf(finding.rows());
    }
    return api().get(ApiPath.of("erasures", erasure), ErasureView.class).found().stream()
        .filter(found -> found.possible() == (finding.kind() == FindingKind.POSSIBLE_COPY))
        .flatMap(found -> FilePlaces.pathIn(finding.table(), found.place()).stream())
        .collect(Collectors.toSet());
  }

  private int printRows(LocatedRows located) {
    print(
        located,
        (found, out) -> {
          if (!sqlOnly) {
            found
                .rows()
                .forEach(key -> out.line(Joiner.on(',').withKeyValueSeparator('=').join(key)));
            out.line(found.rows().isEmpty() ? "No row was found." : "");
          }
          found.sql().forEach(out::line);
        });
    if (located.unnamed() > 0) {
      err()
          .line(
              "Not named: %s with a null in the key, or just gone, or masked with another secret."
                  .formatted(Plural.of(located.unnamed(), "row")));
    }
    return located.rows().isEmpty() || located.unnamed() > 0 ? PROBLEM_FOUND : FINE;
  }
}
