// What a design's forecasts rest on: how it was read, what raised and lowered each score, and the precedents.

import { hint, html } from "../common/dom.js";
import { capital, fixed, listed, percent, signed } from "../common/format.js";

const NOTABLE_WEIGHT = 0.2;

function benchmarkInWords({ name, relation, weight }) {
  if (relation === "is") return `This is ${name}, so the forecasts draw on its scores.`;
  if (relation === "like") return `This is built on ${name}, so the forecasts start from its scores.`;
  return `This looks like ${name}, whose scores make up ${percent(weight)} of the forecast.`;
}

export function reading({ read_as: readAs, benchmarks }) {
  const notable = benchmarks.filter(({ weight }) => weight >= NOTABLE_WEIGHT);
  return [capital(readAs.summary), ...notable.map(benchmarkInWords)].map((line) => html("p", {}, line));
}

function reasonRow({ text, points }, largest) {
  const size = html("span", { "--share": Math.abs(points) / largest });
  return html(
    "li",
    { class: points > 0 ? "raised" : "lowered" },
    html("b", {}, signed(points)),
    html("span", { class: "size", "aria-hidden": "true" }, size),
    html("span", {}, capital(text)),
  );
}

/** The reasons of the first `modelsOpen` models are open, and the others open on request. */
export function reasons({ explanations, forecasts }, modelsOpen) {
  const largest = Math.max(...explanations.flatMap((one) => one.reasons.map(({ points }) => Math.abs(points))));
  return explanations.map(({ model, start, reasons: its }, place) =>
    html(
      "details",
      { open: place < modelsOpen },
      html("summary", {}, `${model}: ${fixed(start)} on an average task, ${fixed(forecasts[place].score)} here`),
      html("ul", { class: "effects" }, its.map((reason) => reasonRow(reason, largest))),
    ),
  );
}

function precedentRow({ name, model, score, metric, shots, source, date, address }) {
  // An imported result may carry any address, and only a web page is safe to link.
  const isWebPage = /^https?:\/\//i.test(address);
  const title = isWebPage ? html("a", { href: address, target: "_blank", rel: "noreferrer" }, name) : name;
  const facts = listed(model, metric, shots !== null && `${shots}-shot`, source, date?.slice(0, 4));
  return html("li", {}, html("div", {}, title, hint(facts)), html("b", {}, fixed(score, 1)));
}

export const precedents = (design) => [
  html("ul", { class: "rows" }, design.precedents.map(precedentRow)),
  design.departure && html("p", { class: "departure" }, design.departure),
];
