// @ts-check
import { get } from "../api.js";
import { plural, words } from "../format.js";
import { Reply } from "../forms.js";
import { html, nothing } from "../lit-html.js";
import { badge, card, empty, heading, notice, pager, snippet } from "../parts.js";

/**
 * @typedef {object} Question
 * @property {string} question
 * @property {string} evidence
 * @property {boolean} bears_on_verdict
 * @property {{answer: string, meaning: string, lines: string}[]} answers
 */

/** @typedef {{questions: Question[], empty_columns: Question[], not_read: string[]}} Review */

const PAGE = 50;

/**
 * A review samples every table, so it is made once for each visit, and not every few seconds.
 * @type {Reply<Review>}
 */
const reply = new Reply();

const read = () => reply.await(() => get("review"));

async function load() {
  if (!reply.value && !reply.problem && !reply.busy) read();
}

/** @param {Question} one */
const question = ({ question, evidence, bears_on_verdict, answers }) =>
  card(
    question,
    html`<p class="body">What Afterimage saw: ${evidence}.</p>
      <details>
        <summary>The answers, as lines for the ownership file</summary>
        <div class="stack answers">
          ${answers.map(({ answer, meaning, lines }) => snippet(`${words(answer)}: ${meaning}`, lines))}
        </div>
      </details>`,
    bears_on_verdict ? badge("warning", "Can hold up an erasure") : nothing,
  );

/**
 * @param {Review} review
 * @param {number} skipped
 */
function questions({ questions, empty_columns, not_read }, skipped) {
  const next = skipped + PAGE < questions.length ? String(skipped + PAGE) : null;
  const later = `${plural(empty_columns.length, "column")} with no values yet may raise one later.`;
  return html`${not_read.map((why) => notice("warning", "Not looked at:", why))}
    ${
      questions.length
        ? html`<p class="muted">
            ${plural(questions.length, "question is", "questions are")} open.
          </p>`
        : html`<section class="card">
            ${empty("good", "No question is open", empty_columns.length ? later : "")}
          </section>`
    }
    <div class="stack questions">${questions.slice(skipped, skipped + PAGE).map(question)}</div>
    ${pager({ next })}`;
}

/**
 * @param {unknown} _
 * @param {{query: {after?: string}}} place
 */
const view = (_, { query }) =>
  html`${heading({ parent: "erasures", title: "Open questions", text: "What Afterimage could not decide about where people are. A key is the id of a person's account. Choose the answer, and give its lines to whoever keeps the ownership file.", actions: html`<button @click=${read}>Look again</button>` })}
  ${reply.status("Sampling the tables…")}
  ${reply.value ? questions(reply.value, Number(query.after) || 0) : nothing}`;

export default { path: "erasures/review", title: "Open questions", load, view };
