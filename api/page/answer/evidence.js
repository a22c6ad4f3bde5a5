// The form for known scores and pilots. Each belongs to the design that it was measured on.

import { byId, chip, complain, fill, onSubmit, setOptions, withdraw } from "../common/dom.js";
import { evidenceInWords } from "../common/format.js";
import { attempt, change } from "../state/asking.js";
import { LETTERS, inForce, requestText, withDesign, withGiven, withPair, withoutPair } from "../state/question.js";
import { current, watch } from "../state/store.js";

const PILOT_IN_WORDS = /^(\d+(?:\s*-\s*\d+)?)\s*(?:\/|of|out of)\s*(\d+)(?:\s+(?:right|correct))?\.?$/i;

/** Returns the design with its evidence as `edit` makes it. */
const withEvidence = (design, edit) => withGiven(design, { evidence: edit(inForce(design).evidence) });

function removeEvidence(place, name) {
  const { question } = current();
  change(withDesign(question, place, withEvidence(question.designs[place], (pairs) => withoutPair(pairs, name))));
}

export function startEvidence() {
  const model = byId("evidence-model");
  const design = byId("evidence-design");
  const result = byId("evidence-result");
  const error = byId("evidence-error");

  function chipsOf(designs) {
    return designs.map((one, place) =>
      inForce(one).evidence.map((pair) => {
        const where = designs.length > 1 ? ` on ${LETTERS[place]}` : "";
        return chip(evidenceInWords(pair) + where, () => removeEvidence(place, pair[0]), result);
      }),
    );
  }

  onSubmit(byId("evidence"), async () => {
    withdraw(error, result);
    const typed = result.value;
    const name = model.value;
    const text = typed.trim().replace(PILOT_IN_WORDS, "$1/$2");
    if (!text) return complain(error, result, "Give a score from 0 to 100, or K right of N items as 17/50.");
    const add = (one) => withEvidence(one, (pairs) => withPair(pairs, name, text));
    const refusal = await attempt(Number(design.value), add);
    if (refusal) complain(error, result, refusal);
    // The next result may have been typed in the meantime.
    else if (result.value === typed && model.value === name) result.value = "";
  });
  watch(({ question }) => [requestText(question)], () => withdraw(error, result));
  watch(
    ({ answer }) => [answer],
    (answer) => {
      if (answer) setOptions(model, answer.asked[0].models.map((name) => [name, name]));
    },
  );
  watch(
    ({ question }) => [question.designs],
    (designs) => {
      setOptions(design, [...designs.keys()].map((place) => [place, LETTERS[place]]));
      design.parentElement.hidden = designs.length === 1;
      fill(byId("results"), chipsOf(designs));
    },
  );
}
