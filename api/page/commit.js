// The form that puts the forecasts on show in the ledger.

import { call } from "./api.js";
import { byId, complain, fill, html } from "./dom.js";
import { count } from "./format.js";

/** `shown()` gives the experiments on show, or `null` if the question has changed since. */
export function startCommit(shown) {
  const [name, done, error] = ["name", "committed", "commit-error"].map(byId);
  byId("commit").addEventListener("submit", async (event) => {
    event.preventDefault();
    [done, error].forEach((place) => fill(place));
    const [asked, title] = [shown(), name.value.trim()];
    if (!asked) return fill(error, "The question has changed since this forecast. Forecast again first.");
    if (!title) return complain(error, name, "Name the experiment, so that you can find it in the ledger.");
    const experiments = asked.map((one) => ({ ...one, name: asked.length > 1 ? `${title} (${one.name})` : title }));
    try {
      const answer = await call("plans?commit=true", { body: { experiments } });
      const entries = answer.experiments.flatMap((plan) => plan.entries);
      const earlier = answer.warnings.filter((text) => text.includes("in the ledger")).map((text) => `${text}. `);
      const link = html("a", { href: "#ledger" }, "Open the ledger");
      if (entries.length) fill(done, `${count(entries.length, "forecast")} on record. `, earlier, link);
      else fill(error, "Every score is known already, so there is no forecast to commit.");
    } catch (failure) {
      fill(error, failure.message);
    }
  });
}
