// Intervals on the 0-100 axis. They are decoration to a screen reader: the cells beside them hold the figures.

import { html } from "./dom.js";

export const TICKS = [0, 25, 50, 75, 100];

export const mark = (kind, at, ...children) => html("span", { class: kind, "--at": `${at}%` }, children);

export const range = (kind, { low, high }) => html("span", { class: kind, "--at": `${low}%`, "--to": `${high}%` });

export const track = (...marks) => html("div", { class: "track", "aria-hidden": "true" }, marks);

export const axis = () =>
  html("div", { class: "axis", "aria-hidden": "true" }, TICKS.map((at) => mark("tick", at, at)));

export const key = (kind, text) => html("li", {}, html("span", { class: `key ${kind}` }), text);

/** A forecast's bar and dot, which move there from `last` if it is given. A measured score is a stroke. */
export function bar(forecast, last) {
  const isMeasured = forecast.basis === "measured";
  const span = range(isMeasured ? "bar reported" : "bar", forecast);
  const dot = mark(isMeasured ? "measured" : "dot", forecast.score);
  if (last && !matchMedia("(prefers-reduced-motion: reduce)").matches) {
    const timing = { duration: 600, easing: "ease-in-out" };
    span.animate([{ offset: 0, left: `${last.low}%`, right: `${100 - last.high}%` }], timing);
    dot.animate([{ offset: 0, left: `${last.score}%` }], timing);
  }
  return [span, dot];
}
