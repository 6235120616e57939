package io.afterimage.daemon.cli;

import static java.util.stream.Collectors.joining;

import io.afterimage.core.Problem;
import io.afterimage.daemon.api.ImportLines;
import io.afterimage.daemon.api.OwnershipRoutes.DeclaredSubject;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "import",
    description = {
      "Watch for people who were erased earlier, from CSV or JSON Lines.",
      "Columns: key, the subject's identifiers, and erased_at if known. Safe to repeat. Exits with 1 if a line was bad; the others are imported."
    },
    footer = {
      "  afterimage erasures import erased.csv --subject user --dry-run",
      "  afterimage erasures import erased.csv --subject user"
    })
final class ImportCommand extends ApiCommand {
  @Parameters(paramLabel = "FILE", description = "The file, or - for standard input.")
  Path file;

  @Option(
      names = "--subject",
      paramLabel = "NAME",
      required = true,
      description = "The subject, as the ownership file names it.")
  String subject;

  @Option(names = "--dry-run", description = "Check every line, and import nothing.")
  boolean dryRun;

  @Mixin PeopleFileOptions fileOptions;

  @Override
  public Integer call() {
    ApiClient api = api();
    DeclaredSubject declared = declared(api);
    ImportUploader uploader = new ImportUploader(api, subject, dryRun, err());
    fileOptions.read(file, declared.key(), declared.identifiers(), uploader);
    ImportLines.Summary summary = uploader.finish();
    if (summary.people() == 0 && summary.badLines() == 0) {
      throw new Problem("The file has a header, and nobody below it.");
    }
    print(summary, this::inWords);
    return summary.badLines() == 0 ? FINE : PROBLEM_FOUND;
  }

  private DeclaredSubject declared(ApiClient api) {
    List<DeclaredSubject> all = api.all(ApiPath.of("subjects"), DeclaredSubject.class);
    for (DeclaredSubject declared : all) {
      if (declared.name().equals(subject)) {
        return declared;
      }
    }
    String names = all.stream().map(DeclaredSubject::name).collect(joining(", "));
    throw usageError(
        all.isEmpty()
            ? "The ownership file declares no subject. Add one under subjects."
            : "--subject must be one of: " + names + ".");
  }

  private void inWords(ImportLines.Summary summary, Terminal out) {
    out.field("Good lines", summary.people());
    out.field("Opened", dryRun ? null : summary.opened());
    out.field("Known", dryRun ? null : summary.known());
    out.field("Bad lines", summary.badLines());
    if (dryRun) {
      out.line("Nothing was imported: this was a dry run.");
    } else if (summary.badLines() > 0) {
      out.line("Correct the bad lines and import the whole file again.");
    } else if (summary.opened() > 0) {
      out.line("A sweep looks for them now. Follow it with: afterimage erasures sweep");
    }
  }
}
