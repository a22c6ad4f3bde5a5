// The forecast view: asks the server whenever the question changes, and shows only the newest answer.

import { startAccount } from "./account.js";
import { call, turns } from "./api.js";
import { startCommit } from "./commit.js";
import { byId, fill, html } from "./dom.js";
import { startEvidence } from "./evidence.js";
import { count, sentence } from "./format.js";
import { showIntervals } from "./intervals.js";
import { WORDINGS, experiments, fault, startQuestion } from "./question.js";

const nextTurn = turns();
/** The experiments whose answers are on show. */
let shown = null;
let waiting = false;

const isCurrent = () => JSON.stringify(shown) === JSON.stringify(experiments());

function showState(news = "") {
  const stale = Boolean(shown) && !isCurrent();
  const status = byId("status");
  const text = waiting ? "Forecasting…" : stale ? "The question has changed. Press Forecast to update." : news;
  if (status.textContent !== text) status.textContent = text;
  status.className = waiting ? "waiting" : stale ? "stale" : "current";
  byId("answer").classList.toggle("stale", stale);
  byId("answer").setAttribute("aria-busy", waiting);
}

/** A call for each wording, so that each has its own warnings. */
async function answerTo(experiment, signal) {
  const { name, description, models, overrides, known, pilot } = experiment;
  const informed = Object.keys({ ...known, ...pilot }).length > 0;
  // Without the scores in hand, a change to the task is the same as a correction.
  const plain = Object.fromEntries(Object.entries(overrides).map(([key, value]) => [key.replace(/^new_/, ""), value]));
  const [result, before] = await Promise.all([
    call("plans", { body: { experiments: [experiment] }, signal }),
    informed ? call("forecasts", { body: { description, models, overrides: plain }, signal }) : null,
  ]);
  const warnings = result.warnings.map((text) => (text.startsWith(`${name}: `) ? text.slice(name.length + 2) : text));
  return { experiment, plan: result.experiments[0], warnings, before: before?.forecasts };
}

function showWarnings(answers) {
  const item = (text) => {
    const whose = answers.filter(({ warnings }) => warnings.includes(text));
    const prefix = whose.length < answers.length && `Wording ${whose[0].experiment.name}: `;
    return html("li", {}, prefix, sentence(text));
  };
  fill(byId("warnings"), [...new Set(answers.flatMap(({ warnings }) => warnings))].map(item));
}

function show(answers) {
  shown = answers.map(({ experiment }) => experiment);
  byId("welcome").hidden = true;
  byId("answer").hidden = false;
  byId("answer").classList.toggle("comparing", answers.length > 1);
  showWarnings(answers);
  showIntervals(answers);
  showEvidence(shown[0].models);
  accounts.forEach((showAccount, place) => showAccount(answers[place]?.plan));
  ["committed", "commit-error"].forEach((id) => fill(byId(id)));
}

/** Resolves to the failure, if there was one. A question that a newer one overtakes ends without a trace. */
async function update() {
  const signal = nextTurn();
  waiting = true;
  fill(byId("question-error"));
  for (const field of byId("question").elements) field.removeAttribute("aria-invalid");
  showState();
  try {
    const asked = experiments();
    if (!asked[0].models.length) {
      const usual = await call("forecasts", { body: { description: asked[0].description }, signal });
      signal.throwIfAborted();
      if (!experiments()[0].models.length) question.setModels(usual.forecasts.map(({ model }) => model));
    }
    const answers = await Promise.all(experiments().map((experiment) => answerTo(experiment, signal)));
    signal.throwIfAborted();
    waiting = false;
    show(answers);
    const advised = answers.map(({ plan }) => plan.advice).join(", ");
    showState(`Forecast for ${count(shown[0].models.length, "model")} is ready. Advice: ${advised}.`);
  } catch (failure) {
    if (signal.aborted) return;
    waiting = false;
    showState();
    return failure;
  }
}

async function ask() {
  const failure = fault() ? { message: fault()[1] } : await update();
  if (failure) fill(byId("question-error"), failure.message);
}

/** Once there is a forecast, a change of settings updates it. Removing the last model doesn't bring back the usual. */
function changed() {
  if ((shown || waiting) && experiments()[0].models.length && !fault()) return ask();
  showState();
}

/** Set `key` in one of the question's maps. If that gets no forecast, take it back and resolve to the reason. */
async function attempt(map, key, value) {
  if (fault()) return fault()[1];
  const earlier = map.get(key);
  map.set(key, value);
  const failure = await update();
  if (!failure) return;
  if (earlier === undefined) map.delete(key);
  else map.set(key, earlier);
  showState();
  return failure.message;
}

async function tryOut(place, overrides) {
  question.compareWith(place, overrides);
  await ask();
  byId("intervals-title").focus();
}

const question = startQuestion({ ask, changed, edited: () => showState() });
const showEvidence = startEvidence({ changed, attempt });
const accounts = WORDINGS.map((_, place) => startAccount(place, { changed, attempt, tryOut }));
startCommit(() => (isCurrent() ? shown : null));
