/** One figure over a trainee's attempts, as a line chart. */

import { element, svg } from "./dom.js";

/** @import { Curve } from "./types.js" */

const [WIDTH, HEIGHT] = [300, 170];
const PLOT = { left: 36, right: WIDTH - 12, top: 12, bottom: HEIGHT - 34 };
const MOST_LABELS = 6;
const MOST_DOTS = 60;

/**
 * Return a round step that covers a span in a few.
 * @param {number} span
 * @param {number} most
 */
function roundStep(span, most) {
  const power = 10 ** Math.floor(Math.log10(span / most));
  return power * ([1, 2, 5].find((factor) => factor * power * most >= span) ?? 10);
}

/** @param {number} value */
const written = (value) => String(Number(value.toPrecision(3)));

/**
 * @param {Curve} curve
 * @param {number} bestIndex The attempt to single out, or -1.
 */
export function chart({ name, unit, values }, bestIndex) {
  const points = values.flatMap((value, index) => (value === null ? [] : [{ value, index }]));
  const known = points.map(({ value }) => value);
  const [least, most] = [Math.min(0, ...known), Math.max(0, ...known)];
  const rounded = roundStep(most - least || 1, 4);
  const step = known.every(Number.isInteger) ? Math.max(1, rounded) : rounded;
  const [first, last] = [Math.floor(least / step), Math.max(1, Math.ceil(most / step))];
  const x = (/** @type {number} */ index) =>
    PLOT.left + ((index + 0.5) / values.length) * (PLOT.right - PLOT.left);
  const y = (/** @type {number} */ value) =>
    PLOT.bottom - ((value / step - first) / (last - first)) * (PLOT.bottom - PLOT.top);

  const parts = [];
  for (let tick = first; tick <= last; tick += 1) {
    const level = y(tick * step);
    parts.push(
      svg("line", { class: "grid", x1: PLOT.left, x2: PLOT.right, y1: level, y2: level }),
      svg("text", { x: PLOT.left - 6, y: level + 4, "text-anchor": "end" }, written(tick * step)),
    );
  }
  const every = Math.max(1, roundStep(values.length, MOST_LABELS));
  for (let number = every; number <= values.length; number += every) {
    const place = { x: x(number - 1), y: PLOT.bottom + 15, "text-anchor": "middle" };
    parts.push(svg("text", place, String(number)));
  }
  const middle = (PLOT.left + PLOT.right) / 2;
  parts.push(svg("text", { x: middle, y: HEIGHT - 3, "text-anchor": "middle" }, "Attempt"));
  const line = points.map(({ value, index }) => `${x(index)},${y(value)}`).join(" ");
  parts.push(svg("polyline", { points: line }));
  for (const { value, index } of points) {
    const isBest = index === bestIndex;
    if (!isBest && points.length > MOST_DOTS) continue;
    const dot = { cx: x(index), cy: y(value), r: isBest ? 6 : 3.5, class: isBest && "best" };
    const words = `Attempt ${index + 1}: ${written(value)} ${unit}`;
    parts.push(svg("circle", dot, svg("title", {}, words)));
  }

  const summary = `${name}, from ${written(known[0])} to ${written(known[known.length - 1])} ${unit}`;
  return element(
    "figure",
    { class: "card" },
    element("figcaption", {}, unit ? `${name}, ${unit}` : name),
    svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": summary }, ...parts),
  );
}
