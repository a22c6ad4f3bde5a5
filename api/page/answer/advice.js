// The advice on one design, the figures behind it, and the redesigns that can be tried.

import { button, byId, figure, hint, html } from "../common/dom.js";
import { capital, chance, count, fixed, money, rough, sentence, whole } from "../common/format.js";
import { ask, isAnswered, replace } from "../state/asking.js";
import { step } from "../state/history.js";
import { LETTERS, copyForComparing, inForce } from "../state/question.js";
import { current } from "../state/store.js";

/** Returns the design that a redesign of `designs[place]` is compared with: the one whose results it was advised on. */
function referenceFor(place) {
  const { question, answer } = current();
  if (inForce(question.designs[place]).evidence.length) return question.designs[place];
  const source = answer.designs[place].informed_by;
  return question.designs[source ? LETTERS.indexOf(source) : 0];
}

async function tryOut(place, { overrides, items }) {
  const { question } = current();
  // The advice is about the question as it was, and need not fit the one that has been typed since.
  if (!isAnswered(current())) return ask();
  const base = copyForComparing(question.designs[place]);
  // The prefix says that a change came after the results. Here that is said by its being another design.
  const changes = Object.entries(overrides).map(([key, value]) => [key.replace(/^new_/, ""), value]);
  const corrections = [...new Map([...base.corrections, ...changes])];
  const redesigned = { ...base, corrections, items: items ? String(items) : base.items };
  const compared = { ...question, designs: [referenceFor(place), redesigned] };
  if (question.designs.length > 1) replace(compared, "The redesign took the place of one of your designs.");
  else step({ question: compared });
  await ask();
  byId("intervals-title").focus();
}

function redesignRow(redesign, place) {
  const scores = redesign.forecasts.map(({ model, score }) => `${model} ${fixed(score)}`).join(", ");
  return html(
    "li",
    {},
    html("div", {}, capital(redesign.change), hint(`Meets the goal: ${chance(redesign.meets_goal)}. ${scores}.`)),
    button("Compare", () => tryOut(place, redesign), { "aria-label": `Compare: ${redesign.change}` }),
  );
}

function itemsNeeded({ needed, planned, enough }) {
  const odds = planned ? ` The chance that ${whole(planned)} are enough is ${chance(enough)}.` : "";
  const items = needed === null ? "Over a million items" : `About ${count(needed, "item")}`;
  return figure("To tell them apart", `${items}, for even odds.${odds}`);
}

function bestPilot({ model, items, in_doubt: inDoubt, half_width: now, half_width_after: after }, forecasts) {
  let narrowed = inDoubt.length === forecasts.length ? "the intervals" : `the ${inDoubt.length} widest intervals`;
  if (inDoubt.length === 1) narrowed = inDoubt[0] === model ? "its interval" : `the interval of ${inDoubt[0]}`;
  const effect = `should narrow ${narrowed} from ±${fixed(now)} to about ±${fixed(after)}`;
  return figure("Most useful pilot", `${count(items, "item")} on ${model} ${effect}.`);
}

function cost({ tokens, money: dollars, basis }) {
  return figure("Cost", `About ${rough(tokens)} tokens${dollars ? `, or ${money(dollars)}` : ""}.`, sentence(basis));
}

export function advice(design, place) {
  const verdict = html("b", { class: design.advice }, capital(design.advice));
  const redesigns = design.redesigns.map((redesign) => redesignRow(redesign, place));
  return [
    html("p", { class: "verdict" }, verdict, " ", sentence(design.reason)),
    redesigns.length > 0 && html("ul", { class: "rows", "aria-label": "Redesigns" }, redesigns),
    html(
      "dl",
      { class: "chances" },
      figure("Meets the goal", chance(design.meets_goal), capital(design.goal)),
      figure("Saturated", chance(design.saturated), "A model is within 10 points of perfect"),
      figure("At the floor", chance(design.at_floor), "No model does much better than guessing"),
    ),
    html(
      "dl",
      { class: "facts" },
      design.items && itemsNeeded(design.items),
      design.pilot && bestPilot(design.pilot, design.forecasts),
      cost(design.cost),
    ),
  ];
}
