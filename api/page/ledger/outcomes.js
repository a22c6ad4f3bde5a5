// What an entry of the ledger came to, and what it was committed with, in words.

import { correctionInWords, count, evidenceInWords, exact, fixed, interval } from "../common/format.js";

/** For each kind that the figures are given by, the `kind` of its entries. */
export const KINDS = { plans: "plan", pilots: "pilot", judges: "judge cell", papers: "paper" };
const MOST_DIGITS = 2;

export const isHeld = ({ low, high, measured }) => low <= measured && measured <= high;

export function outcomeOf(entry) {
  if (entry.measured === null) return "open";
  if (entry.rerun) return "rerun";
  return isHeld(entry) ? "held" : "missed";
}

/** Says why an entry has no result. The ledger doesn't know whether its run has ended, so this doesn't claim to. */
export function whyOpen({ kind, details: { facts } }) {
  const wereItemsRead = kind === KINDS.judges && Boolean(facts?.words);
  // Both of these facts are worked out from the labels.
  const isUnlabelled = wereItemsRead && facts.accepted === null && facts.longer_wins === null;
  return isUnlabelled ? "no labels to score it by" : "no result yet";
}

/** The interval, with as many decimals as it takes to see on which side of its ends the result fell. */
export function honestInterval(entry) {
  for (let digits = 0; digits < MOST_DIGITS; digits += 1) {
    const rounded = { ...entry, low: Number(fixed(entry.low, digits)), high: Number(fixed(entry.high, digits)) };
    if (entry.measured === null || isHeld(rounded) === isHeld(entry)) return interval(entry, digits);
  }
  return interval(entry, MOST_DIGITS);
}

export function errorInWords({ score, measured }) {
  const size = fixed(Math.abs(score - measured), 1);
  return size === "0.0" ? "exact" : `${size} too ${score > measured ? "high" : "low"}`;
}

export const resultInWords = ({ measured, items }) => exact(measured) + (items ? ` on ${count(items, "item")}` : "");

/** A sweep spells out its defaults, which tell nothing apart. */
export const shortSetup = (setup) => setup.replace("; persona=none", "").replace("; strategy=single", "");

export const correctionsOf = (details) => Object.entries(details.overrides ?? {}).map(correctionInWords).join("; ");

export function evidenceOf(details) {
  const known = Object.entries(details.known ?? {}).map(([model, score]) => [model, exact(score)]);
  const pilots = Object.entries(details.pilot ?? {}).map(([model, { right, items }]) => [
    model,
    `${[right].flat().join("-")}/${items}`,
  ]);
  return [...known, ...pilots].map(evidenceInWords).join("; ");
}
