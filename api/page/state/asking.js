// Changes the question, and asks the server about it. Only the newest answer is ever shown.

import { call, turns } from "../common/server.js";
import { amend, draft, leaveDraft, step } from "./history.js";
import { stateIn } from "./links.js";
import { isDescribed, requestOf, requestText, taskOf, withDesign, withEditFor } from "./question.js";
import { current, update } from "./store.js";

export const STALE = "The question has changed since this forecast. Forecast again first.";
const nextTurn = turns();
let lastAttempt = Promise.resolve();

/** Whether the answer on show is the answer to the question as it now stands. */
export function isAnswered({ answer, question }) {
  return answer !== null && JSON.stringify(answer.asked) === requestText(question);
}

async function usualModels(question, signal) {
  const { description, benchmark, like } = requestOf(question)[0];
  const usual = await call("forecasts", { body: { description, benchmark, like }, signal });
  return usual.forecasts.map(({ model }) => model);
}

/** Resolves to the answer and to the single models that it is about, since one name may stand for several. */
async function answerTo(question, signal) {
  const named = question.models.length ? question.models : await usualModels(question, signal);
  const body = { designs: requestOf({ ...question, models: named }) };
  const { designs } = await call("comparisons", { body, signal });
  const models = [...new Set(designs[0].forecasts.map(({ model }) => model))];
  return { answer: { designs, asked: requestOf({ ...question, models }) }, models };
}

/** Resolves to an `answer` and its `models`, or to a `failure`, or to neither if a newer question overtook it. */
async function outcomeOf(question) {
  const signal = nextTurn();
  update({ waiting: true, failure: null });
  const outcome = await answerTo(question, signal).catch((error) => ({ failure: error.message }));
  return signal.aborted ? {} : outcome;
}

/** Forecasts the question as it stands. Resolves to whether its answer is now on show. */
export async function ask() {
  const asked = current().question;
  const { answer, models, failure } = await outcomeOf(asked);
  if (failure) update({ waiting: false, failure });
  if (!answer) return false;
  // The user may have gone on typing in the meantime.
  const now = current().question;
  const question = { ...now, models: now.models === asked.models ? models : now.models, asked: true };
  amend({ question, answer, waiting: false });
  return true;
}

/** Brings the answer up to date, once there has been one. Removing the last model doesn't bring back the usual. */
export async function refresh() {
  const { question, waiting } = current();
  const canAsk = question.designs.every(isDescribed) && question.models.length > 0;
  if (canAsk && (question.asked || waiting) && !isAnswered(current())) return ask();
  nextTurn();
  update({ waiting: false, failure: null });
  return false;
}

/** Takes a question that the user is typing. It is forecast only when they ask. */
export const type = (question) => draft({ question });

/** Takes a question in which the user changed a setting. */
export function change(question) {
  step({ question });
  return refresh();
}

/** Takes a question that replaces some of the user's work. The `notice` says what, and offers the earlier one. */
export function replace(question, notice) {
  step({ question, replaced: { notice, question: current().question } });
}

/** Makes an accepted edit in the question as it now stands, which may have changed since the edit was `tried`. */
function accept(tried, place, edit, { answer, models }) {
  const now = current().question;
  if (!now.designs[place]) return "The design that this was meant for is gone.";
  const question = withDesign(now, place, withEditFor(taskOf(tried.designs[place]), now.designs[place], edit));
  if (requestText(question) === requestText(tried)) {
    nextTurn();
    step({ question: { ...question, models, asked: true }, answer, waiting: false, failure: null });
  } else {
    change(question);
  }
  return null;
}

/**
 * Takes an `edit` of the design at `place` only if it can be forecast. Resolves to `null` if it was taken, and
 * otherwise to the reason. No later change overtakes it, and edits are taken in the order in which they were made.
 */
export function attempt(place, edit) {
  const { question, attempts } = current();
  const tried = withDesign(question, place, edit(question.designs[place]));
  const answering = answerTo(tried).catch((error) => ({ failure: error.message }));
  update({ attempts: attempts + 1 });
  lastAttempt = Promise.all([answering, lastAttempt]).then(([outcome]) => {
    const refusal = outcome.failure ?? accept(tried, place, edit, outcome);
    update({ attempts: current().attempts - 1 });
    return refusal;
  });
  return lastAttempt;
}

/** Shows what the address holds, when the page loads and after Back or Forward. */
export function followAddress() {
  const found = stateIn(location.hash);
  leaveDraft();
  nextTurn();
  // The answer to another question must not stand beside this one, even if this one fails.
  const answer = isAnswered({ ...current(), ...found }) ? current().answer : null;
  update({ ...found, answer, waiting: false, replaced: null });
  if (found.question.asked) refresh();
}
