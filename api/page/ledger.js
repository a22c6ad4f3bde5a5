// The ledger view: the record so far, and the dialog that settles an open forecast.

import { call, turns } from "./api.js";
import { byId, figure, fill, hint } from "./dom.js";
import { startEntries } from "./entries.js";
import { count, fixed, percent, whole } from "./format.js";
import { scatter } from "./scatter.js";

const FEW_RESULTS = 30;
const MOST_ENTRIES = 10000;
const nextTurn = turns();
const showEntries = startEntries(askForResult);
const dialog = byId("settle");
let settling = null;

function show(record) {
  const or = (value, format) => (value === null ? "–" : format(value));
  const caution = record.settled < FEW_RESULTS ? " Too few are settled for these figures to say much." : "";
  const reruns = record.reruns ? ` Left out: ${count(record.reruns, "rerun")}, forecast when most of the result was already stored.` : "";
  const constant = record.constant_mae === null ? "" : ` The best constant is off by ${fixed(record.constant_mae, 1)}.`;
  const cut = `The figures cover every entry; the chart and the list, the newest ${whole(MOST_ENTRIES)}.`;
  fill(byId("cut"), record.settled + record.reruns + record.open > record.entries.length && cut);
  byId("no-entries").hidden = record.entries.length > 0;
  byId("record").hidden = !record.entries.length;
  fill(
    byId("figures"),
    figure("Settled", whole(record.settled), `${whole(record.open)} still open.${reruns}${caution}`),
    figure("Mean error", or(record.mae, (mae) => fixed(mae, 1)), `Points between forecast and measured score.${constant}`),
    figure("Intervals held", or(record.coverage, percent), "About 80% should. Fewer means overconfidence."),
    figure("Correlation", or(record.pearson, (r) => fixed(r, 2).replace("-", "−")), "Pearson's, of forecast with measured."),
  );
  const settled = record.entries.filter(({ measured, rerun }) => measured !== null && !rerun);
  fill(byId("scatter"), settled.length ? scatter(settled) : hint("Settle a forecast below to start the chart."));
  showEntries(record.entries);
}

export async function loadLedger() {
  const signal = nextTurn();
  fill(byId("ledger-error"));
  fill(byId("ledger-status"), byId("record").hidden && "Reading the ledger…");
  try {
    const record = await call(`ledger?limit=${MOST_ENTRIES}`, { signal });
    if (!signal.aborted) show(record);
  } catch (failure) {
    if (!signal.aborted) fill(byId("ledger-error"), failure.message);
  }
  if (!signal.aborted) fill(byId("ledger-status"));
}

function askForResult(entry) {
  settling = entry;
  dialog.querySelector("form").reset();
  fill(byId("settle-entry"), `${entry.name}, ${entry.model}`);
  fill(byId("settle-error"));
  dialog.showModal();
}

dialog.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { id } = settling;
  const body = { score: byId("measured").value, items: byId("measured-items").valueAsNumber || null };
  try {
    await call(`ledger/${encodeURIComponent(id)}/settle`, { body });
  } catch (failure) {
    return fill(byId("settle-error"), failure.message);
  }
  dialog.close();
  await loadLedger();
  ([...byId("entries").rows].find((row) => row.dataset.id === id) ?? byId("which")).focus();
});
