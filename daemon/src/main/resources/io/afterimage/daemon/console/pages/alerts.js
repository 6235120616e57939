// @ts-check
import { all, path, post } from "../api.js";
import { ask } from "../dialog.js";
import { ago, number, words } from "../format.js";
import { html, nothing } from "../lit-html.js";
import { action, badge, card, empty, heading, muted, table } from "../parts.js";
import { askToSilence, matcherChips, silenceActions } from "../silences.js";

/**
 * @typedef {import("../silences.js").Silence} Silence
 * @typedef {object} Receiver
 * @property {string} name
 * @property {string} type
 * @property {string} min_severity
 * @property {string} state
 * @property {string | null} problem
 * @property {number} queued
 * @property {number} delivered
 * @property {string | null} last_delivery
 */

/** @type {Record<string, string>} */
const TYPES = { pagerduty: "PagerDuty", dingtalk: "DingTalk", wecom: "WeCom" };

async function load() {
  const [receivers, silences] = await Promise.all([all("receivers"), all("silences")]);
  return { receivers, silences };
}

/** @param {Receiver} receiver */
const askToTry = ({ name }) =>
  ask({
    title: `Send a trial to ${name}`,
    text: "It is a real message, marked as a trial. It may page whoever is on call.",
    verb: "Send",
    async act() {
      const { problem } = await post(path`receivers/${name}/test`);
      if (problem) throw new Error(problem);
      return `${name} accepted the trial.`;
    },
  });

/** @param {Receiver} receiver */
function receiverName({ name, type, min_severity }) {
  const takes = min_severity === "critical" ? "critical only" : `${min_severity} and above`;
  return html`<b>${name}</b><span class="hint">${TYPES[type] ?? words(type)}, ${takes}</span>`;
}

/** @param {Receiver} receiver */
const receiverState = ({ state, problem }) => [
  state === "ok"
    ? badge("good", "Working")
    : badge(state === "failing" ? "critical" : "", words(state)),
  problem ? html`<span class="hint">${problem}</span>` : nothing,
];

/** @type {[string, (receiver: Receiver) => unknown, string?][]} */
const RECEIVER_COLUMNS = [
  ["Receiver", receiverName],
  ["State", receiverState],
  ["Queued", (each) => number(each.queued), "number wide"],
  ["Delivered", (each) => number(each.delivered), "number wide"],
  [
    "Last delivery",
    (each) => muted(each.last_delivery ? ago(each.last_delivery) : "None since the start"),
    "number wide",
  ],
  ["", (each) => action("Send a trial", () => askToTry(each)), "number"],
];

/** @param {Silence} silence */
const silenceRow = (silence) =>
  html`<li>
    <div class="wrapping">
      <div class="grow">
        ${matcherChips(silence)}
        <p><bdi>${silence.reason}</bdi></p>
        <small>By ${silence.by} · ends ${ago(silence.until)}</small>
      </div>
      ${silenceActions(silence)}
    </div>
  </li>`;

/** @param {Silence[]} silences */
function silenceList(silences) {
  if (!silences.length) {
    const use = "A silence keeps planned work, such as a backfill, from paging anyone.";
    return empty("bell", "Nothing is silenced", use);
  }
  const soonestFirst = silences.toSorted((one, other) => one.until.localeCompare(other.until));
  return html`<ul class="rows">
    ${soonestFirst.map(silenceRow)}
  </ul>`;
}

const NO_RECEIVERS = empty(
  "bell",
  "Nobody is alerted",
  html`Add a receiver named <code>default</code> under <code>receivers</code> in
    <code>afterimage.yml</code>.`,
);

/** @param {{receivers: Receiver[], silences: Silence[]}} data */
const view = ({ receivers, silences }) => [
  heading({
    title: "Alerts",
    text: "Who hears of findings, and what is being kept quiet. A receiver's erasure tasks are counted under Erasures, and not here.",
  }),
  card("Receivers", receivers.length ? table(RECEIVER_COLUMNS, receivers) : NO_RECEIVERS),
  card(
    "Silences",
    silenceList(silences),
    action("New silence", () => askToSilence()),
  ),
];

export default { path: "alerts", title: "Alerts", icon: "bell", load, view };
