// The form that puts the forecasts on show in the ledger.

import { byId, complain, fill, html, onSubmit, setValue, withdraw } from "../common/dom.js";
import { count, sentence } from "../common/format.js";
import { call } from "../common/server.js";
import { STALE, isAnswered, type } from "../state/asking.js";
import { current, update, watch } from "../state/store.js";
import { task } from "../state/tasks.js";

const commit = task("commit");

async function commitAs(title) {
  if (!isAnswered(current())) throw new Error(STALE);
  const { asked } = current().answer;
  const designs = asked.map((design) => ({ ...design, name: asked.length > 1 ? `${title} (${design.name})` : title }));
  const committed = await call("comparisons?commit=true", { body: { designs } });
  update({ commits: current().commits + 1 });
  const entries = committed.designs.flatMap((design) => design.entries);
  if (!entries.length) throw new Error("Every score is known already, so there is no forecast to commit.");
  return [`${count(entries.length, "forecast")} on record`, ...committed.warnings].map(sentence).join(" ");
}

function show({ waiting, result, failure }) {
  const link = html("a", { href: "#ledger", "data-view": "ledger" }, "Open the ledger");
  byId("commit-button").setAttribute("aria-disabled", waiting);
  fill(byId("committed"), waiting ? "Committing…" : result && [result, " ", link]);
  fill(byId("commit-error"), failure);
}

export function startCommit() {
  const name = byId("name");
  const error = byId("commit-error");
  name.addEventListener("input", () => type({ ...current().question, name: name.value }));
  onSubmit(byId("commit"), () => {
    const title = name.value.trim();
    if (current().commit.waiting) return;
    commit.reset();
    withdraw(error, name);
    if (title) commit.run(() => commitAs(title));
    else complain(error, name, "Name the experiment, so that you can find it in the ledger.");
  });
  watch(({ question }) => [question.name], (text) => setValue(name, text));
  watch(({ answer }) => [answer], commit.reset);
  watch((state) => [state.commit], show);
}
