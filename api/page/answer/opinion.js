// A second opinion from the server's language model. It costs calls, so it is asked for only by a press of the button.

import { byId, fill, hint, html } from "../common/dom.js";
import { fixed, interval, sentence } from "../common/format.js";
import { call } from "../common/server.js";
import { forecastRequestOf } from "../state/question.js";
import { current, watch } from "../state/store.js";
import { task } from "../state/tasks.js";

const opinion = task("opinion");

function opinionsOn({ asked }, signal) {
  return Promise.all(
    asked.map(async (design) => {
      const body = { ...forecastRequestOf(design), forecaster: "llm" };
      const { llm, warnings } = await call("forecasts", { body, signal });
      return { prefix: asked.length > 1 ? `${design.name}: ` : "", forecasts: llm.forecasts, warnings };
    }),
  );
}

function opinionRow(forecast, prefix) {
  if (forecast.fallback) {
    return html("li", {}, html("div", {}, prefix, forecast.model, hint(`No usable answer (${forecast.fallback}).`)));
  }
  const texts = forecast.reasoning.map(({ text }) => html("p", { class: "written" }, text));
  const reasoning = html("details", {}, html("summary", {}, "Its reasoning"), texts);
  const figures = html("b", {}, `${fixed(forecast.score)} (${interval(forecast)})`);
  return html("li", {}, html("div", {}, prefix, forecast.model, reasoning), figures);
}

function show({ waiting, result, failure }) {
  const opinions = result ?? [];
  const warnings = new Set(opinions.flatMap((one) => one.warnings));
  byId("ask-llm").setAttribute("aria-disabled", waiting);
  fill(byId("opinion-status"), waiting && "Asking the language model…");
  fill(byId("opinion-error"), failure);
  fill(byId("opinions"), opinions.map(({ forecasts, prefix }) => forecasts.map((one) => opinionRow(one, prefix))));
  fill(byId("opinion-warnings"), [...warnings].map((warning) => html("li", {}, sentence(warning))));
}

export function startOpinion() {
  byId("ask-llm").addEventListener("click", () => {
    if (!current().opinion.waiting) opinion.run((signal) => opinionsOn(current().answer, signal));
  });
  watch(
    ({ capabilities }) => [capabilities.result?.llm],
    (hasLlm) => {
      byId("opinion").hidden = !hasLlm;
    },
  );
  watch(({ answer }) => [answer], opinion.reset);
  watch((state) => [state.opinion], show);
}
