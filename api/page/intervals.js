// The table of forecasts, with every interval drawn on one axis.

import { byId, fill, html, unseen } from "./dom.js";
import { fixed, interval, signed } from "./format.js";
import { axis, bar, key, mark, range, track } from "./track.js";

let drawn = new Map();

const rowKey = (wording, forecast) => `${wording} ${forecast.model}`;
const toPass = ({ experiment }) => experiment.goal?.score ?? null;
const guessing = ({ plan }) => plan.read_as.chance;

/** A name that was resolved to another is shown with it, so that a wrong match can be seen. */
function modelName({ model, resolved }) {
  const note = !resolved ? "not in the catalogue" : resolved.toLowerCase() !== model.toLowerCase() && `read as ${resolved}`;
  return [model, note && html("small", {}, note)];
}

function row(answers, wording, place) {
  const answer = answers[wording];
  const [name, comparing] = [answer.experiment.name, answers.length > 1];
  const forecast = answer.plan.forecasts[place];
  const before = answer.before?.[place];
  const shift = forecast.score - answers[0].plan.forecasts[place].score;
  const marks = [
    guessing(answer) > 0 && mark("guess", guessing(answer)),
    toPass(answer) !== null && mark("pass", toPass(answer)),
    before && range("before", before),
    bar(forecast, drawn.get(rowKey(wording, forecast))),
  ];
  return html(
    "tr",
    { class: `wording-${name.toLowerCase()}` },
    wording === 0 && html("th", { scope: "rowgroup", rowspan: answers.length }, modelName(forecast)),
    comparing && html("th", { scope: "row", class: "letter" }, name),
    html("td", { class: "plot" }, track(marks)),
    html("td", { class: "score" }, html("b", {}, fixed(forecast.score)), wording > 0 && html("small", {}, signed(shift))),
    html("td", { class: "range" }, html("span", {}, interval(forecast)), before && html("small", {}, `was ${interval(before)}`)),
    html("td", { class: "confidence" }, fixed(forecast.confidence, 2)),
  );
}

/** Each answer has an `experiment`, its `plan`, and the forecasts from `before` the user's results, if there are any. */
export function showIntervals(answers) {
  const column = (kind, ...content) => html("th", { scope: "col", class: kind }, content);
  const header = html(
    "tr",
    {},
    column("model", "Model"),
    answers.length > 1 && column("letter", unseen("Wording")),
    column("plot", unseen("Chart"), axis()),
    column("score", "Forecast"),
    column("range", "80% interval"),
    column("confidence", "Confidence"),
  );
  const group = (_, place) => html("tbody", {}, answers.map((_, wording) => row(answers, wording, place)));
  fill(byId("intervals"), html("thead", {}, header), answers[0].plan.forecasts.map(group));
  fill(
    byId("legend"),
    key("dot", "Forecast"),
    key("bar", "80% interval"),
    answers[0].before && key("before", "Before your results"),
    answers.some(guessing) && key("guess", "Guessing"),
    toPass(answers[0]) !== null && key("pass", "Score to pass"),
    answers.some(({ plan }) => plan.read_as.lower_is_better) && html("li", {}, html("b", {}, "Lower is better")),
  );
  drawn = new Map(answers.flatMap(({ plan }, wording) => plan.forecasts.map((one) => [rowKey(wording, one), one])));
}
