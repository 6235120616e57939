package io.afterimage.daemon.cli;

import io.afterimage.detector.sweep.SweepProgress;
import io.afterimage.detector.sweep.SweepStatus;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "sweep",
    description = "Show the sweep's progress, or start one for everyone.",
    footer = {"  afterimage erasures sweep", "  afterimage erasures sweep --again"})
final class SweepCommand extends ApiCommand {
  static final ApiPath NOW = ApiPath.of("sweep", "now");

  @Option(names = "--again", description = "Read everything again, as after restoring a store.")
  boolean again;

  @Option(names = "--now", description = "Cut the rest short, if erasures wait for a sweep.")
  boolean now;

  @Option(
      names = "--forget-volumes",
      paramLabel = "STORE",
      description = "The same, and the volumes that this folder store misses are gone for good.")
  @Nullable String forgetVolumes;

  @Override
  public Integer call() {
    again |= forgetVolumes != null;
    ApiPath path = ApiPath.of("sweep").with("forget_volumes", forgetVolumes);
    print(
        again || now
            ? post(again ? path : NOW, null, SweepStatus.class)
            : api().get(path, SweepStatus.class),
        this::inWords);
    return FINE;
  }

  private void inWords(SweepStatus status, Terminal out) {
    String idle =
        again || now ? "A sweep starts shortly, if anyone needs one." : "No sweep is running.";
    out.line(status.running() == null ? idle : inWords(status.running()));
    out.field("Waiting", status.waiting());
    out.field("Resting until", status.restingUntil());
    out.field("Verdicts due", status.verdictsDueAt());
    out.line("");
    new TextTable<SweepStatus.SweptSite>()
        .column("SOURCE OR STORE", SweepStatus.SweptSite::name)
        .column("LAST SWEPT", SweepStatus.SweptSite::sweptAt)
        .column("PLACES", SweepStatus.SweptSite::places)
        .column("PROBLEMS", site -> site.problems().size())
        .print(status.sites(), out);
    status.sites().forEach(site -> site.problems().forEach(out::line));
    status.gaps().forEach(out::line);
  }

  static String inWords(SweepProgress running) {
    return String.format(
        Locale.ROOT,
        "Sweep %d: %,d of about %,d rows, %d of %d steps. %s.",
        running.number(),
        running.rows(),
        running.estimatedRows(),
        running.placesDone(),
        running.places(),
        running.doing());
  }
}
