// The dialog that shows one entry as it was committed, and takes or corrects its result.

import { byId, complain, figure, fill, html, onSubmit, withdraw } from "../common/dom.js";
import { capital, fixed, listed, localTime, whole } from "../common/format.js";
import { call } from "../common/server.js";
import { amend } from "../state/history.js";
import { current, watch } from "../state/store.js";
import { task } from "../state/tasks.js";
import { focusEntry } from "./entries.js";
import {
  KINDS, correctionsOf, errorInWords, evidenceOf, honestInterval, outcomeOf, resultInWords, shortSetup, whyOpen,
} from "./outcomes.js";

const OUTCOMES = {
  held: "The interval held.",
  missed: "The interval missed.",
  rerun: "It is a rerun, so it is in none of the figures.",
};
const CONFLICT = 409;
const entryTask = task("entry");

const pathOf = (id) => `ledger/${encodeURIComponent(id)}`;
const load = (id) => entryTask.run((signal) => call(pathOf(id), { signal }));
const written = (text) => html("span", { class: "written" }, text);
const designInWords = (design) => written(listed(correctionsOf(design), design.description));
const fact = (name, value, note) => (value ? figure(name, value, note) : null);

function resultFacts(entry) {
  if (entry.measured === null) return figure("Result", capital(whyOpen(entry)));
  const earlier = entry.results.slice(0, -1).map((result) => `${resultInWords(result)} (${localTime(result.settled)})`);
  return [
    figure("Result", resultInWords(entry), localTime(entry.settled)),
    figure("Error", `The forecast was ${errorInWords(entry)}.`, OUTCOMES[outcomeOf(entry)]),
    fact("Earlier results", earlier.join("; ")),
  ];
}

function designFacts({ kind, description, metric, setup, details }) {
  const facts = [figure("Description", written(description)), figure("Scored by", listed(metric, shortSetup(setup)))];
  if (kind !== KINDS.plans) return facts;
  const source = details.informed_by;
  return [
    facts,
    fact("Benchmark", details.benchmark),
    fact("Like", details.like?.join(", ")),
    fact("Own model's scores", Object.entries(details.scored ?? {}).map((pair) => pair.join(" ")).join("; ")),
    figure("Corrections", correctionsOf(details) || "None"),
    figure("Evidence", evidenceOf(details) || "None on this design"),
    source && figure("From another design", evidenceOf(source), designInWords(source)),
  ];
}

function show({ waiting, result: entry, failure }) {
  const canSettle = entry?.kind === KINDS.plans;
  fill(byId("entry-title"), entry ? `${entry.name}, ${entry.model}` : "An entry of the ledger");
  fill(byId("entry-status"), waiting && !entry && "Reading the entry…");
  fill(byId("entry-error"), failure);
  byId("entry-facts").hidden = !entry;
  byId("settle").hidden = !canSettle;
  if (!entry) return;
  const forecast = `${fixed(entry.score, 1)}, with an 80% interval of ${honestInterval(entry)}`;
  const committed = `Committed ${localTime(entry.made)}`;
  fill(byId("entry-facts"), figure("Forecast", forecast, committed), resultFacts(entry), designFacts(entry));
  const isSettled = entry.measured !== null;
  fill(byId("settle-title"), isSettled ? "Correct the result" : "Enter the result");
  fill(byId("replaces"), isSettled && `This replaces the result ${resultInWords(entry)}, which stays on record.`);
  byId("measured-items").placeholder = entry.items ? `${whole(entry.items)}, as before` : "optional";
}

/** `loadLedger` reads the whole ledger again, and resolves once it is on show. */
export function startEntry(loadLedger) {
  const dialog = byId("entry");
  const score = byId("measured");
  const error = byId("settle-error");

  async function save() {
    const entry = current().entry.result;
    const items = byId("measured-items").value.trim() || null;
    const body = { score: score.value, items, replaces: entry.measured ?? "nothing" };
    withdraw(error, score);
    try {
      await call(`${pathOf(entry.id)}/settle`, { body });
    } catch (failure) {
      // Another tab or the command may have settled it. Once that result is on show, a second try replaces it.
      if (failure.status === CONFLICT) await load(entry.id);
      return complain(error, score, failure.message);
    }
    // Another entry may have been opened in the meantime.
    if (current().entryId === entry.id) dialog.close();
    await loadLedger();
    focusEntry(entry.id);
  }

  async function open(id) {
    entryTask.reset();
    byId("settle").reset();
    withdraw(error, score);
    if (!dialog.open) dialog.showModal();
    await load(id);
    if (current().entry.result?.measured === null) score.focus();
  }

  onSubmit(byId("settle"), save);
  dialog.addEventListener("close", () => {
    if (!dialog.open && current().entryId) amend({ entryId: null });
  });
  watch((state) => [state.entry], show);
  watch(
    ({ entryId }) => [entryId],
    (id) => (id ? open(id) : dialog.close()),
  );
}
