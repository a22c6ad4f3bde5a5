// Builds elements. A string always becomes a text node, so nothing that a user typed is ever parsed as markup.

export const byId = (id) => document.getElementById(id);

const isPresent = (value) => value !== null && value !== undefined && value !== false;

/** Replaces the children of `node`. Nested lists are flattened, and `null`, `undefined` and `false` are left out. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(isPresent));
  return node;
}

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (!isPresent(value)) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else node.setAttribute(name, value);
  }
  return fill(node, children);
}

export const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Returns a copy of a `<template>`'s element. */
export const copyOf = (id) => byId(id).content.firstElementChild.cloneNode(true);

export const hint = (...children) => html("p", { class: "hint" }, children);

/** Text for a screen reader alone. */
export const unseen = (text) => html("span", { class: "unseen" }, text);

export const button = (text, onclick, attributes = {}) =>
  html("button", { type: "button", onclick, ...attributes }, text);

export const column = (kind, ...content) => html("th", { scope: "col", class: kind }, content);

/** One row of a `<dl>`. */
export const figure = (name, value, note) =>
  html("div", {}, html("dt", {}, name), html("dd", {}, value), note ? html("dd", { class: "hint" }, note) : null);

/** A removable list item. Its button goes with it, so the focus moves to `next`. */
export function chip(text, remove, next) {
  const onclick = () => {
    remove();
    next.focus();
  };
  return html("li", {}, html("span", {}, text), button(null, onclick, { "aria-label": `Remove ${text}` }));
}

/** Sets a field's value only if it differs, because setting it moves the cursor and ends the browser's own undo. */
export function setValue(field, value) {
  if (field.value !== value) field.value = value;
}

/** Gives a `<select>` its options, each a value and its text, and keeps the choice if it is still among them. */
export function setOptions(select, options) {
  const chosen = select.value;
  fill(select, options.map(([value, text]) => html("option", { value, selected: String(value) === chosen }, text)));
}

/** Handles a form's submission in the page. */
export function onSubmit(form, handle) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    handle();
  });
}

/** Shows a problem with `field` in `place`, until the field is edited or the problem is withdrawn. */
export function complain(place, field, message) {
  place.textContent = message;
  field.setAttribute("aria-invalid", "true");
  field.focus();
  field.addEventListener("input", () => withdraw(place, field), { once: true });
}

export function withdraw(place, field) {
  place.textContent = "";
  field.removeAttribute("aria-invalid");
}
