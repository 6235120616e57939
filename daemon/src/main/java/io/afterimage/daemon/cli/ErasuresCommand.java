package io.afterimage.daemon.cli;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import io.afterimage.core.Json;
import io.afterimage.core.Rejection;
import io.afterimage.daemon.api.ErasureRoutes.Cancellation;
import io.afterimage.daemon.api.ErasureRoutes.SearchResult;
import io.afterimage.daemon.api.ErasureRoutes.SearchText;
import io.afterimage.detector.erasure.ErasureState;
import io.afterimage.detector.request.ErasureCoverage;
import io.afterimage.detector.request.ErasureRequest;
import io.afterimage.detector.request.backup.BackupWindow;
import io.afterimage.detector.request.task.TaskStatus;
import io.afterimage.detector.request.view.CaseSummary.Month;
import io.afterimage.detector.request.view.ErasureView;
import io.afterimage.detector.sweep.NotChecked;
import io.afterimage.detector.sweep.SweepProgress;
import io.afterimage.detector.sweep.SweepStatus;
import io.afterimage.detector.verdict.Verdict;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "erasures",
    description = "List erasures, show or open one, or follow the sweep.",
    footer = {
      "  afterimage erasures --state failed",
      "  afterimage erasures open --subject user --key 42",
      "  afterimage erasures complete er-7-kqzmtdxb --wait",
      "  afterimage erasures sweep"
    },
    subcommands = {
      ErasuresCommand.ListAll.class,
      ErasuresCommand.Search.class,
      ErasuresCommand.Figures.class,
      ErasuresCommand.Show.class,
      ErasuresCommand.Open.class,
      ErasuresCommand.Complete.class,
      ErasureControlCommands.EndGrace.class,
      ErasuresCommand.Cancel.class,
      ImportCommand.class,
      ErasureControlCommands.Approve.class,
      ErasureControlCommands.Drill.class,
      ErasureControlCommands.Export.class,
      ProofCommands.Report.class,
      ProofCommands.Verify.class,
      ProofCommands.PublicKey.class,
      ProofCommands.ShowHistory.class,
      SweepCommand.class
    })
final class ErasuresCommand extends ErasureListCommand {
  static final String ID_HELP = "The erasure, such as er-7-kqzmtdxb.";

  @Command(
      name = "list",
      description = "List erasures, newest first.",
      footer = "  afterimage erasures list --subject user --key 42")
  static final class ListAll extends ErasureListCommand {}

  @Command(
      name = "search",
      description =
          "Find erasures by an e-mail, phone, name, key or id. The history records who searched.",
      footer = "  afterimage erasures search ann@example.com")
  static final class Search extends ApiCommand {
    @Parameters(paramLabel = "TEXT", description = "What you know of the person.")
    String text;

    @Override
    public Integer call() {
      SearchResult found =
          post(ApiPath.of("erasures", "search"), new SearchText(text), SearchResult.class);
      print(found.items(), "No erasure fits.", table());
      return FINE;
    }
  }

  @Command(
      name = "figures",
      description = "Show how many erasures each month brought, and what became of them.",
      footer = "  afterimage erasures figures")
  static final class Figures extends ApiCommand {
    @Override
    public Integer call() {
      print(
          api().all(ApiPath.of("erasure-figures"), Month.class),
          "No erasures.",
          new TextTable<Month>()
              .column("MONTH", Month::month)
              .column("RECEIVED", Month::received)
              .column("IN TIME", Month::inTime)
              .column("LATE", Month::late)
              .column("OPEN", Month::open)
              .column("CANCELLED", Month::cancelled));
      return FINE;
    }
  }

  /** Prints one erasure; with {@code --wait}, only once it has a verdict. */
  abstract static class PrintsErasure extends ApiCommand {
    private static final long POLL_MILLIS = 500;

    @Option(
        names = "--wait",
        description = "Wait for the whole result, and exit with 1 unless it is clean.")
    boolean waits;

    abstract ErasureView fetch(ApiClient api);

    boolean waitsOutGrace() {
      return true;
    }

    @Override
    public Integer call() throws InterruptedException {
      ApiClient api = api();
      ErasureView erasure = fetch(api);
      String said = "";
      boolean mayHurry = true;
      while (waits
          && (erasure.verdict() == null || erasure.rereading() || erasure.searching())
          && erasure.state() != ErasureState.CANCELLED
          && (erasure.graceEndsAt() == null || waitsOutGrace())) {
        SweepStatus sweep = api.get(ApiPath.of("sweep"), SweepStatus.class);
        if (mayHurry && erasure.searching() && sweep.restingUntil() != null) {
          mayHurry = hurry(api, sweep.restingUntil());
        }
        SweepProgress running = sweep.running();
        String progress =
            running == null || !erasure.searching()
                ? stateInWords(erasure)
                : SweepCommand.inWords(running);
        if (err().isInteractive() && !progress.equals(said)) {
          err().line(progress);
          said = progress;
        }
        Thread.sleep(POLL_MILLIS);
        erasure = api.get(ApiPath.of("erasures", erasure.id()), ErasureView.class);
      }
      print(erasure, ErasuresCommand::inWords);
      return waits && erasure.verdict() != Verdict.CLEAN ? PROBLEM_FOUND : FINE;
    }

    /** Returns false if this token may only read, and so has to wait for the rest to end. */
    private boolean hurry(ApiClient api, Instant restEnd) {
      try {
        api.post(SweepCommand.NOW, null, SweepStatus.class);
        return true;
      } catch (Rejection e) {
        if (restEnd.isAfter(Instant.now().plusSeconds(10))) {
          err().field("Next sweep", restEnd);
        }
        return false;
      }
    }

    private static String stateInWords(ErasureView erasure) {
      String state = erasure.id() + " is " + Json.word(erasure.state()) + ".";
      return erasure.state() == ErasureState.PROCESSING
          ? state + " If the services are done, run: afterimage erasures complete " + erasure.id()
          : state;
    }
  }

  @Command(
      name = "show",
      description = "Show an erasure: its verdict, places and timeline.",
      footer = "  afterimage erasures show er-7-kqzmtdxb")
  static final class Show extends PrintsErasure {
    @Parameters(paramLabel = "ID", description = ID_HELP)
    String id;

    @Override
    ErasureView fetch(ApiClient api) {
      return api.get(ApiPath.of("erasures", id), ErasureView.class);
    }
  }

  @Command(
      name = "open",
      description = "Open an erasure. Afterimage deletes nothing: it checks.",
      footer = {
        "  afterimage erasures open --subject user --key 42",
        "  afterimage erasures open --subject user --identifier email=ann@example.com --completed"
      })
  static final class Open extends PrintsErasure {
    @Option(
        names = "--subject",
        paramLabel = "NAME",
        required = true,
        description = "The subject, as the ownership file names it.")
    String subject;

    @Option(
        names = "--key",
        paramLabel = "KEY",
        description = "The subject's key. Without it, the account is looked for by --identifier.")
    @Nullable String key;

    @Option(names = "--guest", description = "The person has no account, so look for none.")
    boolean guest;

    @Option(
        names = "--identifier",
        paramLabel = "NAME=VALUE",
        description = "A further value to look for. May be repeated.")
    List<String> identifiers = List.of();

    @Option(
        names = "--completed",
        description = "The deleting is over, so verify now. It ends no grace.")
    boolean completed;

    @Option(
        names = "--requested-by",
        paramLabel = "TEXT",
        description = "Who asked, such as a ticket. Leave personal data out.")
    @Nullable String requestedBy;

    @Option(names = "--reason", paramLabel = "TEXT", description = ReasonOption.HELP)
    @Nullable String reason;

    @Override
    boolean waitsOutGrace() {
      return !completed;
    }

    @Override
    ErasureView fetch(ApiClient api) {
      ListMultimap<String, String> values = ArrayListMultimap.create();
      for (String pair : identifiers) {
        int equals = pair.indexOf('=');
        if (equals < 1) {
          throw usageError("--identifier takes NAME=VALUE, as in email=ann@example.com.");
        }
        values.put(pair.substring(0, equals), pair.substring(equals + 1));
      }
      if (key == null && values.isEmpty()) {
        throw usageError("Give --key or --identifier.");
      }
      return api.post(
          ApiPath.of("erasures"),
          new ErasureRequest(
              subject,
              key,
              Multimaps.asMap(values),
              completed,
              requestedBy,
              reason,
              null,
              guest ? true : null),
          ErasureView.class);
    }
  }

  @Command(
      name = "complete",
      description = "Say that the deleting is over, so that it is verified now. It ends no grace.",
      footer = "  afterimage erasures complete er-7-kqzmtdxb --wait")
  static final class Complete extends PrintsErasure {
    @Parameters(paramLabel = "ID", description = ID_HELP)
    String id;

    @Override
    ErasureView fetch(ApiClient api) {
      return api.post(ApiPath.of("erasures", id, "complete"), null, ErasureView.class);
    }
  }

  @Command(
      name = "cancel",
      description = "Stop looking for a person who stays after all.",
      footer = "  afterimage erasures cancel er-7-kqzmtdxb")
  static final class Cancel extends ApiCommand {
    @Parameters(paramLabel = "ID", description = ID_HELP)
    String id;

    @Option(names = "--reason", paramLabel = "TEXT", description = ReasonOption.HELP)
    @Nullable String reason;

    @Override
    public Integer call() {
      ErasureView erasure =
          post(ApiPath.of("erasures", id, "cancel"), new Cancellation(reason), ErasureView.class);
      print(erasure, "Erasure " + erasure.id() + " is cancelled.");
      return FINE;
    }
  }

  private static void inWords(ErasureView erasure, Terminal out) {
    out.field("Id", erasure.id());
    out.field("Subject", erasure.subject());
    out.field("Key", erasure.key());
    out.field("State", erasure.state());
    out.field("Verdict", erasure.verdict());
    out.field("Basis", erasure.basis());
    out.field("Identifiers", erasure.identifiers());
    out.field("Opened by", erasure.trigger());
    out.field("Requested by", erasure.requestedBy());
    out.field("Reason", erasure.reason());
    out.field("Grace ends", erasure.graceEndsAt());
    out.field("Next step", erasure.nextStepAt());
    out.field(erasure.late() ? "Missed" : "Deadline", erasure.deadline());
    BackupWindow backups = erasure.backups();
    if (backups != null && !backups.sites().isEmpty()) {
      out.field("In backups", backups.holding());
      out.field("Last expires", backups.lastExpires());
    }
    int checked = requireNonNullElse(erasure.checked(), List.of()).size();
    out.field("Checked", checked == 0 ? null : checked + (checked == 1 ? " place" : " places"));
    if (!erasure.reasons().isEmpty()) {
      out.line("");
      erasure.reasons().forEach(out::line);
    }
    HoldsCommand.table().printSection(erasure.holds(), out);
    new TextTable<TaskStatus>()
        .column("TASK OF", TaskStatus::service)
        .column("STATE", TaskStatus::state)
        .column("WAITS FOR", TaskStatus::waitsFor)
        .column("TABLES", TaskStatus::tables)
        .column("PROBLEM", TaskStatus::problem)
        .printSection(erasure.tasks(), out);
    new TextTable<ErasureView.Found>()
        .column("FOUND IN", ErasureView.Found::place)
        .column("ROWS", ErasureView.Found::count)
        .column("SURE", found -> !found.possible())
        .column("COLUMNS", ErasureView.Found::columns)
        .printSection(erasure.found(), out);
    new TextTable<ErasureCoverage.Retained>()
        .column("RETAINED IN", ErasureCoverage.Retained::place)
        .column("ROWS", ErasureCoverage.Retained::count)
        .column("UNTIL", ErasureCoverage.Retained::until)
        .column("REASON", ErasureCoverage.Retained::reason)
        .printSection(erasure.retained(), out);
    // What could not be read is among the reasons.
    new TextTable<NotChecked>()
        .column("NOT CHECKED", NotChecked::place)
        .column("WHY", NotChecked::reason)
        .printSection(
            erasure.notChecked().stream()
                .filter(one -> one.kind() != NotChecked.Kind.UNREAD)
                .toList(),
            out);
    new TextTable<ErasureView.Moment>()
        .column("WHEN", ErasureView.Moment::at)
        .column("WHAT", ErasureView.Moment::event)
        .column("BY", ErasureView.Moment::by)
        .printSection(requireNonNullElse(erasure.timeline(), List.of()), out);
  }
}
