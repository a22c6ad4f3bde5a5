// Calls to the server whose progress and outcome are a part of the state.

import { turns } from "../common/server.js";
import { IDLE, current, update } from "./store.js";

/** Returns the functions that `run` work for the part `name` of the state, and `reset` it. The newest run wins. */
export function task(name) {
  const nextTurn = turns();

  /** `work(signal)` resolves to the result. The earlier result stays on show until then. */
  async function run(work) {
    const signal = nextTurn();
    update({ [name]: { ...IDLE, result: current()[name].result, waiting: true } });
    const outcome = await work(signal).then(
      (result) => ({ result }),
      (error) => ({ failure: error.message }),
    );
    if (!signal.aborted) update({ [name]: { ...IDLE, ...outcome } });
  }

  function reset() {
    nextTurn();
    update({ [name]: IDLE });
  }

  return { run, reset };
}
