// One design's description, with its corrections, and the notice about what was given for an earlier wording of it.

import { button, byId, fill, html, setValue } from "../common/dom.js";
import { correctionInWords, evidenceInWords } from "../common/format.js";
import { change, refresh, replace, type } from "../state/asking.js";
import { LETTERS, inForce, withDesign, withGiven, withTask } from "../state/question.js";
import { current, watch } from "../state/store.js";

export const descriptionField = (place) => byId(`description-${LETTERS[place].toLowerCase()}`);

function setAsideNotice(place) {
  const { designs } = current().question;
  const given = [...designs[place].evidence.map(evidenceInWords), ...designs[place].corrections.map(correctionInWords)];

  function choice(text, act) {
    const onclick = () => {
      const { question } = current();
      act(question, question.designs[place]);
      descriptionField(place).focus();
    };
    return button(text, onclick, { class: "link" });
  }

  function keep(question, design) {
    change(withDesign(question, place, { ...design, givenFor: null }));
  }

  function compare(question, design) {
    const earlier = { ...design, ...design.givenFor, givenFor: null };
    change({ ...question, designs: [earlier, withGiven(design, {})] });
  }

  function drop(question, design) {
    replace(withDesign(question, place, withGiven(design, {})), "What was given for the earlier wording was dropped.");
    refresh();
  }

  return [
    html("p", {}, `The task has changed, so this is set aside: ${given.join("; ")}.`),
    html(
      "p",
      { class: "choices" },
      choice("It still applies", keep),
      designs.length === 1 && choice("Compare with the earlier wording", compare),
      choice("Drop it", drop),
    ),
  ];
}

export function startWording(place) {
  const field = descriptionField(place);
  const notice = field.closest(".wording").querySelector(".set-aside");
  field.addEventListener("input", () => {
    const { question } = current();
    type(withDesign(question, place, withTask(question.designs[place], { text: field.value })));
  });
  watch(
    ({ question }) => [question.designs[place]?.text ?? ""],
    (text) => setValue(field, text),
  );
  watch(
    ({ question }) => [question.designs[place] && inForce(question.designs[place]).corrections],
    (corrections = []) => {
      const line = corrections.length > 0 && `With ${corrections.map(correctionInWords).join("; ")}.`;
      fill(field.closest(".wording").querySelector(".corrected"), line);
    },
  );
  watch(
    ({ question }) => [question.designs[place]?.givenFor, question.designs.length],
    (givenFor) => fill(notice, givenFor && setAsideNotice(place)),
  );
}
