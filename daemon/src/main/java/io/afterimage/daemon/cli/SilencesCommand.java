package io.afterimage.daemon.cli;

import io.afterimage.daemon.alert.Silence;
import io.afterimage.daemon.alert.SilenceChange;
import io.afterimage.daemon.alert.SilencePreview;
import io.afterimage.daemon.alert.SilenceRequest;
import io.afterimage.rules.Plural;
import io.afterimage.tracker.finding.Finding;
import io.afterimage.tracker.finding.FindingKind;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code afterimage silences}. */
@Command(
    name = "silences",
    description = "List silences, or preview, add, change or end one.",
    footer = {"  afterimage silences", SilencesCommand.EXAMPLE, "  afterimage silences end ID"},
    subcommands = {
      SilencesCommand.Preview.class,
      SilencesCommand.Add.class,
      SilencesCommand.ChangeSilence.class,
      SilencesCommand.End.class
    })
final class SilencesCommand extends ApiCommand {
  static final String EXAMPLE =
      "  afterimage silences add --table 'shop.sales.*' --until 2h --reason backfill";

  @Override
  public Integer call() {
    print(
        api().all(ApiPath.of("silences"), Silence.class),
        "Nothing is silenced.",
        new TextTable<Silence>()
            .column("ID", Silence::id)
            .column("KIND", Silence::kind)
            .column("TABLE", Silence::table)
            .column("WRITER", Silence::writer)
            .column("OWNER", Silence::owner)
            .column("UNTIL", Silence::until)
            .column("BY", Silence::by)
            .column("REASON", Silence::reason));
    return FINE;
  }

  /** Which findings a silence is about. */
  static final class MatcherOptions {
    @Option(names = "--kind", paramLabel = "KIND", description = "Findings of this kind.")
    @Nullable FindingKind kind;

    @Option(
        names = "--table",
        paramLabel = "TABLE",
        description = "A full name, in which * stands for any text.")
    @Nullable String table;

    @Option(
        names = "--writer",
        paramLabel = "NAME",
        description = "Findings that name this writer.")
    @Nullable String writer;

    @Option(
        names = "--owner",
        paramLabel = "SERVICE",
        description = "Findings about this service's datasets.")
    @Nullable String owner;
  }

  /** When a silence ends. */
  static final class EndOption {
    @Option(
        names = {"--until", "--for"},
        paramLabel = "WHEN",
        required = true,
        converter = FutureTimeConverter.class,
        description = FutureTimeConverter.HELP)
    Instant until;
  }

  private static String describeEnd(Silence silence) {
    return "Silence " + silence.id() + " lasts until " + TextCell.of(silence.until()).text() + ".";
  }

  @Command(
      name = "preview",
      description = "List the findings that such a silence would match now. Saves nothing.",
      footer = "  afterimage silences preview --table 'shop.sales.*'")
  static final class Preview extends ApiCommand {
    @Mixin MatcherOptions match;

    @Override
    public Integer call() {
      ApiPath path =
          ApiPath.of("silences", "preview")
              .with("kind", match.kind)
              .with("table", match.table)
              .with("writer", match.writer)
              .with("owner", match.owner);
      print(api().get(path, SilencePreview.class), Preview::inWords);
      return FINE;
    }

    private static void inWords(SilencePreview preview, Terminal out) {
      String count = (preview.more() ? "over " : "") + Plural.of(preview.count(), "active finding");
      out.line("It matches " + count + " now, and any that opens later and fits.");
      for (Finding finding : preview.findings()) {
        out.marked(finding.severity(), 10, finding.id() + "  " + finding.summary());
      }
      if (preview.count() > preview.findings().size()) {
        out.line("Those are the newest " + preview.findings().size() + ".");
      }
      if (preview.existing() != null) {
        out.line("It is in force already. " + describeEnd(preview.existing()));
      }
    }
  }

  @Command(
      name = "add",
      description =
          "Keep the findings that fit every matcher from alerting for a while. Adding the same again can only prolong it.",
      footer = EXAMPLE)
  static final class Add extends ApiCommand {
    @Mixin MatcherOptions match;

    @Mixin EndOption end;

    @Option(
        names = "--reason",
        paramLabel = "TEXT",
        required = true,
        description = "Why. Leave personal data out.")
    String reason;

    @Override
    public Integer call() {
      SilenceRequest request =
          new SilenceRequest(
              match.kind, match.table, match.writer, match.owner, reason, end.until, null);
      Silence silence = post(ApiPath.of("silences"), request, Silence.class);
      print(silence, describeEnd(silence));
      return FINE;
    }
  }

  @Command(
      name = "change",
      description = "Give a silence another end, earlier or later.",
      footer = "  afterimage silences change ID --for 6h")
  static final class ChangeSilence extends ApiCommand {
    @Parameters(paramLabel = "ID", description = "The silence.")
    String id;

    @Mixin EndOption end;

    @Option(names = "--reason", paramLabel = "TEXT", description = "Replaces the one that it has.")
    @Nullable String reason;

    @Override
    public Integer call() {
      SilenceChange change = new SilenceChange(reason, end.until, null);
      Silence silence = post(ApiPath.of("silences", id), change, Silence.class);
      print(silence, describeEnd(silence));
      return FINE;
    }
  }

  @Command(
      name = "end",
      description = "End a silence early. What it held back is announced.",
      footer = "  afterimage silences end ID")
  static final class End extends ApiCommand {
    @Parameters(paramLabel = "ID", description = "The silence.")
    String id;

    @Override
    public Integer call() {
      Silence silence = api().delete(ApiPath.of("silences", id), Silence.class);
      print(silence, "Silence " + silence.id() + " has ended.");
      return FINE;
    }
  }
}
