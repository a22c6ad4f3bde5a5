// Forecast against measured, a mark for each settled entry.

import { hint, html, svg } from "../common/dom.js";
import { count, exact, fixed, whole } from "../common/format.js";
import { TICKS, key } from "../common/track.js";
import { honestInterval, isHeld } from "./outcomes.js";

const MOST_MARKS = 2000;
/** Past this many, the intervals would hide the marks. */
const MOST_WHISKERS = 60;

function point(entry, size) {
  const x = entry.score;
  const y = 100 - entry.measured;
  const figures = `forecast ${fixed(entry.score)} (${honestInterval(entry)}), measured ${exact(entry.measured)}`;
  const title = svg("title", {}, `${entry.name}, ${entry.model}: ${figures}`);
  if (isHeld(entry)) return svg("circle", { class: "held", cx: x, cy: y, r: size }, title);
  const reach = 1.3 * size;
  const diamond = `M${x} ${y - reach}l${reach} ${reach}-${reach} ${reach}-${reach}-${reach}z`;
  return svg("path", { class: "missed", d: diamond }, title);
}

const whisker = ({ low, high, measured }) => svg("path", { class: "whisker", d: `M${low} ${100 - measured}H${high}` });

const frame = () => [
  TICKS.map((at) => [
    svg("path", { class: "grid", d: `M${at} 0V100M0 ${at}H100` }),
    svg("text", { x: at, y: 106 }, at),
    svg("text", { x: -2.5, y: 101.2 - at, class: "end" }, at),
  ]),
  svg("path", { class: "diagonal", d: "M0 100L100 0" }),
  svg("text", { x: 50, y: 112 }, "Forecast"),
  svg("text", { x: -50, y: -11, transform: "rotate(-90)" }, "Measured"),
];

/** The content of a `<figure>`. */
export function scatter(settled) {
  const drawn = settled.slice(-MOST_MARKS);
  const few = drawn.length <= MOST_WHISKERS;
  const above = settled.filter(({ measured, high }) => measured > high).length;
  const below = settled.filter(({ measured, low }) => measured < low).length;
  const inside = settled.length - above - below;
  const places = `${whole(inside)} within the interval, ${whole(above)} above it and ${whole(below)} below`;
  const summary = `${count(settled.length, "measured score")}: ${places}.`;
  const chart = svg(
    "svg",
    { viewBox: "-15 -3 119 117", role: "img", "aria-label": `Forecast against measured. ${summary}` },
    frame(),
    few && drawn.map(whisker),
    drawn.map((entry) => point(entry, few ? 1.2 : 0.75)),
  );
  const legend = [
    key("held", "Held"),
    key("missed", "Missed"),
    few && key("whisker", "80% interval"),
    key("diagonal", "Exact"),
  ];
  const cut = drawn.length < settled.length && ` The latest ${whole(MOST_MARKS)} are drawn.`;
  return [chart, html("figcaption", {}, html("ul", { class: "legend" }, legend), hint(summary, cut))];
}
