// What surrounds an erasure's verification: its deadline, tasks, holds, approval and backups.
import { path, post, urlOf } from "./api.js";
import { ask, reasonField } from "./dialog.js";
import { ago, day, exact, number, plural, words } from "./format.js";
import { releaseButton } from "./holding.js";
import { html, nothing } from "./lit-html.js";
import { action, badge, card, chips, muted, notice, table } from "./parts.js";

const TASK_TONES = {
  open: "info",
  accepted: "info",
  failed: "critical",
  held: "warning",
  done: "good",
};
const SERVICES_SHOWN = 12;

export const isOver = ({ state }) => state === "done" || state === "cancelled";

export const publicKeyLink = html`<a href=${urlOf("public-key")} download="afterimage.pub"
  >Public key for reports</a
>`;

/** A button that posts a reason to the route. */
export const reasoned = (verb, text, route, done) =>
  action(verb, () =>
    ask({
      title: verb,
      text,
      fields: reasonField,
      verb,
      act: (body) => post(route, body).then(() => done),
    }),
  );

export const endGrace = ({ id, grace_ends_at }) =>
  grace_ends_at
    ? reasoned(
        "End grace and delete",
        `It could be undone until ${exact(grace_ends_at)}. Services are told to delete the person now, and nothing that they delete comes back.`,
        path`erasures/${id}/end-grace`,
        "The grace has ended.",
      )
    : nothing;

export function deadlineOf(erasure) {
  const { deadline, late } = erasure;
  if (!deadline) return null;
  const time = isOver(erasure) ? muted(day(deadline)) : ago(deadline);
  return late ? html`${badge("critical", "Late")} ${time}` : time;
}

export function tasksDone({ tasks }) {
  const wanted = tasks.filter((task) => task.state !== "cancelled");
  return wanted.length
    ? `${wanted.filter((task) => task.state === "done").length} of ${wanted.length}`
    : muted("None");
}

/** What holds it back and needs a person. */
export const obstacles = ({ id, holds, awaits_approval, trigger }) => [
  holds.map((hold) =>
    notice(
      "warning",
      `Hold ${hold.id}, by ${hold.by}:`,
      html`<bdi>${hold.reason}</bdi>
        ${hold.until ? muted(`Until ${exact(hold.until)}.`) : nothing}`,
      releaseButton(hold),
    ),
  ),
  awaits_approval
    ? notice(
        "warning",
        "No service gets a task until it is approved.",
        trigger === "api"
          ? "Whoever made the request cannot approve it."
          : "If the deleted row is put back, the erasure is cancelled.",
        reasoned(
          "Approve",
          "The erasure goes on, and its owners may then delete. Nobody can approve their own request.",
          path`erasures/${id}/approve`,
          "The request is approved.",
        ),
      )
    : nothing,
];

function taskNotes({ state, waits_for, problem, failures, next_attempt_at, reopenings, done_at }) {
  return [
    state === "waiting" && waits_for.length > 0 && `After ${waits_for.join(", ")}.`,
    done_at && html`Reported ${ago(done_at)}.`,
    state !== "done" &&
      problem &&
      problem + (failures > 1 ? ` ${number(failures)} failures in a row.` : ""),
    next_attempt_at && html`Next try ${ago(next_attempt_at)}.`,
    reopenings > 0 &&
      `Reported done ${reopenings === 1 ? "once" : `${number(reopenings)} times`}, but the person was still there.`,
  ]
    .filter(Boolean)
    .map((note) => html`<span class="hint">${note}</span>`);
}

const askToReplay = (id, { service }) =>
  ask({
    title: `Replay the task of ${service}`,
    text: "The service gets it again now. Tasks are safe to repeat.",
    verb: "Replay",
    act: () =>
      post(path`erasures/${id}/tasks/${service}/replay`).then(({ state }) =>
        state === "held"
          ? "The task is held, so it was not handed out."
          : "The task is handed out again.",
      ),
  });

export function tasksCard(erasure, paused) {
  if (!erasure.tasks.length) return nothing;
  const replayable = (task) =>
    !paused &&
    !erasure.holds.length &&
    !isOver(erasure) &&
    ["open", "accepted", "failed", "done"].includes(task.state);
  const columns = [
    [
      "Service",
      (task) =>
        html`<span class="name">${task.service}</span
          ><span class="hint wide"
            >${chips(task.tables, 3, (name) => html`<code>${name}</code>`)}</span
          >`,
    ],
    ["State", (task) => [badge(TASK_TONES[task.state] ?? "", words(task.state)), taskNotes(task)]],

    [
      "",
      (task) =>
        replayable(task) ? action("Replay", () => askToReplay(erasure.id, task)) : nothing,
      "number",
    ],
  ];
  return card("Tasks", table(columns, erasure.tasks), muted(html`${tasksDone(erasure)} done`));
}

export function backupsOf({ backups }) {
  if (!backups) return null;
  const { holding, last_expires, provisional, unknown, sites } = backups;
  const known = holding
    ? `${plural(holding, "backup")} may still hold the person, until ${day(last_expires)}.`
    : "No known backup holds the person.";
  return html`${sites.length ? known : nothing}${holding && provisional ? " So will each new backup until the person is gone." : nothing}
  ${unknown.length ? html`<span class="hint">Nothing is known about backups of ${unknown.join(", ")}.</span>` : nothing}`;
}

export const pauseNotice = ({ paused, by, reason }) =>
  paused
    ? notice(
        "warning",
        `Tasks are paused by ${by}:`,
        html`<bdi>${reason}</bdi>`,
        reasoned(
          "Resume tasks",
          "Services get their tasks again, and delete.",
          "tasks/resume",
          "Tasks are handed out again.",
        ),
      )
    : nothing;

/** Each service's backlog, for when there is one. */
export function backlogCard({ pause, unfinished }) {
  const services = Object.entries(unfinished).sort(([, one], [, other]) => other - one);
  if (!services.length) return nothing;
  const columns = [
    ["Service", ([name]) => html`<span class="name">${name}</span>`],
    ["Unfinished", ([, count]) => number(count), "number"],
  ];
  return card(
    "Tasks",
    table(columns, services.slice(0, SERVICES_SHOWN)),
    pause.paused
      ? nothing
      : reasoned(
          "Pause tasks",
          "No service gets a task until somebody resumes. Deadlines keep running.",
          "tasks/pause",
          "Tasks are paused.",
        ),
  );
}
