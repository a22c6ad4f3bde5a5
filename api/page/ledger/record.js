// The track record: its figures, each kind of forecast beside a constant, and the chart.

import { byId, figure, fill, hint, html, setOptions, setValue } from "../common/dom.js";
import { capital, count, fixed, percent, whole } from "../common/format.js";
import { current, update, watch } from "../state/store.js";
import { KINDS } from "./outcomes.js";
import { scatter } from "./scatter.js";

const FEW_RESULTS = 30;

const orDash = (value, format) => (value === null ? "–" : format(value));
const points = (value) => fixed(value, 1);

function figuresOf({ settled, open, reruns, mae, constant_mae: constant, coverage, pearson }) {
  const counts = [
    `${whole(open)} still open.`,
    reruns > 0 && ` Left out: ${count(reruns, "rerun")}, forecast when most of the result was already stored.`,
    settled < FEW_RESULTS && " Too few are settled for these figures to say much.",
  ];
  const errors = [
    "Points between forecast and measured score.",
    constant !== null && ` The best constant is off by ${points(constant)}.`,
  ];
  const correlation = orDash(pearson, (value) => fixed(value, 2).replace("-", "−"));
  return [
    figure("Settled", whole(settled), counts),
    figure("Mean error", orDash(mae, points), errors),
    figure("Intervals held", orDash(coverage, percent), "About 80% should. Fewer means overconfidence."),
    figure("Correlation", correlation, "Pearson's, of forecast with measured."),
  ];
}

function kindCard(name, kind, largest) {
  const errors = [
    ["Forecasts", kind.mae, "forecasts"],
    ["A constant", kind.constant_mae, "constant"],
    ["Noise alone", kind.noise_mae, "noise"],
  ];
  const row = ([label, error, look]) => {
    const size = html("span", { class: "size", "aria-hidden": "true" }, html("span", { "--share": error / largest }));
    return html("li", { class: look }, html("span", {}, label), size, html("b", {}, points(error)));
  };
  const withNoise = ![null, kind.coverage].includes(kind.coverage_with_noise);
  return html(
    "li",
    {},
    html("h3", {}, capital(name)),
    html("ul", { class: "errors", "aria-label": "Mean errors" }, errors.filter(([, error]) => error !== null).map(row)),
    hint(
      `${whole(kind.settled)} settled, ${whole(kind.open)} open.`,
      kind.coverage !== null && ` Intervals held: ${percent(kind.coverage)}`,
      withNoise && `, or ${percent(kind.coverage_with_noise)} given the noise`,
      kind.coverage !== null && ".",
    ),
  );
}

function show(record, chosen) {
  if (!record) return;
  const kinds = Object.entries(record.kinds);
  const largest = Math.max(1, ...kinds.flatMap(([, kind]) => [kind.mae, kind.constant_mae, kind.noise_mae]));
  const entries = record.entries.filter(({ kind }) => !chosen || kind === KINDS[chosen]);
  const settled = entries.filter(({ measured, rerun }) => measured !== null && !rerun);
  const isCut = record.settled + record.reruns + record.open > record.entries.length;
  const cut = `The figures cover every entry; the chart and the list, the newest ${whole(record.entries.length)}.`;
  setOptions(byId("kind"), [["", "All kinds"], ...kinds.map(([name]) => [name, capital(name)])]);
  setValue(byId("kind"), chosen);
  fill(byId("cut"), isCut && cut);
  fill(byId("figures"), figuresOf(record.kinds[chosen] ?? record));
  fill(byId("scatter"), settled.length ? scatter(settled) : hint("Settle a forecast below to start the chart."));
  fill(byId("kinds"), kinds.map(([name, kind]) => kindCard(name, kind, largest)));
}

export function startRecord() {
  const kind = byId("kind");
  kind.addEventListener("change", () => update({ filters: { ...current().filters, kind: kind.value, pages: 1 } }));
  watch(({ ledger, filters }) => [ledger.result, filters.kind], show);
}
