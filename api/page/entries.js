// The ledger's entries as a table, newest first.

import { byId, fill, html, unseen } from "./dom.js";
import { count, fixed, interval, listed, whole } from "./format.js";
import { held } from "./scatter.js";
import { axis, bar, mark, track } from "./track.js";

const PAGE = 25;

function outcome(entry) {
  if (entry.measured === null) return "open";
  if (entry.rerun) return "rerun";
  return held(entry) ? "held" : "missed";
}

/** A sweep spells out its defaults, which tell nothing apart. */
const shortSetup = (setup) => setup.replace("; persona=none", "").replace("; strategy=single", "");

function result(entry, state, settle) {
  if (state !== "open") return [html("b", {}, fixed(entry.measured, 1)), html("small", { class: state }, state)];
  // A sweep, a pilot or the stream settles its own forecasts.
  if (entry.kind !== "plan") return html("small", {}, "awaits its run");
  const label = `Settle ${entry.name}, ${entry.model}`;
  return html("button", { type: "button", "aria-label": label, onclick: () => settle(entry) }, "Settle");
}

function row(entry, settle) {
  const state = outcome(entry);
  const facts = listed(entry.model, shortSetup(entry.setup), entry.made?.slice(0, 10));
  return html(
    "tr",
    { tabindex: -1, "data-id": entry.id },
    html("th", { scope: "row" }, entry.name, html("small", {}, facts)),
    html("td", { class: "plot" }, track(bar(entry), state !== "open" && mark(`measured ${state}`, entry.measured))),
    html("td", { class: "score" }, html("b", {}, fixed(entry.score)), html("small", {}, interval(entry))),
    html("td", { class: "result" }, result(entry, state, settle)),
  );
}

/** Returns the function that lists entries. `settle(entry)` asks for an open entry's result. */
export function startEntries(settle) {
  const [search, which, table, more] = ["search", "which", "entries", "more"].map(byId);
  let [all, limit] = [[], PAGE];

  function show() {
    const words = search.value.toLowerCase().split(/\s+/);
    const matches = (entry) => {
      const text = [entry.name, entry.model, entry.setup, entry.kind].join(" ").toLowerCase();
      return words.every((word) => text.includes(word)) && ["", outcome(entry)].includes(which.value);
    };
    const found = all.filter(matches);
    const column = (kind, ...content) => html("th", { scope: "col", class: kind }, content);
    const header = [
      column("model", "Task and model"),
      column("plot", unseen("Chart"), axis()),
      column("score", "Forecast"),
      column("result", "Measured"),
    ];
    const rows = found.slice(0, limit).map((entry) => row(entry, settle));
    fill(table, html("thead", {}, html("tr", {}, header)), html("tbody", {}, rows));
    table.hidden = !found.length;
    more.hidden = found.length <= limit;
    const part = `${whole(rows.length)} of ${count(found.length, "forecast")}, newest first. The upright stroke is the measured score.`;
    fill(byId("listed"), found.length ? part : "No entry matches.");
  }

  for (const filter of [search, which]) {
    filter.addEventListener("input", () => {
      limit = PAGE;
      show();
    });
  }
  more.addEventListener("click", () => {
    limit += PAGE;
    show();
    table.tBodies[0].rows[limit - PAGE].focus();
  });
  return (entries) => {
    all = entries.toReversed();
    show();
  };
}
