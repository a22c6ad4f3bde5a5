// The field for the models, and those for the benchmark scores of a model that precog doesn't know.

import { combobox } from "../common/combobox.js";
import { byId, chip, complain, fill, withdraw } from "../common/dom.js";
import { change } from "../state/asking.js";
import { withPair, withoutPair } from "../state/question.js";
import { current, watch } from "../state/store.js";
import { suggestBenchmarks, suggestModels } from "./suggestions.js";

const changeTo = (changes) => change({ ...current().question, ...changes });

/** Returns a function that takes a name that is still being typed. */
export function startModels() {
  function add(name) {
    const { models } = current().question;
    if (!models.some((other) => other.toLowerCase() === name.toLowerCase())) changeTo({ models: [...models, name] });
  }

  watch(
    ({ question }) => [question.models],
    (models) => {
      const remove = (name) => () => changeTo({ models: models.filter((other) => other !== name) });
      fill(byId("models"), models.map((name) => chip(name, remove(name), byId("model"))));
    },
  );
  return combobox(byId("model"), { suggest: suggestModels, choose: add });
}

/** Returns a function that takes a score that is still being typed. */
export function startOwnScores() {
  const benchmark = byId("scored-benchmark");
  const score = byId("scored-score");
  const error = byId("scored-error");
  const isFilled = (field) => field.value.trim() !== "";

  function add() {
    withdraw(error, benchmark);
    withdraw(error, score);
    if (!isFilled(benchmark)) return complain(error, benchmark, "Name a benchmark that your model has been run on.");
    if (!isFilled(score)) return complain(error, score, "Give its score there, from 0 to 100.");
    changeTo({ scored: withPair(current().question.scored, benchmark.value.trim(), score.value.trim()) });
    benchmark.value = "";
    score.value = "";
  }

  combobox(benchmark, { suggest: suggestBenchmarks, choose: () => score.focus(), keepsText: true });
  byId("add-score").addEventListener("click", add);
  score.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    add();
    if (!isFilled(benchmark)) benchmark.focus();
  });
  watch(
    ({ question }) => [question.scored],
    (scored) => {
      const remove = (name) => () => changeTo({ scored: withoutPair(scored, name) });
      fill(byId("scored"), scored.map(([name, value]) => chip(`${name}: ${value}`, remove(name), benchmark)));
    },
  );
  return () => {
    if (isFilled(benchmark) && isFilled(score)) add();
  };
}
