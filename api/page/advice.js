// The advice on one experiment, and the figures behind it.

import { figure, hint, html } from "./dom.js";
import { capital, chance, count, fixed, rough, sentence, whole } from "./format.js";

function itemsNeeded({ needed, planned, enough }) {
  const odds = planned ? ` The chance that ${whole(planned)} are enough is ${chance(enough)}.` : "";
  const items = needed === null ? "Over a million items" : `About ${count(needed, "item")}`;
  return figure("To tell them apart", `${items}, for even odds.${odds}`);
}

function bestPilot({ model, items, half_width: now, half_width_after: after }) {
  const effect = `should narrow the intervals from ±${fixed(now)} to about ±${fixed(after)}`;
  return figure("Most useful pilot", `${count(items, "item")} on ${model} ${effect}.`);
}

function redesign({ change, overrides, forecasts, meets_goal: meetsGoal }, tryOut) {
  const scores = forecasts.map(({ model, score }) => `${model} ${fixed(score)}`).join(", ");
  const label = `Compare: ${change}`;
  return html(
    "li",
    {},
    html("div", {}, capital(change), hint(`Meets the goal: ${chance(meetsGoal)}. ${scores}.`)),
    html("button", { type: "button", "aria-label": label, onclick: () => tryOut(overrides) }, "Compare"),
  );
}

/** `tryOut(overrides)` compares the experiment with one of its redesigns. */
export const advice = (plan, tryOut) => [
  html("p", { class: "verdict" }, html("b", { class: plan.advice }, capital(plan.advice)), " ", sentence(plan.reason)),
  plan.redesigns.length > 0 &&
    html("ul", { class: "rows", "aria-label": "Redesigns" }, plan.redesigns.map((one) => redesign(one, tryOut))),
  html(
    "dl",
    { class: "chances" },
    figure("Meets the goal", chance(plan.meets_goal), capital(plan.goal)),
    figure("Saturated", chance(plan.saturated), "A model is within 10 points of perfect"),
    figure("At the floor", chance(plan.at_floor), "No model does much better than guessing"),
  ),
  html(
    "dl",
    { class: "facts" },
    plan.items && itemsNeeded(plan.items),
    plan.pilot && bestPilot(plan.pilot),
    figure("Cost", `About ${rough(plan.cost.tokens)} tokens.`, sentence(plan.cost.basis)),
  ),
];
