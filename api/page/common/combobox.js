// An editable combobox, after the ARIA pattern. Nothing is selected until an arrow key is pressed, so Enter takes
// what was typed.

import { fill, html } from "./dom.js";
import { turns } from "./server.js";

const PAUSE_MS = 120;
const ATTRIBUTES = {
  role: "combobox",
  "aria-autocomplete": "list",
  "aria-expanded": false,
  autocomplete: "off",
  autocapitalize: "off",
  spellcheck: false,
  maxlength: 300,
};

/**
 * Makes a combobox of an input, whose list is put after it. `suggest(text, signal)` resolves to `[{name, note}]`.
 * Returns a function that takes whatever is still typed. With `keepsText`, a choice stays in the input.
 */
export function combobox(input, { suggest, choose, keepsText = false }) {
  const list = html("ul", { id: `${input.id}-list`, role: "listbox", "aria-label": "Suggestions", tabindex: -1 });
  list.hidden = true;
  input.after(list);
  for (const [name, value] of Object.entries({ ...ATTRIBUTES, "aria-controls": list.id })) {
    input.setAttribute(name, value);
  }
  const nextTurn = turns();
  let options = [];
  let active = -1;
  let timer;

  function activate(place) {
    active = place;
    [...list.children].forEach((item, index) => item.setAttribute("aria-selected", index === place));
    if (place < 0) return input.removeAttribute("aria-activedescendant");
    input.setAttribute("aria-activedescendant", list.children[place].id);
    list.children[place].scrollIntoView({ block: "nearest" });
  }

  function show(found) {
    const item = ({ name, note }, place) => {
      const attributes = { id: `${list.id}-${place}`, role: "option", onclick: () => take(name) };
      return html("li", attributes, html("span", {}, name), html("span", { class: "hint" }, note));
    };
    options = found;
    fill(list, found.map(item));
    list.hidden = !found.length;
    input.setAttribute("aria-expanded", !list.hidden);
    activate(-1);
  }

  function close() {
    clearTimeout(timer);
    nextTurn();
    show([]);
  }

  function take(name) {
    input.value = keepsText ? name : "";
    close();
    if (name) choose(name);
  }

  async function open() {
    const signal = nextTurn();
    // Any name may be typed, so the field is still of use without suggestions.
    const found = await suggest(input.value.trim(), signal).catch(() => []);
    if (signal.aborted) return;
    const kept = options[active]?.name;
    show(found);
    activate(found.findIndex(({ name }) => name === kept));
  }

  input.addEventListener("input", () => {
    clearTimeout(timer);
    activate(-1);
    if (input.value.trim()) timer = setTimeout(open, PAUSE_MS);
    else close();
  });
  input.addEventListener("keydown", (event) => {
    if (event.isComposing || event.ctrlKey || event.metaKey) return;
    const name = options[active]?.name ?? input.value.trim();
    if (event.key.match(/^Arrow(Up|Down)$/) && list.hidden) open();
    else if (event.key === "ArrowDown") activate((active + 1) % options.length);
    else if (event.key === "ArrowUp") activate((active > 0 ? active : options.length) - 1);
    else if (event.key === "Enter" && name) take(name);
    else if (event.key === "Escape" && list.hidden) take("");
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  });
  input.addEventListener("blur", close);
  // A click on an option must not take the focus, which would close the list first.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  return () => take(input.value.trim());
}
