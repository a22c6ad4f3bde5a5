// What is under "More options": each design's benchmarks and items, and the goal.

import { combobox } from "../common/combobox.js";
import { byId, chip, copyOf, fill, setValue } from "../common/dom.js";
import { change, refresh, type } from "../state/asking.js";
import { LETTERS, withDesign, withTask } from "../state/question.js";
import { current, watch } from "../state/store.js";
import { suggestBenchmarks } from "./suggestions.js";

/** Returns a function that takes a benchmark that is still being typed. */
export function startDesignOptions(place) {
  const root = copyOf("design-options");
  const letter = LETTERS[place];
  const relation = root.querySelector("[name=relation]");
  const benchmark = root.querySelector("[name=benchmark]");
  const items = root.querySelector("[name=items]");
  const design = () => current().question.designs[place];
  const changeTask = (changes) => change(withDesign(current().question, place, withTask(design(), changes)));
  root.classList.add(`wording-${letter.toLowerCase()}`);
  root.querySelector("legend").textContent = `Design ${letter}`;
  benchmark.id = `benchmark-${letter.toLowerCase()}`;
  root.querySelector(".benchmark label").htmlFor = benchmark.id;
  byId("options-by-design").append(root);

  function addBenchmark(name) {
    const others = design().relation === "like" ? design().benchmarks.filter((other) => other !== name) : [];
    changeTask({ benchmarks: [...others, name] });
  }

  relation.addEventListener("change", () => changeTask({ relation: relation.value }));
  items.addEventListener("input", () => {
    type(withDesign(current().question, place, { ...design(), items: items.value }));
  });
  items.addEventListener("change", refresh);
  watch(
    ({ question }) => [question.designs[place]],
    (shown) => {
      root.hidden = !shown;
      if (!shown) return;
      setValue(relation, shown.relation);
      setValue(items, shown.items);
      // A task can be like several benchmarks, but can be only one.
      relation.querySelector("[value=is]").disabled = shown.benchmarks.length > 1;
      const remove = (name) => () => changeTask({ benchmarks: shown.benchmarks.filter((other) => other !== name) });
      fill(root.querySelector(".chips"), shown.benchmarks.map((name) => chip(name, remove(name), benchmark)));
    },
  );
  return combobox(benchmark, { suggest: suggestBenchmarks, choose: addBenchmark });
}

export function startGoal() {
  const goal = byId("goal");
  const pass = byId("pass");
  goal.addEventListener("change", () => change({ ...current().question, goal: goal.value }));
  pass.addEventListener("input", () => type({ ...current().question, pass: pass.value }));
  pass.addEventListener("change", refresh);
  watch(
    ({ question }) => [question.goal, question.pass],
    (kind, score) => {
      setValue(goal, kind);
      setValue(pass, score);
      byId("pass-field").hidden = kind !== "pass";
    },
  );
}

/** Opens the options whenever one of them changes, so that none bears on a forecast unseen. */
export function revealOptions() {
  function optionsOf({ designs, goal, scored }) {
    return [goal, ...scored, ...designs.flatMap(({ items, benchmarks }) => [items, ...benchmarks])].join("");
  }

  watch(
    ({ question }) => [optionsOf(question)],
    (options) => {
      if (options) byId("options").open = true;
    },
  );
}
