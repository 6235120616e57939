import { all } from "../api.js";
import { ago, bytes, duration, number, percent } from "../format.js";
import { html, nothing } from "../lit-html.js";
import { badge, card, code, facts, heading, muted, notice, table } from "../parts.js";
import { findingHref, href } from "../place.js";
import { engine, sourceState } from "../terms.js";

const GAPS_SHOWN = 20;

const GAP_COLUMNS = [
  [
    "Gap",
    (gap) =>
      html`<a href=${findingHref(gap.finding)}>${gap.detail}</a
        >${gap.to ? nothing : html`<span class="hint">${gap.fix}</span>`}`,
  ],
  ["Table", (gap) => (gap.table ? code(gap.table) : muted("Any")), "wide"],
  ["Began", (gap) => ago(gap.from), "number wide"],
  ["Ended", (gap) => (gap.to ? ago(gap.to) : badge("warning", "Ongoing")), "number"],
];

function sourceCard(source) {
  const figures = facts({
    Behind: source.state === "streaming" ? duration(source.lag_seconds) : muted("Unknown"),
    "Retained log": bytes(source.retained_bytes),
    "Rows since the start": number(source.writes),
    "Writes named": source.writes ? percent(source.named_writes, source.writes) : muted("None yet"),
    "Log position": source.position ? code(source.position) : muted("None yet"),
    "Read by": source.read_by ? code(source.read_by) : muted("No daemon"),
  });
  return card(
    html`${source.name} ${muted(engine(source))}`,
    html`${source.problem ? html`<div class="body">${notice("critical", source.problem)}</div>` : nothing}
      <div class="figures">${figures}</div>
      ${
        source.blind_spots.length
          ? html`<div class="body">
              <h3>Blind spots</h3>
              <ul>
                ${source.blind_spots.map((spot) => html`<li>${spot}</li>`)}
              </ul>
            </div>`
          : nothing
      }
      ${source.gaps.length ? table(GAP_COLUMNS, source.gaps.slice(0, GAPS_SHOWN)) : nothing}
      ${source.gaps.length > GAPS_SHOWN ? html`<footer><a href=${href("findings", { kind: "coverage_gap", state: "all" })}>All gaps</a></footer>` : nothing}`,
    sourceState(source),
  );
}

const view = (sources) =>
  html`${heading({ title: "Sources", text: "The databases whose logs are read, and what could not be seen in them." })}
  ${sources.map(sourceCard)}`;

export default {
  path: "sources",
  title: "Sources",
  icon: "database",
  load: () => all("sources"),
  view,
};
