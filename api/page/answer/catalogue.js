// Every model of the catalogue on this task, against the score that the user wants: the picture for `precog choose`.

import { byId, complain, fill, hint, html, onSubmit, setValue, withdraw } from "../common/dom.js";
import { chance, count, fixed, interval, listed, money, sentence } from "../common/format.js";
import { call, callOnce } from "../common/server.js";
import { step } from "../state/history.js";
import { forecastRequestOf } from "../state/question.js";
import { current, watch } from "../state/store.js";
import { task } from "../state/tasks.js";
import { catalogueChart } from "./catalogue_chart.js";

const MOST_LISTED = 5;
const catalogue = task("catalogue");

async function choiceOn(answer, letter, reach, signal) {
  const place = Math.max(0, answer.asked.findIndex(({ name }) => name === letter));
  const { models, ...asked } = forecastRequestOf(answer.asked[place]);
  // Without any models the server takes the whole catalogue, but a model that is placed by its scores must be named.
  const hasOwnModel = Object.keys(asked.scored).length > 0;
  const body = { ...asked, reach, models: hasOwnModel ? [...models, "all"] : null };
  const { items } = answer.asked[place];
  if (items) body.items = Number(items);
  const [choice, listing] = await Promise.all([call("choices", { body, signal }), callOnce("models?limit=10000")]);
  const releases = new Map(listing.models.map(({ name, released }) => [name, released]));
  const own = new Set(answer.designs[place].forecasts.map(({ model, resolved }) => resolved ?? model));
  const candidates = choice.candidates.map((candidate) => ({
    ...candidate,
    released: releases.get(candidate.resolved) ?? null,
    isLikely: candidate.chance >= choice.chance && !candidate.cannot,
    isOwn: own.has(candidate.resolved ?? candidate.model),
  }));
  return { ...choice, candidates, design: answer.designs[place] };
}

function load() {
  const { answer, question } = current();
  if (!answer || !question.reach) return catalogue.reset();
  catalogue.run((signal) => choiceOn(answer, question.charted, question.reach, signal));
}

function candidateRow(candidate) {
  const price = candidate.cost === null ? "no price" : money(candidate.cost);
  const facts = listed(`${fixed(candidate.score)} (${interval(candidate)})`, candidate.basis, price);
  return html("li", {}, html("div", {}, candidate.model, hint(facts)), html("b", {}, chance(candidate.chance)));
}

/** The chart in words and figures: the pick, the next cheapest, and the pilot that would settle the choice. */
function account({ candidates, reason, pilot, design }) {
  const likely = candidates.filter(({ isLikely }) => isLikely);
  const likeliest = candidates.filter(({ cannot }) => !cannot).sort((one, other) => other.chance - one.chance);
  const shown = (likely.length ? likely : likeliest).slice(0, MOST_LISTED);
  const rows = html("ul", { class: "rows" }, shown.map(candidateRow));
  const title = likely.length ? "The cheapest that are likely enough" : "The likeliest";
  return [
    html("p", {}, sentence(reason)),
    design.informed_by && hint(`This is ${design.name} without the results on ${design.informed_by}.`),
    html("div", {}, html("h3", {}, `${title}, with their chances`), rows),
    pilot && hint(`The most useful pilot is ${count(pilot.items, "item")} on ${pilot.model}.`),
  ];
}

function draw() {
  const { catalogue: { result, waiting, failure }, question } = current();
  const figure = byId("catalogue-chart");
  byId("catalogue-result").hidden = !result;
  byId("catalogue-result").setAttribute("aria-busy", waiting);
  fill(byId("catalogue-status"), waiting && "Forecasting every model…");
  fill(byId("catalogue-error"), failure);
  if (!result) return;
  fill(byId("catalogue-account"), account(result));
  fill(figure, figure.clientWidth > 0 && catalogueChart(result, question.axis, figure.clientWidth));
}

export function startCatalogue() {
  const reach = byId("reach");
  const changeTo = (changes) => step({ question: { ...current().question, ...changes } });

  onSubmit(byId("catalogue-form"), () => {
    const wanted = reach.value.trim();
    withdraw(byId("catalogue-error"), reach);
    if (!wanted) return complain(byId("catalogue-error"), reach, "Give the score that you want, from 0 to 100.");
    if (wanted === current().question.reach) load();
    else changeTo({ reach: wanted });
  });
  for (const name of ["axis", "charted"]) {
    byId(name).addEventListener("change", () => changeTo({ [name]: byId(name).value }));
    watch(({ question }) => [question[name]], (value) => setValue(byId(name), value));
  }
  watch(({ question }) => [question.reach], (value) => setValue(reach, value));
  watch(({ answer, question }) => [answer, question.reach, question.charted], load);
  watch((state) => [state.catalogue, state.question.axis, state.view], draw);
  addEventListener("resize", draw);
}
