// Keeps the address up to date, so that a reload or a link gives the same page, and Back undoes a step.

import { fragmentOf } from "./links.js";
import { current, update } from "./store.js";

// Browsers limit how often an address may change.
const PAUSE_MS = 300;
/** Whether the newest step of the history is one of typing, which further typing joins. */
let isDraft = false;
let pause = null;

function rewrite() {
  const fragment = fragmentOf(current());
  if (fragment !== location.hash) history.replaceState(null, "", fragment);
}

/** Forgets any typing that is yet to be written, because the browser has moved to another step. */
export function leaveDraft() {
  clearTimeout(pause);
  pause = null;
  isDraft = false;
}

/** Changes the state as a new step, which Back undoes. */
export function step(changes) {
  if (pause) rewrite();
  leaveDraft();
  update(changes);
  const fragment = fragmentOf(current());
  if (fragment !== location.hash) history.pushState(null, "", fragment);
}

/** Changes the state within the present step, and ends any typing. */
export function amend(changes) {
  leaveDraft();
  update(changes);
  rewrite();
}

/** Changes the state by typing. The first key starts a step, so that Back gives the text as it was before. */
export function draft(changes) {
  if (!isDraft) {
    step(changes);
    isDraft = true;
    return;
  }
  update(changes);
  if (pause) return;
  rewrite();
  pause = setTimeout(() => {
    pause = null;
    rewrite();
  }, PAUSE_MS);
}
