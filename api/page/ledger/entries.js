// The ledger's entries as a table, newest first.

import { button, byId, column, fill, html, setValue, unseen } from "../common/dom.js";
import { count, exact, fixed, listed, localDay, whole } from "../common/format.js";
import { axis, bar, mark, track } from "../common/track.js";
import { step } from "../state/history.js";
import { current, update, watch } from "../state/store.js";
import {
  KINDS, correctionsOf, errorInWords, evidenceOf, honestInterval, outcomeOf, shortSetup, whyOpen,
} from "./outcomes.js";

const PAGE = 25;

const open = (entry) => () => step({ entryId: entry.id });

function resultOf(entry, outcome) {
  if (outcome !== "open") return [html("b", {}, exact(entry.measured)), html("small", { class: outcome }, outcome)];
  // A sweep, a pilot or the stream settles its own forecasts.
  if (entry.kind !== KINDS.plans) return html("small", {}, whyOpen(entry));
  return button("Settle", open(entry), { "aria-label": `Settle ${entry.name}, ${entry.model}` });
}

/** What tells apart the designs that share a name. */
function designOf({ kind, details, description }) {
  if (kind !== KINDS.plans) return null;
  const borrowed = details.informed_by && "informed by another design";
  const design = listed(correctionsOf(details), evidenceOf(details), borrowed, description);
  return html("small", { class: "one-line" }, design);
}

function row(entry) {
  const outcome = outcomeOf(entry);
  const isSettled = outcome !== "open";
  const name = button(entry.name, open(entry), { class: "link", "aria-label": `Open ${entry.name}, ${entry.model}` });
  const facts = listed(
    entry.model,
    shortSetup(entry.setup),
    entry.made && localDay(entry.made),
    entry.items && count(entry.items, "item"),
    isSettled && `forecast ${errorInWords(entry)}`,
  );
  return html(
    "tr",
    { "data-id": entry.id },
    html("th", { scope: "row" }, name, html("small", {}, facts), designOf(entry)),
    html("td", { class: "plot" }, track(bar(entry), isSettled && mark(`measured ${outcome}`, entry.measured))),
    html("td", { class: "score" }, html("b", {}, fixed(entry.score)), html("small", {}, honestInterval(entry))),
    html("td", { class: "result" }, resultOf(entry, outcome)),
  );
}

function matching(entries, { kind, search, outcome }) {
  const words = search.toLowerCase().split(/\s+/);
  return entries.filter((entry) => {
    const text = [entry.name, entry.model, entry.setup, entry.kind, entry.description].join(" ").toLowerCase();
    if (kind && entry.kind !== KINDS[kind]) return false;
    if (outcome && outcomeOf(entry) !== outcome) return false;
    return words.every((word) => text.includes(word));
  });
}

function show(record, filters) {
  setValue(byId("search"), filters.search);
  setValue(byId("outcome"), filters.outcome);
  const found = matching(record?.entries ?? [], filters).reverse();
  const rows = found.slice(0, filters.pages * PAGE).map(row);
  const header = [
    column("model", "Task and model"),
    column("plot", unseen("Chart"), axis()),
    column("score", "Forecast"),
    column("result", "Measured"),
  ];
  const part = `${whole(rows.length)} of ${count(found.length, "forecast")}, newest first.`;
  fill(byId("entries"), html("thead", {}, html("tr", {}, header)), html("tbody", {}, rows));
  fill(byId("listed"), found.length ? `${part} The upright stroke is the measured score.` : "No entry matches.");
  byId("entries").hidden = found.length === 0;
  byId("more").hidden = found.length === rows.length;
}

/** Moves the focus to an entry's row, or to the search if the row isn't listed. */
export function focusEntry(id) {
  const found = [...byId("entries").rows].find((one) => one.dataset.id === id);
  (found?.querySelector("button") ?? byId("search")).focus();
}

export function startEntries() {
  const filter = (changes) => update({ filters: { ...current().filters, ...changes } });
  for (const name of ["search", "outcome"]) {
    byId(name).addEventListener("input", () => filter({ [name]: byId(name).value, pages: 1 }));
  }
  byId("more").addEventListener("click", () => {
    const { pages } = current().filters;
    filter({ pages: pages + 1 });
    focusEntry(byId("entries").tBodies[0].rows[pages * PAGE].dataset.id);
  });
  watch(({ ledger, filters }) => [ledger.result, filters], show);
}
