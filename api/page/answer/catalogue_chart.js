// Draws each candidate's score against its cost or its release date. It is drawn in pixels, so its text stays legible.

import { hint, html, svg } from "../common/dom.js";
import { chance, count, exact, fixed, interval, listed, money, whole } from "../common/format.js";
import { key } from "../common/track.js";
import { callouts } from "./callouts.js";

const HEIGHT = 420;
const MARGIN = { left: 30, right: 10, top: 12, bottom: 44 };
const BOTTOM = HEIGHT - MARGIN.bottom;
const SCORE_STEP = 10;
const RADIUS = 3.5;
const NAMED_RADIUS = 5;
const TICK_SPACING = 64;
const LINE_HEIGHT = 16;
const MOST_NAMED = 6;
const YEAR_MS = 365.25 * 24 * 60 * 60 * 1000;
const EPOCH_YEAR = 1970;

/** On both axes a tick stands at each whole number: a power of ten, or a year. */
const AXES = {
  cost: {
    needs: "a price",
    valueOf: ({ cost }) => (cost > 0 ? Math.log10(cost) : null),
    tickText: (power) => money(10 ** power),
    title: ({ items }) => `Cost of ${count(items, "item")}`,
  },
  released: {
    needs: "a release date",
    valueOf: ({ released }) => (released ? EPOCH_YEAR + Date.parse(released) / YEAR_MS : null),
    tickText: String,
    title: () => "Release date",
  },
};

function steps(first, last, stride) {
  return Array.from({ length: Math.floor((last - first) / stride) + 1 }, (_, place) => first + place * stride);
}

function horizontalScale(values, width) {
  const lowest = Math.floor(Math.min(...values));
  const highest = Math.floor(Math.max(...values));
  const unit = (width - MARGIN.left - MARGIN.right) / (highest + 1 - lowest);
  const ticks = steps(lowest, highest, Math.ceil(TICK_SPACING / unit));
  return { at: (value) => MARGIN.left + (value - lowest) * unit, ticks };
}

/** It spans only the scores that are drawn, or the models on an easy task would all lie on one line. */
function verticalScale(scores) {
  const lowest = Math.min(SCORE_STEP * Math.floor(Math.min(...scores) / SCORE_STEP), 100 - SCORE_STEP);
  const highest = Math.max(SCORE_STEP * Math.ceil(Math.max(...scores) / SCORE_STEP), lowest + SCORE_STEP);
  const unit = (BOTTOM - MARGIN.top) / (highest - lowest);
  return { at: (score) => BOTTOM - (score - lowest) * unit, ticks: steps(lowest, highest, SCORE_STEP) };
}

const across = (kind, y, width) => svg("path", { class: kind, d: `M${MARGIN.left} ${y}H${width - MARGIN.right}` });

const upright = (kind, x, from, to) => svg("path", { class: kind, d: `M${x} ${from}V${to}` });

function frame(axis, horizontal, vertical, width) {
  return [
    vertical.ticks.map((score) => [
      across("grid", vertical.at(score), width),
      svg("text", { class: "end", x: MARGIN.left - 5, y: vertical.at(score) }, score),
    ]),
    horizontal.ticks.map((tick) => [
      upright("grid", horizontal.at(tick), MARGIN.top, BOTTOM),
      svg("text", { x: horizontal.at(tick), y: BOTTOM + LINE_HEIGHT }, axis.tickText(tick)),
    ]),
  ];
}

function marker({ candidate, x, y }, isNamed) {
  const { model, score, basis, cost, released, cannot } = candidate;
  const figures = `${fixed(score)} (${interval(candidate)}), chance ${chance(candidate.chance)}`;
  const title = svg("title", {}, listed(`${model}: ${figures}`, basis, cost && money(cost), released, cannot));
  const kind = `candidate ${candidate.isLikely ? "likely" : "unlikely"} ${isNamed ? "named" : ""}`;
  const radius = isNamed ? NAMED_RADIUS : RADIUS;
  if (basis !== "measured") return svg("circle", { class: kind, cx: x, cy: y, r: radius }, title);
  return svg("rect", { class: kind, x: x - radius, y: y - radius, width: 2 * radius, height: 2 * radius }, title);
}

function caption(choice, placed, summary) {
  const legend = [
    key("wanted", `${choice.read_as.lower_is_better ? "At most" : "At least"} ${exact(choice.reach)}`),
    key("likely", `Chance of ${chance(choice.chance)} or more`),
    key("unlikely", "Less likely"),
    placed.some(({ basis }) => basis === "measured") && key("square", "Measured"),
    key("spread", "80% interval"),
  ];
  return html("figcaption", {}, html("ul", { class: "legend" }, legend), hint(summary));
}

/** Returns the content of a `<figure>` that is `width` pixels wide. The pick and the user's models are named. */
export function catalogueChart(choice, axisName, width) {
  const axis = AXES[axisName];
  const placed = choice.candidates.filter((candidate) => axis.valueOf(candidate) !== null);
  if (!placed.length) return hint(`None of the models has ${axis.needs}.`);
  const picked = placed.filter(({ model }) => model === (choice.pick ?? choice.nearest_miss));
  const named = [...new Set([...picked, ...placed.filter(({ isOwn }) => isOwn)])].slice(0, MOST_NAMED);
  const ends = named.flatMap(({ low, high }) => [low, high]);
  const horizontal = horizontalScale(placed.map(axis.valueOf), width);
  const vertical = verticalScale([choice.reach, ...ends, ...placed.map(({ score }) => score)]);
  const pointOf = (candidate) => ({
    candidate,
    x: horizontal.at(axis.valueOf(candidate)),
    y: vertical.at(candidate.score),
    top: vertical.at(candidate.high),
    bottom: vertical.at(candidate.low),
  });
  const points = named.map(pointOf);
  const others = placed.filter((candidate) => !named.includes(candidate)).map(pointOf);
  const names = callouts(points, others, { left: MARGIN.left, right: width - 1, top: 1, bottom: BOTTOM });
  const missing = choice.candidates.length - placed.length;
  const leftOut = missing ? ` ${whole(missing)} more lack ${axis.needs}.` : "";
  const summary = `The chart has ${count(placed.length, "model")}.${leftOut}`;
  const label = `Score against ${axis.title(choice).toLowerCase()}. ${summary}`;
  const chart = svg(
    "svg",
    { width, height: HEIGHT, role: "img", "aria-label": label },
    frame(axis, horizontal, vertical, width),
    svg("text", { x: (MARGIN.left + width) / 2, y: HEIGHT - LINE_HEIGHT / 2 }, axis.title(choice)),
    others.map((point) => marker(point, false)),
    across("wanted", vertical.at(choice.reach), width),
    names.map(({ leader }) => leader),
    points.map(({ x, top, bottom }) => upright("spread", x, bottom, top)),
    points.map((point) => marker(point, true)),
    names.map(({ name }) => name),
  );
  return [chart, caption(choice, placed, summary)];
}
