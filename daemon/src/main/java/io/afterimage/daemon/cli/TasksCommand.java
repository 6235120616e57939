package io.afterimage.daemon.cli;

import io.afterimage.core.Json;
import io.afterimage.daemon.api.Affected;
import io.afterimage.daemon.api.ReasonBody;
import io.afterimage.daemon.api.TaskRoutes;
import io.afterimage.detector.request.task.TaskPause;
import io.afterimage.detector.request.task.TaskPayload;
import io.afterimage.detector.request.task.TaskStatus;
import io.afterimage.detector.request.task.TaskTarget;
import io.afterimage.rules.Plural;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "tasks",
    description = "Show the services' erasure tasks, or report, replay or pause them.",
    footer = {
      "  afterimage tasks",
      "  afterimage tasks --service content",
      "  afterimage tasks replay content",
      "  afterimage tasks pause --reason 'runaway job'"
    },
    subcommands = {
      TasksCommand.Done.class,
      TasksCommand.Replay.class,
      TasksCommand.PauseTasks.class,
      TasksCommand.ResumeTasks.class
    })
final class TasksCommand extends ApiCommand {
  private static final String SERVICE_HELP = "The service, as the ownership file names it.";

  @Option(
      names = "--service",
      paramLabel = "NAME",
      description = "List what this service has to do, nearest deadline first.")
  @Nullable String service;

  @Override
  public Integer call() {
    if (service != null) {
      print(
          api().all(ApiPath.of("tasks").with("service", service), TaskPayload.class),
          "No task is being handed out to this service.",
          new TextTable<TaskPayload>()
              .column("ERASURE", TaskPayload::erasure)
              .column("SUBJECT", TaskPayload::subject)
              .column("KEY", TaskPayload::key)
              .column("STATE", TaskPayload::state)
              .column("DEADLINE", TaskPayload::deadline)
              .column("DRILL", TaskPayload::drill)
              .column(
                  "TABLES",
                  task -> task.tables().stream().map(TaskTarget::table).distinct().toList()));
      return FINE;
    }
    print(
        overview(api()),
        (overview, out) -> {
          inWords(overview.pause(), out);
          if (overview.unfinished().isEmpty()) {
            out.line("None is unfinished.");
          } else {
            new TextTable<Map.Entry<String, Long>>()
                .column("SERVICE", Map.Entry::getKey)
                .column("UNFINISHED", Map.Entry::getValue)
                .print(List.copyOf(overview.unfinished().entrySet()), out);
          }
        });
    return FINE;
  }

  private static TaskRoutes.TaskOverview overview(ApiClient api) {
    return api.get(ApiPath.of("tasks", "overview"), TaskRoutes.TaskOverview.class);
  }

  private static void inWords(TaskPause pause, Terminal out) {
    out.line(
        pause.paused()
            ? "Tasks are paused, by %s since %s: %s"
                .formatted(pause.by(), pause.since(), pause.reason())
            : "Tasks are being handed out.");
  }

  private static void inWords(TaskStatus task, Terminal out) {
    out.line("The task of " + task.service() + " is " + Json.word(task.state()) + ".");
  }

  @Command(
      name = "done",
      description = "Report a task as done, as when it was done by hand.",
      footer = "  afterimage tasks done content er-7-kqzmtdxb")
  static final class Done extends ApiCommand {
    @Parameters(index = "0", paramLabel = "SERVICE", description = SERVICE_HELP)
    String service;

    @Parameters(index = "1", paramLabel = "ID", description = ErasuresCommand.ID_HELP)
    String id;

    @Override
    public Integer call() {
      ApiPath path = ApiPath.of("erasures", id, "tasks", service);
      print(post(path, null, TaskStatus.class), TasksCommand::inWords);
      return FINE;
    }
  }

  @Command(
      name = "replay",
      description =
          "Hand out one task again, or all of a service's that wait for a retry or a report.",
      footer = {
        "  afterimage tasks replay content",
        "  afterimage tasks replay content er-7-kqzmtdxb"
      })
  static final class Replay extends ApiCommand {
    @Parameters(index = "0", paramLabel = "SERVICE", description = SERVICE_HELP)
    String service;

    @Parameters(
        index = "1",
        arity = "0..1",
        paramLabel = "ID",
        description = ErasuresCommand.ID_HELP)
    @Nullable String id;

    @Override
    public Integer call() {
      if (id == null) {
        Affected replayed =
            post(ApiPath.of("tasks", "replay"), new TaskRoutes.Replay(service), Affected.class);
        print(replayed, "Replayed " + Plural.of(replayed.count(), "task") + ".");
      } else {
        ApiPath path = ApiPath.of("erasures", id, "tasks", service, "replay");
        print(post(path, null, TaskStatus.class), TasksCommand::inWords);
      }
      if (overview(api()).pause().paused()) {
        err().line("Tasks are paused, so nothing goes out until: afterimage tasks resume");
      }
      return FINE;
    }
  }

  /** The command's name is also the last word of its route. */
  abstract static class PauseOrResume extends ApiCommand {
    @Mixin ReasonOption reason;

    @Override
    public Integer call() {
      ApiPath path = ApiPath.of("tasks", spec.name());
      print(post(path, new ReasonBody(reason.text), TaskPause.class), TasksCommand::inWords);
      return FINE;
    }
  }

  @Command(
      name = "pause",
      description = "Hand out no task and no export until resumed.",
      footer = "  afterimage tasks pause --reason 'runaway job'")
  static final class PauseTasks extends PauseOrResume {}

  @Command(
      name = "resume",
      description = "Hand out tasks again.",
      footer = "  afterimage tasks resume --reason 'job is fixed'")
  static final class ResumeTasks extends PauseOrResume {}
}
