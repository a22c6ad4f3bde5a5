// The form that corrects what was read of one design. The facts and their choices are the server's.

import { chip, complain, fill, onSubmit, setOptions, withdraw } from "../common/dom.js";
import { correctionInWords, factName } from "../common/format.js";
import { attempt, change } from "../state/asking.js";
import { inForce, requestText, withDesign, withGiven, withPair, withoutPair } from "../state/question.js";
import { current, watch } from "../state/store.js";

/** Returns the design with its corrections as `edit` makes them. */
const withCorrections = (design, edit) => withGiven(design, { corrections: edit(inForce(design).corrections) });

export function startCorrections(card, place) {
  const form = card.querySelector("form");
  const error = form.querySelector(".error");
  const { fact, typed, chosen } = form.elements;
  const valueField = () => (typed.parentElement.hidden ? chosen : typed);

  function remove(key) {
    const { question } = current();
    change(withDesign(question, place, withCorrections(question.designs[place], (pairs) => withoutPair(pairs, key))));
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
    const key = fact.value;
    const value = field.value.trim();
    const refusal = await attempt(place, (design) => withCorrections(design, (pairs) => withPair(pairs, key, value)));
    if (refusal) complain(error, field, refusal);
    // The next correction may have been typed in the meantime.
    else if (typed.value.trim() === value && fact.value === key) typed.value = "";
  });
  watch(
    ({ capabilities }) => [capabilities],
    ({ result, failure }) => {
      setOptions(fact, (result?.facts ?? []).map(({ key }) => [key, factName(key)]));
      offerValues();
      fill(error, failure);
    },
  );
  watch(({ question }) => [requestText(question)], forgetError);
  watch(
    ({ question }) => [question.designs[place] && inForce(question.designs[place]).corrections],
    (corrections = []) => {
      const chipOf = (pair) => chip(correctionInWords(pair), () => remove(pair[0]), card.querySelector("summary"));
      fill(card.querySelector(".chips"), corrections.map(chipOf));
    },
  );
}
