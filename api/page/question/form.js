// The form that holds the question: its parts, the Forecast button, the examples, and the way back from a replacement.

import { button, byId, complain, fill, onSubmit, withdraw } from "../common/dom.js";
import { ask, change, refresh, replace } from "../state/asking.js";
import { step } from "../state/history.js";
import {
  EMPTY_DESIGN, EMPTY_QUESTION, LETTERS, copyForComparing, isDescribed, requestText,
} from "../state/question.js";
import { current, update, watch } from "../state/store.js";
import { EXAMPLES } from "./examples.js";
import { startModels, startOwnScores } from "./models.js";
import { revealOptions, startDesignOptions, startGoal } from "./options.js";
import { startUpload } from "./upload.js";
import { descriptionField, startWording } from "./wording.js";

// The answer is brought into view if less of it than this is on the screen.
const LEAST_VISIBLE_PIXELS = 240;

async function askAndShow() {
  const isShown = await ask();
  const isBelowTheFold = byId("answer").getBoundingClientRect().top > innerHeight - LEAST_VISIBLE_PIXELS;
  if (isShown && isBelowTheFold) byId("answer").scrollIntoView();
}

function submit() {
  const undescribed = current().question.designs.findIndex((design) => !isDescribed(design));
  if (undescribed < 0) return askAndShow();
  const advice = "Describe the evaluation in a few sentences, or start from an example.";
  complain(byId("question-error"), descriptionField(undescribed), advice);
}

function questionOf({ description, models }) {
  return { ...EMPTY_QUESTION, designs: [{ ...EMPTY_DESIGN, text: description }], models };
}

function useExample(example) {
  const untouched = [EMPTY_QUESTION, ...EXAMPLES.map(questionOf)].map(requestText);
  // From one example to the next, the way back still leads to the user's own text.
  if (untouched.includes(requestText(current().question))) step({ question: questionOf(example) });
  else replace(questionOf(example), "The example replaced your question.");
  askAndShow();
}

function startComparing() {
  byId("compare").addEventListener("click", () => {
    const { question } = current();
    change({ ...question, designs: [question.designs[0], copyForComparing(question.designs[0])] });
    descriptionField(1).focus();
  });
  byId("stop-comparing").addEventListener("click", () => {
    const { question } = current();
    replace({ ...question, designs: [question.designs[0]] }, "Design B was removed.");
    refresh();
    byId("compare").focus();
  });
  watch(
    ({ question }) => [question.designs.length > 1],
    (isComparing) => {
      byId("question").classList.toggle("comparing", isComparing);
      byId("label-a").textContent = isComparing ? "Wording A" : "Description";
      byId("wording-b").hidden = !isComparing;
      byId("starters").hidden = isComparing;
    },
  );
}

function startUndo() {
  byId("undo").addEventListener("click", () => {
    replace(current().replaced.question, "Your earlier question is back.");
    if (!current().question.asked) update({ answer: null });
    refresh();
  });
  byId("dismiss").addEventListener("click", () => {
    update({ replaced: null });
    descriptionField(0).focus();
  });
  watch(
    ({ replaced }) => [replaced],
    (replaced) => {
      byId("replaced").classList.toggle("unseen", !replaced);
      byId("replaced-choices").hidden = !replaced;
      fill(byId("replaced-notice"), replaced?.notice);
    },
  );
}

export function startForm() {
  const form = byId("question");
  const places = [...LETTERS.keys()];
  const takers = [startModels(), startOwnScores(), ...places.map(startDesignOptions)];
  places.forEach(startWording);
  startGoal();
  revealOptions();
  startUpload();
  startComparing();
  startUndo();
  byId("examples").append(...EXAMPLES.map((one) => button(one.name, () => useExample(one), { class: "link" })));

  onSubmit(form, () => {
    for (const takeWhatIsTyped of takers) takeWhatIsTyped();
    submit();
  });
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    form.requestSubmit();
  });
  watch(
    ({ failure, waiting }) => [failure, waiting],
    (failure) => {
      for (const place of places) withdraw(byId("question-error"), descriptionField(place));
      fill(byId("question-error"), failure);
    },
  );
}
