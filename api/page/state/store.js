// The one state from which the whole page is drawn.

import { EMPTY_QUESTION } from "./question.js";

/** Of a call to the server: whether it is under way, and what it gave or why it failed. */
export const IDLE = { waiting: false, result: null, failure: null };

let state = {
  // The address holds these three.
  view: "forecast",
  question: EMPTY_QUESTION,
  /** The id of the ledger's entry that is open. */
  entryId: null,

  /** How often a link to a view has been pressed. */
  visits: 0,
  /** How often the page has written forecasts to the ledger. */
  commits: 0,
  /** The `designs` that the server gave, and the request that was `asked`. */
  answer: null,
  waiting: false,
  failure: null,
  /** How many results and corrections the server has yet to accept. */
  attempts: 0,
  /** After an action that replaced the user's work: a `notice`, and the earlier `question`. */
  replaced: null,

  capabilities: IDLE,
  upload: IDLE,
  catalogue: IDLE,
  opinion: IDLE,
  commit: IDLE,
  ledger: IDLE,
  entry: IDLE,
  filters: { kind: "", search: "", outcome: "", pages: 1 },
};
const watchers = [];

export const current = () => state;

export function update(changes) {
  state = { ...state, ...changes };
  for (const check of watchers) check();
}

/** Calls `draw` with the values that `select` takes from the state, now and whenever one of them changes. */
export function watch(select, draw) {
  let drawn = null;
  function check() {
    const values = select(state);
    if (drawn?.every((value, place) => value === values[place])) return;
    drawn = values;
    draw(...values);
  }
  watchers.push(check);
  check();
}
