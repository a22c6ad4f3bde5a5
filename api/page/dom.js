// Builds elements. A string always becomes a text node, so nothing that a user typed is ever parsed as markup.

export const byId = (id) => document.getElementById(id);

const present = (value) => value !== null && value !== undefined && value !== false;

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(present));
  return node;
}

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes).filter(([, value]) => present(value))) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else node.setAttribute(name, value);
  }
  return fill(node, children);
}

export const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const hint = (...children) => html("p", { class: "hint" }, children);

export const unseen = (text) => html("span", { class: "unseen" }, text);

/** One row of a `<dl>`. */
export const figure = (name, value, note) =>
  html("div", {}, html("dt", {}, name), html("dd", {}, value), note && html("dd", { class: "hint" }, note));

/** A removable list item. Its button goes with it, so the focus moves to `next`. */
export function chip(text, remove, next) {
  const onclick = () => {
    remove();
    next.focus();
  };
  const button = html("button", { type: "button", "aria-label": `Remove ${text}`, onclick });
  return html("li", {}, html("span", {}, text), button);
}

/** Show a problem with `field` in `place`, until the field is edited. */
export function complain(place, field, message) {
  place.textContent = message;
  field.setAttribute("aria-invalid", "true");
  field.focus();
  const forget = () => {
    place.textContent = "";
    field.removeAttribute("aria-invalid");
  };
  field.addEventListener("input", forget, { once: true });
}
