// @ts-check
// How the running or next sweep looks, wherever it appears.
import { post } from "./api.js";
import { progress } from "./charts.js";
import { ask } from "./dialog.js";
import { ago, number, plural } from "./format.js";
import { html, nothing } from "./lit-html.js";
import { action } from "./parts.js";

/**
 * @typedef {object} Progress
 * @property {string} doing
 * @property {number} places_done
 * @property {number} places
 * @property {number} rows
 * @property {number} estimated_rows
 * @property {string} started_at
 */

/**
 * @typedef {object} Sweep
 * @property {Progress | null} running
 * @property {number} waiting
 * @property {string | null} resting_until
 * @property {string | null} verdicts_due_at
 */

const askToHurry = () =>
  ask({
    title: "Sweep now",
    text: "Afterimage rests between sweeps to spare the databases. This ends the rest, so that the waiting erasures get their verdicts sooner.",
    verb: "Sweep now",
    act: () => post("sweep/now").then(() => "A sweep will start."),
  });

/** @param {string | null} due */
const verdicts = (due) => (due ? html`Verdicts are due ${ago(due)}.` : nothing);

/**
 * @param {Progress} running
 * @param {string | null} due
 */
const progressOf = ({ doing, places_done, places, rows, estimated_rows, started_at }, due) =>
  html`<div class="body">
    <b>${doing[0].toUpperCase() + doing.slice(1)}</b>
    ${progress("Places read", places_done, places)}
    <span class="hint"
      >${number(places_done)} of ${plural(places, "place")} ·
      ${number(rows)}${estimated_rows > rows ? ` of about ${number(estimated_rows)}` : ""} rows ·
      began ${ago(started_at)}. ${verdicts(due)}</span
    >
  </div>`;

/** @param {Sweep} sweep */
export function sweepState({ running, waiting, resting_until, verdicts_due_at }) {
  if (running) return progressOf(running, verdicts_due_at);
  const idle = waiting
    ? `${plural(waiting, "erasure is", "erasures are")} waiting for the next sweep.`
    : "No sweep is running.";
  return html`<div class="body">
    <p class="muted">
      ${idle} ${resting_until ? html`The next one begins ${ago(resting_until)}.` : nothing}
      ${verdicts(verdicts_due_at)}
    </p>
    ${resting_until ? html`<div>${action("Sweep now", askToHurry)}</div>` : nothing}
  </div>`;
}
