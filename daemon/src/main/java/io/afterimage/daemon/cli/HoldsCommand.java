package io.afterimage.daemon.cli;

import io.afterimage.daemon.api.ReasonBody;
import io.afterimage.detector.request.hold.Hold;
import io.afterimage.detector.request.hold.Holds;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "holds",
    description = "List legal holds, or place or release one.",
    footer = {
      "  afterimage holds",
      "  afterimage holds place --subject user --key 42 --reason 'case 2027-14'",
      "  afterimage holds release hold-1-wpfhcnrs --reason settled"
    },
    subcommands = {HoldsCommand.PlaceHold.class, HoldsCommand.Release.class})
final class HoldsCommand extends ApiCommand {
  @Override
  public Integer call() {
    print(api().all(ApiPath.of("holds"), Hold.class), "No holds.", table());
    return FINE;
  }

  static TextTable<Hold> table() {
    return new TextTable<Hold>()
        .column("HOLD", Hold::id)
        .column("SUBJECT", Hold::subject)
        .column("KEY", Hold::key)
        .column("BY", Hold::by)
        .column("PLACED", Hold::placedAt)
        .column("UNTIL", Hold::until)
        .column("REASON", Hold::reason);
  }

  @Command(
      name = "place",
      description = "Keep a person from being erased, whether or not they have asked yet.",
      footer = {
        "  afterimage holds place --subject user --key 42 --reason 'case 2027-14'",
        "  afterimage holds place --erasure er-7-kqzmtdxb --until 90d --reason 'tax audit'"
      })
  static final class PlaceHold extends ApiCommand {
    @Option(
        names = "--subject",
        paramLabel = "NAME",
        description = "The subject, as the ownership file names it.")
    @Nullable String subject;

    @Option(names = "--key", paramLabel = "KEY", description = "The subject's key.")
    @Nullable String key;

    @Option(
        names = "--erasure",
        paramLabel = "ID",
        description = "In place of --subject and --key.")
    @Nullable String erasure;

    @Mixin ReasonOption reason;

    @Option(
        names = "--until",
        paramLabel = "TIME",
        converter = FutureTimeConverter.class,
        description = FutureTimeConverter.HELP)
    @Nullable Instant until;

    @Override
    public Integer call() {
      Holds.HoldRequest request =
          new Holds.HoldRequest(subject, key, null, erasure, reason.text, until);
      Hold hold = post(ApiPath.of("holds"), request, Hold.class);
      print(hold, "Placed " + hold.id() + ".");
      return FINE;
    }
  }

  @Command(
      name = "release",
      description = "End a hold.",
      footer = "  afterimage holds release hold-1-wpfhcnrs --reason settled")
  static final class Release extends ApiCommand {
    @Parameters(paramLabel = "HOLD", description = "The hold, such as hold-1-wpfhcnrs.")
    String id;

    @Mixin ReasonOption reason;

    @Override
    public Integer call() {
      Hold hold = post(ApiPath.of("holds", id, "release"), new ReasonBody(reason.text), Hold.class);
      print(hold, "Released " + hold.id() + ".");
      return FINE;
    }
  }
}
