import { get, post } from "../api.js";
import {
  backlogCard,
  deadlineOf,
  isOver,
  pauseNotice,
  publicKeyLink,
  tasksDone,
} from "../casework.js";
import { ask } from "../dialog.js";
import { erasureState, noSubject, outcomeOf, personOf } from "../erasing.js";
import { ago, number, plural, sum } from "../format.js";
import { Reply, submitted } from "../forms.js";
import { icon } from "../icons.js";
import { html, nothing } from "../lit-html.js";
import { action, card, empty, heading, muted, notice, pager, table } from "../parts.js";
import { erasureHref, href } from "../place.js";
import { sweepState } from "../sweeping.js";

const PROBLEMS_SHOWN = 5;
const FILTERS = [
  ["failed", "Failed"],
  ["done", "Done"],
  ["cancelled", "Cancelled"],
];

const WORKLISTS = [
  ["open", "Open"],
  ["overdue", "Overdue"],
  ["stuck", "Stuck"],
  ["needs_approval", "Needs approval"],
];
const LINKS = [
  ["erasures/holds", "Legal holds"],
  ["erasures/review", "Open questions"],
  ["erasures/figures", "Monthly figures"],
];

/** What was searched for is personal, so it stays out of the address and the browser's history. */
const search = new Reply();

async function load({ query: { state, worklist, after } }) {
  const [page, totals, sweep, tasks] = await Promise.all([
    get("erasures", { state, worklist, after, limit: 50 }),
    get("summary/erasures"),
    get("sweep"),
    get("tasks/overview"),
  ]);
  return { page, totals, sweep, tasks };
}

function find(event) {
  const { text } = submitted(event);
  if (text) search.await(() => post("erasures/search", { text }));
}

const finder = html`<form class="finder" @submit=${find} @input=${search.outdate}>
  <label class="search"
    >${icon("search")}<input
      type="search"
      name="text"
      aria-label="E-mail, phone, key or id"
      placeholder="E-mail, phone, key or id"
      autocomplete="off"
      maxlength="300"
  /></label>
  <button>Find</button>
</form>`;

const askToSweep = () =>
  ask({
    title: "Sweep everything again",
    text: "Every table and store is read again, at the configured rate, for everyone who is watched.",
    verb: "Sweep",
    act: () => post("sweep").then(() => "A sweep will start."),
  });

const columns = (paused) => [
  [
    "Erasure",
    (each) =>
      html`<a class="name" href=${erasureHref(each.id)}>${personOf(each)}</a
        ><span class="hint">${each.id} · ${ago(each.opened_at)}</span
        >${isOver(each) ? nothing : html`<span class="hint narrow">${outcomeOf(each, paused).text}</span>`}`,
  ],
  ["State", erasureState],
  ["Outcome", (each) => outcomeOf(each, paused).text, "wide"],
  ["Tasks", tasksDone, "number wide"],
  ["Deadline", (each) => deadlineOf(each) ?? muted("None"), "number"],
];

function nothingFound({ subjects }, query) {
  if (search.value)
    return empty(
      "search",
      "No erasure fits",
      "Give the whole value, and a phone with its country code. Once an erasure is cancelled or its watch has ended, its e-mail and phone are forgotten.",
    );
  if (query.state || query.worklist || query.after)
    return empty(
      "search",
      "No erasure fits",
      html`<a href=${href("erasures")}>Show all erasures</a>`,
    );
  return subjects.length
    ? empty(
        "erase",
        "Nobody has been erased yet",
        html`An erasure opens when a subject's row is deleted, or with a
          <a href=${href("erasures/new")}>new request</a>.`,
      )
    : noSubject();
}

const site = ({ name, swept_at, places, problems }) =>
  html`<li>
    <div>
      <span class="grow">
        <b>${name}</b>
        <small
          >${swept_at ? html`${plural(places, "place")} · swept ${ago(swept_at)}` : "Not swept yet"}</small
        >
        ${problems.slice(0, PROBLEMS_SHOWN).map((problem) => html`<span class="hint"><span class="warning">${problem}</span></span>`)}
        ${problems.length > PROBLEMS_SHOWN ? html`<span class="hint">And ${number(problems.length - PROBLEMS_SHOWN)} more.</span>` : nothing}
      </span>
    </div>
  </li>`;

const sweepCard = (sweep) =>
  card(
    "Sweep",
    html`${sweepState(sweep)}
    ${
      sweep.sites.length
        ? html`<ul class="rows">
            ${sweep.sites.map(site)}
          </ul>`
        : nothing
    }`,
    action("Sweep again", askToSweep),
  );

function filters({ states, worklists }, query) {
  const tab = (label, count, own) =>
    html`<a
      href=${href("erasures", own)}
      aria-current=${!search.value && own.state === query.state && own.worklist === query.worklist ? "true" : nothing}
      @click=${search.outdate}
      >${label} ${muted(number(count))}</a
    >`;
  return html`<div class="tabs">
    ${tab("All", sum(Object.values(states)), {})}
    ${WORKLISTS.map(([worklist, label]) => tab(label, worklists[worklist], { worklist }))}
    ${FILTERS.map(([state, label]) => tab(label, states[state], { state }))}
  </div>`;
}

const actions = html`<a class="button" href=${href("erasures/import")}>Import</a>
  <a class="button primary" href=${href("erasures/new")}>New request</a>`;

function view({ page, totals, sweep, tasks }, { query }) {
  const shown = search.value ?? page;
  const order = query.worklist && !search.value ? "Nearest deadline first" : "Newest first";
  return html`${heading({ title: "Erasures", text: `Whether each erased person is really gone. ${order}.`, actions })}
    <div class="links">
      ${LINKS.map(([view, label]) => html`<a href=${href(view)}>${label}</a>`)} ${publicKeyLink}
    </div>
    ${sweep.gaps.length ? notice("warning", "Nobody can be called clean until a sweep covers what went unseen.", sweep.gaps.slice(0, PROBLEMS_SHOWN).join(" ")) : nothing}
    ${pauseNotice(tasks.pause)}
    <div class="toolbar">${filters(totals, query)} ${finder}</div>
    ${search.status("Searching…")}
    <div class="columns aside">
      <section class="card">
        ${shown.items.length ? table(columns(tasks.pause.paused), shown.items) : nothingFound(totals, query)}
        ${search.value ? nothing : pager(page)}
      </section>
      <div class="stack">${sweepCard(sweep)} ${backlogCard(tasks)}</div>
    </div>`;
}

export default { path: "erasures", title: "Erasures", icon: "erase", load, view };
