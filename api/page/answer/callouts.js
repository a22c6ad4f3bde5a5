// Names dots of a chart. Each name has its score, stands in a box, and is tied to its dot by a line.

import { svg } from "../common/dom.js";
import { fixed } from "../common/format.js";

const BOX = { height: 18, letterWidth: 7.4, padding: 10 };
// No box is tried straight above or below its dot, where its line would run along the interval.
const SHIFTS_ACROSS = [16, 32, 56, 88].flatMap((shift) => [shift, -shift]);
const SHIFTS_DOWN = [0, 14, 28, 42, 60, 80, 100, 130, 160, 200].flatMap((shift) => [-shift, shift]);
// A box or a line is in the way of whatever is within this many pixels of it.
const CLEARANCE = { named: 12, other: 4 };
// What it costs to be in the way of each thing, in pixels of a longer line.
const COST = { box: 10000, named: 2000, line: 200, other: 25 };
const PLACES_ON_A_LINE = 16;

const within = (value, least, most) => Math.max(least, Math.min(value, most));

const distance = (one, other) => Math.hypot(one.x - other.x, one.y - other.y);

const nearestOn = (box, { x, y }) => ({ x: within(x, box.left, box.right), y: within(y, box.top, box.bottom) });

const isNear = (box, point, pixels) => distance(nearestOn(box, point), point) < pixels;

const overlap = (one, other) =>
  one.left <= other.right && other.left <= one.right && one.top <= other.bottom && other.top <= one.bottom;

function placesBetween(from, to) {
  const shares = Array.from({ length: PLACES_ON_A_LINE }, (_, place) => (place + 1) / PLACES_ON_A_LINE);
  return shares.map((share) => ({ x: from.x + share * (to.x - from.x), y: from.y + share * (to.y - from.y) }));
}

/** Returns the callouts that could name `point`, each a `box` within `bounds` and the `line` that leads to it. */
function optionsFor(point, width, bounds) {
  return SHIFTS_ACROSS.flatMap((across) =>
    SHIFTS_DOWN.map((down) => {
      const left = within(point.x + across - (across < 0 ? width : 0), bounds.left, bounds.right - width);
      const top = within(point.y + down - BOX.height / 2, bounds.top, bounds.bottom - BOX.height);
      const box = { left, right: left + width, top, bottom: top + BOX.height };
      return { box, line: placesBetween(point, nearestOn(box, { x: point.x + across, y: point.y + down })) };
    }),
  );
}

function costOf({ box, line }, point, { named, others, taken }) {
  const crosses = (places, other) => places.some((place) => isNear(other, place, CLEARANCE.other));
  const passes = (other) => other !== point && line.some((place) => distance(place, other) < CLEARANCE.named);
  const intervals = named.map(({ x, top, bottom }) => ({ left: x, right: x, top, bottom }));
  const obstacles = [
    [COST.box, taken.filter((other) => overlap(box, other.box))],
    [COST.named, named.filter((other) => isNear(box, other, CLEARANCE.named))],
    [COST.line, named.filter(passes)],
    [COST.line, intervals.filter((interval) => overlap(box, interval))],
    [COST.line, taken.filter((other) => crosses(line, other.box) || crosses(other.line, box))],
    [COST.other, others.filter((other) => isNear(box, other, CLEARANCE.other))],
  ];
  return obstacles.reduce((sum, [cost, found]) => sum + cost * found.length, distance(point, line.at(-1)));
}

function drawn({ box, line }, point, text) {
  const end = line.at(-1);
  const width = box.right - box.left;
  const frame = svg("rect", { x: box.left, y: box.top, width, height: BOX.height });
  const words = svg("text", { x: box.left + width / 2, y: box.top + BOX.height / 2 }, text);
  return {
    leader: svg("line", { class: "leader", x1: point.x, y1: point.y, x2: end.x, y2: end.y }),
    name: svg("g", { class: "name" }, frame, words),
  };
}

/** Returns a `leader` and a `name` for each of the `named` points, placed where they are least in the way. */
export function callouts(named, others, bounds) {
  const taken = [];
  return named.map((point) => {
    const text = `${point.candidate.model}: ${fixed(point.candidate.score)}`;
    const options = optionsFor(point, text.length * BOX.letterWidth + BOX.padding, bounds);
    const costs = options.map((option) => costOf(option, point, { named, others, taken }));
    const best = options[costs.indexOf(Math.min(...costs))];
    taken.push(best);
    return drawn(best, point, text);
  });
}
