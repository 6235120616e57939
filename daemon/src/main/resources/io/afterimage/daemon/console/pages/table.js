import { all, ApiError } from "../api.js";
import { activity } from "../charts.js";
import { ago, compact, exact, plural } from "../format.js";
import { icon } from "../icons.js";
import { html, nothing } from "../lit-html.js";
import { withOwnershipNotice } from "../ownership.js";
import { badge, card, chips, code, heading, muted, table } from "../parts.js";
import { href } from "../place.js";
import { ACTIVE, bySeverity, EVIDENCE, findingList, standing, writerName } from "../terms.js";

const SHADES = 4;

async function load({ params: { name } }) {
  const [found, findings] = await Promise.all([
    all("writers", { table: name }),
    bySeverity({ table: name, state: ACTIVE }, ["critical", "warning"], 3),
  ]);
  const writers = found.filter((each) => each.table === name);
  if (!writers.length) throw new ApiError(404, `No write to ${name} has been seen.`);
  const isOwner = (each) => each.writer !== null && each.writer === each.owner;
  return { writers: writers.sort((one, other) => isOwner(other) - isOwner(one)), findings };
}

function cell(writer, column, most) {
  if (!column) return html`<td class="unwritten"><span aria-label="Not written">·</span></td>`;
  const { tone, text } = standing(
    { writer: writer.writer, registered: column.registered },
    writer.owner,
  );
  const wrong = tone === "critical" || tone === "warning";
  const shade = Math.ceil((SHADES * Math.log1p(column.writes)) / Math.log1p(most));
  return html`<td
    class=${wrong ? tone : `shade-${shade}`}
    title="${text}. ${plural(column.writes, "write")}, last on ${exact(column.last_seen)}"
  >
    ${wrong ? html`<span role="img" aria-label=${text}>${icon(tone)}</span>` : nothing}${compact(column.writes)}
  </td>`;
}

/** Columns run down the page, since a table has many more of them than writers. */
function grid(writers) {
  const cells = writers.map(
    (writer) => new Map(writer.columns.map((column) => [column.name, column])),
  );
  const written = writers.flatMap((writer) => writer.columns);
  const names = [...new Set(written.map((column) => column.name))];
  if (!names.length)
    return html`<p class="body muted">
      No column has been written; a delete counts against the whole table.
    </p>`;
  const most = written.reduce((soFar, column) => Math.max(soFar, column.writes), 1);
  return html`<div class="scroll tall" tabindex="0">
      <table class="grid">
        <thead>
          <tr>
            <th scope="col">Column</th>
            ${writers.map((writer) => html`<th scope="col">${code(writerName(writer))}</th>`)}
          </tr>
        </thead>
        <tbody>
          ${names.map(
            (name) =>
              html`<tr>
                <th scope="row">${code(name)}</th>
                ${writers.map((writer, index) => cell(writer, cells[index].get(name), most))}
              </tr>`,
          )}
        </tbody>
      </table>
    </div>
    <div class="legend">
      ${muted("Rows written; stronger is more")}
      <span class="critical">${icon("critical")}Not registered</span>
      ${writers.some((each) => each.writer === null) ? html`<span class="warning">${icon("warning")}Unattributed</span>` : nothing}
    </div>`;
}

const operations = (writer) =>
  ["insert", "update", "delete", "truncate"]
    .filter((operation) => writer[`${operation}s`])
    .map((operation) => html`<div>${plural(writer[`${operation}s`], operation)}</div>`);

function client({ name, addresses, registered, checked }) {
  const label = name ?? "Not seen";
  return html`<div>
    ${registered ? code(label) : html`${code(label)} ${badge("critical", "Not listed")}`}
    ${checked ? "" : badge("warning", "Not checked")}
    <span class="hint">${addresses.join(", ")}</span>
  </div>`;
}

function writerCell(each) {
  const { tone, text } = standing(each, each.owner);
  return html`<a class="name" href=${href("registry", { search: each.writer })}
      >${writerName(each)}</a
    >
    ${badge(tone, text)}
    ${each.candidates.length ? html`<span class="hint">One of ${each.candidates.join(", ")}</span>` : nothing}`;
}

const logins = (each) =>
  html`${chips(each.logins, 3)}
    <span class="hint" title=${EVIDENCE[each.evidence]}>Evidence: ${each.evidence}</span>`;

const WRITER_COLUMNS = [
  ["Writer", writerCell, "breakable"],
  ["Writes", operations, "number"],
  ["Logins", logins],
  ["Clients", (each) => each.clients.map(client), "breakable"],
  [
    "Last write",
    (each) => html`${ago(each.last_seen)}<span class="hint">First: ${ago(each.first_seen)}</span>`,
    "number",
  ],
];

function view({ writers, findings }, { params: { name } }) {
  const { dataset, owner } = writers[0];
  const series = writers.map((each) => ({ ...each, name: writerName(each) }));
  return html`${heading({
      parent: "registry",
      title: code(name),
      actions: html`<a class="button" href=${href("findings", { table: name })}
        >Findings for this table</a
      >`,
      text: dataset
        ? html`<span>In dataset ${code(dataset)}, which ${code(owner)} owns.</span>`
        : "In no dataset, so nobody owns it and no write to it is judged.",
    })}
    ${findings.length ? card("Needs attention", findingList(findings.flatMap((group) => group.items))) : nothing}
    <div class="columns ${writers.length > 4 ? "single" : "even"}">
      ${card("Writers by column", grid(writers))} ${activity(series)}
    </div>
    ${card("Writers", table(WRITER_COLUMNS, writers))}`;
}

export default withOwnershipNotice({ path: "registry/:name", title: "Table", load, view });
