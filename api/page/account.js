// The cards that account for one wording's forecast: the advice, what was read and the precedents.

import { advice } from "./advice.js";
import { byId, chip, complain, fill, hint, html } from "./dom.js";
import { capital, fixed, listed } from "./format.js";
import { WORDINGS, corrections } from "./question.js";

const FACTS = {
  options: "A count, or none for free answers.",
  format: "choice, label, short, extract, text, code, actions or other.",
  language: "A name, or several joined by +.",
  metric: "Any name, such as accuracy or F1.",
  domain: "Such as law or medicine.",
  expertise: "everyday, school, undergraduate, graduate or research.",
  steps: "Steps of reasoning, as a level from 0 to 5.",
  context: "Tokens, such as 128k.",
  shots: "A whole number.",
  modality: "text, image, video or audio.",
  tools: "yes or no.",
  cot: "Chain of thought: yes or no.",
  filtered: "Whether items that models got right were removed: yes or no.",
  lower_is_better: "yes or no.",
  year: "When the benchmark was made.",
};

const RELATIONS = { is: "This is", "looks like": "This looks like", like: "This is built on" };
const NOTABLE_WEIGHT = 0.2;

const spaced = (fact) => fact.replaceAll("_", " ");

function precedent({ name, model, score, metric, shots, source, date, address }) {
  // An imported result may carry any address, and only a web page is safe to link.
  const link = /^https?:\/\//i.test(address) && html("a", { href: address, target: "_blank", rel: "noreferrer" }, name);
  const facts = listed(model, metric, shots !== null && `${shots}-shot`, source, date?.slice(0, 4));
  return html("li", {}, html("div", {}, link || name, hint(facts)), html("b", {}, fixed(score, 1)));
}

/** The known benchmarks that weigh much in the forecasts, and the models that can't take the input. */
function grounds({ benchmarks, forecasts }) {
  const notable = benchmarks.filter(({ weight }) => weight >= NOTABLE_WEIGHT);
  const unable = forecasts.filter(({ cannot }) => cannot);
  return [
    ...notable.map(({ name, relation }) => `${RELATIONS[relation]} ${name}, so the forecasts draw on its scores.`),
    ...unable.map(({ cannot }) => `${cannot}.`),
  ];
}

/** Returns the function that shows a plan in it, or hides it for none. */
export function startAccount(place, { changed, attempt, tryOut }) {
  const root = byId("account").content.firstElementChild.cloneNode(true);
  const part = (selector) => root.querySelector(selector);
  const { fact, value } = part("form").elements;
  const letter = WORDINGS[place];
  root.classList.add(`wording-${letter.toLowerCase()}`);
  for (const title of root.querySelectorAll("h2")) title.prepend(html("span", { class: "letter if-comparing" }, letter), " ");
  byId("accounts").append(root);

  function showCorrections() {
    const remove = (name) => () => {
      corrections[place].delete(name);
      showCorrections();
      changed();
    };
    const one = ([name, text]) => chip(`${spaced(name)}: ${text}`, remove(name), part("summary"));
    fill(part(".chips"), [...corrections[place]].map(one));
  }

  const explain = () => fill(part("form .hint"), FACTS[fact.value]);
  fill(fact, Object.keys(FACTS).map((name) => html("option", { value: name }, spaced(name))));
  fact.addEventListener("change", explain);
  explain();
  part("form").addEventListener("submit", async (event) => {
    event.preventDefault();
    const refusal = await attempt(corrections[place], fact.value, value.value.trim());
    showCorrections();
    if (refusal) complain(part(".error"), value, refusal);
    else value.value = "";
  });

  return (plan) => {
    root.hidden = !plan;
    if (!plan) return;
    fill(part(".advice .content"), advice(plan, (overrides) => tryOut(place, overrides)));
    fill(part(".reading .content"), [plan.read_as.summary, ...grounds(plan)].map((line) => html("p", {}, capital(line))));
    fill(part(".precedents .content"), html("ul", { class: "rows" }, plan.precedents.map(precedent)));
    showCorrections();
  };
}
