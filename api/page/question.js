// What the user is asking: the form, and the experiments that it stands for.

import { call } from "./api.js";
import { combobox } from "./combobox.js";
import { byId, chip, complain, fill, html } from "./dom.js";
import { EXAMPLES } from "./examples.js";
import { listed } from "./format.js";

export const WORDINGS = ["A", "B"];
const SUGGESTIONS = 8;
const texts = [byId("description-a"), byId("description-b")];
const [goal, pass, items] = ["goal", "pass", "items"].map(byId);
let models = [];

/** By model: a known score as a number or as `"0.5%"`, or a pilot as `"17/50"`. */
export const results = new Map();
export const isPilot = (result) => String(result).includes("/");
/** For each wording, its overrides. */
export const corrections = WORDINGS.map(() => new Map());

const wordings = () => texts.slice(0, byId("wording-b").hidden ? 1 : 2);

/** One for each wording, as a plan takes it. */
export function experiments() {
  const resultsThat = (hold) => Object.fromEntries([...results].filter(([, result]) => hold(result)));
  return wordings().map((text, place) => ({
    name: WORDINGS[place],
    description: text.value.trim(),
    models,
    items: items.value ? items.valueAsNumber : null,
    goal: goal.value ? { kind: goal.value, score: pass.disabled ? null : pass.valueAsNumber } : null,
    overrides: Object.fromEntries(corrections[place]),
    known: resultsThat((result) => !isPilot(result)),
    pilot: resultsThat(isPilot),
  }));
}

/** The first field at fault and what to do about it, or `undefined`. */
export function fault() {
  const empty = wordings().find((text) => !text.value.trim());
  if (empty) return [empty, "Describe the evaluation in a few sentences, or start from an example."];
  if (goal.value === "separate" && models.length === 1) return [byId("model"), "Separating models takes two; add one."];
  if (!pass.checkValidity()) return [pass, "Give a score to pass, from 0 to 100."];
  if (!items.checkValidity()) return [items, "Give a whole number of items, from 1 to a billion, or leave it empty."];
}

async function suggest(query, signal) {
  const search = new URLSearchParams({ query, limit: SUGGESTIONS });
  // Any name may be typed, so the field is still of use without suggestions.
  const answer = await call(`models?${search}`, { signal }).catch(() => ({ models: [] }));
  const note = (model) => listed(model.maker, model.size_b && `${model.size_b}B`, model.released?.slice(0, 4));
  const found = answer.models.map((model) => ({ name: model.name, note: note(model) }));
  const exact = !query || found.some(({ name }) => name.toLowerCase() === query.toLowerCase());
  return [...found.filter(({ name }) => !models.includes(name)), ...(exact ? [] : [{ name: query, note: "as typed" }])];
}

function setComparing(on) {
  byId("wording-b").hidden = !on;
  byId("compare").hidden = byId("examples").hidden = on;
  byId("label-a").textContent = on ? "Wording A" : "Description";
  byId("question").classList.toggle("comparing", on);
}

/** Calls `ask` when the user asks, `changed` when a setting changes and `edited` while they type. */
export function startQuestion({ ask, changed, edited }) {
  function setModels(names) {
    const remove = (name) => () => {
      setModels(models.filter((other) => other !== name));
      changed();
    };
    models = names;
    fill(byId("models"), names.map((name) => chip(name, remove(name), byId("model"))));
  }

  function addModel(name) {
    if (models.some((other) => other.toLowerCase() === name.toLowerCase())) return;
    setModels([...models, name]);
    changed();
  }

  /** Make wording B a copy of one wording, with some overrides more. */
  function compareWith(place, overrides = {}) {
    texts[1].value = texts[place].value;
    corrections[1] = new Map([...corrections[place], ...Object.entries(overrides)]);
    setComparing(true);
  }

  function useExample(example) {
    texts[0].value = example.description;
    for (const kept of [results, ...corrections]) kept.clear();
    setModels(example.models);
    ask();
  }

  const takeTyped = combobox(byId("model"), byId("suggestions"), suggest, addModel);
  const form = byId("question");
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    takeTyped();
    const found = fault();
    if (found) complain(byId("question-error"), ...found);
    else ask();
  });
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    form.requestSubmit();
  });
  for (const field of [...texts, pass, items]) field.addEventListener("input", edited);
  for (const field of [pass, items]) field.addEventListener("change", changed);
  goal.addEventListener("change", () => {
    byId("pass-field").hidden = pass.disabled = goal.value !== "pass";
    changed();
  });
  byId("compare").addEventListener("click", () => {
    compareWith(0);
    texts[1].focus();
    edited();
  });
  byId("stop-comparing").addEventListener("click", () => {
    setComparing(false);
    byId("compare").focus();
    changed();
  });
  for (const example of EXAMPLES) {
    const attributes = { type: "button", class: "link", onclick: () => useExample(example) };
    byId("examples").append(html("button", attributes, example.name));
  }
  return { setModels, compareWith };
}
