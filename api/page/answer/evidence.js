// The form for known scores and pilots. Each belongs to the design that it was measured on.

import { byId, chip, complain, fill, onSubmit, setOptions, withdraw } from "../common/dom.js";
import { evidenceInWords } from "../common/format.js";
import { attempt, change } from "../state/asking.js";
import { LETTERS, inForce, withDesign, withGiven, withPair, withoutPair } from "../state/question.js";
import { current, watch } from "../state/store.js";

const PILOT_IN_WORDS = /^(\d+(?:\s*-\s*\d+)?)\s*(?:\/|of|out of)\s*(\d+)(?:\s+(?:right|correct))?\.?$/i;

/** Returns the question with one design's evidence as `edit` makes it. */
function withEvidence(place, edit) {
  const { question } = current();
  const design = question.designs[place];
  return withDesign(question, place, withGiven(design, { evidence: edit(inForce(design).evidence) }));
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
        const remove = () => change(withEvidence(place, (evidence) => withoutPair(evidence, pair[0])));
        return chip(evidenceInWords(pair) + where, remove, result);
      }),
    );
  }

  onSubmit(byId("evidence"), async () => {
    withdraw(error, result);
    const text = result.value.trim().replace(PILOT_IN_WORDS, "$1/$2");
    if (!text) return complain(error, result, "Give a score from 0 to 100, or K right of N items as 17/50.");
    const refusal = await attempt(withEvidence(Number(design.value), (pairs) => withPair(pairs, model.value, text)));
    if (refusal) complain(error, result, refusal);
    else result.value = "";
  });
  watch(
    ({ answer }) => [answer],
    (answer) => {
      withdraw(error, result);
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
