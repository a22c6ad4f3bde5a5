// The question: all that the user has typed. It is plain data that is never changed in place, and fits in an address.
//
// Corrections, evidence and own scores are lists of [name, text] pairs. Numbers stay as they were typed, and the
// server reads them, as it does for the command.

import { isPilot } from "../common/format.js";

export const LETTERS = ["A", "B"];

export const EMPTY_DESIGN = {
  text: "",
  /** Whether the task "is" the one benchmark, or is "like" the benchmarks. */
  relation: "is",
  benchmarks: [],
  items: "",
  corrections: [],
  /** By model, a known score or a pilot such as "17/50". */
  evidence: [],
  /** The task that the corrections and the evidence were given for, if the design has become another since. */
  givenFor: null,
};

export const EMPTY_QUESTION = {
  designs: [EMPTY_DESIGN],
  models: [],
  /** By benchmark, the scores of the user's own model. */
  scored: [],
  goal: "",
  pass: "70",
  /** The score for the chart of the catalogue. There is no chart while it is empty. */
  reach: "",
  axis: "cost",
  charted: "A",
  /** The name under which it would be committed. */
  name: "",
  /** Whether it has been forecast, so that a link to it shows the answer too. */
  asked: false,
};

export const taskOf = ({ text, relation, benchmarks }) => ({ text, relation, benchmarks });

function identityOf({ text, relation, benchmarks }) {
  return JSON.stringify([text.trim().split(/\s+/), benchmarks.length ? relation : null, benchmarks]);
}

/** The corrections and the evidence that hold for the design as it now reads. */
export const inForce = (design) => (design.givenFor ? EMPTY_DESIGN : design);

/** Returns the design with changes to its task. What was given for the earlier task is set aside, and not lost. */
export function withTask(design, changes) {
  const changed = { ...design, ...changes };
  const hasGiven = design.corrections.length + design.evidence.length > 0;
  const earlier = design.givenFor ?? taskOf(design);
  const isAnother = hasGiven && identityOf(earlier) !== identityOf(changed);
  return { ...changed, givenFor: isAnother ? earlier : null };
}

/** Returns the design with other `corrections` or `evidence`. They take the place of whatever was set aside. */
export function withGiven(design, changes) {
  const { corrections, evidence } = inForce(design);
  return { ...design, corrections, evidence, ...changes, givenFor: null };
}

/** Returns the design with an `edit` that was meant for `task`. If it has become another task, that is set aside. */
export const withEditFor = (task, design, edit) => withTask(edit(withTask(design, task)), taskOf(design));

export const withDesign = (question, place, design) => ({ ...question, designs: question.designs.with(place, design) });

export const withoutPair = (pairs, name) => pairs.filter(([other]) => other !== name);

export const withPair = (pairs, name, value) => [...withoutPair(pairs, name), [name, value]];

/** Returns a copy to make a second design from. It has no evidence, since nothing was measured on it. */
export const copyForComparing = (design) => withGiven(design, { evidence: [] });

export const isDescribed = (design) => design.text.trim() !== "" || design.benchmarks.length > 0;

/** Returns the designs as the server takes them. */
export function requestOf(question) {
  const goal = { kind: question.goal, score: question.goal === "pass" ? question.pass : null };
  return question.designs.map((design, place) => {
    const { corrections, evidence } = inForce(design);
    return {
      name: LETTERS[place],
      description: design.text.trim(),
      benchmark: design.relation === "is" ? (design.benchmarks[0] ?? null) : null,
      like: design.relation === "like" ? design.benchmarks : [],
      models: question.models,
      scored: Object.fromEntries(question.scored),
      items: design.items.trim() || null,
      goal: question.goal ? goal : null,
      overrides: Object.fromEntries(corrections),
      known: Object.fromEntries(evidence.filter(([, result]) => !isPilot(result))),
      pilot: Object.fromEntries(evidence.filter(([, result]) => isPilot(result))),
    };
  });
}

/** Returns a text that is the same for two questions exactly when they ask the same of the server. */
export const requestText = (question) => JSON.stringify(requestOf(question));

/** Returns one design of a request as the routes for forecasts and choices take it. */
export function forecastRequestOf({ name, items, goal, ...rest }) {
  return rest;
}
