/** The dialog that says how to steer. */

import { byId, element, newButton, setText, showIf, svg } from "./dom.js";

/** @import { KeySection, View } from "./types.js" */

/** @type {Record<string, string>} */
const ARROWS = { Left: "←", Right: "→", Up: "↑", Down: "↓" };

export const helpDialog = byId("steering", HTMLDialogElement);

/**
 * Open the dialog. Of its buttons, the last is the suggested one.
 * @param {View} view
 * @param {string} input
 * @param {{keys?: KeySection[], advice?: string, buttons: [string, (() => void)?][]}} content
 */
export function showSteeringHelp(view, input, { keys = [], advice = "", buttons }) {
  const byHand = input === "hands";
  setText("steering-title", byHand ? "How your hands steer" : "The keys");
  byId("moves").replaceChildren(...(byHand ? view.hand_moves.map(move) : []));
  byId("steering-keys").replaceChildren(
    ...[...(view.steering_keys[input] ?? []), ...keys].map(keyTable),
  );
  setText("steering-advice", advice);
  showIf("steering-escape", view.has_servos);
  byId("steering-buttons").replaceChildren(
    ...buttons.map(([label, then], index) => {
      const suggested = index === buttons.length - 1;
      const close = () => {
        helpDialog.close();
        then?.();
      };
      return newButton(label, close, { class: suggested && "primary", autofocus: suggested });
    }),
  );
  helpDialog.showModal();
}

/**
 * Return one table of the keys of both tools, which have the same moves.
 * @param {KeySection[]} tools
 */
export function toolKeyTable(tools) {
  const headings = [...tools.map(([heading]) => heading.split(" ")[0]), "Tool"];
  const lines = tools[0][1].map(([, meaning], row) => {
    const keys = tools.map(([, rows]) => element("th", { scope: "row" }, ...caps(rows[row][0])));
    return element("tr", {}, ...keys, element("td", {}, meaning));
  });
  const head = element("tr", {}, ...headings.map((it) => element("th", { scope: "col" }, it)));
  return element("table", {}, element("thead", {}, head), element("tbody", {}, ...lines));
}

/** @param {KeySection} section */
function keyTable([heading, rows]) {
  const lines = rows.map(([keys, meaning]) =>
    element("tr", {}, element("th", { scope: "row" }, ...caps(keys)), element("td", {}, meaning)),
  );
  return element("table", {}, element("caption", {}, heading), element("tbody", {}, ...lines));
}

/** @param {string} keys */
function caps(keys) {
  return keys.split(", ").map((key) => element("kbd", {}, ARROWS[key] ?? key));
}

/**
 * @param {[string, string]} words
 * @param {number} index
 */
function move([what, answer], index) {
  const drawing = svg("use", { href: `#move-${index}` });
  return element(
    "li",
    {},
    svg("svg", { viewBox: "0 0 98 72", "aria-hidden": "true" }, drawing),
    element("b", {}, what),
    element("span", { class: "hint" }, answer),
  );
}
