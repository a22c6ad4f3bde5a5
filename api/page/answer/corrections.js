// The form that corrects what was read of one design. The facts and their choices are the server's.

import { chip, complain, fill, onSubmit, setOptions, withdraw } from "../common/dom.js";
import { correctionInWords, factName } from "../common/format.js";
import { attempt, change } from "../state/asking.js";
import { inForce, withDesign, withGiven, withPair, withoutPair } from "../state/question.js";
import { current, watch } from "../state/store.js";

export function startCorrections(card, place) {
  const form = card.querySelector("form");
  const error = form.querySelector(".error");
  const { fact, typed, chosen } = form.elements;
  const valueField = () => (typed.parentElement.hidden ? chosen : typed);

  /** Returns the question with the design's corrections as `edit` makes them. */
  function withCorrections(edit) {
    const { question } = current();
    const design = question.designs[place];
    return withDesign(question, place, withGiven(design, { corrections: edit(inForce(design).corrections) }));
  }

  function forgetError() {
    withdraw(error, typed);
    withdraw(error, chosen);
  }

  function offerValues() {
    const facts = current().capabilities.result?.facts ?? [];
    const { choices = [], hint = "" } = facts.find(({ key }) => key === fact.value) ?? {};
    setOptions(chosen, choices.map((choice) => [choice, choice]));
    chosen.parentElement.hidden = choices.length === 0;
    typed.parentElement.hidden = choices.length > 0;
    fill(form.querySelector(".hint"), hint);
    forgetError();
  }

  fact.addEventListener("change", offerValues);
  onSubmit(form, async () => {
    const field = valueField();
    forgetError();
    if (!current().question.designs[place]) return;
    const refusal = await attempt(withCorrections((pairs) => withPair(pairs, fact.value, field.value.trim())));
    if (refusal) complain(error, field, refusal);
    else typed.value = "";
  });
  watch(
    ({ capabilities }) => [capabilities],
    ({ result, failure }) => {
      setOptions(fact, (result?.facts ?? []).map(({ key }) => [key, factName(key)]));
      offerValues();
      fill(error, failure);
    },
  );
  watch(({ answer }) => [answer], forgetError);
  watch(
    ({ question }) => [question.designs[place] && inForce(question.designs[place]).corrections],
    (corrections = []) => {
      const remove = (key) => () => change(withCorrections((pairs) => withoutPair(pairs, key)));
      const chipOf = (pair) => chip(correctionInWords(pair), remove(pair[0]), card.querySelector("summary"));
      fill(card.querySelector(".chips"), corrections.map(chipOf));
    },
  );
}
