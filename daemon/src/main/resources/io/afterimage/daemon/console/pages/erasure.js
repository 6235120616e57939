import { all, get, path, post, urlOf } from "../api.js";
import {
  backupsOf,
  endGrace,
  isOver,
  obstacles,
  pauseNotice,
  publicKeyLink,
  reasoned,
  tasksCard,
} from "../casework.js";
import { ask } from "../dialog.js";
import { erasureState, outcomeOf, personOf } from "../erasing.js";
import { ago, day, exact, number, plural } from "../format.js";
import { askToHold } from "../holding.js";
import { html, nothing } from "../lit-html.js";
import {
  action,
  badge,
  card,
  chips,
  code,
  facts,
  heading,
  muted,
  notice,
  table,
} from "../parts.js";
import { href } from "../place.js";
import { sweepState } from "../sweeping.js";
import { ACTIVE, findingList } from "../terms.js";

const MOST_SHOWN = 200;
const REASONS_SHOWN = 8;
const TRIGGERS = {
  api: "A request",
  import: "An import",
  drill: "A drill, on a test account",
  delete: "The row's deletion",
  mark: "The row being marked as erased",
};
const OMISSIONS = {
  identifier: "Set aside",
  dismissed: "Dismissed",
  foreign_table: "Foreign table",
  encrypted: "Encrypted",
  images: "Images",
  binary: "Binary records",
  ignored: "Ignored",
};
const EVENT_TONES = {
  done: "good",
  failed: "critical",
  written_back: "critical",
  residue_opened: "critical",
  reappearance_opened: "critical",
  held: "warning",
  inconclusive: "warning",
};

async function load({ params: { id } }) {
  const [erasure, findings, sweep, steps, { pause }] = await Promise.all([
    get(path`erasures/${id}`),
    get("findings", { erasure: id, state: ACTIVE, limit: 10 }),
    get("sweep"),
    all(path`erasures/${id}/steps`),
    get("tasks/overview"),
  ]);
  return { erasure, findings, sweep, steps, pause };
}

const askToVerify = ({ id }) =>
  ask({
    title: "Verify now",
    text: "The deleting is over. Whatever is still there becomes a finding, and alerts its owner.",
    verb: "Verify now",
    act: () => post(path`erasures/${id}/complete`).then(() => "Verification has begun."),
  });

const cancel = ({ id, state }) =>
  reasoned(
    "Cancel erasure",
    state === "done"
      ? "It is done. Afterimage would forget the person's identifiers for good, and no longer notice if they are written back. The report keeps what was checked."
      : "The person stays. Afterimage stops looking for them; nothing that was deleted comes back.",
    path`erasures/${id}/cancel`,
    "The erasure is cancelled.",
  );

const actions = (erasure) => [
  erasure.state === "cancelled" ? nothing : cancel(erasure),
  isOver(erasure) || erasure.trigger === "import"
    ? nothing
    : action("Place legal hold", () => askToHold({ erasure: erasure.id })),
  endGrace(erasure),
  ["pending", "processing"].includes(erasure.state) &&
  !erasure.grace_ends_at &&
  !erasure.holds.length &&
  !erasure.awaits_approval
    ? action("Verify now", () => askToVerify(erasure))
    : nothing,
  html`<a
      class="button"
      href=${urlOf(path`erasures/${erasure.id}/report`)}
      download="${erasure.id}.json"
      >Signed JSON</a
    >
    <a class="button primary" href=${urlOf(path`erasures/${erasure.id}/report.html`)}>Report</a>`,
];

function outcome(erasure, paused) {
  const { tone, text } = outcomeOf(erasure, paused);
  // Each hold has a notice of its own.
  const isNew = (reason) => reason !== text && !erasure.holds.some(({ id }) => reason.includes(id));
  const reasons = erasure.verdict === "residue" ? [] : erasure.reasons.filter(isNew);
  return notice(
    tone,
    text,
    html`${reasons.slice(0, REASONS_SHOWN).map((reason) => html`<p>${reason}</p>`)}
    ${reasons.length > REASONS_SHOWN ? html`<p>And ${number(reasons.length - REASONS_SHOWN)} more.</p>` : nothing}`,
  );
}

const placeCell = ({ place, reason, until, owner, count, columns }) =>
  html`<span class="name long">${place}</span>
    ${count ? html`<span class="hint">${owner ? `Owned by ${owner}` : "No owner"}</span>` : nothing}
    ${reason ? html`<span class="hint">${reason}${until ? `; until ${day(until)}` : ""}</span>` : nothing}
    ${chips(columns ?? [], 4)}`;

const PLACE_COLUMNS = [
  ["Place", placeCell],
  [
    "Result",
    (each) =>
      html`${each.result}${each.count ? html`<span class="hint">${plural(each.count, "row")}</span>` : nothing}`,
  ],
];

function places({ verdict, found, retained, owners, not_checked, checked }) {
  const foundIn = new Set(found.map((each) => each.place));
  const isDismissal = (each) => each.kind === "dismissed" && foundIn.has(each.place);
  const dismissed = new Set(not_checked.filter(isDismissal).map((each) => each.place));
  const resultOf = ({ place, possible }) => {
    if (
      verdict === "clean" ||
      (dismissed.has(place) && found.filter((each) => each.place === place).length === 1)
    )
      return badge("warning", "Found, and dismissed");
    return possible ? badge("warning", "Possible copy") : badge("critical", "Still there");
  };
  const notable = [
    ...found.map((each) => ({ ...each, result: resultOf(each) })),
    ...retained.map((each) => ({ ...each, result: badge("info", "Retained") })),
    ...not_checked
      .filter((each) => !isDismissal(each))
      .map((each) => ({
        ...each,
        result: OMISSIONS[each.kind]
          ? badge("info", OMISSIONS[each.kind])
          : badge("warning", "Not checked"),
      })),
  ].map((each) => ({ ...each, owner: owners[each.place] }));
  const named = new Set(notable.map((each) => each.place));
  const clear = checked.filter((place) => !named.has(place));
  if (!notable.length && !clear.length)
    return html`<p class="body muted">Places are read once verification begins.</p>`;
  return html`${notable.length ? table(PLACE_COLUMNS, notable.slice(0, MOST_SHOWN)) : nothing}
  ${notable.length > MOST_SHOWN ? html`<p class="body muted">And ${number(notable.length - MOST_SHOWN)} more.</p>` : nothing}
  ${
    clear.length
      ? html`<details ?open=${!notable.length && clear.length <= 20}>
          <summary>
            Nothing found in ${plural(clear.length, notable.length ? "other place" : "place")}
          </summary>
          ${chips(clear, MOST_SHOWN)}
        </details>`
      : nothing
  }`;
}

const request = (erasure) =>
  facts({
    Opened: exact(erasure.opened_at),
    Deadline:
      erasure.deadline &&
      html`${exact(erasure.deadline)}${isOver(erasure) ? nothing : html`<span class="hint">${ago(erasure.deadline)}</span>`}`,
    "Opened by": TRIGGERS[erasure.trigger],
    "Requested by": erasure.requested_by,
    Reason: erasure.reason,
    "Looked for":
      erasure.basis === "key_only"
        ? "The key only, so copies without it cannot be found"
        : erasure.identifiers.length > 0 && chips(erasure.identifiers),
    Backups: backupsOf(erasure),
    Proof: publicKeyLink,
    "Watched from":
      Object.keys(erasure.fence).length > 0 &&
      chips(Object.entries(erasure.fence).map((entry) => entry.join(" "))),
  });

const timeline = (steps) =>
  html`<ol class="timeline">
    ${steps.map(
      ({ at, event, text, by, why }) =>
        html`<li>
          <span class="dot ${EVENT_TONES[event] ?? ""}"></span>
          <span class="grow"
            >${text}${by ? html` ${muted("by")} ${code(by)}` : nothing}${why ? html`<bdi class="hint">${why}</bdi>` : nothing}<time
              class="hint"
              datetime=${at}
              >${exact(at)}</time
            ></span
          >
        </li>`,
    )}
  </ol>`;

function view({ erasure, findings, sweep, steps, pause }) {
  const allFindings = findings.next ? "These are the first ten. Show all" : "All for this erasure";
  const sweeping = (sweep.running || sweep.resting_until) && erasure.searching;
  return html`${heading({ parent: "erasures", title: `Erasure of ${personOf(erasure)}`, text: html`${erasureState(erasure)} ${erasure.late ? badge("critical", "Late") : nothing} <span>${erasure.id} · updated ${ago(erasure.updated_at)}</span>`, actions: actions(erasure) })}
    ${outcome(erasure, pause.paused)} ${obstacles(erasure)}
    ${erasure.tasks.length && !isOver(erasure) ? pauseNotice(pause) : nothing}
    <div class="columns">
      <div class="stack">
        ${sweeping ? card("Sweep", sweepState(sweep)) : nothing}
        ${card("Places", places(erasure))} ${tasksCard(erasure, pause.paused)}
        ${findings.items.length ? card("Active findings", findingList(findings.items), html`<a href=${href("findings", { erasure: erasure.id, state: "all" })}>${allFindings}</a>`) : nothing}
      </div>
      <div class="stack">
        ${card("Request", request(erasure))} ${card("Timeline", timeline(steps))}
      </div>
    </div>`;
}

export default { path: "erasures/:id", title: "Erasure", load, view };
