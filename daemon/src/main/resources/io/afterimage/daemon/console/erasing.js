// @ts-check
// How erasures look, wherever they appear.
import { ago, plural, words } from "./format.js";
import { html, nothing } from "./lit-html.js";
import { badge, empty } from "./parts.js";
import { href } from "./place.js";

/**
 * The part of an erasure that says how it stands.
 * @typedef {object} Erasure
 * @property {string} id
 * @property {string} subject
 * @property {string | null} key
 * @property {string} state
 * @property {string | null} verdict
 * @property {string} trigger
 * @property {string[]} reasons
 * @property {string | null} next_step_at
 * @property {string | null} grace_ends_at
 * @property {boolean} awaits_approval
 * @property {string[]} blocked_by
 * @property {{by: string}[]} holds
 * @property {{service: string, state: string}[]} tasks
 * @property {{place: string, possible: boolean}[]} found
 * @property {{place: string}[]} retained
 * @property {Record<string, string>} owners
 */

/** @typedef {{tone: string, text: unknown}} Outcome */

/** @type {Record<string, string>} */
const STATE_TONES = { processing: "info", verifying: "info", done: "good", failed: "critical" };
const NAMES = new Intl.ListFormat("en-GB");
const NAMES_SHOWN = 4;

/**
 * "Verifying" would hide that the sweep has looked and cannot tell.
 * @param {Erasure} erasure
 */
export const erasureState = ({ state, verdict, trigger }) =>
  html`${verdict === "inconclusive" ? badge("warning", "Inconclusive") : badge(STATE_TONES[state] ?? "", words(state))}
  ${trigger === "drill" ? badge("", "Drill") : nothing}`;

/** @param {{subject: string, key: string | null}} person */
export const personOf = ({ subject, key }) =>
  key === null ? `${subject} (guest)` : `${subject} ${key}`;

/** @param {string[]} all */
function names(all) {
  const distinct = [...new Set(all)];
  const more = distinct.length > NAMES_SHOWN ? [`${distinct.length - NAMES_SHOWN} more`] : [];
  return NAMES.format([...distinct.slice(0, NAMES_SHOWN), ...more]);
}

/**
 * What is known, or what it waits for and on whom, and the tone of that.
 * @param {Erasure} erasure
 * @param {boolean} paused whether tasks are paused
 * @returns {Outcome}
 */
export function outcomeOf(erasure, paused) {
  const { state, verdict, found, owners } = erasure;
  if (verdict === "clean") return cleanOutcome(erasure);
  if (state === "cancelled") return { tone: "info", text: "Cancelled. Nothing is looked for." };
  const obstacle = obstacleOf(erasure, paused);
  if (verdict === "residue") {
    const places = found.filter((each) => !each.possible).map((each) => each.place);
    const who = names(places.flatMap((place) => owners[place] ?? []));
    const next = obstacle?.text ?? (who && `Waiting for ${who} to remove it.`);
    return { tone: "critical", text: `Still in ${plural(places.length, "place")}. ${next}` };
  }
  if (verdict === "inconclusive") {
    const next = found.some((each) => each.possible) ? " Somebody must judge a possible copy." : "";
    return { tone: "warning", text: `It cannot be called clean yet.${next}` };
  }
  return obstacle ?? { tone: "info", text: progressOf(erasure) };
}

/**
 * Whatever a clean erasure still lists as found was dismissed.
 * @param {Erasure} erasure
 */
function cleanOutcome({ found, retained }) {
  if (found.length) {
    const places = plural(new Set(found.map((each) => each.place)).size, "place");
    return {
      tone: "warning",
      text: `Done, but what was found in ${places} was dismissed by hand.`,
    };
  }
  return {
    tone: "good",
    text: retained.length
      ? `Gone, but for what is retained in ${plural(retained.length, "place")}.`
      : "Gone from everywhere that was checked.",
  };
}

/**
 * @param {Erasure["tasks"]} tasks
 * @param {string[]} states
 */
const servicesAt = (tasks, ...states) =>
  names(tasks.filter((task) => states.includes(task.state)).map((task) => task.service));

/**
 * What will not go away by itself.
 * @param {Erasure} erasure
 * @param {boolean} paused
 * @returns {Outcome | undefined}
 */
function obstacleOf({ holds, awaits_approval, blocked_by, tasks }, paused) {
  const failing = servicesAt(tasks, "failed");
  const withheld = servicesAt(tasks, "held");
  const text = [
    holds.length > 0 && `On legal hold, until ${names(holds.map(({ by }) => by))} releases it.`,
    awaits_approval && "Waiting for approval.",
    blocked_by.length > 0 && `Blocked: ${blocked_by.join(" ")}`,
    paused && servicesAt(tasks, "open", "failed") && "Tasks are paused, so nobody is deleting.",
    failing && `The task of ${failing} keeps failing.`,
    withheld && `The task of ${withheld} is withheld, since the key may be a living person's.`,
  ].find(Boolean);
  return text ? { tone: "warning", text } : undefined;
}

/** @param {Erasure} erasure */
function progressOf({ state, reasons, next_step_at, grace_ends_at, tasks }) {
  if (state === "verifying") return "A sweep is looking for the person.";
  const next = next_step_at && ago(next_step_at);
  if (state === "pending") {
    if (reasons.length) return reasons[0];
    return grace_ends_at
      ? html`Can still be undone; deleting starts ${ago(grace_ends_at)}.`
      : "Starting.";
  }
  const deleting = servicesAt(tasks, "open", "accepted");
  if (deleting) return `Waiting for ${deleting} to delete.`;
  const why = tasks.length ? "All services have reported" : "No service has a task";
  return next ? html`${why}; checking starts ${next}.` : `${why}.`;
}

export const noSubject = () =>
  empty(
    "erase",
    "No subject is declared, so erasures are not checked",
    html`Name the table that holds your people under <code>subjects</code> in
      <code>ownership.yml</code>. Deleting a row there then opens an erasure.
      <a href=${href("erasures/review")}>The review</a> names the tables that could be people.`,
  );
