// The table of forecasts, with every interval drawn on one axis.

import { byId, column, fill, html, unseen } from "../common/dom.js";
import { exact, fixed, interval, sentence, signed } from "../common/format.js";
import { axis, bar, key, mark, range, track } from "../common/track.js";

const BASES = {
  measured: "This model's own score on the task.",
  benchmark: "Other models' scores on this benchmark.",
  evidence: "Your known scores and pilots.",
  like: "The scores on a benchmark that the task is like.",
  description: "The description alone.",
};

/** The forecasts that were last drawn, from which the bars move to their new places. */
let drawn = new Map();

const rowKey = (design, forecast) => `${design.name} ${forecast.model}`;
const isExact = ({ low, high }) => low === high;

/** The server has accepted the score, so it is a number, perhaps with a decimal comma or a percent sign. */
function toPass({ goal }) {
  return goal?.kind === "pass" ? parseFloat(goal.score.normalize("NFKC").replace(",", ".")) : null;
}

/** A name that was resolved to another is shown with it, so that a wrong match can be seen. */
function modelName({ model, resolved }) {
  if (!resolved) return [model, html("small", {}, "not in the catalogue")];
  return [model, resolved.toLowerCase() !== model.toLowerCase() && html("small", {}, `read as ${resolved}`)];
}

function row({ designs, asked }, design, place) {
  const forecast = design.forecasts[place];
  const before = design.before?.[place];
  const isFirst = design === designs[0];
  const isMeasured = forecast.basis === "measured";
  const passMark = toPass(asked[0]);
  const marks = [
    design.read_as.chance > 0 && mark("guess", design.read_as.chance),
    passMark !== null && mark("pass", passMark),
    before && range("before", before),
    bar(forecast, drawn.get(rowKey(design, forecast))),
  ];
  const letter = designs.length > 1 && html("b", { class: "letter" }, design.name, " ");
  const score = html("b", {}, isMeasured ? exact(forecast.score) : fixed(forecast.score));
  const shift = !isFirst && html("small", {}, signed(forecast.score - designs[0].forecasts[place].score));
  const ends = html("span", {}, isMeasured && isExact(forecast) ? "–" : interval(forecast));
  return html(
    "tr",
    { class: `wording-${design.name.toLowerCase()}` },
    isFirst && html("th", { scope: "rowgroup", rowspan: designs.length }, modelName(forecast)),
    html("td", { class: "basis" }, letter, html("span", { class: `on-${forecast.basis}` }, forecast.basis)),
    html("td", { class: "plot" }, track(marks)),
    html("td", { class: "score" }, score, shift),
    html("td", { class: "range" }, ends, before && html("small", {}, `was ${interval(before)}`)),
    html("td", { class: "confidence" }, isMeasured && isExact(forecast) ? "–" : fixed(forecast.confidence, 2)),
  );
}

function reportsOf({ model, reports }) {
  const scores = reports.map(({ score }) => score);
  const sources = [...new Set(reports.map(({ source }) => source))].join(", ");
  if (scores.length === 1) return `${model} was measured at ${exact(scores[0])} (${sources}).`;
  const spread = `from ${exact(Math.min(...scores))} to ${exact(Math.max(...scores))}`;
  return `${model} has ${scores.length} reports, ${spread} (${sources}).`;
}

function notesOn({ name, informed_by: source, forecasts, worth_running: worthRunning }) {
  return [
    source && `${name} has no results of its own. It starts from those on ${source}, and moves with any change.`,
    forecasts.filter(({ reports }) => reports.length).map(reportsOf),
    forecasts.filter(({ cannot }) => cannot).map(({ cannot }) => sentence(cannot)),
    worthRunning.length > 0 && `To place your model better, run it next on ${worthRunning.join(", ")}.`,
  ];
}

function legend({ designs, asked }, bases) {
  return [
    key("dot", "Forecast"),
    key("bar", "80% interval"),
    bases.has("measured") && key("measured", "Measured"),
    designs.some(({ before }) => before) && key("before", "Before your results"),
    designs.some(({ read_as: readAs }) => readAs.chance) && key("guess", "Guessing"),
    toPass(asked[0]) !== null && key("pass", "Score to pass"),
    designs.some(({ read_as: readAs }) => readAs.lower_is_better) && html("li", {}, html("b", {}, "Lower is better")),
  ];
}

export function showIntervals(answer) {
  const { designs } = answer;
  const header = html(
    "tr",
    {},
    column("model", "Model"),
    column("basis", "Basis"),
    column("plot", unseen("Chart"), axis()),
    column("score", "Score"),
    column("range", "80% interval"),
    column("confidence", "Confidence"),
  );
  const groupOf = (place) => html("tbody", {}, designs.map((design) => row(answer, design, place)));
  const bases = new Set(designs.flatMap(({ forecasts }) => forecasts.map(({ basis }) => basis)));
  const notes = new Set(designs.map(notesOn).flat(Infinity).filter(Boolean));
  fill(byId("intervals"), html("thead", {}, header), [...designs[0].forecasts.keys()].map(groupOf));
  fill(byId("legend"), legend(answer, bases));
  fill(byId("bases"), [...bases].map((basis) => [html("b", {}, `${basis}: `), `${BASES[basis] ?? ""} `]));
  fill(byId("notes"), [...notes].map((note) => html("li", {}, note)));
  drawn = new Map(designs.flatMap((design) => design.forecasts.map((one) => [rowKey(design, one), one])));
}
