// Writes the view and the question into an address's fragment, which no server sees, and reads them back.

import { EMPTY_DESIGN, EMPTY_QUESTION, LETTERS, taskOf } from "./question.js";

const DEFAULTS = { ...EMPTY_DESIGN, ...EMPTY_QUESTION };

/** What is as it was at the start is left out, which keeps a link short. */
function unlessDefault(key, value) {
  return Object.hasOwn(DEFAULTS, key) && JSON.stringify(value) === JSON.stringify(DEFAULTS[key]) ? undefined : value;
}

export function fragmentOf({ view, question, entryId }) {
  const parts = new URLSearchParams();
  const written = JSON.stringify(question, unlessDefault);
  if (entryId) parts.set("entry", entryId);
  if (written !== "{}") parts.set("q", written);
  return parts.size ? `#${view}?${parts}` : `#${view}`;
}

// Anyone can write a link, so each value is taken only if it has the right form.
const listOf = (value) => (Array.isArray(value) ? value : []);
const isText = (value) => typeof value === "string";
const isPair = (value) => Array.isArray(value) && value.length === 2 && value.every(isText);
const text = (value, otherwise = "") => (isText(value) ? value : otherwise);
const oneOf = (value, choices) => (choices.includes(value) ? value : choices[0]);

function designFrom(given) {
  return {
    text: text(given?.text),
    relation: oneOf(given?.relation, ["is", "like"]),
    benchmarks: listOf(given?.benchmarks).filter(isText),
    items: text(given?.items),
    corrections: listOf(given?.corrections).filter(isPair),
    evidence: listOf(given?.evidence).filter(isPair),
    givenFor: given?.givenFor ? taskOf(designFrom(given.givenFor)) : null,
  };
}

function questionFrom(given) {
  const designs = listOf(given.designs).slice(0, LETTERS.length).map(designFrom);
  return {
    designs: designs.length ? designs : EMPTY_QUESTION.designs,
    models: listOf(given.models).filter(isText),
    scored: listOf(given.scored).filter(isPair),
    goal: oneOf(given.goal, ["", "separate", "unsaturated", "pass"]),
    pass: text(given.pass, EMPTY_QUESTION.pass),
    reach: text(given.reach),
    axis: oneOf(given.axis, ["cost", "released"]),
    charted: oneOf(given.charted, LETTERS),
    name: text(given.name),
    asked: given.asked === true,
  };
}

/** Returns the parts of the state that a fragment holds. */
export function stateIn(fragment) {
  const [, name, query] = fragment.match(/^#?([^?]*)\??(.*)$/);
  const parts = new URLSearchParams(query);
  const view = oneOf(name, ["forecast", "ledger"]);
  const place = { view, entryId: view === "ledger" ? parts.get("entry") : null };
  try {
    return { ...place, question: questionFrom(JSON.parse(parts.get("q") ?? "{}")), failure: null };
  } catch {
    const failure = "The question in this link can't be read. It may have been cut short; copy the whole of it.";
    return { ...place, question: EMPTY_QUESTION, failure };
  }
}
