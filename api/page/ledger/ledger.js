// The ledger view as a whole. The ledger is read anew whenever the view is opened, since a command may have changed it.

import { byId, fill } from "../common/dom.js";
import { call } from "../common/server.js";
import { watch } from "../state/store.js";
import { task } from "../state/tasks.js";
import { startEntries } from "./entries.js";
import { startEntry } from "./entry.js";
import { startRecord } from "./record.js";

const MOST_ENTRIES = 10000;
const ledger = task("ledger");

const loadLedger = () => ledger.run((signal) => call(`ledger?limit=${MOST_ENTRIES}`, { signal }));

function show({ waiting, result, failure }) {
  fill(byId("ledger-status"), waiting && !result && "Reading the ledger…");
  fill(byId("ledger-error"), failure);
  byId("retry").hidden = !failure;
  byId("no-entries").hidden = waiting || result?.entries.length !== 0;
  byId("record").hidden = !result?.entries.length;
}

export function startLedger() {
  byId("retry").addEventListener("click", async () => {
    await loadLedger();
    byId("ledger-view").querySelector("h1").focus();
  });
  watch((state) => [state.ledger], show);
  startRecord();
  startEntries();
  startEntry(loadLedger);
  watch(
    // A press on the link of the view that is already open counts as a visit, and so tries again.
    // A commit may end after the view was opened.
    ({ view, visits, commits }) => [view, visits, commits],
    (view) => {
      if (view === "ledger") loadLedger();
    },
  );
}
