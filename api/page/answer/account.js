// The cards that account for one design's forecast: the advice, what was read, the precedents and the reasons.

import { byId, copyOf, fill, html } from "../common/dom.js";
import { LETTERS } from "../state/question.js";
import { current, watch } from "../state/store.js";
import { advice } from "./advice.js";
import { startCorrections } from "./corrections.js";
import { precedents, reading, reasons } from "./grounds.js";

const MODELS_SIDE_BY_SIDE = 3;

const hasRoom = () => current().answer.designs.length === 1 && matchMedia("(min-width: 72rem)").matches;

export function startAccount(place) {
  const root = copyOf("account");
  const letter = LETTERS[place];
  root.classList.add(`wording-${letter.toLowerCase()}`);
  for (const title of root.querySelectorAll("h2")) {
    title.prepend(html("span", { class: "letter if-comparing" }, letter, " "));
  }
  byId("accounts").append(root);
  startCorrections(root.querySelector(".reading"), place);

  watch(
    ({ answer }) => [answer?.designs[place]],
    (design) => {
      root.hidden = !design;
      if (!design) return;
      fill(root.querySelector(".advice .content"), advice(design, place));
      fill(root.querySelector(".reading .content"), reading(design));
      fill(root.querySelector(".reasons .content"), reasons(design, hasRoom() ? MODELS_SIDE_BY_SIDE : 1));
      fill(root.querySelector(".precedents .content"), precedents(design));
    },
  );
}
