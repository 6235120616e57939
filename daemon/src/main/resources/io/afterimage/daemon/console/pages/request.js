// @ts-check
import { all, post } from "../api.js";
import { ask } from "../dialog.js";
import { erasureState, noSubject, personOf } from "../erasing.js";
import { duration, plural } from "../format.js";
import { Reply, subjectField, submitted, textField } from "../forms.js";
import { askToHold } from "../holding.js";
import { html, nothing } from "../lit-html.js";
import { action, card, chips, code, heading, notice, table } from "../parts.js";
import { erasureHref, reload } from "../place.js";

/**
 * @typedef {object} Account
 * @property {string} account
 * @property {string} key
 * @property {string | null} found_in
 * @property {boolean} certain
 * @property {string | null} erasure
 * @property {boolean} held
 * @property {Record<string, number>} rows
 */

/**
 * @typedef {object} Place
 * @property {{table: string, action: string, column: string | null, clear: string[],
 *   keep: string[]}} target
 * @property {string | null} owner
 * @property {string[]} asked_of
 */

/**
 * @typedef {object} LookUp
 * @property {string} subject
 * @property {Record<string, string[]>} identifiers
 * @property {Account[]} accounts
 * @property {Place[]} places
 * @property {number} grace_seconds
 * @property {import("../erasing.js").Erasure[]} earlier
 * @property {Account | "guest" | null} choice
 */

const KINDS = [
  ["email", "E-mail"],
  ["phone", "Phone"],
];

/** @type {Reply<LookUp>} */
const reply = new Reply();

/** @param {SubmitEvent} event */
function lookUp(event) {
  const { subject, key, ...given } = submitted(event);
  const identifiers = Object.fromEntries(
    Object.entries(given).map(([kind, value]) => [kind, [value]]),
  );
  reply.await(async () => {
    const [text] = Object.values(given);
    if (!key && !text) throw new Error("Fill in one of the fields.");
    if (given.email?.includes("@") === false) throw new Error("The e-mail has no @ in it.");
    const preview = await post("erasures/preview", { subject, key, identifiers });
    /** @type {Account[]} */
    const accounts = preview.accounts;
    const earlier = accounts.length ? [] : (await post("erasures/search", { text })).items;
    const only = accounts.length === 1 && (key || accounts[0].certain) ? accounts[0] : null;
    return { ...preview, subject, identifiers, earlier, choice: accounts.length ? only : "guest" };
  });
}

/**
 * @param {LookUp} found
 * @param {Account | "guest"} choice
 */
function askToOpen({ subject, identifiers, grace_seconds, places }, choice) {
  const effect = places.some((place) => place.asked_of.length)
    ? `Services are told to delete ${grace_seconds ? "after that" : "at once"}, and nothing that they delete comes back. A legal hold, a blocker or a missing approval makes them wait.`
    : "No service takes tasks, so ask the owners to delete. They are alerted to whatever is left.";
  const undo = `${grace_seconds ? `It can be undone for ${duration(grace_seconds)}. ` : ""}${effect}`;
  const guest = choice === "guest";
  ask({
    title: `Erase ${personOf({ subject, key: guest ? null : choice.key })}`,
    text: guest ? "No account is deleted. Whatever is found goes to the owner of its place." : undo,
    fields: html`${textField("requested_by", "Ticket or sender", "Leave personal data out.")}
    ${textField("reason", "Reason")}`,
    verb: "Open erasure",
    /** @param {Record<string, string>} fields */
    async act(fields) {
      const who = guest ? { guest } : { account: choice.account };
      const { id } = await post("erasures", { subject, identifiers, ...who, ...fields });
      location.hash = erasureHref(id);
      return `Erasure ${id} is open.`;
    },
  });
}

/** @param {import("../forms.js").Subject[]} subjects */
function form(subjects) {
  const kinds = subjects.flatMap((subject) => subject.identifiers.map(({ kind }) => kind));
  return html`<form class="body fields" @submit=${lookUp} @input=${reply.outdate}>
    ${subjectField(subjects)}
    ${KINDS.filter(([kind]) => kinds.includes(kind)).map(([kind, label]) => textField(kind, label))}
    ${textField("key", "Key", "The account's id, if you know it.")}
    <div class="actions">${action("Look up", undefined, "primary")}</div>
    ${reply.status("Looking for the account…")}
  </form>`;
}

/**
 * @param {LookUp} found
 * @param {Account | "guest"} choice
 * @param {unknown} label
 */
function option(found, choice, label) {
  const choose = () => {
    found.choice = choice;
    reload();
  };
  return html`<label class="option"
    ><input
      type="radio"
      name="account"
      .checked=${found.choice === choice}
      @change=${choose}
    /><span>${label}</span></label
  >`;
}

/**
 * @param {string} subject
 * @param {Account} account
 */
function describe(subject, { key, found_in, certain, erasure, held, rows }) {
  const counts = Object.values(rows);
  const how = certain ? "This very e-mail is in" : "The value, or one like it, is in";
  return html`${personOf({ subject, key })}
  ${found_in ? html`<span class="hint">${how} ${code(found_in)}.</span>` : nothing}
  ${counts.length && !counts.some(Boolean) ? html`<span class="hint">No row with this key was found. Is it the right one?</span>` : nothing}
  ${held ? html`<span class="hint">It is under a <a href="#/erasures/holds">legal hold</a>, so nothing is deleted until that ends.</span>` : nothing}
  ${erasure ? html`<span class="hint">It already has the erasure <a href=${erasureHref(erasure)}>${erasure}</a>.</span>` : nothing}`;
}

/** @param {LookUp} found */
function whoItIs(found) {
  const { subject, accounts, earlier } = found;
  if (!accounts.length) {
    const erased = earlier.map(
      (each) =>
        html`<p><a href=${erasureHref(each.id)}>${personOf(each)}</a> ${erasureState(each)}</p>`,
    );
    return earlier.length
      ? notice("warning", "No account fits, but this person already has an erasure.", erased)
      : notice("info", "No account fits.", "Check the spelling, or go on with them as a guest.");
  }
  return html`<fieldset>
    <legend>${found.choice ? "The person is" : "Choose whose request this is"}</legend>
    ${accounts.map((account) => option(found, account, describe(subject, account)))}
    ${accounts[0].found_in ? option(found, "guest", "Somebody else, with no account") : nothing}
  </fieldset>`;
}

/** @param {Place} place */
const effect = ({ target: { action, clear, keep } }) =>
  html`${action === "delete" ? "Deleted" : html`Emptied: ${chips(clear, 6)}`}
  ${keep.length ? html`<span class="hint">Retained: ${chips(keep, 6)}</span>` : nothing}`;

/** @param {Place} place */
const doneBy = ({ asked_of, owner }) =>
  asked_of.length
    ? `A task for ${asked_of.join(", ")}`
    : `${owner ? `Owned by ${owner}` : "No owner"}; nobody gets a task`;

/**
 * @param {Place[]} places
 * @param {Account} account
 */
function placesCard(places, { rows }) {
  /** @param {Place} place */
  const name = ({ target }) => {
    const counted = rows[`${target.table}.${target.column}`];
    const uncounted =
      target.clear.length && !target.column
        ? "Any row with a copy of the person's data"
        : "Rows not counted";
    const count = counted === undefined ? uncounted : plural(counted, "row");
    return html`<span class="name long">${target.table}</span
      ><span class="hint">${count}${target.column ? `, by ${target.column}` : ""}</span>`;
  };
  /** @param {Place} place */
  const plan = (place) => html`${effect(place)}<span class="hint">${doneBy(place)}</span>`;
  const columns = [
    ["Place", name],
    ["To be", plan],
  ];
  return card(
    "What would be erased",
    html`${table(columns, places)}
      <p class="body muted">Afterwards every other place is searched for the person too.</p>`,
  );
}

/** @param {LookUp} found */
function result(found) {
  const { subject, choice, places } = found;
  const account = choice === "guest" ? null : choice;
  return html`${card(
    "Result",
    html`<div class="body">${whoItIs(found)}</div>
      <footer class="actions">
        ${account ? action("Place legal hold", () => askToHold({ subject, account: account.account })) : nothing}
        ${choice ? action("Open erasure", () => askToOpen(found, choice), "primary") : nothing}
      </footer>`,
  )}
  ${account ? placesCard(places, account) : nothing}`;
}

/** @param {import("../forms.js").Subject[]} subjects */
const view = (subjects) =>
  html`${heading({ parent: "erasures", title: "New request", text: "Find the person, and then open an erasure or place a legal hold. Looking changes nothing.", actions: nothing })}
  ${
    subjects.length
      ? html`<div class="columns form">
          ${card("Who is it about?", form(subjects))}
          <div class="stack" aria-live="polite">${reply.value ? result(reply.value) : nothing}</div>
        </div>`
      : html`<section class="card">${noSubject()}</section>`
  }`;

export default { path: "erasures/new", title: "New request", load: () => all("subjects"), view };
