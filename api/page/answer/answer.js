// The answer as a whole: whether it is current, its warnings, and its parts.

import { byId, fill, html } from "../common/dom.js";
import { count, sentence } from "../common/format.js";
import { callOnce } from "../common/server.js";
import { isAnswered } from "../state/asking.js";
import { LETTERS } from "../state/question.js";
import { current, watch } from "../state/store.js";
import { task } from "../state/tasks.js";
import { startAccount } from "./account.js";
import { startCatalogue } from "./catalogue.js";
import { startEvidence } from "./evidence.js";
import { showIntervals } from "./intervals.js";
import { startOpinion } from "./opinion.js";

const capabilities = task("capabilities");

function news({ designs }) {
  const advice = designs.map((design) => design.advice).join(", ");
  return `Forecast for ${count(designs[0].forecasts.length, "model")} is ready. Advice: ${advice}.`;
}

function showStatus(answer, waiting, isCurrent) {
  const isStale = answer !== null && !isCurrent;
  const status = byId("status");
  if (waiting) {
    status.className = "waiting";
    fill(status, "Forecasting…");
  } else if (isStale) {
    status.className = "stale";
    fill(status, "The question has changed. Press Forecast to update.");
  } else {
    status.className = "current";
    fill(status, answer && news(answer));
  }
  byId("answer").classList.toggle("stale", isStale);
  byId("answer").setAttribute("aria-busy", waiting);
}

function warningsOf(designs) {
  const texts = new Set(designs.flatMap(({ warnings }) => warnings));
  return [...texts].map((text) => {
    const whose = designs.filter(({ warnings }) => warnings.includes(text));
    return html("li", {}, whose.length < designs.length && `Design ${whose[0].name}: `, sentence(text));
  });
}

function showAnswer(answer) {
  byId("welcome").hidden = answer !== null;
  byId("answer").hidden = answer === null;
  if (!answer) return;
  byId("answer").classList.toggle("comparing", answer.designs.length > 1);
  fill(byId("warnings"), warningsOf(answer.designs));
  showIntervals(answer);
  // They are asked for only now, so that a server with a token doesn't greet the user with a dialog.
  if (!current().capabilities.result) capabilities.run(() => callOnce("capabilities"));
}

export function startAnswer() {
  watch((state) => [state.answer], showAnswer);
  [...LETTERS.keys()].forEach(startAccount);
  startEvidence();
  startCatalogue();
  startOpinion();
  watch((state) => [state.answer, state.waiting || state.attempts > 0, isAnswered(state)], showStatus);
}
