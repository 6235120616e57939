package io.afterimage.daemon.api;

import io.afterimage.core.Rejection;
import io.afterimage.core.state.Page;
import io.afterimage.daemon.config.Role;
import io.afterimage.daemon.console.CostLimitedCache;
import io.afterimage.daemon.http.Param;
import io.afterimage.daemon.http.Route;
import io.afterimage.daemon.http.Routes;
import io.afterimage.detector.erasure.ErasureState;
import io.afterimage.detector.erasure.Trigger;
import io.afterimage.detector.request.ErasureRequest;
import io.afterimage.detector.request.ErasureRequests;
import io.afterimage.detector.request.RequestPreviews;
import io.afterimage.detector.request.search.ErasureSearch;
import io.afterimage.detector.request.view.CaseSummary.Month;
import io.afterimage.detector.request.view.CaseSummary.Worklist;
import io.afterimage.detector.request.view.CaseSummaryReader;
import io.afterimage.detector.request.view.ErasureView;
import io.afterimage.detector.request.view.ErasureViews;
import io.afterimage.detector.sweep.SweepRequests;
import io.afterimage.detector.sweep.SweepStatus;
import io.afterimage.tracker.ownership.Rulebook;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.jspecify.annotations.Nullable;

/** Erasures, and the sweep that verifies them. */
public final class ErasureRoutes {
  private static final Param<String> SUBJECT =
      Param.text("subject", "A subject's name in the ownership file.");
  private static final Param<String> KEY =
      Param.text("key", "The subject's key, as the database has it.");
  private static final Param<Set<ErasureState>> STATE =
      Param.choices("state", "Any of these states; all by default.", ErasureState.class);

  private static final Param<String> FORGET_VOLUMES =
      Param.text("forget_volumes", "A folder store whose missing volumes are gone for good.");

  private static final Param<Worklist> WORKLIST =
      Param.choice(
          "worklist",
          "Unfinished ones, nearest deadline first. It takes no other filter.",
          Worklist.class);

  /** An e-mail, phone, name, key or erasure id. It is never stored or printed. */
  public record SearchText(String text) {}

  /** The newest hundred, so {@code next} is always null. */
  public record SearchResult(List<ErasureView> items, @Nullable String next) {}

  /** Why an erasure is cancelled, for the history. */
  public record Cancellation(@Nullable String reason) {}

  record ErasureTotals(
      Map<ErasureState, Integer> states, Map<Worklist, Integer> worklists, Set<String> subjects) {}

  private ErasureRoutes() {}

  public static void add(
      Routes routes,
      ErasureRequests requests,
      ErasureViews views,
      CaseSummaryReader summaries,
      Rulebook rulebook) {
    var summary = new CostLimitedCache<>(summaries::read);
    addFigures(routes, () -> summary.get().months());
    routes
        .get("/api/v1/erasures", "Erasures, newest first")
        .params(SUBJECT, KEY, STATE, WORKLIST)
        .page(
            ErasureView.class,
            call -> {
              Set<ErasureState> states = call.get(STATE, Set.of());
              Worklist list = call.get(WORKLIST);
              if (list == null) {
                return views.list(
                    call.get(SUBJECT), call.get(KEY), states, call.limit(), call.after());
              }
              if (call.get(SUBJECT) != null || call.get(KEY) != null || !states.isEmpty()) {
                throw Rejection.invalid("worklist does not go with subject, key or state.");
              }
              Page<Integer> page = Route.pageOf(summary.get().numbersIn(list), call);
              return new Page<>(views.briefly(page.items()), page.next());
            });
    routes
        .post("/api/v1/erasures", "Open an erasure; repeating it returns the same one")
        .statuses(201, 200)
        .body(ErasureRequest.class)
        .reply(
            ErasureView.class,
            (call, request) -> {
              ErasureRequests.Opened opened =
                  requests.open(request, Trigger.API, call.callerName());
              call.context().status(opened.created() ? 201 : 200);
              return views.get(opened.number());
            });
    routes
        .get("/api/v1/erasures/{id}", "One erasure, with its places and timeline")
        .reply(ErasureView.class, call -> views.get(call.path("id")));
    routes
        .post(
            "/api/v1/erasures/{id}/complete",
            "The deleting is over: verify now. Refused during the grace")
        .reply(
            ErasureView.class,
            call -> {
              requests.complete(call.path("id"), call.callerName());
              return views.get(call.path("id"));
            });
    routes
        .post(
            "/api/v1/erasures/{id}/end-grace",
            "End the undo window: services are told to delete the person now")
        .body(ReasonBody.class)
        .reply(
            ErasureView.class,
            (call, body) -> {
              requests.endGrace(call.path("id"), call.callerName(), body.reason());
              return views.get(call.path("id"));
            });
    routes
        .post("/api/v1/erasures/{id}/cancel", "The person stays: stop looking for them")
        .body(Cancellation.class)
        .reply(
            ErasureView.class,
            (call, body) -> {
              requests.cancel(call.path("id"), call.callerName(), body.reason());
              return views.get(call.path("id"));
            });
    routes
        .get(
            "/api/v1/summary/erasures",
            "How many erasures are in each state, and the subjects declared")
        .reply(
            ErasureTotals.class,
            call ->
                new ErasureTotals(
                    views.counts(),
                    summary.get().counts(),
                    rulebook.ownership().subjects().keySet()));
  }

  public static void addLookUps(Routes routes, ErasureSearch search, RequestPreviews previews) {
    routes
        .post("/api/v1/erasures/search", "Find erasures by e-mail, phone, name, key or id")
        .roles(Role.READER, Role.ADMIN)
        .body(SearchText.class)
        .reply(
            SearchResult.class,
            (call, body) -> new SearchResult(search.find(body.text(), call.callerName()), null));
    routes
        .post("/api/v1/erasures/preview", "Whom a request would erase, and where; opens nothing")
        .body(ErasureRequest.class)
        .reply(
            RequestPreviews.Preview.class,
            (call, request) -> previews.of(request, call.callerName()));
  }

  private static void addFigures(Routes routes, Supplier<List<Month>> months) {
    routes
        .get("/api/v1/erasure-figures", "What became of each month's erasures, newest first")
        .list(Month.class, call -> months.get());
    routes
        .get("/api/v1/erasure-figures.csv", "The same for a spreadsheet")
        .raw(
            "text/csv; charset=utf-8",
            call -> {
              StringBuilder text = new StringBuilder();
              CSVPrinter table = new CSVPrinter(text, CSVFormat.DEFAULT);
              table.printRecord("month", "received", "in_time", "late", "open", "cancelled");
              for (Month one : months.get()) {
                table.printRecord(
                    one.month(),
                    one.received(),
                    one.inTime(),
                    one.late(),
                    one.open(),
                    one.cancelled());
              }
              call.context().result(text.toString());
            });
  }

  public static void addSweep(Routes routes, Supplier<SweepStatus> status, SweepRequests requests) {
    routes
        .get("/api/v1/sweep", "The running sweep's progress, and what the last one read")
        .reply(SweepStatus.class, call -> status.get());
    routes
        .post("/api/v1/sweep", "Sweep everything again, for everyone")
        .params(FORGET_VOLUMES)
        .statuses(202)
        .reply(
            SweepStatus.class,
            call -> {
              requests.byOperator(call.get(FORGET_VOLUMES), call.callerName());
              return status.get();
            });
    routes
        .post("/api/v1/sweep/now", "Begin the next sweep as soon as it is due, without a rest")
        .statuses(202)
        .reply(
            SweepStatus.class,
            call -> {
              requests.hurry();
              return status.get();
            });
  }
}
