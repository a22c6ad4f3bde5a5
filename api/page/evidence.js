// The form for known scores and pilots.

import { byId, chip, complain, fill, html } from "./dom.js";
import { isPilot, results } from "./question.js";

const [model, result, error] = ["evidence-model", "evidence-result", "evidence-error"].map(byId);

/** A score as a number or as `"0.5%"`, a pilot as `"17/50"`, or `null` for neither. */
function parsed(text) {
  const pilot = text.match(/^(\d{1,9})\s*(?:\/|of|out of)\s*(\d{1,9})$/);
  if (pilot) return Number(pilot[1]) <= Number(pilot[2]) && Number(pilot[2]) > 0 ? `${pilot[1]}/${pilot[2]}` : null;
  const score = /^\d*[.,]?\d+\s*%?$/.test(text) ? parseFloat(text.replace(",", ".")) : null;
  if (score === null || score > 100) return null;
  // The sign tells the server that a low score is no fraction.
  return text.endsWith("%") ? `${score}%` : score;
}

/** Returns the function that offers the models of a forecast. */
export function startEvidence({ changed, attempt }) {
  function showResults() {
    const remove = (name) => () => {
      results.delete(name);
      showResults();
      changed();
    };
    const words = (name, value) => (isPilot(value) ? `${name} got ${value} in a pilot` : `${name} scored ${value}`);
    fill(byId("results"), [...results].map(([name, value]) => chip(words(name, value), remove(name), result)));
  }

  byId("evidence").addEventListener("submit", async (event) => {
    event.preventDefault();
    const value = parsed(result.value.trim());
    if (value === null) return complain(error, result, "Give a score from 0 to 100, or K right of N items as 17/50.");
    const refusal = await attempt(results, model.value, value);
    showResults();
    if (refusal) complain(error, result, refusal);
    else result.value = "";
  });

  return (names) => {
    const chosen = model.value;
    fill(model, names.map((name) => html("option", { value: name, selected: name === chosen }, name)));
    showResults();
  };
}
