// @ts-check
// What somebody can decide about a finding, and how a decision is shown, changed and undone.
import { path, post } from "./api.js";
import { ask, earlierReasonField, reasonField } from "./dialog.js";
import { ago, exact, when, words } from "./format.js";
import { html, nothing } from "./lit-html.js";
import { action, muted, notice } from "./parts.js";
import { periodField, untilOf } from "./period.js";
import { askToSilence, matcherChips, silenceActions } from "./silences.js";
import { isActive } from "./terms.js";

/**
 * @typedef {"acknowledge" | "resolve" | "dismiss" | "reopen"} Verb
 * @typedef {{by: string, reason: string, at: string, until: string | null}} Decision
 * @typedef {object} Finding
 * @property {string} id
 * @property {string} kind
 * @property {"open" | "acknowledged" | "resolved" | "dismissed"} state
 * @property {Decision | null} decision
 * @property {import("./silences.js").Silence | null} silence
 */

/** @type {Record<Verb, {text: string, unlimited?: string}>} */
const VERBS = {
  acknowledge: {
    text: "Somebody is on it. Reminders stop, and the finding stays active.",
    unlimited: "Until it is resolved",
  },
  resolve: { text: "It is fixed. The finding reopens, and alerts again, if it happens again." },
  dismiss: {
    text: "It is no problem. The finding stays quiet, even if it happens again.",
    unlimited: "No limit",
  },
  reopen: { text: "This undoes the decision. The finding is open again, and alerts its owner." },
};

const LEFT_BEHIND = ["residue", "reappearance", "possible_copy"];
const DATA_STAYS =
  "The data stays where it is. The erasure can then be done, and the report says that it was dismissed.";

/**
 * @param {Finding} finding
 * @param {Verb} verb
 * @param {Decision} [earlier] the decision that this one changes
 */
function askToDecide({ id, kind }, verb, earlier) {
  const { text, unlimited } = VERBS[verb];
  const period = unlimited ? periodField({ unlimited, until: earlier?.until }) : nothing;
  ask({
    title: earlier ? "Change the period" : `${words(verb)} this finding`,
    text: verb === "dismiss" && LEFT_BEHIND.includes(kind) ? `${text} ${DATA_STAYS}` : text,
    fields: earlier ? [period, earlierReasonField(earlier.reason)] : [reasonField, period],
    verb: earlier ? "Save" : words(verb),
    async act(values) {
      const until = untilOf(values);
      const { state } = await post(path`findings/${id}/${verb}`, { reason: values.reason, until });
      return `The finding is ${state}${until ? ` until ${exact(until)}` : ""}.`;
    },
  });
}

/**
 * @param {Finding} finding
 * @param {Verb} verb
 */
const button = (finding, verb, classes = "") =>
  action(words(verb), () => askToDecide(finding, verb), classes);

/** @param {Finding} finding */
export const decisionActions = (finding) => [
  isActive(finding) && !finding.silence
    ? action("Silence", () => askToSilence(finding), "for-admins")
    : nothing,
  isActive(finding) ? button(finding, "dismiss") : nothing,
  finding.state === "resolved" ? nothing : button(finding, "resolve"),
  finding.state === "open" ? button(finding, "acknowledge", "primary") : nothing,
];

/** @param {Finding} finding */
export function decisionNotice(finding) {
  const { state, decision } = finding;
  if (!decision) return nothing;
  const verb = state === "dismissed" ? "dismiss" : "acknowledge";
  const changes = html`<div class="actions">
    ${action("Change period", () => askToDecide(finding, verb, decision))}
    ${button(finding, "reopen")}
  </div>`;
  return notice(
    state === "resolved" ? "good" : "info",
    `${state === "open" ? "Reopened" : words(state)} by ${decision.by}`,
    html`${ago(decision.at)}:
      <bdi>${decision.reason}</bdi>
      ${decision.until ? html`<p>${muted("Runs out")} ${when(decision.until)}</p>` : nothing}`,
    state === "acknowledged" || state === "dismissed" ? changes : nothing,
  );
}

/** @param {Finding} finding */
export const silenceNotice = ({ silence }) =>
  silence
    ? notice(
        "warning",
        `Silenced by ${silence.by}:`,
        html`<bdi>${silence.reason}</bdi>
          <p>${muted("It alerts nobody until")} ${when(silence.until)}</p>
          ${matcherChips(silence)}`,
        silenceActions(silence),
      )
    : nothing;
