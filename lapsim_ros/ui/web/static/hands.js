/** The tracked hands as in a mirror, and the signs for one that is lost or near an edge. */

import { byId, element, setChildren } from "./dom.js";

/** @import { Side, View } from "./types.js" */

/** @type {Side[]} */
const SIDES = ["LEFT", "RIGHT"];
const NAMES = { LEFT: "Left", RIGHT: "Right" };
/** @type {Record<string, string>} */
const COLOURS = { left: "#28beff", right: "#ff8c28", joint: "#f0f4f8" };
const ARROWS = { RIGHT: "→", DOWN: "↓", LEFT: "←", UP: "↑", BACK: "Back" };
const BONES = [
  [0, 1, 2, 3, 4],
  [0, 5, 6, 7, 8],
  [9, 10, 11, 12],
  [13, 14, 15, 16],
  [0, 17, 18, 19, 20],
  [5, 9, 13, 17],
];
const PINCHING_TIPS = [4, 8];

const canvas = byId("landmarks", HTMLCanvasElement);
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/** @param {View} view */
export function drawHands({ hands, homes, calibration }) {
  const width = calibration ? 960 : 400;
  const height = Math.round(width / (hands?.aspect || 4 / 3));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  pen.clearRect(0, 0, width, height);
  pen.lineWidth = width / 150;
  pen.lineJoin = "round";
  pen.strokeStyle = COLOURS.joint;
  for (const { x, y, radius } of homes) {
    pen.beginPath();
    pen.ellipse(x * width, y * height, radius * width, radius * height, 0, 0, 2 * Math.PI);
    pen.stroke();
  }
  for (const [side, { landmarks, palm }] of Object.entries(hands?.seen ?? {})) {
    const points = landmarks.map(([x, y]) => [x * width, y * height]);
    pen.strokeStyle = COLOURS[side];
    for (const bone of BONES) {
      pen.beginPath();
      for (const joint of bone) pen.lineTo(points[joint][0], points[joint][1]);
      pen.stroke();
    }
    for (const [index, point] of points.entries()) {
      dot(point, PINCHING_TIPS.includes(index) ? 1.8 : 0.9, COLOURS.joint);
    }
    if (homes.length) dot([palm[0] * width, palm[1] * height], 3, COLOURS[side]);
  }
}

/** @param {View} view */
export function drawHandSigns({ lost_hands: lost, edge_warnings: warnings }) {
  setChildren("hand-signs", [lost, warnings], () =>
    SIDES.map((side) => {
      const nearEdge = warnings.some((warning) => warning.side === side);
      const trouble = lost.includes(side) ? ": lost" : nearEdge ? ": at the edge" : "";
      const classes = `hand-sign ${side.toLowerCase()} ${trouble && "warned"}`;
      return element("span", { class: classes }, NAMES[side] + trouble);
    }),
  );
  setChildren("edges", warnings, () =>
    warnings.map(({ side, way }) =>
      element(
        "div",
        { class: `edge ${side.toLowerCase()}` },
        element("b", {}, ARROWS[way]),
        `${NAMES[side]} hand`,
      ),
    ),
  );
}

/**
 * @param {number[]} point
 * @param {number} strokes Its radius.
 * @param {string} colour
 */
function dot([x, y], strokes, colour) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, strokes * pen.lineWidth, 0, 2 * Math.PI);
  pen.fill();
}
